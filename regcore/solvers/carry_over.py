"""The shapes that a channel's effect may take: how spend carries over, and how it saturates."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from regcore.arrays import Array, Floats, Ints

_KEPT = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.78, 0.85)  # of an effect, from period to period
_KEPT_DAILY = (0, 0.2, 0.4, 0.6, 0.75, 0.85, 0.91, 0.95, 0.97)
# A later peak: its period, the share of it in the periods beside, and how sharply that falls off.
_DELAYED = ((1, 0.6, 1), *((peak, share, 2) for peak in (1, 2, 3) for share in (0.35, 0.7)))
_LONG_DAYS = 60  # an average lag beyond this is less likely
# Hill's curves: the multiple of the usual spend that brings half of all there is, and the power.
_HALVES, _POWERS = np.reshape(np.meshgrid([0.35, 0.6, 1, 1.7, 3, 6], [0.8, 1.2, 1.8]), (2, -1))
CHANCE_OF_DELAY, CHANCE_OF_LINE = 0.12, 0.1
CURVES = len(_HALVES) + 1


@dataclass(frozen=True, eq=False)
class Shapes:
    """Every kernel with every curve. Shape `s` has kernel `s // CURVES`."""

    kernels: Floats  # [kernel, lag]: the share of an amount that works so many periods later
    kernel_chances: Floats

    @cached_property
    def chances(self) -> Floats:
        of_curves = np.append(
            np.full(CURVES - 1, 1 - CHANCE_OF_LINE) / (CURVES - 1), CHANCE_OF_LINE
        )
        return np.outer(self.kernel_chances, of_curves).ravel()

    def stocks(self, amounts: Floats) -> Floats:
        """What is at work in each period, from [series, period] to [kernel, series, period]."""
        lags, periods = self.kernels.shape[1], amounts.shape[1]
        # Spending did not begin with the data, so its first periods stand in for those before.
        longer = np.pad(amounts, ((0, 0), (lags, 0)), mode="symmetric")
        size = 1 << (lags + periods).bit_length()
        spectra = np.fft.rfft(longer, size) * np.fft.rfft(self.kernels, size)[:, None]
        stocks = np.fft.irfft(spectra, size)[..., lags : lags + periods]
        return np.where(stocks > 1e-9, stocks, 0.0)

    def periods_until(self, share: float) -> Ints:
        """For each shape, how many it takes for this share of the effect to arrive."""
        waits: Ints = np.repeat(1 + (self.kernels.cumsum(axis=1) < share).sum(axis=1), CURVES)
        return waits


@cache
def shapes_for(days: int) -> Shapes:
    """For periods so many days long."""
    is_daily = days < 4
    kept, step = (_KEPT_DAILY, 3) if is_daily else (_KEPT, 1)
    lags = np.arange(150 if is_daily else 36)
    fading = [rate**lags for rate in kept]
    delayed = [rate ** (np.abs(lags / step - peak) ** power) for peak, rate, power in _DELAYED]
    kernels = np.array([kernel / kernel.sum() for kernel in fading + delayed])
    chances = np.repeat(
        [(1 - CHANCE_OF_DELAY) / len(fading), CHANCE_OF_DELAY / len(delayed)],
        [len(fading), len(delayed)],
    ) / np.maximum(kernels @ lags * days / _LONG_DAYS, 1)
    return Shapes(kernels, chances / chances.sum())


def responses(stocks: Floats) -> Array:
    """From [kernel, row], in multiples of the usual spend, to [shape, row]."""
    values = np.empty((len(stocks), CURVES, stocks.shape[1]), np.float32)
    values[:, -1] = stocks
    for power in np.unique(_POWERS).tolist():
        own, raised = np.flatnonzero(power == _POWERS), values[:, -1:] ** power
        values[:, own] = raised / (raised + (_HALVES[own, None] ** power).astype(np.float32))
    return values.reshape(-1, stocks.shape[1])


def totals_at(stocks: Floats, sizes: Floats, multiples: Floats) -> Floats:
    """The sum of the rows' responses were the spend multiplied, as [shape, multiple].

    Each stock is shared between its two neighbours on a fine grid, where the curves are known.
    """
    grid = np.append(0, 1.04 ** np.arange(-150, 180))
    shares = np.empty((len(stocks), len(grid)))
    for own, stock in zip(shares, stocks, strict=True):
        below = np.minimum(np.searchsorted(grid, stock, side="right"), len(grid) - 1) - 1
        upper = sizes * (stock - grid[below]) / np.diff(grid)[below]
        own[:] = np.bincount(below, sizes - upper, len(grid))
        own += np.bincount(below + 1, upper, len(grid))
    is_used = shares.any(axis=0)
    grid, powers = grid[is_used], _POWERS[:, None]
    raised = ((multiples / _HALVES[:, None]) ** powers)[..., None] * (grid**powers)[:, None]
    curves = np.vstack([raised / (raised + 1), np.outer(multiples, grid)[None]])
    return np.tensordot(shares[:, is_used], curves, (1, 2)).reshape(-1, len(multiples))
