"""Reads an option's value from its text. A reader raises ValueError with what it expects."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from typing import Any

from regcore import limits
from regcore.data.numerals import read_numeral
from regcore.terms.expression import BRACKETED, quote, unquote
from regcore.wording import listing

_ITEM = re.compile(rf"(?:{BRACKETED}|[^,])+")


@dataclass(frozen=True)
class StandardErrors:
    kind: str = "classic"  # or hc3, cluster, hac
    cluster: str = ""
    lags: int | None = None

    @property
    def needs_time(self) -> bool:
        return self.kind == "hac"

    def __str__(self) -> str:
        detail = quote(self.cluster) if self.cluster else self.lags
        return self.kind if detail is None else f"{self.kind}({detail})"


def one_of(*choices: str) -> Callable[[str], Any]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(listing(choices, len(choices), last="or"))
        return text.lower()

    return read


def yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "true", "1", "no", "false", "0"):
        raise ValueError("yes or no")
    return text.lower() in ("yes", "true", "1")


def yes_no_or_auto(text: str) -> str:
    if text.lower() == "auto":
        return "auto"
    return "yes" if yes_or_no(text) else "no"


def number(is_allowed: Callable[[float], bool], expected: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        numeral = read_numeral(text)
        if numeral is None or numeral.unit not in ("", "%") or numeral.power:
            raise ValueError(expected)
        if numeral.is_ambiguous and "," in text:
            raise ValueError("the number without a thousands separator, or with a decimal point")
        if not is_allowed(value := numeral.comma if isnan(numeral.point) else numeral.point):
            raise ValueError(expected)
        return value

    return read


def penalty(text: str) -> float | None:
    read = number(lambda value: value >= 0, "auto, or a number that is 0 or more")
    return None if text.lower() == "auto" else read(text)


def periods(text: str) -> int:
    expected = "a whole number of periods, such as 60"
    return int(number(lambda value: 2 <= value <= limits.ROWS and not value % 1, expected)(text))


def standard_errors(text: str) -> StandardErrors:
    if text.lower() in ("classic", "hc3", "hac"):
        return StandardErrors(text.lower())
    if match := re.fullmatch(r"hac\s*\(\s*(\d{1,4})\s*\)", text, re.IGNORECASE):
        return StandardErrors("hac", lags=int(match[1]))
    if match := re.fullmatch(r"cluster\s*\((.*\S.*)\)", text, re.IGNORECASE):
        return StandardErrors("cluster", cluster=unquote(match[1]))
    raise ValueError("classic, hc3, cluster(Header), hac or hac(4)")


def headers(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(unquote, _ITEM.findall(text)))))


def up_to_three_headers(text: str) -> tuple[str, ...]:
    if len(names := headers(text)) > 3:
        raise ValueError("one, two or three headers")
    return names


def costs(text: str) -> tuple[float, ...]:
    expected = "the cost of a missed event and of a false alarm, both above 0, such as 5, 1"
    parts = re.split(r",\s+", text) if ", " in text else text.split(",")
    if len(parts) != 2:
        raise ValueError(expected)
    return tuple(map(number(lambda value: value > 0, expected), parts))


def rows(text: str) -> tuple[int, ...]:
    numbers: set[int] = set()
    for item in re.findall(r"[^,\s]+", re.sub(r"\s*([-:])\s*", r"\1", text)):
        match = re.fullmatch(r"(\d{1,9})(?:[-:](\d{1,9}))?", item)
        if not (match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= limits.ROWS):
            raise ValueError("sheet row numbers, such as 5, 17, 20-25")
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(numbers))


def encoding(text: str) -> str:
    try:
        "a".encode(text)
    except LookupError:
        raise ValueError("a name such as utf-8, cp1251 or cp932") from None
    return codecs.lookup(text).name


def periods_ahead(text: str) -> int:
    if not (text.isdecimal() and len(text) < 9 and 1 <= int(text) <= limits.AHEAD):
        raise ValueError(f"a number of periods from 1 to {limits.AHEAD:,}")
    return int(text)


@dataclass(frozen=True)
class Budget:
    amount: float
    is_share: bool  # of what was spent

    def out_of(self, spent: float) -> float:
        return self.amount * spent if self.is_share else self.amount

    def __str__(self) -> str:
        return f"{100 * self.amount:.12g}%" if self.is_share else f"{self.amount:.15g}"


def budget(text: str) -> Budget:
    amount = number(lambda value: value > 0, "an amount, or a share such as 110%")(text)
    return Budget(amount, "%" in text)
