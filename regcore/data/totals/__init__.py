"""Tells totals, averages and other summaries from data.

A row that looks like its neighbours is data, whatever its numbers add up to. A summary has two
signs. One is its form: a word or a blank where the others have a key, a gap above it, or a formula
over other rows. The other is a label, or the arithmetic. `rows` reads the form and the label,
`arithmetic` weighs the numbers, and `closing` and `groups` put the two together.
"""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from regcore.arrays import Bools, Ints
from regcore.data.totals.arithmetic import SUM_DIGITS, as_average, as_sum, tally
from regcore.data.totals.closing import closing_rows
from regcore.data.totals.groups import scan, subtotals
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows, rows_of

__all__ = ["Verdict", "find_summaries", "rows_of"]

_DOWN, _UP = slice(None), slice(None, None, -1)
_LONGEST_PIVOT = 10_000
_FEW_ROWS = 50


class Verdict(NamedTuple):
    """Row numbers."""

    summaries: Ints = np.empty(0, np.intp)
    doubtful: Ints = np.empty(0, np.intp)  # with one sign, and so kept


def find_summaries(rows: Rows) -> Verdict:
    if not rows.numbers or len(rows) < 3:
        return Verdict()
    with np.errstate(all="ignore"):  # whatever overflows or is undefined simply does not match
        closing, doubtful = closing_rows(rows)
        opening = [-1 - row for row in closing_rows(rows.part(_UP))[0]]
        if not (closing or opening or doubtful or rows.is_odd.any()):
            return Verdict()
        found, is_doubtful = rows.is_declared.copy(), rows.figures == Figure.SUM
        found[closing + opening], is_doubtful[doubtful] = True, True
        marked = replace(rows, is_declared=found, is_odd=rows.is_odd | found)
        # A subtotal may stand under its rows, or above them.
        inner = max((subtotals(marked.part(way))[way] for way in (_DOWN, _UP)), key=np.sum)
        if closing and (inner == found).all():
            inner = _subtotals_without_form(rows, found, closing[-1])
        found |= inner
        is_doubtful |= _dwarfs_the_others(rows, found)
    return Verdict(rows.row_numbers[found], rows.row_numbers[is_doubtful & ~found])


def _subtotals_without_form(rows: Rows, found: Bools, total: int) -> Bools:
    """A pivot table's may look like its other rows, but its grand total then gives them away."""

    def digits_of_total(data: Bools) -> float:
        run = tally(rows.part(data).at(_DOWN)).sum(axis=2, keepdims=True)
        rules = as_sum, as_average
        return max(float(rule(rows, rows.at([total]), run, False)[0]) for rule in rules)

    if len(rows) > _LONGEST_PIVOT or digits_of_total(~found) > 0:
        return found
    body = rows.part(~found)
    body = replace(body, is_odd=np.ones(len(body), bool))
    for of_averages, with_copies, way in product((False, True), (True, False), (_UP, _DOWN)):
        digits, data = (
            scan(body.part(way), of_averages=of_averages, with_copies=with_copies),
            ~found,
        )
        data[~found] = np.isnan(digits)[way]
        if (digits >= SUM_DIGITS).any() and digits_of_total(data) >= SUM_DIGITS:
            return ~data
    return found


def _dwarfs_the_others(rows: Rows, found: Bools) -> Bools:
    dwarfs, odd = np.zeros(len(rows), bool), np.flatnonzero(rows.is_odd & ~found)
    if 0 < len(odd) <= min(_FEW_ROWS, len(rows) / 4):
        usual = ~(rows.is_odd | found)
        largest = np.array([[np.fmax.reduce(np.abs(column[usual]))] for column in rows.numbers])
        dwarfs[odd] = (np.abs(rows.at(odd)) > 3 * largest).sum(axis=0) > max(1, len(largest) / 3)
    return dwarfs
