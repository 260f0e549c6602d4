"""The ways to fit a model. A class that is listed here is offered by every front end."""

from regcore.methods.dynamic import Dynamic
from regcore.methods.fit import Fit
from regcore.methods.least_squares import LeastSquares
from regcore.methods.logistic import Logistic
from regcore.methods.marketing import Marketing
from regcore.methods.penalised import ElasticNet, Lasso, Ridge
from regcore.methods.rates import Gamma, NegativeBinomial, Poisson, Tweedie
from regcore.methods.robust import Robust

Method = type[Fit]

METHODS: dict[str, Method] = {
    method.key: method
    for method in (
        LeastSquares,
        Ridge,
        Lasso,
        ElasticNet,
        Robust,
        Logistic,
        Poisson,
        NegativeBinomial,
        Gamma,
        Tweedie,
        Dynamic,
        Marketing,
    )
}


def can_replace(key: str, method: Method) -> bool:
    """Whether another method is for the same kind of outcome, and so may be advised."""
    return METHODS[key].family is method.family and not method.drifts
