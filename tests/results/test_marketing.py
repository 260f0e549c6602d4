"""Spending that carries over and saturates. The truth is that of simulated sales."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regcore
from regcore.results.charts.catalogue import answer_charts
from regcore.solvers.allocation import allocate
from regcore.solvers.channels import MULTIPLES
from tests.benchmarks.marketing import plan_scores, scores
from tests.campaigns import SCENARIOS, options_for, simulate
from tests.shared import DATA, needs_shared

FIGURES = ("return", "low", "high", "total_return", "total_low", "total_high")
OPTIONS = "spend=TV, Search; margin=40%"


def weeks(count=156, seed=0):
    """TV returns 4, of which it keeps 70% from week to week. Search returns 1, at once."""
    random = np.random.default_rng(seed)
    tv = (random.random(count + 30) < 0.4) * random.uniform(10_000, 30_000, count + 30)
    search = random.uniform(2_000, 12_000, count)
    carried = np.convolve(tv, 0.3 * 0.7 ** np.arange(30))[30 : 30 + count]
    sales = 300_000 + 20_000 * np.sin(np.arange(count) / 8.3) + 4 * carried + search
    dates = pd.date_range("2023-01-02", periods=count, freq="7D")
    return pd.DataFrame(
        {"Week": dates, "TV": tv[30:], "Search": search, "Sales": random.normal(sales, 4_000)}
    )


WEEKS = weeks()


@pytest.fixture(scope="module")
def fitted():
    return regcore.fit(WEEKS, "Sales", OPTIONS)


def payback(rows, options=OPTIONS, model="Sales"):
    return regcore.fit(rows, model, options).table("payback")


def figures(table):
    return np.array([table[key] for key in FIGURES])


def holds(table, truths):
    return ((table["low"] <= truths) & (truths <= table["high"])).all()


def test_a_return_includes_later_weeks(fitted):
    table = fitted.table("payback")
    assert str(fitted.spec.options).startswith("method=marketing; time=Week")
    assert table["return"] == pytest.approx([4, 1], abs=0.5)
    assert holds(table, [4, 1])
    assert list(table["verdict"]) == ["pays", "does not pay"]
    assert table["lasts"][0] == pytest.approx(np.log(0.1) / np.log(0.7), abs=1.5)


@needs_shared
def test_the_workbook_on_which_least_squares_misleads():
    table = payback(DATA / "misleading" / "carry_over.xlsx")
    assert (table["return"][0], table["verdict"][0]) == (pytest.approx(4, abs=0.4), "pays")


@needs_shared
def test_straight_lines_with_no_carry_over_get_the_verdicts_of_least_squares():
    options = "spend=TV, Radio, Search, Social; margin=40%"
    table = payback(DATA / "workbooks" / "campaigns.xlsx", options)
    assert list(table["verdict"]) == ["does not pay", "does not pay", "pays", "does not pay"]
    assert holds(table.take(slice(3)), [1.5185, 0.2509, 4.1731])  # R's


@pytest.mark.parametrize("name", ["base", "panel", "returns of 30", "monthly"])
def test_ranges_hold_and_verdicts_are_right(name):
    total, more, given, wrong, gain = scores(SCENARIOS[name], 10)
    assert min(total, more) > 0.85
    assert given > 0.15
    assert wrong < 0.07
    assert gain > 0.55


def test_the_text_that_a_fit_states_gives_it_again(fitted):
    again = payback(WEEKS, str(fitted.spec.options), fitted.spec.model_text)
    assert figures(again).tolist() == figures(fitted.table("payback")).tolist()


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (WEEKS, "spend=TV, Search; margin=5%"),
        (WEEKS.assign(**WEEKS[["TV", "Search", "Sales"]] * 151.3), OPTIONS),
        (WEEKS.assign(Sales=WEEKS.Sales / 12), f"{OPTIONS}; price=12"),
        (WEEKS.sample(frac=1, random_state=0)[["Sales", "Search", "Week", "TV"]], OPTIONS),
        (pd.concat([WEEKS, weeks(160).drop(columns="Sales")[156:]]), OPTIONS),
    ],
    ids=["margin", "currency", "price", "order", "plan"],
)
def test_what_leaves_the_returns_alone(fitted, rows, options):
    assert figures(payback(rows, options)) == pytest.approx(
        figures(fitted.table("payback")), rel=1e-4
    )


def test_so_does_the_order_of_the_channels(fitted):
    other = figures(payback(WEEKS, "spend=Search, TV; margin=40%"))[:, ::-1]
    assert other == pytest.approx(figures(fitted.table("payback")))


def test_the_sources_add_up_to_what_was_sold(fitted):
    split, whole = fitted.table("split"), fitted.table("contributions")
    assert split["baseline"] + split["TV"] + split["Search"] == pytest.approx(
        WEEKS.Sales.to_numpy()
    )
    assert list(whole["term"]) == ["TV", "Search", "Baseline"]
    assert whole["contribution"] == pytest.approx(
        [split[k].sum() for k in ("TV", "Search", "baseline")]
    )
    assert whole["spend"][:2] == pytest.approx([WEEKS.TV.sum(), WEEKS.Search.sum()])
    assert split["TV"][WEEKS.TV.eq(0) & WEEKS.TV.shift().gt(0)].min() > 8_000


def test_a_response_curve_starts_at_nothing_and_passes_through_today(fitted):
    curve = fitted.table("response").to_pandas().query("term == 'TV'")
    assert curve.outcome.iloc[0] == 0
    assert curve.outcome.is_monotonic_increasing
    today = np.interp(WEEKS.TV.sum(), curve.spend, curve.outcome)
    assert today == pytest.approx(fitted.table("contributions")["contribution"][0], rel=1e-3)


@pytest.mark.parametrize(
    "budget", ["", "budget=110%", "budget=50%", "budget=200%", "budget=2 000 000"]
)
def test_a_budget_is_spent_in_full_where_it_pays_best(budget):
    *channels, total = regcore.fit(WEEKS, "Sales", f"{OPTIONS}; {budget}").table("budget").records()
    spent = WEEKS.TV.sum() + WEEKS.Search.sum()
    wanted = float(budget[7:-1]) / 100 * spent if "%" in budget else 2e6 if budget else spent
    assert sum(row["proposed"] for row in channels) == pytest.approx(wanted) == total["proposed"]
    tv, search = (row["proposed"] / row["current"] for row in channels)
    assert 0.5 - 1e-9 <= search <= tv <= 2 + 1e-9
    truth = 4 * (tv - 1) * WEEKS.TV.sum() + (search - 1) * WEEKS.Search.sum()
    assert total["low"] <= truth <= total["high"]


def test_a_budget_far_from_the_data_is_refused():
    with pytest.raises(regcore.ModelError, match=r"as long as the data, 156 weeks.*budget=110%"):
        regcore.fit(WEEKS, "Sales", f"{OPTIONS}; budget=5000").table("budget")


def test_known_curves_are_split_as_calculus_has_it():
    # a√x and b√y are best with x / y = a² / b².
    curves = np.array([[1.2 * np.sqrt(MULTIPLES)], [np.sqrt(MULTIPLES)]])
    multiples = allocate(curves, MULTIPLES, np.ones(2), 2.0)
    assert multiples == pytest.approx(np.array([1.44, 1]) / 1.22, abs=0.03)


def test_a_plan_carries_the_last_weeks_over():
    rows = WEEKS.assign(TV=WEEKS.TV.mask(WEEKS.index == 155, 30_000))
    rows.loc[155, "Sales"] += 1.2 * (30_000 - WEEKS.TV[155])
    plan = weeks(160)[156:].drop(columns="Sales").assign(TV=0.0, Search=7_000.0)
    fit = regcore.fit(rows, "Sales", OPTIONS)
    quiet, burst = (fit.predict(plan.assign(TV=[tv, 0, 0, 0]))["prediction"] for tv in (0, 20_000))
    assert burst - quiet == pytest.approx(4 * 20_000 * 0.3 * 0.7 ** np.arange(4), rel=0.2)
    left = np.convolve(np.r_[rows.TV, np.zeros(4)], 0.3 * 0.7 ** np.arange(30))[156:160]
    truth = 307_000 + 20_000 * np.sin(np.arange(156, 160) / 8.3) + 4 * left
    assert quiet == pytest.approx(truth, abs=7_000)
    ahead = regcore.fit(pd.concat([rows, plan]), "Sales", f"{OPTIONS}; ahead=4")
    assert ahead.table("forecast")["prediction"] == pytest.approx(quiet)


def test_two_plans_for_one_week_leave_later_weeks_unknown(fitted):
    plan = weeks(158)[156:].drop(columns="Sales")
    both = fitted.predict(pd.concat([plan.assign(TV=0), plan.assign(TV=20_000)]))["prediction"]
    assert both[2] - both[0] == pytest.approx(24_000, rel=0.2)
    assert np.isnan(both[[1, 3]]).all()


def test_a_plans_ranges_hold():
    error, rows, total = plan_scores(replace(SCENARIOS["panel"], regions=3), 6)
    assert error < 0.1
    assert rows > 0.88
    assert total > 0.6


def test_a_control_takes_its_own_effect():
    on_offer = np.random.default_rng(1).random(156) < np.where(WEEKS.TV > 0, 0.5, 0.1)
    fit = regcore.fit(
        WEEKS.assign(Offer=on_offer * 1, Sales=WEEKS.Sales + 30_000 * on_offer), "Sales", OPTIONS
    )
    assert holds(fit.table("payback"), [4, 1])
    assert list(fit.table("effects")["term"]) == ["TV", "Search", "Offer"]
    assert holds(fit.table("effects"), [0.4 * WEEKS.TV.mean(), 0.1 * WEEKS.Search.mean(), 30_000])


@pytest.mark.parametrize("name", ["Total spend", "TV GRPs", "mdip_tv", "Profit", "Units"])
def test_what_follows_from_the_spend_or_the_sales_is_no_control(fitted, name):
    noise = np.random.default_rng(0).lognormal(0, 0.05, 156)
    made = {
        "Total spend": (WEEKS.TV + WEEKS.Search) * noise,
        "Units": WEEKS.Sales * noise / 20,
        "Profit": 0.4 * WEEKS.Sales - WEEKS.TV,
    }
    table = payback(WEEKS.assign(**{name: made.get(name, WEEKS.TV * noise / 90)}))
    assert figures(table) == pytest.approx(figures(fitted.table("payback")))


def test_a_week_that_is_not_over_does_not_pass_for_an_effect():
    rows = WEEKS.copy()
    rows.loc[155, ["TV", "Search", "Sales"]] *= 0.15
    fit = regcore.fit(rows, "Sales", OPTIONS)
    assert fit.table("payback")["return"] == pytest.approx([4, 1], abs=0.5)
    assert any(f.code == "one_offs" and "rows: 157" in f.message for f in fit.findings)
    assert fit.predict(weeks(157)[156:])["prediction"] > 250_000


def test_spend_carries_over_from_rows_that_are_not_fitted():
    rows = WEEKS.assign(Sales=WEEKS.Sales.mask(WEEKS.index % 3 == 0))
    assert payback(rows)["return"] == pytest.approx([4, 1], abs=0.6)


def with_sales(rows, sales):
    return rows.assign(Sales=np.random.default_rng(5).normal(sales, 4_000))


def carried(amounts, kept=0.7):
    return np.convolve(amounts, (1 - kept) * kept ** np.arange(30))[: len(amounts)]


def regions(*sizes):
    tables = (weeks(seed=seed).assign(Region=f"R{seed}") for seed in range(len(sizes)))
    scaled = (
        t.assign(**t[["TV", "Search", "Sales"]] * k) for t, k in zip(tables, sizes, strict=True)
    )
    return pd.concat(scaled, ignore_index=True)


def test_zeros_before_a_store_opens_or_while_it_is_shut_do_not_count():
    rows = regions(1, 2, 1, 3)
    rows.loc[np.r_[:70, 200:208], ["TV", "Search", "Sales"]] = 0
    fit = regcore.fit(rows, "Sales", OPTIONS)
    assert fit.table("payback")["return"] == pytest.approx([4, 1], abs=0.4)
    assert not fit.table("split")["TV"][200:208].any()
    assert np.isfinite(fit.table("residuals")["fitted"]).all()


def test_small_counts_keep_their_zeros():
    sold = np.random.default_rng(0).poisson(0.3 + WEEKS.TV / 10_000)
    assert holds(payback(WEEKS.assign(Sales=sold), f"{OPTIONS}; price=10000"), [1, 0])


def test_regions_that_disagree_get_no_verdict():
    rows = regions(50, 1, 1, 1)
    rows.loc[:155, "Sales"] -= 3 * carried(rows.TV[:156])
    tv = payback(rows).records()[0]
    assert (tv["verdict"], "by=Region" in tv["note"]) == ("cannot tell", True)


def test_spend_may_saturate_before_it_carries_over():
    def sales(multiple):
        return carried(1e5 * multiple * WEEKS.TV / (multiple * WEEKS.TV + 1e4), 0.6)

    truth = (sales(1.01) - sales(1)).sum() / (0.01 * WEEKS.TV.sum())
    assert holds(payback(with_sales(WEEKS, 3e5 + sales(1) + WEEKS.Search)), [truth, 1])


def test_fast_growth_is_not_credited_to_the_spend():
    growth = np.exp(0.9 * np.arange(156) / 52)
    grown = WEEKS.assign(TV=WEEKS.TV * growth, Search=WEEKS.Search * growth)
    sales = (
        with_sales(WEEKS, np.full(156, 3e5)).Sales * growth + 4 * carried(grown.TV) + grown.Search
    )
    assert payback(grown.assign(Sales=sales))["return"] == pytest.approx([4, 1], abs=0.6)


def test_one_mistyped_amount_does_not_decide():
    fit = regcore.fit(WEEKS.assign(TV=WEEKS.TV.mask(WEEKS.index == 80, 3e5)), "Sales", OPTIONS)
    assert holds(fit.table("payback"), [4, 1])
    assert fit.findings[0].remedy.options == "exclude=82"


@pytest.mark.parametrize("options", ["", "ahead=4"])
def test_a_promotion_that_comes_with_the_spend_stays_a_control(options):
    is_on = WEEKS.TV.gt(0) * 1
    rows = with_sales(WEEKS.assign(Promo=is_on), 3e5 + 6e4 * is_on + WEEKS.TV + WEEKS.Search)
    assert holds(payback(rows, f"{OPTIONS}; {options}"), [1, 1])


def test_rows_of_one_week_are_added_up(fitted):
    parts = (WEEKS.assign(**WEEKS[["TV", "Search", "Sales"]] * share) for share in (0.25, 0.75))
    assert figures(payback(pd.concat(parts))) == pytest.approx(
        figures(fitted.table("payback")), rel=1e-3
    )


def test_a_channel_that_has_only_just_begun_has_no_wild_return():
    rows = WEEKS.assign(Radio=1e4 * (WEEKS.index == 155))
    radio = payback(rows, "spend=TV, Search, Radio; margin=40%").records()[2]
    assert (radio["return"] < 10, radio["verdict"]) == (True, "cannot tell")


def test_a_channel_that_is_named_twice_counts_once():
    budget = regcore.fit(WEEKS, "Sales", "spend=TV, tv, Search").table("budget")
    assert budget["proposed"][-1] == pytest.approx(WEEKS.TV.sum() + WEEKS.Search.sum())


def test_groups_that_spent_nothing_have_no_budget():
    rows = regions(1, 2).assign(TV=0.0, Search=0.0)
    with pytest.raises(regcore.FitError, match="Nothing is spent"):
        regcore.fit(rows, "Sales", f"{OPTIONS}; by=Region; method=marketing").table("budget")


def test_spend_that_cancels_out_is_refused():
    with pytest.raises(regcore.FitError, match='"TV" adds up to 0'):
        payback(WEEKS.assign(TV=np.r_[1e4, -1e4, np.zeros(154)]))


def test_regions_may_open_late_and_lack_rows():
    table, channels = simulate(3, SCENARIOS["panel"])
    is_closed = table.Region.isin(["R1", "R2"]) & (table.Date < "2023")
    found = payback(table[~is_closed].sample(frac=0.97, random_state=0), options_for(channels))
    assert holds(found, [each.next_return for each in channels.values()])


@pytest.mark.parametrize(
    ("spend", "reason"),
    [
        (5_000.0, "too small, too steady"),
        (WEEKS.TV / 2, "moves with TV"),
        (0.0, "Nothing was spent"),
    ],
    ids=["steady", "together", "unused"],
)
def test_no_verdict_rests_on_the_prior(spend, reason):
    fit = regcore.fit(WEEKS.assign(Radio=spend), "Sales", "spend=TV, Search, Radio; margin=100%")
    radio = fit.table("payback").records()[2]
    assert (radio["verdict"], reason in radio["note"]) == ("cannot tell", True)
    if np.any(spend):
        assert any("mostly the prior" in each for each in fit.table("explanation")["sentence"])
        budget = fit.table("budget").records()[2]
        assert budget["proposed"] == pytest.approx(budget["current"])


def test_national_spend_in_every_regions_row_gets_no_false_verdict():
    rows = pd.concat(WEEKS.assign(Region=name, Sales=WEEKS.Sales / 3) for name in "ABC")
    tv = payback(rows).records()[0]
    assert (tv["verdict"], "same for every Region" in tv["note"]) == ("cannot tell", True)


@pytest.mark.parametrize(
    ("rows", "model", "options"),
    [
        (WEEKS, "Sales", "method=ols"),
        (WEEKS, "Sales", "se=hc3"),
        (WEEKS, "Sales = sqrt(TV) + Search", ""),
        (WEEKS, "ln(Sales)", ""),
        (WEEKS[:20], "Sales", ""),
        (WEEKS.drop(columns="Week"), "Sales", ""),
    ],
    ids=["named", "option", "curve", "logarithm", "short", "undated"],
)
def test_where_it_stays_least_squares_payback_says_what_it_counts(rows, model, options):
    fit = regcore.fit(rows, model, f"{OPTIONS}; {options}")
    assert str(fit.spec.options).startswith("method=ols")
    assert "same period only" in fit.table("payback")["note"][0]


def test_least_squares_withholds_its_verdict_where_earlier_spend_matters():
    asked = f"{OPTIONS}; method=ols", "Sales = TV + Search + season(Week)"
    tv = payback(WEEKS, *asked).records()[0]
    assert (tv["high"] < 2.5, tv["verdict"]) == (True, "cannot tell")
    assert tv["note"].startswith("Earlier TV visibly matters")
    at_once = np.random.default_rng(2).normal(300_000 + WEEKS.TV + WEEKS.Search, 4_000)
    assert list(payback(WEEKS.assign(Sales=at_once), *asked)["verdict"]) == ["does not pay"] * 2


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("Sales", "", "needs the columns of money spent"),
        ("Sales = lag(TV)", "spend=TV", 'write just "TV" in place of lag'),
        ("ln(Sales)", "spend=TV", "make the outcome just Sales"),
        ("Sales", "spend=Week", "cannot be money spent"),
        ("Sales", "spend=TV; where=Week < '2023-03-01'", "needs 12 periods"),
    ],
)
def test_what_it_cannot_fit(model, options, message):
    with pytest.raises(regcore.RegcoreError, match=message):
        regcore.fit(WEEKS, model, f"method=marketing; {options}")


@pytest.mark.parametrize("method", ["ols", "marketing"])
@pytest.mark.parametrize(
    "name", ["Units sold", "new_customers", "Sales volume", "Sales ($000)", "Sales (bn)"]
)
def test_units_are_never_compared_with_money(method, name):
    rows, options = WEEKS.rename(columns={"Sales": name}), f"{OPTIONS}; method={method}"
    with pytest.raises(regcore.ModelError, match="price="):
        payback(rows, options, f"[{name}]")
    plain, priced = (payback(rows, f"{options}; price={price}", f"[{name}]") for price in (1, 12))
    assert figures(priced) == pytest.approx(12 * figures(plain))


@pytest.mark.parametrize(
    "name", ["Revenue", "Order value", "Net sales", "Orders ($)", "Ticket sales"]
)
def test_money_needs_no_price(name):
    assert (
        len(payback(WEEKS.rename(columns={"Sales": name}), f"{OPTIONS}; method=ols", f"[{name}]"))
        == 2
    )


def test_whole_numbers_of_anything_are_units():
    with pytest.raises(regcore.ModelError, match="counted in units"):
        payback(WEEKS.assign(Enquiries=WEEKS.Sales.round()), model="Enquiries = TV + Search")


def test_spend_in_thousands_is_never_mixed_with_spend_or_a_price_that_is_not():
    rows = WEEKS.assign(**{"TV (£000)": WEEKS.TV / 1000, "Units": WEEKS.Sales / 20})
    with pytest.raises(regcore.ModelError, match="different units"):
        payback(rows, "spend=[TV (£000)], Search; margin=40%; price=1", "Sales = Search")
    options, model = "spend=[TV (£000)]; margin=40%; price=", "Units = Search"
    assert payback(rows, f"{options}20", model)["verdict"][0] == "cannot tell"
    assert payback(rows, f"{options}0.02", model)["return"] == pytest.approx(4, abs=0.5)


def test_spend_that_dwarfs_the_outcome_gets_no_verdict():
    table = payback(WEEKS.assign(Sales=WEEKS.Sales / 1000))
    assert list(table["verdict"]) == ["cannot tell"] * 2
    assert "option price" in table["note"][0]


def test_the_charts(fitted):
    charts = answer_charts(fitted.model)
    assert list(charts) == ["payback", "split", "Response to TV", "Response to Search"]
    assert charts["split"].layers[0].high == pytest.approx(WEEKS.Sales.to_numpy())
    assert charts["Response to TV"].layers[-1].positions == pytest.approx([WEEKS.TV.mean()])
