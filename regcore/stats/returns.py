"""What more spending brings, through every term that it enters, now and in later periods."""

from functools import cached_property

import numpy as np

from regcore.stats.effects import Effect, bends, contrast, slope
from regcore.stats.model import Model
from regcore.terms.variables import Inputs


class Spend:
    """One column of money."""

    def __init__(self, model: Model, header: str) -> None:
        self._model = model
        self._keys = [each.name for each in model.design.spec.inputs if each.header == header]

    @cached_property
    def _rows(self) -> Inputs:
        """A band or a condition is held, since it has no slope."""
        design = self._model.design
        parts = (part for each in design.encoding.variables.values() for part in each.parts())
        held = {p.key: p.evaluate(design.inputs) for p in parts if not p.rule.shape.is_smooth}
        return {**design.inputs, **held}

    @property
    def is_curved(self) -> bool:
        return bool(bends(self._model.design, self._keys, self._rows))

    def even_return(self) -> Effect:
        """On one more unit in every row."""
        return slope(self._model, self._keys, in_units=True, at={}, rows=self._rows)

    def proportional_return(self) -> Effect:
        """On one more unit, spread over the rows in proportion to what each has."""
        model, values = self._model, self._rows[self._keys[0]]
        if values.min() < 0 or not values.any():
            return self.even_return()
        before, after = (
            {key: self._rows[key] * factor for key in self._keys} for factor in (1 - 1e-5, 1 + 1e-5)
        )
        effect = contrast(model, before, after, in_units=True, rows=self._rows)
        return effect.times(1 / (2e-5 * float(np.average(values, weights=model.design.weights))))
