"""What calamine does not tell about an ods workbook, and must be known before it is opened.

One row or cell of the XML can stand for a million, and calamine fills them all in at once.
"""

import html
import re
from collections.abc import Iterator

from regcore import limits
from regcore.data.facts import Address, SheetFacts
from regcore.data.workbook.formulas import SUMS_UP, covers_other_rows

_NAME = re.compile(rb'table:name="([^"]*)"')
_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_COLUMN = re.compile(rb"<table:table-column [^>]*>")
_ROW = re.compile(rb"<table:table-row(?=[ >])")
_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')
_MANY = re.compile(rb'-repeated="\d\d+"(?!/></table:table-row>)')  # not the empty end of a row
_HIDDEN = re.compile(rb'table:visibility="(?:collapse|filter)"')
_FORMULA = re.compile(rb'table:formula="([^"]*)"')
_OVER_A_RANGE = b":."
_FILLED = b"office:value-type"
_CELL_BYTES = 60  # besides its XML


def ods_facts(xml: bytes, name: str) -> dict[str, SheetFacts]:
    """For the sheets that have any. Refuses a workbook that is far larger than its XML."""
    facts, spanned, size = {}, 0, 0
    for sheet in xml.split(b"<table:table ")[1:]:
        cells = sheet.find(b"<table:table-row"), sheet.find(b">", sheet.rfind(_FILLED))
        if not (
            b"table:visibility" in sheet or _OVER_A_RANGE in sheet or _MANY.search(sheet, *cells)
        ):
            continue
        head, *rows = _ROW.split(sheet)
        hidden_rows, summary_cells = list[int](), list[Address]()
        height = width = 0
        for numbers, tag, row in _numbered(rows):
            if _FILLED in row:
                row_width, row_size = _measure(row[len(tag) :])
                height, width = numbers[-1], max(width, row_width)
                size += len(numbers) * row_size
                if _OVER_A_RANGE in row:
                    summary_cells += _summary_cells(numbers[0], row)
                if _HIDDEN.search(tag):
                    hidden_rows += numbers[: limits.ROWS // 10]
        spanned += height * width
        way_out = "delete any stray cell far from the table (Ctrl+End finds it), or save it as xlsx"
        most = max(limits.UNWRITTEN_CELLS, len(xml) // 10)
        limits.check(spanned, most, f"cells in {name}, empty ones included,", way_out)
        most = max(limits.REPEATED_BYTES, 2 * len(xml))
        limits.check(size, most, f"bytes of repeated cells in {name}", "delete those cells")
        columns = _numbered(_COLUMN.findall(head))
        hidden = {n for numbers, tag, _ in columns if _HIDDEN.search(tag) for n in numbers[:width]}
        if title := _NAME.search(head):
            facts[html.unescape(title[1].decode())] = SheetFacts(
                hidden_rows, hidden, summary_cells=summary_cells
            )
    return facts


def _summary_cells(number: int, row: bytes) -> Iterator[Address]:
    for columns, tag, _ in _numbered(_CELL.split(row)[1:]):
        if (formula := _FORMULA.search(tag)) and SUMS_UP.search(formula[1]):
            # [.B2:.B9] is B2:B9, and [Costs.B2:.B9] is Costs!B2:B9.
            as_excel = formula[1].replace(b"[.", b"[").replace(b":.", b":").replace(b".", b"!")
            if covers_other_rows((number, columns[0]), as_excel):
                yield number, columns[0]


def _numbered(elements: list[bytes]) -> Iterator[tuple[range, bytes, bytes]]:
    """The rows or columns that each element stands for, its opening tag, and itself."""
    first = 1
    for element in elements:
        tag = element[: element.find(b">")]
        repeats = _REPEATS.search(tag)
        numbers = range(first, first + max(1, int(repeats[1]) if repeats else 1))
        yield numbers, tag, element
        first = numbers.stop


def _measure(row: bytes) -> tuple[int, int]:
    """The last filled column, and the memory that the filled cells take."""
    row_to_last_cell = row[: row.find(b">", row.rfind(_FILLED))]
    if b"-repeated" not in row_to_last_cell:
        return len(_CELL.findall(row_to_last_cell)), len(row)
    filled = [cell for cell in _numbered(_CELL.split(row)[1:]) if _FILLED in cell[1]]
    width = max((numbers[-1] for numbers, _, _ in filled), default=0)
    return width, sum(len(numbers) * (len(cell) + _CELL_BYTES) for numbers, _, cell in filled)
