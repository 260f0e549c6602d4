import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.design.spec import ModelSpec
from regcore.terms.factors import Factor, Term
from tests.oracles import sales

FRAME = sales(200, blanks=False).assign(
    day=pd.Timestamp("2024-03-05") + pd.to_timedelta(np.arange(200) * 3, "D"),
    size=lambda rows: np.where(rows.w > 2, "Big", "small"),
)
FRAME["years"] = (FRAME.day - FRAME.day.min()).dt.days / 365.25


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("y = a*b", "y ~ a:b"),
        ("y = a^2 + b^0.5 + a^-1", "y ~ I(a**2) + I(b**0.5) + I(1 / a)"),
        ("y = poly(b, 3)", "y ~ b + I(b**2) + I(b**3)"),
        ("y = poly(ln(a), 2)*b", "y ~ np.log(a):b + I(np.log(a)**2):b"),
        ("LN( Y ) = Log10(A) + sqrt([b])", "np.log(y) ~ np.log10(a) + np.sqrt(b)"),
        ("y = category(w)", "y ~ C(w)"),
        ("y = category(w, 3)", "y ~ C(w, Treatment(3.0))"),
        ("y = category(region, north)", "y ~ C(region, Treatment('North'))"),
        ("y = a + region + a*region", "y ~ a * region"),
        ("y = a*region", "y ~ a:region"),
        ("y = region + a*region", "y ~ region + a:region"),
        ("y = region + size + region*size", "y ~ region * size"),
        ("y = day", "y ~ years"),
        ("y = trend(day) + day^2", "y ~ years + I(years**2)"),
        ("y = month(day)", "y ~ C(day.dt.month)"),
        ("y = quarter(day) + weekday(day)", "y ~ C(day.dt.quarter) + C(day.dt.day_of_week)"),
        ("y = a + a + b*a + a*b + a*a", "y ~ a + a:b + I(a**2)"),
    ],
)
def test_each_form_means_what_it_does_in_statsmodels(model, formula):
    analysis, expected = regcore.fit(FRAME, model), smf.ols(formula, FRAME).fit()
    estimates = analysis.table("coefficients")["estimate"]
    assert np.sort(estimates) == pytest.approx(np.sort(expected.params), rel=1e-7)
    assert ModelSpec.parse(analysis.spec.model_text) == analysis.spec


def test_coefficients_are_named_and_ordered_as_written():
    table = regcore.fit(FRAME, "y = b + region + a*size + a + quarter(day)").table("coefficients")
    assert list(table["term"]) == [
        *["Intercept", "b", "region: North", "region: South", "a*size: small", "a"],
        *["quarter(day): Q2", "quarter(day): Q3", "quarter(day): Q4"],
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Ad spend",
        "Q1 (net)",
        "2024",
        "a+b",
        "x]y[",
        "Intercept",
        "1",
        "log",
        "__import__('os')",
        "e-mail",
        "a=b; c",
    ],
)
def test_any_header_can_be_written_and_is_never_evaluated(header):
    spec = ModelSpec(Factor.of("y"), (Term((Factor.of(header),)),))
    assert ModelSpec.parse(spec.model_text) == spec
    table = regcore.fit({header: [1, 2, 4], "y": [3, 5, 9]}, spec.model_text).table("coefficients")
    assert table["estimate"] == pytest.approx([1, 2])


def test_a_header_with_a_unit_needs_no_brackets():
    assert ModelSpec.parse("Sales (2) = Price (USD) + ln(Area (m2))").columns == (
        "Sales (2)",
        "Price (USD)",
        "Area (m2)",
    )


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("y = log(a)", r"character 5.*ln\(...\).*log10"),
        ("y = a + regoin", 'character 9.*no column "regoin".*did you mean "region"'),
        ("y = a +", "At the end.*header is needed"),
        ("a + b", 'character 3.*the outcome, then "="'),
        ("y = a - b", r"To calculate, write \(a - b\)"),
        ("y = 2*a", r"needs brackets, as in \[2\]"),
        ("y = 0 + a", "intercept=no"),
        ("y = [a", '"]" is missing'),
        ("y = ln(a", r'"\)"'),
        ("y = (a + )*w", "character 10"),
        ("y = a^b", "a number is needed"),
        ("y = a^99", "at most 20"),
        ("y = poly(a, 2.5)", "whole number"),
        ("y = ln(a) - b", "inside parentheses"),
        ("month(day) = a", "the outcome must be"),
        ("y = a + y", "both the outcome and a driver"),
        ("region = a", "is text.*column of numbers"),
        ("size = a", "method=logistic"),
        ("day = a", "holds dates"),
        ("y = ln(region)", "needs numbers"),
        ("y = month(w)", r"needs dates.*category\(w\)"),
        ("y = region^2", "categories to a power"),
        ("y = category(region, Nort)", 'did you mean "North"'),
    ],
)
def test_a_mistake_names_its_place_and_the_way_out(model, words):
    with pytest.raises(regcore.ModelError, match=words):
        regcore.fit(FRAME, model)


def test_with_no_model_the_last_numbers_are_explained_by_every_usable_column():
    data = {
        "ID": range(12),
        "Period": range(12),
        "Remark": [f"note {row}" for row in range(12)],
        "Rate": [0.2] * 12,
        "Sparse": [1, 2] + [None] * 10,
        "Promo": [True, False, False] * 4,
        "Units": FRAME.y[:12],
        "Shop": ["a", "b"] * 6,
    }
    analysis = regcore.fit(data)
    assert analysis.spec.model_text == "Units = Period + Promo + Shop"
    unused = [f.message.split('"')[1] for f in analysis.findings if f.code == "column_unused"]
    assert unused == ["ID", "Remark", "Rate", "Sparse"]
    assert regcore.fit(data, "period").spec.model_text == "Period = Promo + Units + Shop"


def test_too_many_model_columns_are_refused_before_they_are_built():
    data = {"a": np.arange(9000) % 100, "b": np.arange(9000) % 97, "y": np.arange(9000.0) ** 0.5}
    with pytest.raises(regcore.LimitError, match="9,700 model columns"):
        regcore.fit(data, "y = category(a)*category(b)")
    with pytest.raises(regcore.LimitError, match="terms"):
        ModelSpec.parse("y = " + "*".join(f"poly(x{index}, 20)" for index in range(9)))
