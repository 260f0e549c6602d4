"""Reads a table from a source, or from a formula's range."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regcore import limits
from regcore.data.addresses import Area, parse_area
from regcore.data.candidates import Candidate, best_of, other_tables, saved_model
from regcore.data.columns import read_column
from regcore.data.dataset import Column, Dataset, Origin
from regcore.data.facts import ExcelTable
from regcore.data.grid import Grid
from regcore.data.locate import Region, Search, find_tables
from regcore.data.locate.headers import row_keys
from regcore.data.locate.output import SavedFit, saved_fits
from regcore.data.options import ReadOptions
from regcore.data.shapes import Shape, shape_of
from regcore.data.tables import column_cells, header_names, read_region
from regcore.errors import SourceError, suggest
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import count, listing, name_key

if TYPE_CHECKING:  # worksheet functions start sooner without the file readers
    from regcore.data.sources import Source

_RANGE = "the range"


def read_source(
    source: Source,
    options: ReadOptions,
    *,
    sheet: str | None = None,
    cells: str | None = None,
    wanted: Collection[str] = (),
    like: Sequence[Column] = (),
) -> Dataset:
    """Read the table that holds the `wanted` headers, or else the best one.

    `cells` is an address or the name of an Excel Table, and is read whole.
    """
    if options.hidden is False and not source.tells_hidden_rows:
        raise SourceError(
            f"Regcore cannot see which rows of {source.name} are hidden; save it as xlsx."
        )
    sheet, area, table = _resolve_cells(source, sheet, cells)
    sheet = None if sheet is None else _sheet_named(source, sheet)
    keys = {name_key(name) for name in wanted}
    headers = "no" if table and not table.has_header else options.headers
    search = Search(keys, headers, bool(area), bool(area), are_cases=bool(like), is_file=True)
    candidates, fits = [], list[SavedFit]()
    for name in source.sheets if sheet is None or options.stack else [sheet]:
        grid = source.grid(name, options)
        grid = grid.crop(area) if area else grid
        hidden = name in source.hidden
        candidates += [Candidate(name, grid, found, hidden) for found in find_tables(grid, search)]
        fits += () if wanted or grid.is_text_file else saved_fits(grid)
    best, model = saved_model(candidates, fits)
    origin = Origin(source.name, sheet or "", area, saved_model=model)
    dataset = _read_best(candidates, origin, search, options, like, best)
    findings = list(source.caveats(dataset))
    if area and not dataset.origin.rearranged:
        findings += _rows_below(source.grid(dataset.origin.sheet, options), area, dataset, search)
    return replace(dataset, findings=(*dataset.findings, *findings)) if findings else dataset


def read_range(
    grid: Grid, options: ReadOptions, wanted: Collection[str] = (), *, may_turn: bool = True
) -> Dataset:
    """Read a formula's range: all of its columns, and the rows that make up the table."""
    if options.hidden is False:
        raise SourceError(
            "A formula is not told which rows are hidden; remove the option hidden, and give it "
            "the rows that you want with FILTER."
        )
    keys = {name_key(name) for name in wanted}
    search = Search(keys, options.headers, every_column=True, may_turn=may_turn)
    candidates = [Candidate("", grid, table) for table in find_tables(grid, search)]
    return _read_best(candidates, Origin(_RANGE), search, options)


def read_cases(grid: Grid, like: Sequence[Column], options: ReadOptions) -> Dataset:
    """Read every row of a range of new cases: by header if it has any, otherwise by position."""
    width, height = grid.kinds.shape
    columns, by_key = np.arange(width), {name_key(column.name): column for column in like}
    has_header = bool(height) and not by_key.keys().isdisjoint(row_keys(grid, columns, 0))
    if height == has_header:
        raise SourceError("The new data has no rows; select at least one row of driver values.")
    if not has_header and width != len(like):
        raise SourceError(
            f"The new data has {width} columns and no header that the model uses; include the "
            f"headers, or give exactly these columns: {listing([c.name for c in like], 20)}."
        )
    region = Region(columns, 0 if has_header else None, np.arange(has_header, height), columns[:0])
    names = header_names(grid, region) if has_header else [column.name for column in like]
    cells = column_cells(grid, region, names)
    read = tuple(read_column(part, options, by_key.get(name_key(part.name))) for part in cells)
    header_row = int(grid.row_numbers[0]) if has_header else None
    return Dataset(read, cells[0].row_numbers, Origin("the new data", "", None, header_row))


