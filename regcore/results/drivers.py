"""The table of top drivers."""

import numpy as np

from regcore.results.table import Field, Shows, Table
from regcore.stats.model import Model
from regcore.stats.shapley import MOST_EXACT_TERMS, shapley_shares

_DRIVERS = (
    Field("rank", "Rank", Shows.COUNT, "1 is the driver that explains most."),
    Field("term", "Term", Shows.TEXT, "A driver; all the levels of a category count as one."),
    Field("share", "Share", Shows.SHARE, "The term's fair part of R² (its Shapley value)."),
)


def drivers_table(model: Model) -> Table:
    terms = model.design.terms
    shares = model.once(shapley_shares) * model.fit.r_squared
    order = np.argsort(-shares, kind="stable")
    columns = {
        "rank": np.arange(1, len(terms) + 1),
        "term": [terms[index].label for index in order],
        "share": shares[order],
    }
    notes = [model.fit.remarks.drivers or "The shares add up to R²."]
    notes.append("Drivers that move together share the credit, even one with no effect of its own.")
    if np.count_nonzero(shares) > MOST_EXACT_TERMS:
        notes.append("With this many terms they are estimated from a fixed sample of orders.")
    return Table.of("drivers", "Top drivers", _DRIVERS, columns, notes)
