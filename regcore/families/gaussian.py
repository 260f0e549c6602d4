"""Amounts that scatter evenly about a straight line."""

from math import inf, log, nan, pi

import numpy as np

from regcore.arrays import Array, Floats
from regcore.families.family import Family
from regcore.families.links import IDENTITY


class _Gaussian(Family):
    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        return np.square(y - linear)

    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        return np.ones_like(y), y - linear

    def escapes(self, y: Floats) -> Array:
        return np.zeros(len(y), np.int8)

    def log_likelihood(self, y: Floats, linear: Floats, weights: Floats | float) -> float:
        size = float(np.abs(y - linear).max())  # so that no square overflows
        if not size > 0:
            return nan
        variance = float(np.mean(weights * ((y - linear) / size) ** 2))
        log_weights = float(np.sum(np.log(weights)))
        return (log_weights - len(y) * (log(2 * pi * variance) + 2 * log(size) + 1)) / 2

    def bounds(self, mean: Floats, variance: Floats, level: float, critical: float) -> Floats:
        return mean + np.outer([-critical, critical], np.sqrt(variance))


GAUSSIAN = _Gaussian(
    link=IDENTITY,
    linear_name="",
    is_canonical=True,
    has_event=False,
    has_dispersion=True,
    is_normal=True,
    counts_cases=False,
    weights_add_up=False,
    exposure_power=0.0,
    limits=(-inf, inf),
    takes_zero=True,
)
