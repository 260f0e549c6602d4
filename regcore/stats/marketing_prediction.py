"""Predictions of a marketing fit: its baseline's forecast, and what the plan adds to that."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

import numpy as np

from regcore import limits
from regcore.arrays import Bools, Floats, Ints
from regcore.design.spending import series_of
from regcore.methods.marketing import Marketing
from regcore.solvers.drift import Candidates, without_spikes
from regcore.solvers.outlook import Outlook
from regcore.stats.aliasing import is_determined
from regcore.stats.drift_prediction import FollowingPredictions
from regcore.stats.model import Model


def marketing_of(model: Model) -> Marketing:
    assert model.fit.carries_over
    return cast("Marketing", model.fit)


def middle_series(model: Model) -> int:
    """By size. It stands for them all where a case names none."""
    sizes = marketing_of(model).panel.sizes
    return int(np.argsort(sizes)[len(sizes) // 2])


class MarketingPredictions(FollowingPredictions):
    @cached_property
    def _series(self) -> Ints:
        if not self.cases.timeline:
            return np.full(len(self._periods), middle_series(self.model))
        return series_of(self.model.design, self.cases.timeline)[self.cases.usable]

    @cached_property
    def is_determined(self) -> Bools:
        fit, periods = marketing_of(self.model), self._periods
        starts = np.full(len(fit.panel.sizes) + 1, np.inf)  # the last is for an unknown series
        for series in np.unique(self._series[self._series >= 0]).tolist():
            if baseline := fit.baseline(series):
                starts[series] = baseline.series.first
        is_in_reach = (starts[self._series] <= periods) & (
            periods <= fit.timing.last + limits.AHEAD
        )
        is_known: Bools = is_in_reach & ~self._follows_rivals
        return is_determined(self.model, self._matrix) & is_known

    @property
    def _follows_rivals(self) -> Bools:
        """After two cases of one period with different spend, it is unknown what carries over."""
        spend = [self.inputs[name] for name in self.model.design.options.spend]
        series, periods = np.unique([self._series, self._periods, *spend], axis=1)[:2].astype(
            np.intp
        )
        is_rival = (np.diff(series) == 0) & (np.diff(periods) == 0)
        earliest = np.full(len(marketing_of(self.model).panel.sizes) + 1, np.inf)
        np.minimum.at(earliest, series[1:][is_rival], periods[1:][is_rival])
        follows: Bools = self._periods > earliest[self._series]
        return follows

    @cached_property
    def _effects(self) -> tuple[Floats, Floats]:
        """Of the drivers, with some draws of their error."""
        rows, fit = np.flatnonzero(self.is_determined), marketing_of(self.model)
        limits.check(len(rows), limits.CARRIED, "rows to forecast", "choose fewer")
        if not len(rows):
            return np.full(len(self._periods), np.nan), np.zeros((1, len(self._periods)))
        known = fit.effects(self._matrix.take(rows), self._series[rows], self._periods[rows])
        expected = np.full(len(self._periods), np.nan)
        errors = np.zeros((len(known[1]), len(expected)))
        expected[rows], errors[:, rows] = known
        return expected, errors

    def _each_series(self) -> Iterator[tuple[Candidates, Ints, Ints]]:
        """Its baseline, the cases that lie within that, and those after it."""
        for series in np.unique(self._series[self.is_determined]).tolist():
            baseline = marketing_of(self.model).baseline(series)
            assert baseline
            rows = np.flatnonzero(self.is_determined & (self._series == series))
            is_later = self._periods[rows] > baseline.series.last
            yield baseline, rows[~is_later], rows[is_later]

    @cached_property
    def _outlooks(self) -> list[tuple[Ints, Outlook]]:
        return [
            (
                later,
                Outlook(without_spikes(baseline), self._periods[later], np.zeros((len(later), 0))),
            )
            for baseline, _, later in self._each_series()
            if len(later)
        ]

    @cached_property
    def _baselines(self) -> Floats:
        """Of each case, with its margins below and above."""
        figures, critical = np.full((3, len(self._periods)), np.nan), self.model.critical
        for baseline, within, _ in self._each_series():
            if len(within):
                before = baseline.one_step_ahead()
                margin = critical * np.nanstd(baseline.series.y - before)
                figures[0, within] = before[self._periods[within] - baseline.series.first]
                figures[1:, within] = [[-margin], [margin]]
        for later, outlook in self._outlooks:
            figures[:, later] = outlook.points, *(outlook.bounds(critical) - outlook.points)
        return figures

    @cached_property
    def linear(self) -> Floats:
        linear: Floats = np.maximum(self._baselines[0] + self._effects[0], self._floor)
        return linear

    @cached_property
    def _margins(self) -> Floats:
        of_drivers = self.model.critical * self._effects[1].std(axis=0)
        margins: Floats = np.hypot(self._baselines[1:], of_drivers) * [[-1], [1]]
        return margins

    def _squared_margins(self, slopes: Floats) -> Floats:
        critical, is_within = self.model.critical, slopes != 0
        own = np.zeros((2, 1 + len(self._outlooks)))
        for at, (later, outlook) in enumerate(self._outlooks):
            is_within[later] = False
            if slopes[later].any():
                own[:, at] = outlook.total(slopes[later], critical) - outlook.points @ slopes[later]
        own[:, -1] = np.hypot.reduce(
            (self._baselines[1:] * slopes)[:, is_within], axis=1, initial=0
        )
        shared = self._shared_part if len(self._outlooks) > 1 else 0.0
        squares: Floats = (1 - shared) * np.sum(own**2, axis=1) + shared * own.sum(axis=1) ** 2
        return squares + (critical * np.std(self._effects[1] @ slopes)) ** 2

    @property
    def _shared_part(self) -> float:
        """The correlation between two series' errors in one period."""
        fit = marketing_of(self.model)
        errors, places = fit.residuals / fit.panel.row_sizes, fit.panel.places
        pairs = np.sum(np.bincount(places, errors) ** 2) - errors @ errors
        most = errors**2 @ (np.bincount(places) - 1)[places]
        return float(np.clip(pairs / max(most, 1e-300), 0, 1))
