"""A part of the results that is worked out in the background, and only while it is in view."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gui.clipboard import copy_rows
from gui.session import Session
from gui.state.copying import Rows
from gui.widgets.basics import column, label
from gui.widgets.tiles import ChartTile, TableTile, TileGrid
from gui.widgets.veil import Veil
from gui.worker import explain
from regcore.analysis import Analysis
from regcore.results.charts.chart import Chart
from regcore.results.table import Table

Items = Sequence[Chart | Table | None]

_MOST_CATEGORIES_IN_A_PAIR = 8


class Section[T](QWidget):
    def __init__(
        self,
        session: Session,
        body: QWidget,
        make: Callable[[Analysis], T],
        show: Callable[[T], None],
    ) -> None:
        """`make` runs on the worker, so it must touch no widget; `show` is given what it made."""
        super().__init__()
        self.is_stale = True
        self.problem = label("", "warning", wraps=True)
        self._session, self._body, self._make, self._show = session, body, make, show
        self.setLayout(column(self.problem, body, spacing=0))
        self.problem.hide()
        self._veil = Veil(self)
        session.outdated.connect(self._outdate)
        session.evaluated.connect(self._request)

    def refresh(self) -> None:
        """For when a control of the section's own has changed."""
        self._outdate()
        self._request()

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.worker.drop(self)

    def _outdate(self) -> None:
        self.is_stale = True
        self._session.worker.drop(self)
        self._veil.lower_soon()

    def _request(self) -> None:
        analysis = self._session.analysis
        if analysis and self.is_stale and self.isVisible():
            make = self._make
            self._session.worker.submit(self, lambda: make(analysis), self._succeed, self._fail)

    def _succeed(self, made: T) -> None:
        self._show(made)
        self._settle("")

    def _fail(self, error: Exception) -> None:
        self._settle(explain(error))

    def _settle(self, problem: str) -> None:
        self.is_stale = False
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._body.setVisible(not problem)
        self._veil.lift()


class Tiles(Section[Items]):
    """Shows whichever charts and tables it is given."""

    def __init__(self, session: Session, make: Callable[[Analysis], Items]) -> None:
        self._grid = TileGrid()
        self._charts: list[ChartTile] = []
        self._tables: list[TableTile] = []
        super().__init__(session, self._grid, make, self._show_items)
        session.selection_changed.connect(self._show_selection)

    def _show_items(self, items: Items) -> None:
        charts = [item for item in items if isinstance(item, Chart)]
        tables = [item for item in items if isinstance(item, Table)]
        # Tiles are kept and refilled, which is quicker and leaves the keyboard focus in place.
        while len(self._charts) < len(charts):
            self._charts.append(ChartTile())
            self._charts[-1].view.rows_picked.connect(self._session.select)
        while len(self._tables) < len(tables):
            self._tables.append(TableTile())
            self._tables[-1].view.copy_wanted.connect(self._copy)
        free_charts, free_tables = iter(self._charts), iter(self._tables)
        placed: list[tuple[QWidget, bool]] = []
        for item in items:
            if isinstance(item, Chart):
                (chart_tile := next(free_charts)).show_chart(item)
                placed.append((chart_tile, len(item.y.categories) > _MOST_CATEGORIES_IN_A_PAIR))
            elif item is not None:
                (table_tile := next(free_tables)).show_table(item)
                placed.append((table_tile, True))
        self._grid.place(placed)
        for tile, _ in placed:
            tile.show()
        for spare in (*free_charts, *free_tables):
            spare.hide()
        self._show_selection()

    def _copy(self, rows: Callable[[], Rows]) -> None:
        if not self.is_stale:
            copy_rows(self._session, rows)

    def _show_selection(self) -> None:
        for tile in self._charts:
            tile.view.show_selection(self._session.selection)
