"""Findings about a forecast's periods, and about errors that drift."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regcore.design.ahead import cases_ahead, lacking_drivers
from regcore.design.design import Design
from regcore.design.drifting import why_no_drift
from regcore.findings import Finding, Remedy, Severity
from regcore.methods.dynamic import FEWEST_PERIODS, Dynamic
from regcore.stats import checks
from regcore.stats.model import Model
from regcore.stats.runs import vanishing_terms
from regcore.wording import about, count, listing, row_listing


def about_the_periods(design: Design) -> Iterator[Finding]:
    yield from _gaps(design)
    if not design.options.ahead:
        return
    cases = cases_ahead(design)
    doubts = list(cases.doubts)
    if needed := lacking_drivers(design, cases):
        terms = tuple(t for t in design.spec.terms or () if set(t.columns).isdisjoint(needed))
        remedy = Remedy(
            f"Forecast without {listing(needed)}", replace(design.spec, terms=terms).model_text
        )
        yield Finding(
            "plan_needed", Severity.WARNING, doubts.pop(0), remedy=remedy if terms else None
        )
    yield from (Finding("series_ended", Severity.NOTE, doubt) for doubt in doubts)


def _gaps(design: Design) -> Iterator[Finding]:
    if not (design.options.applies("gaps") and (timeline := design.fitted_timeline)):
        return
    gaps = int(np.sum(timeline.steps - 1))
    if gaps and design.options.gaps == "zero":
        remedy = Remedy("They are unknown", options="gaps=unknown")
        message = f"{design.response.name} counts as 0 in {count(gaps, 'period')} with no row."
        yield Finding("gaps", Severity.NOTE, message, remedy=remedy)
    elif gaps > len(design.y) / 8 and design.options.gaps == "auto":
        message = (
            f"{design.response.name} is taken to be unknown in {count(gaps, 'period')} with no "
            "value. If it was 0 then, the forecast is too high."
        )
        yield Finding(
            "gaps", Severity.WARNING, message, remedy=Remedy("It was 0", options="gaps=zero")
        )


def unfinished_period(design: Design, expected: float) -> Iterator[Finding]:
    if expected:
        is_last = design.timing.periods == design.timing.periods.max()
        rows = design.row_numbers[is_last]
        message = (
            f"The last {design.timing.unit} seems not to be over: {design.response.name} is "
            f"{about(design.y[is_last].sum())} in {row_listing(rows.tolist())}, where about "
            f"{about(expected)} was to be expected. The forecast does not go by it."
        )
        remedy = Remedy("It is complete", options=f"include={rows[0]}")
        cells = design.dataset.whole_rows(rows)
        yield Finding("unfinished_period", Severity.WARNING, message, cells, remedy)


def letting_it_drift(model: Model) -> Remedy | None:
    design, timeline = model.design, model.design.fitted_timeline
    if (
        not timeline
        or design.response.event
        or not model.fit.family.is_normal
        or why_no_drift(design.spec, timeline)
    ):
        return None
    series = len(timeline.order) - int(timeline.continues.sum())
    drivers = sum(
        len(design.encoding.positions[t]) for t in design.terms if not design.tells_time(t)
    )
    if model.rows / series < 2 * (FEWEST_PERIODS + 2 + drivers):
        return None
    return Remedy("Let the level drift", options=f"method={Dynamic.key}")


def serial_correlation(model: Model) -> Iterator[Finding]:
    design, serial, covariance = model.design, model.once(checks.serial), model.covariance
    has_runs, vanishing = serial.statistic < 2, model.once(vanishing_terms)
    remedy = letting_it_drift(model) if has_runs else None
    if not serial.fails or (covariance.allows_for_runs and (covariance.clusters or not remedy)):
        return
    message = f"In order of {serial.subject}, errors " + (
        "come in runs: the level drifts, and the fit is less sure than it seems."
        if has_runs
        else "alternate in sign."
    )
    if vanishing:
        names = listing([term.label for term in vanishing])
        message += f" Allowing for that, there is no clear effect of {names}."
    if not remedy and design.options.applies("se"):
        remedy = Remedy("Allow for serial correlation", options="se=hac")
    yield Finding("serial_correlation", Severity.WARNING, message, remedy=remedy)
