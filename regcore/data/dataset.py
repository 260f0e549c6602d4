"""A table of typed columns that remembers where on the sheet each value came from."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Floats, Ints
from regcore.data import addresses, dates
from regcore.data.addresses import Area, column_letters
from regcore.data.bands import in_reading_order
from regcore.data.dates import DateOrder
from regcore.data.grid import Grid
from regcore.data.numerals import DecimalMark
from regcore.errors import ModelError, suggest
from regcore.findings import Finding
from regcore.wording import as_typed, name_key


class Kind(StrEnum):
    NUMBER = "number"
    FLAG = "true/false"
    DATE = "date"
    TEXT = "text"
    EMPTY = "empty"


class Trouble(Enum):
    BLANK = "blank"
    DASH = "dash"
    MARKER = "marker"  # an error cell, "n/a" and the like
    MISSING_CODE = "missing_code"  # such as -999
    UNREADABLE = "unreadable"
    UNCALCULATED = "uncalculated"
    STORED_AS_TEXT = "stored_as_text"
    RESPELLED = "respelled"


@dataclass(frozen=True, eq=False)
class Problem:
    """The cells of one column that share one kind of trouble."""

    trouble: Trouble
    positions: Ints  # among the dataset's rows
    examples: tuple[str, ...] = ()  # as typed

    def among(self, positions: Ints) -> Problem | None:
        """For a column that has just these of the rows."""
        before, after = (self.positions.searchsorted(positions + step) for step in (0, 1))
        found = np.flatnonzero(after > before)
        return replace(self, positions=found) if len(found) else None


def truth_text(value: float) -> str:
    return "TRUE" if value else "FALSE"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    number: int  # on the sheet
    kind: Kind
    values: Floats  # NaN where missing; for text, an index into `levels`; for dates, serials
    levels: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    refusal: str = ""  # why the column cannot be used until the user settles something
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    unit: str = ""  # as written with the numbers: $, %, kg
    is_scaled: bool = False  # some were written with K, M or B
    missing_codes: tuple[float, ...] = ()  # such as -999, which stood for no value
    number_format: str = ""  # as the workbook shows the numbers, such as 0.0%; empty for General
    periods: int = 12  # in a year, where dates are written as a year and a period: 202613
    is_hidden: bool = False
    may_be_stale: bool = False  # it has formulas, and the workbook calculates only on request
    written: Array | None = None  # for identifiers that were read as numbers, such as 007

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum()) if self.problems else 0

    def take(self, positions: Ints) -> Column:
        problems = tuple(filter(None, (problem.among(positions) for problem in self.problems)))
        written = None if self.written is None else self.written[positions]
        return replace(self, values=self.values[positions], problems=problems, written=written)

    def derived(self, name: str, values: Floats) -> Column:
        """Other values of the same kind, which stand in no cells of their own."""
        blanks = np.flatnonzero(np.isnan(values))
        problems = (Problem(Trouble.BLANK, blanks),) if len(blanks) else ()
        return replace(self, name=name, values=values, problems=problems, written=None)

    def labels(self, values: Floats) -> Array:
        """Empty for a missing value."""
        if self.kind is Kind.TEXT:
            codes = np.nan_to_num(values, nan=-1).astype(np.intp)
            named: Array = np.array([*self.levels, ""], object).take(codes)
            return named
        if self.kind is Kind.NUMBER and (np.abs(values) < 1e15).all() and not (values % 1).any():
            return np.array([*map(str, values.astype(np.int64).tolist())], object)
        distinct, index = np.unique(values, return_inverse=True)
        texts = ["" if np.isnan(value) else self.label(value) for value in distinct.tolist()]
        labels: Array = np.array(texts, object)[index]
        return labels

    @property
    def as_written(self) -> Array:
        return self.labels(self.values) if self.written is None else self.written

    def in_order(self, values: Floats) -> list[float]:
        """The distinct ones, ascending; and bands by their numbers."""
        codes: list[float] = np.unique(values).tolist()
        return in_reading_order(codes, self.label) if self.kind is Kind.TEXT else codes

    def label(self, value: float) -> str:
        """One of `values`, as the user knows it."""
        if self.kind is Kind.TEXT:
            return self.levels[int(value)]
        if self.kind is Kind.FLAG:
            return truth_text(value)
        return dates.date_text(value) if self.kind is Kind.DATE else as_typed(value)


@dataclass(frozen=True)
class Origin:
    source: str  # a file's name, or words such as "the range"
    sheet: str = ""
    area: Area | None = None  # header included
    header_row: int | None = None
    rearranged: Grid | None = None  # the table as it was read, if turned, unpivoted or stacked
    unpivot: str = ""  # the name that its values were given
    saved_model: tuple[str, ...] = ()  # the outcome and any drivers of a regression in the workbook

    @property
    def table_area(self) -> Area | None:
        """In the numbers that the dataset's rows and columns go by."""
        if grid := self.rearranged:
            return Area(1, 1, len(grid.row_numbers), len(grid.column_numbers))
        return self.area

    def at_home(self, cells: tuple[str, ...]) -> tuple[str, ...]:
        """Addresses in the table, as the user finds them in the workbook."""
        homes = self.rearranged and self.rearranged.homes
        return homes.of_each(cells) if homes else cells

    def __str__(self) -> str:
        sheet = f'sheet "{self.sheet}"' if self.sheet else ""
        return ", ".join(filter(None, [self.source, sheet, f"cells {self.area}" * bool(self.area)]))


