"""Result tables, rearranged for someone who reads them without the data at hand."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from math import floor, isfinite, log10
from typing import Any

import numpy as np

from regcore.analysis import Analysis
from regcore.data.dataset import Column, Kind
from regcore.design.cases import Cases, judged
from regcore.design.design import Design
from regcore.reports.blocks import Figure
from regcore.results.charts.chart import Chart, Scale
from regcore.results.charts.fan import fan_chart
from regcore.results.forecast import forecast_table, value_column
from regcore.results.marketing import budget_table, share_brought, why_no_budget
from regcore.results.over_time import in_units_and_percent
from regcore.results.scale import scale_of
from regcore.results.table import Field, Shows, Table
from regcore.stats.effects import summarised
from regcore.stats.model import Model
from regcore.validation.backtest import backtest, plan_of
from regcore.validation.errors import actual_outcomes, typical_errors
from regcore.validation.unseen import unseen_ranking
from regcore.wording import about, count, listing, percent, rounded

_MOST_DRIVERS = 5  # beside a forecast
_MOST_FOOTNOTES = 20
_MOST_FANS = 24
_MOST_ACROSS = 60  # values along the top of a grid


def only(table: Table, is_wanted: Callable[[str], bool]) -> Table:
    fields = tuple(field for field in table.fields if is_wanted(field.key))
    return replace(table, fields=fields, columns={f.key: table[f.key] for f in fields})


def without_blanks(table: Table) -> Table:
    """Without empty columns, and with a note that every row shares said only once."""
    telling = {field.key for field in table.telling_fields}
    table = only(table, telling.__contains__)
    if "note" in table.columns and len(table):
        distinct = {note: note.removesuffix(table.remark).strip() for note in set(table["note"])}
        notes = np.array([distinct[note] for note in table["note"]], object)
        if len(distinct) == 1 and notes[0]:
            shared = f"In every row: {notes[0]}" if len(table) > 1 else notes[0]
            table = replace(table, notes=tuple(dict.fromkeys([*table.notes, shared])))
            notes[:] = ""
        table = replace(table, columns={**table.columns, "note": notes})

    def says_something(key: str) -> bool:
        return any(table[key]) if table[key].dtype == object else not np.isnan(table[key]).all()

    return only(table, says_something)


def with_footnotes(table: Table, naming_columns: int = 0) -> Table:
    """With the rows' notes under the table, each after the first cells of the rows it is about."""
    table = without_blanks(table)
    if "note" not in table.columns:
        return table
    keys = list(table)
    naming_columns = naming_columns or 1 + next(
        (keys.index(k) for k in ("term", "row") if k in keys), 0
    )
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

    naming = list(coefficients)[: list(coefficients).index("term") + 1]
    odds = only(coefficients, lambda key: key in naming or key.startswith("odds"))
    odds = replace(odds, title="Odds ratios", notes=(odds.fields[len(naming)].help,))
    return _formatted(odds, [key for key in odds if key.startswith("odds")], form)


def estimates(coefficients: Table) -> list[Table]:
    """With any odds ratios as a table of their own."""
    plain = only(coefficients, lambda key: not key.startswith("odds"))
    return [plain, odds_ratios(coefficients)] if "odds_ratio" in coefficients.columns else [plain]


def _predictions(analysis: Analysis, table: Table) -> Table:
    """With one interval, that of a single case or of a chance, and decimals that line up."""
    scale, keys = scale_of(analysis.design.response), ("prediction", "low", "high", "mean")
    bounds = {"low": table[scale.bounds[0]], "high": table[scale.bounds[1]]}
    # The average is worth a column only where it differs, as beside a median.
    has_mean = not np.allclose(table["mean"], table["prediction"], equal_nan=True)
    hidden = ("mean_low", "mean_high") if has_mean else ("mean", "mean_low", "mean_high")
    table = only(replace(table, columns={**table.columns, **bounds}), lambda key: key not in hidden)
    if scale.bounds[0] != "low" and not analysis.design.response.event:
        table = table.noting(["The intervals are for the average of many such cases."])
    sizes = np.abs(table["prediction"][np.isfinite(table["prediction"])])
    if scale.axis.scale is Scale.SHARE:
        table = _formatted(table, keys, "{:.1%}".format)
    elif len(sizes) and sizes.max() < 1e15 and (spread := analysis.design.actual.std()) > 1e-4:
        decimals = max(0, 2 - floor(log10(min(spread, np.median(sizes) or spread))))
        table = _formatted(table, keys, f"{{:z,.{min(decimals, 8)}f}}".format)
    return without_blanks(table)


