"""Opening, saving and reloading: nothing is lost."""

import datetime as dt
import json
import re

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from gui.clipboard import XML_SPREADSHEET
from gui.dialogs import Answer
from tests.data.tables import edit_xlsx, xml_spreadsheet
from tests.gui.analyst import CTRL, LEFT
from tests.gui.shops import (
    FIRST_ROW,
    MODEL,
    OUTLIER_ROW,
    reference,
    shop_frame,
    shop_rows,
    write_workbook,
)


def save(analyst, file):
    with analyst.answering(file):
        analyst.key(Qt.Key.Key_S, CTRL)


def test_a_dropped_file_opens_and_is_not_moved(analyst, shop_file):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(shop_file)])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    drop = QDropEvent(QPointF(), actions, content, LEFT, Qt.KeyboardModifier.ShiftModifier)
    analyst.window.dropEvent(drop)
    analyst.settle()
    assert (analyst.model, drop.dropAction()) == (MODEL, Qt.DropAction.CopyAction)


def test_a_project_comes_back_whole(shop, new_analyst, tmp_path):
    shop.menu("Model", "Pin")
    shop.type_into(shop.space.source.options, f"exclude={OUTLIER_ROW}")
    shop.tab("Forecast")
    shop.choose(shop.space.forecast.batch.source, "Plan")
    assert shop.window.isWindowModified()
    save(shop, tmp_path / "work")
    assert not shop.window.isWindowModified()

    later = new_analyst()
    later.press("work.regcore")
    assert later.session.project == shop.session.project
    assert not later.window.isWindowModified()
    assert later.estimates()["Ads"] == pytest.approx(reference(without=[OUTLIER_ROW]).params["Ads"])


def test_pasted_cells_are_kept_in_the_project(analyst, new_analyst, tmp_path):
    QApplication.clipboard().setText(shop_frame()[["Price", "Sales"]].to_csv(sep="\t", index=False))
    analyst.press("Paste cells from Excel")
    with analyst.answering(Answer.Save, tmp_path / "pasted.regcore"):
        assert analyst.window.close()
    QApplication.clipboard().clear()
    later = new_analyst()
    later.open(tmp_path / "pasted.regcore")
    assert later.estimates() == pytest.approx(dict(reference("Sales ~ Price").params))


def test_closing_and_opening_ask_about_unsaved_work(shop, shop_file):
    shop.tick("Ads")
    with shop.answering(Answer.Cancel):
        assert not shop.window.close()
    with shop.answering(shop_file, Answer.Cancel):
        shop.key(Qt.Key.Key_O, CTRL)
    assert "Ads" not in shop.model
    with shop.answering(Answer.Discard):
        assert shop.window.close()


