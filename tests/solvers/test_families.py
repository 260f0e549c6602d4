"""Counts and skewed amounts, against statsmodels and SciPy."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regcore
from tests.policies import policies

ROWS = policies()
TERMS = "Area + Car + Age"
LOG = sm.families.links.Log()
FAMILIES = {
    "poisson": ("Claims", sm.families.Poisson()),
    "gamma": ("Bill", sm.families.Gamma(LOG)),
    "tweedie": ("Cost", sm.families.Tweedie(LOG, var_power=1.5)),
}


def oracle(method, rows=ROWS, terms=TERMS, **fitting):
    outcome, family = FAMILIES[method]
    if method == "poisson":
        model = smf.glm(f"{outcome} ~ {terms}", rows, family=family, exposure=rows.Years)
    else:
        model = smf.glm(
            f"I({outcome} / Years) ~ {terms}", rows, family=family, var_weights=rows.Years
        )
    return model.fit(tol=1e-13, **fitting)


def ours(method, options="", rows=ROWS, terms=TERMS):
    return regcore.fit(
        rows, f"{FAMILIES[method][0]} = {terms}", f"method={method}; exposure=Years; {options}"
    )


@pytest.mark.parametrize("rows", [ROWS, policies(6_000, 1)], ids=["in blocks", "from tables"])
@pytest.mark.parametrize("method", FAMILIES)
def test_estimates_and_errors(method, rows):
    fit, expected = ours(method, rows=rows), oracle(method, rows)
    assert fit.table("coefficients")["estimate"] == pytest.approx(expected.params, rel=1e-7)
    assert fit.table("coefficients")["std_error"] == pytest.approx(expected.bse, rel=1e-6)
    assert fit.table("fit")["deviance"][0] == pytest.approx(expected.deviance)
    assert fit.table("fit")["dispersion"][0] == pytest.approx(expected.scale)


@pytest.mark.parametrize("se", ["hc3", "cluster(Broker)"])
@pytest.mark.parametrize("method", FAMILIES)
def test_robust_and_clustered_errors(method, se):
    """With the expected information as the bread, as R's sandwich package has it."""
    fit = oracle(method)
    x, scores = fit.model.exog, fit.model.score_obs(fit.params, scale=1.0)
    weights = fit.model.hessian_factor(fit.params, scale=1.0, observed=False)
    bread = np.linalg.inv(x.T @ (x * weights[:, None]))
    if se == "hc3":
        scores = scores / (1 - weights * np.einsum("ij,jk,ik->i", x, bread, x))[:, None]
    else:
        sums, (rows, columns) = pd.DataFrame(scores).groupby(ROWS.Broker).sum(), x.shape
        scores = sums.to_numpy() * np.sqrt(40 / 39 * (rows - 1) / (rows - columns))
    expected = np.sqrt(np.diag(bread @ scores.T @ scores @ bread))
    found = ours(method, f"se={se}").table("coefficients")["std_error"]
    assert found == pytest.approx(expected, rel=1e-6)


def test_negative_binomial():
    model = smf.negativebinomial(f"Calls ~ {TERMS}", ROWS, exposure=ROWS.Years)
    expected = model.fit(model.fit(disp=0, maxiter=200).params, method="newton", disp=0)
    fit = regcore.fit(ROWS, f"Calls = {TERMS}", "method=negbin; exposure=Years")
    assert fit.table("coefficients")["estimate"] == pytest.approx(expected.params[:-1], rel=1e-6)
    assert fit.table("fit")["aic"][0] == pytest.approx(expected.aic)
    [said] = [finding.message for finding in fit.findings if finding.code == "theta"]
    assert f"{1 / expected.params['alpha']:.3f}" in said


def test_counts_that_scatter_too_much_get_wider_errors():
    model = smf.glm(f"Calls ~ {TERMS}", ROWS, family=sm.families.Poisson(), exposure=ROWS.Years)
    fit = regcore.fit(ROWS, f"Calls = {TERMS}", exposure="Years")
    assert fit.table("coefficients")["std_error"] == pytest.approx(
        model.fit(scale="X2", tol=1e-13).bse
    )
    assert "over_dispersion" in [finding.code for finding in fit.findings]


@pytest.mark.parametrize(
    ("outcome", "method"), [("Claims", "poisson"), ("Cost", "tweedie"), ("Bill", "gamma")]
)
def test_an_exposure_chooses_the_method(outcome, method):
    fit = regcore.fit(ROWS, f"{outcome} = Area", "exposure=Years")
    assert fit.table("fit")["options"][0] == f"method={method}; exposure=Years"


def test_the_interval_for_one_case_is_the_family_s():
    new = policies(300, 5)
    forecast = ours("poisson").predict(new)
    mean = oracle("poisson").predict(new, exposure=new.Years)
    assert forecast["prediction"] == pytest.approx(mean)
    # The coefficients' own error can only widen it, and seldom by a whole claim.
    assert np.mean(forecast["high"] == scipy.stats.poisson.ppf(0.975, mean)) > 0.95
    assert (forecast["low"] == 0).all()


