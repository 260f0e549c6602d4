"""Regression whose errors drift: many candidates, each weighed by how well it explains the series.

A candidate is a setting of the filter, a scale (the outcome or its logarithm), and how far the
slope and the seasons are shrunk. Once the columns are filtered, each is a small ridge regression.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats, Ints, deviation
from regcore.solvers.drift_filter import Filter, lasting, rebound, settings_for
from regcore.solvers.seasons import Seasons, stands_out

_SLOPE_SPREADS = np.array([0.01, 0.1, 0.5, 300])  # of their priors, in errors' standard deviations
_SEASON_SPREADS = np.array([0.1, 0.5, 2.0, 12.0])
_TILT = np.array([2, -1.5, -2, 0.5])  # log odds beforehand, that each part of a setting learns
_TEMPER = 0.5  # none of the candidates is true, so their evidence counts for less
_MOST_CANDIDATES = 40
_FIRST_ROUND = 800  # of the latest periods, on which all the settings are tried
_SPIKE = 3.0  # standard deviations
_FLAT = 1e-8  # the precision of a prior that says nothing


@dataclass(frozen=True, eq=False)
class Series:
    """Every period from the first that is seen to the last."""

    first: int
    y: Floats  # NaN in a gap
    drivers: Floats  # [period, driver], centred and scaled
    seasons: Seasons
    may_multiply: bool

    @cached_property
    def is_seen(self) -> Bools:
        return ~np.isnan(self.y)

    @property
    def last(self) -> int:
        return self.first + len(self.y) - 1

    @cached_property
    def scaling(self) -> tuple[float, float]:
        """A centre and a unit. About the geometric mean, the two scales' likelihoods compare."""
        y = self.y[self.is_seen]
        return float(np.exp(np.log(y).mean()) if self.may_multiply else y.mean()), deviation(
            y
        ) or 1.0

    def outcomes(self) -> Floats:
        """As [period, scale]."""
        (centre, unit), y = self.scaling, np.where(self.is_seen, self.y, self.scaling[0])
        scales = [y - centre, centre * np.log(y / centre)] if self.may_multiply else [y - centre]
        return np.column_stack([each / unit for each in scales])

    def columns(self, periods: Ints, drivers: Floats, *, hold_year: bool = False) -> Floats:
        """The intercept, the seasons, the drivers and the slope."""
        seasons = self.seasons
        yearly = seasons.yearly_columns(np.minimum(periods, self.last) if hold_year else periods)
        peaks = seasons.peak_columns(periods) * (not hold_year)
        parts = np.ones(len(periods)), seasons.round_columns(periods), yearly, peaks, drivers
        slope = (periods - (self.first + self.last) / 2) / seasons.in_a_month
        return np.column_stack([*parts, slope])

    def latest(self, length: int) -> Series:
        start = len(self.y) - length + int(self.is_seen[-length:].argmax())
        return replace(
            self, first=self.first + start, y=self.y[start:], drivers=self.drivers[start:]
        )


@dataclass(frozen=True, eq=False)
class Candidates:
    """The likeliest first. Each array's first index is the candidate's."""

    series: Series
    weights: Floats
    multiplies: Bools
    coefficients: Floats
    inverses: Floats  # the coefficients' covariance, over the errors' variance
    variances: Floats
    errors: Floats  # one period ahead; in a gap, the prediction below the series' centre
    spreads: Floats  # of those errors, which are larger at the start and after a gap
    filter: Filter

    @cached_property
    def even_errors(self) -> Floats:
        return self.errors * self.series.is_seen / self.spreads

    def to_units(self, values: Floats) -> tuple[Floats, Floats]:
        """From [candidate, period] on each one's scale; and the slope of that."""
        (centre, unit), multiplies = self.series.scaling, self.multiplies[:, None]
        if not multiplies.any():
            return centre + unit * values, np.full(values.shape, unit)
        ratios = np.exp(np.minimum(values * unit / centre, 30))
        return np.where(multiplies, centre * ratios, centre + unit * values), unit * np.where(
            multiplies, ratios, 1.0
        )

    def one_step_ahead(self) -> Floats:
        """Each period's prediction from those before it."""
        outcomes = self.series.outcomes().T[self.multiplies.astype(np.intp)]
        predicted: Floats = self.weights @ self.to_units(outcomes - self.errors)[0]
        return predicted

    def driver_effects(self) -> tuple[Floats, Floats]:
        """In units, at the outcome's average; and their covariance, in and among candidates."""
        series, (centre, unit) = self.series, self.series.scaling
        own = slice(-1 - series.drivers.shape[1], -1)
        units = unit * np.where(self.multiplies, np.nanmean(series.y) / (centre or 1.0), 1.0)
        each = self.coefficients[:, own] * units[:, None]
        gaps = each - (mean := self.weights @ each)
        within = np.tensordot(
            self.weights * self.variances * units**2, self.inverses[:, own, own], 1
        )
        return mean, within + gaps.T @ (gaps * self.weights[:, None])


