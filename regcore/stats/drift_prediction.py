"""Predictions of a fit whose level, growth and seasons drift."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import cast

import numpy as np

from regcore import limits
from regcore.arrays import Bools, Floats, Ints
from regcore.methods.dynamic import Dynamic
from regcore.solvers.outlook import Outlook
from regcore.stats.aliasing import is_determined
from regcore.stats.prediction import Predictions
from regcore.terms.expression import Input


class FollowingPredictions(Predictions, ABC):
    """Of any method that follows a series."""

    @property
    @abstractmethod
    def _margins(self) -> Floats:
        """Below and above each case, on the fitted scale."""

    @abstractmethod
    def _squared_margins(self, slopes: Floats) -> Floats:
        """Below and above the sum of the cases, each times its slope."""

    @cached_property
    def _periods(self) -> Ints:
        return np.clip(self.inputs[Input("").name], -1e9, 1e9).astype(np.intp)

    @cached_property
    def _floor(self) -> float:
        design = self.model.design
        return 0.0 if design.y.min() >= 0 and not design.response.transform else -np.inf

    @cached_property
    def distance(self) -> Floats:
        return np.zeros(len(self._periods))

    @cached_property
    def std_error(self) -> Floats:
        return np.full(len(self._periods), np.nan)

    def bounds(self) -> Floats:
        ends = np.maximum(self.linear + self._margins, self._floor)
        return self.model.design.response.to_units(np.array([self.linear, *ends]))

    def total(self, counted: Bools) -> tuple[float, float, float]:
        expected = self._expected(self.linear)
        slopes, amount = np.where(counted, expected.slope, 0.0), float(expected.mean[counted].sum())
        below, above = np.sqrt(self._squared_margins(slopes)).tolist()
        least = 0.0 if self.model.design.actual.min() >= 0 else -np.inf
        return amount, max(amount - below, least), amount + above


class DriftPredictions(FollowingPredictions):
    @property
    def _fit(self) -> Dynamic:
        return cast("Dynamic", self.model.fit)

    @cached_property
    def is_determined(self) -> Bools:
        series, periods = self._fit.candidates.series, self._periods
        is_in_reach = (series.first <= periods) & (periods <= series.last + limits.AHEAD)
        return is_determined(self.model, self._matrix) & is_in_reach

    @cached_property
    def _sides(self) -> tuple[Ints, Ints]:
        """The cases that lie within the series, and those after it."""
        is_later = self._periods > self._fit.candidates.series.last
        within, later = (self.is_determined & side for side in (~is_later, is_later))
        return np.flatnonzero(within), np.flatnonzero(later)

    @cached_property
    def _outlook(self) -> Outlook:
        later = self._sides[1]
        return self._fit.outlook(self._periods[later], self._matrix.take(later))

    @cached_property
    def linear(self) -> Floats:
        (within, later), linear = self._sides, np.full(len(self._periods), np.nan)
        if len(within):
            linear[within] = self._fit.within(self._periods[within], self._matrix.take(within))
        if len(later):
            linear[later] = self._outlook.points
        return np.maximum(linear, self._floor)

    @cached_property
    def _margins(self) -> Floats:
        margin = self.model.critical * self._fit.residual_sd
        margins = np.outer([-1, 1], np.full(len(self.linear), margin))
        if len(later := self._sides[1]):
            margins[:, later] = self._outlook.bounds(self.model.critical) - self._outlook.points
        return margins

    def _squared_margins(self, slopes: Floats) -> Floats:
        within, later = self._sides
        squares: Floats = np.sum((self._margins * slopes)[:, within] ** 2, axis=1)
        if (own := slopes[later]).any():
            ends = self._outlook.total(own, self.model.critical)
            squares += (ends - self._outlook.points @ own) ** 2
        return squares
