"""Tables that run across the sheet, or come in several pieces."""

import datetime as dt

import numpy as np
import pytest

import regcore
from regcore.errors import SourceError
from tests.data.tables import (
    HEADER,
    contents,
    edit_xlsx,
    estimates,
    finding,
    from_file,
    names,
    records,
    save_csv,
    save_xlsx,
    slopes,
    summary,
)

ROWS = records()
MODEL = "Units = Spend + Price"
MONTHS = [dt.date(2026, month, 1) for month in range(1, 13)]
PERIODS = {
    "dates": MONTHS,
    "years": list(range(2014, 2026)),
    "names": [f"{month:%b}" for month in MONTHS],
    "fiscal years": [f"FY{year}" for year in range(14, 26)],
}


def across(periods, rows=ROWS):
    lines = zip(["Item", *HEADER], [periods, *zip(*rows, strict=True)], strict=True)
    return [[label, *cells] for label, cells in lines]


def by_shop(periods, shops=14, seed=0):
    sales = np.random.RandomState(seed).randint(100, 900, (shops, len(periods))).tolist()
    return [["Shop", *periods], *([f"S{n:02}", *row] for n, row in enumerate(sales))]


@pytest.mark.parametrize("save", [save_xlsx, save_csv])
@pytest.mark.parametrize("periods", PERIODS)
def test_a_table_that_runs_across_is_turned(periods, save, tmp_path):
    path = save(tmp_path / "a", [["Monthly report"], [], *across(PERIODS[periods])])
    assert estimates(regcore.fit(path, MODEL)) == pytest.approx(slopes(ROWS))


def test_it_is_turned_with_no_model_and_the_model_then_gives_the_same(tmp_path):
    header, _, *lines = across(MONTHS)
    path = save_xlsx(tmp_path / "a.xlsx", [header, *lines])
    first = regcore.fit(path)
    assert first.spec.model_text == "Units = trend(Period) + Spend + Price"
    assert estimates(regcore.fit(path, first.spec.model_text)).tolist() == estimates(first).tolist()


