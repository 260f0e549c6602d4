"""Real and messy files, against fits made in R."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import regcore
from regcore.data.addresses import parse_area
from regcore.data.dataset import Kind
from tests.data.tables import cells_of, from_file, values
from tests.shared import DATA, needs_shared, shared_json

pytestmark = needs_shared
WORKBOOKS, FILES, FAULTS = DATA / "workbooks", DATA / "files", DATA / "faults"
AMBIGUOUS = {"case_codes.csv", "month_day.csv", "under1.csv"}


def estimates(analysis, key="estimate"):
    table = analysis.table("coefficients")
    return dict(zip(table["term"], table[key], strict=True))


def test_the_messy_campaigns_fit_untouched():
    expected = shared_json("workbooks/campaigns.json")
    analysis = regcore.fit(WORKBOOKS / "campaigns.xlsx", expected["model"])
    assert analysis.table("fit")["rows_used"][0] == expected["rows_used"]
    for row in expected["coefficients"]:
        assert estimates(analysis)[row["term"]] == pytest.approx(row["estimate"], rel=1e-9)
    named = [parse_area(cells) for finding in analysis.findings for cells in finding.cells]
    for cell in map(parse_area, expected["problem_cells"]):
        assert any(a[:2] == cell[:2] and a.bottom == cell.bottom for a in named), str(cell)


@pytest.mark.parametrize("case", shared_json("workbooks/layouts.json"), ids=lambda c: c["sheet"])
def test_layouts(case):
    path = WORKBOOKS / "layouts.xlsx"
    analysis = regcore.fit(path, case["model"], sheet=case["sheet"], cells=case.get("range"))
    assert analysis.table("fit")["rows_used"][0] == case["rows_used"]
    assert list(estimates(analysis).values()) == pytest.approx(case["estimates"], rel=1e-9)


def test_the_second_of_two_tables_is_named():
    dataset = from_file(WORKBOOKS / "layouts.xlsx", "Two tables")
    assert cells_of(dataset.findings, "other_tables") == ["F1:H19"]


@pytest.mark.parametrize("case", shared_json("files/expected.json"), ids=lambda c: c["file"])
def test_public_files(case):
    model = f"[{case['y']}] = " + " + ".join(f"[{name}]" for name in case["x"])
    analysis = regcore.fit(FILES / case["file"], model, sheet=case["sheet"])
    assert analysis.table("fit")["rows_used"][0] == case["n"]
    assert estimates(analysis) == pytest.approx(case["coef"], rel=1e-9)
    assert estimates(analysis, "std_error") == pytest.approx(case["se"], rel=1e-9)
    assert case["range"] in (None, str(analysis.dataset.origin.area))


@pytest.mark.parametrize(
    ("file", "sheet", "area", "rows"),
    [
        ("calificaciones_cp1252.csv", None, "A1:D8", 7),
        ("clippy.xlsx", "two-row-header", "A1:D3", 1),
        ("date_1904.xlsb", None, "A1:B3", 3),
        ("geometry.xlsx", None, "B3:D6", 3),
        ("harry-potter.xlsx", "tidy", "A1:D9", 8),
        ("inventory-table.xlsx", None, "A1:C5", 4),
        ("pivot_table_test.xlsm", "PTCompact", "A4:E7", 2),
        ("pivot_table_test.xlsm", "PTTabular", "A4:C9", 4),
        ("pivot_table_test.xlsm", "PTOutline", "A4:C15", 8),
        ("type-me.xlsx", "date_coercion", "A1:B8", 7),
    ],
)
def test_the_other_files_give_the_table_that_a_person_sees(file, sheet, area, rows):
    dataset = from_file(FILES / file, sheet)
    assert (str(dataset.origin.area), len(dataset)) == (area, rows)


@pytest.mark.parametrize("file", ["errors.xlsx", "write_utf16.txt", "geometry.xlsx"])
def test_files_with_nothing_to_fit_say_so(file):
    with pytest.raises(regcore.ModelError, match="no column of numbers"):
        regcore.fit(FILES / file)


@pytest.mark.parametrize("file", ["example_password.xlsx", "pass_protected.ods"])
def test_a_password_is_named(file):
    with pytest.raises(regcore.SourceError, match="protected by a password"):
        from_file(FILES / file)


def test_the_1904_date_system_in_a_binary_workbook():
    column = from_file(FILES / "date_1904.xlsb").columns[0]
    assert column.label(values(column)[0]) == "2021-01-01"


def test_uncalculated_formulas_in_a_totals_row_do_not_matter_to_the_fit():
    expected = shared_json("workbooks/campaigns.json")
    fit = regcore.fit(WORKBOOKS / "formulas_never_calculated.xlsx", expected["model"]).table("fit")
    assert fit["r_squared"][0] == pytest.approx(expected["r_squared"], rel=1e-12)


def test_a_stray_far_cell_changes_nothing():
    assert regcore.fit(WORKBOOKS / "stray_far_cell.xlsx").table("fit")["rows_used"][0] == 20


@pytest.mark.parametrize("path", sorted(DATA.glob("[dns]*/*.csv")), ids=lambda path: path.name)
def test_clean_public_data_is_read_whole_and_exactly(path):
    expected, dataset = pd.read_csv(path), from_file(path)
    assert (len(dataset), len(dataset.columns)) == expected.shape
    for column, (_, series) in zip(dataset.columns, expected.items(), strict=True):
        if series.dtype.kind in "fi" and column.kind is not Kind.DATE:
            np.testing.assert_array_equal(column.values, series)


@pytest.mark.parametrize("case", shared_json("faults/cases.json"), ids=lambda c: c["file"])
def test_files_that_are_easily_misread(case):
    """Each gives the right result or, where the file is ambiguous, names the cause."""
    try:
        analysis = regcore.fit(
            FAULTS / case["file"],
            case.get("model", ""),
            case.get("options", ""),
            sheet=case.get("sheet"),
            cells=case.get("range"),
        )
        said = [f.message for f in analysis.findings if f.severity == "warning"]
    except regcore.SourceError as error:
        analysis, said = None, [str(error)]
    if case["file"] in AMBIGUOUS or "says" in case:
        assert any(re.search(case.get("says") or case["or_says"], text) for text in said), said
    else:
        assert analysis, said
        check_expected(analysis, case)


def check_expected(analysis, case):
    expected = dict(case["expect"])
    plan = FAULTS / case["predict"] if "predict" in case else None
    found = {
        "rows_used": lambda: analysis.table("fit")["rows_used"][0],
        "estimates": lambda: analysis.table("coefficients")["estimate"].tolist(),
        "forecast_rows": lambda: len(analysis.predict(plan)),
        "forecast_total": lambda: (
            analysis.predict_total(plan) if plan else analysis.table("forecast_total")
        )["prediction"][0],
    }
    tolerance = expected.pop("tolerance", 1e-6)
    for key, value in expected.items():
        assert found[key]() == pytest.approx(value, rel=tolerance), key


@pytest.mark.parametrize("path", sorted(DATA.glob("limits/*")), ids=lambda path: path.name)
def test_a_small_file_cannot_take_gigabytes(path):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-m", "regcore", "fit", path, "Y = X"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)),
    )
    assert "30 of 30 rows" in done.stdout or "is more than the limit" in done.stderr
