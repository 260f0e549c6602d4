"""The worksheet formula that gives the window's coefficients."""

from dataclasses import replace

import numpy as np

from regcore.analysis import Analysis
from regcore.data.addresses import column_letters
from regcore.data.facts import NO_FACTS
from regcore.data.grid import Grid
from regcore.data.reading import read_range
from regcore.errors import LimitError, SourceError

# Excel's limits. It counts UTF-16 units, of which a character may take two.
_LONGEST_TEXT = 255
_LONGEST_FORMULA = 8_192
_LAST_ROW = 1_048_576


def excel_formula(analysis: Analysis, grid: Grid, separator: str = ",") -> str:
    origin, spec = analysis.dataset.origin, analysis.spec
    assert origin.area
    top, left, bottom, right = origin.area
    if bottom > _LAST_ROW:
        raise LimitError("These rows do not fit on an Excel sheet; export a report instead.")
    options = replace(spec.options, encoding=None, hidden=None)
    expected = analysis.dataset.row_numbers
    if spec.options.hidden is False:  # a formula is not told which rows are hidden
        grid_rows = (origin.rearranged or grid).facts.hidden_rows
        hidden = np.intersect1d(analysis.dataset.left_out, grid_rows).astype(np.intp)
        options = replace(options, exclude=tuple(sorted([*options.exclude, *hidden.tolist()])))
        expected = np.union1d(expected, hidden)
    # A formula looks for the table inside its range, and must find these very rows.
    cells_only = replace(grid.crop(origin.area), facts=NO_FACTS)
    seen = read_range(cells_only, options.reading, spec.columns)
    if not np.array_equal(seen.row_numbers, expected):
        raise SourceError(
            f"A formula would not find the same rows in {origin.area}; put them in one table with "
            "no gaps, or export a report instead."
        )
    sheet = "'{}'!".format(origin.sheet.replace("'", "''")) if origin.sheet else ""
    cells = f"{sheet}${column_letters(left)}${top}:${column_letters(right)}${bottom}"
    texts = filter(None, [spec.model_text, str(options)])
    formula = f"=LINREG_TABLE({separator.join([cells, *map(_literal, texts)])})"
    if _length(formula) > _LONGEST_FORMULA:
        raise LimitError(
            "This model is too long for an Excel formula; use fewer drivers, or export a report."
        )
    return formula


def _literal(text: str) -> str:
    """In quotation marks, and in as many pieces as Excel needs."""
    pieces = [""]
    for character in text:
        written = character.replace('"', '""')
        if _length(pieces[-1] + written) > _LONGEST_TEXT:
            pieces.append("")
        pieces[-1] += written
    return "&".join(f'"{piece}"' for piece in pieces)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
