"""The forecast, forecast_total and grid tables."""

from itertools import product
from math import ceil, floor, log10, nan
from typing import Any

import numpy as np

from regcore.arrays import Array, Bools, Floats
from regcore.data.dataset import Kind
from regcore.design.build import Design
from regcore.design.cases import Cases, cases_from_inputs
from regcore.errors import ModelError
from regcore.results.diagnostics import ROW
from regcore.results.estimates import NOTE, level_text
from regcore.results.table import Field, Shows, Table, unused_key
from regcore.stats.model import Model
from regcore.stats.prediction import Predictions, case_sd, mean_bounds, predict, to_units, total
from regcore.stats.typical import is_category, typical_values
from regcore.wording import listing, row_listing

UNDETERMINED = "No fitted row has this combination of drivers, so its effect is unknown."
_HELD = Field("held", "Held fixed", Shows.TEXT, "The values of the other drivers.")
_MEAN = Field("mean", "Average", Shows.ESTIMATE, "The average of many such cases, for adding up.")
_GRID_STEPS, _MOST_GRID_VALUES = 8, 12


def _fields(model: Model) -> tuple[Field, ...]:
    level, outcome = level_text(model), model.design.outcome
    what = f'the chance of "{outcome.event}"' if model.is_logistic else outcome.factor.column
    average, single = "the average of many such cases", "a single new case"
    return (
        Field("prediction", "Prediction", Shows.ESTIMATE, f"The best estimate of {what}."),
        Field("mean_low", "Average low", Shows.ESTIMATE, f"The lower bound for {average}."),
        Field("mean_high", "Average high", Shows.ESTIMATE, f"The upper bound for {average}."),
        Field("low", f"Low {level}", Shows.ESTIMATE, f"The lower bound for {single}."),
        Field("high", f"High {level}", Shows.ESTIMATE, f"The upper bound for {single}."),
    )


def forecast_table(model: Model, cases: Cases) -> Table:
    predictions = predict(model, model.design.encoding.matrix(cases.inputs))
    linear, of_case = predictions.linear, model.critical * case_sd(model, cases, predictions)
    prediction, low, high = to_units(model, np.array([linear, linear - of_case, linear + of_case]))
    mean, mean_low, mean_high = means = mean_bounds(model, cases, predictions)
    means[1:, _is_unbounded(model, predictions)] = nan
    bounds = np.array([prediction, mean_low, mean_high, low, high, mean])
    values = np.full((len(bounds), len(cases.usable)), nan)
    values[:, cases.usable] = np.where(predictions.is_determined, bounds, nan)

    notes, row_notes = _general_notes(model, cases), cases.reasons.copy()
    row_notes[cases.usable] = _row_notes(model, cases, predictions)
    fields = _fields(model)
    columns = dict(zip((field.key for field in (*fields, _MEAN)), values, strict=True))
    columns |= {"row": cases.row_numbers, "note": row_notes}
    return Table.of("forecast", "Forecast", (ROW, *fields, NOTE, _MEAN), columns, notes)


def _is_unbounded(model: Model, predictions: Predictions) -> Bools:
    """Rows whose log-odds separation has driven towards infinity."""
    return (predictions.std_error > 30) & bool(model.fit.unbounded)


def _general_notes(model: Model, cases: Cases) -> list[str]:
    design, notes = model.design, list(cases.doubts)
    if model.is_logistic:
        notes.append(
            f"Predictions are the chance that {design.outcome.factor.column} is "
            f'"{design.outcome.event}"; a single case is yes or no, so it has no interval.'
        )
    if design.outcome.factor.function:
        notes.append(
            f"Predictions are the median {design.outcome.factor.column}: half of such cases fall "
            "above it, and their average is somewhat higher."
        )
    if model.method.is_penalised:
        notes.append("Intervals are approximate: they come from the cross-validated errors.")
    if design.weights is not None and (cases.weights is None or not (cases.weights > 0).all()):
        weight = "counts as one case" if model.is_logistic else "is given the average weight"
        notes.append(f'A row with no "{design.options.weights}" {weight}.')
    return notes


def _row_notes(model: Model, cases: Cases, predictions: Predictions) -> Array:
    design = model.design
    notes = np.full(len(predictions.linear), "", object)
    if not len(notes):
        return notes
    for name in dict.fromkeys(
        v.column.name for v in design.encoding.variables.values() if not v.levels
    ):
        column, values = design.columns[name], cases.inputs[name]
        low, high = design.inputs[name].min(), design.inputs[name].max()
        span = f"{column.label(low)} to {column.label(high)}"
        notes[(values < low) | (values > high)] += f"{name} is outside the fitted data ({span}). "
    unusual = (notes == "") & (predictions.distance > model.distances.max() * (1 + 1e-6))
    notes[unusual] = "This combination of drivers is outside the fitted data. "
    always = "Median. " * bool(design.outcome.factor.function)
    always += "Approximate interval." * model.method.is_penalised
    notes[:] = [(note + always).rstrip() for note in notes]
    notes[_is_unbounded(model, predictions)] = "Every fitted row like this had the same outcome."
    notes[~predictions.is_determined] = UNDETERMINED
    return notes


