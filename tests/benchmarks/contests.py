"""The jobs that are timed: each makes its data, and returns Regcore's way and its peers' ways."""

import subprocess
import sys

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LassoCV, LinearRegression, RidgeCV

import regcore
from excel_addin.functions import LINREG_COEF, LINREG_TABLE

_PEER_PROCESS = """
import sys, pandas, statsmodels.api as sm
frame = pandas.{read}
print({fit}.fit().summary())
"""
_MEASURE_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def table(rows, columns, *, correlation=0.0, offset=0.0):
    random = np.random.default_rng(rows + columns)
    x = random.normal(size=(columns, rows)) * np.sqrt(1 - correlation)
    if correlation:
        x += random.normal(size=rows) * np.sqrt(correlation)
    y = random.normal(size=columns) @ x / np.sqrt(columns) + random.normal(size=rows)
    return pd.DataFrame({f"x{index}": column + offset for index, column in enumerate(x)} | {"y": y})


def _arrays(frame):
    return np.ascontiguousarray(frame.drop(columns="y")), frame.y.to_numpy()


def _ours(frame, **options):
    return lambda: regcore.fit(frame, "y", **options).table("coefficients")


def least_squares(folder, rows, columns, **shape):
    frame = table(rows, columns, **shape)
    x, y = _arrays(frame)
    with_ones = sm.add_constant(x)
    return _ours(frame), {
        "lstsq": lambda: np.linalg.lstsq(with_ones, y),
        "LinearRegression": lambda: LinearRegression().fit(x, y),
        "statsmodels": lambda: sm.OLS(y, with_ones).fit().pvalues,
        "(X'X alone)": lambda: x.T @ x,
    }


def categories_and_blanks(folder, rows, columns, levels):
    frame, random = table(rows, columns), np.random.default_rng(0)
    frame["shop"] = np.array([f"shop {n}" for n in range(levels)])[random.integers(0, levels, rows)]
    frame.loc[random.random(rows) < 0.02, "x0"] = np.nan
    formula = f"y ~ {' + '.join(frame.columns.drop('y'))}"
    return _ours(frame), {"statsmodels": lambda: smf.ols(formula, frame).fit().pvalues}


def ridge(folder, rows, columns, **shape):
    x, y = _arrays(frame := table(rows, columns, **shape))
    penalties = np.geomspace(1e-2, 1e8, 100)
    return _ours(frame, method="ridge"), {"RidgeCV": lambda: RidgeCV(penalties).fit(x, y)}


def lasso(folder, rows, columns, **shape):
    x, y = _arrays(frame := table(rows, columns, **shape))
    return _ours(frame, method="lasso"), {"LassoCV": lambda: LassoCV(cv=10).fit(x, y)}


def huber(folder, rows, columns, **shape):
    x, y = _arrays(frame := table(rows, columns, **shape))
    x = sm.add_constant(x)
    return _ours(frame, method="robust"), {"statsmodels": lambda: sm.RLM(y, x).fit().pvalues}


def logistic(folder, rows, columns, **shape):
    frame = table(rows, columns, **shape).assign(y=lambda rows: 1.0 * (rows.y > 0))
    x, y = _arrays(frame)
    x = sm.add_constant(x)
    peer = {"statsmodels": lambda: sm.Logit(y, x).fit(disp=0).pvalues}
    return _ours(frame, method="logistic"), peer


def book(rows, columns, levels=0):
    """Policies described by categories of 2 to 22 levels, as pandas holds them."""
    random = np.random.default_rng(rows + columns)
    sizes = [*np.resize([6, 22, 11, 2, 12, 8, 15, 4, 9, 20], columns), *filter(None, [levels])]
    codes = [random.integers(0, size, rows) for size in sizes]
    linear = sum(
        random.normal(0, 0.25, size)[code] for size, code in zip(sizes, codes, strict=True)
    )
    frame = pd.DataFrame({"x": random.normal(size=rows), "Years": random.uniform(0.1, 1, rows)})
    for at, (size, code) in enumerate(zip(sizes, codes, strict=True)):
        frame[f"c{at}"] = pd.Categorical.from_codes(code, [f"L{n:06}" for n in range(size)])
    return frame.assign(
        poisson=random.poisson(frame.Years * np.exp(linear - 1.5)) * 1.0,
        logistic=(random.logistic(linear - 1.5) > 0) * 1.0,
        ols=linear + frame.x + random.normal(size=rows),
    )


