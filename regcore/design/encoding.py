"""How terms become the columns of a matrix. Learned once, and replayed for every prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from regcore import limits
from regcore.arrays import Floats
from regcore.data.dataset import Column, Kind
from regcore.design.terms import Factor, Term
from regcore.design.variables import Variable, is_whole_power
from regcore.solvers.matrix import Indicator, Matrix, Multiplier

Inputs = Mapping[str, Floats]  # values by column name, coded as in the fitted dataset
_Margin = frozenset[tuple[str, str, float]]


class Part(NamedTuple):
    """One factor of a matrix column: a number, or whether a row has one level."""

    variable: Variable
    level: int | None = None

    @property
    def label(self) -> str:
        name = self.variable.factor.label
        return name if self.level is None else f"{name}: {self.variable.levels[self.level]}"


@dataclass(frozen=True)
class MatrixColumn:
    term: Term
    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        return "*".join(part.label for part in self.parts)


@dataclass(frozen=True, eq=False)
class Encoding:
    variables: Mapping[Factor, Variable]
    columns: tuple[MatrixColumn, ...]

    @classmethod
    def learn(
        cls,
        terms: Sequence[Term],
        columns: Mapping[str, Column],
        inputs: Inputs,
        *,
        intercept: bool,
        earlier: Sequence[Term] = (),
    ) -> "Encoding":
        """`earlier` terms are in the model already, when these are being tried as additions."""
        factors = dict.fromkeys(factor for term in terms for factor in term.factors)
        variables = {f: Variable.learn(f, columns[f.column], inputs[f.column]) for f in factors}
        present = {_margin(term.factors, columns) for term in (*earlier, *terms)}
        if intercept:
            present.add(frozenset())
        choices = []
        for term in terms:
            choices.append([_parts(variables[f], term, present, columns) for f in term.factors])
            if len(term.factors) == 1 and variables[term.factors[0]].levels:
                present.add(frozenset())  # all the levels of one category make an intercept
        way_out = "leave out categories with many levels, or group their levels"
        width = sum(prod(map(len, parts)) for parts in choices)
        limits.check(width, limits.MODEL_COLUMNS, "model columns", way_out)
        return cls(
            variables,
            tuple(
                MatrixColumn(term, parts)
                for term, term_choices in zip(terms, choices, strict=True)
                for parts in product(*term_choices)
            ),
        )

    @cached_property
    def positions(self) -> dict[Term, list[int]]:
        """The matrix columns of each term."""
        positions: dict[Term, list[int]] = {}
        for position, column in enumerate(self.columns):
            positions.setdefault(column.term, []).append(position)
        return positions

    def matrix(self, inputs: Inputs) -> Matrix:
        rows = len(next(iter(inputs.values())))
        what = "model cells (rows times model columns)"
        limits.check(rows * len(self.columns), limits.CELLS, what, "use fewer rows or categories")
        values = {v: v.evaluate(inputs[v.factor.column]) for v in self.variables.values()}

        def arrays(part: Part) -> tuple[Multiplier, ...]:
            variable, factor = part.variable, part.variable.factor
            if part.level is not None:
                return (Indicator(values[variable], variable.codes[part.level]),)
            return (values[variable],) * (int(factor.power) if is_whole_power(factor) else 1)

        return Matrix(tuple(sum(map(arrays, column.parts), ()) for column in self.columns), rows)


def _margin(factors: Sequence[Factor], columns: Mapping[str, Column]) -> _Margin:
    """A term's identity. Text is a category by itself, but a number is not its categories."""

    def function(factor: Factor) -> str:
        is_number = factor.column in columns and columns[factor.column].kind is Kind.NUMBER
        return factor.function if is_number else factor.function.removeprefix("category")

    return frozenset((factor.column, function(factor), factor.power) for factor in factors)


def _parts(
    variable: Variable, term: Term, present: set[_Margin], columns: Mapping[str, Column]
) -> list[Part]:
    """The baseline gets no column only if the rest of the term is in the model to stand for it."""
    if not variable.levels:
        return [Part(variable)]
    rest = _margin([factor for factor in term.factors if factor != variable.factor], columns)
    has_baseline = rest in present and len(variable.levels) > 1
    return [Part(variable, level) for level in range(has_baseline, len(variable.levels))]
