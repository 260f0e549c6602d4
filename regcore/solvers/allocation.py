"""Divides a budget among channels whose response curves are uncertain."""

import numpy as np

from regcore.arrays import Floats

LEAST, MOST = 0.5, 2.0  # multiples of what a channel has had
_CAUTION = 0.2  # the share of a gain's standard deviation that counts against it


def allocate(curves: Floats, multiples: Floats, spends: Floats, budget: float) -> Floats:
    """Each channel's multiple. `curves` are [channel, draw, multiple], and rise with even steps."""
    even = budget / spends.sum()
    gains = curves - at(curves, multiples, np.full(len(spends), even))[..., None]
    # Only doing better or worse than the other channels is a risk of moving money.
    moved = spends[:, None] * (multiples - even)
    going_rate = np.sum(gains.mean(axis=1) * moved) / np.sum(moved**2)
    worth = gains.mean(axis=1) - _CAUTION * (gains - going_rate * moved[:, None]).std(axis=1)

    is_allowed = (multiples > LEAST - 1e-9) & (multiples < MOST + 1e-9)
    slopes = _envelope_slopes(worth[:, is_allowed]) / spends[:, None]
    costs = np.outer(spends, np.diff(multiples[is_allowed])).ravel()
    best_first = np.argsort(-slopes.ravel(), kind="stable")
    left = budget - LEAST * spends.sum() - (costs[best_first].cumsum() - costs[best_first])
    costs[best_first] = np.clip(left, 0, costs[best_first])
    chosen = LEAST + costs.reshape(slopes.shape).sum(axis=1) / spends
    is_better = at(worth[:, None], multiples, chosen).sum() > 0
    return chosen if is_better else np.full(len(spends), even)


def at(curves: Floats, multiples: Floats, chosen: Floats) -> Floats:
    """Each channel's draws at its own multiple."""
    nearness = np.maximum(1 - np.abs(chosen[:, None] - multiples) / np.diff(multiples)[0], 0)
    values: Floats = np.matvec(curves, nearness)
    return values


def _envelope_slopes(curves: Floats) -> Floats:
    """Of the least concave curve above each, so that an S is taken whole or not at all."""
    places = np.arange(curves.shape[1])
    steps = places - places[:, None]  # [from, to]
    chords = np.where(
        steps > 0, (curves[:, None] - curves[..., None]) / np.maximum(steps, 1), -np.inf
    )
    steepest = np.maximum.accumulate(chords[..., ::-1], axis=2)[..., ::-1]
    slopes: Floats = np.where(steps > 0, steepest, np.inf).min(axis=1)[:, 1:]
    return slopes
