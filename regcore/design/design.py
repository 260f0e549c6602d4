"""A model's rows and columns, ready to be fitted."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, nan

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.encoding import Encoding
from regcore.design.finding_time import find_timeline
from regcore.design.frame import Frame
from regcore.design.options import Options
from regcore.design.recurring import with_peaks
from regcore.design.response import Response
from regcore.design.spec import ModelSpec
from regcore.design.timeline import Timeline
from regcore.design.timing import periods_in_a_year, season_names, seasons_of, unit_of_time
from regcore.errors import RegcoreError
from regcore.findings import Finding
from regcore.methods.fit import Timing
from regcore.solvers.matrix import Matrix
from regcore.terms.factors import Term
from regcore.terms.variables import Inputs, Variable
from regcore.wording import count


@dataclass(frozen=True, eq=False)
class Design:
    spec: ModelSpec  # resolved: it has an outcome and terms
    history: Frame  # the rows that new ones may look back to
    frame: Frame  # those of them that this fit is for
    used: Bools  # for each row of the frame
    inputs: Inputs  # like everything below, for the used rows only
    response: Response
    actual: Floats  # the outcome in its own units, or as 0 and 1
    y: Floats
    encoding: Encoding
    matrix: Matrix
    findings: tuple[Finding, ...]
    # For one of several series: the latest period that any has, and one that is not over, or NaN.
    last_of_whole: float = -inf
    unfinished: float | None = None

    @property
    def dataset(self) -> Dataset:
        return self.frame.dataset

    @property
    def columns(self) -> Mapping[str, Column]:
        return self.frame.columns

    @property
    def options(self) -> Options:
        return self.spec.options

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The model text's, and then the flags of the blanks that are kept."""
        return tuple(self.encoding.positions)

    @cached_property
    def dials(self) -> tuple[str, ...]:
        """The names of the inputs that a case is made of."""
        return tuple(each.name for each in self.spec.inputs)

    @cached_property
    def driver_values(self) -> Inputs:
        """All that the matrix is made from, with each driver free to change by itself."""
        return {driver.key: driver.evaluate(self.inputs) for driver in self.encoding.terms_of}

    @property
    def weights(self) -> Floats | None:
        return self.inputs.get(self.options.weights)

    @property
    def exposure(self) -> Floats | None:
        return self.inputs.get(self.options.exposure)

    @cached_property
    def sizes(self) -> Floats | None:
        """How much each row stands for: its weight times its exposure."""
        if self.exposure is None:
            return self.weights
        return self.exposure if self.weights is None else self.exposure * self.weights

    @property
    def rates(self) -> Floats:
        """The outcome at an exposure of 1."""
        return self.actual if self.exposure is None else self.actual / self.exposure

    @property
    def rows_used(self) -> str:
        """As `48 of 50 rows`."""
        return f"{len(self.y):,} of {count(self.dataset.rows_read, 'row')}"

    @property
    def known_columns(self) -> list[Column]:
        """Those that a result may name: not the hidden ones, unless the model uses them."""
        return [c for c in self.dataset.columns if not c.is_hidden or c.name in self.frame.sources]

    @cached_property
    def positions(self) -> Ints:
        """Of the used rows, in the dataset."""
        return np.flatnonzero(self.used)

    @cached_property
    def row_numbers(self) -> Ints:
        return self.dataset.row_numbers[self.used]

    @cached_property
    def labels(self) -> list[str]:
        return [coefficient.label for coefficient in self.encoding.coefficients]

    @cached_property
    def timeline(self) -> Timeline | None:
        """Of the frame's rows: the fit's own, or else one that columns tell beyond doubt."""
        if self.frame.timeline is None:
            with suppress(RegcoreError):  # nothing that was asked for depends on it
                timeline = find_timeline(self.dataset, self.spec)
                return timeline if timeline.time and not timeline.has_repeats else None
        return self.frame.timeline

    @cached_property
    def fitted_timeline(self) -> Timeline | None:
        """Of the used rows, if each has a period of its own."""
        timeline = self.timeline and self.timeline.take(self.positions)
        if not (timeline and timeline.is_even and timeline.placed.all()) or timeline.has_repeats:
            return None
        return timeline

    @cached_property
    def timing(self) -> Timing:
        """Of the used rows that have a place on the timeline."""
        assert self.timeline
        placed = self.timeline.placed[self.used]
        timeline, rows = self.timeline.take(self.positions[placed]), self.row_numbers[placed]
        seasons, is_in_units = seasons_of(timeline, self.y[placed]), not self.response.transform
        periods = timeline.periods.astype(np.intp)
        if self.spec.method.drifts and timeline.continues.all():
            seasons = with_peaks(seasons, periods, self.y[placed])
        is_over = not is_in_units or rows[periods.argmax()] in self.options.include
        return Timing(
            periods,
            rows,
            seasons,
            partial(season_names, timeline, seasons),
            unit_of_time(timeline),
            periods_in_a_year(seasons),
            is_in_units,
            max(float(periods.max()), self.last_of_whole),
            nan if is_over else self.unfinished,
        )

    def tells_time(self, term: Term) -> bool:
        """Whether it is made of nothing but the timeline's own columns."""
        own = (*self.timeline.time, *self.timeline.series) if self.timeline else ()
        return {column.name for column in own}.issuperset(term.columns)

    def column_of(self, variable: Variable) -> Column:
        """The first that it is made from."""
        return self.columns[variable.input_names[0]]

    def is_listed(self, name: str) -> bool:
        """Whether only the values that the fitted rows have in an input can be predicted."""
        return self.columns[name].kind is Kind.TEXT or any(
            part.rule.is_listed and part.arguments[0].key == name
            for variable in self.encoding.levels
            for part in variable.parts()
        )

    def is_measured(self, name: str) -> bool:
        """Whether some term follows an input smoothly, and so carries on beyond the data."""
        return name in self._measured

    @cached_property
    def _measured(self) -> set[str]:
        return {
            name
            for variable in self.encoding.variables.values()
            for name in variable.input_names
            if all(shape.is_smooth for shape in variable.shapes(name))
        }
