import numpy as np
import pytest

import regcore
from regcore.data import delimited
from regcore.errors import SourceError
from tests.data.tables import (
    HEADER,
    contents,
    from_file,
    from_text,
    names,
    records,
    save_csv,
    xml_spreadsheet,
)

ROWS = records(40)


@pytest.fixture(params=["short", "long"])
def any_length(request, monkeypatch):
    """A long file is read by other code after its head; small blocks make any file long."""
    if request.param == "long":
        monkeypatch.setattr(delimited, "HEAD_BYTES", 200)
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 150)


def lines(*extra, at=30):
    text = [",".join(map(str, row)) for row in [HEADER, *ROWS]]
    return "\n".join([*text[:at], *extra, *text[at:]])


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize("line_end", ["\r\n", "\n", "\r"])
@pytest.mark.parametrize(("separator", "mark"), [",.", ",,", ";.", ";,", "\t.", "\t,", "|."])
def test_separators_decimal_marks_and_line_ends(separator, mark, line_end, tmp_path):
    rows = [[str(cell).replace(".", mark) for cell in row] for row in [HEADER, *ROWS]]
    dataset = from_file(save_csv(tmp_path / "a.csv", rows, separator, line_end=line_end))
    assert (names(dataset), contents(dataset)) == (HEADER, ROWS)
    assert not any(column.problems for column in dataset.columns)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((e, "Größe € ±½ °C") for e in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *((e, "売上 Цена ✓ 🙂") for e in ("utf-8", "utf-16")),
        *(("cp1252", word) for word in ("é", "£", "Crème", "Año\u2019s \u2013 µ")),
    ],
)
def test_the_encodings_that_excel_saves(encoding, word, tmp_path):
    path = save_csv(tmp_path / "a.csv", [[word, *HEADER[1:]], *ROWS], encoding=encoding)
    assert names(from_file(path)) == [word, *HEADER[1:]]


def test_another_code_page_is_named_by_an_option(tmp_path):
    path = save_csv(tmp_path / "a.csv", [["Цена", *HEADER[1:]], *ROWS], encoding="cp1251")
    assert names(from_file(path, encoding="cp1251"))[0] == "Цена"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_file_longer_than_its_head_is_exact_to_the_last_cell(encoding, tmp_path):
    numbers = np.random.RandomState(0).normal(size=(20_000, 2)).tolist()
    rows = [["a", *row] for row in numbers] + [["café", 0.1, 1e-300]]
    path = save_csv(tmp_path / "a.csv", [["g", "x", "y"], *rows], encoding=encoding)
    assert path.stat().st_size > 2 * delimited.HEAD_BYTES
    assert contents(from_file(path)) == rows


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize(
    ("line", "row"),
    [
        ('"West, upper",1.5,2,3', ["West, upper", 1.5, 2, 3]),
        (
            '"two\n' + "long " * 40 + '\nlines",1.5,2,3',
            ["two " + "long " * 40 + "lines", 1.5, 2, 3],
        ),
        ('5" pipe,1.5,2,3', ['5" pipe', 1.5, 2, 3]),
        ('West,"1,234.5", 2 ,$3', ["West", 1234.5, 2, 3]),
        ("West,1.5,2,3,,", ["West", 1.5, 2, 3]),
        ("West,1.5,2", ["West", 1.5, 2, None]),
        ("None,NA,inf,3", ["None", None, None, 3]),
        ("West,1e400,1_0,3", ["West", None, None, 3]),
        ("West,0x1A,1d2,99999999999999999999", ["West", None, None, 1e20]),
    ],
)
def test_an_unusual_line(line, row):
    assert contents(from_text(lines(line))) == [*ROWS[:29], row, *ROWS[29:]]


@pytest.mark.usefixtures("any_length")
def test_blank_lines_and_notes_keep_the_row_numbers():
    dataset = from_text(lines("", "a note") + "\n\nEnd of report\n")
    assert contents(dataset)[-1] == ROWS[-1]
    assert dataset.row_numbers[-1] == 43


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["West,1,234.5,2,3"], "Row 31 .* more values than there are headers"),
        (['"West,1,2,3'], "Row 31 .* quotation mark"),
        (['"West,1,2,3', '"East",1,2,3'], "Row 31 .* quotation mark"),
        (['"West,1,2,3', '"East",1,2,3', '5",1,2,3'], "Row 31 .* quotation mark"),
    ],
)
def test_a_broken_line_is_named(extra, message):
    with pytest.raises(SourceError, match=message):
        from_text(lines(*extra))


@pytest.mark.usefixtures("any_length")
def test_timestamps_and_truth_values():
    stamps = [f"2026-03-{day:02} 06:30:00" for day in range(1, 31)]
    rows = [f"{stamp},{n % 2 == 0},{n * n % 11}" for n, stamp in enumerate(stamps)]
    when, flag, _ = from_text("\n".join(["t,f,y", *rows, ",,5", "2026-02-30,True,1"])).columns
    assert list(map(when.label, when.values[:30])) == stamps
    assert np.isnan(when.values[30:]).all()
    assert flag.values[:30].tolist() == [1, 0] * 15


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize("mark", ".,")
def test_decimals_that_start_late(mark):
    rows = [f"{n};{n * n % 13}" for n in range(80)]
    assert contents(from_text("\n".join(["x;y", *rows, f"1{mark}5;2"])))[-1] == [1.5, 2]


