"""Rows of several series over time, and which of them can tell what spending does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.seasons import Seasons, stands_out

_ONE_OFF = 7  # times the usual step from one period to the next
_FAST_GROWTH = 2  # times, from the first period to the last


@dataclass(frozen=True, eq=False)
class Panel:
    y: Floats
    series: Ints
    places: Ints  # periods after the first
    first: int
    seasons: Seasons

    @cached_property
    def rows_by_series(self) -> list[Ints]:
        """Each in order of time."""
        order = np.lexsort((self.places, self.series))
        return np.split(order, np.cumsum(np.bincount(self.series))[:-1])

    def _sizes_of(self, rows: Bools) -> Floats:
        counts = np.maximum(np.bincount(self.series, rows), 1)
        sizes = np.bincount(self.series, np.abs(self.y) * rows) / counts
        return np.where(sizes, sizes, sizes.mean() or 1.0)

    @cached_property
    def is_open(self) -> Bools:
        """A 0 means closed, unless other values come near it, as small counts do."""
        has_any: Bools = self.y != 0
        if has_any.all() or len(values := np.unique(self.y[has_any])) < 2:
            return np.ones(len(self.y), bool)
        lowest = np.quantile((self.y / self._sizes_of(has_any)[self.series])[has_any], 0.05)
        is_apart = lowest > 0.2 and np.median(values) > 20 * np.diff(values).min()
        return has_any | (not is_apart)

    @cached_property
    def sizes(self) -> Floats:
        """Of each series: its average outcome."""
        return self._sizes_of(self.is_open)

    @cached_property
    def row_sizes(self) -> Floats:
        return self.sizes[self.series]

    @cached_property
    def weights(self) -> Floats:
        """How much of a response each row takes."""
        return self.row_sizes * self.is_open

    @cached_property
    def growth(self) -> Floats:
        """Where it is fast, the baseline and its errors are taken to grow in proportion."""
        rows = self.is_open
        if not (self.y[rows] > 0).all() or not np.ptp(times := self.places[rows]):
            return np.ones(len(self.y))
        rate = np.polyfit(times - times.mean(), np.log((self.y / self.row_sizes)[rows]), 1)[0]
        is_fast = abs(rate) * np.ptp(times) > np.log(_FAST_GROWTH)
        growth: Floats = np.exp((rate if is_fast else 0.0) * (self.places - times.mean()))
        return growth

    def one_offs(self, rest: Floats, counted: Bools) -> Bools:
        """Rows that lie far from their neighbours; for days, from those a week apart."""
        apart = self.seasons.length if 0 < self.seasons.days < 3 else 1
        (gaps, steps), rest = np.zeros((2, len(rest))), rest / (self.row_sizes * self.growth)
        for rows in (rows[counted[rows]] for rows in self.rows_by_series):
            if len(rows) > 4:
                gaps[rows] = stands_out(rest[rows], apart)
                steps[rows] = np.median(np.abs(rest[rows] - np.roll(rest[rows], apart)))
        is_far: Bools = np.abs(gaps) > _ONE_OFF * np.maximum(steps, max(np.median(steps), 0.005))
        return is_far & (is_far.mean() < 0.1)

    def disagreement(self, rest: Floats, effect: Floats) -> float:
        """By what share an effect would change, were each series to count by its own part in it.

        0 unless that is beyond doubt. The series' own slopes come from their steps in time.
        """
        figures = []
        for rows in (rows[self.is_open[rows]] for rows in self.rows_by_series):
            moves, steps = np.diff(effect[rows]), np.diff(rest[rows])
            if len(rows) > 8 and (length := moves @ moves):
                figures.append((effect[rows].sum(), moves @ steps / length, steps.var() / length))
        if len(figures) < 2:
            return 0.0
        parts, slopes, variances = np.transpose(figures)
        precisions = 1 / np.maximum(variances, 1e-12)
        shares = parts / parts.sum() - precisions / precisions.sum()
        change = float(shares @ slopes)
        return change if change**2 > 16 * shares**2 @ variances else 0.0
