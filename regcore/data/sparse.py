"""Grids of sheets that are mostly empty, without their long runs of empty rows and columns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regcore import limits, progress
from regcore.arrays import Codes, Floats, Ints
from regcore.data.facts import Address
from regcore.data.grid import Grid, encode_cells

_LONGEST_GAP = 4  # more empty rows or columns than this say nothing more about the layout


def from_places(places: Sequence[Address], contents: Sequence[object]) -> Grid:
    grid = Grid.blank(0, 0)
    return with_cells(grid, places, *encode_cells(contents, grid.texts))


def from_filled_rows(rows: Iterable[list[Any]], left: int) -> Grid:
    places, contents = list[Address](), list[object]()
    for number, row in enumerate(rows, 1):
        if row.count(None) < len(row):
            progress.report("Reading", 0.0)
            places += [(number, at) for at, cell in enumerate(row, left) if cell is not None]
            contents += [cell for cell in row if cell is not None]
    return from_places(places, contents)


def with_cells(
    grid: Grid, places: Sequence[Address], kinds: Codes | np.uint8, values: Floats | float
) -> Grid:
    """The grid with these cells set, and grown to hold them."""
    if not places:
        return grid
    rows, columns = np.array(places).T
    row_numbers = _without_long_gaps(np.union1d(grid.row_numbers, rows))
    column_numbers = _without_long_gaps(np.union1d(grid.column_numbers, columns))
    limits.check(
        len(row_numbers) * len(column_numbers),
        max(limits.UNWRITTEN_CELLS, 20 * (grid.kinds.size + len(places))),
        "cells among a sheet's scattered values",
        "delete the stray cells, or copy the table to a new workbook",
    )
    grown = Grid.blank(len(row_numbers), len(column_numbers))
    grown.values.fill(np.nan)
    old = np.ix_(
        np.isin(column_numbers, grid.column_numbers), np.isin(row_numbers, grid.row_numbers)
    )
    new = np.searchsorted(column_numbers, columns), np.searchsorted(row_numbers, rows)
    grown.kinds[old], grown.values[old] = grid.kinds, grid.values
    grown.kinds[new], grown.values[new] = kinds, values
    return replace(grown, texts=grid.texts, row_numbers=row_numbers, column_numbers=column_numbers)


def _without_long_gaps(used: Ints) -> Ints:
    nearby = np.unique(used[:, None] + np.arange(_LONGEST_GAP + 1))
    kept: Ints = nearby[nearby <= used[-1]]
    return kept