def forecast_total_table(model: Model, every_case: Cases) -> Table:
    cases = every_case.totalled
    predictions = predict(model, model.design.encoding.matrix(cases.inputs))
    predicted = cases.usable.copy()
    predicted[cases.usable] = predictions.is_determined
    values, notes = (nan, nan, nan), []
    if not len(predicted):
        notes.append("There are no rows to forecast.")
    elif not predicted.all():
        rows = row_listing(cases.row_numbers[~predicted].tolist())
        notes.append(f"There is no total, because {rows} cannot be predicted.")
    else:
        values = total(model, cases, predictions)
        if model.is_logistic:
            notes.append(f'The expected number of cases that are "{model.design.outcome.event}".')
        if model.design.outcome.factor.function:
            notes.append("The total adds expected values, so it exceeds the sum of the medians.")
        if model.method.is_penalised or notes:
            notes.append("The interval is approximate.")
        if every_case.plan:
            rows = row_listing(cases.row_numbers.tolist())
            notes.append(f"The total is for {rows}, and not for gaps among the past rows.")
        if cases.are_gaps:
            rows = row_listing(cases.row_numbers.tolist())
            notes.append(f"This fills gaps among the past rows ({rows}), and is not a plan.")
    notes += cases.doubts
    level = level_text(model)
    fields = (
        Field("prediction", "Total", Shows.ESTIMATE, "The forecast for all the rows together."),
        Field("low", f"Low {level}", Shows.ESTIMATE, "The lower bound for the total."),
        Field("high", f"High {level}", Shows.ESTIMATE, "The upper bound for the total."),
        NOTE,
    )
    columns = {f.key: [value] for f, value in zip(fields, (*values, " ".join(notes)), strict=True)}
    return Table.of("forecast_total", "Forecast total", fields, columns, notes)


def grid_table(model: Model) -> Table:
    design, names = model.design, model.design.options.grid
    if not names or not set(names) <= set(design.spec.drivers):
        raise ModelError(
            "A grid needs one or two of the model's drivers; name them with an option such as "
            f"grid={design.spec.drivers[0]}."
        )
    axes = [_grid_values(design, name) for name in names]
    points = np.array(list(product(*axes))).T
    typical = typical_values(design)
    inputs = {name: np.full(points.shape[1], value) for name, value in typical.items()}
    inputs |= dict(zip(names, points, strict=True))
    forecast = forecast_table(model, cases_from_inputs(design, inputs))

    fields, columns = [], dict[str, Any](forecast.columns, held=None)
    for name in names:
        column, key = design.columns[name], unused_key(name, columns)
        is_number = column.kind is Kind.NUMBER
        shows = Shows.AS_TYPED if is_number else Shows.TEXT
        fields.append(Field(key, name, shows, "The value that the prediction is for."))
        columns[key] = (
            inputs[name] if is_number else np.array([column.label(v) for v in inputs[name]], object)
        )
    held = [f"{n} at {design.columns[n].label(v)}" for n, v in typical.items() if n not in names]
    note = f"The other drivers are held at typical values: {listing(held, 50)}." if held else ""
    columns["held"] = [note] * len(forecast)
    shown = (*fields, *forecast.fields[1:-1], _HELD, _MEAN)
    return Table.of("grid", "Grid", shown, columns, [note, *forecast.notes])


def _grid_values(design: Design, name: str) -> Floats:
    """Every value if there are few, and otherwise round ones within the fitted range."""
    distinct = np.unique(design.inputs[name])
    if len(distinct) <= _MOST_GRID_VALUES or is_category(design, name):
        return distinct
    if design.columns[name].kind is Kind.DATE:
        return distinct[np.linspace(0, len(distinct) - 1, _MOST_GRID_VALUES).astype(np.intp)]
    rough = (distinct[-1] - distinct[0]) / _GRID_STEPS
    power = floor(log10(rough))
    step = min((m * 10.0**power for m in (1, 2, 5, 10)), key=lambda s: abs(log10(s / rough)))
    steps = np.arange(ceil(distinct[0] / step), floor(distinct[-1] / step) + 1)
    return np.round(steps * step, max(0, -power))
