"""The summaries that close a table: totals, averages, other statistics, and scratch figures."""

from itertools import pairwise
from math import isclose, isnan, log10

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.data.totals.arithmetic import (
    FIGURE_DIGITS,
    LABELLED_FIGURE_DIGITS,
    SUM_DIGITS,
    as_average,
    as_statistic,
    as_sum,
    tally,
    tally_above,
)
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows

_LAST_ROWS = 20
_RECENT_ROWS = 370  # of which a row may cover the first or the last few, as a year to date does
_LAYERS = np.arange(2, 5)  # each level of subtotals covers the data once more
_LINEST_ROWS = 5


def closing_rows(rows: Rows) -> tuple[list[int], list[int]]:
    """The positions of such rows, and of last rows that only might be."""
    height = len(rows)
    if _ends_in_linest(rows):
        return list(range(height - _LINEST_ROWS, height)), []
    last, bare = range(max(2, height - _LAST_ROWS), height), _bare_suspects(rows)
    if not (bare or rows.is_odd[last.start :].any()):
        return [], []
    block = 1 + max((r for r in last if not (rows.is_odd[r] or r in bare)), default=last[0] - 1)
    starts = np.array([r for r in last if r >= block or rows.is_worded[r]], np.intp)
    above, doubtful = tally_above(rows, starts), list[int]()
    for at, start in enumerate(starts.tolist()):
        ending = _Ending(rows, start, above[:, :, at : at + 1])
        if ending.is_scratch() or (start >= block and ending.adds_up_as_a_block()):
            return list(range(start, height)), []
        if start >= block and ending.opens_with_a_summary():
            return ending.summaries()
        if rows.is_adrift[start] or (start == height - 1 and ending.hints_at_a_summary()):
            doubtful += range(start, height)
    return [], doubtful


