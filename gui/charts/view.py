"""A chart that can be zoomed, and whose points name and select rows of the sheet."""

import logging

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from gui.charts.dots import paint_dots
from gui.charts.frame import Frame, View
from gui.charts.picking import pick, row_layers, rows_within
from gui.charts.render import chart_image, paint_chart
from gui.theme.appearance import current_colours
from gui.widgets.basics import tip
from regcore.arrays import Floats, Ints
from regcore.results.charts.chart import Chart

_Key = Qt.Key
_CTRL = Qt.KeyboardModifier.ControlModifier
_ZOOM_STEP = 0.8
_MOST_RINGS = 50  # more selected points are only darkened
_TALLEST = 1_000
_SHORTEST_DRAG = 5  # pixels
_PANS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}


class ChartView(QWidget):
    rows_picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.frame: Frame | None = None  # as last painted
        self._view: View | None = None  # None shows everything
        self._picture = QPixmap()  # kept, so that selecting redraws no points
        self._selection: Ints = np.empty(0, np.intp)
        self._marked: list[tuple[Floats, Floats]] | None = None
        self._drag: QRectF | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_chart(self, chart: Chart) -> None:
        self.chart, self.frame, self._marked = chart, None, None
        self.setAccessibleName(chart.title)
        self.setAccessibleDescription(chart.reading)
        self._fit_height()
        self.zoom_to(None)

    def show_selection(self, rows: Ints) -> None:
        self._selection, self._marked = rows, None
        self.update()

    def copy(self) -> None:
        """As a picture, for a slide."""
        if self.chart:
            QApplication.clipboard().setImage(chart_image(self.chart, 640, max(360, self.height())))

    def zoom_to(self, view: View | None) -> None:
        self._view, self._picture = view, QPixmap()
        self.update()

    def zoom(self, steps: float, about: QPointF | None = None) -> None:
        if self.frame:
            area, factor = self.frame.area, _ZOOM_STEP**steps
            about = about or area.center()
            part = QRectF(about + (area.topLeft() - about) * factor, area.size() * factor)
            self._show_part(self.frame, part)

    def paintEvent(self, event: QPaintEvent) -> None:
        try:
            self._paint()
        except Exception:  # one that escaped could crash PySide at the next widget's painting
            logging.getLogger(__name__).exception("A chart could not be painted")

    def _paint(self) -> None:
        if self.chart is None:
            return
        colours, ratio = current_colours(), self.devicePixelRatioF()
        if self._picture.size() != self.size() * ratio or self.frame is None:
            self._picture = QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(colours.surface))
            with QPainter(self._picture) as painter:
                bounds = QRectF(self.rect())
                self.frame = paint_chart(painter, bounds, self.chart, colours, self._view)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for x, y in self._marked_points(self.chart):
                if len(x) <= _MOST_RINGS:
                    paint_dots(painter, self.frame, x, y, QColor(colours.text), 6.0)
                    paint_dots(painter, self.frame, x, y, QColor(colours.surface), 4.2)
                paint_dots(painter, self.frame, x, y, QColor(colours.text), 2.6)
            painter.setPen(QPen(QColor(colours.accent), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self._drag is not None:
                painter.drawRect(self._drag.normalized())
            elif self.hasFocus():
                painter.drawRect(self.frame.area)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self.zoom_to(self._view)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = QRectF(event.position(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is not None:
            self._drag.setBottomRight(event.position())
            self.update()
        elif self.chart and self.frame:
            found = pick(self.chart, self.frame, event.position())
            text = tip(found.text) if found else ""
            QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.update()
        if drag is None or not (self.chart and self.frame and row_layers(self.chart)):
            return
        if abs(drag.width()) + abs(drag.height()) > _SHORTEST_DRAG:
            rows = rows_within(self.chart, self.frame, drag)
        else:
            found = pick(self.chart, self.frame, event.position())
            rows = np.array([found.row] if found and found.row else [], np.intp)
        adds = event.modifiers() & _CTRL
        self.rows_picked.emit(np.setxor1d(self._selection, rows) if adds else rows)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom_to(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel alone scrolls the page."""
        if event.modifiers() & _CTRL:
            self.zoom(event.angleDelta().y() / 120, event.position())
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key in (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Minus):
            self.zoom(-1 if key == _Key.Key_Minus else 1)
        elif key == _Key.Key_0:
            self.zoom_to(None)
        elif key in (_Key.Key_N, _Key.Key_P):
            self._step_through_rows(1 if key == _Key.Key_N else -1)
        elif key in _PANS and self._view and self.frame:
            (right, down), area = _PANS[key], self.frame.area
            moved = area.translated(right * area.width() / 8, down * area.height() / 8)
            self._show_part(self.frame, moved)
        else:
            event.ignore()

    def _fit_height(self) -> None:
        if self.chart and self.chart.is_sideways:
            self.setMinimumHeight(min(_TALLEST, 22 * len(self.chart.y.categories) + 75))
        else:
            self.setMinimumHeight(min(300, max(200, self.width() // 2)))

    def _show_part(self, frame: Frame, part: QRectF) -> None:
        # Several steps may come before the next painting, and each starts from the last.
        self.frame = Frame(frame.area, frame.view_of(part))
        self.zoom_to(self.frame.view)

    def _step_through_rows(self, step: int) -> None:
        """From the point furthest from the middle, up or down, towards the middle."""
        for layer, rows in row_layers(self.chart)[:1] if self.chart else []:
            ranked = rows[np.argsort(-abs(layer.y - layer.y.mean()))]
            current = self._selection[0] if len(self._selection) == 1 else 0
            at = np.flatnonzero(ranked == current)
            self.rows_picked.emit(ranked[(at + step) % len(ranked)] if len(at) else ranked[:1])

    def _marked_points(self, chart: Chart) -> list[tuple[Floats, Floats]]:
        if self._marked is None:
            layers = row_layers(chart) if len(self._selection) else []
            chosen = [(layer, np.isin(rows, self._selection)) for layer, rows in layers]
            self._marked = [(layer.x[which], layer.y[which]) for layer, which in chosen]
        return self._marked
