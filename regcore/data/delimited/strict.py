"""Reads lines with the csv module: slowly, but it names the row of any fault."""

import csv
import io
import re
from math import nan

import numpy as np

from regcore.arrays import Codes, Floats
from regcore.data.delimited.dialect import Dialect, is_all_words
from regcore.data.grid import NUMBER, TEXT, Texts
from regcore.data.numerals import DecimalMark
from regcore.errors import SourceError

_PLAIN: dict[DecimalMark | None, re.Pattern[str]] = {
    "point": re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)? *"),
    "comma": re.compile(r"[-+]?(?:\d+(?:,\d*)?|,\d+)(?:[eE][-+]?\d+)? *"),
    None: re.compile(r"[-+]?\d+ *"),
}


def split_rows(text: str, separator: str, name: str, first_row: int) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise SourceError(
            f"Row {first_row + len(rows)} of {name} has a quotation mark that is out of place or "
            "never closed; mend it, or save the file again from Excel."
        ) from None
    return rows


def encode_rows(
    rows: list[list[str]], dialect: Dialect, texts: Texts, name: str, first_row: int
) -> list[tuple[Codes, Floats]]:
    """The kinds and values of each column."""
    width = dialect.width
    fields = []
    for number, row in enumerate(rows, first_row):
        named = dialect.named[min(number, len(dialect.named)) - 1]
        if any(map(str.strip, row[named:])) and not is_all_words(row):
            raise SourceError(
                f"Row {number} of {name} has more values than there are headers; put quotation "
                f"marks around any value that contains {dialect.separator!r}, or add the missing "
                "header."
            )
        fields += row if len(row) == width else (row + [""] * width)[:width]
    kinds, values = encode_fields(fields, dialect.sole_decimal, texts)
    for at in dialect.identifiers:
        kinds[at::width], values[at::width] = encode_texts(fields[at::width], texts)
    return list(zip(kinds.reshape(-1, width).T, values.reshape(-1, width).T, strict=True))


def encode_texts(fields: list[str], texts: Texts) -> tuple[Codes, Floats]:
    is_filled = np.array([*map(bool, fields)], bool)
    kinds = np.where(is_filled, TEXT, NUMBER).astype(np.uint8)
    return kinds, np.where(is_filled, texts.encode(fields), nan)


def encode_fields(
    fields: list[str], mark: DecimalMark | None, texts: Texts
) -> tuple[Codes, Floats]:
    is_plain = _PLAIN[mark].fullmatch
    values = np.array([float(f.replace(",", ".")) if is_plain(f) else nan for f in fields])
    kinds = np.full(len(fields), NUMBER, np.uint8)
    others = [at for at in np.flatnonzero(np.isnan(values)).tolist() if fields[at]]
    kinds[others], values[others] = TEXT, texts.encode(map(fields.__getitem__, others))
    return kinds, values
