"""A seeded panel of stores, and what pandas makes of its lags."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from regcore.validation.backtest import plan_of


def panel(stores=4, periods=36, freq="MS", gaps=0.0, shuffled=False, seed=0):
    """Sales follow this period's TV and the last one's, with errors that come in runs."""
    random = np.random.default_rng(seed)
    dates = pd.date_range("2021-01-01", periods=periods, freq=freq)
    parts = []
    for store in range(stores):
        tv, noise = random.uniform(10, 90, periods).round(1), random.normal(0, 4, periods)
        for at in range(1, periods):
            noise[at] += 0.7 * noise[at - 1]
        sales = 200 + 10 * store + (1 + store / 4) * tv + 0.5 * np.roll(tv, 1) + noise
        price = random.uniform(3, 6, periods).round(2)
        columns = {"Date": dates, "Store": f"S{store + 1:02}", "TV": tv, "Price": price}
        parts.append(pd.DataFrame(columns | {"Sales": sales, "t": np.arange(1, periods + 1)}))
    frame = pd.concat(parts)
    frame = frame[random.random(len(frame)) >= gaps]
    return (frame.sample(frac=1, random_state=1) if shuffled else frame).reset_index(drop=True)


def data(frame):
    """Without the helper column that numbers the periods."""
    return frame.drop(columns="t")


def earlier(frame, name, back=1):
    """By a join on the period's number, so that neither order nor gaps matter."""
    later = frame[["Store", "t", name]].assign(t=frame.t + back)
    return frame[["Store", "t"]].merge(later, how="left")[name].to_numpy()


def assert_same_fit(analysis, oracle):
    table = analysis.table("coefficients")
    assert analysis.table("fit")["rows_used"][0] == oracle.nobs
    assert np.sort(table["estimate"]) == pytest.approx(np.sort(oracle.params), rel=1e-8)
    assert np.sort(table["std_error"]) == pytest.approx(np.sort(oracle.bse), rel=1e-6)


def backtest_errors(formula, rows, design):
    """By statsmodels, from the design's origins. `rows` are its periods, from the first on."""
    plan, errors = plan_of(design), {}
    for origin in np.subtract(plan.origins, design.timing.periods.min() - 1):
        later = rows[origin : origin + plan.horizon]
        misses = smf.ols(formula, rows[:origin]).fit().predict(later) - later.Sales
        errors |= {(row, step): miss for step, (row, miss) in enumerate(misses.items(), 1)}
    return pd.Series(errors).rename_axis(["row", "step"]).dropna()
