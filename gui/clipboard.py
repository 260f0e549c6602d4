"""Copies and pastes cells in the background, since there may be a million rows."""

from collections.abc import Callable

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QApplication

from gui.session import Session
from gui.state.copying import Rows, as_tab_separated, spreadsheet_as_text
from gui.state.project import Place

# How Qt names the format in which Excel for Windows offers its cells with every digit.
XML_SPREADSHEET = 'application/x-qt-windows-mime;value="XML Spreadsheet"'


def copy_rows(session: Session, rows: Callable[[], Rows]) -> None:
    mark = QLocale().decimalPoint()
    session.worker.submit(
        "copy",
        lambda: as_tab_separated(rows(), mark),
        QApplication.clipboard().setText,
        session.warn,
    )


def paste_cells(session: Session, use: Callable[[Place], None], what_to_copy: str) -> None:
    content = QApplication.clipboard().mimeData()
    if content and (xml := bytes(content.data(XML_SPREADSHEET).data())):
        session.worker.submit(
            "paste", lambda: Place(spreadsheet_as_text(xml), is_exact=True), use, session.warn
        )
    elif content and (text := content.text()):
        use(Place(text))
    else:
        session.warned.emit(
            f"There is nothing to paste; copy {what_to_copy} in Excel first, with their headers."
        )
