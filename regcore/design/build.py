"""Chooses the rows that a model can use, and builds its `Design`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.audit import MEANS_ZERO, require_readable
from regcore.data.columns import as_dates, as_months
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.encoding import Encoding, Inputs
from regcore.design.options import Options
from regcore.design.outcome import Outcome, check_outcome, encode_outcome
from regcore.design.resolve import resolve, with_zeros
from regcore.design.spec import ModelSpec
from regcore.design.terms import CALENDAR, Factor, Term, quote
from regcore.design.variables import check_factor, has_domain, transformed
from regcore.errors import FitError, ModelError
from regcore.findings import Finding, Severity
from regcore.solvers.matrix import Matrix
from regcore.wording import count, row_listing


@dataclass(frozen=True, eq=False)
class Design:
    dataset: Dataset
    spec: ModelSpec  # resolved: it has an outcome and terms
    columns: Mapping[str, Column]  # those that the model uses
    used: Bools  # for each row of the dataset
    inputs: Inputs  # like everything below, for the used rows only
    outcome: Outcome
    y: Floats
    encoding: Encoding
    matrix: Matrix
    findings: tuple[Finding, ...]

    @property
    def options(self) -> Options:
        return self.spec.options

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.spec.terms or ()

    @property
    def weights(self) -> Floats | None:
        return self.inputs.get(self.options.weights)

    @property
    def actual(self) -> Floats:
        """The outcome in its own units, or as 0 and 1."""
        return self.inputs[self.outcome.factor.column] if self.outcome.factor.function else self.y

    @property
    def rows_used(self) -> str:
        """As `48 of 50 rows`."""
        return f"{len(self.y):,} of {count(self.dataset.rows_read, 'row')}"

    @property
    def known_columns(self) -> list[Column]:
        """Those that a result may name: not the hidden ones, unless the model uses them."""
        return [c for c in self.dataset.columns if not c.is_hidden or c.name in self.columns]

    @cached_property
    def positions(self) -> Ints:
        """Of the used rows, in the dataset."""
        return np.flatnonzero(self.used)

    @cached_property
    def row_numbers(self) -> Ints:
        return self.dataset.row_numbers[self.used]

    @cached_property
    def labels(self) -> list[str]:
        """One for each coefficient."""
        intercept = ["Intercept"] * self.options.intercept
        return intercept + [column.label for column in self.encoding.columns]

    def coefficients_of(self, term: Term) -> Ints:
        return np.array([self.options.intercept + index for index in self.encoding.positions[term]])


def build_design(dataset: Dataset, asked: ModelSpec) -> Design:
    spec, findings = resolve(dataset, asked)
    assert spec.outcome
    assert spec.terms
    options = spec.options
    factors = list(dict.fromkeys(factor for term in spec.terms for factor in term.factors))
    dated = {factor.column for factor in factors if factor.function in (*CALENDAR, "trend")}
    columns = {name: _prepare(dataset, name, options, name in dated) for name in spec.columns}
    check_outcome(spec.outcome, columns[spec.outcome.column], options.method)
    for factor in factors:
        check_factor(factor, columns[factor.column])

    used = np.ones(len(dataset), bool)
    for column in columns.values():
        if column.missing:
            used &= ~np.isnan(column.values)
    findings += _leave_out(dataset, used, columns, [spec.outcome, *factors], options)
    if (rows := np.count_nonzero(used)) < 2:
        why = "".join(f" {f.message}" for f in findings if f.code != "column_unused")
        why += advice_on_blanks(columns.values())
        raise FitError(
            f"Too few rows: {rows} of {count(dataset.rows_read, 'row')} can be used.{why}"
        )

    keep = slice(None) if used.all() else np.flatnonzero(used)
    inputs = {name: column.values[keep] for name, column in columns.items()}
    name = spec.outcome.column
    outcome, y = encode_outcome(spec.outcome, columns[name], inputs[name], options.method)
    encoding = Encoding.learn(spec.terms, columns, inputs, intercept=options.intercept)
    matrix = encoding.matrix(inputs)
    return Design(
        dataset, spec, columns, used, inputs, outcome, y, encoding, matrix, tuple(findings)
    )


def _prepare(dataset: Dataset, name: str, options: Options, needs_dates: bool) -> Column:
    column = with_zeros(dataset.column(name), options)
    require_readable(dataset, column)
    if column.missing == len(dataset):
        raise FitError(f'"{name}" has no values; fill it in, or leave it out of the model.')
    return as_months(as_dates(column)) if needs_dates else column


def _leave_out(
    dataset: Dataset,
    used: Bools,
    columns: Mapping[str, Column],
    factors: list[Factor],
    options: Options,
) -> list[Finding]:
    """Clear `used` for the complete rows that still cannot be used, and say why."""
    findings = []

    def drop(
        unwanted: Bools, code: str, severity: Severity, why: str, column: Column | None
    ) -> None:
        if len(positions := np.flatnonzero(unwanted & used)):
            used[positions] = False
            rows = dataset.row_numbers[positions]
            cells = dataset.cells(column, positions) if column else dataset.whole_rows(rows)
            verb = "is" if len(rows) == 1 else "are"
            message = f"{why}, so {row_listing(rows.tolist())} {verb} left out."
            findings.append(Finding(code, severity, message, cells))

    if options.exclude:
        area = dataset.origin.table_area
        if area and (stray := [r for r in options.exclude if not area.top <= r <= area.bottom]):
            raise ModelError(
                f"The option exclude names {row_listing(stray)}, outside the table in {area}; "
                "give row numbers as the sheet shows them."
            )
        excluded = np.isin(dataset.row_numbers, options.exclude)
        drop(excluded, "excluded", Severity.NOTE, "You asked for it", None)
    if weights := columns.get(options.weights):
        if len(negative := np.flatnonzero(used & (weights.values < 0))):
            cell = dataset.address(weights, negative[0])
            raise FitError(
                f'"{weights.name}" has a negative weight in {cell}; weights must be 0 or more.'
            )
        drop(weights.values == 0, "zero_weight", Severity.NOTE, "A weight is 0", weights)
    for factor in filter(has_domain, factors):
        column = columns[factor.column]
        if factor.function == "trend" and factor.power < 0:
            raise ModelError(f"{factor} is undefined on the first date; use a positive power.")
        undefined = ~np.isfinite(transformed(factor, column.values))
        why = f'{factor.label} is undefined for some values of "{column.name}"'
        drop(undefined, "outside_domain", Severity.WARNING, why, column)
    return findings


def advice_on_blanks(columns: Iterable[Column]) -> str:
    """A sentence, after a space, on the column whose gaps cost most rows; or nothing."""
    worst = max(columns, key=lambda column: column.missing)
    if not worst.missing:
        return ""
    is_blank = worst.kind is Kind.NUMBER and any(p.trouble in MEANS_ZERO for p in worst.problems)
    zero = f" If a blank means 0, give the option zero={quote(worst.name)}." * is_blank
    return (
        f' "{worst.name}" has no usable value in {count(worst.missing, "row")}; fill it in, or '
        f"leave it out of the model.{zero}"
    )
