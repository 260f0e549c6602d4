"""The total of several series' forecasts, whose errors may move together."""

from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.stats.group_fits import GroupFits
from regcore.stats.model import Model

_MOST_PERIODS = 1_000  # back from the latest


def total_of_all(fits: GroupFits, totals: dict[int, Floats], steps: int) -> Floats:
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
