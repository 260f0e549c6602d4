"""Result tables, rearranged for someone who reads them without the data at hand."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from math import floor, isfinite, log10
from typing import Any

import numpy as np

from regcore.analysis import Analysis
from regcore.data.dataset import Column, Kind
from regcore.design.cases import Cases
from regcore.reports.blocks import Figure
from regcore.results.explanation import errors_in_units
from regcore.results.table import Field, Shows, Table
from regcore.wording import about, count, listing, percent, rounded

_MOST_DRIVERS = 5  # beside a forecast
_MOST_FOOTNOTES = 20
_MOST_ACROSS = 60  # values along the top of a grid
# What a row's note repeats of its table's notes, for the sake of worksheet functions.
_GENERAL_NOTE = re.compile(r"(?:No p-value: [^.]*\.|(?:Median\. ?)?(?:Approximate interval\.)?)$")


def only(table: Table, is_wanted: Callable[[str], bool]) -> Table:
    fields = tuple(field for field in table.fields if is_wanted(field.key))
    return replace(table, fields=fields, columns={f.key: table[f.key] for f in fields})


def without_blanks(table: Table) -> Table:
    """Without empty columns, and with a note that every row shares said only once."""
    telling = {field.key for field in table.telling_fields}
    table = only(table, telling.__contains__)
    if "note" in table.columns and len(table):
        distinct = {note: _GENERAL_NOTE.sub("", note).strip() for note in set(table["note"])}
        notes = np.array([distinct[note] for note in table["note"]], object)
        if len(distinct) == 1 and notes[0]:
            shared = f"{'In every row: ' * (len(table) > 1)}{notes[0]}"
            table = replace(table, notes=tuple(dict.fromkeys([*table.notes, shared])))
            notes[:] = ""
        table = replace(table, columns={**table.columns, "note": notes})

    def says_something(key: str) -> bool:
        return any(table[key]) if table[key].dtype == object else not np.isnan(table[key]).all()

    return only(table, says_something)


def with_footnotes(table: Table, naming_columns: int) -> Table:
    """With the rows' notes under the table, each after the first cells of the rows it is about."""
    table = without_blanks(table)
    if "note" not in table.columns:
        return table
    names, about = table.fields[:naming_columns], defaultdict[str, list[str]](list)
    for row in table.records():
        cells = [
            f"{f.heading} {f.display(row[f.key])}" if len(names) > 1 or f.is_numeric else row[f.key]
            for f in names
        ]
        if row["note"]:
            about[row["note"]].append(" with ".join(cells))
    notes = [f"{listing(rows, 12)}: {note}" for note, rows in about.items()][:_MOST_FOOTNOTES]
    if len(about) > len(notes):
        notes.append(
            f"The {table.key} table in Regcore has {len(about) - len(notes):,} more notes."
        )
    return replace(only(table, lambda key: key != "note"), notes=(*table.notes, *notes))


@dataclass(frozen=True)
class _Formatted(Field):
    """A field that is rounded in a way of its own."""

    form: Callable[[float], str]

    def display(self, value: Any) -> str:
        return "" if value is None or not isfinite(value) else self.form(value)


def _formatted(table: Table, keys: Collection[str], form: Callable[[float], str]) -> Table:
    fields = (
        _Formatted(f.key, f.heading, f.shows, f.help, form) if f.key in keys else f
        for f in table.fields
    )
    return replace(table, fields=tuple(fields))


def driver_shares(drivers: Table) -> Table:
    return _formatted(only(drivers, lambda key: key != "rank"), ["share"], "{:z.1%}".format)


def odds_ratios(coefficients: Table) -> Table:
    """With the digits that tell a ratio from 1, as one more unit may change little."""

    def form(ratio: float) -> str:
        extra = -floor(log10(abs(ratio - 1))) - 1 if 0 < abs(ratio - 1) < 0.1 else 0
        return rounded(ratio, 4 + min(extra, 8))

    odds = only(coefficients, lambda key: key == "term" or key.startswith("odds"))
    odds = replace(odds, title="Odds ratios", notes=(odds.fields[1].help,))
    return _formatted(odds, list(odds.columns)[1:], form)


