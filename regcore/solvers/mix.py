"""Draws of each channel's return and shape, by Gibbs sampling in many chains at once.

Returns are in units of all sales over all spend, so no currency or margin enters. The sampler sees
only cross products, and so takes as long for ten years of days as for two of months.
"""

from collections.abc import Sequence
from functools import cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from regcore import progress
from regcore.arrays import Array, Floats, Ints
from regcore.solvers.baseline import Evidence

_CHAINS = 32
_SWEEPS = (1, 2, 3, 3, 8, 8, 8)  # of the channels, after each draw of the baseline
_WARM_UP = 4  # draws of the baseline
CHANCE_OF_NONE = 0.1  # that a channel does nothing
USUAL_SCALE = 0.15
_SHIFT = 1.0  # otherwise a return is normal, about this multiple of its scale, and positive
_SCALES = USUAL_SCALE * 1.4 ** np.arange(-20.0, 16)
_COMMON_SD, _OWN_SD, _FAR, _FAR_SD = 1.3, 0.3, 0.15, 1.5
# The relative error that no amount of data removes: of one series, and of several that differ.
_MISFITS = 0.06, 0.09
_STEPS = 200  # in one unit of the table below


class Draws(NamedTuple):
    returns: Floats  # [draw, channel]
    shapes: Ints
    controls: Floats  # [draw, control]: their means, given the rest of the draw
    control_covariance: Floats  # about those means
    precisions: Floats  # what the data alone tells of each return, were the others known
    overlaps: Floats  # [channel, channel]: their correlation, once the baseline is allowed for
    scale: float  # that the channels have in common

    def reordered(self, channels: Ints) -> Draws:
        return self._replace(
            returns=self.returns[:, channels],
            shapes=self.shapes[:, channels],
            precisions=self.precisions[channels],
            overlaps=self.overlaps[np.ix_(channels, channels)],
        )


def reduced(columns: Array) -> tuple[Floats, Floats]:
    """A few columns, and the multiples of them that give each of many to within 2%."""
    rest = columns - columns.mean(axis=1, keepdims=True)
    lengths = left = np.vecdot(rest, rest)
    least = 4e-4 * lengths + 1e-9 * np.vecdot(columns, columns)
    basis, loadings = np.empty((0, rest.shape[1])), np.empty((0, len(rest)))
    while len(basis) < 24 and (left > least).any():
        worst = np.argmax(left / least)
        column = rest[worst] - loadings[:, worst] @ basis
        basis = np.vstack([basis, column / np.linalg.norm(column)])
        loadings = np.vstack([loadings, rest @ basis[-1].astype(rest.dtype)])
        left = left - loadings[-1] ** 2
    return basis, loadings


def sample(evidence: Sequence[Evidence], loadings: Sequence[Floats], chances: Floats) -> Draws:
    """The evidence has the channels' columns, then the outcome, after any controls."""
    chains, kept, rounds = _Chains(evidence, loadings, chances), [], []
    for done, sweeps in enumerate(_SWEEPS):
        progress.report("Weighing the channels", done / len(_SWEEPS))
        chains.draw_baseline()
        for sweep in range(sweeps):
            if not sweep % 3:
                chains.draw_together()
            for channel in range(len(loadings)):
                chains.draw_channel(channel)
            chains.draw_scales()
            if done >= _WARM_UP:
                kept.append((chains.returns.copy(), chains.shapes.copy(), chains.control_means))
        if done >= _WARM_UP:
            rounds.append((chains.control_covariance, *chains.information(), chains.common_scale))
    returns, shapes, controls = map(np.concatenate, zip(*kept, strict=True))
    *figures, scales = map(np.concatenate, zip(*rounds, strict=True))
    covariance, precisions, overlaps = (each.mean(axis=0) for each in figures)
    misfit = chains.random.lognormal(0, _MISFITS[len(evidence) - 1], returns.shape)
    returns *= misfit / misfit.mean(axis=0)
    return Draws(
        returns, shapes, controls, covariance, precisions, overlaps, float(np.median(scales))
    )


