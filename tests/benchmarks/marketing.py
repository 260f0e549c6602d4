"""Returns against simulated truth: python -m tests.benchmarks.marketing [--sets N] [--no-peers]

PyMC-Marketing is installed into an environment of its own, in build/.
"""

import argparse
import time

import numpy as np

import regcore
from tests.benchmarks.peers import run_peer
from tests.campaigns import MARGIN, SCENARIOS, best_gain, gain_of, options_for, simulate

_PEER = """
import json, os, sys, time, pandas as pd
from pymc_marketing.mmm import MMM, GeometricAdstock, LogisticSaturation
table, answer = pd.DataFrame(json.load(sys.stdin)), os.dup(1)
os.dup2(2, 1)
table["Date"] = pd.to_datetime(table["Date"])
sales = table.pop("Sales")
def seconds():
    model = MMM(
        date_column="Date", target_column="Sales", channel_columns=list(table)[1:-1],
        control_columns=["Trend"], yearly_seasonality=2,
        adstock=GeometricAdstock(l_max=8), saturation=LogisticSaturation(),
    )
    start = time.process_time()
    model.fit(table, sales, chains=4, cores=1, random_seed=0, progressbar=False)
    return time.process_time() - start
os.write(answer, json.dumps([seconds(), seconds()]).encode())
"""
_PACKAGES = ["pymc-marketing", "arviz<1.4", "arviz-stats<1.4"]  # it cannot be imported with 1.4
_HELD_BACK = 13


def scores(scenario, sets, method=""):
    """Coverage of both returns, verdicts given, those wrong, and the share of the best gain."""
    rows, gains = [], []
    for seed in range(sets):
        table, channels = simulate(seed, scenario)
        fit = regcore.fit(
            table, "Sales", options_for(channels), **({"method": method} if method else {})
        )
        for row, truth in zip(fit.table("payback").records(), channels.values(), strict=True):
            is_given = row["verdict"] != "cannot tell"
            is_wrong = is_given and (row["verdict"] == "pays") != (truth.next_return > 1 / MARGIN)
            has_total = row["total_low"] <= truth.total_return <= row["total_high"]
            rows.append(
                [has_total, row["low"] <= truth.next_return <= row["high"], is_given, is_wrong]
            )
        if not method:
            budget = fit.table("budget").take(slice(-1))
            gains.append(
                [gain_of(channels, budget["proposed"] / budget["current"]), best_gain(channels)]
            )
    total, more, given, wrong = np.mean(rows, axis=0)
    share = np.divide(*np.sum(gains, axis=0)) if gains else np.nan
    return total, more, given, wrong / max(given, 1e-9), share


def plan_scores(scenario, sets):
    """For the last weeks as a plan: the error, and the coverage of each row and of the total."""
    rows = []
    for seed in range(sets):
        table, channels = simulate(seed, scenario)
        is_plan = table.Date > table.Date.unique()[-_HELD_BACK - 1]
        fit, plan = regcore.fit(table[~is_plan], "Sales", options_for(channels)), table[is_plan]
        [accuracy], [total] = (
            fit.table("accuracy", plan).records(),
            fit.predict_total(plan).records(),
        )
        rows.append(
            [
                accuracy["mape"],
                accuracy["coverage"],
                total["low"] <= plan.Sales.sum() <= total["high"],
            ]
        )
    return np.mean(rows, axis=0)


def print_speed():
    table, channels = simulate(0)

    def seconds():
        start = time.process_time()
        regcore.fit(table, "Sales", options_for(channels)).table("payback")
        return time.process_time() - start

    ours = np.median([seconds() for _ in range(9)])
    given = table.assign(Date=table.Date.astype(str), Trend=np.linspace(0, 1, len(table)))
    first, again = run_peer(_PACKAGES, _PEER, given.to_dict("list"))
    print(
        f"\n{len(table)} weeks of {len(channels)} channels, in CPU time: Regcore {ours:.2f} s; "
        f"PyMC-Marketing {first:.0f} s, and {again:.0f} s once compiled, or {again / ours:.0f}x."
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_args(arguments)
    print("| Scenario | Covers, so far | Covers, more | Verdicts | Of those, wrong | Best gain |")
    print("|---|--:|--:|--:|--:|--:|")
    runs = [*((name, name, "") for name in SCENARIOS), ("base, with `method=ols`", "base", "ols")]
    for label, name, method in runs:
        figures = scores(SCENARIOS[name], given.sets, method)
        cells = ("" if np.isnan(each) else f"{each:.1%}" for each in figures)
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
    print("\n| Plan of 13 weeks | Error | Covers a row | Covers the total |\n|---|--:|--:|--:|")
    for name in ("base", "panel", "wandering baseline"):
        figures = plan_scores(SCENARIOS[name], max(given.sets // 2, 1))
        print(f"| {name} | {' | '.join(f'{each:.1%}' for each in figures)} |", flush=True)
    if not given.no_peers:
        print_speed()


if __name__ == "__main__":
    main()
