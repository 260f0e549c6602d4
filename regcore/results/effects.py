"""The effect of one stated, ordinary change in each driver. The sentences and the chart say these.

Coefficients cannot be compared, as each has its own unit and products and powers split a driver
over several.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import floor, isfinite, log10
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Floats, is_switch
from regcore.data.dataset import Kind
from regcore.results.fields import TERM, interval_fields
from regcore.results.marketing import channel_effects
from regcore.results.scale import scale_of
from regcore.results.table import Field, Shows, Table
from regcore.stats.effects import Change, Effect, Estimate, bends, contrast, slope
from regcore.stats.inference import is_evident
from regcore.stats.levels import MOST_LEVELS_TRIED, extreme_levels, leading_levels, levels_of
from regcore.stats.model import Model
from regcore.stats.shapley import shapley_shares
from regcore.steps import unit_step
from regcore.terms.factors import Term
from regcore.terms.function import Shape
from regcore.terms.variables import Variable
from regcore.wording import about, listing

_MOST_LEVELS = 5  # compared with their baseline one by one


class Step(NamedTuple):
    """One change in a driver."""

    name: str  # `+100`, or `South vs North`
    opening: str  # of a sentence about it
    effect_at: Callable[[Change], Estimate]  # with some drivers held at given values
    level: str = ""  # that it leads to
    origin: str = ""  # and from


class Line(NamedTuple):
    step: Step
    effect: Effect  # as it is shown
    driver: str = ""  # that is held at one place, if the effect is not the average
    place: str = ""

    @property
    def where(self) -> str:
        return self.driver and f"{self.driver} is {self.place}"

    @property
    def change(self) -> str:
        return f"{self.step.name} where {self.where}" if self.where else self.step.name


def ranked_drivers(model: Model) -> list[Variable]:
    """Those that explain most come first."""
    design, importance = model.design, defaultdict[Variable, float](float)
    for term, share in zip(design.terms, model.once(shapley_shares), strict=True):
        for driver in (own := design.encoding.drivers_of(term)):
            importance[driver] += share / len(own)
    # A fit's own growth comes first, and then any channels, which have tables of their own.
    channels = len(design.options.spend) if model.fit.carries_over else 0
    drivers = list(importance)[model.fit.drifts + channels :]
    return sorted(drivers, key=lambda driver: -importance[driver])


@dataclass(frozen=True, eq=False)
class DriverEffects:
    """Any that the data cannot isolate is left out."""

    model: Model
    driver: Variable

    @property
    def terms(self) -> list[Term]:
        return self.model.design.encoding.terms_of[self.driver]

    @property
    def _values(self) -> Floats:
        return self.model.design.driver_values[self.driver.key]

    @cached_property
    def steps(self) -> list[Step]:
        driver, values, design = self.driver, self._values, self.model.design
        if driver.rule.shape.has_levels:
            return self._between_levels()
        if driver.rule.shape is Shape.CONDITION:
            opening = f"Where {driver.label}, rather than not"
            return [Step("TRUE vs FALSE", opening, self._switching(0, 1))]
        if not driver.rule.unit and is_switch(values):
            return [self._between(0, 1)]
        given = design.driver_values
        shapes = [design.encoding.shapes(term, [driver.key], given) for term in self.terms]
        if all(each - {Shape.STRAIGHT} == {Shape.LOGARITHM} for each in shapes):
            opening = f"When {driver.label} is 10% higher"
            return [Step("+10%", opening, self._switching(values, 1.1 * values))]
        return [self._along]

    @cached_property
    def averages(self) -> list[Line]:
        return self._lines([(step, {}, "", "") for step in self.steps])

    @property
    def curves(self) -> bool:
        """Whether the data shows that the effect of its step varies along it."""
        curved = bends(self.model.design, [self.driver.key])
        return self.steps == [self._along] and bool(curved) and is_evident(self.model, *curved)

    @cached_property
    def ends(self) -> list[Line]:
        """Low and high along its curve, if it has one."""
        places = self._places(self.driver, "near ") if self.curves else []
        lines = self._lines([(self._along, *place) for place in places])
        return lines if len(lines) == 2 else []

    @property
    def main(self) -> list[Line]:
        return self.ends or self.averages

    def partners(self, *, evident: bool) -> list[Variable]:
        """The drivers that it is multiplied by."""
        drivers_of = self.model.design.encoding.drivers_of
        products = [term for term in self.terms if len(drivers_of(term)) > 1]
        products = [term for term in products if not evident or is_evident(self.model, term)]
        others = (other for term in products for other in drivers_of(term))
        own = set(self.driver.input_names)  # with which another cannot be held anywhere at will
        return [other for other in dict.fromkeys(others) if own.isdisjoint(other.input_names)]

    def beside(self, partner: Variable) -> list[Line]:
        """At each of the partner's levels, or where it is low and high."""
        places = self._places(partner)
        return self._lines([(step, *place) for step in self.steps for place in places])

    def _lines(self, wanted: list[tuple[Step, Change, str, str]]) -> list[Line]:
        scale = scale_of(self.model.design.response)
        lines = (
            Line(step, scale.effect(step.effect_at(at).with_interval(self.model)), *where)
            for step, at, *where in wanted
        )
        return [line for line in lines if isfinite(line.effect.estimate)]

    @property
    def _in_units(self) -> bool:
        return scale_of(self.model.design.response).effects_in_units

    def _switching(self, old: Floats | float, new: Floats | float) -> Callable[[Change], Estimate]:
        model, key, in_units = self.model, self.driver.key, self._in_units
        return lambda at: contrast(model, {**at, key: old}, {**at, key: new}, in_units=in_units)

    def _between(self, old: float, new: float) -> Step:
        first, second = map(self.driver.rule.name_of, (old, new))
        opening = f"Where {self.driver.label} is {second} rather than {first}"
        return Step(f"{second} vs {first}", opening, self._switching(old, new), second, first)

    def _between_levels(self) -> list[Step]:
        """Each level against the baseline; or, of many, the highest against the lowest."""
        rule, (baseline, *others) = self.driver.rule, leading_levels(self.model.design, self.driver)
        if len(others) < (2 if rule.unit else _MOST_LEVELS):
            return [self._between(baseline, other) for other in others]
        low, high = extreme_levels(self.model, self.driver)
        step = self._between(low, high)
        if rule.unit:
            opening = f"In {step.level}, the highest {rule.unit}, compared with {rule.name_of(low)}"
            return [step._replace(opening=f"{opening}, the lowest")]
        return [step]

    @cached_property
    def _along(self) -> Step:
        """By one unit of time; or else by the power of ten that suits the driver's spread."""
        model, driver, in_units = self.model, self.driver, self._in_units
        unit, size = driver.rule.unit, 1.0
        name, opening = f"+1 {unit}", f"With each {unit} that passes"
        if not unit:
            size = unit_step(self._values)
            days = " days" if driver.rule.kind is Kind.DATE else ""
            name = f"+{about(size)}{days}"
            opening = f"For each extra {'unit' if name == '+1' else name[1:]} of {driver.label}"
        return Step(
            name,
            opening,
            lambda at: slope(model, [driver.key], in_units=in_units, at=at).times(size),
        )

    def _places(self, driver: Variable, near: str = "") -> list[tuple[Change, str, str]]:
        return [
            ({driver.key: value}, driver.label, near + _spoken(driver, value))
            for value in _spread_of(self.model, driver)
        ]


