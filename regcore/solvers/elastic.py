"""The lasso and the elastic net, solved exactly from cross products, with 10-fold validation."""

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Codes, Floats, Ints
from regcore.errors import FitError
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.least_squares import least_squares
from regcore.solvers.penalised import PATH_LENGTH, Penalised
from regcore.solvers.solution import Path, Solution

FOLDS = 10
_MOST_GUESSES = 4
_LOOKAHEAD = 16  # penalties
_JITTER = 1e-12  # keeps a set of dependent columns solvable until one of them leaves


def elastic_net(
    factorisation: Factorisation, penalty: float | None, mix: float, *, standardize: bool
) -> tuple[Solution, float, Path]:
    """With the penalty that it has."""
    if factorisation.data.rows < 3:
        raise FitError("Too few rows: cross-validation needs at least 3; add more rows.")
    problem = Penalised(factorisation, standardize)
    fold_of_row = assign_folds(factorisation)
    folds = _cross_products_by_fold(problem, fold_of_row)
    fold_weights = np.bincount(fold_of_row, factorisation.weights)
    whole = _Quadratic(problem, folds.sum(axis=0), factorisation.total_weight, mix)
    penalties = whole.penalties()
    if penalty is not None:
        penalties = np.unique([*penalties, penalty])[::-1]

    slopes, converged = whole.solve_path(penalties)
    squares = np.zeros(len(penalties))
    for done, held_out in enumerate(folds):
        progress.report("Cross-validating", done / len(folds))
        weight = factorisation.total_weight - fold_weights[done]
        training = _Quadratic(problem, whole.products - held_out, weight, mix)
        to_errors = training.error_combinations(training.solve_path(penalties)[0])
        squares += np.einsum("ij,ij->j", to_errors, held_out @ to_errors)
    cv_rmse = np.sqrt(np.maximum(squares, 0) / factorisation.total_weight) / problem.y_scale
    path = Path(penalties, cv_rmse, problem.to_units(slopes))

    best = int(cv_rmse.argmin() if penalty is None else np.flatnonzero(penalties == penalty)[0])
    penalty = float(penalties[best])
    if penalty == 0:
        return least_squares(factorisation), 0.0, path
    active = slopes[:, best] != 0
    ridge = factorisation.total_weight * penalty * (1 - mix)
    basis, triangle = problem.shrunk_basis(active, max(ridge, 1e-300))
    scaled = problem.with_intercept(slopes[:, [best]])[basis.transform.any(axis=1), 0]
    position, coefficients = triangle[:, :-1] @ scaled / problem.y_scale, path.coefficients[:, best]
    solution = Solution(
        factorisation, basis, position, problem.y_centre, coefficients, converged=converged
    )
    return solution, penalty, path


def assign_folds(factorisation: Factorisation) -> Codes:
    """Deal the rows out in order of their outcome, so that the sheet's order is irrelevant."""
    data, skip = factorisation.data, int(factorisation.intercept)
    y = data.column(-1)
    order = np.argsort(y)
    if not np.diff(y[order]).all():
        # Ties are ordered by a score that no reordering or rescaling of the columns changes.
        body = factorisation.triangle[skip:, skip:]
        squares = np.maximum(factorisation.lengths[:-1] ** 2, 1e-300)
        slopes = body[:, -1] @ body[:, :-1] / squares * (factorisation.deviations[:-1] > 0)
        score = np.zeros(data.rows)
        for index, slope in enumerate(slopes * factorisation.centring.scale[:-1]):
            score += slope * data.column(index)
        order = np.lexsort((score, y))
    fold_of_row = np.empty(data.rows, np.uint8)
    fold_of_row[order] = np.arange(data.rows) % FOLDS
    return fold_of_row


def _cross_products_by_fold(problem: Penalised, fold_of_row: Codes) -> Floats:
    factorisation = problem.factorisation
    size = factorisation.triangle.shape[1]
    folds = np.zeros((min(FOLDS, len(fold_of_row)), size, size))
    for span, block in factorisation.centring.blocks(factorisation.data, factorisation.weights):
        by_fold = block.take(fold_of_row[span].argsort(kind="stable"), axis=1)
        ends = np.bincount(fold_of_row[span], minlength=len(folds)).cumsum()
        for products, rows in zip(folds, np.split(by_fold, ends[:-1], axis=1), strict=True):
            products += rows @ rows.T
    keep = [*range(problem.skip), *problem.rows, -1]
    return folds[:, keep][:, :, keep]


