"""Relativities, lift and price lists, and the advice that leads to them."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regcore
from regcore.analysis import Analysis
from regcore.data.bands import in_reading_order
from regcore.reports.excel import workbook_bytes
from regcore.reports.outline import outline_of
from regcore.reports.views import cross_tables
from tests.policies import policies, ticked
from tests.shared import DATA, needs_shared

ROWS = policies()
UNMARKED = ROWS.drop(columns="Years")  # with no sign of an exposure


def following(fit, code):
    remedy = next(finding.remedy for finding in fit.findings if finding.code == code)
    return Analysis(fit.dataset, fit.spec.applying(remedy))


def warnings(fit):
    return [finding.code for finding in fit.findings if finding.severity == "warning"]


def test_relativities_with_their_exposure_actual_and_expected():
    family = sm.families.Tweedie(sm.families.links.Log(), var_power=1.5)
    oracle = smf.glm(
        "I(Cost / Years) ~ Area + Car", ROWS, family=family, var_weights=ROWS.Years
    ).fit(tol=1e-13)
    fit = regcore.fit(ROWS, "Cost = Area + Car", "exposure=Years")
    table = fit.table("relativities").to_pandas().set_index(["term", "level"])
    sums = (
        ROWS.assign(Expected=oracle.fittedvalues * ROWS.Years)
        .groupby("Area")[["Years", "Cost", "Expected"]]
        .sum()
    )
    assert table.loc["Area"].iloc[:, :3].to_numpy() == pytest.approx(sums.to_numpy())
    assert table.loc["Area", "City"].relativity == 1
    for line, name in {("Base rate", ""): "Intercept", ("Car", "F"): "Car[T.F]"}.items():
        expected = np.exp([oracle.params[name], *oracle.conf_int().loc[name]])
        assert table.loc[line].iloc[3:].to_numpy() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    "terms",
    ["Area + Car + Age", "Area + Age + Age^2 + Area*Age", "Area + Car + Area*Car", "Age*Area"],
)
def test_a_price_can_be_ticked_against_the_printed_relativities(terms):
    fit, new = regcore.fit(ROWS, f"Claims = {terms}", "exposure=Years"), policies(20, 9)
    table = fit.table("relativities")
    prices = [
        np.prod(table["relativity"] ** ticked(table, case)) * case.Years
        for _, case in new.iterrows()
    ]
    assert fit.predict(new)["prediction"] == pytest.approx(prices)


def test_lift_is_of_unseen_rows():
    """Many useless levels sort the fitted rows well, and unseen ones not at all."""
    rows = policies(1_500, brokers=150)
    lift = regcore.fit(rows, "Bill = Broker", "method=gamma").table("lift")
    fitted = rows.groupby("Broker").Bill.transform("mean")
    seen = rows.Bill.groupby(pd.qcut(fitted, 10)).mean()
    assert seen.iloc[-1] > 3 * seen.iloc[0]
    assert lift["actual"][-1] < 1.4 * lift["actual"][0]
    assert lift["predicted"][-1] > 3 * lift["predicted"][0]


def test_lift_has_equal_exposure_and_keeps_the_total():
    lift = regcore.fit(ROWS, "Claims = Area + Car + Age", "exposure=Years").table("lift")
    assert lift["weight"] == pytest.approx([ROWS.Years.sum() / 10] * 10)
    assert lift["actual"] @ lift["weight"] == pytest.approx(ROWS.Claims.sum())
    assert lift["actual"] == pytest.approx(lift["predicted"], rel=0.25)


def test_a_price_list_over_three_factors():
    fit = regcore.fit(
        ROWS, "Claims = Area + Car + category(Share)", "exposure=Years; grid=Share, Car, Area"
    )
    oracle = smf.poisson("Claims ~ Area + Car + C(Share)", ROWS, exposure=ROWS.Years).fit(disp=0)
    grid = fit.table("grid").to_pandas()
    expected = oracle.predict(grid, exposure=np.ones(72)).to_numpy()
    prices = next(cross_tables(fit, fit.table("grid")))
    assert [field.heading for field in prices.fields] == [
        "Share",
        "Car",
        "Area City",
        "Area Rural",
        "Area Town",
    ]
    assert np.array([row[2:] for row in prices.rows()]) == pytest.approx(expected.reshape(24, 3))


@pytest.mark.parametrize(
    "bands",
    [
        ["<25", "25-29", "30-35", ">35"],
        ["Under 5", "5 to 9", "10 to 99", "100+", "Unknown"],
        ["up to £999", "£1,000-£4,999", "£5k-£20k", "over £20k"],
        ["<1l", "1-1.5l", "1.5-2l", "2l", ">2l"],
        ["(5,10]", "(10,20]", "(20,100]", "(100,200]"],
        ["1 bed", "Flat", "House"],
    ],
)
def test_bands_sort_by_their_numbers(bands):
    names = sorted(bands)
    assert [names[code] for code in in_reading_order(range(len(names)), names.__getitem__)] == bands


def test_tables_show_bands_in_that_order():
    bands = ["<25", "25-59", "60+"]
    rows = ROWS.assign(Band=pd.cut(ROWS.Age, [0, 24, 59, 99], labels=bands).astype(str))
    fit = regcore.fit(rows, "Claims = Band", "exposure=Years; grid=Band")
    assert list(fit.table("relativities")["level"][1:]) == list(fit.table("grid")["Band"]) == bands


@pytest.mark.parametrize(
    ("model", "options", "code", "becomes"),
    [
        ("Cost = Area + Car + Age", "", "negative_predictions", "method=tweedie"),
        ("Bill = Area + Car + Age", "", "negative_predictions", "method=gamma"),
        ("Claims = Area", "", "count_outcome", "method=poisson"),
        ("Cost = Area", "", "many_zeros", "method=tweedie"),
        ("Bill = Area", "", "outliers", "method=gamma"),
        ("(Claims / Years) = Area", "", "exposure_unused", "method=poisson; weights=Years"),
    ],
)
def test_the_remedy_is_the_right_family_and_keeps_the_total(model, options, code, becomes):
    before = regcore.fit(ROWS if "Years" in model else UNMARKED, model, options)
    assert code in warnings(before)
    after = following(before, code)
    assert str(after.spec.options) == becomes
    assert "category(Area, Town)" in after.spec.model_text
    actual = ROWS[next(name for name in ("Claims", "Cost", "Bill") if name in model)].sum()
    assert after.predict_total(ROWS)["prediction"][0] == pytest.approx(actual, rel=0.02)
    assert (after.predict(ROWS)["prediction"] > 0).all()
    remedies = " ".join(str(finding.remedy) for finding in before.findings)
    assert not any(word in remedies for word in ("robust", "ln(", "exclude"))


@pytest.mark.parametrize("options", ["", "method=poisson"])
def test_an_exposure_among_the_drivers_becomes_the_exposure(options):
    fit = regcore.fit(
        ROWS.rename(columns={"Years": "Exposure"}), "Claims = Age + Exposure", options
    )
    spec = following(fit, "exposure_unused").spec
    assert (spec.model_text, str(spec.options)) == (
        "Claims = Age",
        "method=poisson; exposure=Exposure",
    )


def test_the_number_of_claims_is_not_advised_as_a_driver_of_their_cost():
    assert warnings(regcore.fit(ROWS, "Cost = Area + Car + Age", "exposure=Years")) == []


def test_a_total_that_is_never_0_gets_its_exposure_and_the_size_of_a_claim_does_not():
    rows = ROWS.rename(columns={"Bill": "Cost per claim"}).assign(Total=ROWS.Bill * ROWS.Years)
    assert (
        following(regcore.fit(rows, "Total = Area"), "exposure_unused").spec.options.exposure
        == "Years"
    )
    assert "exposure_unused" not in warnings(regcore.fit(rows, "Cost per claim = Area"))


def test_claims_with_no_exposure_are_not_lost_in_silence():
    rows = ROWS.assign(Years=ROWS.Years.mask(ROWS.Claims > 3))
    finding = regcore.fit(rows, "Claims = Area", "exposure=Years").findings[0]
    assert finding.message.startswith(f"{ROWS.Claims[ROWS.Claims > 3].sum()} of Claims")


@pytest.mark.parametrize(
    ("terms", "named"), [("Area + Car", "Car: D"), ("Area + Car + Area*Car", "Area*Car: Town & D")]
)
def test_rows_with_no_claims_are_named_in_a_report(terms, named):
    has_none = ROWS.Car.eq("D") & (ROWS.Area.eq("Town") | ("*" not in terms))
    fit = regcore.fit(
        ROWS.assign(Claims=ROWS.Claims * ~has_none), f"Claims = {terms}", "exposure=Years"
    )
    assert f"within {named}, so" in fit.findings[0].message
    assert workbook_bytes(outline_of(fit)).startswith(b"PK")
    assert np.abs(fit.table("effects")["high"]).max() < 1_000


def test_payback_is_refused_for_a_rate():
    fit = regcore.fit(
        ROWS, "(Cost / Years) = Age", "method=tweedie; weights=Years; spend=Age; margin=1"
    )
    assert "not a rate" in fit.why_not("payback")


def test_a_robust_total_allows_for_the_skew():
    fit = regcore.fit(ROWS, "Bill = Area", "method=robust")
    assert fit.predict(ROWS)["prediction"].sum() < 0.9 * ROWS.Bill.sum()
    assert fit.predict_total(ROWS)["prediction"][0] == pytest.approx(ROWS.Bill.sum())


def test_the_explanation_says_whether_the_total_balances():
    def said(model):
        return " ".join(regcore.fit(ROWS, model, "exposure=Years").table("explanation")["sentence"])

    assert f"add up to the actual total, {ROWS.Claims.sum():,}" in said("Claims = Area + Age")
    gamma = sm.families.Gamma(sm.families.links.Log())
    rates = (
        smf.glm("I(Bill / Years) ~ Age", ROWS, family=gamma, var_weights=ROWS.Years)
        .fit()
        .fittedvalues
    )
    balance = regcore.fit(ROWS, "Bill = Age", "exposure=Years").table("fit")["balance"][0]
    assert balance == pytest.approx(rates @ ROWS.Years / ROWS.Bill.sum())


def test_sentences_lead_with_the_levels_that_carry_the_exposure():
    rows = ROWS.assign(Years=ROWS.Years * ROWS.Area.map({"City": 0.01, "Rural": 1, "Town": 1}))
    sentence = regcore.fit(rows, "Bill = Area", "weights=Years").table("explanation")["sentence"][0]
    assert sentence.startswith("Compared with Area Town")
    assert sentence.index("Rural") < sentence.index("City")


@needs_shared
def test_the_table_that_gave_negative_premiums():
    path = DATA / "misleading" / "negative_premium.csv"
    fit = regcore.fit(
        path, "Pure premium = Age band + Area + Vehicle", "weights=Exposure; grid=Age band, Area"
    )
    assert warnings(fit)[:2] == ["negative_predictions", "exposure_unused"]
    mended = following(fit, "negative_predictions")
    assert (mended.table("grid")["prediction"] > 0).all()
    total = pd.read_csv(path)["Claim cost"].sum()
    assert mended.predict_total(path)["prediction"][0] == pytest.approx(total, rel=0.02)
