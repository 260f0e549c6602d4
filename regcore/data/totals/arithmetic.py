"""How well a row's numbers match the sum or the average of other rows.

Evidence is counted in matching digits, because 1 + 2 = 3 happens by chance in any table, and a sum
that is right to the cent does not. Arrays are indexed [column, trial].
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.totals.rows import Rows

NO_MATCH = -1.0
# What it takes to be believed. Real rows are often near the average, and may be called Average.
SUM_DIGITS, LABELLED_FIGURE_DIGITS, FIGURE_DIGITS = 2, 3, 5

_STATISTICS: list[Callable[..., Any]] = [np.nansum, np.nanmean, np.nanmedian, np.nanmin]
_STATISTICS += [np.nanmax, lambda run, axis: np.isfinite(run).sum(axis)]
_STATISTICS += [partial(f, ddof=ddof) for f in (np.nanstd, np.nanvar) for ddof in (0, 1)]


def tally(values: Floats) -> Floats:
    """The sum, the count and the count of what is not 0, for each cell alone. Tallies add up."""
    present = ~np.isnan(values)
    return np.array([np.where(present, values, 0.0), present, present & (values != 0)])


def tally_above(rows: Rows, positions: Ints) -> Floats:
    """Of all the rows above each of these."""
    is_inner = positions > 0
    starts, above = np.r_[0, positions[is_inner]], np.zeros((3, len(rows.numbers), len(positions)))
    for index, column in enumerate(rows.numbers):
        is_blank = np.isnan(column)
        amounts = np.where(is_blank, 0.0, column) if is_blank.any() else column
        for figure, cells in enumerate([amounts, ~is_blank, amounts != 0]):
            runs = np.add.reduceat(cells, starts, dtype=np.int32 if figure else None)
            above[figure, index, is_inner] = runs[:-1].cumsum()
    return above


def as_sum(rows: Rows, values: Floats, run: Floats, is_labelled: Bools | bool) -> Floats:
    """A total may have rates among its sums. A copy of a run of one row matches with 0 digits."""
    sums, counts, nonzero = run
    speaks = ~np.isnan(values) & ((values != 0) | (nonzero > 0))
    miss = np.abs(values - sums)
    is_near = speaks & (miss <= np.where(is_labelled, 1e-2, 1e-3) * np.abs(sums))
    agrees = is_near & (nonzero > 1)
    needed = np.maximum(1, np.where(is_labelled, 0, speaks.sum(axis=0) / 2))
    is_whole = (is_near == speaks).all(axis=0)
    is_copy = is_whole & ((counts.max(axis=0) == 1) & speaks.any(axis=0) | is_labelled)
    digits = _digits(rows, np.abs(sums), miss, agrees)
    return np.where(agrees.sum(axis=0) >= needed, digits, np.where(is_copy, 0.0, NO_MATCH))


def as_average(rows: Rows, values: Floats, run: Floats, is_labelled: Bools | bool) -> Floats:
    return _as_figure(rows, values, run[0] / run[1], is_labelled)


def as_statistic(rows: Rows, values: Floats, run: Floats) -> Floats:
    """For each row of `values`, as the likeliest statistic of the rows in `run`."""
    with warnings.catch_warnings(action="ignore"):  # about columns with no values
        figures = np.array([statistic(run, axis=1) for statistic in _STATISTICS]).T
    return np.array([_as_figure(rows, row[:, None], figures, False).max() for row in values.T])


def _as_figure(rows: Rows, values: Floats, figures: Floats, is_labelled: Bools | bool) -> Floats:
    steps, spreads = rows.scale
    speaks, miss = ~np.isnan(values) & (spreads > 0), np.abs(values - figures)
    tolerance = np.maximum(0.501 * steps, np.where(is_labelled, 2e-3, 2e-4) * spreads)
    agrees = speaks & (miss <= tolerance)
    needed = np.maximum(1, speaks.sum(axis=0) * np.where(is_labelled, 0.51, 1))
    return np.where(agrees.sum(axis=0) >= needed, _digits(rows, spreads, miss, agrees), NO_MATCH)


def _digits(rows: Rows, size: Floats, miss: Floats, agrees: Bools) -> Floats:
    """In the best two columns. Quantity and revenue match alike, and count as one."""
    grain = np.maximum(np.maximum(rows.scale[0], 2 * miss), 1e-6 * size)
    digits = np.where(agrees, np.log10(size / grain), 0.0).clip(0)
    best = digits.max(axis=0)
    both: Floats = best + np.where((digits < best - 1e-9) | (digits > 5), digits, 0.0).max(axis=0)
    return both
