"""A chart as data: two axes and layers of points, lines, bands, bars and intervals.

Every coordinate is a float, ready to draw on a linear scale; the axis says how it reads.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from regcore.arrays import Bools, Floats, Ints
from regcore.data.dates import date_text
from regcore.wording import about, percent


class Scale(Enum):
    NUMBER = "number"
    SHARE = "share"  # 0.25 reads as 25%
    LOG = "log"  # coordinates are base-10 logarithms, so 2 reads as 100
    DATE = "date"  # Excel's serial numbers
    CATEGORY = "category"  # category i lies at i; up the side, the first belongs at the top


class Role(Enum):
    """What a layer means. Each renderer has a colour for each role."""

    DATA = "data"
    MODEL = "model"  # what was fitted or summarised
    GUIDE = "guide"  # something to compare with; dashed, as a line
    ALERT = "alert"  # also the colour of flagged points
    MUTED = "muted"  # cannot be told apart from the guide
    FIRST, SECOND, THIRD, FOURTH, FIFTH = range(5)  # parts of a whole; solid, as a band


PARTS = (Role.FIRST, Role.SECOND, Role.THIRD, Role.FOURTH, Role.FIFTH)
# From Okabe and Ito's set, which stays distinct under colour blindness, on light and dark alike.
PART_COLOURS = dict(zip(PARTS, ("0072B2", "E69F00", "009E73", "CC79A7", "56B4E9"), strict=True))


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Scale = Scale.NUMBER
    categories: tuple[str, ...] = ()

    def text(self, coordinate: float) -> str:
        """A coordinate as the user knows it."""
        match self.scale:
            case Scale.CATEGORY:
                index = round(coordinate)
                return self.categories[index] if 0 <= index < len(self.categories) else ""
            case Scale.DATE:
                return date_text(coordinate)
            case Scale.SHARE:
                return percent(coordinate)
        return about(10**coordinate if self.scale is Scale.LOG else coordinate, 4)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Layer:
    label: str = ""  # for the legend, which lists only the layers that have one
    role: Role = Role.DATA


@dataclass(frozen=True, eq=False)
class Points(_Layer):
    """All finite. There may be millions: see `thinning`."""

    x: Floats
    y: Floats
    rows: Ints | None = None  # on the sheet; None where a point stands for a group of rows
    flagged: Bools | None = None


@dataclass(frozen=True, eq=False)
class Line(_Layer):
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Band(_Layer):
    x: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Bars(_Layer):
    """They start at 0, and lie on their side where `Chart.is_sideways`."""

    positions: Floats
    lengths: Floats
    width: float = 0.7


@dataclass(frozen=True, eq=False)
class Intervals(_Layer):
    """A dot on a whisker, on its side where `Chart.is_sideways`. NaN ends mean no whisker."""

    positions: Floats
    centres: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Rule(_Layer):
    """A line right across the chart, which the axes must include."""

    at: float
    vertical: bool = False


Layer = Points | Line | Band | Bars | Intervals | Rule


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]  # from the back to the front
    reading: str  # how to read it, in a sentence or two

    @property
    def is_sideways(self) -> bool:
        return self.y.scale is Scale.CATEGORY

    @property
    def extent(self) -> tuple[Floats, Floats]:
        """The lowest and highest coordinates on the x axis, and on the y axis."""
        xs: list[Floats] = []
        ys: list[Floats] = []
        along, across = (ys, xs) if self.is_sideways else (xs, ys)
        for layer in self.layers:
            match layer:
                case Points() | Line():
                    xs.append(layer.x)
                    ys.append(layer.y)
                case Band():
                    xs.append(layer.x)
                    ys += [layer.low, layer.high]
                case Bars():
                    along += [layer.positions - layer.width / 2, layer.positions + layer.width / 2]
                    across += [layer.lengths, np.zeros(1)]
                case Intervals():
                    along.append(layer.positions)
                    across += [layer.centres, layer.low, layer.high]
                case Rule():
                    (xs if layer.vertical else ys).append(np.array([layer.at]))
        return _span(xs), _span(ys)


def _span(arrays: list[Floats]) -> Floats:
    lows = [np.fmin.reduce(array, initial=np.inf) for array in arrays]
    highs = [np.fmax.reduce(array, initial=-np.inf) for array in arrays]
    return np.array([min(lows), max(highs)])
