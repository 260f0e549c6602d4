"""The functions through xlwings' real DLL and COM server, with a Windows Python."""

import datetime as dt

import numpy as np
import pytest

from excel_addin import udfs
from excel_addin.cells import ExcelError
from excel_addin.examples import example_arguments, named_cells
from excel_addin.functions import FUNCTIONS
from tests.data.tables import HEADER, records, save_xlsx
from tests.excel_addin.simulated_excel import SimulatedExcel
from tests.excel_addin.tables import column, csv_rows, least_squares, matrix, sales
from tests.excel_addin.windows_engine import windows_engine
from tests.shared import DATA, needs_shared, shared_json
from tests.wine import PREFIX, windows_path

pytestmark = pytest.mark.wine

OMITTED = {"error": 0}


@pytest.fixture(scope="module")
def engine(wine):
    with windows_engine(wine) as engine:
        yield engine


def as_value2(value):
    if isinstance(value, list):
        return [as_value2(item) for item in value]
    if isinstance(value, dt.datetime):
        return float((value - dt.datetime(1899, 12, 30)).days)
    return float(value) if isinstance(value, int) else value


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_crosses_the_bridge_unchanged(engine, name):
    arguments = as_value2(example_arguments(FUNCTIONS[name], named_cells()))
    omitted = [OMITTED] * (len(FUNCTIONS[name].arguments) - len(arguments))
    rows = engine.udf(name, *arguments, *omitted)
    assert rows == [pytest.approx(row) for row in getattr(udfs, name)(*arguments)]
    assert rows[0][0] not in ("#VALUE!", "#NUM!")


def test_blanks_errors_and_text_of_any_script(engine):
    data = sales()
    data[0] = ["Télé €", "广播", "Область", "Ventes 📈"]
    gaps = [None, *({"error": code} for code in (2000, 2007, 2042, 2045, 2050))]
    for row, gap in zip(data[1:], gaps, strict=False):
        row[0] = gap
    header, *rows = engine.udf("LINREG_COEF", data, OMITTED, None)
    assert header[1] == "Effect on Ventes 📈 (34 of 40 rows)"
    assert column(rows) == ["Intercept", "Télé €", "广播", "Область: South"]
    assert column(rows, 1) == pytest.approx(least_squares(data[7:]))


def test_a_single_cell_and_one_row(engine):
    line = [[1.0, 3.0], [2.0, 5.0], [4.0, 9.0]]
    assert engine.udf("LINREG_PREDICT", 10.0, line) == [[pytest.approx(21)]]
    assert engine.udf("LINREG_PREDICT", {"error": 2042}, line) == [["#N/A"]]
    new = [[5.0, 6.0, "South"]]
    (row,) = engine.udf("LINREG_PREDICT", new, sales(), OMITTED, "interval=mean")
    assert row[1] < row[0] == pytest.approx(matrix(new)[0] @ least_squares(sales()[1:]))
    assert engine.udf("LINREG_COEF", 1.0)[0][0] == "#VALUE!"
    assert engine.udf("LINREG_COEF", [[1.0, True, "a"]])[0][0] in ("#VALUE!", "#NUM!")


def test_100_000_rows_there_and_back(engine):
    data = sales(100_000)
    wanted = matrix(data[1:]) @ least_squares(data[1:])
    rows = engine.udf("LINREG_PREDICT", data, data)
    np.testing.assert_allclose(column(rows[1:]), wanted, atol=1e-9)


@needs_shared
def test_nists_hardest_set_with_the_numpy_of_windows(engine):
    data, certified = csv_rows(DATA / "nist/Filip.csv"), shared_json("nist/certified.json")["Filip"]
    rows = engine.udf("LINREG_COEF", data, "y = poly(x, 10)", "labels=no")
    np.testing.assert_allclose(column(rows), list(map(float, certified["coef"])), rtol=1e-13)


@pytest.fixture
def excel(addin, engine):
    excel = SimulatedExcel(addin, engine)
    excel.put("C5", sales(12))
    return excel


def test_from_a_sheet_through_the_vba_and_the_dll_and_back(excel):
    excel.put("G5", [["When"], *([dt.datetime(2025, 1 + n % 2, 1 + n)] for n in range(12))])
    excel.put("D8", [[2045]])
    excel.run('ActiveSheet.ListObjects.Add(xlSrcRange, Range("C5:G17"), , xlYes).Name = "Ads"')
    rows = excel.evaluate('LINREG_TABLE(Range("Ads"), "Sales = TV + Radio + month(When)")')
    assert rows[4][0] == "month(When): Feb"
    assert column(rows[1:], 1) == pytest.approx(least_squares(sales(12)[1:3] + sales(12)[4:]))
    assert rows[1][8] is ExcelError.NA
    assert "D8" in column(excel.evaluate('LINREG_CHECK(Range("C:G"))'), 2)


def test_the_ribbon_gets_its_copy_from_the_server(excel):
    excel.run('Range("D7").Select')
    excel.click("RegcoreWindow")
    ((_, parameters),) = excel.host.launches
    copy = PREFIX / "drive_c" / parameters.split('"')[1][3:].replace("\\", "/")
    assert copy.read_bytes().startswith(b"PK")
    copy.unlink()


def test_the_next_formula_replaces_a_server_that_has_died(excel):
    formula, wanted = 'LINREG_COEF(Range("C5:F17"), , "labels=no")', least_squares(sales(12)[1:])
    assert column(excel.evaluate(formula)) == pytest.approx(wanted)
    excel.engine.crash()
    assert column(excel.evaluate(formula)) == pytest.approx(wanted)


def test_modules_in_the_workbooks_folder_are_not_imported(wine, tmp_path, monkeypatch):
    for name in ("xlwings", "excel_addin", "numpy", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(wine.environment, "PYTHONPATH", ".")
    with windows_engine(wine) as engine:
        assert engine.udf("LINREG_STAT", "rows_used", sales()) == [[40.0]]


def test_import_functions_writes_the_same_signatures(wine):
    script = """
import sys, types
from xlwings.udfs import generate_vba_wrapper
from excel_addin import udfs
generate_vba_wrapper(udfs.__name__, udfs, sys.stdout, types.SimpleNamespace(Name="Book.xlsm"))
"""
    status, vba = wine.python("-c", script)
    assert status == 0, vba
    wanted = (f.syntax.replace("[", "Optional ").replace("]", "") for f in FUNCTIONS.values())
    written = [line[9:] for line in vba.splitlines() if line.startswith("Function ")]
    assert written == sorted(wanted)


HOLDS_A_FILE_AS_EXCEL_DOES = """
import sys, win32con, win32file, regcore
access, shares = win32con.GENERIC_READ | win32con.DELETE, win32con.FILE_SHARE_READ
held = win32file.CreateFile(sys.argv[1], access, shares, None, win32con.OPEN_EXISTING, 0, None)
try:
    open(sys.argv[1])
except PermissionError:
    print("rows:", regcore.fit(sys.argv[1]).table("fit")["rows_used"][0])
"""


def test_a_file_that_excel_holds_with_the_right_to_delete_is_read(wine, tmp_path):
    path = save_xlsx(tmp_path / "Zoë.xlsx", [HEADER, *records(12)])
    assert wine.python("-c", HOLDS_A_FILE_AS_EXCEL_DOES, windows_path(path)) == (0, "rows: 12\n")
