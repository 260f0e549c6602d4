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
