"""What a family declares. Nothing has a default, so an omission fails."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from regcore.arrays import Array, Floats
from regcore.families.links import Link


@dataclass(frozen=True, kw_only=True, eq=False)
class Family(ABC):
    link: Link
    linear_name: str  # of the linear predictor; empty if that is the outcome itself
    is_canonical: bool  # the curvature of its likelihood does not depend on the outcome
    has_event: bool  # the outcome has two values, and the chance of one is modelled
    has_dispersion: bool  # the scatter is estimated, and does not follow from the mean
    is_normal: bool  # so the residuals have a shape to check
    counts_cases: bool  # a weight is a number of cases, and not a row's precision
    weights_add_up: bool  # a row is an average over its weight, and a total counts it so
    exposure_power: float  # a row's precision goes with this power of its exposure
    limits: tuple[float, float]  # of one case's outcome
    takes_zero: bool

    @abstractmethod
    def variance(self, mean: Floats) -> Floats:
        """Of one case, at a dispersion of 1."""

    @abstractmethod
    def deviance(self, y: Floats, linear: Floats) -> Floats:
        """Of each row, at weight 1."""

    @abstractmethod
    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        """Each row's curvature and score for its linear predictor, at weight 1."""

    def information(self, linear: Floats) -> Floats:
        """The curvature that is to be expected."""
        return self.newton_terms(self.link.inverse(linear), linear)[0]

    @abstractmethod
    def escapes(self, y: Floats) -> Array:
        """1 or -1 for a row that fits ever better as its predictor rises or falls; else 0."""

    @abstractmethod
    def log_likelihood(self, y: Floats, linear: Floats, weights: Floats | float) -> float:
        """Of a maximum-likelihood fit; NaN if it has no closed form."""

    @abstractmethod
    def bounds(self, mean: Floats, variance: Floats, level: float, critical: float) -> Floats:
        """The lower and the upper, for a sum of cases. `critical` is that of a normal curve."""
