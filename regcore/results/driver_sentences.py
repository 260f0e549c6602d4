"""One driver's effect in words. A curve or a product is told only if the data shows it."""

from collections.abc import Iterable

from regcore.results.effects import DriverEffects, Line
from regcore.results.scale import OutcomeScale, scale_of
from regcore.stats.model import Model
from regcore.terms.variables import Variable
from regcore.wording import listing


def describe_driver(model: Model, driver: Variable) -> str:
    """Empty, if the data cannot isolate the driver's effect."""
    effects, scale = DriverEffects(model, driver), scale_of(model.design.response)
    if not effects.main:
        return ""
    subject, first = scale.subject, effects.main[0]
    varies = model.fit.family.link.is_curved and scale.effects_in_units
    is_average = varies or any(len(t.factors) > 1 for t in effects.terms)
    average = " on average" if is_average else ""
    if len(effects.steps) > 1:
        baseline = first.step.origin
        each = [f"{scale.words(line.effect)} for {line.step.level}" for line in effects.main]
        return f"Compared with {driver.label} {baseline}, {subject} is{average} {listing(each)}."
    opening = first.step.opening
    if effects.ends:
        said = f"{opening}, {subject} is {_cases(scale, effects.ends)}: the effect follows a curve."
    else:
        opening += ", averaged along its curve" if effects.curves else ""
        said = f"{opening}, {subject} is {scale.words(first.effect)}{average}."
    return said + _dependence(effects, scale)


def _dependence(effects: DriverEffects, scale: OutcomeScale) -> str:
    """For products: the effect where the first other driver makes it least and most."""
    if not (partners := effects.partners(evident=True)):
        return ""
    lines, names = effects.beside(partners[0]), listing([other.label for other in partners])
    if len(lines) > 2:
        lines.sort(key=lambda line: line.effect.estimate)
    if len(lines) < 2:
        return f" This depends on {names}."
    return f" This depends on {names}: it is {_cases(scale, [lines[0], lines[-1]])}."


def _cases(scale: OutcomeScale, lines: Iterable[Line]) -> str:
    return " but ".join(f"{scale.words(line.effect)} where {line.where}" for line in lines)
