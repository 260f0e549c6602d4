"""Huber's estimate and maximum likelihood: least squares, reweighted until it settles.

Both iterate in the orthonormal coordinates of the least-squares fit, which has already dealt
with scale, offsets and redundant columns.
"""

from dataclasses import replace

import numpy as np

from regcore import progress
from regcore.arrays import Array, Floats
from regcore.errors import FitError
from regcore.families.family import Family
from regcore.solvers.matrix import Matrix
from regcore.solvers.solution import Solution, coefficients_at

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
    coefficients = coefficients_at(start.basis, position, start.y_centre)
    solution = replace(
        start, position=position, coefficients=coefficients, sigma=float(sigma), converged=converged
    )
    return solution, scale


def maximum_likelihood(
    family: Family, line: Solution, position: Floats, matrix: Matrix, y: Floats
) -> Solution:
    """By Newton's method. `line` is the least-squares fit, and `position` a guess."""
    coordinates, escapes = line.basis.all_coordinates(matrix), family.escapes(y)
    given = line.factorisation.weights
    weights = np.broadcast_to(1.0, len(y)) if given is None else given

    def deviance(linear: Floats) -> float:
        return float(sum(weights[s] @ family.deviance(y[s], linear[s]) for s in matrix.spans()))

    linear = position @ coordinates
    if not (np.abs(linear).max() < 15 and deviance(linear) < deviance(np.zeros(len(y)))):
        position, linear = np.zeros(line.rank), np.zeros(len(y))
    runaway: Floats | None = None
    move, converged = np.empty(len(y)), False
    for iteration in range(_MOST_ITERATIONS):
        progress.report("Reweighting", 1 - 0.7**iteration)
        if all((escapes[span] * linear[span]).min() > 0 for span in matrix.spans()):
            raise FitError(
                "The drivers separate the two outcomes perfectly, so the odds have no finite "
                "estimate; remove the driver that gives the outcome away, or add rows."
            )
        information, gradient = np.zeros((line.rank, line.rank)), np.zeros(line.rank)
        for span in matrix.spans():
            curvature, scores = family.newton_terms(y[span], linear[span])
            information += _cross_products(coordinates[:, span], weights[span] * curvature)
            gradient += coordinates[:, span] @ (weights[span] * scores)
        # Rows that separation has made certain may leave a direction with no information at all.
        information += 1e-15 * np.trace(information) * np.eye(line.rank)
        step = np.asarray(np.linalg.solve(information, gradient), np.float64)
        np.matmul(step, coordinates, out=move)
        largest = float(max(move.max(), -move.min()))
        # A step that helps some rows and harms none could be repeated for ever.
        if largest > 0.1 and all(
            _harm(escapes[span], move[span]) < 1e-7 * largest for span in matrix.spans()
        ):
            runaway, helped = step, np.abs(move) > 1e-3 * largest
            if np.abs(family.newton_terms(y[helped], linear[helped])[1]).max() < 1e-6:
                converged = True
                break
        # A Newton step that changes no row's predictor by more than 1 lowers the deviance.
        while largest > 1 and deviance(linear + move) > deviance(linear):
            step, move, largest = step / 2, move / 2, largest / 2
        position, linear = position + step, np.add(linear, move, out=linear)
        if converged := largest < 1e-6:  # and the error left is about its square
            break

    lower = np.linalg.cholesky(information)
    basis = line.basis.followed_by(np.linalg.inv(lower).T)
    coefficients, unbounded = coefficients_at(line.basis, position, 0.0), np.empty(0, np.intp)
    if runaway is not None:
        rows = line.basis.to_coefficients
        sizes = np.linalg.norm(rows, axis=1) * np.linalg.norm(runaway)
        unbounded = np.flatnonzero(np.abs(rows @ runaway) > 1e-4 * sizes)
        coefficients[unbounded] = np.nan
    return Solution(
        line.factorisation,
        basis,
        position @ lower,
        0.0,
        coefficients,
        sigma=1.0,
        converged=converged,
        unbounded=tuple(unbounded.tolist()),
    )


def _harm(escapes: Array, move: Floats) -> float:
    """The furthest that a row moves in a direction in which it cannot gain for ever."""
    return float(np.where(escapes, -escapes * move, np.abs(move)).max())


def _cross_products(coordinates: Floats, weights: Floats) -> Floats:
    scaled: Floats = coordinates * np.sqrt(weights)
    products: Floats = scaled @ scaled.T
    return products
