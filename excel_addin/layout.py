"""Lays results out as rows of cells. Formulas rely on the layouts: add only at their ends."""

from collections.abc import Iterable, Sequence
from math import isfinite

import numpy as np

from excel_addin.cells import Cell, ExcelError, Rows
from excel_addin.request import Request, other_tables
from regcore.analysis import Analysis
from regcore.arrays import Array
from regcore.design.options import Method
from regcore.errors import FitError
from regcore.findings import Finding, Severity
from regcore.results.findings import tabulate
from regcore.results.table import Field, Shows, Table
from regcore.wording import percent

_MOST_ADDRESSES = 20  # in one cell


def numbers(values: Array, undefined: Cell = ExcelError.NA) -> list[Cell]:
    cells: list[Cell] = values.astype(np.float64).tolist()
    return cells if np.isfinite(values).all() else [_number(cell, undefined) for cell in cells]


def _number(value: Cell, undefined: Cell) -> Cell:
    return value if isinstance(value, float) and isfinite(value) else undefined


def column_cells(table: Table, field: Field, undefined: Cell = ExcelError.NA) -> list[Cell]:
    values = table[field.key]
    if field.is_numeric:
        return numbers(values, undefined)
    if field.shows is Shows.CELLS:
        most = _MOST_ADDRESSES
        return [", ".join(cells[:most]) + ", ..." * (len(cells) > most) for cells in values]
    return [str(value) for value in values]


def _rows(columns: Iterable[Sequence[Cell]]) -> Rows:
    return list(map(list, zip(*columns, strict=True)))


def _rows_used(analysis: Analysis) -> str:
    design = analysis.design
    rows = design.rows_used if len(design.y) < design.dataset.rows_read else ""
    part = f"only {analysis.dataset.origin.area}" * bool(other_tables(analysis.dataset))
    return ", ".join(filter(None, [part, rows]))


def _outcome(analysis: Analysis) -> str:
    outcome = analysis.design.outcome
    is_named = outcome.event not in ("", "1", "TRUE")
    return outcome.factor.label + f": {outcome.event}" * is_named


def _noting(heading: str, *remarks: str) -> str:
    return f"{heading} ({joined})" if (joined := ", ".join(filter(None, remarks))) else heading


def _effect_heading(analysis: Analysis) -> str:
    scale = "log-odds of " * (analysis.spec.options.method is Method.LOGISTIC)
    return _noting(f"Effect on {scale}{_outcome(analysis)}", _rows_used(analysis))


def _headings(analysis: Analysis, table: Table) -> list[Cell]:
    headings = {field.key: field.heading for field in table.fields}
    if table.key == "coefficients":
        headings["estimate"] = _effect_heading(analysis)
    else:
        first = table.fields[0]
        headings[first.key] = _noting(first.heading, _outcome(analysis), _rows_used(analysis))
    return list(headings.values())


def coefficients(asked: Request) -> Rows:
    # Straight from the fit: the coefficients table would work out standard errors too.
    analysis = asked.analysis
    estimates = numbers(analysis.model.fit.coefficients)
    if not asked.display.labels:
        return _rows([estimates])
    return [["Term", _effect_heading(analysis)], *_rows([analysis.design.labels, estimates])]


def _body(asked: Request, table: Table) -> Rows:
    """Without labels, only the numbers, unless the table has none."""
    numeric = [field for field in table.fields if field.is_numeric and not asked.display.labels]
    return _rows(column_cells(table, field) for field in numeric or table.fields)


def whole(asked: Request, table: Table) -> Rows:
    body = _body(asked, table)
    if asked.display.labels:
        return [_headings(asked.analysis, table), *body]
    if not body:
        raise FitError(f"The {table.key} table has no rows; remove labels=no to see why.")
    return body


def with_notes(asked: Request, table: Table) -> Rows:
    """Notes on the whole table go in a last column, so that the rows stay the table's own."""
    rows = whole(asked, table)
    if not (asked.display.labels and table.notes):
        return rows
    header, *body = rows
    body = body or [[""] * len(header)]
    first, last = table.notes[: len(body) - 1], table.notes[len(body) - 1 :]
    notes = ["About this table", *first, " ".join(last), *[""] * len(body)]
    return [[*row, note] for row, note in zip([header, *body], notes, strict=False)]


