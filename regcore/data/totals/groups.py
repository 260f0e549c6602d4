"""Subtotals: one pass down a table, in which each summary ends a group of rows."""

from dataclasses import replace

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats
from regcore.data.totals.arithmetic import DIGITS, as_average, as_sum, tally, tally_above
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows

_MOST_GROUPS = 64  # under one heading
_CELLS_AT_ONCE = 50_000


def subtotals(rows: Rows) -> Bools:
    """Scanned a second time without the rows that matched by chance, if any did."""
    found = _scan(rows)
    if not np.isnan(found[by_chance := _by_chance(rows, found)]).all():
        found = _scan(replace(rows, is_odd=rows.is_odd & ~by_chance))
        found[_by_chance(rows, found)] = np.nan
    return ~np.isnan(found)


def _by_chance(rows: Rows, found: Floats) -> Bools:
    is_found, is_labelled = ~np.isnan(found), rows.figures > Figure.HINT
    # A label that is mostly on ordinary rows is a category, and only a total's speaks for itself.
    is_sure = is_found & (rows.is_apart | (rows.figures == Figure.SUM) | (found > DIGITS + 1))
    is_sure[1:] |= is_found[1:] & is_sure[:-1]
    by_chance, which = np.zeros_like(is_found), np.unique_inverse(rows.labels[is_labelled])[1]
    hits, proofs = (np.bincount(which, sign[is_labelled]) for sign in (is_found, is_sure))
    by_chance[is_labelled] = ((2 * hits <= np.bincount(which)) | (proofs == 0))[which]
    # With no label, summaries must cover most of the table, which a coincidence does not.
    covered = np.diff(np.flatnonzero(is_found), prepend=-1)[found[is_found] >= 0].sum()
    guesses = is_found & ~is_labelled & ~rows.is_declared
    if covered <= len(rows) / 2 or found[guesses].max(initial=0) < DIGITS:
        by_chance |= guesses
    return by_chance & ~rows.is_declared


def _scan(rows: Rows) -> Floats:
    """For each summary, the digits in which it matches its rows; NaN for the other rows."""
    found, suspects = np.full(len(rows), np.nan), np.flatnonzero(rows.is_odd)
    values, above, figures = rows.at(suspects), tally_above(rows, suspects), rows.figures[suspects]
    is_labelled = (figures == Figure.SUM) | (figures == Figure.AVERAGE)
    is_certain = rows.is_declared[suspects] | (is_labelled & rows.is_apart[suspects])
    says_average = (figures == Figure.AVERAGE) | is_certain  # real rows are often near the average

    def digits(at: slice, run: Floats) -> Floats:
        sums = as_sum(rows, values[:, at], run, figures[at] == Figure.SUM)
        return np.maximum(sums, as_average(rows, values[:, at], run, says_average[at]))

    summaries = np.zeros((3, len(values), 1))  # the tally of those found, which no run includes
    starts = [summaries]  # the tally of the data above each group
    at, size, top = 0, 4, 0
    while at < len(suspects):
        progress.report("Looking for totals", at / len(suspects))
        window = slice(at, at + size)
        data = above[:, :, window] - summaries
        matches = digits(window, data - starts[-1])
        if len(starts) > 1:
            matches = np.maximum(matches, digits(window, data))
            if suspects[at] == top:  # straight after a summary, a row may sum up several groups
                spans = data[:, :, :1] - np.concatenate(starts[-_MOST_GROUPS:], axis=2)
                matches[0] = max(matches[0], digits(slice(at, at + 1), spans).max())
                is_certain[at] |= figures[at] > Figure.HINT
        if not (is_hit := (matches >= 0) | is_certain[window]).any():
            at, size = window.stop, min(8 * size, 4 + _CELLS_AT_ONCE // len(values))
            continue
        hit = int(is_hit.argmax())
        at, size, row = at + hit + 1, 4, int(suspects[at + hit])
        found[row], summaries = matches[hit], summaries + tally(values[:, at - 1 : at])
        starts += [data[:, :, hit : hit + 1]] if row > top else []
        top = row + 1
    return found
