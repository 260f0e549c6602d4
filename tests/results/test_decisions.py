"""Driver shares, payback and the comparison of models."""

from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.design.spec import ModelSpec
from regcore.results.comparison import compare
from tests.oracles import MODEL, sales
from tests.shared import DATA, needs_shared, shared_json

ROWS = sales().dropna()


def by_term(table):
    return dict(zip(table["term"], table["share"], strict=True))


def shapley(r_squared, terms):
    def has_parts_first(order):
        return all(set(term.split(":")) <= set(order[: at + 1]) for at, term in enumerate(order))

    orders = list(filter(has_parts_first, permutations(terms)))
    worth = cache(lambda subset: r_squared(" + ".join(["1", *subset])) if subset else 0.0)
    gains = dict.fromkeys(terms, 0.0)
    for order in orders:
        for size, term in enumerate(order):
            gains[term] += worth(frozenset(order[: size + 1])) - worth(frozenset(order[:size]))
    return {term.replace(":", "*"): gain / len(orders) for term, gain in gains.items()}


@pytest.mark.parametrize("weights", [None, "w"])
def test_shares_equal_the_average_over_the_orders_with_a_product_after_its_parts(weights):
    def r_squared(drivers):
        return smf.wls(f"y ~ {drivers}", ROWS, weights=ROWS.w if weights else 1.0).fit().rsquared

    table = regcore.fit(sales(), MODEL, weights=weights).table("drivers")
    assert by_term(table) == pytest.approx(shapley(r_squared, ["a", "b", "region", "a:b"]))
    assert list(table["share"]) == sorted(table["share"], reverse=True)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_redundant_driver_shares_with_those_that_it_repeats():
    rows = ROWS.assign(total=ROWS.a + ROWS.b)
    expected = shapley(lambda x: smf.ols(f"y ~ {x}", rows).fit().rsquared, ["a", "b", "total"])
    assert by_term(regcore.fit(rows, "y = a + b + total").table("drivers")) == pytest.approx(
        expected
    )


def test_a_term_that_the_lasso_drops_has_no_share():
    rows = ROWS.assign(echo=ROWS.a + ROWS.b)
    analysis = regcore.fit(rows, "y = a + echo", method="lasso", penalty=1)
    r_squared = analysis.table("fit")["r_squared"][0]
    assert by_term(analysis.table("drivers")) == pytest.approx({"a": r_squared, "echo": 0})


def test_logistic_shares_divide_mcfaddens_r_squared():
    logit = smf.logit("bought ~ a + b + region", ROWS).fit(disp=0)
    rows = ROWS.assign(odds=logit.fittedvalues)
    parts = shapley(lambda x: smf.ols(f"odds ~ {x}", rows).fit().rsquared, ["a", "b", "region"])
    table = regcore.fit(ROWS, "bought = a + b + region", method="logistic").table("drivers")
    assert by_term(table) == pytest.approx({t: s * logit.prsquared for t, s in parts.items()})


def test_sampled_shares_are_repeatable_and_near_the_exact_ones(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 16)) + random.normal(size=(300, 1))
    frame = (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(y=x @ random.normal(size=16) + random.normal(size=300))
    )
    sampled = by_term(regcore.fit(frame).table("drivers"))
    assert by_term(regcore.fit(frame[frame.columns[::-1]], "y").table("drivers")) == pytest.approx(
        sampled
    )
    monkeypatch.setattr("regcore.stats.shapley.MOST_EXACT_TERMS", 16)
    assert sampled == pytest.approx(by_term(regcore.fit(frame).table("drivers")), abs=0.003)


@needs_shared
def test_tv_is_significant_and_still_loses_money():
    right = shared_json("workbooks/campaigns.json")
    options = "spend=TV, Radio, Search, Social; margin=40%; method=ols"
    table = regcore.fit(DATA / "workbooks" / "campaigns.xlsx", right["model"], options).table(
        "payback"
    )
    for ours, theirs in (("return", "estimate"), ("low", "low"), ("high", "high")):
        assert table[ours] == pytest.approx(
            [row[theirs] for row in right["coefficients"][:4]], 1e-9
        )
    assert list(table["break_even"]) == [2.5] * 4
    assert list(table["verdict"]) == ["does not pay", "does not pay", "pays", "does not pay"]


