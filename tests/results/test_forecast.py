import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from tests.oracles import FORMULA, MODEL, sales
from tests.shared import DATA, needs_shared, shared_json

ROWS = sales().dropna()
NEW = pd.DataFrame(
    {"region": ["South", "East"], "b": [2.0, 4.0], "a": [9.0, 11.0], "w": [1.0, 4.0]}
)
COLUMNS = {
    "prediction": "mean",
    "mean_low": "mean_ci_lower",
    "mean_high": "mean_ci_upper",
    "low": "obs_ci_lower",
    "high": "obs_ci_upper",
}


def assert_same(forecast, expected):
    for ours, theirs in COLUMNS.items():
        assert forecast[ours] == pytest.approx(expected[theirs].to_numpy(), rel=1e-9)


def test_intervals_for_the_mean_and_for_a_new_case():
    expected = smf.ols(FORMULA, ROWS).fit().get_prediction(NEW).summary_frame(0.2)
    assert_same(regcore.fit(sales(), MODEL, level=0.8).predict(NEW), expected)


def test_a_new_case_has_its_own_weight_or_else_the_average():
    analysis, oracle = (
        regcore.fit(sales(), MODEL, weights="w"),
        smf.wls(FORMULA, ROWS, weights=ROWS.w).fit(),
    )
    assert_same(analysis.predict(NEW), oracle.get_prediction(NEW, weights=NEW.w).summary_frame())
    average = oracle.get_prediction(NEW, weights=ROWS.w.mean()).summary_frame()
    assert_same(analysis.predict(NEW.drop(columns="w")), average)


@pytest.mark.parametrize(
    ("ours", "theirs", "undo"),
    [("ln", "log", np.exp), ("log10", "log10", lambda v: 10**v), ("sqrt", "sqrt", np.square)],
)
def test_predictions_come_back_in_the_outcomes_units(ours, theirs, undo):
    forecast = regcore.fit(ROWS, f"{ours}(y) = a + region").predict(NEW)
    oracle = smf.ols(f"np.{theirs}(y) ~ a + region", ROWS).fit()
    expected = undo(oracle.get_prediction(NEW).summary_frame())
    for key in "prediction", "low", "high":
        assert forecast[key] == pytest.approx(expected[COLUMNS[key]].to_numpy(), rel=1e-9)
    median = expected["mean"].to_numpy()
    mean = median + oracle.scale if ours == "sqrt" else median * undo(oracle.resid).mean()
    assert forecast["mean"] == pytest.approx(mean, rel=1e-9)
    assert "Median" in forecast["note"][0]


def test_a_row_that_cannot_be_predicted_says_why_and_spares_the_others():
    new = {"a": [9, None, 9, -1, "9"], "REGION ": ["south ", "East", "Mars", "East", "South"]}
    analysis = regcore.fit(ROWS, "y = ln(a) + region")
    forecast, expected = (
        analysis.predict(new),
        smf.ols("y ~ np.log(a) + region", ROWS).fit().predict(NEW)[0],
    )
    assert forecast["prediction"] == pytest.approx(
        [expected, np.nan, np.nan, np.nan, expected], nan_ok=True
    )
    for note, words in zip(forecast["note"][1:4], ["blank", '"Mars"', "undefined"], strict=True):
        assert words in note
    total = analysis.predict_total(new)
    assert np.isnan(total["prediction"][0])
    assert "rows 3, 4 and 5" in total["note"][0]


def test_a_row_that_breaks_a_dependency_is_not_predicted():
    analysis = regcore.fit(ROWS.assign(total=ROWS.a + ROWS.b), "y = a + b + total")
    forecast = analysis.predict(NEW.assign(total=[11.0, 99.0]))
    expected = smf.ols("y ~ a + b", ROWS).fit().predict(NEW)[0]
    assert forecast["prediction"] == pytest.approx([expected, np.nan], nan_ok=True)


