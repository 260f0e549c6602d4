"""What every report says, in order: the answer first, and where it came from last."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from regcore.analysis import Analysis
from regcore.data.addresses import row_runs
from regcore.design.ahead import future_cases
from regcore.design.cases import Cases
from regcore.design.design import Design
from regcore.errors import ModelError
from regcore.findings import Finding, Severity
from regcore.reports.blocks import Block, Fact, Facts, Figure, Figures, Section, Sentences
from regcore.reports.views import (
    cross_tables,
    driver_shares,
    estimates,
    fit_figures,
    forecast_with_drivers,
    group_quality,
    only,
    series_charts,
    title_of,
    with_footnotes,
    without_blanks,
)
from regcore.results.charts.catalogue import answer_charts, check_chart, check_keys, forecast_chart
from regcore.results.charts.groups import group_charts
from regcore.results.fields import level_text
from regcore.results.findings import all_findings
from regcore.results.scale import scale_of
from regcore.results.table import Table
from regcore.stats.model import Model
from regcore.validation.errors import has_outcomes
from regcore.version import VERSION
from regcore.wording import about, count, listing

_MOST_WARNINGS_IN_FRONT = 3
_MOST_FINDINGS = 40
_MOST_ROW_RANGES = 60
_MOST_EFFECTS = 40  # drivers, each of which takes a pass over the rows
MOST_CALCULATORS = 20
MOST_LEVELS = 5_000  # of one category in a calculator


@dataclass(frozen=True, eq=False)
class Outline:
    analysis: Analysis
    title: str
    subtitle: str
    sections: tuple[Section, ...]


def outline_of(analysis: Analysis, cases: Cases | None = None) -> Outline:
    """`cases` are the rows to forecast; by default, the data's own that have no outcome yet."""
    design = analysis.design
    hidden = {"cells_read", "other_sheets"} | (set() if cases is None else {"rows_to_forecast"})
    cases = future_cases(design) if cases is None else cases
    total = analysis.predict_total(cases)
    contents = {
        "Answer": _answer(analysis, cases, total),
        "Tables": _tables(analysis),
        "Forecast": _forecast(analysis, cases, total),
        "Grid": _optional(analysis, "grid") if design.options.grid else (),
        "Estimates": _estimates(analysis),
        "Checks": _checks(analysis),
        "Source": _source(analysis, hidden),
    }
    sections = (Section(name, tuple(filter(None, blocks))) for name, blocks in contents.items())
    return Outline(
        analysis,
        title_of(design),
        f"{design.dataset.origin.source} · {design.rows_used} · {design.spec.method.name}",
        tuple(section for section in sections if section.blocks),
    )


def _tables(analysis: Analysis) -> Iterator[Block]:
    if analysis.spec.options.spend or analysis.spec.options.margin:
        yield from _optional(analysis, "payback")
    if not analysis.fits:
        yield from map(without_blanks, filter(len, analysis.answer_tables()))


def _optional(analysis: Analysis, key: str) -> Iterator[Block]:
    """A table that the options ask for, or else why it cannot be had."""
    try:
        table = analysis.table(key)
    except ModelError as reason:
        yield Sentences(key.capitalize(), (str(reason),), is_warning=True)
    else:
        yield from cross_tables(analysis, table) if key == "grid" else [with_footnotes(table)]


def _sentences(title: str, sentences: Iterable[str], *, warn: bool = False) -> Sentences | None:
    whole = tuple(sentences)
    return Sentences(title, whole, is_warning=warn) if whole else None


def _answer(analysis: Analysis, cases: Cases, total: Table) -> Iterator[Block | None]:
    if not analysis.fits and (figures := tuple(_figures(analysis, cases, total))):
        yield Figures(figures)
    warnings = [f.message for f in analysis.findings if f.severity is Severity.WARNING]
    if (more := len(warnings) - _MOST_WARNINGS_IN_FRONT) > 0:
        warnings[-more:] = [f"There is more under Checks: {count(more, 'further warning')}."]
    told = _about_groups(analysis) if analysis.fits else analysis.table("explanation")["sentence"]
    yield Sentences("In short", tuple(told))
    yield _sentences("Before you rely on this", warnings, warn=True)
    if analysis.fits:
        yield from group_charts(analysis.fits.groups, analysis.table("coefficients"))
    else:
        yield from answer_charts(analysis.model).values()


def _about_groups(analysis: Analysis) -> Iterator[str]:
    assert analysis.fits
    groups, options = analysis.fits.groups, analysis.spec.options
    runs = [f"run of {count(options.window, 'period')}"] if options.window else []
    yield (
        f"{analysis.spec.model_text} is fitted separately to each {listing([*options.by, *runs])}: "
        f"{count(len(groups), 'fit')} in all."
    )
    if options.window:
        yield "Forecasts come from the latest run."
    if len(groups.latest) > MOST_CALCULATORS and _fits_a_calculator(groups.design):
        yield (
            f"The Excel report has calculators for up to {MOST_CALCULATORS} groups, so there is "
            "none here; choose some groups with the option where."
        )


def _fits_a_calculator(design: Design) -> bool:
    return design.matrix.group_count <= MOST_LEVELS and not design.spec.method.drifts


def forecasting_models(analysis: Analysis) -> dict[str, Model]:
    """Those that get a calculator, by the words that tell each from the others."""
    models = _few_models(analysis) if analysis.fits else {"": analysis.model}
    return {name: model for name, model in models.items() if _fits_a_calculator(model.design)}


def _few_models(analysis: Analysis) -> dict[str, Model]:
    assert analysis.fits
    groups = analysis.fits.groups
    latest = groups.latest.tolist() if len(groups.latest) <= MOST_CALCULATORS else []
    return {
        f"{groups.heading} {groups.labels[group]}": model
        for group, model in analysis.fits.each(lambda _, model: model, latest)
        if isinstance(model, Model)
    }


