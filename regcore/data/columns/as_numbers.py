"""Reads a column of numbers, deciding its decimal mark and its unit once for all cells."""

from collections import Counter
from dataclasses import replace
from math import log10, nan

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.data.columns.cells import Cells
from regcore.data.columns.clocks import CLOCKS, on_one_clock
from regcore.data.dataset import Column, Kind
from regcore.data.grid import (
    BOOL,
    NUMBER,
    TEXT,
)
from regcore.data.numerals import (
    DecimalMark,
    Numeral,
    count_marks,
    is_unit_word,
    likelier_mark,
)


def read_numbers(
    cells: Cells, kind: Kind, asked: DecimalMark | None, like: Column | None
) -> Column:
    counts_truth = kind is Kind.FLAG or not has_amounts(like or cells)
    is_value = (cells.kinds == NUMBER) | ((cells.kinds == BOOL) & counts_truth)
    values = np.where(is_value, cells.values, nan)
    if not cells.is_text.any():
        return Column(cells.name, cells.number, kind, values)
    written = _with_millions(cells, like)
    if cells.name.endswith(("(K)", "[K]")):  # kelvin or thousands, the header has made it the unit
        written = [Numeral(n.point / 1e3, n.comma / 1e3) if n and n.power else n for n in written]
    unit = _main_unit(cells, written, like)
    numerals = [
        Numeral(r.truth, r.truth) if counts_truth and r.truth is not None else _in_unit(n, unit)
        for r, n in zip(cells.readings, written, strict=True)
    ]
    if is_time := unit in CLOCKS:
        numerals, unit = on_one_clock(numerals, like)
    point = cells.spread([n.point if n else nan for n in numerals], values.copy())
    comma = cells.spread([n.comma if n else nan for n in numerals], values)
    ambiguous, refusal = np.abs(point - comma) > 0, ""
    mark = asked or likelier_mark(count_marks(numerals))
    if mark is None and ambiguous.any():
        hint = cells.grid.likely_decimal or (like.decimal if like else None)
        by_size = mark_by_size(point, comma, ambiguous)
        # One program wrote a whole text file, but each stray text in a workbook was typed alone.
        mark = (hint or by_size) if cells.grid.is_text_file else (by_size or hint)
        if mark is None:
            refusal = (
                f'The numbers in "{cells.name}" can be read two ways ({cells.quote(ambiguous)}); '
                "say which mark is the decimal one with the option decimal=point or decimal=comma."
            )
    values = comma if mark == "comma" else point
    if is_time or unit == "%" or is_unit_word(unit):
        has_unit = [float(bool(numeral and numeral.unit)) for numeral in numerals]
        with_unit = cells.spread(has_unit, np.zeros(len(values))) > 0
        values[_on_another_scale(values, with_unit, 4 if is_time else 10)] = nan
    powers = [float(numeral.power if numeral else 0) for numeral in numerals]
    if is_scaled := any(powers):
        values[_out_of_reach(values, cells.spread(powers, np.zeros(len(values))) > 0)] = nan
    # In a text file every number is text; only a unit or a suffix is worth a word.
    is_expected = cells.grid.is_text_file and not (is_unit_word(unit) or is_scaled)
    problems = () if is_expected else cells.stored_as_text(values)
    column = Column(cells.name, cells.number, kind, values, (), problems, refusal, mark, unit=unit)
    return replace(column, is_scaled=is_scaled)


def has_amounts(column: Cells | Column) -> bool:
    """Whether it has numbers besides 0 and 1, among which FALSE is what IF leaves for no value."""
    if isinstance(column, Column):
        numbers = column.values
    else:
        written = [n.point for reading in column.readings if (n := reading.numeral)]
        numbers = np.r_[column.values[column.kinds == NUMBER], written]
    return int(np.count_nonzero((numbers != 0) & (numbers != 1) & ~np.isnan(numbers))) > 1


