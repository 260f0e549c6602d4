"""The parts of a model, which print as model text."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from regcore.terms.expression import Call, Expression, Input, Name, inputs_of, label, written
from regcore.terms.function import Function
from regcore.wording import as_typed


@dataclass(frozen=True)
class Factor:
    """An expression, perhaps raised to a power."""

    expression: Expression
    power: float = 1
    # As typed, until the table's headers have settled what it means.
    source: str = field(default="", compare=False)
    place: int = field(default=0, compare=False)  # in the model text, counted from 1

    @classmethod
    def of(cls, header: str, function: Function | None = None, *settings: str) -> Factor:
        return cls(Call(function, (Name(header),), settings) if function else Name(header))

    @property
    def base(self) -> Factor:
        return self if self.power == 1 else replace(self, power=1)

    @property
    def function(self) -> Function | None:
        """The outermost."""
        return self.expression.function if isinstance(self.expression, Call) else None

    @property
    def header(self) -> str:
        """Empty unless it is one column, by itself or inside one function."""
        expression = self.expression
        if isinstance(expression, Call) and len(expression.arguments) == 1:
            expression = expression.arguments[0]
        return expression.header if isinstance(expression, Name) else ""

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(inputs_of(self.expression))

    @property
    def label(self) -> str:
        return self._raised(label(self.expression))

    def __str__(self) -> str:
        return self._raised(self.source or written(self.expression))

    def _raised(self, text: str) -> str:
        return text if self.power == 1 else f"{text}^{as_typed(self.power)}"


@dataclass(frozen=True)
class Term:
    """A product of factors; most often just one."""

    factors: tuple[Factor, ...]

    @classmethod
    def of(cls, *factors: Factor) -> Term:
        """Multiplies out, so that `a*a` is `a^2`."""
        if len(factors) == 1:
            return cls(factors)
        powers: dict[Factor, float] = {}
        for factor in factors:
            powers[factor.base] = powers.get(factor.base, 0) + factor.power
        return cls(tuple(f if p == 1 else replace(f, power=p) for f, p in powers.items()))

    @cached_property
    def key(self) -> frozenset[Factor]:
        """What `a*b` and `b*a` share."""
        return frozenset(self.factors)

    def is_part_of(self, other: Term) -> bool:
        """As `a` is of `a*b` and of `a^2`."""
        ours, theirs = ({f.expression: f.power for f in term.factors} for term in (self, other))
        return ours != theirs and all(1 <= ours[part] <= theirs.get(part, 0) for part in ours)

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(dict.fromkeys(each for factor in self.factors for each in factor.inputs))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.header for each in self.inputs if each.header))

    @property
    def label(self) -> str:
        return "*".join(factor.label for factor in self.factors)

    def __str__(self) -> str:
        return "*".join(map(str, self.factors))
