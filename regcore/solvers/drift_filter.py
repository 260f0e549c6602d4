"""Takes drift out of columns: what is left of each value once its own past has predicted it.

The past is followed by a level with a fading trend, then by each season, and then by an echo of
the last period. A setting says how quickly each learns. With none learning, nothing is taken out.
"""

from copy import copy
from functools import lru_cache
from itertools import product

import numpy as np

from regcore import progress
from regcore.arrays import Bools, Floats, Ints

_FADING = 0.9  # of the drifting trend, each period


@lru_cache
def settings_for(seasons: int) -> Floats:
    """As [setting, level or trend or season or echo]."""
    levels, trends, echoes = (0, 0.06, 0.15, 0.3, 0.5, 0.75, 1), (0, 0.1, 0.4), (0, 0.35, 0.7)
    of_seasons = (0, 0.15, 0.35, 0.6) if seasons > 1 else (0,)
    return np.array(
        [
            (level, trend, season, echo)
            for level, trend, season, echo in product(levels, trends, of_seasons, echoes)
            # The others are so like one of these that they would only count it twice.
            if trend <= 1.5 * level and (echo < 0.5 or (level < 0.2 and not trend))
        ]
    )


class Filter:
    """For several settings and columns at once. Its state is where the last run ended."""

    def __init__(self, settings: Floats, seasons: int, width: int) -> None:
        self.settings = settings
        self._state = np.zeros((3 + seasons, len(settings), width))

    def take(self, chosen: Ints | slice) -> Filter:
        """A copy, for some of the settings."""
        other = copy(self)
        other.settings, other._state = self.settings[chosen], self._state[:, chosen].copy()
        return other

    def run(self, columns: Floats, is_seen: Bools, slots: Ints) -> Floats:
        """From [period, column] to errors as [period, setting, column]."""
        level, trend, echo, *seasons = self._state
        of_level, of_trend, of_season, of_echo = self.settings.T[:, :, None] + np.zeros_like(level)
        of_trend *= of_level * _FADING
        errors = np.empty((len(columns), *level.shape))
        steps = zip(columns, errors, is_seen.tolist(), slots.tolist(), strict=True)
        for period, (values, error, seen, slot) in enumerate(steps):
            if not period % 512:
                progress.report("Following the series", period / len(columns))
            season = seasons[slot]
            surprise = season + echo  # to the level
            np.subtract(values, level, out=error)
            error -= surprise
            if seen:
                surprise += error
                echo += error
            season += of_season * echo
            echo *= of_echo
            trend *= _FADING
            trend += of_trend * surprise
            surprise *= of_level
            level += surprise
            level += trend
        return errors


def lasting(settings: Floats, seasons: int, length: int) -> Floats:
    """How much of one error is still there in each later period, as [period, setting]."""
    response = -_after_a_blip(settings, seasons, np.arange(length) == 0)
    response[0] = 1.0
    return response


def rebound(settings: Floats, seasons: int, length: int) -> Floats:
    """The errors that one stray value causes, in its own period and the later ones."""
    return _after_a_blip(settings, seasons, np.ones(length, bool))


def _after_a_blip(settings: Floats, seasons: int, is_seen: Bools) -> Floats:
    blip, slots = np.eye(len(is_seen), 1), np.arange(len(is_seen)) % seasons
    return Filter(settings, seasons, 1).run(blip, is_seen, slots)[:, :, 0]
