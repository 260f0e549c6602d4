"""Rows to predict, coded as the fitted rows were."""

from dataclasses import dataclass, replace

import numpy as np

from regcore.arrays import Array, Bools, Floats, Ints
from regcore.data.audit import require_readable
from regcore.data.columns import as_months, level_key
from regcore.data.dataset import Column, Dataset, Kind, Trouble
from regcore.data.dates import MONTHS
from regcore.design.build import Design
from regcore.design.encoding import Inputs
from regcore.design.resolve import with_zeros
from regcore.findings import Severity
from regcore.wording import row_listing

_NOT_DATA = "totals, notes or hidden rows"


@dataclass(frozen=True, eq=False)
class Cases:
    row_numbers: Ints
    usable: Bools
    reasons: Array  # why a row cannot be predicted, or ""
    inputs: Inputs  # for the usable rows only
    weights: Floats | None = None  # likewise; NaN where none is given
    plan: "Cases | None" = None  # the rows to add up, if the others are only gaps in the past
    are_gaps: bool = False  # every one of them is
    doubts: tuple[str, ...] = ()  # about which cells were read, and which rows were not

    @property
    def totalled(self) -> "Cases":
        return self.plan or self


def cases_from(design: Design, new: Dataset, positions: Ints | slice = slice(None)) -> Cases:
    """`new` was read like the design's columns, or is its own dataset."""
    row_numbers = new.row_numbers[positions]
    reasons = np.full(len(row_numbers), "", object)
    inputs = {}
    for name in design.spec.drivers:
        fitted = design.columns[name]
        column = fitted if new is design.dataset else _read_like(new, fitted, design)
        values = column.values[positions]
        reasons[np.isnan(values)] = f'"{name}" is blank or cannot be read.'
        inputs[name] = _recoded(column, fitted, values, reasons)
    weights = new.find(design.options.weights) if design.options.weights else None
    is_weight = weights is not None and weights.kind is Kind.NUMBER
    given = weights.values[positions] if weights and is_weight else None
    cases = cases_from_inputs(design, inputs, row_numbers, reasons, given)
    if new is design.dataset:
        return cases
    warnings = (f for f in new.findings if f.severity is Severity.WARNING)
    doubts = [f.message for f in warnings if f.code not in ("not_actual", "totals")]
    return replace(cases, doubts=(*doubts, *_no_forecast(new.left_out, _NOT_DATA)))


def _no_forecast(rows: Ints, reason: str) -> list[str]:
    return (
        [f"There is no forecast for {row_listing(rows.tolist())} ({reason})."] if len(rows) else []
    )


def cases_from_inputs(
    design: Design,
    inputs: Inputs,
    row_numbers: Ints | None = None,
    reasons: Array | None = None,
    weights: Floats | None = None,
) -> Cases:
    rows = len(next(iter(inputs.values())))
    reasons = np.full(rows, "", object) if reasons is None else reasons
    usable = reasons == ""
    for variable in design.encoding.variables.values():
        positions = np.flatnonzero(usable)
        values = variable.evaluate(inputs[variable.column.name][positions])
        if variable.levels:
            bad = positions[~np.isin(values, variable.codes)]
            why = "No fitted row has this {}, so its effect is unknown."
        else:
            bad, why = positions[~np.isfinite(values)], "{} is undefined for this row."
        usable[bad], reasons[bad] = False, why.format(variable.factor.label)
    return Cases(
        np.arange(1, rows + 1) if row_numbers is None else row_numbers,
        usable,
        reasons,
        {name: values[usable] for name, values in inputs.items()},
        None if weights is None else weights[usable],
    )


def future_cases(design: Design) -> Cases:
    """The dataset's own rows that have drivers but no outcome yet."""
    dataset, outcome = design.dataset, design.columns[design.outcome.factor.column]
    waiting = np.isnan(outcome.values)
    if not waiting.any():
        return cases_from(design, dataset, slice(0))
    known = np.flatnonzero(~waiting)
    # The rows after the last outcome are the plan; or, if the newest come first, those before it.
    is_plan = (
        np.arange(len(dataset)) > known[-1] if waiting[-1] else np.arange(len(dataset)) < known[0]
    )
    for problem in outcome.problems:
        if problem.trouble is Trouble.UNREADABLE:  # a slip of the keys, unless it is "TBD"
            waiting[problem.positions] = is_plan[problem.positions]
    # A planned row that lacks a driver stays, so that no total can pass for complete without it.
    filled = np.mean([~np.isnan(design.columns[n].values) for n in design.spec.drivers], axis=0)
    waiting &= np.where(is_plan, filled >= 0.5, filled == 1)
    is_excluded = np.isin(dataset.row_numbers, design.options.exclude)
    waiting &= ~is_excluded
    rows, planned = dataset.row_numbers, waiting & is_plan
    beyond = (
        dataset.left_out > rows[known[-1]] if is_plan[-1] else dataset.left_out < rows[known[0]]
    )
    doubts = (
        *_no_forecast(rows[is_plan & ~waiting & ~is_excluded], "most drivers are blank"),
        *_no_forecast(rows[is_plan & is_excluded], "left out by you"),
        *_no_forecast(dataset.left_out[beyond & is_plan.any()], _NOT_DATA),
    )
    cases = replace(cases_from(design, dataset, np.flatnonzero(waiting)), doubts=doubts)
    if planned.any() and (planned != waiting).any():
        plan = cases_from(design, dataset, np.flatnonzero(planned))
        return replace(cases, plan=replace(plan, doubts=doubts))
    return replace(cases, are_gaps=not planned.any())


def _read_like(new: Dataset, fitted: Column, design: Design) -> Column:
    column = new.column(fitted.name)
    require_readable(new, column)
    column = as_months(column) if fitted.levels == MONTHS else column
    return with_zeros(replace(column, name=fitted.name), design.options)


def _recoded(column: Column, fitted: Column, values: Floats, reasons: Array) -> Floats:
    """Text values as indices into the fitted column's levels."""
    if column is fitted or fitted.kind is not Kind.TEXT:
        return values
    known = {level_key(level): float(code) for code, level in enumerate(fitted.levels)}
    codes = np.nan_to_num(values, nan=-1).astype(np.intp)
    recoded: Floats = np.array([*(known.get(level_key(x), np.nan) for x in column.levels), np.nan])[
        codes
    ]
    for row in np.flatnonzero(np.isnan(recoded) & (codes >= 0)):
        level = column.levels[codes[row]]
        reasons[row] = f'No fitted row has "{level}" in "{fitted.name}", so its effect is unknown.'
    return recoded
