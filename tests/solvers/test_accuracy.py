from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import regcore
from tests.benchmarks.nist import PROBLEMS, digits
from tests.oracles import correct_digits, exact_least_squares
from tests.shared import DATA, needs_shared, shared_json

STRESS = shared_json("stress/exact.json", {})


@needs_shared
@pytest.mark.parametrize("name", PROBLEMS)
def test_nist_problems_have_13_digits_from_the_command_line(name):
    assert min(digits(name)) >= 13


def assert_exact(table, columns, y, least):
    estimates, errors = exact_least_squares(columns, y)
    assert correct_digits(table["estimate"], estimates) >= least
    assert correct_digits(table["std_error"], errors) >= least


@pytest.mark.parametrize(
    ("x", "degree"),
    [
        pytest.param(np.arange(1990.0, 2026), 4, id="quartic in years"),
        pytest.param(np.arange(2015.0, 2027), 4, id="quartic in twelve years"),
        pytest.param(np.arange(2000.0, 2026), 5, id="quintic in years"),
        pytest.param(45_000 + np.arange(30.0), 3, id="cubic in a month of serials"),
        pytest.param(45_000 + np.arange(730.0), 3, id="cubic in two years of serials"),
        pytest.param(2000 + np.arange(300) / 12, 4, id="quartic in fractional years"),
    ],
)
def test_polynomials_far_from_zero_have_12_digits(x, degree):
    centred = (x - x.mean()) / x.std()
    y = np.round(50 + 9 * np.sin(2 * centred) + np.random.default_rng(0).normal(size=len(x)), 2)
    table = regcore.fit({"x": x, "y": y}, f"y = poly(x, {degree})").table("coefficients")
    assert_exact(table, [[Fraction(v) ** k for v in x] for k in range(degree + 1)], y, 12)


@pytest.mark.parametrize(
    ("closeness", "least", "is_refined"), [(1.0, 10, False), (3e-3, 11, True), (1e-7, 12, True)]
)
def test_large_problems_get_the_precision_that_they_need(closeness, least, is_refined):
    random = np.random.default_rng(1)
    a, other, c = random.normal(size=(3, 14_000))
    data = {"a": a + 1e4, "b": a + closeness * other, "c": c}
    data["y"] = 2 * a - data["b"] + c + random.normal(size=len(a))
    analysis = regcore.fit(data)
    columns = [[Fraction(1)] * len(a), *([Fraction(v) for v in data[name]] for name in "abc")]
    assert_exact(analysis.table("coefficients"), columns, data["y"], least)
    assert (analysis.model.solution.basis.correction is not None) == is_refined


def test_weights_keep_the_precision():
    """A weight of 4 is a row scaled by 2, which fractions can do exactly."""
    random = np.random.default_rng(2)
    x, roots = np.arange(1990.0, 2026), random.integers(1, 4, 36)
    y = np.round(random.normal(size=36) + np.cos(x / 5), 2)
    table = regcore.fit({"x": x, "y": y, "w": roots**2}, "y = poly(x, 4)", weights="w").table(
        "coefficients"
    )
    columns = [[Fraction(v) ** k * int(r) for v, r in zip(x, roots, strict=True)] for k in range(5)]
    assert_exact(table, columns, [Fraction(v) * int(r) for v, r in zip(y, roots, strict=True)], 12)


@needs_shared
@pytest.mark.parametrize("name", sorted(set(STRESS) - {"perfect"}))
def test_extreme_scales_and_offsets(name):
    analysis = regcore.fit(DATA / "stress" / f"{name}.csv", "y")
    assert correct_digits(analysis.table("coefficients")["estimate"], STRESS[name]["coef"]) >= 12
    assert correct_digits(analysis.table("coefficients")["std_error"], STRESS[name]["se"]) >= 12
    assert analysis.table("fit")["r_squared"][0] == pytest.approx(STRESS[name]["r_squared"], 1e-12)


