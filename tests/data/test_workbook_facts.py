"""What a workbook says besides its values: hidden cells, formulas, Tables and formats."""

import zipfile

import pytest
from openpyxl.worksheet.table import Table

import regcore
from regcore.reports.excel import write_excel_report
from tests.data.tables import (
    HEADER,
    contents,
    edit_xlsx,
    estimates,
    finding,
    from_file,
    from_range,
    names,
    records,
    save_xlsx,
    slopes,
    with_results,
)

ROWS = records(30)
MODEL = "Units = Spend + Price"


def book(tmp_path, rows, change=lambda sheet: None):
    return edit_xlsx(save_xlsx(tmp_path / "a.xlsx", rows), change)


@pytest.fixture
def filtered(tmp_path):
    def hide(sheet):
        for row in range(2, 12):
            sheet.row_dimensions[row].hidden = True

    return book(tmp_path, [HEADER, *ROWS], hide)


def test_hidden_rows_count_with_a_warning_whose_remedy_leaves_them_out(filtered):
    analysis = regcore.fit(filtered, MODEL)
    warning = finding(analysis, "hidden_rows")
    assert (estimates(analysis), warning.severity) == (pytest.approx(slopes(ROWS)), "warning")
    visible = regcore.fit(filtered, MODEL, warning.remedy.options)
    assert estimates(visible) == pytest.approx(slopes(ROWS[10:]))
    assert "20 of 30 rows used" in finding(visible, "cells_read").message
    assert from_file(filtered, hidden=True).findings == ()


def test_a_formula_cannot_be_asked_to_skip_hidden_rows():
    with pytest.raises(regcore.SourceError, match="not told which rows are hidden"):
        from_range([HEADER, *ROWS], hidden=False)


def test_a_hidden_column_is_used_and_named_only_if_the_model_names_it(tmp_path):
    rows = [[*row, row[3] + n % 3, 46_000 + n] for n, row in enumerate(ROWS)]
    path = book(
        tmp_path,
        [[*HEADER, "Salary", "Leaving date"], *rows],
        lambda sheet: sheet.column_dimensions.group("E", "F", hidden=True),
    )
    analysis = regcore.fit(path)
    assert analysis.spec.model_text == "Units = Store + Spend + Price"
    write_excel_report(analysis, tmp_path / "report.xlsx")
    with zipfile.ZipFile(tmp_path / "report.xlsx") as report:
        text = b"".join(map(report.read, report.namelist()))
    assert (b"Spend" in text, b"Salary" in text, b"Leaving" in text) == (True, False, False)
    assert regcore.fit(path, "Units = Salary").design.labels == ["Intercept", "Salary"]


@pytest.mark.parametrize("function", ["SUM(", "SUBTOTAL(109,", "AVERAGE(", "STDEV.S("])
def test_a_row_of_formulas_over_other_rows_is_a_summary_whatever_its_values(function, tmp_path):
    formulas = [f"={function}{column}2:{column}9)" for column in "BCD"]
    path = book(tmp_path, [HEADER, *ROWS[:15], ["North", *formulas], *ROWS[15:]])
    assert contents(from_file(with_results(path, 50))) == ROWS


def test_formulas_that_fill_a_gap_or_a_column_are_data(tmp_path):
    rows = [[*row, f"=SUM(D$2:D{n})"] for n, row in enumerate(ROWS, 2)]
    rows[20][1] = "=AVERAGE(B2:B20)"
    assert len(from_file(with_results(book(tmp_path, [[*HEADER, "So far"], *rows]), 50))) == 30


def test_the_totals_row_of_a_table_is_a_summary_whatever_it_holds(tmp_path):
    table = Table(displayName="Sales", ref="A1:D32", totalsRowCount=1)
    totals, scratch = ["North", 50, 5, 99], ["South", 40, 4, 88]
    path = book(tmp_path, [HEADER, *ROWS, totals, scratch], lambda s: s.add_table(table))
    assert contents(from_file(path)) == contents(from_file(path, cells="Sales")) == ROWS


def test_a_table_with_no_header_does_not_take_in_the_row_above(tmp_path):
    table = Table(displayName="Runs", ref="A2:D31", headerRowCount=0)
    dataset = from_file(book(tmp_path, [HEADER, *ROWS], lambda s: s.add_table(table)), cells="Runs")
    assert (names(dataset), contents(dataset)) == (list("ABCD"), ROWS)


def test_manual_calculation_is_a_warning_where_a_used_column_has_formulas(tmp_path):
    def change(sheet):
        sheet["C5"], sheet.parent.calculation.calcMode = "=B5/10", "manual"

    path = with_results(book(tmp_path, [HEADER, *ROWS], change), 5.5)
    assert finding(regcore.fit(path, MODEL), "manual_calculation").severity == "warning"
    assert "manual_calculation" not in [f.code for f in regcore.fit(path, "Units = Spend").findings]


def test_number_formats_are_kept(tmp_path):
    def change(sheet):
        for spend, price in sheet["B2:C31"]:
            spend.number_format, price.number_format = '"£"#,##0', "0%"

    dataset = from_file(book(tmp_path, [HEADER, *ROWS], change))
    assert [column.number_format for column in dataset.columns] == ["", '"£"#,##0', "0%", ""]
