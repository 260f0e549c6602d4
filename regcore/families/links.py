"""The ways from a linear predictor back to the outcome's own units."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from math import log

import numpy as np

from regcore.arrays import Floats


class Measure(Enum):
    """What a step in the linear predictor does to the outcome."""

    AMOUNT = auto()
    PERCENT = auto()
    CHANCE = auto()


@dataclass(frozen=True, kw_only=True)
class Link:
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]  # of the inverse
    formula: str  # the inverse, for a spreadsheet
    measure: Measure
    is_curved: bool


def _probability(log_odds: Floats) -> Floats:
    odds_against: Floats = np.exp(-np.maximum(log_odds, -700.0))
    return 1 / (1 + odds_against)


def _probability_slope(log_odds: Floats) -> Floats:
    smaller = _probability(-np.abs(log_odds))  # which keeps its digits where 1 - p would not
    return smaller * (1 - smaller)


def _logarithm(inverse: Callable[[Floats], Floats], base: float, formula: str) -> Link:
    return Link(
        inverse=inverse,
        slope=lambda linear: inverse(linear) * log(base),
        formula=formula,
        measure=Measure.PERCENT,
        is_curved=True,
    )


IDENTITY = Link(
    inverse=lambda linear: linear,
    slope=np.ones_like,
    formula="{}",
    measure=Measure.AMOUNT,
    is_curved=False,
)
LOGIT = Link(
    inverse=_probability,
    slope=_probability_slope,
    formula="1/(1+EXP(MIN(-({}),700)))",
    measure=Measure.CHANCE,
    is_curved=True,
)
LOG = _logarithm(np.exp, np.e, "EXP({})")
LOG10 = _logarithm(lambda linear: np.power(10.0, linear), 10, "10^({})")
ROOT = Link(
    inverse=lambda linear: np.square(np.maximum(linear, 0.0)),
    slope=lambda linear: 2 * linear,
    formula="MAX({},0)^2",
    measure=Measure.AMOUNT,
    is_curved=True,
)
