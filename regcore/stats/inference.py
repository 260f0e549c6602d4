"""Tests of whole terms, and of all the drivers together."""

from math import isnan, nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats
from regcore.solvers.factorisation import factorise
from regcore.solvers.matrix import Matrix
from regcore.stats.distributions import f_p_value
from regcore.stats.model import Model
from regcore.terms.factors import Term


class Test(NamedTuple):
    df: int
    sum_sq: float
    f: float
    p_value: float


def overall_test(model: Model) -> Test:
    """The first coordinate is the intercept's, and the others are the drivers'."""
    if model.fit.drawn_coefficients:
        return Test(model.solution.rank - 1, nan, nan, nan)
    if model.solution.levels:
        return _without(model, Matrix((), model.rows), model.solution.parameters - 1)
    return _wald(model, np.eye(model.solution.rank)[:, model.design.options.intercept :])


def term_test(model: Model, *terms: Term) -> Test:
    """Type II: after every other term, except the products that contain these."""
    positions, solution = model.design.encoding.positions, model.solution
    if not model.fit.has_covariance:
        return Test(sum(len(positions[term]) for term in terms), nan, nan, nan)
    if (large := model.design.encoding.large) and large.term in terms:
        return _without(model, model.design.matrix.ungrouped(), len(large.levels) - 1)
    wider = (t for t in positions if len(t.factors) > 1 and t not in terms)
    products = [t for t in wider if any(term.key < t.key for term in terms)]
    aliased = model.fit.dependencies
    after, own = (
        [index for term in some for index in positions[term] if index not in aliased]
        for some in (products, terms)
    )
    if np.isnan(solution.coefficients[own]).any() or model.fit.drawn_coefficients.keys() & own:
        return Test(len(own), nan, nan, nan)
    rows = solution.basis.to_coefficients[after + own]
    rows = rows / np.abs(rows).max(axis=1, keepdims=True)
    return _wald(model, np.linalg.qr(rows.T)[0][:, len(after) :])


def is_evident(model: Model, *terms: Term) -> bool:
    """Whether the terms pass their test; or, where there is none, have any estimate but 0."""
    if not isnan(p_value := term_test(model, *terms).p_value):
        return p_value <= 1 - model.design.options.level
    if (large := model.design.encoding.large) and large.term in terms:
        return True
    own = np.concatenate([model.design.encoding.positions[term] for term in terms])
    sizes = np.abs(model.solution.coefficients[own]) * model.deviations[own]
    return bool((sizes > 1e-10 * model.outcome_deviation).any())


def _without(model: Model, smaller: Matrix, most_df: int) -> Test:
    """The same test, by what a smaller matrix leaves of the fitted values. Only a classic one."""
    fit = model.fit
    rest = factorise(smaller, fit.linear_predictor, fit.working_weights, intercept=True)
    df = min(most_df, model.solution.parameters - len(rest.independent.kept))
    sum_sq = float(rest.independent.remainder / rest.centring.scale[-1]) ** 2
    shown = sum_sq if fit.has_sums_of_squares else nan
    if not (df and fit.sigma > 0 and model.covariance.is_classic):
        return Test(df, shown, nan, nan)
    f = sum_sq / df / fit.sigma**2
    return Test(df, shown, f, f_p_value(f, df, model.covariance.df))


def _wald(model: Model, directions: Floats) -> Test:
    """Whether the solution's position is 0 along some orthonormal directions."""
    df, covariance = directions.shape[1], model.covariance
    effects, sigma = model.solution.position @ directions, model.fit.sigma
    sum_sq = float(effects @ effects) if df and model.fit.has_sums_of_squares else nan
    if not (df and sigma > 0):
        return Test(df, sum_sq, nan, nan)
    if covariance.is_classic:
        f = float(np.sum((effects / sigma) ** 2)) / df
    else:
        root = np.nan_to_num(directions.T @ covariance.root)
        left, spreads, _ = np.linalg.svd(root, full_matrices=False)
        if spreads[-1] <= 1e-7 * sigma:  # as with fewer clusters than coefficients
            return Test(df, sum_sq, nan, nan)
        f = float(np.sum((effects @ left / spreads) ** 2)) / df
    return Test(df, sum_sq, f, f_p_value(f, df, covariance.df))
