"""Headers that name periods, as those of a table that runs across the sheet do."""

import re
from collections import Counter

import numpy as np

from regcore.arrays import Ints
from regcore.data.dates import month_number
from regcore.data.grid import DATE, Grid

_YEAR = r"(?:19|20)\d\d"
_FORMS = {
    "year": re.compile(
        rf"(?:fy|cy)? ?{_YEAR}(?:[-/]\d\d(?:\d\d)?)?(?: ?[aefp*]| ?\[.*\])?|fy ?\d\d"
    ),
    "quarter": re.compile(
        r"(?:fy ?\d+ ?)?(?:q|qtr ?|quarter )[1-4](?:\W*(?:fy ?)?\d+)?|[1-4]q ?\d+"
    ),
    "code": re.compile(rf"{_YEAR}[0-5]\d|(?:wk|week|kw|period|month|year)[ .]?\d+"),
}
_FEWEST = 3


def period_columns(grid: Grid, columns: Ints, header: int | None) -> Ints:
    """Those with the commonest form of period, if they are most of the table's columns.

    So a year's total among its months is not one of them.
    """
    if header is None or len(columns) < _FEWEST:
        return columns[:0]
    forms = [_form(grid, column, header) for column in columns.tolist()]
    [(form, count)] = Counter(filter(None, forms)).most_common(1) or [("", 0)]
    is_across = count >= max(_FEWEST, len(columns) / 2)
    return columns[np.array(forms) == form] if is_across else columns[:0]


def _form(grid: Grid, column: int, row: int) -> str:
    if grid.looks[column, row] == DATE:
        return "date"
    text = grid.text(column, row).strip().lower()
    if month_number(text):
        return "month"
    return next((form for form, pattern in _FORMS.items() if pattern.fullmatch(text)), "")
