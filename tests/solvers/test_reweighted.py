import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

import regcore
from tests.oracles import MODEL, design_of, sales
from tests.shared import DATA, needs_shared

LOGISTIC = MODEL.replace("y =", "bought =")


def with_outliers():
    frame = sales()
    frame.loc[[5, 50, 90], "y"] += [30, -25, 40]
    return frame


@pytest.mark.parametrize("weighted", [False, True])
def test_huber_agrees_with_statsmodels(weighted):
    x, rows = design_of(with_outliers())
    roots = np.sqrt(rows.w.to_numpy()) if weighted else np.ones(len(x))
    oracle = sm.RLM(rows.y.to_numpy() * roots, sm.add_constant(x) * roots[:, None]).fit(
        conv="coefs", tol=1e-12, maxiter=500
    )
    ours = regcore.fit(with_outliers(), MODEL, method="robust", weights="w" if weighted else None)
    assert ours.table("coefficients")["estimate"] == pytest.approx(oracle.params, rel=1e-7)
    assert ours.table("coefficients")["std_error"] == pytest.approx(oracle.bse, rel=1e-7)


@needs_shared
def test_huber_gives_venables_and_ripleys_stack_loss_figures():
    table = regcore.fit(DATA / "datasets" / "stackloss.csv", method="robust").table("coefficients")
    assert table["estimate"] == pytest.approx([-41.027, 0.829, 0.926, -0.128], abs=1e-3)


def test_huber_refuses_when_most_rows_fit_exactly():
    x = np.arange(30.0)
    with pytest.raises(regcore.FitError, match="fit exactly"):
        regcore.fit({"x": x, "y": 2 * x + 50 * (x == 12)}, method="robust")


@pytest.mark.parametrize("weighted", [False, True])
def test_logistic_agrees_with_statsmodels(weighted):
    x, rows = design_of(sales())
    weights = rows.w.to_numpy() if weighted else None
    family, y = sm.families.Binomial(), rows.bought.to_numpy()
    oracle = sm.GLM(y, sm.add_constant(x), family, freq_weights=weights).fit(tol=1e-14)
    ours = regcore.fit(sales(), LOGISTIC, method="logistic", weights="w" if weighted else None)
    table, [fit] = ours.table("coefficients"), ours.table("fit").records()
    assert table["estimate"] == pytest.approx(oracle.params, rel=1e-7)
    assert table["std_error"] == pytest.approx(oracle.bse, rel=1e-6)
    assert table["p_value"] == pytest.approx(oracle.pvalues, rel=1e-6)
    assert table["odds_ratio"] == pytest.approx(np.exp(oracle.params), rel=1e-6)
    assert table["odds_low"] == pytest.approx(np.exp(oracle.conf_int()[:, 0]), rel=1e-6)
    assert fit["aic"] == pytest.approx(oracle.aic)
    assert fit["r_squared"] == pytest.approx(1 - oracle.llf / oracle.llnull)
    assert fit["auc"] == pytest.approx(roc_auc_score(y, oracle.fittedvalues, sample_weight=weights))
    forecast, expected = ours.predict(rows), oracle.get_prediction().summary_frame()
    assert forecast["prediction"] == pytest.approx(expected["mean"], rel=1e-7)
    assert forecast["mean_low"] == pytest.approx(expected["mean_ci_lower"], rel=1e-6)
    assert np.isnan(forecast["low"]).all()


def test_logistic_tests_and_influence_agree_with_statsmodels():
    x, rows = design_of(sales())
    y, x = rows.bought.to_numpy(), sm.add_constant(x)
    ours, logit = regcore.fit(sales(), LOGISTIC, method="logistic"), sm.Logit(y, x).fit(disp=0)
    assert ours.table("fit")["f_p_value"][0] == pytest.approx(logit.llr_pvalue, rel=1e-5)
    assert ours.table("fit")["bic"][0] == pytest.approx(logit.bic)
    region = logit.wald_test(np.eye(6)[3:5], scalar=True)
    assert ours.table("anova")["p_value"][2] == pytest.approx(region.pvalue, rel=1e-6)
    influence = sm.GLM(y, x, sm.families.Binomial()).fit(tol=1e-14).get_influence()
    table = ours.table("residuals")
    assert table["leverage"] == pytest.approx(influence.hat_matrix_diag, rel=1e-6)
    assert table["standardized"] == pytest.approx(influence.resid_studentized, rel=1e-6)
    assert table["cooks_distance"] == pytest.approx(influence.cooks_distance[0], rel=1e-6)


