"""Numbers such as -999, which some systems write where they have no value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.dataset import Column, Problem, Trouble
from regcore.wording import as_typed

_CODE = re.compile(r"-(?:99+[78]?|8888+)(?:\.9+|\.25)?|999+(?:\.9+)?")


def without_missing_codes(
    column: Column, row_numbers: Ints, kept_rows: Sequence[int], like: Column | None
) -> Column:
    codes = (*(like.missing_codes if like else ()), *_find_codes(column.values, like))
    if not codes:
        return column
    is_code = np.isin(column.values, codes) & ~np.isin(row_numbers, kept_rows)
    if not is_code.any():
        return column
    examples = tuple(map(as_typed, np.unique(column.values[is_code])[:3].tolist()))
    problem = Problem(Trouble.MISSING_CODE, np.flatnonzero(is_code), examples)
    values, problems = np.where(is_code, nan, column.values), (*column.problems, problem)
    return replace(column, values=values, problems=problems, missing_codes=codes)


def may_be_code(number: float) -> bool:
    return abs(number) >= 99 and bool(_CODE.fullmatch(as_typed(number)))


def _find_codes(values: Floats, like: Column | None) -> list[float]:
    """Nines or the like, repeated, and far from every other value, fitted ones included."""
    for extreme in float(np.fmin.reduce(values)), float(np.fmax.reduce(values)):
        if not may_be_code(extreme):
            continue
        negatives = np.unique(values[values <= -99]).tolist() if extreme < 0 else []
        codes = list(filter(may_be_code, negatives)) or [extreme]
        is_code = np.isin(values, codes)
        others = np.r_[values[~is_code], like.values if like else []]
        others = others[~np.isnan(others)]
        if is_code.sum() < (1 if like and extreme < 0 else 2) or len(others) < 2:
            continue
        low, high = others.min(), others.max()
        if extreme < 0 and (low >= 0 or low - max(codes) > 2 * (high - low) > 0):
            return codes
        # Among other prices that end in 9, 999 is a price.
        if extreme > 5 * high > 0 and high > low and np.mean(np.floor(others) % 10 == 9) < 0.5:
            return codes
    return []
