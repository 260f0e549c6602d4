from itertools import zip_longest

import numpy as np
import pytest

from regcore.data.dates import MONTHS
from regcore.data.frames import read_frame
from regcore.data.options import ReadOptions
from tests.data.tables import HEADER, cells_of, contents, from_range, from_text, records, summary

ROWS = records(18)
GROUPS = ROWS[:5], ROWS[5:12], ROWS[12:]
WITH_ONE = ROWS[:5], ROWS[5:6], ROWS[6:12], ROWS[12:]


def with_subtotals(label, groups=GROUPS, figure=np.sum):
    return [
        row
        for number, group in enumerate(groups)
        for row in [*group, summary(label and label.format(number), group, figure)]
    ]


WITH_TOTALS = {
    "total": [*ROWS, summary("Total", ROWS)],
    "no label": [*ROWS, summary(None, ROWS)],
    "unknown language": [*ROWS, summary("Kokku", ROWS)],
    "after a gap": [*ROWS, [], summary("Grand Total:", ROWS)],
    "out of date": [*ROWS, summary("TOTAL", ROWS[:-3])],
    "rounded": [*ROWS, summary("Summe", ROWS, lambda x, axis: np.sum(x, axis).round())],
    "one column": [*ROWS, [None, None, None, summary("", ROWS)[3]]],
    "sums and an average": [*ROWS, [*summary("All", ROWS)[:2], 5.0, summary("", ROWS)[3]]],
    "average": [*ROWS, summary("Average", ROWS, np.mean)],
    "average in an unknown language": [*ROWS, summary("Keskmine", ROWS, np.mean)],
    "statistics": [
        *ROWS,
        summary("Min", ROWS, np.min),
        summary("Max", ROWS, np.max),
        summary("Mean", ROWS, np.mean),
        summary("Std. dev.", ROWS, np.std),
    ],
    "statistics that nothing checks": [
        *ROWS,
        summary("Variance", ROWS, np.var),
        summary("Mean", ROWS, np.mean),
        ["Skew", 0.1, -0.4, 0.3],
    ],
    "unlabelled statistics": [*ROWS, summary(None, ROWS, np.mean), summary(None, ROWS, np.std)],
    "unlabelled sum and mean": [*ROWS, summary(None, ROWS), summary(None, ROWS, np.mean)],
    "linest": [
        *ROWS,
        [None, -4.1, 1.5, 40.2],
        [None, 0.3, 0.1, 2.2],
        [None, 0.96, 2.58, "#N/A"],
        [None, 180, 15, "#N/A"],
        [None, 2400, 100, "#N/A"],
    ],
    "year to date": [*ROWS, summary("YTD", ROWS[-6:])],
    "the last few rows": [*ROWS, summary("Since May", ROWS[-6:]), summary("Total", ROWS)],
    "total on top": [summary("Total", ROWS), *ROWS],
    "average on top": [summary("Average", ROWS, np.mean), *ROWS],
    "subtotals": with_subtotals("Subtotal"),
    "subtotals and a total": [*with_subtotals("Area {} Total"), summary("Grand Total", ROWS)],
    "unlabelled subtotals": [*with_subtotals(None), summary(None, ROWS)],
    "subtotals in an unknown language": [
        *with_subtotals("Vahesumma"),
        summary("Kokku", ROWS),
    ],
    "subtotals summed twice": [*with_subtotals("Sum"), summary("Total", ROWS + ROWS)],
    "group averages": with_subtotals("Area {} Average", figure=np.mean),
    "a group of one": with_subtotals("Area {} Total", [ROWS[:5], ROWS[5:6], ROWS[6:]]),
    "subtotals above their rows": [
        row for n, g in enumerate(GROUPS) for row in [summary(f"Area {n}", g), *g]
    ],
    "a group of one, unlabelled": with_subtotals(None, WITH_ONE),
    "a first group of one": with_subtotals("*", [ROWS[:1], ROWS[1:9], ROWS[9:]]),
    "a last group of one": with_subtotals("*", [ROWS[:8], ROWS[8:17], ROWS[17:]]),
    "a pivot table with a group of one": [
        *(r for g in WITH_ONE for r in [summary("Area", g), *g]),
        summary("Grand Total", ROWS),
    ],
    "a pivot table of averages": [
        *(r for g in WITH_ONE for r in [summary("Area", g, np.mean), *g]),
        summary("Grand Total", ROWS, np.mean),
    ],
    "a sum, an average and a count for each group": [
        row
        for g in WITH_ONE
        for row in [*g, summary("Sum", g), summary("Avg", g, np.mean), ["Count", *[len(g)] * 3]]
    ],
    "carried forward": [
        *ROWS[:9],
        summary("Carried forward", ROWS[:9]),
        summary("Brought forward", ROWS[:9]),
        *ROWS[9:],
        summary("Total", ROWS),
    ],
    "each year's total at the end": [*ROWS, summary("FY25", ROWS[:9]), summary("FY26", ROWS[9:])],
    "totals of scattered rows": [*ROWS, *(summary("All", ROWS[n::3]) for n in range(3))],
    "two layers of totals on top": [
        summary("Company", ROWS),
        *(summary(f"Area {n}", ROWS[n::3]) for n in range(3)),
        *ROWS,
    ],
    "several recent figures": [
        *ROWS,
        summary("LTM", ROWS[-12:]),
        summary("L3M avg", ROWS[-3:], np.mean),
    ],
    "quartiles": [
        *ROWS,
        summary("25th percentile", ROWS, lambda x, axis: np.quantile(x, 0.25, axis)),
        summary("Median", ROWS, np.median),
    ],
    "statistics on top": [summary("Min", ROWS, np.min), summary("Max", ROWS, np.max), *ROWS],
    "two levels": [
        *with_subtotals("Team {} Total", GROUPS[:2]),
        summary("Area 1 Total", ROWS[:12]),
        *with_subtotals("Team 9 Total", GROUPS[2:]),
        summary("Area 2 Total", ROWS[12:]),
        summary("Grand Total", ROWS),
    ],
}


