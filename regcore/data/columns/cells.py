"""One column of a table before it is typed, and what can be wrong with its cells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Bools, Codes, Floats, Ints
from regcore.data.dataset import Problem, Trouble, tidy
from regcore.data.grid import (
    BOOL,
    EMPTY,
    ERROR,
    TEXT,
    UNCALCULATED,
    Grid,
    Reading,
    cell_text,
)

_DASHES = "-\u2013\u2014"


@dataclass(frozen=True, eq=False)
class Cells:
    """One column of a table, not yet interpreted."""

    name: str
    number: int
    kinds: Codes
    looks: Codes
    values: Floats
    row_numbers: Ints
    grid: Grid
    is_categorical: bool = False  # a DataFrame can declare this

    @cached_property
    def is_text(self) -> Bools:
        is_text: Bools = self.kinds == TEXT
        return is_text

    @cached_property
    def _distinct(self) -> tuple[list[int], Ints, list[int]]:
        codes = self.values[self.is_text].astype(np.intp)
        # Counting beats sorting, unless other columns hold far more texts than this has rows.
        if codes.max(initial=0) > 4 * len(codes) + 1_000:
            present, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
            return present.tolist(), which, counts.tolist()
        counts = np.bincount(codes)
        present = np.flatnonzero(counts)
        return present.tolist(), (np.cumsum(counts > 0) - 1)[codes], counts[present].tolist()

    @cached_property
    def texts(self) -> list[str]:
        """The distinct texts; `readings`, `counts` and the argument of `spread` line up."""
        return list(map(self.grid.texts.all.__getitem__, self._distinct[0]))

    @cached_property
    def readings(self) -> list[Reading]:
        return list(map(self.grid.texts.readings.__getitem__, self._distinct[0]))

    @property
    def counts(self) -> list[int]:
        return self._distinct[2]

    def spread(self, by_text: list[float], others: Floats) -> Floats:
        """`others`, with each text cell given its text's value."""
        others[self.is_text] = np.array(by_text, dtype=np.float64)[self._distinct[1]]
        return others

    def written_over(self, others: Array) -> Array:
        """`others`, with each text cell given its text."""
        others[self.is_text] = np.array([*map(tidy, self.texts)], object)[self._distinct[1]]
        return others

    def take(self, positions: Ints) -> Cells:
        return replace(
            self,
            kinds=self.kinds[positions],
            looks=self.looks[positions],
            values=self.values[positions],
            row_numbers=self.row_numbers[positions],
        )

    def typed(self, position: int) -> str:
        return cell_text(self.kinds[position], self.values[position], self.grid.texts)

    def quote(self, where: Bools) -> str:
        """The first such cell, as `"03/04/2026" in B2`."""
        first = int(where.argmax())
        address = self.grid.address(int(self.row_numbers[first]), self.number)
        return f'"{tidy(self.typed(first))}" in {address}'

    def problems(self, troubles: dict[Trouble, Bools]) -> tuple[Problem, ...]:
        problems = []
        for trouble, where in troubles.items():
            if len(positions := np.flatnonzero(where)):
                examples = dict.fromkeys(self.typed(at)[:40] for at in positions[:20].tolist())
                problems.append(Problem(trouble, positions, tuple(examples)[:3]))
        return tuple(problems)

    def stored_as_text(self, values: Floats) -> tuple[Problem, ...]:
        return self.problems({Trouble.STORED_AS_TEXT: self.is_text & ~np.isnan(values)})

    def gaps(self, missing: Bools) -> tuple[Problem, ...]:
        """Why each of the `missing` cells has no value."""
        if not missing.any():
            return ()
        is_dash = [float(not text.strip().strip(_DASHES)) for text in self.texts]
        blank, uncalculated = self.looks == EMPTY, self.kinds == UNCALCULATED
        dash = (self.spread(is_dash, np.zeros(len(missing))) > 0) & ~blank
        is_marker = (self.looks == ERROR) | (self.looks == BOOL)
        return self.problems(
            {
                Trouble.BLANK: blank,
                Trouble.DASH: dash,
                Trouble.UNCALCULATED: uncalculated,
                Trouble.MARKER: missing & is_marker & ~dash & ~uncalculated,
                Trouble.UNREADABLE: missing & ~blank & ~is_marker,
            },
        )
