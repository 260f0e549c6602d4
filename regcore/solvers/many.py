"""Least squares on many sets of one matrix's rows at once.

Fitting a small table costs mostly Python's overhead, which sets of one size share here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.factorisation import triangle_of
from regcore.solvers.matrix import Matrix

_STACK_CELLS = 2**20
_LARGEST_SET = 50_000  # cells; beyond it the overhead is nothing, and the blocked solver quicker
_MOST_MAGNIFICATION = 1e4  # of rounding errors, which leaves 11 digits


class ManySolutions(NamedTuple):
    """Indexed [set, coefficient]. A set that needs more care is left unsolved."""

    is_solved: Bools
    coefficients: Floats
    std_errors: Floats
    standardized: Floats
    inflation: Floats


def least_squares_many(
    data: Matrix, weights: Floats | None, starts: Ints, sizes: Ints, *, intercept: bool
) -> ManySolutions:
    """`data` is X, then y. Each set is a run of its rows."""
    width = intercept + len(data.columns) - 1
    figures = np.full((4, len(sizes), width), np.nan)
    for sets, rows in _stacks(starts, sizes, width):
        stack = data.dense(rows.ravel()).reshape(-1, *rows.shape).swapaxes(0, 1)
        row_weights = np.ones(rows.shape) if weights is None else weights[rows]
        with np.errstate(all="ignore"):
            figures[:, sets] = _solve(stack, row_weights, intercept=intercept)
    return ManySolutions(np.isfinite(figures[:2]).all(axis=(0, 2)), *figures)


def _stacks(starts: Ints, sizes: Ints, width: int) -> Iterator[tuple[Ints, Ints]]:
    """Some sets of one size, and their rows as [set, row]."""
    done = 0
    for size in np.unique(sizes[(sizes > width) & (sizes * width <= _LARGEST_SET)]).tolist():
        alike, step = np.flatnonzero(sizes == size), _STACK_CELLS // (size * width)
        for sets in np.split(alike, range(step, len(alike), step)):
            progress.report("Fitting", done / len(sizes))
            done += len(sets)
            yield sets, starts[sets, None] + np.arange(size)


def _solve(stack: Floats, weights: Floats, *, intercept: bool) -> Floats:
    """`stack` is indexed [set, column, row]."""
    sets, columns, rows = stack.shape
    total, roots = weights.sum(axis=1, keepdims=True), np.sqrt(weights)[:, None]
    means = np.vecdot(stack, weights[:, None]) / total
    centred = (stack - means[..., None]) * roots
    deviations = np.sqrt(np.vecdot(centred, centred) / total)
    body = centred if intercept else stack * roots
    lengths = np.sqrt(np.vecdot(body, body))
    triangle = triangle_of(np.nan_to_num(body / lengths[..., None]).swapaxes(1, 2))

    # A column that is constant, or that others all but explain, is left to the careful solver.
    is_plain = np.abs(triangle.diagonal(0, 1, 2)).min(axis=1) * _MOST_MAGNIFICATION > 1
    is_plain &= (deviations * _MOST_MAGNIFICATION**2 > np.abs(means)).all(axis=1)
    triangle[~is_plain] = np.eye(columns)
    inverse = np.linalg.inv(triangle[:, :-1, :-1])
    inflation = np.vecdot(inverse, inverse)
    is_plain &= inflation.max(axis=1) < _MOST_MAGNIFICATION**1.5

    inverse /= lengths[:, :-1, None]
    slopes = np.vecdot(inverse, triangle[:, None, :-1, -1]) * lengths[:, -1:]
    spare = rows - intercept - (columns - 1)
    sigma = np.abs(triangle[:, -1:, -1]) * lengths[:, -1:] / np.sqrt(spare)
    errors = sigma * np.sqrt(np.vecdot(inverse, inverse))
    figures = np.array(
        [slopes, errors, slopes * deviations[:, :-1] / deviations[:, -1:], inflation]
    )
    if intercept:
        first = np.full((4, sets, 1), np.nan)
        first[0, :, 0] = means[:, -1] - np.vecdot(means[:, :-1], slopes)
        origin = (means[:, None, :-1] @ inverse)[:, 0]
        first[1] = sigma * np.sqrt(1 / total + np.vecdot(origin, origin)[:, None])
        figures = np.concatenate([first, figures], axis=2)
    figures[:, ~is_plain] = np.nan
    return figures
