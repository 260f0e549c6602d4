"""Coordinates for a row in which the fitted columns are orthonormal, and sums in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from regcore.arrays import Array, Floats, Ints
from regcore.solvers import doubled
from regcore.solvers.doubled import Doubled
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.matrix import Centring, Matrix
from regcore.solvers.tabulated import Tabulated, is_worth_tabulating


class Coordinates(Protocol):
    """Those of a matrix's rows."""

    def values(self, position: Floats) -> Floats:
        """Each row's, times a position."""

    def sums(self, weights: Floats) -> Floats: ...

    def sums_by(self, sets: Ints, count: int, weights: Floats) -> Floats:
        """As [set, coordinate]."""

    def products(self, weights: Floats) -> Floats: ...

    def squares(self, root: Floats | None = None) -> Floats:
        """Each row's squared length, after any multiplying by `root`."""


@dataclass(frozen=True, eq=False)
class Basis:
    """With X'WX = R'R and T the inverse of R, a row x has the coordinates q = T'x. Then:

    the position is p = Σ w q y, and the coefficients are T p;
    a fitted value is q·p, and a row's leverage is w q·q;
    the classic covariance of p is σ² I, and a sandwich is just its filling.
    However ill-conditioned the columns, all of these are well-conditioned.
    """

    centring: Centring
    transform: Floats  # [row of a block, coordinate]; zero for a column that has no estimate
    correction: Floats | None = None  # applied after `transform`, and never merged where exact
    exact: bool = False  # whether `transform` cancels so much that it needs doubled precision

    @classmethod
    def of(cls, factorisation: Factorisation, kept: Ints, inverse: Array) -> Basis:
        columns = len(factorisation.data.columns) - 1
        transform = np.zeros((factorisation.intercept + columns, len(inverse)))
        transform[kept] = inverse
        return cls(factorisation.centring.first(columns), transform)

    @cached_property
    def merged(self) -> Floats:
        return self.transform if self.correction is None else self.transform @ self.correction

    def over(self, matrix: Matrix, *, held: bool = False) -> Coordinates:
        """`held` spends memory to save time, where they are to be used again and again."""
        if is_worth_tabulating(matrix) and (not self.exact or matrix.groups is not None):
            # Centring on groups is slow, so that is kept; but not what a solver will shift.
            kept = {} if held or matrix.groups is None else matrix.tables
            if self.centring not in kept:
                kept[self.centring] = Tabulated(matrix, self.centring)
            return FromTables(kept[self.centring], self.merged)
        return _InBlocks(self, matrix, list(self.blocks(matrix)) if held else None)

    def blocks(self, matrix: Matrix) -> Iterator[tuple[slice, Floats]]:
        """Each indexed [coordinate, row]."""
        if not self.exact:
            yield from (
                (span, self.merged.T @ block) for span, block in self.centring.blocks(matrix)
            )
            return
        transform = Doubled.of(self.transform.T)
        for span, exact_block in self.centring.exact_blocks(matrix):
            block = doubled.matmul(transform, exact_block).high
            yield span, block if self.correction is None else self.correction.T @ block

    def all_coordinates(self, matrix: Matrix) -> Floats:
        coordinates = np.empty((self.transform.shape[1], matrix.rows))
        for span, block in self.blocks(matrix):
            coordinates[:, span] = block
        return coordinates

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

    def coefficients_at(self, position: Floats, y_centre: float) -> Floats:
        coefficients: Floats = self.to_coefficients @ position
        coefficients[: self.centring.intercept] += y_centre
        coefficients[~self.transform.any(axis=1)] = np.nan
        return coefficients


def at_origin(centring: Centring, coefficients: Doubled) -> Doubled:
    """What coefficients of the blocks' rows give where every column is 0."""
    origin = np.concatenate([[1.0], -centring.centre * centring.scale])
    return doubled.matmul(Doubled.of(origin[None]), coefficients)


@dataclass(frozen=True, eq=False)
class _InBlocks:
    basis: Basis
    matrix: Matrix
    held: list[tuple[slice, Floats]] | None

    def _blocks(self) -> Iterable[tuple[slice, Floats]]:
        return self.held or self.basis.blocks(self.matrix)

    def _unturned(self) -> tuple[Iterable[tuple[slice, Floats]], Floats]:
        """Blocks, and what turns them into coordinates: that can wait, if it loses nothing."""
        if self.held or self.basis.exact:
            return self._blocks(), np.eye(self.basis.transform.shape[1])
        return self.basis.centring.blocks(self.matrix), self.basis.merged

    def values(self, position: Floats) -> Floats:
        (blocks, turn), values = self._unturned(), np.empty(self.matrix.rows)
        coefficients = turn @ position
        for span, block in blocks:
            np.matmul(coefficients, block, out=values[span])
        return values

    def sums(self, weights: Floats) -> Floats:
        blocks, turn = self._unturned()
        sums: Floats = sum((b @ weights[span] for span, b in blocks), np.zeros(len(turn))) @ turn
        return sums

    def sums_by(self, sets: Ints, count: int, weights: Floats) -> Floats:
        rows = self.basis.all_coordinates(self.matrix)
        return np.array([np.bincount(sets, row * weights, count) for row in rows]).T

    def products(self, weights: Floats) -> Floats:
        products = np.zeros((self.basis.transform.shape[1],) * 2)
        for span, block in self._blocks():
            scaled = block * np.sqrt(weights[span])
            products += scaled @ scaled.T
        return products

    def squares(self, root: Floats | None = None) -> Floats:
        squares = np.empty(self.matrix.rows)
        for span, block in self._blocks():
            rows = block if root is None else root.T @ block
            squares[span] = np.einsum("ij,ij->j", rows, rows)
        return squares


@dataclass(frozen=True, eq=False)
class FromTables:
    table: Tabulated
    turn: Floats  # [row of a block, coordinate]

    def _turned(self, by_row: Floats) -> Floats:
        turned: Floats = by_row @ self.turn
        return turned

    def values(self, position: Floats) -> Floats:
        return self.table.values(self.turn @ position)

    def sums(self, weights: Floats) -> Floats:
        return self._turned(self.table.sums(weights))

    def sums_by(self, sets: Ints, count: int, weights: Floats) -> Floats:
        sums: Floats = (self.turn.T @ self.table.sums_by(sets, count, weights).T).T  # as it lies
        return sums

    def products(self, weights: Floats) -> Floats:
        return self._turned(self._turned(self.table.products(weights)).T)

    def squares(self, root: Floats | None = None) -> Floats:
        turn = self.turn if root is None else self.turn @ root
        return np.maximum(self.table.squares(turn @ turn.T), 0.0)
