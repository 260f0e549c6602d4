"""Forecasts of the past: a model is fitted up to several origins, and judged on what came next."""

from collections.abc import Iterator
from contextlib import suppress
from math import nan
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Floats, Ints
from regcore.design.build import narrowed
from regcore.design.cases import Cases, make_cases
from regcore.design.design import Design
from regcore.design.groups import groups_of
from regcore.errors import RegcoreError
from regcore.stats.drift_prediction import DriftPredictions
from regcore.stats.marketing_prediction import MarketingPredictions
from regcore.stats.model import Model, fit_model
from regcore.stats.prediction import Predictions

_FEWEST_PERIODS, _FEWEST_FITTED = 8, 5
_ORIGINS, _ORIGINS_OF_MANY, _MANY_ROWS = 8, 3, 50_000


def plain_predictions(model: Model, cases: Cases) -> Predictions:
    if model.fit.carries_over:
        return MarketingPredictions(model, cases)
    return (DriftPredictions if model.fit.drifts else Predictions)(model, cases)


class Errors(NamedTuple):
    mae: float = nan
    mape: float = nan
    rmse: float = nan

    @classmethod
    def of(cls, actual: Floats, predicted: Floats) -> Errors:
        if not len(actual):
            return cls()
        misses = np.abs(predicted - actual)
        shares = float(np.mean(misses / np.abs(actual))) if actual.all() else nan
        return cls(
            float(misses.mean()), shares, float(np.hypot.reduce(misses) / len(misses) ** 0.5)
        )


class Backtest(NamedTuple):
    """Each forecast that could be made, in the outcome's units."""

    rows: Floats  # on the sheet
    origins: Floats
    steps: Floats
    actual: Floats
    predicted: Floats
    low: Floats
    high: Floats
    repeated: Floats  # what repeating the past would have forecast

    def take(self, rows: Ints) -> Backtest:
        return Backtest(*(each[rows] for each in self))

    @property
    def errors(self) -> tuple[Errors, Errors]:
        """The model's, and those of repeating the past."""
        return Errors.of(self.actual, self.predicted), Errors.of(self.actual, self.repeated)


def why_no_backtest(design: Design) -> str:
    timeline = design.fitted_timeline
    if design.response.event:
        return "A backtest is for amounts; for a yes/no outcome, see the lift table."
    if not timeline:
        return "A backtest needs one row for each period; name its columns with time and series."
    if np.ptp(timeline.periods) + 1 < _FEWEST_PERIODS:
        return f"A backtest needs {_FEWEST_PERIODS} periods."
    return ""


class Plan(NamedTuple):
    origins: list[int]  # the last period that each fit sees
    horizon: int
    lag: int  # by which the past is repeated
    lag_name: str


def plan_of(design: Design) -> Plan:
    assert design.fitted_timeline
    timing, periods = design.timing, design.fitted_timeline.periods
    length, first, last = timing.seasons.length, int(periods.min()), int(periods.max())
    usual = 14 if length < timing.year else min(max(length, 4), 13)
    horizon = max(1, min(design.options.ahead or usual, (last - first + 1) // 3))
    earliest = max(
        first + _FEWEST_FITTED - 1,
        (first + last) // 2,
        last - horizon - max(horizon, timing.year, 8),
    )
    count = _ORIGINS if len(periods) < _MANY_ROWS else _ORIGINS_OF_MANY
    origins = np.unique(np.linspace(earliest, last - max(1, horizon // 3), count).astype(int))
    lags = {length: "last round", 1: f"last {timing.unit}"}
    if timing.seasons.days or timing.unit != "period":
        lags = (
            {length: "same day last week"} | {timing.year: "same period last year"} | {1: lags[1]}
        )
    lag = max(lag for lag in lags if lag <= earliest - first + 1)
    return Plan(origins.tolist(), horizon, lag, lags[lag])


def backtest(model: Model) -> Backtest | None:
    """None if there is no timeline, or no forecast could be made."""
    design = model.design
    if model.fit.unfinished:
        assert design.timeline
        design = narrowed(design, np.flatnonzero(design.timeline.periods < design.timing.last))
    return None if why_no_backtest(design) else _joined(_trials(design, plan_of(design)))


def backtest_of_all(design: Design, plan: Plan) -> Backtest | None:
    """Of every group, if it has groups."""
    if not design.options.has_groups:
        return _joined(_trials(design, plan))
    groups, trials = groups_of(design), list[Floats]()
    for group in range(len(groups)):
        with suppress(RegcoreError), progress.as_part_of("Backtesting", group / len(groups)):
            trials += _trials(groups.design_of(group), plan)
    return _joined(iter(trials))


def _joined(trials: Iterator[Floats]) -> Backtest | None:
    figures = np.hstack([np.empty((len(Backtest._fields), 0)), *trials])
    is_made = np.isfinite(figures[[4, 7]]).all(axis=0)
    return Backtest(*figures[:, is_made]) if is_made.any() else None


def _trials(design: Design, plan: Plan) -> Iterator[Floats]:
    assert design.timeline
    timeline, every = design.timeline.take(design.positions), np.ones(len(design.y), bool)
    rounds = range(1, -(-plan.horizon // plan.lag) + 1)
    earlier = np.array([timeline.earlier(plan.lag * turns, every) for turns in rounds])
    for done, origin in enumerate(plan.origins):
        progress.report("Backtesting", done / len(plan.origins))
        steps = timeline.periods - origin
        rows = np.flatnonzero((steps > 0) & (steps <= plan.horizon))
        bounds = np.full((3, len(rows)), nan)
        with suppress(RegcoreError):  # too few rows so far, say
            past = fit_model(narrowed(design, np.flatnonzero(design.timeline.periods <= origin)))
            cases = _as_then(design, past.design, design.positions[rows], steps[rows])
            predictions = plain_predictions(past, cases)
            bounds[:, cases.usable] = np.where(predictions.is_determined, predictions.bounds(), nan)
        sources = earlier[(steps[rows].astype(np.intp) - 1) // plan.lag, rows]
        repeated = np.append(design.actual, nan)[sources]
        naming = design.row_numbers[rows], np.full(len(rows), origin), steps[rows]
        yield np.array([*naming, design.actual[rows], *bounds, repeated])


def _as_then(design: Design, past: Design, positions: Ints, steps: Floats) -> Cases:
    """The drivers are as they turned out, but no outcome after the origin is known."""
    assert design.timeline
    columns = {name: column.take(positions) for name, column in design.columns.items()}
    for each in design.spec.inputs:
        if each.back and each.header in design.spec.outcome_columns:
            known = np.where(steps > each.back, nan, columns[each.name].values)
            columns[each.name] = columns[each.name].derived(each.name, known)
    return make_cases(
        past, design.dataset.row_numbers[positions], columns, design.timeline.take(positions)
    )
