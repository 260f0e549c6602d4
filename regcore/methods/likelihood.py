"""What the methods that maximise a family's likelihood by reweighting share."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from regcore.arrays import Floats
from regcore.methods.fit import Fit, Influence
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.least_squares import least_squares
from regcore.solvers.reweighted import maximum_likelihood
from regcore.solvers.solution import Solution


class MaximumLikelihood(Fit):
    has_covariance = True
    has_sums_of_squares = resists_outliers = drops_drivers = False

    @abstractmethod
    def guess(self, line: Solution) -> Floats:
        """Where to start, in the coordinates of the least-squares fit."""

    @property
    @abstractmethod
    def null_deviance(self) -> float:
        """With no drivers."""

    def solve(self, factorisation: Factorisation) -> Solution:
        line = least_squares(factorisation)
        return maximum_likelihood(self.family, line, self.guess(line), self.matrix, self.y)

    @cached_property
    def _newton_terms(self) -> tuple[Floats, Floats]:
        information, scores = self.family.newton_terms(self.y, self.linear_predictor)
        return np.maximum(information, 1e-12), scores

    @cached_property
    def working_weights(self) -> Floats:
        return self.weights * self._newton_terms[0]

    @cached_property
    def working_residuals(self) -> Floats:
        information, scores = self._newton_terms
        return scores / information

    @property
    def r_squared(self) -> float:
        return 1 - self.deviance / self.null_deviance

    @property
    def log_likelihood(self) -> float:
        return self.family.log_likelihood(self.deviance, self.weights, self.rows)

    @property
    def likelihood_ratio(self) -> float:
        return max(0.0, self.null_deviance - self.deviance)

    @cached_property
    def loo_residuals(self) -> Floats:
        """By one Newton step, for one of a row's cases."""
        leverage = self.leverage * self.case_share
        shift = self.working_residuals * leverage / np.where(leverage < 1, 1 - leverage, np.nan)
        return self.y - self.family.link.inverse(self.linear_predictor - shift)

    @cached_property
    def influence(self) -> Influence:
        pearson = self.working_residuals * np.sqrt(self.working_weights)
        deviance = self.weights * self.family.deviance(self.y, self.linear_predictor)
        standardized = pearson / np.sqrt(self.one_minus_leverage)
        studentized = np.sign(pearson) * np.sqrt(deviance + self.leverage * standardized**2)
        return Influence(standardized, studentized, self._cooks_distance(standardized))
