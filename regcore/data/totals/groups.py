"""Subtotals: one pass down a table, in which each summary ends a group of rows."""

from dataclasses import replace

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats
from regcore.data.totals.arithmetic import (
    FIGURE_DIGITS,
    LABELLED_FIGURE_DIGITS,
    NO_MATCH,
    SUM_DIGITS,
    as_average,
    as_statistic,
    as_sum,
    tally,
    tally_above,
)
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows

_MOST_GROUPS = 64  # under one heading
_CELLS_AT_ONCE = 50_000


def subtotals(rows: Rows) -> Bools:
    """Scanned a second time without the rows that matched by chance, if any did."""
    found = scan(rows)
    if not np.isnan(found[by_chance := _by_chance(rows, found)]).all():
        found = scan(replace(rows, is_odd=rows.is_odd & ~by_chance))
        found[_by_chance(rows, found)] = np.nan
    return ~np.isnan(found)


def _by_chance(rows: Rows, found: Floats) -> Bools:
    is_found = ~np.isnan(found)
    is_guess, is_labelled = is_found & ~rows.is_declared, rows.figures > Figure.HINT
    if not is_guess.any():
        return is_guess
    # A label that is mostly on ordinary rows is a category, and only a total's speaks for itself.
    is_sure = rows.is_apart | (rows.figures == Figure.SUM) | (found >= LABELLED_FIGURE_DIGITS)
    by_chance, which = np.zeros_like(is_found), np.unique_inverse(rows.labels[is_labelled])[1]
    hits = np.bincount(which, is_found[is_labelled])
    proofs = np.bincount(which, (is_found & is_sure)[is_labelled])
    by_chance[is_labelled] = ((2 * hits <= np.bincount(which)) | (proofs == 0))[which]
    # With no label, summaries must cover most of the table, which a coincidence does not.
    covered = np.diff(np.flatnonzero(is_found), prepend=-1)[found[is_found] >= 0].sum()
    unlabelled = is_guess & ~is_labelled
    if covered <= len(rows) / 2 or found[unlabelled].max(initial=0) < SUM_DIGITS:
        by_chance |= unlabelled
    return by_chance & ~rows.is_declared


def scan(rows: Rows, *, of_averages: bool = False, with_copies: bool = True) -> Floats:
    """For each summary, the digits in which it matches its rows; NaN for the other rows."""
    found, suspects = np.full(len(rows), np.nan), np.flatnonzero(rows.is_odd)
    values, above = rows.at(suspects), tally_above(rows, suspects)
    figures = rows.figures[suspects]
    is_labelled = (figures == Figure.SUM) | (figures == Figure.AVERAGE)
    is_certain = rows.is_declared[suspects] | (is_labelled & rows.is_apart[suspects])

    def digits(at: slice, run: Floats) -> Floats:
        sums = as_sum(rows, values[:, at], run, figures[at] == Figure.SUM)
        sums[(sums > 0) & (of_averages | (figures[at] == Figure.AVERAGE))] = NO_MATCH
        means = as_average(rows, values[:, at], run, is_labelled[at])
        means[means <= np.where(is_labelled[at] | of_averages, 0, FIGURE_DIGITS)] = NO_MATCH
        best: Floats = np.maximum(sums, means)
        return best if with_copies else np.where(best > 0, best, NO_MATCH)

    summaries = np.zeros((3, len(values), 1))  # the tally of those found, which no run includes
    starts, group = [summaries], slice(0, 0)  # the tally of the data above each group
    at, size, top = 0, 4, 0
    while at < len(suspects):
        progress.report("Looking for totals", at / len(suspects))
        window = slice(at, at + size)
        data = above[:, :, window] - summaries
        matches = digits(window, data - starts[-1])
        if len(starts) > 1:
            matches = np.maximum(matches, digits(window, data))
        is_hit = (matches >= 0) | is_certain[window]
        if group.stop and suspects[at] == top:
            # Straight after a summary, a row may sum up several groups, or say more about one.
            first = slice(at, at + 1)
            spans = data[:, :, :1] - np.concatenate(starts[-_MOST_GROUPS:], axis=2)
            matches[0] = max(matches[0], digits(first, spans).max())
            is_hit[0] |= matches[0] >= 0 or figures[at] == Figure.SUM
            if figures[at] == Figure.STATISTIC:
                [matches[0]] = as_statistic(rows, values[:, first], rows.at(group))
                is_hit[0] |= matches[0] >= 0
        if not is_hit.any():
            at, size = window.stop, min(8 * size, 4 + _CELLS_AT_ONCE // len(values))
            continue
        hit = int(is_hit.argmax())
        at, size, row = at + hit + 1, 4, int(suspects[at + hit])
        found[row], summaries = matches[hit], summaries + tally(values[:, at - 1 : at])
        if row > top:
            group = slice(top, row)
            starts.append(data[:, :, hit : hit + 1])
        top = row + 1
    return found
