"""Makes a model ready for spending that carries over, and lays that spending out in time."""

from dataclasses import replace

import numpy as np

from regcore import limits
from regcore.arrays import Bools, Floats, Ints
from regcore.data.dataset import Dataset, Kind
from regcore.design.controls import is_a_result
from regcore.design.design import Design
from regcore.design.drifting import PERIODS
from regcore.design.options import ROW_ORDER
from regcore.design.spec import ModelSpec
from regcore.design.timeline import Timeline, matches
from regcore.errors import ModelError
from regcore.findings import Finding, Severity
from regcore.methods.fit import Ledger
from regcore.solvers.carry_over import LONGEST_LAG
from regcore.terms.factors import Factor, Term
from regcore.wording import listing

_ENOUGH_PERIODS = 24


def with_channels(
    spec: ModelSpec, dataset: Dataset, findings: list[Finding], *, are_named: bool
) -> ModelSpec:
    """With the count of periods, then the spend, and then those drivers that can be controls."""
    _require_plain(spec, dataset)
    channels = [Term.of(Factor.of(name)) for name in spec.options.spend]
    controls = [term for term in spec.terms or () if term not in (PERIODS, *channels)]
    names = dict.fromkeys(name for term in controls for name in term.columns)
    results = [
        n for n in names if is_a_result(dataset.column(n), spec, dataset, is_named=are_named)
    ]
    if results:
        message = (
            "These columns follow from the spend or the outcome, and would hide the returns, so "
            f"they are not used: {listing(results)}. If one is a cause, name it in the model text, "
            "under a header that does not say otherwise."
        )
        findings.append(Finding("column_unused", Severity.NOTE, message))
    controls = [term for term in controls if set(term.columns).isdisjoint(results)]
    return replace(spec, terms=(PERIODS, *channels, *controls))


def _require_plain(spec: ModelSpec, dataset: Dataset) -> None:
    names = spec.options.spend
    if not names:
        raise ModelError(
            "A marketing fit needs the columns of money spent; name them with an option such as "
            '"spend=TV, Radio".'
        )
    limits.check(len(names), limits.CHANNELS, "columns of spend", "add the smaller ones together")
    for column in map(dataset.column, names):
        if column.kind is not Kind.NUMBER or column.name in spec.outcome_columns:
            raise ModelError(
                f'"{column.name}" cannot be money spent; remove it from the option spend.'
            )
        for term in spec.terms or ():
            if column.name in term.columns and term != Term.of(Factor.of(column.name)):
                raise ModelError(
                    f"A marketing fit finds each channel's lag and curve by itself; write just "
                    f'"{column.name}" in place of {term.label}.'
                )


def require_timeline(design: Design, *, is_stated: bool) -> None:
    """For carry-over that the user has not asked for by name."""
    assert design.timeline
    if not (design.timeline.time or is_stated):
        raise ModelError(
            f"No column tells the time; if the rows are in order, give time={ROW_ORDER}."
        )
    periods = len(np.unique(design.timing.periods))
    needed = max(_ENOUGH_PERIODS, len(design.labels) + 6)
    if periods < needed:
        raise ModelError(f"That needs {needed} periods, and there are {periods}.")


def series_of(design: Design, other: Timeline) -> Ints:
    """For each of its rows, the number of its series among the fitted ones; or -1."""
    assert design.timeline
    fitted = [column.take(design.positions) for column in design.timeline.series]
    return matches(fitted, other.series, len(other.periods))


def ledger_of(design: Design) -> Ledger:
    """From every row of the fitted series: spend carries over from those left out, too."""
    line, periods = design.history.timeline, design.timing.periods
    assert line
    assert design.timeline
    own, series = series_of(design, design.timeline.take(design.positions)), series_of(design, line)
    is_near: Bools = (series >= 0) & (line.periods > periods.min() - LONGEST_LAG)
    is_near &= line.periods <= periods.max() + limits.AHEAD
    first = int(line.periods[is_near].min())
    places = line.periods[is_near].astype(np.intp) - first
    shape = int(own.max()) + 1, int(places.max()) + 1
    limits.check(
        shape[0] * shape[1],
        limits.CARRIED,
        "periods of all the series",
        "add them up by week or by region",
    )

    def laid_out(name: str) -> Floats:
        amounts = np.full(shape, np.nan)
        amounts[series[is_near], places] = design.history.sources[name].values[is_near]
        return amounts

    usual = [
        np.bincount(own, design.inputs[name]) / np.bincount(own) for name in design.options.spend
    ]
    return Ledger(np.array([*map(laid_out, design.options.spend)]), np.array(usual), own, first)
