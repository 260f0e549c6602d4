"""What a date tells: a trend, the time of year, and the calendar's categories."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from regcore.arrays import Array, Floats
from regcore.data import dates
from regcore.data.dataset import Kind
from regcore.errors import ModelError
from regcore.terms.function import Function, Menu, Rule, Shape, Use, always, no_history
from regcore.wording import as_typed

_NEW_YEAR = 36_526  # 1 January 2000
_QUARTERS = ("Q1", "Q2", "Q3", "Q4")


def _of_dates(key: str, menu: str, learn: Callable[[Use], Rule], *others: Kind) -> Function:
    return Function(
        key=key,
        example=f"{key}(Date)",
        takes=(Kind.DATE, *others),
        most_settings=0,
        history=no_history,
        label="",
        menu=Menu(menu, (Kind.DATE,), replaces=False),
        undo=None,
        learn=learn,
    )


def _categories(
    unit: str, number: Callable[[Floats], Array], formula: str, names: Sequence[str] = ()
) -> Rule:
    """Numbered as a spreadsheet numbers them, so that `month(Date) >= 10` means what it says."""
    return Rule(
        lambda days: number(np.nan_to_num(days)) + 0 * days,
        formula,
        Shape.CATEGORIES,
        name_of=(lambda code: names[int(code) - 1]) if names else as_typed,
        codes=range(1, len(names) + 1),
        unit=unit,
    )


def _by_month(unit: str, months_each: int, names: Sequence[str]) -> Callable[[Use], Rule]:
    """From dates, or from months' names, whose codes count from 0."""

    def learn(use: Use) -> Rule:
        [argument] = use.arguments
        if argument.rule.kind is Kind.DATE:
            formula = f"INT((MONTH({{0}})-1)/{months_each})+1"
            return _categories(
                unit, lambda days: dates.month_index(days) // months_each + 1, formula, names
            )
        if tuple(map(argument.rule.name_of, argument.rule.codes[:13])) != dates.MONTHS:
            raise ModelError(
                f'{use.text} needs dates or the names of months, and "{argument.label}" holds '
                "other text; use it as it is."
            )
        formula = f"INT({{0}}/{months_each})+1"
        return _categories(unit, lambda months: months // months_each + 1, formula, names)

    return learn


def _year(days: Floats) -> Array:
    return dates.months_since_1970(days) // 12 + 1970


def _iso_week(days: Floats) -> Array:
    """A week belongs to the year of its Thursday."""
    thursdays = dates.DAY_ZERO + (np.floor(days) - dates.weekday_index(days) + 3).astype("m8[D]")
    weeks: Array = (thursdays - thursdays.astype("M8[Y]")).astype(np.intp) // 7 + 1
    return weeks


def _trend(use: Use) -> Rule:
    start = float(use.arguments[0].values().min())
    return Rule(
        lambda days: (days - start) / dates.DAYS_PER_YEAR,
        f"({{0}}-{start!r})/{dates.DAYS_PER_YEAR}",
        Shape.STRAIGHT,
        unit="year",
    )


_TIME_OF_YEAR = Rule(
    lambda days: (days - _NEW_YEAR) / dates.DAYS_PER_YEAR % 1,
    f"MOD(({{0}}-{_NEW_YEAR})/{dates.DAYS_PER_YEAR},1)",
    Shape.CYCLE,
    name_of=lambda share: dates.MONTHS[int(12 * share)],
    codes=[(month + 0.5) / 12 for month in range(12)],
    unit="month",
)


def _wave(function: Callable[[Floats], Floats], name: str, per_year: int) -> Rule:
    formula = f"{name.upper()}({2 * per_year}*PI()*{{0}})"
    return Rule(lambda share: function(2 * np.pi * per_year * share), formula, Shape.STRAIGHT)


def _season(use: Use) -> Rule:
    """A second wave lets the peak differ from the trough, but quarters cannot determine one."""
    months = len(np.unique(dates.month_index(use.arguments[0].values())))
    waves = {
        f"{name} {per_year}": _wave(function, name, per_year)
        for per_year in ((1, 2) if months > 4 else (1,))
        for name, function in (("sin", np.sin), ("cos", np.cos))
    }
    return replace(_TIME_OF_YEAR, columns=waves)


_THURSDAY = "(INT({0})-MOD(INT({0})-2,7)+3)"
_WEEK = _categories("week", _iso_week, f"INT(({_THURSDAY}-DATE(YEAR({_THURSDAY}),1,1))/7)+1")
_WEEKDAY = _categories(
    "weekday", lambda days: dates.weekday_index(days) + 1, "MOD(INT({0})-2,7)+1", dates.WEEKDAYS
)

TREND = _of_dates("trend", "Add a trend over time", _trend)
SEASON = _of_dates("season", "Add a smooth yearly wave", _season)
YEAR = _of_dates("year", "Add the year", always(_categories("year", _year, "YEAR({0})")))
QUARTER = _of_dates("quarter", "Add the quarter", _by_month("quarter", 3, _QUARTERS), Kind.TEXT)
MONTH = _of_dates("month", "Add the month (season)", _by_month("month", 1, dates.MONTHS), Kind.TEXT)
WEEK = _of_dates("week", "Add the week of the year", always(_WEEK))
WEEKDAY = _of_dates("weekday", "Add the day of the week", always(_WEEKDAY))
