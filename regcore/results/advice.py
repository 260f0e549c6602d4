"""Findings that doubt the model, each with a change that would answer the doubt."""

from collections.abc import Iterator

import numpy as np

from regcore.arrays import Ints
from regcore.data.dataset import Kind
from regcore.design.choices import with_baselines
from regcore.findings import Finding, Remedy, Severity
from regcore.methods import can_replace
from regcore.results.family_advice import family_advice, is_skewed, multiplying
from regcore.results.time_findings import letting_it_drift, serial_correlation
from regcore.stats import checks
from regcore.stats.collinearity import collinear_groups
from regcore.stats.effects import combination
from regcore.stats.inference import term_test
from regcore.stats.marketing_prediction import marketing_of
from regcore.stats.model import Model
from regcore.stats.runs import errors_drift, recurs_each_year
from regcore.stats.unusual_rows import far_drivers, outliers, swaying_rows
from regcore.terms.factors import Term
from regcore.validation.missing_terms import MissingTerm, missing_terms
from regcore.wording import about, listing, percent, row_listing

_MOST_ROWS_NAMED = 50


def advice(model: Model) -> Iterator[Finding]:
    """In order of how much each could change the conclusion."""
    # Without its exposure, a model lacks whatever goes with the size of a row.
    lacks_exposure = any(f.code == "exposure_unused" for f in model.once(family_advice))
    found = [] if lacks_exposure else model.once(missing_terms)
    # A few wild rows can pass for a missing term, so they come first.
    yield from _far_drivers(model)
    yield from (finding for finding in _rows(model) if finding.code == "influential_rows")
    yield from (_missing(model, missing) for missing in found)
    yield from (runs := list(serial_correlation(model)))
    yield from (finding for finding in _rows(model) if finding.code != "influential_rows")
    yield from _collinearity(model)
    yield from _overfitting(model)
    # Drift passes for a curve, which would then run away in the forecast.
    is_explained = any(missing.kind != "column" for missing in found) or (
        runs and model.once(errors_drift)
    )
    if model.once(checks.curvature).fails and not is_explained:
        message = (
            "The residuals curve against the fitted values, so the model is off at its ends; "
            "the drivers may multiply, or a square or a product may be missing."
        )
        yield Finding("curvature", Severity.WARNING, message, remedy=model.once(multiplying))
    yield from _error_pattern(model)


def _switching(model: Model, key: str, label: str) -> Remedy | None:
    """To another method, if that is for the same kind of outcome."""
    return (
        Remedy(label, options=f"method={key}")
        if can_replace(key, model.design.spec.method)
        else None
    )


def _adding(model: Model, terms: tuple[Term, ...]) -> Remedy:
    design, label = model.design, f"Add {listing([term.label for term in terms])}"
    new = {name for term in terms for name in term.columns} - set(design.spec.drivers)
    return Remedy(label, with_baselines(design.spec.adding(terms), design.dataset, new).model_text)


def _missing(model: Model, missing: MissingTerm) -> Finding:
    design, terms = model.design, missing.terms
    names, outcome = listing([term.label for term in terms]), design.response.name
    gain = f"{percent(missing.gain.share)} of what is now unexplained"
    if not model.fit.family.is_normal:
        gain = "clearly more"
    columns = [factor.header or factor.base.label for factor in terms[0].factors]
    column = design.dataset.column((terms[0].columns or design.spec.outcome_columns)[0])
    cells = design.dataset.whole_column(column)
    code, severity = f"missing_{missing.kind}", Severity.WARNING
    if shift := missing.shift:
        code = "conclusion_changes"
        message = (
            f"The effect of {shift.label} seems to be {about(shift.before)}, but becomes "
            f"{about(shift.after)} with {names} in the model, so it mixes in the effect of "
            f'"{columns[0]}".'
        )
        if column.kind is not Kind.DATE:
            message += " Add that column, unless it is a result of the drivers or of the outcome."
    elif missing.kind == "square":
        message = (
            f"{outcome} does not follow {columns[0]} in a straight line: {names} explains {gain}."
        )
    elif missing.kind == "product":
        message = f"The effect of {columns[0]} depends on {columns[-1]}: {names} explains {gain}."
    else:
        message = f"The model lacks {names}, which would explain {gain}."
        # The estimates stand, and leaving out a number is usually a choice.
        severity = Severity.WARNING if missing.is_grouping else Severity.NOTE
    return Finding(code, severity, message, cells, _adding(model, terms))


