"""Every table by its key. One that is listed here is offered by every front end."""

from collections.abc import Callable
from typing import NamedTuple

from regcore.design.cases import Cases
from regcore.design.design import Design
from regcore.results.coefficients import anova_table, coefficients_table
from regcore.results.credit import confusion_table, cutoffs_table, scorecard_table, why_no_decisions
from regcore.results.diagnostics import checks_table, path_table, residuals_table, why_no_path
from regcore.results.drivers import drivers_table
from regcore.results.effects import effects_table
from regcore.results.explanation import explanation_table
from regcore.results.findings import findings_table
from regcore.results.forecast import forecast_table, forecast_total_table, grid_table, why_no_grid
from regcore.results.marketing import (
    budget_table,
    contributions_table,
    response_table,
    split_table,
    why_no_budget,
    why_no_channels,
)
from regcore.results.over_time import backtest_table
from regcore.results.payback import payback_table, why_no_payback
from regcore.results.pricing import is_rated, lift_table, relativities_table, why_no_relativities
from regcore.results.quality import accuracy_table, fit_table
from regcore.results.table import Table
from regcore.stats.model import Model
from regcore.validation.backtest import why_no_backtest


class ModelTable(NamedTuple):
    make: Callable[[Model], Table]
    why_not: Callable[[Design], str] = lambda design: ""  # empty where the table applies
    is_answer: Callable[[Design], bool] = lambda design: False  # so it is shown unasked


class CaseTable(NamedTuple):
    """Of new rows, or else of the data's own."""

    make: Callable[[Model, Cases], Table]
    needs_outcomes: bool = False  # so the data's own are those that `where` kept back


def _why_not_static(design: Design) -> str:
    if not design.spec.method.drifts:
        return ""
    return f"A {design.spec.method.name} fit lacks this table; see its effects and its backtest."


def _why_no_backtest(design: Design) -> str:
    """Each group has its own timeline."""
    is_grouped = design.options.has_groups and not design.response.event
    return "" if is_grouped and design.timeline else why_no_backtest(design)


def _is_forecast(design: Design) -> bool:
    method = design.spec.method
    is_asked = method.takes_one_series or (method.drifts and bool(design.options.ahead))
    return is_asked and not _why_no_backtest(design)


def _has_costs(design: Design) -> bool:
    return bool(design.options.costs)


TABLES = {
    "coefficients": ModelTable(coefficients_table),
    "fit": ModelTable(fit_table),
    "anova": ModelTable(anova_table),
    "residuals": ModelTable(residuals_table),
    "findings": ModelTable(findings_table),
    "checks": ModelTable(checks_table),
    "drivers": ModelTable(drivers_table, _why_not_static),
    "effects": ModelTable(effects_table),
    "payback": ModelTable(payback_table, why_no_payback),
    "path": ModelTable(path_table, why_no_path),
    "grid": ModelTable(grid_table, why_no_grid),
    "explanation": ModelTable(explanation_table),
    "relativities": ModelTable(relativities_table, why_no_relativities, is_rated),
    "lift": ModelTable(lift_table, _why_not_static),
    "backtest": ModelTable(backtest_table, _why_no_backtest, _is_forecast),
    "confusion": ModelTable(confusion_table, why_no_decisions, _has_costs),
    "scorecard": ModelTable(scorecard_table, why_no_decisions, lambda d: not why_no_decisions(d)),
    "cutoffs": ModelTable(cutoffs_table, why_no_decisions, _has_costs),
    "contributions": ModelTable(
        contributions_table, why_no_channels, lambda d: not why_no_channels(d)
    ),
    "budget": ModelTable(budget_table, why_no_budget, lambda d: not why_no_budget(d)),
    "response": ModelTable(response_table, why_no_channels),
    "split": ModelTable(split_table, why_no_channels),
}
CASE_TABLES = {
    "forecast": CaseTable(forecast_table),
    "forecast_total": CaseTable(forecast_total_table),
    "accuracy": CaseTable(accuracy_table, needs_outcomes=True),
}
TABLE_KEYS = (*TABLES, *CASE_TABLES)
