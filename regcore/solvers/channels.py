"""Fits channels of spending, and gives what each brought and would bring, draw by draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.baseline import evidence
from regcore.solvers.carry_over import CURVES, Shapes, responses, shapes_for, totals_at
from regcore.solvers.mix import USUAL_SCALE, reduced, sample
from regcore.solvers.seasons import Seasons

MULTIPLES = np.linspace(0, 2, 41)  # of a channel's spend, at which its curve is known
_MOST_BROUGHT = 1.1  # of an outcome that is never negative: all of it, and room for error
_MOSTLY = 0.6  # of the prior's variance, left by the data
THINNED = slice(None, None, 7)  # draws enough for a standard deviation, from every chain


class Panel(NamedTuple):
    """The fitted rows' places among some series and periods."""

    series: Ints
    places: Ints  # periods after the first
    first: int
    seasons: Seasons
    sizes: Floats  # of each series: its average outcome

    @property
    def row_sizes(self) -> Floats:
        return self.sizes[self.series]


@dataclass(frozen=True, eq=False)
class Spending:
    """Of one channel."""

    panel: Panel
    amounts: Floats  # [series, place]

    @property
    def shapes(self) -> Shapes:
        return shapes_for(round(self.panel.seasons.days or 7))

    @cached_property
    def by_row(self) -> Floats:
        return self.amounts[self.panel.series, self.panel.places]

    @cached_property
    def total(self) -> float:
        return float(self.by_row.sum())

    @cached_property
    def usual(self) -> Floats:
        """For each series, that against which saturation is measured: its share while it ran."""
        running, sizes = np.flatnonzero(self.amounts.any(axis=0)), self.panel.sizes
        usual: Floats = np.abs(self.amounts[:, running[0] : running[-1] + 1]).mean() * sizes
        return usual / sizes.mean()

    def stocks_of(self, amounts: Floats, series: Ints, places: Ints) -> Floats:
        return self.shapes.stocks(amounts / self.usual[:, None])[:, series, places]

    @cached_property
    def stocks(self) -> Floats:
        return self.stocks_of(self.amounts, self.panel.series, self.panel.places)

    def responses_at(self, multiples: Floats) -> Floats:
        return totals_at(self.stocks, self.panel.row_sizes, multiples)

    @cached_property
    def responses(self) -> Floats:
        """The total of each shape: as it was, and with a hundredth more."""
        return np.maximum(self.responses_at(np.array([1, 1.01])).T, 1e-30)


@dataclass(frozen=True, eq=False)
class Channel:
    """Figures are in the outcome's units, with the draws first."""

    spending: Spending
    shapes: Ints
    total_returns: Floats
    is_mostly_prior: bool

    @cached_property
    def _heights(self) -> Floats:
        heights: Floats = self.curve_now / self.spending.responses[0, self.shapes]
        return heights

    @cached_property
    def returns(self) -> Floats:
        """On 1% more. What has yet to work after the last period is taken to do as well."""
        spending = self.spending
        worked = np.maximum(spending.stocks @ spending.usual[spending.panel.series], 1e-30)
        rises = np.diff(spending.responses, axis=0)[0] / np.repeat(worked / 100, CURVES)
        returns: Floats = self._heights * rises[self.shapes]
        return returns

    @cached_property
    def curves(self) -> Floats:
        """What it would have brought at each of `MULTIPLES`."""
        return self._heights[:, None] * self.spending.responses_at(MULTIPLES)[self.shapes]

    def periods_until(self, share: float) -> Ints:
        """This share of an amount's effect has arrived, in each draw in which it has any."""
        return self.spending.shapes.periods_until(share)[self.shapes[self.total_returns > 0]]

    def effects(self, stocks: Floats, series: Ints) -> tuple[Floats, Floats]:
        """On some rows: the expected one, and how far the thinned draws' lie from their average."""
        values, spending = responses(stocks), self.spending
        heights = np.bincount(self.shapes, self._heights, len(values)) / len(self.shapes)
        drawn = self._heights[THINNED, None] * values[self.shapes[THINNED]]
        drawn -= self.total_returns[THINNED, None] * spending.total / spending.panel.row_sizes.sum()
        sizes = spending.panel.sizes[series]
        return heights.astype(np.float32) @ values * sizes, drawn * sizes

    @cached_property
    def by_row(self) -> Floats:
        """What it is expected to have brought to each fitted row."""
        brought = self.effects(self.spending.stocks, self.spending.panel.series)[0]
        return brought * float(self.curve_now.mean() / (brought.sum() or 1.0))

    @property
    def curve_now(self) -> Floats:
        return self.total_returns * self.spending.total


class Mix(NamedTuple):
    channels: list[Channel]
    overlaps: Floats
    controls: Floats  # [draw, control]
    control_covariance: Floats  # about those


def fit_mix(y: Floats, spendings: Sequence[Spending], controls: Floats, counted: Bools) -> Mix:
    """To the rows that are `counted`. `controls` are [control, row]."""
    panel, totals = spendings[0].panel, np.array([each.total for each in spendings])
    unit = panel.row_sizes.sum() / totals.sum()
    # In orders of their own, so that the draws do not depend on those of the sheet.
    rows = np.lexsort((panel.places, panel.row_sizes))
    rows = rows[counted[rows]]
    order, bases, loadings = np.argsort(-totals, kind="stable"), [], []
    for done, spending in enumerate(spendings[at] for at in order.tolist()):
        progress.report("Trying carry-over and saturation", done / len(order))
        basis, multiples = reduced(responses(spending.stocks[:, rows]))
        bases.append(basis)
        loadings.append(multiples * (unit * spending.total / spending.responses[0]))
    scaled = controls / panel.row_sizes
    spreads = np.maximum(np.abs(scaled).max(axis=1), 1e-300)
    columns = (scaled / spreads[:, None])[:, rows], *bases, (y / panel.row_sizes)[rows]
    places = panel.series[rows], panel.first + panel.places[rows]
    found = evidence(np.vstack(columns), *places, panel.seasons)
    draws, back = sample(found, loadings, spendings[0].shapes.chances), np.argsort(order)

    is_possible = draws.returns @ totals[order] <= _MOST_BROUGHT * totals.sum()
    if y.min() >= 0 and is_possible.mean() > 0.2:
        draws = draws.take(is_possible)

    # The prior's long tails make it about twice as wide as its scale.
    overlaps, prior = draws.overlaps[np.ix_(back, back)], (2 * max(draws.scale, USUAL_SCALE)) ** -2
    information = overlaps * np.sqrt(np.outer(*[draws.precisions[back]] * 2))
    prior_shares = np.linalg.inv(information + prior * np.eye(len(back))).diagonal() * prior
    channels = [
        Channel(spending, draws.shapes[:, at], unit * draws.returns[:, at], bool(share > _MOSTLY))
        for spending, at, share in zip(spendings, back, prior_shares, strict=True)
    ]
    covariance = draws.control_covariance / np.outer(spreads, spreads)
    return Mix(channels, overlaps, draws.controls / spreads, covariance)
