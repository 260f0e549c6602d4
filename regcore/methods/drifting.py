"""What the methods that follow a series have in common."""

from abc import ABC
from functools import cached_property
from math import nan

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.families.gaussian import GAUSSIAN
from regcore.methods.fit import Fit, Influence, Timing
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.matrix import Matrix

OWN = 2  # the intercept and the count of periods, with which the matrix starts


class Drifting(Fit, ABC):
    """A row's fitted value is its prediction from the periods before it."""

    family = GAUSSIAN
    has_covariance = drifts = True
    has_sums_of_squares = resists_outliers = drops_drivers = takes_groups = False
    validation = "one period ahead"

    @property
    def timing(self) -> Timing:
        assert self.problem.timing
        return self.problem.timing

    def factorise(self) -> Factorisation:
        factorisation = super().factorise()
        self._centring = factorisation.centring.first(len(self.matrix.columns))
        return factorisation

    def _centred_columns(self, matrix: Matrix, chosen: Ints) -> Floats:
        """And scaled, as [column, row]. They are chosen by their coefficients."""
        blocks = [block[chosen] for _, block in self._centring.blocks(matrix)]
        return np.hstack([np.empty((len(chosen), 0)), *blocks])

    @cached_property
    def residuals(self) -> Floats:
        return self.y - self.linear_predictor

    @cached_property
    def distances(self) -> Floats:
        return np.zeros(self.rows)

    @property
    def r_squared(self) -> float:
        return self._share_of_squares() if np.ptp(self.y) else nan

    @property
    def log_likelihood(self) -> float:
        return nan

    @property
    def loo_residuals(self) -> Floats:
        return self.residuals

    @cached_property
    def influence(self) -> Influence:
        return self._standardized(self.residual_sd)
