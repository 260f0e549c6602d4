"""Finding the table on a sheet."""

import datetime as dt
from itertools import zip_longest

import numpy as np
import pytest
import statsmodels.api as sm

import regcore
from regcore.errors import SourceError
from regcore.findings import Severity
from tests.data.tables import (
    HEADER,
    cells_of,
    contents,
    from_file,
    from_range,
    names,
    records,
    save_xlsx,
    summary,
)

ROWS = records()
OUTPUT = [
    ["SUMMARY OUTPUT"],
    [],
    ["Regression Statistics"],
    ["Multiple R", 0.98],
    ["R Square", 0.96],
    ["Observations", 12],
    [],
    [None, "Coefficients", "Standard Error", "t Stat"],
    ["Intercept", 41.2, 3.1, 13.3],
    ["Spend", 1.5, 0.04, 37.5],
]


def beside(left, right, gap=1):
    width = max(map(len, left)) + gap
    return [[*a, *[None] * (width - len(a)), *b] for a, b in zip_longest(left, right, fillvalue=[])]


LAYOUTS = {
    "plain": [HEADER, *ROWS],
    "title touching": [["Sales report"], HEADER, *ROWS],
    "title apart": [["Sales report"], ["2026"], [], HEADER, *ROWS],
    "details above": [["Printed", dt.date(2026, 1, 5)], ["Pages", 3], [], HEADER, *ROWS],
    "details touching": [["Printed", dt.date(2026, 1, 5)], ["Pages", 3], HEADER, *ROWS],
    "note touching": [HEADER, *ROWS, ["Source: the till"]],
    "note with a number": [HEADER, *ROWS, [], ["Target", 120]],
    "group labels": [[None, "Inputs", None, "Result"], HEADER, *ROWS],
    "units": [HEADER, [None, "($)", "($)", "pcs"], *ROWS],
    "units in words": [HEADER, [None, "dollars", "dollars", "units"], *ROWS],
    "numbered columns": [HEADER, ["(1)", "(2)", "(3)", "(4)"], *ROWS],
    "columns numbered plainly": [HEADER, [1, 2, 3, 4], *ROWS],
    "thousands": [HEADER, [None, "£000", "(000)", "000"], *ROWS],
    "a header of two rows": [["Store", "Inputs", None, "Units"], [None, "Spend", "Price"], *ROWS],
    "a budget below": [HEADER, *ROWS, [], ["Budget"], HEADER, *records(15, 1)],
    "a budget above": [["Budget"], HEADER, *records(12, 1), [], ["Actual"], HEADER, *ROWS],
    "an extract below": [HEADER, *ROWS, [], ["Top 3 stores"], HEADER, *ROWS[:3]],
    "pages of a plan": [["Plan"], HEADER, *ROWS[:5], [], ["Page 2"], HEADER, *ROWS[5:]],
    "a title on each page": [["Sales"], HEADER, *ROWS[:5], [], ["Sales"], HEADER, *ROWS[5:]],
    "a titled block below": [HEADER, *ROWS, [], ["Yearly figures"], HEADER, *records(5, 1)],
    "a block under details": [HEADER, *ROWS, [], ["Unit", "EUR"], [], HEADER, *records(5, 1)],
    "a block for each year": [[2025], HEADER, *ROWS, [], [2026], HEADER, *records(5, 1)],
    "other units below": [
        *[HEADER, [None, "EUR", "EUR"], *ROWS, []],
        *[HEADER, [None, "kEUR", "kEUR"], *records(5, 1)],
    ],
    "two exports joined": [HEADER, *ROWS[:5], ["\ufeffStore", *HEADER[1:]], *ROWS[5:]],
    "years under the header": [HEADER, [None, 2025, 2026, 2026], *ROWS],
    "figures below": [HEADER, *ROWS, [], ["a", 1.5], ["b", 3.2], ["c", 0.9], ["d", 12]],
    "gap under the header": [HEADER, [], *ROWS],
    "repeated header": [HEADER, *ROWS[:5], HEADER, *ROWS[5:]],
    "printed pages": [HEADER, *ROWS[:5], [], ["Page 2"], HEADER, *ROWS[5:]],
    "empty rows": [HEADER, *ROWS[:3], [], *ROWS[3:7], [], [], [], [], *ROWS[7:]],
    "every other row": [HEADER, *(line for row in ROWS for line in (row, []))],
    "section headings": [HEADER, ["First half"], *ROWS[:6], ["Second half"], *ROWS[6:]],
    "spacer column": [[*row[:2], None, *row[2:]] for row in [HEADER, *ROWS]],
    "far from the corner": [[]] * 9 + [[None] * 6 + row for row in [HEADER, *ROWS]],
    "remark beside": beside([HEADER, *ROWS], [[], [], ["check this"]], gap=0),
    "output beside": beside([HEADER, *ROWS], OUTPUT),
    "output on the left": beside(OUTPUT, [HEADER, *ROWS]),
    "output below": [HEADER, *ROWS, [], *OUTPUT],
    "output above": [*OUTPUT, [], [], HEADER, *ROWS],
    "smaller twin beside": beside([HEADER, *ROWS], [HEADER, *records(10, 1)]),
    "another table below": [HEADER, *ROWS, [], ["Item", "Low", "High", "Step"], *records(4, 1)],
    "another table touching": [HEADER, *ROWS, ["Item", "Low", "High", "Step"], *records(4, 1)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_found(layout, tmp_path):
    dataset = from_file(save_xlsx(tmp_path / "a.xlsx", LAYOUTS[layout]))
    assert (names(dataset), contents(dataset)) == (HEADER, ROWS)


def test_it_says_which_cells_were_read_and_which_were_not(tmp_path):
    rows = [["Title"], HEADER, *ROWS[:5], HEADER, *ROWS[5:]]
    dataset = from_file(save_xlsx(tmp_path / "a.xlsx", beside(rows, [HEADER, *ROWS[:4]])))
    assert str(dataset.origin) == 'a.xlsx, sheet "Data", cells A2:D15'
    assert cells_of(dataset.findings, "rows_skipped") == ["A8:D8"]
    assert cells_of(dataset.findings, "other_tables") == ["F1:I5"]
    assert dataset.row_numbers.tolist() == [*range(3, 8), *range(9, 16)]


def test_a_table_that_may_have_been_cut_in_two_gets_a_warning():
    dataset = from_range([HEADER, *ROWS[:8], ["West", "shut", "no till", "ask"], *ROWS[8:]])
    [finding] = dataset.findings
    assert (finding.severity, finding.cells) == (Severity.WARNING, ("A10:D14",))


def test_without_a_header_columns_go_by_their_letters():
    dataset = from_range(ROWS)
    assert (names(dataset), contents(dataset)) == (list("ABCD"), ROWS)


def test_an_even_scale_is_a_header_where_nothing_else_could_be():
    assert names(from_range([["Store", 10, 20, 30], *ROWS])) == ["Store", "10", "20", "30"]
    assert len(from_range([HEADER, ["West", 10, 20, 30], *ROWS])) == 13


def test_the_headers_option_settles_it():
    rows = [[7, 3], [1, 2], [5, 9], [4, 4]]
    assert len(from_range(rows)) == 4
    assert names(from_range(rows, headers="yes")) == ["7", "3"]
    assert len(from_range([[2024, 2025], *rows], headers="no")) == 5


@pytest.mark.parametrize(
    "header",
    [
        ["Store", 2024, 2025, 2026],
        ["Store", "Spend", 2025, 2026],
        ["Store", "Spend", "Price", 2026],
        ["Store", *(dt.date(2026, month, 1) for month in (1, 2, 3))],
        ["Store", "Na", "10 kg", "#"],
    ],
)
@pytest.mark.parametrize("above", [[], [["Title"]], [[None, "Actual", "Actual", "Plan"]]])
def test_headers_that_look_like_values(header, above):
    dataset = from_range([*above, header, *ROWS])
    assert (names(dataset), contents(dataset)) == (list(map(str, header)), ROWS)


@pytest.mark.parametrize("first", [[2000, 2100], [1950, 2010], [2010, 2000]])
def test_a_first_row_near_2000_is_still_data(first):
    rows = [first, [500, 800], [3100, 4000], [900, 1500], [4200, 5100]]
    assert contents(from_range([["Spend", "Sales"], *rows])) == rows


def test_blank_and_repeated_headers_get_names():
    dataset = from_range([["Spend", None, "spend ", "Units\nsold"], *ROWS])
    assert names(dataset) == ["Spend", "B", "spend (2)", "Units sold"]


def test_the_sheet_with_the_named_columns_is_chosen_or_else_the_best(tmp_path):
    small = [["x", "y"], [1, 2], [2, 5], [4, 3]]
    notes = [["About this file"], ["It is made up."], ["Twice."], ["Thrice."]]
    path = save_xlsx(tmp_path / "a.xlsx", Notes=notes, Small=small, Large=[HEADER, *ROWS])
    assert from_file(path, wanted=["X", "y"]).origin.sheet == "Small"
    assert from_file(path, sheet=" small").origin.sheet == "Small"
    best = from_file(path)
    assert best.origin.sheet == "Large"
    assert [finding.message for finding in best.findings] == [
        'Sheet "Large" was read; there are also tables on "Small". Choose a sheet to read one of '
        "those."
    ]


@pytest.mark.parametrize("cells", ["F1:I5", "$F$1:$I$5", "F:I", "Data!f1:i5"])
def test_a_range_overrides_the_choice(cells, tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", beside([HEADER, *ROWS], [HEADER, *ROWS[:4]]))
    assert contents(from_file(path, cells=cells)) == ROWS[:4]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"sheet": "Dta"}, 'no sheet "Dta"; did you mean "Data"'),
        ({"cells": "A1-D9"}, "neither a range nor a Table"),
        ({"cells": "X50:Z60"}, "no table in .* X50:Z60"),
    ],
)
def test_a_wrong_choice_is_named(choice, message, tmp_path):
    with pytest.raises(SourceError, match=message):
        from_file(save_xlsx(tmp_path / "a.xlsx", [HEADER, *ROWS]), **choice)


