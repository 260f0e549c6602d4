"""How well a model fits."""

from math import log, nan, sqrt

import numpy as np

from regcore.arrays import Floats
from regcore.methods.fit import Fit
from regcore.stats.distributions import chi_square_p_value
from regcore.stats.inference import overall_test
from regcore.stats.model import Model


def adjusted_r_squared(fit: Fit) -> float:
    if not fit.family.has_dispersion or fit.df_residual < 1e-6:
        return nan
    return 1 - (1 - fit.r_squared) * (fit.rows - fit.settings.intercept) / fit.df_residual


def baseline_rmse(fit: Fit) -> float:
    """The leave-one-out error of predicting the average."""
    share = fit.weights * fit.case_share / fit.solution.factorisation.total_weight
    return sqrt(fit.mean(((fit.y - fit.mean(fit.y)) / (1 - share)) ** 2))


def overall(model: Model) -> tuple[float, float]:
    """F and its p-value; or only the p-value of the likelihood ratio."""
    if (ratio := model.fit.likelihood_ratio) is None:
        return overall_test(model)[2:]
    df = model.solution.rank - model.design.options.intercept
    return nan, chi_square_p_value(ratio, df) if df else nan


def information_criteria(fit: Fit) -> tuple[float, float]:
    """AIC and BIC."""
    parameters, misfit = fit.solution.rank + fit.family.has_dispersion, -2 * fit.log_likelihood
    return misfit + 2 * parameters, misfit + log(fit.case_count) * parameters


def auc(y: Floats, scores: Floats, weights: Floats | float) -> float:
    """The chance that a yes is ranked above a no, a tie counting half."""
    # Rounding makes ties of identical rows, whose last bits can depend on their place.
    ranks = np.unique(np.round(scores, 9), return_inverse=True)[1]
    yes, no = np.bincount(ranks, weights * y), np.bincount(ranks, weights * (1 - y))
    pairs = float(yes.sum() * no.sum())
    return float(yes @ (np.cumsum(no) - no / 2)) / pairs if pairs else nan


def fitted_auc(model: Model) -> float:
    fit = model.fit
    return auc(fit.y, fit.linear_predictor, fit.weights) if fit.family.has_event else nan
