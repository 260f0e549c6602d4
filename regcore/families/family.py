"""What a family declares. Nothing has a default, so an omission fails."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from regcore.arrays import Array, Floats
from regcore.families.links import Link


@dataclass(frozen=True, kw_only=True, eq=False)
class Family(ABC):
    link: Link
    linear_name: str  # of the linear predictor; empty if that is the outcome itself
    has_event: bool  # the outcome has two values, and the chance of one is modelled
    has_dispersion: bool  # the scatter is estimated, and does not follow from the mean
    is_normal: bool  # so a single case has an interval, and the residuals a shape to check
    counts_cases: bool  # a weight is a number of cases, and not a row's precision
    limits: tuple[float, float]  # of one case's outcome

    @abstractmethod
    def variance(self, mean: Floats) -> Floats:
        """Of one case, at a dispersion of 1."""

    @abstractmethod
    def deviance(self, y: Floats, linear: Floats) -> Floats:
        """Of each row, at weight 1."""

    @abstractmethod
    def newton_terms(self, y: Floats, linear: Floats) -> tuple[Floats, Floats]:
        """Each row's information and score for its linear predictor, at weight 1."""

    @abstractmethod
    def escapes(self, y: Floats) -> Array:
        """1 or -1 for a row that fits ever better as its predictor rises or falls; else 0."""

    @abstractmethod
    def log_likelihood(self, deviance: float, weights: Floats | float, rows: int) -> float:
        """Of a maximum-likelihood fit with this deviance."""
