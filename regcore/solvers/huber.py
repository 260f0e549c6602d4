"""Huber's estimate: least squares, reweighted until it settles, in that fit's own coordinates."""

from dataclasses import replace

import numpy as np

from regcore import progress
from regcore.arrays import Floats
from regcore.errors import FitError
from regcore.solvers.matrix import Matrix
from regcore.solvers.solution import Solution

HUBER_LIMIT = 1.345
_MAD_OF_NORMAL = 0.6744897501960817
_MOST_ITERATIONS = 200


def huber(start: Solution, matrix: Matrix, y: Floats) -> tuple[Solution, float]:
    """With the scale that it judged outliers by. `start` is the least-squares fit."""
    if not start.sigma > 0:
        return start, 0.0
    coordinates, target = start.basis.all_coordinates(matrix), y - start.y_centre
    if (weights := start.factorisation.weights) is not None:
        coordinates *= np.sqrt(weights)
        target *= np.sqrt(weights)
    position, residuals, converged = start.position, np.empty(len(y)), False
    for iteration in range(_MOST_ITERATIONS):
        progress.report("Reweighting", 1 - 0.8**iteration)
        np.subtract(target, np.matmul(position, coordinates, out=residuals), out=residuals)
        scale = float(np.median(np.abs(residuals), overwrite_input=True)) / _MAD_OF_NORMAL
        if scale <= 1e-9 * start.sigma:
            raise FitError(
                "More than half of the rows fit exactly, so the robust method has no scale to "
                "judge outliers by; use least squares."
            )
        limit = HUBER_LIMIT * scale
        pull = coordinates @ np.clip(residuals, -limit, limit)
        if converged := bool(np.linalg.norm(pull) <= 1e-9 * scale):
            break
        # The coordinates' own cross products are the identity, so only outliers need a visit.
        products = np.eye(len(position))
        for span in matrix.spans():
            sizes = np.abs(residuals[span])
            outliers = np.flatnonzero(sizes > limit)
            products -= _cross_products(
                coordinates[:, span][:, outliers], 1 - limit / sizes[outliers]
            )
        position = position + np.linalg.solve(products, pull)

    # Huber's standard errors, with his correction for small samples.
    sizes = np.abs(residuals, out=residuals)
    rows, rank, inside = len(y), len(position), float(np.mean(sizes <= limit))
    correction = 1 + rank / rows * (1 - inside) / inside
    sigma = correction / inside * np.linalg.norm(np.minimum(sizes, limit)) / np.sqrt(rows - rank)
    coefficients = start.basis.coefficients_at(position, start.y_centre)
    solution = replace(
        start, position=position, coefficients=coefficients, sigma=float(sigma), converged=converged
    )
    return solution, scale


def _cross_products(coordinates: Floats, weights: Floats) -> Floats:
    scaled: Floats = coordinates * np.sqrt(weights)
    products: Floats = scaled @ scaled.T
    return products
