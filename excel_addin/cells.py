"""Cells as a spreadsheet passes them to a function, and as it takes them back."""

import hashlib
import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np

from regcore.data.dates import DAYS_BEFORE_1904
from regcore.data.grid import DATE, ERROR, NUMBER, CellError, Grid
from regcore.errors import SourceError


class ExcelError(IntEnum):
    NULL = 2000
    DIV0 = 2007
    VALUE = 2015
    REF = 2023
    NAME = 2029
    NUM = 2036
    NA = 2042

    @property
    def text(self) -> str:
        return _ERROR_TEXTS[self]


Cell = float | str | ExcelError
Rows = list[list[Cell]]

_ERROR_TEXTS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2045: "#SPILL!",
    2050: "#CALC!",
}
# COM passes an error cell as an integer. Excel keeps adding errors, so any of this facility is one.
_COM_ERRORS = range(0x800A0000 - 2**32, 0x800B0000 - 2**32)


@dataclass(frozen=True)
class Block:
    """One argument: its values, and what the values alone do not tell."""

    rows: Sequence[Sequence[Any]]
    sheet: str = ""  # empty for an array, which has no place
    top: int = 1
    left: int = 1
    dates: tuple[tuple[int, int, int], ...] = ()  # column, first row and last row, from 0
    is_1904: bool = False
    is_array: bool = False  # from a formula, so that its addresses are not the sheet's
    is_open: bool = False  # whole columns, whose length means nothing
    has_headers: bool = False  # the first row is a Table's header row
    table_headers: tuple[str, ...] = ()  # of the Table that the cells lie in, if they lack them
    areas: int = 1

    @classmethod
    def of(cls, value: Any) -> Block:
        """From rows of cells, one row, or one cell."""
        if isinstance(value, Block):
            if value.areas > 1:
                raise SourceError(
                    "A range in several pieces cannot be read; select one block of cells, and "
                    "name the columns to use in the model text."
                )
            return value._trimmed() if value.is_open else value
        return cls(as_rows(value))

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def is_single(self) -> bool:
        return self.height == self.width == 1

    @property
    def is_blank(self) -> bool:
        return all(cell is None or cell == "" for cell in chain.from_iterable(self.rows))

    def _trimmed(self) -> Block:
        """A sheet's used range may run on below the data, and grows with every spilled result."""
        height = self.height
        while height > 1 and all(cell is None for cell in self.rows[height - 1]):
            height -= 1
        return replace(self, rows=self.rows[:height])

    def under(self, headers: Sequence[str]) -> Block:
        """With a row of headers above, if there are any."""
        if not headers:
            return self
        dates = tuple((column, first + 1, last + 1) for column, first, last in self.dates)
        rows = [headers, *self.rows]
        return replace(
            self, rows=rows, top=self.top - 1, dates=dates, has_headers=True, table_headers=()
        )

    def values(self) -> Sequence[Sequence[Any]]:
        """The rows, with each error cell as a `CellError`."""
        return [[_error_or_same(cell) for cell in row] for row in self.rows]

    @property
    def corner(self) -> object:
        return _error_or_same(self.rows[0][0])

    def grid(self) -> Grid:
        grid = Grid.from_rows(self.rows, self.top, self.left)
        self._mark_errors(grid)
        self.mark_dates(grid)
        return grid

    def _mark_errors(self, grid: Grid) -> None:
        """Errors come as integers, so only numbers in their ranges need a second look."""
        values = grid.values
        suspects = (values >= _COM_ERRORS.start) & (values < _COM_ERRORS.stop)
        suspects |= (values >= ExcelError.NULL.value) & (values <= ExcelError.NA.value)
        for column, row in np.argwhere(suspects & (grid.kinds == NUMBER)).tolist():
            if isinstance(cell := _error_or_same(self.rows[row][column]), CellError):
                grid.kinds[column, row] = ERROR
                [values[column, row]] = grid.texts.encode([cell.value])

    def mark_dates(self, grid: Grid, first_column: int = 0) -> None:
        for column, first, last in self.dates:
            run = first_column + column, slice(first, last + 1)
            kinds, values = grid.kinds[run], grid.values[run]
            is_number = kinds == NUMBER
            kinds[is_number] = DATE
            values[is_number] += DAYS_BEFORE_1904 * self.is_1904

    def fingerprint(self) -> bytes:
        """Differs whenever any cell does. Comparing values would not: True == 1.0."""
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream)
        pickler.fast = True  # so that equal cells give equal bytes, shared objects or not
        pickler.dump(tuple(vars(self).values()))
        return hashlib.sha256(stream.getbuffer()).digest()


def as_rows(value: Any) -> Sequence[Sequence[Any]]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        return [[value]]
    rows = value if value and isinstance(value[0], list | tuple) else [value]
    return rows if rows[0] else [[None]]


def _error_or_same(cell: object) -> object:
    if isinstance(cell, ExcelError) or (type(cell) is int and cell in _COM_ERRORS):
        return CellError(_ERROR_TEXTS.get(cell & 0xFFFF, "#ERROR!"))
    return cell
