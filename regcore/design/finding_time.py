"""Finds the timeline that the options leave open, so that no unrelated column can change it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from math import sqrt

import numpy as np

from regcore.arrays import Floats
from regcore.data.audit import require_readable
from regcore.data.columns import as_dates
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.clocks import learn_clock
from regcore.design.options import ROW_ORDER
from regcore.design.spec import ModelSpec
from regcore.design.time_columns import UNITS, unit_of
from regcore.design.timeline import Timeline, counts_within, group_codes
from regcore.errors import ModelError
from regcore.terms.expression import quote
from regcore.wording import listing

_MOST_DRIVERS = 20
_YEAR_2000 = 36_526  # as a serial
_MOST_PAIRED = 12  # columns that are tried in pairs as the series


def find_timeline(dataset: Dataset, spec: ModelSpec) -> Timeline:
    """In the rows' order, if no column tells the time. A row that is excluded has no place."""
    search, names = _Search(dataset, spec), spec.options.time
    if names and (names != (ROW_ORDER,) or dataset.find(ROW_ORDER)):
        for column in (time := [dataset.column(name) for name in names]):
            require_readable(dataset, column)
        if timeline := search.along(time):
            return timeline
        raise ModelError(
            f"{listing(names)} cannot tell the time; give the option time a column of dates or of "
            "numbered periods."
        )
    return search.by_rows() if names else search.best() or search.unordered()


