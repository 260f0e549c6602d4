"""What changing a driver does to the outcome, averaged over the rows.

Working from predictions, not coefficients, keeps this right for products, powers and logarithms.
"""

from collections.abc import Collection, Mapping, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.design.design import Design
from regcore.stats.aliasing import is_determined, partners
from regcore.stats.model import Model
from regcore.stats.prediction import expectation
from regcore.terms.factors import Term
from regcore.terms.function import Shape
from regcore.terms.variables import Inputs

Change = Mapping[str, Floats | float]  # new values for some variables, by key

_MOST_ROWS = 50_000  # to average chances over; enough for the three digits of a sentence


class Effect(NamedTuple):
    estimate: float = nan
    low: float = nan
    high: float = nan


class Estimate(NamedTuple):
    """With its gradient in the solution's coordinates, so that it can be built on."""

    value: float = nan
    gradient: Floats | float = nan

    def times(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.gradient * factor)

    def with_interval(self, model: Model) -> Effect:
        if isinstance(self.gradient, float) or not model.fit.has_covariance:
            return Effect(self.value)
        margin = model.critical * model.std_error_of(self.gradient)
        return Effect(self.value, self.value - margin, self.value + margin)


def summarised(model: Model, draws: Floats) -> Effect:
    """Their mean, and the range that holds the stated share of them."""
    tail, mean = (1 - model.design.options.level) / 2, float(draws.mean())
    low, high = np.quantile(draws, [tail, 1 - tail]).tolist()
    return Effect(mean, min(low, mean), max(high, mean))


def combination(model: Model, multiples: Mapping[int, float]) -> Effect:
    """A weighted sum of some coefficients, given by their indices."""
    indices, weights = list(multiples), np.array(list(multiples.values()))
    estimate = float(weights @ model.solution.coefficients[indices])
    return Estimate(
        estimate, weights @ model.solution.basis.to_coefficients[indices]
    ).with_interval(model)


def bends(design: Design, keys: Collection[str], rows: Inputs | None = None) -> list[Term]:
    """The terms that follow these variables along a curve."""
    given = rows or design.driver_values
    return [t for t in design.terms if design.encoding.shapes(t, keys, given) - {Shape.STRAIGHT}]


def contrast(
    model: Model,
    before: Change,
    after: Change,
    *,
    in_units: bool,
    per: Floats | float = 1.0,
    rows: Inputs | None = None,
) -> Estimate:
    """The average difference between two versions of the fitted rows, each divided by `per`.

    `in_units` gives it in the outcome's own units or as a probability, not on the fitted scale.
    `rows` has the values that stay as they are: by default, the other drivers'.
    """
    encoding, solution = model.design.encoding, model.solution
    rows = rows or model.design.driver_values
    sizes, exposure = model.design.sizes, model.design.exposure
    is_curved = in_units and model.design.response.link.is_curved
    versions = [_changed(rows, change) for change in (before, after)]
    valid = np.ones(model.rows, bool)
    for variable in encoding.variables.values():
        if variable.may_be_undefined and any(variable.shapes(key, rows) for key in after):
            valid &= ~np.isnan(variable.evaluate(versions[0]) + variable.evaluate(versions[1]))
    for version in versions if solution.is_separated and not is_curved else ():
        valid &= ~solution.is_unbounded(encoding.matrix(version))
    if not valid.any():
        return Estimate()
    touched = [term for term in model.design.terms if encoding.shapes(term, after, rows)]
    keep: slice | Ints = slice(None) if valid.all() else np.flatnonzero(valid)
    if not is_curved and _is_same_for_every_row(model, touched, before, after):
        keep = valid.argmax(0, keepdims=True)
    elif not model.fit.family.is_normal and valid.sum() > _MOST_ROWS:
        sample = np.random.default_rng(0).choice(np.flatnonzero(valid), _MOST_ROWS, replace=False)
        keep = np.sort(sample)
    weights = np.broadcast_to(
        model.fit.weights if in_units or sizes is None else sizes, model.rows
    )[keep]
    shares = weights / weights.sum() / np.broadcast_to(per, model.rows)[keep]

    first, second = (
        encoding.matrix({name: values[keep] for name, values in version.items()})
        for version in versions
    )
    following = _following(model, touched)
    if not all(is_determined(model, matrix, following).all() for matrix in (first, second)):
        return Estimate()
    if not is_curved:
        gradient = solution.gradient(second, shares) - solution.gradient(first, shares)
        return Estimate(solution.along(gradient), gradient)
    shares = shares if exposure is None else shares * exposure[keep]
    old, new = (expectation(model, solution.linear_predictor(m)) for m in (first, second))
    gradient = solution.gradient(second, shares * new.slope)
    gradient -= solution.gradient(first, shares * old.slope)
    return Estimate(float((new.mean - old.mean) @ shares), gradient)


def slope(
    model: Model,
    keys: Sequence[str],
    *,
    in_units: bool,
    at: Change,
    rows: Inputs | None = None,
) -> Estimate:
    """The average marginal effect of raising some variables together, with others held `at`."""
    design, rows = model.design, rows or model.design.driver_values
    values = {key: at.get(key, rows[key]) for key in keys}
    step: Floats | float = 1e-5 * float(np.ptp(rows[keys[0]]))
    if any(
        v.shapes(k, rows) - {Shape.STRAIGHT}
        for v in design.encoding.variables.values()
        for k in keys
    ):
        # Small beside each value, so that it stays where a logarithm or a root is defined.
        least = np.abs(rows[keys[0]][rows[keys[0]] != 0]).min(initial=np.inf)
        sizes = [np.where(each == 0, least, np.abs(each)) for each in values.values()]
        step = 1e-5 * np.min(np.broadcast_arrays(*sizes), axis=0)
    elif not (
        bends(design, keys, rows)
        or model.fit.dependencies
        or (in_units and design.response.link.is_curved)
    ):
        values = {key: float(np.ravel(each)[0]) for key, each in values.items()}  # any will do
    if not (np.isfinite(step).all() and np.all(step > 0)):
        return Estimate()
    before, after = ({key: each + side * step for key, each in values.items()} for side in (-1, 1))
    per = after[keys[0]] - before[keys[0]]
    if not np.all(per > 0):
        return Estimate()
    return contrast(model, {**at, **before}, {**at, **after}, in_units=in_units, per=per, rows=rows)


def _following(model: Model, touched: Collection[Term]) -> set[int]:
    """Other terms that have no estimate because they are totals, and so move with their parts."""
    aliased = model.fit.dependencies
    return {
        index
        for term, indices in (model.design.encoding.positions.items() if aliased else ())
        if len(indices) == 1 and term not in touched
        for index in aliased.keys() & indices
        if (partners(model, index)[1] > 0).all()
    }


def _changed(rows: Inputs, change: Change) -> Inputs:
    return {key: np.broadcast_to(change.get(key, each), len(each)) for key, each in rows.items()}


def _is_same_for_every_row(model: Model, terms: list[Term], before: Change, after: Change) -> bool:
    variables = model.design.encoding.variables
    if any(np.ndim(value) for change in (before, after) for value in change.values()):
        return False
    return all(variables[factor].is_set_by(after) for term in terms for factor in term.factors)
