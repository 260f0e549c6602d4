"""What became of each cell of the sheet, and why. Worked out only for the cells on show."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from regcore.arrays import Ints
from regcore.data.addresses import Area, parse_area
from regcore.data.audit import audit_cells
from regcore.data.dataset import Column, Dataset
from regcore.design.design import Design
from regcore.design.spec import ModelSpec
from regcore.findings import Finding
from regcore.wording import listing


class Standing(Enum):
    OUTSIDE = auto()
    HEADER = auto()
    DATA = auto()
    LEFT_OUT = auto()


@dataclass(frozen=True, eq=False)
class Marks:
    """Rows and columns are numbered as on the sheet."""

    dataset: Dataset
    design: Design | None  # None where the fit failed

    @cached_property
    def columns(self) -> dict[int, Column]:
        return {column.number: column for column in self.dataset.columns}

    def standing(self, row: int, column: int) -> Standing:
        area = self.dataset.origin.table_area
        if not (area and area.top <= row <= area.bottom and column in self.columns):
            return Standing.OUTSIDE
        if row == self.dataset.origin.header_row:
            return Standing.HEADER
        is_used = position_in((self.design or self.dataset).row_numbers, row) is not None
        return Standing.DATA if is_used else Standing.LEFT_OUT

    def trouble(self, row: int, number: int) -> str:
        """A column that the model does not use raises no alarm."""
        column, position = self.columns.get(number), position_in(self.dataset.row_numbers, row)
        if (
            not column
            or position is None
            or (self.design and column.name not in self.design.frame.sources)
        ):
            return ""
        for index, problem in enumerate(column.problems):
            if position_in(problem.positions, position) is not None:
                return self._messages(column)[index]
        return ""

    def reason(self, row: int, column: int) -> str:
        standing = self.standing(row, column)
        if standing is Standing.OUTSIDE:
            return "This cell is outside the table that was read."
        trouble = self.trouble(row, column)
        return trouble or (self._why_left_out(row) if standing is Standing.LEFT_OUT else "")

    def _why_left_out(self, row: int) -> str:
        position = position_in(self.dataset.row_numbers, row)
        if position is None or self.design is None:
            return _message_about(row, self.dataset.findings) or f"Row {row} is not data."
        if row in self.design.options.exclude:
            return f"You left row {row} out."
        if (position := position_in(self.design.dataset.row_numbers, row)) is None:
            return f"Row {row} is not one of those where {self.design.options.where}."
        columns = self.design.columns.values()
        if missing := [f'"{c.name}"' for c in columns if np.isnan(c.values[position])]:
            return f"Row {row} is left out: it has no value for {listing(missing)}."
        about_rows = [f for f in self.design.findings if f.code != "column_unused"]
        return _message_about(row, about_rows) or f"Row {row} cannot be used in this model."

    def _messages(self, column: Column) -> list[str]:
        if column.name not in self._audited:
            spec = self.design.spec if self.design else ModelSpec()
            findings = audit_cells(self.dataset, column, spec.options.zero, spec.kept_blank)
            self._audited[column.name] = [finding.message for finding in findings]
        return self._audited[column.name]

    @cached_property
    def _audited(self) -> dict[str, list[str]]:
        return {}


def position_in(ascending: Ints, value: int) -> int | None:
    position = int(ascending.searchsorted(value))
    return position if position < len(ascending) and ascending[position] == value else None


def areas_of(finding: Finding) -> list[Area]:
    return list(filter(None, map(parse_area, finding.cells_in_table or finding.cells)))


def _message_about(row: int, findings: Iterable[Finding]) -> str:
    covering = (f for f in findings if any(a.top <= row <= a.bottom for a in areas_of(f)))
    return next((finding.message for finding in covering), "")
