"""What a column's cells are read as."""

import datetime as dt

import numpy as np
import pytest

import regcore
from regcore.data.dataset import Kind, Trouble
from regcore.data.grid import CellError, Grid
from regcore.data.options import ReadOptions
from regcore.data.reading import read_cases
from regcore.data.usable import why_unusable
from regcore.design.spec import ModelSpec
from tests.data.tables import cells_of, estimates, from_range, values


def table(cells, name="x"):
    others = ([37.5 + n * n % 7, 80.25 - n % 5] for n in range(len(cells)))
    return [[name, "y", "z"], *([cell, *row] for cell, row in zip(cells, others, strict=True))]


def column(cells, name="x", **options):
    return from_range(table(cells, name), **options).column(name)


def troubles(read):
    return {problem.trouble: problem.positions.tolist() for problem in read.problems}


def days(read):
    return [value and read.label(value) for value in values(read)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.50", " 12 ", "1,000"], [1234.5, 12, 1000]),
        (["1.234,50", "12", "1.000"], [1234.5, 12, 1000]),
        (["1 234,5", "1\xa0000", "2\u202f000,25"], [1234.5, 1000, 2000.25]),
        (["1'234.5", "1\u2019000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["$1,234", "$12,500", "$3,000"], [1234, 12500, 3000]),
        (["($1,200.00)", "$(5.00)", "-$7", "$ -"], [-1200, -5, -7, 0]),
        (["12,50 €", "-3 €", "€ 4"], [12.5, -3, 4]),
        (["EUR 5", "6 EUR", "7"], [5, 6, 7]),
        (["7%", "12.5 %", "(0.3%)", 0.2], [0.07, 0.125, -0.003, 0.2]),
        (["\u22125", "\u20136", "7-", "+8"], [-5, -6, -7, 8]),
        (["1.5e3", "2E-2", ".5", "5."], [1500, 0.02, 0.5, 5]),
        (["\uff11\uff0c\uff12\uff13\uff14\uff0e\uff15", "\u200e7", "8\u200b"], [1234.5, 7, 8]),
        (["'12", '="13"', 14], [12, 13, 14]),
        (["1.2k", "950", "3.1K", "2k"], [1200, 950, 3100, 2000]),
        ([500, "5k", 700], [500, 5000, 700]),
        (["297K", "1.5M", "2B"], [297e3, 1.5e6, 2e9]),
        (["950k", "1.25m", "2bn"], [950e3, 1.25e6, 2e9]),
        (["£1.2m", "(£30k)", "£2bn"], [1.2e6, -30e3, 2e9]),
        (["1,2 Mio. €", "12 k€", "900 €"], [1.2e6, 12e3, 900]),
        (["3.5 m", "4 m", "12m"], [3.5, 4, 12]),
        (["3 km", "4 km", "12km"], [3, 4, 12]),
        (["39 mm", "40.5 mm", "41mm"], [39, 40.5, 41]),
        (["6:00", "12:00:00", dt.time(18)], [0.25, 0.5, 0.75]),
        (["6:00 AM", "12:00 pm", "6:00 PM"], [0.25, 0.5, 0.75]),
        (["1524.-", "Fr. 12.\u2013", "7.50"], [1524, 12, 7.5]),
        (["1.524,-", "12,- €", "7,50"], [1524, 12, 7.5]),
        (["1,524円", "2,000.5円", "7円"], [1524, 2000.5, 7]),
        (["1 year", "2 years", "3 years"], [1, 2, 3]),
        (["45:00", "1:30:00", "22:30"], [1 / 32, 1 / 16, 1 / 64]),
        ([0.5, "PT36H00M00S", 0.25], [0.5, 1.5, 0.25]),
        ([1100, "1,234", 1300], [1100, 1234, 1300]),
        ([1.1, "1,234", 1.3], [1.1, 1.234, 1.3]),
    ],
)
def test_numbers_stored_as_text(cells, expected):
    read = column(cells)
    assert (read.kind, values(read), read.refusal) == (Kind.NUMBER, expected, "")
    assert list(troubles(read)) == [Trouble.STORED_AS_TEXT]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([5, "tbd", 7, 9], [5, None, 7, 9]),
        ([5, "<3", 7, 9], [5, None, 7, 9]),
        ([5, "1O", 7, 9], [5, None, 7, 9]),
        ([5, "1.2.3", 7, 9], [5, None, 7, 9]),
        ([500, "5 kg", 700, 900], [500, None, 700, 900]),
        ([5, "12B", 7, 9], [5, None, 7, 9]),
        (["1.2M", "1.4", "3.1M", "2M"], [1.2e6, None, 3.1e6, 2e6]),
        ([5, "8:30", 7, 9], [5, None, 7, 9]),
        ([5, "99 - Refused", 7, 9], [5, None, 7, 9]),
        ([5, "6%", 7, 9], [5, None, 7, 9]),
        (["$5", "€6", "$7", "$9"], [5, None, 7, 9]),
        (["2.5", "1,5", "7.25", "9.5"], [2.5, None, 7.25, 9.5]),
        ([5, dt.date(2026, 3, 4), 7, 9], [5, None, 7, 9]),
    ],
)
def test_a_cell_that_does_not_compare_with_the_others_is_named_and_never_guessed(cells, expected):
    read = column(cells)
    assert values(read) == expected
    assert troubles(read)[Trouble.UNREADABLE] == [1]