class _Quadratic:
    """For one set of rows: minimise b'Hb/2 - g'b plus the penalty, with H of order 1."""

    def __init__(self, problem: Penalised, products: Floats, weight: float, mix: float) -> None:
        self.products, self.skip, self.mix = products, problem.skip, mix
        self.rows = problem.factorisation.data.rows
        self.means = products[0, 1:] / weight if self.skip else np.zeros(len(products))
        moments = products[self.skip :, self.skip :] / weight - np.outer(self.means, self.means)
        self.spread = problem.factorisation.lengths[:-1][problem.varies] / np.sqrt(weight)
        self.hessian = moments[:-1, :-1] / np.outer(self.spread, self.spread)
        self.target = moments[-1, :-1] / self.spread
        self.lasso = problem.y_scale * problem.units / self.spread
        self.ridge = (1 - mix) * (problem.units / self.spread) ** 2

    def penalties(self) -> Floats:
        """From the smallest penalty that leaves every slope at 0."""
        highest = max(np.max(np.abs(self.target) / self.lasso) / max(self.mix, 1e-3), 1e-300)
        ratio = 1e-4 if self.rows > len(self.target) else 1e-2
        return np.geomspace(highest, highest * ratio, PATH_LENGTH)

    def error_combinations(self, slopes: Floats) -> Floats:
        """For each column of slopes, the combination of a block's rows that gives its errors."""
        combinations = np.vstack([-slopes, np.ones(slopes.shape[1])])
        return np.vstack([-self.means @ combinations, combinations]) if self.skip else combinations

    def solve_path(self, penalties: Floats) -> tuple[Floats, bool]:
        """Guessing is quick but may go round in circles, which `_solve` cannot."""
        slopes, signs = np.zeros((len(penalties), len(self.target))), np.zeros(len(self.target))
        done, bad_guesses, converged = 0, 0, True
        while done < len(penalties):
            if self.mix == 1 and bad_guesses < _MOST_GUESSES:
                solved, signs = self._follow(signs, penalties[done:], slopes[done:])
            else:
                slopes[done] = slopes[max(done - 1, 0)]
                converged &= self._solve(slopes[done], penalties[done])
                solved, signs = 1, np.sign(slopes[done])
            done, bad_guesses = done + solved, 0 if solved else bad_guesses + 1
        return (slopes / self.spread).T, converged

    def _follow(self, signs: Floats, penalties: Floats, slopes: Floats) -> tuple[int, Floats]:
        """While no sign changes, the lasso's path is a straight line.

        Fills in `slopes` as far as these signs are the optimum's, and guesses the next ones.
        """
        active, penalties = signs.nonzero()[0], penalties[:_LOOKAHEAD, None]
        ends = np.zeros((2, len(signs)))  # the line's value at 0, and its fall
        sides = np.array([self.target, self.lasso * signs]).take(active, 1)
        ends[:, active] = np.linalg.solve(self._system(active, 0.0), sides.T).T
        line = ends[0] - penalties * ends[1]
        pull = self.target - line @ self.hessian
        stays = np.where(signs, line * signs > 0, ~_overcomes(pull, penalties * self.lasso))
        solved = len(line) if stays.all() else int(stays.all(axis=1).argmin())
        slopes[:solved] = line[:solved]
        if solved < len(line):
            signs = np.where(stays[solved], signs, np.sign(pull[solved]) * (signs == 0))
        return solved, signs

    def _system(self, active: Ints, penalty: float) -> Floats:
        system: Floats = self.hessian.take(active, 0).take(active, 1)
        system.flat[:: len(active) + 1] += penalty * self.ridge[active] + _JITTER
        return system

    def _solve(self, slopes: Floats, penalty: float) -> bool:
        """Guess the signs, solve for them, and mend the guess until it is the optimum's."""
        threshold = penalty * self.mix * self.lasso
        signs = np.sign(slopes)
        for _ in range(50 + 20 * len(slopes)):
            active = signs.nonzero()[0]
            system = self._system(active, penalty)
            goal = np.linalg.solve(system, (self.target - threshold * signs)[active])
            crossing = goal * signs[active] < 0
            if crossing.any():
                # Go only as far as the first slope that reaches 0, and let that one leave.
                now = slopes[active]
                reach = np.where(crossing, now / np.where(crossing, now - goal, 1.0), np.inf)
                slopes[active] = now + reach.min() * (goal - now)
                leaving = active[reach == reach.min()]
                slopes[leaving] = signs[leaving] = 0.0
                continue
            slopes[active] = goal
            pull = self.target - self.hessian @ slopes
            entering = _overcomes(pull, threshold) & (signs == 0)
            if not entering.any():
                return True
            signs[entering] = np.sign(pull[entering])
        return False


def _overcomes(pull: Floats, threshold: Floats) -> Bools:
    """Whether a slope of 0 would move, by more than rounding explains."""
    return np.abs(pull) > threshold * (1 + 1e-9) + 1e-12
