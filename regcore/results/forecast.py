"""The forecast, forecast_total and grid tables."""

from collections.abc import Iterator
from math import ceil, floor, nan, prod
from typing import Any

import numpy as np

from regcore import limits
from regcore.arrays import Array, Floats
from regcore.data.dataset import Column, Kind
from regcore.design.cases import Cases, cases_from_inputs
from regcore.design.design import Design
from regcore.design.frame import blank_flag
from regcore.design.timeline import joined_labels
from regcore.results.case_reasons import case_reasons
from regcore.results.credit import points
from regcore.results.fields import NOTE, ROW, interval_fields
from regcore.results.reasons import why_not_the_last
from regcore.results.scale import scale_of
from regcore.results.table import Field, Shows, Table, unused_key
from regcore.stats.marketing_prediction import marketing_of, middle_series
from regcore.stats.model import Model
from regcore.stats.prediction import Predictions
from regcore.stats.typical import typical_values
from regcore.steps import multiple_of, step_near
from regcore.validation.widening import predictions_for
from regcore.wording import listing, row_listing

UNDETERMINED = "No fitted row has this combination of drivers, so its effect is unknown."
_UNPLACED = (
    "The fit does not know this row's series, period or mix of spend; or two rows of an earlier "
    "period leave open what carries over."
)
_HELD = Field("held", "Held fixed", Shows.TEXT, "The values of the other drivers.")
_MEAN = Field("mean", "Average", Shows.ESTIMATE, "The average of many such cases, for adding up.")
_WHEN = (
    Field("date", "Period", Shows.TEXT, "The row's time, if the data has a timeline."),
    Field("series", "Series", Shows.TEXT, "The row's series, if the data has several."),
)
_SCORES = (
    Field("points", "Points", Shows.COUNT, "The case's score on the scorecard."),
    Field("reasons", "Main reasons", Shows.TEXT, "What raises its chance most above the average."),
)
_GRID_STEPS, _MOST_GRID_VALUES = 8, 12


def _fields(design: Design) -> tuple[Field, ...]:
    what, average = scale_of(design.response).predicted, "the average of many such cases"
    return (
        Field("prediction", "Prediction", Shows.ESTIMATE, f"The best estimate of {what}."),
        Field("mean_low", "Average low", Shows.ESTIMATE, f"The lower bound for {average}."),
        Field("mean_high", "Average high", Shows.ESTIMATE, f"The upper bound for {average}."),
        *interval_fields(design.options, "a single new case"),
        NOTE,
    )


def no_forecast_table(design: Design, cases: Cases) -> Table:
    """With each case's reason for having none."""
    return _tabulate(design, cases, np.full((6, len(cases)), nan), cases.reasons, [], "")


def forecast_table(model: Model, cases: Cases) -> Table:
    predictions = predictions_for(model, cases)
    means = predictions.mean_bounds()
    values = np.full((6, len(cases)), nan)
    values[:, cases.usable] = np.where(
        predictions.is_determined, [*predictions.bounds(), *means], nan
    )
    remarks = ["Median."] if model.design.response.transform else []
    remarks += filter(None, [why_not_the_last(model)])
    remark = " ".join(remarks if model.fit.has_covariance else [*remarks, "Approximate interval."])
    row_notes = cases.reasons.copy()
    row_notes[cases.usable] = _row_notes(predictions, remark)
    notes = [*cases.doubts, *forecast_notes(model, cases), _about_widening(predictions)]
    table = _tabulate(model.design, cases, values, row_notes, notes, remark)
    return _with_scores(table, predictions) if model.fit.family.has_event else table


def _about_widening(predictions: Predictions) -> str:
    if not np.max(predictions.widening, initial=1.0) > 1:
        return ""
    return "The errors drift, so the ranges for later periods are as wide as a backtest shows."


def _with_scores(table: Table, predictions: Predictions) -> Table:
    scores, reasons = np.full(len(table), nan), np.full(len(table), "", object)
    if (usable := predictions.cases.usable).any():
        is_scored = predictions.is_determined & ~predictions.is_unbounded
        scores[usable] = np.where(is_scored, points(predictions.linear), nan)
        reasons[usable] = np.where(
            is_scored, case_reasons(predictions.model, predictions.inputs), ""
        )
    columns = {**table.columns, "points": scores, "reasons": reasons}
    return Table.of(
        table.key, table.title, (*table.fields, *_SCORES), columns, table.notes, table.remark
    )


