"""How each coefficient differs from one group of rows to another."""

from collections.abc import Iterator

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.dataset import Kind
from regcore.design.encoding import INTERCEPT
from regcore.design.groups import Groups
from regcore.results.charts.chart import Axis, Band, Chart, Intervals, Line, Role, Rule, Scale
from regcore.results.charts.residuals import column_axis
from regcore.results.fields import level_text
from regcore.results.table import Table
from regcore.wording import listing

_MOST_CHARTS, _MOST_GROUPS = 4, 20


def group_charts(groups: Groups, coefficients: Table) -> Iterator[Chart]:
    """Over time for windows. Otherwise side by side, each by its latest fit."""
    design = groups.design
    naming = coefficients.fields[: len(groups.by) + len(groups.ends)]
    names = [map(field.display, coefficients[field.key].tolist()) for field in naming]
    places = {label: group for group, label in enumerate(groups.labels)}
    owners = np.array([places[", ".join(parts)] for parts in zip(*names, strict=True)])
    terms = [each.label for each in design.encoding.coefficients if each is not INTERCEPT]
    for term in terms[design.spec.method.drifts :][:_MOST_CHARTS]:
        rows = np.flatnonzero((coefficients["term"] == term) & ~np.isnan(coefficients["estimate"]))
        rows = rows[np.isin(owners[rows], groups.latest)] if groups.by else rows
        if len(rows) > 1:
            numbers = [coefficients[key][rows] for key in ("estimate", "low", "high")]
            yield (_side_by_side if groups.by else _over_time)(groups, term, owners[rows], *numbers)


def _over_time(groups: Groups, term: str, owners: Ints, *numbers: Floats) -> Chart:
    estimates, low, high = numbers
    end, options = groups.ends[0], groups.design.options
    x, axis = end.values[owners], column_axis(end)
    if len(groups.ends) > 1 or end.kind is Kind.TEXT:
        x, axis = groups.lasts[owners] + 1, Axis("Period number")
    known = np.isfinite(low)
    band = Band(
        x[known], low[known], high[known], label=f"{level_text(options)} interval", role=Role.MUTED
    )
    line = Line(x, estimates, label="Coefficient", role=Role.MODEL)
    reading = f"Each point is the fit to the {options.window} periods that end there."
    layers = (band, line) if known.sum() > 1 else (line,)
    return Chart(f"The effect of {term} over time", axis, Axis("Coefficient"), layers, reading)


def _side_by_side(groups: Groups, term: str, owners: Ints, *numbers: Floats) -> Chart:
    order, half = np.argsort(-numbers[0], kind="stable"), _MOST_GROUPS // 2
    reading = "Each group's own coefficient, from the highest down."
    if len(order) > _MOST_GROUPS:
        reading += f" These are the {half} highest and the {half} lowest of {len(order):,}."
        order = np.r_[order[:half], order[-half:]]
    layers = (
        Rule(0.0, vertical=True, role=Role.GUIDE),
        Intervals(np.arange(float(len(order))), *(each[order] for each in numbers)),
    )
    names = Axis("", Scale.CATEGORY, tuple(groups.labels[owners[order]]))
    title = f"The effect of {term} by {listing(groups.design.options.by)}"
    return Chart(title, Axis("Coefficient"), names, layers, reading)