def fit_drift(series: Series) -> Candidates:
    settings = settings_for(series.seasons.length)
    if (
        len(series.y) > _FIRST_ROUND
        and np.sum(series.is_seen[-_FIRST_ROUND:]) > 100 + series.drivers.shape[1]
    ):
        settings = _settings_of(_weighed(series.latest(_FIRST_ROUND), settings))
    return _weighed(series, settings)


def without_spikes(fitted: Candidates) -> Candidates:
    """Fitted again, with one-off values pulled in. Both the periods before and after tell them."""
    series, errors = fitted.series, fitted.even_errors[0]
    if np.mean(series.y == 0) > 0.1:  # every sale would be a spike
        return fitted
    pattern = rebound(
        fitted.filter.settings[:1],
        series.seasons.length,
        min(len(errors), 3 * series.seasons.length + 6),
    )[:, 0]
    sizes = np.sqrt(_along(series.is_seen * 1.0, pattern**2)) + 1e-300
    spikes = _along(errors, pattern) / sizes * series.is_seen
    limit = _SPIKE * 1.48 * np.median(np.abs(spikes[series.is_seen]))
    excess = (spikes - np.clip(spikes, -limit, limit)) / sizes
    excess[_recurring(series, np.flatnonzero(excess))] = 0.0
    if not excess.any():
        return fitted
    outcome = series.outcomes()[:, int(fitted.multiplies[0])]
    pulled = fitted.to_units(np.broadcast_to(outcome - excess, fitted.errors.shape))[0][0]
    y = np.where(excess, np.clip(pulled, np.nanmin(series.y), np.nanmax(series.y)), series.y)
    return _weighed(replace(series, y=y), _settings_of(fitted))


def _recurring(series: Series, some: Ints) -> Ints:
    """Those that stand out much as their season usually does."""
    if not len(some) or series.seasons.length < 12:
        return some[:0]
    seen = np.flatnonzero(series.is_seen)
    peaks, slots = stands_out(series.y[seen], 1), series.seasons.slots(seen + series.first)

    def recurs(at: int) -> bool:
        others = peaks[(slots == slots[at]) & (seen != seen[at])] * np.sign(peaks[at])
        return bool(len(others) and np.median(others) > abs(peaks[at]) / 2 > 0)

    return some[[*map(recurs, np.searchsorted(seen, some))]]


def last_shortfall(fitted: Candidates) -> float:
    """What the last period should have come to, if it seems not to be over; or else 0."""
    y, errors = fitted.series.y, fitted.even_errors[0][fitted.series.is_seen]
    if len(errors) < 8 or not np.nanmin(y) >= 0:
        return 0.0
    usual = max(5 * np.median(np.abs(errors)), 1.25 * np.abs(errors[-37:-1]).max())
    expected = float(fitted.one_step_ahead()[-1]) if -errors[-1] > usual else 0.0
    return expected if y[-1] < 0.75 * expected else 0.0


def _along(values: Floats, pattern: Floats) -> Floats:
    """For each period, the values from there on times the pattern."""
    return np.correlate(values, pattern, "full")[len(pattern) - 1 :]


def _settings_of(fitted: Candidates) -> Floats:
    return np.array(sorted(set(map(tuple, fitted.filter.settings.tolist()))))