@pytest.mark.parametrize(
    ("model", "formula", "gradient"),
    [
        ("y = a + b + a*b", "y ~ a + b + a:b", [0, 1, 0, ROWS.b.mean()]),
        ("y = ln(a) + b", "y ~ np.log(a) + b", [0, (1 / ROWS.a).mean(), 0]),
        ("y = a + a^2", "y ~ a + I(a**2)", [0, 1, 2 * ROWS.a.mean()]),
    ],
)
def test_payback_uses_the_average_marginal_effect(model, formula, gradient):
    expected = smf.ols(formula, ROWS).fit().t_test(gradient)
    [row] = (
        regcore.fit(ROWS, model, spend="a", margin=1 / expected.effect[0])
        .table("payback")
        .records()
    )
    assert row["return"] == pytest.approx(expected.effect[0], rel=1e-7)
    assert [row["low"], row["high"]] == pytest.approx(expected.conf_int()[0], rel=1e-7)
    assert row["verdict"] == "cannot tell"


def test_a_redundant_total_moves_with_its_parts():
    rows = ROWS.assign(total=ROWS.a + ROWS.b)
    table = regcore.fit(rows, "y = a + b + total", "spend=a, total; margin=1").table("payback")
    expected = smf.ols("y ~ a + b", rows).fit().params.a
    assert table["return"] == pytest.approx([expected, np.nan], nan_ok=True)


def test_a_part_does_not_move_against_its_total():
    analysis = regcore.fit(
        ROWS.assign(total=ROWS.a + ROWS.b), "y = total + a + b", "spend=a; margin=1"
    )
    assert np.isnan(analysis.table("payback")["return"][0])
    assert analysis.findings[0].remedy.model == "y = a + b"


def test_a_few_rows_of_tiny_spend_cannot_make_it_pay():
    spend = np.append(np.linspace(10, 100, 118), [0.05, 0.05])
    y = 1000 + 100 * np.log(spend) + np.random.default_rng(0).normal(0, 5, 120)
    table = regcore.fit({"a": spend, "y": y}, "y = ln(a)", "spend=a; margin=12.5%").table("payback")
    assert list(table["verdict"]) == ["cannot tell"]
    assert "12.5%" in table.notes[0]


def test_outliers_do_not_upset_a_robust_ranking():
    rows = ROWS.assign(y=ROWS.y * np.where(np.arange(len(ROWS)) < 3, 100, 1))
    table = regcore.fit(rows, "y = shop + a", method="robust").table("drivers")
    assert list(table["term"]) == ["a", "shop"]
    assert table["share"][0] == pytest.approx(smf.ols("y ~ a", ROWS).fit().rsquared, abs=0.05)


def test_payback_of_a_logged_outcome_is_in_its_units():
    fit = smf.ols("np.log(y) ~ a + b", ROWS).fit()
    expected = fit.params.a * np.exp(fit.fittedvalues).mean() * np.exp(fit.resid).mean()
    table = regcore.fit(ROWS, "ln(y) = a + b", "spend=a; margin=1").table("payback")
    assert table["return"][0] == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("options", "words"),
    [("spend=a", "profit margin"), ("spend=w; margin=0.4", "not in the model")],
)
def test_payback_says_what_it_lacks(options, words):
    with pytest.raises(regcore.ModelError, match=words):
        regcore.fit(ROWS, MODEL, options).table("payback")


def test_models_are_compared_on_the_same_rows_and_in_the_outcomes_units():
    dataset = regcore.fit(sales(), MODEL).dataset
    table = compare(dataset, [ModelSpec.parse(text) for text in ("y = b", MODEL, "ln(y) = a")])
    simple = smf.ols("y ~ b", ROWS).fit().get_influence().resid_press
    logged = smf.ols("np.log(y) ~ a", ROWS).fit().get_influence().resid_press
    assert list(table["rows_used"]) == [117] * 3
    assert table["cv_rmse"][0] == pytest.approx(np.sqrt(np.mean(simple**2)))
    assert table["cv_rmse"][2] == pytest.approx(np.sqrt(np.mean((ROWS.y * np.expm1(-logged)) ** 2)))
    assert list(table["rank"]) == [3, 1, 2]
    with pytest.raises(regcore.ModelError, match="different outcomes"):
        compare(dataset, [ModelSpec.parse("y = b"), ModelSpec.parse("a = b")])
