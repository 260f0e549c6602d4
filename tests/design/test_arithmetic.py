"""Arithmetic, bands and the calendar, against helper columns that pandas makes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.design.spec import ModelSpec
from tests.panels import assert_same_fit
from tests.reports.tables import shop

SHOP = shop(400)
SHOP["Turn"] = 2 * np.pi * (SHOP.Day - pd.Timestamp("2000-01-01")).dt.days / 365.25


@pytest.mark.parametrize(
    ("term", "helper"),
    [
        ("(Ads / Price)", "I(Ads / Price)"),
        ("(Ads/Price)", "I(Ads / Price)"),
        ("(Ads - 2 * Price ^ 2 + 1)", "I(Ads - 2 * Price**2 + 1)"),
        ("((Ads - 2) * -Price / (Year - 1) / 3)", "I((Ads - 2) * -Price / (Year - 1) / 3)"),
        ("(Ads - (Price - Year))", "I(Ads - (Price - Year))"),
        ("(-Price ^ 2)", "I(-(Price**2))"),
        ("(Price ^ -0.5 * 5%)", "I(Price**-0.5 * 0.05)"),
        ("ln(Ads + 1)", "np.log(Ads + 1)"),
        ("sqrt(ln(Ads))^3", "I(np.log(Ads) ** 1.5)"),
        ("(Price >= 5)*Ads", "I((Price >= 5) * Ads)"),
        ("(Price<3 OR Price>7 And Promo)", "I(1 * ((Price < 3) | (Price > 7) & Promo))"),
        ("(Region = north)", "I(1 * (Region == 'North'))"),
        ("(Region <> 'West' and Promo = yes)", "I(1 * ((Region != 'West') & Promo))"),
        ("(Code = 'N*')", "I(1 * (Code == 'N*'))"),
        ("(Day >= 2024-02-29)", "I(1 * (Day >= '2024-02-29'))"),
        ("(Day < '1 Mar 2024')", "I(1 * (Day < '2024-03-01'))"),
        ("(Day <= Q1 2024)", "I(1 * (Day < '2024-04-01'))"),
        ("(Day = Dec 2023)", "I(1 * (Day.dt.strftime('%y%m') == '2312'))"),
        ("(Day > 2023)", "I(1 * (Day.dt.year > 2023))"),
        ("(Day > 45352)", "I(1 * (Day > '2024-03-01'))"),
        ('(Region = "West")', "I(1 * (Region == 'West'))"),
        ("bands(Price / 10, 40%)", "C(Price >= 4)"),
        ("(month(Day) = December)", "I(1 * (Day.dt.month == 12))"),
        ("(month(Day) >= 10)", "I(1 * (Day.dt.month >= 10))"),
        ("(weekday(Day) >= Sat)", "I(1 * (Day.dt.day_of_week >= 5))"),
        ("(Price * 100 = 731)", "I(1 * (Price == 7.31))"),
        ("bands(Price, 4, 7.31)", "C(np.digitize(Price, [4, 7.31]))"),
        ("bands(Ads / Price, 100)", "C(Ads / Price >= 100)"),
        ("year(Day)", "C(Day.dt.year)"),
        ("week(Day)", "C(Day.dt.isocalendar().week.astype(int))"),
        ("season(Day)", "np.sin(Turn) + np.cos(Turn) + np.sin(2 * Turn) + np.cos(2 * Turn)"),
    ],
)
def test_a_term_equals_its_helper_column(term, helper):
    frame = SHOP.assign(Price=[7.31, 7.31, *SHOP.Price[2:]])
    analysis, oracle = regcore.fit(frame, f"Sales = {term}"), smf.ols(f"Sales ~ {helper}", frame)
    assert_same_fit(analysis, oracle.fit())
    assert analysis.predict(frame)["prediction"] == pytest.approx(oracle.fit().predict())
    assert ModelSpec.parse(analysis.spec.model_text) == analysis.spec
    assert regcore.fit(frame, analysis.spec.model_text).spec == analysis.spec


def test_an_outcome_may_be_calculated():
    ratio = regcore.fit(SHOP, "ln(Sales / Weight) = Price + Weight")
    oracle = smf.ols("np.log(Sales / Weight) ~ Price + Weight", SHOP).fit()
    assert_same_fit(ratio, oracle)
    assert ratio.predict(SHOP)["prediction"] == pytest.approx(np.exp(oracle.predict()))
    event = regcore.fit(SHOP, "(Sales > 110) = Price", method="logistic")
    assert_same_fit(event, smf.logit("I(1 * (Sales > 110)) ~ Price", SHOP).fit(disp=0))


@pytest.mark.parametrize(
    "header",
    [
        *["Price/Unit", "Ad-spend", "Season (code)", "Year(s)", "Growth (YoY, %)", "lag(Price)"],
        *["Profit and loss", "Ads - Price", "Age >= 30", "Men's", "2024-25 sales", "trend()"],
    ],
)
def test_a_header_wins_over_what_it_looks_like(header):
    frame = SHOP.assign(**{header: SHOP.Weight, "Unit": 2.0, "Ad": 3.0, "spend": 1.0, "code": 5.0})
    inside = regcore.fit(frame, f"Sales = ln({header}) + ({header} * Price)")
    assert_same_fit(inside, smf.ols("Sales ~ np.log(Weight) + I(Weight * Price)", frame).fit())
    assert regcore.fit(frame, inside.spec.model_text).spec == inside.spec
    if "=" not in header:
        assert_same_fit(
            regcore.fit(frame, f"Sales = {header}"), smf.ols("Sales ~ Weight", frame).fit()
        )


def test_a_division_by_zero_leaves_its_row_out_and_says_so():
    frame = SHOP.assign(Price=[0, *SHOP.Price[1:]])
    analysis = regcore.fit(frame, "Sales = (Ads / Price)")
    assert_same_fit(analysis, smf.ols("Sales ~ I(Ads / Price)", frame[1:]).fit())
    assert any("(Ads / Price) is undefined" in f.message for f in analysis.findings)
    assert "undefined" in analysis.predict({"Ads": [1], "Price": [0]})["note"][0]


def test_a_comparison_takes_a_category_that_was_never_seen():
    analysis = regcore.fit(SHOP, "Sales = (Region = South)")
    moon, north = analysis.predict({"Region": ["Moon", "North"]})["prediction"]
    assert moon == north == pytest.approx(SHOP.Sales[SHOP.Region != "South"].mean())


def test_bands_are_named_and_ordered_by_their_limits():
    table = regcore.fit(SHOP, "Sales = bands(Ads, 250, 800)").table("coefficients")
    assert list(table["term"][1:]) == ["bands(Ads): 250 to under 800", "bands(Ads): 800 and over"]
    assert "bands(Ads): under 250" in table.notes[0]


@pytest.mark.parametrize(
    "values", [SHOP.Ads, SHOP.Price, np.exp(SHOP.Price * 2), SHOP.Ads / 1e4, SHOP.Year]
)
def test_chosen_bands_are_round_and_each_holds_a_fair_share(values):
    analysis = regcore.fit(SHOP.assign(x=values), "Sales = bands(x)")
    edges = [float(label.split()[1]) for label in analysis.design.labels[1:]]
    assert all(float(f"{edge:.4g}") == edge for edge in edges)
    assert np.bincount(np.digitize(values, edges), minlength=4).min() > len(values) / 10


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("(3 < Price < 5)", 'two comparisons with "and"'),
        ("(Region = Nort)", 'did you mean "North"'),
        ("(Region > North)", "by = or <>"),
        ("(Region + 1)", "needs numbers"),
        ("(Day >= 7)", "write a date like"),
        ("(Day >= 1/1/2024)", "write a date like"),
        ("(Day >= '03/04/2024')", "not one clear date"),
        ("(Price >= Prise)", 'is never "Prise"'),
        ("(Ads / Prise)", 'did you mean "Price"'),
        ("(2 + 3)", "uses no column"),
        ("(Price * 1e999)", "too large"),
        ("(exp(Price))", 'no function "exp"'),
        ("(__import__('os'))", "no function"),
        ("bands(Ads, 25,000)", "rising numbers"),
        ("bands(Ads, low)", "rising numbers"),
        ("season(Day)^2", "to a power"),
        ("lag(Ads, 0)", "whole number from 1"),
        ("lag(Ads, -1)", "whole number from 1"),
        ("change(Sales)", "both the outcome and a driver"),
        ("(" * 150 + "Ads" + ")" * 150, "limit of 100"),
    ],
)
def test_a_mistake_is_named(term, words):
    with pytest.raises(regcore.RegcoreError, match=words):
        regcore.fit(SHOP, f"Sales = {term}")


def test_any_jumble_of_model_text_is_fitted_or_refused_in_words():
    random, fitted = np.random.default_rng(0), 0
    tokens = [*"()()+-*/^,=<'[] ", "Ads", "Price", "Region", "Day", "2", "ln(", "lag(", " and "]
    for _ in range(1500):
        text = "".join(random.choice(tokens, random.integers(1, 7)))
        try:
            spec = regcore.fit(SHOP[:40], f"Sales = ({text})").spec
        except regcore.RegcoreError:
            continue
        fitted += 1
        assert regcore.fit(SHOP[:40], spec.model_text).spec == spec, text
    assert fitted > 20
