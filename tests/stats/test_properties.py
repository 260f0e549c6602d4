"""What must not change a fit, and how often intervals cover the truth."""

import numpy as np
import pandas as pd
import pytest

import regcore
from regcore.results.catalogue import TABLE_KEYS
from tests.oracles import sales

METHODS = ["ols", "ridge", "lasso", "elastic", "robust", "logistic"]
RATES = ["poisson", "negbin", "gamma", "tweedie"]
every_case = pytest.mark.parametrize(
    ("method", "seed"), [(method, seed) for method in METHODS for seed in range(3)]
)


def fitted(frame, method, drivers="a + b + region"):
    outcome = "bought" if method == "logistic" else "y"
    analysis = regcore.fit(frame, f"{outcome} = {drivers}", method=method, weights="w")
    return analysis.table("coefficients").to_pandas().set_index("term"), analysis.table("fit")


def tied(seed):
    frame = sales(seed=seed)
    return frame.assign(y=frame.y.round())


def assert_same_fit(one, other, keys=("r_squared", "cv_rmse", "penalty", "f_p_value")):
    for key in keys:
        assert one[key] == pytest.approx(other[key], rel=1e-6, nan_ok=True)


@every_case
def test_row_and_column_order_change_nothing(method, seed):
    frame = tied(seed)
    table, fit = fitted(frame, method)
    shuffled = frame.sample(frac=1, random_state=seed)[frame.columns[::-1]]
    other, other_fit = fitted(shuffled, method, "region + b + a")
    pd.testing.assert_frame_equal(table, other.loc[table.index], rtol=1e-6)
    assert_same_fit(fit, other_fit)


@every_case
def test_units_and_shifts_of_a_driver_change_only_its_estimate(method, seed):
    frame, random = tied(seed), np.random.default_rng(seed)
    unit, shift = 10 ** random.uniform(-9, 9), 10 ** random.uniform(0, 6)
    table, fit = fitted(frame, method)
    other, other_fit = fitted(frame.assign(a=frame.a * unit, b=frame.b + shift), method)
    expected = table.estimate[1:] / [unit, 1, 1, 1]
    assert other.estimate[1:].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-6, abs=0)
    assert other.p_value[1:].to_numpy() == pytest.approx(
        table.p_value[1:].to_numpy(), 1e-5, nan_ok=True
    )
    assert_same_fit(fit, other_fit)


@pytest.mark.parametrize("method", ["ols", "ridge", "lasso", "robust"])
def test_units_and_shifts_of_the_outcome_carry_through(method):
    frame = tied(0)
    table, fit = fitted(frame, method)
    other, other_fit = fitted(frame.assign(y=frame.y * 1e6 + 1e12), method)
    expected = table.estimate * 1e6 + [1e12, 0, 0, 0, 0]
    assert other.estimate.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-6)
    assert_same_fit(fit, other_fit, ["r_squared"])


@pytest.mark.parametrize("options", ["", "se=hc3", "method=robust", "method=ridge", "weights=w"])
def test_intervals_cover_95_percent(options):
    random, hits = np.random.default_rng(7), {"slope": [], "mean": [], "case": [], "total": []}
    for _ in range(500):
        a, b = random.normal(size=(2, 66))
        w = random.uniform(0.3, 3, 66) if "weights" in options else np.ones(66)
        mean = 1 + 2 * a - b
        y = mean + random.normal(size=66) / np.sqrt(w)
        data = {"a": a, "b": b, "w": w, "y": np.where(np.arange(66) < 60, y, np.nan)}
        analysis = regcore.fit(data, "y = a + b", options)
        slope, new = analysis.table("coefficients"), analysis.table("forecast")
        total = analysis.table("forecast_total")
        hits["case"] += list((new["low"] < y[60:]) & (y[60:] < new["high"]))
        hits["total"].append(total["low"][0] < y[60:].sum() < total["high"][0])
        if "ridge" not in options:
            hits["slope"].append(slope["low"][1] < 2 < slope["high"][1])
            hits["mean"] += list((new["mean_low"] < mean[60:]) & (mean[60:] < new["mean_high"]))
    for covered in filter(None, hits.values()):
        assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("seed", range(220))
def test_any_awkward_table_gives_results_or_a_plain_refusal(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([2, 3, 5, 8, 14, 30, 70]))
    makers = [
        lambda: random.normal(size=rows),
        lambda: random.lognormal(size=rows) * 10.0 ** random.integers(-8, 9),
        lambda: random.integers(0, 2, rows),
        lambda: random.integers(0, 4, rows),
        lambda: np.where(random.random(rows) < 0.2, np.nan, random.random(rows)),
        lambda: np.arange(rows) == 1,
        lambda: np.full(rows, 0.1),
        lambda: np.arange(rows) * 1.5,
    ]
    data = {name: makers[random.integers(len(makers))]() for name in ("a", "b", "y")}
    data["g"], data["w"] = random.choice(list("pqr"), rows), random.integers(0, 5, rows)
    data["d"] = np.datetime64("2024-01-01") + random.integers(0, 900, rows).astype("m8[D]")
    terms = [
        "a",
        "b",
        "g",
        "a*b",
        "a^2",
        "ln(a)",
        "sqrt(b)",
        "a*g",
        "d",
        "quarter(d)",
        "category(b)",
    ]
    drivers = " + ".join(random.choice(terms, random.integers(1, 5), replace=False))
    method = random.choice([*METHODS, *RATES, "dynamic"])
    outcome = (
        "y" if method in ("logistic", *RATES) else random.choice(["y", "y", "ln(y)", "sqrt(y)"])
    )
    extra = ["", "intercept=no", "weights=w", "spend=a; margin=0.4", "grid=a"]
    extra += ["se=hc3", "se=hac", "se=cluster(g)"] * (method in ("ols", *RATES))
    extra += ["time=rows; ahead=3", "time=rows"]
    extra += ["exposure=w"] * 3 * (method in RATES)
    try:
        analysis = regcore.fit(data, f"{outcome} = {drivers}", random.choice(extra), method=method)
    except regcore.RegcoreError as error:
        assert str(error).endswith((".", "?"))  # noqa: PT017 - either result is acceptable
        return
    for key in TABLE_KEYS:
        try:
            records = analysis.table(key).records()
        except regcore.RegcoreError:
            assert analysis.why_not(key) or analysis.spec.options.se.kind != "classic"
        else:
            words = " ".join(v for row in records for v in row.values() if isinstance(v, str))
            assert not {"nan", "inf"} & set(
                words.replace("(", " ").replace(")", " ").replace("%", "").split()
            )
    assert len(analysis.predict(data)) == rows
