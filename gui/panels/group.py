"""Says which group's fit is on show, where the model has a fit for each, and changes it."""

from PySide6.QtWidgets import QFrame

from gui.session import Session
from gui.widgets.basics import Choice, label, row
from regcore.wording import count


class GroupBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._fits = session, object()
        self._texts: dict[str, str] = {}
        self.setProperty("look", "notice")
        self._name, self._others = label(), label("", "muted", wraps=True)
        self.group = Choice("Group on show", session.show_group)
        self.group.setFixedWidth(180)
        layout = row(self._name, self.group, self._others)
        layout.setContentsMargins(12, 4, 6, 4)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.hide()
        session.evaluated.connect(self._refresh)

    def _refresh(self) -> None:
        result = self._session.result
        fits = result.whole and result.whole.fits
        self.setVisible(bool(fits))
        if fits:
            if fits is not self._fits:
                self._fits, self._texts = fits, {text: text for text in fits.groups.labels}
            self._name.setText(f"The fit for {fits.groups.heading}")
            self.group.offer(self._texts, result.group)
            self._others.setText(f"Coefficients lists all {count(len(fits.groups), 'fit')}.")