class _Ending:
    """The rows from `start` on, taken to be summaries of the body above them."""

    def __init__(self, rows: Rows, start: int, body_tally: Floats) -> None:
        self.rows, self.start, self.tally = rows, start, body_tally
        self.body, self.values = rows.part(slice(start)), rows.at(slice(start, None))

    def opens_with_a_summary(self) -> bool:
        rows, start, figure = self.rows, self.start, self._figure(self.start)
        if rows.is_declared[start] or (figure > Figure.HINT and rows.is_apart[start]):
            return True
        if figure == Figure.SUM:  # typed over or filtered, a total still dwarfs its rows
            dwarfs = np.abs(self.values[:, 0]) > 1.5 * self._largest()
            return self.matches(start) or 2 * dwarfs.sum() >= np.isfinite(self.values[:, 0]).sum()
        if figure > Figure.HINT:
            return self.matches(start) or bool(self._statistics()[rows.figures[start:] > 0].any())
        if rows.lacks_key[start] and start > _LAST_ROWS / 2:  # an export may list only the top rows
            sums = self.tally[0, :, 0]
            exceeds_all = (self.values[:, 0] > sums) & (sums > 2 * self._largest())
            return self.matches(start) or int(exceeds_all.sum()) > 1
        if rows.is_odd[start]:
            return self.matches(start)
        # With no form to go by, it takes the sum of every amount, or two statistics in a row.
        if any(np.count_nonzero(key == key[start]) for key in rows.keys):
            return False
        is_amount = np.abs(self.values[:, 0]) > self._largest()
        is_sum = np.isclose(self.values[:, 0], self.tally[0, :, 0], rtol=1e-3, atol=0)
        is_total = is_amount.any() and is_sum[is_amount].all()
        return self.matches(start) and bool(is_total or self._statistics().sum() > 1)

    def hints_at_a_summary(self) -> bool:
        """With one sign only, or with numbers too small to be sure of."""
        rows, values = self.rows, self.values[:, :1]
        return bool(
            self._figure(self.start) == Figure.AVERAGE
            or as_sum(rows, values, self.tally, False)[0] > (0 if rows.is_odd[self.start] else 1)
            or as_average(rows, values, self.tally, False)[0] >= FIGURE_DIGITS
        )

    def summaries(self) -> tuple[list[int], list[int]]:
        rows, rest = self.rows, range(self.start + 1, len(self.rows))
        statistics, found = self._statistics(), [self.start]
        for row in rest:
            is_named = self._figure(row) > Figure.HINT or rows.is_worded[row]
            if (
                is_named
                or rows.is_declared[row]
                or statistics[row - self.start]
                or self.matches(row)
            ):
                found.append(row)
        return found, [row for row in rest if row > found[-1]]

    def matches(self, row: int) -> bool:
        """Whether the row is the sum or the average of the body, or of a run at one end."""
        rows, values = self.rows, self.values[:, [row - self.start]]
        figure = self._figure(row)
        is_sum, is_average = figure == Figure.SUM, figure == Figure.AVERAGE
        if as_sum(rows, values, self.tally, is_sum)[0] >= (0 if is_sum else SUM_DIGITS):
            return True
        needed: float = LABELLED_FIGURE_DIGITS if is_sum or is_average else FIGURE_DIGITS
        if as_average(rows, values, self.tally, is_sum or is_average)[0] >= needed:
            return True
        if not rows.is_odd[row]:
            return False
        ends = slice(_RECENT_ROWS), slice(-1, -_RECENT_ROWS, -1)
        runs = np.dstack([tally(self.body.at(end)).cumsum(axis=2)[:, :, 2:] for end in ends])
        totals = np.dstack([runs, self.tally / _LAYERS[self.start >= 3 * _LAYERS]])
        # Each run that is tried is another chance of a coincidence.
        needed = FIGURE_DIGITS - 1 + log10(max(1, totals.shape[2]))
        return bool(
            (as_sum(rows, values, totals, False) >= needed - 1 - is_sum).any()
            or (as_average(rows, values, runs, False) >= needed).any()
        )

    def adds_up_as_a_block(self) -> bool:
        """As totals by region do, of rows that are in any order."""
        rows, last = self.rows, self.values[:, -1:]
        if not 1 < self.values.shape[1] < self.start / 2 or rows.figures[-1] > Figure.HINT:
            return False
        layers = np.nansum(self.values, axis=1, keepdims=True) / np.r_[1, _LAYERS]
        digits = as_sum(rows, np.hstack([last, layers]), self.tally, False)
        # If the last row does that alone, the others may be real rows that add little.
        return bool(digits[1 if digits[0] < 0 else 2 :].max() >= 2 * SUM_DIGITS)

    def is_scratch(self) -> bool:
        """Whether a stray word starts figures that are far outside their columns' ranges."""
        if not (self.rows.is_worded[self.start] or self.rows.is_adrift[self.start]):
            return False
        low, high = (
            np.array([[extreme.reduce(column)] for column in self.body.numbers])
            for extreme in (np.fmin, np.fmax)
        )
        is_far = np.abs(self.values - (low + high) / 2) > 1.5 * (high - low)
        is_far &= high > low
        return bool(is_far.sum() > max(1, np.isfinite(self.values).sum() / 2))

    def _figure(self, row: int) -> int:
        """A label that recurs on rows of ordinary form may be a category, such as a rating."""
        rows = self.rows
        recurs = np.count_nonzero(rows.labels == rows.labels[row]) > 1
        is_set_off = rows.is_apart[row] and rows.figures[row] == Figure.SUM
        return Figure.NONE if recurs and not is_set_off else int(rows.figures[row])

    def _largest(self) -> Floats:
        return np.array([np.fmax.reduce(np.abs(column)) for column in self.body.numbers])

    def _statistics(self) -> Bools:
        return (
            as_statistic(self.rows, self.values, self.body.at(slice(None)))
            >= LABELLED_FIGURE_DIGITS
        )


def _bare_suspects(rows: Rows) -> set[int]:
    """A quick first test of the last two rows, which spares most tables any other."""
    suspects, first = set[int](), max(3, len(rows) - 2)
    for column in rows.numbers[:3]:
        above = column[:first]
        if isnan(total := float(above.sum())):
            total = float((above := above[~np.isnan(above)]).sum())
        count = len(above)
        for row, value in enumerate(column[first:].tolist(), first):
            if min(abs(value - total), abs(value * count - total)) < 2e-3 * abs(total):
                suspects.update(range(row, len(rows)))
            if not isnan(value):
                total, count = total + value, count + 1
    return suspects


def _ends_in_linest(rows: Rows) -> bool:
    """LINEST's third row, R² and the standard error, follows from its last two."""
    return len(rows) > _LINEST_ROWS + 2 and any(
        0 < left[-3] < 1
        and right[-2] > 1
        and isclose(left[-3], left[-1] / (left[-1] + right[-1]))
        and isclose(right[-3] ** 2, right[-1] / right[-2], rel_tol=0.01)
        for left, right in pairwise(rows.numbers)
    )
