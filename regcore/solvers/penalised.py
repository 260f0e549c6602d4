"""What ridge, the lasso and the elastic net share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.errors import FitError
from regcore.solvers.basis import Basis
from regcore.solvers.factorisation import Factorisation, triangle_of

PATH_LENGTH = 100


@dataclass(frozen=True, eq=False)
class Penalised:
    """A problem whose "slopes" are those of the varying columns, in the blocks' scaled units."""

    factorisation: Factorisation
    standardize: bool

    def __post_init__(self) -> None:
        if not self.varies.any():
            raise FitError("Every driver has the same value in every usable row; choose others.")

    @property
    def skip(self) -> int:
        """The number of unpenalised rows at the start of a block."""
        return int(self.factorisation.intercept)

    @property
    def y_scale(self) -> float:
        return float(self.factorisation.centring.scale[-1])

    @property
    def y_centre(self) -> float:
        return float(self.factorisation.centring.centre[-1])

    @cached_property
    def varies(self) -> Bools:
        sizes = self.factorisation.deviations if self.skip else self.factorisation.lengths
        return sizes[:-1] > 0

    @cached_property
    def rows(self) -> Ints:
        """Those rows of a block that have a slope."""
        return self.skip + np.flatnonzero(self.varies)

    @cached_property
    def units(self) -> Floats:
        """Each slope times this, over `y_scale`, is the number that is penalised."""
        scale = self.factorisation.centring.scale[:-1][self.varies]
        if not self.standardize:
            return scale
        deviations = self.factorisation.deviations[:-1][self.varies]
        return np.where(deviations > 0, deviations, 1.0) * scale

    def with_intercept(self, slopes: Floats) -> Floats:
        """Coefficients of the blocks' rows, for each column of `slopes`."""
        triangle = self.factorisation.triangle
        full = np.zeros((triangle.shape[1] - 1, slopes.shape[1]))
        full[self.rows] = slopes
        if self.skip:
            full[0] = (triangle[0, -1] - triangle[0, self.rows] @ slopes) / triangle[0, 0]
        return full

    def to_units(self, slopes: Floats) -> Floats:
        centring = self.factorisation.centring.first(len(self.varies))
        coefficients = centring.to_units(self.with_intercept(slopes)) / self.y_scale
        coefficients[: self.skip] += self.y_centre
        coefficients[self.skip + np.flatnonzero(~self.varies)] = np.nan
        return coefficients

    def shrunk_basis(self, active: Bools, ridge: float) -> tuple[Basis, Floats]:
        """The basis, and the triangle with y last, of the active columns over ridge's rows."""
        kept = np.concatenate([np.arange(self.skip), self.rows[active]])
        extra = np.zeros((len(kept) + 1, len(kept) + 1))
        slopes = np.arange(self.skip, len(kept))
        extra[slopes, slopes] = np.sqrt(ridge) * self.units[active]
        stacked = np.vstack([self.factorisation.triangle[:, [*kept, -1]], extra])
        triangle = triangle_of(stacked)[:-1]
        return Basis.of(self.factorisation, kept, np.linalg.inv(triangle[:, :-1])), triangle
