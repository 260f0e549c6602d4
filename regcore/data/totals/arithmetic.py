"""How well a row's numbers match the sum or the average of other rows.

Evidence is counted in matching digits, because 1 + 2 = 3 happens by chance in any table, and a sum
that is right to the cent does not. Arrays are indexed [column, trial]; -1 is no match.
"""

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.totals.rows import Rows

DIGITS = 2  # that it takes to believe a sum with no label
_AVERAGE_DIGITS = 5  # likewise, since real rows are often near the average


def tally(values: Floats) -> Floats:
    """The sum, the count and the count of what is not 0, for each cell alone. Tallies add up."""
    present = ~np.isnan(values)
    return np.array([np.where(present, values, 0.0), present, present & (values != 0)])


def tally_above(rows: Rows, positions: Ints) -> Floats:
    """Of all the rows above each of these."""
    above, is_inner = np.zeros((3, len(rows.numbers), len(positions))), positions > 0
    for at, column in enumerate(rows.numbers if len(positions) else ()):
        blanks = np.flatnonzero(np.isnan(column))
        amounts = np.where(np.isnan(column), 0.0, column) if len(blanks) else column
        above[0, at, is_inner] = np.add.reduceat(amounts, [0, *positions[is_inner]])[:-1].cumsum()
        above[1, at] = positions - blanks.searchsorted(positions)
        above[2, at] = positions - np.flatnonzero(amounts == 0).searchsorted(positions)
    return above


def as_sum(rows: Rows, values: Floats, run: Floats, is_labelled: Bools | bool = False) -> Floats:
    """A total may have rates among its sums. A copy of a run of one row matches with 0 digits."""
    sums, counts, nonzero = run
    speaks, miss = ~np.isnan(values) & ((values != 0) | (nonzero > 0)), np.abs(values - sums)
    is_near = speaks & (miss <= np.where(is_labelled, 1e-2, 1e-3) * np.abs(sums))
    agrees = is_near & (nonzero > 1)
    is_sum = agrees.sum(axis=0) >= np.maximum(1, np.where(is_labelled, 0, speaks.sum(axis=0) / 2))
    is_single = (counts.max(axis=0) == 1) & speaks.any(axis=0)
    is_copy = (is_near == speaks).all(axis=0) & (is_single | is_labelled)
    return np.where(is_sum, _digits(rows, np.abs(sums), miss, agrees), is_copy - 1.0)


def as_average(
    rows: Rows, values: Floats, run: Floats, is_labelled: Bools | bool = False
) -> Floats:
    steps, spreads = rows.scale
    speaks, miss = ~np.isnan(values) & (spreads > 0), np.abs(values - run[0] / run[1])
    tolerance = np.maximum(0.501 * steps, np.where(is_labelled, 2e-3, 2e-4) * spreads)
    agrees = speaks & (miss <= tolerance)
    digits = _digits(rows, np.fmin(spreads, np.abs(values)), miss, agrees)
    is_average = agrees.sum(axis=0) >= speaks.sum(axis=0) * np.where(is_labelled, 0.51, 1)
    return np.where(is_average & (digits > np.where(is_labelled, 0, _AVERAGE_DIGITS)), digits, -1)


def _digits(rows: Rows, size: Floats, miss: Floats, agrees: Bools) -> Floats:
    """In the best two columns. Quantity and revenue match alike, and count as one."""
    grain = np.maximum(np.maximum(rows.scale[0], 2 * miss), 1e-6 * size)
    digits = np.where(agrees, np.log10(size / grain), 0.0).clip(0)
    best = digits.max(axis=0)
    both: Floats = best + np.where((digits < best - 1e-9) | (digits > 5), digits, 0.0).max(axis=0)
    return both