class _Chains:
    """Every array has the chains first."""

    def __init__(
        self, evidence: Sequence[Evidence], loadings: Sequence[Floats], chances: Floats
    ) -> None:
        self.random = np.random.default_rng(0)
        self._evidence, self._loadings = evidence, loadings
        self._log_chances = np.log(chances * (1 - CHANCE_OF_NONE), dtype=np.float32)
        ends = np.cumsum([0, *map(len, loadings)])
        self._spans = [slice(*pair) for pair in pairwise(ends)]
        self._controls = evidence[0].products.shape[1] - ends[-1] - 1
        size = _CHAINS, len(loadings)
        self.shapes = self.random.choice(len(chances), size, p=chances)
        self._scales = np.full(size, USUAL_SCALE)
        self.returns = self._scales * self.random.exponential(size=size)
        self.common_scale = self._scales[:, 0]
        # The multiples of the channels' columns and of the outcome that make up the residuals.
        self._multiples = np.full((_CHAINS, ends[-1] + 1), -1.0)
        for channel in range(len(loadings)):
            self._place(channel)
        first = sum(each.products[0] / max(each.products[0, -1, -1], 1e-12) for each in evidence)
        self._take(np.tile(first, (_CHAINS, 1, 1)))

    def _place(self, channel: int) -> None:
        shapes, returns = self.shapes[:, channel], self.returns[:, channel]
        self._multiples[:, self._spans[channel]] = (self._loadings[channel][:, shapes] * returns).T

    def _take(self, whole: Floats) -> None:
        """Integrates the controls out of these cross products."""
        count = self._controls
        self.control_covariance = np.linalg.inv(whole[:, :count, :count] + 1e-6 * np.eye(count))
        self._to_controls = -self.control_covariance @ whole[:, :count, count:]
        self._products = whole[:, count:, :count] @ self._to_controls
        self._products += whole[:, count:, count:]
        self._squares = [
            np.einsum("cij,ij->cj", self._products[:, own, own] @ loadings, loadings)
            .clip(0)
            .astype(np.float32)
            for own, loadings in zip(self._spans, self._loadings, strict=True)
        ]

    @property
    def control_means(self) -> Floats:
        means: Floats = np.matvec(self._to_controls, self._multiples)
        return means

    def draw_baseline(self) -> None:
        """The kind and the size of each set of errors."""
        noise = self.random.standard_normal((_CHAINS, self._controls))
        controls = self.control_means + np.matvec(
            np.linalg.cholesky(self.control_covariance), noise
        )
        multiples, products = np.c_[controls, self._multiples], []
        for each in self._evidence:
            squares = np.vecdot(multiples @ each.products, multiples).T.clip(0) + 1e-8 * each.df
            kinds = self._pick(-0.5 * (each.log_determinants + each.df * np.log(squares)))
            precision = self.random.chisquare(each.df, _CHAINS) / squares[np.arange(_CHAINS), kinds]
            products.append(each.products[kinds])
            products[-1] *= precision[:, None, None]
        self._take(reduce(np.add, products))

    def draw_channel(self, channel: int) -> None:
        """Its shape, with the return integrated out; and then its return."""
        own, loadings = self._spans[channel], self._loadings[channel]
        self._multiples[:, own] = 0
        pulls = -np.matvec(self._products[:, own], self._multiples)
        scales = self._scales[:, channel, None].astype(np.float32)
        spreads = 1 / np.sqrt(self._squares[channel] + scales**-2)
        z = ((pulls @ loadings).astype(np.float32) + _SHIFT / scales) * spreads
        weights = np.empty((_CHAINS, z.shape[1] + 1), np.float32)
        weights[:, :-1] = _log_area(z) + np.log(spreads / scales) + self._log_chances
        weights[:, -1:] = np.log(CHANCE_OF_NONE) + _log_area(np.full(1, _SHIFT))
        picked = self._pick(weights)
        does_nothing = picked == z.shape[1]
        picked[does_nothing] = self.shapes[does_nothing, channel]
        z, spreads = (each[np.arange(_CHAINS), picked].astype(float) for each in (z, spreads))
        drawn = spreads * (z + self._normal_within(-z, np.inf))
        self.shapes[:, channel], self.returns[:, channel] = picked, np.where(does_nothing, 0, drawn)
        self._place(channel)

    def _products_at(self, shapes: Ints) -> tuple[Floats, Floats]:
        """Of the channels in these shapes: with each other, and with the outcome."""
        columns = np.zeros((*shapes.shape, self._multiples.shape[1]))
        for at, (own, loadings) in enumerate(zip(self._spans, self._loadings, strict=True)):
            columns[:, at, own] = loadings[:, shapes[:, at]].T
        weighted = columns @ self._products
        return weighted @ columns.mT, weighted[..., -1]

    def information(self) -> tuple[Floats, Floats]:
        """Precisions and overlaps. Channels are compared in one shape, or twins would differ."""
        alike = self._products_at(np.broadcast_to(self.shapes[:, :1], self.shapes.shape))[0]
        lengths = np.sqrt(alike.diagonal(0, 1, 2).clip(1e-9))
        precisions = self._products_at(self.shapes)[0].diagonal(0, 1, 2).clip(0)
        return precisions, alike / lengths[:, None] / lengths[..., None]

    def draw_together(self) -> None:
        """Channels that move together hardly shift one at a time."""
        count, is_on = len(self._loadings), self.returns > 0
        products, pulls = self._products_at(self.shapes)
        precision = products * (is_on[:, None] & is_on[..., None])
        precision += np.eye(count) / self._scales[:, None] ** 2
        pulls = (pulls + _SHIFT / self._scales) * is_on
        for direction in np.linalg.inv(np.linalg.cholesky(precision)).transpose(1, 0, 2)[::-1]:
            step = direction * is_on
            middle = np.vecdot(step, pulls - np.matvec(precision, self.returns))
            ends = -self.returns / np.where(step, step, 1)
            low = np.where(step > 0, ends, -np.inf).max(axis=1)
            high = np.where(step < 0, ends, np.inf).min(axis=1)
            move = middle + self._normal_within(low - middle, high - middle)
            self.returns = np.maximum(self.returns + step * move[:, None], 0)
        for channel in range(count):
            self._place(channel)

    def draw_scales(self) -> None:
        """The one that the channels have in common, and each one's own near it."""
        of_common, of_own = _scale_priors()
        ratios = self.returns[..., None] / _SCALES
        likelihoods = np.exp(-0.5 * np.minimum(ratios - _SHIFT, 20) ** 2) / _SCALES
        likelihoods[self.returns == 0] = 1
        common = self._pick(of_common + np.log(likelihoods @ of_own.T).sum(axis=1))
        own = self._pick(np.log(likelihoods * of_own[common, None]))
        self.common_scale, self._scales = _SCALES[common], _SCALES[own]

    def _pick(self, log_weights: Array) -> Ints:
        """One place along the last axis."""
        sums = np.exp(np.maximum(log_weights - log_weights.max(-1, keepdims=True), -60)).cumsum(-1)
        cuts = self.random.random(sums.shape[:-1]) * sums[..., -1]
        picked: Ints = (sums >= cuts[..., None].astype(sums.dtype)).argmax(-1)
        return picked

    def _normal_within(self, low: Floats, high: Floats | float) -> Floats:
        from scipy.special import log_ndtr, ndtri_exp

        sign = np.where(low > 0, -1, 1)  # the lower tail keeps its digits
        ends = log_ndtr(np.sort([sign * low, sign * high], axis=0))
        share = self.random.random(_CHAINS)
        found: Floats = sign * ndtri_exp(ends[1] + np.log1p(share * np.expm1(ends[0] - ends[1])))
        return found


@cache
def _scale_priors() -> tuple[Floats, Floats]:
    """The logarithm of that of the common scale; and that of a channel's, as [common, own]."""
    logs = np.log(_SCALES / USUAL_SCALE)
    gaps = logs - logs[:, None]
    near, far = (np.exp(-0.5 * (gaps / sd) ** 2) / sd for sd in (_OWN_SD, _FAR_SD))
    of_own = (1 - _FAR) * near + _FAR * far
    return -0.5 * (logs / _COMMON_SD) ** 2, of_own / of_own.sum(axis=1, keepdims=True)


def _log_area(z: Array) -> Array:
    """Of exp(z x - x² / 2) over positive x, but for a constant."""
    places = (np.clip(z, -60, 6) + (60 + 0.5 / _STEPS)) * _STEPS
    areas: Array = _area_table().take(places.astype(np.intp)) + 0.5 * np.maximum(z, 0) ** 2
    return areas


@cache
def _area_table() -> Array:
    from scipy.special import log_ndtr

    z = np.arange(-60 * _STEPS, 6 * _STEPS + 1) / _STEPS
    return np.asarray(log_ndtr(z) + 0.5 * np.minimum(z, 0) ** 2, np.float32)
