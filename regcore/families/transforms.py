"""An outcome that is fitted as its logarithm or root.

Undoing the function gives a median, where a link gives a mean. Sums and returns need the mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats
from regcore.families.links import Link


class Expectation(NamedTuple):
    """Of one case in the outcome's own units, given its linear predictor."""

    mean: Floats
    slope: Floats  # of the mean, against the linear predictor
    variance: Floats


class Smearing(NamedTuple):
    """What the fitted rows' errors come to in the outcome's units."""

    variance: float  # on the fitted scale, at weight 1
    ratio: float = 1.0  # the mean of actual over predicted
    ratio_variance: float = 0.0  # at weight 1
    error: float = 0.0  # what it adds to a mean's standard error, on the fitted scale
    shift: float = 0.0  # the mean residual, of a fit that aims at the usual row and not the mean


@dataclass(frozen=True)
class Transform(ABC):
    link: Link

    @abstractmethod
    def smearing(self, residuals: Floats, weights: Floats, variance: float) -> Smearing: ...

    @abstractmethod
    def expectation(
        self, linear: Floats, smearing: Smearing, weights: Floats | float, errors: Floats | float
    ) -> Expectation:
        """`errors` is how many cases' errors each holds: more than 1 if it rests on forecasts."""


class Logarithm(Transform):
    """By Duan's smearing factor, which assumes nothing of the errors' shape."""

    def smearing(self, residuals: Floats, weights: Floats, variance: float) -> Smearing:
        with np.errstate(over="ignore"):
            ratios = self.link.inverse(residuals)
        ratio = float(np.average(ratios, weights=weights))
        spread = float(np.mean(weights * (ratios - ratio) ** 2))
        # The factor is estimated too, beyond what the fitted line's error covers.
        to_ln = float(self.link.slope(np.zeros(1))[0])
        excess = spread / (ratio * to_ln) ** 2 - float(np.mean(weights * residuals**2))
        return Smearing(variance, ratio, spread, sqrt(max(0.0, excess) / weights.sum()))

    def expectation(
        self, linear: Floats, smearing: Smearing, weights: Floats | float, errors: Floats | float
    ) -> Expectation:
        ratio = smearing.ratio**errors
        median = self.link.inverse(linear)
        variance = median**2 * smearing.ratio_variance / weights
        return Expectation(median * ratio, self.link.slope(linear) * ratio, variance)


class Root(Transform):
    def smearing(self, residuals: Floats, weights: Floats, variance: float) -> Smearing:
        return Smearing(variance)

    def expectation(
        self, linear: Floats, smearing: Smearing, weights: Floats | float, errors: Floats | float
    ) -> Expectation:
        linear = linear + smearing.shift
        median, own = self.link.inverse(linear), smearing.variance / weights
        variance = 4 * median * own + 2 * own**2
        return Expectation(median + own * errors, self.link.slope(linear), variance)
