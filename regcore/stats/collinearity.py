"""Drivers that move together so closely that their separate effects are uncertain."""

from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats
from regcore.solvers.factorisation import triangle_of
from regcore.stats.model import Model
from regcore.terms.factors import Term

HIGH_INFLATION = 10.0


class CollinearGroup(NamedTuple):
    terms: tuple[Term, ...]
    inflation: float  # the largest variance inflation factor
    moves: Floats  # how far each term usually moves when the first rises by 1


def collinear_groups(model: Model) -> tuple[float, list[CollinearGroup]]:
    """The largest inflation, and the groups above the limit.

    Only plain numbers count: powers, products and a category's levels overlap by construction.
    """
    factorisation = model.solution.factorisation
    skip, aliased = int(factorisation.intercept), factorisation.independent.null
    plain = [
        (index, term)
        for index, (term, parts) in enumerate(model.design.encoding.coefficients)
        if len(parts) == 1
        and parts[0].variable is model.design.encoding.variables[term.factors[0]]
        and parts[0].code is None
        and term.factors[0].power == 1
        and index not in aliased
    ]
    if len(plain) < 2:
        return 1.0, []
    indices = np.array([index for index, _ in plain]) - skip
    columns = factorisation.triangle[skip:, indices + skip]
    lengths = factorisation.lengths[indices]
    inverse = np.linalg.inv(triangle_of(columns / lengths))
    precision = inverse @ inverse.T
    inflation = precision.diagonal()
    partial = np.abs(precision) / np.sqrt(np.outer(inflation, inflation))
    linked = (partial > 0.3) & (np.minimum.outer(inflation, inflation) > HIGH_INFLATION / 4)

    groups, free = [], np.ones(len(plain), bool)
    for worst in np.argsort(-inflation):
        if inflation[worst] > HIGH_INFLATION and free[worst]:
            members = free & linked[worst]
            members[np.argsort(-partial[worst])[:2]] = True  # itself and its closest partner
            free &= ~members
            units = columns[:, members] / factorisation.centring.scale[indices[members]]
            units /= np.abs(units[:, 0]).max()
            moves = units[:, 0] @ units / (units[:, 0] @ units[:, 0])
            terms = tuple(plain[member][1] for member in np.flatnonzero(members))
            groups.append(CollinearGroup(terms, float(inflation[worst]), moves))
    return float(inflation.max()), groups
