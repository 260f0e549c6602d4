"""Whether a static fit's errors drift, and which of its effects are only that drift."""

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.stats.distributions import f_p_value
from regcore.stats.inference import is_evident
from regcore.stats.model import Model
from regcore.terms.factors import Term

_MOST_CELLS = 5_000_000


def _neighbours(model: Model) -> tuple[Ints, Ints]:
    """The used rows that follow another of their series, and those others."""
    if not (timeline := model.design.fitted_timeline):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    return timeline.order[1:][timeline.continues], timeline.order[:-1][timeline.continues]


def _echo(errors: Floats, later: Ints, earlier: Ints) -> float:
    size = np.abs(errors).max() or 1.0
    now, before = errors[later] / size, errors[earlier] / size
    return float(now @ before / max(before @ before, 1e-300))


def errors_drift(model: Model) -> bool:
    fit = model.fit
    if fit.drifts or not fit.family.is_normal or model.design.response.event:
        return False
    later, earlier = _neighbours(model)
    if len(later) < 10 or model.solution.is_perfect:
        return False
    return _echo(fit.residuals, later, earlier) > max(0.15, 1.65 / len(later) ** 0.5)


def vanishing_terms(model: Model) -> list[Term]:
    """The drivers that pass their test, but not once each error may carry on from the last."""
    design, solution = model.design, model.solution
    if not (model.fit.sigma > 0 and model.once(errors_drift)):
        return []
    later, earlier = (rows[-_MOST_CELLS // solution.rank :] for rows in _neighbours(model))
    rows, pairs = np.r_[later, earlier], np.arange(len(later))
    x = solution.basis.all_coordinates(design.matrix.take(rows)).T
    y = (x @ solution.position + model.fit.residuals[rows]) / model.fit.sigma
    if (spare := len(pairs) - solution.rank) < 3:
        return []
    # Cochrane and Orcutt's steps, starting from differences, where no drift can pass for an effect.
    echo = 0.99
    for _ in range(4):
        steps_x, steps_y = (each[pairs] - echo * each[len(pairs) :] for each in (x, y))
        inverse = np.linalg.pinv(steps_x.T @ steps_x, hermitian=True)
        position = inverse @ (steps_y @ steps_x)
        errors = y - x @ position
        found = _echo(errors - errors.mean(), pairs, pairs + len(pairs))
        echo = min(found + (1 + 3 * found) / len(pairs), 0.99)  # which is otherwise too small
    variance = float(np.sum((steps_y - steps_x @ position) ** 2)) / spare

    def survives(term: Term) -> bool:
        own = [
            at for at in design.encoding.positions[term] if not np.isnan(solution.coefficients[at])
        ]
        turn = solution.basis.to_coefficients[own]
        turn = turn / np.abs(turn).max(axis=1, keepdims=True, initial=1e-300)
        effects = turn @ position
        wald = effects @ np.linalg.pinv(turn @ inverse @ turn.T) @ effects / max(variance, 1e-300)
        return not own or f_p_value(wald / len(own), len(own), spare) < 1 - design.options.level

    return [
        t
        for t in design.terms
        if not design.tells_time(t) and is_evident(model, t) and not survives(t)
    ]


def recurs_each_year(model: Model, rows: Ints) -> Ints:
    """Those of some rows whose error is much like that of the same season in the year beside."""
    design = model.design
    timeline = design.fitted_timeline if len(rows) else None
    if not timeline or (year := design.timing.year) == 1:
        return rows[:0]
    residuals = model.fit.residuals
    recurs, every = np.zeros(len(rows), bool), np.ones(model.rows, bool)
    for back in (year + slip for slip in ((0,) if year < 50 else (-1, 0, 1, 2))):
        before = timeline.earlier(back, every)
        after = np.full(model.rows + 1, -1)
        after[before] = np.arange(model.rows)
        for others in (before[rows], after[rows]):
            recurs |= (others >= 0) & (residuals[others] / residuals[rows] > 1 / 3)
    return rows[recurs]
