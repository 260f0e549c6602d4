"""The coefficients, fit and anova tables."""

from math import nan

import numpy as np

from regcore.design.options import Method
from regcore.results.reasons import why_no_estimate, why_no_tests
from regcore.results.table import Field, Shows, Table
from regcore.stats.covariance import newey_west_lags
from regcore.stats.distributions import t_p_values
from regcore.stats.goodness import Goodness
from regcore.stats.inference import Test, term_test
from regcore.stats.model import Model
from regcore.stats.ordering import time_order
from regcore.wording import as_typed

TERM = Field("term", "Term", Shows.TEXT, "A driver, or one category compared with its baseline.")
NOTE = Field("note", "Note", Shows.TEXT, "Why a figure is missing, or how to read it.")
P_VALUE = Field(
    "p_value",
    "p-value",
    Shows.P_VALUE,
    "How often chance alone would give a result this strong. Below 0.05 is the usual bar.",
)
CV_RMSE = Field(
    "cv_rmse",
    "Error on new rows",
    Shows.ESTIMATE,
    "The typical error for rows that the fit did not see (cross-validated RMSE).",
)
R_SQUARED = Field(
    "r_squared", "R²", Shows.SHARE, "The share of the outcome's variation that is explained."
)
ROWS_USED = Field("rows_used", "Rows used", Shows.COUNT, "The rows that the fit is based on.")
METHOD = Field("method", "Method", Shows.TEXT, "How the model was fitted.")
MODEL = Field("model", "Model", Shows.TEXT, "The model text that was fitted.")

# fmt: off
_ODDS = (
    Field("odds_ratio", "Odds ratio", Shows.ESTIMATE,
          "What one more unit multiplies the odds by, the other drivers held fixed."),
    Field("odds_low", "Odds low", Shows.ESTIMATE, "The lower end of the odds ratio's interval."),
    Field("odds_high", "Odds high", Shows.ESTIMATE, "The upper end of the odds ratio's interval."),
)
_FIT = (
    METHOD,
    Field("outcome", "Outcome", Shows.TEXT, "What the model explains."),
    Field("rows_read", "Rows read", Shows.COUNT, "The rows of the table, with any left out."),
    ROWS_USED,
    R_SQUARED,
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
    CV_RMSE,
    Field("baseline_rmse", "Error of the average", Shows.ESTIMATE,
          "The error on new rows from just predicting the average."),
    Field("penalty", "Penalty", Shows.ESTIMATE, "How strongly the estimates are shrunk."),
    Field("auc", "AUC", Shows.SHARE,
          "How often a yes is ranked above a no: 0.5 is guessing, 1 is perfect."),
    MODEL,
    Field("source", "Source", Shows.TEXT, "The cells that were read."),
    NOTE,
)
_ANOVA = (
    TERM,
    Field("df", "df", Shows.COUNT, "The number of coefficients that the term has."),
    Field("sum_sq", "Sum of squares", Shows.ESTIMATE,
          "The variation that the term explains after the other terms (Type II)."),
    Field("f", "F", Shows.STATISTIC, "The test of the whole term."),
    P_VALUE,
)


def _coefficient_fields(model: Model) -> tuple[Field, ...]:
    level = level_text(model)
    unit = "log-odds" if model.is_logistic else "outcome"
    return (
        TERM,
        Field("estimate", "Estimate", Shows.ESTIMATE,
              f"The change in the {unit} for one more unit, the other drivers held fixed."),
        Field("std_error", "Std. error", Shows.ESTIMATE,
              "How much the estimate would vary from one sample to another."),
        Field("statistic", "z" if model.is_logistic else "t", Shows.STATISTIC,
              "The estimate divided by its standard error."),
        P_VALUE,
        Field("low", f"Low {level}", Shows.ESTIMATE, "The lower end of the confidence interval."),
        Field("high", f"High {level}", Shows.ESTIMATE, "The upper end of the confidence interval."),
        Field("standardized", "Standardized", Shows.SHARE,
              "The effect of one standard deviation, for comparing drivers with different units."),
        Field("vif", "VIF", Shows.STATISTIC,
              "How much overlap with the other drivers inflates the variance; above 10 is high."),
        NOTE,
        *(_ODDS if model.is_logistic else ()),
    )
# fmt: on


def level_text(model: Model) -> str:
    return f"{as_typed(round(100 * model.design.options.level, 6))}%"


def coefficients_table(model: Model) -> Table:
    fit, skip = model.fit, int(model.design.options.intercept)
    estimates, errors = fit.coefficients, model.std_errors
    statistics = estimates / np.where(errors > 0, errors, nan)
    low, high = estimates - model.critical * errors, estimates + model.critical * errors
    deviations = fit.factorisation.deviations
    standardized = estimates[skip:] * deviations[:-1] / (1 if model.is_logistic else deviations[-1])
    has_inflation = len(estimates) <= model.rows
    inflation = fit.factorisation.inflation if has_inflation else np.full(len(standardized), nan)
    columns = {
        "term": model.design.labels,
        "estimate": estimates,
        "std_error": errors,
        "statistic": statistics,
        "p_value": t_p_values(statistics, model.df),
        "low": low,
        "high": high,
        "standardized": [nan] * skip + list(standardized),
        "vif": [nan] * skip + list(inflation),
        "note": _coefficient_notes(model),
    }
    if model.is_logistic:
        with np.errstate(over="ignore"):
            columns |= {
                f.key: np.exp(v) for f, v in zip(_ODDS, (estimates, low, high), strict=True)
            }
    notes = [why_no_tests(model), _baselines(model), _standard_errors(model)]
    return Table.of("coefficients", "Coefficients", _coefficient_fields(model), columns, notes)


