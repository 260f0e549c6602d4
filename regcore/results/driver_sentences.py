"""One driver's effect in words. A curve, product or season is told only if the data shows it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import TypeVar

import numpy as np

from regcore.arrays import Floats, deviation
from regcore.data.dataset import Column, Kind
from regcore.data.dates import DAYS_PER_YEAR
from regcore.design.terms import Term
from regcore.design.variables import Variable
from regcore.results.effect_words import LOGS, amount, is_in_percent, on_fitted_scale, subject
from regcore.stats.effects import Change, Effect, combination, contrast, slope
from regcore.stats.inference import is_evident
from regcore.stats.levels import MOST_LEVELS_TRIED, coefficient_places, extreme_levels
from regcore.stats.model import Model
from regcore.stats.typical import is_category
from regcore.wording import about, listing

_MOST_LEVELS_LISTED = 5
_CALENDAR_CYCLE = 28  # years after which a date has the same month and weekday

_Key = TypeVar("_Key")
EffectAt = Callable[[Change], Effect]


def describe_driver(model: Model, name: str) -> Iterator[str]:
    """Nothing, if the data cannot isolate the driver's effect."""
    driver = _Driver(model, model.design.columns[name])
    categories = [variable for variable in driver.variables if variable.levels]
    if driver.column.kind is Kind.DATE:
        sentences = [*map(driver.season, categories), driver.trend()]
    elif categories:
        sentences = [driver.categories(categories[0])]
    else:
        sentences = [driver.flag() if driver.is_flag else driver.number()]
    return filter(None, sentences)


