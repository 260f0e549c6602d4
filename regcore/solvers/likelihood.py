"""Maximum likelihood for any family, by Newton's method: least squares, reweighted until stable.

It works in the coordinates of the least-squares fit, which has already dealt with scale, offsets
and aliased columns.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore import progress
from regcore.arrays import Array, Bools, Floats
from regcore.errors import FitError
from regcore.families.family import Family
from regcore.solvers.basis import Coordinates, FromTables
from regcore.solvers.matrix import Matrix
from regcore.solvers.solution import GroupLevels, Solution

_MOST_ITERATIONS = 200
_FAR = 30.0  # a linear predictor at which an outcome is as good as certain


@dataclass(frozen=True, eq=False)
class Likelihood:
    family: Family
    matrix: Matrix
    y: Floats
    weights: Floats | None
    offset: Floats | None  # a part of each row's linear predictor that is known

    def deviance(self, linear: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            by_span = (
                self._weighted(self.family.deviance(*self._at(linear, s)), s) for s in self._spans
            )
            return float(np.nan_to_num(sum(each.sum() for each in by_span), nan=np.inf))

    def newton_terms(self, linear: Floats) -> tuple[Floats, Floats]:
        """Each row's curvature and score."""
        curvature, scores = np.empty((2, len(linear)))
        for span in self._spans:
            terms = self.family.newton_terms(*self._at(linear, span))
            curvature[span], scores[span] = (self._weighted(each, span) for each in terms)
        return curvature, scores

    def information(self, linear: Floats) -> Floats:
        return self._weighted(
            self.family.information(self._at(linear, slice(None))[1]), slice(None)
        )

    @cached_property
    def escapes(self) -> Array:
        return self.family.escapes(self.y)

    @cached_property
    def _spans(self) -> list[slice]:
        """Which keep the arithmetic in the cache."""
        return [slice(start, start + 2**14) for start in range(0, len(self.y), 2**14)]

    def _at(self, linear: Floats, span: slice) -> tuple[Floats, Floats]:
        full = linear[span] if self.offset is None else linear[span] + self.offset[span]
        return self.y[span], full

    def _weighted(self, values: Floats, span: slice) -> Floats:
        return values if self.weights is None else values * self.weights[span]

    def harms_no_row(self, move: Floats, tolerance: float) -> bool:
        """Whether each row stays, or moves in a direction in which it gains for ever."""
        harms = (
            np.where(self.escapes[s], -self.escapes[s] * move[s], np.abs(move[s]))
            for s in self._spans
        )
        return all(harm.max() < tolerance for harm in harms)

    def is_separated(self, linear: Floats) -> bool:
        return all((self.escapes[span] * linear[span]).min() > 0 for span in self._spans)


class _Levels:
    """The groups' own levels. With the columns centred on each group, they move by themselves."""

    def __init__(self, likelihood: Likelihood, coordinates: Coordinates) -> None:
        assert isinstance(coordinates, FromTables)
        assert likelihood.matrix.groups is not None
        self._table, self.groups = coordinates.table, likelihood.matrix.groups
        self._count = likelihood.matrix.group_count
        rows, pull = self.totals(np.ones(len(self.groups))), self.totals(likelihood.escapes * 1.0)
        # A group whose rows all have one extreme outcome has no finite level.
        self.escapes = np.sign(pull) * (np.abs(pull) == rows)
        self.shifts = np.zeros((self._count, self._table.size), order="F")

    def totals(self, values: Floats) -> Floats:
        return np.bincount(self.groups, values, self._count)

    def means(self, values: Floats, weights: Floats) -> Floats:
        return self.totals(values * weights) / np.maximum(self.totals(weights), 1e-300)

    def recentre(self, weights: Floats) -> None:
        self.shifts += self._table.centre(weights)[0]

    def move(self, curvature: Floats, scores: Floats) -> Floats:
        steps = self.totals(scores) / np.maximum(self.totals(curvature), 1e-300)
        return np.where(self.escapes, 0.0, steps).take(self.groups)


