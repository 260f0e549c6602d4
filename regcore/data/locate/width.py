"""Which columns a table spans."""

from collections.abc import Collection

import numpy as np

from regcore.arrays import Bools, Codes
from regcore.data.grid import EMPTY, Grid
from regcore.data.locate.headers import row_keys
from regcore.data.locate.region import SAMPLE_ROWS, WIDEST_GAP, Region, is_value, until_empty


def current_region(looks: Codes, top: int, left: int) -> slice:
    span = slice(left, left + 1)
    while True:
        height = until_empty(looks[span, top : top + SAMPLE_ROWS]).shape[1]
        window = looks[:, top : top + height]
        # Notes that touch the table do not count, or they would join it to its neighbours.
        filled = window[:, is_value(window[span]).any(axis=0)].any(axis=1)
        wider = _run_around(filled | (looks[:, max(0, top - 1)] != EMPTY), span)
        if wider == span:
            return span
        span = wider


def widen(
    grid: Grid, table: Region, span: slice, found: list[Region], wanted: Collection[str]
) -> slice:
    """Take in the rest of the header, and blocks beyond a spacer column that run alongside."""
    looks, first, last = grid.looks, int(table.rows[0]), int(table.rows[-1])
    top = first if table.header is None else table.header
    used = looks[:, first : last + 1].any(axis=1) | (looks[:, top] != EMPTY)
    for other in found:
        used[other.columns] &= other.rows[-1] < top
    span = _run_around(used & (looks[:, top] != EMPTY), span)

    def by_header(part: slice) -> dict[str, int]:
        columns = np.arange(part.start, part.stop)
        return {k: c for k, c in zip(row_keys(grid, columns, top), columns, strict=True) if k}

    def runs_alongside(block: slice) -> bool:
        if table.header is None and first and looks[block, first - 1].any():
            return False
        if table.header is not None:
            ours, theirs = map(by_header, (span, block))
            if 2 * len(theirs) < block.stop - block.start:
                return False
            if shared := [key for key in ours if key in theirs]:
                # A twin is another table, unless the model spans both and their rows pair up.
                keys, twins = (grid.values[part[shared[0]], table.rows] for part in (ours, theirs))
                is_paired = np.array_equal(keys, twins, equal_nan=True)
                only = ours.keys() - theirs, theirs.keys() - ours
                if not is_paired or any(part.isdisjoint(wanted) for part in only):
                    return False
        filled = np.logical_or.reduce(looks[block])
        overhang = until_empty(looks[block, last + 1 :]).shape[1]
        return bool(filled[table.rows].mean() >= 0.75 and overhang <= len(table.rows) / 3)

    while True:
        near = np.flatnonzero(used)
        near = near[(near >= span.start - WIDEST_GAP - 1) & (near <= span.stop + WIDEST_GAP)]
        outside = [*near[near < span.start][-1:], *near[near >= span.stop][:1]]
        blocks = (_run_around(used, slice(int(column), int(column) + 1)) for column in outside)
        if (block := next(filter(runs_alongside, blocks), None)) is None:
            return span
        span = slice(min(span.start, block.start), max(span.stop, block.stop))


def _run_around(filled: Bools, span: slice) -> slice:
    empty = np.flatnonzero(~filled)
    before, after = empty[empty < span.start], empty[empty >= span.stop]
    return slice(
        int(before[-1]) + 1 if len(before) else 0, int(after[0]) if len(after) else len(filled)
    )
