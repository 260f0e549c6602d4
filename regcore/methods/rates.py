"""The methods whose drivers multiply a rate: for counts, and for skewed amounts."""

from functools import cached_property
from math import inf, log
from typing import ClassVar

import numpy as np

from regcore.arrays import Floats
from regcore.families.amounts import amounts
from regcore.families.counts import POISSON
from regcore.methods.fit import Problem, Remarks
from regcore.methods.likelihood import MaximumLikelihood
from regcore.solvers.solution import Solution
from regcore.wording import about

_LARGEST_USUAL_COUNT = 1_000  # the median of those above 0; whole amounts of money are larger


class _Rates(MaximumLikelihood):
    options: ClassVar[tuple[str, ...]] = ("se", "exposure", "spend", "margin", "price")
    remarks = Remarks(
        fit="R² is the share of the deviance that is explained; there is no adjusted R², "
        "residual SD or F.",
        drivers="The shares divide R² as the terms divide the variation of the fitted logarithms.",
    )

    @cached_property
    def counts_cases(self) -> bool:
        """Averages would not all be whole, so these are counts and how often each occurs."""
        weights = self.problem.weights
        if weights is None or self.family.has_dispersion:
            return False
        return not ((weights % 1).any() or (self.y % 1).any())

    def guess(self, line: Solution) -> Floats:
        """One Newton step from the overall rate, if that stays within reason."""
        rates = line.linear_predictor(self.matrix)
        overall = float(
            np.average(line.factorisation.data.column(-1), weights=line.factorisation.weights)
        )
        moves = rates / max(overall, 1e-300) - 1
        return log(max(overall, 1e-300)) + moves / max(1.0, float(np.abs(moves).max()) / 3)


class Poisson(_Rates):
    key, name, label = "poisson", "Poisson", "Counts, such as claims (Poisson)"
    family = POISSON

    @cached_property
    def dispersion(self) -> float:
        """Pearson's, if the counts clearly scatter more than Poisson's do, or are no counts."""
        from scipy.special import chdtrc

        pearson, df, counts = self.pearson_dispersion, self.df_of_scatter, self.y * self.weights
        if not df:
            return 1.0
        are_counts = np.abs(counts - np.rint(counts)).max() < 0.05
        return 1.0 if are_counts and chdtrc(df, pearson * df) > 0.05 else pearson

    @property
    def findings(self) -> dict[str, str]:
        if self.dispersion == 1:
            return {}
        return {
            "over_dispersion": f"The outcome's variance is {about(self.dispersion)} times that of "
            "Poisson counts, and the standard errors and intervals allow for that."
        }


class NegativeBinomial(_Rates):
    key, name, label = "negbin", "negative binomial", "Counts that vary a lot (negative binomial)"
    family = POISSON

    def maximise(self, line: Solution, start: Floats) -> Solution:
        """The coefficients and theta in turn. They hardly depend on each other."""
        self.family = counts = POISSON
        for _ in range(50):
            solution = super().maximise(line, start)
            start = solution.linear_predictor(self.matrix)
            mean = np.exp(start if self.offset is None else start + self.offset)
            better = counts.fitted_to(self.y, mean, self.weights)
            if better.theta == counts.theta or abs(better.theta / counts.theta - 1) < 1e-8:
                break
            self.family = counts = better
        self._theta = counts.theta
        return solution

    @property
    def estimated_shapes(self) -> int:
        return 1

    @property
    def findings(self) -> dict[str, str]:
        if self._theta == inf:
            return {"theta": "The counts scatter no more than Poisson's, so the fit is the same."}
        theta = about(self._theta, 6)
        return {"theta": f"The variance is the mean plus its square over {theta} (theta)."}


class Gamma(_Rates):
    key, name, label = "gamma", "gamma", "Skewed amounts above 0 (gamma)"
    family = amounts(2.0)


class Tweedie(_Rates):
    key, name, label = "tweedie", "Tweedie", "Amounts that are often 0 (Tweedie)"
    family = amounts(1.5)
    options = (*_Rates.options, "power")

    def __init__(self, problem: Problem) -> None:
        self.family = amounts(problem.settings.power)
        super().__init__(problem)


def are_counts(values: Floats) -> bool:
    positive = values[values > 0]
    are_whole = (np.abs(positive - np.rint(positive)) < 5e-3).all()  # even from a rounded rate
    return bool(are_whole and np.median(positive if len(positive) else 0) < _LARGEST_USUAL_COUNT)


def rate_method_for(values: Floats) -> type[_Rates]:
    """The one that suits an outcome which is never negative."""
    return Poisson if are_counts(values) else Tweedie if (values == 0).any() else Gamma
