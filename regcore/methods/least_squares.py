"""Ordinary least squares, as LINEST has it."""

from functools import cached_property
from math import nan, sqrt

import numpy as np

from regcore.arrays import Floats
from regcore.families.gaussian import GAUSSIAN
from regcore.methods.fit import Fit, Influence, Remarks
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.least_squares import least_squares
from regcore.solvers.many import least_squares_many
from regcore.solvers.solution import Solution


class LeastSquares(Fit):
    key, name, label = "ols", "least squares", "Standard (least squares)"
    family = GAUSSIAN
    options = ("se", "spend", "margin", "price")
    remarks = Remarks()
    has_covariance = has_sums_of_squares = takes_groups = True
    resists_outliers = drops_drivers = False
    solve_many = staticmethod(least_squares_many)

    def solve(self, factorisation: Factorisation) -> Solution:
        return least_squares(factorisation)

    # The solver knows the residuals' length exactly, so these need no pass over the rows.

    @cached_property
    def residual_sd(self) -> float:
        return self.solution.sigma

    @cached_property
    def deviance(self) -> float:
        return self.sigma * self.sigma * self.df_residual if self.df_residual else 0.0

    @cached_property
    def rmse(self) -> float:
        total_weight = self.solution.factorisation.total_weight
        return self.sigma * sqrt(self.df_residual / total_weight) if self.df_residual else 0.0

    @property
    def explained(self) -> Factorisation:
        return self.solution.factorisation

    @property
    def r_squared(self) -> float:
        return self._share_of_squares()

    @property
    def log_likelihood(self) -> float:
        zeros = np.zeros(self.rows)
        return (
            self.family.log_likelihood(self.residuals, zeros, self.weights)
            if self.sigma > 0
            else nan
        )

    @cached_property
    def loo_residuals(self) -> Floats:
        return self.residuals / self.one_minus_leverage

    @cached_property
    def influence(self) -> Influence:
        standardized, undefined, _ = self._standardized(self.sigma)
        df = self.df_residual
        # The floor is reached when the other rows fit exactly.
        others = np.maximum(df - standardized**2, 1e-15)
        studentized = standardized * np.sqrt((df - 1) / others) if df > 1 else undefined
        return Influence(standardized, studentized, self._cooks_distance(standardized))
