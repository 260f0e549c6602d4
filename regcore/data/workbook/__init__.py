"""Sheets of xlsx, xlsm, xlsb, xls and ods workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import python_calamine as calamine

from regcore import limits, progress
from regcore.data.addresses import Area
from regcore.data.facts import NO_FACTS, Address, ExcelTable, SheetFacts
from regcore.data.grid import DATE, EMPTY, NUMBER, TEXT, UNCALCULATED, CellError, Grid
from regcore.data.sparse import from_filled_rows, from_places, with_cells
from regcore.data.workbook.ods import ods_facts
from regcore.data.workbook.xls import xls_facts
from regcore.data.workbook.xlsx import Xlsx
from regcore.errors import LimitError, RegcoreError, SourceError


class Workbook:
    """Works on the file's bytes, so the file itself is never held open."""

    def __init__(self, content: bytes, file: Path) -> None:
        self._content, self._name = content, file.name
        self._xlsx: Xlsx | None = None
        self._facts: dict[str, SheetFacts] = {}  # of ods and xls, whose sheets are read at once
        self._is_ods, is_xls = False, not content.startswith(b"PK")
        with self._plain_errors():
            if not is_xls:
                self._look_inside(zipfile.ZipFile(io.BytesIO(content)))
            try:
                self._book = calamine.load_workbook(io.BytesIO(content))
            except calamine.CalamineError:
                calamine.load_workbook(file).close()  # only by path does it report a password
                raise
            self._calamine_merges = not (self._xlsx or self._is_ods)
            if is_xls:
                self._facts = dict(zip(self._book.sheet_names, xls_facts(content), strict=False))
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self.hidden = {s.name for s in sheets if s.visible != calamine.SheetVisibleEnum.Visible}
        self.tells_hidden_rows = bool(self._xlsx or self._is_ods or is_xls)

    def _look_inside(self, archive: zipfile.ZipFile) -> None:
        unpacked = sum(part.file_size for part in archive.infolist())
        what = f"bytes in {self._name}, once unpacked,"
        limits.check(unpacked, limits.FILE_BYTES, what, "save the sheet as a CSV file")
        if Xlsx.suits(archive):
            self._xlsx = Xlsx(archive)
        elif "content.xml" in archive.namelist():
            self._is_ods, self._facts = True, ods_facts(archive.read("content.xml"), self._name)

    def grid(self, sheet: str) -> Grid:
        with self._plain_errors():
            grid = self._xlsx_grid(self._xlsx, sheet) if self._xlsx else self._dense_grid(sheet)
            _fill_merged_labels(grid, grid.facts.merged)
        return grid

    def tables(self, sheet: str) -> Sequence[ExcelTable]:
        with self._plain_errors():
            return self._xlsx.tables(sheet) if self._xlsx else ()

    def _xlsx_grid(self, xlsx: Xlsx, sheet: str) -> Grid:
        xlsx.check_text(sheet)
        read = self._sparse_grid if xlsx.is_mostly_empty(sheet) else self._dense_grid
        with ThreadPoolExecutor(1) as other_thread:  # unpacking needs no interpreter lock
            reading_facts = other_thread.submit(xlsx.facts, sheet)
            grid = read(sheet)
        facts = reading_facts.result()
        grid = with_cells(grid, facts.uncalculated, np.uint8(UNCALCULATED), np.nan)
        return replace(grid, facts=facts)

    def _dense_grid(self, name: str) -> Grid:
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._calamine_merges)
        except calamine.CalamineError as error:
            if "limit exceeded" not in str(error):
                raise
            if self._xlsx:
                return self._sparse_grid(name)
            raise LimitError(
                f'Sheet "{name}" of {self._name} spans more than 100,000,000 cells; delete any '
                "stray cell far from the table (Ctrl+End finds it), or save the file as xlsx."
            ) from None
        if sheet.start is None or sheet.end is None:
            return Grid.blank(0, 0)
        # The rows start at the top of the sheet, but at its first used column.
        rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
        height, left = sheet.end[0] + 1, sheet.start[1] + 1
        if height * sheet.width > max(limits.UNWRITTEN_CELLS // 4, 10 * len(self._content)):
            grid = from_filled_rows(rows, left)  # the file is too small to fill such a sheet
        else:
            grid = Grid.from_stream(rows, height, sheet.width, left=left)
        corners = sheet.merged_cell_ranges if self._calamine_merges else []
        merged = [Area(*(index + 1 for index in (*first, *last))) for first, last in corners]
        return replace(grid, facts=replace(self._facts.get(name, NO_FACTS), merged=merged))

    def _sparse_grid(self, name: str) -> Grid:
        """calamine fills the whole rectangle; openpyxl visits only the cells that exist."""
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # about features that saving would lose
            book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True, data_only=True)
            sheet = book[name]
            sheet.reset_dimensions()
            places, contents = list[Address](), list[object]()
            for row in filter(None, sheet.iter_rows()):
                progress.report("Reading", 0.0)
                for cell in row:
                    if cell.value is not None:
                        places.append((cell.row, cell.column))
                        is_error = cell.data_type == "e"
                        contents.append(CellError(str(cell.value)) if is_error else cell.value)
        return from_places(places, contents)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except calamine.PasswordError:
            raise SourceError(
                f"{self._name} is protected by a password; save a copy without one "
                "(File > Info > Protect Workbook) and open that."
            ) from None
        except RegcoreError, progress.Cancelled, KeyboardInterrupt, MemoryError:
            raise
        except BaseException as error:  # each parser fails its own way; Rust's is no Exception
            raise damaged(self._name) from error


def damaged(name: str) -> SourceError:
    return SourceError(
        f"{name} is damaged or is not a workbook; open it in Excel and save it again as xlsx."
    )


def _fill_merged_labels(grid: Grid, merged: Sequence[Area]) -> None:
    """A label merged down a column belongs to each of its rows; an amount may be for them all."""

    @cache
    def holds_years(column: int) -> bool:
        at = np.searchsorted(grid.column_numbers, column)
        return bool(np.isin(grid.values[at, grid.kinds[at] == NUMBER], range(1990, 2051)).all())

    for area in merged:
        part = grid.crop(area)
        if area.left != area.right or not part.kinds.size:
            continue
        if part.kinds[0, 0] in (TEXT, DATE) or (
            part.kinds[0, 0] == NUMBER and holds_years(area.left)
        ):
            below = part.kinds[0] == EMPTY
            part.kinds[0, below], part.values[0, below] = part.kinds[0, 0], part.values[0, 0]