def categories(folder, rows, columns, method):
    from glum import GeneralizedLinearRegressor

    frame, names = book(rows, columns), [f"c{at}" for at in range(columns)]
    model, is_count = f"{method} = {' + '.join(names)}", method == "poisson"
    x, y, offset = frame[names], frame[method], np.log(frame.Years) if is_count else None

    def peer(*, errors):
        family = "poisson" if is_count else "binomial"
        regressor = GeneralizedLinearRegressor(
            family=family, alpha=0, drop_first=True, robust=False
        )
        return lambda: regressor.fit(x, y, offset=offset, store_covariance_matrix=errors)

    options = f"method={method}" + "; exposure=Years" * is_count
    return lambda: regcore.fit(frame, model, options).table("coefficients"), {
        "glum": peer(errors=False),
        "glum with errors": peer(errors=True),
    }


def large_category(folder, rows, columns, levels):
    from pyfixest import feols

    frame, store = book(rows, columns, levels), f"c{columns}"
    others = " + ".join(f"c{at}" for at in range(columns))
    model, options = f"ols = x + {others} + {store}", f"se=cluster({store})"
    return lambda: regcore.fit(frame, model, options).table("coefficients"), {
        "pyfixest": lambda: feols(f"ols ~ x | {store} + {others}", frame, {"CRV1": store}).se()
    }


def formula(folder, rows, columns):
    frame = table(rows, columns - 1)
    cells = [list(frame.columns), *frame.to_numpy().tolist()]
    text = f"y ~ {' + '.join(cells[0][:-1])}"

    def ours():
        cells[1][0] += 1e-3  # an edit, so that the cache cannot answer
        return LINREG_COEF(cells)

    def peer():
        return smf.ols(text, pd.DataFrame(cells[1:], columns=cells[0])).fit().params

    return ours, {"statsmodels": peer}


def _in_runs(rows, columns, options):
    """A table, its model, and the rows of each fit."""
    frame = table(rows, columns - 2)
    text = f"y = {' + '.join(frame.columns[:-1])}"
    if options.startswith("by"):
        runs = [slice(start, start + 52) for start in range(0, rows - columns, 52)]
        return frame.assign(Store=[f"Store {row // 52}" for row in range(rows)]), text, runs
    runs = [slice(end - 60, end) for end in range(60, rows + 1)]
    return frame.assign(Period=np.arange(1.0, rows + 1)), text, runs


def many_fits(folder, rows, columns, options):
    frame, text, runs = _in_runs(rows, columns, options)
    x, y = _arrays(frame.iloc[:, :-1])
    x = sm.add_constant(x)
    return lambda: regcore.fit(frame, text, options).table("coefficients"), {
        "statsmodels": lambda: [sm.OLS(y[run], x[run]).fit().pvalues for run in runs]
    }


def many_fits_in_a_formula(folder, rows, columns, options):
    frame, text, runs = _in_runs(rows, columns, options)
    cells = [list(frame.columns), *frame.to_numpy().tolist()]

    def ours():
        cells[1][0] += 1e-3
        return LINREG_TABLE(cells, text, options)

    def peer():
        read = pd.DataFrame(cells[1:], columns=cells[0])
        x, y = sm.add_constant(read.iloc[:, :-2]), read.y
        return [sm.OLS(y.iloc[run], x.iloc[run]).fit().pvalues for run in runs]

    return ours, {"statsmodels": peer}


