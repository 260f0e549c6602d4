"""Whether extra columns would explain what a model leaves unexplained."""

from collections.abc import Sequence
from math import inf, nan
from typing import NamedTuple

import numpy as np

from regcore.arrays import Ints
from regcore.data.dataset import Column
from regcore.design.build import bind
from regcore.design.encoding import Encoding
from regcore.solvers.factorisation import factorise
from regcore.solvers.matrix import Matrix
from regcore.stats.distributions import f_p_value
from regcore.stats.model import Model
from regcore.terms.factors import Term


class Gain(NamedTuple):
    f: float = nan
    p_value: float = nan
    share: float = nan  # of the unexplained variation, beyond what chance would take
    df: int = 0
    spare: int = 0  # the degrees of freedom that are left
    left: float = nan  # the share of the unexplained variation that remains

    def p_value_beyond(self, smaller: Gain) -> float:
        """For the columns that this has and `smaller` lacks."""
        df = self.df - smaller.df
        f = (smaller.left / self.left - 1) * self.spare / df if df > 0 else 0.0
        return f_p_value(max(f, 0.0), max(df, 1), self.spare)


def independent_columns(model: Model) -> Matrix:
    kept, skip = model.solution.factorisation.independent.kept, model.design.options.intercept
    return model.design.matrix.select(kept[skip:] - skip)


def gain_from(model: Model, extra: Matrix, rows: Ints | None = None) -> Gain:
    """The F test of adding columns; where the dispersion is known, the score test.

    `extra` covers just `rows`, which are positions among the used rows.
    """
    base, residuals, weights = (
        independent_columns(model),
        model.fit.working_residuals,
        model.fit.working_weights,
    )
    if rows is not None:
        base, residuals = base.take(rows), residuals[rows]
        weights = None if weights is None else weights[rows]
    intercept = model.design.options.intercept
    if extra.rows <= intercept + len(base.columns) + len(extra.columns):
        return Gain()
    factorisation = factorise(base.beside(extra), residuals, weights, intercept=intercept)
    independent, scale = factorisation.independent, factorisation.centring.scale[-1]
    gains = independent.projection[independent.kept >= intercept + len(base.columns)]
    df, spare = len(gains), extra.rows - len(independent.kept) - factorisation.extra_levels
    if not df or spare < 1:
        return Gain()
    gained, left = float(gains @ gains), max(independent.remainder**2, 1e-30)
    has_dispersion = model.fit.family.has_dispersion
    f = gained / df / (left / spare if has_dispersion else scale**2 * model.fit.dispersion)
    share = (gained - df * left / spare) / (gained + left)
    p_value = f_p_value(f, df, spare if has_dispersion else inf)
    return Gain(f, p_value, share, df, spare, left / (gained + left))


def gain_from_terms(model: Model, terms: Sequence[Term], rows: Ints | None = None) -> Gain:
    """The terms may use any column of the dataset; rows where one is blank are passed over."""
    design = model.design
    names = dict.fromkeys(name for term in terms for name in (each.name for each in term.inputs))
    columns: dict[str, Column] = {
        n: design.columns.get(n) or design.dataset.column(n) for n in names
    }
    positions = design.positions if rows is None else design.positions[rows]
    inputs = {name: column.values[positions] for name, column in columns.items()}
    complete = ~np.isnan(np.stack([*inputs.values()])).any(axis=0)
    if not complete.all():
        rows = np.flatnonzero(complete) if rows is None else rows[complete]
        inputs = {name: values[complete] for name, values in inputs.items()}
    if complete.sum() < 3:
        return Gain()
    intercept = design.options.intercept
    variables = bind(terms, columns, inputs, design.encoding.variables)
    encoding = Encoding.learn(terms, variables, inputs, intercept=intercept, earlier=design.terms)
    return gain_from(model, encoding.matrix(inputs), rows)
