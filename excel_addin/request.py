"""From a formula's arguments to a fitted model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from excel_addin.arguments import (
    Display,
    Pairs,
    one_value,
    read_model,
    read_options,
    spec_from_headers,
)
from excel_addin.cache import FITS
from excel_addin.cells import Block
from regcore.analysis import Analysis
from regcore.data.addresses import parse_area
from regcore.data.dataset import Column, Dataset, Kind
from regcore.data.grid import NUMBER, CellError, Grid
from regcore.data.reading import read_range
from regcore.design.options import Options
from regcore.design.spec import ModelSpec
from regcore.errors import SourceError
from regcore.wording import count, name_key

OMITTED = Block([[None]])

_LAST_SERIAL = 2_958_465  # 31 December 9999; larger numbers are dates typed as digits


@dataclass(frozen=True)
class Request:
    analysis: Analysis
    display: Display
    rows: range  # the sheet's rows that the data argument covers
    caveat: str  # why addresses are not the sheet's, if they are not


def request(
    data: Block,
    model: Block,
    options: Block,
    *,
    method: str = "",
    penalty: Block = OMITTED,
    periods: Block | None = None,
    predicts: bool = False,
) -> Request:
    fixed: Pairs = [("method", method)] if method else []
    if not penalty.is_blank:
        fixed.append(("penalty", one_value(penalty, "penalty")))
    if periods is not None:
        if periods.is_blank:
            raise SourceError("Give the number of periods to forecast, such as 12.")
        fixed.append(("ahead", one_value(periods, "periods")))
    settings, display = read_options(options, fixed, predicts=predicts)
    _require_table(data, model)
    caveat = "The data is an array, so cells and rows are counted as if it began at A1."
    caveat = caveat if data.is_array else ""
    if data.width == 1 and model.height > 1:
        height = _shared_height(data, model)
        key = data.fingerprint(), model.fingerprint(), settings
        cells = height * (1 + model.width)
        analysis = FITS.get(key, lambda: _fit_pair(data, model, settings), cells)
        if not _are_side_by_side(data, model) and (data.sheet or model.sheet or data.is_array):
            caveat = (
                "The outcome and the drivers are not side by side on one sheet, so the cells "
                "named here are not all the sheet's; rows are counted as the outcome's are."
            )
    else:
        height, spec = data.height, read_model(model, data, settings)
        cells = height * data.width
        analysis = FITS.get((data.fingerprint(), spec), lambda: _fit_table(data, spec), cells)
    return Request(analysis, display, range(data.top, data.top + height), caveat)


def _require_table(data: Block, model: Block) -> None:
    if data.height > 1:
        return
    if isinstance(cell := data.corner, CellError) and data.is_single:
        raise SourceError(f"The data argument is {cell.value}; correct that first.")
    if data.is_single:
        raise SourceError("The data argument is a single value; select the table with its headers.")
    if model.width == data.width:
        raise SourceError("Each variable must be a column; put TRANSPOSE around ranges of rows.")


def _fit_table(data: Block, spec: ModelSpec) -> Analysis:
    data = data.under(data.table_headers)
    options = _with_headers(spec.options, "yes") if data.has_headers else spec.options
    grid = data.grid()
    dataset = read_range(grid, options.reading, spec.columns)
    if not spec.outcome:
        _require_one_table(dataset)
    return _analyse(grid, dataset, spec, is_1904=data.is_1904)


def _shared_height(outcome: Block, drivers: Block) -> int:
    if outcome.height != drivers.height and not (outcome.is_open and drivers.is_open):
        raise SourceError(
            f"The outcome has {count(outcome.height, 'row')} and the drivers have "
            f"{drivers.height:,}; select the same rows for both."
        )
    return max(outcome.height, drivers.height)


def _are_side_by_side(outcome: Block, drivers: Block) -> bool:
    overlaps = 0 <= outcome.left - drivers.left < drivers.width
    return (outcome.sheet, outcome.top) == (drivers.sheet, drivers.top) and not overlaps


def _fit_pair(outcome: Block, drivers: Block, options: Options) -> Analysis:
    """As LINEST reads its ranges: every column of the second is a driver of the first."""
    if outcome.table_headers and drivers.table_headers:
        outcome, drivers = (block.under(block.table_headers) for block in (outcome, drivers))
    if outcome.has_headers and drivers.has_headers:
        options = _with_headers(options, "yes")
    elif type(outcome.corner) in (float, int, bool) and not _has_words(drivers):
        options = _with_headers(options, "no")
    grid, number = _joined(outcome, drivers)
    dataset = read_range(grid, options.reading, may_turn=False)
    _require_one_table(dataset)
    by_number = {column.number: column.name for column in dataset.columns}
    if number not in by_number or len(by_number) < 2:
        raise SourceError("The outcome or the drivers are empty; select cells that hold values.")
    name = by_number.pop(number)
    values = dataset.column(name).values
    for driver in by_number.values():
        if np.array_equal(dataset.column(driver).values, values, equal_nan=True):
            raise SourceError(
                f'The outcome is among the drivers, as "{driver}"; select the drivers without it.'
            )
    roles = ModelSpec(options=options)
    taken = set(map(name_key, (*roles.row_columns, *roles.time_columns)))
    names = [name, *(name for name in by_number.values() if name_key(name) not in taken)]
    is_1904 = outcome.is_1904 or drivers.is_1904
    return _analyse(grid, dataset, spec_from_headers(names, options), is_1904=is_1904)


def _has_words(block: Block) -> bool:
    """Whether the first row may be headers, as text above a column of other things is."""
    pairs = zip(block.rows[0], block.rows[1], strict=False)
    return any(isinstance(first, str) and isinstance(second, float) for first, second in pairs)


def _joined(outcome: Block, drivers: Block) -> tuple[Grid, int]:
    """One grid in the sheet's order of columns, and the number of the outcome's column."""
    numbers = list(range(drivers.left, drivers.left + drivers.width))
    number = numbers[-1] + 1 if outcome.left in numbers else outcome.left
    parts = [(outcome, [number]), (drivers, numbers)]
    (left, left_numbers), (right, right_numbers) = parts if number < numbers[0] else parts[::-1]
    rows = [
        [*(first or [None] * left.width), *(second or ())]
        for first, second in zip_longest(left.rows, right.rows)
    ]
    grid = Block(rows, top=outcome.top).grid()
    left.mark_dates(grid)
    right.mark_dates(grid, left.width)
    return replace(grid, column_numbers=np.array(left_numbers + right_numbers)), number


def _with_headers(options: Options, headers: str) -> Options:
    return options.updated({"headers": headers}) if options.headers == "auto" else options


def _analyse(grid: Grid, dataset: Dataset, spec: ModelSpec, *, is_1904: bool) -> Analysis:
    analysis = Analysis(dataset, spec)
    if is_1904:
        require_formatted_dates(grid, dataset, analysis.design.history.sources.values())
    return analysis


def _require_one_table(dataset: Dataset) -> None:
    """With no header named, the choice between two tables of like size would be a guess."""
    for area in filter(None, map(parse_area, other_tables(dataset))):
        if 4 * (area.bottom - area.top) >= len(dataset):
            raise SourceError(
                f"The range holds more than one table ({dataset.origin.area} and {area}); select "
                "just one, or remove the headings that split it."
            )


def other_tables(dataset: Dataset) -> list[str]:
    """The addresses of the tables in the range that were not read."""
    return [cells for f in dataset.findings if f.code == "other_tables" for cells in f.cells]


def require_formatted_dates(grid: Grid, dataset: Dataset, columns: Iterable[Column]) -> None:
    """The engine counts a bare number from 1900, which here would be four years and a day out."""
    grid = dataset.origin.rearranged or grid
    rows = dataset.row_numbers - grid.row_numbers[0]
    for column in columns:
        at = np.searchsorted(grid.column_numbers, column.number), rows
        is_bare = (grid.kinds[at] == NUMBER) & (grid.values[at] <= _LAST_SERIAL)
        if column.kind is Kind.DATE and is_bare.any():
            raise SourceError(
                f'This workbook counts dates from 1904, and "{column.name}" holds dates as bare '
                "numbers; give a range whose cells are formatted as dates."
            )
