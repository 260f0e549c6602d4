"""Regression whose level, growth and seasons may drift, for forecasting one series."""

from dataclasses import replace
from functools import cached_property
from math import nan

import numpy as np

from regcore import limits
from regcore.arrays import Floats, Ints
from regcore.errors import FitError
from regcore.methods.drifting import OWN, Drifting
from regcore.methods.fit import OwnTerms, Remarks
from regcore.solvers.basis import Basis
from regcore.solvers.drift import Series, fit_drift, last_shortfall, without_spikes
from regcore.solvers.drift_filter import lasting
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.matrix import Matrix
from regcore.solvers.outlook import Outlook, past_errors
from regcore.solvers.solution import Solution
from regcore.wording import count, listing

FEWEST_PERIODS = 3  # and one more for each driver


class Dynamic(Drifting):
    key, name, label = "dynamic", "dynamic", "Forecast over time (dynamic)"
    options = ("spend", "margin", "price", "gaps")
    remarks = Remarks(
        fit="The errors are those of predicting each period from the ones before it. There is no "
        "AIC or BIC.",
        residuals="Each row is predicted from the periods before it.",
    )
    takes_one_series = True

    def solve(self, factorisation: Factorisation) -> Solution:
        kept = factorisation.independent.kept
        self._rows = kept[kept >= OWN]
        series = self._series()
        self._as_given = fit_drift(series)
        self._shortfall = last_shortfall(self._as_given) if self.timing.unfinished is None else 0.0
        if series.last == self.timing.unfinished and self.rows > FEWEST_PERIODS + len(self._rows):
            self._shortfall = float(self._as_given.one_step_ahead()[-1])
        if self._shortfall:
            self._as_given = fit_drift(replace(series, y=np.append(series.y[:-1], nan)))
            self._shortfall = float(self._one_step[-1])
        self.candidates = without_spikes(self._as_given)

        # Coordinates in which the growth and the drivers' effects each have an error of 1.
        effects, covariance = self._as_given.driver_effects()
        growth = np.array(self._parts[:2])[:, 1] / self._centring.scale[0]
        root = np.diag([1.0, max(growth[1], 1e-300), *np.zeros(len(effects))])
        root[OWN:, OWN:] = np.linalg.cholesky(covariance)
        transform = np.zeros((1 + len(self.matrix.columns), len(root)))
        transform[[*range(OWN), *self._rows]] = root
        basis, level = Basis(self._centring, transform), float(self.y.mean())
        position = np.linalg.solve(root, [0.0, growth[0], *effects]).astype(np.float64)
        coefficients = basis.coefficients_at(position, level)
        return Solution(factorisation, basis, position, level, coefficients, sigma=1.0)

    def _series(self) -> Series:
        timing, periods = self.timing, self.timing.periods
        if self.rows < (needed := FEWEST_PERIODS + len(self._rows)):
            raise FitError(
                f"Too few rows: a forecast needs {needed} periods, and there are {self.rows}; "
                "add earlier ones, or choose fewer drivers."
            )
        first, gap = int(periods.min()), 0.0 if self.settings.gaps == "zero" else nan
        length = 1 + int(max(periods.max(), timing.last if gap == 0 else 0)) - first
        limits.check(length, limits.PERIODS, "periods", "check the earliest and latest dates")
        limits.check(len(self._rows), limits.DRIFTING_COLUMNS, "model columns", "use fewer drivers")
        y, drivers = np.full(length, gap), np.zeros((length, len(self._rows)))
        y[periods - first], drivers[periods - first] = self.y, self.drivers_of(self.matrix)
        may_multiply = timing.is_in_units and bool(np.nanmin(y) > 0)
        return Series(first, y, drivers, timing.seasons, may_multiply)

    def drivers_of(self, matrix: Matrix) -> Floats:
        """As the series has them: [row, driver]."""
        return self._centred_columns(matrix, self._rows).T

    def outlook(self, periods: Ints, matrix: Matrix) -> Outlook:
        return Outlook(self.candidates, periods, self.drivers_of(matrix))

    def within(self, periods: Ints, matrix: Matrix) -> Floats:
        """For periods that the series spans: from those before, with these drivers."""
        series = self._as_given.series
        changes = self.drivers_of(matrix) - series.drivers[periods - series.first]
        moves: Floats = changes @ self._as_given.driver_effects()[0]
        return self._one_step.take(periods - series.first) + moves

    @cached_property
    def _one_step(self) -> Floats:
        return self._as_given.one_step_ahead()

    @cached_property
    def _parts(self) -> tuple[Floats, Floats, float]:
        """The level now, the growth and each season, which add up to the next round's forecasts."""
        series, centring = self.candidates.series, self._centring
        length = series.seasons.length
        steps = np.arange(1, length + 2)
        cases, ones = np.eye(length + 1), np.ones((len(steps), 1))
        growth = (cases[-1] - cases[0]) / length
        flat = (cases - np.outer(steps, growth))[:-1]
        level = flat.mean(axis=0)
        multiples = np.array([level, growth, *(flat - level)[: length * (length > 1)]])
        latest = series.drivers[series.is_seen][-max(length, 12) :].mean(axis=0)
        outlook = Outlook(self.candidates, series.last + steps, ones * latest, hold_year=True)
        estimates, errors = outlook.combinations(multiples)
        # The level is for drivers of 0, so that their effects can be added to it.
        effects, covariance = self._as_given.driver_effects()
        amounts = latest + (centring.centre * centring.scale)[self._rows - 1]
        level_now = float(estimates[0])
        estimates[0] -= amounts @ effects
        errors[0] = np.sqrt(errors[0] ** 2 + amounts @ covariance @ amounts)
        return estimates, errors, level_now

    @property
    def own_terms(self) -> OwnTerms:
        timing, (estimates, errors, level) = self.timing, self._parts
        later = self.candidates.series.last + 1 + np.arange(len(estimates) - OWN)
        names = [f"Season: {name}" for name in np.take(timing.names(), timing.seasons.slots(later))]
        return OwnTerms(
            ["Level now", f"Growth per {timing.unit}", *names], estimates, errors, level
        )

    @property
    def findings(self) -> dict[str, str]:
        given, used = self._as_given.series, self.candidates.series
        pulled = np.flatnonzero((given.y != used.y) & given.is_seen) + given.first
        if not len(rows := self.timing.row_numbers[np.isin(self.timing.periods, pulled)]):
            return {}
        return {
            "one_offs": f"The forecast takes {count(len(rows), 'value')} to be one-off, and gives "
            f"{'it' if len(rows) == 1 else 'them'} less weight (rows: {listing(rows.tolist())})."
        }

    @property
    def unfinished(self) -> float:
        return self._shortfall

    def past_totals(self, steps: int) -> tuple[Ints, Floats]:
        fitted, series = self.candidates, self.candidates.series
        steps = min(steps, len(series.y) // 4 + 1, 30)
        responses = lasting(fitted.filter.settings, series.seasons.length, steps).T
        totals = past_errors(fitted, responses)[0].sum(axis=1)
        known = np.flatnonzero(~np.isnan(totals))
        return series.last - len(totals) + known, totals[known]

    @cached_property
    def linear_predictor(self) -> Floats:
        return self._one_step[self.timing.periods - self.candidates.series.first]
