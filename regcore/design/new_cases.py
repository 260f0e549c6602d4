"""New rows, read as the fitted ones were and appended to their history."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regcore.arrays import Floats
from regcore.data.audit import require_readable
from regcore.data.columns import as_dates, as_months, level_key
from regcore.data.dataset import Column, Dataset, Kind
from regcore.data.dates import MONTHS
from regcore.design.cases import NOT_DATA, Cases, make_cases, naming_column, no_cases, no_forecast
from regcore.design.design import Design
from regcore.design.drifting import added_up
from regcore.design.frame import input_columns, needed
from regcore.design.selection import selected_rows, with_zeros
from regcore.design.timeline import Timeline, counts_within
from regcore.findings import Severity
from regcore.terms.expression import Input

_COUNTER = Input("").name


def required_columns(design: Design) -> list[Column]:
    """Those that new rows must have, in the order that rows without headers must follow."""
    spec = design.spec
    earlier_outcomes = {each.header for each in spec.outcome_inputs if not each.back}
    earlier_outcomes -= {each.header for each in spec.inputs if not each.back}
    names = [name for name in spec.drivers if name not in earlier_outcomes]
    names += [*(spec.time_columns if spec.terms_need_time else ()), *spec.options.by]
    columns = [design.history.sources[name] for name in dict.fromkeys(names)]
    return sorted(columns, key=lambda column: column.number)


def expected_columns(design: Design) -> list[Column]:
    """With no others, new rows are the numbers of their periods, as they are for TREND."""
    return required_columns(design) or [Column(_COUNTER, 1, Kind.NUMBER, np.zeros(1))]


def cases_from(design: Design, new: Dataset, periods: Floats | None = None) -> Cases:
    """`periods` are the new rows', if they are known without reading their times."""
    spec, history = design.spec, design.history
    line = history.timeline or design.timeline
    fitted = {c.name: c for c in (*line.time, *line.series)} if line else {}
    fitted |= history.sources
    required = {column.name for column in required_columns(design)}
    sources = {
        name: _read_like(new, column, design)
        if name in required
        else _if_given(new, column, design)
        for name, column in fitted.items()
    }
    if spec.options.exposure and new.find(spec.options.exposure):  # never to be passed over
        sources[spec.options.exposure] = _read_like(new, fitted[spec.options.exposure], design)
    timeline = None
    if spec.terms_need_time:
        assert line
        sources = {name: _under(fitted[name], column) for name, column in sources.items()}
        line = _extended(line, design, sources, new, periods)
        rows = np.arange(len(history.dataset), len(line.periods))
        inputs = input_columns(spec, sources, history.stand_ins, line)
        inputs, timeline = {n: column.take(rows) for n, column in inputs.items()}, line.take(rows)
    else:
        inputs = input_columns(spec, sources, history.stand_ins, None)
        if line and (line.clock or periods is not None):
            time, series = (tuple(sources[c.name] for c in s) for s in (line.time, line.series))
            if periods is None and line.clock:
                periods = line.clock.read(time) - line.origin
            timeline = replace(line, time=time, series=series, periods=np.asarray(periods))
    cases = make_cases(design, new.row_numbers, needed(spec, inputs, history.outcome), timeline)
    warnings = (f for f in new.findings if f.severity is Severity.WARNING)
    doubts = [f.message for f in warnings if f.code not in ("not_actual", "totals")]
    doubts += no_forecast(new.left_out, NOT_DATA)
    return replace(cases, doubts=tuple(doubts), names=naming_column(design, new))


def held_out_cases(design: Design, whole: Dataset) -> Cases:
    """The rows of the whole table that the option `where` kept from the fit."""
    if design.options.where and any(f.code == "rows_added_up" for f in design.findings):
        whole = added_up(whole, design.spec)[0]
    is_held = ~selected_rows(whole, design.options)
    is_held &= ~np.isin(whole.row_numbers, design.options.exclude)
    timeline = design.history.timeline
    if timeline and not timeline.time and design.spec.terms_need_time:
        is_held &= whole.row_numbers > design.dataset.row_numbers[-1]
    if not is_held.any():
        return no_cases(design)
    return cases_from(design, whole.take(np.flatnonzero(is_held)))


def _read_like(new: Dataset, fitted: Column, design: Design) -> Column:
    column = new.column(fitted.name)
    require_readable(new, column)
    column = with_zeros(replace(column, name=fitted.name), design.options)
    if fitted.kind is not Kind.TEXT:
        return as_dates(column) if fitted.kind is Kind.DATE else column
    return _recoded(as_months(column) if fitted.levels == MONTHS else column, fitted)


def _if_given(new: Dataset, fitted: Column, design: Design) -> Column:
    """Blank, unless the new rows have it in a form that can be read."""
    given = new.find(fitted.name)
    is_readable = given and not given.refusal and given.missing < len(new)
    if is_readable and (column := _read_like(new, fitted, design)).kind is fitted.kind:
        return column
    return fitted.derived(fitted.name, np.full(len(new), np.nan))


def _recoded(column: Column, fitted: Column) -> Column:
    """In the fitted column's codes, after which any new levels follow."""
    distinct, index = np.unique(column.values, return_inverse=True)
    levels, codes = list(fitted.levels), np.full(len(distinct), np.nan)
    known = {level_key(level): code for code, level in enumerate(levels)}
    for at, text in enumerate(column.labels(distinct)):
        if text:
            codes[at] = code = known.setdefault(level_key(text), len(levels))
            levels += [text] if code == len(levels) else []
    return replace(fitted, levels=tuple(levels)).derived(fitted.name, codes[index])


def _under(old: Column, new: Column) -> Column:
    return new.derived(old.name, np.concatenate([old.values, new.values]))


def _extended(
    line: Timeline,
    design: Design,
    sources: Mapping[str, Column],
    new: Dataset,
    known: Floats | None,
) -> Timeline:
    """`sources` hold the history's rows, and then the new ones."""
    old = len(line.periods)
    time, series = (tuple(sources[c.name] for c in some) for some in (line.time, line.series))
    whole = replace(line, time=time, series=series, periods=np.zeros(old + len(new)))
    if known is not None:
        periods = known
    elif line.clock:
        periods = line.clock.read(time)[old:] - line.origin
        # So long before the data, it is no time at all: 13, for the year after the twelfth.
        periods[periods < -10 * np.fmax.reduce(line.periods)] = np.nan
    elif (numbers := _period_numbers(design, new)) is not None:
        periods = numbers
    else:  # each series carries on from its last outcome
        groups = np.nan_to_num(whole.codes).astype(np.intp)
        past = np.flatnonzero(~np.isnan(design.history.columns[design.response.name].values))
        counts = counts_within(whole.codes[:old])  # which the excluded rows have too
        last = np.zeros(groups.max() + 1)
        np.fmax.at(last, groups[past], counts[past] - line.origin)
        periods = last[groups[old:]] + counts_within(whole.codes[old:])
    return replace(whole, periods=np.concatenate([line.periods, periods]))


def _period_numbers(design: Design, new: Dataset) -> Floats | None:
    column = new.find(_COUNTER)
    if not (column or required_columns(design)) and len(new.columns) == 1:
        column = None if design.dataset.find(new.columns[0].name) else new.columns[0]
    return column.values if column and column.kind is Kind.NUMBER else None
