"""What a drifting regression's candidates expect of later periods, and how sure they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.solvers.drift import Candidates
from regcore.solvers.drift_filter import lasting

_MOST_ORIGINS = 200
_DAMPING = 0.97  # of the slope, for each month or longer period, where the level drifts
_STEADY = 5  # a slope of this many standard deviations of the errors is not damped
_TAILS = 1.06  # real errors have longer tails than normal ones


def past_errors(fitted: Candidates, responses: Floats) -> Floats:
    """From each of the latest origins, as [candidate, origin, step]; NaN past the data."""
    steps, errors = responses.shape[1], fitted.even_errors
    length = errors.shape[1]
    first = max(min(fitted.series.seasons.length, length // 4), length - _MOST_ORIGINS)
    periods = np.arange(first, length)[:, None] + np.arange(steps)
    lags = np.arange(steps) - np.arange(steps)[:, None]
    spread_out: Floats = errors[:, np.minimum(periods, length - 1)] @ (
        responses[:, lags] * (lags >= 0)
    )
    is_seen = np.append(fitted.series.is_seen, False)[np.minimum(periods, length)]
    spread_out[:, ~is_seen] = np.nan
    return spread_out


def _variances(fitted: Candidates, responses: Floats) -> Floats:
    """Halfway between the fit's own, and what its recent errors several periods ahead have been."""
    squares = past_errors(fitted, responses) ** 2 / np.cumsum(responses**2, axis=1)[:, None]
    origins, steps = squares.shape[1:]
    count, size = int(fitted.series.is_seen.sum()), fitted.coefficients.shape[1]
    ages = np.arange(origins, 0, -1)[:, None] - np.arange(steps)
    shares = 0.5 ** (np.maximum(ages, 0) / (len(fitted.series.y) / 4)) * ~np.isnan(squares[0])
    seen = np.tensordot(np.nan_to_num(squares), shares / shares.sum(), 2)
    variances: Floats = np.sqrt(fitted.variances * seen * count / max(count - size / 2, count / 2))
    return variances


@dataclass(frozen=True, eq=False)
class Outlook:
    """Of some cases after the data, in any order. Arrays are [candidate, case]."""

    fitted: Candidates
    periods: Ints
    drivers: Floats  # [case, driver]
    hold_year: bool = False

    @cached_property
    def _steps(self) -> Ints:
        return self.periods - self.fitted.series.last - 1

    @cached_property
    def _horizon(self) -> int:
        """Over which errors are looked back on."""
        return min(max(8, 3 * self.fitted.series.seasons.length // 2), 18)

    @cached_property
    def _responses(self) -> Floats:
        length = max(int(self._steps.max()) + 1, self._horizon)
        return lasting(self.fitted.filter.settings, self.fitted.series.seasons.length, length).T

    @cached_property
    def _variances(self) -> Floats:
        return _variances(self.fitted, self._responses[:, : self._horizon])

    @cached_property
    def _news(self) -> Floats:
        """What the past does not predict of each column, as [candidate, case, column]."""
        fitted, series = self.fitted, self.fitted.series
        later = series.last + 1 + np.arange(int(self._steps.max()) + 1)
        nothing = np.zeros((len(later), 1))
        less = fitted.filter.take(slice(None)).run(
            nothing, nothing[:, 0] > 0, series.seasons.slots(later)
        )
        news = less[self._steps].transpose(1, 0, 2)
        columns = series.columns(self.periods, self.drivers, hold_year=self.hold_year)
        news[:, :, : columns.shape[1]] += columns
        news[:, :, columns.shape[1] - 1] -= self._damped
        return news

    @cached_property
    def _damped(self) -> Floats:
        """What damping takes from the slope's column."""
        month, steps = self.fitted.series.seasons.in_a_month, self._steps + 1
        rate = _DAMPING ** (1 / month)
        lost = (steps - rate * (1 - rate**steps) / (1 - rate)) / month
        fitted = self.fitted
        is_steady = fitted.coefficients[:, -1] ** 2 > _STEADY**2 * fitted.variances
        return np.outer((fitted.filter.settings[:, 0] > 0) & ~is_steady, lost)

    @cached_property
    def _doubts(self) -> Floats:
        """The slope may not fade after all."""
        return self._damped * self.fitted.coefficients[:, -1:] / 2

    @cached_property
    def _in_units(self) -> tuple[Floats, Floats]:
        fitted, size = self.fitted, self.fitted.coefficients.shape[1]
        carried = np.where(fitted.multiplies[:, None], self._news[:, :, -1], self._news[:, :, size])
        return fitted.to_units(np.matvec(self._news[:, :, :size], fitted.coefficients) - carried)

    @property
    def _gradients(self) -> Floats:
        return self._news[:, :, : self.fitted.coefficients.shape[1]]

    @cached_property
    def points(self) -> Floats:
        points: Floats = self.fitted.weights @ self._in_units[0]
        return points

    def bounds(self, critical: float) -> Floats:
        """The lower and the upper, of each case."""
        own = np.cumsum(self._responses**2, axis=1)[:, self._steps]
        shared = np.vecdot(self._gradients @ self.fitted.inverses, self._gradients)
        each, slopes = self._in_units
        spreads = np.sqrt(self._variances[:, None] * (own + shared) + self._doubts**2)
        return self._around(each, slopes * spreads, critical * _TAILS)

    def total(self, multiples: Floats, critical: float) -> Floats:
        """The bounds of a sum of the cases, each so many times. One period's error lasts."""
        each, slopes = self._in_units
        slopes, length = slopes * multiples, 2 * self._responses.shape[1]
        by_step = np.array([np.bincount(self._steps, row, length) for row in slopes])
        loads = np.fft.irfft(np.fft.rfft(by_step) * np.fft.rfft(self._responses, length).conj())
        gradients = np.vecmat(slopes, self._gradients)
        squares = np.sum(loads[:, : length // 2] ** 2, axis=1)
        squares += np.vecdot(np.matvec(self.fitted.inverses, gradients), gradients)
        spreads = np.sqrt(self._variances * squares + np.vecdot(slopes, self._doubts) ** 2)
        return self._around((each @ multiples)[:, None], spreads[:, None], critical * _TAILS)[:, 0]

    def combinations(self, multiples: Floats) -> tuple[Floats, Floats]:
        """For [sum, case]: the sums of the expectations, and their standard errors."""
        fitted, (each, slopes) = self.fitted, self._in_units
        sums, gradients = each @ multiples.T, multiples @ (self._gradients * slopes[:, :, None])
        within = fitted.variances[:, None] * np.vecdot(gradients @ fitted.inverses, gradients)
        mean = fitted.weights @ sums
        return mean, np.sqrt(fitted.weights @ (within + (sums - mean) ** 2))

    def _around(self, each: Floats, spreads: Floats, critical: float) -> Floats:
        """The candidates' own ranges, widened by how far they disagree."""
        weights, multiplies = self.fitted.weights, self.fitted.multiplies[:, None]
        centre = weights @ each
        apart = critical**2 * (weights @ (each - centre) ** 2)
        ends = []
        for side in (-1, 1):
            margin = side * critical * spreads
            # A square is skewed like the logarithm's range, but does not explode.
            ratio = np.maximum(1 + margin / np.where(multiplies, 2 * each + 1e-300, np.inf), 0)
            end = weights @ np.where(multiplies, each * ratio**2, each + margin)
            ends.append(centre + side * np.sqrt((end - centre) ** 2 + apart))
        return np.array(ends)
