"""Formulas that sum up other rows, written as Excel writes them."""

import re

from regcore.data.addresses import column_number
from regcore.data.facts import Address

SUMS_UP = re.compile(
    rb"\b(?:SUM|SUBTOTAL|AGGREGATE|AVERAGE|MEDIAN|MIN|MAX|COUNT|STDEV|VAR|QUARTILE|PERCENTILE"
    rb"|CORREL|COVAR|SLOPE|INTERCEPT|RSQ|LINEST)[A-Z.]*\("
)
_RANGE = re.compile(r"(?<![!$\w])\$?([A-Z]{1,3})\$?(\d+):\$?([A-Z]{1,3})\$?(\d+)")


def covers_other_rows(cell: Address, formula: bytes) -> bool:
    """Of the cell's own column, on its own sheet."""
    row, column = cell
    return any(
        not int(top) <= row <= int(bottom) and column_number(left) <= column <= column_number(right)
        for left, top, right, bottom in _RANGE.findall(formula.decode())
    )
