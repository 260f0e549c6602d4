"""Which row names the columns of a table."""

import re
from collections.abc import Collection

import numpy as np

from regcore.arrays import Ints
from regcore.data.dataset import tidy
from regcore.data.grid import DATE, EMPTY, NUMBER, TEXT, Grid
from regcore.data.locate.region import is_value
from regcore.wording import name_key

# Units, types and stand-ins for a value.
_NOT_A_NAME = re.compile(
    r"[(\[].*[)\]]|in .+|per .+|\W+|[kmb]?[$€£¥][kmb]?|[$€£¥]?'?000s?|°[cf]|y/n|yes/no"
    r"|usd|eur|gbp|chf|jpy|[kmcµ]?[gml]|m2|ft|lbs?|kwh?|min|sec|hrs?|pcs|text|number"
    r"|tbd|tbc|absent|unknown|pending|none"
)
_THOUSANDS = re.compile(r" *\(?[$€£¥]?'?000s?\)? *")
# Whole titles only, since "Ad budget and sales" and "Basic plan" stand over actual figures.
_PERIOD = r"(?:(?:fy ?|q|h)?\d{1,4}|original|revised|figures|for)"
_PLANS = re.compile(
    rf"(?:{_PERIOD}\W+)*(?:budget|forecast|plan|planned|projected|projection|prognose)"
    rf"(?:\W+{_PERIOD})*\W*"
)
_EXTRACT = re.compile(r"(?:top|bottom) (?:1?\d|20)\b.*|(?:as )?% of .*")
_TITLE_ROWS = 8
_PAGE = re.compile(r"\b(?:page|seite|p[aá]gina)\W*\d|\bcont(?:inued|'?d)\b", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_HEADER_NUMBER = re.compile(r" *(?:[0-9]+|\([0-9]\d?\)) *")


def row_keys(grid: Grid, columns: Ints, row: int) -> list[str]:
    return [name_key(tidy(grid.text(column, row))) for column in columns]


def says_not_actual(text: str) -> bool:
    """Whether a title or a sheet's name announces plans, or an extract of other rows."""
    key = name_key(text[:80])
    return bool(_EXTRACT.fullmatch(key) or _PLANS.fullmatch(key))


def lines_above(grid: Grid, columns: Ints, header: int) -> list[str]:
    """The titles and notes between a header and any figures above it, the nearest first."""
    lines = []
    for row in range(header - 1, max(header - _TITLE_ROWS, -1), -1):
        looks = grid.looks[columns, row]
        texts = [tidy(grid.text(column, row)) for column in columns[looks != EMPTY]]
        is_period = len(texts) == 1 and (DATE in looks or _YEAR.fullmatch(texts[0]))
        if is_value(looks).any() and not is_period:
            break
        lines += [" ".join(texts)] if texts else []
    return lines


def is_next_page(first_lines: list[str], lines: list[str]) -> bool:
    """Whether a repeated header is that of another printed page, and not of another table."""
    return set(lines) <= set(first_lines) or any(map(_PAGE.search, lines))


def title_above(grid: Grid, columns: Ints, row: int) -> str:
    """The nearest line of words, or year or date, within two rows, if it is no record."""
    for above in range(row - 1, max(row - 3, -1), -1):
        if (looks := grid.looks[columns, above]).any():
            text = grid.text(columns[looks.argmax()], above)
            is_word = TEXT in looks or DATE in looks or _YEAR.fullmatch(text)
            return text if np.count_nonzero(looks) == 1 and is_word else ""
    return ""


def header_texts(grid: Grid, columns: Ints, header: int, first_row: int) -> list[str]:
    """Merged cells make a header of two rows, each with gaps where the other has the name."""

    def texts(row: int) -> list[str]:
        return [grid.text(column, row) for column in columns.tolist()]

    own = texts(header)
    for top in () if all(own) else (header, header - 1):
        if not (0 <= top < first_row - 1 and np.count_nonzero(grid.looks[columns, top]) > 1):
            continue
        upper, lower = texts(top), texts(top + 1)
        # Words under a name that spans no gap are its units or its source.
        is_merged = not any(map(all, zip(upper, lower, [*upper[1:], "end"], strict=True)))
        first, second = (upper, lower) if top == header and not is_merged else (lower, upper)
        names = [name or other for name, other in zip(first, second, strict=True)]
        keys = set(map(name_key, names))
        if all(keys) and len(keys) == len(names) and not any(map(_NOT_A_NAME.fullmatch, keys)):
            return names
    return own


def best_header(
    grid: Grid, columns: Ints, candidates: list[int], first_row: int, wanted: Collection[str]
) -> int:
    """Among rows of words above a table, the one that is not group labels, units or a title."""
    last = min(first_row + 20, len(grid.row_numbers))
    below = [row_keys(grid, columns, row) for row in range(first_row, last)]
    seen_below = [set(keys) for keys in zip(*below, strict=True)]

    def merit(row: int) -> tuple[int, int, int]:
        keys = row_keys(grid, columns, row)
        names = {
            key
            for key, seen in zip(keys, seen_below, strict=True)
            if key and key not in seen and not _NOT_A_NAME.fullmatch(key)
        }
        return len(set(keys).intersection(wanted)), len(names), row

    return max(candidates, key=merit)


def is_numeric_header(grid: Grid, columns: Ints, row: int, *, strict: bool) -> bool:
    """Whether a row of numbers or dates names the columns, as `2024 2025 2026` does.

    `columns` are those that hold values. Years and dates are strong evidence; even steps such
    as `10 20 30` count only when nothing else could be the header, so not when `strict`.
    """
    looks = grid.looks[columns, row]
    named = columns[(looks != TEXT) & (looks != EMPTY)]
    below = slice(row + 1, row + 21)
    if not len(named) or row + 1 == len(grid.row_numbers):
        return False
    days = named[grid.looks[named, row] == DATE]
    if len(days) > 0.8 * len(named):  # the others may head the totals of years
        return not (grid.looks[days, below] == DATE).any()
    if len(named) > 1 and all(_THOUSANDS.fullmatch(grid.text(column, row)) for column in named):
        return True
    if not all(_HEADER_NUMBER.fullmatch(grid.text(column, row)) for column in named):
        return False
    texts = [grid.text(column, row).strip() for column in named]
    if not all(text.isdecimal() for text in texts):
        start = int(texts[0].strip("()"))  # columns may be numbered (1), (2), (3)
        return (
            start < 3 and len(texts) > 1 and texts == [f"({start + n})" for n in range(len(texts))]
        )
    numbers = np.array(texts, float)
    steps = set(np.diff(numbers).tolist())
    beneath = np.where(grid.kinds[named, below] == NUMBER, grid.values[named, below], np.nan)
    if numbers.min() < 1900 or numbers.max() > 2100:
        is_scale = len(numbers) > 2 and len(steps) == 1 and 0 not in steps
        return not strict and is_scale and bool((beneath % 1 > 0).mean() > 0.5)
    is_year = (np.abs(beneath - numbers[:, None]) <= 60) & (beneath % 1 == 0)
    if is_year.sum() >= np.isfinite(beneath).sum() / 2:
        return False
    if not steps:
        return bool(np.count_nonzero(looks == TEXT) > strict)
    # Two sales figures may both be near 2000, but are seldom a year apart.
    in_order = len(steps) == 1 and steps <= ({1, -1} if len(numbers) < 3 else {1, -1, 2, 5, 10})
    return in_order or (np.ptp(numbers) < 10 and not ((beneath > 1000) & (beneath < 4000)).any())
