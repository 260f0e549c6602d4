"""How well the model fits: predictions beside outcomes, the errors' shape, and influence."""

import numpy as np

from regcore.arrays import Floats
from regcore.results.charts.bins import groups_along
from regcore.results.charts.chart import (
    Axis,
    Bars,
    Chart,
    Intervals,
    Line,
    Role,
    Rule,
)
from regcore.results.charts.residuals import comparable_residuals, row_points
from regcore.stats.model import Model
from regcore.steps import step_near


def diagonal(low: float, high: float, label: str) -> Line:
    return Line(np.array([low, high]), np.array([low, high]), label=label, role=Role.GUIDE)


def actual_against_predicted(model: Model) -> Chart:
    name, response = model.design.response.name, model.design.response
    points = row_points(model, response.to_units(model.fit.full_predictor), model.design.actual)
    return Chart(
        "Actual against predicted",
        Axis(f"Predicted {name}"),
        Axis(f"Actual {name}"),
        (diagonal(points.x.min(), points.x.max(), "Perfect prediction"), points),
        "Each point is a row. The closer the points lie to the line, the better the predictions.",
    )


def normal_quantiles(model: Model) -> Chart:
    from scipy.special import ndtri

    standardized = model.fit.influence.standardized
    rows = np.argsort(standardized)[: np.count_nonzero(np.isfinite(standardized))]
    offset = 3 / 8 if len(rows) <= 10 else 1 / 2  # as R's ppoints
    expected = ndtri((np.arange(1, len(rows) + 1) - offset) / (len(rows) + 1 - 2 * offset))
    return Chart(
        "Normal Q-Q",
        Axis("Expected of normal errors"),
        Axis("Standardized residual"),
        (
            diagonal(expected[0], expected[-1], "Normal errors"),
            row_points(model, expected, standardized[rows], rows),
        ),
        "Points near the line mean normal errors. Ends that curl away mean skew or outliers, "
        "which make the intervals for single cases less reliable.",
    )


def histogram(model: Model) -> Chart:
    residuals, axis = comparable_residuals(model)
    rough = np.ptp(residuals) / min(max(2 * model.rows ** (1 / 3), 5), 50) or 1.0
    width = step_near(rough)
    steps = np.rint(residuals / width).astype(np.intp)
    counts = np.bincount(steps - steps.min()).astype(np.float64)
    centres = (steps.min() + np.arange(len(counts))) * width

    x, spread = np.linspace(centres[0], centres[-1], 121), float(residuals.std()) or width
    density = np.exp(-(((x - residuals.mean()) / spread) ** 2) / 2) / np.sqrt(2 * np.pi) / spread
    curve = Line(x, model.rows * width * density, label="Normal curve", role=Role.MODEL)
    return Chart(
        "Histogram of residuals",
        axis,
        Axis("Rows"),
        (Bars(centres, counts, width), curve),
        "Look for one hump around 0. A long tail means skew; a second hump, a group that the "
        "model does not know about.",
    )


def leverage_and_residuals(model: Model) -> Chart:
    points = row_points(model, model.fit.leverage, model.fit.influence.standardized)
    layers: list[Rule | Line] = [Rule(0.0, role=Role.GUIDE)]
    reading = (
        "Rows to the right have unusual drivers. One that is also far from 0 pulls the fit "
        "towards itself, so check its cells."
    )
    if not np.isnan(model.fit.influence.cooks_distance).all():
        # Where Cook's distance is 1, as far as the points reach.
        heights = np.linspace(1, 0, 200, endpoint=False) * 1.2 * np.abs(points.y).max()
        leverage = model.solution.rank / (model.solution.rank + heights**2)
        if (inside := leverage <= 1.1 * points.x.max()).sum() > 1:
            x, y = leverage[inside], heights[inside]
            layers += [Line(x, y, label="Cook's distance 1", role=Role.ALERT)]
            layers += [Line(x, -y, role=Role.ALERT)]
    response = model.design.response
    axes = (
        Axis("Leverage"),
        Axis(f"Standardized residual{f' of {response.title}' * bool(response.event)}"),
    )
    return Chart("Influence", *axes, (*layers, points), reading)


def observed_shares(model: Model, x: Floats, y: Floats, weights: Floats | None) -> Intervals:
    """The share of yes in groups of rows along x, with Wilson's interval."""
    groups = groups_along(x, weights, min(max(model.rows // 25, 3), 10 + len(x) // 500, 20))
    sizes, shares, z = groups.sums(), groups.means(y), model.critical
    middle = (shares + z**2 / (2 * sizes)) / (1 + z**2 / sizes)
    margin = z * np.sqrt(np.abs(shares * (1 - shares)) / sizes + (z / sizes / 2) ** 2)
    margin /= 1 + z**2 / sizes
    label = "Actual share in a group of rows"
    return Intervals(groups.means(x), shares, middle - margin, middle + margin, label=label)
