"""The charts that answer a question: the line, the top drivers, payback and the forecast."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from regcore.arrays import Floats
from regcore.data.dataset import Column, Kind
from regcore.design.cases import Cases, cases_from_inputs
from regcore.design.design import Design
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
from regcore.results.charts.fan import fan_chart
from regcore.results.charts.fit import observed_shares
from regcore.results.charts.residuals import column_axis, row_points
from regcore.results.fields import level_text
from regcore.results.scale import scale_of
from regcore.results.table import Table
from regcore.stats.effects import Effect
from regcore.stats.model import Model
from regcore.stats.prediction import Predictions
from regcore.wording import about

_CURVE_POINTS = 150
_MOST_CASES = 24
_VERDICT_ROLES = {"pays": Role.DATA, "does not pay": Role.ALERT, "cannot tell": Role.MUTED}


def line_chart(model: Model) -> Chart | None:
    """For a model with one driver, which is a number or a date."""
    design = model.design
    name, *others = design.dials
    column, values = design.columns[name], design.inputs[name]
    if others or column.kind is Kind.FLAG or design.is_listed(name):
        return None
    x = np.linspace(values.min(), values.max(), _CURVE_POINTS)
    if column.kind is Kind.DATE and design.encoding.levels:
        dates = np.unique(values)  # a calendar's steps need the real dates
        x = dates[:: len(dates) // 1_000 | 1]
    cases = cases_from_inputs(design, {name: x})
    line = Predictions(model, cases)
    centre, *around_cases = bounds = line.bounds()
    if (known := line.is_determined & np.isfinite(bounds[0])).sum() < 2:
        return None

    x, level, layers = x[cases.usable][known], level_text(design.options), list[Layer]()
    around_line = line.linear + np.outer([-1, 1], model.critical * line.std_error)
    around_line[:, line.is_unbounded] = np.nan
    for (low, high), label, role in (
        (around_cases, f"{level} of single cases", Role.MUTED),
        (design.response.to_units(around_line), f"{level} interval of the line", Role.MODEL),
    ):
        if np.isfinite([low[known], high[known]]).all():
            layers.append(Band(x, low[known], high[known], label=label, role=role))
    if model.fit.family.has_event:
        layers.append(observed_shares(model, values, design.y, design.weights))
        reading = (
            "The line is the predicted chance; the points are what happened in groups of rows."
        )
    else:
        layers.append(row_points(model, values, design.rates))
        reading = "Each point is a row, and the line is the model's prediction."
    layers.append(Line(x, centre[known], label="Model", role=Role.MODEL))
    axes = column_axis(column), scale_of(design.response).axis
    return Chart(f"{design.response.title} against {name}", *axes, tuple(layers), reading)


def drivers_chart(model: Model, drivers: Table) -> Chart | None:
    """With a driver's own terms, such as `Age` and `Age^2`, added up in one bar."""
    drivers_of = model.design.encoding.drivers_of
    names = {t.label: "*".join(each.label for each in drivers_of(t)) for t in model.design.terms}
    totals = defaultdict[str, float](float)
    for label, share in zip(drivers["term"], drivers["share"], strict=True):
        totals[names.get(label, label)] += share
    if len(totals) < 2 or np.isnan(drivers["share"]).any():
        return None
    terms = sorted(totals, key=lambda name: -totals[name])
    shares = [totals[name] for name in terms]
    if (rest := len(terms) - MOST_LINES + 1) > 1:
        terms[-rest:], shares[-rest:] = [f"{rest:,} others together"], [sum(shares[-rest:])]
    response = model.design.response
    is_normal = response.family.is_normal
    whole = (
        f"the variation in {response.label}"
        if is_normal
        else f"the uncertainty about {response.title}"
    )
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
        f"Spending pays where the whole {level_text(model.design.options)} interval lies to the "
        f"right of the dashed line, the break-even of {about(break_even)}."
    )
    if len(rows) < len(known):
        reading += f" These are the best {len(rows)} of {len(known):,}."
    money = "money" if model.design.options.price else model.design.response.name
    return Chart(
        "What spending returns",
        Axis(f"Extra {money} for each 1 more spent"),
        Axis("", Scale.CATEGORY, tuple(payback["term"][rows])),
        (rule, *interval_layers(effects, roles)),
        reading,
    )


def forecast_chart(model: Model, cases: Cases, forecast: Table) -> Chart | None:
    """Beside the history where each row is a date of its own; else row by row, if they are few."""
    if not model.design.response.is_rate and (fan := fan_chart(model, cases, forecast)):
        return fan
    design, scale = model.design, scale_of(model.design.response)
    known = np.isfinite(forecast["prediction"])
    numbers = [forecast[key][known] for key in ("prediction", *scale.bounds)]
    inputs = {name: cases.columns[name].values[known] for name in design.dials}
    rows = len(numbers[0])
    label = f"Forecast with {level_text(model.design.options)} interval"
    if not rows:
        return None

    for column, later in _times(design, cases):
        dates = later[known]
        is_series = 1 < len(np.unique(dates)) == rows <= 400 and not np.isnan(dates).any()
        if is_series and not (model.fit.family.has_event or design.response.is_rate):
            history = row_points(model, column.values[design.used], design.actual)
            layers = history, Intervals(dates, *numbers, label=label, role=Role.MODEL)
            reading = "The points are the rows so far, and each line is a forecast's range."
            axes = column_axis(column), scale.axis
            return Chart("Forecast beside the history", *axes, layers, reading)
    if not 1 < rows <= _MOST_CASES:
        return None
    names = [f"Row {number}" for number in cases.row_numbers[known]]
    if cases.names:
        names = cases.names.as_written[known].tolist()
    for name, values in inputs.items():
        if design.columns[name].kind is Kind.TEXT and len(np.unique(values)) == rows:
            names = [cases.columns[name].label(value) for value in values]
    return Chart(
        "Forecast by row",
        Axis(design.response.name) if design.options.exposure else scale.axis,
        Axis("", Scale.CATEGORY, tuple(names)),
        (Intervals(np.arange(float(rows)), *numbers),),
        f"Each row's prediction, with its {level_text(model.design.options)} interval.",
    )


def _times(design: Design, cases: Cases) -> Iterator[tuple[Column, Floats]]:
    """Each column that may tell the time, with the cases' values."""
    for each in design.spec.inputs:
        if design.columns[each.name].kind is Kind.DATE or not each.header:
            yield design.columns[each.name], cases.columns[each.name].values
    if cases.timeline and design.timeline and len(cases.timeline.time) == 1:
        [column], [later] = design.timeline.time, cases.timeline.time
        if column.kind is not Kind.TEXT and not cases.timeline.series:
            yield column, later.values
