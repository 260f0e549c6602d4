"""A design with its fit, and the uncertainty of its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from math import nan, sqrt
from typing import Any

import numpy as np

from regcore.arrays import Floats
from regcore.design.build import advice_on_blanks
from regcore.design.design import Design
from regcore.design.spending import ledger_of
from regcore.errors import FitError
from regcore.families.transforms import Smearing
from regcore.methods import can_replace
from regcore.methods.fit import Fit, Problem
from regcore.solvers.solution import Solution
from regcore.stats.covariance import Covariance, covariance_of
from regcore.stats.distributions import t_critical
from regcore.wording import count, listing


def fit_model(design: Design) -> Model:
    method, options, rows = design.spec.method, design.options, design.matrix.rows
    size = len(design.encoding.coefficients) + max(design.matrix.group_count - 1, 0)
    if size > rows and method.needs_a_row_for_each_coefficient(options):
        way_out = ", or use method=ridge with a penalty" if can_replace("ridge", method) else ""
        raise FitError(
            f"Too few rows: {count(rows, 'usable row')} cannot determine {size:,} coefficients; "
            f"add rows, choose fewer drivers{way_out}."
            f"{_advice_on_levels(design)}{advice_on_blanks(design.frame)}"
        )
    problem = Problem(design.matrix, design.y, design.weights, design.exposure, options)
    if method.drifts:
        ledger = ledger_of(design) if method.carries_over else None
        problem = problem._replace(timing=design.timing, ledger=ledger)
    return Model(design, method(problem))


def _advice_on_levels(design: Design) -> str:
    """A sentence, after a space, on a category that takes most of the coefficients; or nothing."""
    for variable, codes in design.encoding.levels.items():
        if 2 * len(codes) > len(design.labels):
            return (
                f' "{variable.label}" is read as {len(codes):,} categories '
                f"({listing([*map(variable.rule.name_of, codes)], 3)}), which take a coefficient "
                "each."
            )
    return ""


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    fit: Fit
    _results: dict[object, Any] = field(default_factory=dict, repr=False)

    def once[Result](self, calculate: Callable[[Model], Result]) -> Result:
        """`calculate(self)`, kept for the next table or finding that needs it."""
        if calculate not in self._results:
            self._results[calculate] = calculate(self)
        result: Result = self._results[calculate]
        return result

    @property
    def solution(self) -> Solution:
        return self.fit.solution

    @property
    def rows(self) -> int:
        return self.design.matrix.rows

    @cached_property
    def covariance(self) -> Covariance:
        return covariance_of(self.design, self.fit)

    @cached_property
    def critical(self) -> float:
        """An interval's half-width, in standard errors."""
        return float(t_critical(self.design.options.level, self.covariance.df))

    @cached_property
    def std_errors(self) -> Floats:
        rows = self.solution.basis.to_coefficients
        largest = np.abs(rows).max(axis=1, initial=1e-300)  # so that no square overflows
        errors = largest * np.linalg.norm((rows / largest[:, None]) @ self.covariance.root, axis=1)
        if levels := self.solution.levels:  # the intercept is the first group's level
            own = self.fit.sigma * np.sqrt(1 / levels.weights[0] - 1 / levels.weights.sum())
            errors[0] = np.hypot(errors[0], own) if self.covariance.is_classic else nan
        return np.where(
            np.isnan(self.solution.coefficients) | (not self.fit.has_covariance), nan, errors
        )

    def std_error_of(self, gradient: Floats) -> float:
        """A gradient is in the solution's coordinates, and then in any groups' levels."""
        solution = self.solution
        of_levels = self.fit.sigma * np.sqrt(solution.level_variance(gradient))
        return float(
            np.hypot.reduce([*(gradient[: solution.rank] @ self.covariance.root), of_levels])
        )

    @cached_property
    def deviations(self) -> Floats:
        """Of each coefficient's column; NaN for the intercept's."""
        factorisation = self.solution.factorisation
        return factorisation.by_coefficient(factorisation.deviations[:-1], nan)

    @property
    def outcome_deviation(self) -> float:
        return float(self.solution.factorisation.deviations[-1])

    @cached_property
    def smearing(self) -> Smearing:
        fit, transform = self.fit, self.design.response.transform
        weights, smearing = np.broadcast_to(fit.weights, fit.rows), Smearing(fit.dispersion)
        if transform:
            smearing = transform.smearing(fit.residuals, weights, fit.dispersion)
        if not fit.resists_outliers or smearing.ratio != 1:
            return smearing
        # The rows that it sets aside count towards an average, whose error is a plain mean's.
        error = sqrt(max(0.0, fit.dispersion - fit.sigma**2) / weights.sum())
        return smearing._replace(shift=fit.mean(fit.residuals), error=error)
