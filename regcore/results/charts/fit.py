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
    Scale,
)
from regcore.results.charts.residuals import comparable_residuals, row_points
from regcore.stats.model import Model
from regcore.steps import step_near


def _diagonal(low: float, high: float, label: str) -> Line:
    return Line(np.array([low, high]), np.array([low, high]), label=label, role=Role.GUIDE)


def actual_against_predicted(model: Model) -> Chart:
    name = model.design.response.name
    points = row_points(
        model, model.design.response.to_units(model.fit.linear_predictor), model.design.actual
    )
    return Chart(
        "Actual against predicted",
        Axis(f"Predicted {name}"),
        Axis(f"Actual {name}"),
        (_diagonal(points.x.min(), points.x.max(), "Perfect prediction"), points),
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
            _diagonal(expected[0], expected[-1], "Normal errors"),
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
    axes = Axis("Leverage"), Axis("Standardized residual")
    return Chart("Influence", *axes, (*layers, points), reading)


def observed_shares(model: Model, x: Floats) -> Intervals:
    """The share of yes in groups of rows along x, with Wilson's interval."""
    groups = groups_along(
        x, model.design.weights, min(max(model.rows // 25, 3), 10 + len(x) // 500, 20)
    )
    sizes, shares, z = groups.sums(), groups.means(model.design.y), model.critical
    middle = (shares + z**2 / (2 * sizes)) / (1 + z**2 / sizes)
    margin = z * np.sqrt(np.abs(shares * (1 - shares)) / sizes + (z / sizes / 2) ** 2)
    margin /= 1 + z**2 / sizes
    label = "Actual share in a group of rows"
    return Intervals(groups.means(x), shares, middle - margin, middle + margin, label=label)


def calibration(model: Model) -> Chart:
    observed = observed_shares(model, model.fit.fitted)
    return Chart(
        "Actual against predicted chance",
        Axis("Predicted chance", Scale.SHARE),
        Axis(f'Share that are "{model.design.response.event}"', Scale.SHARE),
        (_diagonal(0.0, observed.positions.max(), "Perfect prediction"), observed),
        "Rows are grouped by their predicted chance. Where the intervals cross the line, the "
        "chances can be taken at face value.",
    )


def gains(model: Model) -> Chart:
    order = np.argsort(-model.fit.linear_predictor)
    weights = np.broadcast_to(model.fit.weights, model.rows)[order]
    # Rows with the same prediction cannot be ranked, so they enter together.
    ends = np.flatnonzero(np.diff(model.fit.linear_predictor[order], append=-np.inf) < -1e-12)
    ends = ends[np.unique(np.linspace(0, len(ends) - 1, 300).astype(np.intp))]
    picked, found = (
        np.concatenate([[0.0], np.cumsum(amounts)[ends] / amounts.sum()])
        for amounts in (weights, weights * model.design.y[order])
    )
    event = model.design.response.event
    return Chart(
        "How well the model ranks cases",
        Axis("Share of rows, from the highest predicted chance down", Scale.SHARE),
        Axis(f'Share of "{event}" found', Scale.SHARE),
        (_diagonal(0.0, 1.0, "Guessing"), Line(picked, found, label="The model", role=Role.MODEL)),
        f"The fifth of the rows with the highest chances holds {np.interp(0.2, picked, found):.0%} "
        f'of those that are "{event}". The faster the curve rises, the better.',
    )