class _Search:
    def __init__(self, dataset: Dataset, spec: ModelSpec) -> None:
        self._dataset, self._spec = dataset, spec
        self._series = tuple(map(dataset.column, spec.options.series))
        self._among = np.where(np.isin(dataset.row_numbers, spec.options.exclude), np.nan, 0.0)
        taken = {*spec.outcome_columns, spec.options.weights, spec.options.exposure}
        taken.update(spec.options.spend)
        self._columns = [
            column
            for column in dataset.columns
            if column.name not in taken and (not column.is_hidden or column.name in spec.columns)
        ]

    def by_rows(self, series: Sequence[Column] = ()) -> Timeline:
        series = self._series or series or [*map(self._dataset.column, self._spec.options.by)]
        periods = counts_within(group_codes(series, len(self._dataset)))
        return Timeline((), tuple(series), periods + self._among)

    def unordered(self) -> Timeline:
        """By the rows, unless they come in blocks, each of which may be a series of its own."""
        timeline = self.by_rows()
        if self._spec.terms_need_time and not timeline.series:
            for column in filter(_comes_in_blocks, self._columns):
                raise ModelError(
                    f'No column tells the time, and the rows come in blocks of "{column.name}". If '
                    f"each is a series of its own, give the option series={quote(column.name)}; if "
                    f"they follow on from each other, give time={ROW_ORDER}."
                )
        return timeline

    def along(self, time: Sequence[Column]) -> Timeline | None:
        if not (clock := learn_clock(time, self._among)):
            return None
        whole = Timeline(tuple(time), self._series, clock.read(time) + self._among, clock)
        if self._series or not whole.has_repeats:
            return whole
        return self._in_series(whole) or whole

    def best(self) -> Timeline | None:
        found = filter(None, map(self.along, self._candidates()))
        timelines = sorted(filter(self._may_be_time, found), key=self._rank)
        if not timelines:
            return None
        best, rivals = timelines[0], [t for t in timelines[1:] if self._rivals(t, timelines[0])]
        if rivals or not (self._is_sure(best) or self._smoothness(best) > 3):
            choices = [", ".join(quote(c.name) for c in each.time) for each in (best, *rivals)]
            raise ModelError(
                "It is not clear what tells the time; say so with the option "
                f"{listing([f'time={each}' for each in (*choices, ROW_ORDER)], last='or')}."
            )
        for column in best.time:
            require_readable(self._dataset, column)
        return self.by_rows(best.series) if _goes_round(best) else best

    def _candidates(self) -> Iterator[list[Column]]:
        """Each column of dates, also with an hour; then counters such as Year and Month."""
        dated, counters = [], dict[str, Column]()
        for column in self._columns:
            unit = unit_of(column)
            if column.kind is Kind.DATE or (
                (unit or self._may_be_serials(column)) and as_dates(column).kind is Kind.DATE
            ):
                dated.append(column)
            elif unit and self._counts(column):
                counters.setdefault(unit, column)
        yield from ([column] for column in dated)
        within_a_day = [c for unit, c in counters.items() if unit in ("hour", "period")]
        yield from ([d, c] for d in dated[:1] for c in within_a_day if np.nanmax(c.values) <= 24)
        if "week" in counters or "month" in counters:  # which make the longer ones needless
            counters.pop("quarter", None)
        if "week" in counters and "day" not in counters:
            counters.pop("month", None)
        ordered = [counters[unit] for unit in UNITS if unit in counters]
        yield from (ordered[:length] for length in range(1, len(ordered) + 1))
        yield from ([column] for column in ordered[1:] if unit_of(column) in ("period", "date"))

    def _may_be_serials(self, column: Column) -> bool:
        """Dates that have lost their format. A forecast must not run backwards for want of them."""
        if not self._spec.options.ahead or column.kind is not Kind.NUMBER:
            return False
        steps = np.diff(days := np.unique(column.values[~np.isnan(column.values)]))
        is_recent = len(days) > 3 and days[0] >= _YEAR_2000 and days[-1] < _YEAR_2000 + 15_000
        return bool(
            is_recent
            and np.isin(steps, (1, 2, 3, 7, 28, 29, 30, 31, 90, 91, 92, 365, 366)).mean() > 0.9
        )

    def _counts(self, column: Column) -> bool:
        """Which a duration headed Time does not."""
        if np.fmin.reduce(column.values) == np.fmax.reduce(column.values):
            return unit_of(column) == "year"
        clock = learn_clock([column], self._among)
        return bool(clock and (clock.unit or not (column.values % 1 > 0).any()))

    def _is_used(self, timeline: Timeline) -> bool:
        return timeline.time[-1].name in self._spec.drivers

    def _is_sure(self, timeline: Timeline) -> bool:
        """By the model, by the sheet's order, or by even steps and one more sign."""
        has_sign = bool(timeline.series) or _is_named_as_time(timeline)
        return self._is_used(timeline) or timeline.is_sorted or (timeline.is_even and has_sign)

    def _may_be_time(self, timeline: Timeline) -> bool:
        if timeline.placed.mean() < 0.5:
            return False
        if timeline.has_repeats:
            return self._is_sure(timeline)
        if self._is_sure(timeline) or (smoothness := self._smoothness(timeline)) > 3:
            return True
        # In doubt, it is worth asking only where the order decides more than a standard error.
        is_decisive = self._spec.terms_need_time or bool(self._spec.options.window)
        return is_decisive and smoothness > -3 and (timeline.is_even or _is_named_as_time(timeline))

    def _rank(self, timeline: Timeline) -> tuple[bool, ...]:
        """The least is the best."""
        return (
            timeline.has_repeats,
            not (_is_named_as_time(timeline) or self._is_used(timeline)),
            not timeline.is_even,
            not self._is_used(timeline),
            not timeline.is_sorted,
        )

    def _rivals(self, other: Timeline, best: Timeline) -> bool:
        """Whether it is as likely, and would order the rows differently."""
        if self._rank(other) != self._rank(best) or best.has_repeats:
            return False
        return bool((np.diff(other.periods[best.order])[best.continues] < 0).any())

    def _smoothness(self, timeline: Timeline) -> float:
        """How much more the outcome, or its errors, run on in this order than down the sheet.

        As a z-score.
        """
        gains = (_autocorrelation(v[timeline.order]) - _autocorrelation(v) for v in self._outcomes)
        return max(gains, key=abs) * sqrt(len(timeline.order) / 2)

    @cached_property
    def _outcomes(self) -> tuple[Floats, Floats]:
        """The outcome's column, and what a line in the drivers that are numbers leaves of it."""
        outcome, *drivers = map(
            self._dataset.column, (self._spec.outcome_columns[0], *self._spec.drivers)
        )
        numbers = [c.values for c in drivers if c.kind is Kind.NUMBER and c is not outcome]
        line = np.array([np.ones(len(self._dataset)), *numbers[:_MOST_DRIVERS]])
        known = ~np.isnan(line.sum(axis=0) + outcome.values)
        slopes = np.linalg.lstsq(line[:, known].T, outcome.values[known])[0]
        return outcome.values, outcome.values - slopes @ line

    def _in_series(self, whole: Timeline) -> Timeline | None:
        """By the labels that tell apart the rows of a period, and recur in the next one."""
        distinct, counts = np.unique(whole.periods[whole.placed], return_counts=True)
        if counts[counts > 1].sum() < counts.sum() / 5:  # a few rows typed twice
            return None
        at = int(np.minimum(counts[:-1], counts[1:]).argmax())
        now, then = (np.flatnonzero(whole.periods == period) for period in distinct[at : at + 2])
        labels = [
            column
            for column in self._columns
            if not (column.refusal or column.kind is Kind.DATE or unit_of(column))
            and column not in whole.time
            and np.isin(column.values[then], column.values[now]).mean() >= 0.5
        ]
        labels.sort(key=self._label_rank)
        for choices in (combinations(labels, 1), combinations(labels[:_MOST_PAIRED], 2)):
            panels = [
                Timeline(whole.time, series, whole.periods, whole.clock)
                for series in choices
                if len(np.unique(group_codes([c.take(now) for c in series], len(now)))) == len(now)
            ]
            panels = [
                panel
                for panel in panels
                if not panel.has_repeats and np.sum(panel.steps == 1) >= whole.placed.sum() / 3
            ]
            if panels:
                return max(panels, key=lambda panel: len(panel.steps))
        return None

    def _label_rank(self, column: Column) -> tuple[bool, ...]:
        """Of several that part the rows alike, such as a store's name and its size."""
        is_amount = column.kind is Kind.NUMBER and column.name in self._spec.drivers
        return column.name not in self._spec.options.by, is_amount, column.kind is not Kind.TEXT


