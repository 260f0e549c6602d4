"""What more spending brings, through every term that it enters, now and in later periods."""

from functools import cached_property

import numpy as np

from regcore.arrays import Floats
from regcore.design.design import Design
from regcore.solvers.matrix import Matrix
from regcore.stats.effects import Effect, Estimate, bends, contrast, slope
from regcore.stats.model import Model
from regcore.stats.score_tests import Gain, gain_from
from regcore.terms.function import Shape
from regcore.terms.variables import Inputs

_LOOKED_BACK, _KEPT, _EVIDENCE = 6, 0.6, 0.02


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

    def total_return(self) -> Effect:
        """On all that was spent, where the model can tell what none would have brought."""
        model, variables = self._model, self._model.design.encoding.variables.values()
        none = {key: np.zeros(model.rows) for key in self._keys}
        rows, spent = {**self._rows, **none}, model.fit.mean(self._rows[self._keys[0]])
        is_undefined = any(
            v.may_be_undefined and np.isnan(v.evaluate(rows)).any() for v in variables
        )
        if is_undefined or not spent > 0:
            return Effect()
        estimate = contrast(
            model, none, {key: self._rows[key] for key in none}, in_units=True, rows=self._rows
        )
        return self._in_the_long_run(estimate.times(1 / spent))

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


def carrying_over(model: Model) -> list[str]:
    """The columns of spend whose earlier values would explain what the model leaves."""
    design, timeline, names = model.design, model.design.timeline, model.design.options.spend
    if not timeline or not timeline.is_even or timeline.has_repeats:
        return []
    amounts = np.array([design.frame.sources[name].values for name in names])
    gaps = np.pad(np.nan_to_num(amounts - np.nanmean(amounts, axis=1)[:, None]), ((0, 0), (0, 1)))
    stocks = np.zeros((len(names), model.rows))
    for back in range(1, _LOOKED_BACK + 1):
        stocks += _KEPT**back * gaps[:, timeline.earlier(back, timeline.placed)[design.used]]

    def gain(rows: Floats) -> Gain:
        return gain_from(model, Matrix(tuple((row,) for row in rows), model.rows))

    every = gain(stocks)
    others = [
        gain(np.delete(stocks, at, 0)) if len(names) > 1 else Gain(left=1)
        for at in range(len(names))
    ]
    return [
        n
        for n, rest in zip(names, others, strict=True)
        if every.df and every.p_value_beyond(rest) < _EVIDENCE
    ]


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
