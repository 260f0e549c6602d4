"""Sums over a matrix whose categories stay as codes.

A category's columns have one 1 in each row, so their cross products with another's are a count of
pairs of codes, and their part of a fitted value is a look-up. Neither needs the columns themselves.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import prod
from typing import TypeIs

import numpy as np

from regcore import progress
from regcore.arrays import Array, Floats, Ints
from regcore.solvers.matrix import Centring, Indicator, Matrix

type Weights = Floats | None  # None for all alike, which is quicker
type Factors = tuple[Indicator, ...]

_FEWEST_ROWS, _FEWEST_COLUMNS = 5_000, 8  # of categories; below these, plain blocks are as quick
_GROUPS_AT_ONCE = 4_096  # which stay in the cache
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

    def gather(self, by_cell: Array, into: Floats) -> None:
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


def _is_level(factors: tuple[object, ...]) -> TypeIs[Factors]:
    return all(isinstance(factor, Indicator) for factor in factors)


def _category(columns: list[tuple[int, Factors]]) -> tuple[Ints, Ints]:
    """For one term: each row's level, and each level's row in a block, or -1."""
    rows, every = zip(*columns, strict=True)
    (first, *others), wanted = (
        every[0],
        np.array([[part.place for part in each] for each in every]).T,
    )
    if not others and (size := first.count) > first.places.max(initial=0):
        by_level = np.full(size, -1)
        by_level[wanted[0]] = rows
        return first.places, by_level
    shape = [part.count + 1 for part in every[0]]
    levels = np.full(shape, len(rows))
    levels[*wanted] = np.arange(len(rows))
    return levels[first.places, *(other.places for other in others)], np.array([*rows, -1])


class _Categories:
    """All that follows from a matrix's codes, whatever its centring."""

    def __init__(self, columns: tuple[tuple[int, Factors], ...]) -> None:
        terms: dict[tuple[int, ...], list[tuple[int, Factors]]] = {}
        for column in columns:
            terms.setdefault(tuple(id(part.places) for part in column[1]), []).append(column)
        self.each = sorted(map(_category, terms.values()), key=lambda each: len(each[1]))

    @cached_property
    def bundles(self) -> list[_Bundle]:
        bundles, waiting = [], list(self.each)
        while waiting:
            cells, rows = waiting.pop()
            members = [rows]
            while waiting and prod(map(len, members)) * len(waiting[0][1]) <= _MOST_CELLS:
                levels, rows = waiting.pop(0)
                cells = cells * len(rows)
                cells += levels
                members.append(rows)
            bundles.append(_Bundle(cells, tuple(members)))
        return bundles


