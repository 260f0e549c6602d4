"""The rows that the option `ahead` stands for: so many periods of each series."""

from dataclasses import replace

import numpy as np

from regcore import limits
from regcore.arrays import Floats, Ints, places_among
from regcore.data.dataset import Column, Dataset
from regcore.design.cases import Cases
from regcore.design.design import Design
from regcore.design.later_times import later_times
from regcore.design.new_cases import cases_from, required_columns
from regcore.design.own_cases import waiting_cases
from regcore.design.timeline import joined_labels
from regcore.wording import listing


def future_cases(design: Design) -> Cases:
    """Those that a model forecasts when it is given no new rows."""
    return cases_ahead(design) if design.options.ahead else waiting_cases(design)


def cases_ahead(design: Design) -> Cases:
    """A period's drivers come from its row of the plan, if the data has one."""
    history, line, count = design.history, design.history.timeline, design.options.ahead
    assert line
    assert count
    last, (running, ended) = design.timing.last, _series_rows(design)
    limits.check(len(running) * count, limits.GRID, "forecasts", "choose fewer periods or series")
    examples, periods = (
        np.repeat(running, count),
        np.tile(last + 1 + np.arange(count), len(running)),
    )
    span = last + count + 1
    places = np.where(line.periods > last, line.codes * span + np.minimum(line.periods, span), -1)
    plan = places_among(
        line.codes[examples] * span + periods, np.where(line.periods < span, places, -1)
    )
    is_planned = plan < len(places)

    def planned(column: Column) -> Floats:
        return np.where(is_planned, column.values.take(plan, mode="clip"), np.nan)

    columns = {name: each.derived(name, planned(each)) for name, each in history.sources.items()}
    columns |= {
        each.name: each.derived(each.name, each.values[examples])
        for each in (*line.series, *(history.sources[n] for n in design.options.by))
    }
    for each, later in zip(line.time, later_times(line, last + 1 + np.arange(count)), strict=True):
        values = np.where(is_planned, planned(each), np.tile(later, len(running)))
        columns[each.name] = each.derived(each.name, values)
    numbers = history.dataset.row_numbers
    unused = numbers.max() + np.cumsum(~is_planned)
    rows = np.where(is_planned, numbers.take(plan, mode="clip"), unused)
    cases = cases_from(
        design, Dataset(tuple(columns.values()), rows, design.dataset.origin), periods
    )
    doubts = []
    if needed := lacking_drivers(design, cases):
        need = f"Later values of {listing(needed, 20)} are needed"
        cases.reasons[~cases.usable & ~is_planned] = f"{need}; add a row for this period."
        doubts.append(f"{need}: add rows for those periods, with no {design.response.name}.")
    if len(ended):
        names = listing(joined_labels(line.series, ended, len(ended)).tolist())
        doubts.append(f"There is no forecast for series that ended long ago ({names}).")
    return replace(cases, doubts=tuple(doubts), names=None)


def lacking_drivers(design: Design, cases: Cases) -> list[str]:
    """The columns for want of which some case has no forecast."""
    required = {column.name for column in required_columns(design)}
    lacking = (
        e for e in design.spec.inputs if e.header in required and cases.columns[e.name].missing
    )
    return list(dict.fromkeys(each.header for each in lacking))


def _series_rows(design: Design) -> tuple[Ints, Ints]:
    """A row of the history for each series that runs on, and for each that has ended."""
    assert design.timeline
    line = design.timeline.take(design.positions)
    latest = line.order[np.append(~line.continues, True)]
    since = design.timing.last - line.periods[latest]
    rows = np.searchsorted(design.history.dataset.row_numbers, design.row_numbers[latest])
    has_ended = since > max(
        3, min(design.timing.seasons.length / 2, 13), 0.02 * np.ptp(line.periods[line.placed])
    )
    has_ended &= design.options.gaps != "zero"
    return rows[~has_ended], rows[has_ended]
