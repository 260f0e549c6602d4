"""What sales would have been anyway, integrated out of a regression over time.

Errors that come in runs, and a level that wanders, are both uncorrelated between the terms of a
cosine transform. So each kind of baseline is a set of weights, and the cost is linear in length.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.seasons import Seasons

# How much of an error carries on, and the variance of the level's steps beside the errors' own.
_NOISES = (*product((0, 0.3, 0.55, 0.75), (0, 0.01, 0.1)), (0.9, 0), (0, 1))
# Likewise the variance of the smooth year, and of each season's own departure from that.
_SEASONS = ((0.03, 0), (3, 0), (40, 0), (3, 0.5), (20, 5))
_FREE = 1e6  # the variance of what has no prior


class Evidence(NamedTuple):
    """Of some columns, under each kind of baseline, for errors of variance 1."""

    products: Floats  # [kind, column, column]
    log_determinants: Floats
    df: float


def evidence(columns: Floats, series: Ints, periods: Ints, seasons: Seasons) -> list[Evidence]:
    """From [column, row], with the outcome last: that of the series' average, then of the rest.

    Series share their shocks, so their average has errors of its own kind and size.
    """
    times, places = np.unique(periods, return_inverse=True)
    is_seen = np.zeros((series.max() + 1, len(times)), bool)
    is_seen[series, places] = True
    values = np.zeros((len(columns), *is_seen.shape))
    values[:, series, places] = columns
    smooth, rough = seasons.smooth_columns(times), seasons.slot_columns(times)
    if len(is_seen) == 1:
        return [_integrated(values, smooth, rough, len(times) - 1)]

    weights = is_seen * _precisions(values[-1], is_seen)[:, None]
    average, departures = _two_ways(values, weights)
    own_trend = np.c_[smooth, _FREE**0.5 * (times - times.mean()) / np.ptp(times)]
    found = [_integrated(average[:, None], smooth, rough, len(times) - 1)]
    if (df := len(series) - len(times) - len(is_seen) + 1) > 2:
        found.append(_integrated(departures * np.sqrt(weights), own_trend, rough, df))
    return found


def _two_ways(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each period's average over the series, and what that and their own levels leave."""
    of_series, of_periods = (weights / weights.sum(axis=axis, keepdims=True) for axis in (0, 1))
    plain, own = np.vecdot(values, of_series, axis=-2), np.vecdot(values, of_periods)
    average = plain
    for _ in range(1 if weights.all() else 30):
        levels = own - average @ of_periods.T
        average = plain - levels @ of_series
    return average, values - average[:, None] - levels[..., None]


def _precisions(y: Floats, is_seen: Bools) -> Floats:
    """A series counts for less, the more it jumps about beside the others."""
    steps = np.diff(_two_ways(y[None], is_seen + 0.0)[1][0])
    is_step = is_seen[:, 1:] * is_seen[:, :-1]
    squares, counts = np.sum(is_step * steps**2, axis=1), is_step.sum(axis=1)
    usual = np.median(squares / np.maximum(counts, 1)) or 1.0
    precisions: Floats = (counts + 20) / (squares / usual + 20)
    return precisions


def _integrated(values: Floats, smooth: Floats, rough: Floats, df: float) -> Evidence:
    """`values` are [column, series, period], and the seasons' columns [period, column]."""
    periods = values.shape[-1]
    terms, waves = np.array([*map(_cosine_terms, values)]), _cosine_terms(np.c_[smooth, rough].T)
    bends = 2 - 2 * np.cos(np.pi * np.arange(1, periods) / periods)
    products, determinants = [], []
    for done, (echo, steps) in enumerate(_NOISES):
        progress.report("Fitting the baseline", done / len(_NOISES))
        spreads = np.sqrt((1 - echo**2) / ((1 - echo) ** 2 + echo * bends) + steps / bends)
        for kind, determinant in _less_seasons(terms / spreads, waves / spreads, smooth.shape[1]):
            products.append(kind)
            determinants.append(determinant + 2 * np.log(spreads).sum())
    return Evidence(np.array(products), np.array(determinants) * df / (periods - 1), df)


def _less_seasons(terms: Floats, waves: Floats, smooth: int) -> Iterator[tuple[Floats, float]]:
    """The cross products that each size of season leaves, with the logarithm of a determinant."""
    flat, rows = terms.reshape(len(terms), -1), terms.reshape(-1, terms.shape[-1])
    whole, own, shared = flat @ flat.T, waves @ waves.T, rows @ waves.T
    for of_year, of_slots in _SEASONS if len(waves) else [(1, 0)]:
        variances = np.repeat([of_year, of_slots], [smooth, (len(waves) - smooth) * (of_slots > 0)])
        size = len(variances)
        root = np.linalg.cholesky(own[:size, :size] + np.diag(1 / variances))
        taken = (shared[:, :size] @ np.linalg.inv(root).T).reshape(len(terms), -1)
        yield whole - taken @ taken.T, float(np.log(root.diagonal() ** 2 * variances).sum())


def _cosine_terms(values: Floats) -> Floats:
    """Orthonormal, along the last axis. The first is left out, and with it the level."""
    periods = values.shape[-1]
    spectrum = np.fft.rfft(values, 2 * periods)[..., 1:periods]
    turn = np.exp(-0.5j * np.pi * np.arange(1, periods) / periods) * (2 / periods) ** 0.5
    terms: Floats = (spectrum * turn).real
    return terms