@pytest.mark.parametrize("layout", WITH_TOTALS)
def test_totals_are_left_out_and_named(layout):
    rows = WITH_TOTALS[layout]
    dataset = from_range([HEADER, *rows])
    assert contents(dataset) == ROWS
    assert [finding.code for finding in dataset.findings] == [
        "rows_skipped" if layout == "linest" else "totals"
    ]


@pytest.mark.parametrize("label", ["{} Total", "Total {}", "Subtotal"])
def test_subtotals_of_small_counts(label):
    groups = [[["A", 1, 3], ["A", 2, 1]], [["B", 2, 2]], [["C", 4, 0], ["C", 1, 0], ["C", 1, 1]]]
    rows = [r for g in groups for r in [*g, summary(label.format(g[0][0]), g)]]
    assert contents(from_range([["Team", "x", "y"], *rows])) == [r for g in groups for r in g]


def test_the_remedy_keeps_a_total_as_data():
    rows = [HEADER, *WITH_TOTALS["total"]]
    [finding] = from_range(rows).findings
    assert (finding.cells, finding.remedy.options) == (("A20:D20",), "include=20")
    dataset = from_range(rows, include=(20,))
    assert (len(dataset), dataset.findings) == (19, ())


def test_a_label_in_a_column_of_years_does_not_make_it_text():
    rows = [[2020 + n, 10.0 + n * n, 7.0 + n] for n in range(4)]
    assert contents(from_range([["Year", "x", "y"], *rows, summary("Total", rows)])) == rows


@pytest.mark.parametrize("name", ["Total Fitness", "Max", "SD", "Social Media", "Mean Bean"])
@pytest.mark.parametrize("position", [0, 2, 17])
def test_a_name_is_not_a_label(name, position):
    rows = [list(row) for row in ROWS]
    rows[position][0] = name
    dataset = from_range([HEADER, *rows])
    assert (contents(dataset), dataset.findings) == (rows, ())


def test_a_year_does_not_pass_for_an_average():
    rows = [["TV", 2024, 10], ["Web", 2026, 31], ["Print", 2025, 18], ["Media", 2025, 44]]
    assert contents(from_range([["Team", "Year", "Sales"], *rows])) == rows


def test_a_real_row_that_equals_the_average_is_kept_with_a_warning():
    rows = [*ROWS, summary("North", ROWS, np.mean)]
    dataset = from_range([HEADER, *rows])
    assert contents(dataset) == rows
    assert cells_of(dataset.findings, "possible_total") == ["A20:D20"]


def test_rows_called_total_that_do_not_add_up_are_kept_with_a_warning():
    rows = [*ROWS[:6], ["Total", 1.0, 2.0, 3.0], ["Total", 4.0, 2.5, 1.0], *ROWS[6:]]
    dataset = from_range([HEADER, *rows])
    assert contents(dataset) == rows
    assert cells_of(dataset.findings, "possible_total") == ["A8:D9"]