@dataclass(frozen=True, eq=False)
class _Driver:
    model: Model
    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def values(self) -> Floats:
        return self.model.design.inputs[self.name]

    @property
    def terms(self) -> list[Term]:
        return [term for term in self.model.design.terms if self.name in term.columns]

    @property
    def variables(self) -> list[Variable]:
        every = self.model.design.encoding.variables.values()
        return [variable for variable in every if variable.column.name == self.name]

    @property
    def is_flag(self) -> bool:
        return bool(((self.values == 0) | (self.values == 1)).all())

    def flag(self) -> str:
        opening = f"Where {self.name} is {self.column.label(1)} rather than {self.column.label(0)}"
        return self._sentence(opening, lambda at: self._switching(0, 1, at))

    def number(self) -> str:
        if all(v.factor.function in LOGS and v.factor.power == 1 for v in self.variables):
            opening, raised = f"When {self.name} is 10% higher", self.values * 1.1
            return self._sentence(opening, lambda at: self._switching(self.values, raised, at))
        step = self._step()
        return self._per_step(
            f"For each extra {'unit' if step == 1 else about(step)} of {self.name}", step
        )

    def categories(self, variable: Variable) -> str:
        levels, codes = variable.levels, variable.codes
        if 2 < len(levels) <= _MOST_LEVELS_LISTED:
            effects = {
                levels[i]: self._switching(codes[0], codes[i], {}) for i in range(1, len(levels))
            }
            known = [f"{amount(self.model, e)} for {level}" for level, e in _defined(effects)]
            opening = f"Compared with {self.name} {levels[0]}, {subject(self.model)} is"
            average = " on average" * any(len(term.factors) > 1 for term in self.terms)
            return f"{opening}{average} {listing(known)}." if known else ""
        low, high = (
            (0, len(levels) - 1) if len(levels) <= 2 else extreme_levels(self.model, variable)
        )
        opening = f"Where {self.name} is {levels[high]} rather than {levels[low]}"
        return self._sentence(opening, lambda at: self._switching(codes[low], codes[high], at))

    def season(self, variable: Variable) -> str:
        """A month cannot change without its date, so this compares coefficients."""
        terms = [term for term in self.terms if variable.factor in term.factors]
        unit = variable.factor.function.replace("category", "date")
        if not is_evident(self.model, *terms):
            return f"There is no clear difference from one {unit} to another."
        if any(len(term.factors) > 1 for term in terms):
            return f"From one {unit} to another, {subject(self.model)} also varies."
        indices = coefficient_places(self.model, variable)
        low, high = extreme_levels(self.model, variable)
        signs = {indices[level]: sign for level, sign in ((high, 1), (low, -1)) if level in indices}
        highest, lowest = variable.levels[high], variable.levels[low]
        opening = f"In {highest}, the highest {unit}, compared with {lowest}, the lowest"
        return on_fitted_scale(self.model, opening, combination(self.model, signs)) * (low != high)

    def trend(self) -> str:
        opening = "With each year that passes"
        numbers = [variable for variable in self.variables if not variable.levels]
        if len(numbers) == len(self.variables):
            return self._per_step(opening, DAYS_PER_YEAR)
        if any(variable.factor.power != 1 for variable in numbers):
            return f"The model also lets {subject(self.model)} follow a curved trend over time."
        if not numbers or any(v.factor.function == "category" for v in self.variables):
            return ""
        later = {self.name: self.values + _CALENDAR_CYCLE * DAYS_PER_YEAR}
        effect = contrast(self.model, {self.name: self.values}, later, in_units=False)
        is_average = any(len(term.factors) > 1 for term in self.terms)
        opening += ", on average" * is_average
        return on_fitted_scale(self.model, opening, effect.times(1 / _CALENDAR_CYCLE))

    def _switching(self, before: Floats | float, after: Floats | float, at: Change) -> Effect:
        changes = ({**at, self.name: value} for value in (before, after))
        return contrast(self.model, *changes, in_units=not is_in_percent(self.model))

    def _sentence(self, opening: str, effect_at: EffectAt) -> str:
        average = effect_at({})
        if not isfinite(average.estimate):
            return ""
        is_average = self.model.is_logistic or any(len(t.factors) > 1 for t in self.terms)
        ending = " on average." if is_average else "."
        sentence = f"{opening}, {subject(self.model)} is {amount(self.model, average)}{ending}"
        return sentence + self._dependence(effect_at)

    def _dependence(self, effect_at: EffectAt) -> str:
        """For products: the effect where the first other column makes it least and most."""
        products = [t for t in self.terms if len(t.columns) > 1 and is_evident(self.model, t)]
        partners = list(dict.fromkeys(n for t in products for n in t.columns if n != self.name))
        if not partners:
            return ""
        other = self.model.design.columns[partners[0]]
        effects = _defined({v: effect_at({other.name: v}) for v in _spread_of(self.model, other)})
        if len(effects) > 2:
            effects.sort(key=lambda pair: pair[1].estimate)
        if len(effects) < 2 or other.kind is Kind.DATE:
            return f" This depends on {listing(partners)}."
        cases = self._cases(other, [effects[0], effects[-1]], "is")
        return f" This depends on {listing(partners)}: it is {cases}."

    def _cases(self, column: Column, effects: Iterable[tuple[float, Effect]], verb: str) -> str:
        return " but ".join(
            f"{amount(self.model, effect)} where {column.name} {verb} {_spoken(column, value)}"
            for value, effect in effects
        )

    def _per_step(self, opening: str, step: float) -> str:
        def per_step(at: Change) -> Effect:
            in_units = not is_in_percent(self.model)
            return slope(self.model, self.name, in_units=in_units, at=at).times(step)

        bends = [
            term
            for term in self.terms
            for factor in term.factors
            if factor.column == self.name
            and (factor.power != 1 or factor.function not in ("", "trend"))
        ]
        if not (bends and is_evident(self.model, *bends)):
            return self._sentence(opening, per_step)
        ends = _defined({v: per_step({self.name: v}) for v in _spread_of(self.model, self.column)})
        if len(ends) < 2:
            return self._sentence(f"{opening}, averaged along its curve", per_step)
        cases = self._cases(self.column, ends, "is near")
        sentence = f"{opening}, {subject(self.model)} is {cases}: the effect follows a curve."
        return sentence + self._dependence(per_step)

    def _step(self) -> float:
        """1 if that gives a readable effect, and otherwise a power of ten that suits the column."""
        natural = 10.0 ** floor(log10(max(deviation(self.values), 1e-300)))
        if np.ptp(self.values) <= 2 and (self.values % 1).any():
            return natural
        scatter = self.model.fit.factorisation.deviations[-1]
        is_relative = is_in_percent(self.model) or self.model.design.outcome.event
        is_readable = scatter / natural >= (0.05 if is_relative else 0.5)
        return 1.0 if is_readable or natural < 1 else natural


def _defined(effects: dict[_Key, Effect]) -> list[tuple[_Key, Effect]]:
    return [(key, effect) for key, effect in effects.items() if isfinite(effect.estimate)]


def _spoken(column: Column, value: float) -> str:
    is_year = value in range(1900, 2100)
    return about(value, 6) if column.kind is Kind.NUMBER and not is_year else column.label(value)


def _spread_of(model: Model, column: Column) -> list[float]:
    """A category's commonest levels; or else a low value and a high one."""
    values = model.design.inputs[column.name]
    if is_category(model.design, column.name):
        levels, counts = np.unique(values, return_counts=True)
        return sorted(levels[np.argsort(-counts)[:MOST_LEVELS_TRIED]].tolist())
    low, high = np.quantile(values, [0.1, 0.9], method="nearest").tolist()
    if low == high:
        return [float(values.min()), float(values.max())]
    digits = 1 - floor(log10(high - low))
    if column.kind is Kind.NUMBER and round(low, digits) >= values.min():
        return [round(low, digits), round(high, digits)]
    return [low, high]
