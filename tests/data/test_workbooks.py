import datetime as dt
import re
import shutil
import subprocess
import tracemalloc
import zipfile
from functools import partial

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.worksheet.table import Table

import regcore
from regcore import limits
from regcore.errors import LimitError, SourceError
from tests.data.tables import (
    HEADER,
    contents,
    edit_xlsx,
    from_file,
    records,
    rewrite_zip,
    save_csv,
    save_xlsx,
    values,
)

ROWS = records()


@pytest.fixture
def path(tmp_path):
    return save_xlsx(tmp_path / "a.xlsx", [HEADER, *ROWS])


@pytest.fixture
def edit(path):
    return partial(edit_xlsx, path)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_formats_with_a_formula_an_error_a_far_cell_and_hidden_cells(suffix, edit, tmp_path):
    def change(sheet):
        sheet["B2"], sheet["C2"], sheet["CZ60000"] = "=2+3", "=1/0", "stray"
        sheet.row_dimensions[5].hidden = sheet.column_dimensions["C"].hidden = True

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, edit(change)]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    first = [ROWS[0][0], 5, None, ROWS[0][3]]
    dataset = from_file(tmp_path / f"a.{suffix}", hidden=False)
    assert contents(dataset) == [first, *ROWS[1:3], *ROWS[4:]]
    assert [column.is_hidden for column in dataset.columns] == [False, False, True, False]


@pytest.mark.parametrize("name", ["Übersicht 売上 [1] #2.XLSX", "no suffix", "really xlsx.csv"])
def test_any_name_and_the_file_is_left_alone(name, path):
    renamed = path.rename(path.with_name(name))
    before = renamed.read_bytes(), renamed.stat().st_mtime_ns
    assert contents(from_file(renamed)) == ROWS
    assert (renamed.read_bytes(), renamed.stat().st_mtime_ns) == before


def test_text_under_a_workbooks_name(tmp_path):
    assert contents(from_file(save_csv(tmp_path / "a.xls", [HEADER, *ROWS], "\t"))) == ROWS


def test_an_excel_table_by_name(edit):
    path = edit(lambda sheet: sheet.add_table(Table(displayName="Early", ref="A1:D6")))
    assert contents(from_file(path, cells="early")) == ROWS[:5]


def test_the_1904_date_system(edit):
    def change(sheet):
        sheet.parent.epoch = CALENDAR_MAC_1904
        for row in range(2, 14):
            sheet.cell(row, 1, dt.date(2026, 3, row))

    column = from_file(edit(change)).columns[0]
    assert column.label(column.values[0]) == "2026-03-02"


def test_a_merged_label_belongs_to_each_of_its_rows(edit):
    column = from_file(edit(lambda sheet: sheet.merge_cells("A2:A13"))).columns[0]
    assert values(column) == [ROWS[0][0]] * 12


@pytest.mark.parametrize("address", ["XFD1048576", "Z900000", "A1048576"])
@pytest.mark.parametrize("content", ["x", 7])
def test_a_stray_far_cell(address, content, edit):
    assert contents(from_file(edit(lambda sheet: sheet.__setitem__(address, content)))) == ROWS


def test_uncalculated_formulas_are_refused_only_where_they_matter(edit):
    path = edit(lambda sheet: sheet.__setitem__("C5", "=B5/10"))
    assert regcore.fit(path, "Units = Spend").table("fit")["rows_used"][0] == 12
    with pytest.raises(SourceError, match=r'"Price" .* never calculated, starting at C5'):
        regcore.fit(path, "Units = Price")


@pytest.mark.parametrize("typed_rows", [0, 5])
def test_whole_rows_of_uncalculated_formulas(typed_rows, tmp_path):
    rows = [HEADER, *ROWS[:typed_rows], *[["=1+1"] * 4] * 4]
    with pytest.raises(SourceError, match="never calculated"):
        regcore.fit(save_xlsx(tmp_path / "a.xlsx", rows))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "is empty"),
        (lambda content: content[: len(content) // 2], "is damaged"),
        (lambda content: content[100:], "is damaged"),
        (lambda content: b"\xd0\xcf\x11\xe0" + bytes(2_000), "is damaged"),
        (lambda content: b"Not found", "is damaged"),
    ],
)
def test_a_damaged_file(damage, message, path):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SourceError, match=message):
        from_file(path)