@pytest.mark.parametrize("method", ["gamma", "tweedie"])
def test_intervals_hold_new_amounts(method):
    new = policies(5_000, 6).assign(Years=1.0) if method == "gamma" else policies(5_000, 6)
    rows = ROWS.assign(Years=1.0) if method == "gamma" else ROWS
    assert 0.93 < ours(method, rows=rows).table("accuracy", new)["coverage"][0] < 0.985


@pytest.mark.parametrize("method", FAMILIES)
def test_totals_respect_exposure_and_rows_without_it_get_the_rate(method):
    new, fit = policies(50, 3), ours(method)
    rates = oracle(method).predict(
        new, **({"exposure": np.ones(50)} if method == "poisson" else {})
    )
    assert fit.predict(new.drop(columns="Years"))["prediction"] == pytest.approx(rates)
    assert fit.predict_total(new)["prediction"][0] == pytest.approx(rates @ new.Years)


@pytest.mark.parametrize("level", ["A", "D"])
@pytest.mark.parametrize("method", ["poisson", "tweedie"])
def test_a_level_with_no_claims_is_named_and_gets_no_price(method, level):
    rows = ROWS.assign(Claims=ROWS.Claims * ROWS.Car.ne(level), Cost=ROWS.Cost * ROWS.Car.ne(level))
    fit, rest = ours(method, rows=rows), rows[rows.Car != level]
    assert f"Car: {level}" in fit.findings[0].message
    estimates = fit.table("coefficients")["estimate"]
    assert estimates[np.isfinite(estimates)] == pytest.approx(oracle(method, rest).params, rel=1e-5)
    assert (np.isnan(fit.predict(rows[:200])["prediction"]) == (rows.Car[:200] == level)).all()


@pytest.mark.parametrize(
    ("model", "options", "said"),
    [
        ("Cost = Age", "method=gamma", "is 0 in .* use method=tweedie"),
        ("(Age - 30) = Area", "method=poisson", "is negative in"),
        ("ln(Bill) = Age", "method=gamma", "use it as it is"),
        ("Claims = Age", "exposure=Area", "need a column of numbers"),
        ("Claims = Age", "method=ols; exposure=Years", "does not apply"),
        ("Cost = Age", "method=tweedie; power=2.5", "between 1 and 2"),
    ],
)
def test_what_a_family_cannot_take_is_refused(model, options, said):
    with pytest.raises(regcore.RegcoreError, match=said):
        regcore.fit(ROWS, model, options)


@pytest.mark.parametrize("most_in_columns", [500, 10])
@pytest.mark.parametrize(
    "options",
    ["Cost = ; method=tweedie", "Calls = ; method=poisson", "Calls = ; method=poisson; se=hc3"],
)
def test_levels_with_no_claims_change_no_standard_error(monkeypatch, options, most_in_columns):
    monkeypatch.setattr("regcore.design.encoding._MOST_LEVELS_IN_COLUMNS", most_in_columns)
    has_claims = ROWS.Broker < "B00020"
    rows = ROWS.assign(Cost=ROWS.Cost * has_claims, Calls=ROWS.Calls * has_claims)
    outcome, options = options.split(";", 1)
    errors = [
        regcore.fit(each, f"{outcome} Age + Broker", options).table("coefficients")["std_error"][1]
        for each in (rows, rows[has_claims])
    ]
    assert errors[0] == pytest.approx(errors[1], rel=1e-4)


def test_a_table_of_how_often_each_count_occurs():
    counted = ROWS.groupby(["Area", "Calls"], as_index=False).size()
    expected = smf.glm("Calls ~ Area", ROWS, family=sm.families.Poisson()).fit(
        scale="X2", tol=1e-13
    )
    fit = regcore.fit(counted, "Calls = Area", "method=poisson; weights=size")
    assert fit.table("coefficients")["std_error"] == pytest.approx(expected.bse)


def test_a_count_that_follows_its_own_past_is_forecast_period_by_period():
    past = ROWS[:60].assign(Calls=ROWS.Calls[:60].mask(ROWS.index[:60] > 56))
    fit = regcore.fit(past, "Calls = lag(Calls)", "exposure=Years; time=rows")
    first, second = (
        smf.poisson(
            "Calls ~ Before",
            (rows := past.assign(Before=past.Calls.shift()).dropna()),
            exposure=rows.Years,
        )
        .fit(disp=0)
        .params
    )
    expected = [past.Calls[56]]
    for years in past.Years[57:]:
        expected.append(years * np.exp(first + second * expected[-1]))
    assert fit.table("forecast")["prediction"] == pytest.approx(expected[1:])


def test_a_prediction_that_overflows_says_so():
    [row] = ours("poisson").predict(ROWS[:1].assign(Age=-1e6)).records()
    assert (row["prediction"], row["note"]) == (
        None,
        "The prediction is too large to calculate with.",
    )
