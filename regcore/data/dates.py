"""Dates, held as Excel holds them: days since 30 December 1899."""

import datetime as dt
import re
from math import isnan, nan
from typing import Literal, NamedTuple

import numpy as np

from regcore.arrays import Array, Floats, Ints

DateOrder = Literal["dmy", "mdy"]

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
DAY_ZERO = np.datetime64("1899-12-30")
DAYS_BEFORE_1904 = 1462
DAYS_PER_YEAR = 365.25
PERIODS_IN_A_YEAR = (12, 13, 53)  # months, periods of four weeks, and weeks

_EPOCH = dt.datetime(1899, 12, 30)
_LAST_SECOND = (dt.datetime.max - _EPOCH) // dt.timedelta(seconds=1)  # databases' "no end"
_LIKELY_SERIALS = (10_000, 80_000)  # 1927 to 2119

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTH_BY_NAME = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # June or July
}
_OPENINGS = {word[:2].lower() for word in (*_MONTH_BY_NAME, *WEEKDAYS, "q1", "q2", "q3", "q4")}
_TIME = re.compile(
    r"[ t,]+(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)? ?(?:z|utc|[-+]\d\d:?\d\d)?$"
)
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th|er)\b| (?:of|de)(?= )"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]|年)(\d\d?)(?:(?:\2|月)(\d\d?))?[月日]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_MONTH_CODE = re.compile(r"(\d{4})[-/ ]?[mp](\d\d?)")
_WEEK = re.compile(r"((?:19|20)\d\d)[- ]?w(0?[1-9]|[1-4]\d|5[0-3])")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/](\d{4})")
_QUARTER = re.compile(r"q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})|(\d{4})[-/ ]?q([1-4])")
_NAME, _GAP, _YEAR = r"(?P<month>[^\W\d_]{3,10})", r"[-/., ]*", r"(?P<year>\d{4}|\d\d)"
_WITH_MONTH_NAME = (
    re.compile(rf"(?P<day>\d\d?){_GAP}{_NAME}{_GAP}{_YEAR}"),
    re.compile(rf"{_NAME}{_GAP}(?P<year>\d{{4}})"),
    # Excel writes Mar-24 for a month, whereas Mar 24 may well be a day.
    re.compile(rf"{_NAME}\.?(?:-| ?')(?P<year>\d\d)"),
    re.compile(rf"{_NAME}{_GAP}(?P<day>\d\d?)[-/., ]+{_YEAR}"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}{_NAME}(?:{_GAP}(?P<day>\d\d?))?"),
)


class DateText(NamedTuple):
    """A text's serial under each order of day and month, NaN where it cannot be read that way."""

    dmy: float
    mdy: float
    has_dots: bool

    @property
    def is_ambiguous(self) -> bool:
        return not (isnan(self.dmy) or isnan(self.mdy) or self.dmy == self.mdy)


def read_date(text: str) -> DateText | None:
    text = text.strip().lower()
    if not 5 <= len(text) <= 45 or (text[0].isalpha() and text[:2] not in _OPENINGS):
        return None
    time_of_day = 0.0
    if ":" in text and (time := _TIME.search(text)):
        time_of_day, text = clock_days(time), text[: time.start()]
    dmy, mdy = _read_day(text)
    if isnan(dmy) and isnan(mdy):
        return None
    return DateText(dmy + time_of_day, mdy + time_of_day, "." in text)


def month_number(name: str) -> int:
    """1 for January, and 0 for what is no month's name."""
    return _MONTH_BY_NAME.get(name.lower().removesuffix("."), 0)


def clock_days(clock: re.Match[str]) -> float:
    """A time as a share of a day, from its hours, minutes, seconds, and am or pm."""
    hours, minutes, seconds, half = clock.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    return (hour * 3600 + int(minutes) * 60 + float(seconds or 0)) / 86400


def _read_day(text: str) -> tuple[float, float]:
    if match := _YEAR_LAST.fullmatch(text):
        first, _, second, year = match.groups()
        return _serial(year, int(second), first), _serial(year, int(first), second)
    serial = _read_unambiguous_day(text)
    return serial, serial


