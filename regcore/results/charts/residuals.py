"""Residuals against the fitted values, against any column, and by group."""

from math import sqrt

import numpy as np

from regcore.arrays import Bools, Floats, Ints, places_among
from regcore.data.dataset import Column, Kind
from regcore.errors import ModelError
from regcore.results.charts.bins import Groups, groups_along
from regcore.results.charts.chart import (
    Axis,
    Band,
    Chart,
    Intervals,
    Layer,
    Line,
    Points,
    Role,
    Rule,
    Scale,
)
from regcore.results.scale import scale_of
from regcore.stats.model import Model
from regcore.stats.unusual_rows import outliers, swaying_rows

Rows = Ints | slice  # among those that the model uses
EVERY_ROW = slice(None)

_MOST_GROUPS = 24
_MOST_FLAGGED = 200
_FEWEST_TO_AVERAGE = 25  # rows for each point of the running average
_ZERO = Rule(0.0, role=Role.GUIDE)


def flagged_rows(model: Model) -> Bools:
    """The rows that the findings single out: far from the fit, or swaying it."""
    flagged = np.zeros(model.rows, bool)
    flagged[model.once(outliers)[:_MOST_FLAGGED]] = True
    flagged[model.once(swaying_rows)[:_MOST_FLAGGED]] = True
    return flagged


def row_points(model: Model, x: Floats, y: Floats, rows: Rows = EVERY_ROW) -> Points:
    """A point for each of these rows, unless it has an undefined coordinate."""
    numbers, flagged = model.design.row_numbers[rows], model.once(flagged_rows)[rows]
    if not (finite := np.isfinite(x) & np.isfinite(y)).all():
        x, y, numbers, flagged = x[finite], y[finite], numbers[finite], flagged[finite]
    return Points(x, y, numbers, flagged)


def comparable_residuals(model: Model) -> tuple[Floats, Axis]:
    """With weights, each is scaled to the average weight, so that all should scatter alike."""
    label, weights = model.design.response.label, model.design.weights
    if weights is None:
        return model.fit.residuals, Axis(f"Residual of {label}")
    return model.fit.residuals * np.sqrt(weights / weights.mean()), Axis("Weighted residual")


def column_axis(column: Column) -> Axis:
    return Axis(column.name, Scale.DATE if column.kind is Kind.DATE else Scale.NUMBER)


def against_fitted(model: Model) -> Chart:
    if not model.fit.family.is_normal:
        response = model.design.response
        what, axis = "chance" if response.event else response.name, scale_of(response).axis
        rates = response.to_units(model.fit.linear_predictor)
        return _binned(model, f"Residuals against predicted {what}", axis, rates, EVERY_ROW)
    return _scattered(
        model,
        "Residuals against fitted values",
        Axis(f"Fitted {model.design.response.label}"),
        model.fit.fitted,
        EVERY_ROW,
        "Look for an even band around 0. A curve means that a term is missing; a funnel, that "
        "errors grow with the prediction.",
    )


def residual_columns(model: Model) -> list[str]:
    """The columns, in the model or not, that the residuals can be drawn against."""
    design = model.design
    return [
        column.name
        for column in design.known_columns
        if column.name != design.response.name
        and not column.refusal
        and (not column.missing or not np.isnan(column.values[design.used]).all())
        and column.kind is not Kind.EMPTY
    ]


def residuals_against(model: Model, header: str) -> Chart:
    design = model.design
    column = design.dataset.column(header)
    column = design.frame.sources.get(column.name, column)  # as the model read it
    values = column.values[design.used]
    rows: Rows = np.flatnonzero(~np.isnan(values)) if np.isnan(values).any() else EVERY_ROW
    if column.refusal or not len(values[rows]):
        raise ModelError(f'"{column.name}" has no usable values in these rows; choose another.')
    is_grouped = column.name in design.columns and design.is_listed(column.name)
    if is_grouped or column.kind in (Kind.TEXT, Kind.FLAG):
        return _by_group(model, column, values)
    title, axis = f"Residuals against {column.name}", column_axis(column)
    if not model.fit.family.is_normal:
        return _binned(model, title, axis, values[rows], rows)
    reading = f"Look for an even band around 0. A slope or a curve is an effect of {column.name} "
    reading += "that the model misses."
    if column.kind is Kind.DATE:
        reading = (
            "Look for an even band around 0. Waves mean a season that the model misses; a drift, "
            "a trend."
        )
    return _scattered(model, title, axis, values[rows], rows, reading)