@pytest.mark.parametrize(
    ("name", "other", "severity"),
    [
        ("Budget", records(20, 1), "warning"),
        ("February", records(8, 1), "warning"),
        ("Budget", records(8, 1), "note"),
        ("Next", [row[:3] for row in records(8, 1)], "note"),
    ],
)
def test_a_sheet_that_could_as_well_be_meant_gets_a_warning(name, other, severity, tmp_path):
    sheets = {name: [HEADER, *other], "Data": [HEADER, *ROWS]}
    dataset = from_file(save_xlsx(tmp_path / "a.xlsx", **sheets))
    assert contents(dataset) == ROWS
    assert [(f.code, f.severity) for f in dataset.findings] == [("other_sheets", severity)]


@pytest.mark.parametrize(("width", "cells"), [(4, ["A11:D14"]), (3, [])])
def test_figures_under_a_forecast_heading_get_a_warning(width, cells):
    dataset = from_range([HEADER, *ROWS[:8], ["Forecast"], *(row[:width] for row in ROWS[8:])])
    assert (len(dataset), cells_of(dataset.findings, "not_actual")) == (12, cells)


@pytest.mark.parametrize("title", ["Ad budget and sales", "Top 100 stores", "Forecast data"])
def test_a_title_that_merely_mentions_plans_is_over_actual_figures(title, tmp_path):
    sheets = {"Data": [[title], HEADER, *ROWS], "Scenario": [HEADER, *records(12, 1)]}
    assert contents(from_file(save_xlsx(tmp_path / "a.xlsx", **sheets))) == ROWS


