"""Findings that the outcome is of a kind that another method, or an exposure, is made for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import sqrt

import numpy as np

from regcore.arrays import Floats, deviation
from regcore.design.ahead import future_cases
from regcore.design.build import build_design
from regcore.design.choices import with_choices
from regcore.design.design import Design
from regcore.errors import RegcoreError
from regcore.findings import Finding, Remedy, Severity
from regcore.methods import Method
from regcore.methods.logistic import Logistic
from regcore.methods.rates import Gamma, Poisson, Tweedie, are_counts, rate_method_for
from regcore.results.exposure import exposure_beside
from regcore.results.forecast import grid_cases, why_no_grid
from regcore.stats.goodness import BALANCED, balance
from regcore.stats.model import Model, fit_model
from regcore.stats.prediction import Predictions
from regcore.terms.expression import quote
from regcore.wording import about, count, percent

_UNBALANCED = 0.05
_MOST_HARM = 1.1  # to the error on unseen rows
_EVER_MORE_BALANCED: tuple[Method, ...] = (Gamma, Tweedie, Poisson)


def _switching(design: Design, method: Method, option: str = "", without: str = "") -> Remedy:
    """With the event and the baselines written out. `without` is a column to drop as a driver."""
    terms = tuple(term for term in design.spec.terms or () if without not in term.columns)
    options = design.options.updated(given := f"method={method.key}{option and '; '}{option}")
    spec = with_choices(replace(design.spec, terms=terms, options=options), design.dataset)
    if spec.options.event != options.event:
        given += f"; event={spec.options.text_of('event')}"
    text = "" if spec.terms == design.spec.terms else spec.model_text
    return Remedy(f"Use {method.name} regression", text, given)


def is_plain_amount(model: Model) -> bool:
    """Whether an outcome that is never negative is fitted with a straight line."""
    response = model.design.response
    is_line = not (response.link.is_curved or response.event or model.fit.drifts)
    return is_line and bool(model.design.y.min() >= 0)


def multiplying(model: Model) -> Remedy | None:
    """To a method whose drivers multiply. Each is tried, and must keep the total and the fit."""
    design, found = model.design, model.once(exposure_beside)
    if not (found or is_plain_amount(model)):
        return None
    suited: Method = Gamma if design.y.min() > 0 else rate_method_for(design.y * model.fit.weights)
    option = name = ""
    if found:
        suited, name = found.method, found.column.name
        option = f"{'weights' if found.is_rate else 'exposure'}={quote(name)}"
    for method in _EVER_MORE_BALANCED[_EVER_MORE_BALANCED.index(suited) :]:
        with suppress(RegcoreError):
            remedy = _switching(design, method, option, without=name)
            tried = fit_model(build_design(design.dataset, design.spec.applying(remedy)))
            is_sound = tried.solution.converged and tried.fit.df_residual > 0
            is_sound &= bool(found) or _error(tried) < _MOST_HARM * _error(model)
            if is_sound and abs(balance(tried) - 1) < BALANCED:
                return remedy
    return None


def _error(model: Model) -> float:
    """On unseen rows; or its own, for a row that cannot be predicted without itself."""
    fit = model.fit
    return sqrt(fit.mean(np.where(fit.fits_itself, fit.residuals, fit.loo_residuals) ** 2))


def is_skewed(model: Model) -> bool:
    """Judged by the bulk of the errors, so that a few typing mistakes do not count."""
    if not is_plain_amount(model) or model.rows < 40:
        return False
    low, middle, high = np.quantile(model.fit.residuals, [0.05, 0.5, 0.95])
    return bool(high - middle > 1.5 * (middle - low) > 0)


def family_advice(model: Model) -> list[Finding]:
    if model.design.response.event:
        return list(_about_the_event(model))
    return [*filter(None, (find(model) for find in (_not_a_line, _exposure_unused, _unbalanced)))]


def _about_the_event(model: Model) -> Iterator[Finding]:
    design, response = model.design, model.design.response
    if not model.fit.family.has_event:
        message = (
            f'"{response.name}" is a yes/no outcome. A straight line can predict chances '
            "below 0 or above 1; logistic regression is made for this."
        )
        yield Finding(
            "yes_no_outcome", Severity.WARNING, message, remedy=_switching(design, Logistic)
        )
    elif response.named_event and not design.options.event and model.fit.mean(design.y) > 0.5:
        rarer = design.columns[response.name].label(response.codes[0][0])
        message = f'The model is of "{response.event}", the commoner value, and not of "{rarer}".'
        remedy = Remedy(f'Model "{rarer}"', options=f"event={quote(rarer)}")
        severity = Severity.WARNING if design.options.costs else Severity.NOTE
        yield Finding("common_event", severity, message, remedy=remedy)


def _not_a_line(model: Model) -> Finding | None:
    if not is_plain_amount(model) or model.solution.is_perfect:
        return None
    y, name = model.design.y, model.design.response.name
    predictions = _predictions(model)
    if negative := np.count_nonzero(predictions < -1e-6 * y.max()):
        code = "negative_predictions"
        message = (
            f"{name} is never negative, yet its prediction is in {negative:,} of "
            f"{count(len(predictions), 'case')}, down to {about(np.nanmin(predictions))}."
        )
    elif (zeros := float(np.mean(y == 0))) >= 0.1 and _skewness(y) > 0.5:
        is_count = are_counts(y)
        code = "count_outcome" if is_count else "many_zeros"
        message = (
            f"{name} is {'a count, and ' * is_count}0 in {percent(zeros)} of the rows, so a "
            "straight line gives wrong intervals, and can predict less than 0."
        )
    else:
        return None
    if remedy := model.once(multiplying):
        message += " With drivers that multiply, that cannot happen."
    else:
        message += (
            " These drivers fit worse if they multiply; try their logarithms, and method=poisson."
        )
    return Finding(code, Severity.WARNING, message, remedy=remedy)


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / deviation(values)) ** 3))


def _predictions(model: Model) -> Floats:
    """Of the fitted rows, those that wait for an outcome, and any grid."""
    design = model.design
    asked = [future_cases(design), *([] if why_no_grid(design) else [grid_cases(design)])]
    others = (Predictions(model, cases) for cases in asked if cases.usable.any())
    return np.concatenate([model.fit.fitted, *(p.prediction[p.is_determined] for p in others)])


def _exposure_unused(model: Model) -> Finding | None:
    if not (found := model.once(exposure_beside)):
        return None
    name, exposure = model.design.response.name, found.column.name
    message = (
        f'{name} seems to be a rate, beside its exposure "{exposure}". Each row should count by '
        "that, in the fit and in any total."
        if found.is_rate
        else f'"{exposure}" seems to be the exposure that {name} is a total over. The model '
        "should then be of the rate for each 1 of it."
    )
    cells = model.design.dataset.whole_column(found.column)
    return Finding("exposure_unused", Severity.WARNING, message, cells, model.once(multiplying))


def _unbalanced(model: Model) -> Finding | None:
    design = model.design
    if model.fit.family.is_normal or not abs(gap := balance(model) - 1) > _UNBALANCED:
        return None
    message = (
        f"The predictions add up to {percent(abs(gap))} {'more' if gap > 0 else 'less'} than the "
        f"actual {design.response.name}. A Poisson fit has the same form, and balances."
    )
    remedy = _switching(design, Poisson) if design.options.intercept else None
    return Finding("unbalanced", Severity.WARNING, message, remedy=remedy)
