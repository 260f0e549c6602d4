"""Tells totals, averages and other summaries from data.

A row that looks like its neighbours is data, whatever its numbers add up to. A summary has two
signs. One is its form: a word or a blank where the others have a key, a gap above it, or a formula
over other rows. The other is a label, or the arithmetic. `rows` reads the form and the label,
`arithmetic` weighs the numbers, and `closing` and `groups` put the two together.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regcore.arrays import Bools, Ints
from regcore.data.totals.arithmetic import as_average, as_sum, tally
from regcore.data.totals.closing import closing_rows, workings
from regcore.data.totals.groups import subtotals
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows, rows_of

__all__ = ["Verdict", "find_summaries", "rows_of"]

_DOWN, _UP = slice(None), slice(None, None, -1)
_LONGEST_PIVOT = 10_000
_FEW = 5  # rows under a grand total; more are another group


class Verdict(NamedTuple):
    """Row numbers."""

    summaries: Ints = np.empty(0, np.intp)
    doubtful: Ints = np.empty(0, np.intp)  # with one sign, and so kept


def find_summaries(rows: Rows) -> Verdict:
    if not rows.numbers or len(rows) < 3:
        return Verdict()
    with np.errstate(all="ignore"):  # whatever overflows or is undefined simply does not match
        closing, doubtful = closing_rows(rows)
        ends = closing + [-1 - row for row in closing_rows(rows.part(_UP))[0]]
        if not (ends or doubtful or rows.is_odd.any()):
            return Verdict()
        found, is_doubtful = rows.is_declared.copy(), rows.figures == Figure.SUM
        found[ends], is_doubtful[doubtful] = True, True
        trials = [rows.is_odd | found]
        if closing and _may_be_pivot(rows, closing[-1], found):
            trials.append(np.ones(len(rows), bool))  # its subtotals may look like any other row
        marked = [
            replace(rows, is_declared=found, is_odd=odd) for odd in trials if (odd > found).any()
        ]
        # A subtotal may stand under its rows, or above them.
        each = (subtotals(trial.part(way))[way] for trial in marked for way in (_DOWN, _UP))
        found = max(each, key=np.sum, default=found)
        end = len(rows) - int(found[::-1].argmax())  # of the last summaries
        total = end - int(found[:end][::-1].argmin())
        if 0 < len(rows) - end <= _FEW < total and workings(rows, total, end):
            above = slice(total + 1)
            found[end:] = _sums_the_rest(rows.part(above), total, found[above])
    return Verdict(rows.row_numbers[found], rows.row_numbers[is_doubtful & ~found])


def _may_be_pivot(rows: Rows, total: int, found: Bools) -> bool:
    """Whether a grand total, known by its label or its size, leaves rows unaccounted for."""
    is_largest = (np.abs(rows.at([total])) > rows.reduced(np.fmax, total, np.abs)).any()
    is_grand = bool(is_largest or rows.figures[total]) and len(rows) <= _LONGEST_PIVOT
    return is_grand and not _sums_the_rest(rows, total, found)


def _sums_the_rest(rows: Rows, total: int, found: Bools) -> bool:
    rest = tally(rows.part(~found).at(_DOWN)).sum(axis=2, keepdims=True)
    return any(rule(rows, rows.at([total]), rest)[0] > 0 for rule in (as_sum, as_average))
