"""Reads the columns that tell the time as one number for each row."""

import re
from collections.abc import Callable, Sequence
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.data import dates
from regcore.data.columns import as_dates, as_months
from regcore.data.dataset import Column, Kind
from regcore.wording import name_key

# What a column may count, the longest first, with the words that head such a column.
_WORDS = {
    "year": "year yr fy cy jahr année año",
    "quarter": "quarter qtr quartal",
    "month": "month months mth monat",
    "week": "week weeks wk kw woche",
    "day": "day days",
    "hour": "hour hr",
    "period": "period periode time t",
    "date": "date datetime timestamp datum fecha ds yearmonth",
}
UNITS = tuple(_WORDS)
_UNIT_OF = {word: unit for unit, words in _WORDS.items() for word in words.split()}
_FILLERS = {
    *("no", "nr", "num", "number", "index", "of", "fiscal", "financial", "calendar"),
    *("end", "ending", "start", "starting", "beginning", "commencing"),
}
IN_A_YEAR = {"quarter": 4, "month": 12, "week": 52}
_NUMBERED = re.compile(r"\D*(\d{1,4})(?:[-/]\d\d(?:\d\d)?)?")  # Q3, FY2024, 2019/20
_YEAR_AND_PART = re.compile(r"\D*(\d\d(?:\d\d)?)\W*[PQMW](\d\d?)", re.IGNORECASE)  # FY22 P01

Times = Callable[[Sequence[Column]], Floats]


def unit_of(column: Column) -> str:
    """What its header says that it counts, as `Week no.` does; or nothing."""
    words = [w for w in re.findall(r"[^\W_]+", name_key(column.name)) if w not in _FILLERS]
    if words == ["sheet"]:  # of tables that were stacked
        return "year" if (np.abs(numbers_of(column) - 2000) < 100).all() else ""
    units = [_UNIT_OF.get(word, "") for word in words]
    return max(units, key=UNITS.index) if units and all(units) else ""


def numbers_of(column: Column) -> Floats:
    """Also from the names of months, and from labels such as Q3."""
    if column.kind is not Kind.TEXT:
        return column.values
    if (months := as_months(column)).levels == dates.MONTHS:
        return months.values + 1
    matches = map(_NUMBERED.fullmatch, column.levels)
    numbers = np.array([*(float(match[1]) if match else nan for match in matches), nan])
    if np.isnan(numbers).all() and all(pairs := [*map(_YEAR_AND_PART.fullmatch, column.levels)]):
        years, parts = np.array([pair.groups() for pair in pairs if pair], float).reshape(-1, 2).T
        numbers = np.append(years * parts.max(initial=0) + parts, nan)
    return numbers[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def learn_times(columns: Sequence[Column]) -> tuple[Times, bool]:
    """A way to read them, and whether it gives dates' serials."""
    first, units = columns[0], list(map(unit_of, columns))
    if len(columns) == 1 and are_quarter_codes(first.values):
        return lambda some: _quarters(some[0].values), False
    if len(columns) == 1 and (dated := as_dates(first)).kind is Kind.DATE:
        return lambda some: _serials(some[0], dated.periods), True
    if len(columns) == 1:
        return lambda some: numbers_of(some[0]), False
    if first.kind is Kind.DATE:  # with an hour, or a time of day
        per_day = 1 if np.fmax.reduce(numbers_of(columns[1])) <= 1 else 24
        return lambda some: np.floor(some[0].values) + numbers_of(some[1]) / per_day, True
    if units[-2:] == ["month", "day"]:
        return _calendar_days, True
    return _nested(columns, units), False


def are_quarter_codes(values: Floats) -> bool:
    """As 20211 and 2021.1 are."""
    codes = np.unique(np.rint(np.where(values < 3000, 10 * values, values)[~np.isnan(values)]))
    return set(codes % 10) == {1, 2, 3, 4} and bool((np.abs(codes // 10 - 2000) < 200).all())


def _quarters(values: Floats) -> Floats:
    years, quarters = np.divmod(np.rint(np.where(values < 3000, 10 * values, values)), 10)
    counts: Floats = 4 * years + quarters
    return counts


def _serials(column: Column, periods: int) -> Floats:
    if column.kind is Kind.DATE:
        return column.values
    return dates.serials_from_numbers(numbers_of(column), periods)


def _calendar_days(columns: Sequence[Column]) -> Floats:
    *years, months, days = map(numbers_of, columns)
    return dates.serials_from_numbers((years[0] if years else 2001) * 10_000 + months * 100 + days)


def _nested(columns: Sequence[Column], units: list[str]) -> Times:
    """Each column counts within the one before it."""
    *outer, inner = numbers = list(map(numbers_of, columns))
    in_a_year = IN_A_YEAR.get(units[-1], 0)
    if _runs_on(outer, inner, in_a_year):
        return lambda some: numbers_of(some[-1])
    sizes = [
        IN_A_YEAR.get(unit) or np.fmax.reduce(values) - np.fmin.reduce(values) + 1
        for unit, values in zip(units, numbers, strict=True)
    ]
    # A year with one more, such as a 53rd week, puts all the later ones on by one.
    long_years = np.unique(outer[-1][inner > (in_a_year or np.inf)])
    opening = _opening(outer[-1], inner, in_a_year) if in_a_year else -np.inf

    def to_times(some: Sequence[Column]) -> Floats:
        values = list(map(numbers_of, some))
        values[-2] = values[-2] + (values[-1] < opening)
        times = np.zeros(len(values[0]))
        for each, size in zip(values, sizes, strict=True):
            times = times * size + each
        return times + np.searchsorted(long_years, values[-2])

    return to_times


def _runs_on(outer: list[Floats], inner: Floats, in_a_year: int) -> bool:
    """As periods 1 to 36 do beside their years, and months 1 to 12 do not."""
    ordered = inner[np.lexsort([inner, *outer[::-1]])]
    goes_past_a_year = np.fmax.reduce(inner) > in_a_year + 1
    return bool(goes_past_a_year and (np.diff(ordered[~np.isnan(ordered)]) >= 0).all())


def _opening(years: Floats, months: Floats, in_a_year: int) -> float:
    """The month in which a year begins, where the sheet's order shows it: April, if fiscal."""
    for down in (slice(None), slice(None, None, -1)):
        year_steps, steps = np.diff(years[down]), np.diff(months[down]) % in_a_year
        if np.sum(steps == 1) > 0.8 * np.sum(steps != 0):
            # With no change of year at New Year, the year is not the calendar's.
            is_new_year = (steps == 1) & (months[down][1:] == 1)
            openings = months[down][1:][(steps == 1) & (year_steps == 1)]
            if is_new_year.any() and not year_steps[is_new_year].any():
                return float(openings[0] if len(openings) else months[down][0])
    return -np.inf
