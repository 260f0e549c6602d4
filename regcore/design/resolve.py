"""Matches a `ModelSpec` to a dataset's columns, and fills in what the user left open."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from regcore.data.audit import require_readable
from regcore.data.dataset import Column, Dataset, Kind, Trouble
from regcore.data.usable import why_unusable
from regcore.design.drifting import PERIODS
from regcore.design.options import OPTIONS, ROW_ORDER, Options
from regcore.design.response import is_yes_no
from regcore.design.selection import selected_rows, with_zeros
from regcore.design.spec import ModelSpec
from regcore.errors import FitError, ModelError
from regcore.findings import Finding, Severity
from regcore.terms.arithmetic import parse_factor
from regcore.terms.calendar import TREND
from regcore.terms.categories import CATEGORY, with_one_identity
from regcore.terms.expression import Call, Name, renamed
from regcore.terms.factors import Factor, Term

_NAMING_OPTIONS = [key for key, option in OPTIONS.items() if option.names_columns]
_SAYS_SALES = re.compile(
    r"^(?:net |total )?(?:sales|revenue|units|demand|orders|turnover|actuals?)$", re.I
)
_OPERATOR = re.compile(r"\s-\s|[/<>]")


def resolve(dataset: Dataset, spec: ModelSpec) -> tuple[ModelSpec, list[Finding]]:
    """The same model with every name as the sheet spells it, and with its outcome and terms."""
    outcome = spec.outcome and _resolve_factor(dataset, spec.outcome)
    spec = ModelSpec(outcome, spec.terms, _resolve_options(dataset, spec.options))
    if len(dataset) < 2:
        raise FitError(f"Too few rows: {dataset.origin} has only one; add more rows.")
    findings: list[Finding] = []
    if spec.outcome is None or spec.terms is None:
        spec, findings = _with_defaults(dataset, spec)
    if spec.method.drifts:
        spec = spec.adding([PERIODS])
    products = [[_as_driver(dataset, f) for f in term.factors] for term in spec.terms or ()]
    alike = with_one_identity(
        (factor for factors in products for factor in factors),
        lambda header: dataset.column(header).kind is Kind.TEXT,
    )
    distinct: dict[frozenset[Factor], Term] = {}
    for factors in products:
        term = Term.of(*map(alike, factors))
        distinct.setdefault(term.key, term)
    spec = replace(spec, terms=tuple(distinct.values()))
    present = [each for each in spec.outcome_inputs if not each.back]
    if present and set(present) <= set(spec.inputs):
        raise ModelError(f'"{present[0].name}" is both the outcome and a driver; keep it as one.')
    return spec, findings


def _resolve_options(dataset: Dataset, options: Options) -> Options:
    def spelled(name: str) -> str:
        return dataset.column(name).name

    changes: dict[str, Any] = {}
    for key in _NAMING_OPTIONS:
        if names := getattr(options, key):
            if key == "time" and names[0].lower() == ROW_ORDER and not dataset.find(ROW_ORDER):
                changes[key] = (ROW_ORDER,)
            elif isinstance(names, str):
                changes[key] = spelled(names)
            else:  # in which two spellings may be one header
                changes[key] = tuple(dict.fromkeys(map(spelled, names)))
    if options.se.cluster:
        changes["se"] = replace(options.se, cluster=spelled(options.se.cluster))
    if options.unpivot != dataset.origin.unpivot:
        changes["unpivot"] = dataset.origin.unpivot
    for name in filter(None, [*options.zero, options.weights, options.exposure]):
        if (column := dataset.column(name)).kind in (Kind.TEXT, Kind.DATE):
            raise ModelError(
                "The options zero, weights and exposure need a column of numbers, and "
                f'"{column.name}" is a {column.kind} column; choose another.'
            )
    return replace(options, **changes) if changes else options


def _resolve_factor(dataset: Dataset, factor: Factor) -> Factor:
    def spelled(header: str) -> str:
        try:
            return dataset.column(header).name
        except ModelError as error:
            place = f"At character {factor.place} of the model text: " if factor.place > 1 else ""
            is_bare_arithmetic = _OPERATOR.search(header) and not factor.source
            hint = f" To calculate, write ({header})." if is_bare_arithmetic else ""
            raise ModelError(f"{place}{error}{hint}") from None

    expression = factor.expression
    if column := factor.source and dataset.find(factor.source):
        expression = Name(column.name)
    elif factor.source:
        expression = parse_factor(factor.source, dataset, factor.place)
    return Factor(renamed(expression, spelled), factor.power)


def _as_driver(dataset: Dataset, factor: Factor) -> Factor:
    factor = _resolve_factor(dataset, factor)
    if isinstance(factor.expression, Name) and dataset.column(factor.header).kind is Kind.DATE:
        return Factor(Call(TREND, (factor.expression,)), factor.power)
    return factor


def _with_defaults(dataset: Dataset, spec: ModelSpec) -> tuple[ModelSpec, list[Finding]]:
    options, outcome, has_event = spec.options, spec.outcome, spec.method.family.has_event
    if options.where:  # a column may be constant, or blank, in just those rows
        dataset = dataset.take(np.flatnonzero(selected_rows(dataset, options)))
    taken = {*spec.outcome_columns, *spec.row_columns}
    free = [column for column in dataset.visible_columns if column.name not in taken]
    usable, findings = _usable_columns(dataset, free, options)
    if not outcome and not has_event and (saved := _saved_columns(dataset, usable)):
        outcome, usable = Factor.of(saved[0].name), saved[1:] or usable
        message = f'"{outcome.header}" is the outcome of a regression saved in the workbook.'
        findings.append(Finding("saved_regression", Severity.NOTE, message))
    if not outcome:
        measures = [
            column for column in usable if column.name not in (*spec.time_columns, *options.spend)
        ]
        measures = _worth_forecasting(measures) if options.ahead else measures
        outcome = Factor.of(_default_outcome(measures, has_event).name)
    factors = [
        Factor.of(column.name, CATEGORY if column.name in options.series else None)
        for column in usable
        if column.name != outcome.header
    ]
    if len(dataset.columns) == 1 or spec.method.drifts:  # LINEST fits a plain list against 1, 2, 3
        factors += PERIODS.factors
    if not factors:
        reasons = " ".join(finding.message for finding in findings[:3])
        raise ModelError(
            f'No column can serve as a driver of "{outcome.label}"; add one, or name one in the '
            f"model text. {reasons}".strip()
        )
    return ModelSpec(outcome, tuple(map(Term.of, factors)), options), findings


def _usable_columns(
    dataset: Dataset, columns: list[Column], options: Options
) -> tuple[list[Column], list[Finding]]:
    usable, findings = [], []
    for column in columns:
        if reason := why_unusable(with_zeros(column, options)):
            # It may only seem blank, and be the very outcome.
            if any(problem.trouble is Trouble.UNCALCULATED for problem in column.problems):
                require_readable(dataset, column)
            message = f'"{column.name}" {reason}, so it is not used.'
            cells = dataset.whole_column(column)
            findings.append(Finding("column_unused", Severity.NOTE, message, cells))
        else:
            usable.append(column)
    if hidden := len(dataset.columns) - len(dataset.visible_columns):
        message = f"Hidden columns are used only if the model names them ({hidden:,} here)."
        findings.append(Finding("column_unused", Severity.NOTE, message))
    return usable, findings


def _saved_columns(dataset: Dataset, usable: list[Column]) -> list[Column]:
    """The outcome and the drivers of the ToolPak's regression, as far as they can be used."""
    columns = [dataset.find(name) for name in dataset.origin.saved_model]
    if not columns or columns[0] not in usable:
        return []
    return [column for column in columns if column and column in usable]


def _worth_forecasting(columns: list[Column]) -> list[Column]:
    """A plan has every column but that one. Codes and switches repeat a few values evenly."""

    def signs(column: Column) -> tuple[bool, ...]:
        counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)[1]
        is_code = len(counts) < 3 or (
            len(counts) < len(column.values) / 4 and counts.max() < 1.5 * counts.min()
        )
        is_planned = bool(np.isnan(column.values[[0, -1]]).any())
        return is_planned, bool(_SAYS_SALES.search(column.name)), not is_code

    numbers = {c: signs(c) for c in columns if c.kind is Kind.NUMBER}
    return [c for c in numbers if numbers[c] == max(numbers.values())] or columns


def _default_outcome(usable: list[Column], has_event: bool) -> Column:
    if has_event:
        needed = "with just two values"
        suitable = [c for c in usable if len(np.unique(c.values[~np.isnan(c.values)])) == 2]
    else:
        needed = "of numbers"
        suitable = [c for c in usable if c.kind is Kind.NUMBER] or list(filter(is_yes_no, usable))
    if not suitable:
        raise ModelError(
            f"There is no column {needed} to serve as the outcome; check that the right cells "
            "were chosen, and that they hold at least a few rows."
        )
    return suitable[-1]