def test_labels_alone_are_enough_to_turn_a_table(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", across(MONTHS)[2:])
    assert estimates(regcore.fit(path, MODEL)) == pytest.approx(slopes(ROWS))


def test_a_turned_table_loses_its_total_and_names_the_sheets_own_cells(tmp_path):
    rows = [list(row) for row in ROWS]
    rows[4][2] = "tbd"
    path = save_xlsx(tmp_path / "a.xlsx", across([*MONTHS, "Total"], [*rows, summary("", ROWS)]))
    analysis = regcore.fit(path, MODEL)
    assert estimates(analysis) == pytest.approx(slopes(ROWS[:4] + ROWS[5:]))
    assert finding(analysis, "unreadable").cells == ("F4",)
    assert finding(analysis, "totals").cells == ("N1:N5",)


def test_a_few_years_as_columns_stay_columns(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", by_shop([2024, 2025, 2026]))
    assert regcore.fit(path).spec.model_text == "[2026] = [2024] + [2025]"


@pytest.mark.parametrize("periods", [MONTHS, ["Spring", "Summer", "Autumn"]])
def test_unpivoting_leaves_out_the_totals_both_ways(periods, tmp_path):
    header, *rows = by_shop(periods)
    sheet = [[*header, "Total"], *([*row, sum(row[1:])] for row in [*rows, summary("Total", rows)])]
    dataset = from_file(save_xlsx(tmp_path / "a.xlsx", sheet), unpivot="Sales")
    assert names(dataset) == ["Shop", "Period", "Sales"]
    expected = [[row[0], row[at]] for at in range(1, len(header)) for row in rows]
    assert [row[::2] for row in contents(dataset)] == expected


def test_one_measure_over_many_periods_is_unpivoted_unasked_and_says_so(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", by_shop(MONTHS))
    first = regcore.fit(path)
    assert (first.spec.model_text, str(first.spec.options)) == (
        "Value = Shop + trend(Period)",
        "unpivot=Value",
    )
    assert len(regcore.fit(path, "[2026-12-01] = [2026-11-01]").dataset) == 14


def test_unpivoting_needs_columns_of_figures(tmp_path):
    with pytest.raises(regcore.SourceError, match="unpivot needs periods"):
        from_file(save_xlsx(tmp_path / "a.xlsx", by_shop([2026])), unpivot="Sales")


def test_sheets_are_stacked_by_header_without_their_totals_or_a_budget(tmp_path):
    later = records(9, 1)
    sheets = {
        "2025": [HEADER, *ROWS, summary("Total", ROWS)],
        "2026": [row[::-1] for row in [HEADER, *later, ["East", 5, "tbd", 9]]],
        "Budget": [HEADER, *records(9, 2)],
    }
    path = save_xlsx(tmp_path / "a.xlsx", **sheets)
    assert finding(regcore.fit(path, MODEL), "other_sheets").remedy.options == "stack=yes"
    for sheet in (None, "2026"):
        analysis = regcore.fit(path, MODEL, "stack=yes", sheet=sheet)
        assert estimates(analysis) == pytest.approx(slopes(ROWS + later))
        assert analysis.dataset.column("Sheet").levels == ("2025", "2026")
        assert finding(analysis, "unreadable").cells == ("'2026'!B11",)
        assert analysis.dataset.rows_read == 23


def test_titled_blocks_are_stacked_under_their_titles(tmp_path):
    rows = [["Shops"], HEADER, *ROWS[:7], [], ["Online"], HEADER, *ROWS[7:]]
    dataset = from_file(save_csv(tmp_path / "a.csv", rows), stack=True)
    assert contents(dataset) == [["Shops" if n < 7 else "Online", *r] for n, r in enumerate(ROWS)]


def test_a_sheet_for_each_year_with_its_months_across(tmp_path):
    years = {str(y): by_shop([m.replace(year=y) for m in MONTHS], 3, y) for y in (2025, 2026)}
    path = save_xlsx(tmp_path / "a.xlsx", **years)
    edit_xlsx(path, lambda sheet: setattr(sheet.column_dimensions["B"], "hidden", True))
    dataset = from_file(path, stack=True, unpivot="Sales", hidden=False)
    total = sum(sum(row[1:]) for table in years.values() for row in table[1:])
    hidden = sum(row[1] for row in years["2025"][1:])
    assert (len(dataset), dataset.column("Sales").values.sum()) == (69, total - hidden)


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_blocks_to_turn_the_actual_one_is_read_with_a_warning(order, tmp_path):
    actual, budget = across(PERIODS["years"]), across(PERIODS["years"], records(seed=1))
    actual[0][0], budget[0][0] = "Actual", "Budget"
    first, second = [actual, budget][::order]
    analysis = regcore.fit(save_xlsx(tmp_path / "a.xlsx", [*first, [], *second]), MODEL)
    assert estimates(analysis) == pytest.approx(slopes(ROWS))
    assert finding(analysis, "other_tables").severity == "warning"


def test_row_labels_that_repeat_are_named_as_the_cause(tmp_path):
    header, _, *lines = across(PERIODS["years"])
    path = save_xlsx(tmp_path / "a.xlsx", [header, ["North"], *lines, ["South"], *lines])
    with pytest.raises(SourceError, match="stands on several rows"):
        regcore.fit(path, MODEL)


def test_a_column_of_remarks_does_not_keep_a_sheet_from_being_joined(tmp_path):
    later = records(14, seed=1)
    remarked = [[*HEADER, "Comment"], [*later[0], "late"], *later[1:]]
    path = save_xlsx(tmp_path / "a.xlsx", Spring=[HEADER, *ROWS], Summer=remarked)
    assert estimates(regcore.fit(path, MODEL, "stack=yes")) == pytest.approx(slopes(ROWS + later))


def test_a_year_after_its_months_is_not_unpivoted(tmp_path):
    sales = np.random.RandomState(0).randint(50, 200, (4, 12)).tolist()
    rows = [[f"Shop {number}", *row, sum(row)] for number, row in enumerate(sales)]
    path = save_xlsx(tmp_path / "a.xlsx", [["Shop", *MONTHS, "2026"], *rows])
    assert from_file(path, unpivot="Sales").column("Sales").values.sum() == np.sum(sales)
