"""Draws each kind of layer inside a frame."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from gui.charts.dots import paint_dots
from gui.charts.frame import Frame
from gui.theme.colours import Colours
from regcore.arrays import Floats
from regcore.results.charts.chart import (
    PART_COLOURS,
    Band,
    Bars,
    Intervals,
    Layer,
    Line,
    Points,
    Role,
    Rule,
)

_FAR = 1e5  # pixels; Qt slows down on shapes that reach much further, as they do after zooming


def colour_of(role: Role, colours: Colours, opacity: float = 1.0) -> QColor:
    if role in PART_COLOURS:
        return QColor(f"#{PART_COLOURS[role]}")
    names = {Role.DATA: colours.data, Role.MODEL: colours.model, Role.ALERT: colours.alert}
    colour = QColor(names.get(role, colours.muted))
    colour.setAlphaF(opacity * (0.65 if role is Role.MUTED else 1))
    return colour


def pen_of(role: Role, colours: Colours) -> QPen:
    if role is Role.GUIDE:
        return QPen(colour_of(role, colours), 1.2, Qt.PenStyle.DashLine)
    return QPen(colour_of(role, colours), 1.8, c=Qt.PenCapStyle.RoundCap)


def paint_layer(
    painter: QPainter, frame: Frame, layer: Layer, colours: Colours, is_sideways: bool
) -> None:
    def point(position: float, value: float) -> QPointF:
        return frame.point(value, position) if is_sideways else frame.point(position, value)

    painter.setPen(pen_of(layer.role, colours))
    painter.setBrush(colour_of(layer.role, colours))
    match layer:
        case Points():
            paint_dots(painter, frame, layer.x, layer.y, colour_of(layer.role, colours, 0.6))
            if layer.flagged is not None:
                x, y = layer.x[layer.flagged], layer.y[layer.flagged]
                paint_dots(painter, frame, x, y, colour_of(Role.ALERT, colours), 4.0)
        case Line():
            painter.drawPolyline(_polygon(frame, layer.x, layer.y))
        case Band():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(layer.role, colours, 0.14))
            x, y = np.r_[layer.x, layer.x[::-1]], np.r_[layer.low, layer.high[::-1]]
            painter.drawPolygon(_polygon(frame, x, y))
        case Rule():
            area, at = frame.area, frame.point(layer.at, layer.at)
            upright = QLineF(at.x(), area.top(), at.x(), area.bottom())
            level = QLineF(area.left(), at.y(), area.right(), at.y())
            painter.drawLine(upright if layer.vertical else level)
        case Bars():
            painter.setPen(QPen(QColor(colours.surface), 0.8))
            painter.setBrush(colour_of(layer.role, colours, 0.85))
            half = layer.width / 2
            for position, length in zip(layer.positions, layer.lengths, strict=True):
                if np.isfinite(length):
                    bar = QRectF(point(position - half, 0), point(position + half, length))
                    painter.drawRect(bar.normalized())
        case Intervals():
            marks = zip(layer.positions, layer.centres, layer.low, layer.high, strict=True)
            for position, centre, low, high in marks:
                if np.isfinite([low, high]).all():
                    painter.drawLine(point(position, low), point(position, high))
                if np.isfinite(centre):
                    painter.drawEllipse(point(position, centre), 3.2, 3.2)


def _polygon(frame: Frame, x: Floats, y: Floats) -> QPolygonF:
    points = np.column_stack([frame.across(x), frame.down(y)])
    points = points[np.isfinite(points).all(axis=1)].clip(-_FAR, _FAR)
    return QPolygonF([QPointF(across, down) for across, down in points.tolist()])
