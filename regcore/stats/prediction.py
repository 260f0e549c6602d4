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

_LARGEST = 1e100  # of a prediction whose variance can still be calculated


def expectation(
    model: Model,
    linear: Floats,
    weights: Floats | float = 1.0,
    errors: Floats | float = 1.0,
    exposure: Floats | float = 1.0,
) -> Expectation:
    """Of a row's outcome, which is an average over its weight."""
    family, transform = model.fit.family, model.design.response.transform
    with np.errstate(over="ignore", invalid="ignore"):
        if transform:
            return transform.expectation(linear, model.smearing, weights, errors)
        mean = (family.link.inverse(linear) + model.smearing.shift) * exposure
        precision = np.maximum(weights * np.power(exposure, family.exposure_power), 1e-300)
        variance = model.fit.dispersion * family.variance(mean) / precision
        return Expectation(mean, family.link.slope(linear) * exposure, variance)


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
        return np.where(given >= 0 if fit.family.weights_add_up else given > 0, given, usual)

    @cached_property
    def exposure(self) -> Floats | float:
        """1 where none is given, so that the prediction is the rate."""
        given = self.cases.inputs.get(self.model.design.options.exposure)
        return 1.0 if given is None else np.nan_to_num(given, nan=1.0)

    @cached_property
    def _chain(self) -> Chain | None:
        return follow(self.model, self.cases, self.weights) if self.cases.awaited else None

    @cached_property
    def widening(self) -> Floats | float:
        """Of each case's intervals."""
        return 1.0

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
    def linear(self) -> Floats:
        return self.model.solution.linear_predictor(self._matrix)

    @cached_property
    def _of_levels(self) -> Floats | float:
        return self.model.solution.level_variances(self._matrix)

    @cached_property
    @np.errstate(over="ignore", invalid="ignore")
    def distance(self) -> Floats:
        """Comparable with the fit's `distances`."""
        return self.model.solution.basis.over(self._matrix).squares() + self._of_levels

    @cached_property
    def std_error(self) -> Floats:
        """Of the linear predictor."""
        covariance, sigma = self.model.covariance, self.model.fit.sigma
        if covariance.is_classic and not self._chain:
            return np.sqrt(self.distance) * sigma
        root = covariance.root / (sigma or 1.0)  # so that no square overflows
        if self._chain:
            squares = np.sum((root.T @ self._chain.gradients) ** 2, axis=0)
        else:
            squares = self.model.solution.basis.over(self._matrix).squares(root)
        errors: Floats = np.sqrt(squares + self._of_levels) * sigma
        return errors

    @cached_property
    def is_unbounded(self) -> Bools:
        return self.model.solution.is_unbounded(self._matrix)

    @cached_property
    def is_too_large(self) -> Bools:
        return (
            ~(self.prediction < _LARGEST)
            & self.model.design.response.link.is_curved
            & ~np.isnan(self.linear)
        )

    @cached_property
    def is_determined(self) -> Bools:
        determined = is_determined(self.model, self._matrix)
        if not self.model.fit.family.has_event:  # a price of 0 is no price, where a chance may be
            determined &= ~self.is_unbounded
        determined &= ~self.is_too_large
        if self._chain:
            determined &= self.model.design.encoding.is_known(self.inputs)
            for rows, sources, _ in self._chain.links:
                determined[rows] &= determined[sources]
        return determined

    def _expected(self, linear: Floats) -> Expectation:
        return expectation(self.model, linear, self.weights, self.errors, self.exposure)

    @property
    def prediction(self) -> Floats:
        """In units."""
        return self.model.design.response.to_units(self.linear) * self.exposure

    @np.errstate(over="ignore", invalid="ignore")
    def bounds(self) -> Floats:
        """The prediction, and the lower and upper bounds for a single case, in units."""
        model, fit = self.model, self.model.fit
        if fit.family.is_normal:
            sd = fit.prediction_sd * np.sqrt(self.errors / self.weights)
            margin = model.critical * (np.hypot(sd, self.std_error) if fit.has_covariance else sd)
            margin *= self.widening
            ends = model.design.response.to_units(
                np.array([self.linear - margin, self.linear + margin])
            )
        elif fit.family.has_event:
            ends = np.full((2, len(self.linear)), np.nan)
        else:
            mean, slope, variance = self._expected(self.linear)
            variance = variance * self.errors + (slope * self.std_error) ** 2
            sizes = np.where(self.weights > 0, self.weights, np.nan)  # counts are whole in total
            level = model.design.options.level
            ends = (
                fit.family.bounds(mean * sizes, variance * sizes**2, level, model.critical) / sizes
            )
        return np.array([self.prediction, *ends])

    @np.errstate(over="ignore", invalid="ignore")
    def mean_bounds(self) -> Floats:
        """The average of many cases like each one, and its lower and upper bounds, in units."""
        model = self.model
        margin = model.critical * np.hypot(self.std_error, model.smearing.error * self.errors)
        margin *= self.widening
        margin[self.is_unbounded] = np.nan
        ends = (self.linear + side * margin if side else self.linear for side in (0, -1, 1))
        return np.array([self._expected(end).mean for end in ends])

    def total(self, counted: Bools) -> tuple[float, float, float]:
        """The sum of some cases, and its interval. The cases share the coefficients' errors."""
        model, fit = self.model, self.model.fit
        counts = np.where(counted, self.weights if fit.family.weights_add_up else 1.0, 0.0)
        expected = self._expected(self.linear)
        mean, slopes = (np.where(counted, counts * each, 0.0) for each in expected[:2])
        if self._chain:
            slopes = self._chain.carried_back(slopes)
            counts = np.nan_to_num(slopes / np.where(expected.slope, expected.slope, np.inf))
        variances = np.where(counts, expected.variance, 0.0) * counts**2
        matrix = self._matrix
        if not (known := np.isfinite(self.linear)).all():  # none of which is counted
            matrix = matrix.take(np.flatnonzero(known))
        gradient = model.solution.gradient(matrix, slopes[known])
        if fit.has_covariance:
            shared = model.std_error_of(gradient) ** 2
        else:  # errors on unseen rows already hold each case's own share of the coefficients'
            own = slopes[known] ** 2 @ self.distance[known]
            shared = fit.dispersion * max(0.0, float(gradient @ gradient - own))
        if model.smearing.shift:
            shared += (model.smearing.error * slopes.sum()) ** 2
        amount, variance = float(mean.sum()), float(variances.sum() + shared)
        if model.design.response.transform and amount > 0:
            # A positive, skewed sum: the log-normal distribution with this mean and variance.
            spread = sqrt(log(1 + variance / amount**2))
            low, high = (exp(z * model.critical * spread - spread**2 / 2) for z in (-1, 1))
            return amount, amount * low, amount * high
        level, most = model.design.options.level, fit.family.limits[1] * float(counts.sum())
        ends = fit.family.bounds(np.array([amount]), np.array([variance]), level, model.critical)
        return amount, float(ends[0, 0]), min(float(ends[1, 0]), most)
