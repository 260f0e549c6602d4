"""What is said of a model on a timeline: its forecast, its own terms, and its backtest."""

from collections.abc import Iterator
from math import isnan, nan

import numpy as np

from regcore.design.ahead import cases_ahead
from regcore.errors import FitError
from regcore.results.fields import MAE, MAPE, level_text
from regcore.results.forecast import forecast_table, forecast_total_table
from regcore.results.reasons import why_not_the_last
from regcore.results.table import Field, Shows, Table
from regcore.stats.model import Model
from regcore.validation.backtest import Backtest, Errors, backtest, plan_of, why_no_backtest
from regcore.wording import about, count, percent

THIS_MODEL = "this model"
_FIELDS = (
    Field("model", "Forecast by", Shows.TEXT, "The model, or simply repeating the past."),
    Field("step", "Periods ahead", Shows.COUNT, "How far past its last row each fit forecast."),
    MAE,
    MAPE,
    Field("coverage", "Coverage", Shows.PERCENT, "The share of outcomes inside their range."),
)


def backtest_table(model: Model) -> Table:
    if why_not := why_no_backtest(model.design):
        raise FitError(why_not)
    past, plan, ours, theirs = model.once(backtest), plan_of(model.design), [], []
    for step in np.unique(past.steps).tolist() if past else ():
        assert past
        some = past.take(np.flatnonzero(past.steps == step))
        own, repeated = some.errors
        is_inside = np.where(
            np.isnan(some.low), nan, (some.low <= some.actual) & (some.actual <= some.high)
        )
        ours.append((THIS_MODEL, step, own.mae, own.mape, is_inside.mean()))
        theirs.append((plan.lag_name, step, repeated.mae, repeated.mape, nan))
    notes = ["The earlier rows are too few to forecast the later ones from."]
    if past:
        origins = count(len(np.unique(past.origins)), "earlier period")
        notes = [f"The model was fitted again up to each of {origins}."]
    if past and model.design.options.gaps == "zero":
        notes.append("Periods with no row are not scored.")
    if past and not all(map(model.design.tells_time, model.design.terms)):
        notes.append("The drivers were taken as they turned out; a real plan may miss by more.")
    return Table.of_rows("backtest", "Backtest", _FIELDS, ours + theirs, notes)


def in_units_and_percent(errors: Errors) -> str:
    return about(errors.mae) + ("" if isnan(errors.mape) else f" ({percent(errors.mape)})")


def about_the_backtest(model: Model, past: Backtest) -> str:
    (own, repeated), design = past.errors, model.design
    verdict = "" if own.mae < 0.98 * repeated.mae else ", so the model does not beat that"
    return (
        f"Tried on the past, its forecasts of {design.response.name} up to "
        f"{count(int(past.steps.max()), design.timing.unit)} ahead were typically off by "
        f"{in_units_and_percent(own)}, against {in_units_and_percent(repeated)} for just repeating "
        f"the {plan_of(design).lag_name}{verdict}."
    )


def about_the_forecast(model: Model) -> Iterator[str]:
    def ranged(row: dict[str, float]) -> str:
        ends = f"{about(row['low'])} to {about(row['high'])}"
        return f"{about(row['prediction'])} ({level_text(design.options)} range {ends})"

    design = model.design
    if not design.options.ahead or design.response.event:
        return
    cases = cases_ahead(design)
    yield from cases.doubts
    timeline = design.fitted_timeline
    if timeline and timeline.continues.all() and len(cases):
        first = forecast_table(model, cases).take(slice(1)).records()[0]
        if first["low"] is not None:
            yield f"The forecast of {design.response.name} for {first['date']} is {ranged(first)}."
    [total] = forecast_total_table(model, cases).records()
    if len(cases) > 1 and total["low"] is not None:
        periods = count(design.options.ahead, design.timing.unit)
        yield f"The next {periods} should add up to {ranged(total)}."


def about_own_terms(model: Model) -> Iterator[str]:
    if not (own := model.fit.own_terms):
        return
    yield from filter(None, [why_not_the_last(model)])
    name, unit = model.design.response.label, model.design.timing.unit
    growth, margin = own.estimates[1], model.critical * own.errors[1]
    trend = f"{'rise' if growth > 0 else 'fall'} by about {about(abs(growth), 2)} a {unit}"
    trend += "" if abs(growth) > margin else ", though that is uncertain"
    yield f"Seasons aside, {name} now stands at about {about(own.level)}, and should {trend}."
    seasons, errors = own.estimates[2:], own.errors[2:]
    if (np.abs(seasons) > 3 * errors).any():
        high, low = (
            own.labels[2 + at].removeprefix("Season: ")
            for at in (seasons.argmax(), seasons.argmin())
        )
        yield (
            f"Its highest season is {high}, about {about(seasons.max())} above that, and its "
            f"lowest {low}, about {about(-seasons.min())} below."
        )
