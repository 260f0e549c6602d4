"""A factor applied to a column's values, with whatever it learned from the fitted rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regcore.arrays import Floats
from regcore.data import dates
from regcore.data.columns import level_key
from regcore.data.dataset import Column, Kind
from regcore.design.terms import CALENDAR, TRANSFORMS, Factor
from regcore.errors import ModelError, suggest

_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = dict(
    zip(TRANSFORMS, (np.log, np.log10, np.sqrt), strict=True)
)
_CALENDAR_LEVELS = {
    "month": dates.MONTHS,
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "weekday": dates.WEEKDAYS,
}


def is_categorical(factor: Factor, column: Column) -> bool:
    return factor.function in (*CALENDAR, "category") or column.kind is Kind.TEXT


def is_whole_power(factor: Factor) -> bool:
    return factor.power >= 1 and factor.power % 1 == 0


def has_domain(factor: Factor) -> bool:
    """Whether the factor is undefined for some values."""
    return factor.function in TRANSFORMS or not is_whole_power(factor)


def check_factor(factor: Factor, column: Column) -> None:
    if factor.function in (*CALENDAR, "trend"):
        has_months = column.levels == dates.MONTHS and factor.function in ("month", "quarter")
        if column.kind is not Kind.DATE and not has_months:
            raise ModelError(
                f'{factor} needs dates, and "{column.name}" is a {column.kind} column; choose a '
                f"column of dates, or write {Factor(column.name, 'category')}."
            )
    elif factor.function in TRANSFORMS and column.kind is not Kind.NUMBER:
        raise ModelError(
            f'{factor} needs numbers, and "{column.name}" is a {column.kind} column; '
            "use it as it is."
        )
    if factor.power != 1 and is_categorical(factor, column):
        raise ModelError(f"{factor} raises categories to a power; write {factor.base} alone.")


def transformed(factor: Factor, values: Floats, start: float = 0.0) -> Floats:
    """Not finite outside the factor's domain. Whole powers are left to the solver's products."""
    if factor.function == "trend":
        values = (values - start) / dates.DAYS_PER_YEAR
    if not has_domain(factor):
        return values
    with np.errstate(all="ignore"):
        if factor.function in _TRANSFORMS:
            values = _TRANSFORMS[factor.function](values)
        if is_whole_power(factor):
            return values
        powers: Floats = np.where(np.isfinite(values), values**factor.power, np.nan)
        return powers


@dataclass(frozen=True, eq=False)
class Variable:
    factor: Factor
    column: Column
    start: float = 0.0  # of a trend
    levels: tuple[str, ...] = ()  # of categories, the baseline first
    codes: tuple[float, ...] = ()  # what `evaluate` gives for each level

    @classmethod
    def learn(cls, factor: Factor, column: Column, values: Floats) -> "Variable":
        if not is_categorical(factor, column):
            return cls(factor, column, float(values.min()) if factor.function == "trend" else 0.0)
        codes = np.unique(_category_codes(factor, column, values)).tolist()
        calendar = _CALENDAR_LEVELS.get(factor.function)
        levels = [calendar[int(code)] if calendar else column.label(code) for code in codes]
        if factor.baseline:
            first = _find_baseline(factor, levels)
            levels.insert(0, levels.pop(first))
            codes.insert(0, codes.pop(first))
        return cls(factor, column, levels=tuple(levels), codes=tuple(codes))

    def evaluate(self, values: Floats) -> Floats:
        """From the column's values, none of them missing."""
        if self.levels:
            return _category_codes(self.factor, self.column, values)
        return transformed(self.factor, values, self.start)


def _category_codes(factor: Factor, column: Column, values: Floats) -> Floats:
    if factor.function == "weekday":
        return dates.weekday_index(values).astype(np.float64)
    if factor.function in CALENDAR:
        months_each = 3 if factor.function == "quarter" else 1
        months = values if column.levels else dates.month_index(values)
        return (months // months_each).astype(np.float64)
    return values


def _find_baseline(factor: Factor, levels: list[str]) -> int:
    keys = [level_key(level) for level in levels]
    if (key := level_key(factor.baseline)) in keys:
        return keys.index(key)
    raise ModelError(
        f'No row that is used has "{factor.baseline}" in "{factor.column}", so it cannot be the '
        f"baseline; {suggest(factor.baseline, levels)}"
    )
