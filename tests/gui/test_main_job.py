"""From a workbook to an answer, against R's figures."""

import pandas as pd
import pytest

from gui.pages.section import Section
from gui.workspace import TABS
from regcore.samples import SAMPLES
from tests.shared import DATA, needs_shared, shared_json


@needs_shared
def test_advertising_gives_rs_figures_with_no_model_text(analyst, tmp_path):
    file = tmp_path / "advertising.xlsx"
    pd.read_csv(DATA / "datasets/advertising.csv").to_excel(file, index=False)
    fits = shared_json("datasets/r_fits.json")
    expected = next(fit for fit in fits if fit["formula"] == "sales~TV+radio+newspaper")
    with analyst.answering(file):
        analyst.press("Open a workbook…")
    analyst.tab("Coefficients")

    assert "advertising.xlsx" in analyst.window.windowTitle()
    shown = analyst.copied("Coefficients")
    for heading, key in [("Estimate", "coef"), ("Std. error", "se")]:
        figures = {row["Term"]: row[heading] for row in shown}
        assert figures == pytest.approx(expected[key], rel=1e-10, abs=0)
    [fit] = analyst.copied("Fit")
    assert fit["R²"] == pytest.approx(expected["r_squared"], rel=1e-10)
    assert fit["Residual SD"] == pytest.approx(expected["residual_sd"], rel=1e-10)


@needs_shared
def test_campaigns_to_a_forecast_and_a_pdf_in_twelve_actions(analyst, tmp_path):
    expected = shared_json("workbooks/campaigns.json")

    with analyst.answering(DATA / "workbooks/campaigns.xlsx"):
        analyst.press("Open a workbook…")
    analyst.press("Remove Total spend")
    analyst.press("Add month(Month)")
    analyst.tick("Owner")
    analyst.tab("Forecast")
    analyst.choose(analyst.space.forecast.batch.source, "Sheet Plan")
    with analyst.answering(tmp_path / "plan.pdf"):
        analyst.press("Export report…")

    assert analyst.actions <= 12
    assert analyst.status == "139 of 145 rows used"
    assert (tmp_path / "plan.pdf").read_bytes().startswith(b"%PDF")
    assert _terms(analyst.model) == _terms(
        expected["model"].replace("Region", "category(Region, North)")
    )
    for row, wanted in zip(analyst.copied("Forecast"), expected["forecast"], strict=True):
        assert row["Region"] == wanted["region"]
        figures = [wanted[key] for key in ("prediction", "low", "high")]
        assert [row["Prediction"], row["Low 95%"], row["High 95%"]] == pytest.approx(figures, 1e-10)
    total = expected["forecast_total"]
    assert analyst.sees(f"{total['prediction']:,.0f}")
    assert analyst.sees(f"{total['low']:,.0f} to {total['high']:,.0f}")
    analyst.column_menu("Region", "Baseline", "East")
    estimates = analyst.estimates()
    for term in expected["coefficients"]:
        assert estimates[term["term"]] == pytest.approx(term["estimate"], rel=1e-10)


@pytest.mark.parametrize("key", SAMPLES)
def test_every_tab_of_every_sample_shows_results(analyst, key):
    analyst.click(analyst.window.start.samples[key])
    for title in TABS:
        analyst.tab(title)
        sections = [s for s in analyst.window.findChildren(Section) if s.isVisible()]
        assert [(s.is_stale, s.problem.text()) for s in sections] == [(False, "")] * len(sections)
        assert analyst.window.minimumSizeHint().width() <= 1366
        assert analyst.window.minimumSizeHint().height() <= 660
    assert not analyst.window.isWindowModified()


def _terms(model):
    return set(model.replace("=", "+").replace(" ", "").split("+"))
