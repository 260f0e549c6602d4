"""Lets a front end watch long work and cancel it.

Results are computed on first use, long after any argument could have been passed, so the
callback travels in a context variable.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float], object]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(Exception):  # noqa: N818 - a request, not an error
    """Raised by a watcher to stop the work."""


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Call `watcher(activity, share done)` now and then during this thread's work."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(activity: str, share_done: float) -> None:
    if watcher := _watcher.get():
        watcher(activity, share_done)


@contextmanager
def as_part_of(activity: str, share_done: float) -> Iterator[None]:
    """Work in here can still be cancelled, but its own steps are not shown."""
    outer = _watcher.get()
    with watched_by(lambda *_: outer and outer(activity, share_done)):
        yield
