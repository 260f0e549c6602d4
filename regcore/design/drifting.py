"""Makes a model and its table ready for a method that brings its own level, growth and seasons."""

import re
from dataclasses import replace

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.data.columns import as_dates
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.finding_time import find_timeline
from regcore.design.selection import selected_rows
from regcore.design.spec import ModelSpec
from regcore.design.time_columns import learn_times
from regcore.design.timeline import Timeline
from regcore.errors import ModelError
from regcore.findings import Finding, Severity
from regcore.terms.expression import Call, quote
from regcore.terms.factors import Factor, Term
from regcore.terms.lookbacks import COUNTER
from regcore.wording import count, row_listing

_SAYS_AVERAGE = re.compile(
    r"price|(?<![a-z])(rate|ratio|avg|average|mean|temp|index|score)|%", re.I
)
PERIODS = Term.of(Factor(Call(COUNTER)))


def why_no_drift(spec: ModelSpec, timeline: Timeline) -> str:
    """Empty if the model could be fitted so."""
    options = spec.options
    if options.weights or not options.intercept:
        return "This method finds its own level and weights; remove weights= and intercept=."
    if any(
        each.back and each.header in spec.outcome_columns
        for each in (*spec.inputs, *spec.outcome_inputs)
    ):
        return "This method follows the outcome's past by itself; remove its lag, change or growth."
    if not timeline.is_even:
        series = ", ".join(quote(column.name) for column in timeline.series)
        by_rows = f"time=rows; series={series}".removesuffix("; series=")
        return (
            f"The times in {timeline} are not evenly spaced, so there is no next period; add the "
            f"rows up by month or week, or count them with {by_rows}."
        )
    return ""


def drifting(
    spec: ModelSpec, timeline: Timeline, dataset: Dataset, *, are_named: bool
) -> ModelSpec:
    """With a fit for each series, and no terms that only tell the time or the series.

    Drivers that the user did not name must have values for the periods ahead.
    """
    own = {column.name for column in (*timeline.time, *timeline.series)}
    selected = selected_rows(dataset, spec.options) & timeline.placed
    outcome = dataset.column(spec.outcome_columns[0]).values
    is_fitted = selected & ~np.isnan(outcome)
    is_later = selected & (timeline.periods > timeline.periods.max(initial=0, where=is_fitted))
    _require_no_stray(dataset, timeline, is_fitted)

    def is_driver(term: Term) -> bool:
        if all(f.header in own or Term.of(f.base) == PERIODS for f in term.factors):
            return False
        columns = list(map(dataset.column, term.columns))
        is_planned = all(not np.isnan(column.values[is_later]).all() for column in columns)
        is_time = all(column.kind is Kind.DATE for column in columns)
        # Returns are wrong without their controls, whether or not a forecast can use those.
        can_serve = is_planned or not spec.options.ahead or spec.method.carries_over
        return are_named or (can_serve and not is_time)

    is_split = spec.method.takes_one_series and selected.any()
    several = [c.name for c in timeline.series if is_split and np.ptp(c.values[selected]) > 0]
    options = replace(spec.options, by=tuple(dict.fromkeys([*spec.options.by, *several])))
    return ModelSpec(spec.outcome, (PERIODS, *filter(is_driver, spec.terms or ())), options)


def _require_no_stray(dataset: Dataset, timeline: Timeline, is_fitted: Bools) -> None:
    """One mistyped year would move the whole forecast."""
    periods = np.unique(timeline.periods[is_fitted])
    for end in (-1, -2) if len(periods) > 8 else ():
        if (gap := periods[end] - periods[end - 1]) > max(
            len(periods) / 3, 3 * np.diff(periods)[:end].max()
        ):
            rows = dataset.row_numbers[is_fitted & (timeline.periods >= periods[end])].tolist()
            raise ModelError(
                f"The time in {row_listing(rows)} comes {gap:,.0f} periods after all the others; "
                f"correct it, or leave it out with exclude={rows[0]}."
            )


def with_plain_dates(dataset: Dataset, timeline: Timeline) -> Dataset | None:
    """If its time is in dates' serials, or in uneven times of day."""
    if len(timeline.time) != 1:
        return None
    column = dataset.column(timeline.time[0].name)
    is_serials = column.kind is Kind.NUMBER and learn_times([column])[1]
    has_times = column.kind is Kind.DATE and (column.values % 1 > 0).any()
    if not (is_serials or (has_times and not timeline.is_even)):
        return None
    days = as_dates(column) if is_serials else replace(column, values=np.floor(column.values))
    return replace(dataset, columns=tuple(days if c is column else c for c in dataset.columns))


def adds_up(spec: ModelSpec) -> bool:
    return not _SAYS_AVERAGE.search(spec.outcome_columns[0])


def added_up(dataset: Dataset, spec: ModelSpec) -> tuple[Dataset, Finding]:
    """With one row for each period of each series, whose outcome is their sum or average."""
    timeline = find_timeline(dataset, spec)
    keys = [selected_rows(dataset, spec.options), timeline.codes, timeline.periods]
    keys[-1] = np.where(timeline.placed, timeline.periods, -1 - np.arange(len(dataset)))
    _, first, groups = np.unique(
        np.nan_to_num(keys), axis=1, return_index=True, return_inverse=True
    )
    is_repeat: Bools = first[groups] != np.arange(len(dataset))
    rows = row_listing(dataset.row_numbers[is_repeat].tolist())

    def differs(name: str) -> bool:
        values = dataset.column(name).values
        return not np.array_equal(values, values[first[groups]], equal_nan=True)

    # Spend adds up with an outcome that does; unless it is one amount, repeated beside its parts.
    is_in_parts, spend = differs(spec.outcome_columns[0]), spec.options.spend
    added = {*spec.outcome_columns}
    if spec.method.carries_over:
        added.update(name for name in spend if differs(name) == is_in_parts)
    for column in map(dataset.column, spec.drivers):
        if column.name not in added and differs(column.name):
            raise ModelError(
                f"Some periods occur more than once ({rows}), with different values of "
                f'"{column.name}"; name the columns that tell them apart with the option series, '
                "or remove that driver."
            )

    def summed(column: Column) -> Column:
        if column.name not in added:
            return column
        known = ~np.isnan(column.values)
        sums: Floats = np.bincount(groups, np.where(known, column.values, 0.0))[groups]
        counts = np.bincount(groups, known)[groups]
        sums /= 1 if adds_up(spec) else np.maximum(counts, 1)
        return replace(column, values=np.where(counts, sums, np.nan))

    kept = replace(dataset, columns=tuple(map(summed, dataset.columns))).take(np.sort(first))
    repeated = len(np.unique(groups[is_repeat]))
    values = np.array([column.values for column in dataset.columns])
    is_copy = (np.nan_to_num(values) == np.nan_to_num(values[:, first[groups]])).all(axis=0)
    is_varied = len(np.unique(dataset.column(spec.outcome_columns[0]).values)) > 5
    is_usual = repeated > len(first) / 4 and not (is_varied and is_copy[is_repeat].mean() > 0.8)
    name = spec.outcome_columns[0]
    how = "added up" if adds_up(spec) else "averaged"
    message = f"{name} is {how} in {count(repeated, 'period')} with more than one row ({rows})."
    message += "" if is_usual else " If a row is a copy or a correction, leave it out."
    cells = () if is_usual else dataset.whole_rows(dataset.row_numbers[is_repeat])
    return kept, Finding(
        "rows_added_up", Severity.NOTE if is_usual else Severity.WARNING, message, cells
    )
