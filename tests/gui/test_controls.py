"""The columns, the options and the model text."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.linear_model import Ridge

from tests.gui.analyst import CTRL
from tests.gui.shops import MODEL, reference, shop_frame, write_workbook


def test_a_first_model_appears_with_the_cells_that_were_read(shop):
    assert (shop.model, shop.status) == (MODEL, "59 of 60 rows used")
    assert (shop.space.source.sheet.currentText(), shop.space.source.cells.text()) == (
        "Shop",
        "A3:E63",
    )
    assert shop.estimates()["Price"] == pytest.approx(reference().params["Price"])


def test_ticking_refits_and_frees_the_rows_of_an_unused_column(shop):
    shop.tick("Ads")
    shop.tick("Week", term="trend(Week)")
    assert (shop.model, shop.status) == ("Sales = Town + Price", "60 of 60 rows used")
    assert list(shop.estimates().values()) == pytest.approx(
        list(reference("Sales ~ Town + Price").params)
    )


def test_a_new_outcome_stops_being_a_driver(shop):
    shop.choose(shop.space.columns.outcome, "Price")
    assert shop.model == "Price = trend(Week) + Town + Ads"
    assert shop.estimates()["Ads"] == pytest.approx(
        reference("Price ~ Years + Town + Ads").params["Ads"]
    )


@pytest.mark.parametrize(
    ("column", "path", "model"),
    [
        ("Price", ["square (a curve)"], f"{MODEL} + Price^2"),
        ("Price", ["logarithm"], MODEL.replace("Price", "ln(Price)")),
        ("Price", ["product", "Town"], f"{MODEL} + Price*Town"),
        ("Week", ["month"], f"{MODEL} + month(Week)"),
        ("Week", ["trend"], "Sales = Town + Price + Ads"),
        ("Ads", ["categories"], MODEL.replace("Ads", "category(Ads)")),
        ("Town", ["Baseline", "Cork"], MODEL.replace("Town", "category(Town, Cork)")),
        ("Sales", ["logarithm"], MODEL.replace("Sales", "ln(Sales)")),
    ],
)
def test_a_columns_menu_changes_the_model_text(shop, column, path, model):
    shop.column_menu(column, *path)
    assert shop.model == model
    assert shop.session.analysis.spec.model_text == model


def test_typed_text_moves_the_controls(shop):
    shop.type_into(shop.space.source.model, "sales = ads")
    shop.type_into(shop.space.source.options, "method=lasso; penalty=2")
    items = shop.space.columns.items
    assert [n for n, item in items.items() if item.checkState(0) == Qt.CheckState.Checked] == [
        "Ads"
    ]
    assert shop.model == "Sales = Ads"
    assert "lasso" in shop.space.method.method.currentText()
    assert (shop.space.method.entry.text(), shop.space.method.automatic.isChecked()) == ("2", False)


def test_ridge_with_a_typed_penalty_agrees_with_scikit_learn(shop):
    shop.tick("Week")
    shop.tick("Town")
    shop.choose(shop.space.method.method, "ridge")
    assert shop.space.method.automatic.isChecked()
    shop.type_into(shop.space.method.entry, "10")
    frame = shop_frame().dropna()
    x = frame[["Price", "Ads"]].to_numpy()
    expected = Ridge(10).fit(x / x.std(axis=0), frame.Sales).coef_ / x.std(axis=0)
    assert list(shop.estimates().values())[1:] == pytest.approx(expected)
    shop.tab("Residuals")
    assert any("penalty" in title.lower() for title in shop.charts())


def test_one_drag_of_the_penalty_is_one_step_to_undo(shop):
    shop.choose(shop.space.method.method, "ridge")
    slider, penalties = shop.space.method.slider, []
    slider.setSliderDown(True)
    for step in (60, 70, 80):
        slider.setSliderPosition(step)
        shop.settle()
        penalties.append(shop.session.analysis.spec.options.penalty)
    slider.setSliderDown(False)
    assert (np.diff(penalties) > 0).all()
    shop.press("Undo")
    assert shop.options == "method=ridge"


def test_options_in_plain_words_become_options_text(shop):
    shop.space.controls.setCurrentWidget(shop.space.options)
    shop.choose(shop.space.options.choices["se"], "uneven scatter")
    shop.type_into(shop.space.options.entries["level"], "90%")
    assert shop.options == "se=hc3; level=0.9"
    shop.tab("Coefficients")
    price = next(row for row in shop.copied("Coefficients") if row["Term"] == "Price")
    assert price["Std. error"] == pytest.approx(reference().HC3_se["Price"])
    assert "Low 90%" in price


def test_saying_that_there_are_no_headers_brings_a_model_by_letters(shop):
    shop.type_into(shop.space.source.cells, "C3:E63")
    shop.space.controls.setCurrentWidget(shop.space.options)
    shop.choose(shop.space.options.choices["headers"], "No headers")
    assert (shop.model, shop.options) == ("E = C + D", "headers=no")


def test_search_narrows_the_list_and_what_none_unticks(shop):
    shop.key(Qt.Key.Key_F, CTRL)
    QTest.keyClicks(QApplication.focusWidget(), "PRI")
    assert [n for n, item in shop.space.columns.items.items() if not item.isHidden()] == ["Price"]
    shop.press("None")
    assert shop.model == "Sales = trend(Week) + Town + Ads"


def test_other_cells_keep_the_model_and_another_sheet_gets_its_own(shop):
    shop.tick("Week")
    shop.type_into(shop.space.source.cells, "A3:E23")
    assert (shop.model, shop.status) == ("Sales = Town + Price + Ads", "20 of 20 rows used")
    expected = reference("Sales ~ Town + Price + Ads", without=range(24, 64))
    assert shop.estimates()["Ads"] == pytest.approx(expected.params["Ads"])
    shop.choose(shop.space.source.sheet, "Plan")
    assert shop.model.startswith("Ads = ")


def test_rows_left_out_do_not_carry_over_to_another_sheet(analyst, tmp_path):
    rows = [["x", "y"], *([n, n * n % 11] for n in range(12))]
    analyst.open(write_workbook(tmp_path / "years.xlsx", First=rows, Second=rows))
    analyst.type_into(analyst.space.source.options, "exclude=4; level=0.9")
    analyst.choose(analyst.space.source.sheet, "Second")
    assert (analyst.options, analyst.status) == ("level=0.9", "12 of 12 rows used")


def test_a_yes_no_outcome_brings_logistic_regression(analyst):
    analyst.click(analyst.window.start.samples["default"])
    analyst.choose(analyst.space.columns.outcome, "Balance")
    assert analyst.options == ""
    analyst.choose(analyst.space.columns.outcome, "Default")
    assert analyst.options == "method=logistic; event=Yes"


def test_undo_and_redo_cover_every_kind_of_change(shop):
    steps = [shop.session.project]
    for change in (
        lambda: shop.tick("Ads"),
        lambda: shop.choose(shop.space.method.method, "ridge"),
        lambda: shop.type_into(shop.space.source.options, "exclude=11"),
        lambda: shop.menu("Model", "Pin"),
        lambda: shop.tab("Forecast") or shop.choose(shop.space.forecast.batch.source, "Plan"),
        lambda: shop.type_into(shop.space.source.cells, "A3:E40"),
    ):
        change()
        steps.append(shop.session.project)
    assert len(set(steps)) == len(steps)
    for expected in reversed(steps[:-1]):
        shop.key(Qt.Key.Key_Z, CTRL)
        assert shop.session.project == expected
    assert (shop.model, shop.window.isWindowModified()) == (MODEL, False)
    for expected in steps[1:]:
        shop.key(Qt.Key.Key_Y, CTRL)
        assert shop.session.project == expected
