"""The Forecast tab: one case, a batch of rows, and a grid."""

from dataclasses import replace

from gui import dialogs
from gui.clipboard import paste_cells
from gui.pages.page import Page
from gui.pages.section import Items, Section, Tiles
from gui.pages.what_if import WhatIf
from gui.session import Session
from gui.state.forecasting import batch
from gui.state.project import Place
from gui.widgets.basics import Choice, button, holder, label, row
from gui.widgets.figure import Figure
from gui.widgets.tiles import Card
from regcore.analysis import Analysis
from regcore.design.cases import Cases
from regcore.errors import RegcoreError
from regcore.reports.views import cross_tables, forecast_with_drivers
from regcore.results.charts.catalogue import forecast_chart
from regcore.results.fields import level_text
from regcore.results.table import Table
from regcore.wording import count


class ForecastPage(Page):
    def __init__(self, session: Session) -> None:
        self.what_if, self.batch, self.grid = WhatIf(session), Batch(session), GridControls(session)
        rows = Tiles(session, self.batch.items)
        super().__init__(session, self.what_if, self.batch, rows, self.grid, Tiles(session, _grid))


class Batch(Card):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._latest: tuple[object, Cases] | None = None
        self.source = Choice("Rows to forecast", self._choose)
        self.source.setFixedWidth(250)
        self.total, self._note = Figure(), label("", "muted", wraps=True)
        outcome = row(self.total, self._note)
        outcome.setStretch(0, 1)
        outcome.setStretch(1, 1)
        self.from_file = button("From a file…", self._open_file)
        self.from_paste = button("Paste", self.paste)
        super().__init__(
            row(
                label("Forecast new rows", "heading"),
                None,
                self.source,
                self.from_file,
                self.from_paste,
            ),
            Section(session, holder(outcome), self._total, self._show_total),
        )
        session.changed.connect(self._refresh)

    def paste(self) -> None:
        paste_cells(self._session, self._use, "the new rows")

    def items(self, analysis: Analysis) -> Items:
        whole = analysis.whole
        try:
            cases = self._cases(whole)
        except RegcoreError:  # the total, just above, says why
            return []
        if not len(cases):
            return [whole.accuracy()]
        table = whole.predict(cases)
        rows = replace(forecast_with_drivers(whole, cases, table), title=table.title)
        own = analysis.own(cases)
        chart = forecast_chart(analysis.model, own, analysis.predict(own) if whole.fits else table)
        totals = whole.predict_total(cases) if whole.fits else None
        return [chart, rows, totals, whole.accuracy(cases)]

    def _cases(self, analysis: Analysis) -> Cases:
        place = self._session.project.cases
        if self._latest is None or self._latest[0] != (analysis, place):
            self._latest = (analysis, place), batch(self._session.library, place, analysis)
        return self._latest[1]

    def _total(self, analysis: Analysis) -> tuple[Table, int, str]:
        """Of the group on show, where there are groups."""
        cases = analysis.own(self._cases(analysis.whole))
        return (
            analysis.predict_total(cases),
            int(cases.totalled.sum()),
            level_text(analysis.spec.options),
        )

    def _show_total(self, made: tuple[Table, int, str]) -> None:
        table, rows, level = made
        self.total.setVisible(bool(rows))
        self.total.show_prediction(f"Total of {count(rows, 'row')}", table, level)
        advice = "Choose a sheet or a file, or paste rows, with the same headers as the drivers."
        self._note.setText(" ".join(table.notes) if rows else advice)

    def _places(self) -> dict[str, Place | None]:
        project, source = self._session.project, self._session.result.source
        own = "The periods ahead" if project.spec.options.ahead else "Rows with no outcome yet"
        places: dict[str, Place | None] = {own: None}
        for sheet in source.sheets if source else ():
            if sheet != project.data.sheet:
                places[f"Sheet {sheet}"] = Place(project.data.source, sheet)
        if project.cases not in places.values() and project.cases:
            places[project.cases.name] = project.cases
        return places

    def _refresh(self) -> None:
        places = self._places()
        current = next(text for text, p in places.items() if p == self._session.project.cases)
        self.source.offer({text: text for text in places}, current)

    def _choose(self, text: str) -> None:
        self._use(self._places()[text])

    def _open_file(self) -> None:
        if path := dialogs.choose_data(self, "Rows to forecast", self._session.project.data.path):
            self._use(Place(path))

    def _use(self, place: Place | None) -> None:
        self._session.change(replace(self._session.project, cases=place))


class GridControls(Card):
    def __init__(self, session: Session) -> None:
        self._session = session
        self.down, self.across, self.third = self._choices = [
            Choice(f"{place} driver of the table", self._choose)
            for place in ("First", "Second", "Third")
        ]
        for choice in self._choices:
            choice.setMinimumWidth(120)
        super().__init__(
            label("Table of predictions", "heading"), row(label("by"), *self._choices, None)
        )
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        spec = self._session.spec
        names, grid = [each.name for each in spec.inputs if not each.needs_time], spec.options.grid
        for at, choice in enumerate(self._choices):
            free = {name: name for name in names if name not in grid[:at]}
            choice.offer(
                {"": "No other" if at else "Choose a driver"} | free, "".join(grid[at : at + 1])
            )
            choice.setEnabled(at <= len(grid))

    def _choose(self, _: str) -> None:
        names = dict.fromkeys(choice.currentData() for choice in self._choices)
        self._session.set_options(grid=list(filter(None, names)))


def _grid(analysis: Analysis) -> Items:
    is_asked = analysis.spec.options.grid
    return list(cross_tables(analysis, analysis.table("grid"))) if is_asked else []