def test_extrapolation_is_noted_in_one_driver_and_in_their_combination():
    random = np.random.default_rng(0)
    a = random.uniform(0, 10, 100)
    data = {"a": a, "b": a + random.normal(0, 0.5, 100), "y": a + random.normal(size=100)}
    notes = regcore.fit(data).predict({"a": [5, 15, 2], "b": [5, 5, 8]})["note"]
    assert notes[0] == ""
    assert notes[1].startswith("a is outside")
    assert notes[2].startswith("This combination")


def test_predictions_stay_exact_far_from_zero():
    years = np.arange(1990.0, 2026)
    analysis = regcore.fit({"x": years, "y": (years - 2000) ** 4 + years}, "y = poly(x, 4)")
    assert analysis.predict({"x": [2030]})["prediction"][0] == pytest.approx(30**4 + 2030, 1e-12)


def test_penalised_intervals_come_from_cross_validation_and_say_so():
    analysis = regcore.fit(sales(), MODEL, method="lasso")
    forecast, error = analysis.predict(NEW), analysis.table("fit")["cv_rmse"][0]
    assert forecast["high"] - forecast["prediction"] == pytest.approx([1.980626 * error] * 2)
    assert "Approximate" in forecast["note"][0]


@needs_shared
def test_next_months_forecast_and_its_total():
    right, path = shared_json("workbooks/campaigns.json"), DATA / "workbooks" / "campaigns.xlsx"
    analysis = regcore.fit(path, right["model"])
    forecast, total = (
        analysis.predict(path, sheet="Plan"),
        analysis.predict_total(path, sheet="Plan"),
    )
    for key in ("prediction", "low", "high"):
        assert forecast[key] == pytest.approx([row[key] for row in right["forecast"]], rel=1e-10)
        assert total[key][0] == pytest.approx(right["forecast_total"][key], rel=1e-10)


@pytest.mark.parametrize(
    ("model", "method", "outcome"),
    [
        ("ln(y) = x", "ols", lambda x, random: np.exp(x + random.normal(0, 0.6, len(x)))),
        ("sqrt(y) = x", "ols", lambda x, random: (6 + x + random.normal(size=len(x))) ** 2),
        ("y = x", "logistic", lambda x, random: 1.0 * (random.logistic(size=len(x)) < x)),
    ],
)
def test_totals_on_curved_scales_are_unbiased_and_covered(model, method, outcome):
    random, covered, ratios = np.random.default_rng(1), [], []
    for _ in range(300):
        x = random.normal(size=260)
        y = outcome(x, random)
        analysis = regcore.fit({"x": x[:200], "y": y[:200]}, model, method=method)
        [total] = analysis.predict_total({"x": x[200:]}).records()
        covered.append(total["low"] <= y[200:].sum() <= total["high"])
        ratios.append(y[200:].sum() / total["prediction"])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)
    assert np.mean(ratios) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("gap", [None, "#DIV/0!", "12o0"])
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_the_total_is_for_the_plan_and_not_for_gaps_in_the_past(gap, step):
    rows = ROWS.reset_index(drop=True).astype({"y": object})
    rows.loc[114:, "y"], rows.loc[5, "y"] = None, gap
    expected = smf.ols("y ~ a + b", ROWS[:114].drop(ROWS.index[5])).fit().predict(ROWS[114:]).sum()
    total = regcore.fit(rows[::step], "y = a + b").table("forecast_total")
    assert total["prediction"][0] == pytest.approx(expected)


def test_a_planned_row_that_lacks_a_driver_leaves_no_total():
    rows = ROWS.reset_index(drop=True)
    rows.loc[114:, "y"] = rows.loc[115, "a"] = np.nan
    analysis = regcore.fit(rows, "y = a + b")
    assert list(np.isnan(analysis.table("forecast")["prediction"])) == [False, True, False]
    assert np.isnan(analysis.table("forecast_total")["prediction"][0])


