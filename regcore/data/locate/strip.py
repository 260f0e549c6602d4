"""Which rows a table spans: its header, its records, and where it ends."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Bools, Ints
from regcore.data.facts import ExcelTable
from regcore.data.grid import EMPTY, ERROR, TEXT, Grid
from regcore.data.locate.headers import (
    best_header,
    is_next_page,
    is_numeric_header,
    lines_above,
    row_keys,
)
from regcore.data.locate.region import (
    MOST_TABLES,
    SAMPLE_ROWS,
    WIDEST_GAP,
    Region,
    Search,
    is_value,
    until_empty,
)

_FOOTNOTE_ROWS = 12


class Strip:
    """Some columns, from the end of any table above. Rows are counted from the top of the grid."""

    def __init__(self, grid: Grid, span: slice, ceiling: int, top: int, search: Search) -> None:
        self.grid, self.span, self.ceiling, self.top, self.search = grid, span, ceiling, top, search
        self.columns = np.arange(span.start, span.stop)
        looks = grid.looks[span]
        sample = until_empty(looks[:, top : top + SAMPLE_ROWS])
        sample = sample[:, is_value(sample).any(axis=0)]
        values, words = is_value(sample).sum(axis=1), (sample == TEXT).sum(axis=1)
        holds_values = (values > 0) & (values >= words)
        self.value_columns = self.columns[holds_values]
        self.is_usual: Bools = (sample != EMPTY).mean(axis=1) >= 0.5
        self.usual = max(1, int(self.is_usual.sum()))

        # For each row, counts of its cells: by what they hold, and whether their column expects it.
        self.filled, self.values, self.markers, self.misplaced, self.fitting = np.zeros(
            (5, looks.shape[1]), np.int16
        )
        for column, expects_values, is_usual in zip(
            looks, holds_values, self.is_usual, strict=True
        ):
            fits = is_value(column) if expects_values else column == TEXT
            self.filled += column != EMPTY
            self.fitting += fits & is_usual
            if expects_values:
                self.values += fits
                self.markers += column == ERROR
                self.misplaced += column == TEXT

    @cached_property
    def is_heading(self) -> Bools:
        """Rows with words over most of the columns that hold values."""
        twice, columns = 2 * self.misplaced, len(self.value_columns)
        is_heading: Bools = (twice > columns) | ((twice == columns) & (self.values == 0))
        return is_heading & (2 * self.filled > self.usual)

    @cached_property
    def is_record(self) -> Bools:
        has_markers = (self.markers > 0) & (self.misplaced == 0)
        has_words = (self.filled > 1) & (self.misplaced == 0)  # and blanks for all its numbers
        is_record: Bools = (self.values > 0) | has_words | has_markers
        is_record |= 2 * self.fitting >= self.usual
        return is_record

    def table(self) -> Region | None:
        if not len(self.value_columns):
            return None
        header, start = self._header()
        is_record = self.is_record.copy()
        if header is not None:
            is_record[self._repeats(header, start)] = False
        end = self._end(header, start, is_record)
        if start + 1 < end < len(is_record) and self.is_heading[end]:
            # The next table's title may be a year, and so look like a record.
            is_record[end - 2 : end] &= (self.filled[end - 2 : end] > 1) | (self.usual < 2)
        rows = start + np.flatnonzero(is_record[start:end])
        if not len(rows):
            return None
        inside = slice(start if header is None else header + 1, rows[-1])
        is_record[:start] = False
        skipped = inside.start + np.flatnonzero((self.filled[inside] > 0) & ~is_record[inside])
        return Region(self._kept_columns(header, rows), header, rows, skipped)

    def _header(self) -> tuple[int | None, int]:
        """The header's row, if there is one, and the row where the data may start."""
        top, wanted, columns = self.top, self.search.wanted, self.value_columns
        start, headings = self._headings_above()
        if self.search.headers == "no":
            return None, top if headings else start
        headings = headings or self._sparse_header()
        names_columns = bool(wanted) and set(wanted) <= set(row_keys(self.grid, self.columns, top))
        if headings and self._numbers_the_columns(top):
            start = top + 1
        elif headings and is_numeric_header(self.grid, columns, top, strict=True):
            start, headings = top + 1, [top, *headings]
        if len(headings) > 1:
            return best_header(self.grid, self.columns, headings, max(start, top), wanted), start
        if headings:
            return headings[0], start
        if (
            names_columns
            or self.misplaced[top]
            or self.search.headers == "yes"
            or is_numeric_header(self.grid, columns, top, strict=False)
        ):
            return top, top + 1
        return None, top

    def _sparse_header(self) -> list[int]:
        """Names over only some columns: two at least, or one that the model asks for."""
        row = self.top - 1
        if row < self.ceiling or self.values[row]:
            return []
        is_asked = set(row_keys(self.grid, self.value_columns, row)).intersection(
            self.search.wanted
        )
        return [row] if self.misplaced[row] > 1 or is_asked else []

    def _numbers_the_columns(self, row: int) -> bool:
        """1, 2, 3 over a column of words too, so that it cannot be a record."""
        numbers = [str(number) for number in range(1, len(self.columns) + 1)]
        has_words = 1 < len(self.value_columns) < len(self.columns)
        return has_words and row_keys(self.grid, self.columns, row) == numbers

    def _headings_above(self) -> tuple[int, list[int]]:
        """The row under the nearest heading, and the headings that are near enough to count."""
        headings: list[int] = []
        gap = 0
        for row in range(self.top - 1, self.ceiling - 1, -1):
            gap = 0 if self.filled[row] else gap + 1
            if gap > (0 if headings else WIDEST_GAP) or (headings and row < headings[0] - 3):
                break
            if self.is_heading[row]:
                headings.append(row)
        return (headings[0] + 1 if headings else self.top), headings

    def _repeats(self, header: int, start: int) -> list[int]:
        """Rows that repeat the header, or the units under it, as on each printed page."""
        first = self.value_columns[0]
        is_alike = self.grid.values[first, start:] == self.grid.values[first, header]
        suspects = start + np.flatnonzero(self.is_heading[start:] | is_alike)
        originals = [row_keys(self.grid, self.columns, row) for row in range(header, start)]
        return [
            row for row in suspects.tolist() if row_keys(self.grid, self.columns, row) in originals
        ]

    def _end(self, header: int | None, start: int, is_record: Bools) -> int:
        """The first row under the table."""
        if self.search.every_row:
            return len(is_record)
        table = self._excel_table()
        end = int(self.grid.row_numbers.searchsorted(table.area.bottom, "right")) if table else 0
        if table and table.has_totals:
            return end
        return max(end, self._end_by_looks(header, start, is_record))

    def _excel_table(self) -> ExcelTable | None:
        """The one that the first record is in."""
        row = self.grid.row_numbers[self.top]
        column = self.grid.column_numbers[self.value_columns[0]]
        for table in self.grid.facts.tables:
            top, left, bottom, right = table.area
            if top <= row <= bottom and left <= column <= right:
                return table
        return None

    def _end_by_looks(self, header: int | None, start: int, is_record: Bools) -> int:
        end = next(self._other_headers(header, start), len(is_record))
        changes = np.diff(is_record[start:end], prepend=False, append=False)
        tops, bottoms = (start + np.flatnonzero(changes)).reshape(-1, 2).T
        if len(tops) < 2:
            return end

        def total(by_row: Array, tops: Ints, bottoms: Ints) -> Ints:
            running = np.concatenate([[0], np.cumsum(by_row, dtype=np.intp)])
            totals: Ints = running[bottoms] - running[tops]
            return totals

        # After a gap the table goes on if its rows look as before, and more so after a note.
        heights = bottoms - tops
        likeness = total(self.fitting, tops, bottoms) / heights / self.usual
        after_note = total(self.filled > 0, np.roll(bottoms, 1), tops) > 0
        is_footnote = (tops == tops[-1]) & (heights <= _FOOTNOTE_ROWS)
        goes_on = np.where(after_note | is_footnote, likeness > 0.66, likeness >= 0.5)
        goes_on |= total(self.fitting == self.usual, tops, bottoms) > 0
        looks = self.grid.looks
        beside = [c for c in (self.span.start - 1, self.span.stop) if 0 <= c < len(looks)]
        if header is None:  # a few lines of details above a wider table
            unused = [*beside, *self.columns[~self.is_usual]]
            goes_on &= total(np.logical_or.reduce(looks[unused]), tops, bottoms) < heights / 2
        is_header = np.zeros(len(tops), bool)
        for stretch, top in enumerate(tops[1:MOST_TABLES].tolist(), 1):
            is_header[stretch] = is_numeric_header(self.grid, self.value_columns, top, strict=True)
        goes_on &= ~is_header
        goes_on[0] = True
        # Patchy rows between two gaps do not end a table that carries on after them.
        patchy = np.flatnonzero(~goes_on[:-1] & ~is_header[:-1] & (header is not None))
        for stretch in reversed(patchy.tolist()):
            goes_on[stretch] = goes_on[stretch + 1]
        return end if goes_on.all() else int(tops[goes_on.argmin()])

    def _other_headers(self, header: int | None, start: int) -> Iterator[int]:
        repeats = set() if header is None else set(self._repeats(header, start))
        others = {row for row in repeats if self._starts_other_figures(header or 0, row)}
        headings = (start + 1 + np.flatnonzero(self.is_heading[start + 1 :])).tolist()
        for row in sorted(others.union(headings)):
            words = set(row_keys(self.grid, self.value_columns, row)) - {""}
            is_full = len(words) == len(self.value_columns) > 1 and not self.values[row]
            is_one_remark = len(words) == 1 < self.misplaced[row]  # such as closed, closed
            after_gap = not (self.is_record[row - 1] or is_one_remark)
            under_details = header is None and row < start + 15
            if row in others or (row not in repeats and (is_full or after_gap or under_details)):
                yield row

    def _starts_other_figures(self, header: int, repeat: int) -> bool:
        """Whether the same header stands under a title of its own, or over other units."""
        ours, theirs = (lines_above(self.grid, self.columns, row) for row in (header, repeat))
        # Rows that still lack their outcome belong to the table, to be forecast.
        first, later = (self.values[row + 1 : row + 6].max(initial=0) for row in (header, repeat))
        if later >= first and not (self.search.are_cases or is_next_page(ours, theirs)):
            return True
        if repeat + 1 == len(self.filled) or not self.misplaced[header + 1]:
            return False
        names, units, again, below = (
            row_keys(self.grid, self.value_columns, row)
            for row in (header, header + 1, repeat, repeat + 1)
        )
        are_units = not self.values[[header + 1, repeat + 1]].any() and any(below)
        return names == again and are_units and units != below

    def _kept_columns(self, header: int | None, rows: Ints) -> Ints:
        """Leaves out spacers, and remarks beside the table that have no header."""
        looks = self.grid.looks[self.span]
        filled = np.count_nonzero(looks[:, rows[0] : rows[-1] + 1], axis=1)
        has_header = looks[:, header] != EMPTY if header is not None else False
        solid = np.flatnonzero(has_header | (filled >= len(rows) / 2) | self.is_usual)
        keep = has_header | (filled > 0)
        if len(solid) and not self.search.every_column:
            keep[: solid[0]] = keep[solid[-1] + 1 :] = False
        kept: Ints = self.columns[keep]
        return kept
