"""Several models side by side, judged on the same rows by their errors on unseen rows."""

from collections.abc import Sequence
from functools import reduce
from math import nan

import numpy as np

from regcore.data.dataset import Dataset
from regcore.design.build import build_design, narrowed
from regcore.design.design import Design
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError
from regcore.results.fields import CV_RMSE, MAPE, METHOD, MODEL, OPTIONS, R_SQUARED, ROWS_USED
from regcore.results.table import Field, Shows, Table
from regcore.stats.model import Model, fit_model
from regcore.validation.backtest import Errors, backtest_of_all, plan_of, why_no_backtest
from regcore.validation.errors import cross_validated_rmse
from regcore.wording import count, listing

_FIELDS = (
    MODEL,
    METHOD,
    ROWS_USED,
    R_SQUARED,
    CV_RMSE,
    Field("rank", "Rank", Shows.COUNT, "1 is the model with the smallest error on new rows."),
    OPTIONS,
    MAPE,
    Field("last_year", "Repeating the past", Shows.ESTIMATE, "The error of that, in a backtest."),
)


def compare(dataset: Dataset, specs: Sequence[ModelSpec]) -> Table:
    """One row for each model, in the order given."""
    designs = [build_design(dataset, spec) for spec in specs]
    outcomes = list(dict.fromkeys(design.response.name for design in designs))
    if len(outcomes) != 1:
        raise ModelError(
            f"Models of different outcomes ({listing(outcomes)}) cannot be compared; "
            "give them the same outcome."
        )
    if any(
        d.options.window or (d.options.by and not d.spec.method.takes_one_series) for d in designs
    ):
        raise ModelError(
            "A model with by or window is many fits, and cannot be ranked; compare one group's, "
            "with the option where."
        )
    common = reduce(np.intersect1d, (design.row_numbers for design in designs))
    designs = [
        design
        if len(design.y) == len(common)
        else narrowed(design, np.flatnonzero(np.isin(design.dataset.row_numbers, common)))
        for design in designs
    ]
    models = [None if design.options.has_groups else fit_model(design) for design in designs]
    rows = count(len(common), "row")
    notes = [
        f"Every model is fitted to the same {rows}, and its error is in {outcomes[0]}'s units."
    ]
    figures = _by_backtest(designs, notes) or _by_leaving_out(models, notes)
    errors = np.array([each.rmse for each, _ in figures])
    columns = {
        "model": [design.spec.model_text for design in designs],
        "method": [design.spec.method.key for design in designs],
        "rows_used": [len(design.y) for design in designs],
        "r_squared": [model.fit.r_squared if model else nan for model in models],
        "cv_rmse": errors,
        "rank": np.where(np.isnan(errors), nan, 1 + (errors < errors[:, None]).sum(axis=1)),
        "options": [str(design.options) for design in designs],
        "mape": [each.mape for each, _ in figures],
        "last_year": [repeated.rmse for _, repeated in figures],
    }
    return Table.of("comparison", "Comparison", _FIELDS, columns, notes)


def _by_backtest(designs: list[Design], notes: list[str]) -> list[tuple[Errors, Errors]]:
    """On the forecasts that every model could make; none if there is no timeline."""
    if any(map(why_no_backtest, designs)):
        return []
    leader, trials = max(designs, key=lambda design: design.options.ahead or 0), []
    plan = plan_of(leader)
    for design in designs:  # each counts its periods from its own start
        shift = int(design.timing.periods.max() - leader.timing.periods.max())
        trials.append(
            backtest_of_all(design, plan._replace(origins=[each + shift for each in plan.origins]))
        )
    keys = [past.rows * (plan.horizon + 1) + past.steps if past else np.empty(0) for past in trials]
    if not len(shared := reduce(np.intersect1d, [each for each in keys if len(each)] or keys)):
        return []
    notes.append(
        f"The errors are from a backtest, up to {count(plan.horizon, 'period')} ahead, beside "
        f"those of repeating the {plan.lag_name}."
    )
    return [
        past.take(np.flatnonzero(np.isin(own, shared))).errors if past else (Errors(), Errors())
        for past, own in zip(trials, keys, strict=True)
    ]


def _by_leaving_out(models: list[Model | None], notes: list[str]) -> list[tuple[Errors, Errors]]:
    single = [model for model in models if model]
    is_alike = len({model.design.options.weights for model in single}) == 1
    errors = [cross_validated_rmse(model, weighted=is_alike) if model else nan for model in models]
    if len({model.fit.validation for model in single}) > 1:
        notes.append(
            "These methods' errors are estimated differently, so a small gap means little."
        )
    if np.isnan(errors).any():
        notes.append("A model has no error if some row cannot be predicted without itself.")
    return [(Errors(rmse=error), Errors()) for error in errors]
