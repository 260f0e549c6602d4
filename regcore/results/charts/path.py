"""What the penalty does to the coefficients and to the error on new rows."""

from math import log10

import numpy as np

from regcore.results.charts.chart import Axis, Chart, Line, Role, Rule, Scale
from regcore.solvers.solution import Path
from regcore.stats.model import Model

_PENALTY = Axis("Penalty", Scale.LOG)
_NAMED_ROLES = (Role.MODEL, Role.DATA, Role.ALERT)
_MOST_LINES = 30


def _drawable_path(model: Model) -> Path:
    """A penalty of 0 has no place on a logarithmic axis."""
    path = model.fit.path
    assert path
    kept = path.penalties > 0
    return Path(path.penalties[kept], path.cv_rmse[kept], path.coefficients[:, kept])


def _chosen(model: Model) -> list[Rule]:
    if not (penalty := model.fit.figures["penalty"]):
        return []
    return [Rule(log10(penalty), vertical=True, label="Penalty used", role=Role.GUIDE)]


def coefficient_path(model: Model) -> Chart:
    path = _drawable_path(model)
    effects = path.coefficients * model.deviations[:, None]
    known = np.flatnonzero(np.isfinite(effects).all(axis=1))
    largest = known[np.argsort(-np.abs(effects[known, -1]), kind="stable")][:_MOST_LINES]
    x, named = np.log10(path.penalties), len(_NAMED_ROLES)
    lines = [Line(x, effects[index], role=Role.MUTED) for index in largest[named:]]
    for index, role in zip(largest, _NAMED_ROLES, strict=False):
        lines.append(Line(x, effects[index], label=model.design.labels[index], role=role))
    reading = (
        "Each line is a coefficient, shrinking towards 0 as the penalty grows. The drivers that "
        "hold out longest matter most."
    )
    if len(largest) < len(known):
        reading += f" These are the {len(largest)} largest of {len(known):,}."
    axis = Axis("Effect of one standard deviation")
    return Chart("Penalty path", _PENALTY, axis, (*lines, *_chosen(model)), reading)


def error_path(model: Model) -> Chart:
    path = _drawable_path(model)
    known = np.isfinite(path.cv_rmse)
    return Chart(
        "Error against penalty",
        _PENALTY,
        Axis("Error on new rows"),
        (
            Line(np.log10(path.penalties[known]), path.cv_rmse[known], role=Role.MODEL),
            *_chosen(model),
        ),
        "The lowest point predicts new rows best. Where the curve is flat, the choice of penalty "
        "hardly matters.",
    )
