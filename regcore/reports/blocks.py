"""What a report is made of. Every string is plain text, which each format must keep as text."""

from dataclasses import dataclass, replace

from regcore.data.dataset import tidy
from regcore.results.charts.chart import Chart
from regcore.results.table import Table

# Colours as RRGGBB, safe for colour blindness.
INK, QUIET, RULE, WASH = "1F2933", "5F6B7A", "D5DAE1", "F2F5F9"
ACCENT, ALERT, ALERT_WASH = "0B62A4", "B84A00", "FDF3E7"


@dataclass(frozen=True)
class Figure:
    """A headline number."""

    label: str
    value: float
    text: str  # the value, rounded
    detail: str


@dataclass(frozen=True)
class Figures:
    figures: tuple[Figure, ...]


@dataclass(frozen=True)
class Sentences:
    title: str
    sentences: tuple[str, ...]
    is_warning: bool = False


@dataclass(frozen=True)
class Fact:
    label: str
    text: str
    value: float | None = None  # unrounded, where the text is a number
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    title: str
    facts: tuple[Fact, ...]
    notes: tuple[str, ...] = ()


Block = Figures | Sentences | Facts | Table | Chart


@dataclass(frozen=True)
class Section:
    name: str  # ours, never the user's: it also names a sheet
    blocks: tuple[Block, ...]


def printable(text: str) -> str:
    """Free of control characters and of the half characters that a file's name may hold."""
    return tidy(text.encode(errors="replace").decode())


def shortened(table: Table, most: int, whole_in: str) -> Table:
    if len(table) <= most:
        return table
    note = f"These are the first {most:,} of {len(table):,} rows; {whole_in} has more."
    return replace(table.take(slice(most)), notes=(note, *table.notes))


def displayed(table: Table) -> list[list[str]]:
    """Each column's cells, rounded for reading."""
    return [[printable(f.display(value)) for value in table[f.key].tolist()] for f in table.fields]
