import datetime as dt
import math

import numpy as np
import pytest
import statsmodels.api as sm
from openpyxl import load_workbook
from sklearn.linear_model import Lasso, Ridge

from excel_addin import functions as f
from excel_addin.cells import Block, ExcelError
from excel_addin.examples import example_arguments, named_cells
from regcore.results.catalogue import TABLE_KEYS
from tests.excel_addin.tables import (
    COM_NA,
    column,
    com_error,
    csv_rows,
    least_squares,
    matrix,
    sales,
)
from tests.shared import DATA, needs_shared, shared_json

NA, NUM, VALUE = ExcelError.NA, ExcelError.NUM, ExcelError.VALUE
NEW = [[50.0, 20.0, "South"], [30.0, 60.0, "North"]]


def oracle(body):
    return sm.OLS(column(body, 3), matrix(body)).fit()


def estimates(rows):
    return column(rows[1:], 1)


def test_the_stored_signatures():
    assert [function.syntax for function in f.FUNCTIONS.values()] == [
        *(
            f"LINREG_{name}(data, [model], [options])"
            for name in ("COEF", "TABLE", "SUMMARY", "RESID", "CHECK", "EXPLAIN")
        ),
        "LINREG_SHOW(table, data, [model], [options])",
        "LINREG_STAT(stat, data, [model], [options])",
        "LINREG_PREDICT(new_data, data, [model], [options])",
        "LINREG_FORECAST(data, periods, [model], [options])",
        "RIDGE_COEF(data, [model], [penalty], [options])",
        "RIDGE_PREDICT(new_data, data, [model], [penalty], [options])",
        "LASSO_COEF(data, [model], [penalty], [options])",
        "LASSO_PREDICT(new_data, data, [model], [penalty], [options])",
    ]


@needs_shared
def test_advertising_gives_the_figures_of_r_with_no_model_text():
    fits = shared_json("datasets/r_fits.json")
    expected = next(fit for fit in fits if fit["formula"] == "sales~TV+radio+newspaper")
    data = csv_rows(DATA / "datasets/advertising.csv")
    header, *rows = f.LINREG_COEF(data)
    assert header == ["Term", "Effect on sales"]
    assert dict(rows) == pytest.approx(expected["coef"], rel=1e-10)
    assert f.LINREG_STAT("r_squared", data) == [[pytest.approx(expected["r_squared"], rel=1e-10)]]


@needs_shared
@pytest.mark.parametrize("name", list(shared_json("nist/certified.json")))
def test_nist_to_13_digits(name):
    certified, data = shared_json("nist/certified.json")[name], csv_rows(DATA / f"nist/{name}.csv")
    model = "y" if name == "Longley" else f"y = poly(x, {certified['degree']})"
    options = f"labels=no; intercept={certified['intercept']}"
    table = f.LINREG_TABLE(data, model, options)
    found = column(f.LINREG_COEF(data, model, options)) + column(table, 1)
    for value, text in zip(found, certified["coef"] + certified["se"], strict=True):
        assert abs(value - float(text)) <= 1e-13 * (abs(float(text)) or 1)


def value2(sheet):
    """A sheet as the VBA passes it."""
    cells = list(sheet.values)
    dates = tuple((0, r, r) for r, row in enumerate(cells) if isinstance(row[0], dt.datetime))

    def plain(cell):
        if isinstance(cell.value, dt.datetime):
            return float((cell.value - dt.datetime(1899, 12, 30)).days)
        if cell.data_type == "e":
            return COM_NA
        return float(cell.value) if type(cell.value) is int else cell.value

    return Block([[plain(cell) for cell in row] for row in sheet.rows], sheet.title, dates=dates)


