"""A category of many levels gets no columns, and must give what columns would."""

from functools import cache

import numpy as np
import pytest
import statsmodels.formula.api as smf

import regcore
from tests.policies import policies

ROWS = policies(3_000, brokers=30).assign(Won=lambda rows: rows.Claims > 0)
OUTCOMES = {
    "ols": "Bill",
    "logistic": "Won",
    "poisson": "Calls",
    "negbin": "Calls",
    "gamma": "Bill",
    "tweedie": "Cost",
}


def both_ways(monkeypatch, method, options, rows=ROWS):
    model = f"{OUTCOMES[method]} = Area + Broker + Age + Age*Area"
    in_columns = regcore.fit(rows, model, f"method={method}; {options}")
    monkeypatch.setattr("regcore.design.encoding._MOST_LEVELS_IN_COLUMNS", 10)
    in_groups = regcore.fit(rows, model, f"method={method}; {options}")
    assert in_groups.design.encoding.large
    return in_groups, in_columns


def assert_alike(tables, *keys, rows=slice(None)):
    found, expected = tables
    for key in keys:
        assert found[key][rows] == pytest.approx(
            expected[key][rows], rel=2e-5, abs=1e-8, nan_ok=True
        ), key


@pytest.mark.parametrize("options", ["", "weights=Share"])
@pytest.mark.parametrize("method", OUTCOMES)
def test_every_figure(monkeypatch, method, options):
    fits, new = both_ways(monkeypatch, method, options), policies(40, 2, brokers=32)
    assert_alike([f.table("coefficients") for f in fits], "estimate", "std_error")
    assert (
        fits[0].table("coefficients")["term"].tolist()
        == fits[1].table("coefficients")["term"].tolist()
    )
    assert_alike([f.table("fit") for f in fits], "r_squared", "cv_rmse", "aic", "f_p_value")
    assert_alike([f.table("residuals") for f in fits], "fitted", "leverage", "cooks_distance")
    assert_alike([f.table("anova") for f in fits], "df", "f")
    assert_alike([f.predict(new) for f in fits], "prediction", "mean_low", "high")
    known = new[new.Broker < "B00030"]
    assert_alike([f.predict_total(known) for f in fits], "prediction", "low")
    effects = [f.table("effects") for f in fits]
    assert_alike([t.take(np.argsort(t["term"], kind="stable")) for t in effects], "effect", "low")


@pytest.mark.parametrize("se", ["hc3", "cluster(Broker)", "cluster(Car)"])
@pytest.mark.parametrize("method", ["ols", "poisson"])
def test_robust_errors_of_the_other_terms(monkeypatch, method, se):
    tables = [fit.table("coefficients") for fit in both_ways(monkeypatch, method, f"se={se}")]
    assert_alike(tables, "std_error", rows=[1, 2, -3, -2, -1])


def test_a_level_with_no_claims(monkeypatch):
    rows = ROWS.assign(Calls=ROWS.Calls * ROWS.Broker.ne("B00007"))
    fits = both_ways(monkeypatch, "poisson", "", rows)
    assert_alike([fit.table("coefficients") for fit in fits], "estimate")
    assert "Broker: B00007" in fits[0].findings[0].message


@cache
def many():
    return policies(100_000, brokers=20_000)


def test_twenty_thousand_levels_need_no_option():
    rows = many()
    within = rows[["Bill", "Age"]] - rows.groupby("Broker")[["Bill", "Age"]].transform("mean")
    fit = regcore.fit(rows, "Bill = Age + Broker")
    expected = smf.ols("Bill ~ 0 + Age", within).fit().params["Age"]
    assert fit.table("coefficients")["estimate"][1] == pytest.approx(expected)
    assert len(fit.table("coefficients")) == rows.Broker.nunique() + 1
    assert "Age" in " ".join(fit.table("explanation")["sentence"])
    assert len(fit.table("findings"))


def test_a_driver_that_never_changes_within_a_level_is_redundant():
    rows = many().assign(Region=many().Broker < "B10000")
    fit = regcore.fit(rows, "Bill = Region + Age + Broker", "se=hc3")
    assert "never changes within one Broker" in fit.findings[0].message
    assert "Age" in fit.table("effects")["term"]
    assert fit.table("coefficients")["std_error"][2] > 0  # although some levels have one row


def test_odds_from_few_rows_a_level_are_called_exaggerated():
    fit = regcore.fit(many().assign(Won=many().Claims > 0), "Won = Age + Broker", "method=logistic")
    assert "few_rows" in [finding.code for finding in fit.findings]
