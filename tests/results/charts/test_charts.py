"""Each chart's numbers, against statsmodels, SciPy and scikit-learn."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.linear_model import Ridge
from statsmodels.stats.proportion import proportion_confint

import regcore
from regcore.results.charts import catalogue
from regcore.results.charts.chart import Band, Bars, Intervals, Line, Points, Role, Rule, Scale
from regcore.validation.unseen import unseen
from tests.reports.tables import MODELS, shop

SHOP = shop(400).assign(Yes=lambda frame: 1 * (frame.Bought == "yes"))


def layers(chart, kind):
    return [layer for layer in chart.layers if isinstance(layer, kind)]


def answers(model, options="", frame=SHOP):
    analysis = regcore.fit(frame, model, options)
    return catalogue.answer_charts(analysis.model)


def check(key, model, options="", frame=SHOP):
    return catalogue.check_chart(regcore.fit(frame, model, options).model, key)


def intervals(chart):
    """By the name up the side."""
    return {
        chart.y.text(position): numbers
        for layer in layers(chart, Intervals)
        for position, *numbers in zip(
            layer.positions, layer.centres, layer.low, layer.high, strict=True
        )
    }


def estimate(oracle, term):
    return np.array([oracle.params[term], *oracle.conf_int().loc[term]])


def every_chart(analysis, new):
    model, cases = analysis.model, analysis.cases(new)
    yield from catalogue.answer_charts(model).values()
    yield from (catalogue.check_chart(model, key) for key in catalogue.check_keys(model))
    yield from (catalogue.residuals_against(model, c) for c in catalogue.residual_columns(model))
    yield from filter(None, [catalogue.forecast_chart(model, cases, analysis.predict(cases))])


def assert_drawable(chart):
    assert chart.title
    assert chart.reading.endswith(".")
    assert np.isfinite(chart.extent).all()
    for layer in chart.layers:
        arrays = [v for f in fields(layer) if isinstance(v := getattr(layer, f.name), np.ndarray)]
        assert len({len(array) for array in arrays}) <= 1
        assert isinstance(layer, Intervals) or all(np.isfinite(array).all() for array in arrays)


@pytest.mark.parametrize("name", MODELS)
def test_every_chart_of_every_model_can_be_drawn(name):
    charts = list(every_chart(regcore.fit(SHOP, *MODELS[name]), SHOP.head(5)))
    assert len(charts) > 10
    for chart in charts:
        assert_drawable(chart)


@pytest.mark.parametrize("method", ["ols", "ridge"])
@pytest.mark.parametrize("rows", [2, 3, 4, 7])
def test_a_handful_of_rows_can_be_drawn(rows, method):
    penalty = "; penalty=1" * (method != "ols")
    analysis = regcore.fit(SHOP.head(rows), "Sales = Price", f"method={method}{penalty}")
    for chart in every_chart(analysis, SHOP.head(2)):
        assert_drawable(chart)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("mixed", "fitted actual qq histogram time influence"),
        ("lasso", "fitted actual qq histogram time influence path path_error"),
        ("logistic", "fitted calibration gains time influence"),
        ("exact", "fitted actual time"),
    ],
)
def test_each_method_gets_the_charts_that_suit_it(name, keys):
    assert catalogue.check_keys(regcore.fit(SHOP, *MODELS[name]).model) == keys.split()


def test_a_chart_that_does_not_apply_names_those_that_do():
    with pytest.raises(regcore.ModelError, match="choose from fitted, calibration"):
        check("qq", *MODELS["logistic"])


def test_points_name_their_sheet_rows_and_an_outlier_is_flagged(tmp_path):
    frame = SHOP[["Price", "Ads", "Sales"]].copy()
    frame.loc[2, "Price"], frame.loc[55, "Sales"] = np.nan, 900
    frame.to_excel(tmp_path / "shop.xlsx", index=False)
    oracle = smf.ols("Sales ~ Price + Ads", frame).fit()
    influence, actual = oracle.get_influence(), frame.dropna().Sales
    expected = {
        "fitted": (oracle.fittedvalues, oracle.resid),
        "actual": (oracle.fittedvalues, actual),
        "influence": (influence.hat_matrix_diag, influence.resid_studentized_internal),
    }
    for key in (*expected, "qq"):
        [points] = layers(check(key, "Sales", frame=tmp_path / "shop.xlsx"), Points)
        assert points.rows[points.flagged].tolist() == [57]
        if key in expected:
            assert points.rows.tolist() == (actual.index + 2).tolist()
            assert np.array([points.x, points.y]) == pytest.approx(np.array(expected[key]))


def test_normal_quantiles():
    [points] = layers(check("qq", "Sales = Price"), Points)
    residuals = smf.ols("Sales ~ Price", SHOP).fit().get_influence().resid_studentized_internal
    assert points.y == pytest.approx(np.sort(residuals))
    assert points.x == pytest.approx(stats.norm.ppf((np.arange(400) + 0.5) / 400))


def test_the_histogram_counts_every_row():
    chart, residuals = (
        check("histogram", "Sales = Price"),
        smf.ols("Sales ~ Price", SHOP).fit().resid,
    )
    [bars], [curve] = layers(chart, Bars), layers(chart, Line)
    edges = [*(bars.positions - bars.width / 2), bars.positions[-1] + bars.width / 2]
    assert bars.lengths.tolist() == np.histogram(residuals, edges)[0].tolist()
    assert bars.lengths.sum() == 400
    normal = stats.norm.pdf(curve.x, 0, residuals.std(ddof=0))
    assert curve.y == pytest.approx(400 * bars.width * normal)


def test_the_contour_is_where_cooks_distance_is_1():
    frame = SHOP.head(15).copy()
    frame.loc[0, "Price"] = 30
    upper, lower = layers(check("influence", "Sales = Price", frame=frame), Line)
    assert upper.y**2 * upper.x / (1 - upper.x) / 2 == pytest.approx(1)
    assert lower.y == pytest.approx(-upper.y)


def test_residuals_against_a_column_outside_the_model_skip_its_blanks():
    frame = SHOP.assign(Ads=SHOP.Ads.mask(SHOP.index < 10))
    model, residuals = (
        regcore.fit(frame, "Sales = Price").model,
        smf.ols("Sales ~ Price", SHOP).fit().resid,
    )
    [points] = layers(catalogue.residuals_against(model, "ads"), Points)
    assert np.array([points.x, points.y]) == pytest.approx(
        np.array([SHOP.Ads[10:], residuals[10:]])
    )

    by_time = catalogue.residuals_against(model, "Day")
    assert by_time.x.scale is Scale.DATE
    assert by_time.x.text(layers(by_time, Points)[0].x[0]) == "2023-01-01"

    by_group = catalogue.residuals_against(model, "Region")
    [boxes] = layers(by_group, Intervals)
    quartiles = residuals.groupby(SHOP.Region).quantile([0.25, 0.5, 0.75]).unstack()
    assert by_group.x.categories == ("North", "South", "West")
    assert np.transpose([boxes.low, boxes.centres, boxes.high]) == pytest.approx(
        quartiles.to_numpy()
    )


def test_one_driver_has_its_line_and_both_bands():
    chart = answers("ln(Sales) = Price")["line"]
    [line], [single, mean] = layers(chart, Line), layers(chart, Band)
    expected = (
        smf.ols("np.log(Sales) ~ Price", SHOP).fit().get_prediction(pd.DataFrame({"Price": line.x}))
    )
    frame = np.exp(expected.summary_frame())
    assert line.y == pytest.approx(frame["mean"].to_numpy())
    assert mean.low == pytest.approx(frame.mean_ci_lower.to_numpy())
    assert single.high == pytest.approx(frame.obs_ci_upper.to_numpy())
    assert layers(chart, Points)[0].y.tolist() == SHOP.Sales.tolist()


def test_effects_are_those_of_the_changes_that_they_name():
    chart = answers("Sales = Ads + Price + Region + Promo + Weight")["effects"]
    oracle, found = (
        smf.ols("Sales ~ Ads + Price + Region + Promo + Weight", SHOP).fit(),
        intervals(chart),
    )
    assert found["Ads: +100"] == pytest.approx(100 * estimate(oracle, "Ads"))
    assert found["Region: South vs North"] == pytest.approx(estimate(oracle, "Region[T.South]"))
    assert found["Promo: TRUE vs FALSE"] == pytest.approx(estimate(oracle, "Promo[T.True]"))
    for layer in layers(chart, Intervals):
        assert ((layer.low * layer.high <= 0) == (layer.role is Role.MUTED)).all()


def test_effects_on_a_logarithm_are_percentages():
    chart = answers("ln(Sales) = Ads + Promo")["effects"]
    expected = estimate(smf.ols("np.log(Sales) ~ Ads + Promo", SHOP).fit(), "Promo[T.True]")
    assert chart.x.label == "Change in Sales, in percent"
    assert intervals(chart)["Promo: TRUE vs FALSE"] == pytest.approx(100 * np.expm1(expected))


def test_effects_on_a_chance_average_over_a_product():
    found = intervals(answers("Yes = Ads + Price + Ads*Price", "method=logistic")["effects"])
    oracle = smf.logit("Yes ~ Ads*Price", SHOP).fit(disp=0)
    after, before = (oracle.predict(SHOP.assign(Ads=SHOP.Ads + step)) for step in (0.005, -0.005))
    assert found["Ads: +100"][0] == pytest.approx(100 * 100 * (after - before).mean() / 0.01)


def test_a_curve_that_turns_shows_both_of_its_sides():
    frame = SHOP.assign(Sales=SHOP.Sales + 9 * (SHOP.Price - 5.5) ** 2)
    found = intervals(answers("Sales = poly(Price, 2) + Ads", frame=frame)["effects"])
    falling, rising = (numbers for label, numbers in found.items() if label.startswith("Price"))
    assert falling[2] < 0 < rising[1]


def test_a_season_is_told_apart_from_its_trend():
    frame = SHOP.assign(Q=SHOP.Day.dt.quarter, T=(SHOP.Day - SHOP.Day.min()).dt.days / 365.25)
    oracle = smf.ols("Sales ~ C(Q) + T + Price", frame).fit()
    found = intervals(answers("Sales = quarter(Day) + trend(Day) + Price")["effects"])
    means = pd.Series([0, *oracle.params.filter(like="Q")], ["Q1", "Q2", "Q3", "Q4"])
    label = f"quarter(Day): {means.idxmax()} vs {means.idxmin()}"
    assert found[label][0] == pytest.approx(means.max() - means.min())
    assert found["trend(Day): +1 year"] == pytest.approx(estimate(oracle, "T"))


def test_payback_and_top_drivers():
    charts = answers("Sales = Ads + Price", "spend=Ads; margin=40%; method=ols; price=1")
    oracle = smf.ols("Sales ~ Ads + Price", SHOP).fit()
    assert intervals(charts["payback"])["Ads"] == pytest.approx(estimate(oracle, "Ads"))
    assert layers(charts["payback"], Rule)[0].at == 2.5
    assert layers(charts["payback"], Intervals)[0].role is Role.ALERT
    assert layers(charts["drivers"], Bars)[0].lengths.sum() == pytest.approx(oracle.rsquared)


def test_small_drivers_share_one_bar():
    values = np.random.default_rng(3).normal(size=(200, 21))
    frame = pd.DataFrame(values, columns=[f"x{i}" for i in range(21)])
    chart = answers("x0", frame=frame)["drivers"]
    oracle = smf.ols(f"x0 ~ {' + '.join(frame.columns[1:])}", frame).fit()
    assert chart.y.categories[-1] == "9 others together"
    assert layers(chart, Bars)[0].lengths.sum() == pytest.approx(oracle.rsquared)


def test_logistic_charts_average_groups_of_rows():
    model = "Yes = Ads + Price", "method=logistic"
    frame = SHOP.assign(p=smf.logit("Yes ~ Ads + Price", SHOP).fit(disp=0).predict())
    tenths = frame.groupby(pd.qcut(frame.p, 10), observed=True)
    held = regcore.fit(SHOP, *model).model.once(unseen)  # which the credit tests check
    scored = SHOP.iloc[held.rows].assign(p=held.predicted)
    groups = scored.groupby(pd.qcut(scored.p, 10), observed=True)
    [observed] = layers(check("calibration", *model), Intervals)
    assert observed.positions == pytest.approx(groups.p.mean().to_numpy())
    assert observed.centres == pytest.approx(groups.Yes.mean().to_numpy())
    wilson = proportion_confint(groups.Yes.sum(), groups.size(), method="wilson")
    assert np.array([observed.low, observed.high]) == pytest.approx(np.array(wilson))

    [binned] = layers(check("fitted", *model), Points)
    assert binned.y == pytest.approx((tenths.Yes.mean() - tenths.p.mean()).to_numpy())

    _, curve = layers(check("gains", *model), Line)
    found = scored.nlargest(80, "p").Yes.sum() / frame.Yes.sum()
    assert np.interp(0.2, curve.x, curve.y) == pytest.approx(found, abs=0.005)


def test_the_path_is_that_of_standardized_coefficients():
    chart = check("path", "Sales = Ads + Price", "method=ridge; penalty=10")
    [line] = [line for line in layers(chart, Line) if line.label == "Ads"]
    x = stats.zscore(SHOP[["Ads", "Price"]].to_numpy())
    assert line.y[40] == pytest.approx(Ridge(10 ** line.x[40]).fit(x, SHOP.Sales).coef_[0])
    assert chart.x.text(layers(chart, Rule)[0].at) == "10"


def test_a_forecast_by_row_skips_what_cannot_be_predicted():
    analysis = regcore.fit(SHOP, "Sales = Region")
    cases = analysis.cases({"Region": ["West", "Moon", "North"]})
    found = intervals(catalogue.forecast_chart(analysis.model, cases, analysis.predict(cases)))
    means = SHOP.groupby("Region").Sales.mean()
    assert {name: numbers[0] for name, numbers in found.items()} == pytest.approx(
        {"West": means.West, "North": means.North}
    )


def test_a_drivers_own_terms_share_one_bar():
    chart = answers("Sales = poly(Price, 2) + Ads + Price*Ads")["drivers"]
    assert set(chart.y.categories) == {"Price", "Ads", "Price*Ads"}
    oracle = smf.ols("Sales ~ Price*Ads + I(Price**2)", SHOP).fit()
    assert layers(chart, Bars)[0].lengths.sum() == pytest.approx(oracle.rsquared)


def test_effects_name_the_drivers_that_they_leave_out():
    chart = answers(*MODELS["redundant"])["effects"]
    assert [label.split(":")[0] for label in chart.y.categories] == ["Ads", "Price"]
    assert "No separate effect can be shown for Twice." in chart.reading
