"""Simulated sales whose channels have known returns. Most scenarios break an assumption."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

MARGIN = 0.4
_IN_A_YEAR = {"7D": 52.18, "MS": 12, "D": 365.25}
_BEFORE = 60  # periods of spending before the data


@dataclass(frozen=True)
class Scenario:
    regions: int = 1
    step: str = "7D"
    periods: tuple[int, int] = (104, 156)
    most_kept: float = 0.8
    peak: int = 0  # the period in which an amount works hardest, at most
    curve: str = "hill"
    usual_return: float = 4.0
    spend_share: float = 0.09
    together: float = 0.5  # how much of the channels' ups and downs is common to them
    is_late: bool = False  # the first channel
    chasing: float = 0.0
    wandering: float = 0.0


SCENARIOS = {
    "base": Scenario(),
    "panel": Scenario(regions=10),
    "delayed peak": Scenario(peak=3),
    "straight, no carry-over": Scenario(most_kept=0, curve="line"),
    "square root": Scenario(curve="root"),
    "returns of 0.2": Scenario(usual_return=0.2),
    "returns of 30": Scenario(usual_return=30, spend_share=0.03),
    "monthly": Scenario(step="MS", periods=(36, 60), most_kept=0.5),
    "daily": Scenario(step="D", periods=(400, 800), most_kept=0.95),
    "moving together": Scenario(together=0.995),
    "late start": Scenario(is_late=True),
    "wandering baseline": Scenario(wandering=0.015),
    "chasing demand": Scenario(chasing=0.5),
}


@dataclass(frozen=True)
class Channel:
    spend: np.ndarray  # [region, period], from before the data
    kernel: np.ndarray
    respond: object

    @property
    def cost(self):
        return self.spend[:, _BEFORE:].sum()

    def sales(self, multiple=1.0):
        return self.respond(lfilter(self.kernel, 1, self.spend * multiple))[:, _BEFORE:]

    @property
    def total_return(self):
        return self.sales().sum() / self.cost

    @property
    def next_return(self):
        return (self.sales(1.01).sum() - self.sales().sum()) / (0.01 * self.cost)


def _runs(random, echo, shape):
    return lfilter([(1 - echo**2) ** 0.5], [1, -echo], random.standard_normal(shape))


def _channel(random, scenario, mood, season, budgets, sizes, is_late):
    regions, length = mood.shape
    if scenario.together > 0.9 or random.random() < 0.5:
        spend = np.exp(random.uniform(0.25, 0.5) * mood)
    else:  # in bursts
        spend = (mood > random.uniform(-0.2, 0.6)) * random.lognormal(0, 0.3, mood.shape)
    spend *= np.exp(random.uniform(0.1, 0.4) * season)
    spend *= budgets / spend.mean(axis=1, keepdims=True)
    if is_late:
        spend[:, : _BEFORE + 2 * (length - _BEFORE) // 3] = 0
    lags, peak = np.arange(_BEFORE), random.integers(1, scenario.peak + 1) if scenario.peak else 0
    kept = random.uniform(0.3 * bool(peak), scenario.most_kept)
    kernel = kept ** ((lags - peak) ** 2 if peak else lags)
    half, power = random.uniform(0.5, 2.5), random.uniform(0.8, 1.8)
    curves = {
        "hill": lambda x: 1 / (1 + (half / (x + 1e-12)) ** power),
        "line": abs,
        "root": np.sqrt,
    }
    strengths = sizes * random.lognormal(0, 0.2 * (regions > 1), sizes.shape)

    def scaled(height):
        curve = curves[scenario.curve]
        return Channel(
            spend, kernel / kernel.sum(), lambda x: height * strengths * curve(x / budgets)
        )

    wanted = scenario.usual_return * random.lognormal(0, 0.55) * (random.random() > 0.1)
    return scaled(wanted / scaled(1).total_return)


def simulate(seed, scenario=SCENARIOS["base"]):
    """The table, and its channels by header."""
    random, regions = np.random.default_rng(seed), scenario.regions
    periods = int(random.integers(*scenario.periods, endpoint=True))
    length, years = periods + _BEFORE, np.arange(-_BEFORE, periods) / _IN_A_YEAR[scenario.step]
    turns = 2 * np.pi * (years + random.random())
    season = np.sin(turns) + random.uniform(0, 0.6) * np.sin(2 * turns + 6 * random.random())

    def partly_shared(echo, share):
        own = _runs(random, echo, (regions, length))
        return share * _runs(random, echo, length) + (1 - share**2) ** 0.5 * own

    noise = partly_shared(random.uniform(0.2, 0.7), 0.6)
    sizes = 1e6 / regions * random.lognormal(0, 0.5, (regions, 1))
    level = np.exp(random.uniform(-0.05, 0.15) * years + random.uniform(0.05, 0.2) * season)
    level *= np.exp(scenario.wandering * random.standard_normal(length).cumsum())
    if scenario.step == "D":
        level *= np.resize([0.9, 0.9, 0.95, 1, 1.1, 1.3, 0.85], length)
    sales = (sizes * level * (1 + random.uniform(0.02, 0.05) * noise))[:, _BEFORE:]

    common, channels = scenario.together * _runs(random, 0.6, length), {}
    shares = scenario.spend_share * random.dirichlet(np.full(random.integers(3, 7), 4))
    for name, share in zip(("TV", "Search", "Social", "Radio", "Print", "Video"), shares):  # noqa: B905
        mood = common + (1 - scenario.together**2) ** 0.5 * partly_shared(0.6, 0.8)
        mood += scenario.chasing * noise
        is_late = scenario.is_late and not channels
        channels[name] = _channel(random, scenario, mood, season, share * sizes, sizes, is_late)
    table = {
        "Date": np.tile(pd.date_range("2022-01-01", periods=periods, freq=scenario.step), regions),
        **(
            {"Region": np.repeat([f"R{n}" for n in range(regions)], periods)} if regions > 1 else {}
        ),
        **{name: channel.spend[:, _BEFORE:].ravel() for name, channel in channels.items()},
        "Sales": (sales + sum(channel.sales() for channel in channels.values())).ravel(),
    }
    return pd.DataFrame(table), channels


def options_for(channels):
    return f"spend={', '.join(channels)}; margin={MARGIN}"


def gain_of(channels, multiples):
    pairs = zip(channels.values(), multiples, strict=True)
    return sum(each.sales(multiple).sum() - each.sales().sum() for each, multiple in pairs)


def best_gain(channels, coins=400):
    """From the same budget, with each channel between half and double: every split is tried."""
    coin, multiples = sum(each.cost for each in channels.values()) / coins, np.linspace(0.5, 2, 16)
    best, changes = np.array([0.0]), np.arange(-coins // 2, coins + 1)
    for each in channels.values():
        gains = [each.sales(multiple).sum() - each.sales().sum() for multiple in multiples]
        own = np.interp(1 + changes * coin / each.cost, multiples, gains, -np.inf, -np.inf)
        wider = np.full(len(best) + len(own) - 1, -np.inf)
        for place in np.flatnonzero(np.isfinite(own)):
            span = wider[place : place + len(best)]
            np.maximum(span, best + own[place], out=span)
        best = wider
    return best[len(channels) * coins // 2]
