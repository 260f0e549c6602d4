"""A model as a tariff: a base, and for each term a table of what its levels add to it.

Relativities, a scorecard, an applicant's reasons and the rating calculator are all read from this.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import nan, prod
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats, Ints, is_switch, places_among
from regcore.data.bands import in_reading_order
from regcore.data.dataset import Kind
from regcore.design.design import Design
from regcore.design.encoding import Part
from regcore.solvers.solution import UNBOUNDED_DISTANCE
from regcore.stats.estimates import level_effects, level_errors
from regcore.stats.model import Model
from regcore.stats.pieces import Piece, Pieces, pieces_of
from regcore.steps import unit_step
from regcore.terms.variables import Inputs, Variable
from regcore.wording import as_typed

_POWERS = {1: "", 2: ", squared", 3: ", cubed"}


class Count(NamedTuple):
    """Of the steps by which a number exceeds its centre."""

    variable: Variable
    centre: float
    step: float
    power: int

    @property
    def words(self) -> str:
        power = _POWERS.get(self.power, f", to the power {self.power}")
        return f"each {as_typed(self.step)} above {as_typed(self.centre)}{power}"


@dataclass(frozen=True, eq=False)
class Rating:
    """One term. It has a line for each combination of its levels, the last changing fastest."""

    name: str
    levels: dict[Variable, list[float]]
    counts: tuple[Count, ...]  # which a line's effect is multiplied by
    effects: Floats  # on the linear predictor; NaN where separation has left no finite one
    errors: Floats

    @cached_property
    def labels(self) -> list[str]:
        names = [[*map(v.rule.name_of, codes)] for v, codes in self.levels.items()]
        return [" & ".join(words) for words in product(*names, *([c.words] for c in self.counts))]

    def lines(self, inputs: Inputs) -> Ints:
        """Of rows that can be predicted."""
        lines = np.zeros(len(next(iter(inputs.values()))), np.intp)
        for variable, codes in self.levels.items():
            places = places_among(variable.evaluate(inputs), np.array(codes))
            lines = lines * len(codes) + np.minimum(places, len(codes) - 1)
        return lines

    def multiples(self, inputs: Inputs) -> Floats | float:
        steps = (
            ((c.variable.evaluate(inputs) - c.centre) / c.step) ** c.power for c in self.counts
        )
        return prod(steps, start=1.0)


class Tariff(NamedTuple):
    base: Rating
    ratings: list[Rating]


def tariff_of(model: Model) -> Tariff:
    design, pieces = model.design, model.once(pieces_of)
    effects = pieces.effects.copy()
    errors = np.linalg.norm(pieces.to_coordinates @ model.covariance.root, axis=1)
    if model.solution.unbounded:
        effects[np.vecdot(pieces.to_coordinates, pieces.to_coordinates) > UNBOUNDED_DISTANCE] = nan
    errors[np.isnan(effects) | (errors == 0)] = nan
    by_term = defaultdict[Piece, dict[Piece, tuple[float, float]]](dict)
    for piece, effect, error in zip(pieces.pieces, effects, errors, strict=True):
        by_term[tuple(part._replace(code=None) for part in piece)][piece] = effect, error
    base, *ratings = (_rating(design, pieces, *each) for each in by_term.items())
    for rating in ratings if model.fit.dependencies else ():  # a combination that no row has
        rating.effects[np.bincount(rating.lines(design.inputs), None, len(rating.effects)) == 0] = (
            nan
        )
    if large := design.encoding.large:
        order = np.argsort(large.levels)
        levels = {large.variable: sorted(large.levels)}
        own = model.once(level_effects), np.r_[nan, model.once(level_errors)[1:]]
        ratings.append(Rating(large.variable.label, levels, (), own[0][order], own[1][order]))
        base.errors[:] = nan
    return Tariff(base, ratings)


def _rating(
    design: Design, pieces: Pieces, parts: Piece, figures: dict[Piece, tuple[float, float]]
) -> Rating:
    levels, counts = {}, []
    for variable, power, _ in parts:
        if codes := design.encoding.levels.get(variable):
            is_text = variable.rule.kind is Kind.TEXT
            levels[variable] = (
                in_reading_order(codes, variable.rule.name_of) if is_text else sorted(codes)
            )
        elif is_switch(values := variable.evaluate(design.inputs)):
            levels[variable] = [0.0, 1.0]
        else:
            counts.append(Count(variable, pieces.centres[variable], unit_step(values), power))
    table = np.full((*map(len, levels.values()), 2), (0.0, nan))
    for piece, both in figures.items():
        table[tuple(_place(part, levels) for part in piece if part.variable in levels)] = both
    table *= prod(count.step**count.power for count in counts)
    labels = {part.variable: part.label for part in parts}
    name = "*".join(labels[variable] for variable in (*levels, *(c.variable for c in counts)))
    return Rating(name, levels, tuple(counts), *table.reshape(-1, 2).T)


def _place(part: Part, levels: dict[Variable, list[float]]) -> int:
    return 1 if part.code is None else levels[part.variable].index(part.code)