@needs_shared
@pytest.mark.parametrize("values_only", [False, True])
def test_the_messy_campaigns_workbook(values_only):
    expected = shared_json("workbooks/campaigns.json")
    book = load_workbook(DATA / "workbooks/campaigns.xlsx", data_only=True)
    data, plan = (value2(book[name]) for name in ("Data", "Plan"))
    if values_only:
        data, plan = data.rows, plan.rows
    model = expected["model"]
    header, *rows = f.LINREG_TABLE(data, model)
    assert header[1] == "Effect on Sales (139 of 145 rows)"
    by_term = {row[0]: [row[1], row[5], row[6]] for row in rows}
    for term in expected["coefficients"]:
        wanted = [term["estimate"], term["low"], term["high"]]
        assert by_term[term["term"]] == pytest.approx(wanted, rel=1e-9)
    forecast = f.LINREG_PREDICT(plan, data, model, "interval=prediction")[1:]
    wanted = [[row["prediction"], row["low"], row["high"]] for row in expected["forecast"]]
    np.testing.assert_allclose(forecast, wanted, rtol=1e-9)
    named = ", ".join(column(f.LINREG_CHECK(data, model), 2))
    assert [cell for cell in expected["problem_cells"] if cell not in named] == []
    residuals = f.LINREG_RESID(data, model)
    assert len(residuals) == 149
    assert residuals[2][0] == ""
    assert residuals[4][:2] == [5.0, 78350.0]
    assert residuals[148][1] is NA


@pytest.mark.parametrize("name", f.FUNCTIONS)
def test_every_example_is_a_rectangle_of_plain_cells(name):
    rows = getattr(f, name)(*example_arguments(f.FUNCTIONS[name], named_cells()))
    assert len({len(row) for row in rows}) == 1
    assert not isinstance(rows[0][0], ExcelError)
    for cell in (cell for row in rows for cell in row):
        assert type(cell) in (str, ExcelError) or (type(cell) is float and math.isfinite(cell))


@pytest.mark.parametrize("labels", ["yes", "no"])
@pytest.mark.parametrize("key", TABLE_KEYS)
def test_show_has_every_table(key, labels):
    data = [*sales(), [40.0, 40.0, "North", None]]
    options = "method=ridge" if key == "path" else "spend=TV; margin=0.6; grid=TV"
    model = None
    if key == "backtest":
        options, model = "time=rows", "TV = Radio"
    if key in ("contributions", "budget", "response", "split"):
        options = "method=marketing; spend=TV"
    if key == "relativities":
        options, model = "method=poisson", "TV = Radio"
    if key in ("cutoffs", "confusion", "scorecard"):
        options, model = "method=logistic", "(TV > 50) = Radio"
    rows = f.LINREG_SHOW(key.upper(), data, model, f"{options}; labels={labels}")
    assert len({len(row) for row in rows}) == 1
    assert not isinstance(rows[0][0], ExcelError)
    assert ("(" in str(rows[0])) or labels == "no"


def test_show_states_the_values_at_which_a_grid_holds_the_other_drivers():
    rows = f.LINREG_SHOW("grid", sales(), None, "grid=TV")
    assert "Radio at" in rows[1][-1]


def test_table_summary_and_stat_agree_with_statsmodels():
    data = sales()
    fit = oracle(data[1:])
    numbers = np.array([row[:6] for row in f.LINREG_TABLE(data, options="labels=no")])
    wanted = np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()])
    np.testing.assert_allclose(numbers, wanted, rtol=1e-9)
    summary = {row[0]: row for row in f.LINREG_SUMMARY(data)}
    assert summary["R²"][1] == pytest.approx(fit.rsquared)
    assert summary["Residual"][1:3] == pytest.approx([fit.df_resid, fit.ssr])
    assert summary["Region: South"][1] == pytest.approx(fit.params[3])
    assert f.LINREG_STAT(" P_Value( radio ) ", data) == [[pytest.approx(fit.pvalues[2])]]
    assert f.LINREG_STAT("estimate(Region:South)", data) == [[pytest.approx(fit.params[3])]]
    assert f.LINREG_STAT("model", data) == [["Sales = TV + Radio + Region"]]