class Process:
    """A whole run of Python."""

    def __init__(self, *arguments):
        self.command = [sys.executable, *arguments]

    def __call__(self):
        subprocess.run(self.command, check=True, capture_output=True)

    def peak_megabytes(self):
        """Through a small parent, because Linux starts a child's count at its parent's size."""
        printed = subprocess.check_output([sys.executable, "-c", _MEASURE_CHILD, *self.command])
        return int(printed) / 1e3


def command(folder, rows, columns, suffix, *, is_untidy=False):
    path, frame = folder / f"data.{suffix}", table(rows, columns - 1).round(4)
    fit = 'sm.OLS(frame.pop("y"), sm.add_constant(frame))'
    if is_untidy:
        frame["x0"] = frame.x0.mask(frame.x1 > 2)
        frame["x1"] = np.array(["north side", "south side", "centre"])[np.arange(rows) % 3]
        fit = f'sm.OLS.from_formula("y ~ {" + ".join(frame.columns[:-1])}", frame)'
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    read = (
        "read_csv(sys.argv[1])" if suffix == "csv" else "read_excel(sys.argv[1], engine='calamine')"
    )
    peer = Process("-c", _PEER_PROCESS.format(read=read, fit=fit), path)
    return Process("-m", "regcore", "fit", path), {"pandas and statsmodels": peer}


CORRELATED = {"correlation": 0.9, "offset": 1e6}
# The name, the job, its rows and columns, and anything else that the job takes.
CONTESTS = [
    ("Least squares", least_squares, 1_000_000, 20, {}),
    ("Least squares", least_squares, 100_000, 200, {}),
    ("Least squares, correlated and offset", least_squares, 400_000, 35, CORRELATED),
    ("Least squares, blanks and 30 levels", categories_and_blanks, 300_000, 8, {"levels": 30}),
    ("Least squares, blanks and 500 levels", categories_and_blanks, 50_000, 5, {"levels": 500}),
    ("Ridge, automatic", ridge, 100_000, 50, {}),
    ("Ridge, correlated and offset", ridge, 30_000, 120, CORRELATED),
    ("Lasso, 10-fold", lasso, 100_000, 50, {}),
    ("Lasso, correlated and offset", lasso, 30_000, 120, CORRELATED),
    ("Huber", huber, 100_000, 50, {}),
    ("Logistic", logistic, 100_000, 50, {}),
    ("Logistic, correlated", logistic, 400_000, 12, {"correlation": 0.9}),
    ("Logistic, categories", categories, 500_000, 6, {"method": "logistic"}),
    ("Logistic, categories", categories, 500_000, 10, {"method": "logistic"}),
    ("Poisson, categories", categories, 500_000, 6, {"method": "poisson"}),
    ("Poisson, categories", categories, 500_000, 10, {"method": "poisson"}),
    ("A category of 2,500, clustered", large_category, 200_000, 1, {"levels": 2_500}),
    ("A category of 10,000, clustered", large_category, 1_000_000, 2, {"levels": 10_000}),
    ("A category of 100,000, clustered", large_category, 1_000_000, 2, {"levels": 100_000}),
    ("`LINREG_COEF`, not cached", formula, 200, 5, {}),
    ("`LINREG_COEF`, not cached", formula, 5_000, 12, {}),
    ("`by`, 1,000 stores", many_fits, 52_000, 5, {"options": "by=Store"}),
    ("`by`, in `LINREG_TABLE`", many_fits_in_a_formula, 52_000, 5, {"options": "by=Store"}),
    ("`window`, 1,200 runs", many_fits, 1_259, 3, {"options": "window=60"}),
    ("`window`, in `LINREG_TABLE`", many_fits_in_a_formula, 1_259, 3, {"options": "window=60"}),
    ("`regcore fit`, xlsx", command, 100_000, 12, {"suffix": "xlsx"}),
    ("`regcore fit`, CSV", command, 1_000_000, 12, {"suffix": "csv"}),
    (
        "`regcore fit`, CSV, blanks and text",
        command,
        500_000,
        20,
        {"suffix": "csv", "is_untidy": True},
    ),
    ("`regcore fit`, CSV", command, 200, 5, {"suffix": "csv"}),
]
