"""What a function of model text declares. Nothing has a default, so an omission fails."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from regcore.arrays import Floats
from regcore.data.dataset import Kind
from regcore.families.transforms import Transform
from regcore.wording import as_typed


class Shape(Enum):
    """How a value follows what it is made from."""

    STRAIGHT = auto()
    LOGARITHM = auto()
    CURVE = auto()
    CONDITION = auto()  # 1 or 0
    CATEGORIES = auto()
    CYCLE = auto()  # a place in a round, such as the time of year

    @property
    def is_smooth(self) -> bool:
        return self in (Shape.STRAIGHT, Shape.LOGARITHM, Shape.CURVE)

    @property
    def has_levels(self) -> bool:
        """Whether its values are compared with each other, and have no size."""
        return self in (Shape.CATEGORIES, Shape.CYCLE)


@dataclass(frozen=True, eq=False)
class Rule:
    """What one call does, once it has seen the fitted rows."""

    evaluate: Callable[..., Floats]  # from the arguments' values; not finite where undefined
    formula: str  # the same for a spreadsheet, with {0} and {1} for the arguments' cells
    shape: Shape
    kind: Kind = Kind.NUMBER
    name_of: Callable[[float], str] = as_typed
    codes: Sequence[float] = ()  # the values that go by a name
    baseline: str = ""
    unit: str = ""  # of time, such as "year" for a trend or "month" for its categories
    is_listed: bool = False  # its argument may take only the values that the fitted rows have
    columns: Mapping[str, Rule] = field(default_factory=dict)  # if it makes several, by name


class Argument(NamedTuple):
    label: str
    rule: Rule
    values: Callable[[], Floats]  # in the fitted rows
    literal: str | None  # its text, if it is a constant


class Use(NamedTuple):
    """One call, for its function to learn from."""

    text: str
    arguments: Sequence[Argument]
    settings: tuple[str, ...]


class Menu(NamedTuple):
    text: str
    kinds: tuple[Kind, ...]  # of the columns that it is offered for
    replaces: bool  # the column in every term, or else is added as a term of its own


@dataclass(frozen=True, kw_only=True, eq=False)
class Function:
    key: str
    example: str
    takes: tuple[Kind, ...]  # what its argument may be; none if it has no argument
    most_settings: int  # constants that may follow the argument
    # How many periods back it reads its argument, given its settings; 0 is the row itself.
    history: Callable[[tuple[str, ...]], tuple[int, ...]]
    label: str  # as results name it, with {} for its argument; empty for as it is written
    menu: Menu | None
    undo: Transform | None  # if an outcome may be fitted through it, and predicted without
    learn: Callable[[Use], Rule]

    def __repr__(self) -> str:
        return self.key


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Operator(Function):
    precedence: int  # the higher binds the tighter
    compares: bool


def no_history(settings: tuple[str, ...]) -> tuple[int, ...]:
    return (0,)


def always(rule: Rule) -> Callable[[Use], Rule]:
    """For a function with nothing to learn."""
    return lambda use: rule