def maximum_likelihood(likelihood: Likelihood, line: Solution, start: Floats) -> Solution:
    """`line` is a least-squares fit to the same matrix, and `start` a guess at the predictors."""
    matrix, given = likelihood.matrix, line.factorisation.weights
    coordinates = line.basis.over(matrix, held=True)
    levels = None if matrix.groups is None else _Levels(likelihood, coordinates)
    position = coordinates.sums(start if given is None else start * given)
    linear = coordinates.values(position)
    if levels:
        rest = levels.means(start - linear, np.ones(len(start)))
        linear += (rest + _FAR * levels.escapes).take(levels.groups)
    runaway: Floats | None = None
    for iteration in range(_MOST_ITERATIONS):
        progress.report("Reweighting", 1 - 0.7**iteration)
        if likelihood.is_separated(linear):
            raise FitError(
                "The drivers separate the two outcomes perfectly, so the odds have no finite "
                "estimate; remove the driver that gives the outcome away, or add rows."
            )
        curvature, scores = likelihood.newton_terms(linear)
        move: Floats | float = 0.0
        if levels:
            levels.recentre(curvature)
            move = levels.move(curvature, scores)
        information = _steadied(coordinates.products(curvature))
        gradient = coordinates.sums(scores - curvature * move if levels else scores)
        step = np.asarray(np.linalg.solve(information, gradient), np.float64)
        move = coordinates.values(step) + move if levels else coordinates.values(step)
        largest = float(max(move.max(), -move.min()))
        # A step that helps some rows and harms none could be repeated for ever.
        if largest > 0.1 and likelihood.harms_no_row(move, 1e-7 * largest):
            runaway, helped = step, np.abs(move) > 1e-3 * largest
            if converged := bool(np.abs(scores[helped]).max() < 1e-9 * np.abs(scores).max() + 1e-6):
                break
        # A Newton step that changes no row's predictor by more than 1 lowers the deviance.
        before = likelihood.deviance(linear) if largest > 1 else 0.0
        while largest > 1 and likelihood.deviance(linear + move) > before:
            step, move, largest = step / 2, move / 2, largest / 2
        position, linear = position + step, np.add(linear, move, out=linear)
        if converged := largest < 1e-6:  # and the error left is about its square
            break

    if not likelihood.family.is_canonical:  # so the expected curvature is not the observed
        curvature = likelihood.information(linear)
        if levels:
            levels.recentre(curvature)
        information = _steadied(coordinates.products(curvature))
    basis, y_centre, group_levels = line.basis, 0.0, None
    if levels:
        basis = replace(basis, centring=basis.centring.shifted(levels.shifts))
        heights = levels.means(linear - coordinates.values(position), np.maximum(curvature, 1e-250))
        y_centre, is_unbounded = float(heights[0]), levels.escapes != 0
        group_levels = GroupLevels(heights - y_centre, levels.totals(curvature), is_unbounded)
    lower = np.linalg.cholesky(information)
    coefficients = basis.coefficients_at(position, y_centre)
    unbounded = np.flatnonzero(_moved_by(basis.to_coefficients, runaway))
    coefficients[unbounded] = np.nan
    return Solution(
        line.factorisation,
        basis.followed_by(np.linalg.inv(lower).T),
        position @ lower,
        y_centre,
        coefficients,
        sigma=1.0,
        converged=converged,
        unbounded=tuple(unbounded.tolist()),
        levels=group_levels,
    )


def _steadied(information: Floats) -> Floats:
    """Rows that separation has made certain may leave a direction with no information at all."""
    return information + 1e-15 * np.trace(information) * np.eye(len(information))


def _moved_by(to_coefficients: Floats, step: Floats | None) -> Bools:
    if step is None:
        return np.zeros(len(to_coefficients), bool)
    sizes = np.linalg.norm(to_coefficients, axis=1) * np.linalg.norm(step)
    moved: Bools = np.abs(to_coefficients @ step) > 1e-4 * sizes
    return moved
