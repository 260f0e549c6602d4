"""How results speak of the outcome: as an amount, in percent or as a chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np

from regcore.arrays import Floats
from regcore.design.response import Response
from regcore.families.links import Measure
from regcore.results.charts.chart import Axis, Scale
from regcore.stats.effects import Effect
from regcore.wording import about


@dataclass(frozen=True)
class OutcomeScale:
    subject: str  # in a sentence: `Sales`, or `the chance of Default`
    predicted: str  # what a prediction is of, likewise
    axis: Axis  # of predictions
    heading: str  # over a prediction, with {} for the outcome
    total: str  # over a sum of predictions
    bounds: tuple[str, str]  # the forecast's columns that are shown as its interval
    effect_axis: Axis
    effect_unit: str  # after an effect's size
    bound_unit: str  # after each end of its interval
    effects_in_units: bool  # or else they are worked out on the fitted scale
    shown: Callable[[Floats], Floats]  # from an effect so worked out, to its figure
    note: str = ""  # beside predictions
    total_note: str = ""

    def effect(self, effect: Effect) -> Effect:
        return Effect(*self.shown(np.array(effect)).tolist())

    def words(self, effect: Effect) -> str:
        """`about 19 higher (17 to 21)`, for an effect as it is shown."""
        numbers, unit, sign = _without_false_precision(effect), self.effect_unit, self.bound_unit
        if numbers[1] < 0 < numbers[2]:
            lower, higher = about(-numbers[1]), about(numbers[2])
            return f"not clearly different ({lower}{unit} lower to {higher}{sign} higher)"
        estimate, low, high = numbers if numbers[0] >= 0 else -numbers[[0, 2, 1]]
        words = f"about {about(estimate)}{unit} {'higher' if numbers[0] >= 0 else 'lower'}"
        return f"{words} ({about(low)}{sign} to {about(high)}{sign})" if low < high else words


def scale_of(response: Response) -> OutcomeScale:
    scale = _SCALES[response.link.measure](response)
    if response.transform:
        note = (
            f"Predictions are the median {response.name}: half of such cases fall above it, and "
            "their average is somewhat higher."
        )
        total_note = "The total adds expected values, so it exceeds the sum of the medians."
        return replace(scale, note=note, total_note=total_note)
    return scale


def _amount(response: Response) -> OutcomeScale:
    name, event = response.name, response.event
    scale = OutcomeScale(
        subject=name,
        predicted=name,
        axis=Axis(name),
        heading="Predicted {}",
        total="Forecast total",
        bounds=("low", "high"),
        effect_axis=Axis(f"Change in {name}"),
        effect_unit="",
        bound_unit="",
        effects_in_units=True,
        shown=lambda numbers: numbers,
    )
    if not event:
        return scale
    return replace(
        scale,
        subject=f"the chance of {response.title}",
        predicted=f'the chance of "{event}"',
        effect_axis=Axis(f'Change in the chance of "{event}", in percentage points'),
        effect_unit=" percentage points",
        shown=lambda numbers: 100 * numbers,
    )


def _percent(response: Response) -> OutcomeScale:
    # One policy's claims may be anything from 0; a price needs the interval of the rate.
    return replace(
        _amount(response),
        axis=Axis(f"{response.name}{response.per}"),
        bounds=("mean_low", "mean_high") if response.is_rate else ("low", "high"),
        effect_axis=Axis(f"Change in {response.name}, in percent"),
        effect_unit="%",
        bound_unit="%",
        effects_in_units=False,
        shown=lambda numbers: 100 * (response.to_units(numbers) - 1),
    )


def _chance(response: Response) -> OutcomeScale:
    that = f'that {response.name} is "{response.event}"'
    return replace(
        _amount(response),
        axis=Axis(f"Chance {that}", Scale.SHARE),
        heading="Probability of {}",
        total=f'Expected "{response.event}"',
        bounds=("mean_low", "mean_high"),
        note=f"Predictions are the chance {that}; a single case is yes or no, so it has no "
        "interval.",
        total_note=f'The expected number of cases that are "{response.event}".',
    )


_SCALES = {Measure.AMOUNT: _amount, Measure.PERCENT: _percent, Measure.CHANCE: _chance}


def _without_false_precision(effect: Effect) -> Floats:
    """14,660 (13,569 to 15,750) becomes 14,700 (13,600 to 15,800)."""
    finest = float(np.fmin(abs(effect.estimate) / 100, (effect.high - effect.low) / 10))
    return np.round(effect, -floor(log10(finest))) if 10 <= finest < 1e15 else np.array(effect)
