"""Huber's M-estimate, in which rows far from the fit count for less."""

from functools import cached_property
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.families.gaussian import GAUSSIAN
from regcore.methods.fit import Fit, Influence, Remarks
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.huber import HUBER_LIMIT, huber
from regcore.solvers.least_squares import least_squares
from regcore.solvers.solution import Solution

_CLIPPED_VARIANCE = 0.7101645  # of a standard normal error, once clipped at the limit


class Robust(Fit):
    key, name, label = "robust", "robust (Huber)", "Resist outliers (robust, Huber)"
    family = GAUSSIAN
    options = ("spend", "margin", "price")
    remarks = Remarks(
        fit="R² counts outliers only as far as the fit does, and there is no AIC or BIC.",
        residuals="Studentized residuals and Cook's distance are not defined for this method.",
        drivers="The shares divide R² as the terms divide the variation of the fitted values.",
        effects="Rows far from the fit count for less, so the effects describe the usual rows.",
    )
    has_covariance = resists_outliers = True
    has_sums_of_squares = drops_drivers = takes_groups = False

    def solve(self, factorisation: Factorisation) -> Solution:
        solution, self._scale = huber(least_squares(factorisation), self.matrix, self.y)
        return solution

    @cached_property
    def working_residuals(self) -> Floats:
        limit = HUBER_LIMIT * self._scale / np.sqrt(self.weights)
        return np.clip(self.residuals, -limit, limit)

    @cached_property
    def r_squared(self) -> float:
        centre = self.mean(self.linear_predictor) * self.settings.intercept
        explained = self.mean((self.linear_predictor - centre) ** 2)
        return explained / (explained + self.mean(self.working_residuals**2) / _CLIPPED_VARIANCE)

    @property
    def log_likelihood(self) -> float:
        return nan

    @cached_property
    def loo_residuals(self) -> Floats:
        """By one Newton step."""
        inside = float(np.mean(self.working_residuals == self.residuals)) or nan
        shift = self.working_residuals * self.leverage / self.one_minus_leverage
        return self.residuals + shift / inside

    @cached_property
    def influence(self) -> Influence:
        return self._standardized(self._scale)