def _leaving_out(rows: Ints) -> Remedy:
    named = rows[:_MOST_ROWS_NAMED].tolist()
    return Remedy(f"Leave out {row_listing(named)}", options=f"exclude={str(named)[1:-1]}")


def _far_drivers(model: Model) -> Iterator[Finding]:
    design = model.design
    for name, positions in far_drivers(model).items():
        column, rows = design.columns[name], design.row_numbers[positions]
        message = (
            f'"{name}" is far from all its other values in {row_listing(rows.tolist())} '
            f"({column.label(design.inputs[name][positions[0]])}), which all but sets its effect. "
            "Check for a typing mistake, or a code for a missing value."
        )
        cells = design.dataset.cells(column, design.positions[positions])
        yield Finding("extreme_values", Severity.WARNING, message, cells, _leaving_out(rows))


def far_spend(model: Model) -> Iterator[Finding]:
    design = model.design
    for name, channel in marketing_of(model).channels.items():
        if len(far := np.flatnonzero(channel.spending.is_far)):
            rows = design.row_numbers[far]
            message = (
                f'"{name}" is far above all its other values in {row_listing(rows.tolist())}, so '
                "the returns do not go by what followed. Check for a typing mistake."
            )
            cells = design.dataset.cells(design.columns[name], design.positions[far])
            yield Finding("extreme_values", Severity.WARNING, message, cells, _leaving_out(rows))


def _rows(model: Model) -> Iterator[Finding]:
    design = model.design

    def finding(code: str, severity: Severity, positions: Ints, text: str, fix: bool) -> Finding:
        rows = design.row_numbers[positions]
        robust = _switching(model, "robust", "Use robust regression")
        remedy: Remedy | None = robust if robust and len(rows) > 3 else _leaving_out(rows)
        message = f"Look at {row_listing(rows.tolist())}: {text}"
        is_line = model.fit.family.is_normal and not model.once(family_advice)
        if not design.response.event and (model.once(is_skewed) or not is_line):
            message += " Large amounts that are real belong in the total."
            remedy = model.once(multiplying)
        cells = design.dataset.whole_rows(np.sort(rows))
        return Finding(code, severity, message, cells, remedy if fix else None)

    is_swayed, far = model.once(checks.influential).fails, model.once(outliers)
    swaying = model.once(swaying_rows) if is_swayed else far[:0]
    if len(peaks := recurs_each_year(model, np.union1d(swaying, far))):
        swaying, far = (each[~np.isin(each, peaks)] for each in (swaying, far))
        rows = design.row_numbers[peaks]
        message = (
            f"The model misses a season that comes back each year ({row_listing(rows.tolist())})."
        )
        cells, remedy = design.dataset.whole_rows(rows), letting_it_drift(model)
        yield Finding("seasonal_peak", Severity.WARNING, message, cells, remedy)
    if len(swaying):
        who = "it" if len(swaying) == 1 else "each"
        text = f"{who} alone shifts the estimates noticeably. Check for a typing mistake."
        yield finding("influential_rows", Severity.WARNING, swaying, text, fix=True)
    if len(far := far[~np.isin(far, swaying)]):
        if model.fit.resists_outliers:
            text = (
                "the outcome is far from the fit there, so the robust fit gives it little weight."
            )
            yield finding("outliers", Severity.NOTE, far, text, fix=False)
        else:
            text = "the outcome is much further from the fit than in the other rows."
            yield finding("outliers", Severity.WARNING, far, text, fix=True)


