"""The charts that answer a question: the line, the top drivers, payback and the forecast."""

from collections import defaultdict

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.cases import Cases, cases_from_inputs
from regcore.results.charts.chart import (
    Axis,
    Band,
    Bars,
    Chart,
    Intervals,
    Layer,
    Line,
    Role,
    Rule,
    Scale,
)
from regcore.results.charts.effects import MOST_LINES, interval_layers
from regcore.results.charts.fit import observed_shares
from regcore.results.charts.residuals import column_axis, row_points
from regcore.results.estimates import level_text
from regcore.results.forecast import forecast_table
from regcore.results.table import Table
from regcore.stats.effects import Effect
from regcore.stats.model import Model
from regcore.stats.prediction import predict, to_units
from regcore.stats.typical import is_category
from regcore.wording import about

_CURVE_POINTS = 150
_MOST_CASES = 24
_VERDICT_ROLES = {"pays": Role.DATA, "does not pay": Role.ALERT, "cannot tell": Role.MUTED}


def _outcome_axis(model: Model) -> Axis:
    outcome = model.design.outcome
    if model.is_logistic:
        return Axis(f'Chance that {outcome.factor.column} is "{outcome.event}"', Scale.SHARE)
    return Axis(outcome.factor.column)


def line_chart(model: Model) -> Chart | None:
    """For a model with one driver, which is a number or a date."""
    design = model.design
    name, *others = design.spec.drivers
    column, values = design.columns[name], design.inputs[name]
    if others or column.kind is Kind.FLAG or is_category(design, name):
        return None
    x = np.linspace(values.min(), values.max(), _CURVE_POINTS)
    if any(variable.levels for variable in design.encoding.variables.values()):
        dates = np.unique(values)  # a calendar's steps need the real dates
        x = dates[:: len(dates) // 1_000 | 1]
    forecast = forecast_table(model, cases_from_inputs(design, {name: x}))
    if (known := np.isfinite(forecast["prediction"])).sum() < 2:
        return None

    level, layers = level_text(model), list[Layer]()
    line = predict(model, design.encoding.matrix({name: x[known]}))
    around_line = line.linear + np.outer([-1, 1], model.critical * line.std_error)
    around_line[:, np.isnan(forecast["mean_low"][known])] = np.nan
    for (low, high), label, role in (
        ((forecast["low"][known], forecast["high"][known]), f"{level} of single cases", Role.MUTED),
        (to_units(model, around_line), f"{level} interval of the line", Role.MODEL),
    ):
        if np.isfinite([low, high]).all():
            layers.append(Band(x[known], low, high, label=label, role=role))
    if model.is_logistic:
        layers.append(observed_shares(model, values))
        reading = (
            "The line is the predicted chance; the points are what happened in groups of rows."
        )
    else:
        layers.append(row_points(model, values, model.design.actual))
        reading = "Each point is a row, and the line is the model's prediction."
    layers.append(Line(x[known], forecast["prediction"][known], label="Model", role=Role.MODEL))
    title = f"{design.outcome.factor.column} against {name}"
    return Chart(title, column_axis(column), _outcome_axis(model), tuple(layers), reading)


def drivers_chart(model: Model, drivers: Table) -> Chart | None:
    """With a column's own terms, such as `Age` and `Age^2`, added up in one bar."""
    names = {term.label: "*".join(term.columns) for term in model.design.terms}
    totals = defaultdict[str, float](float)
    for label, share in zip(drivers["term"], drivers["share"], strict=True):
        totals[names.get(label, label)] += share
    if len(totals) < 2 or np.isnan(drivers["share"]).any():
        return None
    terms = sorted(totals, key=lambda name: -totals[name])
    shares = [totals[name] for name in terms]
    if (rest := len(terms) - MOST_LINES + 1) > 1:
        terms[-rest:], shares[-rest:] = [f"{rest:,} others together"], [sum(shares[-rest:])]
    outcome = model.design.outcome.factor.label
    whole = f"the {'uncertainty about' if model.is_logistic else 'variation in'} {outcome}"
    return Chart(
        drivers.title,
        Axis(f"Share of {whole}", Scale.SHARE),
        Axis("", Scale.CATEGORY, tuple(terms)),
        (Bars(np.arange(float(len(terms))), np.array(shares)),),
        "The longer the bar, the more that driver explains. Drivers that move together share the "
        "credit, so one can have a share and yet no effect of its own.",
    )


def payback_chart(model: Model, payback: Table) -> Chart | None:
    known = np.flatnonzero(np.isfinite(payback["return"]))
    rows = known[np.argsort(-payback["return"][known], kind="stable")][:_MOST_CASES]
    if not len(rows):
        return None
    effects = [Effect(*(payback[key][row] for key in ("return", "low", "high"))) for row in rows]
    roles = [(_VERDICT_ROLES[v], v.capitalize()) for v in payback["verdict"][rows]]
    break_even = float(payback["break_even"][0])
    rule = Rule(break_even, vertical=True, label="Break-even", role=Role.GUIDE)
    reading = (
        f"Spending pays where the whole {level_text(model)} interval lies to the right of the "
        f"dashed line, the break-even of {about(break_even)}."
    )
    if len(rows) < len(known):
        reading += f" These are the best {len(rows)} of {len(known):,}."
    return Chart(
        "What spending returns",
        Axis(f"Extra {model.design.outcome.factor.column} for each 1 spent"),
        Axis("", Scale.CATEGORY, tuple(payback["term"][rows])),
        (rule, *interval_layers(effects, roles)),
        reading,
    )


def forecast_chart(model: Model, cases: Cases, forecast: Table) -> Chart | None:
    """Beside the history where each row is a date of its own; else row by row, if they are few."""
    design = model.design
    low, high = ("mean_low", "mean_high") if model.is_logistic else ("low", "high")
    known = np.isfinite(forecast["prediction"])
    numbers = [forecast[key][known] for key in ("prediction", low, high)]
    inputs = {name: values[known[cases.usable]] for name, values in cases.inputs.items()}
    rows = len(numbers[0])
    label = f"Forecast with {level_text(model)} interval"
    if not rows:
        return None

    for name, dates in inputs.items():
        column = design.columns[name]
        is_series = column.kind is Kind.DATE and len(np.unique(dates)) == rows <= 400
        if is_series and rows > 1 and not model.is_logistic:
            history = row_points(model, design.inputs[name], model.design.actual)
            layers = history, Intervals(dates, *numbers, label=label, role=Role.MODEL)
            reading = "The points are the rows so far, and each line is a forecast's range."
            axes = column_axis(column), _outcome_axis(model)
            return Chart("Forecast beside the history", *axes, layers, reading)
    if not 1 < rows <= _MOST_CASES:
        return None
    names = [f"Row {number}" for number in cases.row_numbers[known]]
    for name, values in inputs.items():
        if design.columns[name].kind is Kind.TEXT and len(np.unique(values)) == rows:
            names = [design.columns[name].label(value) for value in values]
    return Chart(
        "Forecast by row",
        _outcome_axis(model),
        Axis("", Scale.CATEGORY, tuple(names)),
        (Intervals(np.arange(float(rows)), *numbers),),
        f"Each row's prediction, with its {level_text(model)} interval.",
    )
