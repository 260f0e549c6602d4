"""Arithmetic with about twice the digits of a double, each number held as high + low.

Built from operations whose rounding errors can be recovered exactly, because `longdouble` is a
plain double on Windows.
"""

from math import ceil, log2
from typing import NamedTuple

import numpy as np

from regcore.arrays import Floats


class Doubled(NamedTuple):
    high: Floats
    low: Floats

    @classmethod
    def of(cls, values: Floats) -> Doubled:
        return cls(values, np.zeros_like(values))

    @property
    def T(self) -> Doubled:  # noqa: N802 - as in NumPy
        return Doubled(self.high.T, self.low.T)

    def part(self, rows: slice) -> Doubled:
        return Doubled(self.high[rows], self.low[rows])

    def plus(self, values: Floats | float) -> Doubled:
        total = exact_sum(self.high, values)
        return exact_sum(total.high, total.low + self.low)

    def times(self, values: Floats) -> Doubled:
        product = self.high * values
        (a, a_rest), (b, b_rest) = _halves(self.high), _halves(values)
        error = ((a * b - product) + a * b_rest + a_rest * b) + a_rest * b_rest
        return exact_sum(product, error + self.low * values)


def exact_sum(a: Floats, b: Floats | float) -> Doubled:
    total = a + b
    b_part = total - a
    return Doubled(total, (a - (total - b_part)) + (b - b_part))


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """Two parts of 26 bits each, whose products are exact."""
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def matmul(left: Doubled, right: Doubled) -> Doubled:
    """A matrix product good to about 95 bits of its largest terms, at the speed of BLAS.

    Both sides are cut into slices with so few bits that BLAS multiplies and sums the leading
    ones without any rounding (Ozaki's scheme).
    """
    bits = (52 - ceil(log2(left.high.shape[1] + 1))) // 2
    a1, a2, a3 = _slices(left, bits, axis=1)
    b1, b2, b3 = _slices(right, bits, axis=0)
    tail = a1 @ b3 + a2 @ (b2 + b3) + a3 @ right.high
    return exact_sum(a1 @ b1, a1 @ b2 + a2 @ b1).plus(tail)


def _slices(values: Doubled, bits: int, axis: int) -> tuple[Floats, Floats, Floats]:
    _, exponents = np.frexp(np.abs(values.high).max(axis=axis, keepdims=True))
    # Adding and removing a large number rounds to a multiple of its last bit.
    coarse = np.ldexp(1.5, exponents + 52 - bits)
    first = (values.high + coarse) - coarse
    rest, fine = values.high - first, coarse * 2.0**-bits
    second = (rest + fine) - fine
    return first, second, (rest - second) + values.low
