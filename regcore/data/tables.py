"""Turns a region of a grid into a `Dataset`: named and typed columns, without summaries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regcore import progress
from regcore.arrays import Ints
from regcore.data.columns import Cells, read_column
from regcore.data.dataset import Column, Dataset, Kind, Origin, column_names, tidy
from regcore.data.facts import NO_FACTS, SheetFacts
from regcore.data.grid import EMPTY, TEXT, Grid
from regcore.data.left_out import leave_out
from regcore.data.locate import Region
from regcore.data.locate.headers import header_texts, says_not_actual, title_above
from regcore.data.options import ReadOptions
from regcore.data.totals import find_summaries, rows_of
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import name_key, row_listing

FORMAT_ROWS = 20  # that show a column's number format

_MOST_HEADINGS = 200


def header_names(grid: Grid, region: Region) -> list[str]:
    columns, texts = region.columns, [""] * len(region.columns)
    if region.header is not None:
        texts = header_texts(grid, columns, region.header, int(region.rows[0]))
    return column_names(texts, grid.column_numbers[columns].tolist())


def column_cells(grid: Grid, region: Region, names: Sequence[str]) -> list[Cells]:
    rows = region.rows
    # A slice gives views, where a list of rows would copy the table.
    take = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
    row_numbers = grid.row_numbers[take]
    return [
        Cells(
            name,
            int(grid.column_numbers[column]),
            grid.kinds[column, take],
            grid.looks[column, take],
            grid.values[column, take],
            row_numbers,
            grid,
            is_categorical=grid.column_numbers[column] in grid.facts.category_columns,
        )
        for name, column in zip(names, region.columns.tolist(), strict=True)
    ]


def read_region(
    grid: Grid, region: Region, origin: Origin, options: ReadOptions, like: Sequence[Column] = ()
) -> Dataset:
    grid = _without_side_totals(grid, region)
    cells = column_cells(grid, region, header_names(grid, region))
    header_row = None if region.header is None else int(grid.row_numbers[region.header])
    origin = replace(origin, header_row=header_row)
    if not origin.rearranged:
        origin = replace(origin, area=region.area(grid))
    margin = _margin(grid, region)
    dataset = read_cells(cells, cells[0].row_numbers, origin, options, like, margin, grid.facts)
    if grid.facts is not NO_FACTS:
        dataset = _as_shown(dataset, grid.facts)
    if not len(region.skipped):
        return dataset
    skipped = grid.row_numbers[region.skipped]
    message = (
        f"Headings, notes or workings in the table are not data ({row_listing(skipped.tolist())})."
    )
    finding = Finding("rows_skipped", Severity.NOTE, message, dataset.whole_rows(skipped))
    return replace(
        dataset,
        findings=(*dataset.findings, finding, *_plans(grid, region, dataset)),
        left_out=np.union1d(dataset.left_out, skipped[skipped > cells[0].row_numbers[0]]),
    )


def _without_side_totals(grid: Grid, region: Region) -> Grid:
    """The total of a shorter block, past an empty column, says nothing of the row beside it."""
    blocks = np.split(region.columns, 1 + np.flatnonzero(np.diff(region.columns) > 1))
    for columns in blocks if len(blocks) > 1 else ():
        rows = region.rows[grid.looks[np.ix_(columns, region.rows)].any(axis=0)]
        if len(rows) and rows[-1] < region.rows[-1] - 1:
            block = Region(columns, region.header, rows, rows[:0])
            if len(totals := summary_rows(grid, block)):
                grid = replace(grid, kinds=grid.kinds.copy(), values=grid.values.copy())
                cells = np.ix_(columns, totals)
                grid.kinds[cells], grid.values[cells] = EMPTY, np.nan
    return grid


def summary_rows(grid: Grid, region: Region) -> Ints:
    table = read_region(grid, region, Origin(""), ReadOptions())
    return grid.row_numbers.searchsorted(table.left_out)


def _as_shown(dataset: Dataset, facts: SheetFacts) -> Dataset:
    """With what the workbook says about each column."""
    rows = dataset.row_numbers[:FORMAT_ROWS].tolist() if facts.formats else []

    def shown(column: Column) -> Column:
        formats = Counter(
            facts.formats.get((row, column.number), "")
            for row, value in zip(rows, column.values, strict=False)
            if value == value
        )
        return replace(
            column,
            number_format=max(formats, key=formats.__getitem__, default=""),
            is_hidden=column.number in facts.hidden_columns,
            may_be_stale=column.number in facts.stale_columns,
        )

    return replace(dataset, columns=tuple(map(shown, dataset.columns)))


def _plans(grid: Grid, region: Region, dataset: Dataset) -> Iterator[Finding]:
    """Rows under a heading such as Forecast, unless they still lack their figures."""
    skipped = region.skipped[:_MOST_HEADINGS].tolist()
    headings = {
        row: text for row in skipped if (text := title_above(grid, region.columns, row + 1))
    }
    for row, end in pairwise([*headings, len(grid.row_numbers)]):
        heading = headings[row]
        if not says_not_actual(heading):
            continue
        under = np.isin(dataset.row_numbers, grid.row_numbers[row:end])
        numbers = (c.values[under] for c in dataset.columns if c.kind is Kind.NUMBER)
        if under.any() and not (under.all() or any(np.isnan(values).all() for values in numbers)):
            rows = dataset.row_numbers[under]
            message = (
                f'Rows {rows[0]} to {rows[-1]} stand under the heading "{tidy(heading)}". They are '
                "fitted like the others; leave them out if they are not actual figures."
            )
            remedy = Remedy("Leave out", options=f"exclude={rows[0]}-{rows[-1]}")
            yield Finding("not_actual", Severity.WARNING, message, dataset.whole_rows(rows), remedy)


def _margin(grid: Grid, region: Region) -> Cells | None:
    """The column left of the table, if it has words: often the labels of rows of statistics."""
    left = region.columns[:1] - 1
    if left[0] < 0 or TEXT not in grid.kinds[left[0], region.rows]:
        return None
    return column_cells(grid, replace(region, columns=left), [""])[0]


def read_cells(
    table: Sequence[Cells | Column],
    row_numbers: Ints,
    origin: Origin,
    options: ReadOptions,
    like: Sequence[Column] = (),
    margin: Cells | None = None,
    facts: SheetFacts = NO_FACTS,
) -> Dataset:
    """A `Column` in `table` is one whose type was known beforehand, as in a DataFrame."""
    models = {name_key(column.name): column for column in like}

    def typed(table: Sequence[Cells | Column]) -> tuple[Column, ...]:
        columns = []
        for done, part in enumerate(table):
            progress.report("Checking the cells", done / len(table))
            model = models.get(name_key(part.name)) if models else None
            columns.append(read_column(part, options, model) if isinstance(part, Cells) else part)
        return tuple(columns)

    dataset = Dataset(typed(table), row_numbers, origin)
    verdict = find_summaries(rows_of(table, dataset.columns, row_numbers, margin, facts))
    left_out, findings = leave_out(dataset, verdict, facts.hidden_rows, options)
    if not len(left_out):
        return replace(dataset, findings=findings) if findings else dataset
    # Typed afresh, since a total's label may have made a column of years look like text.
    kept = np.flatnonzero(~np.isin(row_numbers, left_out))
    columns = typed([_taken(part, kept) for part in table])
    return Dataset(columns, row_numbers[kept], origin, findings, left_out)


def _taken(part: Cells | Column, rows: Ints) -> Cells | Column:
    """Without any level that only the other rows have."""
    if isinstance(part, Cells) or not part.levels:
        return part.take(rows)
    codes, places = np.unique(part.values[rows], return_inverse=True)
    return replace(part, values=places + 0.0, levels=tuple(part.labels(codes)))
