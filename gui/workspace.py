"""The open project: columns on the left, results in the middle, findings on the right."""

from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from gui.pages.answer import AnswerPage
from gui.pages.coefficients import CoefficientsPage
from gui.pages.compare import ComparePage
from gui.pages.data import DataPage
from gui.pages.forecast import ForecastPage
from gui.pages.residuals import ResidualsPage
from gui.panels.columns import ColumnsPanel
from gui.panels.findings import FindingsPanel
from gui.panels.group import GroupBar
from gui.panels.method import MethodPanel
from gui.panels.options import OptionsPanel
from gui.panels.selection import SelectionBar
from gui.panels.source import SourceBar
from gui.session import Session
from gui.widgets.basics import column, holder, row
from regcore.data.addresses import Area

TABS = ("Answer", "Coefficients", "Residuals", "Data", "Forecast", "Compare")


class Workspace(QWidget):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__()
        self.source = SourceBar(session, *buttons)
        self.columns, self.options = ColumnsPanel(session), OptionsPanel(session)
        self.method = MethodPanel(session)
        self.controls = _tabs("Model", {"Columns": self.columns, "Options": self.options})

        self.answer, self.residuals = AnswerPage(session), ResidualsPage(session)
        self.data, self.forecast = DataPage(session), ForecastPage(session)
        self.compare = ComparePage(session)
        pages = [
            self.answer,
            CoefficientsPage(session),
            self.residuals,
            self.data,
            self.forecast,
            self.compare,
        ]
        self.results = _tabs("Results", dict(zip(TABS, pages, strict=True)))
        self.groups, self.selection = GroupBar(session), SelectionBar(session)
        self.findings = FindingsPanel(session)

        splitter = QSplitter(childrenCollapsible=False, handleWidth=14)
        left = holder(column(self.controls, self.method, spacing=10))
        middle = holder(column(self.groups, self.results, self.selection))
        for part, narrowest in [(left, 240), (middle, 440), (self.findings, 205)]:
            part.setMinimumWidth(narrowest)
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([270, 460, 280])
        body = row(splitter)
        body.setContentsMargins(12, 2, 10, 10)
        layout = column(self.source, body, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.cells_wanted.connect(self._show_cells)
        session.opened.connect(self._begin)

    def find_column(self) -> None:
        self.controls.setCurrentWidget(self.columns)
        self.columns.search.setFocus()
        self.columns.search.selectAll()

    def show_tab(self, index: int) -> None:
        self.results.setCurrentIndex(index)
        self.results.tabBar().setFocus()

    def _begin(self) -> None:
        self.results.setCurrentIndex(0)
        self.setFocus()  # on no control, so that a stray key changes nothing

    def _show_cells(self, areas: list[Area]) -> None:
        self.results.setCurrentWidget(self.data)
        self.data.show_areas(areas)


def _tabs(name: str, pages: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget()
    tabs.setAccessibleName(name)
    tabs.tabBar().setAccessibleName(name)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs
