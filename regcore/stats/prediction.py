"""Predictions for new rows, with their intervals."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log, sqrt

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.design.cases import Cases
from regcore.families.transforms import Expectation
from regcore.solvers.matrix import Matrix
from regcore.stats.aliasing import is_determined
from regcore.stats.model import Model
from regcore.stats.recursion import Chain, follow
from regcore.terms.variables import Inputs


def expectation(
    model: Model, linear: Floats, weights: Floats | float = 1.0, errors: Floats | float = 1.0
) -> Expectation:
    family, transform = model.fit.family, model.design.response.transform
    with np.errstate(over="ignore"):
        if transform:
            return transform.expectation(linear, model.smearing, weights, errors)
        mean = family.link.inverse(linear)
        variance = model.fit.dispersion * family.variance(mean)
        # Counted cases are each a whole case, whatever their number.
        return Expectation(
            mean, family.link.slope(linear), variance / (1 if family.counts_cases else weights)
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    """For the usable cases. Figures are on the fitted scale, unless they say otherwise."""

    model: Model
    cases: Cases

    @cached_property
    def weights(self) -> Floats:
        """A case's own where it has one, and otherwise the average, or a count of 1."""
        fit, given = self.model.fit, self.cases.inputs.get(self.model.design.options.weights)
        usual = 1.0 if fit.family.counts_cases else float(np.mean(fit.weights))
        if given is None:
            return np.full(np.count_nonzero(self.cases.usable), usual)
        return np.where(given >= 0 if fit.family.counts_cases else given > 0, given, usual)

    @cached_property
    def _chain(self) -> Chain | None:
        return follow(self.model, self.cases, self.weights) if self.cases.awaited else None

    @property
    def inputs(self) -> Inputs:
        return self._chain.inputs if self._chain else self.cases.inputs

    @property
    def errors(self) -> Floats | float:
        """How many times its own error's variance each case holds."""
        return self._chain.errors if self._chain else 1.0

    @cached_property
    def _matrix(self) -> Matrix:
        return self.model.design.encoding.matrix(self.inputs)

    @cached_property
    def _by_case(self) -> Floats:
        solution, covariance = self.model.solution, self.model.covariance
        linear, std_error, distance = figures = np.empty((3, self._matrix.rows))
        for span, block in solution.basis.coordinates(self._matrix):
            linear[span] = solution.position @ block + solution.y_centre
            distance[span] = np.einsum("ij,ij->j", block, block)
            if covariance.is_classic and not self._chain:
                std_error[span] = np.sqrt(distance[span]) * self.model.fit.sigma
            else:
                gradients = self._chain.gradients[:, span] if self._chain else block
                std_error[span] = np.linalg.norm(covariance.root.T @ gradients, axis=0)
        return figures

    @property
    def linear(self) -> Floats:
        return np.asarray(self._by_case[0])

    @property
    def std_error(self) -> Floats:
        """Of the linear predictor."""
        return np.asarray(self._by_case[1])

    @property
    def distance(self) -> Floats:
        """Comparable with the fit's `distances`."""
        return np.asarray(self._by_case[2])

    @cached_property
    def is_determined(self) -> Bools:
        determined = is_determined(self.model, self._matrix)
        if self._chain:
            determined &= self.model.design.encoding.is_known(self.inputs)
            for rows, sources, _ in self._chain.links:
                determined[rows] &= determined[sources]
        return determined

    def bounds(self) -> Floats:
        """The prediction, and the lower and upper bounds for a single case, in units."""
        fit = self.model.fit
        sd = fit.prediction_sd * np.sqrt(self.errors / self.weights)
        margin = self.model.critical * (np.hypot(sd, self.std_error) if fit.has_covariance else sd)
        ends = np.array([self.linear, self.linear - margin, self.linear + margin])
        return self.model.design.response.to_units(ends)

    def mean_bounds(self) -> Floats:
        """The average of many cases like each one, and its lower and upper bounds, in units."""
        model = self.model
        margin = model.critical * np.hypot(self.std_error, model.smearing.error * self.errors)
        ends = (self.linear + side * margin if side else self.linear for side in (0, -1, 1))
        return np.array([expectation(model, end, self.weights, self.errors).mean for end in ends])

    def total(self, counted: Bools) -> tuple[float, float, float]:
        """The sum of some cases, and its interval. The cases share the coefficients' errors."""
        model, fit = self.model, self.model.fit
        counts = np.where(counted, self.weights if fit.family.counts_cases else 1.0, 0.0)
        expected = expectation(model, self.linear, self.weights, self.errors)
        mean, slopes, variances = (np.where(counted, counts * each, 0.0) for each in expected)
        if self._chain:
            slopes = self._chain.carried_back(slopes)
            onward = (slopes / np.where(expected.slope, expected.slope, np.inf)) ** 2
            variances = np.nan_to_num(expected.variance * onward)
        matrix = self._matrix
        if not (known := np.isfinite(self.linear)).all():  # none of which is counted
            matrix = matrix.take(np.flatnonzero(known))
        gradient = model.solution.basis.weighted_sum(matrix, slopes[known])
        if fit.has_covariance:
            shared = float(np.sum((gradient @ model.covariance.root) ** 2))
        else:  # errors on unseen rows already hold each case's own share of the coefficients'
            own = slopes[known] ** 2 @ self.distance[known]
            shared = fit.dispersion * max(0.0, float(gradient @ gradient - own))
        amount, sd = float(mean.sum()), sqrt(variances.sum() + shared)
        if model.design.response.transform and amount > 0:
            # A positive, skewed sum: the log-normal distribution with this mean and variance.
            spread = sqrt(log(1 + (sd / amount) ** 2))
            low, high = (exp(z * model.critical * spread - spread**2 / 2) for z in (-1, 1))
            return amount, amount * low, amount * high
        least, most = (limit * float(counts.sum()) for limit in fit.family.limits)
        low, high = amount - model.critical * sd, amount + model.critical * sd
        return amount, max(low, least), min(high, most)