def _weighed(series: Series, settings: Floats) -> Candidates:
    seasons, periods = series.seasons, np.arange(series.first, series.last + 1)
    columns = series.columns(periods, series.drivers)
    size, table = columns.shape[1], np.hstack([columns, series.outcomes()])
    filter = Filter(settings, seasons.length, table.shape[1])
    errors, spreads = (
        filter.run(table, series.is_seen, seasons.slots(periods)),
        _spreads(series, settings),
    )
    odd = np.flatnonzero(~series.is_seen | (spreads != 1).any(axis=1))
    kept = errors[odd].copy()
    errors[odd] *= (series.is_seen[odd, None] / spreads[odd])[:, :, None]
    products = errors.transpose(1, 2, 0) @ errors.transpose(1, 0, 2)
    errors[odd] = kept

    free = 1 + series.drivers.shape[1]
    spare, shrunk = int(series.is_seen.sum()) - free, size - free - 1
    priors = np.full((len(_SEASON_SPREADS) if shrunk else 1, table.shape[1]), _FLAT)
    priors[:, 1 : 1 + shrunk] = _SEASON_SPREADS[: len(priors), None] ** -2
    penalised = products[:, None] + priors[:, None] * np.eye(table.shape[1])
    evidence, squares = _evidence(np.linalg.cholesky(penalised), size, spare)
    evidence += np.log(priors[:, 1 : 1 + shrunk]).sum(axis=1)[:, None, None] / 2
    evidence -= np.log(spreads[odd][series.is_seen[odd]]).sum(axis=0)[:, None, None, None]
    odds = _TEMPER * evidence + ((settings > 0) @ _TILT)[:, None, None, None]

    best = np.argsort(-odds, axis=None, kind="stable")[:_MOST_CANDIDATES]
    setting, season_prior, slope_prior, scale = place = np.unravel_index(best, odds.shape)
    weights = np.exp(odds[place] - odds.max())
    normal = penalised[setting, season_prior, :size, :size]
    normal[:, -1, -1] += _SLOPE_SPREADS[slope_prior] ** -2
    inverses = np.linalg.inv(normal)
    coefficients = np.matvec(inverses, products[setting, size + scale, :size])
    multiples = np.hstack([-coefficients, np.eye(table.shape[1] - size)[scale]])
    own_errors = np.array(
        [errors[:, at] @ each for at, each in zip(setting, multiples, strict=True)]
    )
    return Candidates(
        series,
        weights / weights.sum(),
        scale == 1,
        coefficients,
        inverses,
        squares[place] / spare,
        own_errors,
        spreads.T[setting],
        filter.take(setting),
    )


def _spreads(series: Series, settings: Floats) -> Floats:
    """Of each period's error, as [period, setting]."""
    periods = np.arange(len(series.y))
    waited = periods - np.r_[-1, np.maximum.accumulate(periods * series.is_seen)[:-1]] - 1
    if not waited.any():
        spreads = np.ones((len(periods), len(settings)))
    else:
        responses = lasting(settings, series.seasons.length, int(waited.max()) + 1)
        spreads = np.sqrt(np.cumsum(responses**2, axis=0))[waited]
    spreads[0] = (1 - settings[:, 3] ** 2) ** -0.5
    return spreads


def _evidence(lower: Floats, size: int, spare: int) -> tuple[Floats, Floats]:
    """The restricted likelihood and the squares left, by setting, the two priors and scale.

    The slope is the last column, so its prior changes only the last step of the factorisation.
    """
    diagonal = np.diagonal(lower, axis1=-2, axis2=-1)[..., :size]
    told = diagonal[..., -1, None] ** 2 * _SLOPE_SPREADS**2 + 1
    left = np.sum(lower[..., size:, size:] ** 2, axis=-1)
    squares = left[..., None, :] + lower[..., None, size:, size - 1] ** 2 / told[..., None]
    volume = 2 * np.log(diagonal[..., :-1]).sum(axis=-1, keepdims=True) + np.log(told)
    return -(volume[..., None] + spare * np.log(squares)) / 2, squares