@needs_shared
@pytest.mark.parametrize(
    ("name", "model", "reason"),
    [
        ("collinear", "y = x1 + x2 + x3", "exact combination of x1 and x2"),
        ("dummy_trap", "y = x1 + x2 + x3 + x4", "exact combination of x2 and x3"),
        ("constant", "y = x1 + x2 + x3", "same value in every row"),
    ],
)
def test_a_redundant_column_is_named_and_the_rest_fitted(name, model, reason):
    analysis = regcore.fit(DATA / "stress" / f"{name}.csv", model)
    table, frame = analysis.table("coefficients"), pd.read_csv(DATA / "stress" / f"{name}.csv")
    assert np.isnan(table["estimate"][-1])
    assert reason in table["note"][-1]
    assert any(f.code == "redundant" and reason in f.message for f in analysis.findings)
    columns = [[Fraction(v) for v in frame[c]] for c in frame.columns[1:-1]]
    kept = {key: table[key][:-1] for key in ("estimate", "std_error")}
    assert_exact(kept, [[Fraction(1)] * len(frame), *columns], frame.y, 12)


@needs_shared
def test_a_perfect_fit_has_no_p_values():
    analysis = regcore.fit(DATA / "stress" / "perfect.csv", "y")
    table = analysis.table("coefficients")
    assert table["estimate"] == pytest.approx([1, 2, 0], abs=1e-14)
    assert np.isnan([*table["p_value"], *analysis.table("anova")["p_value"]]).all()
    assert np.isnan(analysis.table("fit")["f_p_value"][0])
    assert analysis.findings[0].code == "perfect_fit"


@needs_shared
def test_leverage_one_is_named_and_leaves_no_infinities():
    analysis = regcore.fit(DATA / "stress" / "leverage1.csv", "y")
    residuals = analysis.table("residuals")
    assert residuals["leverage"][0] == 1
    assert np.isnan([residuals["studentized"][0], analysis.table("fit")["cv_rmse"][0]]).all()
    assert [f.cells for f in analysis.findings if f.code == "leverage_one"] == [("A2:D2",)]
    robust = regcore.fit(DATA / "stress" / "leverage1.csv", "y", se="hc3").table("coefficients")
    assert np.isnan(robust["std_error"]).all()
    assert "row 2" in robust.notes[0]


@needs_shared
def test_more_terms_than_rows_is_refused_in_favour_of_ridge():
    with pytest.raises(regcore.FitError, match="method=ridge"):
        regcore.fit(DATA / "stress" / "p_gt_n.csv", "y")
    frame = pd.read_csv(DATA / "stress" / "p_gt_n.csv")
    x, y = (part - part.mean() for part in (frame.drop(columns="y"), frame.y))
    expected = np.linalg.solve(x.T @ x + 2 * np.eye(8), x.T @ y)
    ridge = regcore.fit(frame, "y", method="ridge", penalty=2, standardize=False)
    assert ridge.table("coefficients")["estimate"][1:] == pytest.approx(expected, rel=1e-10)


def test_an_exact_zero_is_zero():
    table = regcore.fit({"x": [1, 2, 3], "y": [2, 4, 6]}).table("coefficients")
    assert list(table["estimate"]) == [0, 2]


def test_no_residual_degrees_of_freedom():
    analysis = regcore.fit({"x": [1, 2, 4], "y": [3, 4, 12]}, "y = x + x^2")
    assert analysis.table("coefficients")["estimate"] == pytest.approx([4, -2, 1])
    assert np.isnan(analysis.table("coefficients")["std_error"]).all()
    assert analysis.findings[0].code == "no_residual_df"


@pytest.mark.parametrize("rows", [40, 300_000])
def test_dependencies_are_found_through_rounding(rows):
    random = np.random.default_rng(3)
    a, b, y = np.round(random.normal(5e6, 1e3, (3, rows)), 2)
    group = random.integers(0, 3, rows)
    data = {"a": a, "b": b, "total": np.round(a + b, 2), "y": y, "group": group}
    data |= {"is_last": group == 2, "noise": np.where(group, 0.3, 0.1 + 0.2)}
    table = regcore.fit(data, "y = a + b + total + noise + category(group) + is_last").table(
        "coefficients"
    )
    assert list(table["term"][np.isnan(table["estimate"])]) == ["total", "noise", "is_last"]


def test_numbers_too_large_to_square_are_refused():
    with pytest.raises(regcore.FitError, match="change their units"):
        regcore.fit({"x": [1e200, 2e200, 4e200, 3e200], "y": [1, 2, 3, 5]}, "y = x^2")
