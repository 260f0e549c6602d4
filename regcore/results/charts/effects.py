"""The drivers' effects side by side."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from regcore.results.charts.chart import Axis, Chart, Intervals, Layer, Role, Rule, Scale
from regcore.results.effects import DriverEffects, ranked_drivers
from regcore.results.fields import level_text
from regcore.results.scale import scale_of
from regcore.stats.effects import Effect
from regcore.stats.model import Model
from regcore.wording import listing

MOST_LINES = 12


def interval_layers(effects: Sequence[Effect], roles: Sequence[tuple[Role, str]]) -> list[Layer]:
    """One effect to a category, in a layer for each role and its label."""
    numbers, layers = np.array(effects), list[Layer]()
    for role, label in dict.fromkeys(roles):
        places = np.flatnonzero([other == (role, label) for other in roles])
        layers.append(
            Intervals(places.astype(np.float64), *numbers[places].T, label=label, role=role)
        )
    return layers


def effects_chart(model: Model) -> Chart | None:
    lines: list[tuple[str, Effect]] = []
    unknown = []
    for driver in ranked_drivers(model):
        if len(lines) > MOST_LINES:
            break
        known = DriverEffects(model, driver).main
        for line in known:
            lines.append((f"{driver.label}: {line.step.name} {line.place}".rstrip(), line.effect))
        unknown += [] if known else [driver.label]
    if not lines:
        return None
    labels, effects = zip(*lines[:MOST_LINES], strict=True)
    is_unclear = [effect.low <= 0 <= effect.high for effect in effects]
    clear = Role.DATA, "Clear effect" if any(is_unclear) else ""
    roles = [(Role.MUTED, "Could be zero") if unclear else clear for unclear in is_unclear]
    reading = "What each change does on average, the other drivers held fixed."
    if any(isfinite(effect.low) for effect in effects):
        reading += f" The lines are {level_text(model.design.options)} intervals."
    if unknown:
        reading += f" No separate effect can be shown for {listing(unknown)}."
    if len(lines) > MOST_LINES:
        reading += " Only the top drivers are shown."
    layers = (Rule(0.0, vertical=True, role=Role.GUIDE), *interval_layers(effects, roles))
    axis = scale_of(model.design.response).effect_axis
    return Chart("Effects", axis, Axis("", Scale.CATEGORY, labels), layers, reading)