def _figures(analysis: Analysis, cases: Cases, total: Table) -> Iterator[Figure]:
    yield from fit_figures(analysis)
    [sums] = total.records()
    # A lone row is most often one with a missing outcome, and a price list has no use for a total.
    rows = int(cases.totalled.sum())
    is_headline = rows > 1 and not analysis.design.options.grid
    if is_headline and sums["low"] is not None and sums["high"] is not None:
        label = f"{scale_of(analysis.design.response).total}, {rows:,} rows"
        level = level_text(analysis.spec.options)
        span = f"{level} interval {about(sums['low'])} to {about(sums['high'])}"
        yield Figure(label, sums["prediction"], about(sums["prediction"]), span)


def _forecast(analysis: Analysis, cases: Cases, total: Table) -> Iterator[Block | None]:
    if len(cases):
        forecast = analysis.predict(cases)
        if len(forecast) > 1:
            sums = without_blanks(only(total, lambda key: key != "note"))
            yield sums if sums.fields else Sentences(total.title, total.notes, is_warning=True)
        if analysis.fits:
            yield from series_charts(analysis, cases)
        elif not analysis.spec.options.ahead or has_outcomes(
            analysis.design, cases
        ):  # or it leads the answer
            yield forecast_chart(analysis.model, cases, forecast)
        yield forecast_with_drivers(analysis, cases, forecast)
    if scored := analysis.accuracy(cases):
        yield without_blanks(scored)


def _as_facts(table: Table) -> Facts | None:
    """A table of one row, as a list of the numbers that it has."""
    [values] = table.records()
    facts = tuple(
        Fact(field.heading, field.display(value), value, field.help)
        for field in table.fields
        if field.is_numeric and (value := values[field.key]) is not None
    )
    return Facts(table.title, facts, table.notes) if facts else None


def _estimates(analysis: Analysis) -> Iterator[Block | None]:
    coefficients, *odds = estimates(analysis.table("coefficients"))
    yield with_footnotes(coefficients)
    yield from odds
    if analysis.fits:
        yield group_quality(analysis.table("fit"))
        return
    if len(analysis.design.encoding.terms_of) <= _MOST_EFFECTS and len(analysis.table("effects")):
        yield without_blanks(analysis.table("effects"))
    if len(analysis.design.terms) > 1 and not analysis.why_not("drivers"):
        yield driver_shares(analysis.table("drivers"))
    if np.isfinite((anova := analysis.table("anova"))["p_value"]).any():
        yield without_blanks(anova)
    yield _as_facts(only(analysis.table("fit"), lambda key: not key.startswith("rows_")))


def _checks(analysis: Analysis) -> Iterator[Block | None]:
    warnings = (f for f in analysis.findings if f.severity is Severity.WARNING)
    yield _sentences("Warnings", _in_full(list(warnings)), warn=True)
    if analysis.fits:
        yield _sentences("Warnings about single groups", _group_warnings(analysis), warn=True)
        return
    yield without_blanks(replace(analysis.table("checks"), title="Tests of the assumptions"))
    yield from (check_chart(analysis.model, key) for key in check_keys(analysis.model))


def _group_warnings(analysis: Analysis) -> Iterator[str]:
    if not (models := _few_models(analysis)):
        yield "With this many groups, none is checked here; the findings table has them all."
    for group, model in models.items():
        warnings = (f for f in model.once(all_findings) if f.severity is Severity.WARNING)
        yield from (f"For {group}: {sentence}" for sentence in _in_full(list(warnings)[:3]))


def _in_full(findings: list[Finding]) -> Iterator[str]:
    for finding in findings[:_MOST_FINDINGS]:
        cells = f" Cells: {listing(finding.cells, 8)}." if finding.cells else ""
        # A note's remedy only undoes what was done, such as leaving out a total.
        is_advice = finding.remedy and finding.severity is Severity.WARNING
        remedy = f" To try: {finding.remedy}" if is_advice else ""
        yield f"{finding.message}{cells}{remedy}"
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        yield f"The findings table has {more:,} more."


def _source(analysis: Analysis, hidden_notes: Collection[str]) -> Iterator[Block | None]:
    design, origin = analysis.design, analysis.dataset.origin
    facts = {
        "Data": origin.source,
        "Sheet": origin.sheet,
        "Cells": str(origin.area or ""),
        "Model": design.spec.model_text,
        "Method": design.spec.method.name if analysis.fits else analysis.model.fit.description,
        "Options": str(design.options) or "none",
        "Rows used": f"{len(design.y):,} of {design.dataset.rows_read:,}",
        "Rows left out": _rows_left_out(analysis),
        "Made with": f"Regcore {VERSION}, on {date.today().isoformat()}",
    }
    yield Facts("Data and model", tuple(Fact(*fact) for fact in facts.items() if fact[1]))
    notes = [
        f for f in analysis.findings if f.severity is Severity.NOTE and f.code not in hidden_notes
    ]
    lacking = (
        f"There is no calculator for a fit whose level drifts, or for over {MOST_LEVELS:,} levels."
    )
    yield _sentences(
        "Notes", [*_in_full(notes), *([] if _fits_a_calculator(design) else [lacking])]
    )


def _rows_left_out(analysis: Analysis) -> str:
    dataset = analysis.dataset
    rows = np.union1d(
        np.setdiff1d(dataset.row_numbers, analysis.design.row_numbers), dataset.left_out
    )
    runs = row_runs(rows).split(", ")
    if len(runs) > _MOST_ROW_RANGES:
        return f"{len(rows):,} in all, starting with {', '.join(runs[:_MOST_ROW_RANGES])}"
    return ", ".join(runs) or "none"