@pytest.mark.parametrize(
    ("stat", "error"), [("penalty", NA), ("vif(Intercept)", NA), ("r2", VALUE), ("low(x)", VALUE)]
)
def test_stat_fails_in_one_cell(stat, error):
    assert f.LINREG_STAT(stat, sales()) == [[error]]


@pytest.mark.parametrize("gap", [None, COM_NA, com_error(2045), com_error(2099), NA, "#DIV/0!"])
def test_a_blank_or_an_error_never_counts_as_a_number(gap):
    data = sales()
    data[3][0] = gap
    rows = f.LINREG_COEF(data)
    assert rows[0][1] == "Effect on Sales (39 of 40 rows)"
    assert estimates(rows) == pytest.approx(least_squares(data[1:3] + data[4:]))


def test_whole_numbers_are_numbers():
    rows = f.LINREG_COEF([["Year", "y"], [2042, 1], [2043, 3], [2045, 7]], options="labels=no")
    assert column(rows) == pytest.approx([-4083, 2])


def test_residuals_line_up_with_the_data():
    data = sales()
    data[2][1] = None
    rows = f.LINREG_RESID([["Title", None, None, None], [None] * 4, *data, [None] * 4])
    assert len(rows) == len(data) + 3
    assert rows[0] == rows[1] == [""] * len(rows[2])
    assert rows[2][0] == "Row (Sales, 39 of 40 rows)"
    assert set(rows[4]) == set(rows[-1]) == {NA}
    assert column([rows[3], *rows[5:-1]], 3) == pytest.approx(oracle([data[1], *data[3:]]).resid)
    assert len(f.LINREG_RESID(data, None, "labels=no")) == len(f.LINREG_RESID(data[1:])) == 40


@pytest.mark.parametrize(("interval", "of_case"), [("prediction", True), ("mean", False)])
def test_predictions_by_header_and_by_position(interval, of_case):
    data = sales()
    predicted = oracle(data[1:]).get_prediction(matrix(NEW))
    wanted = np.column_stack([predicted.predicted_mean, predicted.conf_int(of_case, alpha=0.1)])
    options = f"interval={interval}; level=90%"
    np.testing.assert_allclose(f.LINREG_PREDICT(NEW, data, None, options), wanted)
    shuffled = [["region", "Other", "Radio", "TV"], *([r[2], 1.0, r[1], r[0]] for r in NEW)]
    header, *rows = f.LINREG_PREDICT(shuffled, data, None, options)
    assert header[0] == "Predicted Sales"
    assert header[1].startswith("Low (90% for")
    np.testing.assert_allclose(rows, wanted)


def test_a_row_that_cannot_be_predicted_spares_the_others():
    new = [[None, 1.0, "North"], NEW[0], [1.0, 1.0, "Mars"], [COM_NA, 1.0, "North"]]
    wanted = pytest.approx(matrix(NEW)[0] @ least_squares(sales()[1:]))
    assert f.LINREG_PREDICT(new, sales()) == [[NA], [wanted], [NA], [NA]]
    assert "Mars" in f.LINREG_PREDICT(new, sales(), None, "notes=yes")[2][1]


def test_headers_under_a_title_are_found_and_the_rows_line_up():
    new = [["Plan", None, None], [None] * 3, ["Radio", "TV", "Region"], [20.0, 50.0, "South"]]
    wanted = pytest.approx(matrix(NEW)[0] @ least_squares(sales()[1:]))
    assert f.LINREG_PREDICT(new, sales()) == [[""], [""], ["Predicted Sales"], [wanted]]


@pytest.mark.parametrize(
    "new",
    [
        [["Radio spend", "TV spend", "Area"], *NEW],
        [["Plan", None, None], ["Radio", "TV spend", "Region"], *NEW],
        [["Radio", "TV spend", "Region"], *NEW],
        Block(NEW, "Plan", top=2, table_headers=("Radio spend", "TV spend", "Area")),
    ],
)
def test_unknown_headers_are_not_taken_by_position(new):
    ((error, reason),) = f.LINREG_PREDICT(new, sales())
    assert error is VALUE
    assert "TV" in reason


