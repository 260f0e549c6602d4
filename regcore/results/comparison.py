"""Several models side by side, judged on the same rows by their errors on unseen rows."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from regcore.data.dataset import Dataset
from regcore.design.build import build_design, narrowed
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError
from regcore.results.fields import CV_RMSE, METHOD, MODEL, OPTIONS, R_SQUARED, ROWS_USED
from regcore.results.table import Field, Shows, Table
from regcore.stats.model import fit_model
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
    if any(design.options.has_groups for design in designs):
        raise ModelError(
            "A model with by or window is many fits, and cannot be ranked; compare one group's, "
            "with the option where."
        )
    common = reduce(np.intersect1d, (design.row_numbers for design in designs))
    models = [
        fit_model(
            design
            if len(design.y) == len(common)
            else narrowed(design, np.flatnonzero(np.isin(design.dataset.row_numbers, common)))
        )
        for design in designs
    ]

    is_alike = len({design.options.weights for design in designs}) == 1
    errors = np.array([cross_validated_rmse(model, weighted=is_alike) for model in models])
    columns = {
        "model": [design.spec.model_text for design in designs],
        "method": [model.fit.key for model in models],
        "rows_used": [model.rows for model in models],
        "r_squared": [model.fit.r_squared for model in models],
        "cv_rmse": errors,
        "rank": np.where(np.isnan(errors), np.nan, 1 + (errors < errors[:, None]).sum(axis=1)),
        "options": [str(design.options) for design in designs],
    }
    rows = count(len(common), "row")
    notes = [
        f"Every model is fitted to the same {rows}, and its error is in {outcomes[0]}'s units."
    ]
    if len({model.fit.validation for model in models}) > 1:
        notes.append(
            "Lasso and elastic net errors are estimated differently, so a small gap means little."
        )
    if np.isnan(errors).any():
        notes.append("A model has no error if some row cannot be predicted without itself.")
    return Table.of("comparison", "Comparison", _FIELDS, columns, notes)
