"""Cases in the order of their predictions. Gains, lift, cut-offs, AUC and KS are read from it."""

from math import nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats


class Ranking(NamedTuple):
    """Running totals from the highest prediction down, after a first of 0. Ties enter together."""

    predictions: Floats  # descending, and so one fewer than the totals
    sizes: Floats
    actual: Floats

    @property
    def others(self) -> Floats:
        """For a yes/no outcome, like the figures below: the cases that are no."""
        return self.sizes - self.actual

    @property
    def auc(self) -> float:
        """The chance that a yes is ranked above a no, a tie counting half."""
        pairs = float(self.actual[-1] * self.others[-1])
        return float(np.trapezoid(self.actual, self.others)) / pairs if pairs > 0 else nan

    @property
    def ks(self) -> float:
        """The widest gap between the shares of yes and of no that lie above any one prediction."""
        return float(np.abs(self.actual / self.actual[-1] - self.others / self.others[-1]).max())

    def tenths(self) -> tuple[Floats, Floats]:
        """The actual and the predicted average in each tenth of the weight, from the lowest."""
        predicted = np.r_[0.0, np.cumsum(self.predictions * np.diff(self.sizes))]
        edges, size = np.linspace(0, self.sizes[-1], 11, retstep=True)
        first, second = (
            np.diff(np.interp(edges, self.sizes, each)) for each in (self.actual, predicted)
        )
        return first[::-1] / size, second[::-1] / size


def ranking_of(predicted: Floats, actual: Floats, sizes: Floats | float) -> Ranking:
    # Rounding makes ties of identical rows, whose last bits can depend on their place.
    fractions, powers = np.frexp(predicted)
    distinct, ranks = np.unique(-np.ldexp(np.round(fractions, 12), powers), return_inverse=True)
    totals = (np.bincount(ranks, sizes * each) for each in (np.ones(len(ranks)), actual))
    return Ranking(-distinct, *(np.r_[0.0, np.cumsum(each)] for each in totals))