def _predictions(analysis: Analysis, table: Table) -> Table:
    """With one interval, that of a single case or of a chance, and decimals that line up."""
    if analysis.model.is_logistic:
        bounds = {"low": table["mean_low"], "high": table["mean_high"]}
        table = replace(table, columns={**table.columns, **bounds})
    table = only(table, lambda key: key not in ("mean", "mean_low", "mean_high"))
    sizes = np.abs(table["prediction"][np.isfinite(table["prediction"])])
    keys = "prediction", "low", "high"
    if analysis.model.is_logistic:
        table = _formatted(table, keys, "{:.1%}".format)
    elif len(sizes) and sizes.max() < 1e15 and (spread := analysis.design.actual.std()) > 1e-4:
        decimals = max(0, 2 - floor(log10(min(spread, np.median(sizes) or spread))))
        table = _formatted(table, keys, f"{{:z,.{min(decimals, 8)}f}}".format)
    return without_blanks(table)


def forecast_with_drivers(analysis: Analysis, cases: Cases, forecast: Table) -> Table:
    """With the drivers that best name the rows: dates and categories, then numbers that vary."""

    def precedence(column: Column) -> tuple[bool, bool]:
        varies = len(np.unique(cases.inputs[column.name][:1_000])) > 1
        return not varies and column.kind is not Kind.DATE, column.kind is Kind.NUMBER

    telling = sorted(analysis.driver_columns, key=precedence)
    table = _predictions(analysis, forecast)
    fields, columns = [], dict(table.columns)
    for column in sorted(telling[:_MOST_DRIVERS], key=lambda column: column.number):
        key, values = f"driver {column.number}", cases.inputs[column.name]
        if column.kind is Kind.NUMBER:
            shows, columns[key] = Shows.AS_TYPED, np.full(len(table), np.nan)
            columns[key][cases.usable] = values
        else:
            shows, columns[key] = Shows.TEXT, np.full(len(table), "", object)
            distinct, index = np.unique(values, return_inverse=True)
            columns[key][cases.usable] = np.array([*map(column.label, distinct)], object)[index]
        fields.append(Field(key, column.name, shows, "The value that the forecast is for."))
    row, *results = table.fields
    others = len(analysis.driver_columns) - len(fields)
    notes = (f"The forecast also uses {count(others, 'other driver')}.",) if others else ()
    return Table("forecast", "Each row", (row, *fields, *results), columns, table.notes + notes)


def cross_tables(analysis: Analysis, grid: Table) -> Iterator[Table]:
    """A grid over two drivers as a price list shows it, and likewise its bounds."""
    outcome, names = analysis.design.outcome.factor.column, analysis.design.options.grid
    chance = "Chance of " * analysis.model.is_logistic
    grid = replace(
        _predictions(analysis, grid), title=f"{chance}{outcome} by {' and '.join(names)}"
    )
    if len(names) == 1 or "prediction" not in grid.columns:
        yield grid
        return
    side, top, *results = grid.fields
    if (across := len(set(grid[top.key].tolist()))) > _MOST_ACROSS:
        yield grid
        return
    headings = [f"{top.heading} {top.display(value)}" for value in grid[top.key][:across].tolist()]
    for result in (field for field in results if field.is_numeric):
        fields = [replace(result, key=str(i), heading=text) for i, text in enumerate(headings)]
        columns = {field.key: grid[result.key][i::across] for i, field in enumerate(fields)}
        is_main = result.key == "prediction"
        yield Table(
            "grid",
            grid.title if is_main else result.heading,
            (replace(side, key="side"), *fields),
            {"side": grid[side.key][::across], **columns},
            with_footnotes(grid, 2).notes if is_main else (),
        )


def fit_figures(analysis: Analysis) -> Iterator[Figure]:
    """How good the model is, in at most two numbers."""
    model, outcome, [fit] = analysis.model, analysis.design.outcome, analysis.table("fit").records()
    if model.is_logistic:
        share = model.mean(analysis.design.y)
        detail = f'of rows have {outcome.factor.column} "{outcome.event}"'
        yield Figure("How common", share, percent(share), detail)
        yield Figure("Ranked correctly", fit["auc"], percent(fit["auc"]), "guessing gives 50%")
    else:
        if (share := fit["r_squared"]) is not None and share >= 0:
            about_zero = "" if analysis.design.options.intercept else " about zero"
            detail = f"of the variation{about_zero} in {outcome.factor.label}"
            yield Figure("Explained", share, percent(share), detail)
        error, baseline = errors_in_units(model) if model.residual_sd > 0 else (np.nan, np.nan)
        if np.isfinite([error, baseline]).all():
            detail = f"guessing the average gives {about(baseline)}"
            yield Figure("Typical error", error, about(error), detail)