def _coefficient_notes(model: Model) -> list[str]:
    is_untested = bool(why_no_tests(model))
    usual = "No p-value: the fit is exact." if is_untested else ""
    if model.method.is_penalised:
        usual = "No p-value: penalised."
    elif is_untested and model.fit.sigma > 0:
        usual = "No p-value: HC3 is undefined."
    notes = [usual] * len(model.fit.coefficients)
    if model.method in (Method.LASSO, Method.ELASTIC):
        for index in np.flatnonzero(model.fit.coefficients == 0).tolist():
            notes[index] = "Dropped by the penalty."
    for index in np.flatnonzero(np.isnan(model.fit.coefficients)).tolist():
        notes[index] = f"No estimate. {why_no_estimate(model, index)}"
    return notes


def _baselines(model: Model) -> str:
    encoding = model.design.encoding
    shown = {part for column in encoding.columns for part in column.parts if part.level == 0}
    baselines = dict.fromkeys(
        f"{variable.factor.label}: {variable.levels[0]}"
        for variable in encoding.variables.values()
        if variable.levels and (variable, 0) not in shown
    )
    return f"Categories are compared with their baseline ({'; '.join(baselines)})." * bool(
        baselines
    )


def _standard_errors(model: Model) -> str:
    se = model.design.options.se
    if se.kind == "hac":
        timeline = time_order(model.design)
        order = f"in order of {timeline[0]}" if timeline else "in the sheet's order"
        lags = newey_west_lags(model.design)
        return f"Standard errors allow for serial correlation {order} (Newey-West, {lags} lags)."
    if se.kind == "cluster":
        return f'Standard errors allow for rows that share a "{se.cluster}" (CR1).'
    return "Standard errors allow for unequal spread (HC3)." * (se.kind == "hc3")


def fit_table(model: Model) -> Table:
    design, goodness = model.design, Goodness(model)
    f, p_value = goodness.overall
    notes = _fit_notes(model)
    values = {
        "method": model.method.value,
        "outcome": design.outcome.factor.label,
        "rows_read": design.dataset.rows_read,
        "rows_used": model.rows,
        "r_squared": goodness.r_squared,
        "adj_r_squared": goodness.adj_r_squared,
        "residual_sd": model.residual_sd,
        "rmse": goodness.rmse,
        "mae": goodness.mae,
        "f": f,
        "f_p_value": p_value,
        "df_residual": model.df_residual,
        "aic": goodness.aic,
        "bic": goodness.bic,
        "cv_rmse": model.cv_rmse,
        "baseline_rmse": goodness.baseline_rmse,
        "penalty": model.fit.penalty,
        "auc": goodness.auc if model.is_logistic else nan,
        "model": design.spec.model_text,
        "source": str(design.dataset.origin),
        "note": " ".join(notes),
    }
    return Table.of("fit", "Fit", _FIT, {key: [value] for key, value in values.items()}, notes)


def _fit_notes(model: Model) -> list[str]:
    design, notes = model.design, [why_no_tests(model)]
    if model.is_logistic:
        notes.append("R² is McFadden's, and errors are those of the predicted probabilities.")
        notes.append("A logistic fit has no adjusted R², residual SD or F.")
    elif not design.options.intercept:
        notes.append("With no intercept, R² is the uncentred one: it measures variation about 0.")
    if design.outcome.factor.function:
        notes.append(f"R² and the errors are those of {design.outcome.factor.label}.")
    if model.method is Method.ROBUST:
        notes.append("R² counts outliers only as far as the fit does, and there is no AIC or BIC.")
    elif model.method.is_penalised:
        notes.append("A penalised fit has no F, AIC or BIC.")
    if np.isnan(model.cv_rmse) and model.df_residual:
        notes.append(
            "There is no error on new rows, as some row cannot be predicted without itself."
        )
    if design.options.se.cluster and not notes[0] and np.isnan(Goodness(model).overall[0]):
        notes.append("There are too few clusters to test all the drivers together.")
    return list(filter(None, notes))


def anova_table(model: Model) -> Table:
    tests = [term_test(model, term) for term in model.design.terms]
    sum_sq = model.residual_sd**2 * model.df_residual if model.method is Method.OLS else nan
    df, sums, f, p_values = zip(*tests, Test(0, sum_sq, nan, nan), strict=True)
    columns = {
        "term": [*(term.label for term in model.design.terms), "Residual"],
        "df": [*df[:-1], model.df_residual],
        "sum_sq": sums,
        "f": f,
        "p_value": p_values,
    }
    is_wald = model.method is not Method.OLS or model.design.options.se.kind != "classic"
    note = why_no_tests(model) or "F is the Wald statistic, divided by df." * is_wald
    no_sums = "Only least squares has sums of squares." * (model.method is not Method.OLS)
    return Table.of("anova", "Tests of whole terms (ANOVA)", _ANOVA, columns, [note, no_sums])
