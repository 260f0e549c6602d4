"""How well the predictions for unseen rows rank what happened."""

import numpy as np

from regcore.results.charts.chart import Axis, Bars, Chart, Line, Role, Scale
from regcore.results.charts.fit import diagonal, observed_shares
from regcore.results.scale import scale_of
from regcore.stats.model import Model
from regcore.validation.unseen import unseen, unseen_ranking


def calibration(model: Model) -> Chart:
    held, title = model.once(unseen), model.design.response.title
    observed = observed_shares(model, held.predicted, model.design.y[held.rows], held.weights)
    return Chart(
        "Actual against predicted chance",
        Axis(f"Predicted chance of {title}", Scale.SHARE),
        Axis(f"Actual share of {title}", Scale.SHARE),
        (diagonal(0.0, observed.positions.max(), "Perfect prediction"), observed),
        "Rows are grouped by their predicted chance. Where the intervals cross the line, the "
        f"chances can be taken at face value. {held.source}",
    )


def gains(model: Model) -> Chart:
    ranking, title = model.once(unseen_ranking), model.design.response.title
    picked, found = ranking.sizes / ranking.sizes[-1], ranking.actual / ranking.actual[-1]
    drawn = np.unique(np.linspace(0, len(picked) - 1, 300).astype(np.intp))
    curve = Line(picked[drawn], found[drawn], label="The model", role=Role.MODEL)
    return Chart(
        "How well the model ranks cases",
        Axis("Share of rows, from the highest predicted chance down", Scale.SHARE),
        Axis(f"Share of {title} found", Scale.SHARE),
        (diagonal(0.0, 1.0, "Guessing"), curve),
        f"The fifth of the rows with the highest chances holds {np.interp(0.2, picked, found):.0%} "
        f"of the cases of {title}. {model.once(unseen).source}",
    )


def lift(model: Model) -> Chart:
    (actual, predicted), tenths = model.once(unseen_ranking).tenths(), np.arange(10.0)
    names = tuple(str(tenth) for tenth in range(1, 11))
    return Chart(
        "Lift",
        Axis("Tenths, from the lowest predictions to the highest", Scale.CATEGORY, names),
        scale_of(model.design.response).axis,
        (
            Bars(tenths, actual, label="Actual"),
            Line(tenths, predicted, label="Predicted", role=Role.MODEL),
        ),
        "The more steeply the bars rise, the better the model tells cases apart; the closer they "
        f"keep to the line, the truer its rates. {model.once(unseen).source}",
    )
