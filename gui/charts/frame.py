"""The part of the plane that a chart shows, and where that falls on the screen."""

from dataclasses import dataclass
from math import isfinite

from PySide6.QtCore import QPointF, QRectF

from gui.charts.ticks import Span
from regcore.arrays import Floats
from regcore.results.charts.chart import Axis, Chart, Scale

View = tuple[Span, Span]

_MARGIN = 0.05
_NARROWEST = 1e-11  # of a span, beside its ends: any less, and doubles cannot mark it


@dataclass(frozen=True)
class Frame:
    area: QRectF
    view: View  # from left to right, and from bottom to top

    def across[Coordinates: (float, Floats)](self, x: Coordinates) -> Coordinates:
        left, right = self.view[0]
        return (x - left) * (self.area.width() / (right - left)) + self.area.left()

    def down[Coordinates: (float, Floats)](self, y: Coordinates) -> Coordinates:
        bottom, top = self.view[1]
        return (y - top) * (self.area.height() / (bottom - top)) + self.area.top()

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.across(x), self.down(y))

    def coordinates(self, point: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.view
        x = left + (right - left) * (point.x() - self.area.left()) / self.area.width()
        return x, top + (bottom - top) * (point.y() - self.area.top()) / self.area.height()

    def view_of(self, part: QRectF) -> View:
        """The view that fills the frame with a rectangle of the screen."""
        (left, bottom), (right, top) = map(self.coordinates, (part.bottomLeft(), part.topRight()))
        view = (left, right), (bottom, top)
        return self.view if any(map(_is_too_narrow, view)) else view


def whole_view(chart: Chart) -> View:
    x_ends, y_ends = chart.extent
    bottom, top = _span(chart.y, *y_ends.tolist())
    return _span(chart.x, *x_ends.tolist()), (top, bottom) if chart.is_sideways else (bottom, top)


def _span(axis: Axis, low: float, high: float) -> Span:
    if axis.scale is Scale.CATEGORY:
        return -0.6, len(axis.categories) - 0.4
    if not isfinite(high - low):
        return 0.0, 1.0
    margin = (abs(low) or 1.0) if _is_too_narrow((low, high)) else high - low
    return low - _MARGIN * margin, high + _MARGIN * margin


def _is_too_narrow(span: Span) -> bool:
    return abs(span[1] - span[0]) <= max(_NARROWEST * abs(span[0]), 1e-300)
