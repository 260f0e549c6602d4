"""Finds the tables on a sheet.

A table grows from its first number or date: sideways as Excel's current region does, upwards to
a header, and downwards for as long as rows hold the same kinds of cell in the same columns.
"""

import numpy as np

from regcore.data.grid import EMPTY, ERROR, TEXT, Grid
from regcore.data.locate.headers import is_numeric_header, row_keys
from regcore.data.locate.output import without_linest, without_output
from regcore.data.locate.region import (
    MOST_TABLES,
    Region,
    Search,
    is_value,
)
from regcore.data.locate.strip import Strip
from regcore.data.locate.width import current_region, widen

__all__ = ["Region", "Search", "find_tables"]

_TITLE_ROWS = 10
_NONE = np.empty(0, np.intp)


def find_tables(grid: Grid, search: Search) -> list[Region]:
    if not grid.kinds.size:
        return []
    if plain := _plain_table(grid, search):
        return [without_linest(grid, plain)]
    grid = without_output(grid)
    looks = grid.looks
    free = is_value(looks)
    tables: list[Region] = []
    for _ in range(MOST_TABLES):
        if not (rows_left := free.any(axis=0)).any():
            break
        top = int(rows_left.argmax())
        left = int(free[:, top].argmax())
        free[left, top] = False
        if table := _grow(grid, top, left, search, tables):
            free[table.columns[0] : table.columns[-1] + 1, : table.rows[-1] + 1] = False
            tables.append(without_linest(grid, table))
    if looks.any() and all(len(table.rows) < 2 or len(table.columns) < 2 for table in tables):
        words = _table_of_words(grid, search)
        # A lone column of numbers is a list, which may well have no header.
        is_list = words and len(words.columns) == 1 and 2 * is_value(looks).sum() > len(words.rows)
        if words and (not tables or (len(words.rows) > 2 and not is_list)):
            return [words]
    return tables


def _plain_table(grid: Grid, search: Search) -> Region | None:
    """The common case, found quickly: a row of words, then rows that are all alike."""
    looks = grid.looks
    width, height = looks.shape
    if grid.facts.totals_rows:  # under which a Table ends
        return None
    if height < 2 or search.headers == "no" or set(looks[:, 0].tolist()) != {TEXT}:
        return None
    first = set(looks[:, 1].tolist())
    if EMPTY in first or first <= {TEXT, ERROR} or np.ptp(looks[:, 1:], axis=1).any():
        return None
    columns = np.arange(width)
    if is_numeric_header(grid, columns, 1, strict=True):
        return None
    return Region(columns, 0, np.arange(1, height), _NONE)


def _table_of_words(grid: Grid, search: Search) -> Region | None:
    """With no numbers to go by, the header is the fullest row that names a column, or the first."""
    looks, every = grid.looks, np.arange(len(grid.looks))
    filled = (looks != EMPTY).sum(axis=0)
    fullest = np.flatnonzero(filled == filled.max())[:_TITLE_ROWS].tolist()
    named = (row for row in fullest if set(row_keys(grid, every, row)).intersection(search.wanted))
    first = next(named, fullest[0])
    header = None if search.headers == "no" else first
    rows = np.flatnonzero(filled > filled[first] / 2)
    rows = rows[rows >= first + (header is not None)]
    columns = np.flatnonzero(looks[:, first:].any(axis=1))
    return Region(columns, header, rows, _NONE) if len(rows) else None


def _grow(grid: Grid, top: int, left: int, search: Search, found: list[Region]) -> Region | None:
    looks = grid.looks
    span = slice(0, len(looks)) if search.every_column else current_region(looks, top, left)
    above = [t for t in found if t.columns[0] < span.stop and t.columns[-1] >= span.start]
    ceiling = max((int(t.rows[-1]) + 1 for t in above if t.rows[-1] < top), default=0)
    table = Strip(grid, span, ceiling, top, search).table()
    if table and not search.every_column:
        wider = widen(grid, table, span, found, search.wanted)
        if wider != span:
            return Strip(grid, wider, ceiling, top, search).table()
    return table
