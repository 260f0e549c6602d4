"""Predictions for new rows, with their intervals."""

from math import exp, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.design.cases import Cases
from regcore.solvers.matrix import Matrix
from regcore.solvers.reweighted import probability
from regcore.stats.model import Model
from regcore.stats.redundancy import is_determined


class Predictions(NamedTuple):
    """For the usable cases, on the fitted scale."""

    linear: Floats
    std_error: Floats  # of the mean
    distance: Floats  # comparable with `Model.distances`
    is_determined: Bools


class Expectation(NamedTuple):
    """Of one case in the outcome's own units, given its fitted value."""

    mean: Floats
    slope: Floats  # of the mean, against the fitted value
    variance: Floats


def predict(model: Model, matrix: Matrix) -> Predictions:
    linear, std_error, distance = np.empty((3, matrix.rows))
    is_classic = model.design.options.se.kind == "classic"
    for span, block in model.fit.basis.coordinates(matrix):
        linear[span] = model.fit.position @ block + model.fit.offset
        distance[span] = np.einsum("ij,ij->j", block, block)
        if not is_classic:
            std_error[span] = np.linalg.norm(model.covariance_root.T @ block, axis=0)
    if is_classic:
        std_error = np.sqrt(distance) * (nan if model.method.is_penalised else model.fit.sigma)
    return Predictions(linear, std_error, distance, is_determined(model, matrix))


def to_units(model: Model, linear: Floats) -> Floats:
    return probability(linear) if model.is_logistic else model.design.outcome.to_units(linear)


def case_weights(model: Model, cases: Cases) -> Floats:
    """A new case's own weight where it has one, and otherwise the average, or a count of 1."""
    if model.is_logistic and cases.weights is not None:
        return np.where(cases.weights >= 0, cases.weights, 1.0)
    average = 1.0 if model.is_logistic else float(np.mean(model.weights))
    if cases.weights is None:
        return np.full(int(cases.usable.sum()), average)
    return np.where(cases.weights > 0, cases.weights, average)


def case_sd(model: Model, cases: Cases, predictions: Predictions) -> Floats:
    """The standard deviation of a prediction's error for one new case."""
    scatter = model.prediction_sd / np.sqrt(case_weights(model, cases))
    return scatter if model.method.is_penalised else np.hypot(scatter, predictions.std_error)


def expectation(model: Model, linear: Floats, weights: Floats | float = 1.0) -> Expectation:
    """Undoing a logarithm or a root gives a median; sums and returns need the mean."""
    typical, function = to_units(model, linear), model.design.outcome.factor.function
    if model.is_logistic:
        return Expectation(typical, typical * (1 - typical), typical * (1 - typical))
    variance = np.full(len(linear), model.prediction_sd**2) / weights
    if not function:
        return Expectation(linear, np.ones(len(linear)), variance)
    if function == "sqrt":
        return Expectation(typical + variance, 2 * linear, 4 * typical * variance + 2 * variance**2)
    ratio, spread = model.smearing
    slope = typical * ratio * (log(10) if function == "log10" else 1)
    return Expectation(typical * ratio, slope, typical**2 * spread / weights)


def mean_bounds(model: Model, cases: Cases, predictions: Predictions) -> Floats:
    """The average of many cases like each one, and its lower and upper bounds, in units."""
    error, function = predictions.std_error, model.design.outcome.factor.function
    if function in ("ln", "log10"):
        # The smearing factor is estimated too, beyond what the fitted line's error covers.
        (ratio, spread), to_ln = model.smearing, log(10) if function == "log10" else 1
        excess = spread / (ratio * to_ln) ** 2 - np.mean(model.weights * model.residuals**2)
        error = np.hypot(error, sqrt(max(0.0, excess) / model.fit.factorisation.total_weight))
    linears = (predictions.linear + side * model.critical * error for side in (-1, 1))
    weights = case_weights(model, cases)
    return np.array([expectation(model, at, weights).mean for at in (predictions.linear, *linears)])


def total(model: Model, cases: Cases, predictions: Predictions) -> tuple[float, float, float]:
    """The sum of the cases, and its interval. The cases share the coefficients' errors."""
    weights = case_weights(model, cases)
    expected = expectation(model, predictions.linear, weights)
    if model.is_logistic:  # whose weights count cases
        expected = Expectation(*(weights * each for each in expected))
    gradient = model.fit.basis.weighted_sum(
        model.design.encoding.matrix(cases.inputs), expected.slope
    )
    if model.method.is_penalised:
        # Cross-validated errors already hold each case's own share of the coefficients' errors.
        own = expected.slope**2 @ predictions.distance
        shared = model.prediction_sd**2 * max(0.0, float(gradient @ gradient - own))
    else:
        shared = np.sum((gradient @ model.covariance_root) ** 2)
    amount, sd = float(expected.mean.sum()), sqrt(expected.variance.sum() + shared)
    if model.design.outcome.factor.function and amount > 0:
        # A positive, skewed sum: the log-normal distribution with this mean and variance.
        spread = sqrt(log(1 + (sd / amount) ** 2))
        low, high = (
            amount * exp(z * spread - spread**2 / 2) for z in (-model.critical, model.critical)
        )
        return amount, low, high
    low, high = amount - model.critical * sd, amount + model.critical * sd
    if model.is_logistic:
        return amount, max(low, 0.0), min(high, float(weights.sum()))
    return amount, low, high
