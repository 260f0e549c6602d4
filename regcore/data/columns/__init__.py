"""Decides what a column holds, and reads each of its cells as that."""

import re
from dataclasses import replace

import numpy as np

from regcore.data import dates
from regcore.data.columns.as_categories import as_months, level_key, read_categories
from regcore.data.columns.as_dates import read_dates
from regcore.data.columns.as_numbers import count_worded_numbers, has_amounts, read_numbers
from regcore.data.columns.cells import Cells
from regcore.data.columns.missing_codes import without_missing_codes
from regcore.data.dataset import Column, Kind
from regcore.data.grid import (
    ERROR,
    NUMBER,
    TEXT,
)
from regcore.data.options import ReadOptions
from regcore.data.usable import says_it_names_rows

__all__ = ["Cells", "as_dates", "as_months", "level_key", "read_column", "with_unformatted_dates"]

_DATE_HEADER = re.compile(
    r"(?i:(?:.*(?<!to)[-_ ]|start|end)?(?:date|datum|fecha)(?:[_ ]?key)?)"
    r"|.*[a-z](?<!To)Date(?:Key)?"
)
_PERIOD_HEADER = re.compile(r"(?:(?:fiscal|calendar|year)[-_ /]?)*(?:month|monat|periode?)", re.I)
_BAND = re.compile(r" *\d{1,6} ?[-\u2013] *")
_RECENT_SERIALS = (36_526, 51_136)  # 2000 to 2039


def read_column(cells: Cells, options: ReadOptions, like: Column | None = None) -> Column:
    """`like` is the column that a model was fitted to: new cases are read its way."""
    kind = like.kind if like else Kind.TEXT if cells.is_categorical else None
    if kind in (None, Kind.NUMBER) and not np.count_nonzero(cells.kinds != NUMBER):
        column = Column(cells.name, cells.number, Kind.NUMBER, cells.values)
    else:
        kind = kind or _decide_kind(cells)
        if kind is Kind.DATE:
            column = read_dates(cells, options.dates, like)
        elif kind is Kind.TEXT:
            column = read_categories(cells, like)
        else:
            column = read_numbers(cells, kind, options.decimal, like)
        column = replace(column, problems=column.problems + cells.gaps(np.isnan(column.values)))
    column = column if like else with_unformatted_dates(column)
    if column.kind is not Kind.NUMBER:
        return column
    if says_it_names_rows(column.name) and cells.is_text.any():
        column = replace(column, written=cells.written_over(column.labels(column.values)))
    return without_missing_codes(column, cells.row_numbers, options.include, like)


def with_unformatted_dates(column: Column) -> Column:
    """Numbers headed "Date" or "Month" are dates, if every one of them can be."""
    if _PERIOD_HEADER.fullmatch(column.name) and (read := as_dates(column)) is not column:
        # Beside YTD, a column headed Month holds amounts.
        low, high = _RECENT_SERIALS
        serials = read.values[read.values == column.values]
        return read if ((low <= serials) & (serials <= high)).all() else column
    return as_dates(column) if _DATE_HEADER.fullmatch(column.name) else column


def as_dates(column: Column) -> Column:
    """Unchanged, unless it holds numbers that can all be dates."""
    for periods in dates.PERIODS_IN_A_YEAR if column.kind is Kind.NUMBER else ():
        serials = dates.serials_from_numbers(column.values, periods)
        if np.isnan(serials).sum() == column.missing:
            return replace(column, kind=Kind.DATE, values=serials, periods=periods)
    return column


def _decide_kind(cells: Cells) -> Kind:
    _, numbers, days, truths, words, _ = np.bincount(cells.looks, minlength=ERROR + 1).tolist()
    worded = count_worded_numbers(cells) if words else 0
    if has_unit := worded >= max(1, 0.8 * words):
        numbers, words = numbers + worded, words - worded
    if truths and has_amounts(cells):
        truths = 0
    most = max(numbers, days, truths)
    if most == 0:
        return Kind.TEXT if words else Kind.EMPTY
    if words >= most:
        return Kind.TEXT
    if days == most:
        return Kind.DATE
    if truths == most:
        return Kind.FLAG if words <= truths / 4 else Kind.TEXT
    is_code_list = words > 1 and not has_unit and _is_code_list(cells, numbers, words)
    return Kind.TEXT if is_code_list or _are_open_bands(cells, numbers) else Kind.NUMBER


def _are_open_bands(cells: Cells, numbers: int) -> bool:
    """Whether all its numbers are a few such as `20-` and `30-`, which are not negative."""
    counts = [n for text, n in zip(cells.texts, cells.counts, strict=True) if _BAND.fullmatch(text)]
    return sum(counts) == numbers and len(counts) <= min(12, numbers / 2)


def _is_code_list(cells: Cells, numbers: int, words: int) -> bool:
    """Whether the numbers are a few repeated codes, and the words are too: 1, 2, 3, 4+."""
    with_digits = sum(
        count
        for text, reading, count in zip(cells.texts, cells.readings, cells.counts, strict=True)
        if reading.look == TEXT and any(map(str.isdigit, text))
    )
    if with_digits <= max(1, numbers / 20) and words <= numbers / 4:
        return False  # a few strays
    return len(np.unique(cells.values[cells.looks == NUMBER])) <= min(12, numbers / 3)