def _tabulate(
    design: Design, cases: Cases, values: Floats, row_notes: Array, notes: list[str], remark: str
) -> Table:
    keys = ("prediction", "low", "high", "mean", "mean_low", "mean_high")
    columns = dict(zip(keys, values, strict=True)) | {"row": cases.row_numbers, "note": row_notes}
    time, series = (cases.timeline.time, cases.timeline.series) if cases.timeline else ((), ())
    for field, some in zip(_WHEN, (time, series), strict=True):
        columns[field.key] = joined_labels(some, slice(None), len(cases))
    if design.options.ahead and cases.timeline and (not time or any(c.missing for c in time)):
        columns["date"] = [f"Period {period:.0f}" for period in cases.timeline.periods.tolist()]
    fields = [ROW, *_fields(design), _MEAN, *_WHEN]
    if names := cases.names:
        fields.append(Field("id", names.name, Shows.TEXT, "The row's own name or number."))
        columns["id"] = names.as_written
    return Table.of("forecast", "Forecast", fields, columns, notes, remark)


def forecast_notes(model: Model, cases: Cases) -> Iterator[str]:
    design, options = model.design, model.design.options
    yield scale_of(design.response).note
    if not model.fit.has_covariance:
        yield "Intervals are approximate: they come from the cross-validated errors."
    if options.exposure and np.isnan(cases.inputs.get(options.exposure, nan)).any():
        yield f'With no "{options.exposure}", the prediction is the rate for 1 of it.'
    weights, counts_cases = cases.inputs.get(options.weights), model.fit.family.counts_cases
    if options.weights and (
        weights is None or not (weights >= 0 if counts_cases else weights > 0).all()
    ):
        weight = "counts as one case" if counts_cases else "is given the average weight"
        yield f'A row with no "{options.weights}" {weight}.'
    if model.fit.carries_over:
        yield from _about_carry_over(model, cases)
    if cases.awaited:
        yield "Later periods rest on the forecasts of earlier ones, so their intervals are wider."
    if options.where:
        yield f"The model is fitted to the rows where {options.where}, and speaks for such rows."


def _about_carry_over(model: Model, cases: Cases) -> Iterator[str]:
    yield "Earlier spend carries over. A period with no row is taken to have had the usual spend."
    timeline = model.design.fitted_timeline
    if timeline and not cases.timeline and not timeline.continues.all():
        row = np.flatnonzero(marketing_of(model).panel.series == middle_series(model))[:1]
        yield f"This is for {joined_labels(timeline.series, row, 1)[0]}, which is of middling size."


def _row_notes(predictions: Predictions, remark: str) -> Array:
    model, design = predictions.model, predictions.model.design
    notes = np.full(len(predictions.linear), "", object)
    if not len(notes):
        return notes
    # Going on in time is what a dynamic fit is for.
    dials = [each.name for each in design.spec.inputs if each.header or not model.fit.drifts]
    for name in filter(design.is_measured, dials):
        column, values = design.columns[name], predictions.inputs[name]
        low, high = design.inputs[name].min(), design.inputs[name].max()
        span = f"{column.label(low)} to {column.label(high)}"
        notes[(values < low) | (values > high)] += f"{name} is outside the fitted data ({span}). "
    unusual = (notes == "") & (predictions.distance > model.fit.distances.max() * (1 + 1e-6))
    notes[unusual] = "This combination of drivers is outside the fitted data. "
    flags = {variable.key for variable in design.encoding.variables.values()}
    for name in design.dials:
        if (flag := blank_flag(name)) in predictions.inputs and flag not in flags:
            notes[predictions.inputs[flag] > 0] += f"{flag}, and is given a typical value. "
    if not design.response.event and design.actual.min() >= 0:
        name = design.response.name
        notes[predictions.prediction < 0] += f"This is below 0, though {name} never is. "
    notes[:] = [(note + remark).rstrip() for note in notes]
    notes[~predictions.is_determined] = _UNPLACED if model.fit.carries_over else UNDETERMINED
    notes[predictions.is_too_large] = "The prediction is too large to calculate with."
    notes[predictions.is_unbounded] = (
        "Every fitted row like this had the same outcome."
        if model.fit.family.has_event
        else f"No fitted row like this had any {design.response.name}, so its rate is unknown."
    )
    return notes


