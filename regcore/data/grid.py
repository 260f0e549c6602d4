"""A rectangle of cells in two arrays, whichever file, paste or range it came from."""

import datetime as dt
import numbers
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from math import nan
from typing import Any, Final, NamedTuple

import numpy as np

from regcore import limits, progress
from regcore.arrays import Array, Codes, Floats, Ints
from regcore.data import dates
from regcore.data.addresses import Area, Homes
from regcore.data.dates import DateText, read_date
from regcore.data.facts import NO_FACTS, SheetFacts
from regcore.data.numerals import (
    DecimalMark,
    Numeral,
    count_marks,
    is_unit_word,
    likelier_mark,
    read_numeral,
)
from regcore.wording import as_typed

# What a cell holds. Plain integers, because NumPy compares them faster than an enum's members.
EMPTY: Final = 0
NUMBER: Final = 1
DATE: Final = 2
BOOL: Final = 3
TEXT: Final = 4
ERROR: Final = 5  # among `looks`, also a marker such as "n/a"
UNCALCULATED: Final = 6  # a formula that was saved without a result

_MARKER = re.compile(
    r"n/?a|n\.a\.?|n/d|k\.a\.|nan|nat|null|<na>|\\n|missing|[-+]?inf(?:inity)?|[-\u2013\u2014?.:]+"
    r"|#(?:n/[ad]|nv|div/0!|[^\W\d]+[!?]|¡.+!|¿.+\?|getting_data|#+)|err:\d{3}"
)
_TRUTH = dict.fromkeys(["true", "wahr", "vrai", "verdadero"], 1.0) | dict.fromkeys(
    ["false", "falsch", "faux", "falso"], 0.0
)
_CELLS_AT_ONCE = 50_000  # few enough that other threads get their turn


@dataclass(frozen=True)
class CellError:
    """An error cell, such as #N/A."""

    value: str


class Reading(NamedTuple):
    """What a text could stand for."""

    look: int
    numeral: Numeral | None = None
    date: DateText | None = None
    truth: float | None = None


_WORD, _MISSING, _BLANK = Reading(TEXT), Reading(ERROR), Reading(EMPTY)


def read_text(text: str) -> Reading:
    word = text.strip().lower()
    if not word:
        return _BLANK
    if word in _TRUTH:
        return Reading(BOOL, truth=_TRUTH[word])
    if _MARKER.fullmatch(word):
        return _MISSING
    if word.isalpha():
        return _WORD
    if date := read_date(word):
        return Reading(DATE, date=date)
    if numeral := read_numeral(text):
        # `30 days` or `4K` is as likely a header or a category as a number: its column decides.
        is_word = is_unit_word(numeral.unit) or (numeral.power > 0 and word.isalnum())
        return Reading(TEXT if is_word else NUMBER, numeral=numeral)
    return _WORD


