"""One test for each assumption that analysts' data most often breaks."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.dataset import Column, Kind
from regcore.data.usable import why_unusable
from regcore.design.design import Design
from regcore.solvers.factorisation import factorise
from regcore.solvers.matrix import Matrix
from regcore.stats.collinearity import HIGH_INFLATION, collinear_groups
from regcore.stats.distributions import chi_square_p_value, kurtosis_z, skewness_z, t_p_values
from regcore.stats.marketing_prediction import marketing_of
from regcore.stats.model import Model
from regcore.stats.score_tests import gain_from, gain_from_terms, independent_columns
from regcore.stats.unusual_rows import (
    MATERIAL_SHARE,
    STRONG_EVIDENCE,
    cooks_distances,
    swaying_rows,
    why_residuals_tell_nothing,
)
from regcore.terms.factors import Factor, Term

MOST_GROUPS = 60
_EXACT_MOMENT_CELLS = 20_000_000


class Verdict(NamedTuple):
    statistic: float = nan
    p_value: float = nan
    fails: bool = False
    subject: str = ""  # the column that it is about
    why_not: str = ""  # why it could not be run

    @classmethod
    def of(cls, statistic: float, p_value: float, *, matters: bool, subject: str = "") -> Verdict:
        if isnan(p_value):
            return cls(why_not="the data has too few distinct rows")
        return cls(statistic, p_value, bool(matters and p_value < STRONG_EVIDENCE), subject)


Test = Callable[[Model], Verdict]


@dataclass(frozen=True)
class Check:
    """Run it with `model.once`."""

    title: str  # with {} for its subject, if it names one
    test: Test
    needs_residuals: bool
    assumes_normal_errors: bool

    def __call__(self, model: Model) -> Verdict:
        if self.needs_residuals and (why_not := why_residuals_tell_nothing(model)):
            return Verdict(why_not=why_not)
        if self.assumes_normal_errors and not model.fit.family.is_normal:
            return Verdict(why_not=f"{model.fit.name} regression does not assume it")
        return self.test(model)


CHECKS: list[Check] = []


def _check(title: str, *, residuals: bool = True, normal: bool = False) -> Callable[[Test], Check]:
    def declare(test: Test) -> Check:
        CHECKS.append(Check(title, test, residuals, normal))
        return CHECKS[-1]

    return declare


def _even_residuals(model: Model) -> Floats:
    """With equal variance, and a size near 1."""
    fit = model.fit
    weights = 1.0 if fit.working_weights is None else fit.working_weights
    residuals: Floats = fit.working_residuals * np.sqrt(weights)
    return residuals / float(np.abs(residuals).max())


@_check("Curvature (RESET)")
def curvature(model: Model) -> Verdict:
    """Ramsey's, with the square and cube of the fitted values."""
    linear = model.fit.linear_predictor
    linear = linear - linear.mean() * model.design.options.intercept
    linear /= max(np.abs(linear).max(), 1e-300)
    gain = gain_from(model, Matrix(((linear,) * 2, (linear,) * 3), len(linear)))
    return Verdict.of(gain.f, gain.p_value, matters=gain.share > MATERIAL_SHARE)


@_check("Unequal spread (Breusch-Pagan)", normal=True)
def spread(model: Model) -> Verdict:
    """In Koenker's form."""
    squares = factorise(
        independent_columns(model).ungrouped(), _even_residuals(model) ** 2, None, intercept=True
    )
    explained = squares.independent.projection[1:]
    if not len(explained) or squares.lengths[-1] < 1e-9 or not squares.deviations[-1]:
        return Verdict(why_not="the residuals are all of one size")
    share, rows = float(explained @ explained / squares.lengths[-1] ** 2), model.rows
    p_value = chi_square_p_value(rows * share, len(explained))
    return Verdict.of(rows * share, p_value, matters=share - len(explained) / rows > MATERIAL_SHARE)


@_check("Normality (D'Agostino-Pearson)", normal=True)
def normality(model: Model) -> Verdict:
    if (rows := model.rows) < 20:
        return Verdict(why_not="it needs 20 rows")
    residuals = model.fit.residuals * np.sqrt(model.fit.weights)
    centred = (residuals - residuals.mean()) / np.abs(residuals).max()
    squares = centred * centred
    variance = float(squares.mean())
    skewness = float(squares @ centred) / rows / variance**1.5
    kurtosis = float(squares @ squares) / rows / variance**2
    statistic = skewness_z(skewness, rows) ** 2 + kurtosis_z(kurtosis, rows) ** 2
    matters = abs(skewness) > 0.5 or kurtosis > 4
    return Verdict.of(statistic, chi_square_p_value(statistic, 2), matters=matters)


