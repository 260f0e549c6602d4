"""How a text file is written, as its first lines show: separator, width and decimal mark."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice, pairwise, zip_longest

import numpy as np

from regcore import limits
from regcore.data.columns.as_numbers import mark_by_size
from regcore.data.grid import EMPTY, NUMBER, TEXT, read_text
from regcore.data.numerals import DecimalMark, Numeral, count_marks, likelier_mark, read_numeral
from regcore.data.usable import says_it_names_rows

_SEPARATORS = "\t;,|"
_NO_AMOUNT = re.compile(r"0\d+|\d{16,}")


@dataclass(frozen=True)
class Dialect:
    separator: str
    width: int
    # For each of the first rows, and then for the rest: the columns that have a header. A value
    # beyond them is in the wrong column.
    named: list[int]
    decimal: DecimalMark | None  # the likelier mark
    sole_decimal: DecimalMark | None  # None where both are in use, for each column to decide
    identifiers: list[int]  # columns such as 007, which as numbers would be changed

    @classmethod
    def of(cls, rows: list[list[str]], separator: str, asked: DecimalMark | None) -> Dialect:
        counts = _count_marks(rows)
        decimal = likelier_mark(counts)
        if separator == "," and decimal is None:
            decimal = "point"
        sole_decimal = None if all(counts.values()) else decimal
        return cls(
            separator, *_shape(rows), asked or decimal, asked or sole_decimal, _identifiers(rows)
        )


def _identifiers(rows: list[list[str]]) -> list[int]:
    headed = {
        at for row in rows[:10] for at, text in enumerate(row[:50]) if says_it_names_rows(text[:80])
    }
    return [
        at for at in headed if any(_NO_AMOUNT.fullmatch(row[at]) for row in rows if at < len(row))
    ]


def find_separator(text: str) -> str:
    """The one that splits most lines alike, and cuts through the fewest numbers."""
    lines = [line[:100_000] for line in islice(io.StringIO(text, newline=""), 200)]
    first, *others = list(filter(str.strip, lines)) or [""]
    if not any(mark in first for mark in _SEPARATORS) and all(map(read_numeral, others)):
        return _SEPARATORS[0]  # one column, in which a comma is part of the number

    def merit(separator: str) -> float:
        # Each line is split alone, so that a stray quote cannot swallow the others.
        rows = [next(csv.reader([line], delimiter=separator), []) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0.0
        [(width, alike)] = widths.most_common(1)
        alike_rows = [row for row in rows if len(row) == width]
        fields = list(chain.from_iterable(row[:20] for row in alike_rows[-20:]))
        whole = sum(read_text(cell).look != TEXT for cell in fields) / len(fields)
        return alike * (1 + whole)

    return max(_SEPARATORS, key=merit)


def is_all_words(row: list[str]) -> bool:
    return all(read_text(cell).look in (TEXT, EMPTY) for cell in row)


def _shape(rows: list[list[str]]) -> tuple[int, list[int]]:
    """A section of the file, after an empty line, may have a header and a width of its own."""
    breaks = [n for n, (a, b) in enumerate(pairwise(rows), 1) if any(b) and not any(a)]
    width, named, current = 1, list[int](), 0
    for start, stop in pairwise([0, *breaks, len(rows)]):
        section = rows[start:stop]
        own_width, header, has_words = _section_shape(section)
        # Under a header of words, a section with none goes on with the same table.
        if has_words or not current:
            width, is_table = max(width, own_width), len(section) - header > 3 or stop == len(rows)
            own = len(section[header]) if own_width > 1 and is_table else limits.COLUMNS
            named += [limits.COLUMNS] * header + [own] * (len(section) - header)
            current = own if has_words and is_table else 0
        else:
            named += [current] * len(section)
    return width, [min(count, width) for count in named] or [1]


def _section_shape(rows: list[list[str]]) -> tuple[int, int, bool]:
    """Its width, the place of its header, and whether that is of words."""
    usual = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    if not usual:
        return 1, 0, False
    alike = [number for number, row in enumerate(rows) if len(row) == usual[0][0]]
    # A line of a title may have that width too, by chance, but not two lines running.
    start = next((first for first, second in pairwise(alike) if second <= first + 2), alike[0])
    # The header is the nearest row of words, and may be longer or shorter than the usual row.
    words = (n for n in range(start, -1, -1) if len(rows[n]) > 1 and is_all_words(rows[n]))
    header = next(words, start)
    if 2 * len(rows[header]) <= len(rows[start]):
        header = start
    return max(map(len, rows[: start + 1])), header, is_all_words(rows[header])


def _count_marks(rows: list[list[str]]) -> dict[DecimalMark, int]:
    """Among columns of numbers only, since a remark such as "1,2" says nothing."""
    numerals: list[Numeral | None] = []
    for column in zip_longest(*rows, fillvalue=""):
        marked = [field for field in column if "," in field or "." in field]
        sample = [read_text(field).look for field in _spaced(list(filter(None, column)), 30)]
        if marked and sum(look == NUMBER for look in sample) >= (len(sample) - 1) / 2:
            # Commas are rare in a file of points, and must not be missed by the sample.
            with_comma = [field for field in marked if "," in field or field.count(".") > 1]
            numerals += map(read_numeral, {*_spaced(marked, 50), *_spaced(with_comma, 50)})
    counts = count_marks(numerals)
    if not any(counts.values()):
        counts["comma"] = sum(map(_has_thousands_points, zip_longest(*rows[:500], fillvalue="")))
    return counts


def _has_thousands_points(column: tuple[str, ...]) -> bool:
    """As 1.524 beside 987, where every point has three digits after it."""
    numerals = [numeral[:2] for numeral in map(read_numeral, column) if numeral]
    point, comma = np.array(numerals).reshape(-1, 2).T
    ambiguous = comma > 999 * point
    if min(np.count_nonzero(ambiguous), np.count_nonzero(point == comma)) < 3:
        return False
    return mark_by_size(point, comma, ambiguous) == "comma"


def _spaced(fields: list[str], most: int) -> list[str]:
    return fields[:: len(fields) // most + 1]
