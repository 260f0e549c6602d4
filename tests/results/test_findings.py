import numpy as np
import pytest
import statsmodels.formula.api as smf

import regcore
from tests.benchmarks.alarms import FAULTS, clean, warning_rate
from tests.oracles import sales
from tests.shared import DATA, needs_shared, shared_json

CAMPAIGNS = DATA / "workbooks" / "campaigns.xlsx"
NAIVE = "Sales = TV + Radio + Search + Social + Price + Region"


def found(analysis, code):
    return next(finding for finding in analysis.findings if finding.code == code)


def remedied(analysis, code):
    return regcore.Analysis(analysis.dataset, analysis.spec.applying(found(analysis, code).remedy))


@needs_shared
def test_radio_is_noticed_to_stand_in_for_the_season():
    right = shared_json("workbooks/campaigns.json")
    naive = regcore.fit(CAMPAIGNS, NAIVE, "spend=Radio; margin=40%; method=ols")
    first = naive.findings[0]
    assert first.code == "conclusion_changes"
    assert "Radio seems to be 3.45, but becomes 0.251" in first.message
    assert str(first.remedy) == right["model"]
    assert "Take care: the effect of Radio" in " ".join(naive.table("explanation")["sentence"])
    assert "Take care" in naive.table("payback").notes[-1]
    mended = remedied(naive, "conclusion_changes")
    assert mended.table("fit")["r_squared"][0] == pytest.approx(right["r_squared"], rel=1e-10)
    assert not [finding for finding in mended.findings if finding.severity == "warning"]


@pytest.mark.parametrize(
    ("method", "rows", "trials"),
    [("ols", 50, 150), ("ols", 20_000, 20), ("robust", 200, 80), ("logistic", 300, 80)],
)
def test_clean_data_seldom_gets_a_warning(method, rows, trials):
    assert warning_rate(rows, trials, method=method) <= 0.1


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_faults_are_found(fault):
    assert warning_rate(400, 20, fault) >= 0.9


@pytest.mark.parametrize(
    ("fault", "code", "remedy"),
    [
        ("Missing square", "missing_square", "+ a^2"),
        ("Missing product", "missing_product", "+ a*c"),
        ("Omitted category", "missing_column", "+ category(team, r)"),
        ("Driver standing in for a trend", "conclusion_changes", "+ trend(day)"),
        ("Serial correlation", "serial_correlation", "method=dynamic"),
        ("One outcome off by 10 SD", "outliers", "exclude=9"),
        ("Drivers that move together", "collinearity", "method=ridge"),
    ],
)
def test_a_remedy_reads_as_model_text_and_answers_its_finding(fault, code, remedy):
    data, mean, noise = clean(np.random.default_rng(0), 2000)
    y = FAULTS[fault][0](data, mean, noise)
    analysis = regcore.fit(data | {"y": y}, "y = a + b + c + category(group)")
    assert str(found(analysis, code).remedy).endswith(remedy)
    assert code not in [finding.code for finding in remedied(analysis, code).findings]


def test_drivers_that_move_together_get_their_joint_effect():
    frame = sales(blanks=False)
    frame["twin"] = 2 * frame.a + np.random.default_rng(0).normal(0, 0.3, len(frame))
    moves = smf.ols("twin ~ a", frame).fit().params.a
    joint = smf.ols("y ~ a + twin + b", frame).fit().t_test([0, 1, moves, 0])
    [[low, high]] = joint.conf_int()
    message = found(regcore.fit(frame, "y = a + twin + b"), "collinearity").message
    assert f"changes by {joint.effect[0]:.3g} ({low:.3g} to {high:.3g})" in message


@pytest.mark.parametrize("levels", [(0, 1), ("No", "Yes"), (False, True)])
def test_least_squares_on_yes_or_no_offers_logistic(levels):
    frame = sales().assign(bought=lambda rows: [levels[int(value)] for value in rows.bought])
    analysis = regcore.fit(frame, "bought = a + b", se="hc3")
    expected = smf.ols("bought ~ a + b", sales()).fit().params
    assert analysis.table("coefficients")["estimate"] == pytest.approx(expected)
    assert remedied(analysis, "yes_no_outcome").spec.options.method == "logistic"


