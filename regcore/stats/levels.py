"""The levels of a driver that are worth comparing."""

import numpy as np

from regcore.arrays import Floats, places_among
from regcore.design.design import Design
from regcore.design.encoding import Levels
from regcore.stats.effects import contrast
from regcore.stats.estimates import level_effects
from regcore.stats.model import Model
from regcore.terms.function import Shape
from regcore.terms.variables import Variable

MOST_LEVELS_TRIED = 25
_FEWEST_ROWS = 10  # the highest and lowest levels would otherwise be the rarest, by chance


def levels_of(design: Design, driver: Variable) -> Levels:
    """The baseline first; for a cycle, the named places that the fitted rows come near."""
    values = design.driver_values[driver.key]
    if driver.rule.shape is Shape.CYCLE:
        codes = np.array(driver.rule.codes)
        return tuple(
            codes[np.unique(np.searchsorted((codes[1:] + codes[:-1]) / 2, values))].tolist()
        )
    return design.encoding.levels.get(driver) or tuple(np.unique(values).tolist())


def level_sizes(design: Design, driver: Variable) -> Floats:
    """How much of the data each level has: its rows, or their weight or exposure."""
    codes = np.array(levels_of(design, driver))
    places = places_among(design.driver_values[driver.key], codes)
    return np.bincount(places, design.sizes, len(codes) + 1)[:-1].astype(np.float64)


def leading_levels(design: Design, driver: Variable) -> Levels:
    """The one to compare the others with, and then those, by the weight that they carry."""
    codes = levels_of(design, driver)
    if driver.rule.shape is not Shape.CATEGORIES or driver.rule.unit:
        return codes
    sizes = level_sizes(design, driver)
    is_slight = not driver.rule.baseline and sizes[0] < sizes.mean() / 2
    first = int(sizes.argmax()) if is_slight else 0
    order = (
        range(len(codes)) if design.sizes is None else np.argsort(-sizes, kind="stable").tolist()
    )
    return codes[first], *(codes[at] for at in order if at != first)


def own_effects(model: Model, driver: Variable) -> Floats | None:
    """Each level's against the first, if they are simply its coefficients."""
    encoding = model.design.encoding
    if encoding.large and encoding.large.variable is driver:
        return model.once(level_effects)
    if driver not in encoding.levels or [len(t.factors) for t in encoding.terms_of[driver]] != [1]:
        return None
    effects = model.solution.coefficients[encoding.positions[encoding.terms_of[driver][0]]]
    return (
        np.r_[0.0, effects] if len(effects) < len(encoding.levels[driver]) else effects - effects[0]
    )


def extreme_levels(model: Model, driver: Variable) -> tuple[float, float]:
    """The lowest and the highest, among those that are not rare."""
    design, key = model.design, driver.key
    codes, estimates = levels_of(design, driver), own_effects(model, driver)
    tried = np.arange(len(codes))
    if driver.rule.shape is Shape.CATEGORIES:
        sizes = level_sizes(design, driver)
        least = min(_FEWEST_ROWS * sizes.sum() / model.rows, np.median(sizes) / 2)
        if design.sizes is not None:  # of which a small level may have many rows
            least = max(least, sizes.mean() / 5)
        tried = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= least)]
    if estimates is None:
        tried = tried[:MOST_LEVELS_TRIED]
        changes = (
            contrast(model, {key: codes[tried[0]]}, {key: codes[at]}, in_units=False)
            for at in tried
        )
        found = np.array([change.value for change in changes])
    else:
        found = estimates[tried]
    if not np.nan_to_num(found).any() or np.nanmin(found) == np.nanmax(found):
        return codes[0], codes[-1]
    return codes[tried[np.nanargmin(found)]], codes[tried[np.nanargmax(found)]]
