"""The Excel report's sheets, read back."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.reports import excel
from regcore.reports.excel import sections, write_excel_report
from regcore.reports.excel.cells import format_like
from tests.reports.programs import convert, needs_libreoffice, needs_poppler, pdf_pages
from tests.reports.tables import AWKWARD, MODELS, shop

SHOP = shop()


def report(folder, analysis, **keywords):
    write_excel_report(analysis, folder / "report.xlsx", **keywords)
    return openpyxl.load_workbook(folder / "report.xlsx")


def row_of(sheet, label):
    return next(row for row in sheet.values if row[0] == label)


def test_the_answer_comes_first_and_the_source_last(tmp_path):
    analysis = regcore.fit(SHOP, *MODELS["mixed"])
    book = report(tmp_path, analysis, cases=analysis.cases(SHOP.head(3)))
    visible = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
    assert (
        " ".join(visible)
        == "Answer Calculator Tables Forecast Grid Estimates Checks Residuals Source"
    )
    assert book.active.title == "Answer"
    assert set(analysis.table("explanation")["sentence"]) <= {row[0] for row in book.active.values}


def test_numbers_are_not_rounded(tmp_path):
    book = report(tmp_path, regcore.fit(SHOP, "Sales = Price + Ads"))
    oracle = smf.ols("Sales ~ Price + Ads", SHOP).fit()
    expected = [oracle.params.Ads, oracle.bse.Ads, oracle.tvalues.Ads, oracle.pvalues.Ads]
    assert row_of(book["Estimates"], "Ads")[1:5] == pytest.approx(expected, rel=1e-10, abs=0)
    assert row_of(book["Answer"], "Explained")[1] == pytest.approx(oracle.rsquared, rel=1e-12)


def test_charts_are_native_and_draw_the_data_from_cells(tmp_path):
    book = report(tmp_path, regcore.fit(SHOP, "Sales = Price"))
    [chart] = book["Answer"]._charts
    [dots] = [series for series in chart.series if series.marker.symbol == "circle"]
    for numbers, name in ((dots.xVal.numRef, "Price"), (dots.yVal.numRef, "Sales")):
        cells = book["Chart data"][numbers.f.partition("!")[2].replace("$", "")]
        assert [cell.value for [cell] in cells] == pytest.approx(SHOP[name].tolist())
        assert [float(point.v) for point in numbers.numCache.pt] == pytest.approx(
            SHOP[name].tolist()
        )
    assert not [
        name for name in zipfile.ZipFile(tmp_path / "report.xlsx").namelist() if "media" in name
    ]


def test_payback_bars_grow_from_break_even_and_the_axis_holds_the_intervals(tmp_path):
    book = report(
        tmp_path, regcore.fit(SHOP, "Sales = Ads + Price", "method=ols", spend="Ads", margin=0.4)
    )
    low, high = smf.ols("Sales ~ Ads + Price", SHOP).fit().conf_int().loc["Ads"]
    chart = book["Answer"]._charts[0]
    [bar] = chart.series
    centre = float(bar.val.numRef.numCache.pt[0].v)
    assert centre - float(bar.errBars.minus.numRef.numCache.pt[0].v) == pytest.approx(low)
    assert centre + float(bar.errBars.plus.numRef.numCache.pt[0].v) == pytest.approx(high)
    assert chart.x_axis.crossesAt == 2.5
    assert chart.y_axis.scaling.min <= low < 2.5 <= chart.y_axis.scaling.max


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_headers_and_categories_stay_text(tmp_path):
    frame = SHOP.rename(columns={"Sales": "=SUM(A1)", "Price": "+price"})
    analysis = regcore.fit(frame, "[=SUM(A1)] = [+price] + Code", grid="Code")
    book = report(tmp_path, analysis, cases=analysis.cases(frame.head(30)))
    for sheet in book:
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            assert cell.data_type != "e"
            assert not cell.hyperlink
            if cell.data_type == "f":
                assert sheet.title in ("Calculator", "Workings")
                assert not any(text in cell.value for text in [*AWKWARD, "SUM(A1)", "price"])
    # Calamine undoes the file format's escapes, as Excel does.
    grid = pd.read_excel(tmp_path / "report.xlsx", "Grid", header=None, engine="calamine")
    assert set(AWKWARD) <= set(grid[0])
    assert book["Calculator"]["A1"].value == "=SUM(A1) calculator"


def test_categories_are_picked_from_a_list(tmp_path):
    book = report(tmp_path, regcore.fit(SHOP, "Sales = Price + Region"))
    [rule] = [r for r in book["Calculator"].data_validations.dataValidation if r.type == "list"]
    cells = book["Lists"][rule.formula1.partition("!")[2].replace("$", "")]
    assert [cell.value for [cell] in cells] == ["North", "South", "West"]
    assert book["Calculator"][str(rule.sqref)].offset(column=-1).value == "Region"


def test_long_tables_are_cut_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_RESIDUALS", 10)
    monkeypatch.setattr(sections, "MOST_ROWS", 50)
    analysis = regcore.fit(SHOP, "Sales = Price")
    book = report(tmp_path, analysis, cases=analysis.cases(SHOP))
    kept = [row[3] for row in book["Residuals"].values if isinstance(row[0], int)]
    furthest = smf.ols("Sales ~ Price", SHOP).fit().resid.abs().nlargest(10)
    assert sorted(np.abs(kept)) == pytest.approx(sorted(furthest))
    assert row_of(book["Residuals"], "The 10 rows furthest from the fit, of 120")
    assert any("first 50 of 120 rows" in str(row[0]) for row in book["Forecast"].values)


def test_its_size_does_not_follow_the_data(tmp_path):
    x, noise = np.random.default_rng(1).normal(size=(2, 300_000))
    write_excel_report(regcore.fit(pd.DataFrame({"x": x, "y": x + noise})), tmp_path / "r.xlsx")
    assert (tmp_path / "r.xlsx").stat().st_size < 1_500_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12", "0"),
        ("-1,234.50", "#,##0.00"),
        ("97.5%", "0.0%"),
        ("1.234e-09", "0.000E+00"),
        ("<0.0001", '[<0.0001]"<0.0001";0.0000'),
    ],
)
def test_number_formats_show_what_the_other_reports_show(text, expected):
    assert format_like(text) == expected


@pytest.mark.calc
@needs_libreoffice
@needs_poppler
def test_a_spreadsheet_program_draws_the_charts_with_their_signs(tmp_path):
    report(tmp_path, regcore.fit(SHOP, "Sales = Price + Promo"))
    convert([tmp_path / "report.xlsx"], "pdf", tmp_path)
    first_page = pdf_pages(tmp_path / "out" / "report.pdf")[0]
    assert "Promo: TRUE vs FALSE" in first_page
    assert re.search(r"-10 (-5 )?0 (5 )?10 .*Change in Sales", first_page)
