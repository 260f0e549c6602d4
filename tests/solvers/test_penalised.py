import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, ElasticNetCV, Lasso, Ridge, RidgeCV

import regcore
from regcore.solvers.elastic import assign_folds
from tests.oracles import MODEL, design_of, sales

pytestmark = [pytest.mark.parametrize("weighted", [False, True])]
both_ways = pytest.mark.parametrize("standardize", [True, False])


def prepared(weighted, standardize, intercept=True):
    x, rows = design_of(sales())
    if not intercept:  # then no level is the baseline
        x = np.insert(x, 2, rows.region == "East", axis=1)
    weights = rows.w.to_numpy() if weighted else np.ones(len(x))
    spread = np.sqrt(np.cov(x.T, aweights=weights, bias=True).diagonal())
    scale = spread if standardize else np.ones(x.shape[1])
    return x / scale, rows.y.to_numpy(), weights, scale


def fitted(weighted, **options):
    return regcore.fit(sales(), MODEL, weights="w" if weighted else None, **options)


def estimates(analysis):
    return analysis.table("coefficients")["estimate"]


@both_ways
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", [0, 0.01, 10, 5000])
def test_ridge_agrees_with_scikit_learn(weighted, standardize, intercept, penalty):
    x, y, weights, scale = prepared(weighted, standardize, intercept)
    oracle = Ridge(penalty, fit_intercept=intercept).fit(x, y, weights)
    ours = fitted(
        weighted, method="ridge", penalty=penalty, standardize=standardize, intercept=intercept
    )
    expected = [oracle.intercept_] * intercept + list(oracle.coef_ / scale)
    assert estimates(ours) == pytest.approx(expected, rel=1e-9)
    assert ours.table("residuals")["fitted"] == pytest.approx(oracle.predict(x), rel=1e-9)
    assert np.isnan(ours.table("coefficients")["p_value"]).all()


def test_ridge_agrees_with_the_closed_form(weighted):
    x, y, weights, _ = prepared(weighted, standardize=False)
    x, y = x - np.average(x, 0, weights), y - np.average(y, 0, weights)
    expected = np.linalg.solve((x.T * weights) @ x + 7 * np.eye(5), (x.T * weights) @ y)
    ours = fitted(weighted, method="ridge", penalty=7, standardize=False)
    assert estimates(ours)[1:] == pytest.approx(expected, rel=1e-10)


@both_ways
def test_automatic_ridge_is_exact_leave_one_out(weighted, standardize):
    x, y, weights, _ = prepared(weighted, standardize)
    ours = fitted(weighted, method="ridge", standardize=standardize)
    path, penalty = ours.table("path"), ours.table("fit")["penalty"][0]
    oracle = RidgeCV(path["penalty"].copy(), store_cv_results=True).fit(x, y, weights)
    assert penalty == oracle.alpha_
    errors = np.sqrt(oracle.cv_results_.sum(axis=0) / weights.sum())
    assert path["cv_rmse"] == pytest.approx(errors, rel=1e-7)

    misses = []
    for row in range(len(y)):
        rest = np.arange(len(y)) != row
        misses.append(
            y[row] - Ridge(penalty).fit(x[rest], y[rest], weights[rest]).predict(x[[row]])[0]
        )
    by_refitting = np.sqrt(np.average(np.square(misses), weights=weights))
    assert ours.table("fit")["cv_rmse"][0] == pytest.approx(by_refitting, rel=1e-9)
    assert path["a"][path["penalty"] == penalty] == pytest.approx(estimates(ours)[1], rel=1e-8)


