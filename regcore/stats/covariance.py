"""The coefficients' covariance: classic, or allowing for unequal spread, clusters or runs.

In orthonormal coordinates a sandwich has no bread: it is the scores' cross products.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regcore import limits
from regcore.arrays import Floats, distinct, places_among
from regcore.design.design import Design
from regcore.errors import FitError
from regcore.methods.fit import Fit
from regcore.wording import row_listing


class Covariance(NamedTuple):
    root: Floats  # R, where R R' is the covariance of the solution's position; NaN if there is none
    df: float  # of the t distribution behind tests and intervals; infinite for the normal
    note: str = ""  # how it differs from the classic one
    why_not: str = ""
    allows_for_runs: bool = False
    clusters: int = 0

    @property
    def is_classic(self) -> bool:
        return not self.note


def covariance_of(design: Design, fit: Fit) -> Covariance:
    return _KINDS[design.options.se.kind](design, fit)


def _classic(design: Design, fit: Fit) -> Covariance:
    return Covariance(np.eye(fit.solution.rank) * fit.sigma, fit.df)


def _sandwich(fit: Fit, filling: Callable[[Floats], Floats]) -> Floats:
    """`filling` is given what each row's coordinates are multiplied by to make its score."""
    if not fit.sigma > 0:
        return np.eye(fit.solution.rank) * fit.sigma
    weights = 1.0 if fit.working_weights is None else fit.working_weights
    values, vectors = np.linalg.eigh(filling(fit.working_residuals / fit.sigma * weights))
    root: Floats = fit.sigma * vectors * np.sqrt(np.where(values > 1e-14 * values[-1], values, 0))
    return root


def _hc3(design: Design, fit: Fit) -> Covariance:
    note, rank = "Standard errors allow for unequal spread (HC3).", fit.solution.rank
    # A row that is alone in its level of a large category has no part in the other terms.
    if fit.sigma > 0 and fit.fits_itself.any() and not _are_alone(fit):
        rows = row_listing(design.row_numbers[fit.fits_itself].tolist())
        why_not = (
            f"HC3 errors are undefined, because a coefficient rests on one row alone ({rows}); "
            "leave it out, or use se=classic."
        )
        return Covariance(np.full((rank, rank), np.nan), fit.df, note, why_not)

    def filling(multiples: Floats) -> Floats:
        return fit.solution.basis.over(fit.matrix).products(
            np.nan_to_num(multiples / fit.one_minus_leverage) ** 2
        )

    return Covariance(_sandwich(fit, filling), fit.df, note)


def _are_alone(fit: Fit) -> bool:
    groups = fit.matrix.groups
    return groups is not None and bool((np.bincount(groups)[groups[fit.fits_itself]] == 1).all())


def _clustered(design: Design, fit: Fit) -> Covariance:
    name, large = design.options.se.cluster, design.encoding.large
    codes, clusters = fit.matrix.groups, fit.matrix.group_count
    if codes is None or not (large and large.variable.label == name):
        values = distinct(design.inputs[name])
        codes, clusters = places_among(design.inputs[name], values), len(values)
    if clusters < 2:
        raise FitError(
            f'"{name}" has one value in the usable rows, and clustering needs at least two; '
            "choose another column, or se=hc3."
        )

    def filling(multiples: Floats) -> Floats:
        sums = fit.solution.basis.over(fit.matrix).sums_by(codes, clusters, multiples).T
        correction = (
            clusters / (clusters - 1) * (fit.rows - 1) / max(fit.rows - fit.solution.parameters, 1)
        )
        products: Floats = sums @ sums.T * correction
        return products

    note = f'Standard errors allow for rows that share a "{name}" (CR1).'
    root = _sandwich(fit, filling)
    return Covariance(root, clusters - 1, note, allows_for_runs=True, clusters=clusters)


def _newey_west(design: Design, fit: Fit) -> Covariance:
    """Bartlett's weights are those of a moving sum, so the cost does not grow with the lags."""
    assert design.timeline
    asked, timeline = design.options.se.lags, design.timeline.take(design.positions)
    lags = int(4 * (fit.rows / 100) ** (2 / 9)) if asked is None else asked
    if lags >= fit.rows:
        raise FitError(f"{design.options.se} asks for more lags than there are rows; use fewer.")
    # The series stand too far apart to reach each other, as does a row whose time is unknown.
    order = np.concatenate([timeline.order, np.setdiff1d(np.arange(fit.rows), timeline.order)])
    steps = np.full(fit.rows, lags + 1)
    steps[1 : len(timeline.order)][timeline.continues] = 1
    places = np.cumsum(steps) - steps[0]

    def filling(multiples: Floats) -> Floats:
        length = int(places[-1]) + lags + 1
        limits.check(length * fit.solution.rank, limits.CELLS, "lagged cells", "use fewer lags")
        sums = np.zeros((fit.solution.rank, length))
        for total, row in zip(sums, fit.solution.basis.all_coordinates(fit.matrix), strict=True):
            total[places] = (row * multiples)[order]
            np.cumsum(total, out=total)
            total[lags + 1 :] = total[lags + 1 :] - total[: -lags - 1]
        return sums @ sums.T / (lags + 1)

    note = (
        f"Standard errors allow for serial correlation in order of {timeline} "
        f"(Newey-West, {lags} lags)."
    )
    return Covariance(_sandwich(fit, filling), fit.df, note, allows_for_runs=True)


_KINDS = {"classic": _classic, "hc3": _hc3, "cluster": _clustered, "hac": _newey_west}