@pytest.mark.parametrize(
    "marker", ["n/a", "N/A", "NA", "?", ".", "#N/A", "#WERT!", "null", "inf", CellError("#DIV/0!")]
)
def test_markers_are_missing(marker):
    read = column([5, marker, 7])
    assert (values(read), troubles(read)) == ([5, None, 7], {Trouble.MARKER: [1]})


def test_ratings_with_a_few_strays_stay_numbers_but_codes_are_categories():
    assert column([1, 2, 3, 4, 5] * 6 + ["tbd", "ask", "tbd"]).kind is Kind.NUMBER
    assert column([1, 2, 3, "4+"] * 6).levels == ("1", "2", "3", "4+")


def test_an_ambiguous_decimal_mark_is_asked_about():
    cells = ["1,234", "2,500", "3,125"]
    assert '"1,234" in A2' in column(cells).refusal
    assert values(column(cells, decimal="point")) == [1234, 2500, 3125]
    assert values(column(cells, decimal="comma")) == [1.234, 2.5, 3.125]


def test_truth_values():
    read = column([True, "FALSE", "true", False])
    assert (read.kind, values(read)) == (Kind.FLAG, [1, 0, 1, 0])


def test_spellings_of_a_category_are_merged_and_named():
    read = column(["Zürich", "zürich ", "Zu\u0308rich", "St Ives", "Zürich", "St\xa0 Ives"])
    assert values(read) == ["Zürich"] * 3 + ["St Ives", "Zürich", "St Ives"]
    assert troubles(read) == {Trouble.RESPELLED: [1, 2, 5]}


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["None", "Brick", "n/a", "Stone"], ("Brick", "None", "Stone")),
        (["EU", "NA", "APAC"], ("APAC", "EU", "NA")),
        (["male", "NA", "female"], ("female", "male")),
        (["YES", "NA", "NO"], ("NO", "YES")),
        (["Yes", "Y", "no", "N", "Yes", "no", 1], ("no", "Yes")),
        (["ja", "nein", "ja", "J"], ("ja", "nein")),
        (["X", "Y", "Yes", "N"], ("N", "X", "Y", "Yes")),
        (["1. Low", "1. Low", "1. Low", "1. Low", "2. High"], ("1. Low", "2. High")),
        (["1 Low", "1 Low", "1 Low", "1 Low", "2 High"], ("1 Low", "2 High")),
        (["20-", "30-", "20-", "30-"], ("20-", "30-")),
        (["1B", "2B", "3B", "1B"], ("1B", "2B", "3B")),
        (["4WD", "2WD", "4WD"], ("2WD", "4WD")),
        (["18-24", "25-34", "35+"], ("18-24", "25-34", "35+")),
        (["Jan 15", "Jan 16", "Jan 17"], ("Jan 15", "Jan 16", "Jan 17")),
    ],
)
def test_levels(cells, levels):
    assert column(cells).levels == levels


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "2026/3/14",
        "14/03/2026",
        "3/14/26",
        "14.03.2026",
        "14-Mar-26",
        "14MAR2026",
        "March 14th, 2026",
        "Saturday, 14 March 2026",
        "14. März 2026",
        "14 de marzo de 2026",
        "2026年3月14日",
        "2026-03-14T00:00:00Z",
        "3/14/2026 12:00 AM",
    ],
)
def test_spellings_of_a_day(text):
    assert days(column([text] * 3)) == ["2026-03-14"] * 3


