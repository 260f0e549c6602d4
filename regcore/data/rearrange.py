"""Makes a table with one record to a row from one that runs across, or from several.

The result is a new grid that starts at A1, and knows the home of each of its cells. Summaries are
found beforehand, while each still stands beside the rows that it sums up.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regcore import limits
from regcore.arrays import Array, Ints
from regcore.data.addresses import Area, Homes
from regcore.data.facts import SheetFacts
from regcore.data.grid import EMPTY, ERROR, TEXT, Grid
from regcore.data.locate import Region, Search, find_tables
from regcore.data.locate.region import is_value
from regcore.data.periods import period_columns
from regcore.data.tables import FORMAT_ROWS, header_names, summary_rows
from regcore.wording import name_key

PERIOD, SHEET = "Period", "Sheet"  # the columns that are added

_NAMES_TIME = re.compile(r"(?:fiscal )?(?:date|day|week|month|quarter|year|period|time)", re.I)


@dataclass(frozen=True, eq=False)
class Piece:
    """Some records of one grid. The arrays are indices into it, by [variable, record]."""

    grid: Grid
    columns: Array
    rows: Array
    sheet: str = ""
    summaries: Array = field(default_factory=lambda: np.empty(0, np.intp))  # among the records


def area_to_turn(grid: Grid, region: Region) -> Area:
    """A row of words among the figures ends a table that is read downwards, but not this one."""
    filled = grid.looks[region.columns, region.rows[-1] :].any(axis=0)
    last = region.rows[-1] + max(0, np.append(filled, False).argmin() - 1)
    return region.area(grid)._replace(bottom=int(grid.row_numbers[last]))


def turned(grid: Grid, region: Region, search: Search) -> Grid | None:
    """Each row becomes a column, under the label that starts it."""
    grid = grid.crop(area_to_turn(grid, region))
    if len(grid.row_numbers) > limits.COLUMNS:
        return None
    across = Grid(grid.kinds.T, grid.values.T, grid.texts, grid.column_numbers, grid.row_numbers)
    tables = find_tables(across, replace(search, every_column=True, every_row=True))
    if not tables or tables[0].header is None:
        return None
    table = tables[0]
    has_cells = across.looks[np.ix_(table.columns, table.rows)].any(axis=1)
    table = replace(table, columns=table.columns[has_cells])  # without the headings of sections
    names = header_names(across, table)
    is_timeline = len(period_columns(grid, table.rows, int(table.columns[0]))) > 0
    if is_timeline and not _NAMES_TIME.match(names[0]) and name_key(names[0]) not in search.wanted:
        names[0] = PERIOD  # the corner, such as "Item", describes the other labels
    return _assembled(names, [Piece(grid, table.rows[None], table.columns[:, None])])


def unpivoted(grid: Grid, region: Region, periods: Ints, name: str) -> Grid:
    """One record for each row and period. Figures after the first period, such as totals, go."""
    keeps = ~is_value(grid.looks[np.ix_(region.columns, region.rows)]).any(axis=1)
    keeps &= (grid.looks[region.columns, region.header] != EMPTY) & ~np.isin(
        region.columns, periods
    )
    keeps |= region.columns < periods[0]
    names = [name for name, kept in zip(header_names(grid, region), keeps, strict=True) if kept]
    limits.check_table(len(region.rows) * len(periods), len(names) + 2)
    row, period = (part.ravel() for part in np.meshgrid(region.rows, periods))
    columns = [*(np.full_like(row, column) for column in region.columns[keeps]), period, period]
    rows = [*[row] * len(names), np.full_like(row, region.header), row]
    summaries = np.flatnonzero(np.isin(row, summary_rows(grid, region)))
    piece = Piece(grid, np.array(columns), np.array(rows), summaries=summaries)
    return _assembled([*names, PERIOD, name], [piece])


def stacked(tables: Sequence[tuple[str, str, Grid, Region]]) -> Grid:
    """From each table's name, sheet, grid and region. The columns are those that all have."""
    names, pieces = min((header_names(*table[2:]) for table in tables), key=len), []
    for _, sheet, grid, region in tables:
        by_key = dict(zip(map(name_key, header_names(grid, region)), region.columns, strict=True))
        # The first is a stand-in for the table's name.
        columns = np.array([by_key[name_key(name)] for name in (names[0], *names)])
        summaries = np.flatnonzero(np.isin(region.rows, summary_rows(grid, region)))
        pieces.append(Piece(grid, columns[:, None], region.rows[None], sheet, summaries))
    grid = _assembled([SHEET, *names], pieces)
    codes = grid.texts.encode(name for name, *_ in tables)
    grid.kinds[0, 1:], grid.values[0, 1:] = TEXT, np.repeat(codes, [p.rows.size for p in pieces])
    hidden = set(grid.facts.hidden_columns) - {1}
    return replace(grid, facts=replace(grid.facts, category_columns={1}, hidden_columns=hidden))


