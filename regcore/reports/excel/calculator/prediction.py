"""Formulas that repeat `stats.prediction` for one case."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regcore.reports.excel.calculator.drivers import Drivers
from regcore.reports.excel.calculator.steps import Steps
from regcore.results.forecast import UNDETERMINED
from regcore.results.reasons import why_no_tests
from regcore.stats.estimates import level_effects
from regcore.stats.model import Model
from regcore.stats.pieces import Piece, Pieces
from regcore.wording import as_typed

MOST_PIECES = 400  # for an interval, which takes half their square in cells


class Prediction(NamedTuple):
    cells: dict[str, str]  # by key of the forecast table, for those that are defined
    message: str  # a formula that says why there is no prediction, if there is none
    why_no_interval: str


def write_prediction(
    steps: Steps,
    model: Model,
    pieces: Pieces,
    drivers: Drivers,
    weight: str,
    rated: Callable[[str], str] | None,
) -> Prediction:
    """`weight` is the address of the case's weight, if the model has weights.

    `rated` writes a rating table, given the address that says whether there can be a price.
    """
    level = ""
    if large := model.design.encoding.large:
        effects = steps.listing(
            f"{large.variable.label}: effects", model.once(level_effects).tolist()
        )
        found = f"INDEX({effects},{drivers.place(large.variable)})"
        level = "+" + steps.formula(large.variable.label, f"IF(ISNUMBER({found}),{found},NA())")
    steps.heading("Pieces of the model")
    for piece in pieces.pieces:
        steps.formula(_label(piece, pieces), "*".join(["1", *map(drivers.part, piece)]))
    total = steps.sums("Effect", pieces.effects[:, None])
    is_determined = _is_determined(steps, model, pieces)
    errors, why_not = "", _why_no_interval(model, pieces)
    if not why_not and model.fit.has_covariance:
        # Any root of the covariance would do, and a triangle takes half the cells.
        root = pieces.to_coordinates @ model.covariance.root
        errors = steps.sums("Uncertainty", np.linalg.qr(root.T).R.T)

    steps.heading("Result")
    is_known = steps.formula("The fitted rows determine it", is_determined)
    fitted = steps.formula("Fitted value", f"LN({rated(is_known)})" if rated else total + level)
    is_entered = steps.formula("Every entry can be used", f"ISNUMBER({total}{level})")
    ends = {"prediction": fitted} | (
        {} if why_not else _bounds(steps, model, fitted, errors, weight)
    )
    inverse = model.design.response.link.formula
    results = {
        key: steps.formula(key, f"IF({is_known},{inverse.format(end)},NA())")
        for key, end in ends.items()
    }
    lacking = "A multiplier below is missing." if rated else "The prediction is too large to show."
    message = (
        f"IF({is_entered},IF({is_known},IF(ISERROR({results['prediction']}),"
        f'"{lacking}",""),"{UNDETERMINED}"),'
        '"There is no prediction until the entries marked below are put right.")'
    )
    return Prediction(results, message, why_not)


def _label(piece: Piece, pieces: Pieces) -> str:
    words = []
    for part in piece:
        name, centre = part._replace(power=1).label, pieces.centres.get(part.variable, 0)
        moved = f"({name} {'-' if centre > 0 else '+'} {as_typed(abs(centre))})" if centre else name
        words.append(f"{moved}^{part.power}" if part.power > 1 else moved)
    return " * ".join(words) or "Constant"


def _is_determined(steps: Steps, model: Model, pieces: Pieces) -> str:
    """Whether the case keeps every exact dependency of the fitted rows."""
    if not len(null := np.array(list(model.fit.dependencies.values()))):
        return "TRUE()"
    amounts = pieces.to_blocks @ null.T
    noise = 1e-12 * np.outer(np.abs(pieces.to_blocks).max(axis=1), np.abs(null).max(axis=1))
    amounts[np.abs(amounts) < noise] = 0  # leaves most cells empty
    gaps = steps.sums("Must be 0", amounts)
    size = steps.sums("Size", np.abs(amounts).max(axis=1, keepdims=True), of_sizes=True)
    return f"SQRT(SUMSQ({gaps}))<=(1+{size})/10^6"


def _why_no_interval(model: Model, pieces: Pieces) -> str:
    if large := model.design.encoding.large:
        return f"With this many levels of {large.variable.label}, only Regcore gives an interval."
    if not model.fit.has_covariance:
        is_known = np.isfinite(model.fit.prediction_sd)
        return "" if is_known else "There is no interval, as the error on new rows is unknown."
    if not (np.isfinite(model.covariance.root).all() and np.isfinite(model.critical)):
        return why_no_tests(model) or "These rows give no interval."
    if len(pieces.pieces) > MOST_PIECES:
        return (
            f"With more than {MOST_PIECES} coefficients an interval would slow Excel down, so "
            "there is none here; forecast in Regcore to get one."
        )
    return ""


def _bounds(steps: Steps, model: Model, fitted: str, errors: str, weight: str) -> dict[str, str]:
    spreads = {}
    if errors:
        spreads["mean_"] = steps.formula("Standard error", f"SQRT(SUMSQ({errors}))")
    if model.fit.family.is_normal:
        scatter = steps.number("Scatter of single cases", model.fit.prediction_sd)
        if weight:
            average = steps.number("Average weight", float(np.mean(model.fit.weights)))
            scatter += f"/SQRT(IF(N({weight})>0,{weight},{average}))"
        both = f"SQRT(SUMSQ({','.join([scatter, *spreads.values()])}))"
        spreads[""] = steps.formula("Standard deviation for one case", both)
    critical = steps.number("Critical value", model.critical)
    return {
        f"{kind}{end}": f"{fitted}{sign}{critical}*{spread}"
        for kind, spread in spreads.items()
        for end, sign in (("low", "-"), ("high", "+"))
    }
