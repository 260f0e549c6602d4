"""Matches a `ModelSpec` to a dataset's columns, and fills in what the user left open."""

from dataclasses import replace

import numpy as np

from regcore.data.audit import MEANS_ZERO, require_readable
from regcore.data.dataset import Column, Dataset, Kind, Trouble
from regcore.data.usable import why_unusable
from regcore.design.options import Method, Options
from regcore.design.outcome import is_yes_no
from regcore.design.spec import ModelSpec
from regcore.design.terms import Factor, Term
from regcore.errors import FitError, ModelError
from regcore.findings import Finding, Severity
from regcore.wording import name_key


def resolve(dataset: Dataset, spec: ModelSpec) -> tuple[ModelSpec, list[Finding]]:
    """The same model with every name as the sheet spells it, and with nothing left open."""
    options = _resolve_options(dataset, spec.options)
    if options.unpivot != dataset.origin.unpivot:
        options = replace(options, unpivot=dataset.origin.unpivot)
    outcome = _resolve_factor(dataset, spec.outcome) if spec.outcome else None
    terms, findings = spec.terms, list[Finding]()
    if len(dataset) < 2:
        raise FitError(f"Too few rows: {dataset.origin} has only one; add more rows.")
    if outcome is None or terms is None:
        taken = (outcome.column if outcome else "", options.weights, options.se.cluster)
        free = [column for column in dataset.visible_columns if column.name not in taken]
        usable, findings = _usable_columns(dataset, free, options)
        if not outcome and (saved := _saved_columns(dataset, usable, options.method)):
            outcome, usable = Factor(saved[0].name), saved[1:] or usable
            message = f'"{outcome.column}" is the outcome of a regression saved in the workbook.'
            findings.append(Finding("saved_regression", Severity.NOTE, message))
        outcome = outcome or Factor(_default_outcome(usable, options.method).name)
        terms = tuple(Term((Factor(c.name),)) for c in usable if c.name != outcome.column)
        if not terms:
            reasons = " ".join(finding.message for finding in findings[:3])
            raise ModelError(
                f'No column can serve as a driver of "{outcome.column}"; add one, or name one in '
                f"the model text. {reasons}".strip()
            )
    distinct: dict[frozenset[Factor], Term] = {}
    products = [[_as_driver(dataset, factor) for factor in term.factors] for term in terms]
    baselines = _baselines([factor for factors in products for factor in factors])
    for factors in products:
        term = Term.of(*(_with_baseline(dataset, factor, baselines) for factor in factors))
        distinct.setdefault(term.key, term)
    resolved = ModelSpec(outcome, tuple(distinct.values()), options)
    if outcome.column in resolved.drivers:
        raise ModelError(f'"{outcome.column}" is both the outcome and a driver; keep it as one.')
    return resolved, findings


def with_zeros(column: Column, options: Options) -> Column:
    """The column with its blanks as 0, if the options ask for that."""
    if column.name not in options.zero:
        return column
    values = column.values.copy()
    for problem in column.problems:
        if problem.trouble in MEANS_ZERO:
            values[problem.positions] = 0.0
    kind = Kind.NUMBER if column.kind is Kind.EMPTY else column.kind
    return replace(column, kind=kind, values=values)


def _resolve_options(dataset: Dataset, options: Options) -> Options:
    def spelled(*names: str) -> tuple[str, ...]:
        return tuple(name and dataset.column(name).name for name in names)

    if not (options.weights or options.se.cluster or options.zero or options.spend or options.grid):
        return options
    for name in filter(None, [*options.zero, options.weights]):
        if (column := dataset.column(name)).kind in (Kind.TEXT, Kind.DATE):
            raise ModelError(
                f'The options zero and weights need a column of numbers, and "{column.name}" is '
                f"a {column.kind} column; choose another."
            )
    weights, cluster = spelled(options.weights, options.se.cluster)
    return replace(
        options,
        weights=weights,
        se=replace(options.se, cluster=cluster),
        zero=spelled(*options.zero),
        spend=spelled(*options.spend),
        grid=spelled(*options.grid),
    )


def _resolve_factor(dataset: Dataset, factor: Factor) -> Factor:
    try:
        name = dataset.column(factor.column).name
    except ModelError as error:
        # A header such as `Trend (%)` only looks like a function.
        if factor.function and (column := dataset.find(f"{factor.function} ({factor.column})")):
            return replace(factor, column=column.name, function="")
        place = f"At character {factor.place} of the model text: " if factor.place > 1 else ""
        arithmetic = any(f" {sign} " in factor.column for sign in "-/")
        hint = " Model text cannot subtract or divide; add a column that does." * arithmetic
        raise ModelError(f"{place}{error}{hint}") from None
    return factor if name == factor.column else replace(factor, column=name)


def _as_driver(dataset: Dataset, factor: Factor) -> Factor:
    factor = _resolve_factor(dataset, factor)
    is_bare_date = not factor.function and dataset.column(factor.column).kind is Kind.DATE
    return replace(factor, function="trend") if is_bare_date else factor


def _baselines(factors: list[Factor]) -> dict[str, str]:
    baselines: dict[str, str] = {}
    for factor in (factor for factor in factors if factor.baseline):
        if name_key(baselines.setdefault(factor.column, factor.baseline)) != name_key(
            factor.baseline
        ):
            raise ModelError(f'"{factor.column}" is given two baselines; keep one of them.')
    return baselines


def _with_baseline(dataset: Dataset, factor: Factor, baselines: dict[str, str]) -> Factor:
    """A category has one baseline in all its terms, so that their coefficients agree."""
    is_text = not factor.function and dataset.column(factor.column).kind is Kind.TEXT
    if factor.column in baselines and (is_text or factor.function == "category"):
        return replace(factor, function="category", baseline=baselines[factor.column])
    return factor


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


def _saved_columns(dataset: Dataset, usable: list[Column], method: Method) -> list[Column]:
    """The outcome and the drivers of the ToolPak's regression, as far as they can be used."""
    columns = [dataset.find(name) for name in dataset.origin.saved_model]
    if not columns or columns[0] not in usable or method is Method.LOGISTIC:
        return []
    return [column for column in columns if column and column in usable]


def _default_outcome(usable: list[Column], method: Method) -> Column:
    if method is Method.LOGISTIC:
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
