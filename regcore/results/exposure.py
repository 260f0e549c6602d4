"""Finds an exposure that stands beside the outcome, and that the fit does not allow for."""

import re
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats
from regcore.data.dataset import Column, Kind
from regcore.design.design import Design
from regcore.methods import Method
from regcore.methods.rates import rate_method_for
from regcore.solvers.factorisation import factorise
from regcore.solvers.least_squares import least_squares
from regcore.solvers.matrix import Matrix
from regcore.stats.model import Model

_SAYS_EXPOSURE = re.compile(
    r"exposure|\bexpos?\b|(policy|person|vehicle|car).?years|at.risk|holders", re.IGNORECASE
)
_SAYS_YEARS = re.compile(r"years|duration|cover", re.IGNORECASE)  # if none is much above 1
_SAYS_RATE = re.compile(
    r"(\b|_)(rate|freq\w*|per.(year|annum)|pure.?prem\w*|(loss|burning).?cost)(\b|_)", re.IGNORECASE
)


class Exposure(NamedTuple):
    column: Column
    is_rate: bool  # or else the outcome is a total over it
    method: Method


def exposure_beside(model: Model) -> Exposure | None:
    design, response, y = model.design, model.design.response, model.design.y
    if response.is_rate or response.event or response.transform or y.min() < 0 or model.fit.drifts:
        return None
    column = next((each for each in design.known_columns if _is_exposure(design, each)), None)
    weights = design.options.weights
    if not column or weights not in ("", column.name) or design.spec.drivers == (column.name,):
        return None
    sizes = np.nan_to_num(column.values[design.positions])
    is_divided = column.name in design.spec.outcome_columns
    is_rate = bool(
        weights or is_divided or _SAYS_RATE.search(response.name) or _makes_whole(y, sizes)
    )
    method = rate_method_for(y * sizes if is_rate else y)
    # An amount that is never 0 may be the size of a claim, which no exposure changes.
    is_plain = is_rate or method.family.takes_zero or _grows_with(design, sizes)
    return Exposure(column, is_rate, method) if is_plain else None


def _grows_with(design: Design, sizes: Floats) -> bool:
    """Whether the outcome is more nearly in proportion to these than not, for given drivers."""
    if sizes.min() <= 0:
        return False
    both = Matrix.of(np.log(sizes)).beside(design.matrix)
    slope = least_squares(factorise(both, np.log(design.y), None, intercept=True)).coefficients[1]
    return bool(slope > 0.5)


def _is_exposure(design: Design, column: Column) -> bool:
    if column.kind is not Kind.NUMBER or column.name == design.response.name:
        return False
    sample = slice(None, None, len(design.y) // 2_000 | 1)
    sizes = column.values[design.positions[sample]]
    if not (np.fmin.reduce(sizes) >= 0 and len(np.unique(sizes)) > 3):
        return False
    is_cover = _SAYS_YEARS.search(column.name) and np.fmax.reduce(sizes) < 1.1
    return bool(is_cover or _SAYS_EXPOSURE.search(column.name)) or _makes_whole(
        design.y[sample], sizes
    )


def _makes_whole(rates: Floats, sizes: Floats) -> bool:
    """Whether rates that need many decimals are counts over these sizes."""
    is_fine = np.abs(rates * 1e3 - np.rint(rates * 1e3)) > 1e-3
    # With another row's size, they must not be.
    counts = rates[is_fine] * [sizes[is_fine], np.roll(sizes, len(sizes) // 2)[is_fine]]
    own, others = np.abs(counts - np.rint(counts)) < 1e-4 * np.minimum(counts, 50)
    return len(own) >= 10 and bool(own.all() and others.mean() < 0.5)