def test_things_that_are_not_tables(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "a.csv").write_text("\n \n")
    save_xlsx(tmp_path / "a.xlsx", [])
    for name, message in {
        "a.docx": "not a workbook",
        "a.png": "not a workbook",
        "a.csv": "no table",
        "a.xlsx": "no table",
        "absent.xlsx": "There is no file",
        "": "choose a file in it",
    }.items():
        with pytest.raises(SourceError, match=message):
            from_file(tmp_path / name)


@pytest.mark.parametrize("save", [save_xlsx, save_csv])
@pytest.mark.parametrize(
    ("limit", "most", "message"),
    [
        ("ROWS", 12, "13 rows"),
        ("COLUMNS", 3, "4 columns"),
        ("CELLS", 51, "52 cells"),
        ("FILE_BYTES", 100, "bytes in a"),
    ],
)
def test_input_past_a_limit_is_refused(save, limit, most, message, tmp_path, monkeypatch):
    path = save(tmp_path / "a", [HEADER, *ROWS])
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(LimitError, match=f"{message} is more than the limit of {most};"):
        from_file(path)


def test_the_unpacked_size_is_capped(path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", path.stat().st_size)
    with pytest.raises(LimitError, match="once unpacked"):
        from_file(path)


def test_too_many_model_columns_are_refused():
    columns = {"g": [f"level {n % 2_100}" for n in range(4_200)], "y": range(4_200)}
    with pytest.raises(LimitError, match="limit of 2,000"):
        regcore.fit(columns, "y = g", method="ridge")


def test_a_merged_year_belongs_to_each_row_but_a_merged_amount_does_not(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Year", "x", "Budget"], [2025, 1, 2000], [None, 4], [2026, 2, 70], [2026, 9, 80]]:
        book.active.append(row)
    for area in ("A2:A3", "C2:C3"):
        book.active.merge_cells(area)
    book.save(tmp_path / "a.xlsx")
    assert contents(from_file(tmp_path / "a.xlsx"))[1] == [2025, 4, None]


def test_a_stray_far_cell_on_a_sheet_that_does_not_declare_its_size(edit):
    path = edit(lambda sheet: sheet.__setitem__("CM1048576", 1))
    rewrite_zip(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub(b"<dimension.*?>", b"", xml))
    assert contents(from_file(path)) == ROWS


def test_cells_scattered_over_the_sheet_are_refused(edit):
    path = edit(lambda sheet: [sheet.cell(20 + 6 * n, 9 + 5 * n, 1) for n in range(700)])
    with pytest.raises(LimitError, match="scattered values"):
        from_file(path)


def test_a_long_text_that_is_repeated_is_refused_before_it_is_copied(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", [[n, n % 7, True] for n in range(9_000)])
    rewrite_zip(path, "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b't="b"', b't="s"'))
    with zipfile.ZipFile(path, "a") as archive:
        texts = f"<sst><si><t>x</t></si><si><t>{'long ' * 6_000}</t></si></sst>"
        archive.writestr("xl/sharedStrings.xml", texts)
    with pytest.raises(LimitError, match=r"27\d,\d+,\d+ bytes of text"):
        from_file(path)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_an_ods_row_of_formulas_over_other_rows_is_a_summary(edit, tmp_path):
    path = edit(lambda sheet: sheet.append(["North", *(f"=MEDIAN({c}2:{c}9)" for c in "BCD")]))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", path]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    assert contents(from_file(tmp_path / "a.ods")) == ROWS


ODS_CELL = '<table:table-cell table:number-columns-repeated="{}" {}/>'
ODS_ROW = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
ONE = 'office:value-type="float" office:value="1"'


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ODS_ROW.format(10**6, ODS_CELL.format(90, ONE)), "90,000,000 cells"),
        (ODS_ROW.format(10**6, "") + ODS_ROW.format(1, ODS_CELL.format(9, ONE)), "9,000,009 cells"),
        (ODS_ROW.format(10**6, ODS_CELL.format(7, ONE)), "bytes of repeated cells"),
    ],
)
def test_a_small_ods_file_that_stands_for_millions_of_cells_is_refused(rows, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    with pytest.raises(LimitError, match=message):
        from_file(tmp_path / "a.ods")


def test_memory_does_not_grow_with_the_square_of_the_columns():
    numbers = np.random.default_rng(0).normal(size=(4_000, 30))
    columns = {"Shop": [*"ab" * 14, "c", None]} | {f"x{n}": x for n, x in enumerate(numbers)}
    tracemalloc.start()
    regcore.fit(columns, "x0 = x1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4_000**2 * 8 / 4
