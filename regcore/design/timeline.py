"""Each row's place in time: its series, and the number of its period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Bools, Floats, Ints
from regcore.data.dataset import Column
from regcore.design.clocks import Clock
from regcore.wording import listing


def group_codes(columns: Sequence[Column], rows: int) -> Floats:
    """Whole numbers, one for each combination of values and in their order; NaN for a blank."""
    codes = np.zeros(rows)
    for column in columns:
        values = column.values
        if not column.levels:
            values = np.unique(values, return_inverse=True)[1] + 0 * values
        codes = codes * (np.fmax.reduce(values, initial=0) + 1) + values
        if np.fmax.reduce(codes, initial=0) > rows:
            codes = np.unique(codes, return_inverse=True)[1] + 0 * codes
    return codes


def matches(known: Sequence[Column], wanted: Sequence[Column], rows: int) -> Ints:
    """For each wanted row, its place among the known rows' distinct combinations; or -1."""
    count = len(known[0].values) if known else 1
    both = [w.derived("", np.r_[k.values, w.values]) for k, w in zip(known, wanted, strict=True)]
    ours, theirs = np.split(group_codes(both, count + rows), [count])
    ours = np.unique(ours)
    at = np.minimum(np.searchsorted(ours, theirs), len(ours) - 1)
    return np.where(ours[at] == theirs, at, -1)


def joined_labels(columns: Sequence[Column], rows: Ints | slice, count: int) -> Array:
    """Such as `2025, 3` for a year and a month."""
    if not columns:
        return np.full(count, "", object)
    labels, *others = (column.labels(column.values[rows]) for column in columns)
    for other in others:
        labels = labels + ", " + other
    return labels


def counts_within(codes: Floats) -> Floats:
    """1, 2, 3 down the rows of each group."""
    order = np.argsort(codes, kind="stable")
    counts = np.empty(len(codes))
    counts[order] = np.arange(1, len(codes) + 1) - np.searchsorted(codes[order], codes[order])
    return counts + 0 * codes


@dataclass(frozen=True, eq=False)
class Timeline:
    time: tuple[Column, ...]  # none where the rows' order is the time
    series: tuple[Column, ...]
    periods: Floats  # whole numbers; NaN for a row that has no place
    clock: Clock | None = None
    origin: float = 0.0  # what is taken from the clock's count

    @cached_property
    def codes(self) -> Floats:
        """Of each row's series."""
        return group_codes(self.series, len(self.periods))

    @property
    def is_even(self) -> bool:
        return self.clock is None or bool(self.clock.unit)

    @cached_property
    def order(self) -> Ints:
        """The rows that have a place, series after series, each in order of time."""
        places = self._places(0)
        order: Ints = np.argsort(places, kind="stable")[: np.count_nonzero(self.placed)]
        return order

    @cached_property
    def continues(self) -> Bools:
        """For each row in `order` but the first, whether the one before is of its series."""
        return np.equal(np.diff(self.codes[self.order]), 0)

    @cached_property
    def steps(self) -> Floats:
        """Between the neighbours in each series."""
        return np.diff(self.periods[self.order])[self.continues]

    @cached_property
    def placed(self) -> Bools:
        return ~np.isnan(self.periods + self.codes)

    @cached_property
    def has_repeats(self) -> bool:
        """Without sorting, where there are more rows than places for them."""
        places = self._places(0)[self.placed]
        return bool(len(places) and (len(places) > np.ptp(places) + 1 or len(self.repeats)))

    @property
    def repeats(self) -> Ints:
        """Two rows that share a series and a period, if there are any."""
        first = np.flatnonzero(self.continues)[self.steps == 0][:1]
        return self.order.take(np.concatenate([first, first + 1]))

    @property
    def sheet_steps(self) -> Floats:
        """Between each row and the next of its series on the sheet."""
        rows = np.flatnonzero(self.placed)
        rows = rows[np.argsort(self.codes[rows], kind="stable")]
        return np.diff(self.periods[rows])[np.diff(self.codes[rows]) == 0]

    @property
    def is_sorted(self) -> bool:
        """Whether each series runs down the sheet, or each up it."""
        steps = self.sheet_steps
        return bool((steps >= 0).all() or (steps <= 0).all())

    def earlier(self, back: int, among: Bools) -> Ints:
        """For each row, the last of `among` that is `back` periods before it; or -1."""
        places, known = self._places(back), self.order[among[self.order]]
        if not len(known):
            return np.full(len(places), -1)
        found = known[np.searchsorted(places[known], places - back, side="right") - 1]
        return np.where(places[found] == places - back, found, -1)

    def _places(self, margin: int) -> Floats:
        """One line through all the series, with room between them."""
        periods = self.periods - np.fmin.reduce(self.periods)
        places: Floats = self.codes * (np.fmax.reduce(periods) + margin + 1) + periods
        return places

    def take(self, positions: Ints) -> Timeline:
        time, series = (tuple(c.take(positions) for c in each) for each in (self.time, self.series))
        return replace(self, time=time, series=series, periods=self.periods[positions])

    def counted_from(self, rows: Bools) -> Timeline:
        """With the first period of these rows as 1."""
        shift = float(np.fmin.reduce(self.periods[rows])) - 1
        return replace(self, periods=self.periods - shift, origin=self.origin + shift)

    def __str__(self) -> str:
        """As it follows `in order of`."""
        time = listing([f'"{column.name}"' for column in self.time]) or "the rows"
        series = listing([f'"{column.name}"' for column in self.series])
        return f"{time} within each {series}" if series else time
