"""Something that the user should know about the data or the fit."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"  # there is no result
    WARNING = "warning"  # the result may mislead
    NOTE = "note"  # what was done with the data


@dataclass(frozen=True)
class Remedy:
    """A change to the model, written as the user would type it."""

    label: str
    model: str = ""  # replaces the model text
    options: str = ""  # is added to the options
    cells: str = ""  # replaces the range that is read

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.model, self.options, self.cells]))


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    cells: tuple[str, ...] = ()
    remedy: Remedy | None = None
    cells_in_table: tuple[str, ...] = ()  # the same cells, if the table was rearranged