def test_a_block_that_lacks_its_outcome_stays_to_be_forecast():
    plan = [row[:3] for row in ROWS[:4]]
    assert len(from_range([["Actuals"], HEADER, *ROWS, [], ["Forecast"], HEADER, *plan])) == 16


def test_a_titled_block_is_another_table_that_may_be_joined():
    [finding] = from_range(LAYOUTS["a titled block below"]).findings
    assert (finding.severity, finding.cells) == ("warning", ("A16:D21",))
    assert finding.remedy.options == "stack=yes"


def test_words_under_a_header_only_fill_its_gaps(tmp_path):
    rows = [[None, *HEADER[1:]], ["Store", "Google", "SAP", "Till"], *ROWS]
    assert names(from_file(save_xlsx(tmp_path / "a.xlsx", rows), wanted=["Units"])) == HEADER


@pytest.mark.parametrize("cells", [[1, 2, 5], ["North", "South", "North"]])
@pytest.mark.parametrize("above", [[["Plan for 2027"]], [["Plan for 2027"], []]])
def test_one_column_under_a_title(above, cells, tmp_path):
    rows = [[cell] for cell in cells]
    dataset = from_file(save_xlsx(tmp_path / "a.xlsx", [*above, ["Ads"], *rows]), wanted=["Ads"])
    assert (names(dataset), contents(dataset)) == (["Ads"], rows)


