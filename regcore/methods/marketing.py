"""Spending that carries over and saturates, on top of a baseline that drifts."""

from functools import cache, cached_property
from math import nan

import numpy as np

from regcore import limits, progress
from regcore.arrays import Bools, Floats, Ints
from regcore.errors import FitError
from regcore.methods.drifting import Drifting
from regcore.methods.fit import Remarks
from regcore.solvers.basis import Basis
from regcore.solvers.channels import THINNED, Channel, Panel, Spending, fit_mix
from regcore.solvers.drift import Candidates, Series, fit_drift
from regcore.solvers.factorisation import Factorisation, factorise
from regcore.solvers.matrix import Matrix
from regcore.solvers.seasons import stands_out
from regcore.solvers.solution import Solution
from regcore.wording import count, listing

_FEWEST_PERIODS, _FEWEST_TO_FORECAST = 12, 3
_ONE_OFF = 7  # times the usual step from one period to the next


class Marketing(Drifting):
    """The matrix has the count of periods, then the channels, and then the controls."""

    key, name, label = "marketing", "marketing mix", "Spending with carry-over (marketing)"
    options = ("spend", "margin", "price", "budget")
    remarks = Remarks(
        fit="The errors are those of predicting each period from its drivers and the baseline "
        "before it. There is no F, AIC or BIC.",
        residuals="Each row is predicted from its drivers and the baseline before it.",
    )
    carries_over = True

    def solve(self, factorisation: Factorisation) -> Solution:
        assert self.problem.ledger
        self.ledger, self._centring = (
            self.problem.ledger,
            factorisation.centring.first(len(self.matrix.columns)),
        )
        self._require_enough()
        first_control, kept = 2 + len(self.ledger.known), factorisation.independent.kept
        self._control_rows = np.r_[1, kept[kept >= first_control]]
        self.panel, self.is_one_off = self._panel(), np.zeros(self.rows, bool)
        last = int(self.panel.places.max())
        every = (
            Spending(self.panel, self.ledger.until(at, last)) for at in range(first_control - 2)
        )
        spendings = {at: each for at, each in enumerate(every) if each.total > 0}
        if not spendings:
            raise FitError("Nothing is spent in these rows; check the option spend.")
        for _ in range(2):  # again without any one-off, such as a period that is not over
            self.mix = fit_mix(self.y, [*spendings.values()], self._controls, ~self.is_one_off)
            self.channels: dict[int, Channel] = dict(zip(spendings, self.mix.channels, strict=True))
            self.brought = np.sum([each.by_row for each in self.mix.channels], axis=0)
            self._rest = (
                self.y - self.brought - self.mix.controls.mean(axis=0)[1:] @ self._controls[1:]
            )
            if self.is_one_off.any() or not (one_offs := self._one_offs()).any():
                break
            self.is_one_off = one_offs
        self.baseline = cache(self._baseline)
        return self._solution(factorisation)

    def _require_enough(self) -> None:
        periods, columns = len(np.unique(self.timing.periods)), len(self.matrix.columns)
        if periods < (needed := max(_FEWEST_PERIODS, columns + 6)):
            raise FitError(
                f"Too few rows: carry-over needs {needed} periods, and there are {periods}; add "
                "earlier ones, or use method=ols."
            )
        limits.check(columns, limits.DRIFTING_COLUMNS, "model columns", "use fewer drivers")

    def _panel(self) -> Panel:
        series, first, timing = self.ledger.series, self.ledger.first, self.timing
        sizes = np.bincount(series, np.abs(self.y)) / np.bincount(series)
        sizes[sizes == 0] = sizes.mean() or 1.0
        return Panel(series, timing.periods - first, first, timing.seasons, sizes)

    def _columns(self, matrix: Matrix) -> Floats:
        """The controls', centred and scaled, as [control, row]."""
        return np.hstack([block[self._control_rows] for _, block in self._centring.blocks(matrix)])

    @cached_property
    def _reach(self) -> tuple[Floats, Floats]:
        """Each control's mean in each series, and how much it moves that series.

        A price moves a large series more. What is itself larger there, such as visits, does not.
        """
        series, sizes = self.panel.series, self.panel.sizes / self.panel.row_sizes.mean()
        counts = np.bincount(series)
        means = np.array(
            [np.bincount(series, each) / counts for each in self._columns(self.matrix)]
        )
        levels = np.abs(
            means + (self._centring.centre * self._centring.scale)[self._control_rows - 1, None]
        )
        logs = np.log(levels + 1e-12)
        grows_with_size = np.var(logs - np.log(sizes), axis=1) < 0.5 * np.var(logs, axis=1)
        grows_with_size[0] = False
        return means, np.where(grows_with_size[:, None], 1.0, sizes)

    def _controls_of(self, matrix: Matrix, series: Ints) -> Floats:
        means, reach = self._reach
        return (self._columns(matrix) - means[:, series]) * reach[:, series]

    @cached_property
    def _controls(self) -> Floats:
        return self._controls_of(self.matrix, self.panel.series)

    def _one_offs(self) -> Bools:
        """Rows that the drivers leave far from their neighbours, a week's round apart if any."""
        panel, seasons, (gaps, steps) = self.panel, self.timing.seasons, np.zeros((2, self.rows))
        apart, rest = seasons.length if 0 < seasons.days < 3 else 1, self._rest / panel.row_sizes
        for rows in self._rows_by_series:
            gaps[rows] = stands_out(rest[rows], apart)
            steps[rows] = np.median(np.abs(rest[rows] - np.roll(rest[rows], apart)))
        is_far: Bools = np.abs(gaps) > _ONE_OFF * np.maximum(steps, max(np.median(steps), 0.005))
        others = np.bincount(panel.series, ~is_far)
        return is_far & (others[panel.series] > 0) & (is_far.mean() < 0.1)

    @cached_property
    def _rows_by_series(self) -> list[Ints]:
        order = np.lexsort((self.panel.places, self.panel.series))
        return np.split(order, np.cumsum(np.bincount(self.panel.series))[:-1])

    def _solution(self, factorisation: Factorisation) -> Solution:
        """The normal distribution nearest to the draws, with each channel's total return."""
        rows = np.r_[self._control_rows, 2 + np.array([*self.channels])]
        returns = np.transpose([each.total_returns for each in self.mix.channels])
        draws = np.c_[
            self.mix.controls, returns / self._centring.scale[rows[-returns.shape[1] :] - 1]
        ]
        covariance, size = np.cov(draws.T), len(self._control_rows)
        covariance[:size, :size] += self.mix.control_covariance
        spreads = np.maximum(np.sqrt(covariance.diagonal()), 1e-150)
        likeness = covariance / np.outer(spreads, spreads) + 1e-9 * np.eye(len(rows))
        root = spreads[:, None] * np.linalg.cholesky(likeness)
        transform = np.zeros((1 + len(self.matrix.columns), 1 + len(rows)))
        transform[0, 0], transform[rows, 1:] = self._rest.std() / self.rows**0.5 or 1.0, root
        basis, level = Basis(self._centring, transform), float(self.y.mean())
        position = np.append(0.0, np.linalg.solve(root, draws.mean(axis=0)))
        coefficients = basis.coefficients_at(position, level)
        return Solution(factorisation, basis, position, level, coefficients, sigma=1.0)

    @property
    def explained(self) -> Factorisation:
        return factorise(self.matrix, self.y - self._rest, None, intercept=True)

    @property
    def drawn_coefficients(self) -> dict[int, Floats]:
        return {2 + at: channel.total_returns for at, channel in self.channels.items()}

    @property
    def findings(self) -> dict[str, str]:
        if not len(rows := self.timing.row_numbers[self.is_one_off]):
            return {}
        return {
            "one_offs": f"The returns do not go by {count(len(rows), 'value')} that no driver "
            f"comes near to explaining (rows: {listing(rows.tolist())})."
        }

    def _baseline(self, series: int) -> Candidates | None:
        """What the drivers leave of one series, fitted as a forecast's level and seasons are."""
        progress.report("Following the baseline", series / len(self.panel.sizes))
        rows = self._rows_by_series[series]
        if len(rows) < _FEWEST_TO_FORECAST:
            return None
        periods, rest = self.timing.periods[rows], self._rest[rows]
        y = np.full(np.ptp(periods) + 1, nan)
        y[periods - periods[0]] = rest
        if self.is_one_off[rows[-1]] and rest[-1] < rest[:-1].min():  # it is not over
            y[-1] = nan
        no_drivers, is_positive = np.zeros((len(y), 0)), bool(np.nanmin(y) > 0)
        return fit_drift(Series(int(periods[0]), y, no_drivers, self.timing.seasons, is_positive))

    def effects(self, matrix: Matrix, series: Ints, periods: Ints) -> tuple[Floats, Floats]:
        """Of all the drivers, as a channel gives its own. The cases' spend follows the past."""
        controls, means = self._controls_of(matrix, series)[1:], self.mix.controls[:, 1:]
        noise = np.random.default_rng(0).standard_normal(means[THINNED].shape)
        root = np.linalg.cholesky(self.mix.control_covariance[1:, 1:])
        expected, drawn = (
            means.mean(axis=0) @ controls,
            (means[THINNED] + noise @ root.T) @ controls,
        )
        places = periods - self.panel.first
        for at, channel in self.channels.items():
            spending, own = channel.spending, matrix.column(1 + at)
            amounts = self.ledger.until(at, int(places.max()))
            amounts[series, places] = own
            # Cases of one period are alternatives, each with its own spend.
            others = (own - amounts[series, places]) / spending.usual[series]
            stocks = spending.stocks_of(amounts, series, places)
            stocks += spending.shapes.kernels[:, :1] * others
            mean, draws = channel.effects(np.maximum(stocks, 0), series)
            expected, drawn = expected + mean, drawn + draws
        return expected, drawn - drawn.mean(axis=0)

    @cached_property
    def linear_predictor(self) -> Floats:
        before = self._rest.copy()
        for series, rows in enumerate(self._rows_by_series):
            if fitted := self.baseline(series):
                before[rows] = fitted.one_step_ahead()[
                    self.timing.periods[rows] - fitted.series.first
                ]
        predicted: Floats = self.y - self._rest + before
        return predicted
