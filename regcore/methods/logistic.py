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
    options = ()
    remarks = Remarks(
        fit="R² is McFadden's, and errors are those of the predicted probabilities. A logistic fit "
        "has no adjusted R², residual SD or F.",
        drivers="The shares divide McFadden's R² as the terms divide the variation of the fitted "
        "log-odds.",
    )

    def guess(self, line: Solution) -> Floats:
        """Log-odds from least squares, exact if each outcome's drivers are normal."""
        if not (self.settings.intercept and line.sigma > 0):
            return np.zeros(line.rank)
        total = line.factorisation.total_weight
        intercept = line.basis.all_coordinates(self.matrix.take(np.zeros(1, np.intp)))[0, 0]
        share = line.y_centre + line.position[0] * intercept
        variance = line.sigma**2 * self.rows / total
        explained = line.position[1:] @ line.position[1:] / total / (share * (1 - share))
        position = line.position / variance
        position[0] = (log(share / (1 - share)) + explained * (share - 0.5) / variance) / intercept
        return position

    @property
    def null_deviance(self) -> float:
        share = self.mean(self.y) if self.settings.intercept else 0.5
        entropy = share * log(share) + (1 - share) * log(1 - share)
        return -2 * self.solution.factorisation.total_weight * entropy
