"""Counts times in periods, so that one period earlier is 1 less, whatever the calendar does."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.data import dates
from regcore.data.columns import as_dates, as_months
from regcore.data.dataset import Column, Kind
from regcore.wording import name_key

# The headers of columns that count time, the largest first, with how many make a year.
COUNTERS = {
    "year": 0, "quarter": 4, "month": 12, "week": 52, "day": 0, "period": 0, "time": 0, "t": 0
}  # fmt: skip
_NUMBERED = re.compile(r"\D*(\d{1,4})")
_EVEN_SHARE = 1 / 3  # of the gaps between times, which must be a single step

Scale = Callable[[Floats], Floats]
_AS_THEY_ARE: tuple[str, Scale] = "period", np.asarray


@dataclass(frozen=True, eq=False)
class Clock:
    read: Callable[[Sequence[Column]], Floats]  # NaN for a time that is blank, or between periods
    unit: str  # such as "month"; empty if the times are uneven, and periods only their order


def learn_clock(columns: Sequence[Column], among: Floats) -> Clock | None:
    """`among` is 0 for the rows that count, and NaN for others. None if they tell no time."""
    to_times, is_dated = _learn_times(columns)
    times = to_times(columns) + among
    distinct = np.unique(times[~np.isnan(times)])
    if len(distinct) < 2:
        return None
    best, unit, to_periods = _EVEN_SHARE, "", _ranks(distinct)
    for name, scale in _date_scales(distinct) if is_dated else [_AS_THEY_ARE]:
        share, step, counting = _even_steps(scale, distinct)
        if share > best:
            best, unit, to_periods = share, _unit(name, step), counting
        if best == 1:
            break
    return Clock(lambda some: to_periods(to_times(some)), unit)


def _unit(name: str, step: float) -> str:
    longer = {("month", 3): "quarter", ("month", 12): "year"}
    return name if step == 1 else longer.get((name, round(step)), "period")


def _numbers(column: Column) -> Floats:
    """Also from the names of months, and from labels such as Q3."""
    if column.kind is not Kind.TEXT:
        return column.values
    if (months := as_months(column)).levels == dates.MONTHS:
        return months.values + 1
    matches = map(_NUMBERED.fullmatch, column.levels)
    numbers = np.array([*(float(match[1]) if match else nan for match in matches), nan])
    return numbers[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _learn_times(columns: Sequence[Column]) -> tuple[Callable[[Sequence[Column]], Floats], bool]:
    """One number for each row's time, and whether that is a date's serial."""
    keys = [name_key(column.name) for column in columns]
    if len(columns) == 1:
        if as_dates(columns[0]).kind is Kind.DATE and _is_date_or_code(columns[0]):
            periods = as_dates(columns[0]).periods
            return lambda some: _serials(some[0], periods), True
        return lambda some: _numbers(some[0]), False
    if keys[-2:] == ["month", "day"]:
        return _calendar_days, True
    *outer, inner = numbers = [_numbers(column) for column in columns]
    if _runs_on(outer, inner, COUNTERS.get(keys[-1], 0)):
        return lambda some: _numbers(some[-1]), False
    sizes = [
        COUNTERS.get(key) or np.fmax.reduce(values) - np.fmin.reduce(values) + 1
        for key, values in zip(keys, numbers, strict=True)
    ]
    # A year with one more, such as a 53rd week, puts all the later ones on by one.
    long_years = np.unique(numbers[-2][inner > (COUNTERS.get(keys[-1]) or np.inf)])

    def to_times(some: Sequence[Column]) -> Floats:
        times = np.zeros(len(some[0].values))
        for column, size in zip(some, sizes, strict=True):
            times = times * size + _numbers(column)
        return times + np.searchsorted(long_years, _numbers(some[-2]))

    return to_times, False


def _is_date_or_code(column: Column) -> bool:
    """A count that happens to lie among dates' serials is a count, unlike 202401."""
    return column.kind is Kind.DATE or not np.array_equal(
        as_dates(column).values, column.values, equal_nan=True
    )


def _serials(column: Column, periods: int) -> Floats:
    if column.kind is Kind.DATE:
        return column.values
    return dates.serials_from_numbers(_numbers(column), periods)


def _calendar_days(columns: Sequence[Column]) -> Floats:
    *years, months, days = map(_numbers, columns)
    return dates.serials_from_numbers((years[0] if years else 2001) * 10_000 + months * 100 + days)


def _runs_on(outer: list[Floats], inner: Floats, in_a_year: int) -> bool:
    """As periods 1 to 36 do beside their years, and months 1 to 12 do not."""
    ordered = inner[np.lexsort([inner, *outer[::-1]])]
    goes_past_a_year = np.fmax.reduce(inner) > in_a_year + 1
    return bool(goes_past_a_year and (np.diff(ordered[~np.isnan(ordered)]) >= 0).all())


def _date_scales(distinct: Floats) -> Iterator[tuple[str, Scale]]:
    """The longest first. Days of the week that never occur, such as weekends, are no gaps."""
    yield "month", lambda days: dates.months_since_1970(np.nan_to_num(days)) + 0 * days
    yield "week", lambda days: (np.floor(days) - 2) // 7
    is_open = np.isin(np.arange(7), dates.weekday_index(distinct)) | (np.ptp(distinct) < 7)
    places = np.where(is_open, np.cumsum(is_open), nan)

    def open_days(days: Floats) -> Floats:
        weeks, weekdays = np.divmod(np.floor(days) - 2, 7)
        counts: Floats = weeks * is_open.sum() + places[np.nan_to_num(weekdays).astype(np.intp)]
        return counts

    yield ("day" if is_open.all() else "working day"), open_days
    yield _AS_THEY_ARE


def _even_steps(scale: Scale, distinct: Floats) -> tuple[float, float, Scale]:
    """The share of gaps that are one step, that step, and what counts times in such steps."""
    marks = scale(distinct)
    gaps = np.diff(marks)
    if not gaps.min() > 1e-9 * (marks[-1] - marks[0]):
        return 0.0, nan, scale
    counts = np.rint(gaps / gaps.min())
    first, step = marks[0], float((marks[-1] - marks[0]) / counts.sum())

    def to_periods(times: Floats) -> Floats:
        periods = (scale(times) - first) / step
        whole: Floats = np.rint(periods)
        whole[np.abs(periods - whole) >= 0.1] = nan
        return whole

    is_even = not np.isnan(to_periods(distinct)).any()
    return float(np.mean(counts == 1)) if is_even else 0.0, step, to_periods


def _ranks(distinct: Floats) -> Scale:
    def to_periods(times: Floats) -> Floats:
        later = np.unique(times[times > distinct[-1]])
        ranks: Floats = np.searchsorted(np.concatenate([distinct, later]), times) + 0 * times
        return ranks

    return to_periods