@both_ways
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("mix", "penalty"), [(1, 0.02), (1, 0.7), (0.5, 0.3), (0.1, 2), (1, 1e4)])
def test_lasso_and_elastic_net_agree_with_scikit_learn(
    weighted, standardize, intercept, mix, penalty
):
    x, y, weights, scale = prepared(weighted, standardize, intercept)
    oracle = ElasticNet(penalty, l1_ratio=mix, fit_intercept=intercept, tol=1e-14, max_iter=10**6)
    oracle.fit(x, y, weights)
    method = {"method": "lasso"} if mix == 1 else {"method": "elastic", "mix": mix}
    ours = fitted(weighted, penalty=penalty, standardize=standardize, intercept=intercept, **method)
    expected = [oracle.intercept_] * intercept + list(oracle.coef_ / scale)
    assert estimates(ours) == pytest.approx(expected, rel=1e-6, abs=1e-8)
    assert list(estimates(ours) == 0) == [value == 0 for value in expected]
    assert ours.table("residuals")["fitted"] == pytest.approx(oracle.predict(x), rel=1e-6)


@pytest.mark.parametrize("mix", [1.0, 0.5])
def test_cross_validation_agrees_with_scikit_learn_on_the_same_folds(weighted, mix):
    x, y, weights, _ = prepared(weighted, standardize=True)
    ours = fitted(weighted, method="elastic", mix=mix)
    fold_of_row, path = assign_folds(ours.model.solution.factorisation), ours.table("path")
    tests = [np.flatnonzero(fold_of_row == fold) for fold in set(fold_of_row)]
    folds = [(np.setdiff1d(np.arange(len(y)), test), test) for test in tests]
    oracle = ElasticNetCV(
        l1_ratio=mix, alphas=path["penalty"].copy(), cv=folds, tol=1e-12, max_iter=10**6
    ).fit(x, y, weights)
    errors = np.sqrt(np.average(oracle.mse_path_, 1, [weights[test].sum() for test in tests]))
    assert len(tests) == 10
    assert path["cv_rmse"] == pytest.approx(errors, rel=1e-6)
    assert ours.table("fit")["penalty"][0] == path["penalty"][errors.argmin()]


@pytest.mark.parametrize("seed", range(5))
def test_the_lasso_is_optimal_with_more_columns_than_rows(weighted, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(20, 45)) + random.normal(size=(20, 1))
    x[:, 1] = x[:, 0]
    y, weights = x[:, :4].sum(axis=1) + random.normal(size=20), 1 + weighted * random.random(20)
    data = {f"x{index}": column for index, column in enumerate(x.T)} | {"w": weights, "y": y}
    ours = regcore.fit(data, "y", method="lasso", penalty=0.02, standardize=False, weights="w")
    intercept, *slopes = estimates(ours)
    pull = x.T @ (weights * (y - intercept - x @ slopes)) / weights.sum()
    active = np.flatnonzero(slopes)
    assert pull[active] == pytest.approx(0.02 * np.sign(slopes)[active], rel=1e-6)
    assert np.abs(pull).max() <= 0.02 * (1 + 1e-6)


def test_ridge_keeps_a_flag_beside_money(weighted):
    random = np.random.default_rng(4)
    money, flag = random.normal(5e9, 1e9, 60), random.integers(0, 2, 60)
    y, weights = 2e-9 * money + 19 * flag + random.normal(size=60), 1 + weighted * flag
    data = {"money": money, "flag": flag, "w": weights, "y": y}
    ours = regcore.fit(data, "y", method="ridge", penalty=1, standardize=False, weights="w")
    x = np.column_stack([np.ones(60), money / 1e9, flag])
    expected = np.linalg.solve((x.T * weights) @ x + np.diag([0, 1e-18, 1]), (x.T * weights) @ y)
    assert estimates(ours) == pytest.approx(expected / [1, 1e9, 1], rel=1e-9)


@pytest.mark.parametrize(("method", "peer"), [("ridge", Ridge), ("lasso", Lasso)])
def test_r_squared_agrees_with_scikit_learn(method, peer, weighted):
    x, y, weights, _ = prepared(weighted, True)
    expected = peer(alpha=0.3, tol=1e-12).fit(x, y, weights).score(x, y, weights)
    options = {"method": method, "penalty": 0.3, "weights": "w" if weighted else None}
    fit = regcore.fit(sales(), MODEL, **options).table("fit")
    assert fit["r_squared"][0] == pytest.approx(expected, rel=1e-8)
