"""The method of fitting, and its penalty."""

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from gui.session import Session
from gui.state import edits
from gui.widgets.basics import Choice, Entry, Slider, column, holder, label, row
from regcore.analysis import Analysis
from regcore.methods import METHODS
from regcore.wording import as_typed

_METHODS = {key: method.label for key, method in METHODS.items()}
_STEPS = 100


class MethodPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._penalty = 1.0  # in use, even when it was chosen automatically
        self._span = (-3.0, 3.0)  # of the slider, in powers of ten
        self._drag = object()
        self.method = Choice("Method", lambda method: session.set_options(method=method))
        self.automatic = QCheckBox("Automatic")
        self.automatic.setAccessibleName("Automatic penalty")
        self.automatic.setToolTip(
            "The penalty that best predicts rows held back (cross-validation)"
        )
        self.automatic.clicked.connect(self._toggle_automatic)
        self.slider = Slider("Penalty", _STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderPressed.connect(self._start_drag)
        self.entry = Entry("Penalty", lambda text: session.set_options(penalty=text))
        self.entry.setFixedWidth(84)
        self._controls = holder(
            column(
                row(label("Shrinkage (penalty)"), None, self.automatic),
                row(self.slider, self.entry),
            )
        )
        self.setLayout(column(label("Method", "heading"), self.method, self._controls))
        session.changed.connect(self._refresh)
        session.evaluated.connect(self._request_penalties)

    def _refresh(self) -> None:
        options = self._session.spec.options
        self.method.offer(_METHODS, options.method)
        self._controls.setVisible(options.applies("penalty"))
        self.automatic.setChecked(options.penalty is None)
        if options.penalty is not None:
            self._penalty = options.penalty
        low, high = self._span
        self.slider.show_value(
            round(_STEPS * (np.log10(max(self._penalty, 1e-300)) - low) / (high - low))
        )
        self.entry.show_text(as_typed(self._penalty) if options.penalty else f"{self._penalty:.4g}")

    def _request_penalties(self) -> None:
        analysis = self._session.analysis
        self._session.worker.drop(self)
        if analysis and not analysis.why_not("path") and not self.slider.isSliderDown():
            # Without a path the slider keeps its span; the Residuals tab says why there is none.
            self._session.worker.submit(
                self, lambda: _penalties(analysis), self._show, lambda _: None
            )

    def _show(self, penalties: tuple[float, tuple[float, float]]) -> None:
        self._penalty, self._span = penalties
        self._refresh()

    def _toggle_automatic(self) -> None:
        self._session.set_options(penalty="auto" if self.automatic.isChecked() else self._penalty)

    def _start_drag(self) -> None:
        self._drag = object()

    def _slide(self, step: int) -> None:
        low, high = self._span
        penalty = f"{10 ** (low + (high - low) * step / _STEPS):.3g}"
        spec = edits.with_options(self._session.spec, penalty=float(penalty))
        self._session.edit(spec, self._drag if self.slider.isSliderDown() else None)


def _penalties(analysis: Analysis) -> tuple[float, tuple[float, float]]:
    """The one in use, and the span of those that the engine tries."""
    tried = analysis.table("path")["penalty"]
    powers = np.log10(tried[tried > 0])
    return float(analysis.table("fit")["penalty"][0]), (
        powers.min(),
        max(powers.max(), powers.min() + 1),
    )
