"""The rows that a workbook itself shows to be summaries, by a Table or by their formulas."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from regcore.arrays import Bools, Ints
from regcore.data.dataset import Column
from regcore.data.facts import SheetFacts


def declared_summaries(
    facts: SheetFacts, amounts: Sequence[Column], row_numbers: Ints, is_odd: Bools
) -> list[int]:
    """Their positions. Formulas must give most of a row's numbers, or half if it is odd too."""
    found: list[int] = []
    for area in facts.totals_rows:
        if any(area.left <= column.number <= area.right for column in amounts):
            found += range(*row_numbers.searchsorted([area.top, area.bottom + 1]))
    if not facts.summary_cells:
        return found
    rows, columns = np.array(facts.summary_cells).T
    formulas = Counter[int]()
    for column in amounts:
        positions = np.flatnonzero(np.isin(row_numbers, rows[columns == column.number]))
        positions = positions[~np.isnan(column.values[positions])]
        if len(positions) <= len(row_numbers) / 2:  # or they are what the column holds
            formulas.update(positions.tolist())
    filled = np.sum([~np.isnan(column.values[list(formulas)]) for column in amounts], axis=0)
    counts = enumerate(formulas.items())
    return found + [row for at, (row, count) in counts if 2 * count + is_odd[row] > filled[at]]
