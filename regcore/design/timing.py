"""What a timeline says of its seasons: how many periods make a round, and what they are called."""

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data import dates
from regcore.data.dataset import Kind
from regcore.design.time_columns import are_quarter_codes, learn_times, numbers_of, unit_of
from regcore.design.timeline import Timeline
from regcore.solvers.seasons import YEAR_DAYS, Seasons

_ROUNDS = {"year": 1, "quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}
_LONGEST_ROUND = 52
_WEEK_0_OF_2000 = 36_519  # its Monday, as a serial, in the average year
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def unit_of_time(timeline: Timeline) -> str:
    """By the clock, or else by the header."""
    if not timeline.clock or timeline.clock.unit != "period":
        return (timeline.clock and timeline.clock.unit) or "period"
    if are_quarter_codes(timeline.time[0].values):
        return "quarter"
    unit, numbers = unit_of(last := timeline.time[-1]), np.unique(numbers_of(last))
    return unit if unit in _ROUNDS and 1 in np.diff(numbers) else "period"


def seasons_of(timeline: Timeline, y: Floats) -> Seasons:
    """Every row must have its place."""
    periods, unit, serials = timeline.periods, unit_of_time(timeline), _serials(timeline)
    if serials is None or not np.ptp(periods):
        return Seasons(_ROUNDS.get(unit) or _evident_round(timeline, y))
    days = 7.0 if unit == "week" else float(np.ptp(serials) / np.ptp(periods))
    day_zero = float(np.median(serials - days * periods))
    if unit.endswith("day"):
        open_days = 7 if unit == "day" else min(round(7 / days), 6)
        return Seasons(open_days, days, day_zero, has_waves=bool(np.ptp(serials) > 400))
    length = round((1 if days < 1 else YEAR_DAYS) / days)
    return Seasons(length if 1 < length <= _LONGEST_ROUND else 1, days, day_zero)


def _serials(timeline: Timeline) -> Floats | None:
    if not timeline.time:
        return None
    to_times, is_dated = learn_times(timeline.time)
    if is_dated:
        return to_times(timeline.time)
    if list(map(unit_of, timeline.time)) != ["year", "week"]:
        return None
    years, weeks = map(numbers_of, timeline.time)
    return _WEEK_0_OF_2000 + (years - 2000) * YEAR_DAYS + 7 * weeks


def _evident_round(timeline: Timeline, y: Floats) -> int:
    """With no calendar: the usual round after which the steps repeat, if they clearly do."""
    steps = np.diff(y[timeline.order])[timeline.continues]
    steps = steps - steps.mean() if len(steps) else steps
    likeness = {
        length: float(steps[length:] @ steps[:-length] / (len(steps) - length) ** 0.5)
        for length in (4, 7, 12, 13, 52)
        if len(steps) >= 2 * length - 1
    }
    least = 2.5 * float(steps @ steps) / max(len(steps), 1)
    return max((n for n in likeness if likeness[n] > least), key=likeness.__getitem__, default=1)


def season_names(timeline: Timeline, seasons: Seasons) -> list[str]:
    """By slot, from the latest row that each has."""
    names = [f"{slot or seasons.length} of {seasons.length}" for slot in range(seasons.length)]
    rows: Ints = timeline.order[-2 * seasons.length :]
    unit, slots = unit_of_time(timeline), seasons.slots(timeline.periods[rows].astype(np.intp))
    for column in timeline.time[-1:] if seasons.length > 1 else ():
        for slot, value in zip(slots, column.values[rows], strict=True):
            if column.kind is Kind.DATE:
                names[slot] = _date_name(value, unit) or names[slot]
            elif len(timeline.time) > 1:
                names[slot] = f"{column.name} " * (column.kind is Kind.NUMBER) + column.label(value)
    return names


def _date_name(serial: float, unit: str) -> str:
    day = (dates.DAY_ZERO + np.timedelta64(int(serial), "D")).item()
    month = dates.MONTHS[day.month - 1]
    names = {
        "month": month,
        "quarter": f"Q{(day.month + 2) // 3}",
        "week": f"week of {day.day} {month}",
    }
    return _WEEKDAYS[day.weekday()] if unit.endswith("day") else names.get(unit, "")


def periods_in_a_year(seasons: Seasons) -> int:
    """Whole weeks, where the periods are days."""
    return 52 * seasons.length if 0.9 < seasons.days < 3 else seasons.length
