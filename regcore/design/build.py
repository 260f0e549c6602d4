"""Chooses the rows that a model can use, and builds its `Design`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.audit import MEANS_ZERO
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.design import Design
from regcore.design.drifting import added_up, adds_up, drifting, why_no_drift, with_plain_dates
from regcore.design.encoding import Encoding
from regcore.design.frame import Frame, blank_flag, build_frame, timeline_for
from regcore.design.options import ROW_ORDER
from regcore.design.resolve import resolve
from regcore.design.response import Response, check_outcome, with_event
from regcore.design.selection import read_columns, selected_rows
from regcore.design.spec import ModelSpec
from regcore.design.spending import require_timeline, with_channels
from regcore.design.timeline import Timeline
from regcore.errors import FitError, ModelError
from regcore.findings import Finding, Severity
from regcore.methods.marketing import Marketing
from regcore.methods.rates import rate_method_for
from regcore.terms.expression import quote
from regcore.terms.factors import Factor, Term
from regcore.terms.function import Shape
from regcore.terms.variables import Binder, Inputs, Variable
from regcore.wording import count, listing, row_listing

Variables = Mapping[Factor, Variable]


def build_design(dataset: Dataset, asked: ModelSpec) -> Design:
    if not asked.options.may_carry_over:
        return _build(dataset, asked)
    try:
        design = _build(dataset, asked.using(Marketing))
        require_timeline(design, is_stated=bool(asked.options.time))
    except ModelError as reason:
        design = _build(dataset, asked)
        message = f"Spend is not taken to carry over. {reason}"
        finding = Finding("no_carry_over", Severity.NOTE, message)
        return replace(design, findings=(*design.findings, finding))
    return design


def _build(dataset: Dataset, asked: ModelSpec) -> Design:
    spec, findings = resolve(dataset, asked)
    if not (spec.options.method or spec.options.exposure):
        spec = spec.using(spec.method)
    options, area = spec.options, dataset.origin.table_area
    if area and (stray := [row for row in options.exclude if not area.top <= row <= area.bottom]):
        raise ModelError(
            f"The option exclude names {row_listing(stray)}, outside the table in {area}; "
            "give row numbers as the sheet shows them."
        )
    if spec.method.drifts:
        dataset, spec = _ready_to_drift(dataset, spec, findings, are_named=asked.terms is not None)
    selected = selected_rows(dataset, options)
    chosen = dataset.filter(np.flatnonzero(selected)) if options.where else dataset
    if options.where:
        message = f"The fit is for where {options.where}: {count(len(chosen), 'row')}."
        findings.append(Finding("filtered", Severity.NOTE, message))
    if timeline := timeline_for(dataset, spec, selected):
        spec = _stating(spec, timeline)
        findings.append(_about(timeline))
    reaches_back = timeline is not None and len(timeline.periods) > len(chosen)
    frame = history = build_frame(dataset if reaches_back else chosen, spec, timeline)
    if reaches_back:
        frame = history.take(np.flatnonzero(selected), chosen)
    if not options.method:
        method = rate_method_for(frame.columns[frame.outcome.label].values)
        spec = spec.using(method)
    return _design(spec, history, frame, findings, {})


def _ready_to_drift(
    dataset: Dataset, spec: ModelSpec, findings: list[Finding], *, are_named: bool
) -> tuple[Dataset, ModelSpec]:
    selected = selected_rows(dataset, spec.options)
    timeline = timeline_for(dataset, spec, selected)
    assert timeline
    if by_day := with_plain_dates(dataset, timeline):
        return _ready_to_drift(by_day, spec, findings, are_named=are_named)
    if why_not := why_no_drift(spec, timeline):
        raise ModelError(why_not)
    covered = (
        dataset if len(timeline.periods) == len(dataset) else dataset.take(np.flatnonzero(selected))
    )
    ready = drifting(_stating(spec, timeline), timeline, covered, are_named=are_named)
    own = {column.name for column in (*timeline.time, *timeline.series)}
    own.update(spec.options.spend if spec.method.carries_over else ())
    findings[:] = [
        f for f in findings if not any(f.message.startswith(f'"{name}" ') for name in own)
    ]
    if unused := [name for name in spec.drivers if name not in (*ready.drivers, *own)]:
        message = f"Without later values, these columns cannot help to forecast: {listing(unused)}."
        findings.append(Finding("column_unused", Severity.NOTE, message))
    if spec.method.carries_over:
        ready = with_channels(ready, covered, findings, are_named=are_named)
    if timeline.has_repeats:
        dataset, finding = added_up(dataset, ready)
        findings.append(finding)
        is_ledger = finding.severity is Severity.NOTE and adds_up(spec)
        if is_ledger and ready.options.gaps == "auto" and ready.options.applies("gaps"):
            ready = replace(ready, options=replace(ready.options, gaps="zero"))
    return dataset, ready


def narrowed(design: Design, positions: Ints) -> Design:
    """For some of its frame's rows. A trend's start and the limits of bands stay the same."""
    frame = design.frame.take(positions, design.dataset.take(positions))
    return _design(design.spec, design.history, frame, [], design.encoding.variables)


def widened(design: Design, terms: Sequence[Term]) -> Design:
    """With more terms, which may use any column of the dataset."""
    frame, spec = design.frame, design.spec.adding(terms)
    names = [e.name for term in terms for e in term.inputs if e.name not in frame.columns]
    columns = {**frame.columns, **read_columns(frame.dataset, names, (), spec.options)}
    frame = replace(frame, columns=columns)
    return _design(spec, design.history, frame, [], design.encoding.variables)


def bind(
    terms: Iterable[Term], columns: Mapping[str, Column], inputs: Inputs, known: Variables
) -> dict[Factor, Variable]:
    binder = Binder(columns, inputs, {p.key: p for v in known.values() for p in v.parts()})
    return {factor: binder.factor(factor) for term in terms for factor in term.factors}


def _stating(spec: ModelSpec, timeline: Timeline) -> ModelSpec:
    time = tuple(column.name for column in timeline.time) or (ROW_ORDER,)
    series = tuple(column.name for column in timeline.series)
    return replace(spec, options=replace(spec.options, time=time, series=series))


def _about(timeline: Timeline) -> Finding:
    period = "row" if timeline.clock is None else timeline.clock.unit or "time that occurs"
    step = "" if period == "period" else f", and each {period} is a period"
    return Finding("timeline", Severity.NOTE, f"Time runs in order of {timeline}{step}.")


def _design(
    spec: ModelSpec, history: Frame, frame: Frame, findings: list[Finding], known: Variables
) -> Design:
    assert spec.outcome
    assert spec.terms
    outcome = frame.columns[frame.outcome.label]
    response = check_outcome(spec.outcome, outcome, spec.options)
    if spec.method.carries_over and response.transform:
        raise ModelError(f"What channels bring adds up; make the outcome just {response.name}.")
    rows = _Rows(spec, frame, findings)

    inputs = rows.inputs()
    variables = bind(spec.terms, frame.columns, inputs, known)
    fitted = Variable.of(outcome)
    if response.transform:
        fitted = Binder(frame.columns, inputs, {frame.outcome.key: fitted}).factor(spec.outcome)
    if rows.drop_undefined([fitted, *variables.values()], inputs):
        inputs = rows.inputs()
        variables = bind(spec.terms, frame.columns, inputs, known)  # as learned from these alone
        for variable in variables.values():
            if variable.may_be_undefined and np.isnan(variable.evaluate(inputs)).any():
                raise ModelError(f"{variable.label} is undefined on the first date; leave it out.")

    if not spec.method.drifts:  # for which 0 and 1 are amounts, and a constant has a forecast
        response = with_event(response, outcome, inputs[outcome.name], spec.options.event)
    if spec.options.applies("event") and spec.options.event:
        spec = replace(spec, options=replace(spec.options, event=response.event))
    actual = response.actual(inputs[outcome.name])
    y = fitted.evaluate(inputs) if response.transform else actual
    rows.require_within(response, y)
    flags = _blank_flags(spec, frame, inputs)
    terms = [*(spec.terms or ()), *map(Term.of, flags)]
    encoding = Encoding.learn(
        terms,
        variables | flags,
        inputs,
        intercept=spec.options.intercept,
        may_group=spec.method.takes_groups,
        escapes=None if response.family.is_normal else response.family.escapes(y),
    )
    matrix = encoding.matrix(inputs)
    return Design(
        spec, history, frame, rows.used, inputs, response, actual, y, encoding, matrix, (*findings,)
    )


def _blank_flags(spec: ModelSpec, frame: Frame, inputs: Inputs) -> dict[Factor, Variable]:
    """One for each set of rows that are blank in some input."""
    names: dict[bytes, str] = {}
    for each in spec.inputs if spec.kept_blank else ():
        if (name := blank_flag(each.name)) in inputs and np.ptp(inputs[name]):
            names.setdefault(np.packbits(inputs[name] > 0).tobytes(), name)
    return {Factor.of(n): Variable.of(frame.columns[n], Shape.CONDITION) for n in names.values()}


class _Rows:
    """The rows that can be used. Those that cannot, although they are filled in, get a finding."""

    def __init__(self, spec: ModelSpec, frame: Frame, findings: list[Finding]) -> None:
        self._frame, self._findings, options = frame, findings, spec.options
        every = (*spec.outcome_inputs, *spec.inputs)
        own = [each.name for each in every if not each.needs_time]
        self.used = np.ones(len(frame.dataset), bool)
        for name in (*own, *spec.row_columns):
            if (column := frame.columns.get(name) or frame.sources[name]).missing:
                self.used &= ~np.isnan(column.values)
        if options.exclude:
            excluded = np.isin(frame.dataset.row_numbers, options.exclude)
            self._drop(excluded, "excluded", Severity.NOTE, "You asked for it")
        for name in (each.name for each in spec.inputs if each.needs_time):
            lacking = np.isnan(frame.columns[name].values)
            self._drop(lacking, "no_history", Severity.NOTE, f"There is no value of {name}")
        if frame.timeline and (options.window or spec.method.drifts):
            lacking = ~frame.timeline.placed
            self._drop(lacking, "no_history", Severity.NOTE, "The time is not known")
        if not frame.outcome.is_input:
            outcome = frame.columns[frame.outcome.label]
            looks_back = any(each.back for each in spec.outcome_inputs)
            severity = Severity.NOTE if looks_back else Severity.WARNING
            why = f"{outcome.name} has no value"
            self._drop(np.isnan(outcome.values), "outside_domain", severity, why, outcome)
        for what, name in (("weight", options.weights), ("exposure", options.exposure)):
            if name:
                self._drop_empty(what, frame.columns[name])

    def _drop_empty(self, what: str, column: Column) -> None:
        if len(negative := np.flatnonzero(self.used & (column.values < 0))):
            cell = self._frame.dataset.address(column, int(negative[0]))
            raise FitError(
                f'"{column.name}" has a negative {what} in {cell}; it must be 0 or more.'
            )
        self._drop(column.values == 0, f"zero_{what}", Severity.NOTE, f"The {what} is 0", column)

    def require_within(self, response: Response, y: Floats) -> None:
        """Leaving such rows out unasked would change the total."""
        family = response.family
        if (least := y.min()) < family.limits[0] or not (least or family.takes_zero):
            name, position = response.name, int(np.flatnonzero(self.used)[y.argmin()])
            cell = self._frame.dataset.address(self._frame.columns[name], position)
            found, way_out = ("negative", "correct it") if least else ("0", "use method=tweedie")
            rule = f"{quote(name)} {'>=' if family.takes_zero else '>'} 0"
            raise FitError(
                f'"{name}" is {found} in {cell}, which this method does not allow; {way_out}, or '
                f"leave such rows out with where={rule}."
            )

    def inputs(self) -> Inputs:
        frame = self._frame
        if (rows := np.count_nonzero(self.used)) < 2:
            why = "".join(f" {f.message}" for f in self._findings if f.code != "column_unused")
            raise FitError(
                f"Too few rows: {rows} of {count(frame.dataset.rows_read, 'row')} can be used."
                f"{why}{advice_on_blanks(frame)}"
            )
        keep = slice(None) if rows == len(self.used) else np.flatnonzero(self.used)
        return {name: column.values[keep] for name, column in frame.columns.items()}

    def drop_undefined(self, variables: Iterable[Variable], inputs: Inputs) -> bool:
        """Whether any rows go. `inputs` are those of the rows that were left."""
        before = self.used.copy()
        for variable in (variable for variable in variables if variable.may_be_undefined):
            undefined = np.zeros(len(before), bool)
            undefined[before] = np.isnan(variable.evaluate(inputs))
            column = self._frame.columns[variable.input_names[-1]]
            why = f'{variable.label} is undefined for some values of "{column.name}"'
            self._drop(undefined, "outside_domain", Severity.WARNING, why, column)
        return bool((before != self.used).any())

    def _drop(
        self, unwanted: Bools, code: str, severity: Severity, why: str, column: Column | None = None
    ) -> None:
        if len(positions := np.flatnonzero(unwanted & self.used)):
            self.used[positions] = False
            dataset = self._frame.dataset
            rows = dataset.row_numbers[positions]
            cells = dataset.cells(column, positions) if column else dataset.whole_rows(rows)
            verb = "is" if len(rows) == 1 else "are"
            message = f"{why}, so {row_listing(rows.tolist())} {verb} left out."
            self._findings.append(Finding(code, severity, message, cells))


def advice_on_blanks(frame: Frame) -> str:
    """A sentence, after a space, on the column whose gaps cost most rows; or nothing."""
    columns = (column for name, column in frame.sources.items() if name not in frame.stand_ins)
    worst = max(columns, key=lambda column: column.missing)
    if not worst.missing:
        return ""
    is_blank = worst.kind is Kind.NUMBER and any(p.trouble in MEANS_ZERO for p in worst.problems)
    zero = f" If a blank means 0, give the option zero={quote(worst.name)}." if is_blank else ""
    return (
        f' "{worst.name}" has no usable value in {count(worst.missing, "row")}; fill it in, or '
        f"leave it out of the model.{zero}"
    )
