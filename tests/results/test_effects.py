"""The effects and accuracy tables."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from sklearn import metrics

import regcore
from regcore.results.charts.catalogue import answer_charts
from regcore.wording import about
from tests.reports.tables import shop

SHOP, NEW = shop(300), shop(200, seed=1)


def effects(model, options="", frame=SHOP):
    rows = regcore.fit(frame, model, options).table("effects").rows()
    return {(term, change): np.array(numbers) for term, change, *numbers in rows}


def with_interval(oracle, combination):
    test = oracle.t_test(combination)
    return np.array([*test.effect, *test.conf_int()[0]])


def test_each_category_has_its_own_slope():
    found = effects("Sales = Price + Region + Price*Region")
    oracle = smf.ols("Sales ~ Region + Region:Price", SHOP).fit()
    for region in ("North", "South", "West"):
        expected = with_interval(oracle, f"Region[{region}]:Price = 0")
        assert found["Price", f"+1 where Region is {region}"] == pytest.approx(expected)


def test_each_category_has_its_own_elasticity():
    found = effects("ln(Sales) = Region + ln(Price)*Region")
    oracle = smf.ols(
        "np.log(Sales) ~ Region + Region:Log", SHOP.assign(Log=np.log(SHOP.Price))
    ).fit()
    expected = 100 * (1.1 ** with_interval(oracle, "Region[South]:Log = 0") - 1)
    assert found["Price", "+10% where Region is South"] == pytest.approx(expected)


def test_a_ratio_and_a_condition_are_drivers_of_their_own():
    found = effects("Sales = (Ads / Price) + (Price >= 5)")
    helped = SHOP.assign(Ratio=SHOP.Ads / SHOP.Price, High=1 * (SHOP.Price >= 5))
    oracle = smf.ols("Sales ~ Ratio + High", helped).fit()
    assert found["(Ads / Price)", "+10"] == pytest.approx(10 * with_interval(oracle, "Ratio = 0"))
    assert found["(Price >= 5)", "TRUE vs FALSE"] == pytest.approx(
        with_interval(oracle, "High = 0")
    )


def test_the_table_the_chart_and_the_sentences_say_the_same():
    analysis = regcore.fit(SHOP, "Sales = Ads + Price + Promo")
    table, chart = analysis.table("effects"), answer_charts(analysis.model)["effects"]
    assert list(chart.y.categories) == list(table["term"] + ": " + table["change"])
    assert list(chart.layers[1].centres) == list(table["effect"])
    for effect, sentence in zip(
        table["effect"], analysis.table("explanation")["sentence"], strict=False
    ):
        assert f"about {about(abs(effect))} " in sentence


def test_accuracy_is_that_of_the_predictions():
    [row] = regcore.fit(SHOP, "Sales = Ads + Price", level=0.8).table("accuracy", NEW).records()
    frame = smf.ols("Sales ~ Ads + Price", SHOP).fit().get_prediction(NEW).summary_frame(alpha=0.2)
    assert row == pytest.approx(
        {
            "rows": 200,
            "rmse": metrics.root_mean_squared_error(NEW.Sales, frame["mean"]),
            "mae": metrics.mean_absolute_error(NEW.Sales, frame["mean"]),
            "mape": metrics.mean_absolute_percentage_error(NEW.Sales, frame["mean"]),
            "bias": (frame["mean"] - NEW.Sales).mean(),
            "coverage": NEW.Sales.between(frame.obs_ci_lower, frame.obs_ci_upper).mean(),
            "auc": None,
        }
    )


def test_a_chance_is_scored_by_its_ranking():
    analysis = regcore.fit(SHOP, "Bought = Ads + Price", method="logistic")
    [row] = analysis.table("accuracy", NEW.assign(Bought=NEW.Bought.str.upper())).records()
    oracle = smf.logit("I(1 * (Bought == 'yes')) ~ Ads + Price", SHOP).fit(disp=0)
    assert row["auc"] == pytest.approx(
        metrics.roc_auc_score(NEW.Bought == "yes", oracle.predict(NEW))
    )
    assert row["coverage"] is row["mape"] is None


def test_with_no_new_rows_it_scores_those_that_a_filter_kept_back():
    [row] = regcore.fit(SHOP, "Sales = Ads", where="Year < 2020").table("accuracy").records()
    later = SHOP[SHOP.Year >= 2020]
    predicted = smf.ols("Sales ~ Ads", SHOP[SHOP.Year < 2020]).fit().predict(later)
    assert [row["rows"], row["mae"]] == pytest.approx(
        [len(later), (predicted - later.Sales).abs().mean()]
    )
    empty = regcore.fit(SHOP, "Sales = Ads").table("accuracy")
    assert list(empty["rows"]) == [0]
    assert "where=" in empty.notes[0]
