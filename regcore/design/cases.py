"""Rows to predict, coded as the fitted rows were."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Bools, Ints
from regcore.data.dataset import Column, Dataset, Kind
from regcore.data.usable import names_rows
from regcore.design.design import Design
from regcore.design.frame import blank_flag
from regcore.design.timeline import Timeline
from regcore.terms.variables import Inputs
from regcore.wording import row_listing

NOT_DATA = "totals, notes or hidden rows"
_UNKNOWN = "so its effect is unknown."


@dataclass(frozen=True, eq=False)
class Cases:
    row_numbers: Ints
    columns: Mapping[str, Column]  # the inputs; and the outcome, weights and groups, where given
    reasons: Array  # why a case cannot be predicted, or ""
    is_plan: Bools  # or else a gap among the past rows
    timeline: Timeline | None = None
    # For an earlier outcome that is itself to be forecast: by input, the case that will give it.
    awaited: Mapping[str, Ints] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()  # about which cells were read, and which rows were not
    names: Column | None = None  # such as loan numbers

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def usable(self) -> Bools:
        return np.equal(self.reasons, "").astype(bool)

    @cached_property
    def inputs(self) -> Inputs:
        """For the usable cases only."""
        keep = slice(None) if self.usable.all() else self.usable
        return {name: column.values[keep] for name, column in self.columns.items()}

    @property
    def totalled(self) -> Bools:
        return self.is_plan if self.is_plan.any() else ~self.is_plan

    def take(self, rows: Ints) -> Cases:
        """Ascending. A case that awaits one of the others can then not be predicted."""
        places = np.full(len(self) + 1, -1)
        places[rows] = np.arange(len(rows))
        reasons = self.reasons[rows]
        for name, sources in self.awaited.items():
            reasons[(sources[rows] >= 0) & (places[sources[rows]] < 0)] = _lacking(name)
        return Cases(
            self.row_numbers[rows],
            {name: column.take(rows) for name, column in self.columns.items()},
            reasons,
            self.is_plan[rows],
            self.timeline and self.timeline.take(rows),
            {name: places[sources[rows]] for name, sources in self.awaited.items()},
            self.doubts,
            self.names and self.names.take(rows),
        )


def naming_column(design: Design, rows: Dataset) -> Column | None:
    """The first that names the rows. The fitted table, which has more, tells best which does."""
    line, others = design.timeline, design.dataset.find
    taken = {*design.spec.columns, *(c.name for c in (line.time if line else ()))}
    columns = (c for c in rows.visible_columns if (others(c.name) or c).name not in taken)
    return next((column for column in columns if names_rows(others(column.name) or column)), None)


def cases_from_inputs(design: Design, inputs: Inputs) -> Cases:
    """With a value for each of the design's dials."""
    rows = len(next(iter(inputs.values())))
    flags = {flag: np.zeros(rows) for n in inputs if (flag := blank_flag(n)) in design.columns}
    given = {**flags, **inputs}
    columns = {name: design.columns[name].derived(name, given[name]) for name in given}
    return make_cases(design, np.arange(1, rows + 1), columns)


def no_cases(design: Design) -> Cases:
    none = np.empty(0, np.intp)
    return make_cases(
        design, none, {name: each.take(none) for name, each in design.columns.items()}
    )


def make_cases(
    design: Design,
    row_numbers: Ints,
    columns: Mapping[str, Column],
    timeline: Timeline | None = None,
) -> Cases:
    """Each case either has all that its prediction needs, or a reason."""
    columns, awaited = dict(columns), _awaited(design, columns, timeline)
    reasons = np.full(len(row_numbers), "", object)
    for each in design.spec.inputs:
        column = columns[name := each.name]
        if name in awaited:  # a stand-in, until the forecast is made
            values = np.where(awaited[name] < 0, column.values, design.inputs[name][-1])
            columns[name] = column = column.derived(name, values)
        why = _lacking(name) if each.needs_time else f'"{name}" is blank or cannot be read.'
        reasons[np.isnan(column.values)] = why
    if exposure := columns.get(design.options.exposure):
        reasons[exposure.values < 0] = f'"{exposure.name}" is negative.'
    is_plan = np.ones(len(row_numbers), bool)
    return judged(design, Cases(row_numbers, columns, reasons, is_plan, timeline, awaited))


def judged(design: Design, cases: Cases) -> Cases:
    """With a reason for each case that the design's fitted rows tell nothing about."""
    reasons, positions = cases.reasons.copy(), np.flatnonzero(cases.usable)
    for variable, is_unknown in design.encoding.unknown(cases.inputs):
        rows = positions[is_unknown]
        column = cases.columns[variable.input_names[0]]
        if variable not in design.encoding.levels:
            reasons[rows] = f"{variable.label} is undefined for this row."
        elif column.kind is Kind.TEXT and len(variable.input_names) == 1:
            levels = column.labels(column.values[rows])
            reasons[rows] = 'No fitted row has "' + levels + f'" in "{column.name}", {_UNKNOWN}'
        else:
            reasons[rows] = f"No fitted row has this {variable.label}, {_UNKNOWN}"
    for rows in in_turn(cases):
        for name, sources in cases.awaited.items():
            is_stuck = (sources[rows] >= 0) & (reasons[sources[rows]] != "") & (reasons[rows] == "")
            reasons[rows[is_stuck]] = _lacking(name)
    return replace(cases, reasons=reasons)


def in_turn(cases: Cases) -> list[Ints]:
    """The cases of each period, from the earliest, if any of them awaits another."""
    if not (cases.awaited and cases.timeline):
        return []
    periods = cases.timeline.periods
    order = np.argsort(periods, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(periods[order]) > 0) + 1)


def _awaited(
    design: Design, columns: Mapping[str, Column], timeline: Timeline | None
) -> dict[str, Ints]:
    """Only an amount can be forecast from its own forecasts: a chance is no yes or no."""
    outcome, awaited = design.frame.outcome, {}
    exposure = columns.get(design.options.exposure)  # without which a forecast is only a rate
    is_amount = not design.response.event and (
        not design.options.exposure or (exposure and not exposure.missing)
    )
    if timeline and outcome.is_input and is_amount and len(timeline.periods):
        for each in (each for each in design.spec.inputs if each.header == outcome.key):
            sources = timeline.earlier(each.back, np.ones(len(timeline.periods), bool))
            sources[~np.isnan(columns[each.name].values)] = -1
            if (sources >= 0).any():
                awaited[each.name] = sources
    return awaited


def _lacking(name: str) -> str:
    return f"There is no value of {name} for this row."


def no_forecast(rows: Ints, reason: str) -> list[str]:
    if not len(rows):
        return []
    return [f"There is no forecast for {row_listing(rows.tolist())} ({reason})."]