def test_a_range_of_two_tables_never_passes_for_one():
    data = sales()
    both = [*data, [None] * 4, ["Web", "Print", "Area", "Units"], *sales(seed=2)[1:]]
    assert "more than one table" in f.LINREG_COEF(both)[0][1]
    header, *rows = f.LINREG_COEF(both, "Sales")
    assert header[1] == "Effect on Sales (only A1:D41)"
    assert column(rows, 1) == pytest.approx(least_squares(data[1:]))


def test_a_yes_no_outcome_is_labelled_with_its_scale():
    data = [[x, ["No", "Yes"][won]] for x in (0.0, 1.0) for won in (0, 1, int(x), int(x))]
    data, options = [["x", "Won"], *data], "method=logistic"
    header, _, slope = f.LINREG_COEF(data, "Won", options)
    assert (header[1], slope[1]) == ("Effect on log-odds of Won: Yes", pytest.approx(math.log(9)))
    rows = f.LINREG_PREDICT([["x"], [1.0]], data, "Won", options)
    assert rows == [["Probability of Won: Yes"], [pytest.approx(0.75)]]


def test_a_category_spelt_like_a_column_letter_is_not_a_header():
    data = [["A", 1.0], ["B", 5.0], ["A", 3.0], ["B", 7.0], ["A", 2.0], ["B", 6.0]]
    assert column(f.LINREG_PREDICT([["A"], ["B"]], data)) == pytest.approx([2, 6])


def test_ridge_and_lasso_agree_with_scikit_learn():
    data, options = sales(), "standardize=no; labels=no"
    x, y = matrix(data[1:])[:, 1:], column(data[1:], 3)
    for coef, predict, peer in [
        (f.RIDGE_COEF, f.RIDGE_PREDICT, Ridge(0.8).fit(x, y)),
        (f.LASSO_COEF, f.LASSO_PREDICT, Lasso(0.8, tol=1e-12).fit(x, y)),
    ]:
        assert column(coef(data, None, 0.8, options)) == pytest.approx(
            [peer.intercept_, *peer.coef_]
        )
        wanted = peer.predict(matrix(NEW)[:, 1:])
        assert column(predict(NEW, data, None, 0.8, options)) == pytest.approx(wanted)
    assert estimates(f.RIDGE_COEF(data, penalty=0.0)) == pytest.approx(least_squares(data[1:]))


@pytest.mark.parametrize("has_headers", [True, False])
def test_known_y_and_known_x_read_as_in_linest(has_headers):
    data = sales()[not has_headers :]
    y, x = [row[3:] for row in data], [row[:3] for row in data]
    wanted = least_squares(sales()[1:])
    assert estimates(f.LINREG_COEF(y, x)) == pytest.approx(wanted)
    assert column(f.LINREG_PREDICT(NEW, y, x)) == pytest.approx(matrix(NEW) @ wanted)
    assert len(f.LINREG_RESID(y, x)) == len(data)


def test_one_driver_and_one_new_value_read_as_in_forecast():
    y, x = [[2.0], [3.0], [9.0], [1.0], [8.0]], [[2024.0], [2.0], [11.0], [7.0], [5.0]]
    wanted = np.polyval(np.polyfit(column(x), column(y), 1), 30)
    assert f.LINREG_PREDICT(30.0, y, x) == [[pytest.approx(wanted)]]


def test_a_model_of_header_cells():
    data = sales()
    data[0][0] = "TV + web (net)"
    for cells in ([["Sales", "TV + web (net)", None, "Radio", "Region"]], None):
        cells = cells or [["Sales"], ["TV + web (net)"], ["Radio"], ["Region"]]
        assert estimates(f.LINREG_COEF(data, cells)) == pytest.approx(least_squares(data[1:]))
    own_cell = Block([["TV + web (net)"]], "Sheet")
    assert f.LINREG_COEF(Block(data, "Sheet"), own_cell)[0][1] == "Effect on TV + web (net)"


