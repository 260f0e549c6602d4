"""Shapley shares: what each term adds to the fit, averaged over the orders of adding them.

A product or a power comes after its parts. Before them, its gain would depend on their zeros.
"""

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints
from regcore.solvers.factorisation import triangle_of
from regcore.stats.model import Model
from regcore.terms.factors import Term

MOST_EXACT_TERMS = 14
_SAMPLING_WORK = 2e9  # arithmetic operations, which sets how many orders are sampled


def shapley_shares(model: Model) -> Floats:
    """For each term, its share of the variation in the fitted values. They sum to 1."""
    design, coefficients = model.design, np.nan_to_num(model.solution.coefficients)
    skip, positions = int(design.options.intercept), design.encoding.positions
    # A term that the method itself dropped has no part in the fit.
    drops = model.fit.drops_drivers
    kept = [i for i, t in enumerate(design.terms) if not drops or coefficients[positions[t]].any()]
    if not kept:
        return np.zeros(len(design.terms))
    factorisation = model.fit.explained
    total = factorisation.lengths[-1] ** 2
    if (
        large := design.encoding.large
    ):  # which enters first, and leaves the rest what lies within it
        kept.remove(design.terms.index(large.term))
    varies = factorisation.deviations > 0 if skip else factorisation.lengths > 0
    columns = factorisation.triangle[skip:, skip:] / np.where(varies, factorisation.lengths, np.inf)
    if factorisation.independent.null:
        # A trace of independence makes a redundant column add nothing, rather than noise.
        columns = np.vstack([columns, 1e-7 * np.eye(columns.shape[1])])

    # Wide terms first, where the exact method visits them least; then by name, so that the
    # sampled orders do not depend on how the model was written.
    groups = [np.array(positions[term]) - skip for term in design.terms]
    order = sorted(kept, key=lambda i: (-len(groups[i]), design.terms[i].label))
    method = _exact if len(order) <= MOST_EXACT_TERMS else _sampled
    shares = np.zeros(len(groups))
    if large:
        shares[design.terms.index(large.term)] = factorisation.lengths_between[-1] ** 2 / max(
            total, 1e-300
        )
    if not order:
        return np.sign(shares)
    shares[order] = method(
        columns, [groups[i] for i in order], _needs([design.terms[i] for i in order])
    )
    return shares / shares.sum() if shares.sum() > 0 else shares


def _needs(terms: list[Term]) -> Bools:
    """Indexed [term, part]."""
    needs = np.zeros((len(terms), len(terms)), bool)
    for at, term in enumerate(terms):
        if sum(factor.power for factor in term.factors) > 1:
            needs[at] = [part.is_part_of(term) for part in terms]
    return needs


def _triangle(columns: Floats, groups: list[Ints]) -> Floats:
    return triangle_of(columns[:, np.concatenate([*groups, [-1]])])


def _exact(columns: Floats, groups: list[Ints], needs: Bools) -> Floats:
    """Every subset's fit, by doubling a stack of triangles with and without each term."""
    stack, explained = _triangle(columns, groups)[None], np.zeros(1)
    for done, width in enumerate(map(len, groups)):
        progress.report("Ranking the drivers", done / len(groups))
        explained = np.concatenate(
            [explained, explained + np.sum(stack[:, :width, -1] ** 2, axis=1)]
        )
        without = triangle_of(stack[:, :, width:])
        stack = np.concatenate([without, stack[:, width:, width:][:, : without.shape[1]]])
    subsets, bits = np.arange(len(explained)), 1 << np.arange(len(groups))  # a bit for each term
    may_add = subsets[:, None] & (bits | needs @ bits) == needs @ bits
    # For each subset: the orders that start with it, and the ways to finish them.
    starts, ends = np.zeros((2, len(subsets)))
    starts[0] = ends[-1] = 1
    lacking, added = np.nonzero(may_add)
    grown, sizes = lacking | bits[added], np.bitwise_count(lacking)
    steps = [np.flatnonzero(sizes == size) for size in range(len(groups))]
    for up, down in zip(steps, steps[::-1], strict=True):
        np.add.at(starts, grown[up], starts[lacking[up]])
        np.add.at(ends, lacking[down], ends[grown[down]])
    gains = starts[lacking] * ends[grown] / ends[0] * (explained[grown] - explained[lacking])
    return np.bincount(added, gains, len(groups)).astype(float)


def _parts_first(order: Ints, needs: Bools) -> Ints:
    """Each term waits for the last of its parts."""
    if not needs.any():
        return order
    places = order.argsort()
    return np.lexsort([places, needs.sum(axis=1), np.maximum(places, (needs * places).max(axis=1))])


def _sampled(columns: Floats, groups: list[Ints], needs: Bools) -> Floats:
    """Rotating and reversing each order puts every term early and late equally often."""
    random, shares = np.random.default_rng(0), np.zeros(len(groups))
    pairs = int(np.clip(_SAMPLING_WORK / columns.shape[1] ** 3 / 4, 5, 500))
    turns = min(pairs, len(groups))
    pairs -= pairs % turns
    shuffles = [random.permutation(len(groups)) for _ in range(pairs // turns)]
    for done in range(pairs):
        progress.report("Ranking the drivers", done / pairs)
        forward = np.roll(shuffles[done // turns], done % turns * len(groups) // turns)
        for order in (_parts_first(forward, needs), _parts_first(forward[::-1], needs)):
            ordered = [groups[index] for index in order]
            starts = np.cumsum([0, *map(len, ordered)])
            gains = _triangle(columns, ordered)[: starts[-1], -1] ** 2
            shares[order] += np.add.reduceat(gains, starts[:-1])
    return shares / (2 * pairs)
