"""The status bar: the rows in use, and the progress of long work."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from gui.session import Session
from gui.widgets.basics import button, holder, label, row

_PATIENCE_MS = 300


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.rows = label()
        self._activity = label("", "muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(160)
        self.cancel = button("Cancel", session.worker.cancel, "link")
        self.progress = holder(row(None, self._activity, self._bar, self.cancel))
        self._timer = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._timer.timeout.connect(self._show_progress)
        self.setContentsMargins(10, 0, 8, 0)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.rows)
        self.addPermanentWidget(self.progress)
        self.progress.hide()
        session.changed.connect(self._refresh)
        session.worker.busy_changed.connect(self._follow_work)
        session.worker.progressed.connect(self._show_share)

    def _refresh(self) -> None:
        session = self._session
        if session.is_loading:
            self.rows.setText("Reading…")
        elif analysis := session.analysis:
            self.rows.setText(f"{analysis.whole.design.rows_used} used")
        else:
            self.rows.setText(("No result" if session.is_current else "Fitting…") * session.is_open)

    def _follow_work(self, is_busy: bool) -> None:
        if not is_busy:
            self._timer.stop()
            self.progress.hide()
        elif self.progress.isHidden() and not self._timer.isActive():
            self._activity.setText("Working")
            self._bar.setRange(0, 0)
            self._timer.start()

    def _show_progress(self) -> None:
        self.progress.show()

    def _show_share(self, activity: str, share_done: float) -> None:
        self._activity.setText(activity)
        self._bar.setRange(0, 100 if share_done else 0)  # with no range it just shows activity
        self._bar.setValue(round(100 * share_done))
