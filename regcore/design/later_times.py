"""The dates, or years and months, of periods that the data does not reach."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from regcore.arrays import Array, Floats, places_among
from regcore.data import dates
from regcore.data.dataset import Column, Kind
from regcore.design.clocks import is_in_weeks_of_months
from regcore.design.time_columns import IN_A_YEAR, unit_of
from regcore.design.timeline import Timeline

_LAST_DAY = 2_958_465  # 31 December 9999


def later_times(timeline: Timeline, periods: Floats) -> list[Floats]:
    """For each column of time; NaN if there is no telling how it goes on.

    Each way of going on is tried, until the timeline's own clock reads it as these periods.
    """
    if timeline.clock:
        latest = int(np.nanargmax(timeline.periods * (timeline.periods < periods.min())))
        count = int(periods.max() - timeline.periods[latest])
        for tried in _ways_on(timeline.time, latest, count):
            columns = [
                c.derived(c.name, values) for c, values in zip(timeline.time, tried, strict=True)
            ]
            known, first = np.unique(
                timeline.clock.read(columns) - timeline.origin, return_index=True
            )
            if (places := places_among(periods, known)).max() < len(known):
                return [values[first[places]] for values in tried]
    return [np.full(len(periods), np.nan) for _ in timeline.time]


def _ways_on(time: Sequence[Column], latest: int, count: int) -> Iterator[list[Floats]]:
    outer, *inner = time
    last, steps = outer.values[latest], np.arange(1.0, count + 1)
    distinct = np.unique(outer.values[~np.isnan(outer.values)])
    if outer.kind is Kind.TEXT:
        return
    if inner:
        rounds = list(map(_round_of, inner))
        length = 2 + count // int(np.prod([len(each) for each in rounds]))
        yield list(np.array([*product(last + np.arange(length + 1), *rounds)]).T)
        return
    gap = float(np.quantile(np.diff(distinct), 0.5, method="lower"))
    if outer.kind is Kind.DATE and last + gap * count > _LAST_DAY:
        return
    past = distinct[distinct <= last]
    if outer.kind is Kind.DATE and is_in_weeks_of_months(past):
        yield [last + np.cumsum(np.resize(np.diff(past)[-3:].clip(28, 35), count))]
    if outer.kind is Kind.DATE and 13 <= gap <= 17 and np.ptp(np.diff(distinct)) and len(past) > 1:
        halves = [_months_on(past[:end][::-2][::-1], steps) for end in (-1, len(past))]
        yield [np.ravel(halves, "F")]
    if outer.kind is Kind.DATE and (months := round(gap / 30.44)) and abs(gap / months - 30) < 3:
        yield [_months_on(past, steps * months)]
    if outer.kind is Kind.NUMBER:  # codes such as 202612 and 20264
        for base in (base for base in (100, 10) if 1_900 * base < last < 2_100 * base):
            years = last // base + np.arange(count + 1)
            yield [np.add.outer(years * base, np.unique(distinct % base)).ravel()]
    yield [last + gap * steps]
    yield [last + np.arange(1.0, 2 * (gap + 1) * (count + 3))] if gap < 40 else [steps * np.nan]


def _round_of(column: Column) -> Floats:
    length = IN_A_YEAR.get(unit_of(column)) if column.kind is Kind.NUMBER else None
    return (
        np.arange(1.0, length + 1) if length else np.unique(column.values[~np.isnan(column.values)])
    )


def _months_on(past: Floats, months: Floats) -> Floats:
    """On the same day of the month, or on its last if the past ones are."""

    def starts(counts: Array) -> Floats:
        return dates.serials_from_datetimes(counts.astype(np.int64).astype("M8[M]"))

    own = dates.months_since_1970(past[-3:])
    is_at_end = (past[-3:] + 1 >= starts(own + 1)).all()
    day = 31 if is_at_end else (past[-3:] - starts(own)).max()
    return np.minimum(starts(own[-1] + months) + day, starts(own[-1] + months + 1) - 1)
