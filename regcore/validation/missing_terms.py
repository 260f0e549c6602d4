"""Tries the terms that a model might be missing, and sees whether its conclusions survive."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.dataset import Column, Kind
from regcore.design.build import widened
from regcore.errors import RegcoreError
from regcore.solvers.factorisation import factorise
from regcore.solvers.least_squares import least_squares
from regcore.solvers.matrix import Matrix
from regcore.stats.checks import MOST_GROUPS, unused_columns
from regcore.stats.model import Model, fit_model
from regcore.stats.score_tests import Gain, gain_from_terms
from regcore.stats.unusual_rows import MATERIAL_SHARE, STRONG_EVIDENCE, why_residuals_tell_nothing
from regcore.terms.calendar import MONTH, TREND, WEEKDAY
from regcore.terms.factors import Factor, Term
from regcore.terms.function import Shape

_SAMPLE_ROWS = 10_000  # enough to find anything that is large enough to matter
_MOST_COLUMNS, _MOST_SQUARES, _MOST_IN_PRODUCTS = 20, 10, 5
_MOST_REFITS = 3
_WORK = 5e9  # arithmetic operations for all the trials together


@dataclass(frozen=True)
class Shift:
    """A coefficient that the missing terms would change."""

    label: str
    before: float
    after: float


@dataclass(frozen=True)
class MissingTerm:
    kind: str  # column, square or product
    terms: tuple[Term, ...]
    is_grouping: bool = False  # dates or categories, not a plain number
    gain: Gain = field(default_factory=Gain)
    shift: Shift | None = None


def missing_terms(model: Model) -> list[MissingTerm]:
    """The few most telling, those that change a conclusion first."""
    if why_residuals_tell_nothing(model):
        return []
    size = max(_SAMPLE_ROWS, 10 * len(model.design.labels))
    rows, groups = None, model.design.matrix.groups
    if model.rows > size:
        random = np.random.default_rng(0)
        rows = np.sort(random.choice(model.rows, size, replace=False))
        if groups is not None:  # whole ones, since a row alone in its group tells nothing
            is_chosen = random.random(model.design.matrix.group_count) < size / model.rows
            rows = np.flatnonzero(is_chosen[groups])
    affordable = max(3, int(_WORK / (min(size, model.rows) * len(model.design.labels) ** 2)))
    candidates = list(islice(_candidates(model), affordable))
    tried = [_tried(model, candidate, rows) for candidate in candidates]
    telling = [
        missing
        for missing in sorted(tried, key=lambda missing: -np.nan_to_num(missing.gain.share))
        if missing.gain.p_value * len(tried) < 2 * STRONG_EVIDENCE
        and missing.gain.share > MATERIAL_SHARE / (1 if model.fit.family.is_normal else 4)
    ]
    columns = [missing for missing in telling if missing.kind == "column"]
    if not all(missing.is_grouping for missing in columns):
        totals = _totals_of_drivers(model, rows)
        columns = [missing for missing in columns if missing.terms[0].columns[0] not in totals]
    columns.sort(key=lambda missing: not missing.is_grouping)
    found = [replace(missing, shift=_shift(model, missing)) for missing in columns[:_MOST_REFITS]]
    # One bend shows in many squares and products, so only the best of them is reported.
    found += [missing for missing in telling if missing.kind != "column"][:1]
    return sorted(found, key=lambda missing: missing.shift is None)


def _tried(model: Model, candidate: MissingTerm, rows: Ints | None) -> MissingTerm:
    try:
        gain = gain_from_terms(model, candidate.terms, rows)
        if len(candidate.terms) > 1 and gain.p_value < STRONG_EVIDENCE:
            # Of several calendar terms, keep those that earn their place beside the others.
            needed = tuple(
                term
                for term in candidate.terms
                if _earns_place(model, term, candidate.terms, gain, rows)
            )
            if needed and needed != candidate.terms:
                return replace(candidate, terms=needed, gain=gain_from_terms(model, needed, rows))
    except RegcoreError:  # past a limit, so no remedy either
        return candidate
    return replace(candidate, gain=gain)


def _earns_place(
    model: Model, term: Term, terms: tuple[Term, ...], gain: Gain, rows: Ints | None
) -> bool:
    without = gain_from_terms(model, [other for other in terms if other != term], rows)
    return not gain.p_value_beyond(without) > 0.01


def _candidates(model: Model) -> Iterator[MissingTerm]:
    design = model.design
    own = (design.columns[each.name] for each in design.spec.inputs if not each.needs_time)
    dated = [column for column in own if column.kind is Kind.DATE]
    unused = sorted(model.once(unused_columns), key=lambda column: column.kind is Kind.NUMBER)
    for column in [*dated, *unused[:_MOST_COLUMNS]]:
        if column.kind is Kind.DATE:
            if terms := _calendar_terms(model, column):
                yield MissingTerm("column", terms, is_grouping=True)
        elif len(column.levels) <= MOST_GROUPS:
            yield MissingTerm(
                "column", (Term.of(Factor.of(column.name)),), column.kind is not Kind.NUMBER
            )

    variables, positions = design.encoding.variables, design.encoding.positions
    present, factors = {term.key for term in design.terms}, _main_effects(model)
    for factor in [f for f in factors if variables[f].rule.shape.is_smooth][:_MOST_SQUARES]:
        # A curve in time fits the past, and then runs away.
        if (square := Term.of(factor, factor)).key not in present and not design.tells_time(square):
            yield MissingTerm("square", (square,))
    for pair in combinations(factors[:_MOST_IN_PRODUCTS], 2):
        widths = [len(positions[Term.of(factor)]) for factor in pair]
        is_new = Term(pair).key not in present and set(pair[0].inputs).isdisjoint(pair[1].inputs)
        if is_new and widths[0] * widths[1] <= 12:
            yield MissingTerm("product", (Term(pair),))


def _totals_of_drivers(model: Model, rows: Ints | None) -> set[str]:
    """Unused columns that add up a driver and others: with the total fixed, no part can rise."""
    design = model.design
    drivers = [design.columns[n] for n in design.dials if design.columns[n].kind is Kind.NUMBER]
    unused = [c for c in model.once(unused_columns) if c.kind is Kind.NUMBER][:_MOST_COLUMNS]
    positions = design.positions if rows is None else design.positions[rows]
    values = np.array([column.values[positions] for column in (*drivers, *unused)])
    values = values[:, ~np.isnan(values).any(axis=0)]
    if values.shape[1] <= 2 * len(values):
        return set()
    factorisation = factorise(Matrix.of(*values), values[0], None, intercept=True)
    lengths, totals = factorisation.lengths[:-1], set()
    for combination in factorisation.independent.null.values():
        sizes = combination[1:] * lengths
        signs = np.sign(sizes) * (np.abs(sizes) > 1e-7 * np.abs(sizes).max())
        total, parts = sorted((np.flatnonzero(signs == sign) for sign in (1, -1)), key=len)
        if len(total) == 1 < len(parts) and parts[0] < len(drivers) <= total[0]:
            totals.add(unused[total[0] - len(drivers)].name)
    return totals


def _calendar_terms(model: Model, column: Column) -> tuple[Term, ...]:
    design = model.design
    days = np.unique(np.floor(column.values[design.positions]))
    days = days[~np.isnan(days)]
    if len(days) < 3:
        return ()
    present = {Term.of(factor.base) for factor in design.encoding.variables}
    variables = design.encoding.variables.values()
    has_season = any(
        v.rule.shape is Shape.CYCLE and column.name in v.input_names for v in variables
    )
    functions = [MONTH, TREND] if days[-1] - days[0] > 400 and not has_season else [TREND]
    if any(
        _keeps_step(design.inputs[name], column.values[design.positions])
        for name in filter(design.is_measured, design.dials)
    ):
        functions.remove(TREND)
    if len(days) >= 21 and np.median(np.diff(days)) < 7:
        functions.append(WEEKDAY)
    terms = (Term.of(Factor.of(column.name, function)) for function in functions)
    return tuple(term for term in terms if term not in present)


def _keeps_step(values: Floats, days: Floats) -> bool:
    """As a month's number does with its date."""
    some = np.flatnonzero(~np.isnan(days))[:: len(days) // 1_000 | 1]
    first, second = (each[some] - each[some].mean() for each in (values, days))
    return bool(abs(first @ second) > 0.9999 * np.hypot.reduce(first) * np.hypot.reduce(second))


def _main_effects(model: Model) -> list[Factor]:
    """The model text's factors that are terms by themselves, the strongest first."""
    sizes = np.abs(np.nan_to_num(model.solution.coefficients * model.deviations))
    written = model.design.spec.terms or ()
    terms = [t for t in written if len(t.factors) == 1 and t.factors[0].power == 1]
    terms = [term for term in terms if model.design.encoding.positions[term]]
    terms.sort(key=lambda term: -sizes[model.design.encoding.positions[term]].max())
    return [term.factors[0] for term in terms]


def _shift(model: Model, missing: MissingTerm) -> Shift | None:
    """The clear effect that moves most: by a third or more, and beyond its own margin of error."""
    design = model.design
    if not np.isfinite(model.std_errors).any():
        return None
    try:
        wider = fit_model(widened(design, missing.terms))
    except RegcoreError:  # too few rows for it, say
        return None
    # A coefficient that shares its column with a power or a product means little by itself.
    uses = Counter(each for term in wider.design.terms for each in term.inputs)
    alone = [
        t for t in design.terms if len(t.factors) == 1 and all(uses[each] == 1 for each in t.inputs)
    ]
    # What the model would give on the same rows and, for log-odds, on the same scale.
    matrix = design.matrix.take(np.flatnonzero(wider.design.used[design.used]))
    intercept = design.options.intercept
    projection = factorise(
        matrix, wider.fit.linear_predictor, wider.design.sizes, intercept=intercept
    )
    alike = least_squares(projection).coefficients
    position = {label: index for index, label in enumerate(wider.design.labels)}
    shifts = {}
    for index in (index for term in alone for index in design.encoding.positions[term]):
        if (other := position.get(design.labels[index])) is None:
            continue
        before, error = model.solution.coefficients[index], model.std_errors[index]
        after = wider.solution.coefficients[other]
        moved = np.minimum(abs(after - before), abs(after - alike[index]))
        is_clear = abs(before) > 2 * error or abs(after) > 2 * wider.std_errors[other]
        if is_clear and moved > abs(before) / 3 and moved > 2 * error > 0:
            shifts[Shift(design.labels[index], float(before), float(after))] = moved / error
    return max(shifts, key=lambda shift: shifts[shift], default=None)
