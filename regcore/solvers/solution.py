"""What every solver returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.solvers.basis import Basis
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.matrix import Matrix

UNBOUNDED_DISTANCE = 900.0  # a standard error of 30, on the scale of a logarithm


@dataclass(frozen=True, eq=False)
class Path:
    """Fits over a range of penalties, from the largest down."""

    penalties: Floats
    cv_rmse: Floats
    coefficients: Floats  # [coefficient, penalty]


@dataclass(frozen=True, eq=False)
class GroupLevels:
    """For a matrix with groups: where each lies, at the means of its own columns."""

    shifts: Floats  # from the first group
    weights: Floats  # each level's variance is sigma squared over this
    unbounded: Bools  # driven to infinity by separation


@dataclass(frozen=True, eq=False)
class Solution:
    factorisation: Factorisation
    basis: Basis
    position: Floats  # a row's fitted value is `y_centre` plus its coordinates times this
    y_centre: float
    coefficients: Floats  # the intercept first; NaN where there is no estimate
    sigma: float = np.nan  # the classic standard error of each element of `position`
    is_perfect: bool = False
    converged: bool = True
    unbounded: tuple[int, ...] = ()  # coefficients that separation drives to infinity
    levels: GroupLevels | None = None

    @property
    def rank(self) -> int:
        """The number of coordinates."""
        return len(self.position)

    @cached_property
    def parameters(self) -> int:
        return self.rank + (int(np.count_nonzero(self.levels.weights)) - 1 if self.levels else 0)

    @property
    def is_separated(self) -> bool:
        return bool(self.unbounded or (self.levels and self.levels.unbounded.any()))

    def centred_values(self, matrix: Matrix) -> Floats:
        values = self.basis.over(matrix).values(self.position)
        if self.levels and matrix.groups is not None:
            values += self.levels.shifts.take(matrix.groups)
        return values

    def linear_predictor(self, matrix: Matrix) -> Floats:
        return self.centred_values(matrix) + self.y_centre

    def level_variances(self, matrix: Matrix) -> Floats | float:
        """What the error of its group's level adds to each row's, in units of sigma squared."""
        if not self.levels or matrix.groups is None:
            return 0.0
        # The intercept's coordinate already holds the error of the overall mean.
        weights = np.maximum(self.levels.weights, 1e-300)
        return (1 / weights - 1 / weights.sum()).take(matrix.groups)

    def gradient(self, matrix: Matrix, multiples: Floats) -> Floats:
        """Of a sum of fitted values: in the coordinates, and then in any groups' levels."""
        gradient = self.basis.over(matrix).sums(multiples)
        if not self.levels or matrix.groups is None:
            return gradient
        return np.r_[gradient, np.bincount(matrix.groups, multiples, len(self.levels.shifts))]

    def along(self, gradient: Floats) -> float:
        """The difference between two such sums, from that between their gradients."""
        return float(
            gradient @ (np.r_[self.position, self.levels.shifts] if self.levels else self.position)
        )

    def is_unbounded(self, matrix: Matrix) -> Bools:
        """Rows whose predictor separation has driven towards infinity."""
        unbounded = np.zeros(matrix.rows, bool)
        if self.unbounded:
            unbounded = self.basis.over(matrix).squares() > UNBOUNDED_DISTANCE
        if self.levels and matrix.groups is not None:
            unbounded |= self.levels.unbounded[matrix.groups]
        return unbounded

    def level_variance(self, gradient: Floats) -> float:
        """Like `level_variances`, for a sum."""
        if not (self.levels and len(multiples := gradient[self.rank :])):
            return 0.0
        weights = np.maximum(self.levels.weights, 1e-300)
        return max(0.0, float(multiples**2 @ (1 / weights) - multiples.sum() ** 2 / weights.sum()))
