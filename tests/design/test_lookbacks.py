"""`lag`, `change`, `growth` and `trend()`, in fits and in forecasts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.tsa.ar_model import AutoReg

import regcore
from excel_addin.functions import LINREG_COEF
from tests.panels import assert_same_fit, data, earlier, panel

MESSY = panel(gaps=0.12, shuffled=True)
HELPED = MESSY.assign(
    TV1=earlier(MESSY, "TV"), TV2=earlier(MESSY, "TV", 2), Sales1=earlier(MESSY, "Sales")
)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("Sales = TV + lag(TV) + lag(TV, 2)", "Sales ~ TV + TV1 + TV2"),
        ("Sales = change(TV) + growth(TV, 2)", "Sales ~ I(TV - TV1) + I(TV / TV2 - 1)"),
        ("Sales = lag(change(ln(TV)))", "Sales ~ I(np.log(TV1 / TV2))"),
        ("Sales = lag(TV)^2 + lag(TV)*Price", "Sales ~ I(TV1**2) + TV1:Price"),
        ("Sales = lag(Sales) + trend()", "Sales ~ Sales1 + t"),
        ("growth(Sales) = change(TV)", "I(Sales / Sales1 - 1) ~ I(TV - TV1)"),
        ("change(Sales) = lag(Sales)", "I(Sales - Sales1) ~ Sales1"),
        ("Sales = lag(TV > 50)", "Sales ~ I((TV1 > 50) + 0 * TV1)"),
    ],
)
def test_they_go_by_time_within_each_series(model, formula):
    assert_same_fit(regcore.fit(data(MESSY), model), smf.ols(formula, HELPED).fit())


def test_a_row_that_lacks_another_driver_still_gives_its_value():
    frame = HELPED.assign(Price=HELPED.Price.mask(HELPED.t % 5 == 0))
    oracle = smf.ols("Sales ~ TV1 + Price", frame).fit()
    assert_same_fit(regcore.fit(data(frame), "Sales = lag(TV) + Price"), oracle)


def test_a_lag_reaches_back_past_a_filter_but_not_into_an_excluded_row():
    oracle = smf.ols("Sales ~ TV1", HELPED[HELPED.t > 12]).fit()
    assert_same_fit(regcore.fit(data(MESSY), "Sales = lag(TV)", where="Date >= 2022-01-01"), oracle)
    rest = MESSY.drop(index=[5, 9])
    oracle = smf.ols("Sales ~ TV1", rest.assign(TV1=earlier(rest, "TV"))).fit()
    assert_same_fit(regcore.fit(data(MESSY), "Sales = lag(TV)", exclude="7, 11"), oracle)


def test_a_plain_list_is_fitted_against_1_2_3():
    values = [3100.0, 4500, 4400, 5400, 7500, 8100]
    slope, intercept = np.polyfit(np.arange(1, 7), values, 1)
    for model in ("", "Sales = trend()"):
        analysis = regcore.fit({"Sales": values}, model)
        assert analysis.table("coefficients")["estimate"] == pytest.approx([intercept, slope])
    expected = pytest.approx(intercept + slope * np.array([7, 8]))
    assert analysis.predict({"Sales": [None, None]})["prediction"] == expected
    assert analysis.predict({"Month": [7, 8]})["prediction"] == expected
    assert analysis.predict({"Period number": [9]})["prediction"] == pytest.approx(
        [intercept + 9 * slope]
    )


def test_new_rows_look_back_to_the_history_and_to_each_other():
    past, plan = MESSY[MESSY.t <= 30], MESSY[MESSY.t > 30]
    analysis = regcore.fit(data(past), "Sales = TV + lag(TV) + trend()")
    forecast = analysis.predict(data(plan).drop(columns="Sales"))
    expected = (
        smf.ols("Sales ~ TV + TV1 + t", HELPED[HELPED.t <= 30])
        .fit()
        .predict(HELPED.loc[plan.index])
    )
    assert forecast["prediction"] == pytest.approx(expected.to_numpy(), nan_ok=True)
    assert all("TV (1 period earlier)" in note for note in forecast["note"][expected.isna()])
    assert list(forecast["series"]) == list(plan.Store)
    assert list(forecast["date"]) == list(plan.Date.dt.strftime("%Y-%m-%d"))


def test_a_new_store_has_no_history_of_another():
    analysis = regcore.fit(data(MESSY), "Sales = lag(TV)")
    new = {"Date": ["2023-06-01", "2023-07-01"], "Store": ["S99"] * 2, "TV": [50, 60]}
    first, second = analysis.predict(new)["prediction"]
    assert np.isnan(first)
    assert second == pytest.approx(smf.ols("Sales ~ TV1", HELPED).fit().params @ [1, 50])


def test_forecasts_of_an_earlier_outcome_follow_the_recursion():
    frame = panel(stores=1, periods=70)
    past, plan = frame[:60], frame[60:]
    analysis = regcore.fit(data(past), "Sales = lag(Sales) + lag(Sales, 3) + TV")
    oracle = AutoReg(past.Sales.to_numpy(), [1, 3], exog=past[["TV"]].to_numpy()).fit()
    forecast = analysis.predict(plan[["Date", "TV"]][::-1])
    assert forecast["prediction"][::-1] == pytest.approx(
        oracle.forecast(10, exog=plan[["TV"]].to_numpy())
    )
    own = regcore.fit(data(frame).assign(Sales=past.Sales), analysis.spec.model_text)
    assert own.table("forecast")["prediction"] == pytest.approx(forecast["prediction"][::-1])


def test_their_intervals_are_those_of_the_errors_carried_forward():
    frame = panel(stores=1, periods=60)
    analysis = regcore.fit(data(frame), "Sales = lag(Sales)")
    oracle = smf.ols("Sales ~ Before", frame.assign(Before=frame.Sales.shift())).fit()
    (a, b), last, critical = oracle.params, frame.Sales.iloc[-1], analysis.model.critical
    plan = {"Date": pd.date_range("2026-01-01", periods=2, freq="MS")}
    first, second = np.array([1, last]), np.array([1 + b, a + 2 * b * last])
    covariance = oracle.cov_params().to_numpy()
    forecast, total = analysis.predict(plan), analysis.predict_total(plan)
    variance = oracle.scale * (1 + b**2) + second @ covariance @ second
    assert forecast["high"][1] - forecast["prediction"][1] == pytest.approx(
        critical * variance**0.5
    )
    variance = oracle.scale * ((1 + b) ** 2 + 1) + (first + second) @ covariance @ (first + second)
    assert total["high"][0] - total["prediction"][0] == pytest.approx(critical * variance**0.5)


def test_a_plan_inside_each_stores_block_is_totalled_whole():
    frame = panel()
    waiting = data(frame).assign(Sales=frame.Sales.where(frame.t <= 33))
    expected = smf.ols("Sales ~ TV", waiting).fit().predict(frame[frame.t > 33]).sum()
    total = regcore.fit(waiting, "Sales = TV").table("forecast_total")
    assert total["prediction"] == pytest.approx([expected])


def test_payback_counts_what_spend_brings_later():
    analysis = regcore.fit(data(MESSY), "Sales = TV + lag(TV) + Store", "spend=TV; margin=50%")
    both = smf.ols("Sales ~ TV + TV1 + Store", HELPED).fit().t_test("TV + TV1 = 0")
    [row] = analysis.table("payback").records()
    assert [row["return"], row["low"], row["high"]] == pytest.approx(
        [*both.effect, *both.conf_int()[0]]
    )


def test_payback_counts_what_higher_sales_bring_in_their_turn():
    analysis = regcore.fit(data(MESSY), "Sales = TV + lag(Sales)", "spend=TV; margin=50%")
    oracle = smf.ols("Sales ~ TV + Sales1", HELPED).fit()
    _, direct, kept = oracle.params
    gradient = np.array([0, 1 / (1 - kept), direct / (1 - kept) ** 2])
    margin = analysis.model.critical * np.sqrt(gradient @ oracle.cov_params() @ gradient)
    [row] = analysis.table("payback").records()
    assert [row["return"], row["high"]] == pytest.approx(
        direct / (1 - kept) + np.array([0, margin])
    )


@pytest.mark.parametrize("outcome", ["change(Sales)", "(Sales / 1000)", "ln(Sales / Price)"])
def test_payback_refuses_an_outcome_that_is_not_the_money_itself(outcome):
    with pytest.raises(regcore.ModelError, match="money with money"):
        regcore.fit(data(MESSY), f"{outcome} = TV", "spend=TV; margin=50%").table("payback")
    assert regcore.fit(data(MESSY), "(Sales - Price) = TV", "spend=TV; margin=1").table("payback")


def test_a_list_with_no_header_keeps_its_first_value():
    values = [10.0, 12, 15, 14, 18, 21]
    rows = LINREG_COEF([[float(value)] for value in values], None, "labels=no")
    assert [row[0] for row in rows] == pytest.approx(np.polyfit(range(1, 7), values, 1)[::-1])