def _read_unambiguous_day(text: str) -> float:
    if (match := _YEAR_FIRST.fullmatch(text)) and (match[4] or match[2] != "."):
        return _serial(match[1], int(match[3]), match[4])
    if match := _MONTH_AND_YEAR.fullmatch(text):
        return _serial(match[2], int(match[1]), None)
    if match := _MONTH_CODE.fullmatch(text):
        return _serial(match[1], int(match[2]), None)
    if match := _WEEK.fullmatch(text):  # its Monday
        return to_serial(dt.date.fromisocalendar(int(match[1]), 1, 1)) + 7 * (int(match[2]) - 1)
    if match := _QUARTER.fullmatch(text):
        return _serial(match["year"] or match[3], 3 * int(match["quarter"] or match[4]) - 2, None)
    text = _FILLER.sub("", text)
    for pattern in _WITH_MONTH_NAME:
        if (match := pattern.fullmatch(text)) and match["month"] in _MONTH_BY_NAME:
            return _serial(
                match["year"], _MONTH_BY_NAME[match["month"]], match.groupdict().get("day")
            )
    return nan


def _serial(year: str, month: int, day: str | None) -> float:
    # Two-digit years follow Windows' default: 1950 to 2049.
    full_year = int(year) if len(year) == 4 else 1950 + (int(year) + 50) % 100
    try:
        date = dt.date(full_year, month, int(day or 1))
    except ValueError:
        return nan
    return float(date.toordinal() - _EPOCH.toordinal()) if 1600 <= full_year <= 2400 else nan


def to_serial(moment: dt.date) -> float:
    days = float(moment.toordinal() - _EPOCH.toordinal())
    if isinstance(moment, dt.datetime):
        return days + time_to_days(moment.time())
    return days


def time_to_days(time: dt.time) -> float:
    return (time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6) / 86400


def to_datetime(serial: float) -> dt.datetime:
    return _EPOCH + dt.timedelta(seconds=min(round(serial * 86400), _LAST_SECOND))


def date_text(serial: float) -> str:
    return to_datetime(serial).isoformat(" ").removesuffix(" 00:00:00")


def serials_from_datetimes(moments: Array) -> Floats:
    serials: Floats = (moments - DAY_ZERO) / np.timedelta64(1, "D")
    return serials


def serials_from_numbers(numbers: Floats, periods: int = 12) -> Floats:
    """Dates that lost their format (45322) or are digits (20240131, 202401, 1.2024); else NaN.

    `periods` is how many of them a year has, where digits are a year and a period.
    """
    numbers = _as_year_and_period(numbers)
    is_code = (numbers >= 1800_01) & (numbers <= 2199_99)
    if periods != 12:
        return _period_starts(np.where(is_code, numbers, nan), periods)
    low, high = _LIKELY_SERIALS
    serials = np.where((numbers >= low) & (numbers <= high), numbers, nan)
    numbers = np.where(is_code, 100 * numbers + 1, numbers)
    as_digits = np.flatnonzero((numbers >= 1800_01_01) & (numbers <= 2199_12_31))
    distinct, where = np.unique(numbers[as_digits], return_inverse=True)
    texts = [f"{number:.0f}" for number in distinct]
    serials[as_digits] = np.array([_serial(t[:4], int(t[4:6]), t[6:]) for t in texts])[where]
    return serials


def _period_starts(codes: Floats, periods: int) -> Floats:
    year, period = np.divmod(codes, 100)
    period[(period < 1) | (period > periods)] = nan
    starts: Floats = 36_526 + DAYS_PER_YEAR * (year - 2000 + (period - 1) / periods)
    if periods > 13:
        fourth = serials_from_numbers(year * 10_000 + 104)  # of January, which is in week 1
        starts = fourth - (fourth - 2) % 7 + 7 * (period - 1)
    return starts


def _as_year_and_period(numbers: Floats) -> Floats:
    """Both 1.2024 and 2024.01 as 202401."""
    months, years = np.divmod(np.where((numbers > 1) & (numbers < 14), numbers, nan) * 1e4, 1e4)
    is_month_first = (np.abs(years - years.round()) < 1e-6) & (np.abs(years - 2025) < 75)
    digits = 100 * np.where((numbers > 1800) & (numbers < 2200), numbers, nan)
    is_year_first = (np.abs(digits - digits.round()) < 1e-6) & (np.abs(digits % 100 - 7) < 6.5)
    numbers = np.where(is_month_first, 100 * years.round() + months, numbers)
    return np.where(is_year_first, digits.round(), numbers)


def months_since_1970(serials: Floats) -> Ints:
    days = DAY_ZERO + np.floor(serials).astype("timedelta64[D]")
    months: Ints = days.astype("datetime64[M]").astype(np.intp)
    return months


def month_index(serials: Floats) -> Ints:
    """0 for January."""
    return months_since_1970(serials) % 12


def weekday_index(serials: Floats) -> Ints:
    """0 for Monday."""
    return (np.floor(serials).astype(np.intp) - 2) % 7
