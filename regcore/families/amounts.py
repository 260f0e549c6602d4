"""Skewed amounts, such as the cost of claims: gamma, and Tweedie where many are 0."""

from dataclasses import dataclass
from math import inf, nan

import numpy as np

from regcore.arrays import Array, Floats
from regcore.families.family import Family
from regcore.families.links import LOG


def times_log_ratio(y: Floats, linear: Floats) -> Floats:
    """y ln(y / mean), which is 0 where y is."""
    return y * (np.log(np.maximum(y, 1e-300)) - linear)


def gamma_quantiles(mean: Floats, variance: Floats, shares: Floats) -> Floats:
    from scipy.special import gammaincinv

    with np.errstate(all="ignore"):
        quantiles = gammaincinv(mean**2 / variance, shares) * variance / mean
    return np.where((variance == 0) | (mean == 0), mean, quantiles)


@dataclass(frozen=True, kw_only=True, eq=False)
class Amounts(Family):
    """The variance goes with a power of the mean: between 1 and 2, or 2 for gamma."""

    power: float

    def variance(self, mean: Floats) -> Floats:
        return mean**self.power

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        p, ratio = self.power, y * np.exp(-linear)
        if p == 2:
            half: Floats = ratio - 1 - (np.log(y) - linear)
        else:
            half = ratio ** (2 - p) / ((1 - p) * (2 - p)) - ratio / (1 - p) + 1 / (2 - p)
            half *= np.exp((2 - p) * linear)
        return 2 * half

    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        p = self.power
        expected, actual = np.exp((2 - p) * linear), y * np.exp((1 - p) * linear)
        return (2 - p) * expected + (p - 1) * actual, actual - expected

    def escapes(self, y: Floats) -> Array:
        return -(y == 0).astype(np.int8)

    def log_likelihood(self, y: Floats, linear: Floats, weights: Floats | float) -> float:
        """As R has it for gamma, with the dispersion taken from the deviance."""
        from scipy.special import gammaln

        weights = np.broadcast_to(weights, len(y))
        if self.power != 2 or not (deviance := float(weights @ self.deviance(y, linear))) > 0:
            return nan
        shape, ratio = weights.sum() / deviance, y * np.exp(-linear)
        return float(
            weights @ (shape * (np.log(shape * ratio) - ratio) - np.log(y) - gammaln(shape))
        )

    def bounds(self, mean: Floats, variance: Floats, level: float, critical: float) -> Floats:
        """The chance of 0 is exact, and the rest is the gamma distribution with its moments."""
        tails = np.array([[(1 - level) / 2], [(1 + level) / 2]])
        with np.errstate(all="ignore"):
            some = -np.expm1(-(mean**2) / ((2 - self.power) * variance))  # the chance of more
            spread = np.maximum((variance + mean**2) / some - (mean / some) ** 2, 0.0)
            shares = np.maximum(1 - (1 - tails) / some, 0.0)
            return np.where(mean == 0, 0.0, gamma_quantiles(mean / some, spread, shares))


def amounts(power: float) -> Amounts:
    return Amounts(
        power=power,
        link=LOG,
        linear_name="logarithm",
        is_canonical=False,
        has_event=False,
        has_dispersion=True,
        is_normal=False,
        counts_cases=False,
        weights_add_up=True,
        exposure_power=power - 1,
        limits=(0.0, inf),
        takes_zero=power < 2,
    )
