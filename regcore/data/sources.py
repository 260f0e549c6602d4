"""Where cells come from: a file or pasted text. Sheets are read on first use, and kept."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from regcore import limits
from regcore.data.dataset import Dataset
from regcore.data.decoding import to_utf8
from regcore.data.delimited import read_delimited
from regcore.data.facts import ExcelTable
from regcore.data.grid import Grid
from regcore.data.markup import is_markup, read_markup
from regcore.data.options import ReadOptions
from regcore.data.workbook import Workbook, damaged
from regcore.errors import SourceError
from regcore.files import read_bytes
from regcore.findings import Finding, Severity

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Source(ABC):
    name: str
    sheets: tuple[str, ...] = ("",)  # text has one, with an empty name
    hidden: Collection[str] = ()
    tells_hidden_rows = True

    @abstractmethod
    def grid(self, sheet: str, options: ReadOptions) -> Grid: ...

    def tables(self, sheet: str) -> Sequence[ExcelTable]:
        return ()

    def caveats(self, dataset: Dataset) -> Iterator[Finding]:
        """About any table that is read from it."""
        yield from ()


class WorkbookSource(Source):
    def __init__(self, content: bytes, file: Path) -> None:
        self._workbook = workbook = Workbook(content, file)
        self._grids: dict[str, Grid] = {}
        self.name, self.sheets, self.hidden = file.name, workbook.sheets, workbook.hidden
        self.tells_hidden_rows = workbook.tells_hidden_rows

    def grid(self, sheet: str, options: ReadOptions) -> Grid:
        if sheet not in self._grids:
            self._grids[sheet] = self._workbook.grid(sheet)
        return self._grids[sheet]

    def tables(self, sheet: str) -> Sequence[ExcelTable]:
        return self._workbook.tables(sheet)


class MarkupSource(Source):
    """A web page or an XML spreadsheet, as many systems export under the name of an xls file."""

    def __init__(self, content: bytes, name: str) -> None:
        self._grids = read_markup(content, name)
        self.name, self.sheets = name, tuple(self._grids)

    def grid(self, sheet: str, options: ReadOptions) -> Grid:
        return self._grids[sheet]


class TextSource(Source):
    """A delimited file's bytes, or pasted text."""

    def __init__(self, content: bytes | str, name: str, *, is_as_displayed: bool = False) -> None:
        self._content, self._is_as_displayed = content, is_as_displayed
        self._latest: dict[object, Grid] = {}
        self.name = name

    def grid(self, sheet: str, options: ReadOptions) -> Grid:
        key = options.encoding, options.decimal
        if key not in self._latest:
            self._latest = {key: self._read(options)}
        return self._latest[key]

    def caveats(self, dataset: Dataset) -> Iterator[Finding]:
        if self._is_as_displayed:
            message = (
                "The cells were pasted as plain text, so the numbers are as displayed, with any "
                "rounding. Open the workbook itself to use every digit."
            )
            is_formatted = any(column.unit for column in dataset.columns)
            yield Finding(
                "as_displayed", Severity.WARNING if is_formatted else Severity.NOTE, message
            )

    def _read(self, options: ReadOptions) -> Grid:
        content, name = self._content, self.name
        if isinstance(content, str):
            return read_delimited(content.encode(errors="replace"), name, options)
        if not name.lower().endswith(_WORKBOOK_SUFFIXES):
            return read_delimited(to_utf8(content, name, options.encoding), name, options)
        # Many systems export text under a workbook's name. Anything else so named is damaged.
        try:
            grid = read_delimited(to_utf8(content, name, options.encoding), name, options)
        except SourceError:
            raise damaged(name) from None
        if min(grid.kinds.shape) < 2:
            raise damaged(name)
        return grid


def open_source(path: str | os.PathLike[str]) -> Source:
    """The content decides the format, whatever the file is called."""
    file = Path(path)
    try:
        size = file.stat().st_size
        limits.check(size, limits.FILE_BYTES, f"bytes in {file.name}", "use a sample of the rows")
        content = read_bytes(file)
    except FileNotFoundError, NotADirectoryError, ValueError:
        raise SourceError(f"There is no file {file}; check its name and folder.") from None
    except OSError as error:
        way_out = "choose a file in it" if file.is_dir() else "close it elsewhere, or use a copy"
        raise SourceError(f"{file} cannot be opened ({error.strerror}); {way_out}.") from None
    if not content:
        raise SourceError(f"{file.name} is empty; save or export it again.")
    if content.startswith(_WORKBOOK_SIGNATURES):
        return WorkbookSource(content, file)
    return (MarkupSource if is_markup(content) else TextSource)(content, file.name)
