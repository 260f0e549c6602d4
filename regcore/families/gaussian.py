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

    def log_likelihood(self, deviance: float, weights: Floats | float, rows: int) -> float:
        if not deviance > 0:
            return nan
        log_weights = float(np.sum(np.log(weights)))
        return (log_weights - rows * (log(2 * pi) + 1 + log(deviance) - log(rows))) / 2


GAUSSIAN = _Gaussian(
    link=IDENTITY,
    linear_name="",
    has_event=False,
    has_dispersion=True,
    is_normal=True,
    counts_cases=False,
    limits=(-inf, inf),
)