@pytest.mark.usefixtures("any_length")
def test_thousands_points_in_a_file_of_decimal_commas():
    rows = [f"{n},5;{n * 7}" for n in range(60)]
    assert contents(from_text("\n".join(["x;y", *rows, "1,5;1.234"])))[-1] == [1.5, 1234]


def test_a_declared_separator():
    assert names(from_text("sep=;\na,b;c\n1;2\n5;3\n")) == ["a,b", "c"]


def test_one_column_of_decimal_commas_is_not_split():
    assert contents(from_text("x\n1,5\n2,25\n7,5\n")) == [[1.5], [2.25], [7.5]]


def test_a_header_that_is_one_name_short_is_refused():
    with pytest.raises(SourceError, match=r"Row 2 .* more values than there are headers"):
        from_text("x,y\n1,2,5\n2,4,7\n3,1,9\n")


def test_a_title_with_commas_does_not_excuse_a_field_too_many():
    with pytest.raises(SourceError, match=r"Row 5 .* more values than there are headers"):
        from_text("Report, final, third draft\n\nx,y\n1,2\n3,500,6\n4,9\n7,7\n")


def test_a_comma_in_a_column_of_words_says_nothing_about_decimals():
    rows = ['1.234,"2,5",3', "3.111,big,8", "5.100,small,4", "5.101,small,4"]
    column = from_text("\n".join(["x,sizes,y", *rows])).column("x")
    assert (column.values.tolist(), column.refusal) == ([1.234, 3.111, 5.1, 5.101], "")


def test_quoted_decimal_commas_make_bare_points_thousands():
    dataset = from_text('x,p\n1.234,"2,5"\n3.111,"4,2"\n5.100,"7,3"\n')
    assert contents(dataset) == [[1234, 2.5], [3111, 4.2], [5100, 7.3]]


@pytest.mark.parametrize(
    ("whole", "expected"), [((987, 640, 855), [1524, 2300, 1075]), ((1, 2, 3), [1.524, 2.3, 1.075])]
)
def test_the_whole_numbers_beside_them_tell_what_points_mean(whole, expected):
    cells = [*whole, "1.524", "2.300", "1.075"]
    text = "x,y\n" + "".join(f"{cell},{n * n % 5}\n" for n, cell in enumerate(cells))
    assert from_text(text).column("x").values.tolist() == [*whole, *expected]


@pytest.mark.parametrize(("wanted", "height"), [("Users", 8), ("Long", 6), ("Visits", 4)])
def test_each_section_of_a_file_has_its_own_width(wanted, height, tmp_path):
    rows = [["# Overview"], ["Week", "Users"], *([n, n * n % 7] for n in range(8)), []]
    rows += [["# By length"], ["Day", "Long", "Short"], *([n, n % 4, 9 - n] for n in range(6)), []]
    rows += [["Country", "Visits"], *([c, 3 + n % 3] for n, c in enumerate("ABCD"))]
    dataset = from_file(save_csv(tmp_path / "a.csv", rows), wanted=[wanted])
    assert (wanted in names(dataset), len(dataset)) == (True, height)


def test_a_title_with_a_comma_above_two_tables():
    wide = "".join(f"{n},{n * n % 7},{n % 3},{n % 5}\n" for n in range(30))
    narrow = "".join(f"2026-01-{day:02},{day % 4}\n" for day in range(1, 32))
    dataset = from_text(f"# Web data, 2026\n\na,b,c,d\n{wide}\nDay,Users\n{narrow}")
    assert (names(dataset), len(dataset)) == (list("abcd"), 30)


def test_a_web_page_under_a_workbooks_name(tmp_path):
    rows = ["".join(f"<td><b>{cell}</b>&nbsp;</td>" for cell in row) for row in [HEADER, *ROWS]]
    table = "</tr>\n<tr>".join(['<td colspan="4">Report</td>', *rows])
    (tmp_path / "a.xls").write_text(f"<html><style>p {{}}</style><table><tr>{table}</tr></table>")
    dataset = from_file(tmp_path / "a.xls")
    assert (names(dataset), contents(dataset)) == (HEADER, ROWS)


def test_an_xml_spreadsheet_under_a_workbooks_name(tmp_path):
    (tmp_path / "a.xls").write_bytes(xml_spreadsheet([HEADER, *ROWS]))
    dataset = from_file(tmp_path / "a.xls")
    assert (dataset.origin.sheet, names(dataset), contents(dataset)) == ("Data", HEADER, ROWS)


def test_markup_with_no_table_is_named(tmp_path):
    (tmp_path / "a.xls").write_text("<!DOCTYPE html><p>Please sign in</p>")
    with pytest.raises(SourceError, match="web page or an XML file with no table"):
        from_file(tmp_path / "a.xls")


def test_identifiers_keep_their_zeros_through_a_long_file(tmp_path):
    lines = [f"{row:07},{row % 7},{row % 11}" for row in range(50_000)]
    (tmp_path / "loans.csv").write_text("\n".join(["Loan ID,x,y", *lines]))
    fit = regcore.fit(tmp_path / "loans.csv")
    assert fit.spec.model_text == "y = x"
    assert list(fit.predict(tmp_path / "loans.csv")["id"]) == [line[:7] for line in lines]
