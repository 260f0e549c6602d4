"""Numbers such as -999, which some systems write where they have no value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from regcore.arrays import Ints
from regcore.data.dataset import Column, Problem, Trouble
from regcore.wording import as_typed

_NINES = re.compile(r"-99+(?:\.9+)?|999+(?:\.9+)?")


def without_missing_code(
    column: Column, row_numbers: Ints, kept_rows: Sequence[int], like: Column | None
) -> Column:
    code = like.missing_code if like else _find_code(column)
    if code is None:
        return column
    is_code = (column.values == code) & ~np.isin(row_numbers, kept_rows)
    if not is_code.any():
        return column
    problem = Problem(Trouble.MISSING_CODE, np.flatnonzero(is_code), (as_typed(code),))
    values, problems = np.where(is_code, nan, column.values), (*column.problems, problem)
    return replace(column, values=values, problems=problems, missing_code=code)


def is_all_nines(number: float) -> bool:
    return abs(number) >= 99 and bool(_NINES.fullmatch(as_typed(number)))


def _find_code(column: Column) -> float | None:
    """All nines, repeated, and far from every other value."""
    values = column.values
    for extreme in float(np.fmin.reduce(values)), float(np.fmax.reduce(values)):
        if not is_all_nines(extreme):
            continue
        others = values[(values != extreme) & ~np.isnan(values)]
        if np.count_nonzero(values == extreme) < 2 or len(others) < 2:
            continue
        low, high = others.min(), others.max()
        if extreme < 0 and (low >= 0 or low - extreme > 2 * (high - low) > 0):
            return extreme
        # Among other prices that end in 9, 999 is a price.
        if extreme > 5 * high and high > low and np.mean(np.floor(others) % 10 == 9) < 0.5:
            return extreme
    return None
