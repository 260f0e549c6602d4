"""The triangular factor R of [1, X, y], from which every method starts."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.errors import FitError
from regcore.solvers.matrix import Centring, Indicator, Matrix
from regcore.solvers.tabulated import Tabulated, is_worth_tabulating

_CHOLESKY_LIMIT = 1e9  # on variance inflation; beyond it cross products cannot be trusted
_TYPED_PRECISION = 4e-15  # Excel keeps 15 digits, so a sum of columns is this close to its total
_QR_PRECISION = 1e-14


@dataclass(frozen=True, eq=False)
class Independent:
    """The columns that earlier ones do not explain, as indices into a block's rows."""

    kept: Ints
    inverse: Floats  # of their triangular factor
    projection: Floats  # of y, on their orthonormal basis
    remainder: float  # the length of what is left of y
    null: dict[int, Floats]  # for each other column, the combination with it that is always 0


@dataclass(frozen=True, eq=False)
class Factorisation:
    data: Matrix  # X, then y
    weights: Floats | None
    centring: Centring
    group_weights: Floats  # none if there are no groups
    lengths_between: Floats  # the part of `lengths` that lies between them
    triangle: Floats
    full_rank: Independent | None  # known already if the triangle came from Cholesky

    @property
    def intercept(self) -> bool:
        return self.centring.intercept

    @cached_property
    def total_weight(self) -> float:
        return float(self.data.rows if self.weights is None else self.weights.sum())

    @property
    def extra_levels(self) -> int:
        """The parameters that groups add to the intercept."""
        return 0 if self.data.groups is None else int(np.count_nonzero(self.group_weights)) - 1

    @cached_property
    def lengths(self) -> Floats:
        """Of each scaled column of X and y: about its mean, if there is an intercept."""
        body = self.triangle[self.intercept :, self.intercept :]
        lengths: Floats = np.sqrt(np.einsum("ij,ij->j", body, body) + self.lengths_between**2)
        return lengths

    @cached_property
    def deviations(self) -> Floats:
        """The population standard deviation of each column of X and y; 0 if it is constant."""
        if not self.intercept:
            return _factorise(self.data, self.weights, intercept=True).deviations
        deviations = self.lengths / self.centring.scale / sqrt(self.total_weight)
        return np.where(deviations > _TYPED_PRECISION * abs(self.centring.centre), deviations, 0.0)

    @cached_property
    def independent(self) -> Independent:
        return self.full_rank or _drop_redundant(self.triangle, self._noise())

    @cached_property
    def inflation(self) -> Floats:
        """The variance inflation factor of each column of X; NaN if it is redundant."""
        kept, skip = self.independent.kept[self.intercept :] - self.intercept, int(self.intercept)
        rows = self.independent.inverse[skip:]
        factors = np.full(len(self.data.columns) - 1, np.nan)
        factors[kept] = np.einsum("ij,ij->i", rows, rows) * self.lengths[kept] ** 2
        return factors

    def by_coefficient(self, of_columns: Floats, intercept: float) -> Floats:
        """A figure for each column of X, with one for the intercept in front if there is one."""
        return np.concatenate([[intercept] * self.intercept, of_columns])

    def _noise(self) -> Floats:
        """For each column, the length that rounding alone could account for."""
        lengths = np.linalg.norm(self.triangle[:, :-1], axis=0)
        lengths[self.intercept :] += 100 * self.lengths_between[:-1]
        offsets = np.abs(self.centring.centre * self.centring.scale) * sqrt(self.total_weight)
        # Whole numbers, such as years and dates, were never rounded.
        is_rounded = [
            any(not isinstance(f, Indicator) and (np.rint(f) != f).any() for f in factors)
            for factors in self.data.columns[:-1]
        ]
        typing = np.concatenate([[0.0] * self.intercept, offsets[:-1] * is_rounded])
        arithmetic = _QR_PRECISION * max(1, sqrt(self.data.rows) / 30) * lengths
        noise: Floats = arithmetic + _TYPED_PRECISION * typing
        return noise


def triangle_of(columns: Floats) -> Floats:
    """R of the QR factorisation of a matrix, or of each in a stack."""
    return np.asarray(np.linalg.qr(columns, mode="r"))


def factorise(
    matrix: Matrix, y: Floats, weights: Floats | None, *, intercept: bool
) -> Factorisation:
    return _factorise(matrix.beside(Matrix.of(y)), weights, intercept=intercept)


