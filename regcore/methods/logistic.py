"""Logistic regression, for an outcome with two values."""

from math import log

import numpy as np

from regcore.arrays import Floats
from regcore.families.binomial import BINOMIAL
from regcore.methods.fit import Remarks
from regcore.methods.likelihood import MaximumLikelihood
from regcore.solvers.solution import Solution


class Logistic(MaximumLikelihood):
    key, name, label = "logistic", "logistic", "Yes or no outcome (logistic)"
    family = BINOMIAL
    options = ("se", "event", "costs")
    remarks = Remarks(
        fit="R² is McFadden's, and errors are those of the predicted probabilities. A logistic fit "
        "has no adjusted R², residual SD or F.",
        drivers="The shares divide McFadden's R² as the terms divide the variation of the fitted "
        "log-odds.",
    )

    def guess(self, line: Solution) -> Floats:
        """Log-odds from least squares, exact if each outcome's drivers are normal."""
        zeros, share = np.zeros(self.rows), self.mean(self.y)
        if not (self.settings.intercept and line.sigma > 0 and 0 < share < 1):
            return zeros
        variance = line.sigma**2 * self.rows / line.factorisation.total_weight
        moves = line.linear_predictor(self.matrix) - share
        explained = self.mean(moves**2) / (share * (1 - share))
        guess = log(share / (1 - share)) + (moves + explained * (share - 0.5)) / variance
        at_evens = 2 * log(2) * line.factorisation.total_weight
        is_close = np.abs(guess).max() < 15 and self.likelihood.deviance(guess) < at_evens
        return guess if is_close else zeros
