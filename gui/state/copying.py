"""Tables and cells as text to paste into a sheet, and from one."""

import csv
import io
from collections.abc import Iterable

import numpy as np

from regcore import progress
from regcore.data.grid import NUMBER, Grid
from regcore.data.markup import read_markup
from regcore.results.table import Table

Rows = Iterable[Iterable[object]]


def table_rows(table: Table) -> Rows:
    return [[field.heading for field in table.fields], *table.rows()]


def grid_rows(grid: Grid) -> Rows:
    def value(column: int, row: int) -> object:
        is_number = grid.kinds[column, row] == NUMBER
        return float(grid.values[column, row]) if is_number else grid.text(column, row)

    width, height = grid.kinds.shape
    return ([value(column, row) for column in range(width)] for row in range(height))


def as_tab_separated(rows: Rows, decimal_mark: str) -> str:
    """Numbers keep every digit, with the mark that this machine's Excel expects."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", decimal_mark)
        text = ", ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
        is_formula = not isinstance(value, int) and text.lstrip().startswith(("=", "+", "-", "@"))
        return "'" * is_formula + text

    output = io.StringIO()
    writer = csv.writer(output, "excel-tab", lineterminator="\n")
    for row in rows:
        progress.report("Copying", 0.0)
        writer.writerow(map(cell, row))
    return output.getvalue()


def spreadsheet_as_text(xml: bytes) -> str:
    """The visible cells of Excel's clipboard, in a form that is read back exactly."""
    grid = next(iter(read_markup(xml.rstrip(b"\0"), "The clipboard").values()))
    rows = np.flatnonzero(~np.isin(grid.row_numbers, grid.facts.hidden_rows))
    columns = np.flatnonzero(~np.isin(grid.column_numbers, [*grid.facts.hidden_columns]))

    def cell(column: int, row: int) -> str:
        if grid.kinds[column, row] != NUMBER:
            return grid.text(column, row)
        text = repr(float(grid.values[column, row])).removesuffix(".0")
        return f"{text}0" if text[-4:-3] == "." else text  # or 1.524 might be a thousand

    output = io.StringIO()
    writer = csv.writer(output, "excel-tab", lineterminator="\n")
    for row in rows.tolist():
        progress.report("Pasting", row / len(rows))
        writer.writerow(cell(column, row) for column in columns.tolist())
    return output.getvalue()