def _is_named_as_time(timeline: Timeline) -> bool:
    return bool(unit_of(timeline.time[-1]))


def _comes_in_blocks(column: Column) -> bool:
    """Each value in one run of rows: long runs of a text, or runs alike in length of a number."""
    starts = np.flatnonzero(np.diff(column.values, prepend=np.inf))
    if not 1 < len(starts) <= len(column.values) / 3 or unit_of(column) or column.missing:
        return False
    lengths = np.diff(starts, append=len(column.values))
    is_label = column.kind is Kind.TEXT or (len(starts) > 2 and lengths.max() <= 2 * lengths.min())
    return bool(is_label) and len(np.unique(column.values[starts])) == len(starts)


def _goes_round(timeline: Timeline) -> bool:
    """As months do that have no year: then it is the rows that are in order of time."""
    if len(timeline.time) > 1 or timeline.time[0].kind is Kind.DATE:
        return False
    if unit_of(timeline.time[0]) not in ("quarter", "month", "week", "day"):
        return False
    steps, span = timeline.sheet_steps, np.ptp(timeline.periods[timeline.order])
    wraps = steps == -span
    return bool(span > 1 and wraps.any() and (wraps | (steps == 1)).all())


def _autocorrelation(values: Floats) -> float:
    """Of their ranks, so that no outlier decides it."""
    ranks = np.unique(values[~np.isnan(values)], return_inverse=True)[1].astype(np.float64)
    ranks -= ranks.sum() / max(len(ranks), 1)
    return float(ranks[1:] @ ranks[:-1]) / max(float(ranks @ ranks), 1e-300)