@dataclass(frozen=True, eq=False)
class Dataset:
    columns: tuple[Column, ...]
    row_numbers: Ints  # on the sheet
    origin: Origin
    findings: tuple[Finding, ...] = ()  # about the layout: totals, other tables
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # rows that are no data
    filtered: int = 0  # rows of data that were read, and then set aside
    owner: object = None  # keeps alive whatever the columns' arrays are views of

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def rows_read(self) -> int:
        return len(self.row_numbers) + len(self.left_out) + self.filtered

    def take(self, positions: Ints) -> Dataset:
        """These rows as a table of their own."""
        columns = tuple(column.take(positions) for column in self.columns)
        return Dataset(columns, self.row_numbers[positions], self.origin)

    def filter(self, positions: Ints) -> Dataset:
        """The same table, with its other rows set aside."""
        others = self.filtered + len(self) - len(positions)
        return replace(
            self.take(positions), findings=self.findings, left_out=self.left_out, filtered=others
        )

    @property
    def visible_columns(self) -> list[Column]:
        """The only ones that a result may mention, unless the model names another."""
        return [column for column in self.columns if not column.is_hidden]

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in self.columns}

    def find(self, name: str) -> Column | None:
        return self._by_key.get(name_key(name))

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        way_out = suggest(name, (column.name for column in self.visible_columns))
        raise ModelError(f'There is no column "{name}" in {self.origin}; {way_out}')

    def cells(self, column: Column, positions: Ints) -> tuple[str, ...]:
        return addresses.ranges(self.row_numbers[positions], column.number)

    def address(self, column: Column, position: int) -> str:
        return self.origin.at_home(self.cells(column, np.array([position])))[0]

    def whole_column(self, column: Column) -> tuple[str, ...]:
        top, bottom = int(self.row_numbers[0]), int(self.row_numbers[-1])
        return (str(Area(top, column.number, bottom, column.number)),)

    def whole_rows(self, row_numbers: Ints) -> tuple[str, ...]:
        return addresses.ranges(row_numbers, self.columns[0].number, self.columns[-1].number)


def column_names(headers: Iterable[str], numbers: Iterable[int]) -> list[str]:
    """A column with no header goes by its letter, and a repeated header is numbered."""
    names, taken = [], set[str]()
    copies: dict[str, int] = {}
    for header, number in zip(headers, numbers, strict=True):
        name = first = tidy(header) or column_letters(number)
        while (key := name_key(name)) in taken:
            copies[first] = copies.get(first, 1) + 1
            name = f"{first} ({copies[first]})"
        taken.add(key)
        names.append(name)
    return names


_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], " ") | dict.fromkeys(
    [0x200B, 0xFEFF, 0xFFFE, 0xFFFF], ""
)


def tidy(text: str) -> str:
    """A header or a category on one line, free of what a terminal or a workbook would choke on."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text).translate(_CONTROL_CHARACTERS)
    return " ".join(text.split())
