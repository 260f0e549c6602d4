"""Reads a column of categories, merging the spellings of each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import nan

import numpy as np

from regcore.data.columns.cells import Cells
from regcore.data.dataset import Column, Kind, Problem, Trouble, tidy
from regcore.data.dates import MONTHS, month_number
from regcore.data.grid import (
    BOOL,
    DATE,
    EMPTY,
    ERROR,
    NUMBER,
    cell_text,
)
from regcore.wording import name_key

YES = {"yes", "y", "true", "1", "ja", "j", "oui", "sí", "si", "sim"}
NO = {"no", "n", "false", "0", "nein", "nee", "non", "não"}
_REGIONS = {"apac", "emea", "eu", "europe", "latam"}
_ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")


def read_categories(cells: Cells, like: Column | None) -> Column:
    spellings, counts = _spellings(cells, like), list(cells.counts)
    which = cells.spread(list(range(len(counts))), np.full(len(cells.kinds), -1.0)).astype(np.intp)
    for kind in (NUMBER, DATE, BOOL):
        if (where := cells.kinds == kind).any():
            distinct, inverse = np.unique(cells.values[where], return_inverse=True)
            which[where] = len(spellings) + inverse
            spellings += [cell_text(kind, value, cells.grid.texts) for value in distinct]
            counts += np.bincount(inverse).tolist()

    # A level goes by its commonest spelling. Ties are settled so that row order never matters.
    keys = list(map(level_key, spellings))
    if are_answers := _are_answers(map(level_key, like.levels) if like else keys):
        keys = [_ANSWERS.get(key, key) for key in keys]
    commonest: dict[str, int] = {}
    for i, key in enumerate(keys):
        best = commonest.setdefault(key, i)
        if best != i and (-counts[i], spellings[i]) < (-counts[best], spellings[best]):
            commonest[key] = i
    commonest.pop("", None)
    order = sorted(commonest)
    if are_answers:
        order.sort(key=lambda key: level_key(spellings[commonest[key]]))
    index = {key: position for position, key in enumerate(order)}
    levels = tuple(spellings[commonest[key]] for key in index)
    if like and are_answers:
        fitted = {_ANSWERS[level_key(level)]: level for level in like.levels}
        levels = tuple(fitted.get(key, level) for key, level in zip(index, levels, strict=True))
    values = np.array([index.get(key, nan) for key in keys] + [nan])[which]

    problems: tuple[Problem, ...] = ()
    if len(levels) < len(keys):
        typed = [*cells.texts, *spellings[len(cells.texts) :]]
        uses = Counter(keys)
        differs = [
            key in index and uses[key] > 1 and text != levels[index[key]]
            for key, text in zip(keys, typed, strict=True)
        ]
        problems = cells.problems({Trouble.RESPELLED: np.array([*differs, False])[which]})
    return Column(cells.name, cells.number, Kind.TEXT, values, levels, problems)


def as_months(column: Column) -> Column:
    """Unchanged, unless it holds months' names. Those get the calendar's order and spelling."""
    months = [month_number(level) - 1 for level in column.levels]
    if min(months, default=-1) < 0:
        return column
    values = np.array([*months, nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    return replace(column, values=values, levels=MONTHS)


def level_key(level: str) -> str:
    return name_key(level).removesuffix(".")


def _are_answers(keys: Iterable[str]) -> bool:
    """Only then is Y another spelling of Yes."""
    return all(key in _ANSWERS for key in keys if key)


def _spellings(cells: Cells, like: Column | None) -> list[str]:
    """Each distinct text, tidied; empty where it marks a missing value."""
    spellings = [
        tidy(text) if reading.look not in (EMPTY, ERROR) else ""
        for text, reading in zip(cells.texts, cells.readings, strict=True)
    ]
    # Among codes such as EU and APAC, or beside Europe, NA is North America.
    if "NA" in cells.texts:
        known = like.levels if like else list(filter(None, spellings))
        are_codes = all(level.isupper() and 2 <= len(level) <= 5 for level in known)
        are_codes |= not _REGIONS.isdisjoint(map(level_key, known))
        if are_codes and not _are_answers(map(level_key, known)):
            spellings[cells.texts.index("NA")] = "NA"
    return spellings