@pytest.mark.parametrize(
    "options",
    [
        [["Intercept", False], [None, None], ["labels", 0.0], ["weights", None]],
        [["intercept=no"], ["labels=no"]],
        [["intercept=no", "labels=no"]],
    ],
)
def test_options_from_cells(options):
    data = sales()
    wanted = np.linalg.lstsq(matrix(data[1:])[:, 1:3], column(data[1:], 3))[0]
    assert column(f.LINREG_COEF(data, "Sales = TV + Radio", options)) == pytest.approx(wanted)


def test_a_redundant_column_has_no_number():
    data = [[*row[:2], row[0] + row[1], row[3]] for row in sales()[1:]]
    assert f.LINREG_COEF([["a", "b", "Both", "y"], *data])[4] == ["Both", NA]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((sales(), "Sales = Radoi"), VALUE, 'did you mean "Radio"'),
        ((sales(), "Region"), VALUE, "is text"),
        ((sales(), COM_NA), VALUE, "holds #N/A"),
        ((sales(), 3.0), VALUE, "needs text"),
        ((sales(), sales()), VALUE, "block of cells"),
        ((sales(), None, False), VALUE, "intercept=no"),
        ((sales(), None, [["level", COM_NA]]), VALUE, "holds #N/A"),
        ((sales(), None, "labels=maybe"), VALUE, "yes or no"),
        ((sales(), None, "labels=no; labels=yes"), VALUE, "twice"),
        ((sales(), None, "interval=mean"), VALUE, "PREDICT functions only"),
        ((sales(), None, "colour=red"), VALUE, "no option"),
        ((sales()[:2], "Sales = TV"), NUM, "Too few rows"),
        ((5.0,), VALUE, "single value"),
        ((None,), VALUE, "single value"),
        (([],), VALUE, "single value"),
        ((com_error(2023),), VALUE, "#REF!"),
        (([[None] * 3] * 3,), VALUE, "no table"),
        (([1.0, 2.0, 4.0], [1.0, 2.0, 3.0]), VALUE, "TRANSPOSE"),
        (([[1.0], [2.0], [4.0]], [[1.0], [2.0]]), VALUE, "same rows"),
        (([[None], [None]], [[1.0], [2.0]]), VALUE, "empty"),
        ((Block([[None]], areas=2),), VALUE, "several pieces"),
    ],
)
def test_bad_input_is_an_error_beside_its_reason(arguments, error, words):
    ((found, reason),) = f.LINREG_COEF(*arguments)
    assert found is error
    assert words in reason
    _, finding = f.LINREG_CHECK(*arguments)
    assert finding[1:4] == ["error", "", reason]


@pytest.mark.parametrize(
    ("penalty", "options", "words"),
    [(-1.0, "", "0 or more"), (1.0, "penalty=2", "twice"), (None, "method=ols", "always fits")],
)
def test_a_bad_penalty(penalty, options, words):
    ((error, reason),) = f.RIDGE_COEF(sales(), None, penalty, options)
    assert error is VALUE
    assert words in reason


def test_a_misspelt_layout_option_is_recognised():
    [[_, reason]] = f.LINREG_COEF(sales(), None, "lables=no")
    assert 'did you mean "labels"' in reason


def test_headers_count_the_totals_that_were_left_out():
    rows = [["Shop", "x", "y"], *([f"S{n % 3}", 10 + n * n, 7.5 * n] for n in range(8))]
    header = f.LINREG_COEF([*rows, ["Total", 220, 210]], "y = x")[0]
    assert header == ["Term", "Effect on y (8 of 9 rows)"]


def test_a_range_that_runs_across_is_turned():
    rows = [["Year", *range(2020, 2026)], ["x", 1, 4, 2, 8, 5, 7], ["y", 5, 11, 7, 19, 13, 17]]
    assert [row[1] for row in f.LINREG_COEF(rows, "y = x")[1:]] == pytest.approx([3, 2])
    assert len(f.LINREG_RESID(rows, "y = x")) == 7
