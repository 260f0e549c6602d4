"""Tables in a web page, and in Excel's XML Spreadsheet format, which its clipboard uses too."""

import datetime as dt
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

from regcore import limits, progress
from regcore.data.decoding import to_utf8
from regcore.data.facts import Address, SheetFacts
from regcore.data.grid import CellError, Grid
from regcore.data.sparse import from_places
from regcore.errors import SourceError

_OPENING = re.compile(rb"\s*<(?:\?xml|!doctype|!--|html|head|meta|body|style|div|table)\b", re.I)
_SPREADSHEET = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_SPREADSHEET}}}"


def is_markup(content: bytes) -> bool:
    return bool(_OPENING.match(content[:400].translate(None, b"\0\xef\xbb\xbf\xfe\xff")))


def read_markup(content: bytes, name: str) -> dict[str, Grid]:
    """By sheet. A web page has one, with its tables under each other."""
    try:
        if f'{_SPREADSHEET}"'.encode() in content[:2_000].replace(b"\0", b""):
            grids = dict(_worksheets(content))
        else:
            page = _Page()
            page.feed(to_utf8(content, name, None).decode())
            grids = {"": page.grid()} if page.cells else {}
    except ElementTree.ParseError, ValueError, LookupError, AssertionError:
        grids = {}
    if not grids:
        raise SourceError(
            f"{name} is a web page or an XML file with no table that Regcore can read; open it "
            "in Excel and save it as xlsx."
        )
    return grids


def _worksheets(content: bytes) -> Iterator[tuple[str, Grid]]:
    cells: dict[Address, object] = {}
    hidden: dict[str, list[int]] = {f"{_SS}Row": [], f"{_SS}Column": []}
    last = dict.fromkeys(hidden, 0)
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if (tag := element.tag) in hidden:
            progress.report("Reading", 0.0)
            numbers = _place(element, last[tag], "Span")
            last[tag], column = numbers[-1], 0
            if element.get(f"{_SS}Hidden") == "1":
                hidden[tag] += numbers[: limits.COLUMNS]
            for cell in element.iterfind(f"{_SS}Cell"):
                columns = _place(cell, column, "MergeAcross")
                if (data := cell.find(f"{_SS}Data")) is not None:
                    cells[numbers[0], columns[0]] = _value(data)
                column = columns[-1]
            element.clear()
        elif tag == f"{_SS}Worksheet":
            grid = from_places(list(cells), list(cells.values()))
            facts = SheetFacts(hidden[f"{_SS}Row"], hidden[f"{_SS}Column"])
            yield element.get(f"{_SS}Name", ""), replace(grid, facts=facts)
            cells, hidden, last = {}, {tag: [] for tag in hidden}, dict.fromkeys(hidden, 0)


def _place(element: ElementTree.Element, previous: int, more: str) -> range:
    """An element follows the previous one unless it says where it is, and may cover more."""
    first = int(element.get(f"{_SS}Index", previous + 1))
    numbers = range(first, first + int(element.get(_SS + more, 0)) + 1)
    if not 0 < numbers[0] <= numbers[-1] <= limits.ROWS:
        raise ValueError(numbers)
    return numbers


def _value(data: ElementTree.Element) -> object:
    text = "".join(data.itertext())
    match data.get(f"{_SS}Type") if text else None:
        case "Number":
            return float(text)
        case "Boolean":
            return text == "1"
        case "DateTime":
            moment = dt.datetime.fromisoformat(text)
            return moment.time() if moment.year < 1900 else moment
        case "Error":
            return CellError(text)
    return text


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.cells: dict[Address, list[str]] = {}
        self._text: list[str] = []
        self._row = self._column = 0
        self._covered_to: dict[int, int] = {}  # the last row of a cell that spans some, by column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            progress.report("Reading", 0.0)
            self._row, self._column = self._row + 1, 1
        elif tag == "br":
            self._text.append(" ")
        elif tag in ("td", "th") and self._row:
            while self._covered_to.get(self._column, 0) >= self._row:
                self._column += 1
            self._text = self.cells[self._row, self._column] = []
            across, down = (int(dict(attrs).get(key) or 1) for key in ("colspan", "rowspan"))
            for _ in range(min(across, 1_000)):
                self._covered_to[self._column] = self._row + down - 1
                self._column += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "table"):
            self._text = []
        if tag == "table":
            self._row += 1

    def handle_data(self, data: str) -> None:
        self._text.append(data)

    def grid(self) -> Grid:
        texts = [" ".join("".join(parts).split()) or None for parts in self.cells.values()]
        grid = from_places(list(self.cells), texts)
        return replace(grid, is_text_file=True, decimal=grid.likely_decimal)
