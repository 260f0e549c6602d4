"""Seeded data for the tests of charts and reports, and models of every method and kind of term."""

import numpy as np
import pandas as pd

# Each would be a formula, an error, markup, a link, a wildcard or an escape, were it not text.
AWKWARD = [
    "=1+1",
    "#REF",
    "<b>x</b> & co",
    "https://example.invalid/a",
    "N*",
    "_x0041_",
    "@a",
    "北区",
]


def shop(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "Day": pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(rows) * 5 % 3000, "D"),
            "Price": rng.uniform(2, 9, rows).round(2),
            "Ads": rng.uniform(100, 900, rows).round(),
            "Year": rng.integers(2001, 2025, rows),
            "Floor": rng.choice([1, 2, 10], rows),
            "Region": rng.choice(["North", "South", "West"], rows),
            "Code": rng.choice(AWKWARD, rows),
            "Promo": rng.random(rows) < 0.4,
            "Weight": rng.uniform(0.5, 3, rows),
        }
    )
    signal = 0.05 * frame.Ads - 4 * frame.Price + 12 * frame.Promo + 8 * (frame.Region == "South")
    frame["Month"] = frame.Day.dt.month_name().str.upper()
    frame["Twice"] = 2 * frame.Ads
    frame["Exact"] = 3 + 2 * frame.Price
    frame["Bought"] = np.where(signal + rng.logistic(0, 12, rows) > 10, "yes", "no")
    frame["Sales"] = 100 + signal + rng.normal(0, 5, rows)
    return frame


MIXED = "Price + Ads + Region + Promo"
MODELS = {
    "one driver": ("Sales = Price", ""),
    "one date": ("Sales = Day", ""),
    "one category": ("Sales = Region", ""),
    "mixed": (
        f"Sales = {MIXED}",
        "method=ols; spend=Ads; margin=40%; grid=Price, Region; level=90%",
    ),
    "products": ("Sales = Price + Ads + Price*Ads + Region + Region*Price + Ads*Promo*Price", ""),
    "categories crossed": ("Sales = category(Region, West) + category(Floor) + Region*Promo", ""),
    "number and category": ("Sales = Region*category(Floor) + Floor*Price", ""),
    "awkward names": ("Sales = Code + Price", "grid=Code"),
    "functions": ("Sales = ln(Price) + ln(Price)^2 + sqrt(Ads) + log10(Weight) + Price^-1", ""),
    "fractional power": ("Sales = Ads^1.5", ""),
    "calendar": ("Sales = month(Day) + weekday(Day) + trend(Day) + trend(Day)^2", ""),
    "quarters": ("Sales = quarter(Day) + Price", ""),
    "months by name": ("Sales = month(Month) + Price", ""),
    "quarters by name": ("Sales = quarter(Month) + Price", "grid=Month"),
    "years": ("Sales = poly(Year, 6) + Year^2*Price + Year*Price + Price", ""),
    "no intercept": ("Sales = Region + Price + Price^2", "intercept=no"),
    "redundant": ("Sales = Ads + Twice + Price", ""),
    "exact": ("Exact = Price", ""),
    "ln": (f"ln(Sales) = {MIXED}", ""),
    "log10": ("log10(Sales) = Price", ""),
    "sqrt": (f"sqrt(Sales) = {MIXED}", ""),
    "weights": (f"Sales = {MIXED}", "weights=Weight"),
    "weights as driver": ("Sales = Price + Weight", "weights=Weight"),
    "hc3": (f"Sales = {MIXED}", "se=hc3"),
    "cluster": (f"Sales = {MIXED}", "se=cluster(Code)"),
    "hac": (f"Sales = {MIXED}", "se=hac"),
    "ridge": (f"Sales = {MIXED} + Year + Year^2", "method=ridge; weights=Weight"),
    "lasso": (f"Sales = {MIXED} + Year", "method=lasso; spend=Ads; margin=1"),
    "empty lasso": (f"Sales = {MIXED}", "method=lasso; penalty=1000"),
    "no penalty": ("Sales = Price + Ads", "method=lasso; penalty=0"),
    "elastic": (f"ln(Sales) = {MIXED}", "method=elastic; standardize=no"),
    "robust": (f"Sales = {MIXED}", "method=robust"),
    "logistic": (f"Bought = {MIXED} + Price^2", "method=logistic; grid=Price, Region"),
    "logistic line": ("Bought = Ads", "method=logistic; weights=Weight"),
    "arithmetic": (
        "Sales = (Ads / Price) + ln(Ads + 1) + (Price >= 5 and Region = North)*Promo",
        "",
    ),
    "ratio as outcome": ("ln(Sales / Weight) = (-Price ^ 2 + 1%) + (Day - 2023-01-01)", ""),
    "bands": ("Sales = bands(Price, 4, 7) + bands(Ads) + bands(Price, 4, 7)*Promo", "grid=Ads"),
    "waves": ("Sales = season(Day) + season(Day)*Promo + Price", ""),
    "straight chance": ("Bought = Ads + Region", ""),
}
