"""The fit table, and the accuracy of forecasts whose outcomes are known."""

from collections.abc import Iterator
from math import isnan, nan

import numpy as np

from regcore.design.cases import Cases
from regcore.results import fields
from regcore.results.reasons import why_no_tests
from regcore.results.table import Field, Shows, Table
from regcore.stats import goodness
from regcore.stats.model import Model
from regcore.validation.errors import accuracy, actual_outcomes
from regcore.validation.unseen import discrimination
from regcore.wording import count

# fmt: off
_FIT = (
    fields.METHOD,
    Field("outcome", "Outcome", Shows.TEXT, "What the model explains."),
    Field("rows_read", "Rows read", Shows.COUNT, "The rows of the table, with any left out."),
    fields.ROWS_USED,
    fields.R_SQUARED,
    Field("adj_r_squared", "Adjusted R²", Shows.SHARE,
          "R², less what this many drivers would explain by chance."),
    Field("residual_sd", "Residual SD", Shows.ESTIMATE,
          "The scatter about the fit; the ToolPak calls it the standard error."),
    Field("rmse", "RMSE", Shows.ESTIMATE, "The root of the average squared error in these rows."),
    Field("mae", "Average error", Shows.ESTIMATE, "The average size of the errors in these rows."),
    Field("f", "F", Shows.STATISTIC, "The test of all the drivers together."),
    Field("f_p_value", "p-value of the model", Shows.P_VALUE,
          "How often drivers with no effect would explain this much."),
    Field("df_residual", "Residual df", Shows.COUNT, "Cases used, less coefficients estimated."),
    Field("aic", "AIC", Shows.STATISTIC, "For comparing models of the same rows; lower is better."),
    Field("bic", "BIC", Shows.STATISTIC, "Like AIC, but harder on extra drivers."),
    fields.CV_RMSE,
    Field("baseline_rmse", "Error of the average", Shows.ESTIMATE,
          "The error on new rows from just predicting the average."),
    Field("penalty", "Penalty", Shows.ESTIMATE, "How strongly the estimates are shrunk."),
    fields.AUC,
    fields.MODEL,
    Field("source", "Source", Shows.TEXT, "The cells that were read."),
    fields.NOTE,
    fields.OPTIONS,
    Field("deviance", "Deviance", Shows.ESTIMATE,
          "What the fit leaves unexplained; for amounts, the sum of the squared errors."),
    Field("dispersion", "Dispersion", Shows.ESTIMATE,
          "The variance of one case about the fit; 1 where the outcome's mean settles it."),
    Field("balance", "Balance", Shows.SHARE,
          "The total of the predictions for these rows, over the actual total."),
    Field("unseen_auc", "AUC on unseen rows", Shows.SHARE,
          "AUC, with each row predicted by a fit that did not see it."),
    Field("gini", "Gini", Shows.SHARE, "Twice that AUC, less 1: 0 is guessing, 1 is perfect."),
    Field("ks", "KS", Shows.SHARE,
          "On unseen rows, the widest gap between the shares of yes and no that a cut-off flags."),
)
_ACCURACY = (
    Field("rows", "Rows", Shows.COUNT, "The new rows that have an outcome and a prediction."),
    Field("rmse", "RMSE", Shows.ESTIMATE, "The root of the average squared error."),
    fields.MAE,
    fields.MAPE,
    Field("bias", "Bias", Shows.ESTIMATE, "The average prediction, less the average outcome."),
    Field("coverage", "Coverage", Shows.PERCENT, "The share of outcomes inside their interval."),
    fields.AUC,
)
# fmt: on


def fit_table(model: Model) -> Table:
    design, fit, notes = model.design, model.fit, list(filter(None, _fit_notes(model)))
    (f, p_value), (aic, bic) = goodness.overall(model), goodness.information_criteria(fit)
    values = {
        "method": fit.key,
        "outcome": design.response.label,
        "rows_read": design.dataset.rows_read,
        "rows_used": model.rows,
        "r_squared": fit.r_squared,
        "adj_r_squared": goodness.adjusted_r_squared(fit),
        "residual_sd": fit.residual_sd,
        "rmse": fit.rmse,
        "mae": fit.mean(np.abs(fit.residuals)),
        "f": f,
        "f_p_value": p_value,
        "df_residual": fit.df_residual,
        "aic": aic,
        "bic": bic,
        "cv_rmse": fit.cv_rmse,
        "baseline_rmse": goodness.baseline_rmse(fit),
        "auc": model.once(goodness.fitted_auc),
        "model": design.spec.model_text,
        "source": str(design.dataset.origin),
        "note": " ".join(notes),
        "options": str(design.options),
        "deviance": fit.deviance,
        "dispersion": fit.dispersion,
        "balance": goodness.balance(model),
        **discrimination(model),
        **fit.figures,
    }
    return Table.of_rows("fit", "Fit", _FIT, [[values.get(f.key, nan) for f in _FIT]], notes)


def _fit_notes(model: Model) -> Iterator[str]:
    design, fit = model.design, model.fit
    yield why_no_tests(model)
    if not (design.options.intercept or fit.family.link.is_curved):
        yield "With no intercept, R² is the uncentred one: it measures variation about 0."
    if design.response.transform:
        yield f"R² and the errors are those of {design.response.label}."
    yield fit.remarks.fit
    if isnan(fit.cv_rmse) and fit.df_residual:
        yield "There is no error on new rows, as some row cannot be predicted without itself."
    if model.covariance.clusters and not why_no_tests(model) and isnan(goodness.overall(model)[0]):
        yield "There are too few clusters to test all the drivers together."


def accuracy_table(model: Model, cases: Cases) -> Table:
    design = model.design
    known = int(np.sum(~np.isnan(actual_outcomes(design, cases))))
    figures, notes = accuracy(model, cases), []
    if not known:
        notes.append(
            f"Accuracy needs rows that the fit did not see, with their {design.response.name}; "
            "give new rows that hold it, or keep some back with an option such as "
            "where=Year < 2025."
        )
    if lacking := known - figures.rows:
        notes.append(f"{count(lacking, 'row')} with an outcome could not be predicted.")
    if known and design.response.transform:
        notes.append(f"The errors are those of the median {design.response.name}, in its units.")
    earlier = {each.header for each in design.spec.inputs if each.back}
    if known and earlier.intersection(design.spec.outcome_columns):
        notes.append("Each prediction knows the actual outcomes of the periods before it.")
    if figures.rows and isnan(figures.mape) and not design.response.event:
        notes.append("There is no relative error, as some outcome is 0.")
    return Table.of_rows("accuracy", "Accuracy on unseen rows", _ACCURACY, [figures], notes)
