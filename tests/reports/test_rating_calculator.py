"""The calculator as a rating table, and with a large category, recalculated by LibreOffice."""

import numpy as np
import pandas as pd
import pytest

import regcore
from tests.policies import policies
from tests.reports.programs import needs_libreoffice, recalculated
from tests.reports.test_calculator import calculator, shown

pytestmark = [pytest.mark.calc, needs_libreoffice]

ROWS = policies(6_000, brokers=600)
ROWS["None for D"] = ROWS.Claims * ROWS.Car.ne("D")
CASE = {"Area": "Rural", "Car": "D", "Age": 23, "Broker": "B00123", "Years": 0.5}
MODELS = {
    "categories": ("Cost = Area + Car + bands(Age, 25, 60)", "exposure=Years"),
    "products": ("Claims = Area + Car + Area*Car + Age + Age^2 + (Age < 25)", "exposure=Years"),
    "no intercept": ("Bill = Area + ln(Age)", "method=gamma; intercept=no"),
    "large": ("Bill = Broker + Area + Age", "method=gamma"),
    "large, not rated": ("Bill = Broker + Area + Age", ""),
    "no claims": ("None for D = Area + Car", "exposure=Years"),
    "no such rows": (
        "Claims = Area + Car + Area*Car",
        "exposure=Years; where=Area <> Rural or Car <> D",
    ),
}
FITS = {name: regcore.fit(ROWS, *model) for name, model in MODELS.items()}


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    books = {name: calculator(fit, CASE) for name, fit in FITS.items()}
    return recalculated(books, tmp_path_factory.mktemp("ratings"))


@pytest.mark.parametrize(
    "name", [name for name in MODELS if name not in ("no claims", "no such rows")]
)
def test_it_equals_the_forecast(sheets, name):
    [row] = FITS[name].predict(pd.DataFrame([CASE])).records()
    keys = ["prediction"] if "large" in name else ["prediction", "mean_low", "mean_high"]
    assert list(filter(None, shown(sheets[name]))) == pytest.approx(
        [row[key] for key in keys], rel=1e-9
    )


def test_the_price_is_the_product_of_the_printed_relativities(sheets):
    rows = [row[:3] for row in sheets["categories"]["Calculator"].values]
    own, table = (
        [row[0] for row in rows].index(title) + 2
        for title in ("How the price is made", "Rating table")
    )
    printed = FITS["categories"].table("relativities").records()
    lines = {(row["term"], row["level"] or None): row["relativity"] for row in printed}
    assert {
        (term, level): value for term, value, level in rows[table : table + len(lines)]
    } == pytest.approx(lines)
    *used, exposure, price = rows[own : own + 6]
    assert [level for *_, level in used] == [None, "Rural", "D", "under 25"]
    assert price[1] == pytest.approx(
        np.prod([lines[term, level] for term, _, level in used]) * exposure[1]
    )


@pytest.mark.parametrize("name", ["no claims", "no such rows"])
def test_a_case_that_the_data_tells_nothing_of_has_no_price(sheets, name):
    assert not any(shown(sheets[name]))
    [product] = [row[1] for row in sheets[name]["Calculator"].values if "multiplied" in str(row[2])]
    assert product == "#N/A"
