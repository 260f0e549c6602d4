"""Finds one value by its name, such as `r_squared` or `p_value(TV)`."""

import numpy as np

from excel_addin.cells import Rows
from excel_addin.layout import column_cells, rows_of
from regcore.analysis import Analysis
from regcore.errors import ModelError, suggest
from regcore.terms.expression import unquote
from regcore.wording import name_key


def statistic(analysis: Analysis, name: str) -> Rows:
    """One cell; or, with groups, a row for each that ends with it."""
    key, has_term, rest = name.strip().partition("(")
    key = key.strip().lower()
    table = analysis.table("coefficients" if has_term else "fit")
    naming = table.fields[: list(table).index("term" if has_term else "method")]
    fields = {field.key: field for field in table.fields[len(naming) :]}
    if key not in fields:
        raise ModelError(f'There is no statistic "{name}"; {suggest(key, fields)}')
    if has_term:
        labels = list(dict.fromkeys(table["term"]) if naming else table["term"])
        row = _row_of(rest.removesuffix(")"), labels)
        is_wanted = np.isin(table["term"], [labels[row], ""])  # or has no fit
        table = table.take(np.flatnonzero(is_wanted) if naming else np.array([row]))
    return rows_of(column_cells(table, field) for field in (*naming, fields[key]))


def _row_of(term: str, labels: list[str]) -> int:
    for spelling in (term, unquote(term), f"({term})"):
        rows = [row for row, label in enumerate(labels) if _key(label) == _key(spelling)]
        exact = [row for row in rows if name_key(labels[row]) == name_key(spelling)]
        if len(exact or rows) == 1:
            return (exact or rows)[0]
        if rows:
            raise ModelError(f'More than one term is called "{term}"; rename one of the columns.')
    raise ModelError(f'The model has no term "{term}"; {suggest(term, labels)}')


def _key(label: str) -> str:
    return name_key(label).replace(" ", "")
