"""Which charts apply to a model. A chart that is added here appears in every front end."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.ahead import future_cases
from regcore.errors import ModelError
from regcore.results.charts import fit, path, ranking
from regcore.results.charts.answers import drivers_chart, forecast_chart, line_chart, payback_chart
from regcore.results.charts.chart import Chart
from regcore.results.charts.effects import effects_chart
from regcore.results.charts.fan import fan_chart
from regcore.results.charts.marketing import response_charts, split_chart
from regcore.results.charts.relativities import relativity_charts
from regcore.results.charts.residuals import against_fitted, residual_columns, residuals_against
from regcore.results.drivers import drivers_table
from regcore.results.forecast import forecast_table
from regcore.results.payback import payback_table, why_no_payback
from regcore.results.pricing import is_rated
from regcore.stats.model import Model

__all__ = [
    "CHECK_CHARTS",
    "answer_charts",
    "check_chart",
    "check_keys",
    "forecast_chart",
    "residual_columns",
    "residuals_against",
]


def answer_charts(model: Model) -> dict[str, Chart]:
    """Those that apply, in the order to show them."""
    design, charts = model.design, dict[str, Chart | None]()
    if design.options.ahead:
        cases = future_cases(design)
        charts["forecast"] = fan_chart(model, cases, forecast_table(model, cases))
    charts["line"] = None if model.fit.drifts else line_chart(model)
    if not why_no_payback(model.design):
        charts["payback"] = payback_chart(model, model.once(payback_table))
    if model.fit.carries_over:
        charts["split"] = split_chart(model)
        charts |= {chart.title: chart for chart in response_charts(model)}
    if is_rated(model.design):
        charts |= {chart.title: chart for chart in relativity_charts(model)}
        charts["lift"] = ranking.lift(model)
    charts["effects"] = None if charts["line"] else model.once(effects_chart)
    if not model.fit.drifts:
        charts["drivers"] = drivers_chart(model, model.once(drivers_table))
    return {key: chart for key, chart in charts.items() if chart}


def _date_column(model: Model) -> str:
    """The first column of dates, if there is one."""
    design = model.design
    columns = (
        design.frame.sources.get(n) or design.dataset.column(n) for n in residual_columns(model)
    )
    return next((column.name for column in columns if column.kind is Kind.DATE), "")


def _has_errors(model: Model) -> bool:
    """Whether there are residuals to judge, which an exact fit lacks."""
    return bool(np.isfinite(model.fit.influence.standardized).sum() > 1)


def _has_continuous_errors(model: Model) -> bool:
    return model.fit.family.is_normal and _has_errors(model)


def _has_path(model: Model) -> bool:
    return model.fit.path is not None and bool(np.isfinite(model.fit.path.cv_rmse).any())


class CheckChart(NamedTuple):
    make: Callable[[Model], Chart]
    applies: Callable[[Model], bool]


CHECK_CHARTS = {
    "fitted": CheckChart(against_fitted, lambda _: True),
    "actual": CheckChart(
        fit.actual_against_predicted,
        lambda model: not (model.fit.family.has_event or model.design.response.is_rate),
    ),
    "calibration": CheckChart(ranking.calibration, lambda model: model.fit.family.has_event),
    "gains": CheckChart(ranking.gains, lambda model: model.fit.family.has_event),
    "qq": CheckChart(fit.normal_quantiles, _has_continuous_errors),
    "histogram": CheckChart(fit.histogram, _has_continuous_errors),
    "time": CheckChart(
        lambda model: residuals_against(model, _date_column(model)),
        lambda model: bool(_date_column(model)),
    ),
    "influence": CheckChart(
        fit.leverage_and_residuals, lambda model: _has_errors(model) and not model.fit.drifts
    ),
    "path": CheckChart(path.coefficient_path, _has_path),
    "path_error": CheckChart(path.error_path, _has_path),
}


def check_keys(model: Model) -> list[str]:
    """The charts that check this model, in the order to show them."""
    return [key for key, chart in CHECK_CHARTS.items() if chart.applies(model)]


def check_chart(model: Model, key: str) -> Chart:
    if key not in CHECK_CHARTS or not CHECK_CHARTS[key].applies(model):
        keys = ", ".join(check_keys(model))
        raise ModelError(f'This model has no chart "{key}"; choose from {keys}.')
    return CHECK_CHARTS[key].make(model)
