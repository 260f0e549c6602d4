"""The Data tab: the sheet as Excel numbers it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from gui.clipboard import copy_rows
from gui.pages.sheet_model import SheetModel
from gui.session import NO_ROWS, Session
from gui.state.copying import grid_rows
from gui.state.marks import Marks
from gui.widgets.basics import button, column, frame, label, row
from gui.widgets.table import set_model
from regcore.data.addresses import Area
from regcore.data.grid import Grid

_KEY = "Amber cells need a look, and struck-out rows are not used. Click one to see why."
_Select = QItemSelectionModel.SelectionFlag


class _SheetView(QTableView):
    def __init__(self, copy: Callable[[], None]) -> None:
        super().__init__(wordWrap=False)
        self.copy = copy


class DataPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = SheetModel(self, Grid.blank(0, 0))
        self._is_choosing = False  # rather than following a choice made in a chart
        self.view = _SheetView(self._copy)
        self.view.setAccessibleName("The sheet's cells")
        self.view.setTabKeyNavigation(False)
        self.view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.view.setCornerButtonEnabled(False)
        self.view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.view.horizontalHeader().setSectionsClickable(False)
        numbers = self.view.verticalHeader()
        numbers.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        numbers.setDefaultSectionSize(self.fontMetrics().height() + 6)
        numbers.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        numbers.setResizeContentsPrecision(1)
        self.reason = label(_KEY, "muted", wraps=True)
        self.use_button = button("Read only these cells", self._read_selection, "link")
        self.use_button.hide()
        footer = row(self.reason, self.use_button)
        footer.setStretch(0, 1)
        self.reason.setMinimumHeight(2 * self.fontMetrics().height())
        layout = column(frame("card", column(self.view, margin=4)), footer)
        layout.setContentsMargins(0, 10, 2, 4)
        self.setLayout(layout)
        session.evaluated.connect(self._refresh)
        session.selection_changed.connect(self._follow_selection)

    def show_areas(self, areas: list[Area]) -> None:
        grid, selection = self.model.grid, QItemSelection()
        for area in areas:
            top, end = grid.row_numbers.searchsorted([area.top, area.bottom + 1]).tolist()
            left, right = grid.column_numbers.searchsorted([area.left, area.right + 1]).tolist()
            if top < end and left < right:
                selection.select(self.model.index(top, left), self.model.index(end - 1, right - 1))
        if not selection.isEmpty():
            first = self.model.index(selection.first().top(), selection.first().left())
            self.view.selectionModel().setCurrentIndex(first, _Select.NoUpdate)
            self.view.selectionModel().select(selection, _Select.ClearAndSelect)
            self.view.scrollTo(first, QTableView.ScrollHint.PositionAtCenter)
            self.view.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._follow_selection()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._mark(self.model.marks)

    def _refresh(self) -> None:
        result = self._session.result
        if not self.isVisible():
            return
        is_new = result.shown is not self.model.grid
        if is_new:
            self.use_button.hide()
            self.model.deleteLater()
            self.model = SheetModel(self, result.shown or Grid.blank(0, 0))
            set_model(self.view, self.model)
            self.view.selectionModel().selectionChanged.connect(self._report_selection)
            self.view.selectionModel().currentChanged.connect(self._show_reason)
        design = result.whole.design if result.whole else None
        self._mark(Marks(result.dataset, design) if result.dataset else None)
        if is_new:
            self._size_columns()
            self._spread_titles()
        self._show_reason()

    def _mark(self, marks: Marks | None) -> None:
        self.model.mark(marks, self._session.selection)
        self.view.viewport().update()
        self.view.horizontalHeader().viewport().update()

    def _size_columns(self) -> None:
        """By the header and a few rows, since a title above the table should not count."""
        advance, height = self.fontMetrics().horizontalAdvance, self.model.rowCount()
        rows = np.linspace(height // 3, height * 0.9, min(height, 8)).astype(int).tolist()
        for at in range(min(self.model.columnCount(), 300)):
            texts = [self.model.grid.text(at, row)[:40] for row in rows]
            texts.append(self.model.headerData(at, Qt.Orientation.Horizontal))
            self.view.setColumnWidth(at, min(220, max(56, *map(advance, texts)) + 14))

    def _spread_titles(self) -> None:
        """As in Excel, a lone text above the table runs on over the empty cells beside it."""
        self.view.clearSpans()
        grid, dataset = self.model.grid, self._session.dataset
        top = area.top if dataset and (area := dataset.origin.table_area) else 0
        for at in np.flatnonzero(grid.row_numbers[:20] < top).tolist():
            filled = np.flatnonzero(grid.kinds[:, at]).tolist()
            if len(filled) == 1 and filled[0] < len(grid.kinds) - 1:
                self.view.setSpan(at, filled[0], 1, len(grid.kinds) - filled[0])

    def _show_reason(self) -> None:
        index = self.view.currentIndex()
        reason = self.model.reason(index) if index.isValid() else ""
        self.reason.setText(reason or self._session.result.problem or _KEY)

    def _selected_areas(self) -> list[Area]:
        selection, address = self.view.selectionModel().selection(), self.model.address
        parts = [selection.at(index) for index in range(selection.count())]
        return [Area(*address(p.top(), p.left()), *address(p.bottom(), p.right())) for p in parts]

    def _report_selection(self) -> None:
        areas, dataset = self._selected_areas(), self._session.dataset
        is_block = (
            len(areas) == 1
            and areas[0].bottom > areas[0].top + 1
            and areas[0].right > areas[0].left
        )
        self.use_button.setVisible(is_block and not self.model.grid.homes)
        if dataset and areas:
            rows, chosen = dataset.row_numbers, np.zeros(len(dataset), bool)
            for area in areas:
                chosen[slice(*rows.searchsorted([area.top, area.bottom + 1]))] = True
            self._is_choosing = True
            # A whole column singles out no rows.
            self._session.select(NO_ROWS if chosen.all() else rows[chosen])
            self._is_choosing = False

    def _follow_selection(self) -> None:
        rows = self._session.selection
        if not self.isVisible():
            return
        self._mark(self.model.marks)
        if not self._is_choosing:
            self.view.clearSelection()
            if len(rows):
                first = int(self.model.grid.row_numbers.searchsorted(rows[0]))
                self.view.scrollTo(
                    self.model.index(first, 0), QTableView.ScrollHint.PositionAtCenter
                )

    def _read_selection(self) -> None:
        cells = str(self._selected_areas()[0])
        self._session.read_from(replace(self._session.project.data, cells=cells))

    def _copy(self) -> None:
        for area in self._selected_areas()[:1]:
            copy_rows(self._session, partial(grid_rows, self.model.grid.crop(area)))
