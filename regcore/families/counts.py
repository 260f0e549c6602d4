"""Counts, such as claims: Poisson, and negative binomial where they scatter more."""

from dataclasses import dataclass, replace
from math import inf, nan

import numpy as np

from regcore.arrays import Array, Floats
from regcore.families.amounts import gamma_quantiles, times_log_ratio
from regcore.families.family import Family
from regcore.families.links import LOG

_LARGEST_THETA = 1e7  # beyond which it is Poisson's, to the last digit that matters


@dataclass(frozen=True, kw_only=True, eq=False)
class Counts(Family):
    """The variance is mean + mean² / theta."""

    theta: float

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 + mean / self.theta)

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        mean = np.exp(linear)
        excess: Floats = y - mean
        if self.theta < inf:
            excess = (y + self.theta) * np.log1p(excess / (mean + self.theta))
        return 2 * (times_log_ratio(y, linear) - excess)

    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        mean = np.exp(linear)
        if self.theta == inf:
            return mean, y - mean
        damping = 1 / (1 + mean / self.theta)
        return mean * (1 + y / self.theta) * damping**2, (y - mean) * damping

    def escapes(self, y: Floats) -> Array:
        return -(y == 0).astype(np.int8)

    def log_likelihood(self, y: Floats, linear: Floats, weights: Floats | float) -> float:
        from scipy.special import gammaln

        if (y % 1).any():
            return nan
        mean, theta = np.exp(linear), self.theta
        each = y * linear - gammaln(y + 1) - mean
        if theta < inf:
            each += mean + gammaln(y + theta) - gammaln(theta) - y * np.log(theta)
            each -= (y + theta) * np.log1p(mean / theta)
        return float(np.sum(weights * each))

    def bounds(self, mean: Floats, variance: Floats, level: float, critical: float) -> Floats:
        """Whole numbers, from the negative binomial distribution with this mean and variance."""
        tails = np.array([[(1 - level) / 2], [(1 + level) / 2]])
        rough = gamma_quantiles(mean, variance, tails)
        # One that scatters less than a count can, or that is huge, is as good as continuous.
        rows = np.flatnonzero((variance >= mean * (1 - 1e-9)) & (mean > 0) & (variance < 1e10))
        for bounds, [tail] in zip(rough, tails, strict=True):
            bounds[rows] = _quantiles(mean[rows], variance[rows], tail, np.floor(bounds[rows]))
        return rough

    def fitted_to(self, y: Floats, mean: Floats, weights: Floats | float) -> Counts:
        """With the theta that makes these counts likeliest, by Newton's method on its logarithm."""
        from scipy.special import psi, zeta

        weights = np.broadcast_to(weights, len(y))
        if (excess := float(weights @ ((y - mean) ** 2 - y))) <= 0:
            return POISSON
        counts, index = np.unique(y, return_inverse=True)
        masses = np.bincount(index, weights)
        theta = self.theta if self.theta < inf else float(weights @ mean**2) / excess
        for _ in range(100):
            room = theta + mean
            slope = masses @ (psi(counts + theta) - psi(theta))
            slope += weights @ ((mean - y) / room - np.log1p(mean / theta))
            bend = masses @ (zeta(2, counts + theta) - zeta(2, theta))
            bend += weights @ (mean / (theta * room) - (mean - y) / room**2)
            curvature = theta * bend + slope
            step = float(np.clip(-slope / curvature, -1, 1) if curvature < 0 else np.sign(slope))
            if (theta := theta * float(np.exp(step))) > _LARGEST_THETA:
                return POISSON
            if abs(step) < 1e-9:
                break
        return replace(self, theta=theta, is_canonical=False)


def _quantiles(mean: Floats, variance: Floats, share: float, guess: Floats) -> Floats:
    """The least count that at least this share of cases does not exceed."""
    from scipy.special import betainc

    size = mean / np.maximum(variance / mean - 1, 1e-7)
    chance = size / (size + mean)
    for step, looks_at in ((1, 0), (-1, -1)):
        rows = np.flatnonzero(guess + looks_at >= 0)
        while len(rows):
            is_enough = betainc(size[rows], guess[rows] + looks_at + 1, chance[rows]) >= share
            rows = rows[is_enough == (step < 0)]
            guess[rows] += step
            rows = rows[guess[rows] + looks_at >= 0]
    return guess


POISSON = Counts(
    theta=inf,
    link=LOG,
    linear_name="logarithm",
    is_canonical=True,
    has_event=False,
    has_dispersion=False,
    is_normal=False,
    counts_cases=False,
    weights_add_up=True,
    exposure_power=0.0,
    limits=(0.0, inf),
    takes_zero=True,
)
