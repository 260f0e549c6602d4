"""One rating factor's relativities, beside what happened and how much of the data lies behind."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from regcore.results.charts.chart import Axis, Bars, Chart, Intervals, Line, Role, Scale
from regcore.results.effects import ranked_drivers
from regcore.results.pricing import experience, relativities
from regcore.stats.model import Model
from regcore.stats.tariff import Rating, tariff_of

_MOST_CHARTS, _MOST_LEVELS = 4, 20


def relativity_charts(model: Model) -> Iterator[Chart]:
    """Of the categories that explain most."""
    ratings = model.once(tariff_of).ratings
    plain = {next(iter(r.levels)).key: r for r in ratings if len(r.levels) == 1 and not r.counts}
    ranked = (plain[driver.key] for driver in ranked_drivers(model) if driver.key in plain)
    charts = (_chart(model, rating) for rating in ranked)
    return islice(filter(None, charts), _MOST_CHARTS)


def _chart(model: Model, rating: Rating) -> Chart | None:
    totals, figures = model.once(experience)[rating], relativities(model, rating)
    known = np.flatnonzero(np.isfinite(figures[0]) & (totals[0] > 0))
    shown = np.sort(known[np.argsort(-totals[0, known], kind="stable")[:_MOST_LEVELS]])
    if len(shown) < 2:
        return None
    (sizes, actual, expected), places = totals[:, shown], np.arange(float(len(shown)))
    # Rates are scaled so that the level nearest the baseline has its own relativity.
    anchor = np.abs(rating.effects[shown]).argmin()
    unit = expected[anchor] / sizes[anchor] / figures[0, shown[anchor]]
    what = "Exposure" if model.design.response.is_rate else "Rows"
    layers = (
        Bars(places, sizes / totals[0].sum(), label=what, role=Role.MUTED),
        Line(places, actual / sizes / unit, label="Actual"),
        Line(places, expected / sizes / unit, label="Expected", role=Role.GUIDE),
        Intervals(places, *figures[:, shown], label="Relativity", role=Role.MODEL),
    )
    reading = (
        "A relativity holds the other drivers fixed. The actual and expected rates, each against "
        "the baseline's, include them, and should lie together. The bars are shares of the data."
    )
    if len(shown) < len(known):
        reading += f" These are the {len(shown)} largest of {len(known):,} levels."
    axis = Axis(rating.name, Scale.CATEGORY, tuple(rating.labels[line] for line in shown))
    return Chart(
        f"Relativities of {rating.name}", axis, Axis("Times the baseline"), layers, reading
    )
