"""Where a table is, and what the user has said about it."""

from collections.abc import Collection
from dataclasses import dataclass

from regcore.arrays import Bools, Codes, Ints
from regcore.data.addresses import Area
from regcore.data.grid import BOOL, EMPTY, Grid

MOST_TABLES = 30  # on one sheet
SAMPLE_ROWS = 50  # that show what each column holds
WIDEST_GAP = 2  # empty rows under a header, or spacer columns inside a table


@dataclass(frozen=True, eq=False)
class Region:
    """A table's place, as indices into its grid."""

    columns: Ints
    header: int | None
    rows: Ints
    skipped: Ints  # notes, units and repeated headers between the header and the last row

    def area(self, grid: Grid) -> Area:
        top = self.rows[0] if self.header is None else self.header
        rows = grid.row_numbers[[top, self.rows[-1]]].tolist()
        columns = grid.column_numbers[self.columns[[0, -1]]].tolist()
        return Area(rows[0], columns[0], rows[1], columns[1])


@dataclass(frozen=True)
class Search:
    wanted: Collection[str] = ()  # keys of the headers that the model names
    headers: str = "auto"
    every_column: bool = False  # the user chose the columns
    every_row: bool = False  # and the rows
    are_cases: bool = False  # rows to forecast, where a budget is just what is wanted
    is_file: bool = False
    may_turn: bool = True  # or rearrange in any other way


def is_value(looks: Codes) -> Bools:
    """Numbers, dates and truth values."""
    found: Bools = (looks != EMPTY) & (looks <= BOOL)
    return found


def until_empty(looks: Codes) -> Codes:
    """These columns, down to their first empty row."""
    filled = looks.any(axis=0)
    return looks if filled.all() else looks[:, : filled.argmin()]
