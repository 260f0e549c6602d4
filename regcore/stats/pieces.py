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

from regcore.arrays import Floats, deviation, is_switch
from regcore.design.encoding import Part
from regcore.solvers import doubled
from regcore.solvers.doubled import Doubled
from regcore.stats.model import Model
from regcore.terms.variables import Variable

# A product of parts. One that is a number is measured from its centre.
Piece = tuple[Part, ...]
CONSTANT: Piece = ()


@dataclass(frozen=True, eq=False)
class Pieces:
    centres: dict[Variable, float]  # of the variables that are numbers
    pieces: tuple[Piece, ...]  # the constant first
    to_blocks: Floats  # [piece, row of the solver's centred blocks]
    to_coordinates: Floats  # [piece, coordinate of the fit's basis]
    effects: Floats  # of each piece, on the linear predictor


def pieces_of(model: Model) -> Pieces:
    design, basis = model.design, model.solution.basis
    centring = basis.centring
    columns = [each.parts for each in design.encoding.coefficients if each.parts]
    numbers = dict.fromkeys(p.variable for parts in columns for p in parts if p.code is None)
    centres = {variable: _round_centre(variable.evaluate(design.inputs)) for variable in numbers}

    # Each row of the solver's centred blocks, as an exact sum of pieces.
    sums = [{CONSTANT: Fraction(1)}] * centring.intercept
    for parts, centre, scale in zip(columns, centring.centre, centring.scale, strict=True):
        amounts = {CONSTANT: Fraction(0)} | dict(_multiplied_out(parts, centres))
        amounts[CONSTANT] -= Fraction(centre)
        sums.append({piece: amount * Fraction(scale) for piece, amount in amounts.items()})

    places = {piece: place for place, piece in enumerate(dict.fromkeys(chain([CONSTANT], *sums)))}
    high, low = np.zeros((2, len(places), len(sums)))
    for row, amounts in enumerate(sums):
        for piece, amount in amounts.items():
            high[places[piece], row] = nearest = float(amount)
            low[places[piece], row] = float(amount - Fraction(nearest))
    transform = doubled.matmul(Doubled(high, low), Doubled.of(basis.transform)).high
    corrected = transform if basis.correction is None else transform @ basis.correction
    effects = corrected @ model.solution.position
    effects[0] += model.solution.y_centre
    return Pieces(centres, tuple(places), high, corrected, effects)


def _round_centre(values: Floats) -> float:
    """A number near the mean, short enough for a cell to hold exactly."""
    if is_switch(values):
        return 0.0
    mean, spread = float(values.mean()), deviation(values)
    centre = round(mean, 1 - floor(log10(spread))) if spread else mean
    centre = centre if (values[:1_000] % 1).any() else round(centre)
    return float(f"{centre:.15g}")


def _multiplied_out(
    parts: Piece, centres: dict[Variable, float]
) -> Iterator[tuple[Piece, Fraction]]:
    """By the binomial theorem, from x = (x - centre) + centre."""
    choices = []
    for part in sorted(parts, key=lambda part: part.variable.key):
        if part.code is not None:
            choices.append([(part, Fraction(1))])
            continue
        n, centre = part.power, Fraction(centres[part.variable])
        choices.append(
            [(Part(part.variable, k), comb(n, k) * centre ** (n - k)) for k in range(n + 1)]
        )
    for choice in product(*choices):
        piece = tuple(part for part, _ in choice if part.power)
        yield piece, prod((amount for _, amount in choice), start=Fraction(1))
