"""How terms become the columns of a matrix. Learned once, and replayed for every prediction."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from regcore import limits
from regcore.arrays import Array, Bools, Floats, Ints, distinct, places_among
from regcore.data.columns import level_key
from regcore.data.dataset import Kind
from regcore.errors import ModelError, suggest
from regcore.solvers.matrix import Indicator, Matrix, Multiplier
from regcore.terms.factors import Factor, Term
from regcore.terms.function import Shape
from regcore.terms.variables import Inputs, Variable, whole_power
from regcore.wording import as_typed

Levels = tuple[float, ...]  # the codes that the fitted rows have, the baseline's first


class Part(NamedTuple):
    """One factor of a matrix column: a power of a number, or whether a row has one level."""

    variable: Variable
    power: int = 1
    code: float | None = None

    @property
    def label(self) -> str:
        name = self.variable.label
        if self.code is not None:
            return f"{name}: {self.variable.rule.name_of(self.code)}"
        return name if self.power == 1 else f"{name}^{as_typed(self.power)}"


class Coefficient(NamedTuple):
    term: Term  # of no factors, for the intercept
    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        return "*".join(part.label for part in self.parts) or "Intercept"


INTERCEPT = Coefficient(Term(()), ())
_MOST_LEVELS_IN_COLUMNS = 500


class LargeCategory(NamedTuple):
    """One whose levels get no columns, and are fitted as the matrix's groups."""

    term: Term
    variable: Variable
    levels: Levels
    place: int  # among the coefficients, where its own would stand


@dataclass(frozen=True, eq=False)
class Encoding:
    variables: Mapping[Factor, Variable]
    levels: Mapping[Variable, Levels]
    coefficients: tuple[Coefficient, ...]  # the intercept first, if there is one
    terms: tuple[Term, ...]
    large: LargeCategory | None

    @classmethod
    def learn(
        cls,
        terms: Sequence[Term],
        variables: Mapping[Factor, Variable],
        inputs: Inputs,
        *,
        intercept: bool,
        earlier: Sequence[Term] = (),
        may_group: bool = False,
        escapes: Array | None = None,
    ) -> Encoding:
        """`earlier` terms are in the model already, when these are being tried as additions.

        `escapes` says, for each row, which way its predictor could run off to infinity.
        """
        categories = (v for v in variables.values() if v.rule.shape is Shape.CATEGORIES)
        levels = {variable: _levels(variable, inputs, escapes) for variable in categories}
        large = _largest_alone(terms, variables, levels) if may_group and intercept else None
        present = {term.key for term in (*earlier, *terms, *[INTERCEPT.term] * intercept)}
        choices: list[list[list[Part]]] = []
        for term in terms:
            if term is large:
                choices.append([[]])
                continue
            choices.append(
                [_parts(f, variables[f], levels, term.key - {f} in present) for f in term.factors]
            )
            if len(term.factors) == 1 and variables[term.factors[0]] in levels:
                present.add(INTERCEPT.term.key)  # all the levels of one category make one
        way_out = "leave out categories with many levels, or group their levels"
        width = sum(prod(map(len, parts)) for parts in choices)
        limits.check(width, limits.MODEL_COLUMNS, "model columns", way_out)
        coefficients = [
            Coefficient(term, parts)
            for term, term_choices in zip(terms, choices, strict=True)
            for parts in product(*term_choices)
        ]
        grouped = None
        if large:
            variable, before = variables[large.factors[0]], choices[: terms.index(large)]
            limits.check(len(levels[variable]), limits.LEVELS, "levels", "group them")
            limits.check(
                len(levels[variable]) * width, limits.CELLS // 4, "levels times columns", way_out
            )
            place = intercept + sum(prod(map(len, parts)) for parts in before)
            grouped = LargeCategory(large, variable, levels[variable], place)
        return cls(variables, levels, (*[INTERCEPT] * intercept, *coefficients), (*terms,), grouped)

    @cached_property
    def positions(self) -> dict[Term, list[int]]:
        """Of each term's coefficients; none for a large category."""
        positions: dict[Term, list[int]] = {term: [] for term in self.terms}
        for position, coefficient in enumerate(self.coefficients):
            if coefficient is not INTERCEPT:
                positions[coefficient.term].append(position)
        return positions

    @cached_property
    def terms_of(self) -> dict[Variable, list[Term]]:
        """For each driver, the terms that it is part of."""
        terms: dict[Variable, list[Term]] = {}
        for term in self.positions:
            for driver in self.drivers_of(term):
                terms.setdefault(driver, []).append(term)
        return terms

    def drivers_of(self, term: Term) -> list[Variable]:
        drivers = (self.variables[factor].driver for factor in term.factors)
        return list(dict.fromkeys(self._merged.get(driver, driver) for driver in drivers))

    @cached_property
    def _merged(self) -> dict[Variable, Variable]:
        """A number that is also there as its categories is one driver, which takes their values."""
        drivers, merged = {variable.driver for variable in self.variables.values()}, {}
        for category in (variable for variable in self.levels if variable.rule.is_listed):
            if (number := category.arguments[0]) in drivers:
                merged[number] = merged[category] = replace(number, rule=category.rule)
        return merged

    def shapes(self, term: Term, keys: Collection[str], given: Container[str] = ()) -> set[Shape]:
        """How a term follows these variables, with the `given` ones held; none if it does not."""
        shapes = set()
        for factor in term.factors:
            found = {shape for key in keys for shape in self.variables[factor].shapes(key, given)}
            shapes |= found | ({Shape.CURVE} if found and whole_power(factor) > 1 else found)
        return shapes

    def unknown(self, inputs: Inputs) -> Iterator[tuple[Variable, Bools]]:
        """The rows in which a variable is undefined, or has a level that no fitted row has."""
        for variable in dict.fromkeys(self.variables.values()):
            if variable in self.levels:
                yield variable, self.places(variable, inputs) == len(self.levels[variable])
            elif variable.may_be_undefined:
                yield variable, np.isnan(variable.evaluate(inputs))

    def is_known(self, inputs: Inputs) -> Bools:
        known = np.ones(len(next(iter(inputs.values()))), bool)
        for _, rows in self.unknown(inputs):
            known &= ~rows
        return known

    @cached_property
    def _codes(self) -> dict[Variable, Floats]:
        return {variable: np.array(codes) for variable, codes in self.levels.items()}

    def places(self, variable: Variable, inputs: Inputs) -> Ints:
        """Of each row's level among the variable's; their number for one that it lacks."""
        return places_among(_coded(variable, inputs), self._codes[variable])

    def matrix(self, inputs: Inputs) -> Matrix:
        """Without the intercept's column."""
        rows = len(next(iter(inputs.values())))
        columns = [coefficient.parts for coefficient in self.coefficients if coefficient.parts]
        numbers = sum(any(part.code is None for part in parts) for parts in columns)
        what = "model cells (rows times model columns)"
        limits.check(rows * numbers, limits.CELLS, what, "use fewer rows or categories")
        values, places = (
            cache(lambda v: v.evaluate(inputs)),
            cache(lambda v: self.places(v, inputs)),
        )
        index = cache(lambda v: {code: at for at, code in enumerate(self.levels[v])})

        def arrays(part: Part) -> tuple[Multiplier, ...]:
            variable, power, code = part
            if code is None:
                return (values(variable),) * power
            return (Indicator(places(variable), index(variable)[code], len(index(variable))),)

        matrix = Matrix(tuple(sum(map(arrays, parts), ()) for parts in columns), rows)
        if not self.large:
            return matrix
        count = len(self.large.levels)
        if (groups := places(self.large.variable)).max(initial=0) == count:
            groups = np.minimum(groups, count - 1)
        return replace(matrix, groups=groups, group_count=count)


