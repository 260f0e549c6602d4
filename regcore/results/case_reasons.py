"""Why each case's chance is as high as it is: the drivers that raise it most above the average."""

from collections import defaultdict

import numpy as np

from regcore.arrays import Array, Floats, Ints, is_switch
from regcore.design.frame import blank_flag
from regcore.stats.model import Model
from regcore.stats.tariff import Rating, tariff_of
from regcore.terms.variables import Inputs, Variable

_MOST_REASONS = 3
_LEAST_RISE = 0.05  # in log-odds

Drivers = tuple[Variable, ...]


def case_reasons(model: Model, inputs: Inputs) -> Array:
    """Such as `Home: Rent; low Income`."""
    groups = model.once(_by_drivers)
    rises = np.array([_added(ratings, inputs) - average for ratings, average in groups.values()])
    reasons, every = np.full(rises.shape[1], "", object), np.arange(rises.shape[1])
    for turn in range(_MOST_REASONS):
        largest = rises.argmax(axis=0)
        is_reason = rises[largest, every] > _LEAST_RISE
        for at, (drivers, (ratings, _)) in enumerate(groups.items()):
            rows = np.flatnonzero(is_reason & (largest == at))
            is_straight = [[c.power for c in r.counts] for r in ratings if r.counts] == [[1]]
            for position, driver in enumerate(drivers if len(rows) else ()):
                texts, index = _described(model, driver, inputs, rows, is_straight=is_straight)
                before = " with " if position else "; " if turn else ""
                reasons[rows] += np.array([before + text for text in texts], object)[index]
        rises[largest, every] = 0.0
    return reasons


def _by_drivers(model: Model) -> dict[Drivers, tuple[list[Rating], float]]:
    """Their ratings, and what those add to the average fitted row."""
    groups = defaultdict[Drivers, list[Rating]](list)
    flagged = {blank_flag(driver.key): driver for driver in model.design.encoding.terms_of}
    for rating in model.once(tariff_of).ratings:
        variables = (*rating.levels, *(count.variable for count in rating.counts))
        drivers = (flagged.get(variable.key, variable.driver) for variable in variables)
        groups[tuple(dict.fromkeys(drivers))].append(rating)
    inputs = model.design.inputs
    return {key: (some, model.fit.mean(_added(some, inputs))) for key, some in groups.items()}


def _added(ratings: list[Rating], inputs: Inputs) -> Floats:
    each = [np.nan_to_num(r.effects)[r.lines(inputs)] * r.multiples(inputs) for r in ratings]
    added: Floats = np.sum(each, axis=0)
    return added


def _described(
    model: Model, driver: Variable, inputs: Inputs, rows: Ints, *, is_straight: bool
) -> tuple[list[str], Ints]:
    """Some texts, and which is each row's. Along a curve, low and high would mislead."""
    fitted, values = driver.evaluate(model.design.inputs), driver.evaluate(inputs)[rows]
    is_amount = driver.rule.shape.is_smooth and not is_switch(fitted)
    if is_amount and is_straight:
        index = (values > fitted.mean()).astype(np.intp)
        texts = [f"{side} {driver.label}" for side in ("low", "high")]
    else:
        codes, index = np.unique(values, return_inverse=True)
        texts = [f"{driver.label}: {driver.rule.name_of(code)}" for code in codes.tolist()]
    if (flag := blank_flag(driver.key)) in inputs:
        index[inputs[flag][rows] > 0] = len(texts)
    return [*texts, flag], index
