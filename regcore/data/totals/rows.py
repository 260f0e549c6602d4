"""A table as the search for summaries sees it: its numbers, and each row's form and label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regcore.arrays import Array, Bools, Codes, Floats, Ints
from regcore.data.columns.cells import Cells
from regcore.data.dataset import Column, Kind
from regcore.data.dates import month_number
from regcore.data.declared import declared_summaries
from regcore.data.facts import SheetFacts
from regcore.data.grid import TEXT
from regcore.data.totals.labels import Figure, is_grand_total, read_label

_SAMPLE_ROWS = 50  # from each end
_FEW_BLANKS = 50
_MOST_PERIODS = 2_000


@dataclass(frozen=True, eq=False)
class Rows:
    numbers: Sequence[Floats]  # by column
    keys: Sequence[Floats]  # the columns of dates or of repeated categories
    row_numbers: Ints
    figures: Codes  # what each row's label says
    labels: Array  # a number that rows with the same label share
    is_odd: Bools  # its form differs from its neighbours' in any way
    is_apart: Bools  # in a way that is a sign by itself, beside a label
    is_worded: Bools  # it has a word among numbers or dates
    lacks_key: Bools  # which all but a few rows have
    is_adrift: Bools  # it stands after a gap, and is odd in another way too
    is_declared: Bools  # the workbook says that it is a summary

    def __len__(self) -> int:
        return len(self.row_numbers)

    def at(self, rows: slice | Ints | list[int]) -> Floats:
        """Indexed [column, row]."""
        return np.array([column[rows] for column in self.numbers])

    def label(self, row: int) -> Figure:
        """One that recurs on rows of ordinary form may be a category, such as a rating."""
        figure = Figure(self.figures[row])
        if figure <= Figure.HINT:
            return Figure.NONE
        is_set_off = figure is Figure.SUM and self.is_apart[row]
        return figure if is_set_off or (self.labels == self.labels[row]).sum() == 1 else Figure.NONE

    def reduced(
        self, by: np.ufunc, end: int, of: Callable[[Floats], Floats] = np.asarray
    ) -> Floats:
        """One figure for each column, of the rows above `end`."""
        return np.array([[by.reduce(of(column[:end]))] for column in self.numbers])

    def part(self, rows: slice | Bools) -> Rows:
        numbers, keys = ([column[rows] for column in part] for part in (self.numbers, self.keys))
        signs = {name: sign[rows] for name, sign in vars(self).items() if type(sign) is np.ndarray}
        return replace(self, numbers=numbers, keys=keys, **signs)

    @cached_property
    def scale(self) -> tuple[Floats, Floats]:
        """For each column, the step between its possible values, and how widely they spread."""
        sample = np.hstack([self.at(slice(_SAMPLE_ROWS)), self.at(slice(-_SAMPLE_ROWS, None))])
        cents = 100 * np.nan_to_num(sample)
        is_whole = (np.abs(cents - cents.round()) < 1e-6) & (np.abs(cents) < 1e15)
        steps = np.gcd.reduce(np.where(is_whole, cents.round(), 0).astype(np.int64), axis=1) / 100
        sample.sort()  # for the quartiles, since the extremes may be totals
        present = np.count_nonzero(~np.isnan(sample), axis=1)[:, None]
        quartiles = np.take_along_axis(sample, (present - 1) * [1, 3] // 4, axis=1)
        return (steps * is_whole.all(axis=1))[:, None], 2 * np.diff(quartiles)


def rows_of(
    table: Sequence[Cells | Column],
    columns: Sequence[Column],
    row_numbers: Ints,
    margin: Cells | None,
    facts: SheetFacts,
) -> Rows:
    """`columns` are `table`, typed. `margin` holds any words just left of the table."""
    height = len(row_numbers)
    is_odd, is_apart, is_worded, lacks_key, is_adrift, is_declared = np.zeros((6, height), bool)
    figures, labels = np.zeros(height, np.uint8), np.zeros(height, np.int32)
    keys, blank_keys = [], []
    if margin:
        is_apart |= margin.is_text
        is_odd |= margin.is_text
        _read_labels(margin, figures, labels)
    for cells, column in zip(table, columns, strict=True):
        is_key = column is columns[0] or column.kind in (Kind.TEXT, Kind.DATE)
        if is_key and 0 < column.missing <= (height / 2 if _names_rows(column) else _FEW_BLANKS):
            blank_keys.append(np.isnan(column.values))
        if column.kind is Kind.DATE or 1 < len(column.levels) <= (height + 2) / 3:
            keys.append(column.values)
            is_odd |= _is_lone_word(column)
        if isinstance(cells, Cells) and (column.missing or column.levels):
            _read_labels(cells, figures, labels)
            is_word = np.isnan(column.values) & (cells.looks == TEXT)
            if is_key and _names_rows(column):  # among years, "10-yr avg" is nobody's name
                figures[is_word & (figures == Figure.HINT)] = Figure.STATISTIC
            is_worded |= is_word
            is_apart |= is_word & is_key
            is_apart[-1] |= is_grand_total(cells.typed(-1))
            is_odd |= is_word | is_apart | figures.astype(bool)
        if isinstance(cells, Cells) and len(strays := _strays_among_months(cells, column)):
            last_month = np.setdiff1d(np.flatnonzero(~np.isnan(column.values)), strays)[-1]
            is_odd[strays] = is_worded[strays[strays > last_month]] = True
    for is_blank in blank_keys:
        is_odd |= is_blank
        lacks_key |= is_blank & (is_blank.sum() <= 3)
        if figures[is_blank].all():  # only labelled rows lack this key
            is_apart |= is_blank & (figures == Figure.SUM)
    if row_numbers[-1] - row_numbers[0] >= height:
        has_gap = np.diff(row_numbers, prepend=row_numbers[0]) > 1
        has_gap &= has_gap.mean() < 0.4  # or the table is double spaced
        is_adrift = has_gap & is_odd
        is_apart |= has_gap
        is_odd |= has_gap
        if has_gap.any() and not figures.any():  # unlabelled subtotals may open or close each group
            is_odd[[0, -1]] = is_odd[np.roll(has_gap, -1)] = True
    amounts = [column for column in columns if column.kind is Kind.NUMBER]
    declared = declared_summaries(facts, amounts, row_numbers, is_odd)
    is_odd[declared] = is_declared[declared] = True
    signs = figures, labels, is_odd, is_apart, is_worded, lacks_key, is_adrift, is_declared
    return Rows([column.values for column in amounts], keys, row_numbers, *signs)


def _names_rows(column: Column) -> bool:
    """As words, dates, years and serial numbers can, and measurements cannot."""
    return column.kind is not Kind.NUMBER or not (column.values[:_SAMPLE_ROWS] % 1 > 0).any()


def _read_labels(cells: Cells, figures: Codes, labels: Array) -> None:
    """Into the arrays, for the rows that have no clearer label yet."""
    texts = set(cells.texts)
    by_text = [
        float(read_label(text, texts) if reading.look == TEXT else Figure.NONE)
        for text, reading in zip(cells.texts, cells.readings, strict=True)
    ]
    if any(by_text):
        found = cells.spread(by_text, np.zeros(len(figures)))
        is_clearer = (found > figures) & (figures <= Figure.HINT)
        figures[is_clearer], labels[is_clearer] = found[is_clearer], 1 + cells.values[is_clearer]


def _strays_among_months(cells: Cells, column: Column) -> Ints:
    """The positions of other texts in a column of months or days, such as Q1, FY23 or Budget."""
    is_named = column.kind in (Kind.TEXT, Kind.DATE) and len(cells.texts) <= _MOST_PERIODS
    texts = cells.texts if is_named else []
    if column.kind is Kind.DATE:
        by_text = [float("q" in text.lower()) for text in texts]
    else:
        by_text = [float(not month_number(text.strip())) for text in texts]
    filled = len(column.values) - column.missing
    strays = np.dot(by_text, cells.counts) if texts else 0
    months = (filled if column.kind is Kind.DATE else sum(cells.counts)) - strays
    if not strays or 2 * months <= filled:
        return np.empty(0, np.intp)
    return np.flatnonzero(cells.spread(by_text, np.zeros(len(column.values))))


def _is_lone_word(column: Column) -> Bools | bool:
    """Among thousands of levels, many occur once."""
    if not 0 < len(column.levels) <= _MOST_PERIODS:
        return False
    # The first rows settle it for nearly every column.
    for values in (column.values[: 50 * len(column.levels)], column.values):
        counts = np.bincount(values[~np.isnan(values)].astype(np.intp), None, len(column.levels))
        if counts.min() > 1:
            return False
    return np.isin(column.values, np.flatnonzero(counts == 1))
