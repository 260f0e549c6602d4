"""Where each period lies in its year or its week, as columns for a regression."""

from dataclasses import dataclass

import numpy as np

from regcore.arrays import Array, Floats, Ints

YEAR_DAYS = 365.2425
_DAY_ZERO = np.datetime64("1899-12-30")  # of dates' serials
_YEARLY_WAVES = 10


@dataclass(frozen=True)
class Seasons:
    length: int = 1  # the periods of one round: a year, or for days a week
    days: float = 0.0  # from one period to the next, on average; 0 if unknown
    day_zero: float = 0.0  # the date of period 0
    has_waves: bool = False  # a smooth year, beside the round of a week
    peak_dates: tuple[int, ...] = ()  # each with a column of its own, as `dates_in_year` has them
    new_week: int = 26  # the day of December from which weeks are counted

    @property
    def in_a_month(self) -> float:
        """Periods, but at least 1."""
        return max(1.0, 30 / self.days) if self.days else 1.0

    def _dates(self, periods: Ints) -> Array:
        return _DAY_ZERO + np.rint(self.day_zero + self.days * periods).astype("m8[D]")

    def dates_in_year(self, periods: Ints) -> Ints:
        days = self._dates(periods)
        months = days.astype("M8[M]")
        codes: Ints = months.astype(np.intp) % 12 * 31 + (days - months).astype(np.intp)
        return codes

    def slots(self, periods: Ints) -> Ints:
        """Weeks count from Christmas both ways, so that the odd 53rd falls in the summer."""
        if self.length != 52 or not self.days:
            return periods % self.length
        days = self._dates(periods)
        new_year = (days + np.timedelta64(188, "D")).astype("M8[Y]")  # the nearest
        weeks: Ints = ((days - new_year).astype(np.intp) + 32 - self.new_week) // 7 % self.length
        return weeks

    def round_columns(self, periods: Ints) -> Floats:
        """As [period, column]. The quicker waves are smaller, and so are shrunk more."""
        waves = _waves(np.arange(self.length) / self.length, self.length // 2, 0.5)
        return waves[self.slots(periods), : self.length - 1]

    def yearly_columns(self, periods: Ints) -> Floats:
        years = (self.day_zero + self.days * periods) / YEAR_DAYS
        return _waves(years, _YEARLY_WAVES * self.has_waves, 1.5)

    def smooth_columns(self, periods: Ints) -> Floats:
        """A year of waves; or a round of them, where there is no calendar."""
        year = YEAR_DAYS / self.days if self.days else self.length
        return _waves(periods / year, min(_YEARLY_WAVES, round(year) // 2), 1.75)

    def slot_columns(self, periods: Ints) -> Floats:
        return np.eye(self.length)[self.slots(periods), : self.length * (self.length > 1)]

    def peak_columns(self, periods: Ints) -> Floats:
        """So large that they are hardly shrunk."""
        dates = self.dates_in_year(periods) if self.peak_dates else periods
        return 100.0 * np.equal.outer(dates, self.peak_dates)


def stands_out(values: Floats, step: int) -> Floats:
    """How far each is from the middle one of itself and two on each side, so many apart."""
    places = np.arange(len(values))[:, None] + step * np.arange(-2, 3)
    places = np.where((places < 0) | (places >= len(values)), places[:, ::-1], places)
    gaps: Floats = values - np.median(values.take(places, mode="clip"), axis=1)
    return gaps


def _waves(rounds: Floats, count: int, fading: float) -> Floats:
    speeds = np.arange(1, count + 1)
    angles = 2 * np.pi * np.outer(rounds, speeds)
    return np.hstack([np.cos(angles) / speeds**fading, np.sin(angles) / speeds**fading])
