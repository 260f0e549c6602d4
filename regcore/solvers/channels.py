"""Fits channels of spending, and gives what each brought and would bring, draw by draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.baseline import evidence
from regcore.solvers.carry_over import Shapes, shapes_for
from regcore.solvers.mix import USUAL_SCALE, Draws, reduced, sample
from regcore.solvers.panel import Panel

MULTIPLES = np.linspace(0, 2, 41)  # of a channel's spend, at which its curve is known
MOST_BROUGHT = 1.1  # of an outcome that is never negative: all of it, and room for error
THINNED = slice(None, None, 7)  # draws enough for a standard deviation, from every chain
_MOSTLY = 0.6  # of the prior's variance, left by the data
_FAR, _ECHO = 5, 8  # times the third largest amount; and the periods in which such a one shows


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
    def is_far(self) -> Bools:
        """The row or two, if any, whose spend is unlike that of all the many others."""
        shares = self.by_row / self.panel.row_sizes
        largest = np.sort(shares[shares > 0])
        return shares > (_FAR * largest[-3] if len(largest) > 12 else np.inf)

    @property
    def follows_far(self) -> Bools:
        """Such rows, and the next few."""
        panel, far = self.panel, np.flatnonzero(self.is_far)
        since = panel.places - panel.places[far, None]
        is_soon = (panel.series == panel.series[far, None]) & (since >= 0) & (since <= _ECHO)
        follows: Bools = is_soon.any(axis=0)
        return follows

    @cached_property
    def usual(self) -> Floats:
        """For each series, that against which saturation is measured: its share while it ran."""
        running, sizes = np.flatnonzero(self.amounts.any(axis=0)), self.panel.sizes
        usual: Floats = np.abs(self.amounts[:, running[0] : running[-1] + 1]).mean() * sizes
        return usual / sizes.mean()

    def stocks_of(self, amounts: Floats, series: Ints, places: Ints, own: Floats) -> Floats:
        usual = self.usual
        return self.shapes.stocks(amounts / usual[:, None], (series, places), own / usual[series])

    @cached_property
    def stocks(self) -> Floats:
        return self.stocks_of(self.amounts, self.panel.series, self.panel.places, self.by_row)

    def totals_at(self, multiples: Floats) -> Floats:
        return self.shapes.totals(self.stocks, self.panel.weights, multiples)

    @cached_property
    def totals(self) -> Floats:
        """Of each shape's response: as it was, and with a hundredth more."""
        return np.maximum(self.totals_at(np.array([1, 1.01])).T, 1e-30)

    @cached_property
    def worked(self) -> Floats:
        """For each shape, the money that has had its effect within the rows."""
        usual = self.usual[self.panel.series] * self.panel.is_open
        worked: Floats = (self.stocks @ usual)[self.shapes.kernel_of]
        return worked


@dataclass(frozen=True, eq=False)
class Channel:
    """Figures are in the outcome's units, with the draws first."""

    spending: Spending
    shapes: Ints
    brought: Floats  # in all the rows
    is_mostly_prior: bool

    @property
    def total_returns(self) -> Floats:
        return self.brought / self.spending.total

    @cached_property
    def _heights(self) -> Floats:
        heights: Floats = self.brought / self.spending.totals[0, self.shapes]
        return heights

    @cached_property
    def returns(self) -> Floats:
        """On 1% more. What has yet to work after the last period is taken to do as well."""
        now, more = self.spending.totals
        rises = 100 * (more - now) / np.maximum(self.spending.worked, 1e-30)
        returns: Floats = self._heights * rises[self.shapes]
        return returns

    @cached_property
    def curves(self) -> Floats:
        """What it would have brought at each of `MULTIPLES`."""
        return self._heights[:, None] * self.spending.totals_at(MULTIPLES)[self.shapes]

    def periods_until(self, share: float) -> Ints:
        """This share of an amount's effect has arrived, in each draw in which it has any."""
        return self.spending.shapes.periods_until(share)[self.shapes[self.brought > 0]]

    def effects(self, stocks: Floats, series: Ints) -> tuple[Floats, Floats]:
        """On some rows: the expected one, and how far the thinned draws' lie from their average."""
        values, panel = self.spending.shapes.responses(stocks), self.spending.panel
        heights = np.bincount(self.shapes, self._heights, len(values)) / len(self.shapes)
        drawn = self._heights[THINNED, None] * values[self.shapes[THINNED]]
        drawn -= self.brought[THINNED, None] / panel.weights.sum()
        return heights.astype(np.float32) @ values * panel.sizes[series], drawn * panel.sizes[
            series
        ]

    @cached_property
    def if_open(self) -> Floats:
        """What it is expected to have brought to each fitted row, were none closed."""
        panel = self.spending.panel
        each = self.effects(self.spending.stocks, panel.series)[0]
        return each * float(self.brought.mean() / (each[panel.is_open].sum() or 1.0))

    @property
    def by_row(self) -> Floats:
        return self.if_open * self.spending.panel.is_open


class Mix(NamedTuple):
    channels: list[Channel]
    overlaps: Floats
    controls: Floats  # [draw, control]
    control_covariance: Floats  # about those


def fit_mix(spendings: Sequence[Spending], controls: Floats, counted: Bools) -> Mix:
    """To the rows that are `counted`. `controls` are [control, row]."""
    panel, totals = spendings[0].panel, np.array([each.total for each in spendings])
    unit, scales = panel.weights.sum() / totals.sum(), panel.row_sizes * panel.growth
    # In orders of their own, so that the draws do not depend on those of the sheet.
    order, rows = np.argsort(-totals, kind="stable"), np.lexsort((panel.places, panel.row_sizes))
    rows, bases, loadings = rows[counted[rows]], [], []
    for done, spending in enumerate(spendings[at] for at in order.tolist()):
        progress.report("Trying carry-over and saturation", done / len(order))
        responses = spending.shapes.responses(spending.stocks[:, rows])
        basis, multiples = reduced(responses / panel.growth[rows].astype(np.float32))
        bases.append(basis)
        loadings.append(multiples * (unit * spending.worked / spending.totals[0]))
    spreads = np.maximum(np.abs(controls / scales).max(axis=1), 1e-300)
    columns = (controls / scales / spreads[:, None])[:, rows], *bases, (panel.y / scales)[rows]
    series = np.unique(panel.series[rows], return_inverse=True)[1]
    found = evidence(np.vstack(columns), series, panel.first + panel.places[rows], panel.seasons)
    draws = sample(found, loadings, spendings[0].shapes.chances).reordered(np.argsort(order))

    worked = [each.worked[shapes] for each, shapes in zip(spendings, draws.shapes.T, strict=True)]
    brought = unit * draws.returns.T * worked
    kept = brought.sum(axis=0) <= MOST_BROUGHT * panel.weights.sum()
    kept |= panel.y.min() < 0 or kept.mean() < 0.2
    each_channel = spendings, draws.shapes[kept].T, brought[:, kept], _are_mostly_prior(draws)
    covariance = draws.control_covariance / np.outer(spreads, spreads)
    return Mix(
        [*map(Channel, *each_channel, strict=True)],
        draws.overlaps,
        draws.controls[kept] / spreads,
        covariance,
    )


def _are_mostly_prior(draws: Draws) -> list[bool]:
    """The prior's long tails make it about twice as wide as its scale."""
    prior, roots = (2 * max(draws.scale, USUAL_SCALE)) ** -2, np.sqrt(draws.precisions)
    precision = draws.overlaps * np.outer(roots, roots) + prior * np.eye(len(roots))
    return [bool(variance * prior > _MOSTLY) for variance in np.linalg.inv(precision).diagonal()]
