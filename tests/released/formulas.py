"""Formulas as 0.1.0's manual allows them, over a table whose headers look like newer model text.

With that release's checkout first on the path, running this file records what it answers.
"""

import json
from math import cos, sin
from pathlib import Path

from excel_addin import functions

RECORD = Path(__file__).with_name("answers-0.1.0.json")
HEADERS = ["Date", "Region", "Price/Unit", "Ad-spend", "Season (code)", "Weight", "Won", "Sales"]


def _row(n):
    price, ads = round(5 + 2 * sin(1.7 * n), 2), round(50 + 40 * cos(2.3 * n * n))
    sales = 120 - 6 * price + 0.4 * ads + 5 * (n % 3) + 0.3 * n + 4 * sin(n * n) + 3 * sin(n / 4)
    day = f"{2021 + n // 12}-{n % 12 + 1:02}-01"
    region, won = (
        ["North", "South", "West"][n % 3],
        "yes" if sin(7.1 * n) + ads / 80 > 0.6 else "no",
    )
    spend = None if n == 9 else float(ads)
    return [day, region, price, spend, float(n % 4), 1 + n % 5 / 2, won, round(sales, 1)]


TABLE = [HEADERS, *([*_row(n)[:-1], _row(n)[-1] if n < 45 else None] for n in range(48))]
PLAN = [HEADERS[:-2], *(_row(n)[:-2] for n in range(48, 51))]
_MODEL = "Sales = Price/Unit + Ad-spend + Region"
_CURVED = "ln(Sales) = ln(Price/Unit) + sqrt(Ad-spend) + Season (code)^2 + quarter(Date) + Date"
_PRODUCTS = "Sales = category(Region, West) + poly(Ad-spend, 2) + category(Region, West)*Price/Unit"
_PAYBACK = "spend=Ad-spend; margin=40%; method=ols"  # with the changelog's upgrade step

FORMULAS = {
    "no model": ("LINREG_COEF", TABLE),
    "curved": ("LINREG_TABLE", TABLE, _CURVED),
    "products": ("LINREG_TABLE", TABLE, _PRODUCTS, "weights=Weight; level=90%; exclude=5"),
    "summary": ("LINREG_SUMMARY", TABLE, _MODEL),
    "residuals": ("LINREG_RESID", TABLE, _MODEL),
    "statistic": ("LINREG_STAT", "p_value(Ad-spend)", TABLE, _MODEL),
    "two ranges": (
        "LINREG_COEF",
        [r[-1:] for r in TABLE],
        [r[2:4] for r in TABLE],
        "zero=Ad-spend",
    ),
    **{se: ("LINREG_TABLE", TABLE, _MODEL, f"se={se}") for se in ("hc3", "hac", "cluster(Weight)")},
    **{m: ("LINREG_TABLE", TABLE, _MODEL, f"method={m}") for m in ("robust", "elastic")},
    "logistic": ("LINREG_TABLE", TABLE, "Won = Ad-spend + Region", "method=logistic"),
    "no intercept": ("LINREG_COEF", TABLE, _MODEL, "intercept=no; labels=no"),
    "ridge": ("RIDGE_COEF", TABLE, _MODEL, 10.0),
    "lasso": ("LASSO_COEF", TABLE, _MODEL),
    "prediction": ("LINREG_PREDICT", PLAN, TABLE, _CURVED, "interval=prediction"),
    "mean": ("LINREG_PREDICT", PLAN, TABLE, _PRODUCTS, "interval=mean"),
    "ridge prediction": ("RIDGE_PREDICT", PLAN, TABLE, _MODEL),
    "lasso prediction": ("LASSO_PREDICT", PLAN, TABLE, _MODEL, 0.5),
    "curved payback": ("LINREG_SHOW", "payback", TABLE, _CURVED, _PAYBACK),
    "curved total": ("LINREG_SHOW", "forecast_total", TABLE, _CURVED),
    **{
        key: ("LINREG_SHOW", key, TABLE, _MODEL, f"{_PAYBACK}; grid=Region")
        for key in ("fit", "anova", "checks", "drivers", "payback", "grid", "forecast")
    },
}


def numbers(name):
    """By the place of each in the result, which other formulas may refer to."""
    function, *arguments = FORMULAS[name]
    rows = getattr(functions, function)(*arguments)
    return {
        f"{down},{across}": cell
        for down, row in enumerate(rows)
        for across, cell in enumerate(row)
        if type(cell) is float
    }


if __name__ == "__main__":
    answers = {
        name: {at: float(f"{x:.11g}") for at, x in numbers(name).items()} for name in FORMULAS
    }
    lines = (f"{json.dumps(name)}: {json.dumps(cells)}" for name, cells in answers.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
