"""A fit for each group of rows. One that fails gives its reason, and the others stand."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan

import numpy as np

from regcore import progress
from regcore.arrays import Floats
from regcore.design.groups import Groups
from regcore.design.option_values import StandardErrors
from regcore.errors import RegcoreError
from regcore.solvers.drift import Series, fit_drift, last_shortfall
from regcore.solvers.many import ManySolutions
from regcore.solvers.matrix import Matrix
from regcore.stats.model import Model, fit_model

_MOST_KEPT = 2_000


@dataclass(frozen=True, eq=False)
class GroupFits:
    groups: Groups
    _kept: dict[int, Model] = field(default_factory=dict, repr=False)

    def model(self, group: int) -> Model:
        """Only slow fits are kept: thousands of windows would hold their rows many times over."""
        model, spec = self._kept.get(group), self.groups.design.spec
        if model is None:
            design = self.groups.design_of(group)
            if spec.method.takes_one_series and not spec.options.window:
                design = replace(design, unfinished=design.timing.last if self.unfinished else nan)
            model = fit_model(design)
        if spec.method.drifts and not spec.options.window and len(self._kept) < _MOST_KEPT:
            self._kept[group] = model
        return model

    @cached_property
    def unfinished(self) -> float:
        """As a fit has it, for the total of the series that reach the last period."""
        design = self.groups.design
        if (
            not design.spec.method.takes_one_series
            or design.options.window
            or design.timing.unfinished is not None
        ):
            return 0.0
        assert design.timeline
        timing, codes = design.timing, design.timeline.codes[design.used]
        rows = np.isin(codes, codes[timing.periods == timing.last])
        rows &= timing.periods > timing.last - 500
        places = timing.periods[rows] - (first := int(timing.periods[rows].min()))
        totals = np.where(np.bincount(places), np.bincount(places, design.y[rows]), nan)
        if len(totals) < 8:
            return 0.0
        series = Series(
            first, totals, np.zeros((len(totals), 0)), timing.seasons, bool(np.nanmin(totals) > 0)
        )
        return last_shortfall(fit_drift(series))

    def each[Result](
        self, make: Callable[[int, Model], Result], groups: Iterable[int]
    ) -> Iterator[tuple[int, Result | RegcoreError]]:
        for group in groups:
            progress.report("Fitting each group", group / len(self.groups))
            try:
                with progress.as_part_of("Fitting each group", group / len(self.groups)):
                    result: Result | RegcoreError = make(group, self.model(group))
            except RegcoreError as error:
                result = error.with_traceback(None)
            yield group, result

    @cached_property
    def first_fitted(self) -> int:
        """Of the groups that forecast; or just the first of them, if none has a fit."""
        latest = self.groups.latest.tolist()
        results = self.each(lambda *_: None, latest)
        return next((group for group, error in results if error is None), int(latest[0]))

    @cached_property
    def at_once(self) -> tuple[ManySolutions, Floats] | None:
        """With each group's degrees of freedom, if the method has such a way."""
        design = self.groups.design
        solve, options = design.spec.method.solve_many, design.options
        if solve is None or options.se != StandardErrors() or design.encoding.large:
            return None
        rows, starts, sizes = self.groups.runs()
        data = design.matrix.beside(Matrix.of(design.y)).take(rows)
        weights = None if design.weights is None else design.weights[rows]
        solutions = solve(data, weights, starts, sizes, intercept=options.intercept)
        return solutions, (sizes - len(design.labels)).astype(float)