def test_the_grid_holds_the_other_drivers_at_stated_values():
    grid = regcore.fit(ROWS, MODEL, grid=["region", "b"]).table("grid")
    middle = np.sort(ROWS.a)[len(ROWS) // 2]
    assert list(dict.fromkeys(grid["region"])) == ["East", "North", "South"]
    assert sorted(set(grid["b"])) == [1.5, 2, 2.5, 3, 3.5, 4, 4.5]
    assert f"a at {middle:.15g}" in grid["held"][0]
    oracle = smf.ols(FORMULA, ROWS).fit()
    assert_same(grid, oracle.get_prediction(grid.to_pandas().assign(a=middle)).summary_frame())


@pytest.mark.parametrize(("blank", "is_gap"), [(4, True), (9, False)])
def test_a_total_of_past_gaps_does_not_pass_for_a_plan(blank, is_gap):
    y = [None if x == blank else 2.0 * x + x % 2 for x in range(10)]
    [total] = regcore.fit({"x": range(10), "y": y}).table("forecast_total").records()
    assert ("not a plan" in (total["note"] or "")) == is_gap


def test_every_block_of_a_plan_is_forecast_and_a_table_beside_it_is_named(tmp_path):
    analysis = regcore.fit({"x": [1, 2, 4, 7], "z": [3, 1, 8, 2], "y": [5, 5, 16, 16]})
    (tmp_path / "a.csv").write_text("x,z\n1,5\n2,7\n\nBudget 2027\nx,z\n4,1\n5,3\n9,2\n")
    assert analysis.predict(tmp_path / "a.csv")["prediction"] == pytest.approx([7, 11, 9, 13, 20])
    (tmp_path / "b.csv").write_text("x,z,,x,z\n1,5,,4,1\n2,7,,5,3\n6,1,,9,2\n")
    assert "D1:E4" in analysis.predict_total(tmp_path / "b.csv")["note"][0]


@pytest.mark.parametrize(
    ("fitted", "new", "expected"),
    [
        (["45:00", "30:00", "1:30:00", "1:00:00"], ["50:00", "1:15:00"], [50, 75]),
        (["45:00", "30:00", "50:00", "20:00"], ["40:00", "1:15:00"], [40, np.nan]),
        (["7:00", "9:00", "0:00:00", "8:00"], ["8:30"], [510]),
        ([7, 9, 5.5, 8], ["8:30"], [np.nan]),
    ],
)
def test_new_times_are_on_the_fitted_clock(fitted, new, expected):
    y = {"45:00": 45, "30:00": 30, "50:00": 50, "20:00": 20, "1:30:00": 90, "1:00:00": 60}
    y |= {"7:00": 420, "9:00": 540, "8:00": 480, "0:00:00": 0}
    analysis = regcore.fit({"x": fitted, "y": [y.get(x, x) for x in fitted]}, "y = x")
    assert analysis.predict({"x": new})["prediction"] == pytest.approx(expected, nan_ok=True)


def test_a_period_code_as_text_is_forecast():
    analysis = regcore.fit({"Monat": ["01.2024", "01.2025", "01.2026"], "y": [0, 366, 731]})
    assert analysis.predict({"Monat": ["01.2027"]})["prediction"] == pytest.approx([1096])


def test_every_row_of_a_plan_is_forecast_or_named():
    analysis = regcore.fit({"x": [1, 2, 4, 5, 7, 8], "y": [2, 4, 8, 10, 14, 16.0]})
    plan = {"Shop": [*"abcabcabc", "Total"], "x": [1, 1, 2, 1, 1, 2, 9, 12, 3, 32]}
    total = analysis.predict_total(plan)
    assert (len(analysis.predict(plan)), total["prediction"][0]) == (9, pytest.approx(64))
    assert "no forecast for row 11" in total["note"][0]


def test_planned_rows_with_no_drivers_are_named():
    data = {"Week": range(8), "x": [1, 2, 4, 5, 7, 8, None, 3], "y": [2, 4, 8, 10, 14, *[None] * 3]}
    total = regcore.fit(data, "y = x").table("forecast_total")
    assert total["prediction"][0] == pytest.approx(22)
    assert "no forecast for row 8 (most drivers are blank)" in total["note"][0]