def _largest_alone(
    terms: Sequence[Term], variables: Mapping[Factor, Variable], levels: Mapping[Variable, Levels]
) -> Term | None:
    """The term of the category with most levels, if they are too many and it is in no product."""
    in_products = {factor for term in terms if len(term.factors) > 1 for factor in term.factors}
    sizes = {
        term: len(levels.get(variables[term.factors[0]], ()))
        for term in terms
        if in_products.isdisjoint(term.factors)
    }
    largest = max(sizes, key=sizes.__getitem__, default=None)
    return largest if largest and sizes[largest] > _MOST_LEVELS_IN_COLUMNS else None


def _coded(variable: Variable, inputs: Inputs) -> Floats | Ints:
    values = variable.evaluate(inputs)
    is_text = variable.rule.kind is Kind.TEXT and (variable.is_input or variable.rule.is_listed)
    return values.astype(np.intp) if is_text else values


def _levels(variable: Variable, inputs: Inputs, escapes: Array | None) -> Levels:
    present = distinct(values := _coded(variable, inputs))
    codes: list[float] = present.tolist()
    parts = slice(2_000), slice(None)  # the first settles it for nearly all
    if escapes is not None and all(_is_extreme(escapes[p][values[p] == codes[0]]) for p in parts):
        # Against a baseline with no claims, say, every other level would be infinite.
        places = places_among(values, present)
        is_extreme = np.abs(np.bincount(places, escapes)) == np.bincount(places)
        codes.insert(0, codes.pop(int(is_extreme.argmin())))
    if baseline := variable.rule.baseline:
        names = list(map(variable.rule.name_of, codes))
        if level_key(baseline) not in (keys := list(map(level_key, names))):
            raise ModelError(
                f'No row that is used has "{baseline}" in "{variable.label}", so it cannot be the '
                f"baseline; {suggest(baseline, names)}"
            )
        codes.insert(0, codes.pop(keys.index(level_key(baseline))))
    return tuple(codes)


def _is_extreme(escapes: Array) -> bool:
    return bool(abs(escapes.sum()) == len(escapes))


def _parts(
    factor: Factor, variable: Variable, levels: Mapping[Variable, Levels], has_rest: bool
) -> list[Part]:
    """The baseline gets no column only if the rest of the term is in the model to stand for it."""
    if codes := levels.get(variable):
        return [Part(variable, code=code) for code in codes[has_rest and len(codes) > 1 :]]
    return [Part(column, whole_power(factor)) for column in variable.columns or (variable,)]