def _spoken(driver: Variable, value: float) -> str:
    is_amount = driver.rule.kind is Kind.NUMBER and driver.rule.shape.is_smooth
    is_year = value.is_integer() and 1900 <= value < 2100
    return about(value, 6) if is_amount and not is_year else driver.rule.name_of(value)


def _spread_of(model: Model, driver: Variable) -> list[float]:
    """A category's commonest levels; or else a low value and a high one."""
    values = model.design.driver_values[driver.key]
    if driver.rule.shape is Shape.CYCLE:
        return list(levels_of(model.design, driver))
    if not driver.rule.shape.is_smooth:
        levels, counts = np.unique(values, return_counts=True)
        return sorted(levels[np.argsort(-counts)[:MOST_LEVELS_TRIED]].tolist())
    low, high = np.quantile(values, [0.1, 0.9], method="nearest").tolist()
    if low == high:
        return [float(values.min()), float(values.max())]
    digits = 1 - floor(log10(high - low))
    # Rounding must not leave the data's range, where a logarithm may be undefined.
    if driver.rule.kind is Kind.NUMBER and round(low, digits) >= values.min():
        return [round(low, digits), round(high, digits)]
    return [low, high]


def _every_line(effects: DriverEffects) -> Iterator[Line]:
    yield from effects.averages
    yield from effects.ends
    for partner in effects.partners(evident=False):
        yield from effects.beside(partner)


def effects_table(model: Model) -> Table:
    drivers, scale = ranked_drivers(model), scale_of(model.design.response)
    rows = list(channel_effects(model)) if model.fit.carries_over else []
    unknown = []
    for done, driver in enumerate(drivers):
        progress.report("Working out the effects", done / len(drivers))
        lines = list(_every_line(DriverEffects(model, driver)))
        rows += [(driver.label, line.change, *line.effect) for line in lines]
        unknown += [] if lines else [driver.label]
    fields = (
        TERM,
        Field("change", "Change", Shows.TEXT, "What is changed, and where if not everywhere."),
        Field("effect", "Effect", Shows.ESTIMATE, f"{scale.effect_axis.label}, on average."),
        *interval_fields(model.design.options, "the effect"),
    )
    notes = [
        f"{scale.effect_axis.label}, with the other drivers held fixed.",
        model.fit.remarks.effects,
        f"No separate effect can be given for {listing(unknown)}." if unknown else "",
    ]
    return Table.of_rows("effects", "Effects", fields, rows, notes)
