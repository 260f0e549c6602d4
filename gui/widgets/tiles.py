"""The cards in which charts and tables are shown."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from gui.charts.view import ChartView
from gui.state.copying import table_rows
from gui.widgets.basics import Part, button, clear, column, holder, label, row, tip
from gui.widgets.table import MOST_ROWS, TableView
from regcore import limits
from regcore.reports.views import with_footnotes, without_blanks
from regcore.results.charts.chart import Chart
from regcore.results.table import Table

_NARROWEST_PAIR = 600  # of two tiles side by side


class Card(QFrame):
    def __init__(self, *parts: Part) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self.setLayout(column(*parts, margin=12))


class ChartTile(Card):
    def __init__(self) -> None:
        self.view = ChartView()
        self._title, self._reading = (
            label("", "heading", wraps=True),
            label("", "muted", wraps=True),
        )
        super().__init__(self._title, self.view, self._reading)

    def show_chart(self, chart: Chart) -> None:
        self._title.setText(chart.title)
        self._reading.setText(chart.reading)
        self.view.show_chart(chart)


class TableTile(Card):
    """A table of one long row is shown as a list."""

    def __init__(self) -> None:
        self.view = TableView()
        self._table = self.view.shown.table
        self._list = QGridLayout()
        self._list.setHorizontalSpacing(28)
        self._title, self.notes = label("", "heading", wraps=True), label("", "muted", wraps=True)
        self.copy_button = button("Copy", self._copy, "link")
        self.copy_button.setToolTip("Copy the whole table, with every digit")
        heading = row(self._title, self.copy_button)
        heading.setStretch(0, 1)
        super().__init__(heading, self.view, self._list, self.notes)

    def show_table(self, table: Table) -> None:
        self._title.setText(table.title)
        self.copy_button.setAccessibleName(f"Copy {table.title}")
        self._table = table
        # Under the table a note can be read whole, where its column would run off the edge.
        if len(table) <= MOST_ROWS and table.key != "fit":
            table = with_footnotes(table)
        elif MOST_ROWS < len(table) <= limits.MODEL_COLUMNS:  # longer ones come without blanks
            table = without_blanks(table)
        self.view.show_table(table)
        self.notes.setText("\n".join(table.notes))
        self.notes.setVisible(bool(table.notes))
        self.view.setVisible(table.key != "fit")
        clear(self._list)
        if table.key == "fit":
            _list_fields(table, self._list)

    def _copy(self) -> None:
        self.view.copy_wanted.emit(partial(table_rows, self._table))


class TileGrid(QWidget):
    """Charts go in pairs where there is room; a table has a row to itself."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        self._placed: list[tuple[QWidget, bool]] = []
        self._is_wide = True

    def place(self, tiles: list[tuple[QWidget, bool]]) -> None:
        """Each tile comes with whether it needs the whole width."""
        for tile, _ in self._placed:
            self._grid.removeWidget(tile)
        self._placed, line, waiting = tiles, 0, list(tiles)
        while waiting:
            is_pair = self._is_wide and len(waiting) > 1 and not (waiting[0][1] or waiting[1][1])
            for side in range(1 + is_pair):
                self._grid.addWidget(waiting.pop(0)[0], line, side, 1, 2 - is_pair)
            line += 1
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_wide != (self.width() >= _NARROWEST_PAIR):
            self._is_wide = not self._is_wide
            self.place(self._placed)


def _list_fields(table: Table, grid: QGridLayout) -> None:
    texts = {field: field.display(table[field.key][0]) for field in table.fields}
    filled = [field for field, text in texts.items() if text and field.is_numeric]
    depth = (len(filled) + 1) // 2
    for index, field in enumerate(filled):
        value = label(texts[field])
        line = holder(row(label(field.heading, "muted"), None, value))
        line.setToolTip(tip(field.help))
        grid.addWidget(line, index % depth, index // depth)
