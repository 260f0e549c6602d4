"""The tables that a source holds: which one is meant, and what to say about the others."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import isclose

import numpy as np

from regcore.data.addresses import Area
from regcore.data.dataset import tidy
from regcore.data.grid import NUMBER, TEXT, Grid
from regcore.data.locate import Region
from regcore.data.locate.headers import says_not_actual, title_above
from regcore.data.locate.output import SavedFit
from regcore.data.locate.region import is_value
from regcore.data.tables import header_names
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import listing, name_key

_STACK = Remedy("Join the tables", options="stack=yes")


@dataclass(frozen=True, eq=False)
class Candidate:
    sheet: str
    grid: Grid
    region: Region
    is_hidden: bool = False

    @cached_property
    def keys(self) -> set[str]:
        has_header = self.region.header is not None
        return set(map(name_key, header_names(self.grid, self.region))) if has_header else set()

    @property
    def area(self) -> Area:
        return self.region.area(self.grid)

    @cached_property
    def title(self) -> str:
        return tidy(title_above(self.grid, self.region.columns, self.region.header or 0))

    @property
    def is_actual(self) -> bool:
        return not (says_not_actual(self.sheet) or says_not_actual(self.title))

    @property
    def filled(self) -> int:
        """The cells of its fullest row, among the first few; a plan lacks its outcome."""
        looks = self.grid.looks[np.ix_(self.region.columns, self.region.rows[:20])]
        return int(np.count_nonzero(looks, axis=0).max())

    def merit(self, wanted: Collection[str]) -> tuple[int, bool, int]:
        named = len(self.keys.intersection(wanted))
        rows, columns = self.region.rows, self.region.columns
        values = np.count_nonzero(self.grid.looks[columns, rows[len(rows) // 2]] < TEXT)
        size = len(rows) * (len(columns) + 4 * int(values)) * (len(columns) > 1 or len(rows) > 9)
        return named, not self.is_hidden, size * (1 if self.region.header is None else 4)

    def is_twin(self, other: Candidate) -> bool:
        is_alike = bool(self.keys) and self.keys == other.keys
        return is_alike and other.filled >= self.filled and not other.is_hidden

    def rivals(self, other: Candidate) -> bool:
        """Whether `other` could as well have been meant."""
        is_longer = len(other.region.rows) > len(self.region.rows)
        is_as_likely = self.is_actual == other.is_actual or self.grid is other.grid or is_longer
        return is_as_likely and self.is_twin(other)

    def stacks_with(self, other: Candidate) -> bool:
        """A budget's figures are not joined to actual ones, but a plan that lacks them is."""
        is_alike = bool(self.keys) and not other.is_hidden
        is_alike &= self.keys == other.keys or self.extends(other) or other.extends(self)
        lacks_figures = other.filled < min(self.filled, len(other.keys))
        return is_alike and (other.is_actual == self.is_actual or lacks_figures)

    def extends(self, other: Candidate) -> bool:
        """Whether it differs only by columns of remarks at its right."""
        width, region = len(other.region.columns), self.region
        shared = set(map(name_key, header_names(self.grid, region)[:width]))
        remarks = self.grid.looks[np.ix_(region.columns[width:], region.rows)]
        return shared == other.keys and not is_value(remarks).any()


def best_of(candidates: list[Candidate], wanted: Collection[str], *, are_cases: bool) -> Candidate:
    if len(candidates) == 1:
        return candidates[0]
    best = max(candidates, key=lambda candidate: candidate.merit(wanted))
    if are_cases:
        return best
    # Of tables with the same headers, a model is for the actual figures.
    fewest = len(best.region.rows) / 3
    twins = [c for c in candidates if best.is_twin(c) and len(c.region.rows) >= fewest]
    actuals = (twin for twin in twins if twin.is_actual)
    return max(actuals, key=lambda twin: twin.merit(wanted), default=best)


def other_tables(
    best: Candidate, others: list[Candidate], twins: Collection[Candidate]
) -> Iterator[Finding]:
    """`twins` are known to be as likely, by the labels of their rows."""

    def about(code: str, message: str, tables: list[Candidate], *cells: str) -> Finding:
        rivals = [table for table in tables if table in twins or best.rivals(table)]
        may_be_cut = any(t.grid is best.grid and _could_be_one(best, t) for t in tables)
        severity = Severity.WARNING if rivals or may_be_cut else Severity.NOTE
        remedy = _STACK if any(map(best.stacks_with, rivals)) else None
        return Finding(code, severity, message, cells, remedy)

    # A line or two of details above the table is a title, not a table.
    first = best.region.rows[0]
    others = [o for o in others if len(o.region.rows) > 2 or o.region.rows[0] > first or o in twins]
    neighbours = [o for o in others if o.grid is best.grid and o.area != best.area]
    if areas := [str(other.area) for other in neighbours]:
        message = (
            f"The table in {best.area} was read; the cells in {listing(areas)} "
            "are not part of it. Choose a range to read other cells."
        )
        yield about("other_tables", message, neighbours, *areas)
    elsewhere = [
        o for o in others if o.sheet != best.sheet and len(o.region.columns) > 1 and not o.is_hidden
    ]
    if sheets := list(dict.fromkeys(f'"{other.sheet}"' for other in elsewhere)):
        message = (
            f'Sheet "{best.sheet}" was read; there are also tables on {listing(sheets)}. '
            "Choose a sheet to read one of those."
        )
        yield about("other_sheets", message, elsewhere)


def _could_be_one(ours: Candidate, theirs: Candidate) -> bool:
    """Whether one lies under the other in the same columns, touching it or without a header."""
    upper, lower = sorted([ours.region, theirs.region], key=lambda region: int(region.rows[0]))
    is_apart = lower.header is not None and lower.header > upper.rows[-1] + 1
    return not is_apart and np.array_equal(upper.columns, lower.columns)


def saved_model(
    candidates: list[Candidate], fits: Iterable[SavedFit]
) -> tuple[Candidate | None, tuple[str, ...]]:
    """The table of a regression that the workbook holds, with its outcome and any drivers named.

    The output does not name its outcome, but its total sum of squares is that column's alone.
    """
    for fit, table in product(fits, (table for table in candidates if not table.is_hidden)):
        grid, region = table.grid, table.region
        for name, column in zip(header_names(grid, region), region.columns, strict=True):
            rows = region.rows[grid.kinds[column, region.rows] == NUMBER][: fit.rows]
            squares = fit.rows * grid.values[column, rows].var() if len(rows) > 2 else 0.0
            if squares and isclose(squares, fit.squares, rel_tol=1e-7):
                is_named = table.keys.issuperset(map(name_key, fit.drivers))
                # Of twins on its sheet, the one that naming these columns would choose.
                neighbours = [other for other in candidates if other.grid is grid]
                best = best_of(neighbours, table.keys, are_cases=False) if table.keys else table
                return best, (name, *(fit.drivers if is_named else []))
    return None, ()
