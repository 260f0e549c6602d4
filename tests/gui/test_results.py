"""The tabs, and the findings beside them."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from regcore.data.addresses import Area
from tests.gui.analyst import CTRL, LEFT
from tests.gui.shops import BLANK_ROW, MODEL, OUTLIER_ROW, reference, shop_frame, write_workbook
from tests.panels import backtest_errors

FITTED = "Residuals against fitted values"


def outlier_in(view):
    fit = reference()
    return view.frame.point(fit.fittedvalues[OUTLIER_ROW], fit.resid[OUTLIER_ROW]).toPoint()


@pytest.fixture
def residuals(shop):
    shop.tab("Residuals")
    view = shop.charts()[FITTED]
    view.repaint()
    return view


def test_the_residual_charts_are_there_each_with_a_reading(shop, residuals):
    charts = shop.charts()
    assert {FITTED, "Actual against predicted", "Normal Q-Q", "Histogram of residuals"} < set(
        charts
    )
    assert all(view.chart.reading and shop.sees(view.chart.reading) for view in charts.values())
    shop.choose(shop.space.residuals.against, "Town")
    assert ("Ayr", "Bath", "Cork") in [view.chart.x.categories for view in shop.charts().values()]


def test_hovering_names_the_sheet_row(shop, residuals, qtbot):
    shop.point_at(residuals, outlier_in(residuals))
    qtbot.waitUntil(lambda: f"Row {OUTLIER_ROW}<" in QToolTip.text())


def test_a_clicked_row_is_marked_everywhere_left_out_and_put_back(shop, residuals):
    other = shop.charts()["Normal Q-Q"]
    before = other.grab().toImage()
    shop.click(residuals, outlier_in(residuals))
    assert shop.sees(f"Selected: row {OUTLIER_ROW}")
    assert other.grab().toImage() != before

    shop.press("Leave out")
    assert (shop.options, shop.status) == (f"exclude={OUTLIER_ROW}", "58 of 60 rows used")
    assert shop.estimates()["Ads"] == pytest.approx(reference(without=[OUTLIER_ROW]).params["Ads"])
    shop.press("Show in Data")
    cell = shop.space.data.model.index(OUTLIER_ROW - 1, 2)
    assert cell.data(Qt.ItemDataRole.FontRole).strikeOut()
    assert "You left row 11 out" in cell.data(Qt.ItemDataRole.ToolTipRole)
    shop.press("Put back")
    assert shop.status == "59 of 60 rows used"


def test_dragging_selects_the_rows_inside(shop, residuals):
    area = residuals.frame.area
    QTest.mousePress(residuals, LEFT, pos=area.topLeft().toPoint())
    corner = QPoint(int(area.right()), round(residuals.frame.down(0.0)))
    QTest.mouseMove(residuals, corner)
    QTest.mouseRelease(residuals, LEFT, pos=corner)
    errors = reference().resid
    assert (
        set(errors.index[errors > 1])
        <= set(shop.session.selection)
        <= set(errors.index[errors > -1])
    )


def test_the_keyboard_zooms_and_reaches_the_worst_row(shop, residuals):
    residuals.setFocus()
    whole = np.ptp(residuals.frame.view[0])
    shop.key(Qt.Key.Key_Plus)
    assert np.ptp(residuals.frame.view[0]) < whole
    shop.key(Qt.Key.Key_N)
    shop.key(Qt.Key.Key_Delete)
    assert shop.options == f"exclude={OUTLIER_ROW}"


def test_a_finding_shows_its_cells_on_the_sheet(shop):
    shop.click(
        next(card for card in shop.space.findings.cards if card.finding.code == "blank"),
        QPoint(4, 4),
    )
    page = shop.space.data
    [cell] = page.view.selectionModel().selectedIndexes()
    assert page.isVisible()
    assert page.model.headerData(cell.row(), Qt.Orientation.Vertical) == str(BLANK_ROW)
    assert page.model.headerData(cell.column(), Qt.Orientation.Horizontal) == "D · Ads"
    assert '"Ads" is blank' in page.reason.text()
    assert 'no value for "Ads"' in page.model.reason(cell.siblingAtColumn(0))


def test_showing_a_whole_table_selects_no_rows_and_does_not_visit_them_all(analyst):
    QApplication.clipboard().setText("x\ty\n" + "".join(f"{n}\t{n % 7}\n" for n in range(500)))
    analyst.press("Paste cells from Excel")
    analyst.press("Show A1:B501")
    view = analyst.space.data.view
    assert view.selectionModel().isColumnSelected(1)
    assert not view.horizontalHeader().selectionModel().hasSelection()
    assert not analyst.space.selection.isVisible()


def test_cells_selected_on_the_sheet_become_the_table(shop):
    shop.tab("Data")
    page = shop.space.data
    for row, column, keys in [
        (2, 2, Qt.KeyboardModifier.NoModifier),
        (12, 4, Qt.KeyboardModifier.ShiftModifier),
    ]:
        shop.click(
            page.view.viewport(), page.view.visualRect(page.model.index(row, column)).center(), keys
        )
    shop.press("Read only these cells")
    assert (shop.model, shop.status) == ("Sales = Price + Ads", "10 of 10 rows used")


def test_headings_have_help_and_selected_cells_copy_with_every_digit(shop):
    shop.tab("Coefficients")
    view = shop.tile("Coefficients").view
    model, across = view.model(), Qt.Orientation.Horizontal
    assert all(
        model.headerData(n, across, Qt.ItemDataRole.ToolTipRole) for n in range(model.columnCount())
    )
    expected = reference().params["Intercept"]
    assert model.index(0, 1).data() == f"{expected:.1f}"
    shop.click(view.viewport(), view.visualRect(model.index(0, 1)).center())
    shop.key(Qt.Key.Key_C, CTRL)
    assert float(QApplication.clipboard().text()) == pytest.approx(expected, rel=1e-12)


def test_sheet_cells_and_charts_can_be_copied(shop):
    shop.click(next(iter(shop.charts().values())))
    shop.key(Qt.Key.Key_C, CTRL)
    assert QApplication.clipboard().image().width() == 1280
    shop.tab("Data")
    shop.space.data.show_areas([Area(3, 2, 4, 3)])
    shop.key(Qt.Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == f"Town\tPrice\nAyr\t{shop_frame().Price[4]}\n"


def test_one_driver_is_drawn_as_a_scatter_with_its_line(shop):
    shop.type_into(shop.space.source.model, "Sales = Price")
    kinds = [
        {type(layer).__name__ for layer in view.chart.layers} for view in shop.charts().values()
    ]
    assert {"Points", "Line", "Band"} <= kinds[0]


def test_payback_from_its_controls(shop):
    shop.column_menu("Ads", "money spent")
    controls = shop.space.answer.payback
    shop.type_into(controls.margin, "25")
    assert shop.space.method.method.currentText().endswith("(marketing)")
    shop.type_into(controls.budget, "120%")
    spent, _ = shop.copied("Proposed budget")
    assert spent["Proposed"] == pytest.approx(1.2 * spent["Spent"])
    shop.type_into(controls.price, "10")
    assert shop.copied("Payback")[0]["Verdict"] == "pays"

    shop.type_into(controls.price, "1")
    shop.choose(shop.space.method.method, "Standard (least squares)")
    shop.type_into(shop.space.source.model, MODEL)
    [row] = shop.copied("Payback")
    assert row["Return"] == pytest.approx(reference().params["Ads"])
    assert (row["Break-even"], row["Verdict"]) == (4, "does not pay")


def test_what_if_follows_its_controls(shop):
    shop.tick("Week")
    shop.tab("Forecast")
    what_if = shop.space.forecast.what_if
    shop.choose(what_if.controls["Town"], "Cork")
    shop.type_into(what_if.controls["Price"].entry, "5.5")
    what_if.controls["Ads"].slider.setFocus()
    shop.key(Qt.Key.Key_End)
    case = pd.DataFrame({"Town": ["Cork"], "Price": [5.5], "Ads": [shop_frame().Ads.max()]})
    expected = reference("Sales ~ Town + Price + Ads").get_prediction(case).summary_frame().iloc[0]
    assert what_if.figure.value.text() == f"{expected['mean']:.1f}"
    assert (
        f"{expected.obs_ci_lower:.1f} to {expected.obs_ci_upper:.1f}"
        in what_if.figure.detail.text()
    )

    shop.type_into(what_if.controls["Price"].entry, "cheap")
    assert what_if.controls["Price"].entry.text() == "5.5"


@pytest.mark.parametrize("way", ["paste", "file"])
def test_a_batch_is_forecast_with_its_total(shop, tmp_path, way):
    shop.tick("Week")
    shop.tab("Forecast")
    new = pd.DataFrame({"Ads": [20, 70], "Town": ["Bath", "Ayr"], "Price": [6.5, 8.0]})
    if way == "paste":
        QApplication.clipboard().setText(new.to_csv(sep="\t", index=False))
        shop.key(Qt.Key.Key_V, CTRL)
    else:
        new.to_csv(tmp_path / "new.csv", index=False)
        with shop.answering(tmp_path / "new.csv"):
            shop.press("From a file…")
    expected = reference("Sales ~ Town + Price + Ads").predict(new)
    shown = shop.copied("Forecast")
    assert [row["Town"] for row in shown] == ["Bath", "Ayr"]
    assert [row["Prediction"] for row in shown] == pytest.approx(list(expected))
    assert shop.space.forecast.batch.total.value.text() == f"{expected.sum():.1f}"


def test_a_total_counts_only_the_rows_that_it_adds(analyst, tmp_path):
    rows = [["x", "y"], *([x, 2 * x + x % 2] for x in range(12)), [20, None], [30, None]]
    rows[4][1] = None  # a gap in the past, which is no part of the plan
    analyst.open(write_workbook(tmp_path / "gap.xlsx", Data=rows))
    analyst.tab("Forecast")
    assert len(analyst.copied("Forecast")) == 3
    assert analyst.sees("Total of 2 rows")


def test_a_grid_of_two_drivers_is_crossed(shop):
    shop.type_into(shop.space.source.model, "Sales = Town + Price")
    shop.tab("Forecast")
    shop.choose(shop.space.forecast.grid.down, "Price")
    shop.choose(shop.space.forecast.grid.across, "Town")
    shown = pd.DataFrame(shop.copied("Sales by Price and Town"))
    cells = shown.rename(columns=lambda name: name.removeprefix("Town ")).melt(
        "Price", var_name="Town"
    )
    assert set(cells.Town) == {"Ayr", "Bath", "Cork"}
    assert list(cells.value) == pytest.approx(
        list(reference("Sales ~ Town + Price").predict(cells))
    )


def test_pinned_models_stand_side_by_side(shop):
    shop.tab("Compare")
    shop.press("Pin this model")
    shop.tick("Price")
    fits = [reference(), reference("Sales ~ Years + Town + Ads")]
    design = shop.session.analysis.design
    misses = (backtest_errors(fit.model.formula, shop_frame(), design) for fit in fits)
    errors = [np.sqrt(np.mean(each**2)) for each in misses]
    shown = shop.copied("Comparison")
    assert [row["Model"] for row in shown] == ["A", "In use"]
    assert [row["Error on new rows"] for row in shown] == pytest.approx(errors)
    price = next(row for row in shop.copied("Coefficients side by side") if row["Term"] == "Price")
    assert (price["A"], price["In use"]) == (pytest.approx(fits[0].params["Price"]), "")
    shop.press("Use")
    assert "Price" in shop.model