def test_a_header_over_only_some_columns(tmp_path):
    rows = [[a, a / 100, b, b / 100, 7.5 + n] for n, (_, a, b, _) in enumerate(ROWS)]
    path = save_xlsx(tmp_path / "a.xlsx", [["Alder", None, "Birch"], *rows])
    assert names(from_file(path)) == ["Alder", "B", "Birch", "D", "E"]
    path = save_xlsx(tmp_path / "b.xlsx", [["Rooms"], *(row[:2] for row in rows)])
    assert names(from_file(path, wanted=["Rooms"])) == ["Rooms", "B"]


@pytest.mark.parametrize(("shift", "width"), [(0, 4), (1, 2)])
def test_blocks_side_by_side_are_joined_if_the_model_spans_both_and_they_pair_up(
    shift, width, tmp_path
):
    index = [["Day", "Index"], *([n, row[1]] for n, row in enumerate(ROWS))]
    share = [["Day", "Share"], *([n + shift, row[2]] for n, row in enumerate(ROWS))]
    path = save_xlsx(tmp_path / "a.xlsx", beside(index, share))
    assert len(from_file(path, wanted=["Share", "Index"]).columns) == width


def test_rows_under_a_chosen_range_get_a_warning(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", [HEADER, *ROWS, summary("Total", ROWS)])
    [finding] = from_file(path, cells="A1:D9").findings
    assert (finding.severity, finding.cells) == ("warning", ("A10:D13",))
    assert finding.remedy.cells == "A1:D13"
    assert from_file(path, cells="A1:D13").findings == ()


def toolpak(rows, words):
    """The ToolPak's output for the second column on the last two, in its own layout."""
    x, y = np.array([row[2:] for row in rows]), np.array([row[1] for row in rows])
    fit, n = sm.OLS(y, sm.add_constant(x)).fit(), len(rows)
    table = zip(["Const", *HEADER[2:]], fit.params, fit.bse, fit.tvalues, fit.pvalues, strict=True)
    return [
        *([words], [], [f"{words} 1"], ["R", fit.rsquared**0.5], ["R2", fit.rsquared]),
        *(["R2 aj", fit.rsquared_adj], ["Erreur", fit.scale**0.5], ["Nombre", n], [], ["ANOVA"]),
        [None, "gl", "SQ", "MQ", "F", "Sig"],
        ["Reg", 2, fit.ess, fit.mse_model, fit.fvalue, fit.f_pvalue],
        *(["Res", n - 3, fit.ssr, fit.scale], ["Tot", n - 1, fit.centered_tss], []),
        *([None, "Coef", "EP", "Stat t", "valor-P"], *map(list, table), [], [], []),
        *([f"{words} 2"], [], ["Obs", "Previsto", "Resíduos"]),
        *([at + 1, fit.fittedvalues[at], fit.resid[at]] for at in range(n)),
    ]


@pytest.mark.parametrize("words", ["SUMMARY OUTPUT", "RESUMO DOS RESULTADOS"])
@pytest.mark.parametrize("place", ["touching", "beside", "left", "below", "above", "own sheet"])
def test_the_toolpaks_output_is_never_data_and_tells_the_outcome(place, words, tmp_path):
    data, output = [HEADER, *ROWS], toolpak(ROWS, words)
    sheets = {
        "touching": {"Data": beside(data, output, gap=0)},
        "beside": {"Data": beside(data, output)},
        "left": {"Data": beside(output, data)},
        "below": {"Data": [*data, [], *output]},
        "above": {"Data": [*output, [], *data]},
        "own sheet": {"Sheet2": output, "Data": data},
    }
    analysis = regcore.fit(save_xlsx(tmp_path / "a.xlsx", **sheets[place]))
    assert (names(analysis.dataset), contents(analysis.dataset)) == (HEADER, ROWS)
    assert (analysis.spec.model_text, analysis.dataset.findings) == ("Spend = Price + Units", ())


def test_a_row_of_remarks_after_a_gap_does_not_start_another_table():
    rows = records(16)
    closed = ["North", "closed", "closed", "closed"]
    dataset = from_range([HEADER, *rows[:8], [], closed, *rows[8:]])
    assert [row for row in contents(dataset) if row[1]] == rows


def test_last_rows_of_zeros_are_not_the_output_of_linest():
    rows = [*(row[1:] for row in records()), [0.08, 0, 5], [1, 7, 5], [0, 0, 5]]
    assert contents(from_range([HEADER[1:], *rows])) == rows
