"""The event, figures from unseen rows, cut-offs, the scorecard and each applicant's reasons."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import statsmodels.formula.api as smf
from sklearn.metrics import confusion_matrix, roc_auc_score

import regcore
from regcore.results.charts.catalogue import answer_charts, check_chart, check_keys
from regcore.validation.unseen import unseen
from tests.policies import loans, ticked
from tests.results.test_pricing import following, warnings
from tests.shared import DATA, needs_shared

ROWS = loans()
IS_BAD = ROWS.Status.eq("Bad").to_numpy()
MODEL, OPTIONS = "Status = Home + Job + Income", "method=logistic; event=Bad; costs=5, 1"
FIT = regcore.fit(ROWS, MODEL, OPTIONS)


def oracle(rows):
    return smf.logit("Bad ~ Home + Job + Income", rows.assign(Bad=rows.Status.eq("Bad") * 1)).fit(
        disp=0
    )


@pytest.fixture(scope="module")
def chances():
    """By statsmodels, with the same rows held back."""
    held, chances = FIT.model.once(unseen).rows, pd.Series(np.nan, ROWS.index)
    folds = np.split(held, np.flatnonzero(np.diff(held) < 0) + 1)
    assert len(folds) == 5
    for fold in folds:
        chances[fold] = oracle(ROWS.drop(fold)).predict(ROWS.loc[fold])
    return chances.to_numpy()


def test_auc_gini_and_ks_are_of_unseen_rows(chances):
    [fit], auc = FIT.table("fit").records(), roc_auc_score(IS_BAD, chances)
    ks = scipy.stats.ks_2samp(chances[IS_BAD], chances[~IS_BAD]).statistic
    assert [fit["unseen_auc"], fit["gini"], fit["ks"]] == pytest.approx([auc, 2 * auc - 1, ks])


def test_noise_ranks_the_fitted_rows_and_no_others():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(len(ROWS), 200))).add_prefix("x")
    [fit] = regcore.fit(noise.assign(y=IS_BAD), "y", "method=logistic").table("fit").records()
    assert fit["auc"] > 0.62
    assert abs(fit["unseen_auc"] - 0.5) < 0.05


def test_rows_that_count_cases_rank_as_the_cases_do():
    counted = ROWS.groupby(["Home", "Job", "Status"], as_index=False).size()
    fits = [
        regcore.fit(*each, method="logistic")
        for each in (
            (ROWS, "Status = Home + Job"),
            (counted, "Status = Home + Job", "weights=size"),
        )
    ]
    assert fits[1].table("fit")["gini"] == pytest.approx(fits[0].table("fit")["gini"], abs=0.02)


def test_the_order_of_the_rows_changes_no_figure():
    shuffled = regcore.fit(ROWS.sample(frac=1, random_state=0), MODEL, OPTIONS)
    assert shuffled.table("cutoffs")["cost"] == pytest.approx(FIT.table("cutoffs")["cost"])


def test_cutoffs_and_the_confusion_table(chances):
    rows = FIT.table("cutoffs").records()
    for row in rows:
        [[_, alarms], [missed, caught]] = confusion_matrix(IS_BAD, chances >= row["threshold"])
        expected = [caught + alarms, caught, missed, alarms, 5 * missed + alarms]
        assert list(row.values())[1:6] == pytest.approx(expected)
    [best] = [row for row in rows if row["best"]]
    assert best["cost"] == min(row["cost"] for row in rows)
    assert best["threshold"] == pytest.approx(1 / 6, abs=0.05)
    expected = confusion_matrix(IS_BAD, chances >= best["threshold"]).T[::-1, ::-1]
    assert np.array([row[1:] for row in FIT.table("confusion").rows()]) == pytest.approx(expected)


def test_the_scorecard_adds_up_to_each_applicant_s_points():
    new, table = loans(30, 4).drop(columns="Status"), FIT.table("scorecard")
    chance = oracle(ROWS).predict(new).to_numpy()
    expected = 600 + 20 * np.log2((1 - chance) / chance / 50)
    assert [table["points"] @ ticked(table, case) for _, case in new.iterrows()] == pytest.approx(
        expected
    )
    assert FIT.predict(new)["points"] == pytest.approx(expected)


def test_scored_rows_keep_their_identifier_and_get_their_reasons():
    new = pd.DataFrame(
        [
            [11, "Rent", "Temp", 45],
            [12, "Own", "Fixed", 10],
            [13, "Own", "Fixed", 90],
            [14, "Tent", "Temp", 9],
        ],
        columns=["Loan ID", "Home", "Job", "Income"],
    )
    scored = FIT.predict(new)
    assert list(scored["id"]) == ["11", "12", "13", "14"]
    assert list(scored["reasons"]) == ["Job: Temp; Home: Rent", "low Income", "", ""]
    waiting = ROWS.assign(Status=ROWS.Status.mask(ROWS.index > 2_997))
    assert list(regcore.fit(waiting, MODEL, OPTIONS).table("forecast")["id"]) == ["72999", "73000"]


@pytest.mark.parametrize("header", ["SK_ID_CURR", "IDpol", "PolicyNumber", "Loan no", "Account"])
@pytest.mark.parametrize("names", [[100_002, 7], ["007", "12345678901234567890"]])
def test_an_identifier_stays_as_it_was_written(header, names, tmp_path):
    new = pd.DataFrame({header: names, "Home": "Own", "Job": "Temp", "Income": [30, 40]})
    new.to_csv(tmp_path / "new.csv", index=False)
    for source in (new, tmp_path / "new.csv"):
        assert list(FIT.predict(source)["id"]) == list(map(str, names))


def test_reasons_call_neither_a_blank_nor_a_place_on_a_curve_low():
    rows = ROWS.assign(
        Income=ROWS.Income.mask(IS_BAD & (ROWS.index % 2 == 0) | (ROWS.index % 20 == 0))
    )
    reasons = regcore.fit(rows, "Status = Income", f"{OPTIONS}; blanks=keep").predict(rows)[
        "reasons"
    ]
    assert set(reasons[rows.Income.isna()]) == {"Income is blank"}
    curved = regcore.fit(ROWS, "Status = Income + Income^2", OPTIONS)
    assert curved.predict({"Income": [12]})["reasons"][0] == "Income: 12"


def test_the_event_is_named_in_every_chart():
    model = FIT.model
    charts = [
        *answer_charts(model).values(),
        *(check_chart(model, key) for key in check_keys(model)),
    ]
    assert [c.title for c in charts if '"Bad"' not in f"{c.title} {c.x.label} {c.y.label}"] == []


def test_a_model_of_the_commoner_value_offers_the_rarer():
    mended = following(regcore.fit(ROWS, MODEL, "method=logistic"), "common_event")
    assert mended.table("coefficients")["estimate"] == pytest.approx(oracle(ROWS).params)


@pytest.mark.parametrize(("share_of_bad", "is_warned"), [(0.3, True), (0.08, False)])
def test_blanks_that_go_with_the_outcome_get_a_warning(share_of_bad, is_warned):
    is_blank = np.random.default_rng(7).random(len(ROWS)) < np.where(IS_BAD, share_of_bad, 0.08)
    rows = ROWS.assign(Income=ROWS.Income.mask(is_blank))
    fit = regcore.fit(rows, MODEL, OPTIONS)
    assert ("blanks_differ" in warnings(fit)) == is_warned
    if is_warned:
        assert np.isfinite(following(fit, "blanks_differ").predict(rows)["points"]).all()


@needs_shared
def test_the_applicants_with_no_income_are_scored():
    fit = regcore.fit(
        DATA / "misleading" / "missing_income_good_bad.csv", "Status", "method=logistic"
    )
    mended = following(following(fit, "blanks_differ"), "common_event")
    scored = mended.predict(DATA / "misleading" / "new_applicants.csv")
    assert str(mended.spec.options) == "method=logistic; event=Bad; blanks=keep"
    assert np.isfinite(scored["prediction"]).all()
    assert scored["id"][6] == "L0006"
    assert scored["reasons"][6].startswith("Income is blank")
