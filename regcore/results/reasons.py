"""Why a figure is undefined or in doubt, in the words that tables and findings share."""

from collections import defaultdict

from regcore.arrays import Ints
from regcore.stats.aliasing import partners
from regcore.stats.model import Model
from regcore.terms.factors import Term
from regcore.validation.missing_terms import missing_terms
from regcore.wording import listing


def why_no_tests(model: Model) -> str:
    """Empty if the fit has p-values."""
    if reason := model.fit.remarks.no_tests:
        return reason
    if not model.fit.df_residual:
        return (
            "There are as many coefficients as rows, so the fit is exact whatever the data and "
            "nothing can be tested; add rows or choose fewer drivers."
        )
    if model.solution.is_perfect:
        return (
            "The drivers give the outcome exactly, so there is nothing to test; check that the "
            "outcome is not calculated from them."
        )
    return model.covariance.why_not


def doubts(model: Model) -> list[str]:
    """A sentence to stand beside the answer, if an unused column would overturn part of it."""
    return [
        f"Take care: the effect of {missing.shift.label} changes a lot with "
        f"{listing([term.label for term in missing.terms])} added to the model."
        for missing in model.once(missing_terms)[:1]
        if missing.shift
    ]


def why_unbounded(model: Model) -> str:
    if model.fit.family.has_event:
        return "Some rows here all have the same outcome, so the odds have no finite estimate."
    return f"{model.design.response.name} is 0 in all these rows, which gives no rate to go by."


def why_no_estimate(model: Model, index: int) -> str:
    """For a coefficient that is NaN."""
    if index in model.solution.unbounded:
        return why_unbounded(model)
    skip, others = int(model.design.options.intercept), partners(model, index)[0]
    if len(others) and (not skip or model.deviations[index]):
        return f"It is an exact combination of {listing(_briefly(model, others), 12)}."
    if not model.design.matrix.column(index - skip).any():
        return "It is 0 in every row that is used."
    if (large := model.design.encoding.large) and model.deviations[index]:
        return f"It never changes within one {large.variable.label}."
    return "It has the same value in every row that is used."


def _briefly(model: Model, coefficients: Ints) -> list[str]:
    """Their labels, except that several of one term go by its name."""
    design, by_term = model.design, defaultdict[Term, list[str]](list)
    for index in coefficients.tolist():
        term = design.encoding.coefficients[index].term
        by_term[term].append(design.labels[index])
    return [
        name
        for term, labels in by_term.items()
        for name in ([f"levels of {term.label}"] if len(labels) > 2 else labels)
    ]


def why_not_the_last(model: Model) -> str:
    if not model.fit.unfinished:
        return ""
    return f"The last {model.design.timing.unit} seems not to be over, and is passed over."
