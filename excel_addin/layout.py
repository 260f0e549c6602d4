"""Lays results out as rows of cells. Formulas rely on the layouts: add only at their ends."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from excel_addin.cells import Cell, ExcelError, Rows
from excel_addin.request import Request, other_tables
from regcore.analysis import Analysis
from regcore.arrays import Array
from regcore.errors import FitError
from regcore.findings import Finding, Severity
from regcore.results.fields import NOTE
from regcore.results.findings import tabulate
from regcore.results.scale import scale_of
from regcore.results.table import Field, Shows, Table
from regcore.stats.estimates import every_estimate
from regcore.wording import percent

_MOST_ADDRESSES = 20  # in one cell
_FIGURES_ON_TOP = 21  # of the summary; later ones end it, so that no cell of the tables moves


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


def rows_of(columns: Iterable[Sequence[Cell]]) -> Rows:
    return list(map(list, zip(*columns, strict=True)))


def _rows_used(analysis: Analysis) -> str:
    design = analysis.design
    rows = design.rows_used if len(design.y) < design.dataset.rows_read else ""
    part = f"only {analysis.dataset.origin.area}" if other_tables(analysis.dataset) else ""
    return ", ".join(filter(None, [part, rows]))


def _outcome(analysis: Analysis) -> str:
    response = analysis.design.response
    is_named = response.event not in ("", "1", "TRUE")
    return f"{response.label}: {response.event}" if is_named else response.label


def _noting(heading: str, *remarks: str) -> str:
    return f"{heading} ({joined})" if (joined := ", ".join(filter(None, remarks))) else heading


def _effect_heading(analysis: Analysis) -> str:
    scale = analysis.design.response.family.linear_name
    return _noting(
        f"Effect on {scale and f'{scale} of '}{_outcome(analysis)}", _rows_used(analysis)
    )


def _headings(analysis: Analysis, table: Table) -> list[Cell]:
    headings = {field.key: field.heading for field in table.fields}
    if table.key == "coefficients":
        headings["estimate"] = _effect_heading(analysis)
    else:
        first = table.fields[0]
        headings[first.key] = _noting(first.heading, _outcome(analysis), _rows_used(analysis))
    return list(headings.values())


def coefficients(asked: Request) -> Rows:
    analysis = asked.analysis
    if analysis.fits:
        table = analysis.table("coefficients")
        # The note is where a group that has no fit says why.
        fields = [*table.fields[: list(table).index("estimate") + 1], NOTE]
        return whole(asked, replace(table, fields=tuple(fields)))
    # Straight from the fit: the coefficients table would work out standard errors too.
    labels, values = analysis.model.once(every_estimate)
    estimates = numbers(values)
    if not asked.display.labels:
        return rows_of([estimates])
    return [["Term", _effect_heading(analysis)], *rows_of([labels.tolist(), estimates])]


def _body(asked: Request, table: Table) -> Rows:
    """Without labels, only the numbers, unless the table has none."""
    numeric = [field for field in table.fields if field.is_numeric and not asked.display.labels]
    return rows_of(column_cells(table, field) for field in numeric or table.fields)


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
    if asked.analysis.fits:
        return whole(asked, asked.analysis.table("findings"))
    found = list(asked.analysis.findings)
    if asked.caveat:
        found.append(Finding("addresses", Severity.NOTE, asked.caveat))
    nothing = Finding("none", Severity.NOTE, "Nothing needs your attention.")
    return whole(asked, tabulate(found or [nothing]))


def failure_as_finding(error: ExcelError, reason: str) -> Rows:
    code = "cannot_fit" if error is ExcelError.NUM else "bad_argument"
    table = tabulate([Finding(code, Severity.ERROR, reason)])
    headings: list[Cell] = [field.heading for field in table.fields]
    return [headings, *rows_of(column_cells(table, field) for field in table.fields)]


def summary(asked: Request) -> Rows:
    """For reading, so that what does not apply is blank. Formulas do better with LINREG_STAT."""
    analysis = asked.analysis
    fit = analysis.table("fit")
    title = _noting(f"Regression of {_outcome(analysis)}", _rows_used(analysis))
    rows: Rows = [[title]]
    figures: Rows = [[field.heading, *column_cells(fit, field, "")] for field in fit.fields]
    figures = [] if analysis.fits else figures
    rows += figures[:_FIGURES_ON_TOP]
    for table in _summary_tables(analysis):
        rows += [[], [table.title], _headings(analysis, table)]
        columns = (
            column_cells(table, field, ExcelError.NA if field.key == "estimate" else "")
            for field in table.fields
        )
        rows += rows_of(columns) + [[note] for note in table.notes]
    rows += [[], *figures[_FIGURES_ON_TOP:]] if figures else []
    if not asked.display.labels:
        rows = [["" if isinstance(cell, str) else cell for cell in row[1:]] for row in rows[1:]]
    width = max(map(len, rows))
    return [[*row, *[""] * (width - len(row))] for row in rows]


def _summary_tables(analysis: Analysis) -> list[Table]:
    keys = ["anova", "coefficients"] if analysis.spec.method.has_covariance else ["coefficients"]
    return [analysis.table(key) for key in (["fit", *keys] if analysis.fits else keys)]


def residuals(asked: Request) -> Rows:
    """Row for row beside the data: blank above the table's header, #N/A for a row left out."""
    table, origin = asked.analysis.table("residuals"), asked.analysis.dataset.origin
    # Rearranged rows are not the sheet's, and windows hold a row many times.
    if origin.rearranged or asked.analysis.spec.options.window:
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
    response = analysis.design.response
    name = _outcome(analysis) if response.event else response.name
    # The figure must be the one that its interval is for.
    key, typical = ("mean", "average") if display.interval == "mean" else ("prediction", "median")
    heading = scale_of(response).heading.format(name)
    headings = {key: _noting(heading, typical if response.transform else "", _rows_used(analysis))}
    if display.interval != "none":
        prefix, of = ("mean_", "the mean") if display.interval == "mean" else ("", "a new case")
        is_exact = analysis.spec.method.has_covariance
        remarks = f"{percent(options.level)} for {of}", "" if is_exact else "approximate"
        headings |= {prefix + end: _noting(end.title(), *remarks) for end in ("low", "high")}
    if display.notes:
        headings["note"] = "Note"
    fields = {field.key: field for field in forecast.fields}
    body = rows_of(column_cells(forecast, fields[key]) for key in headings)
    if not (rows_above and display.labels):
        return body
    return [*_blank(rows_above - 1, len(headings)), list(headings.values()), *body]


def forecast(asked: Request) -> Rows:
    """A period with no forecast gets a note, and if none has one, that is the answer."""
    analysis = asked.analysis
    table, options = analysis.table("forecast"), analysis.spec.options
    if (is_lacking := np.isnan(table["prediction"])).all():
        raise FitError(table["note"][0] if len(table) else "There is no period to forecast.")
    fields = {field.key: field for field in table.fields}
    fields["prediction"] = replace(fields["prediction"], heading="Forecast")
    naming = list(table)[: list(table).index("row")] or ["series"] * bool(options.series)
    keys = [
        *naming,
        "date",
        "prediction",
        "low",
        "high",
        *["note"] * bool(is_lacking.any() or table.remark),
    ]
    return whole(asked, replace(table, fields=tuple(fields[key] for key in keys)))


def _blank(height: int, width: int) -> Rows:
    return [[""] * width for _ in range(height)]
