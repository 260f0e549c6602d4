"""Spending that carries over and saturates, on top of a baseline that drifts."""

from functools import cache, cached_property
from math import nan

import numpy as np

from regcore import limits, progress
from regcore.arrays import Bools, Floats, Ints
from regcore.errors import FitError
from regcore.methods.drifting import OWN, Drifting
from regcore.methods.fit import Ledger, Remarks
from regcore.solvers.basis import Basis
from regcore.solvers.channels import THINNED, Channel, Spending, fit_mix
from regcore.solvers.drift import Candidates, Series, fit_drift
from regcore.solvers.factorisation import Factorisation, factorise
from regcore.solvers.matrix import Matrix
from regcore.solvers.panel import Panel
from regcore.solvers.solution import Solution
from regcore.wording import count, listing

_FEWEST_PERIODS, _FEWEST_TO_FORECAST = 12, 3


class Marketing(Drifting):
    """In the matrix, the channels come before the controls."""

    key, name, label = "marketing", "marketing mix", "Spending with carry-over (marketing)"
    options = ("spend", "margin", "price", "budget")
    remarks = Remarks(
        fit="The errors are those of predicting each period from its drivers and the baseline "
        "before it. There is no F, AIC or BIC.",
        residuals="Each row is predicted from its drivers and the baseline before it.",
    )
    carries_over = True

    def solve(self, factorisation: Factorisation) -> Solution:
        kept, spendings = factorisation.independent.kept, self._spendings()
        self._control_rows = np.r_[1, kept[kept >= OWN + len(self.settings.spend)]]
        self._controls = self._controls_of(self.matrix, self.panel.series)
        self.baseline = cache(self._baseline)

        is_after_far = np.any([each.follows_far for each in spendings.values()], axis=0)
        counted = self.panel.is_open & ~is_after_far
        self._fit(spendings, counted)
        self._is_one_off = self.panel.one_offs(self.rest, counted)
        if self._is_one_off.any():  # such as a period that is not over
            self._fit(spendings, counted & ~self._is_one_off)
        return self._solution(factorisation)

    @property
    def _ledger(self) -> Ledger:
        assert self.problem.ledger
        return self.problem.ledger

    @cached_property
    def panel(self) -> Panel:
        ledger, timing = self._ledger, self.timing
        return Panel(
            self.y, ledger.series, timing.periods - ledger.first, ledger.first, timing.seasons
        )

    def _spendings(self) -> dict[str, Spending]:
        """Of the channels on which anything was spent."""
        last, spendings = int(self.panel.places.max()), {}
        for at, name in enumerate(self.settings.spend):
            if (spending := Spending(self.panel, self._ledger.until(at, last))).total > 0:
                spendings[name] = spending
            elif spending.by_row.any():
                raise FitError(
                    f'"{name}" adds up to 0 or less; give what was spent as positive amounts.'
                )
        if not spendings:
            raise FitError("Nothing is spent in these rows; check the option spend.")
        return spendings

    def _fit(self, spendings: dict[str, Spending], counted: Bools) -> None:
        periods, columns = len(np.unique(self.panel.places[counted])), len(self.matrix.columns)
        limits.check(columns, limits.DRIFTING_COLUMNS, "model columns", "use fewer drivers")
        if periods < (needed := max(_FEWEST_PERIODS, columns + 6)):
            raise FitError(
                f"Too few rows: carry-over needs {needed} periods, and there are {periods}; add "
                "earlier ones, or use method=ols."
            )
        trend, others = self._controls[0] * self.panel.growth, self._controls[1:]
        self.mix = fit_mix([*spendings.values()], np.vstack([trend, others]), counted)
        self.channels: dict[str, Channel] = dict(zip(spendings, self.mix.channels, strict=True))
        brought = np.sum([each.if_open for each in self.mix.channels], axis=0)
        self.rest: Floats = self.y - brought - self.mix.controls.mean(axis=0)[1:] @ others

    @cached_property
    def _reach(self) -> tuple[Floats, Floats]:
        """Each control's mean in each series, and how much it moves that series.

        A price moves a large series more. What is itself larger there, such as visits, does not.
        """
        series, sizes = self.panel.series, self.panel.sizes / self.panel.row_sizes.mean()
        columns = self._centred_columns(self.matrix, self._control_rows)
        sums = np.array([np.bincount(series, each) for each in columns])
        means, centres = sums / np.bincount(series), self._centring.centre * self._centring.scale
        logs = np.log(np.abs(means + centres[self._control_rows - 1, None]) + 1e-12)
        grows_with_size = np.var(logs - np.log(sizes), axis=1) < 0.5 * np.var(logs, axis=1)
        grows_with_size[0] = False
        return means, np.where(grows_with_size[:, None], 1.0, sizes)

    def _controls_of(self, matrix: Matrix, series: Ints) -> Floats:
        means, reach = self._reach
        columns = self._centred_columns(matrix, self._control_rows)
        return (columns - means[:, series]) * reach[:, series]

    def _solution(self, factorisation: Factorisation) -> Solution:
        """The normal distribution nearest the draws. Its trend is a line through the baseline."""
        scales, drawn, trend = self._centring.scale, self.drawn_coefficients, self._controls[0]
        draws = np.column_stack([self.mix.controls, *(drawn[at] / scales[at - 1] for at in drawn)])
        means, covariance, size = draws.mean(axis=0), np.cov(draws.T), len(self._control_rows)
        means[0] = trend @ self.rest / (trend @ trend)
        covariance[:size, :size] += self.mix.control_covariance
        spreads = np.maximum(np.sqrt(covariance.diagonal()), 1e-150)
        likeness = covariance / np.outer(spreads, spreads) + 1e-9 * np.eye(len(means))
        root = spreads[:, None] * np.linalg.cholesky(likeness)

        transform = np.zeros((1 + len(self.matrix.columns), 1 + len(means)))
        transform[0, 0] = self.rest.std() / self.rows**0.5 or 1.0
        transform[[*self._control_rows, *drawn], 1:] = root
        basis, level = Basis(self._centring, transform), float(self.y.mean())
        position = np.append(0.0, np.linalg.solve(root, means))
        coefficients = basis.coefficients_at(position, level)
        return Solution(factorisation, basis, position, level, coefficients, sigma=1.0)

    @property
    def brought(self) -> Floats:
        """Draws of what all the channels did."""
        brought: Floats = np.sum([each.brought for each in self.mix.channels], axis=0)
        return brought

    @property
    def explained(self) -> Factorisation:
        return factorise(self.matrix, self.y - self.rest, None, intercept=True)

    @property
    def drawn_coefficients(self) -> dict[int, Floats]:
        names = self.settings.spend
        return {OWN + names.index(n): each.total_returns for n, each in self.channels.items()}

    @property
    def findings(self) -> dict[str, str]:
        kinds = {
            "one_offs": (self._is_one_off, "that no driver comes near to explaining"),
            "closed": (~self.panel.is_open, "of 0, taken to mean closed"),
        }
        return {
            code: f"The returns do not go by {count(int(rows.sum()), 'value')} {what} "
            f"(rows: {listing(self.timing.row_numbers[rows].tolist())})."
            for code, (rows, what) in kinds.items()
            if rows.any()
        }

    def _baseline(self, series: int) -> Candidates | None:
        """What the drivers leave of one series, fitted as a forecast's level and seasons are."""
        progress.report("Following the baseline", series / len(self.panel.sizes))
        rows = self.panel.rows_by_series[series]
        rows = rows[np.logical_or.accumulate(self.panel.is_open[rows])]
        if len(rows) < _FEWEST_TO_FORECAST:
            return None
        periods, rest = self.timing.periods[rows], self.rest[rows]
        y = np.full(np.ptp(periods) + 1, nan)
        y[periods - periods[0]] = rest
        if self._is_one_off[rows[-1]] and rest[-1] < rest[:-1].min():  # it is not over
            y[-1] = nan
        no_drivers, is_positive = np.zeros((len(y), 0)), bool(np.nanmin(y) > 0)
        return fit_drift(Series(int(periods[0]), y, no_drivers, self.timing.seasons, is_positive))

    def effects(self, matrix: Matrix, series: Ints, periods: Ints) -> tuple[Floats, Floats]:
        """Of all the drivers, as a channel gives its own. The cases' spend follows the past."""
        controls, means = self._controls_of(matrix, series)[1:], self.mix.controls[:, 1:]
        noise = np.random.default_rng(0).standard_normal(means[THINNED].shape)
        noise = noise @ np.linalg.cholesky(self.mix.control_covariance[1:, 1:]).T
        expected, drawn = means.mean(axis=0) @ controls, (means[THINNED] + noise) @ controls
        places = periods - self.panel.first
        for name, channel in self.channels.items():
            at = self.settings.spend.index(name)
            amounts, own = self._ledger.until(at, int(places.max())), matrix.column(1 + at)
            amounts[series, places] = own
            stocks = channel.spending.stocks_of(amounts, series, places, own)
            mean, draws = channel.effects(stocks, series)
            expected, drawn = expected + mean, drawn + draws
        return expected, drawn - drawn.mean(axis=0)

    @cached_property
    def linear_predictor(self) -> Floats:
        predicted, periods = self.y.copy(), self.timing.periods
        for series, rows in enumerate(self.panel.rows_by_series):
            if fitted := self.baseline(series):
                own = rows[periods[rows] >= fitted.series.first]
                before = fitted.one_step_ahead()[periods[own] - fitted.series.first]
                predicted[own] += before - self.rest[own]
        return predicted
