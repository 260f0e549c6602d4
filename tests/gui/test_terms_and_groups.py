"""The newer terms and options by mouse, and the main job on a table that the test makes."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from gui.pages.section import Section
from gui.workspace import TABS
from tests.gui.shops import write_workbook
from tests.panels import data, earlier, panel

FULL = panel(stores=3, gaps=0.05, shuffled=True)
PAST, PLAN = FULL[FULL.t <= 33], FULL[FULL.t > 33]


def cells(frame):
    return [list(frame.columns), *frame.astype(object).to_numpy().tolist()]


@pytest.fixture
def stores(analyst, tmp_path):
    sheets = {"Stores": cells(data(PAST)), "Plan": cells(data(PLAN))}
    analyst.open(write_workbook(tmp_path / "stores.xlsx", **sheets))
    analyst.tick("Date")
    return analyst


def assert_every_tab_shows_results(analyst):
    for title in TABS:
        analyst.tab(title)
        sections = [s for s in analyst.window.findChildren(Section) if s.isVisible()]
        assert [(s.is_stale, s.problem.text()) for s in sections] == [(False, "")] * len(sections)


@pytest.mark.parametrize(
    ("column", "path", "term"),
    [
        ("TV", ["Split into bands"], "bands(TV)"),
        ("TV", ["a period earlier"], "lag(TV)"),
        ("TV", ["its change"], "change(TV)"),
        ("TV", ["its growth"], "growth(TV)"),
        ("TV", ["divided by", "Price"], "(TV / Price)"),
        ("Date", ["the year"], "year(Date)"),
        ("Date", ["the week of"], "week(Date)"),
        ("Date", ["yearly wave"], "season(Date)"),
        ("Sales", ["a period earlier"], "lag(Sales)"),
        ("Sales", ["a trend"], "trend()"),
    ],
)
def test_the_column_menu_adds_a_term_and_takes_it_away(stores, column, path, term):
    before = stores.model
    stores.column_menu(column, *path)
    assert term in stores.model
    assert_every_tab_shows_results(stores)
    stores.column_menu(column, *path)
    assert stores.model == before


def test_from_a_workbook_to_a_forecast_its_accuracy_and_a_report(stores, tmp_path):
    stores.column_menu("TV", "a period earlier")
    helped = FULL.assign(Before=earlier(FULL, "TV"))
    store = f"C(Store, Treatment('{PAST.Store.mode()[0]}'))"
    oracle = smf.ols(f"Sales ~ {store} + TV + Price + Before", helped.loc[PAST.index]).fit()
    assert stores.options == "time=Date; series=Store"
    assert list(stores.estimates().values()) == pytest.approx(list(oracle.params))

    stores.tab("Forecast")
    stores.choose(stores.space.forecast.batch.source, "Sheet Plan")
    expected = oracle.predict(helped.loc[PLAN.index])
    shown = [row["Prediction"] or np.nan for row in stores.copied("Forecast")]
    assert shown == pytest.approx(list(expected), nan_ok=True)
    [accuracy] = stores.copied("Accuracy on unseen rows")
    assert accuracy["Average error"] == pytest.approx((expected - PLAN.Sales).abs().mean())
    with stores.answering(tmp_path / "plan.pdf"):
        stores.press("Export report…")
    assert (tmp_path / "plan.pdf").read_bytes().startswith(b"%PDF")


def test_a_fit_for_each_store_and_then_for_one(stores, tmp_path):
    fits = {name: smf.ols("Sales ~ TV + Price", rows).fit() for name, rows in PAST.groupby("Store")}
    stores.column_menu("Store", "A separate fit")
    assert (stores.model, stores.options) == ("Sales = TV + Price", "by=Store")
    assert_every_tab_shows_results(stores)
    stores.tab("Coefficients")
    slopes = {
        row["Store"]: row["Estimate"]
        for row in stores.copied("Coefficients")
        if row["Term"] == "TV"
    }
    assert slopes == pytest.approx({name: fit.params.TV for name, fit in fits.items()})
    stores.choose(stores.space.groups.group, "S03")
    assert stores.copied("Fit")[0]["R²"] == pytest.approx(fits["S03"].rsquared)
    for suffix in ("pdf", "html", "xlsx"):
        with stores.answering(tmp_path / f"stores report.{suffix}"):
            stores.press("Export report…")
        assert (tmp_path / f"stores report.{suffix}").stat().st_size > 5_000

    stores.column_menu("Store", "A separate fit")
    stores.column_menu("Store", "only the rows", "S02")
    assert stores.options == "where=Store = 'S02'"
    assert list(stores.estimates().values()) == pytest.approx(list(fits["S02"].params))
    assert not stores.space.groups.isVisible()


def test_a_window_is_typed_among_the_options(stores):
    stores.space.controls.setCurrentWidget(stores.space.options)
    stores.type_into(stores.space.options.entries["window"], "12")
    assert "The effect of TV over time" in stores.charts()
    latest = smf.ols("Sales ~ Store + TV + Price", PAST[PAST.t > 21]).fit()
    assert_every_tab_shows_results(stores)
    stores.tab("Coefficients")
    assert stores.copied("Fit")[0]["R²"] == pytest.approx(latest.rsquared)


def test_a_forecast_of_each_store_with_no_rows_to_type(stores, tmp_path):
    stores.type_into(stores.space.source.options, "ahead=6")
    stores.press("Forecast without TV and Price")
    assert stores.model == "Sales = trend()"
    assert "Forecast of Sales" in stores.charts()
    assert_every_tab_shows_results(stores)
    stores.tab("Forecast")
    assert len(stores.copied("Forecast")) == 18
    assert stores.copied("Forecast total")[-1]["Store"] == "Total"
    with stores.answering(tmp_path / "stores.xlsx.pdf"):
        stores.press("Export report…")
    assert (tmp_path / "stores.xlsx.pdf").read_bytes().startswith(b"%PDF")
