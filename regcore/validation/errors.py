"""Errors on unseen rows, in the outcome's own units. Every such figure comes from here."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats
from regcore.design.cases import Cases
from regcore.design.design import Design
from regcore.stats.goodness import baseline_rmse
from regcore.stats.model import Model
from regcore.stats.ranking import ranking_of
from regcore.validation.widening import predictions_for


class Accuracy(NamedTuple):
    rows: int = 0
    rmse: float = nan
    mae: float = nan
    mape: float = nan
    bias: float = nan
    coverage: float = nan
    auc: float = nan


def _in_units(model: Model, residuals: Floats) -> Floats:
    design = model.design
    if design.response.transform is None:
        return residuals
    return design.actual - design.response.to_units(design.y - residuals)


def cross_validated_rmse(model: Model, *, weighted: bool) -> float:
    """NaN if some row cannot be predicted without itself."""
    if weighted and not model.design.response.transform:
        return model.fit.cv_rmse
    squares = _in_units(model, model.fit.loo_residuals) ** 2
    return sqrt(model.fit.mean(squares) if weighted else squares.mean())


def typical_errors(model: Model) -> tuple[float, float]:
    """The model's, and that of guessing the average."""
    fit, actual = model.fit, model.design.actual
    if not (model.design.response.transform or fit.resists_outliers or np.isnan(fit.cv_rmse)):
        return fit.cv_rmse, baseline_rmse(fit)
    # A row that alone determines a coefficient is given the typical residual.
    missed = _in_units(model, np.where(fit.fits_itself, fit.residual_sd, fit.loo_residuals))
    if fit.resists_outliers:  # medians, or the outliers that it sets aside would decide both
        spread = np.abs(actual - np.median(actual))
        return float(np.median(np.abs(missed))), float(np.median(spread))
    return sqrt(fit.mean(missed**2)), sqrt(fit.mean((actual - fit.mean(actual)) ** 2))


def actual_outcomes(design: Design, cases: Cases) -> Floats:
    """Of every case; NaN where it has none."""
    response = design.response
    column = cases.columns.get(response.name)
    return response.actual(column.values) if column else np.full(len(cases), nan)


def has_outcomes(design: Design, cases: Cases) -> bool:
    return not np.isnan(actual_outcomes(design, cases)).all()


def accuracy(model: Model, cases: Cases) -> Accuracy:
    """Over the cases that have both an outcome and a prediction."""
    predictions, actual = (
        predictions_for(model, cases),
        actual_outcomes(model.design, cases)[cases.usable],
    )
    bounds, weights = predictions.bounds(), predictions.weights
    is_scored = predictions.is_determined & ~np.isnan(actual + bounds[0]) & (weights > 0)
    if not is_scored.any():
        return Accuracy()
    (predicted, low, high), actual = bounds[:, is_scored], actual[is_scored]
    errors, weights = predicted - actual, weights[is_scored]

    def mean(values: Floats) -> float:
        return float(np.average(values, weights=weights))

    has_event = bool(model.design.response.event)
    is_inside = np.where(np.isnan(low), nan, (low <= actual) & (actual <= high))
    return Accuracy(
        rows=len(actual),
        rmse=sqrt(mean(errors**2)),
        mae=mean(np.abs(errors)),
        mape=mean(np.abs(errors / actual)) if actual.all() and not has_event else nan,
        bias=mean(errors),
        coverage=float(is_inside.mean()),
        auc=ranking_of(predictions.linear[is_scored], actual, weights).auc if has_event else nan,
    )