def _collinearity(model: Model) -> Iterator[Finding]:
    design = model.design
    # The returns' ranges allow for channels that move together, and payback names them.
    if model.fit.carries_over or not (
        model.fit.sigma > 0 and model.once(checks.collinearity).fails
    ):
        return
    for terms, inflation, moves in model.once(collinear_groups)[1]:
        indices = [design.encoding.positions[term][0] for term in terms]
        message = (
            f"{listing([term.label for term in terms])} move together (VIF {about(inflation)}), so "
            "their separate effects are uncertain."
        )
        joint = combination(model, dict(zip(indices, moves, strict=True)))
        stand_alone = all(
            other in terms or set(other.inputs).isdisjoint(term.inputs)
            for term in terms
            for other in design.terms
        )
        if stand_alone and np.isfinite(joint).all():
            scale = model.fit.family.linear_name
            outcome = f"the {scale}" if scale else design.response.label
            message += (
                f" Jointly, when {terms[0].label} rises by 1 and the rest move with it as usual, "
                f"{outcome} changes by {about(joint.estimate)} ({about(joint.low)} to "
                f"{about(joint.high)})."
            )
        elif not np.isnan(p_value := term_test(model, *terms).p_value):
            message += (
                f" Jointly they {'clearly matter' if p_value < 0.05 else 'show no clear effect'}."
            )
        columns = (design.columns[term.inputs[0].name] for term in terms)
        cells = tuple(cell for column in columns for cell in design.dataset.whole_column(column))
        remedy = _switching(model, "ridge", "Use ridge")
        yield Finding("collinearity", Severity.WARNING, message, cells, remedy)


def _overfitting(model: Model) -> Iterator[Finding]:
    coefficients, y = model.solution.rank, model.design.y
    if model.fit.family.has_event:
        ones = float(np.sum(model.fit.weights * y))
        rarer = min(ones, model.solution.factorisation.total_weight - ones)
        if rarer < 5 * ((coefficients := model.solution.parameters) - 1):
            message = (
                f"The rarer outcome occurs only {about(rarer)} times, which is little for "
                f"{coefficients:,} coefficients; the effects are likely to be exaggerated."
            )
            yield Finding("few_rows", Severity.WARNING, message)
    elif model.fit.sigma > 0 and model.rows < 3 * coefficients:
        message = (
            f"{model.rows} rows are few for {coefficients} coefficients, so the fit looks better "
            "than it will predict."
        )
        yield Finding(
            "few_rows", Severity.WARNING, message, remedy=_switching(model, "ridge", "Use ridge")
        )


def _error_pattern(model: Model) -> Iterator[Finding]:
    """Patterns that leave the estimates standing, but make their intervals wrong."""
    design, has_choice = model.design, model.design.options.applies("se")
    if design.response.event:
        return  # the advice to use logistic regression covers the rest
    if model.once(checks.spread).fails:
        message = "The errors are larger for some rows than for others, so "
        if has_choice and model.covariance.is_classic:
            remedy: Remedy | None = Remedy("Use robust standard errors", options="se=hc3")
            message += "the p-values and intervals may be off."
            yield Finding("unequal_spread", Severity.WARNING, message, remedy=remedy)
        else:
            message += "the interval for a single forecast is right only on average."
            yield Finding("unequal_spread", Severity.NOTE, message, remedy=model.once(multiplying))
    if model.once(checks.normality).fails:
        message = (
            "The errors are lopsided or have long tails. The estimates hold, but the interval for "
            "a single forecast is rough."
        )
        remedy = model.once(multiplying) if np.mean(model.fit.residuals < 0) > 0.53 else None
        yield Finding("not_normal", Severity.NOTE, message, remedy=remedy)
