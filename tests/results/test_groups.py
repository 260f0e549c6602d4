"""`where`, `by` and `window`, against a loop of statsmodels fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.regression.rolling import RollingOLS

import regcore
from excel_addin.functions import LINREG_COEF, LINREG_PREDICT, LINREG_RESID, LINREG_STAT
from regcore.cli import main
from tests.panels import assert_same_fit, data, earlier, panel

MESSY = panel(stores=5, gaps=0.1, shuffled=True)
MODEL, FORMULA = "Sales = TV + Price", "Sales ~ TV + Price"


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("Store = s02", "Store == 'S02'"),
        ("Store <> S02 and TV >= 30 or Price < 3.5", "Store != 'S02' and TV >= 30 or Price < 3.5"),
        ("year(Date) >= 2022", "t > 12"),
        ("TV / Price > 10", "TV / Price > 10"),
    ],
)
def test_where_equals_filtering_first(where, query):
    analysis = regcore.fit(data(MESSY), MODEL, f"where={where}; level=0.9")
    assert_same_fit(analysis, smf.ols(FORMULA, MESSY.query(query)).fit())
    assert list(analysis.table("residuals")["row"]) == list(MESSY.query(query).index + 2)
    assert analysis.table("fit")["rows_read"][0] == len(MESSY)
    assert not any(finding.code == "many_rows_left_out" for finding in analysis.findings)


@pytest.mark.parametrize("level", ["North-East", "Trinidad and Tobago", "St. Louis (MO)", "007"])
def test_a_category_needs_no_quotes(level):
    frame = data(MESSY).replace({"S02": level})
    analysis = regcore.fit(frame, "Sales", where=f"Store = {level} and TV > 0")
    assert analysis.spec.model_text == "Sales = trend(Date) + TV + Price"
    assert analysis.table("fit")["rows_used"][0] == (frame.Store == level).sum()


def test_a_quoted_value_may_hold_what_ends_an_option():
    frame = data(MESSY).replace({"S02": "a; b, c=d's"})
    analysis = regcore.fit(frame, MODEL, "where=Store = 'a; b, c=d''s'; level=0.9")
    assert_same_fit(analysis, smf.ols(FORMULA, MESSY[MESSY.Store == "S02"]).fit())


@pytest.mark.parametrize(
    ("where", "words"),
    [("TV", "not a condition"), ("TV > 999", "No row has"), ("lag(TV) > 1", "own columns")],
)
def test_a_wrong_filter_is_refused(where, words):
    with pytest.raises(regcore.RegcoreError, match=words):
        regcore.fit(data(MESSY), MODEL, where=where)


def assert_rows_match(table, oracle):
    assert table.estimate.to_numpy() == pytest.approx(oracle.params.to_numpy(), rel=1e-9)
    assert table.std_error.to_numpy() == pytest.approx(oracle.bse.to_numpy(), rel=1e-9)
    assert table.p_value.to_numpy() == pytest.approx(oracle.pvalues.to_numpy(), rel=1e-6)
    assert table.low.to_numpy() == pytest.approx(oracle.conf_int()[0].to_numpy(), rel=1e-8)


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ("", lambda rows: smf.ols(FORMULA, rows).fit()),
        ("weights=Price", lambda rows: smf.wls(FORMULA, rows, weights=rows.Price).fit()),
        ("intercept=no", lambda rows: smf.ols(f"{FORMULA} - 1", rows).fit()),
        ("se=hc3", lambda rows: smf.ols(FORMULA, rows).fit(cov_type="HC3", use_t=True)),
    ],
)
def test_each_group_has_its_own_fit(options, fit):
    analysis = regcore.fit(data(MESSY), MODEL, options, by="Store")
    table = analysis.table("coefficients").to_pandas()
    assert table.columns[0] == "Store"
    assert list(table.Store.unique()) == sorted(MESSY.Store.unique())
    for store, rows in MESSY.groupby("Store"):
        assert_rows_match(table[table.Store == store], fit(rows))
        alone = regcore.fit(data(rows), MODEL, options).table("coefficients").to_pandas()
        pd.testing.assert_frame_equal(
            table[table.Store == store].iloc[:, 1:].reset_index(drop=True), alone
        )
    assert list(analysis.table("fit")["r_squared"]) == pytest.approx(
        [fit(rows).rsquared for _, rows in MESSY.groupby("Store")]
    )


def test_a_group_that_fails_gives_its_reason_and_the_others_stand():
    frame = data(MESSY).assign(Store=["Tiny", "Tiny", *MESSY.Store[2:]])
    frame.loc[frame.Store == "S01", "Price"] = 4.0
    analysis = regcore.fit(frame, MODEL, by="Store")
    table = analysis.table("coefficients").to_pandas().set_index(["Store", "term"])
    assert "Too few rows" in table.note["Tiny", ""]
    assert "same value in every row" in table.note["S01", "Price"]
    assert_rows_match(table.loc["S03"], smf.ols(FORMULA, frame[frame.Store == "S03"]).fit())
    assert "Too few rows" in analysis.table("anova")["note"][-1]
    assert "1 of 6 groups cannot be fitted (Tiny)" in analysis.findings[0].message


def test_a_group_may_lack_a_category():
    frame = data(MESSY).assign(Kind=np.resize(["a", "b", "c"], len(MESSY)))
    frame = frame[(frame.Store != "S01") | (frame.Kind != "a")]
    table = regcore.fit(frame, "Sales = Kind", by="Store").table("coefficients").to_pandas()
    for store, rows in frame.groupby("Store"):
        assert_rows_match(table[table.Store == store], smf.ols("Sales ~ Kind", rows).fit())


def test_windows_equal_rolling_least_squares():
    frame = panel(stores=1, periods=90, freq="B")
    analysis = regcore.fit(data(frame).sample(frac=1, random_state=0), "Sales = TV", window=20)
    oracle = RollingOLS.from_formula("Sales ~ TV", frame, window=20).fit()
    table = analysis.table("coefficients").to_pandas().query("term == 'TV'")
    assert list(table.Date) == list(frame.Date[19:].dt.strftime("%Y-%m-%d"))
    assert table.estimate.to_numpy() == pytest.approx(oracle.params.TV[19:].to_numpy())
    assert table.std_error.to_numpy() == pytest.approx(oracle.bse.TV[19:].to_numpy())
    assert analysis.table("fit")["r_squared"] == pytest.approx(oracle.rsquared[19:].to_numpy())
    latest = oracle.params.iloc[-1] @ [1, 50]
    assert analysis.predict({"TV": [50]})["prediction"] == pytest.approx([latest])


def test_windows_count_periods_within_each_group_and_lags_reach_behind_them():
    frame = MESSY.assign(Before=earlier(MESSY, "TV")).dropna()
    analysis = regcore.fit(data(MESSY), "Sales = lag(TV)", "by=Store; window=18")
    table = analysis.table("coefficients").to_pandas()
    expected = 0
    for store, rows in frame.groupby("Store"):
        for end in rows[rows.t >= rows.t.min() + 17].itertuples():
            ours = table[(table.Store == store) & (table.Date == f"{end.Date:%Y-%m-%d}")]
            run = rows[rows.t.between(end.t - 17, end.t)]
            assert_rows_match(ours, smf.ols("Sales ~ Before", run).fit())
            expected += 2
    assert len(table) == expected > 100


def test_a_window_longer_than_a_group_is_that_groups_reason():
    frame = data(MESSY[(MESSY.Store != "S02") | (MESSY.t < 10)])
    table = regcore.fit(frame, MODEL, "by=Store; window=18").table("fit").to_pandas()
    assert table.note[table.Store == "S02"].item().endswith("do not span 18 periods.")
    with pytest.raises(regcore.FitError, match="shorter window"):
        regcore.fit(frame, MODEL, window=99)


def test_new_rows_go_to_their_own_group_in_their_own_order():
    analysis = regcore.fit(data(MESSY), MODEL, by="Store")
    new = pd.DataFrame({"Store": ["s03", "Moon", "S01", "S03"], "TV": [20, 30, 40, 50], "Price": 4})
    forecast = analysis.predict(new)
    fits = {store: smf.ols(FORMULA, rows).fit() for store, rows in MESSY.groupby("Store")}
    expected = [
        fits[s].predict(new)[at] if s else np.nan for at, s in enumerate(["S03", "", "S01", "S03"])
    ]
    assert forecast["prediction"] == pytest.approx(expected, nan_ok=True)
    assert list(forecast["Store"]) == ["S03", "Moon", "S01", "S03"]
    assert forecast["note"][1] == 'No fitted row has this "Store".'
    totals = analysis.predict_total(new.drop(index=1))
    assert totals["prediction"] == pytest.approx([expected[2], expected[0] + expected[3]])


def cells(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def test_formulas_give_every_group():
    frame = MESSY[["Store", "TV", "Sales"]]
    fits = {store: smf.ols("Sales ~ TV", rows).fit() for store, rows in frame.groupby("Store")}
    header, *rows = LINREG_COEF(cells(frame), "Sales = TV", "by=Store")
    assert header == ["Store", "Term", "Effect on Sales", "Note"]
    assert [row[2] for row in rows] == pytest.approx(
        [b for fit in fits.values() for b in fit.params]
    )
    slopes = LINREG_STAT("estimate(TV)", cells(frame), "Sales = TV", "by=Store")
    assert dict(slopes) == pytest.approx({store: fit.params.TV for store, fit in fits.items()})
    fitted = pd.concat(fit.fittedvalues for fit in fits.values()).sort_index().tolist()
    predicted = LINREG_PREDICT(cells(frame), cells(frame), "Sales = TV", "by=Store")
    assert [row[0] for row in predicted[1:]] == pytest.approx(fitted)
    beside = LINREG_RESID(cells(frame), "Sales = TV", "by=Store")
    assert [row[3] for row in beside[1:]] == pytest.approx(fitted)


def test_the_command_prints_every_group_and_the_accuracy(tmp_path, capsys):
    data(MESSY).to_csv(file := tmp_path / "stores.csv", index=False)
    assert main(["fit", str(file), MODEL, "--options", "by=Store; where=Date < 2023-01-01"]) == 0
    printed = capsys.readouterr().out
    for store, rows in MESSY[MESSY.t <= 24].groupby("Store"):
        assert f"{store} TV {smf.ols(FORMULA, rows).fit().params.TV:#.4g} " in " ".join(
            printed.split()
        )
    assert "Accuracy on unseen rows" in printed
