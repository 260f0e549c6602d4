"""The sets of rows that `by` and `window` give a fit each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore import limits
from regcore.arrays import Array, Floats, Ints
from regcore.data.dataset import Column, Kind
from regcore.design.build import narrowed
from regcore.design.cases import Cases
from regcore.design.design import Design
from regcore.design.timeline import group_codes, joined_labels, matches
from regcore.errors import FitError
from regcore.terms.expression import Input
from regcore.wording import count


@dataclass(frozen=True, eq=False)
class Groups:
    """Each is a stretch of one line that runs through the values of `by`, and through time."""

    design: Design  # of all the rows
    order: Ints  # the frame's rows along that line
    places: Floats  # theirs
    firsts: Floats  # of each group
    lasts: Floats
    is_short: Array  # whether a group has too few periods for one window

    def __len__(self) -> int:
        return len(self.lasts)

    @cached_property
    def by(self) -> list[Column]:
        """With each group's value."""
        return [self.design.columns[name].take(self._last_rows) for name in self.design.options.by]

    @cached_property
    def ends(self) -> list[Column]:
        """The time of each window's last period."""
        timeline = self.design.frame.timeline
        if not (timeline and self.design.options.window):
            return []
        counter = Column(Input("").name, 0, Kind.NUMBER, timeline.periods)
        return [column.take(self._last_rows) for column in timeline.time or [counter]]

    @cached_property
    def _last_rows(self) -> Ints:
        return self.order[np.searchsorted(self.places, self.lasts, side="right") - 1]

    @cached_property
    def labels(self) -> Array:
        return joined_labels([*self.by, *self.ends], slice(None), len(self))

    @property
    def heading(self) -> str:
        """What the labels are of."""
        window = self.design.options.window
        runs = [f"the {count(window, 'period')} up to"] if window else []
        return " and ".join([*self.design.options.by, *runs])

    @cached_property
    def latest(self) -> Ints:
        """The groups that forecast: with windows, the last for each value of `by`."""
        return np.flatnonzero(np.diff(group_codes(self.by, len(self)), append=-1))

    def design_of(self, group: int) -> Design:
        if self.is_short[group]:
            periods = count(self.design.options.window or 0, "period")
            raise FitError(f"Too few rows: those that can be used do not span {periods}.")
        start = np.searchsorted(self.places, self.firsts[group])
        end = np.searchsorted(self.places, self.lasts[group], side="right")
        design = narrowed(self.design, np.sort(self.order[start:end]))
        if (
            not (design.options.ahead or design.spec.method.takes_one_series)
            or design.options.window
        ):
            return design
        return replace(design, last_of_whole=self.design.timing.last)

    def runs(self) -> tuple[Ints, Ints, Ints]:
        """The design's used rows in the line's order, and each group's start and size in them."""
        is_used = self.design.used[self.order]
        rows = (np.cumsum(self.design.used) - 1)[self.order[is_used]]
        starts = np.searchsorted(self.places[is_used], self.firsts)
        sizes = np.searchsorted(self.places[is_used], self.lasts, side="right") - starts
        return rows, starts, np.where(self.is_short, 0, sizes)

    def of_cases(self, cases: Cases) -> Ints:
        """The group that forecasts each case, or -1 if the data has none like it."""
        latest = self.latest
        known, wanted = [c.take(latest) for c in self.by], [cases.columns[c.name] for c in self.by]
        at = matches(known, wanted, len(cases))
        return np.where(at < 0, -1, latest[at])


def groups_of(design: Design) -> Groups:
    options, timeline, rows = design.options, design.frame.timeline, len(design.used)
    codes = group_codes([design.columns[name] for name in options.by], rows)
    window = options.window or 1
    periods = timeline.periods - 1 if timeline and options.window else np.zeros(rows)
    span = float(np.fmax.reduce(periods)) + window
    places = codes * span + periods
    order = np.argsort(places, kind="stable")[: np.count_nonzero(~np.isnan(places))]
    every = np.unique(codes[order])

    # A window ends at each period that has a usable row, once there are periods enough behind it.
    ends = np.unique(places[design.used])
    owners = ends // span
    ends = ends[ends - ends[np.searchsorted(owners, owners)] >= window - 1]
    if not len(ends):
        raise FitError(
            f"Too few rows: those that can be used do not span {count(window, 'period')}; "
            "choose a shorter window."
        )
    lacking = (np.setdiff1d(every, ends // span) + 1) * span - 1
    lasts = np.sort(np.concatenate([ends, lacking]))
    limits.check(len(lasts), limits.FITS, "separate fits", "choose fewer groups or periods")
    is_short = np.isin(lasts, lacking) & bool(options.window)
    return Groups(design, order, places[order], lasts - window + 1, lasts, is_short)
