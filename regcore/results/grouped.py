"""The tables of a fit for each group: the groups' own, one under another, behind their labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from regcore import limits
from regcore.arrays import Array, Ints
from regcore.data.dataset import Column
from regcore.design.cases import Cases, judged
from regcore.design.groups import Groups
from regcore.errors import FitError, RegcoreError
from regcore.findings import Finding, Severity
from regcore.results.coefficients import baselines, coefficients_table, tabulate_estimates
from regcore.results.fields import NOTE
from regcore.results.findings import about_the_data, findings_table, in_order, tabulate
from regcore.results.forecast import (
    forecast_table,
    forecast_total_table,
    no_forecast_table,
    value_column,
)
from regcore.results.series_total import with_totals
from regcore.results.table import Field, Shows, Table, unused_key
from regcore.results.time_findings import unfinished_period
from regcore.stats.distributions import t_critical
from regcore.stats.group_fits import GroupFits
from regcore.stats.model import Model
from regcore.wording import count, listing

Piece = tuple[Ints | int, Table | RegcoreError]  # with the group of each row, or of them all

_MOST_NOTES = 12
_NO_GROUP = -1


def grouped_table(fits: GroupFits, make: Callable[[Model], Table]) -> Table:
    pieces: list[Piece] = []
    rest: Iterable[int] = range(len(fits.groups))
    if make is coefficients_table and fits.at_once:
        pieces, rest = _solved_at_once(fits)
    if make is findings_table:
        design = fits.groups.design
        pieces.append((_NO_GROUP, tabulate(in_order(design, about_the_data(design)))))
    return _stacked(fits.groups, [*pieces, *fits.each(lambda _, model: make(model), rest)])


def _solved_at_once(fits: GroupFits) -> tuple[list[Piece], Iterable[int]]:
    """With the groups that are left to be fitted one by one."""
    assert fits.at_once
    (solutions, every_df), design = fits.at_once, fits.groups.design
    solved, width = np.flatnonzero(solutions.is_solved), len(design.labels)
    keys = ("estimate", "std_error", "standardized", "vif")
    columns = {key: v[solved].ravel() for key, v in zip(keys, solutions[1:], strict=True)}
    columns["term"] = np.tile(np.array(design.labels, object), len(solved))
    columns["note"] = np.full(len(solved) * width, "", object)
    distinct, index = np.unique(df := np.repeat(every_df[solved], width), return_inverse=True)
    critical = np.array([t_critical(design.options.level, each) for each in distinct])[index]
    table = tabulate_estimates(design, columns, df, critical, [baselines(design)])
    pieces: list[Piece] = [(np.repeat(solved, width), table)] if len(solved) else []
    return pieces, np.flatnonzero(~solutions.is_solved).tolist()


def grouped_cases_table(
    fits: GroupFits, make: Callable[[Model, Cases], Table], cases: Cases
) -> Table:
    """A forecast keeps the cases' own order."""
    groups = fits.groups
    owners = groups.of_cases(cases)
    order = np.argsort(owners, kind="stable")
    present, starts = np.unique(owners[order], return_index=True)
    rows = dict(zip(present.tolist(), np.split(order, starts[1:]), strict=False))

    def of_group(group: int, model: Model) -> Table:
        return make(model, judged(model.design, cases.take(rows.get(group, order[:0]))))

    wanted = [group for group in rows if group != _NO_GROUP] or groups.latest[:1].tolist()
    pieces: list[Piece] = list(fits.each(of_group, wanted))
    if _NO_GROUP in rows:
        names = listing([f'"{name}"' for name in groups.design.options.by])
        pieces.append((_NO_GROUP, FitError(f"No fitted row has this {names}.")))
    if (
        make is forecast_total_table
        and groups.design.spec.method.takes_one_series
        and len(pieces) > 1
    ):
        return with_totals(
            fits, _stacked(groups, pieces), sorted(rows), max(map(len, rows.values()))
        )
    if make is not forecast_table:
        return _stacked(groups, pieces)
    for at, (group, failure) in enumerate(pieces):
        if isinstance(failure, RegcoreError):
            some = cases.take(rows.get(int(group), order[:0]))
            some = replace(some, reasons=np.full(len(some), str(failure), object))
            pieces[at] = group, no_forecast_table(groups.design, some)
    table = _stacked(groups, pieces).take(np.argsort(order))
    by = [cases.columns[name] for name in groups.design.options.by]
    labels = {f.key: _label(c, c.values, f.key)[1] for f, c in zip(table.fields, by, strict=False)}
    return replace(table, columns={**table.columns, **labels})


