"""Which columns belong in a model when the user has not chosen."""

import re

import numpy as np

from regcore.data.dataset import Column, Kind

_MOST_LEVELS = 500
_SAYS_ID = re.compile(r"(?i:(?:.*[ _.-])?(?:id|uuid))|.*[a-z](?:ID|Id)")
_SAYS_SERIAL = re.compile(
    r"(?!(?:day|week|month|period|quarter|year)[ _])(?:.*[ _])?(?:no\.?|nr\.?|n°|№)|.*#|rownames"
    r"|(?:account|applica\w+|case|claim|customer|employee|invoice|loan|order|policy|row|serial"
    r"|ticket)[ _]number",
    re.IGNORECASE,
)
_MAY_NAME = re.compile(
    r"(?i:(?:^|[ _.-])(?:id|uuid|ref|reference)(?:$|[ _.-]))|^ID[a-z]|[a-z](?:ID|Id|No|Nr|Number)$"
    r"|(?i:^(?:account|applicant|application|customer|loan|policy)$)"
)
_SAYS_POSITION = re.compile(r"row|index|obs|number|unnamed: 0", re.IGNORECASE)


def why_unusable(column: Column) -> str | None:
    """The end of a sentence that starts with the column's name."""
    rows = len(column.values)
    if column.is_hidden:
        return "is hidden"
    if column.missing == rows:
        return "is empty"
    if column.missing > rows / 2:
        return "is mostly blank"
    present = column.values[~np.isnan(column.values)] if column.missing else column.values
    # The first comparison settles nearly every column without a pass over it.
    if present[0] == present[-1] and present.min() == present.max():
        return "has the same value in every row"
    if column.kind is Kind.TEXT:
        if len(column.levels) > min(max(2, len(present) / 2), _MOST_LEVELS):
            return "has too many different texts to be categories"
    elif column.kind is Kind.NUMBER:
        # A row's position starts from 0 or 1, as a price index does not.
        is_position = _SAYS_POSITION.fullmatch(column.name) and present.min() in (0, 1)
        says_serial = is_position or _SAYS_SERIAL.fullmatch(column.name)
        is_serial = says_serial and len(np.unique(present)) == len(present)
        if (is_serial or _SAYS_ID.fullmatch(column.name)) and not (present % 1).any():
            return "is an identifier"
    return None


def says_it_names_rows(header: str) -> bool:
    return bool(_SAYS_SERIAL.fullmatch(header) or _MAY_NAME.search(header))


def names_rows(column: Column) -> bool:
    """Whether it is a loan number, say, or a customer's name."""
    if says_it_names_rows(column.name):
        return column.kind in (Kind.TEXT, Kind.NUMBER) and not (column.values[:50] % 1 > 0).any()
    return len(column.levels) == len(column.values) - column.missing > 1
