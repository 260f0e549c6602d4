"""What a method declares, and the figures by row that follow alike from every method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from math import inf, nan, sqrt
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.families.family import Family
from regcore.solvers.factorisation import Factorisation, factorise
from regcore.solvers.many import ManySolutions
from regcore.solvers.matrix import Matrix
from regcore.solvers.seasons import Seasons
from regcore.solvers.solution import Path, Solution

_FULL_LEVERAGE = 1 - 1e-10


class Settings(Protocol):
    """The options that a method may read."""

    @property
    def intercept(self) -> bool: ...
    @property
    def penalty(self) -> float | None: ...
    @property
    def mix(self) -> float: ...
    @property
    def standardize(self) -> bool: ...
    @property
    def power(self) -> float: ...
    @property
    def gaps(self) -> str: ...
    @property
    def spend(self) -> tuple[str, ...]: ...


class Timing(NamedTuple):
    """When each row happened."""

    periods: Ints
    row_numbers: Ints
    seasons: Seasons
    names: Callable[[], list[str]]  # of the seasons
    unit: str
    year: int  # the periods in one, or in a round of unknown length
    is_in_units: bool  # the outcome is not a logarithm or a root already
    last: float  # the latest period of any series
    unfinished: float | None  # the period that is not over; NaN if all are, None if the fit decides


class Ledger(NamedTuple):
    """What was spent in every period, of which the fitted rows are some."""

    known: Floats  # [channel, series, period]; NaN where it is not known
    usual: Floats  # [channel, series], which stands in there
    series: Ints  # of each fitted row
    first: int

    def until(self, channel: int, place: int) -> Floats:
        """As [series, period], up to so many periods after the first."""
        amounts = self.known[channel, :, : place + 1]
        amounts = np.pad(amounts, ((0, 0), (0, place + 1 - amounts.shape[1])), constant_values=nan)
        return np.where(np.isnan(amounts), self.usual[channel, :, None], amounts)


class Problem(NamedTuple):
    matrix: Matrix
    y: Floats
    weights: Floats | None
    exposure: Floats | None
    settings: Settings
    start: Floats | None = None  # a guess at each row's linear predictor
    timing: Timing | None = None
    ledger: Ledger | None = None

    def take(self, rows: Ints) -> Problem:
        y, weights, exposure, start = (
            None if each is None else each[rows]
            for each in (self.y, self.weights, self.exposure, self.start)
        )
        assert y is not None
        return Problem(self.matrix.take(rows), y, weights, exposure, self.settings, start)


class OwnTerms(NamedTuple):
    """Two that stand for the intercept and the first column, and then any that follow the rest."""

    labels: list[str]
    estimates: Floats
    errors: Floats
    level: float  # now, with the drivers as they have lately been


class Influence(NamedTuple):
    """How unusual each row is, and how much it sways the fit."""

    standardized: Floats
    studentized: Floats
    cooks_distance: Floats


class Remarks(NamedTuple):
    """What a reader must know of a method: whole sentences, by the result they stand beside."""

    fit: str = ""
    residuals: str = ""
    drivers: str = ""
    effects: str = ""
    no_effect: str = ""  # with {} for the drivers, if the method itself can drop one
    zero: str = ""  # beside a coefficient of exactly 0
    no_tests: str = ""  # why there are no p-values
    no_p_value: str = ""  # the same in brief, beside each coefficient
    no_verdict: str = ""  # and for payback


class Fit(ABC):
    """A subclass is a method, and an instance is its fit to one table.

    Figures are on the fitted scale: for `ln(Sales)`, in logarithms.
    """

    key: ClassVar[str]
    name: ClassVar[str]  # in a sentence
    label: ClassVar[str]  # in a list to choose from
    family: Family  # a fit may have its own, with the shape that it found or was given
    options: ClassVar[tuple[str, ...]]  # those of its options that some methods lack
    remarks: ClassVar[Remarks]
    has_covariance: ClassVar[bool]  # else `prediction_sd` holds the whole of a new case's error
    has_sums_of_squares: ClassVar[bool]
    resists_outliers: ClassVar[bool]
    drops_drivers: ClassVar[bool]  # so that a coefficient of 0 is its verdict, and no estimate
    takes_groups: ClassVar[bool]  # and so a category of any size
    drifts: ClassVar[bool] = False  # it brings its own level, growth and seasons
    takes_one_series: ClassVar[bool] = False  # so that several get a fit each
    carries_over: ClassVar[bool] = False  # the spend, which also saturates
    validation: ClassVar[str] = "leave-one-out"  # how `cv_rmse` is found
    # A quicker way to the same coefficients for many groups of rows, if there is one.
    solve_many: ClassVar[Callable[..., ManySolutions] | None] = None

    def __init__(self, problem: Problem) -> None:
        self.problem, self.matrix, self.y = problem, problem.matrix, problem.y
        self.settings = problem.settings
        self.solution = self.solve(self.factorise())

    def factorise(self) -> Factorisation:
        return factorise(
            self.matrix, self.y, self.problem.weights, intercept=self.settings.intercept
        )

    @abstractmethod
    def solve(self, factorisation: Factorisation) -> Solution: ...

    @property
    @abstractmethod
    def r_squared(self) -> float: ...

    @property
    @abstractmethod
    def log_likelihood(self) -> float:
        """NaN unless the method maximises it."""

    @property
    @abstractmethod
    def loo_residuals(self) -> Floats:
        """Each row's error when it is left out of the fit."""

    @property
    @abstractmethod
    def influence(self) -> Influence: ...

    @classmethod
    def needs_a_row_for_each_coefficient(cls, settings: Settings) -> bool:
        return True

    @property
    def description(self) -> str:
        return self.name

    @property
    def figures(self) -> dict[str, float]:
        """Those of the fit table that only some methods have."""
        return {}

    @property
    def findings(self) -> dict[str, str]:
        """Sentences on what the method itself found, by the code of each."""
        return {}

    @property
    def own_terms(self) -> OwnTerms | None:
        return None

    @property
    def drawn_coefficients(self) -> dict[int, Floats]:
        """Draws of those whose errors are far from normal, and which have no test."""
        return {}

    @property
    def unfinished(self) -> float:
        """What the last period should have come to, if the fit takes it not to be over; or 0."""
        return 0.0

    def past_totals(self, steps: int) -> tuple[Ints, Floats]:
        """Some earlier origins, and the error in forecasting the sum of the next periods."""
        return np.empty(0, np.intp), np.empty(0)

    @property
    def estimated_shapes(self) -> int:
        """The parameters beside the coefficients."""
        return int(self.family.has_dispersion)

    @property
    def path(self) -> Path | None:
        return None

    @property
    def likelihood_ratio(self) -> float | None:
        """Against a model with no drivers, if that and not F is the test of them all."""
        return None

    @property
    def rows(self) -> int:
        return self.matrix.rows

    @property
    def weights(self) -> Floats | float:
        return 1.0 if self.problem.weights is None else self.problem.weights

    @property
    def counts_cases(self) -> bool:
        """Whether a weight is a number of like cases."""
        return self.family.counts_cases

    @property
    def case_share(self) -> Floats | float:
        """How much of its row one case is."""
        return 1 / np.maximum(self.weights, 1.0) if self.counts_cases else 1.0

    @property
    def case_count(self) -> float:
        is_counted = self.counts_cases and self.problem.weights is not None
        return float(np.sum(np.maximum(self.weights, 1.0))) if is_counted else self.rows

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.problem.weights))

    @cached_property
    def offset(self) -> Floats | None:
        return None if self.problem.exposure is None else np.log(self.problem.exposure)

    @cached_property
    def _centred(self) -> Floats:
        return self.solution.centred_values(self.matrix)

    @cached_property
    def linear_predictor(self) -> Floats:
        """At an exposure of 1."""
        return self._centred + self.solution.y_centre

    @cached_property
    def full_predictor(self) -> Floats:
        """At each row's own exposure."""
        return self.linear_predictor if self.offset is None else self.linear_predictor + self.offset

    @cached_property
    def distances(self) -> Floats:
        """How far each row's drivers lie from the others: its leverage, were its weight 1."""
        solution = self.solution
        return solution.basis.over(self.matrix).squares() + solution.level_variances(self.matrix)

    @cached_property
    def fitted(self) -> Floats:
        return self.family.link.inverse(self.full_predictor)

    @property
    def variances(self) -> Floats | float:
        """Of each row's outcome."""
        return self.dispersion / self.weights

    @cached_property
    def residuals(self) -> Floats:
        if self.solution.is_perfect:
            return np.zeros(self.rows)
        if self.family.link.is_curved:
            return self.y - self.fitted
        return (self.y - self.solution.y_centre) - self._centred  # which loses no digits

    @property
    def working_weights(self) -> Floats | None:
        """The weights under which the fit is, near its solution, least squares."""
        return self.problem.weights

    @property
    def working_residuals(self) -> Floats:
        """The residuals that go with `working_weights`."""
        return self.residuals

    @cached_property
    def leverage(self) -> Floats:
        weights = self.working_weights
        leverage = self.distances if weights is None else self.distances * weights
        if self.solution.is_separated:
            leverage = np.where(self.is_certain, 0.0, leverage)
        is_full = leverage > _FULL_LEVERAGE
        return np.where(is_full, 1.0, leverage) if is_full.any() else leverage

    @property
    def is_certain(self) -> Bools:
        """Rows that separation has driven to their outcome, and which then tell nothing more."""
        return np.zeros(self.rows, bool)

    @property
    def fits_itself(self) -> Bools:
        """Rows that the fit passes through whatever their outcome."""
        return np.equal(self.leverage, 1.0)

    @cached_property
    def one_minus_leverage(self) -> Floats:
        """NaN for a row that fits itself."""
        rest = 1 - self.leverage
        rest[rest == 0] = nan
        return rest

    @property
    def dependencies(self) -> dict[int, Floats]:
        """For each aliased column, a combination of a block's rows that is 0 in every row."""
        return self.solution.factorisation.independent.null

    @property
    def explained(self) -> Factorisation:
        """Of the columns, with that whose variation the drivers' shares divide."""
        weights, intercept = self.solution.factorisation.weights, self.settings.intercept
        return factorise(self.matrix, self.linear_predictor, weights, intercept=intercept)

    @property
    def sigma(self) -> float:
        """The classic standard error of each coordinate of the solution."""
        return self.solution.sigma if self.has_covariance else nan

    @property
    def df_residual(self) -> float:
        return self.case_count - self.solution.parameters

    @property
    def df(self) -> float:
        """Of the t distribution behind tests and intervals; infinite where it is the normal."""
        return (self.df_residual or nan) if self.family.has_dispersion else inf

    @cached_property
    def deviance(self) -> float:
        return float(np.sum(self.weights * self.family.deviance(self.y, self.linear_predictor)))

    @cached_property
    def residual_sd(self) -> float:
        if not self.family.is_normal or self.df_residual < 1e-6:
            return nan
        return sqrt(float(np.sum(self.weights * self.residuals**2)) / self.df_residual)

    @property
    def prediction_sd(self) -> float:
        """The scatter of a new case of weight 1."""
        return self.residual_sd

    @property
    def dispersion(self) -> float:
        return self.prediction_sd * self.prediction_sd

    @cached_property
    def rmse(self) -> float:
        return sqrt(self.mean(self.residuals**2))

    @cached_property
    def cv_rmse(self) -> float:
        return sqrt(self.mean(self.loo_residuals**2))

    def _share_of_squares(self) -> float:
        """The usual R², which is uncentred without an intercept."""
        if self.solution.is_perfect:
            return 1.0
        factorisation = self.solution.factorisation
        total = factorisation.lengths[-1] / factorisation.centring.scale[-1]
        return float(1 - (self.rmse / total) ** 2 * factorisation.total_weight)

    def _standardized(self, spread: float) -> Influence:
        """With no studentized residuals or Cook's distances."""
        undefined = np.broadcast_to(nan, self.rows)
        if not spread > 0:
            return Influence(undefined, undefined, undefined)
        standardized = self.residuals / spread * np.sqrt(self.weights / self.one_minus_leverage)
        return Influence(standardized, undefined, undefined)

    def _cooks_distance(self, standardized: Floats) -> Floats:
        return standardized**2 * self.leverage / self.one_minus_leverage / self.solution.parameters
