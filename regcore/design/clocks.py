"""Counts times in periods, so that one period earlier is 1 less, whatever the calendar does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.data import dates
from regcore.data.dataset import Column
from regcore.design.time_columns import Times, learn_times

_EVEN_SHARE = 1 / 3  # of the gaps between times, which must be a single step
_STRAY_SHARE = 0.1  # of the times, which may lie between periods

type Scale = Callable[[Floats], Floats]
_AS_THEY_ARE: tuple[str, Scale] = "period", np.asarray


@dataclass(frozen=True, eq=False)
class Clock:
    read: Times  # NaN for a time that is blank, or between periods
    unit: str  # such as "month"; empty if the times are uneven, and periods only their order


def learn_clock(columns: Sequence[Column], among: Floats) -> Clock | None:
    """`among` is 0 for the rows that count, and NaN for others. None if they tell no time."""
    to_times, is_dated = learn_times(columns)
    times = to_times(columns) + among
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 2:
        return None
    if is_dated and is_in_weeks_of_months(distinct):
        return Clock(lambda some: _ranks(distinct)(to_times(some)), "month")
    best, unit, to_periods = _EVEN_SHARE, "", _ranks(distinct)
    for name, scale in _date_scales(distinct) if is_dated else [_AS_THEY_ARE]:
        for share, step, counting in _even_steps(scale, distinct):
            if share > best:
                best, unit, to_periods = share, _unit(name, step), counting
        if best == 1:
            break
    return Clock(lambda some: to_periods(to_times(some)), unit)


def is_in_weeks_of_months(days: Floats) -> bool:
    """As a retail calendar's months of 4, 4 and 5 weeks are."""
    gaps = np.diff(days)
    return len(gaps) > 2 and bool(
        np.isin(gaps, (28, 35, 42)).all() and 0.2 < np.mean(gaps > 28) < 0.5
    )


def _unit(name: str, step: float) -> str:
    longer = {("month", 3): "quarter", ("month", 12): "year"}
    return name if step == 1 else longer.get((name, round(step)), "period")


def _months(days: Floats) -> Floats:
    return dates.months_since_1970(np.nan_to_num(days)) + 0 * days


def _date_scales(distinct: Floats) -> Iterator[tuple[str, Scale]]:
    """The longest first. Days of the week that hardly occur, such as weekends, are no gaps."""
    yield "month", _months
    weekdays = np.bincount(dates.weekday_index(distinct), minlength=7)
    # Each week is centred on the usual day, so that a date that a holiday moved stays in it.
    yield "week", lambda days: (np.floor(days) + 1 - int(weekdays.argmax())) // 7

    def day_of_month(days: Floats) -> Floats:
        starts = dates.months_since_1970(np.nan_to_num(days)).astype("M8[M]")
        return days - dates.serials_from_datetimes(starts)

    middle = (day_of_month(distinct).min() + day_of_month(distinct).max()) / 2
    yield "half month", lambda days: 2 * _months(days) + (day_of_month(days) > middle)
    is_open = (weekdays > weekdays.max() / 5) | (np.ptp(distinct) < 7)
    places = np.where(is_open, np.cumsum(is_open), nan)

    def open_days(days: Floats) -> Floats:
        weeks, weekday = np.divmod(np.floor(days) - 2, 7)
        counts: Floats = weeks * is_open.sum() + places[np.nan_to_num(weekday).astype(np.intp)]
        return counts

    yield ("day" if is_open.all() else "working day"), open_days
    yield _AS_THEY_ARE


def _even_steps(scale: Scale, distinct: Floats) -> Iterator[tuple[float, float, Scale]]:
    """For the least gap and the usual one: the share of gaps like it, its size, and its count."""
    marks = scale(distinct)
    marks = marks[~np.isnan(marks)]
    gaps = np.diff(marks)
    if not (len(gaps) and gaps.min() > 1e-9 * (marks[-1] - marks[0])):
        return
    for rough in dict.fromkeys([gaps.min(), np.quantile(gaps, 0.5, method="lower")]):
        is_step = np.abs(gaps / rough - 1) < 0.1
        step = float(gaps[is_step].mean())  # which rounding, as in 2001.083, does not bias
        counting = _counting(scale, marks[is_step.argmax()], step)
        if np.isnan(counting(distinct)).mean() <= _STRAY_SHARE:
            share = float(is_step.sum() / (len(distinct) - 1))
            yield share, step, counting
            if share > _EVEN_SHARE:
                return


def _counting(scale: Scale, origin: float, step: float) -> Scale:
    def to_periods(times: Floats) -> Floats:
        periods = (scale(times) - origin) / step
        whole: Floats = np.rint(periods)
        whole[np.abs(periods - whole) >= 0.1] = nan
        return whole

    return to_periods


def _ranks(distinct: Floats) -> Scale:
    def to_periods(times: Floats) -> Floats:
        later = np.unique(times[times > distinct[-1]])
        ranks: Floats = np.searchsorted(np.concatenate([distinct, later]), times) + 0 * times
        return ranks

    return to_periods