@pytest.mark.parametrize("gap", [[], [[]]])
def test_labels_in_the_margin(gap):
    rows = [[None, *row[1:]] for row in [HEADER, *ROWS]]
    sheet = [*rows, *gap, summary("Mean", ROWS, np.mean), ["Skew", 0.1, -0.4, 0.3]]
    dataset = from_text("\n".join("\t".join(str(cell or "") for cell in row) for row in sheet))
    assert contents(dataset) == [row[1:] for row in ROWS]


def test_a_strange_row_after_a_gap_is_kept_with_a_warning():
    weights = ["Weights", 0.9, -0.3, 1]
    dataset = from_range([HEADER, *ROWS, [], weights])
    assert contents(dataset) == [*ROWS, weights]
    assert cells_of(dataset.findings, "possible_total") == ["A21:D21"]


SHOPS = [[f"Shop {number}", *row[1:]] for number, row in enumerate(ROWS)]
YEAR = [[month, *row[1:]] for month, row in zip(MONTHS, ROWS, strict=False)]


@pytest.mark.parametrize(
    ("rows", "tail"),
    [
        (ROWS, [summary("Total", ROWS), ["Growth", 0.09, 3.0, 90]]),
        (ROWS, [summary("North Total", ROWS), ["Budget", 700, 60, 1300]]),
        (SHOPS, [summary("Total", ROWS), ["Prior year", 800, 70, 1500], ["Gap", 60, 5, 99]]),
        (YEAR, [[], ["Budget", 700, None, None]]),
        (YEAR, [summary(None, YEAR), [], ["Budget", 60, None, None], ["Left", 20, None, None]]),
    ],
)
def test_workings_under_a_table_are_left_out(rows, tail):
    assert contents(from_range([HEADER, *rows, *tail])) == rows


def test_ordinary_rows_added_under_a_total_are_data():
    rows = [HEADER, *SHOPS[:15], summary("Total", SHOPS[:15]), *SHOPS[15:]]
    assert contents(from_range(rows)) == SHOPS


@pytest.mark.parametrize("year", ["", " 2026"])
def test_quarters_among_months_are_left_out(year):
    months, rows = [[row[0] + year, *row[1:]] for row in YEAR], [HEADER]
    for quarter in range(4):
        group = months[3 * quarter : 3 * quarter + 3]
        rows += [*group, summary(f"Q{quarter + 1}{year}", group)]
    assert [row[1:] for row in contents(from_range(rows))] == [row[1:] for row in YEAR]


@pytest.mark.parametrize("is_above", [False, True])
def test_subtotals_named_by_their_region_are_left_out_between_gaps(is_above):
    rows = [HEADER]
    for name, start in ("North", 0), ("South", 6), ("East", 12):
        group = SHOPS[start : start + 6]
        rows += [summary(name, group), *group] if is_above else [*group, summary(name, group)]
        rows += [[]]
    assert contents(from_range(rows)) == SHOPS


@pytest.mark.parametrize("label", ["10-yr avg", "CAGR", "% change"])
def test_a_statistic_that_closes_a_column_of_years_is_left_out(label):
    years = [[2001 + number, *row[1:]] for number, row in enumerate(ROWS)]
    assert contents(from_range([HEADER, *years, [label, 44.4, 5.5, 88]])) == years


def test_the_total_of_a_block_at_the_side_costs_no_row():
    side = [["Item", "Rate"], ["a", 1.25], ["b", 2.5], ["c", 4.75], ["Total", 8.5]]
    rows = zip_longest([HEADER, *SHOPS], side, fillvalue=[])
    table = contents(from_range([[*row, None, *beside] for row, beside in rows]))
    assert [row[:4] for row in table] == SHOPS
    assert [row[5] for row in table[:4]] == [1.25, 2.5, 4.75, None]


@pytest.mark.parametrize("label", ["Total", "Kokku {}", None])
def test_totals_of_long_groups(label):
    rows = records(24_000)
    groups = [rows[:9_000], rows[9_000:16_000], rows[16_000:]]
    dataset = from_range(
        [HEADER, *with_subtotals(label, groups), summary(label and label[:5], rows)]
    )
    assert cells_of(dataset.findings, "totals") == ["A9002:D9002", "A16003:D16003", "A24004:D24005"]


@pytest.mark.parametrize("at_top", [False, True])
def test_a_total_in_a_long_frame(at_top):
    numbers = np.random.RandomState(0).normal(size=(2, 50_000))
    parts = [numbers, numbers.sum(axis=1, keepdims=True)]
    x, y = np.hstack(parts[::-1] if at_top else parts)
    dataset = read_frame({"x": x, "y": y}, ReadOptions())
    assert np.array_equal(dataset.column("x").values, numbers[0])