def forecast_total_table(model: Model, cases: Cases) -> Table:
    predictions, counted = predictions_for(model, cases), cases.totalled
    is_predicted = cases.usable.copy()
    is_predicted[cases.usable] = predictions.is_determined
    values, notes = (nan, nan, nan), []
    if not len(cases):
        notes.append("There are no rows to forecast.")
    elif not is_predicted[counted].all():
        rows = row_listing(cases.row_numbers[counted & ~is_predicted].tolist())
        notes.append(f"There is no total, because {rows} cannot be predicted.")
    else:
        values = predictions.total(counted[cases.usable])
        notes += filter(None, [*_total_notes(model, cases), _about_widening(predictions)])
        if notes or not model.fit.has_covariance:
            notes.append("The interval is approximate.")
        if not model.design.frame.outcome.is_input and not model.design.response.event:
            notes.append(f"It adds up {model.design.response.name} over the rows.")
        rows = row_listing(cases.row_numbers[counted].tolist())
        if not counted.all():
            notes.append(f"The total is for {rows}, and not for gaps among the past rows.")
        if not cases.is_plan.any():
            notes.append(f"This fills gaps among the past rows ({rows}), and is not a plan.")
    notes += cases.doubts
    fields = (
        Field("prediction", "Total", Shows.ESTIMATE, "The forecast for all the rows together."),
        *interval_fields(model.design.options, "the total"),
        NOTE,
    )
    row = (*values, " ".join(notes))
    return Table.of_rows("forecast_total", "Forecast total", fields, [row], notes)


def _total_notes(model: Model, cases: Cases) -> Iterator[str]:
    design, options = model.design, model.design.options
    yield scale_of(design.response).total_note
    if model.smearing.shift and not design.response.transform:
        yield "The total allows for the far rows, so it differs from the sum of the predictions."
    if options.weights and model.fit.family.weights_add_up:
        yield f'Each row counts by its "{options.weights}".'
    if options.exposure and np.isnan(cases.inputs.get(options.exposure, nan)).any():
        yield f'A row with no "{options.exposure}" counts as 1 of it.'


def why_no_grid(design: Design) -> str:
    if design.options.grid and set(design.options.grid) <= set(design.dials):
        return ""
    return (
        "A grid needs up to three of the model's drivers; name them with an option such as "
        f"grid={design.dials[0]}."
    )


def value_column(column: Column, values: Floats, key: str, help: str) -> tuple[Field, Array]:
    """Some values of the data, to stand beside results: numbers as numbers, and others as text."""
    if column.kind is Kind.NUMBER:
        return Field(key, column.name, Shows.AS_TYPED, help), values
    return Field(key, column.name, Shows.TEXT, help), column.labels(values)


def grid_cases(design: Design) -> Cases:
    """The last driver changes fastest."""
    values = [_grid_values(design, name) for name in design.options.grid]
    rows = prod(map(len, values))
    limits.check(rows, limits.GRID, "grid cells", "choose drivers with fewer levels")
    inputs = {name: np.full(rows, value) for name, value in typical_values(design).items()}
    axes = np.meshgrid(*values, indexing="ij")
    inputs |= {name: axis.ravel() for name, axis in zip(design.options.grid, axes, strict=True)}
    return cases_from_inputs(design, inputs)


def grid_table(model: Model) -> Table:
    design, names = model.design, model.design.options.grid
    cases, typical = grid_cases(design), typical_values(design)
    forecast = forecast_table(model, cases)

    fields, columns = [], dict[str, Any](forecast.columns, held=None)
    for field in (*_WHEN, *_SCORES):
        columns.pop(field.key, None)
    for name in names:
        key, about = unused_key(name, columns), "The value that the prediction is for."
        field, columns[key] = value_column(
            design.columns[name], cases.columns[name].values, key, about
        )
        fields.append(field)
    held = [f"{n} at {design.columns[n].label(v)}" for n, v in typical.items() if n not in names]
    note = f"The other drivers are held at typical values: {listing(held, 50)}." if held else ""
    columns["held"] = [note] * len(forecast)
    shown = (*fields, *_fields(design), _HELD, _MEAN)
    return Table.of("grid", "Grid", shown, columns, [note, *forecast.notes], forecast.remark)


def _grid_values(design: Design, name: str) -> Floats:
    """Every value if there are few, and otherwise round ones within the fitted range."""
    distinct = np.unique(design.inputs[name])
    if len(distinct) <= _MOST_GRID_VALUES or design.is_listed(name):
        return np.array(design.columns[name].in_order(distinct))
    if design.columns[name].kind is Kind.DATE:
        return distinct[np.linspace(0, len(distinct) - 1, _MOST_GRID_VALUES).astype(np.intp)]
    step = step_near((distinct[-1] - distinct[0]) / _GRID_STEPS)
    counts = range(ceil(distinct[0] / step), floor(distinct[-1] / step) + 1)
    return np.array([multiple_of(step, count) for count in counts])
