"""A result table: unrounded columns, each with a heading, a kind and help text."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from regcore.arrays import Array, Ints
from regcore.errors import ModelError, suggest
from regcore.wording import as_typed, rounded

if TYPE_CHECKING:
    import pandas as pd


class Shows(Enum):
    TEXT = "text"
    CELLS = "cells"  # a tuple of addresses
    ROW = "row"  # a sheet's row number
    COUNT = "count"
    AS_TYPED = "as typed"  # a value of the data, which needs no rounding
    ESTIMATE = "estimate"
    RATIO = "ratio"  # with the digits to multiply several together
    STATISTIC = "statistic"
    SHARE = "share"
    PERCENT = "percent"  # a share, shown in percent
    P_VALUE = "p-value"


@dataclass(frozen=True)
class Field:
    key: str
    heading: str
    shows: Shows
    help: str

    @property
    def is_numeric(self) -> bool:
        return self.shows not in (Shows.TEXT, Shows.CELLS)

    def display(self, value: Any) -> str:
        """Rounded for reading. An undefined value is empty."""
        if self.shows is Shows.CELLS:
            return ", ".join([*value[:8], "..."] if len(value) > 8 else value)
        if self.shows is Shows.TEXT:
            return str(value)
        if value is None or not isfinite(value):
            return ""
        if self.shows is Shows.P_VALUE:
            return "<0.0001" if value < 1e-4 else f"{value:.4f}"
        if self.shows is Shows.AS_TYPED:
            return as_typed(value)
        if self.shows in (Shows.ESTIMATE, Shows.RATIO):
            return rounded(value, 4 if self.shows is Shows.ESTIMATE else 5)
        if abs(value) >= 1e12:
            return rounded(value)
        formats = {
            Shows.ROW: ".0f",
            Shows.COUNT: ",.0f",
            Shows.SHARE: "z.4f",
            Shows.PERCENT: "z.1%",
        }
        return format(value, formats.get(self.shows, "z,.2f"))


@dataclass(frozen=True, eq=False)
class Table:
    key: str
    title: str
    fields: tuple[Field, ...]
    columns: Mapping[str, Array]  # NaN for an undefined number
    notes: tuple[str, ...] = ()  # whole sentences that apply to the whole table
    remark: str = ""  # ends the rows' notes, for a formula that shows none of the table's

    @classmethod
    def of(
        cls,
        key: str,
        title: str,
        fields: Sequence[Field],
        columns: Mapping[str, Any],
        notes: Sequence[str] = (),
        remark: str = "",
    ) -> Table:
        arrays = {field.key: _as_array(field, columns[field.key]) for field in fields}
        return cls(key, title, tuple(fields), arrays, tuple(filter(None, notes)), remark)

    @classmethod
    def of_rows(
        cls,
        key: str,
        title: str,
        fields: Sequence[Field],
        rows: Sequence[Sequence[Any]],
        notes: Sequence[str] = (),
        remark: str = "",
    ) -> Table:
        columns = {field.key: [row[at] for row in rows] for at, field in enumerate(fields)}
        return cls.of(key, title, fields, columns, notes, remark)

    def noting(self, notes: Sequence[str]) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    def take(self, rows: Ints | slice) -> Table:
        return replace(self, columns={key: column[rows] for key, column in self.columns.items()})

    def __len__(self) -> int:
        return len(self.columns[self.fields[0].key])

    def __iter__(self) -> Iterator[str]:
        """The columns' keys, as with a DataFrame."""
        return iter(self.columns)

    def __getitem__(self, key: str) -> Array:
        if key not in self.columns:
            raise ModelError(f'The {self.key} table has no "{key}"; {suggest(str(key), self)}')
        return self.columns[key]

    @property
    def telling_fields(self) -> list[Field]:
        """Without the text columns that are empty, or that only repeat the table's notes."""
        said = " ".join(self.notes)
        return [
            field
            for field in self.fields
            if field.key not in ("note", "held")
            or not all(text in said for text in set(self[field.key]))
        ]

    def rows(self) -> list[tuple[Any, ...]]:
        """As plain Python values, with None for an undefined number."""
        return list(zip(*(_plain(f, self.columns[f.key]) for f in self.fields), strict=True))

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows()]

    def to_pandas(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(dict(self.columns))


def unused_key(name: str, taken: Container[str]) -> str:
    """A key for a column that is named by the user, and so could clash with one of ours."""
    while name in taken:
        name += "_"
    return name


def _as_array(field: Field, values: Any) -> Array:
    if not field.is_numeric:
        is_ready = isinstance(values, np.ndarray) and values.dtype == object
        array = values.view() if is_ready else np.fromiter(values, object, len(values))
    else:
        array = np.asarray(values).view()
        if array.dtype.kind != "i" or field.shows not in (Shows.ROW, Shows.COUNT):
            array = np.where(np.isfinite(array), array, np.nan)
    array.flags.writeable = False
    return array


def _plain(field: Field, column: Array) -> list[Any]:
    values: list[Any] = column.tolist()
    if field.is_numeric and column.dtype.kind == "f":
        for position in np.flatnonzero(np.isnan(column)):
            values[position] = None
    return values
