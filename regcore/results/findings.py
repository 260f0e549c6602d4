"""Gathers and ranks the findings. Those here are facts about the data and the fit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from regcore.data.audit import audit
from regcore.design.build import advice_on_blanks
from regcore.design.design import Design
from regcore.design.own_cases import waiting_cases
from regcore.findings import Finding, Remedy, Severity
from regcore.results.advice import advice, far_spend
from regcore.results.family_advice import family_advice
from regcore.results.reasons import why_no_estimate, why_no_tests
from regcore.results.suspicions import suspicions
from regcore.results.table import Field, Shows, Table
from regcore.results.time_findings import about_the_periods, unfinished_period
from regcore.stats.aliasing import partners
from regcore.stats.inference import is_evident
from regcore.stats.model import Model
from regcore.stats.tariff import tariff_of
from regcore.wording import count, listing, row_listing

_FIELDS = (
    Field("code", "Code", Shows.TEXT, "A fixed name for this kind of finding."),
    Field("severity", "Severity", Shows.TEXT, "A warning may change the answer; a note does not."),
    Field("cells", "Cells", Shows.CELLS, "Where to look on the sheet."),
    Field("message", "Finding", Shows.TEXT, "What was found."),
    Field("remedy", "Remedy", Shows.TEXT, "Model text or options that deal with it."),
)
_MOST_REDUNDANT = 5  # named one by one
_FEWEST_CLUSTERS = 15


def all_findings(model: Model) -> tuple[Finding, ...]:
    """Warnings first; among equals, those that bear most on the conclusion."""
    design = model.design
    # A group's rows were read with the whole table's, which has the findings about that.
    about_data = [] if design.options.has_groups else list(about_the_data(design))
    # Rows that are not data would be the cause of any other warning.
    causes = [finding for finding in about_data if finding.severity is Severity.WARNING]
    notes = [finding for finding in about_data if finding.severity is Severity.NOTE]
    return in_order(design, [*causes, *_about_the_fit(model), *advice(model), *notes])


def in_order(design: Design, found: Iterable[Finding]) -> tuple[Finding, ...]:
    """The most serious first, with their cells as the user finds them."""
    if (origin := design.dataset.origin).rearranged:
        found = [replace(f, cells=origin.at_home(f.cells), cells_in_table=f.cells) for f in found]
    return tuple(sorted(found, key=lambda finding: list(Severity).index(finding.severity)))


def findings_table(model: Model) -> Table:
    return tabulate(model.once(all_findings))


def tabulate(findings: Iterable[Finding]) -> Table:
    rows = [(f.code, f.severity.value, f.cells, f.message, str(f.remedy or "")) for f in findings]
    return Table.of_rows("findings", "Findings", _FIELDS, rows)


def about_the_data(design: Design) -> Iterator[Finding]:
    dataset, spec = design.dataset, design.spec
    future = waiting_cases(design).row_numbers
    # Rows that wait for their outcome are not lost.
    lost = len(dataset) - len(design.y) - len(future) - len(design.options.exclude)
    if lost > len(dataset) / 4:
        message = (
            f"{lost:,} of {count(len(dataset), 'row')} cannot be used, so the fit may not speak "
            f"for the whole table.{advice_on_blanks(design.frame)}"
        )
        yield Finding("many_rows_left_out", Severity.WARNING, message)
    yield from dataset.findings
    yield from suspicions(design)
    for name in dict.fromkeys([*spec.outcome_columns, *spec.drivers, *spec.row_columns]):
        yield from audit(dataset, dataset.column(name), spec.options.zero, spec.kept_blank)
    yield from design.findings
    yield from about_the_periods(design)
    if len(future) and not design.options.ahead:
        message = f"Rows with drivers but no outcome are forecast ({row_listing(future.tolist())})."
        yield Finding("rows_to_forecast", Severity.NOTE, message, dataset.whole_rows(future))
    message = f"Read {dataset.origin}; {design.rows_used} used."
    area = None if dataset.origin.rearranged else dataset.origin.area
    yield Finding("cells_read", Severity.NOTE, message, (str(area),) if area else ())


def _about_the_fit(model: Model) -> Iterator[Finding]:
    design, fit = model.design, model.fit
    if not model.solution.converged:
        message = "The fit did not converge, so its numbers may be off; try fewer drivers."
        yield Finding("not_converged", Severity.WARNING, message)
    if fit.has_covariance and (reason := why_no_tests(model)):
        code = "no_residual_df" if not fit.df_residual else "perfect_fit"
        finding = Finding("no_std_errors" if fit.sigma > 0 else code, Severity.WARNING, reason)
        yield _without_its_parts(model, finding) if finding.code == "perfect_fit" else finding
    yield from _aliased(model)
    if model.solution.is_separated:
        yield _separation(model)
    yield from unfinished_period(design, fit.unfinished)
    yield from far_spend(model) if fit.carries_over else ()
    yield from model.once(family_advice)
    yield from (Finding(code, Severity.NOTE, text) for code, text in fit.findings.items())
    if 0 < (clusters := model.covariance.clusters) < _FEWEST_CLUSTERS:
        message = f"With only {clusters} clusters, clustered standard errors are often too small."
        yield Finding("few_clusters", Severity.WARNING, message)
    if fit.sigma > 0 and fit.fits_itself.any():
        rows = design.row_numbers[fit.fits_itself]
        message = (
            f"A coefficient rests on one row alone ({row_listing(rows.tolist())}; leverage 1), as "
            "with a category that occurs once, so a mistake there would not show."
        )
        yield Finding("leverage_one", Severity.NOTE, message, design.dataset.whole_rows(rows))


def _without_its_parts(model: Model, finding: Finding) -> Finding:
    """Where a few drivers make up the outcome, what the user wants is the model without them."""
    terms = model.design.spec.terms or ()
    parts = [term for term in terms if is_evident(model, term)]
    if not 0 < len(parts) < len(terms):
        return finding
    names = listing([term.label for term in parts])
    rest = replace(model.design.spec, terms=tuple(term for term in terms if term not in parts))
    message = f"{finding.message} It follows from {names} alone."
    return replace(finding, message=message, remedy=Remedy(f"Remove {names}", rest.model_text))


def _separation(model: Model) -> Finding:
    design, fit = model.design, model.fit
    is_certain, levels = fit.is_certain, list[str]()
    unnamed = is_certain.copy()
    for rating in sorted(model.once(tariff_of).ratings, key=lambda rating: len(rating.levels)):
        lines = rating.lines(design.inputs)
        is_whole = np.bincount(lines, ~is_certain) == 0
        found = np.flatnonzero(is_whole & (np.bincount(lines, unnamed) > 0) & (not rating.counts))
        levels += [f"{rating.name}: {rating.labels[line]}" for line in found]
        unnamed[np.isin(lines, found)] = False
    rows = design.row_numbers[is_certain]
    where = listing(levels) or row_listing(rows.tolist())
    lacking = listing([design.labels[index] for index in model.solution.unbounded]) or "them"
    message = (
        f"The outcome never varies within {where}, so the odds for {lacking} have no estimate"
        if fit.family.has_event
        else f"{design.response.name} is always 0 within {where}, so such rows get no rate"
    )
    message += (
        ". The other estimates come from the other rows. Merge rare levels, or remove the driver."
    )
    return Finding("separation", Severity.WARNING, message, design.dataset.whole_rows(rows))


def _aliased(model: Model) -> Iterator[Finding]:
    design, lacking = model.design, np.isnan(model.solution.coefficients)
    lacking[list(model.solution.unbounded)] = False
    indices, written = np.flatnonzero(lacking).tolist(), design.spec.terms or ()
    for index in indices[:_MOST_REDUNDANT]:
        message = f'"{design.labels[index]}" gets no estimate. {why_no_estimate(model, index)}'
        others, signs = partners(model, index)
        # Of a total and its parts, it is the total that should go, wherever it stands.
        is_part = len(others) > 1 and np.count_nonzero(signs > 0) == 1
        spare = int(others[signs.argmax()]) if is_part else index
        term = design.encoding.coefficients[spare].term
        rest_of_model = tuple(other for other in written if other != term)
        remedy = None
        if (
            term in written
            and rest_of_model
            and all(lacking[i] or i == spare for i in design.encoding.positions[term])
        ):
            model_text = replace(design.spec, terms=rest_of_model).model_text
            remedy = Remedy(f"Remove {term.label}", model_text)
            if is_part:
                message += f" The others' estimates mislead until {term.label} is removed."
        cells = design.dataset.whole_column(design.columns[term.inputs[0].name])
        yield Finding("redundant", Severity.WARNING, message, cells, remedy)
    if rest := [design.labels[index] for index in indices[_MOST_REDUNDANT:]]:
        message = f"For the same kind of reason, these get no estimate either: {listing(rest)}."
        yield Finding("redundant", Severity.WARNING, message)
