"""A design with its fit, and the figures by row that most statistics start from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, nan, sqrt
from typing import Any, TypeVar

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.design.build import Design, advice_on_blanks
from regcore.design.options import Method
from regcore.errors import FitError
from regcore.solvers.elastic import elastic_net
from regcore.solvers.factorisation import factorise
from regcore.solvers.fit import Fit
from regcore.solvers.least_squares import least_squares
from regcore.solvers.reweighted import HUBER_LIMIT, huber, logistic, probability
from regcore.solvers.ridge import ridge
from regcore.stats.covariance import cluster_count, covariance_root
from regcore.stats.distributions import t_critical
from regcore.wording import count, listing

_FULL_LEVERAGE = 1 - 1e-10
_Result = TypeVar("_Result")


def fit_model(design: Design) -> "Model":
    options, matrix, y = design.options, design.matrix, design.y
    method, penalty, standardize = options.method, options.penalty, options.standardize
    if len(design.labels) > matrix.rows and (not method.is_penalised or penalty == 0):
        way_out = "" if method is Method.LOGISTIC else ", or use method=ridge with a penalty"
        raise FitError(
            f"Too few rows: {count(matrix.rows, 'usable row')} cannot determine "
            f"{len(design.labels):,} coefficients; add rows, choose fewer drivers{way_out}."
            + _advice_on_levels(design)
            + advice_on_blanks(design.columns.values())
        )
    factorisation = factorise(matrix, y, design.weights, intercept=options.intercept)
    if method is Method.RIDGE:
        fit = ridge(factorisation, penalty, standardize=standardize)
    elif method.is_penalised:
        mix = options.mix if method is Method.ELASTIC else 1.0
        fit = elastic_net(factorisation, penalty, mix, standardize=standardize)
    else:
        fit = least_squares(factorisation)
        if method is not Method.OLS:
            fit = (huber if method is Method.ROBUST else logistic)(fit, matrix, y)
    return Model(design, fit)


def _advice_on_levels(design: Design) -> str:
    """A sentence, after a space, on a category that takes most of the coefficients; or nothing."""
    widest = max(design.encoding.variables.values(), key=lambda variable: len(variable.levels))
    if 2 * len(widest.levels) <= len(design.labels):
        return ""
    return (
        f' "{widest.factor.label}" is read as {len(widest.levels):,} categories '
        f"({listing(widest.levels, 3)}), which take a coefficient each."
    )


@dataclass(frozen=True, eq=False)
class Model:
    """Figures are on the fitted scale: for `ln(Sales)`, in logarithms."""

    design: Design
    fit: Fit
    _results: dict[object, Any] = field(default_factory=dict, repr=False)

    def once(self, calculate: "Callable[[Model], _Result]") -> _Result:
        """`calculate(self)`, kept for the next table or finding that needs it."""
        if calculate not in self._results:
            self._results[calculate] = calculate(self)
        result: _Result = self._results[calculate]
        return result

    @property
    def method(self) -> Method:
        return self.design.options.method

    @property
    def is_logistic(self) -> bool:
        return self.method is Method.LOGISTIC

    @property
    def rows(self) -> int:
        return self.design.matrix.rows

    @property
    def weights(self) -> Floats | float:
        return 1.0 if self.design.weights is None else self.design.weights

    @property
    def case_share(self) -> Floats | float:
        """How much of its row one case is: a logistic fit's weights count cases."""
        return 1 / np.maximum(self.weights, 1.0) if self.is_logistic else 1.0

    @property
    def case_count(self) -> float:
        is_counted = self.is_logistic and self.design.weights is not None
        return float(np.sum(np.maximum(self.weights, 1.0))) if is_counted else self.rows

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.design.weights))

    @cached_property
    def _by_row(self) -> tuple[Floats, Floats]:
        centred, distances = np.empty((2, self.rows))
        for span, block in self.fit.basis.coordinates(self.design.matrix):
            centred[span] = self.fit.position @ block
            distances[span] = np.einsum("ij,ij->j", block, block)
        return centred, distances

    @cached_property
    def linear(self) -> Floats:
        """The fitted values; for logistic regression, the log-odds."""
        return self._by_row[0] + self.fit.offset

    @property
    def distances(self) -> Floats:
        """How far each row's drivers lie from the others: its leverage, were its weight 1."""
        return self._by_row[1]

    @cached_property
    def fitted(self) -> Floats:
        return probability(self.linear) if self.is_logistic else self.linear

    @cached_property
    def residuals(self) -> Floats:
        if self.is_logistic:
            return self.design.y - self.fitted
        if self.fit.is_perfect:
            return np.zeros(self.rows)
        return (self.design.y - self.fit.offset) - self._by_row[0]

    @cached_property
    def working_weights(self) -> Floats | None:
        """The weights under which the fit is, near its solution, least squares."""
        if self.is_logistic:
            return self.weights * np.maximum(self.fitted * (1 - self.fitted), 1e-12)
        return self.design.weights

    @cached_property
    def working_residuals(self) -> Floats:
        """The residuals that go with `working_weights`."""
        if self.is_logistic:
            return self.residuals / np.maximum(self.fitted * (1 - self.fitted), 1e-12)
        if self.fit.robust_scale > 0:
            limit = HUBER_LIMIT * self.fit.robust_scale / np.sqrt(self.weights)
            return np.clip(self.residuals, -limit, limit)
        return self.residuals

    @cached_property
    def leverage(self) -> Floats:
        weights = self.working_weights
        leverage = self.distances if weights is None else self.distances * weights
        is_full = leverage > _FULL_LEVERAGE
        return np.where(is_full, 1.0, leverage) if is_full.any() else leverage

    @property
    def fits_itself(self) -> Bools:
        """Rows that the fit passes through whatever their outcome."""
        return np.equal(self.leverage, 1.0)

    @cached_property
    def slack(self) -> Floats:
        """One minus the leverage; NaN for a row that fits itself."""
        slack = 1 - self.leverage
        slack[slack == 0] = nan
        return slack

    @cached_property
    def loo_residuals(self) -> Floats:
        """Each row's error when left out: exact for least squares and ridge, else one step."""
        if self.is_logistic:
            leverage = self.leverage * self.case_share
            shift = self.working_residuals * leverage / np.where(leverage < 1, 1 - leverage, nan)
            return self.design.y - probability(self.linear - shift)
        if self.fit.robust_scale > 0:
            inside = float(np.mean(self.working_residuals == self.residuals))
            return self.residuals + self.working_residuals * self.leverage / self.slack / inside
        return self.residuals / self.slack

    @cached_property
    def cv_rmse(self) -> float:
        if self.fit.cv_rmse is not None:
            return self.fit.cv_rmse
        return sqrt(self.mean(self.loo_residuals**2))

    @cached_property
    def df_residual(self) -> float:
        """For a penalised fit, the effective number."""
        is_shrunk = self.fit.penalty > 0
        return self.case_count - (float(self.leverage.sum()) if is_shrunk else self.fit.rank)

    @cached_property
    def residual_sd(self) -> float:
        if self.method is Method.OLS:
            return self.fit.sigma
        if self.is_logistic or self.df_residual < 1e-6:
            return nan
        return sqrt(float(np.sum(self.weights * self.residuals**2)) / self.df_residual)

    @cached_property
    def df(self) -> float:
        """Of the t distribution behind tests and intervals; infinite where it is the normal."""
        if self.is_logistic:
            return inf
        if self.method.is_penalised:
            return self.rows - 1
        if self.design.options.se.cluster:
            return cluster_count(self.design) - 1
        return self.df_residual or nan

    @cached_property
    def critical(self) -> float:
        """An interval's half-width, in standard errors."""
        return t_critical(self.design.options.level, self.df)

    @cached_property
    def covariance_root(self) -> Floats:
        """R, where R R' is the covariance of `fit.position`; NaN where there is none."""
        if self.design.options.se.kind != "classic" and self.fit.sigma > 0:
            return covariance_root(self.design, self.fit, self.residuals, self.slack)
        return np.eye(self.fit.rank) * (nan if self.method.is_penalised else self.fit.sigma)

    @cached_property
    def std_errors(self) -> Floats:
        rows = self.fit.basis.to_coefficients
        largest = np.abs(rows).max(axis=1, initial=1e-300)  # so that no square overflows
        errors = largest * np.linalg.norm((rows / largest[:, None]) @ self.covariance_root, axis=1)
        lacking = np.isnan(self.fit.coefficients) | self.method.is_penalised
        return np.where(lacking, nan, errors)

    @cached_property
    def smearing(self) -> tuple[float, float]:
        """For a logged outcome, the mean of actual over predicted, and its variance at weight 1."""
        ratios = self.design.outcome.to_units(self.residuals)
        mean = self.mean(ratios)
        return mean, float(np.mean(self.weights * (ratios - mean) ** 2))

    @property
    def prediction_sd(self) -> float:
        """The scatter of a new case of weight 1; for a penalised fit, the whole of its error."""
        if self.method.is_penalised:
            return self.cv_rmse * sqrt(float(np.mean(self.weights)))
        return self.residual_sd
