"""Where the outcome came from over time, and each channel's response curve."""

from collections.abc import Iterator

import numpy as np

from regcore.data.dataset import Kind
from regcore.results.charts.chart import PARTS, Axis, Band, Chart, Intervals, Layer, Line, Role
from regcore.results.charts.residuals import column_axis
from regcore.results.fields import level_text
from regcore.results.marketing import BASELINE, largest_first
from regcore.solvers.channels import MULTIPLES
from regcore.stats.effects import summarised
from regcore.stats.model import Model
from regcore.wording import listing

_MOST_CURVES = 8
_MOST_POINTS = 400


def split_chart(model: Model) -> Chart:
    """Series are added up. Of very many periods, those of a week or more are averaged."""
    design, timeline = model.design, model.design.fitted_timeline
    assert timeline
    times, axis = timeline.periods, Axis("Period")
    if len(timeline.time) == 1 and timeline.time[0].kind is not Kind.TEXT:
        times, axis = timeline.time[0].values, column_axis(timeline.time[0])
    periods, places = np.unique(timeline.periods, return_inverse=True)
    step = 7 * -(-len(periods) // (7 * _MOST_POINTS)) if len(periods) > _MOST_POINTS else 1
    places, lengths = places // step, np.bincount(np.arange(len(periods)) // step)
    x = np.bincount(places, times) / np.bincount(places)

    parts = {name: channel.by_row for name, channel in largest_first(model)}
    if len(names := list(parts)) > len(PARTS):
        others = [parts.pop(name) for name in names[len(PARTS) - 1 :]]
        parts[f"{len(others)} others"] = np.sum(others, axis=0)
    top, layers = np.bincount(places, design.y) / lengths, list[Layer]()
    for (name, brought), role in reversed([*zip(parts.items(), PARTS, strict=False)]):
        bottom = top - np.bincount(places, brought) / lengths
        layers.append(Band(x, bottom, top, label=name, role=role))
        top = bottom
    layers.append(Band(x, np.minimum(top, 0), top, label=BASELINE, role=Role.MUTED))
    name, series = design.response.name, design.options.series
    reading = f"The top edge is the actual {name}, and each colour is what a channel brought."
    reading += f" Every {listing(series)} is added up." if not timeline.continues.all() else ""
    return Chart(f"{name} by source", axis, Axis(name), tuple(layers), reading)


def response_charts(model: Model) -> Iterator[Chart]:
    design = model.design
    periods, per = len(np.unique(design.timing.periods)), f"a {design.timing.unit}, on average"
    no_whisker = np.full((2, 1), np.nan)
    for name, channel in largest_first(model)[:_MOST_CURVES]:
        x, now = MULTIPLES * channel.spending.total / periods, np.isclose(MULTIPLES, 1)
        centre, low, high = np.transpose([summarised(model, y) for y in channel.curves.T]) / periods
        layers = (
            Band(x, low, high, label=f"{level_text(design.options)} range", role=Role.MODEL),
            Line(x, centre, label="Expected", role=Role.MODEL),
            Intervals(x[now], centre[now], *no_whisker, label="Spend today", role=Role.ALERT),
        )
        reading = "The steeper the curve, the more the next unit brings. Later periods count."
        reading += " This one is mostly the prior." if channel.is_mostly_prior else ""
        axes = Axis(f"Spent {per}"), Axis(f"{design.response.name} brought")
        yield Chart(f"Response to {name}", *axes, layers, reading)
