"""Reads a column of dates, deciding the order of day and month once for all cells."""

import datetime as dt
import re
from math import nan

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data import dates
from regcore.data.columns.cells import Cells
from regcore.data.dataset import Column, Kind
from regcore.data.dates import DateOrder, DateText
from regcore.data.grid import (
    DATE,
    NUMBER,
    Reading,
)

_SHORT_DATE = re.compile(r" *\d\d[-/.]\d\d[-/.]\d\d\b")
_MONTH_AND_NUMBER = re.compile(r" *[^\W\d]+\.?-\d\d *")
_YEAR_AND_PERIOD = re.compile(r" *(\d{4})(?:[-/ ]?[pP]|[-/])(\d\d?) *")
_BIRTH = re.compile(r"birth|born|\bd\.?o\.?b\b|geb(?:urt|oren|oorte)|naissance|nacim|nasci", re.I)
_YEAR_1955, _YEAR_2045, _CENTURY = 20_090, 52_963, 36_525  # in days


def read_dates(cells: Cells, asked: DateOrder | None, like: Column | None) -> Column:
    values, periods = np.where(cells.kinds == DATE, cells.values, nan), like.periods if like else 12
    if (is_number := cells.kinds == NUMBER).any():
        values[is_number] = dates.serials_from_numbers(cells.values[is_number], periods)
    if not cells.is_text.any():
        return Column(cells.name, cells.number, Kind.DATE, values)
    if codes := _thirteen_periods(cells, like):
        values = cells.spread(dates.serials_from_numbers(np.array(codes), 13).tolist(), values)
        return Column(cells.name, cells.number, Kind.DATE, values, periods=13)
    texts = _date_texts(cells.readings, periods)
    dmy = cells.spread([text.dmy if text else nan for text in texts], values.copy())
    mdy = cells.spread([text.mdy if text else nan for text in texts], values)
    only_dmy, only_mdy = np.isnan(mdy) & ~np.isnan(dmy), np.isnan(dmy) & ~np.isnan(mdy)
    order: DateOrder | None = asked or (like.date_order if like else None)
    if not asked and only_dmy.any() != only_mdy.any():
        order = "dmy" if only_dmy.any() else "mdy"
    elif not (order or only_mdy.any()) and {t.has_dots for t in texts if t and t.is_ambiguous} == {
        True
    }:
        order = "dmy"  # those who write dots put the day first
    refusal, ambiguous = "", np.abs(dmy - mdy) > 0
    if order is None and (ambiguous.any() or only_dmy.any()):
        refusal = (
            f'The dates in "{cells.name}" could have the day or the month first '
            f"({cells.quote(ambiguous if ambiguous.any() else only_dmy)}); "
            "say which with the option dates=dmy or dates=mdy."
        )
    elif not asked and not ambiguous.any() and _is_half_converted(cells, only_dmy | only_mdy):
        refusal = (
            f'In "{cells.name}" only the days after the 12th are text '
            f"({cells.quote(only_dmy | only_mdy)}), a sign that Excel swapped day and month in the "
            "others; import the dates again, or accept them with the option dates=dmy or dates=mdy."
        )
    values = mdy if order == "mdy" else dmy
    if not (asked or like) and _may_start_with_year(cells, values):
        refusal = (
            f'The dates in "{cells.name}" may have the year first '
            f"({cells.quote(cells.is_text & ~np.isnan(values))}); write the years with four "
            "digits, or if the year is last, say so with the option dates=dmy or dates=mdy."
        )
    if _may_be_days_with_no_year(cells, values):
        refusal = (
            f'The dates in "{cells.name}" seem to be days with no year '
            f"({cells.quote(cells.is_text & ~np.isnan(values))}); write each with a year of four "
            "digits."
        )
    values = _in_their_century(cells, values, like)
    problems = () if cells.grid.is_text_file else cells.stored_as_text(values)
    return Column(cells.name, cells.number, Kind.DATE, values, (), problems, refusal, None, order)