def test_rows_outside_a_logarithms_domain_are_left_out_and_named():
    frame = sales(blanks=False)
    frame.loc[[4, 9], "b"] = [0, -1]
    analysis = regcore.fit(frame, "y = ln(b)")
    assert found(analysis, "outside_domain").cells == ("B6", "B11")
    expected = smf.ols("y ~ np.log(b)", frame[frame.b > 0]).fit().params
    assert analysis.table("coefficients")["estimate"] == pytest.approx(expected)


def test_warnings_come_before_notes():
    table = regcore.fit(sales(), "y = a + b").table("findings")
    assert list(table["severity"]) == sorted(table["severity"], reverse=True)
    assert set(table["severity"]) == {"warning", "note"}


def test_an_independent_driver_is_no_confounder_of_log_odds():
    score, promo = np.repeat(np.linspace(-2, 2, 1500), 2), np.tile([0, 1], 1500)
    buys = np.random.default_rng(0).logistic(size=3000) < 1.5 * promo + 3 * score
    analysis = regcore.fit(
        {"score": score, "promo": promo, "y": buys}, "y = promo", method="logistic"
    )
    assert "conclusion_changes" not in [finding.code for finding in analysis.findings]


def test_a_column_with_blanks_is_not_blamed_for_the_rows_that_it_would_drop():
    random, x = np.random.default_rng(0), np.linspace(10, 100, 400)
    survey = random.normal(size=400)
    data = {"x": x, "survey": np.where(x > 45, survey, np.nan), "y": 0.07 * x**2 + 40 * survey}
    assert "conclusion_changes" not in [f.code for f in regcore.fit(data, "y = x").findings]


@pytest.mark.parametrize(("value", "code"), [(-999, "missing_code"), (-777, "extreme_values")])
def test_codes_for_missing_values_are_named_first(value, code):
    frame = sales(36, blanks=False)
    frame.loc[[3, 9, 20], "a"] = value
    first = regcore.fit(frame, "y = a + b").findings[0]
    assert (first.code, first.cells) == (code, ("A5", "A11", "A22"))


def test_separation_in_the_baseline_names_the_baseline():
    frame = sales(blanks=False)
    frame.loc[frame.region == "East", "bought"] = 0
    analysis = regcore.fit(frame, "bought = region", method="logistic")
    assert "never varies within region: East" in found(analysis, "separation").message
    [east] = analysis.predict({"region": ["East"]}).records()
    assert (east["prediction"], east["mean_high"]) == (pytest.approx(0, abs=1e-5), None)


@pytest.mark.parametrize(
    ("changes", "model", "words"),
    [
        ({"y": -1.0}, "ln(y) = a", r"ln\(y\) is undefined"),
        ({"a": [1, 2] + [None] * 118}, "y = a + b", "zero=a"),
    ],
)
def test_too_few_rows_names_what_took_the_others(changes, model, words):
    with pytest.raises(regcore.FitError, match=words):
        regcore.fit(sales(blanks=False).assign(**changes), model)


@pytest.mark.parametrize("order", ["abcs", "sabc", "ascb"])
def test_a_total_that_includes_a_driver_is_not_offered(order):
    a, b, c, noise = np.random.default_rng(0).normal(10, 1, (4, 200))
    columns = {"a": a, "b": b, "c": c, "s": a + b + c}
    data = {name: columns[name] for name in order} | {"y": a + 3 * b + 2 * c + noise}
    remedies = {str(f.remedy) for f in regcore.fit(data, "y = a").findings if f.remedy}
    assert remedies == {"y = a + b", "y = a + c"}


def test_the_parts_of_an_outcome_are_named_and_can_be_removed():
    a, b, c = np.random.default_rng(0).normal(size=(3, 50))
    finding = found(regcore.fit({"a": a, "b": b, "c": c, "y": a + c}), "perfect_fit")
    assert "from a and c alone" in finding.message
    assert str(finding.remedy) == "y = b"


def test_many_levels_in_a_dependency_go_by_their_column():
    shop = np.arange(60) % 10
    data = {"shop": [f"s{n}" for n in shop], "size": shop**2.0, "y": np.sin(np.arange(60.0))}
    assert "combination of levels of shop." in found(regcore.fit(data), "redundant").message


def test_a_long_tail_is_no_extreme_value_however_wide_the_model():
    random = np.random.default_rng(0)
    data = {f"x{n}": random.normal(size=200) for n in range(60)} | {"y": random.normal(size=200)}
    data["x0"][:4] = 45
    data["x0"][4:28] = random.choice([-16, 16], 24)
    assert "extreme_values" not in {finding.code for finding in regcore.fit(data).findings}