def forecast_with_drivers(analysis: Analysis, cases: Cases, forecast: Table) -> Table:
    """With the drivers that best name the rows: dates and categories, then numbers that vary."""

    def precedence(column: Column) -> tuple[bool, bool]:
        varies = len(np.unique(column.values[:1_000])) > 1
        return not varies and column.kind is not Kind.DATE, column.kind is Kind.NUMBER

    names = [each.name for each in analysis.spec.inputs if not each.needs_time]
    telling = sorted((cases.columns[name] for name in names), key=precedence)[:_MOST_DRIVERS]
    table = _predictions(analysis, forecast)
    # The time and the series name a row too, unless drivers or groups have said them already.
    said = {*(column.name for column in telling), *analysis.spec.options.by}
    line = cases.timeline
    naming = [c for c in (*line.time, *line.series) if c.name not in said] if line else []
    sizes = (analysis.spec.options.exposure, analysis.spec.options.weights)
    if analysis.design.response.is_rate:
        naming += [cases.columns[n] for n in sizes if n in cases.columns and n not in said]
    naming = [column for column in naming if not np.isnan(column.values).all()]
    is_unnamed = bool(analysis.spec.options.ahead) and not (
        line and line.time and not line.time[0].missing
    )
    table = only(table, lambda key: key != "series" and (key != "date" or is_unnamed))
    fields, columns = [], dict(table.columns)
    for column in sorted([*naming, *telling], key=lambda column: column.number):
        key, about = f"driver {column.number}", "The value that the forecast is for."
        field, columns[key] = value_column(column, column.values, key, about)
        fields.append(field)
    actual = actual_outcomes(analysis.design, cases)
    if not (np.isnan(actual).all() or analysis.design.response.event):
        fields.append(Field("actual", "Actual", Shows.ESTIMATE, "What happened."))
        columns["actual"] = actual
    at = list(table).index("row") + 1
    others = len(names) - len(telling)
    notes = (f"The forecast also uses {count(others, 'other driver')}.",) if others else ()
    own = [field for field in table.fields if field.key == "id"]
    every = (*table.fields[:at], *own, *fields, *(f for f in table.fields[at:] if f not in own))
    if analysis.spec.options.ahead:  # whose rows may be on no sheet
        every = tuple(field for field in every if field.key != "row")
        del columns["row"]
    return Table("forecast", "Each row", every, columns, table.notes + notes)


def cross_tables(analysis: Analysis, grid: Table) -> Iterator[Table]:
    """A grid as a price list shows it, with its last driver along the top; likewise its bounds."""
    outcome, names = scale_of(analysis.design.response).axis.label, analysis.design.options.grid
    grid = replace(_predictions(analysis, grid), title=f"{outcome} by {listing(names)}")
    if len(names) == 1 or analysis.fits or "prediction" not in grid.columns:
        yield grid
        return
    (*sides, top), results = grid.fields[: len(names)], grid.fields[len(names) :]
    if (across := len(set(grid[top.key].tolist()))) > _MOST_ACROSS:
        yield grid
        return
    headings = [f"{top.heading} {top.display(value)}" for value in grid[top.key][:across].tolist()]
    down = {replace(f, key=f"side {at}"): grid[f.key][::across] for at, f in enumerate(sides)}
    for result in (field for field in results if field.is_numeric):
        columns = down | {
            replace(result, key=str(at), heading=text): grid[result.key][at::across]
            for at, text in enumerate(headings)
        }
        is_main = result.key == "prediction"
        yield Table(
            "grid",
            grid.title if is_main else result.heading,
            tuple(columns),
            {field.key: values for field, values in columns.items()},
            with_footnotes(grid, len(names)).notes if is_main else (),
        )


