"""The summaries that close a table: totals, averages, other statistics, and scratch figures."""

from math import log10

import numpy as np

from regcore.arrays import Floats
from regcore.data.totals.arithmetic import DIGITS, as_average, as_sum, tally, tally_above
from regcore.data.totals.labels import Figure
from regcore.data.totals.rows import Rows

_LAST_ROWS = 20
_RECENT_ROWS = 370  # of which a row may cover the first or the last few, as a year to date does


def closing_rows(rows: Rows) -> tuple[list[int], list[int]]:
    """The positions of such rows, and of last rows that have only one sign."""
    height, bare = len(rows), _first_bare_suspect(rows)
    if bare == height and not rows.is_odd[-_LAST_ROWS:].any():
        return [], []
    last, doubtful = np.arange(max(2, height - _LAST_ROWS), height), list[int]()
    for start in last[rows.is_worded[last] | rows.is_adrift[last]].tolist():
        if _is_scratch(rows, start):
            return list(range(start, height)), []
    block = last[last > last[~rows.is_odd[last] & (last < bare)].max(initial=0)]
    bodies = tally_above(rows, block)
    for at, start in enumerate(block.tolist()):
        body, rest = bodies[:, :, at : at + 1], range(start + 1, height)
        if _add_up_together(rows, start, body):
            return [start, *rest], []
        if _has_two_signs(rows, start, body):
            is_out = rows.is_worded | rows.is_declared | rows.lacks_key | (rows.figures > 0)
            found = [row for row in rest if is_out[row] or _adds_up(rows, row, start, body)]
            return [start, *found], [row for row in rest if row > max(found, default=0)]
        is_near = max(rule(rows, rows.at([start]), body)[0] for rule in (as_sum, as_average)) > 0
        if rows.is_adrift[start] or (not rest and (is_near or rows.label(start) is Figure.AVERAGE)):
            doubtful += [start, *rest]
    return [], doubtful


def workings(rows: Rows, total: int, end: int) -> bool:
    """Whether the rows from `end` on, under a grand total, are such as a budget and a variance."""
    if any(np.isin(key[end:], key[:total]).any() for key in rows.keys):
        return False
    values = np.abs(rows.at([end]))
    low, high = (rows.reduced(extreme, total, np.abs) for extreme in (np.fmin, np.fmax))
    is_far = (values > 2 * high) | ((values > 0) & (values < low / 2))
    is_unlike = is_far.any() and (is_far | np.isnan(values)).all()
    return bool(is_unlike or rows.is_worded[end:].all())


def _has_two_signs(rows: Rows, start: int, body: Floats) -> bool:
    label, values = rows.label(start), np.abs(rows.at([start]))
    if rows.is_declared[start] or (label and rows.is_apart[start]):
        return True
    adds_up = _adds_up(rows, start, start, body)
    if not (adds_up or label or rows.lacks_key[start]):
        return False
    largest = rows.reduced(np.fmax, start, np.abs)
    if label is Figure.SUM or (rows.lacks_key[start] and start > _LAST_ROWS / 2):
        # Typed over, or for more rows than an export lists, a total still outweighs its rows.
        outweighs = (values > 1.5 * largest) & (values > np.abs(body[0]) / (2 if label else 1))
        adds_up |= outweighs.sum() >= min(2, len(values))
    if adds_up and not rows.is_odd[start]:
        # With no form, it must have no ordinary key, and be the sum wherever it is the largest.
        is_amount, is_sum = values > largest, np.isclose(values, np.abs(body[0]), 1e-3, 0)
        if any(np.count_nonzero(key == key[start]) for key in rows.keys):
            return False
        if is_amount.any() and is_sum[is_amount].all():
            return True
    elif adds_up:
        return True
    # A statistic that nothing checks, such as Min, is borne out by the next, or by a later average.
    later = range(start + 1, len(rows))
    if later and label is rows.label(later[0]) is Figure.STATISTIC:
        return True
    return bool(adds_up or label) and any(_adds_up(rows, r, start, body, True) for r in later)


def _add_up_together(rows: Rows, start: int, body: Floats) -> bool:
    """As totals by region do, of rows in any order. There may be several such sets."""
    values = rows.at(slice(start, None))
    totals = np.nansum(values, axis=1, keepdims=True) / [1, 2, 3]
    is_sum = 1 < values.shape[1] < start / 2 and as_sum(rows, totals, body).max() >= 2 * DIGITS
    return bool(is_sum and (values[:, :1] > rows.reduced(np.fmax, start)).any())


def _adds_up(rows: Rows, row: int, start: int, body: Floats, is_strict: bool = False) -> bool:
    """To the sum or the average of the rows above `start`, or of a run at either end of them."""
    values, label = rows.at([row]), Figure.NONE if is_strict else rows.label(row)
    if as_sum(rows, values, body, label is Figure.SUM)[0] >= DIGITS * (label is not Figure.SUM):
        return True
    if as_average(rows, values, body, label in (Figure.SUM, Figure.AVERAGE))[0] > DIGITS + 1:
        return True
    # Equal rows are their own average, so a row that repeats a neighbour proves nothing.
    is_repeat = (np.isnan(values) | (values == rows.at([0, start - 1]))).all(axis=0).any()
    if not rows.is_odd[row] or start < 3 or is_repeat:
        return False
    ends = slice(min(start, _RECENT_ROWS)), slice(start - 1, max(0, start - _RECENT_ROWS), -1)
    runs = np.dstack([tally(rows.at(end)).cumsum(axis=2)[:, :, 2:] for end in ends])
    # Each level of subtotals doubles the data, and each run is another chance of a coincidence.
    totals = np.dstack([runs, body / [2, 3][: start // 6]])
    best = max(as_sum(rows, values, totals).max(), as_average(rows, values, runs).max() - 1)
    return bool(best > DIGITS + 1 + log10(runs.shape[2]))


def _is_scratch(rows: Rows, start: int) -> bool:
    """Whether most figures from here on are far outside their columns' ranges."""
    values = rows.at(slice(start, None))
    low, high = (rows.reduced(extreme, start) for extreme in (np.fmin, np.fmax))
    least = 0 if rows.is_worded[start] and rows.is_adrift[start] else 1  # figures to forgive
    is_far = (np.abs(values - (low + high) / 2) > 1.5 * (high - low)) & (high > low)
    return bool(is_far.sum() > max(least, np.isfinite(values).sum() / 2))


def _first_bare_suspect(rows: Rows) -> int:
    """A quick test of the last two rows for a sum or an average, which spares most any other."""
    first = len(rows)
    for column in rows.numbers[:3] if len(rows) > 4 else ():
        if np.isnan(total := column.sum()):
            total = (column := column[~np.isnan(column)]).sum()
        for back, value in enumerate(column[:-3:-1].tolist(), 1):
            total, count = total - value, len(column) - back
            if min(abs(value - total), abs(value * count - total)) < 2e-3 * abs(total):
                first = min(first, len(rows) - back)
    return first
