"""How well a model fits."""

from dataclasses import dataclass
from functools import cached_property
from math import log, nan, pi, sqrt

import numpy as np

from regcore.design.options import Method
from regcore.stats.distributions import chi_square_p_value
from regcore.stats.inference import overall_test
from regcore.stats.model import Model

_CLIPPED_VARIANCE = 0.7101645  # of a standard normal error, once clipped at the Huber limit


@dataclass(frozen=True, eq=False)
class Goodness:
    model: Model

    @cached_property
    def r_squared(self) -> float:
        """Uncentred without an intercept; McFadden's if logistic; of clipped rows if robust."""
        model, factorisation = self.model, self.model.fit.factorisation
        if model.is_logistic:
            return 1 - self._log_likelihood / self._null_log_likelihood
        if model.fit.is_perfect:
            return 1.0
        if model.fit.robust_scale > 0:
            centre = model.mean(model.linear) * model.design.options.intercept
            explained = model.mean((model.linear - centre) ** 2)
            noise = model.mean(model.working_residuals**2) / _CLIPPED_VARIANCE
            return explained / (explained + noise)
        total = factorisation.lengths[-1] / factorisation.centring.scale[-1]
        return float(1 - (self.rmse / total) ** 2 * factorisation.total_weight)

    @property
    def adj_r_squared(self) -> float:
        model = self.model
        if model.is_logistic or model.df_residual < 1e-6:
            return nan
        spare = model.rows - model.design.options.intercept
        return 1 - (1 - self.r_squared) * spare / model.df_residual

    @cached_property
    def rmse(self) -> float:
        model = self.model
        if model.method is Method.OLS and model.df_residual:
            return model.fit.sigma * sqrt(model.df_residual / model.fit.factorisation.total_weight)
        return sqrt(model.mean(model.residuals**2))

    @property
    def mae(self) -> float:
        return self.model.mean(np.abs(self.model.residuals))

    @property
    def baseline_rmse(self) -> float:
        model, y = self.model, self.model.design.y
        share = model.weights * model.case_share / model.fit.factorisation.total_weight
        return sqrt(model.mean(((y - model.mean(y)) / (1 - share)) ** 2))

    @property
    def overall(self) -> tuple[float, float]:
        """F and its p-value; for logistic regression, only the likelihood ratio's p-value."""
        model = self.model
        if not model.is_logistic:
            return overall_test(model)[2:]
        ratio = max(0.0, 2 * (self._log_likelihood - self._null_log_likelihood))
        df = model.fit.rank - model.design.options.intercept
        return nan, chi_square_p_value(ratio, df) if df else nan

    @property
    def aic(self) -> float:
        return 2 * self._parameters - 2 * self._log_likelihood

    @property
    def bic(self) -> float:
        return log(self.model.case_count) * self._parameters - 2 * self._log_likelihood

    @property
    def auc(self) -> float:
        """The chance that a yes is ranked above a no, a tie counting half."""
        model, y = self.model, self.model.design.y
        # Rounding makes ties of identical rows, whose last bits can depend on their place.
        ranks = np.unique(np.round(model.linear, 9), return_inverse=True)[1]
        yes, no = np.bincount(ranks, model.weights * y), np.bincount(ranks, model.weights * (1 - y))
        return float(yes @ (np.cumsum(no) - no / 2) / (yes.sum() * no.sum()))

    @property
    def _parameters(self) -> int:
        return self.model.fit.rank + (not self.model.is_logistic)

    @cached_property
    def _log_likelihood(self) -> float:
        model = self.model
        if model.is_logistic:
            losses = np.logaddexp(0, (1 - 2 * model.design.y) * model.linear)
            return -float(np.sum(model.weights * losses))
        if model.method is not Method.OLS or not model.fit.sigma > 0:
            return nan
        log_variance = 2 * log(model.fit.sigma) + log(model.df_residual / model.rows)
        log_weights = float(np.sum(np.log(model.weights)))
        return (log_weights - model.rows * (log(2 * pi) + 1 + log_variance)) / 2

    @property
    def _null_log_likelihood(self) -> float:
        model = self.model
        share = model.mean(model.design.y) if model.design.options.intercept else 0.5
        entropy = share * log(share) + (1 - share) * log(1 - share)
        return model.fit.factorisation.total_weight * entropy
