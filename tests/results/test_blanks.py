"""`blanks=keep`, against the flags and stand-ins that an analyst would add."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

import regcore
from tests.panels import assert_same_fit
from tests.reports.tables import shop

FULL = shop(300)
SHOP = FULL.assign(
    Ads=FULL.Ads.mask(FULL.index % 7 == 0), Region=FULL.Region.mask(FULL.index % 9 == 0)
)
HELPED = SHOP.assign(
    Blank=SHOP.Ads.isna(),
    Ads=SHOP.Ads.fillna(SHOP.Ads.quantile(0.5, "lower")),
    Region=SHOP.Region.fillna("z"),
)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("Sales = Ads + Region + Price", "Sales ~ Ads + Blank + Region + Price"),
        (
            "Sales = ln(Ads) + Region + Region*Price",
            "Sales ~ np.log(Ads) + Blank + Region + Region:Price",
        ),
        ("Sales = bands(Ads, 300, 600)", "Sales ~ C(np.digitize(Ads, [300, 600])) + Blank"),
    ],
)
def test_every_row_is_fitted_and_scored(model, formula):
    analysis, oracle = regcore.fit(SHOP, model, blanks="keep"), smf.ols(formula, HELPED).fit()
    assert_same_fit(analysis, oracle)
    assert analysis.predict(SHOP)["prediction"] == pytest.approx(oracle.predict())
    assert not any("left out" in finding.message for finding in analysis.findings)


def test_a_blank_is_named_in_the_results():
    frame = SHOP.assign(Sales=SHOP.Sales + 90 * SHOP.Ads.isna())
    analysis = regcore.fit(frame, "Sales = Ads + Region", blanks="keep")
    assert analysis.design.labels[-2:] == ["Region: (blank)", "Ads is blank"]
    assert analysis.table("explanation")["sentence"][0].startswith(
        "Where Ads is blank, rather than not"
    )


def test_a_blank_that_the_data_never_had_is_given_a_typical_value_and_a_note():
    analysis = regcore.fit(FULL, "Sales = Price", blanks="keep")
    forecast = analysis.predict({"Price": [None, FULL.Price.quantile(0.5, "lower")]})
    assert forecast["prediction"][0] == forecast["prediction"][1]
    assert list(forecast["note"]) == ["Price is blank, and is given a typical value.", ""]


def test_a_blank_outcome_is_still_forecast_and_not_fitted():
    frame = SHOP.assign(Sales=SHOP.Sales[:290])
    analysis = regcore.fit(frame, "Sales = Ads + Price", blanks="keep")
    oracle = smf.ols("Sales ~ Ads + Blank + Price", HELPED[:290]).fit()
    assert analysis.table("forecast")["prediction"] == pytest.approx(
        oracle.predict(HELPED[290:]).to_numpy()
    )
    assert np.isnan(frame.Ads[290:]).any()
