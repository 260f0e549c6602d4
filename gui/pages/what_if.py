"""One case whose drivers the user sets, with its prediction."""

from collections.abc import Callable
from dataclasses import replace
from math import floor, isfinite, log10

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDateEdit, QGridLayout, QToolTip, QWidget

from gui.pages.section import Section
from gui.session import Session
from gui.state.forecasting import Dial, Setting, dials, what_if
from gui.widgets.basics import (
    Choice,
    Entry,
    Slider,
    breakable,
    button,
    clear,
    column,
    holder,
    label,
    row,
    shorten,
    tip,
)
from gui.widgets.figure import Figure
from gui.widgets.tiles import Card
from regcore.analysis import Analysis
from regcore.data.dates import DAY_ZERO
from regcore.reports.views import forecast_with_drivers, without_blanks
from regcore.results.charts.chart import Scale
from regcore.results.fields import level_text
from regcore.results.scale import scale_of
from regcore.results.table import Table

_DAY_ZERO = QDate.fromString(str(DAY_ZERO), Qt.DateFormat.ISODate)
_STEPS = 100
_AT_FIRST = 12  # drivers
_ACROSS = 3


class WhatIf(Card):
    def __init__(self, session: Session) -> None:
        self._chosen: dict[str, Setting] = {}
        self._dials: list[Dial] = []
        self.controls: dict[str, QWidget] = {}
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(18)
        self._more = button("Show more drivers", self._add_controls, "link")
        self.figure, self.note = Figure(), label("", "muted", wraps=True)
        outcome = row(self.figure, self.note)
        outcome.setContentsMargins(0, 8, 0, 0)
        outcome.setStretch(0, 1)
        outcome.setStretch(1, 1)
        self._answer = Section(session, holder(outcome), self._predict, self._show_prediction)
        inputs = holder(column(self._grid, self._more))
        super().__init__(
            row(label("What if", "heading"), None, button("Typical values", self._reset, "link")),
            Section(session, inputs, lambda analysis: analysis.model.once(dials), self._show_dials),
            self._answer,
        )
        session.opened.connect(self._reset)

    def _predict(self, analysis: Analysis) -> tuple[Analysis, Table, tuple[str, ...]]:
        case = what_if(analysis, self._chosen)
        table = analysis.predict(case)
        # The general note of a logistic fit is about bounds that are not shown here.
        noted = replace(table, notes=()) if analysis.model.fit.family.has_event else table
        return analysis, forecast_with_drivers(analysis, case, table), without_blanks(noted).notes

    def _show_prediction(self, made: tuple[Analysis, Table, tuple[str, ...]]) -> None:
        analysis, table, notes = made
        axis = scale_of(analysis.design.response).axis
        title = axis.label if axis.scale is Scale.SHARE else f"Predicted {axis.label}"
        self.figure.show_prediction(title, table, level_text(analysis.spec.options))
        self.note.setText(" ".join(notes))

    def _show_dials(self, new: list[Dial]) -> None:
        if new != self._dials:
            self._dials = new
            self._rebuild()

    def _reset(self) -> None:
        self._chosen = {}
        self._rebuild()
        self._answer.refresh()

    def _rebuild(self) -> None:
        clear(self._grid)
        self.controls = {}
        self._add_controls()

    def _add_controls(self) -> None:
        start = len(self.controls)
        for index, dial in enumerate(self._dials[start : start + _AT_FIRST], start):
            self.controls[dial.name] = control = self._control(dial)
            name = label(breakable(shorten(dial.name, 60)), wraps=True)
            name.setToolTip(tip(dial.name))
            cell = holder(column(None, name, control, spacing=2))
            self._grid.addWidget(cell, *divmod(index, _ACROSS))
        for place in range(_ACROSS):
            self._grid.setColumnStretch(place, 1)
        self._more.setVisible(len(self.controls) < len(self._dials))

    def _control(self, dial: Dial) -> QWidget:
        def choose(value: Setting) -> None:
            self._chosen = self._chosen | {dial.name: value}  # a new one: the worker reads it
            self._answer.refresh()

        value = dial.setting(self._chosen)
        if isinstance(value, str):
            choice = Choice(dial.name, choose)
            choice.offer({level: level for level in dial.levels}, value)
            return choice
        return (
            DateControl(dial, value, choose) if dial.is_date else NumberControl(dial, value, choose)
        )


class DateControl(QDateEdit):
    def __init__(self, dial: Dial, value: float, choose: Callable[[float], None]) -> None:
        super().__init__(_DAY_ZERO.addDays(floor(value)))
        self.setCalendarPopup(True)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setAccessibleName(dial.name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.dateChanged.connect(lambda day: choose(float(_DAY_ZERO.daysTo(day))))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberControl(QWidget):
    """The slider covers the fitted values; any number can be typed."""

    def __init__(self, dial: Dial, value: float, choose: Callable[[float], None]) -> None:
        super().__init__()
        self._dial, self._value, self._choose = dial, value, choose
        self.slider, self.entry = Slider(dial.name, _STEPS), Entry(dial.name, self._enter)
        self.entry.setFixedWidth(84)
        self.slider.valueChanged.connect(self._slide)
        self.setLayout(row(self.slider, self.entry))
        self._show()

    def _slide(self, step: int) -> None:
        low, high = self._dial.span
        if high > low:
            digits = 0 if self._dial.is_whole else -floor(log10((high - low) / _STEPS))
            self._set(min(high, max(low, round(low + (high - low) * step / _STEPS, digits))))
            self.slider.show_value(step)

    def _enter(self, text: str) -> None:
        value, is_number = QLocale().toDouble(text)
        if is_number and isfinite(value):
            self._set(value)
        else:
            self._show()
            corner = self.entry.mapToGlobal(self.entry.rect().bottomLeft())
            example = self.entry.text()
            QToolTip.showText(corner, tip(f'"{text}" is not a number; type one such as {example}.'))

    def _set(self, value: float) -> None:
        self._value = value
        self._show()
        self._choose(value)

    def _show(self) -> None:
        low, high = self._dial.span
        share = (self._value - low) / (high - low or 1)
        self.slider.show_value(round(_STEPS * min(1, max(0, share))))
        self.entry.show_text(QLocale().toString(self._value, "g", 15))
