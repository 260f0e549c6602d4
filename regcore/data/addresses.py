"""A1 notation. Rows and columns are numbered from 1, as on a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from regcore import limits
from regcore.arrays import Array, Ints

MOST_RANGES = 1_000  # in one finding; its message gives the full count

_CORNER = r"\$?([A-Z]{1,3})?\$?([1-9]\d{0,8})?"
_AREA = re.compile(f"{_CORNER}(?::{_CORNER})?")


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, digit = divmod(number - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return letters


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def around(cls, areas: Sequence[Area]) -> Area:
        tops, lefts, bottoms, rights = zip(*areas, strict=True)
        return cls(min(tops), min(lefts), max(bottoms), max(rights))

    @property
    def cells(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def __str__(self) -> str:
        first = f"{column_letters(self.left)}{self.top}"
        last = f"{column_letters(self.right)}{self.bottom}"
        return first if first == last else f"{first}:{last}"


def parse_area(text: str) -> Area | None:
    """Read `B2`, `A1:F99`, `A:F` or `3:99`; None for anything else."""
    match = _AREA.fullmatch(text.strip().upper())
    if match is None:
        return None
    left, top, right, bottom = match.groups() if ":" in text else match.groups()[:2] * 2
    if bool(left) != bool(right) or bool(top) != bool(bottom):
        return None
    if not (left and top) and not (":" in text and (left or top)):
        return None
    rows = sorted([int(top), int(bottom)]) if top else [1, limits.ROWS]
    columns = sorted([column_number(left), column_number(right)]) if left else [1, limits.COLUMNS]
    return Area(rows[0], columns[0], rows[1], columns[1])


def ranges(rows: Ints, left: int, right: int | None = None) -> tuple[str, ...]:
    """Addresses of these ascending rows in some columns, with neighbours joined."""
    if not len(rows):
        return ()
    breaks = np.flatnonzero(np.diff(rows) != 1)[:MOST_RANGES]
    tops, bottoms = [rows[0], *rows[breaks + 1]], [*rows[breaks], rows[-1]]
    spans = list(zip(tops, bottoms, strict=True))[:MOST_RANGES]
    return tuple(str(Area(int(top), left, int(bottom), right or left)) for top, bottom in spans)


def row_runs(rows: Ints) -> str:
    """Ascending rows as an option takes them: `5, 17, 20-25`."""
    return ", ".join(ranges(rows, 1)).replace("A", "").replace(":", "-")


@dataclass(frozen=True, eq=False)
class Homes:
    """Where each cell of a rearranged table is in the workbook. The table itself starts at A1."""

    rows: Array  # indexed [column, row], like a grid
    columns: Array
    sheets: Sequence[str] = ()  # for each row, if they differ

    def of(self, area: Area) -> str:
        """The address that spans the homes of the area's corners."""
        corners = np.ix_([area.left - 1, area.right - 1], [area.top - 1, area.bottom - 1])
        rows, columns = self.rows[corners], self.columns[corners]
        sheet = self.sheets[area.top - 1] if self.sheets else ""
        home = Area(*map(int, (rows.min(), columns.min(), rows.max(), columns.max())))
        return "'{}'!{}".format(sheet.replace("'", "''"), home) if sheet else str(home)

    def of_each(self, addresses: Sequence[str]) -> tuple[str, ...]:
        """Rows that are neighbours in the table need not be at home, so each goes by itself."""
        areas = filter(None, map(parse_area, addresses))
        rows = (a._replace(top=n, bottom=n) for a in areas for n in range(a.top, a.bottom + 1))
        return tuple(dict.fromkeys(map(self.of, islice(rows, MOST_RANGES))))
