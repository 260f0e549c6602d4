"""What every solver returns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Floats, Ints
from regcore.solvers import doubled
from regcore.solvers.doubled import Doubled
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.matrix import Centring, Matrix


@dataclass(frozen=True, eq=False)
class Basis:
    """Coordinates for a row in which the fitted columns are orthonormal.

    With X'WX = R'R and T the inverse of R, a row x has the coordinates q = T'x. Then:
    the position is p = Σ w q y, and the coefficients are T p;
    a fitted value is q·p, and a row's leverage is w q·q;
    the classic covariance of p is σ² I, and a sandwich is just its filling.
    However ill-conditioned the columns, all of these are well-conditioned.
    """

    centring: Centring
    transform: Floats  # [row of a block, coordinate]; zero for a column that has no estimate
    correction: Floats | None = None  # applied after `transform`, and never merged with it
    exact: bool = False  # whether `transform` cancels so much that it needs doubled precision

    def coordinates(self, matrix: Matrix) -> Iterator[tuple[slice, Floats]]:
        """In blocks, each indexed [coordinate, row]."""
        if self.exact:
            transform = Doubled.of(self.transform.T)
            for span, exact_block in self.centring.exact_blocks(matrix):
                yield span, self._corrected(doubled.matmul(transform, exact_block).high)
        else:
            merged = self._corrected(self.transform.T)
            for span, block in self.centring.blocks(matrix):
                yield span, merged @ block

    def all_coordinates(self, matrix: Matrix) -> Floats:
        coordinates = np.empty((self.transform.shape[1], matrix.rows))
        for span, block in self.coordinates(matrix):
            coordinates[:, span] = block
        return coordinates

    def values(self, matrix: Matrix, position: Floats) -> Floats:
        """Each row's coordinates times `position`, without forming them if that loses nothing."""
        if self.exact:
            return np.concatenate([position @ block for _, block in self.coordinates(matrix)])
        merged = position @ self._corrected(self.transform.T)
        return np.concatenate([merged @ block for _, block in self.centring.blocks(matrix)])

    def weighted_sum(self, matrix: Matrix, weights: Floats) -> Floats:
        """Of the rows' coordinates; likewise."""
        blocks = self.coordinates(matrix) if self.exact else self.centring.blocks(matrix)
        total: Floats = np.sum([block @ weights[span] for span, block in blocks], axis=0)
        return total if self.exact else self._corrected(total @ self.transform)

    def followed_by(self, correction: Floats) -> Basis:
        before = self.correction
        return replace(self, correction=correction if before is None else before @ correction)

    @cached_property
    def to_coefficients(self) -> Floats:
        """Multiplies a position in these coordinates, to give coefficients in the data's units."""
        centring, rows = self.centring, self.centring.to_units(self.transform)
        if self.exact and centring.intercept:
            rows[0] = at_origin(centring, Doubled.of(self.transform)).high[0]
        return rows if self.correction is None else rows @ self.correction

    def _corrected(self, coordinates: Floats) -> Floats:
        return coordinates if self.correction is None else self.correction.T @ coordinates


def at_origin(centring: Centring, coefficients: Doubled) -> Doubled:
    """What coefficients of the blocks' rows give where every column is 0."""
    origin = np.concatenate([[1.0], -centring.centre * centring.scale])
    return doubled.matmul(Doubled.of(origin[None]), coefficients)


@dataclass(frozen=True, eq=False)
class Path:
    """Fits over a range of penalties, from the largest down."""

    penalties: Floats
    cv_rmse: Floats
    coefficients: Floats  # [coefficient, penalty]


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

    @property
    def rank(self) -> int:
        return len(self.position)

    def linear_predictor(self, matrix: Matrix) -> Floats:
        return self.basis.values(matrix, self.position) + self.y_centre


def basis_of(factorisation: Factorisation, kept: Ints, inverse: Array) -> Basis:
    columns = len(factorisation.data.columns) - 1
    transform = np.zeros((factorisation.intercept + columns, len(inverse)))
    transform[kept] = inverse
    return Basis(factorisation.centring.first(columns), transform)


def coefficients_at(basis: Basis, position: Floats, y_centre: float) -> Floats:
    coefficients: Floats = basis.to_coefficients @ position
    coefficients[: basis.centring.intercept] += y_centre
    coefficients[~basis.transform.any(axis=1)] = np.nan
    return coefficients
