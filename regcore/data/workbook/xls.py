"""The hidden rows and columns of an xls workbook, which calamine does not tell."""

import io
import re
import struct
from itertools import pairwise

from regcore.data.facts import SheetFacts

_SHEET, _END = 0x0085, 0x000A  # kinds of record
# A record is its kind, its length and its fields. Searching spares a walk over every cell.
_ROW = re.compile(rb"\x08\x02\x10\x00(..).{10}(.)", re.DOTALL)
_COLUMNS = re.compile(rb"\x7d\x00\x0c\x00(.\x00)(.[\x00\x01]).{4}(.)", re.DOTALL)
_HIDDEN_ROW, _HIDDEN_COLUMN = 0x20, 0x01


def xls_facts(content: bytes) -> list[SheetFacts]:
    """For each sheet of any kind, in the workbook's order."""
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(content)) as storage:
        records = storage.openstream("Workbook" if storage.exists("Workbook") else "Book").read()
    starts, at = list[int](), 0
    while (record := struct.unpack_from("<HH", records, at))[0] != _END:
        if record[0] == _SHEET:
            starts += struct.unpack_from("<I", records, at + 4)
        at += 4 + record[1]
    ends = dict(pairwise(sorted([*starts, len(records)])))
    return [_sheet_facts(records[start : ends[start]]) for start in starts]


def _sheet_facts(records: bytes) -> SheetFacts:
    rows = [_counted(row) for row, flags in _ROW.findall(records) if ord(flags) & _HIDDEN_ROW]
    columns = {
        column
        for first, last, flags in _COLUMNS.findall(records)
        if ord(flags) & _HIDDEN_COLUMN
        for column in range(_counted(first), _counted(last) + 1)
    }
    return SheetFacts(rows, columns)


def _counted(index: bytes) -> int:
    return int.from_bytes(index, "little") + 1