def test_a_group_may_start_with_two_rows_that_are_alike():
    groups = [ROWS[:5], [ROWS[5], *ROWS[5:12]], ROWS[12:]]
    dataset = from_range([HEADER, *with_subtotals(None, groups)])
    assert contents(dataset) == [row for group in groups for row in group]


@pytest.mark.parametrize("prices", [(19.99, 23.99), (500, 1500)])
def test_no_order_is_dropped_because_its_quantity_adds_up(prices):
    random = np.random.RandomState(0)
    for _ in range(150):
        quantities = random.choice([1, 2, 3, 5, 8, 10, 20], random.randint(6, 40)).tolist()
        rows = [[n, *(round(n * price, 2) for price in prices)] for n in quantities]
        assert contents(from_range([["Quantity", "Net", "Gross"], *rows])) == rows


def test_two_groups_of_percentages_are_not_each_others_total():
    rows = [[12.5 + n, 12.5 - n / 4] for n in (-7, -5, -3, -1, 1, 3, 5, 7)]
    rows += [[61.37, 45.19], [38.63, 54.81]]
    assert contents(from_range([["Then", "Now"], *rows])) == rows


def test_a_row_with_blanks_in_its_other_columns_is_data():
    rows = [
        [store, None, None, None, "Yes"] if n % 3 else [store, *rest, "No"]
        for n, (store, *rest) in enumerate(ROWS)
    ]
    assert contents(from_range([[*HEADER, "Left"], *rows])) == rows


def test_a_row_with_a_usual_key_is_data_whatever_it_adds_up_to():
    rows = [*ROWS, summary("North", ROWS)]
    dataset = from_range([HEADER, *rows])
    assert (contents(dataset), cells_of(dataset.findings, "possible_total")) == (rows, ["A20:D20"])


def test_a_bare_last_row_that_sums_every_amount_is_a_total():
    rows = [row[1:] for row in ROWS]
    assert contents(from_range([HEADER[1:], *rows, summary("", ROWS)[1:]])) == rows


def test_a_label_among_years_is_a_summary_even_if_it_does_not_add_up():
    rows = [[2000 + n, *row[1:]] for n, row in enumerate(ROWS)]
    assert contents(from_range([["Year", *HEADER[1:]], *rows, ["Average", 50, 5, 99]])) == rows


def test_an_export_ends_in_totals_of_rows_that_it_does_not_list():
    rows = [[f"/page{n}", *row[1:]] for n, row in enumerate(ROWS)]
    assert contents(from_range([HEADER, *rows, [None, 1500, 5.2, 2600]])) == rows
    rows = [["Live", *row] for row in ROWS]
    totals = [["Total: Account", None, 1500, 5.2, 2600], ["Total: Video", None, 0, 0, 0]]
    assert contents(from_range([["State", *HEADER], *rows, *totals])) == rows


@pytest.mark.parametrize("start", [[], [[]]])
def test_scratch_figures_are_left_out(start):
    scratch = [*start, [None, "so far", 420, None], [None, 25_307, 430, None]]
    assert contents(from_range([HEADER, *ROWS, *scratch])) == ROWS


@pytest.mark.parametrize(("size", "severity"), [(6, "note"), (3, "warning")])
def test_more_than_a_few_summaries_are_a_warning_and_all_are_counted(size, severity):
    groups = [ROWS[at : at + size] for at in range(0, 18, size)]
    dataset = from_range([HEADER, *with_subtotals("Subtotal", groups)])
    assert (dataset.findings[0].severity, dataset.rows_read) == (severity, 18 + len(groups))


def test_a_last_row_that_repeats_the_rows_above_is_not_their_average():
    rows = [[size, share / 7] for size in range(1, 6) for share in (0, 0, 0, 1, 3, 3, 3, 3)]
    rows += [[None, 3 / 7]] * 2
    assert contents(from_range([["Size", "Share"], *rows])) == rows


@pytest.mark.parametrize("total", [[], [summary("Total", SHOPS)]])
def test_a_plan_after_a_gap_keeps_a_last_row_that_is_the_sum_of_the_others(total):
    plan = [[f"New {spend}", spend, 5.0, None] for spend in (10, 20, 30, 60, 120, 240)]
    assert contents(from_range([HEADER, *SHOPS, *total, [], *plan])) == SHOPS + plan
