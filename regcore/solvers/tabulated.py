"""Sums over a matrix whose categories stay as codes.

A category's columns have one 1 in each row, so their cross products with another's are a count of
pairs of codes, and their part of a fitted value is a look-up. Neither needs the columns themselves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import prod

import numpy as np

from regcore import progress
from regcore.arrays import Floats, Ints
from regcore.solvers.matrix import Centring, Indicator, Matrix

_FEWEST_ROWS, _FEWEST_COLUMNS = 5_000, 8  # of categories; below these, plain blocks are as quick
_MOST_CELLS = 300  # of a bundle, so that the table of a pair stays in the cache


@dataclass(frozen=True, eq=False)
class _Bundle:
    """One code for several small categories, so that a pass over the rows serves them all."""

    cells: Ints  # of each row
    members: tuple[Ints, ...]  # for each level of each category, its row in a block; or -1

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.members))

    @cached_property
    def size(self) -> int:
        return prod(self.shape)

    def gather(self, by_cell: Floats, into: Floats) -> None:
        """Adds figures by cell to those by row of a block, whose last row takes what has none."""
        table = by_cell.reshape(*self.shape, *by_cell.shape[1:])
        for axis, rows in enumerate(self.members):
            into[rows] += table.sum(axis=tuple(a for a in range(len(self.shape)) if a != axis))

    def spread(self, by_row: Floats) -> Floats:
        """For each cell, the sum of the figures of its levels."""
        first, *others = (by_row[rows] for rows in self.members)
        for other in others:
            first = (first[:, None] + other).reshape(-1, *by_row.shape[1:])
        return first


def is_worth_tabulating(matrix: Matrix) -> bool:
    if matrix.groups is not None:
        return True
    if matrix.rows < _FEWEST_ROWS:
        return False
    levels = sum(map(_is_level, matrix.columns))
    return levels >= max(_FEWEST_COLUMNS, len(matrix.columns) - levels)


def _is_level(factors: tuple[object, ...]) -> bool:
    return all(isinstance(factor, Indicator) for factor in factors)


def _categories(matrix: Matrix, skip: int) -> Iterator[tuple[Ints, Ints]]:
    """For each term of categories: each row's level, and each level's row in a block, or -1."""
    terms: dict[tuple[int, ...], list[tuple[int, list[Indicator]]]] = {}
    for row, factors in enumerate(matrix.columns, skip):
        if _is_level(factors):
            parts = [factor for factor in factors if isinstance(factor, Indicator)]
            terms.setdefault(tuple(id(part.places) for part in parts), []).append((row, parts))
    for columns in terms.values():
        first, *others = columns[0][1]
        places, wanted = first.places, np.array([parts[0].place for _, parts in columns])
        for at, other in enumerate(others, 1):
            places = places * (other.count + 1) + other.places
            wanted = wanted * (other.count + 1) + [parts[at].place for _, parts in columns]
        levels = np.full(prod(part.count + 1 for part in columns[0][1]), len(columns))
        levels[wanted] = np.arange(len(columns))
        yield levels.take(places), np.array([*(row for row, _ in columns), -1])


class Tabulated:
    """A matrix as `Centring.blocks` would give it. Results are by row of a block."""

    def __init__(self, matrix: Matrix, centring: Centring) -> None:
        self.rows, self.groups, skip = matrix.rows, matrix.groups, int(centring.intercept)
        self._skip = skip
        self.size = skip + len(matrix.columns)
        self._categories = sorted(_categories(matrix, skip), key=lambda each: len(each[1]))
        is_level = np.array([False] * skip + [*map(_is_level, matrix.columns)])
        self._numbers = np.flatnonzero(~is_level)
        self._dense = np.ones((len(self._numbers), matrix.rows))
        for values, row in zip(self._dense[skip:], self._numbers[skip:] - skip, strict=True):
            np.subtract(matrix.column(int(row)), centring.centre[row], out=values)
            values *= centring.scale[row]
        # A block's row is scale * level - offset. Numbers are centred above, losing no digit.
        self._scales = np.where(is_level, np.r_[[1.0] * skip, centring.scale], 1.0)
        self._offsets = (np.r_[[0.0] * skip, centring.centre] * self._scales * is_level)[None]
        if centring.shifts is not None:
            self.shift(centring.shifts)

    def shift(self, shifts: Floats) -> None:
        """Takes more from the rows of each group. `shifts` is [group, row of a block]."""
        assert self.groups is not None
        for values, row in zip(self._dense, self._numbers, strict=True):
            values -= np.ascontiguousarray(shifts[:, row]).take(self.groups)
        self._offsets = self._offsets + shifts
        self._offsets[:, self._numbers] = 0.0

    @cached_property
    def _bundles(self) -> list[_Bundle]:
        bundles, waiting = [], list(self._categories)
        while waiting:
            cells, rows = waiting.pop()
            members = [rows]
            while waiting and prod(map(len, members)) * len(waiting[0][1]) <= _MOST_CELLS:
                levels, rows = waiting.pop(0)
                cells = cells * len(rows) + levels
                members.append(rows)
            bundles.append(_Bundle(cells, tuple(members)))
        return bundles

    @cached_property
    def _pairs(self) -> list[tuple[_Bundle, _Bundle, Ints]]:
        return [(a, b, a.cells * b.size + b.cells) for a, b in combinations(self._bundles, 2)]

    @property
    def _has_offsets_by_group(self) -> bool:
        return len(self._offsets) > 1 and bool(self._categories)

    def values(self, coefficients: Floats) -> Floats:
        """Of each row, times these."""
        values: Floats = coefficients[self._numbers] @ self._dense
        by_row, offsets = np.append(coefficients * self._scales, 0.0), self._offsets @ coefficients
        for bundle in self._bundles:
            values += bundle.spread(by_row).take(bundle.cells)
        values -= (
            offsets.take(self.groups)
            if self.groups is not None and len(offsets) > 1
            else offsets[0]
        )
        return values

    def _level_sums(self, weights: Floats) -> Floats:
        sums = np.zeros(self.size + 1)
        for bundle in self._bundles:
            bundle.gather(np.bincount(bundle.cells, weights, bundle.size), sums)
        return np.multiply(sums[:-1], self._scales, dtype=np.float64)

    def sums(self, weights: Floats) -> Floats:
        """Of the rows, each times its weight."""
        sums: Floats = self._level_sums(weights) - self._totals(weights) @ self._offsets
        sums[self._numbers] = self._dense @ weights
        return sums

    def _totals(self, weights: Floats) -> Floats:
        if len(self._offsets) == 1:
            return np.array([weights.sum()])
        assert self.groups is not None
        return np.bincount(self.groups, weights, len(self._offsets))

    def _sums_before_offsets(self, sets: Ints, count: int, weights: Floats) -> Floats:
        sums = np.zeros((count, self.size + 1))
        for values, row in zip(self._dense, self._numbers, strict=True):
            sums[:, row] = np.bincount(sets, values * weights, count)
        for levels, rows in self._categories:
            table = np.bincount(sets * len(rows) + levels, weights, count * len(rows))
            sums[:, rows] = table.reshape(count, -1)
        return sums[:, :-1] * self._scales

    def sums_by(self, sets: Ints, count: int, weights: Floats) -> Floats:
        """Likewise for each set of rows, as [set, row of a block]."""
        sums, totals = (
            self._sums_before_offsets(sets, count, weights),
            np.bincount(sets, weights, count),
        )
        if self.groups is None or not self._has_offsets_by_group:
            sums -= totals[:, None] * self._offsets[0]
        elif np.array_equal(sets, self.groups):
            sums -= totals[:, None] * self._offsets
        else:
            from scipy.sparse import coo_array

            shape = count, len(self._offsets)
            sums -= coo_array((weights, (sets, self.groups)), shape).tocsr() @ self._offsets
        return sums

    def products(self, weights: Floats) -> Floats:
        """The rows' cross products, each times its weight."""
        half = np.zeros((self.size + 1,) * 2)  # which, with its mirror image, is the whole
        for done, (first, second, cells) in enumerate(self._pairs):
            progress.report("Fitting", done / len(self._pairs))
            table = np.bincount(cells, weights, first.size * second.size)
            _gather_both(first, second, table.reshape(first.size, -1), half)
        sums = np.zeros(self.size + 1)
        for bundle in self._bundles:
            table = np.bincount(bundle.cells, weights, bundle.size)
            _gather_both(bundle, bundle, np.diag(table / 2), half)
            bundle.gather(table, sums)
        half, sums = half[:-1, :-1] * np.outer(self._scales, self._scales), sums[:-1] * self._scales
        weighted = self._dense * weights
        half[np.ix_(self._numbers, self._numbers)] = weighted @ self._dense.T / 2
        for values, row in zip(weighted, self._numbers, strict=True):
            half[row] += sums if row < self._skip else self._level_sums(values)
        sums[self._numbers] = weighted.sum(axis=1)
        offsets, by_group = self._offsets, sums[None]
        if self._has_offsets_by_group:
            assert self.groups is not None
            by_group = self._sums_before_offsets(self.groups, len(offsets), weights)
        if self._categories:
            half -= (by_group - self._totals(weights)[:, None] * offsets / 2).T @ offsets
        whole: Floats = half + half.T
        return whole

    def squares(self, form: Floats) -> Floats:
        """Of each row z, z' form z."""
        scaled = np.zeros((self.size + 1,) * 2)
        scaled[:-1, :-1] = form * np.outer(self._scales, self._scales)
        squares: Floats = np.einsum(
            "ij,ij->j", self._dense, scaled[np.ix_(self._numbers, self._numbers)] @ self._dense
        )
        for first, second, cells in self._pairs:
            squares += (2 * first.spread(second.spread(scaled).T)).take(cells)
        for bundle in self._bundles:
            squares += bundle.spread(bundle.spread(scaled).T).diagonal().take(bundle.cells)
            for values, row in zip(self._dense, self._numbers, strict=True):
                squares += values * (2 * bundle.spread(scaled[row])).take(bundle.cells)
        if not self._categories:
            return squares
        groups = self.groups if len(self._offsets) > 1 else None
        at, pulls = 0 if groups is None else groups, self._offsets @ form
        squares += np.vecdot(pulls, self._offsets)[at]
        pulls = np.c_[2 * pulls * self._scales, np.zeros(len(pulls))]
        for values, row in zip(self._dense, self._numbers, strict=True):
            squares -= values * pulls[at, row]
        for levels, rows in self._categories:
            squares -= pulls[:, rows][at, levels]
        return squares


def _gather_both(first: _Bundle, second: _Bundle, table: Floats, into: Floats) -> None:
    across = np.zeros((len(into), first.size))
    second.gather(table.T, across)
    first.gather(across.T, into)