@pytest.mark.parametrize(
    "text", ["Apr-26", "Apr '26", "April 2026", "2026-04", "4/2026", "Q2 2026", "2026M04"]
)
def test_spellings_of_a_month(text):
    assert days(column([text] * 3)) == ["2026-04-01"] * 3


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["03/04/2026", "25/04/2026", "01/05/2026"], "2026-04-03"),
        (["03/04/2026", "04/25/2026", "05/01/2026"], "2026-03-04"),
        (["03.04.2026", "04.04.2026", "05.04.2026"], "2026-04-03"),
        (["03.04.2026", "04.25.2026", "05.01.2026"], "2026-03-04"),
    ],
)
def test_one_cell_settles_the_order_for_the_whole_column(cells, first):
    read = column(cells)
    assert (days(read)[0], read.refusal) == (first, "")


def test_the_last_moment_that_a_database_knows():
    assert days(column([dt.datetime.max] * 3))[0] == "9999-12-31 23:59:59"


def test_ambiguous_dates_are_asked_about():
    cells = ["03/04/2026", "04/04/2026", "05/06/2026"]
    assert '"03/04/2026" in A2' in column(cells).refusal
    assert days(column(cells, dates="dmy"))[0] == "2026-04-03"
    assert days(column(cells, dates="mdy"))[0] == "2026-03-04"


def test_two_digit_years_that_may_come_first_are_asked_about():
    assert "may have the year first" in column([f"24-01-{day:02}" for day in range(1, 29)]).refusal
    assert not column([f"{day:02}-01-24" for day in range(1, 29)]).refusal


def test_dates_that_excel_half_converted_are_refused():
    cells = [dt.date(2026, day, 3) for day in (10, 11, 12)] + [f"{d}/03/2026" for d in (13, 14, 15)]
    assert "swapped day and month" in column(cells).refusal


@pytest.mark.parametrize("cells", [[46095, 46096, 46100], [20260314, 20260315, 20260319]])
def test_numbers_headed_date_are_dates(cells):
    assert days(column(cells, "Order date")) == ["2026-03-14", "2026-03-15", "2026-03-19"]
    assert column(cells, "Sales to date").kind is Kind.NUMBER


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Period", [1, 2, 3, 4, 5, 6], None),
        ("Week number", [1, 2, 3, 4, 5, 6], None),
        ("Visitor number", [31, 20, 34, 47, 15, 60], None),
        ("Index", [100, 102, 103, 104, 107, 109], None),
        ("Index", [0, 1, 2, 3, 4, 5], "is an identifier"),
        ("Invoice number", [71, 72, 73, 74, 75, 76], "is an identifier"),
        ("Paid", [1, 2, 3, 4, 5, 6], None),
        ("Order No.", [1, 2, 3, 4, 5, 6], "is an identifier"),
        ("CustomerID", [7, 3, 3, 9, 5, 6], "is an identifier"),
        ("x", [4] * 6, "has the same value in every row"),
        ("x", [4, None, None, 5, None, None], "is mostly blank"),
        ("x", list("abcdef"), "has too many different texts to be categories"),
    ],
)
def test_which_columns_are_usable(name, cells, reason):
    assert why_unusable(column(cells, name)) == reason


def analyse(cells, model):
    return regcore.Analysis(from_range(table(cells)), ModelSpec.parse(model, ""))


def test_all_problems_are_reported_at_once_and_grouped():
    cells = [1.5, "n/a", "2.5", "oops", *[None] * 10_000, 4.0, 3.0, 8.0, "-"]
    findings = analyse(cells, "y = x").findings
    assert cells_of(findings, "marker") == ["A3"]
    assert cells_of(findings, "stored_as_text") == ["A4"]
    assert cells_of(findings, "unreadable") == ["A5"]
    assert cells_of(findings, "blank") == ["A6:A10005"]
    assert cells_of(findings, "dash") == ["A10009"]


