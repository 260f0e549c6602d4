"""Rewrites a fitted model as a sum of pieces that a spreadsheet can add up without losing digits.

With years near 2020, the coefficients of `Year`, `Year^2` and `Year^3` cancel in all but their
last digits. Multiplied out in powers of `Year - 2020` instead, nothing cancels.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, product
from math import comb, floor, log10, prod

import numpy as np

from regcore.arrays import Floats, deviation
from regcore.design.encoding import MatrixColumn, Part
from regcore.design.terms import Factor
from regcore.design.variables import Variable, is_whole_power
from regcore.solvers import doubled
from regcore.solvers.doubled import Doubled
from regcore.stats.model import Model

# A product of parts, each raised to a power. A part that is a number is measured from its centre.
Piece = tuple[tuple[Part, int], ...]
CONSTANT: Piece = ()


@dataclass(frozen=True, eq=False)
class Pieces:
    centres: dict[Variable, float]  # of the variables that are numbers
    pieces: tuple[Piece, ...]  # the constant first
    to_blocks: Floats  # [piece, row of the solver's centred blocks]
    to_coordinates: Floats  # [piece, coordinate of the fit's basis]


def pieces_of(model: Model) -> Pieces:
    design, basis = model.design, model.fit.basis
    centring = basis.centring
    # x, x^2 and x^3 have to share one variable, or their pieces would not merge.
    bases: dict[Factor, Variable] = {}
    for factor, variable in design.encoding.variables.items():
        if not variable.levels:
            bases[_base(factor)] = Variable(_base(factor), variable.column, variable.start)
    centres = {v: _round_centre(v.evaluate(design.inputs[v.column.name])) for v in bases.values()}

    # Each row of the solver's centred blocks, as an exact sum of pieces.
    sums = [{CONSTANT: Fraction(1)}] * centring.intercept
    for column, centre, scale in zip(
        design.encoding.columns, centring.centre, centring.scale, strict=True
    ):
        amounts = {CONSTANT: Fraction(0)} | dict(_multiplied_out(column, bases, centres))
        amounts[CONSTANT] -= Fraction(centre)
        sums.append({piece: amount * Fraction(scale) for piece, amount in amounts.items()})

    places = {piece: place for place, piece in enumerate(dict.fromkeys(chain(*sums)))}
    high, low = np.zeros((2, len(places), len(sums)))
    for row, amounts in enumerate(sums):
        for piece, amount in amounts.items():
            high[places[piece], row] = nearest = float(amount)
            low[places[piece], row] = float(amount - Fraction(nearest))
    transform = doubled.matmul(Doubled(high, low), Doubled.of(basis.transform)).high
    corrected = transform if basis.correction is None else transform @ basis.correction
    return Pieces(centres, tuple(places), high, corrected)


def _base(factor: Factor) -> Factor:
    return factor.base if is_whole_power(factor) else factor


def _round_centre(values: Floats) -> float:
    """A number near the mean, short enough for a cell to hold exactly."""
    mean, spread = float(values.mean()), deviation(values)
    centre = round(mean, 1 - floor(log10(spread))) if spread else mean
    return float(f"{centre:.15g}")


def _multiplied_out(
    column: MatrixColumn, bases: dict[Factor, Variable], centres: dict[Variable, float]
) -> Iterator[tuple[Piece, Fraction]]:
    """By the binomial theorem, from x = (x - centre) + centre."""
    choices = []
    for part in sorted(column.parts, key=lambda part: str(_base(part.variable.factor))):
        factor = part.variable.factor
        if part.level is not None:
            choices.append([(part, 1, Fraction(1))])
            continue
        base = bases[_base(factor)]
        n, centre = int(factor.power) if is_whole_power(factor) else 1, Fraction(centres[base])
        choices.append([(Part(base), k, comb(n, k) * centre ** (n - k)) for k in range(n + 1)])
    for choice in product(*choices):
        piece = tuple((part, power) for part, power, _ in choice if power)
        yield piece, prod((amount for *_, amount in choice), start=Fraction(1))