def _thirteen_periods(cells: Cells, like: Column | None) -> list[float]:
    """Each text as digits, such as 202113 for 2021-P13, if the year has thirteen periods."""
    if not any(map(_YEAR_AND_PERIOD.fullmatch, cells.texts[:3])):
        return []
    matches = map(_YEAR_AND_PERIOD.fullmatch, cells.texts)
    codes = [100.0 * int(match[1]) + int(match[2]) if match else nan for match in matches]
    has_all = {code % 100 for code in codes if code == code} == set(range(1, 14))
    return codes if (like.periods == 13 if like else has_all) else []


def _date_texts(readings: list[Reading], periods: int) -> list[DateText | None]:
    """01.2027 means the same as text as it does as a number."""
    texts = [reading.date for reading in readings]
    bare = {at: n.point for at, r in enumerate(readings) if (n := r.numeral) and not n.unit}
    serials = dates.serials_from_numbers(np.array(list(bare.values()), np.float64), periods)
    for at, serial in zip(bare, serials.tolist(), strict=True):
        texts[at] = DateText(serial, serial, has_dots=False)
    return texts


def _may_start_with_year(cells: Cells, serials: Floats) -> bool:
    """Read day first, 24-01-01 to 24-01-31 would be one day of the month in 31 years."""
    texts = (text for text, read in zip(cells.texts, cells.readings, strict=True) if read.date)
    if not _SHORT_DATE.match(next(texts, "")):
        return False
    read = [dates.to_datetime(serial) for serial in np.unique(np.floor(serials[serials > 0]))]
    years, days = {day.year for day in read}, {day.day for day in read}
    return len(years) > max(12, 2 * len(days)) and min(years) > 2000 and max(years) <= 2031


def _may_be_days_with_no_year(cells: Cells, serials: Floats) -> bool:
    """Jan-01, Jan-02 step more evenly as days than as the Januaries of 2001 and 2002."""
    texts = (text for text, read in zip(cells.texts, cells.readings, strict=True) if read.date)
    if not _MONTH_AND_NUMBER.fullmatch(next(texts, "")):
        return False
    months = dates.months_since_1970(serials[~np.isnan(serials)])
    days = months // 12 - 30  # the years, counted from 2000
    if not 1 <= days.min() <= days.max() <= 31:
        return False

    def path(steps: Ints) -> float:
        """How far the rows travel, in their smallest step."""
        return float(steps.sum() / steps[steps > 0].min(initial=steps.max(initial=0) + 1))

    day_steps = np.abs(np.diff(31 * (months % 12) + days))
    day_steps = np.minimum(day_steps, 31 * 12 - day_steps)  # across New Year
    as_days, as_years = path(day_steps), path(np.abs(np.diff(months)))
    return bool(days.max() >= 28) if as_days == as_years else as_days < as_years


def _in_their_century(cells: Cells, serials: Floats, like: Column | None) -> Floats:
    """A two-digit year is not in the future if it is one of birth, or if others lead up to it."""
    is_future = cells.is_text & (serials > dates.to_serial(dt.date.today()))
    if not is_future.any():
        return serials
    earliest = np.nanmin(like.values if like else serials)
    runs_across = earliest < _YEAR_1955 and (
        like is not None or serials[is_future].max() > _YEAR_2045
    )
    if not (runs_across or _BIRTH.search(cells.name)):
        return serials
    is_short = [float(not re.search(r"\d{4}", text)) for text in cells.texts]
    is_future &= cells.spread(is_short, np.zeros(len(serials))) > 0
    return np.where(is_future, serials - _CENTURY, serials)


def _is_half_converted(cells: Cells, late_days: Bools) -> bool:
    """What Excel makes of another country's dates: it converts those that it can, wrongly."""
    if late_days.sum() < 3:
        return False
    real = np.unique(cells.values[cells.kinds == DATE])
    return len(real) >= 3 and all(dates.to_datetime(serial).day <= 12 for serial in real)
