"""A pandas DataFrame, or a dict of columns. Rows are numbered as if saved under a header."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from regcore import limits
from regcore.arrays import Array, Ints
from regcore.data import dates
from regcore.data.addresses import Area
from regcore.data.columns import Cells, with_unformatted_dates
from regcore.data.columns.missing_codes import may_be_code
from regcore.data.dataset import Column, Dataset, Kind, Origin, column_names
from regcore.data.grid import BOOL, DATE, NUMBER, Grid, Texts, encode_cells, mark_non_finite
from regcore.data.options import ReadOptions
from regcore.data.plain_labels import plain_levels
from regcore.data.tables import read_cells
from regcore.errors import SourceError

if TYPE_CHECKING:
    import pandas as pd

type Frame = "pd.DataFrame | Mapping[Any, Any]"
type _Distinct = tuple[list[object], Ints]

_KIND_BY_DTYPE = {"f": NUMBER, "i": NUMBER, "u": NUMBER, "b": BOOL, "M": DATE}


def read_frame(frame: Frame, options: ReadOptions, like: Sequence[Column] = ()) -> Dataset:
    if isinstance(frame, Mapping):
        items = [(name, _as_column(name, values)) for name, values in frame.items()]
    else:
        # Columns are used in place. While this copy lives, pandas copies before any later edit.
        frame = frame.copy(deep=False)
        items = list(frame.items())
    lengths = {len(values) for _, values in items}
    if len(lengths) > 1:
        raise SourceError("The columns differ in length; give each one a value for every row.")
    height = max(lengths, default=0)
    if not height:
        raise SourceError("The data has no rows; give it at least one column of values.")
    limits.check_table(height, len(items))

    numbers = range(1, len(items) + 1)
    names = column_names((str(name) for name, _ in items), numbers)
    row_numbers = np.arange(2, height + 2)
    table: list[Cells | Column] = []
    for name, number, (_, values) in zip(names, numbers, items, strict=True):
        if not like and (plain := _plain_numbers(values)) is not None:
            table.append(with_unformatted_dates(Column(name, number, Kind.NUMBER, plain)))
        elif (distinct := _distinct(values)) and not like and (labels := plain_levels(*distinct)):
            table.append(Column(name, number, Kind.TEXT, *labels))
        else:
            grid = _one_column_grid(values, distinct, row_numbers, number)
            parts = grid.kinds[0], grid.looks[0], grid.values[0], row_numbers, grid
            table.append(Cells(name, number, *parts, values.dtype.name == "category"))
    origin = Origin("the data", area=Area(1, 1, height + 1, len(items)), header_row=1)
    return replace(read_cells(table, row_numbers, origin, options, like), owner=frame)


def _as_column(name: object, values: Any) -> Any:
    if hasattr(values, "factorize"):  # pandas' own: a Series, an Index or an array
        import pandas as pd

        return pd.Series(values, copy=True)
    if isinstance(values, np.ndarray) and not np.ma.is_masked(values):
        column = np.atleast_1d(values).copy()
    else:
        column = np.atleast_1d(np.array(getattr(values, "tolist", lambda: values)(), dtype=object))
    if column.ndim > 1:
        raise SourceError(f'Column "{name}" has more than one dimension; give it as a flat list.')
    return column


def _plain_numbers(values: Any) -> Array | None:
    if not isinstance(values.dtype, np.dtype) or values.dtype.kind not in "fiu":
        return None
    numbers = np.asarray(values, dtype=np.float64)
    is_plain = all(isfinite(end) and not may_be_code(end) for end in (numbers.min(), numbers.max()))
    return numbers if is_plain else None


def _distinct(column: Any) -> _Distinct | None:
    """The values of a pandas column of texts, and each row's place among them; -1 if missing."""
    if isinstance(column, np.ndarray) or column.dtype.kind in _KIND_BY_DTYPE:
        return None
    if column.dtype.name == "category":
        return column.dtype.categories.tolist(), column.array.codes.astype(np.intp)
    codes, distinct = column.factorize()
    return distinct.tolist(), codes


def _one_column_grid(
    column: Any, distinct: _Distinct | None, row_numbers: Array, number: int
) -> Grid:
    texts = Texts()
    kind = _KIND_BY_DTYPE.get(column.dtype.kind)
    if kind is not None:
        if kind == DATE:
            local = column.dt.tz_localize(None) if hasattr(column, "dt") else column
            values = dates.serials_from_datetimes(np.asarray(local))
        else:
            values = np.array(column.astype(np.float64))  # pandas' NA becomes NaN
        kinds = np.full(len(values), kind, np.uint8)
        mark_non_finite(kinds, values, texts)
    elif distinct:
        each_kind, each_value = encode_cells([*distinct[0], None], texts)
        kinds, values = each_kind[distinct[1]], each_value[distinct[1]]
    else:
        kinds, values = encode_cells(column.tolist(), texts)
    return Grid(kinds[None], values[None], texts, row_numbers, np.array([number]))