def fit_figures(analysis: Analysis) -> Iterator[Figure]:
    """How good the model is, or what the spending brought, in at most two numbers."""
    model, response = analysis.model, analysis.design.response
    if model.fit.carries_over and not analysis.spec.options.ahead:
        yield from _marketing_figures(analysis)
        return
    [fit] = analysis.table("fit").records()
    if response.family.has_event:
        share = model.fit.mean(analysis.design.y)
        detail = f'of rows have {response.name} "{response.event}"'
        yield Figure("How common", share, percent(share), detail)
        auc, rows = fit["unseen_auc"] or fit["auc"], "unseen" if fit["unseen_auc"] else "fitted"
        yield Figure("Ranked correctly", auc, percent(auc), f"on {rows} rows; guessing gives 50%")
    elif not response.family.is_normal:
        actual = model.once(unseen_ranking).tenths()[0]
        times = float(actual[-1] / actual.mean())
        yield Figure(
            "Highest tenth", times, about(times), f"times as much {response.name} as the average"
        )
        if share := fit["balance"]:
            yield Figure("Balance", share, f"{share:.1%}", "of the actual total is predicted")
    else:
        if (share := fit["r_squared"]) is not None and share >= 0 and not model.fit.drifts:
            about_zero = "" if analysis.design.options.intercept else " about zero"
            detail = f"of the variation{about_zero} in {response.label}"
            yield Figure("Explained", share, percent(share), detail)
        if model.fit.residual_sd > 0 and (past := model.once(backtest)):
            own, repeated = past.errors
            detail = f"the {plan_of(model.design).lag_name} gives {in_units_and_percent(repeated)}"
            relative = "" if np.isnan(own.mape) else f"or {percent(own.mape)}; "
            yield Figure("Typical error", own.mae, about(own.mae), relative + detail)
            return
        error, baseline = typical_errors(model) if model.fit.residual_sd > 0 else (np.nan, np.nan)
        if np.isfinite([error, baseline]).all():
            detail = f"guessing the average gives {about(baseline)}"
            yield Figure("Typical error", error, about(error), detail)


def _marketing_figures(analysis: Analysis) -> Iterator[Figure]:
    model, name = analysis.model, analysis.design.response.name
    share, low, high = summarised(model, share_brought(model))
    yield Figure(
        "From spending", share, percent(share), f"of {name}; {percent(low)} to {percent(high)}"
    )
    if not why_no_budget(model.design):
        gain = float(model.once(budget_table)["gain"][-1])
        yield Figure(
            "Gain from the proposed budget", gain, about(gain), f"in {name}, over as many periods"
        )


def group_quality(fit: Table) -> Table:
    """The few figures of each group's fit that a page has room for."""
    wanted = [
        *list(fit)[: list(fit).index("method")],
        "rows_used",
        "r_squared",
        "cv_rmse",
        "unseen_auc",
    ]
    return without_blanks(replace(only(fit, wanted.__contains__), title="Each group's fit"))


def title_of(design: Design) -> str:
    if design.spec.method.carries_over and not design.options.ahead:
        return f"What spending does for {design.response.title}"
    return f"{'Forecast of' if design.options.ahead else 'What drives'} {design.response.title}"


def series_charts(analysis: Analysis, cases: Cases) -> Iterator[Chart | None]:
    """A fan for each of the first few groups."""
    assert analysis.fits
    groups = analysis.fits.groups
    for group, model in analysis.fits.each(
        lambda _, model: model, groups.latest[:_MOST_FANS].tolist()
    ):
        if isinstance(model, Model):
            own = judged(model.design, cases.take(np.flatnonzero(groups.of_cases(cases) == group)))
            yield fan_chart(model, own, forecast_table(model, own), groups.labels[group])
