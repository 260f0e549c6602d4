"""Decides how the chosen table is meant: as it stands, turned, unpivoted, or stacked."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regcore import limits
from regcore.arrays import Ints
from regcore.data.candidates import Candidate
from regcore.data.grid import TEXT, Grid
from regcore.data.locate import Region, Search
from regcore.data.locate.headers import row_keys, says_not_actual
from regcore.data.locate.region import is_value
from regcore.data.options import ReadOptions
from regcore.data.periods import period_columns
from regcore.data.rearrange import PERIOD, SHEET, area_to_turn, stacked, turned, unpivoted
from regcore.data.totals.labels import Figure, read_label
from regcore.errors import SourceError
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import count, listing, name_key

_VALUE = "Value"
_FEWEST_PERIODS = 6  # to rearrange a table unasked; a few years may well explain the next
_LISTS_VARIABLES = re.compile(r"|(?:line )?items?|line|metric|measure|indicator|account|variable")
_NUMBERING = "Rows are numbered as in that table, with its header as row 1."


@dataclass(frozen=True, eq=False)
class Shape:
    table: Candidate  # as it is to be read
    sources: list[Candidate]  # that it was made from
    findings: tuple[Finding, ...] = ()
    unpivot: str = ""
    twins: tuple[Candidate, ...] = ()  # that could as well have been turned


def shape_of(
    best: Candidate, candidates: list[Candidate], search: Search, options: ReadOptions
) -> Shape:
    rearrange: Callable[[Candidate], Grid | None]
    unpivot = options.unpivot
    twins = [] if name_key(unpivot) in search.wanted else _with_labels(best, candidates, search)
    labelled = max(twins, key=_is_actual, default=None)
    if not (labelled or unpivot or search.wanted or search.are_cases):
        labelled, unpivot = _unasked(best, is_file=search.is_file)
    rearrange = partial(_turned, search=search)
    if labelled and (grid := rearrange(labelled)):
        shape = Shape(_whole(labelled, grid), [labelled], (_turned_note(labelled),), "", (*twins,))
    elif unpivot:
        rearrange = partial(_unpivoted, name=unpivot)
        if (grid := rearrange(best)) is None:
            raise SourceError(
                f"The option unpivot needs periods across the columns, and {best.area} has none; "
                "remove the option, or choose other cells."
            )
        shape = Shape(_whole(best, grid), [best], (_unpivoted_note(best, unpivot),), unpivot)
    else:
        shape = Shape(best, [best])
        return _stacked(shape, {table: table for table in candidates}) if options.stack else shape
    if not options.stack:
        return shape
    return _stacked(shape, {c: _whole(c, grid) for c in candidates if (grid := rearrange(c))})


def _with_labels(best: Candidate, candidates: list[Candidate], search: Search) -> list[Candidate]:
    """The tables whose rows, each under a label of its own, are what the model names."""
    in_headers, named = len(best.keys.intersection(search.wanted)), dict[Candidate, int]()
    for table in candidates if in_headers < len(search.wanted) else ():
        grid, area = table.grid, area_to_turn(table.grid, table.region)
        words = [c for c in table.region.columns[:3] if TEXT in grid.kinds[c, table.region.rows]]
        rows = range(*grid.row_numbers.searchsorted([area.top, area.bottom + 1]))[: limits.COLUMNS]
        labels = Counter(key for row in rows for key in set(row_keys(grid, np.array(words), row)))
        if rows_named := sum(labels[key] == 1 for key in search.wanted):
            named[table] = rows_named + (name_key(PERIOD) in search.wanted)
        elif len(candidates) == 1 and not in_headers and all(map(labels.get, search.wanted)):
            raise SourceError(
                f"The model names rows of {area}, but each of those labels stands on several "
                "rows; choose the cells of one block, or give each row a label of its own."
            )
    most = max(named.values(), default=0)
    return [table for table in named if named[table] == most > in_headers]


def _is_actual(table: Candidate) -> bool:
    """The corner of a table that runs across is often its title."""
    [corner] = row_keys(table.grid, table.region.columns[:1], table.region.header or 0)
    return table.is_actual and not (table.is_hidden or says_not_actual(corner))


def _unasked(table: Candidate, *, is_file: bool) -> tuple[Candidate | None, str]:
    """With no model to go by: the table if it is to be turned, and a name if unpivoted."""
    grid, region = table.grid, table.region
    periods = period_columns(grid, region.columns, region.header)
    if len(periods) < _FEWEST_PERIODS or TEXT not in grid.looks[region.columns[0], region.rows]:
        return None, ""
    if len(periods) > len(region.rows):  # as it stands, it has too few rows to fit
        return table, ""
    if not is_file:
        return None, ""
    [corner] = row_keys(grid, region.columns[:1], region.header or 0)
    return (table, "") if _LISTS_VARIABLES.fullmatch(corner) else (None, _VALUE)


def _periods(table: Candidate) -> Ints:
    """Once unpivoting is asked for, any headers over figures will do."""
    grid, region = table.grid, table.region
    if len(periods := period_columns(grid, region.columns, region.header)) or region.header is None:
        return periods
    columns = region.columns[1:]
    is_total = [read_label(key, ()) > Figure.HINT for key in row_keys(grid, columns, region.header)]
    has_values = is_value(grid.looks[np.ix_(columns, region.rows)]).any(axis=1)
    return np.extract(has_values & ~np.array(is_total, bool), columns)


def _turned(table: Candidate, search: Search) -> Grid | None:
    return turned(table.grid, table.region, search)


def _unpivoted(table: Candidate, name: str) -> Grid | None:
    periods = _periods(table)
    return unpivoted(table.grid, table.region, periods, name) if len(periods) > 1 else None


def _whole(source: Candidate, grid: Grid) -> Candidate:
    width, height = grid.kinds.shape
    region = Region(np.arange(width), 0, np.arange(1, height), np.arange(0))
    return replace(source, grid=grid, region=region)


def _stacked(shape: Shape, tables: dict[Candidate, Candidate]) -> Shape:
    """`tables` has each candidate, in the shape that the best one was given."""
    joins = {
        source: table
        for source, table in tables.items()
        if source in shape.sources or shape.table.stacks_with(table)
    }
    if len(joins) < 2:
        message = "No other table has the same headers, so there is nothing to join to this one."
        return replace(shape, findings=(*shape.findings, _note("stacked", message)))
    per_sheet = Counter(source.sheet for source in joins)
    names = [
        source.sheet if per_sheet[source.sheet] == 1 else source.title or str(source.area)
        for source in joins
    ]
    if len(set(names)) < len(names):
        names = [f"{source.sheet} {source.area}".strip() for source in joins]
    parts = [
        (name, t.sheet, t.grid, t.region) for name, t in zip(names, joins.values(), strict=True)
    ]
    message = (
        f"{count(len(names), 'table')} with the same headers are joined into one "
        f'({listing(names, 12)}), and the column "{SHEET}" tells them apart. {_NUMBERING}'
    )
    findings = (*shape.findings, _note("stacked", message))
    return Shape(_whole(shape.table, stacked(parts)), list(joins), findings, shape.unpivot)


def _turned_note(table: Candidate) -> Finding:
    message = f"The table runs across the sheet, so it is turned. {_NUMBERING}"
    has_periods = len(period_columns(table.grid, table.region.columns, table.region.header))
    remedy = Remedy("Read as one measure", _VALUE, f"unpivot={_VALUE}")
    return replace(_note("turned", message), remedy=remedy if has_periods else None)


def _unpivoted_note(table: Candidate, name: str) -> Finding:
    periods = [table.grid.text(column, table.region.header or 0) for column in _periods(table)]
    return _note(
        "unpivoted",
        f"The {len(periods):,} columns from {periods[0]} to {periods[-1]} are read as one, "
        f'"{name}", in a table with a row for each "{PERIOD}". {_NUMBERING} If each row of the '
        "sheet is a measure of its own, name those rows in the model instead.",
    )


def _note(code: str, message: str) -> Finding:
    return Finding(code, Severity.NOTE, message)
