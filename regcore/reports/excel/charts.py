"""Draws a `Chart` as a native Excel chart, whose numbers lie on a sheet of their own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.axis import ChartLines, NumericAxis, TextAxis
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumRef,
    NumVal,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.legend import Legend, LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.worksheet.worksheet import Worksheet

from regcore.arrays import Floats
from regcore.reports import blocks
from regcore.reports.blocks import printable
from regcore.reports.excel.cells import put, reference
from regcore.results.charts.chart import (
    PART_COLOURS,
    Axis,
    Band,
    Bars,
    Chart,
    Intervals,
    Layer,
    Line,
    Points,
    Role,
    Rule,
    Scale,
)
from regcore.steps import step_from

_COLOURS = {
    Role.DATA: "5B9FD0",
    Role.MODEL: blocks.INK,
    Role.GUIDE: blocks.QUIET,
    Role.ALERT: "E67E33",
    Role.MUTED: "AEB6C0",
    **PART_COLOURS,
}
_POINT = 12_700  # in the drawing's units


class ChartData:
    """The sheet behind the charts. Each chart also keeps a copy, for Protected View."""

    def __init__(self, sheet: Worksheet) -> None:
        self._sheet, self._column = sheet, 0

    def numbers(self, title: str, heading: str, values: Floats) -> NumRef:
        known = [NumVal(i, v=str(v)) for i, v in enumerate(values.tolist()) if np.isfinite(v)]
        cache = NumData("General", len(values), known)
        return NumRef(self._write(title, heading, values.tolist()), numCache=cache)

    def texts(self, title: str, heading: str, values: Sequence[str]) -> StrRef:
        cache = StrData(len(values), [StrVal(i, printable(v)) for i, v in enumerate(values)])
        return StrRef(self._write(title, heading, values), cache)

    def _write(self, title: str, heading: str, values: Sequence[float | str]) -> str:
        self._column += 1
        for row, value in enumerate([title, heading, *values], 1):
            put(self._sheet, row, self._column, value)
        return reference(self._sheet, 3, self._column, len(values))


def native_chart(chart: Chart, data: ChartData) -> BarChart | ScatterChart:
    has_bars = chart.is_sideways or any(isinstance(layer, Bars) for layer in chart.layers)
    drawing = _Drawing(chart, data)
    native = drawing.bar_chart() if has_bars else drawing.scatter_chart()
    native.roundedCorners = False
    native.graphical_properties = GraphicalProperties(solidFill="FFFFFF", ln=_no_line())
    unnamed = [LegendEntry(i, delete=True) for i, name in enumerate(drawing.names) if not name]
    legend = Legend("b", unnamed, overlay=False, txPr=_lettering())
    native.legend = legend if any(drawing.names) else None
    return native


class _Drawing:
    def __init__(self, chart: Chart, data: ChartData) -> None:
        self._chart, self._data = chart, data
        self.names: list[str] = []  # of the series so far

    def scatter_chart(self) -> ScatterChart:
        native = ScatterChart(scatterStyle="lineMarker", varyColors=False)
        xs, ys = self._chart.extent
        for layer in self._chart.layers:
            native.series += self._scatter_series(layer, xs, ys)
        _style_numbers(native.x_axis, self._chart.x, xs)
        _style_numbers(native.y_axis, self._chart.y, ys)
        native.x_axis.axPos, native.x_axis.majorGridlines = "b", None
        native.x_axis.crosses = native.y_axis.crosses = "min"
        return native

    def bar_chart(self) -> BarChart:
        """Excel has no dot chart with names up the side, so an interval sits on a bar."""
        chart, sideways = self._chart, self._chart.is_sideways
        names, values = (chart.y, chart.x) if sideways else (chart.x, chart.y)
        native = BarChart(barDir="bar" if sideways else "col", varyColors=False)
        native.overlap, native.gapWidth = 100, 60 if sideways else 8
        bars = [layer for layer in chart.layers if isinstance(layer, Bars | Intervals)]
        places = np.unique(np.concatenate([layer.positions for layer in bars]))
        labels = self._data.texts(chart.title, names.label, [names.text(at) for at in places])

        def spread_out(layer: Bars | Intervals, numbers: Floats) -> Floats:
            full = np.full(len(places), np.nan)
            full[np.searchsorted(places, layer.positions)] = numbers
            return full

        lines = LineChart(varyColors=False)
        for layer in bars:
            lengths = spread_out(layer, layer.lengths if isinstance(layer, Bars) else layer.centres)
            series = self._named(Series(invertIfNegative=False), layer.label)
            series.cat, series.val = AxDataSource(strRef=labels), self._values(values, lengths)
            series.spPr = GraphicalProperties(solidFill=_COLOURS[layer.role], ln=_no_line())
            if isinstance(layer, Intervals):
                low, high = spread_out(layer, layer.low), spread_out(layer, layer.high)
                series.errBars = self._whiskers(lengths - low, high - lengths)
            if sideways or isinstance(layer, Bars):
                native.series.append(series)
            else:  # a dot, which leaves the bars in view
                series.marker = Marker("circle", 7, series.spPr)
                series.spPr, series.invertIfNegative = GraphicalProperties(ln=_no_line()), None
                lines.series.append(series)
        for curve in (layer for layer in chart.layers if isinstance(layer, Line)):
            series = Series(smooth=False, marker=Marker("none"), spPr=_stroke(curve.role))
            series.val = self._values(values, np.interp(places, curve.x, curve.y))
            series.cat = AxDataSource(strRef=labels)
            lines.series.append(self._named(series, curve.label))
        if lines.series:
            native += lines

        _style_axis(native.x_axis, names)
        rule = next((layer for layer in chart.layers if isinstance(layer, Rule)), None)
        ends = [*chart.extent[0 if sideways else 1], rule.at if rule else 0.0]
        _style_numbers(native.y_axis, values, np.array([min(ends), max(ends)]))
        if sideways:
            native.x_axis.scaling.orientation = "maxMin"
            native.y_axis.crosses, native.y_axis.axPos = "max", "b"
            native.y_axis.tickLblPos = "nextTo"
        if rule:  # the axis of names stands for it, and the bars grow from there
            native.x_axis.crosses, native.x_axis.crossesAt = None, rule.at
            native.x_axis.spPr = _stroke(rule.role)
        return native

    def _scatter_series(self, layer: Layer, xs: Floats, ys: Floats) -> list[XYSeries]:
        match layer:
            case Points():
                flagged = np.zeros(len(layer.x), bool) if layer.flagged is None else layer.flagged
                groups = [(~flagged, layer.role, layer.label), (flagged, Role.ALERT, "")]
                return [
                    self._dots(layer.x[chosen], layer.y[chosen], role, label)
                    for chosen, role, label in groups
                    if chosen.any()
                ]
            case Line():
                return [self._line(layer.x, layer.y, _stroke(layer.role), layer.label)]
            case Band() if layer.role in PART_COLOURS:  # its lower edge is the next part's top
                return [self._line(layer.x, layer.high, _stroke(layer.role), layer.label)]
            case Band():
                edge = GraphicalProperties(ln=_pen(_COLOURS[layer.role], 0.75))
                return [
                    self._line(layer.x, layer.low, edge, layer.label),
                    self._line(layer.x, layer.high, edge, ""),
                ]
            case Rule():
                level = np.full(2, layer.at)
                x, y = (level, ys) if layer.vertical else (xs, level)
                return [self._line(x, y, _stroke(layer.role), layer.label)]
        assert isinstance(layer, Intervals)
        series = self._dots(layer.positions, layer.centres, layer.role, layer.label, size=7)
        series.errBars = self._whiskers(layer.centres - layer.low, layer.high - layer.centres)
        series.errBars.errDir = "y"
        return [series]

    def _dots(self, x: Floats, y: Floats, role: Role, label: str, size: int = 5) -> XYSeries:
        series = self._line(x, y, GraphicalProperties(ln=_no_line()), label)
        fill = GraphicalProperties(solidFill=_COLOURS[role], ln=_no_line())
        series.marker = Marker("circle", size if len(x) < 400 else 3, fill)
        return series

    def _line(self, x: Floats, y: Floats, look: GraphicalProperties, label: str) -> XYSeries:
        series = XYSeries(smooth=False, marker=Marker("none"), spPr=look)
        series.xVal = AxDataSource(self._values(self._chart.x, x).numRef)
        series.yVal = self._values(self._chart.y, y)
        self._named(series, label)
        return series

    def _named(self, series: Series, label: str) -> Series:
        series.idx = series.order = len(self.names)
        series.tx = SeriesLabel(v=printable(label or self._chart.title))
        self.names.append(label)
        return series

    def _values(self, axis: Axis, coordinates: Floats) -> NumDataSource:
        values = 10**coordinates if axis.scale is Scale.LOG else coordinates
        return NumDataSource(self._data.numbers(self._chart.title, axis.label, values))

    def _whiskers(self, below: Floats, above: Floats) -> ErrorBars:
        return ErrorBars(
            errBarType="both",
            errValType="cust",
            noEndCap=False,
            minus=self._values(Axis("Interval below"), below),
            plus=self._values(Axis("Interval above"), above),
            spPr=GraphicalProperties(ln=_pen(blocks.INK, 1.0)),
        )


def _style_axis(native: NumericAxis | TextAxis, axis: Axis) -> None:
    native.delete, native.tickLblPos, native.majorTickMark = False, "low", "none"
    native.txPr, native.spPr = _lettering(), GraphicalProperties(ln=_pen(blocks.RULE, 0.75))
    if axis.label:
        run = RegularTextRun(_font(), printable(axis.label))
        native.title = Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False)


def _style_numbers(native: NumericAxis | TextAxis, axis: Axis, span: Floats) -> None:
    assert isinstance(native, NumericAxis)
    _style_axis(native, axis)
    native.majorGridlines = ChartLines(GraphicalProperties(ln=_pen("E9ECF0", 0.5)))
    rough = (span[1] - span[0]) / 7
    formats = {
        Scale.SHARE: "0%" if rough > 0.005 else "0.00%",
        Scale.DATE: "mmm yyyy" if rough > 60 else "yyyy-mm-dd",
    }
    is_whole = axis.scale is Scale.NUMBER and rough >= 1 and np.abs(span).max() < 1e12
    native.number_format = formats.get(axis.scale, "#,##0" if is_whole else "General")
    if span[0] == span[1]:
        return
    # Left to itself, Excel often starts at 0 and squeezes the points into a corner.
    if axis.scale is Scale.LOG:
        native.scaling.logBase = 10
        native.scaling.min, native.scaling.max = 10 ** np.floor(span[0]), 10 ** np.ceil(span[1])
        return
    native.majorUnit = step = step_from(rough)
    native.scaling.min = float(np.floor(span[0] / step) * step)
    native.scaling.max = float(np.ceil(span[1] / step) * step)


def _font() -> CharacterProperties:
    return CharacterProperties(sz=900, b=False, solidFill=blocks.QUIET)


def _lettering() -> RichText:
    return RichText(p=[Paragraph(ParagraphProperties(defRPr=_font()), _font(), r=[])])


def _pen(colour: str, points: float, dash: Any = None) -> LineProperties:
    return LineProperties(w=round(points * _POINT), solidFill=colour, prstDash=dash)


def _no_line() -> LineProperties:
    return LineProperties(noFill=True)


def _stroke(role: Role) -> GraphicalProperties:
    is_guide = role is Role.GUIDE
    return GraphicalProperties(
        ln=_pen(_COLOURS[role], 1.0 if is_guide else 1.75, "dash" if is_guide else None)
    )