def _assembled(names: list[str], pieces: list[Piece]) -> Grid:
    heights = [np.broadcast_shapes(piece.columns.shape, piece.rows.shape)[1] for piece in pieces]
    grid = Grid.blank(1 + sum(heights), len(names))
    grid.kinds[:, 0], grid.values[:, 0] = TEXT, grid.texts.encode(names)
    home_rows, home_columns = np.zeros((2, *grid.kinds.shape), np.int32)
    is_hidden = np.zeros(grid.kinds.shape, bool)
    sheets, totals, stale, top = [pieces[0].sheet], list[Area](), set[int](), 1
    for piece, height in zip(pieces, heights, strict=True):
        source, part = piece.grid, np.s_[:, top : top + height]
        grid.kinds[part] = kinds = source.kinds[piece.columns, piece.rows]
        grid.values[part] = source.values[piece.columns, piece.rows]
        is_text = (kinds == TEXT) | (kinds == ERROR)
        codes, which = np.unique(grid.values[part][is_text].astype(np.intp), return_inverse=True)
        recoded = grid.texts.encode(map(source.texts.all.__getitem__, codes))
        grid.values[part][is_text] = np.array(recoded)[which]
        rows, columns = source.row_numbers[piece.rows], source.column_numbers[piece.columns]
        home_rows[part], home_columns[part] = rows, columns
        facts = source.facts
        is_hidden[part] = np.isin(rows, facts.hidden_rows) | np.isin(
            columns, [*facts.hidden_columns]
        )
        has_formulas = np.isin(home_columns[part], [*facts.stale_columns]).any(axis=1)
        stale.update((1 + np.flatnonzero(has_formulas)).tolist())
        totals += [Area(row, 1, row, len(names)) for row in (top + 1 + piece.summaries).tolist()]
        sheets += [piece.sheet] * height
        if earlier := source.homes:  # it was turned or unpivoted before it was stacked
            home_rows[part] = earlier.rows[piece.columns, piece.rows]
            home_columns[part] = earlier.columns[piece.columns, piece.rows]
        top += height
    home_rows[:, 0], home_columns[:, 0] = home_rows[:, 1], home_columns[:, 1]
    hidden_columns = is_hidden[:, 1:].all(axis=1)
    first = pieces[0].grid.facts.formats
    facts = SheetFacts(
        hidden_rows=(1 + np.flatnonzero(is_hidden[~hidden_columns].any(axis=0))).tolist(),
        hidden_columns=set((1 + np.flatnonzero(hidden_columns)).tolist()),
        totals_rows=totals,
        stale_columns=stale,
        formats={
            (row + 1, column + 1): first[home]
            for column, row in np.ndindex(
                len(names), min(1 + heights[0], FORMAT_ROWS) * bool(first)
            )
            if (home := (home_rows[column, row], home_columns[column, row])) in first
        },
    )
    homes = Homes(home_rows, home_columns, sheets if len(set(sheets)) > 1 else ())
    source = pieces[0].grid
    return replace(
        grid, is_text_file=source.is_text_file, decimal=source.decimal, facts=facts, homes=homes
    )
