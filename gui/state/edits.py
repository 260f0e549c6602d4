"""What each control does to the model."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import reduce

import numpy as np

from regcore import limits
from regcore.arrays import Ints
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.choices import with_baselines, with_rarer_event
from regcore.design.option_values import StandardErrors
from regcore.design.options import Options
from regcore.design.response import is_yes_no
from regcore.design.spec import ModelSpec
from regcore.terms.calendar import TREND
from regcore.terms.categories import CATEGORY, baseline_of
from regcore.terms.expression import Call, Literal, Name, written
from regcore.terms.factors import Factor, Term
from regcore.terms.operators import OPERATORS

_MOST_LEFT_OUT = 10_000  # each is written out in the options text
_WEIGHING = ("weights", "exposure", "where", "by", "window")  # which decide the commonest level


def with_options(spec: ModelSpec, **changes: object) -> ModelSpec:
    return replace(spec, options=spec.options.updated(changes))


def with_option(spec: ModelSpec, key: str, value: object) -> ModelSpec:
    """A column that divides the rows into groups, or is their exposure, stops being a driver."""
    changed = with_options(spec, **{key: value})
    old, new = ({*each.options.by, each.options.exposure} for each in (spec, changed))
    return reduce(without_column, new - old, changed) if spec.terms else changed


def completed(old: ModelSpec, new: ModelSpec, dataset: Dataset) -> ModelSpec:
    """With the event and the baselines that a change by mouse leaves to Regcore."""
    if (new.outcome, new.options.method) != (old.outcome, old.options.method):
        new = with_rarer_event(new, dataset)
    if all(getattr(new.options, key) == getattr(old.options, key) for key in _WEIGHING):
        return with_baselines(new, dataset, set(new.drivers) - set(old.drivers))

    def bare(factor: Factor) -> Factor:
        return Factor.of(factor.header, CATEGORY) if baseline_of(factor) else factor

    chosen = with_baselines(old.with_factors(bare), dataset, old.drivers)
    own = {factor for term in chosen.terms or () for factor in term.factors}
    return with_baselines(
        new.with_factors(lambda f: bare(f) if f in own else f), dataset, new.drivers
    )


def condition(column: Column, level: str) -> str:
    return written(Call(OPERATORS["="], (Name(column.name), Literal(level))))[1:-1]


def with_only(spec: ModelSpec, column: Column, level: str) -> ModelSpec:
    """The rows that have one level; or, with none, all the rows."""
    if not level:
        return with_options(spec, where="")
    return with_options(without_column(spec, column.name), where=condition(column, level))


def with_outcome(spec: ModelSpec, column: Column) -> ModelSpec:
    """The column gives up any other role, and a method that cannot fit it gives way."""
    spec = without_column(spec, column.name) if spec.terms else spec
    options = spec.options
    freed = {key: "" for key in ("weights", "exposure") if getattr(options, key) == column.name}
    options = replace(options.updated(freed), event="")
    if options.se.cluster == column.name:
        options = replace(options, se=StandardErrors())
    options = replace(options, by=tuple(name for name in options.by if name != column.name))
    is_two_way = is_yes_no(column) or len(column.levels) == 2
    if is_two_way and options.method == Options.method:
        options = options.updated({"method": "logistic"})
    elif spec.method.family.has_event and not is_two_way and not _is_zero_one(column):
        options = options.updated({"method": Options.method})
    return replace(spec, outcome=Factor.of(column.name), options=options)


def with_outcome_form(spec: ModelSpec, form: Factor) -> ModelSpec:
    return replace(spec, outcome=form)


def _is_form(factor: Factor, header: str) -> bool:
    """Whether it is the column itself, or stands in its place as its logarithm does."""
    function = factor.function
    stands_in = function is None or bool(
        function.undo or (function.menu and function.menu.replaces)
    )
    return factor.header == header and stands_in


def takes_powers(factor: Factor) -> bool:
    """A form that cannot be undone is one of categories."""
    return factor.function is None or factor.function.undo is not None


def plain_factor(spec: ModelSpec, column: Column) -> Factor:
    """The column as the model already treats it, so that a product agrees with its parts."""
    is_dated = column.kind is Kind.DATE
    alone = [t.factors[0] for t in terms_using(spec, column.name) if len(t.factors) == 1]
    used = [factor for factor in alone if is_dated or _is_form(factor, column.name)]
    return used[0].base if used else Factor.of(column.name, TREND if is_dated else None)


def terms_using(spec: ModelSpec, name: str) -> list[Term]:
    return [term for term in spec.terms or () if name in term.columns]


def has_term(spec: ModelSpec, term: Term) -> bool:
    return any(term.key == present.key for present in spec.terms or ())


def with_terms(spec: ModelSpec, *terms: Term) -> ModelSpec:
    return spec.adding(term for term in terms if not has_term(spec, term))


def with_columns(spec: ModelSpec, columns: Iterable[Column]) -> ModelSpec:
    present = {*spec.outcome_columns, *spec.drivers, *spec.row_columns}
    new = [column for column in columns if column.name not in present]
    return spec.adding(Term.of(plain_factor(spec, column)) for column in new)


def with_product(spec: ModelSpec, first: Factor, second: Factor) -> ModelSpec:
    """With its parts: a product or a square without them is rarely what is meant."""
    parts = map(Term.of, dict.fromkeys([first, second]))
    return with_terms(spec, *parts, Term.of(first, second))


def without_terms(spec: ModelSpec, unwanted: Collection[Term]) -> ModelSpec:
    keys = {term.key for term in unwanted}
    kept = replace(spec, terms=tuple(term for term in spec.terms or () if term.key not in keys))
    # Options that name a driver would fail without it.
    spend, grid = (
        tuple(name for name in names if name in kept.drivers)
        for names in (spec.options.spend, spec.options.grid)
    )
    changes = {"grid": grid} | ({"spend": spend} if spec.options.spend else {})
    return with_options(kept, **changes)


def without_column(spec: ModelSpec, name: str) -> ModelSpec:
    return without_terms(spec, terms_using(spec, name))


def with_form(spec: ModelSpec, form: Factor) -> ModelSpec:
    """Use a column in another form, such as its logarithm or as categories, in every term."""

    def reformed(factor: Factor) -> Factor:
        if not _is_form(factor, form.header):
            return factor
        return replace(form, power=factor.power) if takes_powers(form) else form

    spec = spec.with_factors(reformed)
    is_present = any(factor.base == form for term in spec.terms or () for factor in term.factors)
    return spec if is_present else with_terms(spec, Term.of(form))


def with_rows(spec: ModelSpec, rows: Ints, *, left_out: bool) -> ModelSpec:
    before = np.array(spec.options.exclude, np.intp)
    if left_out:
        rows = rows[~np.isin(rows, before)]
        way_out = "choose fewer, or narrow the cells that are read"
        limits.check(len(before) + len(rows), _MOST_LEFT_OUT, "rows to leave out", way_out)
    after = (np.r_[before, rows] if left_out else before[~np.isin(before, rows)]).tolist()
    return replace(spec, options=replace(spec.options, exclude=tuple(sorted(after))))


def with_listed(spec: ModelSpec, option: str, name: str, is_listed: bool) -> ModelSpec:
    """Add a header to an option such as `spend`, or take it out."""
    others = [listed for listed in getattr(spec.options, option) if listed != name]
    return with_options(spec, **{option: [*others, name] if is_listed else others})


def as_share(text: str) -> str:
    """In a box that shows percentages, 40 means 40%."""
    return f"{text}%" if text.isdecimal() and float(text) > 1 else text


def _is_zero_one(column: Column) -> bool:
    return bool(np.isin(column.values[~np.isnan(column.values)], (0, 1)).all())
