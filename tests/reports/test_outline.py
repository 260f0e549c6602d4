"""What a report says, whatever its format."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import regcore
from regcore.reports.blocks import Facts, Figures, Sentences, displayed
from regcore.reports.outline import outline_of
from tests.reports.tables import MODELS, shop

SHOP = shop()


def blocks_of(analysis, new=None):
    outline = outline_of(analysis, None if new is None else analysis.cases(new))
    every = (block for section in outline.sections for block in section.blocks)
    return {"Figures" if isinstance(block, Figures) else block.title: block for block in every}


def test_it_ends_with_all_that_is_needed_to_repeat_it(tmp_path):
    frame = SHOP[["Price", "Sales"]].copy()
    frame.loc[[3, 4, 5, 20], "Price"] = np.nan
    frame.to_excel(tmp_path / "shop.xlsx", sheet_name="Till", index=False)
    last = outline_of(regcore.fit(tmp_path / "shop.xlsx", exclude=50)).sections[-1].blocks[0]
    assert isinstance(last, Facts)
    facts = {fact.label: fact.text for fact in last.facts}
    assert regcore.__version__ in facts.pop("Made with")
    assert facts == {
        "Data": "shop.xlsx",
        "Sheet": "Till",
        "Cells": "A1:B121",
        "Model": "Sales = Price",
        "Method": "least squares",
        "Options": "exclude=50",
        "Rows used": "115 of 120",
        "Rows left out": "5-7, 22, 50",
    }


def test_a_warning_is_on_the_first_page_above_the_charts():
    answer = outline_of(regcore.fit(SHOP, *MODELS["straight chance"])).sections[0]
    warning = answer.blocks[2]
    assert isinstance(warning, Sentences)
    assert warning.is_warning
    assert any("yes/no outcome" in sentence for sentence in warning.sentences)


def test_a_forecast_shows_its_drivers_and_why_a_row_is_empty():
    new = pd.DataFrame({"Region": ["West", "Moon", "North"], "Price": [3.5, 4, 5], "Ads": 200})
    blocks = blocks_of(regcore.fit(SHOP, "Sales = Price + Ads + Region"), new)
    table = blocks["Each row"]
    columns = dict(zip((field.heading for field in table.fields), displayed(table), strict=True))
    assert list(columns) == [
        "Row",
        "Price",
        "Ads",
        "Region",
        "Prediction",
        "Low 95%",
        "High 95%",
        "Note",
    ]
    assert columns["Region"] == ["West", "Moon", "North"]
    assert "Moon" in columns["Note"][1]
    expected = smf.ols("Sales ~ Price + Ads + Region", SHOP).fit().predict(new.iloc[[0, 2]])
    assert table["prediction"][[0, 2]] == pytest.approx(expected.to_numpy())
    assert "no total" in blocks["Forecast total"].sentences[0]


def test_a_grid_of_two_drivers_is_a_cross_table():
    blocks = blocks_of(regcore.fit(SHOP, "Sales = Floor + Region", grid="Floor, Region"))
    oracle = smf.ols("Sales ~ Floor + Region", SHOP).fit()
    south = oracle.get_prediction(
        pd.DataFrame({"Floor": [1, 2, 10], "Region": "South"})
    ).summary_frame()
    for title, key in (("Sales by Floor and Region", "mean"), ("Low 95%", "obs_ci_lower")):
        table = blocks[title]
        assert [f.heading for f in table.fields][::2] == ["Floor", "Region South"]
        assert table[table.fields[2].key] == pytest.approx(south[key].to_numpy())


def test_payback_that_cannot_be_had_says_why():
    blocks = blocks_of(regcore.fit(SHOP, "Sales = Ads", spend="Ads"))
    assert "margin" in blocks["Payback"].sentences[0]


def test_a_note_for_the_whole_table_is_not_repeated_in_each_row():
    blocks = blocks_of(regcore.fit(SHOP, "ln(Sales) = Price", method="ridge"), SHOP.head(5))
    for title in ("Each row", "Coefficients"):
        assert "note" not in blocks[title].columns
        assert not any(note.startswith("In every row") for note in blocks[title].notes)


def test_an_odds_ratio_near_1_keeps_the_digits_that_matter():
    frame = SHOP.assign(Ads=SHOP.Ads * 1000, Yes=1 * (SHOP.Bought == "yes"))
    ratio = np.exp(smf.logit("Yes ~ Ads", frame).fit(disp=0).params.Ads)
    table = blocks_of(regcore.fit(frame, "Yes = Ads", method="logistic"))["Odds ratios"]
    assert float(displayed(table)[1][1]) - 1 == pytest.approx(ratio - 1, rel=0.01)


def test_a_missing_estimate_is_explained_under_the_table():
    table = blocks_of(regcore.fit(SHOP, *MODELS["redundant"]))["Coefficients"]
    assert any(note.startswith("Twice: No estimate") for note in table.notes)


@pytest.mark.parametrize("name", ["mean_age", "low", "note", "held", "side", "prediction"])
def test_a_driver_may_share_its_name_with_a_result(name):
    frame = SHOP.rename(columns={"Floor": name})
    analysis = regcore.fit(frame, f"Sales = {name} + Promo + Price", grid=f"{name}, Promo")
    table = blocks_of(analysis)[f"Sales by {name} and Promo"]
    assert [field.heading for field in table.fields] == [name, "Promo FALSE", "Promo TRUE"]
    assert displayed(table)[0] == ["1", "2", "10"]
