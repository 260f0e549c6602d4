"""Draws each sample's rows from a model whose true effects are known."""

import datetime as dt
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from regcore.arrays import Array, Floats

# NumPy promises that this generator's stream never changes, so a seed always gives the same files.
Random = np.random.RandomState
Columns = dict[str, Array]


@dataclass(frozen=True)
class Simulation:
    effects: dict[str, float]  # by coefficient, as Regcore labels it
    data: Columns
    plan: Columns


def _sum_of(effects: Mapping[str, float], *columns: Array) -> Floats:
    """The intercept, plus each later effect times its column."""
    total: Floats = np.column_stack([np.ones(len(columns[0])), *columns]) @ [*effects.values()]
    return total


def _yes_no(flags: Array) -> Array:
    return np.where(flags, "Yes", "No")


def _with_plan(effects: dict[str, float], columns: Columns, planned: int) -> Simulation:
    """The last rows become the plan, and lose the last column: the outcome."""
    data = {name: values[:-planned] for name, values in columns.items()}
    plan = {name: values[-planned:] for name, values in list(columns.items())[:-1]}
    return Simulation(effects, data, plan)


def coffee(random: Random) -> Simulation:
    effects = {
        "Intercept": 240,
        "Temperature": -2.5,
        "Weekend: Yes": 45,
        "Promo: Yes": 30,
        "Ad spend": 0.4,
    }
    days = np.arange(182 + 7)
    dates = np.array([dt.date(2026, 1, 5) + dt.timedelta(int(day)) for day in days])
    season = 13 - 9 * np.cos(2 * np.pi * (days - 15) / 365)
    temperature = (season + random.normal(0, 3, len(days))).round(1)
    weekend, promo = days % 7 >= 5, random.rand(len(days)) < 0.25
    ad_spend = 5 * random.randint(0, 25, len(days))
    units = _sum_of(effects, temperature, weekend, promo, ad_spend)
    columns = {
        "Date": dates,
        "Temperature": temperature,
        "Weekend": _yes_no(weekend),
        "Promo": _yes_no(promo),
        "Ad spend": ad_spend,
        "Units": random.normal(units, 12).round(),
    }
    return _with_plan(effects, columns, 7)


def campaigns(random: Random) -> Simulation:
    """A channel's effect is its total return."""
    effects = {"Intercept": 90_000, "trend()": 200, "TV": 4.5, "Radio": 3.5, "Newspaper": 0.8}
    # The most that is spent in a month, and the share of an effect that is kept for the next.
    channels = {"TV": (14_000, 0.5), "Radio": (12_000, 0.2), "Newspaper": (8_000, 0.0)}
    regions, sizes = ("East", "North", "South", "West"), np.array([0.9, 1.1, 0.7, 1.3])
    months = np.arange(-6, 36 + 3)  # spending began before the data
    season = 7_000 * np.sin(2 * np.pi * months / 12)
    sales = np.outer(effects["Intercept"] + effects["trend()"] * (months + 1) + season, sizes)
    spends = {}
    for name, (most, kept) in channels.items():
        spend = 100 * np.rint(random.uniform(5, most / 100, sales.shape) * sizes)
        ages = months[:, None] - months
        stock = np.tril((1 - kept) * kept ** np.abs(ages)) @ spend / sizes
        response = sizes * stock / (stock + 2 * most)
        sales += response * effects[name] * spend[6:-3].sum() / response[6:-3].sum()
        spends[name] = spend[6:].ravel().astype(int)
    dates = np.array([dt.date(2024 + n // 12, n % 12 + 1, 1) for n in months[6:].tolist()])
    columns = {
        "Month": dates.repeat(len(regions)),
        "Region": np.tile(regions, len(dates)),
        **spends,
        "Sales": random.normal(sales, 4_000 * sizes)[6:].ravel().round(-1),
    }
    return _with_plan(effects, columns, 12)


def premiums(random: Random) -> Simulation:
    effects = {
        "Intercept": 7.6,
        "Age": -0.06,
        "Age^2": 0.00055,
        "Claims": 0.22,
        "Car value": 0.000015,
        "Area: Rural": -0.25,
        "Area: Town": -0.12,
    }
    rows = 300 + 6
    age, claims = random.randint(20, 76, rows), random.binomial(3, 0.25, rows)
    value, area = 500 * random.randint(8, 91, rows), random.choice(["City", "Rural", "Town"], rows)
    log_premium = _sum_of(effects, age, age**2, claims, value, area == "Rural", area == "Town")
    columns = {
        "Policy ID": 10_001 + np.arange(rows),
        "Age": age,
        "Claims": claims,
        "Car value": value,
        "Area": area,
        "Premium": np.exp(random.normal(log_premium, 0.1)).round(),
    }
    return _with_plan(effects, columns, 6)


def motor(random: Random) -> Simulation:
    effects = {
        "Intercept": 5.9,
        "Age band: 17-24": 0.85,
        "Age band: 25-34": 0.3,
        "Age band: 50+": -0.2,
        "Area: City": 0.35,
        "Area: Rural": -0.3,
        "Vehicle: Small": -0.2,
        "Vehicle: Sports": 0.55,
    }
    rows = 4_000 + 6
    age = random.choice(["17-24", "25-34", "35-49", "50+"], rows, p=[0.12, 0.24, 0.36, 0.28])
    area = random.choice(["City", "Rural", "Town"], rows, p=[0.3, 0.25, 0.45])
    vehicle = random.choice(["Family", "Small", "Sports"], rows, p=[0.5, 0.35, 0.15])
    factors = {"Age band": age, "Area": area, "Vehicle": vehicle}
    levels = (term.split(": ") for term in list(effects)[1:])
    rate = np.exp(_sum_of(effects, *(factors[name] == level for name, level in levels)))
    years = np.minimum(random.uniform(0.1, 1.8, rows), 1).round(2)
    # Both the number of claims and their size grow with the rate, as Tweedie's power 1.5 has it.
    claims = random.poisson(years * np.sqrt(rate) / 80)
    cost = random.gamma(claims, 80 * np.sqrt(rate)).round(2)
    columns = {
        "Policy ID": 300_001 + np.arange(rows),
        **factors,
        "Exposure": years,
        "Claim cost": cost,
    }
    return _with_plan(effects, columns, 6)


def default(random: Random) -> Simulation:
    effects = {
        "Intercept": -3.6,
        "Balance": 0.0016,
        "Income": -0.00003,
        "Late payments": 0.8,
        "Student: Yes": 0.6,
    }
    rows = 1_000 + 8
    balance, income = random.gamma(3, 450, rows).round(), 500 * random.randint(30, 170, rows)
    late, student = random.binomial(5, 0.18, rows), random.rand(rows) < 0.3
    log_odds = _sum_of(effects, balance, income, late, student)
    columns = {
        "Customer ID": 50_001 + np.arange(rows),
        "Balance": balance,
        "Income": income,
        "Late payments": late,
        "Student": _yes_no(student),
        "Default": _yes_no(random.logistic(log_odds) > 0),
    }
    return _with_plan(effects, columns, 8)


_SEEDED: dict[str, tuple[Callable[[Random], Simulation], int]] = {
    "coffee": (coffee, 1),
    "campaigns": (campaigns, 2),
    "premiums": (premiums, 3),
    "motor": (motor, 6),
    "default": (default, 5),
}


def simulate(key: str) -> Simulation:
    draw, seed = _SEEDED[key]
    return draw(Random(seed))
