"""Rows that lie far from the fit or from the other rows, or that sway the fit."""

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.stats.distributions import t_p_values
from regcore.stats.model import Model

# A fault counts only if its evidence is strong and its size matters. With about ten checks, this
# keeps false alarms on clean data under one analysis in twenty.
STRONG_EVIDENCE = 0.005
MATERIAL_SHARE = 0.01
_FEWEST_SPARE_ROWS = 5


def why_residuals_tell_nothing(model: Model) -> str:
    if model.fit.drifts:
        return "the fit follows the series"
    if model.solution.is_perfect:
        return "the fit is exact"
    is_short = (
        model.rows - len(model.design.labels) - model.design.matrix.group_count < _FEWEST_SPARE_ROWS
    )
    return "there are too few rows" if is_short else ""


def outliers(model: Model) -> Ints:
    """Rows further from the fit than any of this many rows should be, the furthest first."""
    if why_residuals_tell_nothing(model) or not model.fit.family.is_normal:
        return np.empty(0, np.intp)
    standardized, studentized, _ = model.fit.influence
    sizes = np.abs(standardized if np.isnan(studentized).all() else studentized)
    suspects = np.flatnonzero(sizes > 3)
    p_values = t_p_values(sizes[suspects], model.fit.df_residual - 1) * model.rows
    far = suspects[p_values < STRONG_EVIDENCE]
    return far[np.argsort(-sizes[far])]


def cooks_distances(model: Model) -> Floats:
    """For one of each row's cases."""
    return model.fit.influence.cooks_distance * model.fit.case_share**2


def swaying_rows(model: Model) -> Ints:
    """Rows that alone shift the estimates by more than their uncertainty, the worst first."""
    cooks, far = cooks_distances(model), model.once(outliers)
    swaying = np.union1d(np.flatnonzero(cooks > 1), far[cooks[far] > 0.25])
    return swaying[np.argsort(-cooks[swaying])]


def far_drivers(model: Model) -> dict[str, Ints]:
    """By column, rows whose value is so remote that they all but set its effect: a -999."""
    design, found = model.design, dict[str, Ints]()
    if model.fit.leverage.max() <= 0.05 or why_residuals_tell_nothing(model):
        return found
    variables = design.encoding.variables.values()
    for name in sorted({v.key for v in variables if v.is_input and v.rule.shape.is_smooth}):
        low, high = np.quantile(values := design.inputs[name], [0.15, 0.85])
        far = np.flatnonzero(np.abs(values - (low + high) / 2) > 10 * (high - low))
        if high > low and len(far):
            squares = ((values - values.mean()) / np.ptp(values)) ** 2
            if squares[far].sum() > 0.8 * squares.sum():
                found[name] = far
    return found
