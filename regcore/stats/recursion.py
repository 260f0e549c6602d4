"""Forecasts that rest on earlier forecasts, as `lag(Sales)` does beyond the next period.

A forecast's error is its own, plus each earlier one's times the slope of this one on that.
"""

from typing import NamedTuple

import numpy as np

from regcore import limits, progress
from regcore.arrays import Floats, Ints
from regcore.design.cases import Cases, in_turn
from regcore.stats.model import Model
from regcore.terms.variables import Inputs


class Link(NamedTuple):
    rows: Ints
    sources: Ints
    slopes: Floats  # of the rows' linear predictors, on those of their sources


class Chain(NamedTuple):
    """For the usable cases."""

    inputs: Inputs  # with the forecasts filled in
    gradients: Floats  # [coordinate, case], of the linear predictor
    errors: Floats  # the variance that each holds, in units of its own error's
    links: list[Link]  # from the earliest period

    def carried_back(self, slopes: Floats) -> Floats:
        """A sum's slope on each case's error, given that on each case's value."""
        slopes = slopes.copy()
        for rows, sources, onward in reversed(self.links):
            np.add.at(slopes, sources, onward * slopes[rows])
        return slopes


@np.errstate(over="ignore", invalid="ignore")  # a forecast that explodes is then not given
def follow(model: Model, every_case: Cases, weights: Floats) -> Chain:
    cases = every_case.take(np.flatnonzero(every_case.usable))
    design, solution, turns = model.design, model.solution, in_turn(cases)
    what = "forecasts times periods"
    limits.check(len(cases) * len(turns), limits.CELLS // 10, what, "forecast fewer periods")
    inputs = {name: values.copy() for name, values in cases.inputs.items()}
    exposure = inputs.get(design.options.exposure, np.ones(len(cases)))
    linear, links = np.full(len(cases), np.nan), []
    gradients, loadings = np.zeros((solution.rank, len(cases))), np.zeros((len(cases), len(turns)))

    def predict(rows: Ints, name: str = "", step: Floats | float = 0.0) -> Floats:
        some = {key: values[rows] + (step if key == name else 0) for key, values in inputs.items()}
        values = solution.linear_predictor(design.encoding.matrix(some))
        return np.where(design.encoding.is_known(some), values, np.nan)

    for turn, rows in enumerate(turns if len(cases) else ()):
        progress.report("Forecasting", turn / len(turns))
        waiting = {n: rows[s[rows] >= 0] for n, s in cases.awaited.items() if (s[rows] >= 0).any()}
        for name, some in waiting.items():
            sources = cases.awaited[name][some]
            inputs[name][some] = design.response.to_units(linear[sources]) * exposure[sources]
        linear[rows], loadings[rows, turn] = predict(rows), weights[rows] ** -0.5
        matrix = design.encoding.matrix({key: values[rows] for key, values in inputs.items()})
        gradients[:, rows] = solution.basis.all_coordinates(matrix)
        for name, some in waiting.items():
            sources = cases.awaited[name][some]
            step = 1e-5 * np.maximum(np.abs(inputs[name][some]), 1e-3 * design.actual.std())
            slopes = (predict(some, name, step) - predict(some, name, -step)) / (2 * step)
            slopes *= design.response.link.slope(linear[sources]) * exposure[sources]
            gradients[:, some] += slopes * gradients[:, sources]
            loadings[some] += slopes[:, None] * loadings[sources]
            links.append(Link(some, sources, slopes))
    return Chain(inputs, gradients, weights * np.vecdot(loadings, loadings), links)
