"""Saves a report as PDF, HTML or Excel. Needs a QGuiApplication, but no display or window."""

from regcore.analysis import Analysis
from regcore.design.cases import Cases
from regcore.files import save
from regcore.reports.destination import FilePath, Sources, destination
from regcore.reports.outline import outline_of

SUFFIXES = (".pdf", ".html", ".xlsx")


def export_report(
    analysis: Analysis, path: FilePath, *, source: Sources = None, cases: Cases | None = None
) -> None:
    """The name's ending chooses the format. `source` is the file, or files, never to replace.

    `cases` are the rows to forecast; by default, the data's own rows that have no outcome yet.
    """
    file = destination(path, SUFFIXES, source, analysis.dataset.origin.source)
    # Each writer is loaded on demand, so that the window starts sooner.
    match file.suffix.lower():
        case ".pdf":
            from gui.export.pdf import pdf_bytes as to_bytes
        case ".html":
            from gui.export.web_page import html_bytes as to_bytes
        case _:
            from regcore.reports.excel import workbook_bytes as to_bytes
    save(lambda: to_bytes(outline_of(analysis, cases)), file)
