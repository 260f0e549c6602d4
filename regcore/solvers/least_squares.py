"""Least squares, with just as much precision as the problem needs."""

from dataclasses import replace
from math import sqrt

import numpy as np

from regcore.arrays import Floats
from regcore.errors import FitError
from regcore.solvers import doubled
from regcore.solvers.basis import Basis, at_origin
from regcore.solvers.doubled import Doubled
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.solution import GroupLevels, Solution

# Cross products magnify rounding errors by about the largest variance inflation over the share
# of the outcome that is unexplained. Up to these magnifications a cheaper method is enough.
_SMALL_CELLS = 50_000
_SMALL_AS_IT_IS = 300.0  # 13 digits
_LARGE_AS_IT_IS = 3e4  # 11 digits
_LARGE_IN_DOUBLES = 1e8  # refining takes the square root of the magnification: 12 digits
_MOST_PASSES = 3


def rough_least_squares(factorisation: Factorisation) -> Solution:
    """For its basis, and as a first guess: however well it fits, it needs no refining for that."""
    return least_squares(factorisation, is_rough=True)


def least_squares(factorisation: Factorisation, *, is_rough: bool = False) -> Solution:
    independent, centring = factorisation.independent, factorisation.centring
    if not len(independent.kept):
        raise FitError("Every driver is 0 in every usable row; choose other drivers.")
    basis = Basis.of(factorisation, independent.kept, independent.inverse)
    y_centre, scale = float(centring.centre[-1]), float(centring.scale[-1])
    rows, total = factorisation.data.rows, float(factorisation.lengths[-1])
    position, remainder = independent.projection, independent.remainder

    inflation = float(np.fmax.reduce(factorisation.inflation, initial=1.0))
    magnification = inflation if is_rough else inflation * (total / max(remainder, 1e-100)) ** 2
    is_small = rows * len(position) <= _SMALL_CELLS
    if magnification <= (_SMALL_AS_IT_IS if is_small else _LARGE_AS_IT_IS):
        coefficients = basis.coefficients_at(position / scale, y_centre)
    else:
        basis = replace(basis, exact=is_small or magnification > _LARGE_IN_DOUBLES)
        basis, position, coefficients, remainder = _refine(factorisation, basis, position)

    size = abs(y_centre) * scale * sqrt(factorisation.total_weight)
    is_perfect = remainder <= max(4e-15 * size, 1e-12 * total)
    if is_perfect:  # so that an exact 0 does not show as 1e-48
        floor = 1e-24 * total / scale * np.abs(basis.to_coefficients).max(axis=1)
        coefficients[np.abs(coefficients) < floor] = 0.0
    levels = None
    if centring.shifts is not None:
        weights = factorisation.group_weights
        levels = GroupLevels(centring.shifts[:, -1] / scale, weights, np.zeros(len(weights), bool))
    spare = rows - len(position) - factorisation.extra_levels
    sigma = (0.0 if is_perfect else remainder / scale / sqrt(spare)) if spare > 0 else np.nan
    return Solution(
        factorisation,
        basis,
        position / scale,
        y_centre,
        coefficients,
        sigma,
        is_perfect,
        levels=levels,
    )


def _refine(
    factorisation: Factorisation, basis: Basis, start: Floats
) -> tuple[Basis, Floats, Floats, float]:
    """Solve again in the basis's coordinates, where the problem is well-conditioned.

    The basis is only nearly orthonormal, but any basis describes the same problem provided
    that the coordinates are calculated exactly.
    """
    position = Doubled.of(start[:, None])
    for _ in range(_MOST_PASSES):
        products, gradient = _pass(factorisation, basis, position)
        lower = np.linalg.cholesky(products[:-1, :-1])
        correction = np.linalg.inv(lower).T
        step = gradient @ correction
        position = position.plus((correction @ step)[:, None])
        remainder = sqrt(max(products[-1, -1] - step @ step, 0.0))
        if np.linalg.norm(step) <= 1e-3 * remainder + 1e-20 * factorisation.lengths[-1]:
            break

    centring = factorisation.centring
    scaled = doubled.matmul(Doubled.of(basis.transform), position)
    coefficients = basis.centring.to_units(scaled.high[:, 0]) / centring.scale[-1]
    if centring.intercept:
        intercept = at_origin(basis.centring, scaled).plus(centring.centre[-1] * centring.scale[-1])
        coefficients[0] = intercept.high[0, 0] / centring.scale[-1]
    coefficients[list(factorisation.independent.null)] = np.nan
    return basis.followed_by(correction), position.high[:, 0] @ lower, coefficients, remainder


def _pass(factorisation: Factorisation, basis: Basis, position: Doubled) -> tuple[Floats, Floats]:
    """The cross products of the coordinates and the residual; and their last row, more exactly."""
    data, centring, weights = factorisation.data, factorisation.centring, factorisation.weights
    columns, rank = basis.transform.shape
    # One product turns a block into its coordinates, with the residual under them.
    high, low = np.zeros((2, rank + 1, columns + 1))
    high[:rank, :columns], high[rank, columns] = basis.transform.T, 1.0
    fitted = doubled.matmul(Doubled.of(basis.transform), position)
    high[rank, :columns], low[rank, :columns] = -fitted.high[:, 0], -fitted.low[:, 0]

    products, gradient = np.zeros((rank + 1, rank + 1)), Doubled.of(np.zeros((rank, 1)))

    def accumulate(block: Floats, span: slice) -> None:
        rows = block if weights is None else block * np.sqrt(weights[span])
        products[:] += rows @ rows.T

    if not basis.exact:
        for span, block in centring.blocks(data):
            accumulate(high @ block, span)
        return products, products[-1, :-1]
    for span, exact_block in centring.exact_blocks(data):
        result = doubled.matmul(Doubled(high, low), exact_block)
        accumulate(result.high, span)
        residual = result.part(slice(rank, None))
        weighted = residual if weights is None else residual.times(weights[span])
        part = doubled.matmul(result.part(slice(rank)), weighted.T)
        gradient = gradient.plus(part.high).plus(part.low)
    return products, gradient.high[:, 0]
