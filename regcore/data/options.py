"""The options that decide how cells are read."""

from dataclasses import dataclass
from typing import Literal

from regcore.data.dates import DateOrder
from regcore.data.numerals import DecimalMark


@dataclass(frozen=True)
class ReadOptions:
    headers: Literal["auto", "yes", "no"] = "auto"
    include: tuple[int, ...] = ()
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    encoding: str | None = None
    hidden: bool | None = None  # whether hidden rows count; None counts them, with a warning
    stack: bool = False
    unpivot: str = ""
