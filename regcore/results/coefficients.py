"""The coefficients table, and the tests of whole terms."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from regcore.arrays import Array, Floats
from regcore.design.design import Design
from regcore.results.fields import NOTE, P_VALUE, TERM, interval_fields
from regcore.results.reasons import why_no_estimate, why_no_tests, why_unbounded
from regcore.results.table import Field, Shows, Table
from regcore.stats.distributions import t_p_values
from regcore.stats.effects import summarised
from regcore.stats.estimates import every_estimate, std_errors, with_levels
from regcore.stats.inference import term_test
from regcore.stats.model import Model

# fmt: off
_ODDS = (
    Field("odds_ratio", "Odds ratio", Shows.ESTIMATE,
          "What one more unit multiplies the odds by, the other drivers held fixed."),
    Field("odds_low", "Odds low", Shows.ESTIMATE, "The lower end of the odds ratio's interval."),
    Field("odds_high", "Odds high", Shows.ESTIMATE, "The upper end of the odds ratio's interval."),
)
_ANOVA = (
    TERM,
    Field("df", "df", Shows.COUNT, "The number of coefficients that the term has."),
    Field("sum_sq", "Sum of squares", Shows.ESTIMATE,
          "The variation that the term explains after the other terms (Type II)."),
    Field("f", "F", Shows.STATISTIC, "The test of the whole term."),
    P_VALUE,
)


def _fields(design: Design) -> tuple[Field, ...]:
    family = design.response.family
    return (
        TERM,
        Field("estimate", "Estimate", Shows.ESTIMATE,
              f"The change in the {family.linear_name or 'outcome'} for one more unit, the other "
              "drivers held fixed."),
        Field("std_error", "Std. error", Shows.ESTIMATE,
              "How much the estimate would vary from one sample to another."),
        Field("statistic", "t" if family.has_dispersion else "z", Shows.STATISTIC,
              "The estimate divided by its standard error."),
        P_VALUE,
        *interval_fields(design.options, "the coefficient"),
        Field("standardized", "Standardized", Shows.SHARE,
              "The effect of one standard deviation, for comparing drivers with different units."),
        Field("vif", "VIF", Shows.STATISTIC,
              "How much overlap with the other drivers inflates the variance; above 10 is high."),
        NOTE,
        *(_ODDS if family.has_event else ()),
    )
# fmt: on


def tabulate_estimates(
    design: Design,
    columns: dict[str, Any],
    df: Floats | float,
    critical: Floats | float,
    notes: Sequence[str],
    remark: str = "",
) -> Table:
    """`columns` has all but the tests and intervals, which follow from the standard errors."""
    estimates, errors = columns["estimate"], columns["std_error"]
    statistics = estimates / np.where(errors > 0, errors, nan)
    low, high = estimates - critical * errors, estimates + critical * errors
    tests = {
        "statistic": statistics,
        "p_value": t_p_values(statistics, df),
        "low": low,
        "high": high,
    }
    if design.response.family.has_event:
        with np.errstate(over="ignore"):
            tests |= {f.key: np.exp(v) for f, v in zip(_ODDS, (estimates, low, high), strict=True)}
    return Table.of("coefficients", "Coefficients", _fields(design), columns | tests, notes, remark)


def coefficients_table(model: Model) -> Table:
    design, factorisation = model.design, model.solution.factorisation
    estimates, remarks = model.solution.coefficients, model.fit.remarks
    outcome_scale = 1 if model.fit.family.link.is_curved else model.outcome_deviation or nan
    inflation = np.full(len(estimates), nan)
    if len(estimates) <= model.rows:
        inflation = factorisation.by_coefficient(factorisation.inflation, nan)
    remark = remarks.no_p_value
    if not remark and why_no_tests(model):
        remark = (
            f"No p-value: {'HC3 is undefined' if model.covariance.why_not else 'the fit is exact'}."
        )
    row_notes = [(estimate == 0 and remarks.zero) or remark for estimate in estimates.tolist()]
    for index in np.flatnonzero(np.isnan(estimates)).tolist():
        row_notes[index] = f"No estimate. {why_no_estimate(model, index)}"
    every = model.once(every_estimate)
    columns = {
        "term": every.labels,
        "estimate": every.values,
        "std_error": std_errors(model),
        "standardized": with_levels(model, estimates * model.deviations / outcome_scale, nan),
        "vif": with_levels(model, inflation, nan),
        "note": with_levels(model, np.array(row_notes, object), _level_notes(model)),
    }
    notes = [
        why_no_tests(model),
        baselines(design),
        model.covariance.note,
        *model.fit.findings.values(),
    ]
    if (large := design.encoding.large) and not model.covariance.is_classic:
        notes.append(
            f"Only se=classic gives errors for the intercept and each {large.variable.label}."
        )
    table = tabulate_estimates(design, columns, model.covariance.df, model.critical, notes, remark)
    return _with_draws(model, table) if model.fit.drawn_coefficients else table


def _with_draws(model: Model, table: Table) -> Table:
    columns = {key: table[key].copy() for key in table}
    for index, draws in model.fit.drawn_coefficients.items():
        _, columns["low"][index], columns["high"][index] = summarised(model, draws)
        columns["statistic"][index] = columns["p_value"][index] = columns["vif"][index] = nan
        columns["note"][index] = "The return on all that was spent; payback has that on more."
    return Table.of(table.key, table.title, table.fields, columns, table.notes)


def _level_notes(model: Model) -> Array | str:
    levels = model.solution.levels
    if levels is None or not levels.unbounded.any():
        return ""
    notes = np.full(len(levels.unbounded) - 1, "", object)
    notes[levels.unbounded[1:]] = f"No estimate. {why_unbounded(model)}"
    return notes


def baselines(design: Design) -> str:
    encoding = design.encoding
    shown = {
        (p.variable, p.code) for coefficient in encoding.coefficients for p in coefficient.parts
    }
    names = [
        f"{variable.label}: {variable.rule.name_of(codes[0])}"
        for variable, codes in encoding.levels.items()
        if (variable, codes[0]) not in shown
    ]
    return f"Categories are compared with their baseline ({'; '.join(names)})." if names else ""


def anova_table(model: Model) -> Table:
    fit = model.fit
    rows: list[tuple[object, ...]] = [(t.label, *term_test(model, t)) for t in model.design.terms]
    rest = fit.residual_sd**2 * fit.df_residual if fit.has_sums_of_squares else nan
    rows.append(("Residual", fit.df_residual, rest, nan, nan))
    notes = [why_no_tests(model)]
    if not (notes[0] or (fit.has_sums_of_squares and model.covariance.is_classic)):
        notes.append("F is the Wald statistic, divided by df.")
    if not fit.has_sums_of_squares:
        notes.append("Only least squares has sums of squares.")
    return Table.of_rows("anova", "Tests of whole terms (ANOVA)", _ANOVA, rows, notes)
