"""The answer in a few whole sentences, in the data's own names and units."""

from collections import defaultdict
from collections.abc import Iterator
from math import sqrt

import numpy as np

from regcore.design.options import Method
from regcore.errors import ModelError
from regcore.results.driver_sentences import describe_driver
from regcore.results.estimates import level_text
from regcore.results.payback import payback_table
from regcore.results.reasons import doubts, why_no_tests
from regcore.results.table import Field, Shows, Table
from regcore.stats.checks import checks_of
from regcore.stats.goodness import Goodness
from regcore.stats.inference import is_evident
from regcore.stats.model import Model
from regcore.stats.prediction import to_units
from regcore.stats.shares import shapley_shares
from regcore.wording import about, count, listing, percent

_MOST_DRIVERS = 5
_FIELDS = (Field("sentence", "Explanation", Shows.TEXT, "What the model says, in words."),)


def explanation_table(model: Model) -> Table:
    sentences = [
        *([] if model.method.is_penalised else filter(None, [why_no_tests(model)])),
        *_what_matters(model),
        *_payback(model),
        *doubts(model),
        *_how_good(model),
        "These are associations in this data, not proof that changing a driver causes the change.",
    ]
    return Table.of("explanation", "Explanation", _FIELDS, {"sentence": sentences})


def _how_good(model: Model) -> Iterator[str]:
    design, goodness = model.design, Goodness(model)
    outcome, rows = design.outcome.factor, count(model.rows, "row")
    if model.is_logistic:
        if design.weights is not None:
            rows = f"{about(model.fit.factorisation.total_weight)} cases"
        yield (
            f'{outcome.column} is "{design.outcome.event}" in {percent(model.mean(design.y))} of '
            f"the {rows}. Given one such case and one other, the model ranks them correctly "
            f"{percent(goodness.auc)} of the time, against 50% for guessing."
        )
        return
    kind = "variation in" if design.options.intercept else "variation about zero in"
    share = percent(max(goodness.r_squared, 0.0))
    yield f"The model explains {share} of the {kind} {outcome.label} across {rows}."
    if model.fit.is_perfect or not model.df_residual:
        return
    error, baseline = errors_in_units(model)
    verdict = "" if error < 0.98 * baseline else ", so the model is no better"
    yield (
        f"A prediction of {outcome.column} is typically off by about {about(error)}, against "
        f"{about(baseline)} for just guessing the average{verdict}."
    )


def errors_in_units(model: Model) -> tuple[float, float]:
    """The typical error on new rows, and that of guessing the average, in the outcome's units."""
    design = model.design
    is_robust = model.method is Method.ROBUST
    if not (design.outcome.factor.function or is_robust) and model.cv_rmse >= 0:
        return model.cv_rmse, Goodness(model).baseline_rmse
    # A row that alone determines a coefficient is given the typical residual.
    errors = np.where(model.fits_itself, model.residual_sd, model.loo_residuals)
    actual = design.actual
    missed = actual - to_units(model, design.y - errors)
    if is_robust:  # medians, or the outliers that the method sets aside would decide both
        return float(np.median(np.abs(missed))), float(
            np.median(np.abs(actual - np.median(actual)))
        )
    return sqrt(model.mean(missed**2)), sqrt(model.mean((actual - model.mean(actual)) ** 2))


def _what_matters(model: Model) -> Iterator[str]:
    design = model.design
    importance: dict[str, float] = defaultdict(float)
    for term, share in zip(design.terms, model.once(shapley_shares), strict=True):
        for name in term.columns:
            importance[name] += share / len(term.columns)
    by_status: dict[str, list[str]] = defaultdict(list)
    for name in sorted(importance, key=lambda name: -importance[name]):
        by_status[_status(model, name)].append(name)

    described = 0
    for name in by_status["clear"]:
        sentences = list(describe_driver(model, name)) if described < _MOST_DRIVERS else []
        described += bool(sentences)
        yield from sentences
        if not sentences:
            by_status["lesser" if described == _MOST_DRIVERS else "unknown"].append(name)
    if described:
        has_ranges = not why_no_tests(model)
        fixed = "Each effect holds the other drivers fixed" if len(importance) > 1 else ""
        ranges = f"ranges in brackets are {level_text(model)} confidence intervals" * has_ranges
        if sentence := "; ".join(filter(None, [fixed, ranges])):
            yield f"{sentence[0].upper()}{sentence[1:]}."
        if model.method.is_penalised:
            yield "The penalty shrinks the effects towards zero, so the true ones may be larger."
        if model.method is Method.ROBUST:
            yield "Rows far from the fit count for less, so the effects describe the usual rows."
    templates = {
        "separating": "For some values of {} the outcome is always the same.",
        "tangled": "{} clearly matter together, but move too closely to tell their effects apart.",
        "lesser": "Smaller parts are played by {}.",
        "unclear": "This data cannot tell whether there is any effect of {}.",
        "unknown": "This data cannot separate the effect of {} from that of other drivers.",
        "absent": "No part is played by {}.",
        "dropped": "The penalty finds no use for {}.",
    }
    for status, template in templates.items():
        if names := by_status[status]:
            named = listing(
                names, last="and" if status in ("tangled", "lesser", "unknown") else "or"
            )
            # A last name such as "Inc." brings its own full stop.
            yield template.format(named.removesuffix(".") if template.endswith("}.") else named)


def _status(model: Model, name: str) -> str:
    design, fit = model.design, model.fit
    terms = [term for term in design.terms if name in term.columns]
    indices = np.concatenate([design.coefficients_of(term) for term in terms])
    if np.isin(indices, fit.unbounded).any():
        return "separating"
    if np.isnan(fit.coefficients[indices]).all():
        return "unknown"
    if is_evident(model, *terms):
        return "clear"
    if model.method.is_penalised or fit.is_perfect:
        return "dropped" if model.method.is_penalised else "absent"
    checks = checks_of(model)
    for tangle in checks.tangles[1] if checks.collinearity.fails else ():
        is_member = any(name in term.columns for term in tangle.terms)
        none_alone = is_member and not any(is_evident(model, term) for term in tangle.terms)
        if none_alone and is_evident(model, *tangle.terms):
            return "tangled"
    return "unclear"


def _payback(model: Model) -> Iterator[str]:
    options = model.design.options
    if not options.spend:
        return
    try:
        table = payback_table(model)
    except ModelError as error:
        yield str(error)
        return
    if model.method.is_penalised:
        yield "A penalised fit has no intervals, so it cannot say what pays; use least squares."
        return
    templates = {
        "pays": "more on {} pays",
        "does not pay": "more on {} does not pay",
        "cannot tell": "for {} this data cannot tell",
    }
    clauses = [
        template.format(listing(names.tolist()))
        for verdict, template in templates.items()
        if len(names := table["term"][table["verdict"] == verdict])
    ]
    yield (
        f"At a margin of {about(100 * (options.margin or 1), 6)}%, each 1 spent must bring in "
        f"{about(table['break_even'][0])} to break even: {'; '.join(clauses)}."
    )
