"""What more spending brings, through every term that it enters, now and in later periods."""

from functools import cached_property

import numpy as np

from regcore.design.design import Design
from regcore.stats.effects import Effect, Estimate, bends, contrast, slope
from regcore.stats.model import Model
from regcore.terms.function import Shape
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
        return self._in_the_long_run(self._slope(self._keys))

    def proportional_return(self) -> Effect:
        """On one more unit, spread over the rows in proportion to what each has."""
        model, values = self._model, self._rows[self._keys[0]]
        if values.min() < 0 or not values.any():
            return self.even_return()
        before, after = (
            {key: self._rows[key] * factor for key in self._keys} for factor in (1 - 1e-5, 1 + 1e-5)
        )
        estimate = contrast(model, before, after, in_units=True, rows=self._rows)
        return self._in_the_long_run(estimate.times(1 / (2e-5 * model.fit.mean(values))))

    def _slope(self, keys: list[str]) -> Estimate:
        return slope(self._model, keys, in_units=True, at={}, rows=self._rows)

    def _in_the_long_run(self, direct: Estimate) -> Effect:
        """Where the outcome follows its own past, each gain brings a share of itself again."""
        model, spec = self._model, self._model.design.spec
        keys = [e.name for e in spec.inputs if e.back and e.header in spec.outcome_columns]
        if not keys:
            return direct.with_interval(model)
        kept = self._slope(keys)
        if not np.fmax(*kept.with_interval(model)[::2]) < 1:  # so it may never die away
            return Effect()
        total = direct.value / (1 - kept.value)
        gradient = (direct.gradient + total * kept.gradient) / (1 - kept.value)
        return Estimate(total, gradient).with_interval(model)


def keeps_its_units(design: Design) -> bool:
    """Whether the outcome is a column, or a sum or difference of columns in the same period."""
    outcome = design.frame.outcome
    if any(each.needs_time for each in design.spec.outcome_inputs):
        return False
    # One row in which each column is 1 more, after a first in which all are 1.
    names = outcome.input_names
    rows = 1 + np.eye(len(names), len(names) + 1, 1)
    first, *others = outcome.evaluate(dict(zip(names, rows, strict=True)))
    is_straight = all(outcome.shapes(name) == {Shape.STRAIGHT} for name in names)
    return is_straight and bool((np.abs(np.array(others) - first) == 1).all())
