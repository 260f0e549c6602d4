"""How well a model fits."""

from math import log, nan, sqrt

import numpy as np

from regcore.methods.fit import Fit
from regcore.stats.distributions import chi_square_p_value
from regcore.stats.inference import overall_test
from regcore.stats.model import Model
from regcore.stats.ranking import ranking_of

BALANCED = 0.02  # a gap between the predicted and the actual total that hardly matters


def adjusted_r_squared(fit: Fit) -> float:
    if not fit.family.is_normal or fit.df_residual < 1e-6:
        return nan
    return 1 - (1 - fit.r_squared) * (fit.rows - fit.settings.intercept) / fit.df_residual


def baseline_rmse(fit: Fit) -> float:
    """The leave-one-out error of predicting the average."""
    exposure = 1.0 if fit.problem.exposure is None else fit.problem.exposure
    sizes = np.broadcast_to(fit.weights * exposure, fit.rows)
    errors = fit.y - exposure * float(np.sum(fit.weights * fit.y)) / sizes.sum()
    return sqrt(fit.mean((errors / (1 - sizes * fit.case_share / sizes.sum())) ** 2))


def balance(model: Model) -> float:
    """The total of the fitted rows' predictions, over their actual total."""
    fit, response = model.fit, model.design.response
    predicted = response.to_units(fit.linear_predictor) if response.transform else fit.fitted
    actual = fit.mean(model.design.actual)
    return fit.mean(predicted) / actual if actual > 1e-9 * np.abs(predicted).max() else nan


def overall(model: Model) -> tuple[float, float]:
    """F and its p-value; or only the p-value of the likelihood ratio."""
    if (ratio := model.fit.likelihood_ratio) is None:
        return overall_test(model)[2:]
    df = model.solution.parameters - model.design.options.intercept
    return nan, chi_square_p_value(ratio, df) if df else nan


def information_criteria(fit: Fit) -> tuple[float, float]:
    """AIC and BIC."""
    parameters, misfit = fit.solution.parameters + fit.estimated_shapes, -2 * fit.log_likelihood
    return misfit + 2 * parameters, misfit + log(fit.case_count) * parameters


def fitted_auc(model: Model) -> float:
    fit = model.fit
    return ranking_of(fit.linear_predictor, fit.y, fit.weights).auc if fit.family.has_event else nan