@pytest.mark.parametrize("cells", [[1.5, "n/a", None, "oops", 3, 4], ["03/04/2026"] * 6])
def test_an_unused_column_costs_no_rows_and_raises_no_alarm(cells):
    analysis = analyse(cells, "y = z")
    assert analysis.table("fit")["rows_used"][0] == 6
    assert not any('"x"' in finding.message for finding in analysis.findings)


def test_labels_on_each_groups_first_row_get_advice():
    cells = [cell for label in "ABCABC" for cell in (label, None, None)]
    [finding] = (f for f in analyse(cells, "y = x").findings if f.code == "blank")
    assert finding.severity == "warning"
    assert "fill the labels down" in finding.message


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        (["10k", "30k", "20k"], ["50k", "0.5m", 900], [50e3, 500e3, 900]),
        (["10 kg", "30 kg", "20 kg"], ["50 kg", "50 lb", 40], [50, None, 40]),
        ([10, -999, 20, -999, 30], [15, -999], [15, None]),
        ([10, False, 20, 30], [15, False], [15, None]),
        (["$10", "$30", "$20"], ["€5", "€6", "$7"], [None, None, 7]),
        ([10, 30, 20], ["5 lb", "6 lb"], [None, None]),
        ([10, 30, 20], ["$5", "$6"], [5, 6]),
        (["Yes", "No", "Yes"], ["Y", "n", "maybe"], ["Yes", "No", "maybe"]),
    ],
)
def test_new_cases_are_read_as_the_fitted_column_was(fitted, new, expected):
    cases = read_cases(Grid.from_rows([[cell] for cell in new]), [column(fitted)], ReadOptions())
    assert values(cases.columns[0]) == expected


def test_rows_without_an_outcome_are_forecast():
    analysis = analyse([3.0, 1.0, 4.0, 1.5, 9.0, None, None], "x = y")
    assert analysis.table("forecast")["row"].tolist() == [7, 8]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Month", [202601, 202606]),
        ("Fiscal period", [1.2026, 6.2026]),
        ("OrderDate", [20260101, 20260601]),
        ("DateKey", [20260101, 20260601]),
    ],
)
def test_codes_for_periods_are_dates(name, cells):
    assert days(column(cells * 2, name)) == ["2026-01-01", "2026-06-01"] * 2


@pytest.mark.parametrize("name", ["Sales per month", "SalesToDate", "Candidate"])
def test_amounts_are_not_taken_for_dates(name):
    assert column([46095, 46096, 46100], name).kind is Kind.NUMBER


def test_amounts_under_month_are_not_dates():
    assert column([12_500, 46_096, 70_000], "Month").kind is Kind.NUMBER


def test_a_week_is_its_monday():
    assert days(column(["2026-W01", "2026W53", "2027 w1"])) == [
        "2025-12-29",
        "2026-12-28",
        "2027-01-04",
    ]


def test_na_beside_europe_is_north_america():
    assert column(["Europe", "NA", "Asia"] * 2).levels == ("Asia", "Europe", "NA")


@pytest.mark.parametrize("false", [False, "FALSE"])
def test_false_among_amounts_is_no_value(false):
    read = column([false, 181.5, false, false, 178.0, false])
    assert (read.kind, values(read)) == (Kind.NUMBER, [None, 181.5, None, None, 178, None])
    assert troubles(read)[Trouble.MARKER] == [0, 2, 3, 5]
    assert values(column([1, False, 0, 1, True])) == [1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("others", "code", "is_missing"),
    [
        ([80, 140, 250], -999, True),
        ([21_000, 64_000, 9_000], -99, True),
        ([-4.5, 3, 12], -9999.9, True),
        ([34, 61, 18], 999, True),
        ([-700, 400, 2_000], -999, False),
        ([49, 99, 149], 999, False),
        ([350, 720, 120], 999, False),
        ([3, 5, 8], 99, False),
    ],
)
def test_a_repeated_code_far_from_the_other_values_is_no_value(others, code, is_missing):
    assert values(column([code, *others, code]))[::4] == [None if is_missing else code] * 2
    assert values(column([code, *others]))[0] == code
    assert values(column([code, *others, code], include=(2, 6)))[::4] == [code] * 2