def _resolve_cells(
    source: Source, sheet: str | None, cells: str | None
) -> tuple[str | None, Area | None, ExcelTable | None]:
    if not cells:
        return sheet, None, None
    prefix, _, address = cells.rpartition("!")
    if area := parse_area(address):
        return prefix.strip("'") or sheet, area, None
    tables = {table.name: (name, table) for name in source.sheets for table in source.tables(name)}
    for name, table in tables.values():
        if name_key(table.name) == name_key(cells):
            return name, table.area, table
    way_out = suggest(cells, tables) if tables else "write it like A1:F99."
    raise SourceError(f'"{cells}" is neither a range nor a Table in {source.name}; {way_out}')


def _sheet_named(source: Source, sheet: str) -> str:
    if source.sheets == ("",):
        if sheet:
            raise SourceError(f"{source.name} is text and has no sheets; leave the sheet out.")
        return sheet
    matches = [name for name in source.sheets if name_key(name) == name_key(sheet)]
    if not matches:
        raise SourceError(f'{source.name} has no sheet "{sheet}"; {suggest(sheet, source.sheets)}')
    return sheet if sheet in matches else matches[0]


def _read_best(
    candidates: list[Candidate],
    origin: Origin,
    search: Search,
    options: ReadOptions,
    like: Sequence[Column] = (),
    best: Candidate | None = None,
) -> Dataset:
    if not (choices := [c for c in candidates if origin.sheet in ("", c.sheet)]):
        raise SourceError(
            f"There is no table in {origin}; Regcore needs a row of headers with rows of "
            "values under it. The output of a regression does not count."
        )
    best = best or best_of(choices, search.wanted, are_cases=bool(like))
    shape = shape_of(best, candidates, search, options) if search.may_turn else Shape(best, [best])
    table, first = shape.table, shape.sources[0]
    origin = replace(origin, sheet=table.sheet)
    if table.grid.homes:
        areas = [source.area for source in shape.sources if source.sheet == table.sheet]
        # A turned table may have taken in rows of words below those that were found.
        whole = len(shape.sources) == 1 and parse_area(table.grid.homes.of(table.area))
        area = Area.around([*areas, whole] if whole else areas)
        origin = replace(origin, area=area, rearranged=table.grid, unpivot=shape.unpivot)
    dataset = read_region(table.grid, table.region, origin, options, like)
    others = [other for other in choices if other not in shape.sources]
    if not (others or shape.findings):
        return dataset
    about_others = other_tables(best if best in shape.sources else first, others, shape.twins)
    if table.grid.homes:  # whose own cells are numbered in another way
        about_others = (replace(finding, cells=()) for finding in about_others)
    return replace(dataset, findings=(*dataset.findings, *shape.findings, *about_others))


def _rows_below(grid: Grid, chosen: Area, dataset: Dataset, search: Search) -> Iterator[Finding]:
    """Rows that were added to a table after its range was chosen."""
    next_rows = grid.crop(chosen._replace(top=chosen.bottom + 1, bottom=chosen.bottom + 1))
    if not next_rows.looks.any():
        return
    grid = grid.crop(chosen._replace(bottom=limits.ROWS))
    for table in find_tables(grid, replace(search, every_row=False)):
        area = table.area(grid)
        if area.top <= dataset.row_numbers[-1] and area.bottom > chosen.bottom:
            rows = read_region(grid, table, Origin(""), ReadOptions()).row_numbers
            if len(rows := rows[rows > chosen.bottom]):
                longer = chosen._replace(bottom=int(rows[-1]))
                message = (
                    f"The table goes on below the chosen cells {chosen}, with "
                    f"{count(len(rows), 'more row')} that Regcore has not read."
                )
                remedy = Remedy(f"Read {longer}", cells=str(longer))
                cells = (str(longer._replace(top=int(rows[0]))),)
                yield Finding("rows_below", Severity.WARNING, message, cells, remedy)
