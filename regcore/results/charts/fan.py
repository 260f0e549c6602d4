"""One series' history, running into the fan of its forecast."""

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.cases import Cases
from regcore.results.charts.chart import Axis, Band, Chart, Layer, Line, Points, Role
from regcore.results.charts.residuals import column_axis
from regcore.results.fields import level_text
from regcore.results.table import Table
from regcore.stats.model import Model
from regcore.validation.errors import actual_outcomes

_FEWEST_SHOWN = 48  # periods of history


def fan_chart(model: Model, cases: Cases, forecast: Table, series: str = "") -> Chart | None:
    """If the cases are later periods of the one series that was fitted."""
    design, past, later = model.design, model.design.fitted_timeline, cases.timeline
    if not (past and later) or design.response.event or not past.continues.all():
        return None
    rows = np.flatnonzero(
        np.isfinite(forecast["prediction"]) & (later.periods > past.periods.max())
    )
    rows = rows[np.argsort(later.periods[rows])]
    if not len(rows) or not np.diff(later.periods[rows]).all():
        return None
    shown = past.order[-max(_FEWEST_SHOWN, 4 * len(rows), 3 * design.timing.seasons.length) :]
    before, after, axis = past.periods[shown], later.periods[rows], Axis("Period")
    if len(past.time) == 1 and past.time[0].kind is not Kind.TEXT and not later.time[0].missing:
        before, after, axis = (
            past.time[0].values[shown],
            later.time[0].values[rows],
            column_axis(past.time[0]),
        )
    history, x = design.actual[shown], np.r_[before[-1], after]
    centre, low, high = (
        np.r_[history[-1], forecast[key][rows]] for key in ("prediction", "low", "high")
    )
    level = level_text(design.options)
    layers: list[Layer] = [
        Line(before, history, label="So far"),
        Line(x, centre, label="Forecast", role=Role.MODEL),
    ]
    if np.isfinite(low + high).all():
        layers.insert(0, Band(x, low, high, label=f"{level} range", role=Role.MODEL))
    reading = f"Each period should fall inside the fan {level} of the time."
    actual = actual_outcomes(design, cases)[rows]
    if (known := ~np.isnan(actual)).any():
        is_outside = (actual < low[1:]) | (actual > high[1:])
        layers.append(
            Points(after[known], actual[known], flagged=is_outside[known], label="What happened")
        )
        inside = np.count_nonzero(known & ~is_outside)
        reading += f" Of the {known.sum():,} that have happened since, {inside:,} did."
    title = f"Forecast of {design.response.name}{series and ' for '}{series}"
    return Chart(title, axis, Axis(design.response.name), tuple(layers), reading)
