"""What a workbook says about a sheet besides its values. Rows and columns are the sheet's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from regcore.data.addresses import Area

Address = tuple[int, int]  # row and column


@dataclass(frozen=True)
class ExcelTable:
    name: str
    area: Area
    has_header: bool
    has_totals: bool


@dataclass(frozen=True, eq=False)
class SheetFacts:
    hidden_rows: Sequence[int] = ()
    hidden_columns: Collection[int] = ()
    tables: Sequence[ExcelTable] = ()
    totals_rows: Sequence[Area] = ()  # known to be summaries, as a Table's last row may be
    summary_cells: Sequence[Address] = ()  # formulas that sum up other rows of their own column
    stale_columns: Collection[int] = ()  # with formulas that are calculated only on request
    category_columns: Collection[int] = ()  # whatever their texts look like
    formats: Mapping[Address, str] = field(default_factory=dict)  # of the first rows; not General
    merged: Sequence[Area] = ()
    uncalculated: Sequence[Address] = ()  # formulas that were saved without a result


NO_FACTS = SheetFacts()
