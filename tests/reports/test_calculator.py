"""The calculator sheet, recalculated by LibreOffice, against the forecast table."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import regcore
from regcore.reports.excel import write_excel_report
from regcore.reports.excel.calculator import prediction, write_calculators
from regcore.reports.excel.cells import put
from regcore.results.forecast import UNDETERMINED
from tests.reports.programs import needs_libreoffice, recalculated
from tests.reports.tables import AWKWARD, MODELS, shop
from tests.shared import DATA, needs_shared, shared_json

pytestmark = [pytest.mark.calc, needs_libreoffice]

SHOP = shop()
CASE = {
    "Day": pd.Timestamp("2025-03-18"),
    "Month": "Mar",
    "Price": 7.31,
    "Ads": 950.0,
    "Twice": 1900.0,
    "Year": 2026,
    "Floor": 10,
    "Region": "South",
    "Code": "N*",
    "Promo": True,
    "Weight": 2.5,
}
# A model, a change to the case, and what the sheet must say beside the entry or under the result.
REFUSED = {
    "blank": ("mixed", {"Price": None}, "cannot be used"),
    "text for a number": ("mixed", {"Price": "cheap"}, "cannot be used"),
    "blank category": ("mixed", {"Region": None}, "not in the list"),
    "unknown category": ("mixed", {"Region": "East"}, "not in the list"),
    "wildcard": ("mixed", {"Region": "S*"}, "not in the list"),
    "unknown number": ("categories crossed", {"Floor": 3}, "not in the list"),
    "logarithm of 0": ("functions", {"Price": 0}, "cannot be used"),
    "root of a negative": ("fractional power", {"Ads": -1}, "cannot be used"),
    "dropped driver blank": ("empty lasso", {"Price": None}, "cannot be used"),
    "broken dependency": ("redundant", {"Twice": 1901}, UNDETERMINED),
}


def typed_in(book, case):
    sheet = book["Calculator"]
    for label, entry in sheet.iter_rows(min_row=9, max_col=2):
        if not label.value:  # the end of the entries
            break
        if label.value in case:
            value = case[label.value]
            entry.value = value
            if isinstance(value, str | bool):
                put(sheet, entry.row, 2, str(value).upper() if value is True else value)
    return book


def calculator(analysis, case):
    book = openpyxl.Workbook()
    write_calculators(book, {"": analysis.model})
    return typed_in(book, case)


def shown(book):
    return [book["Calculator"].cell(row, 2).value for row in (4, 5, 6)]


def forecast(analysis, case):
    [row] = analysis.predict(pd.DataFrame([case])).records()
    kind = "mean_" * analysis.model.fit.family.has_event
    return pytest.approx([row["prediction"], row[f"{kind}low"], row[f"{kind}high"]], rel=1e-9)


def texts(book):
    return [cell for row in book["Calculator"].values for cell in row if isinstance(cell, str)]


@pytest.fixture(scope="module")
def analyses():
    return {name: regcore.fit(SHOP, *model) for name, model in MODELS.items()}


@pytest.fixture(scope="module")
def sheets(analyses, tmp_path_factory):
    books = {name: calculator(analysis, CASE) for name, analysis in analyses.items()}
    for name, (model, change, _) in REFUSED.items():
        books[name] = calculator(analyses[model], CASE | change)
    for code in AWKWARD:
        books["code", code] = calculator(analyses["awkward names"], CASE | {"Code": code})
    books["untouched"] = calculator(analyses["weights"], {})
    books["any case"] = calculator(analyses["mixed"], CASE | {"Region": " sOUTH "})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prediction, "MOST_PIECES", 3)
        books["too many"] = calculator(analyses["mixed"], CASE)
    return recalculated(books, tmp_path_factory.mktemp("calculators"))


@pytest.mark.parametrize("name", MODELS)
def test_it_equals_the_forecast(analyses, sheets, name):
    assert shown(sheets[name])[0] is not None
    assert shown(sheets[name]) == forecast(analyses[name], CASE)


@pytest.mark.parametrize("code", AWKWARD)
def test_any_text_can_be_a_category(analyses, sheets, code):
    assert shown(sheets["code", code]) == forecast(analyses["awkward names"], CASE | {"Code": code})


@pytest.mark.parametrize("name", REFUSED)
def test_a_wrong_entry_gives_a_reason_and_no_number(sheets, name):
    assert shown(sheets[name]) == [None] * 3
    assert REFUSED[name][2] in texts(sheets[name])


def test_it_opens_on_a_typical_case_of_average_weight(analyses, sheets):
    typical = {name: SHOP[name].quantile(0.5, "lower") for name in ("Price", "Ads")}
    typical |= {name: SHOP[name].mode()[0] for name in ("Region", "Promo")}
    assert shown(sheets["untouched"]) == forecast(analyses["weights"], typical)
    assert "outside the data" not in texts(sheets["untouched"])


def test_a_category_may_be_typed_in_any_case(sheets):
    assert shown(sheets["any case"]) == shown(sheets["mixed"])


def test_it_marks_the_entry_that_is_outside_the_data(sheets):
    rows = sheets["mixed"]["Calculator"].iter_rows(min_row=9, values_only=True)
    assert [row[0] for row in rows if row[3] == "outside the data"] == ["Ads"]


def test_a_very_wide_model_says_why_it_has_no_interval(sheets):
    assert shown(sheets["too many"]) == [shown(sheets["mixed"])[0], None, None]
    assert any("would slow Excel down" in text for text in texts(sheets["too many"]))


def test_it_uses_only_functions_that_every_excel_has(analyses):
    formulas = (
        cell.value
        for analysis in analyses.values()
        for sheet in calculator(analysis, {})
        for row in sheet.iter_rows()
        for cell in row
        if cell.data_type == "f"
    )
    used = {name for text in formulas for name in re.findall(r"([A-Z][A-Z0-9.]*)\(", text)}
    in_excel_2007 = """ABS AND COS EXACT EXP IF IFERROR INDEX INT ISERROR ISNUMBER LN LOG10 LOWER
        MATCH MAX MIN MOD MONTH N NA OR PI POWER ROW SIN SQRT SUMPRODUCT SUMSQ TRIM TRUE"""
    assert used == set(in_excel_2007.split())


@needs_shared
def test_the_whole_report_meets_figures_from_outside(tmp_path):
    expected = shared_json("workbooks/campaigns.json")
    workbook = DATA / "workbooks" / "campaigns.xlsx"
    write_excel_report(regcore.fit(workbook, expected["model"]), tmp_path / "report.xlsx")
    header, *plan = (row for row in openpyxl.load_workbook(workbook)["Plan"].values if any(row))
    cases = {row[header.index("Region")]: dict(zip(header, row, strict=True)) for row in plan}
    books = {
        region: typed_in(openpyxl.load_workbook(tmp_path / "report.xlsx"), case)
        for region, case in cases.items()
    }
    filip = regcore.fit(DATA / "nist" / "Filip.csv", "y = poly(x, 10)")
    books["Filip"] = calculator(filip, {"x": -6.5})

    results = recalculated(books, tmp_path)
    for row in expected["forecast"]:
        wanted = [row["prediction"], row["low"], row["high"]]
        assert shown(results[row["region"]]) == pytest.approx(wanted, rel=1e-9)
    assert shown(results["Filip"]) == forecast(filip, {"x": -6.5})
    data = pd.read_csv(DATA / "nist" / "Filip.csv")
    well_conditioned = np.polynomial.Chebyshev.fit(data.x, data.y, 10)
    assert shown(results["Filip"])[0] == pytest.approx(well_conditioned(-6.5), rel=1e-11)
