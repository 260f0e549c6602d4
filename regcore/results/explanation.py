"""The answer in a few whole sentences, in the data's own names and units."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from regcore.results.credit import best_cutoff
from regcore.results.driver_sentences import describe_driver
from regcore.results.effects import ranked_drivers
from regcore.results.fields import level_text
from regcore.results.marketing import about_the_channels
from regcore.results.money import about_units, is_plainly_money
from regcore.results.over_time import about_own_terms, about_the_backtest, about_the_forecast
from regcore.results.payback import about_the_period, payback_table, why_no_payback, withheld
from regcore.results.reasons import doubts, why_no_tests
from regcore.results.table import Field, Shows, Table
from regcore.stats.checks import collinearity
from regcore.stats.collinearity import collinear_groups
from regcore.stats.goodness import BALANCED, balance, fitted_auc
from regcore.stats.inference import is_evident
from regcore.stats.model import Model
from regcore.stats.runs import vanishing_terms
from regcore.terms.variables import Variable
from regcore.validation.backtest import backtest
from regcore.validation.errors import typical_errors
from regcore.validation.unseen import discrimination, unseen, unseen_ranking
from regcore.wording import about, count, listing, percent

_MOST_DRIVERS = 5
_NO_PROOF = (
    "These are associations in this data, not proof that changing a driver causes the change."
)
_FIELDS = (Field("sentence", "Explanation", Shows.TEXT, "What the model says, in words."),)


def explanation_table(model: Model) -> Table:
    sentences = [
        *filter(None, [why_no_tests(model)] if model.fit.has_covariance else []),
        *about_the_forecast(model),
        *about_own_terms(model),
        *_answer(model),
        *doubts(model),
        *_how_good(model),
    ]
    if not (model.fit.drifts and len(model.design.terms) == 1):
        sentences.append(_NO_PROOF)
    return Table.of("explanation", "Explanation", _FIELDS, {"sentence": sentences})


def _answer(model: Model) -> list[str]:
    if model.fit.carries_over:
        return [*_payback(model), *about_the_channels(model), *_what_matters(model)]
    return [*_what_matters(model), *_payback(model)]


def _how_good(model: Model) -> Iterator[str]:
    design, outcome, rows = model.design, model.design.response, count(model.rows, "row")
    if model.fit.carries_over and not design.options.ahead:
        return  # it is not asked to predict
    if model.fit.family.has_event:
        if design.weights is not None:
            rows = f"{about(model.solution.factorisation.total_weight)} cases"
        share = percent(model.fit.mean(design.y))
        yield f'{outcome.name} is "{outcome.event}" in {share} of the {rows}.'
        yield from _ranking(model)
        return
    if not model.fit.family.is_normal:
        yield from _lift_and_balance(model)
        return
    kind = "variation in" if design.options.intercept else "variation about zero in"
    share = percent(max(model.fit.r_squared, 0.0))
    if not model.fit.drifts:
        yield f"The model explains {share} of the {kind} {outcome.label} across {rows}."
    if model.solution.is_perfect or not model.fit.df_residual:
        return
    if past := model.once(backtest):
        yield about_the_backtest(model, past)
        return
    error, baseline = typical_errors(model)
    verdict = "" if error < 0.98 * baseline else ", so the model is no better"
    yield (
        f"A prediction of {outcome.name} is typically off by about {about(error)}, against "
        f"{about(baseline)} for just guessing the average{verdict}."
    )


def _ranking(model: Model) -> Iterator[str]:
    figures, title = discrimination(model), model.design.response.title
    ranks = "Given one such case and one other, the model ranks them correctly"
    if figures:
        yield (
            f"{ranks} {percent(figures['unseen_auc'])} of the time on unseen rows, against 50% for "
            f"guessing (Gini {figures['gini']:z.2f}, KS {figures['ks']:.2f})."
        )
    else:
        yield f"{ranks} {percent(model.once(fitted_auc))} of the time. {model.once(unseen).source}"
    if model.design.options.costs:
        best = best_cutoff(model)
        share = best["caught"] / (best["caught"] + best["missed"])
        yield (
            f"It costs least to flag the cases whose chance is {percent(best['threshold'])} or "
            f"more: that catches {percent(share)} of {title}, with "
            f"{count(round(best['false_alarms']), 'false alarm')}."
        )


def _lift_and_balance(model: Model) -> Iterator[str]:
    response, (actual, _) = model.design.response, model.once(unseen_ranking).tenths()
    rows = "unseen" if model.once(unseen).folds else "the fitted"
    yield (
        f"On {rows} rows, {response.name}{response.per} averaged {about(actual[-1])} in the tenth "
        f"with the highest predictions, and {about(actual[0])} in the tenth with the lowest."
    )
    gap, total = balance(model) - 1, about(float(np.sum(model.fit.weights * model.design.y)))
    total += "" if model.design.used.all() else " in the rows that are used"
    verdict = "nearly" if abs(gap) < BALANCED else "do not"
    how = f"{percent(abs(gap))} {'more' if gap > 0 else 'less'} than"
    yield (
        f"The predictions balance: they add up to the actual total, {total}."
        if abs(gap) < 1e-6
        else f"The predictions {verdict} balance: they add up to {how} the actual total, {total}."
    )


def _what_matters(model: Model) -> Iterator[str]:
    drivers, remarks = ranked_drivers(model), model.fit.remarks
    by_status: dict[str, list[str]] = defaultdict(list)
    described = 0
    for driver in drivers:
        status = _status(model, driver)
        if status == "clear" and described == _MOST_DRIVERS:
            status = "lesser"
        elif status == "clear" and (sentence := describe_driver(model, driver)):
            described += 1
            yield sentence
        elif status == "clear":
            status = "unknown"
        by_status[status].append(driver.label)
    if described:
        level = level_text(model.design.options)
        clauses = ["each effect holds the other drivers fixed"] if len(drivers) > 1 else []
        if not why_no_tests(model):
            clauses.append(f"ranges in brackets are {level} confidence intervals")
        if clauses:
            yield f"{'; '.join(clauses).capitalize()}."
        if remarks.effects:
            yield remarks.effects
    templates = {
        "separating": "For some values of {} the outcome is always the same.",
        "tangled": "{} clearly matter together, but move too closely to tell their effects apart.",
        "drifting": "The apparent effect of {} vanishes once the level may drift, as it does here.",
        "lesser": "Smaller parts are played by {}.",
        "unclear": "This data cannot tell whether there is any effect of {}.",
        "unknown": "This data cannot separate the effect of {} from that of other drivers.",
        "absent": "No part is played by {}.",
        "dropped": remarks.no_effect,
    }
    for status, template in templates.items():
        if names := by_status[status]:
            named = listing(
                names,
                last="and" if status in ("tangled", "lesser", "unknown", "drifting") else "or",
            )
            # A last name such as "Inc." brings its own full stop.
            yield template.format(named.removesuffix(".") if template.endswith("}.") else named)


def _status(model: Model, driver: Variable) -> str:
    encoding, solution = model.design.encoding, model.solution
    terms = encoding.terms_of[driver]
    indices = [index for term in terms for index in encoding.positions[term]]
    if np.isin(indices, solution.unbounded).any():
        return "separating"
    if indices and np.isnan(solution.coefficients[indices]).all():
        return "unknown"
    if is_evident(model, *terms):
        vanishing = set(model.once(vanishing_terms))
        others = [term for term in terms if term not in vanishing]
        is_lasting = vanishing.isdisjoint(terms) or (others and is_evident(model, *others))
        return "clear" if is_lasting else "drifting"
    if model.fit.drops_drivers:
        return "dropped"
    if solution.is_perfect:
        return "absent"
    for group in model.once(collinear_groups)[1] if model.once(collinearity).fails else ():
        is_member = not set(terms).isdisjoint(group.terms)
        none_alone = is_member and not any(is_evident(model, term) for term in group.terms)
        if none_alone and is_evident(model, *group.terms):
            return "tangled"
    return "unclear"


def _payback(model: Model) -> Iterator[str]:
    options = model.design.options
    if not options.spend:
        return
    if why_not := why_no_payback(model.design) or model.fit.remarks.no_verdict:
        yield why_not
        return
    table = model.once(payback_table)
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
    if options.margin == 1 or not (options.price or is_plainly_money(model.design)):
        yield about_units(model.design)
    if not model.fit.carries_over:
        yield from filter(None, [about_the_period(model), *withheld(model)])