class Tabulated:
    """A matrix as `Centring.blocks` would give it. Results are by row of a block."""

    def __init__(self, matrix: Matrix, centring: Centring) -> None:
        self.rows, self.groups, skip = matrix.rows, matrix.groups, int(centring.intercept)
        self._skip, self._count, self.size = skip, matrix.group_count, skip + len(matrix.columns)
        levels = tuple((row, f) for row, f in enumerate(matrix.columns, skip) if _is_level(f))
        if levels not in matrix.tables:
            matrix.tables[levels] = _Categories(levels)
        self._coded: _Categories = matrix.tables[levels]
        is_level = np.isin(np.arange(self.size), [row for row, _ in levels])
        self._numbers = np.flatnonzero(~is_level)[skip:]
        self._dense = np.empty((len(self._numbers), matrix.rows))
        for values, column in zip(self._dense, self._numbers - skip, strict=True):
            np.subtract(matrix.column(int(column)), centring.centre[column], out=values)
            values *= centring.scale[column]
        # A block's row is scale * level - offset. Numbers are centred above, losing no digit.
        self._scales = np.where(is_level, np.r_[[1.0] * skip, centring.scale], 1.0)
        self._offsets = (np.r_[[0.0] * skip, centring.centre] * self._scales * is_level)[None]
        self._offsets[0, :skip] = -1.0  # the intercept is a level that no row has, plus 1
        self._centred_by: Weights = np.empty(0)
        if centring.shifts is not None:
            self._shift(centring.shifts)

    def centre(self, weights: Weights) -> tuple[Floats, Floats]:
        """On each group's means. Gives what more is taken away, and the groups' weights."""
        assert self.groups is not None
        means = self.sums_by(self.groups, self._count, weights)
        totals, means[:, 0] = means[:, 0].copy(), 0.0  # the sums of the intercept's ones
        means /= np.maximum(totals, 1e-300)[:, None]
        self._shift(means)
        self._centred_by = weights
        return means, totals

    def _shift(self, shifts: Floats) -> None:
        """`shifts` is [group, row of a block]."""
        assert self.groups is not None
        for values, row in zip(self._dense, self._numbers, strict=True):
            values -= np.ascontiguousarray(shifts[:, row]).take(self.groups)
        if self._coded.each:
            self._offsets = np.add(self._offsets, shifts, order="F")
            self._offsets[:, self._numbers] = 0.0

    @cached_property
    def _pairs(self) -> list[tuple[_Bundle, _Bundle, Ints]]:
        pairs = combinations(self._coded.bundles, 2)
        return [(a, b, a.cells * b.size + b.cells) for a, b in pairs]

    @property
    def _offset_groups(self) -> Ints | None:
        """Unless all the rows have the same offsets."""
        return self.groups if len(self._offsets) > 1 else None

    def values(self, coefficients: Floats) -> Floats:
        """Of each row, times these."""
        by_row, offsets = np.append(coefficients * self._scales, 0.0), self._offsets @ -coefficients
        groups = self._offset_groups
        values: Floats = np.full(self.rows, offsets[0]) if groups is None else offsets.take(groups)
        if len(self._numbers):
            values += coefficients[self._numbers] @ self._dense
        for bundle in self._coded.bundles:
            values += bundle.spread(by_row).take(bundle.cells)
        return values

    def _totals(self, weights: Weights) -> Floats:
        if (groups := self._offset_groups) is not None:
            return np.bincount(groups, weights, self._count).astype(np.float64)
        return np.array([self.rows if weights is None else weights.sum()], np.float64)

    def _level_sums(self, weights: Weights) -> Floats:
        sums = np.zeros(self.size + 1)
        for bundle in self._coded.bundles:
            bundle.gather(np.bincount(bundle.cells, weights, bundle.size), sums)
        return np.multiply(sums[:-1], self._scales, dtype=np.float64)

    def sums(self, weights: Floats) -> Floats:
        """Of the rows, each times its weight."""
        sums: Floats = self._level_sums(weights) - self._totals(weights) @ self._offsets
        sums[self._numbers] = self._dense @ weights
        return sums

    def sums_by(self, sets: Ints, count: int, weights: Weights) -> Floats:
        """Likewise for each set of rows, as [set, row of a block]."""
        groups, totals = self._offset_groups, np.bincount(sets, weights, count)
        if groups is None or groups is sets:
            sums: Floats = np.multiply(self._offsets.T, -totals, order="C")
        else:
            from scipy.sparse import coo_array

            less = _times(np.full(self.rows, -1.0), weights)
            shared = coo_array((less, (sets, groups)), (count, self._count))
            sums = (shared.tocsr() @ self._offsets).T
        for values, row in zip(self._dense, self._numbers, strict=True):
            sums[row] = np.bincount(sets, _times(values, weights), count)
        for levels, rows in self._coded.each:
            cells = levels * count
            cells += sets
            table = np.bincount(cells, weights, len(rows) * count).reshape(-1, count)
            for own in np.flatnonzero(rows >= 0):
                sums[rows[own]] += table[own] * self._scales[rows[own]]
        return sums.T

    def products(self, weights: Weights) -> Floats:
        """The rows' cross products, each times its weight."""
        half = np.zeros((self.size + 1,) * 2)  # which, with its mirror image, is the whole
        for done, (first, second, cells) in enumerate(self._pairs):
            progress.report("Fitting", done / len(self._pairs))
            table = np.bincount(cells, weights, first.size * second.size)
            _gather_both(first, second, table.reshape(first.size, -1), half)
        sums = np.zeros(self.size + 1)
        for bundle in self._coded.bundles:
            table = np.bincount(bundle.cells, weights, bundle.size)
            _gather_both(bundle, bundle, np.diag(table / 2), half)
            bundle.gather(table, sums)
        half, sums = half[:-1, :-1] * np.outer(self._scales, self._scales), sums[:-1] * self._scales
        for values, row in zip(self._dense, self._numbers, strict=True):
            half[row] += self._level_sums(weighted := _times(values, weights))
            half[row, self._numbers], sums[row] = self._dense @ weighted / 2, weighted.sum()
        half -= self._overlap(weights, sums)
        whole: Floats = half + half.T
        return whole

    def _overlap(self, weights: Weights, sums: Floats) -> Floats:
        """Half of what the offsets take from the cross products. `sums` are before offsets."""
        offsets, totals = self._offsets, self._totals(weights)
        overlap = np.zeros((self.size, self.size))
        for start in range(0, len(offsets), _GROUPS_AT_ONCE):
            some = slice(start, start + _GROUPS_AT_ONCE)
            rooted = offsets[some].T * np.sqrt(totals[some] / 2)
            overlap += rooted @ rooted.T
        if (groups := self._offset_groups) is None:
            overlap += np.outer(sums - totals * offsets[0], offsets)
        elif weights is self._centred_by:  # so only the intercept's sums are not 0
            overlap[0] += totals @ offsets
        else:
            overlap += self.sums_by(groups, self._count, weights).T @ offsets
        return overlap

    def squares(self, form: Floats) -> Floats:
        """Of each row z, z' form z."""
        scaled = np.zeros((self.size + 1,) * 2)
        scaled[:-1, :-1] = form * np.outer(self._scales, self._scales)
        among_numbers = scaled[np.ix_(self._numbers, self._numbers)] @ self._dense
        squares: Floats = np.einsum("ij,ij->j", self._dense, among_numbers)
        for first, second, cells in self._pairs:
            squares += (2 * first.spread(second.spread(scaled).T)).take(cells)
        for bundle in self._coded.bundles:
            squares += bundle.spread(bundle.spread(scaled).T).diagonal().take(bundle.cells)
            for values, row in zip(self._dense, self._numbers, strict=True):
                squares += values * (2 * bundle.spread(scaled[row])).take(bundle.cells)
        at, pulls = 0 if self._offset_groups is None else self.groups, self._offsets @ form
        squares += np.vecdot(pulls, self._offsets)[at]
        pulls = np.c_[2 * pulls * self._scales, np.zeros(len(pulls))]
        for values, row in zip(self._dense, self._numbers, strict=True):
            squares -= values * pulls[at, row]
        for levels, rows in self._coded.each:
            squares -= pulls[:, rows][at, levels]
        return squares


def _times(values: Floats, weights: Weights) -> Floats:
    return values if weights is None else values * weights


def _gather_both(first: _Bundle, second: _Bundle, table: Array, into: Floats) -> None:
    across = np.zeros((len(into), first.size))
    second.gather(table.T, across)
    first.gather(across.T, into)
