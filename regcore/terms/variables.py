"""An expression bound to a table's columns, with whatever it learned from the fitted rows."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from regcore.arrays import Floats
from regcore.data.dataset import Column, Kind
from regcore.errors import ModelError
from regcore.terms.expression import (
    Call,
    Expression,
    Input,
    Literal,
    Name,
    earlier,
    label,
    written,
)
from regcore.terms.factors import Factor
from regcore.terms.function import Argument, Rule, Shape, Use
from regcore.terms.operators import POWER, constant
from regcore.wording import as_typed

Inputs = Mapping[str, Floats]  # values by a variable's key, coded as in the fitted table


@dataclass(frozen=True, eq=False)
class Variable:
    key: str  # for an input, its name
    label: str
    rule: Rule
    arguments: tuple[Variable, ...] = ()
    is_input: bool = False
    columns: tuple[Variable, ...] = ()  # what it puts in the model, if not itself

    @classmethod
    def of(cls, column: Column, shape: Shape | None = None) -> Variable:
        shape = shape or (Shape.CATEGORIES if column.kind is Kind.TEXT else Shape.STRAIGHT)
        codes = range(len(column.levels))
        rule = Rule(np.asarray, "", shape, column.kind, column.label, codes)
        return cls(column.name, column.name, rule, is_input=True)

    def evaluate(self, inputs: Inputs) -> Floats:
        """NaN where it is undefined. A variable that is among the inputs is taken as given."""
        if self.is_input or self.key in inputs:
            return inputs[self.key]
        arguments = [argument.evaluate(inputs) for argument in self.arguments]
        with np.errstate(all="ignore"):
            values = self.rule.evaluate(*arguments)
        return np.where(np.isinf(values), np.nan, values) if self.rule.shape.is_smooth else values

    def parts(self) -> Iterator[Variable]:
        """Itself, and all that it is made from."""
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    @property
    def input_names(self) -> list[str]:
        return list(dict.fromkeys(part.key for part in self.parts() if part.is_input))

    @property
    def may_be_undefined(self) -> bool:
        return any(part.rule.shape in (Shape.LOGARITHM, Shape.CURVE) for part in self.parts())

    @property
    def driver(self) -> Variable:
        """What its effect is told of: TV for `ln(TV + 1)`, but a ratio or a month for itself."""
        if self.rule.unit or not self.rule.shape.is_smooth:
            return self
        sources = {argument.driver for argument in self.arguments if argument.input_names}
        return sources.pop() if len(sources) == 1 else self

    def shapes(self, key: str, given: Container[str] = ()) -> set[Shape]:
        """Those on the way from one part's value to this one's, with the `given` ones held."""
        if self.key == key:
            return {Shape.STRAIGHT}
        if self.key in given:
            return set()
        below = {shape for argument in self.arguments for shape in argument.shapes(key, given)}
        return below | {self.rule.shape} if below else below

    def is_set_by(self, keys: Container[str]) -> bool:
        if self.is_input or self.key in keys:
            return self.key in keys
        return all(argument.is_set_by(keys) for argument in self.arguments)


def whole_power(factor: Factor) -> int:
    """The part of its power that is left to the solver, which multiplies in doubled precision."""
    return int(factor.power) if factor.power >= 1 and factor.power % 1 == 0 else 1


class Binder:
    """Makes each variable once. `inputs` are the columns' values in the rows to learn from."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        inputs: Inputs,
        known: Mapping[str, Variable] | None = None,
    ) -> None:
        self._columns, self._inputs, self.variables = columns, inputs, dict(known or {})

    def factor(self, factor: Factor) -> Variable:
        """Without its whole power."""
        variable = self.bind(factor.expression)
        if factor.power != 1 and variable.rule.shape.has_levels:
            raise ModelError(f"{factor} raises categories to a power; write {factor.base} alone.")
        if not (variable.is_input or variable.input_names):
            raise ModelError(f"{factor} uses no column; to drop the intercept, give intercept=no.")
        if whole_power(factor) == factor.power:
            return variable
        if (key := str(factor)) not in self.variables:
            arguments = variable, self.bind(Literal(as_typed(factor.power)))
            rule = POWER.learn(Use(key, (), ()))
            self.variables[key] = Variable(key, factor.label, rule, arguments)
        return self.variables[key]

    def bind(self, expression: Expression, back: int = 0) -> Variable:
        if isinstance(expression, Name):
            return self._input(Input(expression.header, back))
        if isinstance(expression, Literal):
            return Variable(f"[{expression.text}] ", expression.text, constant(expression.text))
        # No header ends in a space, so none can be mistaken for a call.
        if (key := f"{earlier(written(expression), back)} ") not in self.variables:
            self.variables[key] = self._call(key, expression, back)
        return self.variables[key]

    def _input(self, source: Input) -> Variable:
        if (name := source.name) not in self.variables:
            self.variables[name] = Variable.of(self._columns[name])
        return self.variables[name]

    def _call(self, key: str, call: Call, back: int) -> Variable:
        reads = [
            (a, back + b) for a in call.arguments for b in call.function.history(call.settings)
        ]
        variables = [self.bind(*read) for read in reads] or [self._input(Input("", back))]
        arguments = [self._argument(v, e) for v, (e, _) in zip(variables, reads, strict=False)]
        for argument in arguments:
            _require_kind(call, argument)
        rule = call.function.learn(Use(written(call), arguments, call.settings))
        name = earlier(label(call), back)
        whole = Variable(key, name, rule, tuple(variables))
        columns = tuple(
            Variable(f"{key}{part} ", f"{name}: {part}", part_rule, (whole,))
            for part, part_rule in rule.columns.items()
        )
        return Variable(key, name, rule, tuple(variables), columns=columns) if columns else whole

    def _argument(self, variable: Variable, expression: Expression) -> Argument:
        def values() -> Floats:
            every = np.ravel(variable.evaluate(self._inputs))
            if np.isnan(every).all():
                raise ModelError(f"{variable.label} has no value in any row; leave it out.")
            return every[~np.isnan(every)]

        literal = expression.text if isinstance(expression, Literal) else None
        return Argument(variable.label, variable.rule, values, literal)


def _require_kind(call: Call, argument: Argument) -> None:
    takes, kind = call.function.takes, argument.rule.kind
    if kind in takes:
        return
    found = f'"{argument.label}" is {"text" if argument.literal else f"a {kind} column"}'
    if Kind.NUMBER in takes:
        raise ModelError(f"{written(call)} needs numbers, and {found}; use it as it is.")
    raise ModelError(
        f"{written(call)} needs dates, and {found}; choose a column of dates, or write "
        f"category({written(call.arguments[0])})."
    )
