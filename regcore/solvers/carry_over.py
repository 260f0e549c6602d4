"""The shapes that a channel's effect may take: how spend carries over, and how it saturates."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from regcore.arrays import Array, Floats, Ints

_KEPT = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.78, 0.85)  # of an effect, from period to period
_KEPT_DAILY = (0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.91, 0.95, 0.97)
# A later peak: its period, the share of it in the periods beside, and how sharply that falls off.
_DELAYED = ((1, 0.6, 1), *((peak, share, 2) for peak in (1, 2, 3) for share in (0.35, 0.7)))
LONGEST_LAG = 150  # periods, which only days need
_LONG_DAYS = 60  # an average lag beyond this is less likely
# Hill's curves: the multiple of the usual spend that brings half of all there is, and the power.
_HALVES, _POWERS = np.reshape(np.meshgrid([0.35, 0.6, 1, 1.7, 3, 6], [0.8, 1.2, 1.8]), (2, -1))
_CURVES = len(_HALVES) + 1  # the last is a straight line
_ROOTS = (0.25, 0.45, 0.7)  # of the spend, where it saturates first and then carries over
_CHANCE_OF_DELAY, _CHANCE_OF_LINE, _CHANCE_OF_ROOT = 0.12, 0.1, 0.08


@dataclass(frozen=True, eq=False)
class Shapes:
    """Every kernel with every curve, and then every root with every kernel.

    A *stock* is what is at work in a period. There is one for each kernel, of the spend itself and
    then of each root.
    """

    kernels: Floats  # [kernel, lag]: the share of an amount that works so many periods later
    kernel_chances: Floats

    @cached_property
    def kernel_of(self) -> Ints:
        """Each shape."""
        kernels = np.arange(len(self.kernels))
        return np.append(kernels.repeat(_CURVES), np.tile(kernels, len(_ROOTS)))

    @cached_property
    def chances(self) -> Floats:
        curves = np.append(
            np.full(_CURVES - 1, 1 - _CHANCE_OF_LINE) / (_CURVES - 1), _CHANCE_OF_LINE
        )
        curved = np.outer(self.kernel_chances, curves) * (1 - _CHANCE_OF_ROOT)
        return np.append(
            curved, [self.kernel_chances * _CHANCE_OF_ROOT / len(_ROOTS)] * len(_ROOTS)
        )

    def stocks(self, amounts: Floats, cells: tuple[Ints, Ints], own: Floats) -> Floats:
        """As [stock, row]. A row has its cell of the amounts, [series, period], and its own."""
        lags, periods, stocks = self.kernels.shape[1], amounts.shape[1], []
        size = 1 << (lags + periods).bit_length()
        spectra = np.fft.rfft(self.kernels, size)[:, None]
        for power in (1, *_ROOTS):
            every, its_own = (x if power == 1 else x.clip(0) ** power for x in (amounts, own))
            # Spending did not begin with the data, so its first periods stand in for those before.
            longer = np.pad(every, ((0, 0), (lags, 0)), mode="symmetric")
            carried = np.fft.irfft(np.fft.rfft(longer, size) * spectra, size)[..., lags:][:, *cells]
            stocks.append(carried + self.kernels[:, :1] * (its_own - every[cells]))
        return np.where((stacked := np.vstack(stocks)) > 1e-9, stacked, 0.0)

    def responses(self, stocks: Floats) -> Array:
        """As [shape, row]. The stocks are in multiples of the usual spend."""
        values, count = (
            np.empty((len(self.chances), stocks.shape[1]), np.float32),
            len(self.kernels),
        )
        curved = values[: count * _CURVES].reshape(count, _CURVES, -1)
        curved[:, -1], values[count * _CURVES :] = stocks[:count], stocks[count:]
        for power in np.unique(_POWERS).tolist():
            own, raised = np.flatnonzero(power == _POWERS), curved[:, -1:] ** power
            curved[:, own] = raised / (raised + (_HALVES[own, None] ** power).astype(np.float32))
        return values

    def totals(self, stocks: Floats, weights: Floats, multiples: Floats) -> Floats:
        """The sum of the rows' responses were the spend multiplied, as [shape, multiple]."""
        count = len(self.kernels)
        of_roots = (stocks[count:] @ weights)[:, None] * multiples ** np.repeat(_ROOTS, count)[
            :, None
        ]
        return np.vstack([_curved_totals(stocks[:count], weights, multiples), of_roots])

    def periods_until(self, share: float) -> Ints:
        """For each shape, how many it takes for this share of the effect to arrive."""
        waits: Ints = 1 + (self.kernels.cumsum(axis=1) < share).sum(axis=1)
        return waits[self.kernel_of]


@cache
def shapes_for(days: int) -> Shapes:
    """For periods so many days long."""
    is_daily = days < 4
    kept, step = (_KEPT_DAILY, 3) if is_daily else (_KEPT, 1)
    lags = np.arange(LONGEST_LAG if is_daily else 36)
    fading = [rate**lags for rate in kept]
    delayed = [rate ** (np.abs(lags / step - peak) ** power) for peak, rate, power in _DELAYED]
    kernels = np.array([kernel / kernel.sum() for kernel in fading + delayed])
    counts = np.array([len(fading), len(delayed)])
    chances = np.repeat([1 - _CHANCE_OF_DELAY, _CHANCE_OF_DELAY] / counts, counts)
    chances /= np.maximum(kernels @ lags * days / _LONG_DAYS, 1)
    return Shapes(kernels, chances / chances.sum())


def _curved_totals(stocks: Floats, weights: Floats, multiples: Floats) -> Floats:
    """Each stock is shared between its neighbours on a fine grid, where the curves are known."""
    grid = np.append(0, 1.04 ** np.arange(-150, 180))
    shares = np.empty((len(stocks), len(grid)))
    for own, stock in zip(shares, stocks, strict=True):
        below = np.minimum(np.searchsorted(grid, stock, side="right"), len(grid) - 1) - 1
        upper = weights * (stock - grid[below]) / np.diff(grid)[below]
        own[:] = np.bincount(below, weights - upper, len(grid))
        own += np.bincount(below + 1, upper, len(grid))
    is_used = shares.any(axis=0)
    grid, powers = grid[is_used], _POWERS[:, None]
    raised = ((multiples / _HALVES[:, None]) ** powers)[..., None] * (grid**powers)[:, None]
    curves = np.vstack([raised / (raised + 1), np.outer(multiples, grid)[None]])
    return np.tensordot(shares[:, is_used], curves, (1, 2)).reshape(-1, len(multiples))
