"""The report as a workbook that needs no add-in: the outline's sections, and a calculator."""

from dataclasses import replace
from io import BytesIO

import numpy as np
from openpyxl import Workbook

from regcore.analysis import Analysis
from regcore.design.cases import Cases
from regcore.files import save
from regcore.reports.blocks import Section, printable
from regcore.reports.destination import FilePath, Sources, destination
from regcore.reports.excel.calculator import write_calculators
from regcore.reports.excel.calculator.steps import LISTS, WORKINGS
from regcore.reports.excel.charts import ChartData
from regcore.reports.excel.sections import write_section
from regcore.reports.outline import Outline, forecasting_models, outline_of
from regcore.reports.views import without_blanks

MOST_RESIDUALS = 2_000
_CHART_DATA = "Chart data"
_BEHIND_THE_SCENES = (WORKINGS, LISTS, _CHART_DATA)


def write_excel_report(
    analysis: Analysis, path: FilePath, *, source: Sources = None, cases: Cases | None = None
) -> None:
    """`source` is the file, or files, never to replace.

    `cases` are the rows to forecast; by default, the data's own rows that have no outcome yet.
    """
    file = destination(path, [".xlsx"], source, analysis.dataset.origin.source)
    save(lambda: workbook_bytes(outline_of(analysis, cases)), file)


def workbook_bytes(outline: Outline) -> bytes:
    book = Workbook()
    book.properties.creator, book.properties.title = "Regcore", printable(outline.title)[:255]
    data_sheet = book.worksheets[0]
    data_sheet.title = _CHART_DATA
    chart_data = ChartData(data_sheet)

    answer, *middle, source = outline.sections
    write_section(book, answer, outline.title, outline.subtitle, chart_data)
    write_calculators(book, forecasting_models(outline.analysis))
    residuals = [] if outline.analysis.fits else [_residuals(outline.analysis)]
    for section in (*middle, *residuals, source):
        write_section(book, section, section.name, outline.title, chart_data)
    for name in _BEHIND_THE_SCENES:
        book.move_sheet(name, len(book.sheetnames))
        book[name].sheet_view.tabSelected = False
        book[name].sheet_state = "hidden"
    book.active = 0
    content = BytesIO()
    book.save(content)
    return content.getvalue()


def _residuals(analysis: Analysis) -> Section:
    table = replace(without_blanks(analysis.table("residuals")), title="Each row that was used")
    if len(table) > MOST_RESIDUALS:
        sizes = np.abs(table["residual"])
        rows = np.sort(np.argpartition(-sizes, MOST_RESIDUALS)[:MOST_RESIDUALS])
        title = f"The {MOST_RESIDUALS:,} rows furthest from the fit, of {len(table):,}"
        table = replace(table.take(rows), title=title)
    return Section("Residuals", (table,))
