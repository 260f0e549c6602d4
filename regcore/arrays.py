"""Names for the array types that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Codes = NDArray[np.uint8]
Array = NDArray[Any]


def deviation(values: Floats) -> float:
    """The standard deviation, even of numbers whose squares would overflow."""
    size = float(np.abs(values).max())
    return size * float((values / size).std()) if size else 0.0


def is_switch(values: Floats) -> bool:
    """Whether they are all 0 or 1."""
    return all(((part == 0) | (part == 1)).all() for part in (values[:20], values))


def distinct(values: Floats | Ints) -> Floats:
    """Ascending. Codes, which any integers must be, are counted: that beats sorting them."""
    codes = _as_codes(values)
    found = np.unique(values) if codes is None else np.flatnonzero(np.bincount(codes))
    return found.astype(np.float64)


def places_among(values: Floats | Ints, known: Floats) -> Ints:
    """Of each value, in `known`; its length for one that is not there."""
    codes, known_codes = _as_codes(values), _as_codes(known, len(values))
    if codes is None or known_codes is None:
        order = np.argsort(known)
        near = order[np.minimum(np.searchsorted(known, values, sorter=order), len(known) - 1)]
        return np.where(known[near] == values, near, len(known))
    if np.array_equal(known_codes, np.arange(len(known))) and codes.max() <= len(known):
        return codes
    table = np.full(int(known_codes.max()) + 2, len(known))
    table[known_codes] = np.arange(len(known))
    places: Ints = table.take(codes, mode="clip")
    return places


def _as_codes(values: Array, room: int = 0) -> Ints | None:
    """If they are whole numbers from 0, and a table as long as the largest is worth having."""
    if len(values) and values.dtype.kind == "i":
        return values
    if not (len(values) and 0 <= values.min() <= values.max() < 4 * max(len(values), room) + 1_000):
        return None
    codes = values.astype(np.intp)
    return codes if np.array_equal(codes, values) else None
