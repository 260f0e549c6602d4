"""The levels of a driver that are worth comparing."""

import numpy as np

from regcore.design.design import Design
from regcore.design.encoding import Levels
from regcore.stats.effects import contrast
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


def extreme_levels(model: Model, driver: Variable) -> tuple[float, float]:
    """The lowest and the highest, among those that are not rare."""
    design, encoding, key = model.design, model.design.encoding, driver.key
    codes = levels_of(design, driver)
    alone = {
        coefficient.parts[0].code: estimate
        for coefficient, estimate in zip(
            encoding.coefficients, model.solution.coefficients, strict=True
        )
        if len(coefficient.parts) == 1 and coefficient.parts[0].variable is driver
    }
    estimates = np.array([alone.get(code, 0.0) for code in codes])
    if len(codes) <= MOST_LEVELS_TRIED and (not alone or len(encoding.terms_of[driver]) > 1):
        changes = (contrast(model, {key: codes[0]}, {key: code}, in_units=False) for code in codes)
        estimates = np.array([change.value for change in changes])
    if driver.rule.shape is Shape.CATEGORIES:
        present, counts = np.unique(design.driver_values[key], return_counts=True)
        is_rare = counts[np.searchsorted(present, codes)] < min(_FEWEST_ROWS, np.median(counts) / 2)
        estimates[is_rare] = np.nan
    if not np.nan_to_num(estimates).any() or np.nanmin(estimates) == np.nanmax(estimates):
        return codes[0], codes[-1]
    return codes[int(np.nanargmin(estimates))], codes[int(np.nanargmax(estimates))]
