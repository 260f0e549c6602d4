"""What must not depend on how a model, or its data, is written."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from excel_addin.functions import LINREG_COEF, LINREG_PREDICT
from regcore.errors import ModelError


@pytest.fixture
def shops():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (200, 2)), columns=["TV", "Price"])
    table["Region"] = random.choice(["North", "South", "East"], 200)
    table["Size"] = random.integers(1, 5, 200)
    slope = 2 + (table.Region == "South") + 0.3 * table.Price
    return table.assign(Sales=slope * table.TV + table.Size**2 + random.normal(size=200))


def r_squared(table, terms):
    return smf.ols(f"Sales ~ {' + '.join(['1', *terms])}", table).fit().rsquared


def shares(table, model):
    drivers = regcore.fit(table, model).table("drivers")
    return dict(zip(drivers["term"], drivers["share"], strict=True))


def test_a_baseline_holds_in_every_term(shops):
    analysis = regcore.fit(shops, "Sales = TV + category(Region, South) + TV*Region")
    expected = smf.ols("Sales ~ TV * C(Region, Treatment('South'))", shops).fit().params
    assert sorted(analysis.table("coefficients")["estimate"]) == pytest.approx(sorted(expected))


def test_two_baselines_are_refused(shops):
    with pytest.raises(ModelError, match="two baselines"):
        regcore.fit(shops, "Sales = category(Region, South) + TV*category(Region, East)")


def test_a_number_does_not_stand_for_its_categories(shops):
    fit = regcore.fit(shops, "Sales = Size + category(Size)*Region").table("fit")
    assert fit["r_squared"][0] == pytest.approx(r_squared(shops, ["C(Size):Region"]))


@pytest.mark.parametrize("others", [0, 13])
def test_shares_do_not_depend_on_a_drivers_zero(shops, others):
    noise = {f"x{n}": np.random.default_rng(n + 1).normal(size=200) for n in range(others)}
    table, model = (
        shops.assign(**noise),
        " + ".join(["Sales = TV + TV^2 + Price + TV*Price", *noise]),
    )
    assert shares(table.assign(TV=table.TV - 40), model) == pytest.approx(shares(table, model))


def test_the_explanation_does_not_swallow_a_mistaken_spend(shops):
    analysis = regcore.fit(shops, "Sales = TV", "spend=Price; margin=40%")
    assert '"Price" is named as spend, but' in " ".join(analysis.table("explanation")["sentence"])


def test_the_explanation_keeps_every_point_of_a_header(shops):
    table = shops.assign(**{"Cost..USD.": np.random.default_rng(3).normal(size=200)})
    sentences = regcore.fit(table, "Sales = TV + Cost..USD.").table("explanation")["sentence"]
    assert "This data cannot tell whether there is any effect of Cost..USD." in list(sentences)


def test_two_ranges_refuse_an_outcome_among_the_drivers(shops):
    rows = [["TV", "Sales"], *shops[["TV", "Sales"]].to_numpy().tolist()]
    assert "among the drivers" in str(LINREG_COEF([row[1:] for row in rows], rows))


@pytest.mark.parametrize("function", ["ln", "log10"])
def test_the_bounds_of_the_average_cover_it_for_a_logged_outcome(function):
    random, hits = np.random.default_rng(0), 0
    truth = np.exp(2 + 0.5 + 0.8**2 / 2)  # of a log-normal outcome, at x = 1
    for _ in range(200):
        x = random.uniform(0, 2, 300)
        table = {"x": x, "y": np.exp(2 + 0.5 * x + random.normal(0, 0.8, 300))}
        forecast = regcore.fit(table, f"{function}(y) = x").predict({"x": [1.0]})
        [low], [mean], [high] = (forecast[key] for key in ("mean_low", "mean", "mean_high"))
        assert low < mean < high
        hits += low < truth < high
    assert 180 <= hits <= 197


def test_counted_cases_give_what_the_single_cases_give():
    counted = pd.DataFrame(
        {"x": [1, 1, 2, 2, 4, 4], "y": [0, 1] * 3, "n": [90, 10, 70, 35, 20, 60]}
    )
    single = counted.loc[counted.index.repeat(counted.n)].reset_index(drop=True)
    analysis = regcore.fit(counted, "y = x", "method=logistic; weights=n")
    expected, fit = smf.logit("y ~ x", single).fit(disp=False), analysis.table("fit")
    assert [fit["bic"][0], fit["df_residual"][0]] == pytest.approx([expected.bic, 283])
    total = analysis.predict_total(counted[["x", "n"]])
    alike = regcore.fit(single, "y = x", "method=logistic").predict_total(single[["x"]])
    assert total["prediction"][0] == pytest.approx(105)
    uncounted = analysis.predict_total(counted[["x"]])["prediction"][0]
    assert uncounted == pytest.approx(expected.predict(counted).sum())
    assert [total["low"][0], total["high"][0]] == pytest.approx([alike["low"][0], alike["high"][0]])


def test_a_formula_gives_the_average_with_the_interval_of_the_average(shops):
    rows = [["TV", "Price"], *shops[["TV", "Price"]].to_numpy().tolist()]
    cells = LINREG_PREDICT([["TV"], [5.0]], rows, "ln(Price) = TV", "interval=mean")
    oracle = smf.ols("np.log(Price) ~ TV", shops).fit()
    mean = np.exp(oracle.predict(pd.DataFrame({"TV": [5.0]}))[0]) * np.exp(oracle.resid).mean()
    assert cells[1][1] < cells[1][0] == pytest.approx(mean)
    assert mean < cells[1][2]