def test_a_save_that_fails_keeps_the_window_open(shop, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    save(shop, folder / "work.regcore")
    folder.rename(tmp_path / "unplugged")
    shop.tick("Ads")
    with shop.answering(Answer.Save):
        assert not shop.window.close()
    assert shop.sees("There is no folder")


@pytest.mark.parametrize("keys", [Qt.Key.Key_S, Qt.Key.Key_E])
def test_neither_a_project_nor_a_report_replaces_the_workbook(shop, shop_file, keys):
    content = shop_file.read_bytes()
    with shop.answering(shop_file, Answer.Yes):
        shop.key(keys, CTRL)
    assert shop.window.warning.isVisible()
    assert shop_file.read_bytes() == content


def test_a_source_that_has_moved_is_asked_for(shop, new_analyst, shop_file, tmp_path):
    shop.tick("Ads")
    save(shop, tmp_path / "work.regcore")
    moved = shop_file.rename(tmp_path / "renamed.xlsx")
    later = new_analyst()
    with later.answering(Answer.Open, moved):
        later.press("work.regcore")
    assert "shop.xlsx is no longer in" in later.questions[0]
    assert (later.model, later.window.isWindowModified()) == (shop.model, True)


@pytest.mark.parametrize("is_open", [True, False])
def test_the_same_row_stays_left_out_when_the_sheet_is_sorted(
    shop, new_analyst, shop_file, tmp_path, qtbot, is_open
):
    shop.type_into(shop.space.source.options, f"exclude={OUTLIER_ROW}")
    save(shop, tmp_path / "work.regcore")
    header, *rows = shop_rows()
    write_workbook(shop_file, Shop=[header, *reversed(rows)])
    if is_open:
        qtbot.waitUntil(lambda: shop.sees("shop.xlsx has changed"))
        shop.press("Reload, keeping the model")
    else:
        (shop := new_analyst()).press("work.regcore")
    assert shop.sees("moved to row 54")
    assert (shop.model, shop.options) == (MODEL, "exclude=54")
    assert shop.estimates()["Ads"] == pytest.approx(reference(without=[OUTLIER_ROW]).params["Ads"])


def test_a_row_that_was_corrected_is_no_longer_left_out(shop, shop_file):
    shop.type_into(shop.space.source.options, f"exclude={OUTLIER_ROW}")
    rows = [["Weekly sales"], [], *shop_rows()]
    rows[OUTLIER_ROW - 1][-1] -= 150
    write_workbook(shop_file, Shop=rows)
    shop.key(Qt.Key.Key_R, CTRL)
    assert shop.sees("row 11 has changed or gone")
    assert shop.status == "59 of 60 rows used"


def test_cells_from_excels_ribbon_are_kept_beside_a_saved_project(analyst, shop_file, tmp_path):
    analyst.window.documents.temporary = shop_file
    analyst.open(shop_file)
    assert analyst.window.preferences.recent == []
    (tmp_path / "work data.xlsx").write_text("someone else's")
    save(analyst, tmp_path / "work.regcore")
    assert json.loads((tmp_path / "work.regcore").read_text())["data"]["path"] == "work data 2.xlsx"
    assert (tmp_path / "work data 2.xlsx").read_bytes() == shop_file.read_bytes()


def with_hidden_salaries(path):
    header, *rows = shop_rows()
    rows = [[*header, "Salary"], *([*row, 73_519 + n] for n, row in enumerate(rows))]
    write_workbook(path, Shop=[["Weekly sales"], [], *rows])
    return edit_xlsx(path, lambda sheet: setattr(sheet.column_dimensions["F"], "hidden", True))


def test_a_project_holds_no_values_and_no_unused_header(analyst, tmp_path):
    analyst.open(with_hidden_salaries(tmp_path / "shop.xlsx"))
    analyst.type_into(analyst.space.source.options, f"exclude={OUTLIER_ROW}")
    save(analyst, tmp_path / "work.regcore")
    landmarks = json.loads((tmp_path / "work.regcore").read_text())["landmarks"]
    assert landmarks["headers"] == shop_rows()[0]
    assert re.fullmatch("[0-9a-f]{16}", landmarks["rows"][str(OUTLIER_ROW)])


def test_a_project_of_format_1_follows_its_rows_and_is_saved_without_their_values(
    analyst, tmp_path
):
    with_hidden_salaries(tmp_path / "shop.xlsx")
    week, _, *numbers = shop_rows()[OUTLIER_ROW - FIRST_ROW + 1]
    values = [(week - dt.datetime(1899, 12, 30)).days, *numbers, 73_526]
    content = {
        "format": "regcore",
        "version": 1,
        "data": {"path": "shop.xlsx", "sheet": "Shop"},
        "model": {"text": MODEL, "options": "exclude=30"},
        "landmarks": {
            "headers": ["Week", "Price", "Ads", "Sales", "Salary"],
            "rows": {"30": values},
        },
    }
    (file := tmp_path / "old.regcore").write_text(json.dumps(content))
    analyst.open(file)
    assert (analyst.model, analyst.options) == (MODEL, f"exclude={OUTLIER_ROW}")
    analyst.key(Qt.Key.Key_S, CTRL)
    assert not re.search("73526|Salary", file.read_text())


@pytest.mark.parametrize("is_open", [True, False])
def test_a_renamed_sheet_keeps_its_rows_left_out(shop, new_analyst, shop_file, tmp_path, is_open):
    shop.type_into(shop.space.source.options, f"exclude={OUTLIER_ROW}")
    shop.tick("Town")
    save(shop, tmp_path / "work.regcore")
    edit_xlsx(shop_file, lambda sheet: setattr(sheet, "title", "Shops"))
    if is_open:
        shop.key(Qt.Key.Key_R, CTRL)
        shop.key(Qt.Key.Key_Z, CTRL)
        assert shop.model == MODEL
    else:
        (shop := new_analyst()).press("work.regcore")
        assert shop.sees('"Shops" is read instead')
    assert (shop.options, shop.status) == (f"exclude={OUTLIER_ROW}", "58 of 60 rows used")


def test_rows_stay_left_out_until_the_renamed_sheet_is_chosen(shop, shop_file):
    shop.type_into(shop.space.source.options, f"exclude={OUTLIER_ROW}")
    write_workbook(shop_file, One=shop_rows(), Two=shop_rows())
    shop.key(Qt.Key.Key_R, CTRL)
    assert (shop.sees("has no sheet"), shop.options) == (True, f"exclude={OUTLIER_ROW}")
    shop.choose(shop.space.source.sheet, "Two")
    assert shop.options == f"exclude={OUTLIER_ROW - 2}"


def test_rows_added_under_a_chosen_range_are_one_click_away(shop):
    shop.type_into(shop.space.source.cells, "A3:E43")
    shop.press("Read A3:E63")
    assert shop.status == "59 of 60 rows used"


def test_pasting_takes_every_digit_that_excel_offers(analyst):
    rates, sales = [0.001, 0.004, 0.012, 0.007, 0.003], [1.992, 1.968, 1.904, 1.944, 1.976]
    rows = [["Rate", "Secret", "Sales"], *zip(rates, [77] * 5, sales, strict=True)]
    content = QMimeData()
    content.setText(shown := "Rate\tSales\n0%\t2.0\n0%\t2.0\n1%\t1.9\n1%\t1.9\n0%\t2.1\n")
    content.setData(
        XML_SPREADSHEET, xml_spreadsheet(rows, '<Column ss:Index="2" ss:Hidden="1"/>') + b"\0"
    )
    QApplication.clipboard().setMimeData(content)
    analyst.press("Paste cells from Excel")
    assert analyst.estimates() == pytest.approx({"Intercept": 2, "Rate": -8})
    assert "Secret" not in analyst.session.project.data.source
    assert not analyst.sees("as displayed")
    QApplication.clipboard().setText(shown)
    with analyst.answering(Answer.Discard):
        analyst.window.documents.paste()
    analyst.settle()
    assert analyst.sees("as displayed")