def _factorise(data: Matrix, weights: Floats | None, *, intercept: bool) -> Factorisation:
    with np.errstate(over="ignore", invalid="ignore"):
        centring = Centring.of(data, weights, intercept=intercept)
        products, centring, totals, between = _cross_products(data, weights, centring)
    if not (np.isfinite(products).all() and 1e-152 < centring.scale[-1] < 1e152):
        raise FitError(
            "The numbers, or their powers, are too large or too small to calculate with; "
            "change their units."
        )
    known = data, weights, centring, totals, between[intercept:]
    if cholesky := _by_cholesky(products, centring, between):
        return Factorisation(*known, *cholesky)
    triangle: Floats = np.empty((0, len(products)))
    for _, block in centring.blocks(data, weights):
        triangle = triangle_of(np.hstack([triangle.T, block]).T)
    return Factorisation(*known, triangle, None)


def _cross_products(
    data: Matrix, weights: Floats | None, centring: Centring
) -> tuple[Floats, Centring, Floats, Floats]:
    """With the centring on any groups, their weights, and the columns' lengths between them."""
    size = centring.intercept + len(data.columns)
    products, totals, between = np.zeros((size, size)), np.zeros(0), np.zeros(size)
    if not is_worth_tabulating(data):
        for _, block in centring.blocks(data, weights):
            products += block @ block.T
        return products, centring, totals, between
    table = Tabulated(data, centring)
    if data.groups is not None:
        means, totals = table.centre(weights)
        between, centring = _lengths_between(means, totals), centring.shifted(means)
    return table.products(weights), centring, totals, between


def _lengths_between(means: Floats, weights: Floats) -> Floats:
    shares = weights / weights.sum()
    gaps = (column - column @ shares for column in means.T)
    return np.array([sqrt((gap * gap) @ weights) for gap in gaps])


def _by_cholesky(
    products: Floats, centring: Centring, between: Floats
) -> tuple[Floats, Independent] | None:
    """The quick way, unless the columns are dependent or nearly so."""
    size = len(products) - 1
    triangle = np.zeros_like(products)
    try:
        triangle[:size, :size] = np.linalg.cholesky(products[:size, :size]).T
    except np.linalg.LinAlgError:
        return None
    inverse = np.asarray(np.linalg.inv(triangle[:size, :size]), np.float64)
    squares = products.diagonal()[:size] + between[:size] ** 2
    # Far from zero, rounding can pass for variation: 0.3 beside 0.1 + 0.2.
    squares[centring.intercept :] += (
        products[0, 0] * 1e-15 * (centring.centre * centring.scale)[:-1] ** 2
    )
    if not (np.einsum("ij,ij->i", inverse, inverse) * squares).max() < _CHOLESKY_LIMIT:
        return None
    projection = triangle[:size, size] = products[size, :size] @ inverse
    remainder = triangle[size, size] = sqrt(max(products[size, size] - projection @ projection, 0))
    return triangle, Independent(np.arange(size), inverse, projection, remainder, {})


def _drop_redundant(triangle: Floats, noise: Floats) -> Independent:
    """Takes the columns in the user's order, so that the last of a dependent set is dropped."""
    work, size = triangle.copy(), len(noise)
    inverse = np.zeros((size, size))
    kept: list[int] = []
    null: dict[int, Floats] = {}
    for column in range(size):
        rank = len(kept)
        beyond = work[rank : column + 1, column:]  # what the kept columns leave unexplained
        length = float(np.linalg.norm(beyond[:, 0]))
        recipe = inverse[:rank, :rank] @ work[:rank, column]
        if length <= noise[column] + np.abs(recipe) @ noise[kept]:
            null[column] = np.zeros(size)
            null[column][kept], null[column][column] = -recipe, 1.0
            continue
        if len(beyond) > 1:  # a reflection closes the gap that dropped columns left
            mirror = beyond[:, 0].copy()
            mirror[0] += np.copysign(length, mirror[0])
            beyond -= np.outer(mirror, mirror @ beyond * (2 / (mirror @ mirror)))
        inverse[:rank, rank], inverse[rank, rank] = -recipe / beyond[0, 0], 1 / beyond[0, 0]
        kept.append(column)
    rank, y = len(kept), work[:, -1]
    remainder = float(np.linalg.norm(y[rank:]))
    return Independent(np.array(kept, np.intp), inverse[:rank, :rank], y[:rank], remainder, null)
