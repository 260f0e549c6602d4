"""Peaks that come back on the same dates each year, and which a smooth season would miss."""

from dataclasses import replace

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.dates import weekday_index
from regcore.solvers.seasons import Seasons, stands_out

_MOST_DATES = 12


def with_peaks(seasons: Seasons, periods: Ints, y: Floats) -> Seasons:
    """For one series."""
    if seasons.days == 7 and len(y) > 52:
        peaks = stands_out(y[np.argsort(periods)], 1)
        # A week may go by any of its days. From Friday on it is mostly the last; that settles ties.
        usual = 25 if weekday_index(np.array([seasons.day_zero]))[0] >= 4 else 26
        ways = (replace(seasons, new_week=usual + shift) for shift in (0, -1, 1, -2, 2, -3, 3))
        return max(ways, key=lambda each: _likeness(each.slots(np.sort(periods)), peaks))
    if seasons.days == 1 and seasons.has_waves and np.ptp(periods) < 2 * len(y):
        line = np.interp(
            np.arange(periods.min(), periods.max() + 1), np.sort(periods), y[np.argsort(periods)]
        )
        peaks, dates = stands_out(line, 7)[periods - periods.min()], seasons.dates_in_year(periods)
        signs = np.sign(peaks) * (np.abs(peaks) > 6 * np.median(np.abs(peaks)))
        years = np.bincount(dates)
        always = np.flatnonzero((np.abs(np.bincount(dates, signs)) >= 0.8 * years) & (years > 1))
        sizes = np.bincount(dates, np.abs(peaks))[always]
        return replace(seasons, peak_dates=tuple(always[np.argsort(-sizes)[:_MOST_DATES]].tolist()))
    return seasons


def _likeness(slots: Ints, peaks: Floats) -> float:
    sums = np.bincount(slots, peaks / (np.abs(peaks).max() or 1.0))
    return float(np.sum(sums**2 / np.maximum(np.bincount(slots), 1)))
