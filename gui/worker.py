"""Runs work off the interface thread, one job at a time. A newer request replaces an older one."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from time import monotonic
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from regcore.errors import RegcoreError
from regcore.progress import Cancelled, watched_by

_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(eq=False)
class _Job:
    purpose: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]
    is_wanted: bool = True


class Worker(QObject):
    busy_changed = Signal(bool)
    progressed = Signal(str, float)
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "regcore")
        self._jobs: dict[Hashable, _Job] = {}
        self._last_report = 0.0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    @property
    def purposes(self) -> list[Hashable]:
        return list(self._jobs)

    def submit[T](
        self,
        purpose: Hashable,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """One of the callbacks runs on the interface thread, unless the job is dropped first."""
        if older := self._jobs.get(purpose):
            older.is_wanted = False
        self._jobs[purpose] = job = _Job(purpose, work, done, failed)
        self._thread.submit(self._run, job)
        self.busy_changed.emit(True)

    def drop(self, purpose: Hashable) -> None:
        if job := self._jobs.pop(purpose, None):
            job.is_wanted = False
            self.busy_changed.emit(self.is_busy)

    def cancel(self) -> None:
        """Stop everything, and tell whoever was waiting."""
        for job in list(self._jobs.values()):
            self.drop(job.purpose)
            job.failed(Cancelled())

    def close(self) -> None:
        for purpose in self.purposes:
            self.drop(purpose)
        self._thread.shutdown()

    def _run(self, job: _Job) -> None:
        def watch(activity: str, share_done: float) -> None:
            if not job.is_wanted:
                raise Cancelled
            if monotonic() - self._last_report > _SECONDS_BETWEEN_REPORTS:
                self._last_report = monotonic()
                self.progressed.emit(activity, share_done)

        if job.is_wanted:
            try:
                with watched_by(watch):
                    self._finished.emit(job, job.work(), None)
            except Exception as error:  # the user is told; a lost thread would tell nobody
                if not isinstance(error, RegcoreError | Cancelled):
                    logging.getLogger(__name__).exception("A background job failed")
                self._finished.emit(job, None, error)

    def _deliver(self, job: _Job, value: object, error: Exception | None) -> None:
        if job.is_wanted:
            del self._jobs[job.purpose]
            job.failed(error) if error else job.done(value)
            self.busy_changed.emit(self.is_busy)


def explain(error: BaseException) -> str:
    """One sentence for the user, whatever went wrong."""
    if isinstance(error, RegcoreError):
        return str(error)
    if isinstance(error, Cancelled):
        return "This was cancelled before it finished; choose Model > Fit again (F5) to resume."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this; close other programs, or use fewer rows."
    return (
        f"Regcore met a fault of its own ({type(error).__name__}: {error}); undo the last "
        "change, and please report this."
    )
