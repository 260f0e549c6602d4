"""Exact dependencies among a model's columns, and the rows that keep to them."""

from collections.abc import Container

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.matrix import Matrix
from regcore.stats.model import Model


def partners(model: Model, index: int) -> tuple[Ints, Floats]:
    """The coefficients whose columns make up an aliased one, and the sign of each in it."""
    combination, triangle = model.fit.dependencies[index], model.solution.factorisation.triangle
    sizes = np.abs(combination) * np.linalg.norm(triangle[:, :-1], axis=0)
    matters = (sizes > 1e-7 * sizes[index]) & ~np.isnan(model.deviations)
    matters[index] = False
    return np.flatnonzero(matters), -np.sign(combination[matters])


def is_determined(model: Model, matrix: Matrix, but: Container[int] = ()) -> Bools:
    """False for a row that breaks a dependency, and so has no one answer.

    `but` are the coefficients whose dependencies do not count.
    """
    wanted = [row for index, row in model.fit.dependencies.items() if index not in but]
    null, determined = np.array(wanted), np.ones(matrix.rows, bool)
    for span, block in model.solution.basis.centring.blocks(matrix) if wanted else ():
        margin = 1e-6 * (1 + np.abs(null) @ np.abs(block))
        determined[span] = (np.abs(null @ block) <= margin).all(axis=0)
    return determined
