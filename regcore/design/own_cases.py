"""The dataset's own rows that have drivers but no outcome yet."""

from dataclasses import replace

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.data.dataset import Trouble
from regcore.design.cases import NOT_DATA, Cases, make_cases, naming_column, no_cases, no_forecast
from regcore.design.design import Design
from regcore.design.timeline import group_codes


def waiting_cases(design: Design) -> Cases:
    frame, spec, dataset = design.frame, design.spec, design.dataset
    outcomes = [frame.sources[each.header] for each in spec.outcome_inputs if not each.back]
    waiting = np.any([np.isnan(column.values) for column in outcomes], axis=0)
    if not waiting.any():
        return no_cases(design)
    is_plan = _is_plan(design, waiting)
    for problem in (problem for column in outcomes for problem in column.problems):
        if problem.trouble is Trouble.UNREADABLE:  # a slip of the keys, unless it is "TBD"
            waiting[problem.positions] = is_plan[problem.positions]
    # A planned row that lacks a driver stays, so that no total can pass for complete without it.
    own = [each.header for each in spec.inputs if not each.needs_time]
    filled = sum(~np.isnan(frame.sources[name].values) for name in own) / len(own) if own else 1.0
    waiting &= np.where(is_plan | bool(spec.kept_blank), filled >= 0.5, filled == 1)
    rows = dataset.row_numbers
    is_excluded = np.isin(rows, spec.options.exclude)
    waiting &= ~is_excluded
    past = rows[~is_plan]
    beyond = ((dataset.left_out > past[-1]) & is_plan[-1]) | (
        (dataset.left_out < past[0]) & is_plan[0]
    )
    doubts = (
        *no_forecast(rows[is_plan & ~waiting & ~is_excluded], "most drivers are blank"),
        *no_forecast(rows[is_plan & is_excluded], "left out by you"),
        *no_forecast(dataset.left_out[beyond], NOT_DATA),
    )
    positions = np.flatnonzero(waiting)
    columns = {name: column.take(positions) for name, column in frame.columns.items()}
    timeline = design.timeline and design.timeline.take(positions)
    cases = make_cases(design, rows[positions], columns, timeline)
    names = (column := naming_column(design, dataset)) and column.take(positions)
    return replace(cases, is_plan=is_plan[positions], doubts=doubts, names=names)


def _is_plan(design: Design, waiting: Bools) -> Bools:
    """The rows after the last outcome of their series; or, if the newest come first, before it."""
    timeline, rows = design.timeline, len(waiting)
    # A timeline that the fit has no need of must not overrule the sheet's order.
    if timeline and timeline.time and (design.frame.timeline or timeline.is_sorted):
        return waiting & ~_is_within(timeline.periods, timeline.codes, ~waiting)
    by = [design.columns[name] for name in design.options.by]
    codes = design.frame.timeline.codes if design.frame.timeline else group_codes(by, rows)
    down = np.arange(float(rows))
    is_after = ~_is_within(down, codes, ~waiting)
    return is_after if is_after.any() else ~_is_within(-down, codes, ~waiting)


def _is_within(times: Floats, codes: Floats, known: Bools) -> Bools:
    """Whether each time is no later than the last known one of its group."""
    groups = np.nan_to_num(codes + 1).astype(np.intp)
    last = np.full(groups.max() + 1, -np.inf)
    np.fmax.at(last, groups[known], times[known])
    is_within: Bools = times <= last[groups]
    return is_within
