"""Each fitted row's prediction by a fit that did not see it, and how those rank the outcomes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Floats, Ints
from regcore.errors import FitError
from regcore.methods.fit import Fit
from regcore.stats.model import Model
from regcore.stats.prediction import expectation
from regcore.stats.ranking import Ranking, ranking_of

_FOLDS = 5
_PLENTY, _PLENTY_EACH = (
    50_000,
    1_000,
)  # rows, and for each coefficient: then half fit as well as all


class Unseen(NamedTuple):
    """A row that counts cases may be here several times, each with some of them."""

    rows: Ints
    weights: Floats
    predicted: Floats  # at an exposure of 1
    folds: int  # 0 if the rows are too few, and these are the fit's own predictions

    @property
    def source(self) -> str:
        if not self.folds:
            return "The rows are too few to hold any back, so these figures flatter the model."
        return f"Each row is predicted by a fit that did not see it ({self.folds} folds)."


def unseen(model: Model) -> Unseen:
    fit = model.fit
    is_large = fit.rows > max(_PLENTY, _PLENTY_EACH * fit.solution.parameters)
    folds = min(2 if is_large else _FOLDS, model.covariance.clusters or _FOLDS)
    weights, parts = np.broadcast_to(fit.weights, fit.rows), []
    try:
        for done, held in enumerate(_held_back(model, folds)):
            progress.report("Trying the model on unseen rows", done / folds)
            if len(rows := np.flatnonzero(held)):
                linear = _refitted(fit, weights - held).solution.linear_predictor(
                    fit.matrix.take(rows)
                )
                parts.append((rows, held[rows], linear))
    except FitError:
        folds, parts = 0, [(np.arange(fit.rows), weights, fit.linear_predictor)]
    rows, weights, linear = map(np.concatenate, zip(*parts, strict=True))
    return Unseen(rows, weights, expectation(model, linear).mean, folds)


def _held_back(model: Model, folds: int) -> Iterator[Floats]:
    """For each fold, how much of each row's weight. Every fold gets its share of each outcome."""
    design, fit = model.design, model.fit
    weights, random = np.broadcast_to(fit.weights, fit.rows), np.random.default_rng(0)
    if clusters := model.covariance.clusters:
        codes = np.unique(design.inputs[design.options.se.cluster], return_inverse=True)[1]
        of_rows = random.permutation(clusters)[codes] % folds
        return (weights * (of_rows == fold) for fold in range(folds))
    # Shuffling starts from an order that the sheet's own has no part in.
    order = np.lexsort([np.round(fit.linear_predictor, 9), fit.y])[random.permutation(fit.rows)]
    order = order[np.argsort(design.rates[order], kind="stable")]
    is_counted = fit.counts_cases and not (weights % 1).any()
    cases, ends = weights if is_counted else np.ones(fit.rows), np.empty(fit.rows)
    ends[order] = np.cumsum(cases[order])
    # The cases are dealt out in turn, like cards.
    dealt = ((ends + fold) // folds - (ends - cases + fold) // folds for fold in range(folds))
    return (count * (weights / cases) for count in dealt)


def _refitted(fit: Fit, weights: Floats) -> Fit:
    rows = np.flatnonzero(weights > 0)
    if len(rows) <= fit.solution.rank or not np.ptp(fit.y[rows]):
        raise FitError("Too few rows.")
    start = None if fit.solution.is_separated or fit.solution.levels else fit.linear_predictor
    given = None if fit.problem.weights is None else weights
    return type(fit)(fit.problem._replace(weights=given, start=start).take(rows))


def unseen_ranking(model: Model) -> Ranking:
    design, (rows, weights, predicted, _) = model.design, model.once(unseen)
    sizes = weights if design.exposure is None else weights * design.exposure[rows]
    return ranking_of(predicted, design.rates[rows], sizes)


def discrimination(model: Model) -> dict[str, float]:
    """For a yes/no outcome with rows enough."""
    if not (model.fit.family.has_event and model.once(unseen).folds):
        return {}
    ranking = model.once(unseen_ranking)
    return {"unseen_auc": ranking.auc, "gini": 2 * ranking.auc - 1, "ks": ranking.ks}