class Texts:
    """The distinct texts of a grid, so that each is stored and interpreted once."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}

    def encode(self, texts: Iterable[str]) -> list[int]:
        codes = self._codes
        return [codes.setdefault(text, len(codes)) for text in texts]

    @cached_property
    def all(self) -> list[str]:
        """By code. Use only once the grid is complete."""
        return list(self._codes)

    @cached_property
    def readings(self) -> list[Reading]:
        return [read_text(text) for text in self.all]

    @cached_property
    def looks(self) -> Codes:
        return np.array([reading.look for reading in self.readings], dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Grid:
    """Both arrays are indexed [column, row], so that a column is contiguous."""

    kinds: Codes
    values: Floats  # the number, date serial or truth value, or a code into `texts`; else NaN
    texts: Texts
    row_numbers: Ints  # on the sheet; long runs of empty rows or columns may be skipped
    column_numbers: Ints
    is_text_file: bool = False  # where numbers are expected to be text
    decimal: DecimalMark | None = None  # what the file as a whole suggests
    facts: SheetFacts = NO_FACTS
    homes: Homes | None = None  # if it is a table that was turned, unpivoted or stacked

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[object]], top: int = 1, left: int = 1) -> Grid:
        """From Python values: numbers, text, booleans, dates, None and `CellError`."""
        width = max(map(len, rows), default=0)
        if min(map(len, rows), default=0) < width:
            rows = [[*row, *[None] * (width - len(row))] for row in rows]
        return cls.from_stream(rows, len(rows), width, top, left)

    @classmethod
    def from_stream(
        cls, rows: Iterable[Sequence[object]], height: int, width: int, top: int = 1, left: int = 1
    ) -> Grid:
        grid = cls.blank(height, width, top, left)
        step, rows = max(1, _CELLS_AT_ONCE // max(1, width)), iter(rows)
        for start in range(0, height if width else 0, step):
            progress.report("Reading", start / height)
            kinds, values = encode_cells(list(chain.from_iterable(islice(rows, step))), grid.texts)
            grid.kinds[:, start : start + step] = kinds.reshape(-1, width).T
            grid.values[:, start : start + step] = values.reshape(-1, width).T
        return grid

    @classmethod
    def blank(cls, height: int, width: int, top: int = 1, left: int = 1) -> Grid:
        """For a reader to fill."""
        limits.check_table(height, width)
        kinds, values = np.zeros((width, height), np.uint8), np.empty((width, height))
        rows, columns = np.arange(top, top + height), np.arange(left, left + width)
        return cls(kinds, values, Texts(), rows, columns)

    @cached_property
    def looks(self) -> Codes:
        """`kinds` as a person sees them: text that spells a number is a number, and so on."""
        if self.kinds.max(initial=EMPTY) <= ERROR and (self.texts.looks == TEXT).all():
            return self.kinds
        looks = np.minimum(self.kinds, ERROR)
        is_text = looks == TEXT
        looks[is_text] = self.texts.looks[self.values[is_text].astype(np.intp)]
        return looks

    @cached_property
    def likely_decimal(self) -> DecimalMark | None:
        """The mark that the numerals in any column suggest."""
        if self.is_text_file:
            return self.decimal
        return likelier_mark(count_marks(reading.numeral for reading in self.texts.readings))

    def text(self, column: int, row: int) -> str:
        """A cell as the user would type it."""
        return cell_text(self.kinds[column, row], self.values[column, row], self.texts)

    def address(self, row: int, column: int) -> str:
        """Where the user finds the cell with these numbers."""
        cell = Area(row, column, row, column)
        return self.homes.of(cell) if self.homes else str(cell)

    def crop(self, area: Area) -> Grid:
        rows = slice(*np.searchsorted(self.row_numbers, [area.top, area.bottom + 1]))
        columns = slice(*np.searchsorted(self.column_numbers, [area.left, area.right + 1]))
        return replace(
            self,
            kinds=self.kinds[columns, rows],
            values=self.values[columns, rows],
            row_numbers=self.row_numbers[rows],
            column_numbers=self.column_numbers[columns],
        )


def cell_text(kind: int, value: float, texts: Texts) -> str:
    if kind in (TEXT, ERROR):
        return texts.all[int(value)]
    if kind == DATE:
        return dates.date_text(value)
    if kind == BOOL:
        return "TRUE" if value else "FALSE"
    return as_typed(value) if kind == NUMBER else ""


# Types that need converting one cell at a time have codes of their own until they are converted.
_TIME, _DURATION = 7, 8
_CONVERSIONS: dict[int, tuple[int, Callable[[Any], float]]] = {
    DATE: (DATE, lambda moment: dates.to_serial(moment) if moment == moment else nan),  # or NaT
    _TIME: (NUMBER, dates.time_to_days),
    _DURATION: (NUMBER, lambda duration: duration / dt.timedelta(days=1)),
}


class _KindByType(dict[type, int]):
    def __missing__(self, cell_type: type) -> int:
        bases: list[tuple[type | tuple[type, ...], int]] = [
            ((bool, np.bool_), BOOL),
            (numbers.Number, NUMBER),
            (dt.date, DATE),
            (dt.time, _TIME),
            (dt.timedelta, _DURATION),
        ]
        # calamine's error class has the name and the attribute of ours.
        other = ERROR if cell_type.__name__ == CellError.__name__ else TEXT
        self[cell_type] = next((kind for base, kind in bases if issubclass(cell_type, base)), other)
        return self[cell_type]


_KIND_BY_TYPE = _KindByType({type(None): EMPTY})


def encode_cells(cells: Sequence[object], texts: Texts) -> tuple[Codes, Floats]:
    """The kinds and values of Python objects."""
    codes = bytearray(map(_KIND_BY_TYPE.__getitem__, map(type, cells)))
    kinds = np.frombuffer(codes, np.uint8)
    objects: Array = np.fromiter(cells, object, len(cells))
    if TEXT in codes:
        where = kinds == TEXT
        objects[where] = texts.encode(map(str, objects[where]))
    if ERROR in codes:
        where = kinds == ERROR
        objects[where] = texts.encode(error.value for error in objects[where])
    for code, (kind, convert) in _CONVERSIONS.items():
        if code in codes:
            where = kinds == code
            objects[where], kinds[where] = list(map(convert, objects[where])), kind
    values = objects.astype(np.float64)  # None becomes NaN
    mark_non_finite(kinds, values, texts)
    return kinds, values


def mark_non_finite(kinds: Codes, values: Floats, texts: Texts) -> None:
    """A sheet has no such numbers: NaN is an empty cell, and infinity an error."""
    if not np.isfinite(values).all():
        kinds[np.isnan(values)] = EMPTY
        if (infinite := np.isinf(values)).any():
            kinds[infinite], values[infinite] = ERROR, texts.encode(["#NUM!"])[0]