def count_worded_numbers(cells: Cells) -> int:
    """The cells that look like words but are amounts, as `39 mm` is in a column of millimetres."""
    numerals, counts = _with_millions(cells, None), cells.counts
    worded = [at for at, n in enumerate(numerals) if n and cells.readings[at].look == TEXT]
    scaled = [at for at in worded if (n := numerals[at]) and n.power]
    # 1B, 2B and 3B are more likely classes than billions.
    is_class = len(scaled) <= 12 and all(cells.texts[at][-1] not in "kK" for at in scaled)
    if scaled and not (is_class and len(scaled) == sum(bool(n and n.power) for n in numerals)):
        return sum(counts[at] for at in scaled)
    unit, with_unit = _commonest_unit(
        [numerals[at] for at in worded], [counts[at] for at in worded]
    )
    is_label = len({n for n in numerals if n and n.unit == unit}) < 2  # as `1 Low` is
    return with_unit if unit and not is_label else 0


def _with_millions(cells: Cells, like: Column | None) -> list[Numeral | None]:
    """Each text's numeral. Beside 950k, 1.2m is in millions and not in metres."""
    numerals = [reading.numeral for reading in cells.readings]
    if not ((like and like.is_scaled) or any(n and n.power for n in numerals)):
        return numerals
    return [
        Numeral(1e6 * n.point, 1e6 * n.comma, power=6) if n and n.unit == "m" else n
        for n in numerals
    ]


def _commonest_unit(numerals: list[Numeral | None], counts: list[int]) -> tuple[str, int]:
    units = Counter[str]()
    for numeral, count in zip(numerals, counts, strict=True):
        if numeral and numeral.unit:
            units[numeral.unit] += count
    return units.most_common(1)[0] if units else ("", 0)


def _main_unit(cells: Cells, numerals: list[Numeral | None], like: Column | None) -> str:
    """A word is the column's unit only if most cells have it: `5 kg` among plain numbers is not."""
    if like and like.unit:
        return like.unit
    unit, with_unit = _commonest_unit(numerals, cells.counts)
    if is_unit_word(unit) and (like or with_unit <= np.count_nonzero(cells.looks == NUMBER)):
        return ""
    return unit


def _in_unit(numeral: Numeral | None, unit: str) -> Numeral | None:
    """None for a numeral in another unit, such as euros among dollars."""
    alike = CLOCKS if unit in CLOCKS else (unit,)
    return numeral if numeral and numeral.unit in ("", *alike) else None


def _out_of_reach(values: Floats, is_scaled: Bools) -> Bools:
    """The fewer cells, where a thousandfold gap shows a slip: `12B` among house numbers."""
    sizes = np.abs(values)
    plain, scaled = (sizes > 0) & ~is_scaled, (sizes > 0) & is_scaled
    is_apart = plain.any() and sizes[scaled].min(initial=np.inf) > 500 * sizes[plain].max()
    return min(scaled, plain, key=np.count_nonzero) & is_apart


def _on_another_scale(values: Floats, has_unit: Bools, factor: float) -> Bools:
    """The fewer cells, where they cannot be compared: `6` among `5%`, `8:30` among 4 and 6."""
    is_sized = np.abs(values) > 0
    fewer, more = sorted([is_sized & has_unit, is_sized & ~has_unit], key=np.count_nonzero)
    if fewer.any() and abs(_magnitude(values[fewer]) - _magnitude(values[more])) > log10(factor):
        return fewer
    return np.zeros(len(values), bool)


def _magnitude(values: Floats) -> float:
    return float(np.median(np.log10(np.abs(values))))


def mark_by_size(point: Floats, comma: Floats, ambiguous: Bools) -> DecimalMark | None:
    """The readings differ a thousandfold, so the column's other numbers often tell."""
    others = point[(point == comma) & (point != 0)]
    readings: dict[DecimalMark, Floats] = {"point": point, "comma": comma}
    for mark, values in readings.items():
        if len(others) and abs(_magnitude(values[ambiguous]) - _magnitude(others)) < 1.25:
            return mark
    return None
