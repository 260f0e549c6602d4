"""What calamine does not tell about an xlsx sheet, read from the workbook's own XML.

A sheet's XML may be hundreds of megabytes, so it is searched with patterns and never parsed.
"""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from xml.etree import ElementTree

from regcore import limits
from regcore.data.addresses import Area, column_number, parse_area
from regcore.data.facts import Address, ExcelTable, SheetFacts
from regcore.data.workbook.formulas import SUMS_UP, covers_other_rows

_WORKBOOK = "xl/workbook.xml"
_HEAD_BYTES = 200_000  # in which number formats are looked up
_SMALL_BYTES = 2_000_000  # a sheet this small is measured, whatever size it declares
_CELL_BYTES = 25  # the least that a cell of shared text takes

_TRUE = ("1", "true")
_FORMULA_CELL = re.compile(
    rb'<c (?=[^>]*\br="([A-Z]+)(\d+)")([^>]*)>\s*<f([^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?'
)
_COPIED_TO = re.compile(rb'ref="([A-Z]+\d+:[A-Z]+\d+)"')
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_DIMENSION = re.compile(rb'dimension ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_ROW = re.compile(rb'row (?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"')
_HIDDEN_COLUMNS = re.compile(
    rb'col (?=[^>]*\bhidden="(?:1|true)")(?=[^>]*\bmin="(\d+)")[^>]*\bmax="(\d+)"'
)
_STYLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)" s="(\d+)"')
_SHARED_TEXT = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
# The formats that a workbook names by number alone, as far as they bear on amounts.
_BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
_BUILT_IN |= dict.fromkeys([37, 38], "#,##0;(#,##0)") | dict.fromkeys(
    [39, 40], "#,##0.00;(#,##0.00)"
)


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._parts = archive, set(archive.namelist())
        self._workbook = self._parsed(_WORKBOOK)
        settings = self._workbook.find("{*}calcPr")
        self._calculation = {} if settings is None else settings.attrib
        self._latest: dict[str, bytes] = {}

    @staticmethod
    def suits(archive: zipfile.ZipFile) -> bool:
        return _WORKBOOK in archive.namelist()

    def is_mostly_empty(self, sheet: str) -> bool:
        """Whether the sheet spans far more cells than its XML could hold."""
        with self._archive.open(self._paths[sheet]) as part:
            declared = _DIMENSION.search(part.read(4096))
        area = parse_area(declared[1].decode()) if declared else None
        if area is None or self._size(sheet) < _SMALL_BYTES:
            area = _extent(self._xml(sheet))
        return area.cells > max(limits.UNWRITTEN_CELLS // 4, self._size(sheet))

    def check_text(self, sheet: str) -> None:
        """calamine copies a shared text for each cell, so a small file could fill the memory."""
        lengths, most = self._text_lengths, max(limits.REPEATED_BYTES, 2 * self._size(sheet))
        if max(lengths) * self._size(sheet) / _CELL_BYTES > most:
            uses = Counter(_SHARED_TEXT.findall(self._xml(sheet)))
            total = sum(lengths[int(index)] * count for index, count in uses.items())
            way_out = "delete the column that repeats a long text"
            limits.check(total, most, f'bytes of text on sheet "{sheet}"', way_out)

    def tables(self, sheet: str) -> list[ExcelTable]:
        paths = (path for kind, path in self._links(self._paths[sheet]).values() if kind == "table")
        return [
            ExcelTable(
                table.get("displayName", ""),
                area,
                has_header=table.get("headerRowCount") != "0",
                has_totals=table.get("totalsRowCount", "0") != "0",
            )
            for table in map(self._parsed, paths)
            if (area := parse_area(table.get("ref", "")))
        ]

    def facts(self, sheet: str) -> SheetFacts:
        xml, tables = self._xml(sheet), self.tables(sheet)
        self._latest = {}
        formulas = _FORMULA_CELL.findall(xml) if b"</f>" in xml else []
        is_manual = self._calculation.get("calcMode") == "manual"
        spans = _HIDDEN_COLUMNS.findall(xml, 0, xml.find(b"sheetData"))
        has_hidden = b'hidden="1"' in xml or b'hidden="true"' in xml
        merged = _MERGED.findall(xml, max(0, xml.rfind(b"</sheetData>")))
        return SheetFacts(
            hidden_rows=list(map(int, _HIDDEN_ROW.findall(xml))) if has_hidden else (),
            hidden_columns={n for first, last in spans for n in _columns(int(first), int(last))},
            tables=tables,
            totals_rows=[t.area._replace(top=t.area.bottom) for t in tables if t.has_totals],
            summary_cells=[
                cell
                for column, row, _, formula, _ in formulas
                if b":" in formula and SUMS_UP.search(formula)
                for cell in _summary_cells(_address(column, row), formula)
            ],
            stale_columns={_number(c) for c in {cell[0] for cell in formulas}} if is_manual else (),
            formats={
                _address(column, row): self._formats[style]
                for column, row, style in _STYLED_CELL.findall(xml, 0, _HEAD_BYTES)
                if style in self._formats
            },
            merged=[area for text in merged if (area := parse_area(text.decode()))],
            uncalculated=self._uncalculated(formulas),
        )

    def _uncalculated(self, formulas: list[tuple[bytes, ...]]) -> list[Address]:
        # Some libraries save 0 for every formula, and ask Excel to calculate on opening.
        asks = self._calculation.get("fullCalcOnLoad") in _TRUE
        if asks and all(value in (b"", b"0") for *_, value in formulas):
            return [_address(column, row) for column, row, *_ in formulas]
        return [
            _address(column, row)
            for column, row, attributes, _, value in formulas
            if not value and b't="str"' not in attributes and b't="inlineStr"' not in attributes
        ]

    def _xml(self, sheet: str) -> bytes:
        if sheet not in self._latest:
            self._latest = {sheet: self._archive.read(self._paths[sheet])}
        return self._latest[sheet]

    def _size(self, sheet: str) -> int:
        return self._archive.getinfo(self._paths[sheet]).file_size

    def _read(self, path: str) -> bytes:
        return self._archive.read(path) if path in self._parts else b"<absent/>"

    def _parsed(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(path))

    def _links(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that this one refers to."""
        folder, name = posixpath.split(path)
        return {
            link.get("Id", ""): (
                posixpath.basename(link.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self._parsed(f"{folder}/_rels/{name}.rels")
        }

    @cached_property
    def _paths(self) -> dict[str, str]:
        links = self._links(_WORKBOOK)
        return {
            sheet.get("name", ""): links[value][1]
            for sheet in self._workbook.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in links
        }

    @cached_property
    def _text_lengths(self) -> list[int]:
        return list(map(len, self._read("xl/sharedStrings.xml").split(b"si>")))[1::2] or [0]

    @cached_property
    def _formats(self) -> dict[bytes, str]:
        """By the number of a cell's style."""
        styles = self._parsed("xl/styles.xml")
        codes = {str(number): code for number, code in _BUILT_IN.items()} | {
            entry.get("numFmtId"): entry.get("formatCode", "")
            for entry in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return {
            b"%d" % number: code
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (code := codes.get(style.get("numFmtId"), "General")) != "General"
        }


def _extent(xml: bytes) -> Area:
    last = re.compile(rb' r="[A-Z]*(\d+)"').match(xml, max(0, xml.rfind(b' r="')))
    rows, columns = int(last[1]) if last else 1, 26
    if rows * limits.COLUMNS > len(xml):
        columns = max(map(_number, {b"Z", *re.findall(rb' r="([A-Z]{2,3})\d', xml)}))
    return Area(1, 1, rows, columns)


def _summary_cells(cell: Address, formula: bytes) -> Iterator[Address]:
    """The cell, and those that share its formula, if that covers other rows of its own column."""
    if covers_other_rows(cell, formula[formula.index(b">") :]):
        copies = _COPIED_TO.search(formula)
        area = (copies and parse_area(copies[1].decode())) or Area(*cell, *cell)
        if area.top == area.bottom:  # a formula that is filled down is its column's rule
            yield from ((area.top, at) for at in _columns(area.left, area.right))


def _columns(first: int, last: int) -> range:
    return range(first, min(last, limits.COLUMNS) + 1)


@cache
def _number(letters: bytes) -> int:
    return column_number(letters.decode())


def _address(letters: bytes, row: bytes) -> Address:
    return int(row), _number(letters)
