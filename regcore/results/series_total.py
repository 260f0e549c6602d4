"""The total of several series' forecasts, whose errors may move together."""

from dataclasses import replace
from itertools import compress
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.results.table import Shows, Table
from regcore.stats.group_fits import GroupFits
from regcore.stats.model import Model
from regcore.wording import listing

_FIGURES = ("prediction", "low", "high")
_MOST_PERIODS = 1_000  # back from the latest


def with_totals(fits: GroupFits, table: Table, groups: list[int], steps: int) -> Table:
    """`table` has a row for each of `groups`. A series of several columns gets subtotals too."""
    naming, owners = table.fields[: list(table).index("prediction")], np.array(groups)
    cells = [[*map(field.display, table[field.key].tolist())] for field in naming]
    figures, firsts = np.transpose([table[key] for key in _FIGURES]), np.array(cells[0], object)
    rows = [
        [*names, *each, note]
        for *names, each, note in zip(*cells, figures, table["note"], strict=True)
    ]
    parts = {name: firsts == name for name in dict.fromkeys(cells[0]) if name and len(naming) > 1}
    for first, is_own in [*parts.items(), ("", np.ones(len(table), bool))]:
        label, note, is_known = (
            "Total",
            "The range allows for errors that move together.",
            is_own & ~np.isnan(figures[:, 0]),
        )
        if lacking := [
            ", ".join(row[: len(naming)]) or "new ones"
            for row in compress(rows, is_own & ~is_known)
        ]:
            label, note = (
                "Total of the rest",
                f"Without {listing(lacking)}, which cannot be forecast.",
            )
        totals = dict(zip(owners[is_known].tolist(), figures[is_known], strict=True))
        names = [*filter(None, [first]), label, *[""] * len(naming)][: len(naming)]
        rows.append([*names, *(_added(fits, totals, steps) if totals else [nan] * 3), note])
    fields = [*(replace(f, shows=Shows.TEXT) for f in naming), *table.fields[len(naming) :]]
    return Table.of_rows(table.key, table.title, fields, rows, table.notes)


def _added(fits: GroupFits, totals: dict[int, Floats], steps: int) -> Floats:
    """From each series' total with its bounds. `steps` is the number of periods in those."""
    amounts, low, high = np.transpose([*totals.values()])
    if np.isnan(amounts + low + high).any():
        return np.array([amounts.sum(), nan, nan])
    design = fits.groups.design
    last = int(design.timing.periods.max())
    net, gross = np.zeros(_MOST_PERIODS), 0.0
    for (_, model), width in zip(
        fits.each(lambda _, model: model, totals), high - low, strict=True
    ):
        assert isinstance(model, Model)
        origins, errors = model.fit.past_totals(steps)
        is_recent = origins > last - _MOST_PERIODS
        errors = (
            width * errors[is_recent] / (np.sqrt(np.mean(errors**2)) or 1.0)
            if len(errors)
            else errors
        )
        np.add.at(net, last - origins[is_recent], errors)
        gross += float(errors @ errors)
    # As many times the variance of a sum of unrelated errors as it has been.
    together = max(float(net @ net) / gross, 1.0) if gross else len(totals)
    margins = [
        min(together**0.5 * np.hypot.reduce(each), each.sum())
        for each in (amounts - low, high - amounts)
    ]
    return np.array([amounts.sum(), amounts.sum() - margins[0], amounts.sum() + margins[1]])
