"""The tables of a model whose drivers multiply a rate: its relativities, and its lift."""

from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.design.design import Design
from regcore.families.links import Measure
from regcore.results.fields import LEVEL, TERM, interval_fields
from regcore.results.table import Field, Shows, Table
from regcore.stats.model import Model
from regcore.stats.prediction import expectation
from regcore.stats.tariff import Rating, tariff_of
from regcore.validation.unseen import unseen, unseen_ranking
from regcore.wording import listing

BASE_RATE = "Base rate"


def is_rated(design: Design) -> bool:
    """Whether the prediction is an average that the drivers multiply, and so a price."""
    return design.response.family.link.measure is Measure.PERCENT


def why_no_relativities(design: Design) -> str:
    if design.response.link.measure is Measure.PERCENT:
        return ""
    return "Relativities need drivers that multiply; use method=poisson, negbin, gamma or tweedie."


def _size_field(design: Design, key: str) -> Field:
    options = design.options
    heading = " x ".join(filter(None, [options.exposure, options.weights])) or "Rows"
    return Field(
        key, heading, Shows.ESTIMATE, "The exposure or weight; or else the number of rows."
    )


def experience(model: Model) -> dict[Rating, Floats]:
    """For each line of each rating, as [exposure or actual or expected, line]."""
    design, (base, ratings) = model.design, model.once(tariff_of)
    sizes = np.ones(model.rows) if design.sizes is None else design.sizes
    amounts = (
        sizes,
        sizes * design.rates,
        sizes * expectation(model, model.fit.linear_predictor).mean,
    )
    return {
        rating: np.array([np.bincount(lines, each, len(rating.effects)) for each in amounts])
        for rating in (base, *ratings)
        for lines in [rating.lines(design.inputs)]
    }


def relativities(model: Model, rating: Rating) -> Floats:
    """With their lower and upper bounds."""
    margins = model.critical * rating.errors
    ends = [rating.effects, rating.effects - margins, rating.effects + margins]
    return model.design.response.to_units(np.array(ends))


def relativities_table(model: Model) -> Table:
    design, totals = model.design, model.once(experience)
    name, unit = design.response.name, design.response.per
    # fmt: off
    fields = (
        TERM,
        LEVEL,
        _size_field(design, "exposure"),
        Field("actual", "Actual", Shows.ESTIMATE, f"The total of {name} at this level."),
        Field("expected", "Expected", Shows.ESTIMATE, "The model's total for the same rows."),
        Field("relativity", "Relativity", Shows.RATIO,
              "What the level multiplies the base rate by, the other drivers held fixed."),
        *interval_fields(design.options, "the relativity"),
    )
    # fmt: on
    figures = np.hstack([[*each, *relativities(model, rating)] for rating, each in totals.items()])
    figures[:3, [bool(rating.counts) for rating in totals for _ in rating.effects]] = nan
    columns = {
        "term": [rating.name or BASE_RATE for rating in totals for _ in rating.effects],
        "level": [label for rating in totals for label in rating.labels],
        **{field.key: values for field, values in zip(fields[2:], figures, strict=True)},
    }
    kind = "median " * bool(design.response.transform)
    notes = [f"The {kind}{name}{unit} is the base rate times one relativity from each term."]
    if any(rating.counts for rating in totals):
        notes.append("For a number, multiply by it for each step above, and divide for each below.")
    table = Table.of("relativities", "Relativities", fields, columns)
    if len(lacking := np.flatnonzero(np.isnan(table["relativity"]))):
        levels = listing((table["term"][lacking] + ": " + table["level"][lacking]).tolist())
        notes.append(f"There is none for {levels}, as rows with no {name} give no rate to go by.")
    if np.isnan(table["relativity"][0]):
        notes.append("Choose other baselines, as in category(Area, Town), to get a base rate.")
    if model.fit.dependencies:
        notes.append("One that the fitted rows cannot tell from the others is set to 1.")
    return table.noting(notes)


def lift_table(model: Model) -> Table:
    design, ranking = model.design, model.once(unseen_ranking)
    average = f"The average of {design.response.title}{design.response.per}"
    fields = (
        Field("tenth", "Tenth", Shows.COUNT, "From the lowest predictions, 1, to the highest, 10."),
        _size_field(design, "weight"),
        Field("actual", "Actual", Shows.ESTIMATE, f"{average} in this tenth."),
        Field("predicted", "Predicted", Shows.ESTIMATE, f"{average} that was predicted."),
    )
    values = np.arange(1, 11), np.full(10, ranking.sizes[-1] / 10), *ranking.tenths()
    columns = {field.key: each for field, each in zip(fields, values, strict=True)}
    return Table.of("lift", "Lift", fields, columns, [model.once(unseen).source])
