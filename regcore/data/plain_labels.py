"""A quick way to read texts that need no interpreting, such as 100,000 customer codes."""

from operator import lt

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.columns.as_categories import NO, YES
from regcore.data.dataset import tidy
from regcore.data.dates import month_number
from regcore.data.grid import TEXT, Reading, read_text
from regcore.data.totals.labels import read_label

_ALIKE_DIGITS = str.maketrans("123456789", "0" * 9)


def plain_levels(texts: list[object], codes: Ints) -> tuple[Floats, tuple[str, ...]] | None:
    """A column's values and levels, if each text is just a category of its own."""
    if set(map(type, texts)) != {str} or codes.min() < 0:
        return None
    words: list[str] = texts  # type: ignore[assignment]
    joined = "\n".join(words)
    keys = joined.lower().split("\n")
    is_sorted = all(map(lt, keys, keys[1:], strict=False))
    if not (joined.isascii() and len(words) == len(keys) == len(keys if is_sorted else set(keys))):
        return None
    # Of texts that differ only in their digits, one speaks for all.
    examples = dict(zip(joined.translate(_ALIKE_DIGITS).split("\n"), words, strict=True))
    if not all(map(_is_plain, examples.values())):
        return None
    is_present = np.zeros(len(words), bool)
    is_present[codes] = True
    if is_sorted and is_present.all():
        return codes.astype(np.float64), tuple(words)
    order = sorted(np.flatnonzero(is_present).tolist(), key=keys.__getitem__)
    places = np.empty(len(words))
    places[order] = np.arange(len(order))
    return places.take(codes), tuple(map(words.__getitem__, order))


def _is_plain(text: str) -> bool:
    is_word = read_text(text) == Reading(TEXT) and text == tidy(text).removesuffix(".")
    return is_word and not (text.lower() in YES | NO or month_number(text) or read_label(text, ()))