@_check("Serial correlation (Durbin-Watson)", normal=True)
def serial(model: Model) -> Verdict:
    """Within each series, against a normal curve with the statistic's exact mean and variance."""
    design = model.design
    timeline = design.timeline and design.timeline.take(design.positions)
    if not timeline or timeline.has_repeats or len(timeline.steps) < model.rows / 2:
        return Verdict(why_not="no column puts the rows in order of time")
    residuals = _even_residuals(model)
    steps = np.diff(residuals[timeline.order]) * timeline.continues
    statistic = float(steps @ steps / (residuals @ residuals))
    mean, variance = _durbin_watson_moments(model, timeline.order, timeline.continues)
    p_value = float(t_p_values(np.array((statistic - mean) / sqrt(variance)), inf))
    # A series' first row has no neighbour before it, which would lower the statistic from 2.
    scale = (model.rows - 1) / len(timeline.steps)
    matters = abs(statistic - mean) * scale > 0.3
    return Verdict.of(statistic * scale, p_value, matters=matters, subject=str(timeline))


def _durbin_watson_moments(model: Model, order: Ints, continues: Bools) -> tuple[float, float]:
    rows, solution, pairs = model.rows, model.solution, int(continues.sum())
    first, second = 2.0 * pairs, 4.0 * pairs + 2 * int((continues[1:] & continues[:-1]).sum())
    spare = model.fit.df_residual
    if rows * solution.rank <= _EXACT_MOMENT_CELLS:
        basis = solution.basis.all_coordinates(model.design.matrix) * np.sqrt(model.fit.weights)
        steps = np.diff(basis[:, order], axis=1) * continues
        bends = np.diff(steps, axis=1, prepend=0.0, append=0.0)
        first -= np.sum(steps**2)
        second += np.sum((steps @ steps.T) ** 2) - 2 * np.sum(bends**2)
    else:
        spare += solution.rank
    mean = first / spare
    return mean, max(2 * (second - first * mean) / (spare * (spare + 2)), 1 / rows)


def unused_columns(model: Model) -> list[Column]:
    design = model.design
    taken = {
        *design.dials,
        *design.spec.outcome_columns,
        design.options.weights,
        design.options.exposure,
    }
    unused = (column for column in design.dataset.columns if column.name not in taken)
    usable = (column for column in unused if not column.refusal and not why_unusable(column))
    return [column for column in usable if not _shares_its_zeros(design, column)]


def _shares_its_zeros(design: Design, column: Column) -> bool:
    """The number of claims is 0 just where their cost is, and is no more known beforehand."""
    zeros = design.actual == 0
    if not (rarer := min(np.count_nonzero(zeros), np.count_nonzero(~zeros))) >= 10:
        return False
    return bool(np.count_nonzero((column.values[design.used] == 0) != zeros) <= rarer // 100)


@_check("Residual averages by {} (F)")
def groups(model: Model) -> Verdict:
    """By each unused category: the worst, with Bonferroni's p-value."""
    gains = {
        column.name: gain_from_terms(model, [Term.of(Factor.of(column.name))])
        for column in model.once(unused_columns)
        if column.kind in (Kind.TEXT, Kind.FLAG) and len(column.levels) <= MOST_GROUPS
    }
    if not (tested := {name: gain for name, gain in gains.items() if not isnan(gain.p_value)}):
        return Verdict(why_not="no unused column divides the rows into groups")
    name, gain = min(tested.items(), key=lambda item: (item[1].p_value, -item[1].share))
    p_value = min(1.0, gain.p_value * len(tested))
    return Verdict.of(gain.f, p_value, matters=gain.share > MATERIAL_SHARE, subject=name)


@_check("Influential rows (Cook's distance)")
def influential(model: Model) -> Verdict:
    if np.isnan(cooks := cooks_distances(model)).all():
        return Verdict(why_not="Cook's distance is not defined for this method")
    return Verdict(float(np.nanmax(cooks)), fails=len(model.once(swaying_rows)) > 0)


@_check("Collinearity (VIF)", residuals=False)
def collinearity(model: Model) -> Verdict:
    if model.fit.carries_over:
        overlaps = marketing_of(model).mix.overlaps
        largest = float(np.linalg.inv(overlaps + 1e-6 * np.eye(len(overlaps))).diagonal().max())
        return Verdict(largest, fails=largest > HIGH_INFLATION)
    if len(model.design.labels) >= model.rows:
        return Verdict(why_not="there are too few rows")
    largest = model.once(collinear_groups)[0]
    return Verdict(largest, fails=largest > HIGH_INFLATION)
