"""Every coefficient, with those that have no column: a large category's, or the seasons."""

from math import nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Array, Floats
from regcore.stats.model import Model


class Estimates(NamedTuple):
    labels: Array
    values: Floats


def with_levels(model: Model, of_matrix: Array, of_levels: Array | float | str) -> Array:
    """A figure for each coefficient of the matrix, and one for those that have no column."""
    if own := model.fit.own_terms:
        return np.r_[of_matrix, np.full(len(own.labels) - 2, of_levels, of_matrix.dtype)]
    if not (large := model.design.encoding.large):
        return of_matrix
    levels = np.broadcast_to(np.asarray(of_levels, of_matrix.dtype), len(large.levels) - 1)
    return np.concatenate([of_matrix[: large.place], levels, of_matrix[large.place :]])


def _among_own(own: Array, of_matrix: Array) -> Array:
    return np.concatenate([own[:2], of_matrix[2:], own[2:]])


def every_estimate(model: Model) -> Estimates:
    labels, large = np.array(model.design.labels, object), model.design.encoding.large
    if own := model.fit.own_terms:
        values = _among_own(own.estimates, model.solution.coefficients)
        return Estimates(_among_own(np.array(own.labels, object), labels), values)
    if not large:
        return Estimates(labels, model.solution.coefficients)
    variable, codes = large.variable, large.levels[1:]
    if variable.label in model.design.columns:  # which names them all at once
        names = model.design.columns[variable.label].labels(np.array(codes))
    else:
        names = np.array([*map(variable.rule.name_of, codes)], object)
    names = np.add(f"{variable.label}: ", names, dtype=object)
    values = with_levels(model, model.solution.coefficients, model.once(level_effects)[1:])
    return Estimates(with_levels(model, labels, names), values)


def level_effects(model: Model) -> Floats:
    """Of each level of the large category, against the first."""
    solution, basis = model.solution, model.solution.basis
    assert solution.levels
    assert basis.centring.shifts is not None
    slopes = basis.merged @ solution.position
    effects: Floats = solution.levels.shifts - basis.centring.shifts @ slopes
    effects[solution.levels.unbounded] = nan
    return effects


def level_errors(model: Model) -> Floats:
    """Likewise. Only classic errors have them: a level's own rows cannot tell their own error."""
    solution, basis = model.solution, model.solution.basis
    assert solution.levels
    assert basis.centring.shifts is not None
    if not model.covariance.is_classic:
        return np.full(len(solution.levels.shifts), nan)
    gradients, own = (
        basis.centring.shifts @ basis.merged,
        1 / np.maximum(solution.levels.weights, 1e-300),
    )
    errors: Floats = model.fit.sigma * np.sqrt(own + own[0] + np.vecdot(gradients, gradients))
    errors[solution.levels.unbounded] = nan
    return errors


def std_errors(model: Model) -> Floats:
    if own := model.fit.own_terms:
        return _among_own(own.errors, model.std_errors)
    if not model.solution.levels:
        return model.std_errors
    return with_levels(model, model.std_errors, model.once(level_errors)[1:])
