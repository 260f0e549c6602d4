"""Every row of all that a model reads. Earlier values are looked up here, before any row goes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.dataset import Column, Dataset, Kind
from regcore.data.dates import MONTHS
from regcore.design.finding_time import find_timeline
from regcore.design.options import ROW_ORDER
from regcore.design.response import outcome_variable
from regcore.design.selection import read_columns
from regcore.design.spec import ModelSpec
from regcore.design.timeline import Timeline, joined_labels
from regcore.errors import ModelError
from regcore.terms.expression import Input, quote
from regcore.terms.variables import Variable
from regcore.wording import listing, row_listing

BLANK_LEVEL = "(blank)"


def blank_flag(name: str) -> str:
    """The name of the column that says where another has a stand-in for a blank."""
    return f"{name} is blank"


@dataclass(frozen=True, eq=False)
class Frame:
    dataset: Dataset
    sources: Mapping[str, Column]  # the dataset's, as the model reads them
    stand_ins: Mapping[str, float]  # for the blanks that are kept
    timeline: Timeline | None  # if the fit needs one, or the options give one
    outcome: Variable  # without the logarithm or root that it is fitted through
    columns: Mapping[str, Column]  # all that a row needs a value in: the outcome, inputs, weights

    def take(self, positions: Ints, dataset: Dataset) -> Frame:
        """`dataset` has just these rows."""
        taken = {id(c): c for c in (*self.sources.values(), *self.columns.values())}
        taken = {key: column.take(positions) for key, column in taken.items()}
        sources, columns = (
            {name: taken[id(column)] for name, column in some.items()}
            for some in (self.sources, self.columns)
        )
        timeline = self.timeline and self.timeline.take(positions)
        return Frame(dataset, sources, self.stand_ins, timeline, self.outcome, columns)


def build_frame(dataset: Dataset, spec: ModelSpec, timeline: Timeline | None) -> Frame:
    assert spec.outcome
    factors = [spec.outcome, *(factor for term in spec.terms or () for factor in term.factors)]
    sources = read_columns(dataset, spec.columns, (f.expression for f in factors), spec.options)
    stand_ins = {}
    for name in spec.kept_blank:
        sources[name], stand_ins[name] = _with_stand_in(sources[name])
    inputs = input_columns(spec, sources, stand_ins, timeline)
    outcome = outcome_variable(spec.outcome, inputs)
    return Frame(dataset, sources, stand_ins, timeline, outcome, needed(spec, inputs, outcome))


def _with_stand_in(column: Column) -> tuple[Column, float]:
    """A blank category is one more level. Any other blank is given a typical value, and a flag."""
    present = column.values[~np.isnan(column.values)]
    if column.kind is not Kind.TEXT:
        return column, float(np.quantile(present, 0.5, method="lower"))
    if not column.missing or column.levels == MONTHS:
        return column, float(np.bincount(present.astype(np.intp)).argmax())
    levels = tuple(dict.fromkeys([*column.levels, BLANK_LEVEL]))
    return replace(column, levels=levels), float(levels.index(BLANK_LEVEL))


def input_columns(
    spec: ModelSpec,
    sources: Mapping[str, Column],
    stand_ins: Mapping[str, float],
    timeline: Timeline | None,
) -> dict[str, Column]:
    """The sources, and the inputs that are made from them."""
    columns = dict(sources)
    for each in (*spec.outcome_inputs, *spec.inputs):
        if each.needs_time or each.header in stand_ins:
            columns |= {c.name: c for c in _made(each, spec, sources, stand_ins, timeline)}
    return columns


def _made(
    each: Input,
    spec: ModelSpec,
    sources: Mapping[str, Column],
    stand_ins: Mapping[str, float],
    timeline: Timeline | None,
) -> list[Column]:
    if not each.header:
        assert timeline
        beside = sources[spec.outcome_columns[0]]
        counter = Column(each.name, beside.number, Kind.NUMBER, timeline.periods)
        return [counter.derived(each.name, timeline.periods - each.back)]
    source = sources[each.header]
    made = [source]
    if (stand_in := stand_ins.get(each.header)) is not None:
        is_blank = np.isnan(source.values)
        made = [replace(source, values=np.where(is_blank, stand_in, source.values))]
        if source.label(stand_in) != BLANK_LEVEL:
            made.append(Column(blank_flag(each.name), source.number, Kind.FLAG, is_blank + 0.0))
    if not each.back:
        return made
    assert timeline
    rows = timeline.earlier(each.back, among=~np.isnan(made[0].values))
    names = (each.name, blank_flag(each.name))
    return [c.derived(name, _at(c.values, rows)) for c, name in zip(made, names, strict=False)]


def _at(values: Floats, rows: Ints) -> Floats:
    return np.where(rows >= 0, values[rows], np.nan)


def needed(spec: ModelSpec, inputs: Mapping[str, Column], outcome: Variable) -> dict[str, Column]:
    if outcome.is_input:
        column = inputs[outcome.key]
    else:
        values = outcome.evaluate({name: inputs[name].values for name in outcome.input_names})
        number = inputs[outcome.input_names[0]].number
        column = Column("", number, outcome.rule.kind, values).derived(outcome.label, values)
    names = [each.name for each in spec.inputs]
    if spec.kept_blank:
        names += [flag for name in names if (flag := blank_flag(name)) in inputs]
    return {column.name: column} | {name: inputs[name] for name in (*names, *spec.row_columns)}


def timeline_for(dataset: Dataset, spec: ModelSpec, selected: Bools) -> Timeline | None:
    """Over all the rows, so that a lag reaches back past `where`; or else over those selected."""
    options = spec.options
    is_needed = spec.terms_need_time or options.window or options.ahead or options.se.needs_time
    if not (is_needed or options.time or options.series):
        return None
    timeline = find_timeline(dataset, spec)
    if not selected.all() and (not timeline.time or timeline.has_repeats):
        dataset, selected = dataset.take(np.flatnonzero(selected)), selected[selected]
        timeline = find_timeline(dataset, spec)
    if timeline.has_repeats and (spec.looks_back or options.se.needs_time):
        if spec.looks_back or options.time or options.series or options.window:
            raise ModelError(_about_repeats(dataset, timeline))
        # Nothing orders the rows of one period, so the errors go by the sheet.
        if not spec.terms_need_time:
            in_rows = replace(spec, options=replace(options, time=(ROW_ORDER,)))
            timeline = find_timeline(dataset, in_rows)
    if spec.looks_back and not timeline.is_even:
        series = ", ".join(quote(column.name) for column in timeline.series)
        by_rows = f"time={ROW_ORDER}; series={series}".removesuffix("; series=")
        raise ModelError(
            f"The times in {timeline} are not evenly spaced, so there is no period to look back "
            f"by; to look back by rows, give the options {by_rows}."
        )
    return timeline.counted_from(selected)


def _about_repeats(dataset: Dataset, timeline: Timeline) -> str:
    rows, series = timeline.repeats, listing([f'"{column.name}"' for column in timeline.series])
    [when] = joined_labels(timeline.time, rows[:1], 1)
    return (
        f"The period {when} occurs more than once{series and f' for one {series}'} "
        f"({row_listing(dataset.row_numbers[rows].tolist())}), so the rows have no one order in "
        "time; name the columns that tell them apart with the option series, or leave one out."
    )