def test_years_of_birth_are_not_in_the_future():
    assert days(column(["15/03/48", "16/03/71", "17/03/05"], "Date of birth"))[0] == "1948-03-15"
    assert days(column([f"15/03/{year}" for year in (35, 48, 51, 70)]))[0] == "1935-03-15"
    assert days(column(["15/03/48", "16/03/71", "17/03/05"], "Maturity"))[0] == "2048-03-15"


def test_days_with_no_year_are_not_taken_for_years():
    first = dt.date(2026, 1, 1)
    for step, count in [(1, 31), (1, 60), (1, 365), (7, 40)]:
        cells = [f"{first + dt.timedelta(step * n):%b-%d}" for n in range(count)]
        assert "days with no year" in column(cells).refusal
    for months in (["Dec"], ["Mar", "Jun", "Sep", "Dec"]):
        assert not column([f"{month}-{year}" for year in range(10, 26) for month in months]).refusal


def test_months_written_after_a_point():
    assert days(column([1995.09, 1995.1, 1995.11], "Date")) == [
        f"1995-{m:02}-01" for m in (9, 10, 11)
    ]
    assert column([1995.0, 1995.25, 1995.5], "Date").kind is Kind.NUMBER


def test_thirteen_periods_or_weeks_are_evenly_spaced():
    fitted = column([202411, 202412, 202413, 202501], "Period")
    cases = read_cases(Grid.from_rows([[202502]]), [fitted], ReadOptions())
    assert np.diff([*fitted.values, *cases.columns[0].values]) == pytest.approx([365.25 / 13] * 4)
    assert days(column([202552, 202601, 202602], "Period")) == [
        "2025-12-22",
        "2025-12-29",
        "2026-01-05",
    ]


def test_months_by_name_follow_the_calendar():
    names = ["JAN", "February", "mar", "Apr", "January", "FEB", "Mar", "APR"]
    data = {"Month": names, "y": [1, 5, 7, 2, 3, 7, 9, 6]}
    analysis = regcore.fit(data, "y = month(Month)")
    assert analysis.design.labels[1] == "month(Month): Feb"
    assert estimates(analysis) == pytest.approx([2, 4, 6, 2])
    assert analysis.predict({"Month": ["March", "apr"]})["prediction"] == pytest.approx([8, 4])


@pytest.mark.parametrize(("shift", "warnings"), [(40, 1), (0, 0)])
def test_spellings_with_outcomes_of_their_own_get_a_warning(shift, warnings):
    codes = ["AAA", "Aaa", "Baa"] * 10
    y = [n * n % 7 + shift * (code == "Aaa") for n, code in enumerate(codes)]
    findings = regcore.fit({"Code": codes, "y": y}).findings
    assert [finding.code for finding in findings].count("merged_codes") == warnings


def test_a_bound_among_numbers_is_named():
    findings = analyse(["<1"] * 20 + [1, 2, 3, 4] * 2, "y = x").findings
    assert any("<1" in f.message for f in findings if f.severity == "warning")


@pytest.mark.parametrize("codes", [[-999, -998], [-9999, -8888], [-999.25, -999.25]])
def test_several_codes_for_no_value(codes):
    assert values(column([12, *codes, 47, 33, 25])) == [12, None, None, 47, 33, 25]


def test_a_code_among_new_cases_has_no_value_although_no_fitted_row_had_it():
    fitted = column([12, 47, 33, 25])
    cases = read_cases(Grid.from_rows([["x"], [20], [-999]]), [fitted], ReadOptions())
    assert values(cases.column("x")) == [20, None]


@pytest.mark.parametrize("form", ["{}-{:02}", "{}-P{:02}"])
def test_thirteen_periods_written_as_text_are_evenly_spaced(form):
    read = column([form.format(year, period) for year in (2025, 2026) for period in range(1, 14)])
    assert np.diff(read.values) == pytest.approx(365.25 / 13)


def test_days_with_no_year_are_refused_across_new_year():
    first = dt.date(2025, 12, 10)
    assert "no year" in column([f"{first + dt.timedelta(n):%b-%d}" for n in range(36)]).refusal


def test_a_suffix_that_the_header_names_is_the_unit():
    assert values(column(["343 K", "285 K", "301 K"], "Temp (K)")) == [343, 285, 301]


def test_french_billions():
    assert values(column(["164,4 k€", "1,4 Md€", "2,3 M€"])) == [164_400, 1.4e9, 2.3e6]
