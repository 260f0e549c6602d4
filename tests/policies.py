"""Made-up insurance policies and loans."""

import re
from math import prod

import numpy as np
import pandas as pd


def policies(rows=4_000, seed=0, brokers=40):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Area": random.choice(["City", "Rural", "Town"], rows, p=[0.2, 0.3, 0.5]),
            "Car": random.choice(list("ABCDEFGH"), rows),
            "Age": random.integers(18, 80, rows),
            "Broker": [f"B{n:05}" for n in random.integers(0, brokers, rows)],
            "Years": random.uniform(0.1, 1, rows).round(3),
            "Share": random.integers(1, 4, rows),
        }
    )
    rate = np.exp(
        0.7
        - 0.02 * table.Age
        + table.Area.map({"City": 0.5, "Rural": -0.4, "Town": 0.0})
        + 0.08 * table.Car.map(ord).sub(68)
    )
    table["Claims"] = random.poisson(rate * table.Years)
    table["Calls"] = random.poisson(4 * rate * table.Years * random.gamma(2, 0.5, rows))
    table["Cost"] = random.gamma(1.5 * table.Claims, 600).round(2)
    table["Bill"] = random.gamma(1.2, 800 * rate).round(2) + 0.01
    return table


def loans(rows=3_000, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "Loan ID": 70_001 + np.arange(rows),
            "Home": random.choice(["Family", "Own", "Rent"], rows, p=[0.1, 0.55, 0.35]),
            "Job": random.choice(["Fixed", "Freelance", "Temp"], rows, p=[0.6, 0.25, 0.15]),
            "Income": random.lognormal(3.6, 0.4, rows).round(),
            "Age": random.integers(20, 70, rows),
        }
    )
    odds = np.exp(
        0.2
        - 0.04 * table.Income
        + table.Home.map({"Family": 0.3, "Own": -0.6, "Rent": 0.7})
        + table.Job.map({"Fixed": 0.0, "Freelance": 0.4, "Temp": 1.3})
    )
    table["Status"] = np.where(random.random(rows) < odds / (1 + odds), "Bad", "Good")
    return table


def ticked(table, case):
    """How many times each line of a tariff applies to a case, as its reader would work it out."""

    def times(name, level):
        if not (steps := re.fullmatch(r"each (\S+) above (\S+?)(, squared)?", level)):
            return case[name] == level
        return ((case[name.removesuffix("^2")] - float(steps[2])) / float(steps[1])) ** (
            1 + bool(steps[3])
        )

    lines = zip(table["term"][1:], table["level"][1:], strict=True)
    return np.array(
        [
            1,
            *(
                prod(map(times, term.split("*"), level.split(" & "), strict=True))
                for term, level in lines
            ),
        ]
    )
