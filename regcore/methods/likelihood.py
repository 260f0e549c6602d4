"""What the methods that maximise a family's likelihood by reweighting share."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.methods.fit import Fit, Influence
from regcore.solvers.factorisation import Factorisation, factorise
from regcore.solvers.least_squares import rough_least_squares
from regcore.solvers.likelihood import Likelihood, maximum_likelihood
from regcore.solvers.solution import Solution


class MaximumLikelihood(Fit):
    has_covariance = takes_groups = True
    has_sums_of_squares = resists_outliers = drops_drivers = False

    @abstractmethod
    def guess(self, line: Solution) -> Floats:
        """At each row's linear predictor, from the least-squares fit."""

    @property
    def likelihood(self) -> Likelihood:
        exposure, weights = self.problem.exposure, self.problem.weights
        if exposure is not None and self.family.exposure_power:
            weights = self.weights * exposure**self.family.exposure_power
        return Likelihood(self.family, self.matrix, self.y, weights, self.offset)

    def factorise(self) -> Factorisation:
        """Of the rate, if there is an exposure."""
        exposure, intercept = self.problem.exposure, self.settings.intercept
        if exposure is None:
            return super().factorise()
        return factorise(
            self.matrix, self.y / exposure, self.weights * exposure, intercept=intercept
        )

    def solve(self, factorisation: Factorisation) -> Solution:
        line, start = rough_least_squares(factorisation), self.problem.start
        return self.maximise(line, self.guess(line) if start is None else start)

    def maximise(self, line: Solution, start: Floats) -> Solution:
        return maximum_likelihood(self.likelihood, line, start)

    @cached_property
    def _precisions(self) -> Floats | float:
        weights = self.likelihood.weights
        return 1.0 if weights is None else weights

    @cached_property
    def working_weights(self) -> Floats:
        return self._precisions * self._information

    @cached_property
    def _information(self) -> Floats:
        return np.maximum(self.family.information(self.full_predictor), 1e-12)

    @cached_property
    def working_residuals(self) -> Floats:
        return self.family.newton_terms(self.y, self.full_predictor)[1] / self._information

    @cached_property
    def is_certain(self) -> Bools:
        if not self.solution.is_separated:
            return super().is_certain
        return self.solution.is_unbounded(self.matrix) & (self.likelihood.escapes != 0)

    @cached_property
    def df_of_scatter(self) -> float:
        """Without the rows that are certain, and the coefficients that only they have."""
        if not self.solution.is_separated:
            return self.df_residual
        cases = float(np.sum(~self.is_certain / self.case_share))
        return max(cases - round(self.leverage.sum()), 0.0)

    @cached_property
    def pearson_dispersion(self) -> float:
        squares = float(self.working_weights @ self.working_residuals**2)
        return squares / self.df_of_scatter if self.df_of_scatter else np.nan

    @property
    def dispersion(self) -> float:
        return self.pearson_dispersion if self.family.has_dispersion else 1.0

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.dispersion))

    @property
    def variances(self) -> Floats:
        return self.dispersion * self.family.variance(self.fitted) / self._precisions

    @cached_property
    def deviance(self) -> float:
        return self.likelihood.deviance(self.linear_predictor)

    @cached_property
    def null_deviance(self) -> float:
        """With no drivers."""
        likelihood, level = self.likelihood, np.zeros(self.rows)
        if self.settings.intercept:
            level += np.median(self.linear_predictor[:: self.rows // 1000 | 1])
            for _ in range(100):
                curvature, scores = likelihood.newton_terms(level)
                level += (step := np.clip(scores.sum() / max(curvature.sum(), 1e-200), -1, 1))
                if abs(step) < 1e-6:
                    break
        return likelihood.deviance(level)

    @property
    def r_squared(self) -> float:
        return 1 - self.deviance / self.null_deviance if self.null_deviance else np.nan

    @property
    def log_likelihood(self) -> float:
        return self.family.log_likelihood(self.y, self.full_predictor, self._precisions)

    @property
    def likelihood_ratio(self) -> float:
        return max(0.0, self.null_deviance - self.deviance) / (self.dispersion or np.nan)

    @cached_property
    def loo_residuals(self) -> Floats:
        """By one Newton step, for one of a row's cases."""
        leverage = self.leverage * self.case_share
        shift = self.working_residuals * leverage / np.where(leverage < 1, 1 - leverage, np.nan)
        return self.y - self.family.link.inverse(self.full_predictor - np.maximum(shift, -50))

    @cached_property
    def influence(self) -> Influence:
        dispersion = self.dispersion or np.nan
        pearson = self.working_residuals * np.sqrt(self.working_weights / dispersion)
        deviance = self._precisions * self.family.deviance(self.y, self.full_predictor) / dispersion
        standardized = pearson / np.sqrt(self.one_minus_leverage)
        squares = np.maximum(deviance, 0) + self.leverage * standardized**2
        studentized = np.sign(pearson) * np.sqrt(squares)
        return Influence(standardized, studentized, self._cooks_distance(standardized))
