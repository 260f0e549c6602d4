"""Round steps, for axes, grids and bands: 1, 2 or 5 times a power of ten."""

from math import floor, log10

from regcore.arrays import Floats, deviation


def power_of_ten(size: float) -> float:
    """The largest that is not above `size`."""
    return 10.0 ** floor(log10(size))


def _steps_around(size: float) -> list[float]:
    return [multiple * power_of_ten(size) for multiple in (1, 2, 5, 10, 20)]


def step_near(size: float) -> float:
    return min(_steps_around(size), key=lambda step: abs(log10(step / size)))


def step_from(size: float) -> float:
    """The smallest that is not below `size`."""
    return next(step for step in _steps_around(size) if step >= size)


def multiple_of(step: float, count: float) -> float:
    """Exactly the number that would be typed: 0.3, and not three times 0.1."""
    return round(count * step, max(0, -floor(log10(step))))


def unit_step(values: Floats) -> float:
    """The power of ten that suits their spread; at least 1, for whole numbers."""
    size = power_of_ten(max(deviation(values), 1e-300))
    return size if (values % 1).any() else max(size, 1.0)
