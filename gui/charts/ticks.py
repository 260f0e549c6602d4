"""Where an axis is marked, and with what."""

import math

import numpy as np

from regcore.data import dates
from regcore.results.charts.chart import Axis, Scale
from regcore.steps import step_from

Span = tuple[float, float]
Ticks = list[tuple[float, str]]

_DAYS_PER_MONTH = 365.25 / 12


def ticks(axis: Axis, span: Span, most: int) -> Ticks:
    low, high = span
    most = max(most, 3)
    if axis.scale is Scale.CATEGORY:
        inside = range(max(0, math.ceil(low)), min(len(axis.categories), math.floor(high) + 1))
        return [(at, axis.categories[at]) for at in inside[:: math.ceil(len(inside) / most) or 1]]
    most = min(most, 10)
    if axis.scale is Scale.DATE and high - low > 2 * _DAYS_PER_MONTH:
        return _month_ticks(span, most)
    step = step_from((high - low) / most)
    if math.floor(high / step) <= math.ceil(low / step):  # a lone mark gives no scale
        step = step_from(step / 2.6)
    if axis.scale is Scale.DATE or (axis.scale is Scale.LOG and high - low > 2):
        step = math.ceil(step)
    places = [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    if axis.scale in (Scale.DATE, Scale.LOG):
        return [(at, axis.text(at)) for at in places]
    factor, unit = (100, "%") if axis.scale is Scale.SHARE else (1, "")
    return [(at, _number(at * factor, step * factor, span) + unit) for at in places]


def _number(value: float, step: float, span: Span) -> str:
    """With just the digits that tell neighbouring ticks apart."""
    magnitude = math.floor(math.log10(step) + 1e-9)
    if not value:
        return "0"
    if not -7 < magnitude < 12:
        digits = math.floor(math.log10(max(map(abs, span)))) - magnitude
        return f"{value:.{max(0, digits)}e}"
    if magnitude >= 6:
        return f"{value / 1e6:,.0f}M"
    return f"{value:,.{max(0, -magnitude)}f}"


def _month_ticks(span: Span, most: int) -> Ticks:
    months = (span[1] - span[0]) / _DAYS_PER_MONTH / most
    step = next((n for n in (1, 2, 3, 6) if n >= months), 12 * math.ceil(step_from(months / 12)))
    first, last = (
        int((dates.DAY_ZERO + np.timedelta64(int(day), "D")).astype("M8[M]").astype(int))
        for day in span
    )
    marks = []
    for index in range(first - first % step, last + 1, step):
        year, month = divmod(index, 12)
        at = float((np.datetime64(index, "M") - dates.DAY_ZERO).astype(int))
        marks.append((at, f"{dates.MONTHS[month]} " * (step < 12) + str(1970 + year)))
    return [(at, text) for at, text in marks if span[0] <= at <= span[1]]
