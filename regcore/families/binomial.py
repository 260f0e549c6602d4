"""Yes or no, coded as 1 or 0."""

import numpy as np

from regcore.arrays import Array, Floats
from regcore.families.family import Family
from regcore.families.gaussian import GAUSSIAN
from regcore.families.links import LOGIT


class _Binomial(Family):
    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        return -2 * np.log(LOGIT.inverse((2 * y - 1) * linear))

    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        # The chance of the other outcome keeps its digits, where y less the chance would not.
        signs = 2 * y - 1
        miss = LOGIT.inverse(-signs * linear)
        return miss * (1 - miss), miss * signs

    def escapes(self, y: Floats) -> Array:
        return (2 * y - 1).astype(np.int8)

    def information(self, linear: Floats) -> Floats:
        return LOGIT.slope(linear)

    def log_likelihood(self, y: Floats, linear: Floats, weights: Floats | float) -> float:
        return -float(np.sum(weights * self.deviance(y, linear))) / 2

    def bounds(self, mean: Floats, variance: Floats, level: float, critical: float) -> Floats:
        return np.maximum(GAUSSIAN.bounds(mean, variance, level, critical), 0.0)


BINOMIAL = _Binomial(
    link=LOGIT,
    linear_name="log-odds",
    is_canonical=True,
    has_event=True,
    has_dispersion=False,
    is_normal=False,
    counts_cases=True,
    weights_add_up=True,
    exposure_power=0.0,
    limits=(0.0, 1.0),
    takes_zero=True,
)