def _weights(model: Model, rows: Rows) -> Floats | None:
    return None if model.design.weights is None else model.design.weights[rows]


def _scattered(model: Model, title: str, axis: Axis, x: Floats, rows: Rows, reading: str) -> Chart:
    residuals, residual_axis = comparable_residuals(model)
    layers: list[Layer] = [_ZERO, row_points(model, x, residuals[rows], rows)]
    count = min(len(x) // _FEWEST_TO_AVERAGE, round(len(x) ** (1 / 3)), 30)
    if count >= 4 and len((groups := groups_along(x, None, count)).sums()) > 1:
        averages = groups.means(x), groups.means(residuals[rows])
        layers.append(Line(*averages, label="Local average", role=Role.MODEL))
    return Chart(title, axis, residual_axis, tuple(layers), reading)


def _binned_errors(model: Model, groups: Groups, rows: Rows) -> tuple[Floats, Floats]:
    """Each group's average residual, and how far from 0 chance alone could put it."""
    fit, exposure = model.fit, model.design.exposure
    variances = np.broadcast_to(fit.variances * fit.weights, fit.rows)[rows]
    sizes = groups.sums(None if exposure is None else exposure[rows])
    margins = model.critical * np.sqrt(groups.sums(variances)) / sizes
    return groups.sums(fit.residuals[rows]) / sizes, margins


def _binned_axis(model: Model) -> Axis:
    response = model.design.response
    if response.event:
        return Axis(f"Actual less predicted share of {response.title}", Scale.SHARE)
    return Axis(f"Actual less predicted {response.name}{response.per}")


def _binned(model: Model, title: str, axis: Axis, x: Floats, rows: Rows) -> Chart:
    """The residuals of a yes/no outcome, or of counts, form stripes whatever the fit."""
    groups = groups_along(x, _weights(model, rows), min(max(2, round(sqrt(len(x)) / 2)), 40))
    centres = groups.means(x)
    averages, margins = _binned_errors(model, groups, rows)
    layers = (
        Band(centres, -margins, margins, label="Expected by chance", role=Role.MUTED),
        _ZERO,
        Points(centres, averages, flagged=np.abs(averages) > margins),
    )
    reading = (
        "Each point averages a group of similar rows. Nearly all should lie inside the band; a "
        "run outside it means that a term is missing."
    )
    return Chart(title, axis, _binned_axis(model), layers, reading)


def _by_group(model: Model, column: Column, values: Floats) -> Chart:
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    largest = codes[np.argsort(-counts, kind="stable")[:_MOST_GROUPS]]
    kept = np.array(column.in_order(largest))
    rows = np.flatnonzero(np.isin(values, kept))
    index, places = places_among(values[rows], kept), np.arange(float(len(kept)))
    if not model.fit.family.is_normal:
        averages, margins = _binned_errors(model, Groups(index, _weights(model, rows)), rows)
        layers: list[Layer] = [Intervals(places, averages, averages - margins, averages + margins)]
        residual_axis = _binned_axis(model)
        reading = "Each group's interval should cross 0. If not, the model misjudges that group."
    else:
        residuals, residual_axis = comparable_residuals(model)
        residuals = residuals[rows]
        low, middle, high = np.transpose(
            [np.quantile(residuals[index == i], [0.25, 0.5, 0.75]) for i in range(len(kept))]
        )
        # Multiples of the golden ratio spread points evenly, and the same way every time.
        jitter = 0.5 * (rows * 0.6180339887 % 1 - 0.5)
        layers = [
            row_points(model, index + jitter, residuals, rows),
            Intervals(places, middle, low, high, label="Middle half", role=Role.MODEL),
        ]
        reading = "Every group should be centred on 0, with about the same spread as the others."
    if len(kept) < len(codes):
        reading += f" These are the {len(kept)} largest of {len(codes):,} groups."
    axis = Axis(column.name, Scale.CATEGORY, tuple(map(column.label, kept.tolist())))
    return Chart(f"Residuals by {column.name}", axis, residual_axis, (_ZERO, *layers), reading)
