"""Puts texts such as `<25`, `25-29` and `100+` in the order of their numbers."""

import re
from collections.abc import Callable, Iterable

_BAND = re.compile(
    r"(?:(?P<below>[<≤]=?|under|up to|below|(?:less|fewer) than)"
    r"|(?P<above>[>≥]=?|over|above|more than))?"
    r"[\s(\[$£€¥]*(?P<number>-?\d+(?:[.,]\d+)?)(?P<scale>[km]\b)?",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"(?<=\d)[,. ](?=000)|(?<=\d),(?=\d{3}(?![\d)\]]))")
_SCALES = {"": 1, "k": 1e3, "m": 1e6}


def in_reading_order(codes: Iterable[float], name_of: Callable[[float], str]) -> list[float]:
    """Ascending by code, unless most of them are bands. Those then come first."""
    places = {code: _place(name_of(code)) for code in sorted(codes)}
    bands = {code: place for code, place in places.items() if place}
    if 2 * len(bands) <= len(places):
        return list(places)
    return [*sorted(bands, key=bands.__getitem__), *(code for code in places if code not in bands)]


def _place(text: str) -> tuple[float, int] | None:
    if not (band := _BAND.match(_THOUSANDS.sub("", text))):
        return None
    number = float(band["number"].replace(",", ".")) * _SCALES[(band["scale"] or "").lower()]
    return number, bool(band["above"]) - bool(band["below"])
