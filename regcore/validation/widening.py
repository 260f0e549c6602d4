"""Where a static fit's errors drift, its later ranges widen to what its backtest shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.design.cases import Cases
from regcore.stats.model import Model
from regcore.stats.prediction import Predictions
from regcore.stats.runs import errors_drift
from regcore.validation.backtest import Backtest, backtest, plain_predictions

_TAILS = 1.15  # a few origins seldom show the worst that happens


def predictions_for(model: Model, cases: Cases) -> Predictions:
    if cases.timeline and cases.usable.any() and (timeline := model.design.fitted_timeline):
        steps = np.nan_to_num(cases.timeline.periods[cases.usable] - timeline.periods.max())
        if float(steps.max()) > 0 and model.once(errors_drift) and (past := model.once(backtest)):
            return Widened(model, cases, past, np.maximum(steps, 0))
    return plain_predictions(model, cases)


@dataclass(frozen=True, eq=False)
class Widened(Predictions):
    past: Backtest
    steps: Floats  # of each case past the data

    @cached_property
    def widening(self) -> Floats:
        past = self.past
        misses = past.actual - past.predicted
        margins = np.where(misses > 0, past.high - past.predicted, past.predicted - past.low)
        with np.errstate(all="ignore"):
            squares = (self.model.critical * misses / margins) ** 2 / np.sqrt(past.steps)
        squares = squares[np.isfinite(squares)]
        growth = _TAILS**2 * squares.sum() / max(len(squares), 1)
        widening: Floats = np.sqrt(np.maximum(growth * np.sqrt(self.steps), 1.0))
        return widening

    def total(self, counted: Bools) -> tuple[float, float, float]:
        """The cases' errors add up as far as those of the backtest went the same way."""
        amount, low, high = super().total(counted)
        misses, (centre, *ends) = self.past.actual - self.past.predicted, self.bounds()[:, counted]
        origins = np.unique(self.past.origins, return_inverse=True)[1]
        net, gross = (
            np.hypot.reduce(np.bincount(origins, each)) for each in (misses, np.abs(misses))
        )
        below, above = net / (gross or 1.0) * np.abs(ends - centre).sum(axis=1)
        return amount, float(np.fmin(low, amount - below)), float(np.fmax(high, amount + above))
