"""The parts of a model, which print as model text."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from regcore.wording import as_typed

TRANSFORMS = ("ln", "log10", "sqrt")
CALENDAR = ("month", "quarter", "weekday")
FUNCTIONS = (*TRANSFORMS, *CALENDAR, "category", "trend")

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")
_SPECIAL = re.compile(r"[=~+*^(),;\[\]]")


def quote(name: str) -> str:
    """A header as model text or an option needs it."""
    needs_brackets = _SPECIAL.search(name) or NUMBER.fullmatch(name)
    return f"[{name.replace(']', ']]')}]" if needs_brackets else name


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace("]]", "]").strip() if text[:1] + text[-1:] == "[]" else text


@dataclass(frozen=True)
class Factor:
    """A column, perhaps inside a function, perhaps raised to a power."""

    column: str
    function: str = ""
    power: float = 1
    baseline: str = ""
    place: int = field(default=0, compare=False)  # in the model text, counted from 1

    @property
    def base(self) -> "Factor":
        return self if self.power == 1 else replace(self, power=1)

    def __str__(self) -> str:
        return self._written(quote(self.column), self.baseline and f", {quote(self.baseline)}")

    @property
    def label(self) -> str:
        """As results show it: without brackets, and a category by its column's name alone."""
        return self.column if self.function == "category" else self._written(self.column, "")

    def _written(self, name: str, baseline: str) -> str:
        text = f"{self.function}({name}{baseline})" if self.function else name
        return text if self.power == 1 else f"{text}^{as_typed(self.power)}"


@dataclass(frozen=True)
class Term:
    """A product of factors; most often just one."""

    factors: tuple[Factor, ...]

    @classmethod
    def of(cls, *factors: Factor) -> "Term":
        """Multiplies out, so that `a*a` is `a^2`."""
        powers: dict[Factor, float] = {}
        for factor in factors:
            powers[factor.base] = powers.get(factor.base, 0) + factor.power
        return cls(tuple(f if p == 1 else replace(f, power=p) for f, p in powers.items()))

    @property
    def key(self) -> frozenset[Factor]:
        """What `a*b` and `b*a` share."""
        return frozenset(self.factors)

    def is_part_of(self, other: "Term") -> bool:
        """As `a` is of `a*b` and of `a^2`."""
        ours, theirs = ({f.base.label: f.power for f in term.factors} for term in (self, other))
        return ours != theirs and all(1 <= ours[name] <= theirs.get(name, 0) for name in ours)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(factor.column for factor in self.factors))

    @property
    def label(self) -> str:
        return "*".join(factor.label for factor in self.factors)

    def __str__(self) -> str:
        return "*".join(map(str, self.factors))