def grouped_findings(fits: GroupFits) -> tuple[Finding, ...]:
    """About the whole table, and the groups that have no fit."""
    groups, found = fits.groups, list(about_the_data(fits.groups.design))
    found += unfinished_period(groups.design, fits.unfinished)
    unsure = np.flatnonzero(~fits.at_once[0].is_solved) if fits.at_once else np.arange(len(groups))
    results = fits.each(lambda *_: None, unsure.tolist())
    if failures := {groups.labels[group]: error for group, error in results if error}:
        message = (
            f"{len(failures):,} of {count(len(groups), 'group')} cannot be fitted "
            f"({listing(list(failures))}). For the first: {next(iter(failures.values()))}"
        )
        found.insert(0, Finding("groups_not_fitted", Severity.WARNING, message))
    return in_order(groups.design, found)


def _stacked(groups: Groups, pieces: Sequence[Piece]) -> Table:
    """A group that failed has one row, with its reason as the note."""
    tables = [table for _, table in pieces if isinstance(table, Table)]
    if not tables:
        failure = pieces[0][1]
        assert isinstance(failure, RegcoreError)
        raise type(failure)(f"Every group fails. The first: {failure}")
    fields = {field.key: field for table in tables for field in table.fields} | {"note": NOTE}
    sizes = [len(table) if isinstance(table, Table) else 1 for _, table in pieces]
    limits.check(sum(sizes), limits.ROWS, "rows of results", "choose fewer groups or periods")
    owners = np.concatenate(
        [np.broadcast_to(g, n) for (g, _), n in zip(pieces, sizes, strict=True)]
    )
    order = np.argsort(owners, kind="stable")
    columns = {
        key: np.concatenate([_values(piece, field) for _, piece in pieces])[order]
        for key, field in fields.items()
    }
    labels = []
    for column in (*groups.by, *groups.ends):
        key = unused_key(column.name, columns)
        field, columns[key] = _label(column, np.append(column.values, np.nan)[owners[order]], key)
        labels.append(field)
    first, notes = tables[0], _notes(groups, pieces)
    return Table.of(
        first.key, first.title, [*labels, *fields.values()], columns, notes, first.remark
    )


def _label(column: Column, values: Array, key: str) -> tuple[Field, Array]:
    return value_column(column, values, key, "The group of rows that the fit is for.")


def _values(piece: Table | RegcoreError, field: Field) -> Array:
    if isinstance(piece, Table) and field.key in piece.columns:
        return piece[field.key]
    values = np.full(len(piece) if isinstance(piece, Table) else 1, np.nan)
    if field.is_numeric:
        return values
    texts = values.astype(object)
    is_reason = field is NOTE and isinstance(piece, RegcoreError)
    texts.fill(() if field.shows is Shows.CELLS else str(piece) if is_reason else "")
    return texts


def _notes(groups: Groups, pieces: Sequence[Piece]) -> list[str]:
    """One that only some groups have comes after their names."""
    having: dict[str, list[int]] = {}
    fitted = 0
    for owners, table in pieces:
        if isinstance(table, Table):
            some = [group for group in np.unique(owners).tolist() if group != _NO_GROUP]
            fitted += len(some)
            for note in table.notes:
                having.setdefault(note, []).extend(some)
    notes = [
        note if len(some) in (0, fitted) else f"{listing(groups.labels[some].tolist())}: {note}"
        for note, some in sorted(having.items(), key=lambda item: -len(item[1]))[:_MOST_NOTES]
    ]
    if (more := len(having) - len(notes)) > 0:
        notes.append(f"Single groups have {count(more, 'more note')}; see them with where=.")
    return notes
