"""Finds the output of a regression, which is never data.

The ToolPak's words depend on Excel's language, but its shape does not. From the top: a title,
statistics in two columns, the ANOVA, the coefficients, and perhaps residuals and percentiles.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from math import isclose, nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Codes
from regcore.data.grid import EMPTY, NUMBER, TEXT, Grid
from regcore.data.locate.region import MOST_TABLES, Region

Block = tuple[slice, slice]  # columns and rows of the grid

_TITLE = "SUMMARY OUTPUT"  # which finds an output whose ANOVA was deleted
_TITLE_TO_ANOVA, _TITLE_TO_COEFFICIENTS = 10, 15  # rows
_WIDEST = 9
_LINEST_ROWS = 5


class SavedFit(NamedTuple):
    """What an output says about the data that it was made from."""

    rows: int
    squares: float  # of the outcome about its mean
    drivers: list[str]


def saved_fits(grid: Grid) -> Iterator[SavedFit]:
    for left, top in sorted(_corners(grid)):
        tables = list(_Output(grid, left, top).blocks())[1:3]
        if len(tables) == 2:
            last, terms = tables[0][1].stop - 1, tables[1][1]
            if (grid.kinds[left + 1 : left + 3, last] == NUMBER).sum() == 2:
                degrees, squares = grid.values[left + 1 : left + 3, last]
                drivers = [grid.text(left, row) for row in range(terms.start + 2, terms.stop)]
                yield SavedFit(int(degrees) + 1, squares, drivers)


def without_output(grid: Grid) -> Grid:
    """The grid itself if it holds none, or else a copy with those cells empty."""
    blocks = [block for corner in _corners(grid) for block in _Output(grid, *corner).blocks()]
    if not blocks:
        return grid
    kinds, values = grid.kinds.copy(), grid.values.copy()
    for block in blocks:
        kinds[block], values[block] = EMPTY, nan
    return replace(grid, kinds=kinds, values=values)


def without_linest(grid: Grid, table: Region) -> Region:
    """LINEST's five rows may touch a table. The third, R² and the error, follows from the rest."""
    if len(table.rows) < _LINEST_ROWS + 3:
        return table
    ends = grid.values[:, table.rows[-3:]][table.columns].tolist()
    for (r_squared, _, explained), (error, degrees, left) in pairwise(ends):
        is_fit = 0 < r_squared < 1 < degrees and isclose(r_squared * (explained + left), explained)
        if is_fit and explained > 0 and isclose(error * error * degrees, left, rel_tol=0.01):
            rows, output = np.split(table.rows, [-_LINEST_ROWS])
            return replace(table, rows=rows, skipped=np.r_[table.skipped, output])
    return table


def _corners(grid: Grid) -> set[tuple[int, int]]:
    """The column and the row of each output's first cell."""
    looks, corners = grid.looks, set[tuple[int, int]]()
    if _TITLE in grid.texts.all:
        is_title = (grid.kinds == TEXT) & (grid.values == grid.texts.all.index(_TITLE))
        corners.update((a, b) for a, b in np.argwhere(is_title)[:MOST_TABLES].tolist())
    for column, row in islice(_headed_tables(looks), 100 * MOST_TABLES):
        degrees, squares = grid.values[column + 1 : column + 3, row + 1 : row + 4].tolist()
        is_anova = (grid.kinds[column + 1 : column + 3, row + 1 : row + 4] == NUMBER).all()
        is_anova &= (looks[column, row + 1 : row + 4] == TEXT).all() and degrees[0] % 1 == 0
        if is_anova and all(isclose(a + b, c, rel_tol=1e-3) for a, b, c in (degrees, squares)):
            observations = grid.values[column + 1, max(0, row - 3)]
            has_statistics = observations - degrees[2] in (0, 1)
            corners.add((column, max(0, row - (_TITLE_TO_ANOVA if has_statistics else 0))))
    return corners


def _headed_tables(looks: Codes) -> Iterator[tuple[int, int]]:
    """Empty corners with a heading beside them, a label under them, and a number under that."""
    for column in np.flatnonzero(looks[:-3].max(axis=1, initial=EMPTY) >= TEXT).tolist():
        labels, figures = looks[column : column + 2]
        is_corner = (labels[:-3] == EMPTY) & (labels[1:-2] == TEXT)
        is_corner &= (figures[:-3] == TEXT) & (figures[1:-2] == NUMBER)
        yield from ((column, row) for row in np.flatnonzero(is_corner).tolist())


class _Output:
    def __init__(self, grid: Grid, left: int, top: int) -> None:
        self.grid, self.left, self.top = grid, left, top

    def blocks(self) -> Iterator[Block]:
        left, top = self.left, self.top
        rows = range(top, top + _TITLE_TO_COEFFICIENTS + 1)
        headers = [row for row in rows if self._looks(row, 2) == [EMPTY, TEXT]]
        headers = [row for row in headers if self._looks(row + 1, 2)[:1] == [TEXT]][:2]
        if not headers:
            return
        yield slice(left, left + 2), slice(top, headers[0])
        for header in headers:
            yield (block := self._table(left, header, _WIDEST))
        end = block[1].stop
        for header in range(end + 3, end + 7):
            if self._heads_residuals(header):
                yield slice(left, left + 1), slice(header - 2, header)
                yield (block := self._table(left, header, 4))
                beside = block[0].stop + 1
                if self._looks(header - 2, 2, beside) == [TEXT, EMPTY]:
                    yield slice(beside, beside + 1), slice(header - 2, header)
                    yield slice(beside, beside + 2), block[1]

    def _looks(self, row: int, width: int, left: int | None = None) -> list[int]:
        left = self.left if left is None else left
        looks: list[int] = self.grid.looks[left : left + width, row : row + 1].ravel().tolist()
        return looks

    def _table(self, left: int, header: int, widest: int) -> Block:
        headings = takewhile(bool, self._looks(header, widest - 1, left + 1))
        has_label = np.append(self.grid.looks[left, header + 1 :] != EMPTY, False)
        width, height = 1 + len(list(headings)), 1 + int(has_label.argmin())
        return slice(left, left + width), slice(header, header + height)

    def _heads_residuals(self, row: int) -> bool:
        """Under a title: observations 1, 2, 3, their predictions, and what those miss by."""
        shape = [self._looks(at, 2) for at in range(row - 2, row + 2)]
        if shape != [[TEXT, EMPTY], [EMPTY, EMPTY], [TEXT, TEXT], [NUMBER, NUMBER]]:
            return False
        columns, rows = self._table(self.left, row, 3)
        body = self.grid.values[columns, rows][:, 1:]
        return len(body) == 3 and body[0, 0] == 1 and abs(body[2].mean()) <= body[2].std() / 2