@pytest.mark.parametrize("method", ["robust", "logistic"])
def test_the_one_step_error_is_close_to_refitting(method):
    x, rows = design_of(with_outliers())
    x, y = sm.add_constant(x), rows["y" if method == "robust" else "bought"].to_numpy()
    misses = []
    for row in range(len(y)):
        rest = np.arange(len(y)) != row
        oracle = (
            sm.RLM(y[rest], x[rest])
            if method == "robust"
            else sm.GLM(y[rest], x[rest], sm.families.Binomial())
        )
        misses.append(y[row] - oracle.fit().predict(x[[row]])[0])
    ours = regcore.fit(with_outliers(), MODEL if method == "robust" else LOGISTIC, method=method)
    assert ours.table("fit")["cv_rmse"][0] == pytest.approx(
        np.sqrt(np.mean(np.square(misses))), 0.005
    )


@pytest.mark.parametrize(
    "levels", [("no", "yes"), (False, True), ("Nein", "Ja"), (1, 2), ("a", "B")]
)
def test_logistic_models_yes_or_else_the_later_level(levels):
    y = [levels[i] for i in (0, 0, 0, 1, 0, 1, 1, 1)]
    ours = regcore.fit({"x": [0] * 4 + [1] * 4, "y": y}, "y = x", method="logistic")
    assert ours.table("coefficients")["odds_ratio"] == pytest.approx([1 / 3, 9])


def test_complete_separation_is_refused_in_words():
    with pytest.raises(regcore.FitError, match="separate the two outcomes perfectly"):
        regcore.fit({"x": range(20), "y": [0] * 9 + [1] * 11}, method="logistic")


@pytest.mark.parametrize("rows", [120, 50_000])
def test_a_level_with_one_outcome_gets_no_estimate_and_spares_the_rest(rows):
    frame = sales(rows, blanks=False)
    frame.loc[frame.region == "South", "bought"] = 0
    ours = regcore.fit(frame, "bought = a + region", method="logistic")
    rest = frame[frame.region != "South"]
    x = np.column_stack([np.ones(len(rest)), rest.a, rest.region == "North"])
    oracle, table = sm.Logit(rest.bought.to_numpy(), x).fit(disp=0), ours.table("coefficients")
    assert table["estimate"][:3] == pytest.approx(oracle.params, rel=1e-5)
    assert table["std_error"][:3] == pytest.approx(oracle.bse, rel=1e-4)
    assert np.isnan([table["estimate"][3], table["p_value"][3]]).all()
    assert ours.findings[0].code == "separation"
    assert "region: South" in ours.findings[0].message


@pytest.mark.parametrize(("method", "model"), [("robust", MODEL), ("logistic", LOGISTIC)])
def test_a_fit_that_did_not_converge_says_so(monkeypatch, method, model):
    for solver in ("huber", "likelihood"):
        monkeypatch.setattr(f"regcore.solvers.{solver}._MOST_ITERATIONS", 2)
    assert regcore.fit(with_outliers(), model, method=method).findings[0].code == "not_converged"


def test_logistic_weights_count_cases_in_the_errors_too():
    cases = sales(400, blanks=False).assign(a=lambda rows: rows.a.round())
    grouped = cases.groupby(["a", "bought"], as_index=False).size()
    fits = [
        regcore.fit(cases, "bought = a", method="logistic").table("fit"),
        regcore.fit(grouped, "bought = a", method="logistic", weights="size").table("fit"),
    ]
    for key in ("cv_rmse", "baseline_rmse", "auc", "aic"):
        assert fits[1][key] == pytest.approx(fits[0][key])


def test_robust_r_squared_is_the_true_share_despite_outliers():
    x, noise = np.random.default_rng(0).normal(size=(2, 50_000))
    noise[::500] += 100
    fit = regcore.fit({"x": x, "y": x + noise}, method="robust").table("fit")
    assert fit["r_squared"][0] == pytest.approx(0.5, abs=0.01)
