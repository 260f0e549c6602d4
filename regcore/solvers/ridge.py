"""Ridge regression. One decomposition serves every penalty and exact leave-one-out."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from regcore.solvers.factorisation import Factorisation
from regcore.solvers.least_squares import least_squares
from regcore.solvers.penalised import PATH_LENGTH, Penalised
from regcore.solvers.solution import Path, Solution


def ridge(
    factorisation: Factorisation, penalty: float | None, *, standardize: bool
) -> tuple[Solution, float, Callable[[], Path]]:
    """With the penalty, and a way to the path, which a given penalty does not need."""
    problem = Penalised(factorisation, standardize)
    path = cache(partial(_path, problem))
    if penalty is None:
        penalty = float(path().penalties[np.nanargmin(path().cv_rmse)])
    if penalty == 0:
        return least_squares(factorisation), 0.0, path
    basis, triangle = problem.shrunk_basis(np.ones(len(problem.rows), bool), penalty)
    position = triangle[:, -1] / problem.y_scale
    coefficients = basis.coefficients_at(position, problem.y_centre)
    return Solution(factorisation, basis, position, problem.y_centre, coefficients), penalty, path


def _path(problem: Penalised) -> Path:
    factorisation, skip = problem.factorisation, problem.skip
    triangle, weights = factorisation.triangle, factorisation.weights
    left, singular, right = np.linalg.svd(
        triangle[skip:, problem.rows] / problem.units, full_matrices=False
    )
    real = singular > 1e-13 * singular[0]
    singular, directions = singular[real], right[real].T / problem.units[:, None]
    projection = triangle[skip:, -1] @ left[:, real]
    # From where almost nothing is left of the fit, to where almost nothing is taken from it.
    highest, lowest = (
        1e3 * singular[0] ** 2,
        singular[-1] ** 2 * min(1e-4, 0.01 / factorisation.data.rows),
    )
    penalties = np.geomspace(highest, lowest, PATH_LENGTH)
    inverses = 1 / (singular**2 + penalties[:, None])
    components = inverses * (singular * projection)  # [penalty, component]

    # Turns a block into its principal components and its y, all about their means.
    rotation = np.zeros((len(singular) + 1, triangle.shape[1]))
    rotation[:-1, problem.rows], rotation[-1, -1] = directions.T, 1.0
    if skip:
        rotation[:, 0] = -(rotation @ triangle[0]) / triangle[0, 0]
    ones = np.ones((PATH_LENGTH, 1))
    to_residuals, to_one_minus_leverage = (
        np.hstack([-components, ones]),
        np.hstack([-inverses, ones]),
    )
    squares = np.zeros(PATH_LENGTH)
    for _, block in factorisation.centring.blocks(factorisation.data, weights):
        scores = rotation @ block
        errors = to_residuals @ scores
        scores *= scores
        scores[-1] = 1 - skip * block[0] ** 2 / factorisation.total_weight
        with np.errstate(divide="ignore", invalid="ignore"):
            errors /= to_one_minus_leverage @ scores
        squares += np.vecdot(errors, errors)
    cv_rmse = np.sqrt(squares / factorisation.total_weight) / problem.y_scale
    return Path(penalties, cv_rmse, problem.to_units(directions @ components.T))
