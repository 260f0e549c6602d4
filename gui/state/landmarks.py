"""Keeps the right rows left out when the sheet is sorted or rows are inserted.

A row is left out by its number. Its landmark, the values that the models use, finds it again. A
project file keeps only a digest of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from zlib import crc32

import numpy as np

from gui.state.project import Project
from regcore.arrays import Floats, Ints
from regcore.data.columns import level_key
from regcore.data.dataset import Column, Dataset, Kind, Trouble
from regcore.design.spec import ModelSpec
from regcore.wording import row_listing

Moves = Mapping[int, int | None]  # each row's new number, or None if it cannot be found

BLANK = np.inf
UNCHECKED = (
    "The rows that you left out keep their numbers, but the table has changed too much to check "
    "that they are still the same rows."
)


@dataclass(frozen=True)
class Landmarks:
    headers: tuple[str, ...] = ()
    rows: Mapping[int, tuple[float, ...] | str] = field(default_factory=dict)  # values, or a digest
    is_format_1: bool = False  # whose values are as Regcore 0.1.0 read them

    @classmethod
    def of(cls, dataset: Dataset, projects: Sequence[Project]) -> Landmarks:
        specs = [spec for project in projects for spec in (project.spec, *project.pinned)]
        rows = [row for spec in specs for row in spec.options.exclude]
        used = {dataset.find(name) for spec in specs for name in spec.columns}
        columns = [column for column in dataset.columns if column in used]
        if not (rows and columns):
            return cls()
        positions = np.flatnonzero(np.isin(dataset.row_numbers, rows))
        values = map(tuple, _values(columns, positions).tolist())
        by_row = dict(zip(dataset.row_numbers[positions].tolist(), values, strict=True))
        return cls(tuple(column.name for column in columns), by_row)

    def digests(self, places: Sequence[int] | None = None) -> dict[int, str]:
        """`places` are among the headers, where only some are to count."""
        return {
            row: mark
            if isinstance(mark, str)
            else _digest(np.take(mark, places or range(len(mark))))
            for row, mark in self.rows.items()
        }

    def moves(self, dataset: Dataset) -> Moves | None:
        """Only the rows that are no longer where they were; None if there is no way to tell."""
        found = {at: c for at, name in enumerate(self.headers) if (c := dataset.find(name))}
        if self.is_format_1:
            found = {at: column for at, column in found.items() if _is_plain(column)} or found
        is_digested = any(isinstance(mark, str) for mark in self.rows.values())
        if len(found) < (len(self.headers) if is_digested else 1):
            return None

        def digests_at(positions: Ints) -> dict[int, str]:
            digests = map(_digest, _values(list(found.values()), positions))
            return dict(zip(dataset.row_numbers[positions].tolist(), digests, strict=True))

        wanted = self.digests(list(found))
        now = digests_at(np.flatnonzero(np.isin(dataset.row_numbers, list(wanted))))
        moved = {row: digest for row, digest in wanted.items() if now.get(row) != digest}
        free: dict[str, list[int]] = {digest: [] for digest in moved.values()}
        for row, digest in digests_at(np.arange(len(dataset) if moved else 0)[::-1]).items():
            if digest in free and wanted.get(row) != digest:
                free[digest].append(row)
        return {row: free[digest].pop() if free[digest] else None for row, digest in moved.items()}


def following(project: Project, moves: Moves) -> Project:
    def followed(spec: ModelSpec) -> ModelSpec:
        rows = filter(None, (moves.get(row, row) for row in spec.options.exclude))
        return replace(spec, options=replace(spec.options, exclude=tuple(sorted(rows))))

    return project.with_each_spec(followed)


def describe(moves: Moves) -> str:
    sentences = []
    if moved := sorted(filter(None, moves.values())):
        sentences.append(
            f"What you left out has moved to {row_listing(moved)}, and stays left out."
        )
    if lost := [row for row, new in moves.items() if new is None]:
        sentences.append(
            f"What you left out in {row_listing(lost)} has changed or gone, and is let back in."
        )
    return " ".join(sentences)


def _values(columns: list[Column], positions: Ints) -> Floats:
    """Indexed [row, column]. A category goes by its name, since its code depends on the others."""
    table = np.column_stack([column.values[positions] for column in columns])
    for column, values in zip(columns, table.T, strict=True):
        if column.levels:
            names = np.array([crc32(level_key(x).encode(errors="replace")) for x in column.levels])
            present = ~np.isnan(values)
            values[present] = names[values[present].astype(np.intp)]
    return np.where(np.isnan(table), BLANK, table + 0.0)  # NaN and 0 each have several forms


def _digest(values: Floats) -> str:
    return sha256(values.astype("<f8").tobytes()).hexdigest()[:16]


def _is_plain(column: Column) -> bool:
    """Whether its cells are simply numbers, which every version reads alike."""
    is_untroubled = all(problem.trouble is Trouble.BLANK for problem in column.problems)
    return column.kind is Kind.NUMBER and is_untroubled and column.decimal != "comma"
