"""Ridge, the lasso and the elastic net, which shrink the coefficients."""

from functools import cached_property
from math import nan, sqrt
from typing import ClassVar

import numpy as np

from regcore.arrays import Floats
from regcore.families.gaussian import GAUSSIAN
from regcore.methods.fit import Fit, Influence, Remarks, Settings
from regcore.solvers.elastic import elastic_net
from regcore.solvers.factorisation import Factorisation
from regcore.solvers.ridge import ridge
from regcore.solvers.solution import Path, Solution
from regcore.wording import rounded

_REMARKS = Remarks(
    fit="A penalised fit has no F, AIC or BIC.",
    residuals="Studentized residuals and Cook's distance are not defined for this method.",
    drivers="The shares divide R² as the terms divide the variation of the fitted values.",
    effects="The penalty shrinks the effects towards zero, so the true ones may be larger.",
    no_effect="The penalty finds no use for {}.",
    no_tests="Penalised estimates are shrunk on purpose, so they have no p-values or intervals.",
    no_p_value="No p-value: penalised.",
    no_verdict="A penalised fit has no intervals, so it cannot say what pays; use least squares.",
)


class _Penalised(Fit):
    family = GAUSSIAN
    options: ClassVar[tuple[str, ...]] = ("penalty", "standardize", "spend", "margin", "price")
    has_covariance = has_sums_of_squares = resists_outliers = takes_groups = False
    drops_drivers = True
    penalty: float

    @classmethod
    def needs_a_row_for_each_coefficient(cls, settings: Settings) -> bool:
        return settings.penalty == 0

    @property
    def description(self) -> str:
        return f"{self.name}, with a penalty of {rounded(self.penalty, 4)}"

    @property
    def figures(self) -> dict[str, float]:
        return {"penalty": self.penalty}

    @property
    def dependencies(self) -> dict[int, Floats]:
        """The penalty settles every dependency but a column's being constant."""
        if not self.penalty:
            return super().dependencies
        lacking = np.isnan(self.solution.coefficients)
        return {at: np.eye(1, len(lacking), at)[0] for at in np.flatnonzero(lacking).tolist()}

    @cached_property
    def df_residual(self) -> float:
        """The effective number."""
        return self.rows - (float(self.leverage.sum()) if self.penalty else self.solution.rank)

    @property
    def df(self) -> float:
        return self.rows - 1

    @property
    def prediction_sd(self) -> float:
        return self.cv_rmse * sqrt(float(np.mean(self.weights)))

    @property
    def r_squared(self) -> float:
        return self._share_of_squares()

    @property
    def log_likelihood(self) -> float:
        return nan

    @cached_property
    def loo_residuals(self) -> Floats:
        """Exact for ridge; for the others, as if the same drivers were kept."""
        return self.residuals / self.one_minus_leverage

    @cached_property
    def influence(self) -> Influence:
        return self._standardized(self.residual_sd)


class Ridge(_Penalised):
    key, name, label = "ridge", "ridge", "Shrink the effects (ridge)"
    remarks = _REMARKS

    def solve(self, factorisation: Factorisation) -> Solution:
        solution, self.penalty, self._find_path = ridge(
            factorisation, self.settings.penalty, standardize=self.settings.standardize
        )
        return solution

    @property
    def path(self) -> Path:
        return self._find_path()


class ElasticNet(_Penalised):
    key, name, label = "elastic", "elastic net", "Shrink and drop (elastic net)"
    options = (*_Penalised.options, "mix")
    remarks = _REMARKS._replace(zero="Dropped by the penalty.")
    validation = "10-fold"

    @property
    def _mix(self) -> float:
        return self.settings.mix

    def solve(self, factorisation: Factorisation) -> Solution:
        solution, self.penalty, self._path = elastic_net(
            factorisation, self.settings.penalty, self._mix, standardize=self.settings.standardize
        )
        return solution

    @property
    def path(self) -> Path:
        return self._path

    @cached_property
    def cv_rmse(self) -> float:
        return float(self._path.cv_rmse[self._path.penalties == self.penalty][0])


class Lasso(ElasticNet):
    key, name, label = "lasso", "lasso", "Drop weak drivers (lasso)"
    options = _Penalised.options

    @property
    def _mix(self) -> float:
        return 1.0
