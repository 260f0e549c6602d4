"""A tall matrix that is never held whole: it is formed, centred, in cache-sized blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from regcore import progress
from regcore.arrays import Array, Floats, Ints
from regcore.solvers.doubled import Doubled

_BLOCK_CELLS = 2**17
_SAMPLE_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Indicator:
    """Acts as `places == place`, which for each of 500 levels would take far more than the data."""

    places: Ints  # of each row's level; `count` for one that has none
    place: int
    count: int

    def __getitem__(self, rows: slice | Ints) -> Array:
        return np.equal(self.places[rows], self.place)


Multiplier = Array | Indicator


@dataclass(frozen=True, eq=False)
class Matrix:
    """Each column is a product of arrays, so that powers can be formed in doubled precision."""

    columns: tuple[tuple[Multiplier, ...], ...]
    rows: int
    # A category with too many levels for a column each. The columns are centred on its groups.
    groups: Ints | None = None
    group_count: int = 0
    tables: dict[object, Any] = field(default_factory=dict)  # which `tabulated` keeps for next time

    @classmethod
    def of(cls, *columns: Array) -> Matrix:
        return cls(tuple((column,) for column in columns), len(columns[0]))

    def beside(self, other: Matrix) -> Matrix:
        return replace(self, columns=self.columns + other.columns)

    def select(self, columns: Ints) -> Matrix:
        return replace(self, columns=tuple(self.columns[index] for index in columns), tables={})

    def ungrouped(self) -> Matrix:
        return Matrix(self.columns, self.rows)

    def take(self, rows: Ints) -> Matrix:
        places: dict[int, Ints] = {}  # shared by the levels of a category

        def taken(factor: Multiplier) -> Multiplier:
            if not isinstance(factor, Indicator):
                return factor.take(rows)
            if id(factor.places) not in places:
                places[id(factor.places)] = factor.places.take(rows)
            return Indicator(places[id(factor.places)], factor.place, factor.count)

        columns = tuple(tuple(map(taken, factors)) for factors in self.columns)
        groups = None if self.groups is None else self.groups.take(rows)
        return Matrix(columns, len(rows), groups, self.group_count)

    def column(self, index: int, rows: slice | Ints = slice(None)) -> Array:
        first, *others = self.columns[index]
        return reduce(np.multiply, [other[rows] for other in others], first[rows])

    def dense(self, rows: slice | Ints = slice(None)) -> Floats:
        """Indexed [column, row], like every block."""
        return np.array([self.column(j, rows) for j in range(len(self.columns))], np.float64)

    def spans(self) -> Iterator[slice]:
        step = max(2_048, _BLOCK_CELLS // (len(self.columns) + 1))
        for start in range(0, self.rows, step):
            progress.report("Fitting", start / self.rows)
            yield slice(start, min(start + step, self.rows))


@dataclass(frozen=True, eq=False)
class Centring:
    """Moves columns near zero and scales them near one, by steps that lose nothing.

    The centre only has to be near the mean: the intercept's column takes up the difference.
    """

    intercept: bool
    centre: Floats
    scale: Floats  # powers of two
    shifts: Floats | None = None  # [group, row of a block]: each group's mean, less the first's

    @classmethod
    def of(cls, matrix: Matrix, weights: Floats | None, *, intercept: bool) -> Centring:
        # An odd step does not fall in with data that repeats every 2, 4, 10 or 12 rows.
        rows = slice(None, None, matrix.rows // _SAMPLE_ROWS | 1)
        sample = matrix.dense(rows)
        if not intercept:
            centre = np.zeros(len(sample))
        elif weights is None:
            centre = sample.mean(axis=1)
        else:
            centre = sample @ (weights[rows] / weights[rows].sum())
        size = np.maximum(np.abs(sample - centre[:, None]).max(axis=1), 1e-8 * np.abs(centre))
        return cls(intercept, centre, np.ldexp(1.0, -np.frexp(size)[1]))

    def first(self, columns: int) -> Centring:
        shifts = None if self.shifts is None else self.shifts[:, : self.intercept + columns]
        return Centring(self.intercept, self.centre[:columns], self.scale[:columns], shifts)

    def shifted(self, shifts: Floats) -> Centring:
        """With more taken from the rows of each group. It may overwrite `shifts`."""
        total = shifts if self.shifts is None else self.shifts + shifts
        centre = self.centre + total[0, self.intercept :] / self.scale
        total -= total[0].copy()
        return replace(self, centre=centre, shifts=total)

    def blocks(
        self, matrix: Matrix, weights: Floats | None = None
    ) -> Iterator[tuple[slice, Floats]]:
        """With an intercept, a block starts with a row of ones. Each overwrites the last.

        With weights, each of the matrix's rows is multiplied by the root of its weight.
        """
        centres, buffer = self.centre.tolist(), None
        shifts = None if self.shifts is None else np.ascontiguousarray(self.shifts)
        for span in matrix.spans():
            height = span.stop - span.start
            if buffer is None or buffer.shape[1] != height:
                buffer = np.empty((self.intercept + len(centres), height))
            buffer[: self.intercept] = 1.0
            body = buffer[self.intercept :]
            for index, factors in enumerate(matrix.columns):
                values = factors[0][span] if len(factors) == 1 else matrix.column(index, span)
                np.subtract(values, centres[index], out=body[index])
            body *= self.scale[:, None]
            if shifts is not None and matrix.groups is not None:
                buffer -= shifts.take(matrix.groups[span], axis=0).T
            if weights is not None:
                buffer *= np.sqrt(weights[span])
            yield span, buffer

    def exact_blocks(self, matrix: Matrix) -> Iterator[tuple[slice, Doubled]]:
        for span in matrix.spans():
            high = np.ones((self.intercept + len(self.centre), span.stop - span.start))
            low = np.zeros_like(high)
            for index, (first, *others) in enumerate(matrix.columns, self.intercept):
                high[index] = first[span]
                product = Doubled(high[index], low[index])
                for other in others:
                    product = product.times(other[span].astype(np.float64))
                high[index], low[index] = product
            body = slice(self.intercept, None)
            centred = Doubled(high[body], low[body]).plus(-self.centre[:, None])
            high[body], low[body] = (part * self.scale[:, None] for part in centred)
            block = Doubled(high, low)
            if self.shifts is not None and matrix.groups is not None:
                block = block.plus(-self.shifts[matrix.groups[span]].T)
            yield span, block

    def to_units(self, coefficients: Floats) -> Floats:
        """From coefficients of the blocks' rows to those of the matrix's own columns."""
        slopes = (coefficients[self.intercept :].T * self.scale).T
        if not self.intercept:
            return slopes
        return np.concatenate([coefficients[:1] - self.centre @ slopes, slopes])
