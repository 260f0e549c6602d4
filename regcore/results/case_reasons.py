"""Why each case's chance is as high as it is: the drivers that raise it most above the average."""

from collections import defaultdict

import numpy as np

from regcore.arrays import Array, Floats, is_switch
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
        for at, drivers in enumerate(groups):
            rows = np.flatnonzero(is_reason & (largest == at))
            for position, driver in enumerate(drivers if len(rows) else ()):
                before = " with " if position else "; " if turn else ""
                reasons[rows] += _described(model, driver, driver.evaluate(inputs)[rows], before)
        rises[largest, every] = 0.0
    return reasons


def _by_drivers(model: Model) -> dict[Drivers, tuple[list[Rating], float]]:
    """Their ratings, and what those add to the average fitted row."""
    groups = defaultdict[Drivers, list[Rating]](list)
    for rating in model.once(tariff_of).ratings:
        variables = (*rating.levels, *(count.variable for count in rating.counts))
        groups[tuple(dict.fromkeys(variable.driver for variable in variables))].append(rating)
    inputs = model.design.inputs
    return {key: (some, model.fit.mean(_added(some, inputs))) for key, some in groups.items()}


def _added(ratings: list[Rating], inputs: Inputs) -> Floats:
    each = [np.nan_to_num(r.effects)[r.lines(inputs)] * r.multiples(inputs) for r in ratings]
    added: Floats = np.sum(each, axis=0)
    return added


def _described(model: Model, driver: Variable, values: Floats, before: str) -> Array:
    fitted = driver.evaluate(model.design.inputs)
    if driver.rule.shape.is_smooth and not is_switch(fitted):
        index = (values > fitted.mean()).astype(np.intp)
        texts = [f"{side} {driver.label}" for side in ("low", "high")]
    else:
        codes, index = np.unique(values, return_inverse=True)
        texts = [f"{driver.label}: {driver.rule.name_of(code)}" for code in codes.tolist()]
    described: Array = np.array([before + text for text in texts], object)[index]
    return described