def findings(asked: Request) -> Rows:
    found = list(asked.analysis.findings)
    if asked.caveat:
        found.append(Finding("addresses", Severity.NOTE, asked.caveat))
    nothing = Finding("none", Severity.NOTE, "Nothing needs your attention.")
    return whole(asked, tabulate(found or [nothing]))


def failure_as_finding(error: ExcelError, reason: str) -> Rows:
    code = "cannot_fit" if error is ExcelError.NUM else "bad_argument"
    table = tabulate([Finding(code, Severity.ERROR, reason)])
    headings: list[Cell] = [field.heading for field in table.fields]
    return [headings, *_rows(column_cells(table, field) for field in table.fields)]


def summary(asked: Request) -> Rows:
    """For reading, so that what does not apply is blank. Formulas do better with LINREG_STAT."""
    analysis = asked.analysis
    fit = analysis.table("fit")
    title = _noting(f"Regression of {_outcome(analysis)}", _rows_used(analysis))
    rows: Rows = [[title]]
    rows += [[field.heading, *column_cells(fit, field, "")] for field in fit.fields]
    for table in _summary_tables(analysis):
        rows += [[], [table.title], _headings(analysis, table)]
        columns = (
            column_cells(table, field, ExcelError.NA if field.key == "estimate" else "")
            for field in table.fields
        )
        rows += _rows(columns) + [[note] for note in table.notes]
    if not asked.display.labels:
        rows = [["" if isinstance(cell, str) else cell for cell in row[1:]] for row in rows[1:]]
    width = max(map(len, rows))
    return [[*row, *[""] * (width - len(row))] for row in rows]


def _summary_tables(analysis: Analysis) -> list[Table]:
    has_anova = not analysis.spec.options.method.is_penalised
    return [analysis.table(key) for key in ["anova"] * has_anova + ["coefficients"]]


def residuals(asked: Request) -> Rows:
    """Row for row beside the data: blank above the table's header, #N/A for a row left out."""
    table, origin = asked.analysis.table("residuals"), asked.analysis.dataset.origin
    if origin.rearranged:  # its rows are not the sheet's
        return whole(asked, table)
    by_row = dict(zip(table["row"].tolist(), _body(asked, table), strict=True))
    width = len(next(iter(by_row.values())))
    header = origin.header_row or 0
    first = max(asked.rows.start, header + 1)
    body: Rows = [
        by_row.get(row) or [ExcelError.NA] * width for row in range(first, asked.rows.stop)
    ]
    if header not in asked.rows or not asked.display.labels:
        return body
    return [*_blank(header - asked.rows.start, width), _headings(asked.analysis, table), *body]


def predictions(asked: Request, forecast: Table, *, rows_above: int) -> Rows:
    """`rows_above` counts the new data's headers and titles."""
    analysis, display = asked.analysis, asked.display
    options = analysis.spec.options
    verb = "Probability of" if options.method is Method.LOGISTIC else "Predicted"
    outcome = analysis.design.outcome
    name = _outcome(analysis) if outcome.event else outcome.factor.column
    # The figure must be the one that its interval is for.
    key, typical = ("mean", "average") if display.interval == "mean" else ("prediction", "median")
    typical *= bool(outcome.factor.function)
    headings = {key: _noting(f"{verb} {name}", typical, _rows_used(analysis))}
    if display.interval != "none":
        prefix, of = ("mean_", "the mean") if display.interval == "mean" else ("", "a new case")
        remarks = f"{percent(options.level)} for {of}", "approximate" * options.method.is_penalised
        headings |= {prefix + end: _noting(end.title(), *remarks) for end in ("low", "high")}
    if display.notes:
        headings["note"] = "Note"
    fields = {field.key: field for field in forecast.fields}
    body = _rows(column_cells(forecast, fields[key]) for key in headings)
    if not (rows_above and display.labels):
        return body
    return [*_blank(rows_above - 1, len(headings)), list(headings.values()), *body]


def _blank(height: int, width: int) -> Rows:
    return [[""] * width for _ in range(height)]
