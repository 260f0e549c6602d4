"""The options: their values, their spelling in text, and which methods each applies to."""

import codecs
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from math import isnan
from typing import Any

from regcore import limits
from regcore.data.numerals import read_numeral
from regcore.data.options import ReadOptions
from regcore.design.terms import quote, unquote
from regcore.errors import ModelError, suggest
from regcore.wording import listing


class Method(StrEnum):
    OLS = "ols"
    RIDGE = "ridge"
    LASSO = "lasso"
    ELASTIC = "elastic"
    ROBUST = "robust"
    LOGISTIC = "logistic"

    @property
    def is_penalised(self) -> bool:
        return self in (Method.RIDGE, Method.LASSO, Method.ELASTIC)

    @property
    def plain_name(self) -> str:
        names = {"ols": "least squares", "elastic": "elastic net", "robust": "robust (Huber)"}
        return names.get(self, self.value)


@dataclass(frozen=True)
class StandardErrors:
    kind: str = "classic"  # or hc3, cluster, hac
    cluster: str = ""
    lags: int | None = None

    def __str__(self) -> str:
        detail = quote(self.cluster) if self.cluster else self.lags
        return self.kind if detail is None else f"{self.kind}({detail})"


@dataclass(frozen=True)
class Options(ReadOptions):
    method: Method = Method.OLS
    penalty: float | None = None  # None is automatic
    mix: float = 0.5
    standardize: bool = True
    intercept: bool = True
    weights: str = ""
    se: StandardErrors = StandardErrors()
    level: float = 0.95
    exclude: tuple[int, ...] = ()
    zero: tuple[str, ...] = ()
    spend: tuple[str, ...] = ()
    margin: float | None = None
    grid: tuple[str, ...] = ()

    def updated(self, changes: "str | Mapping[str, object]") -> "Options":
        """With more options given. Those that a new method has no use for are dropped."""
        pairs = split_options(changes) if isinstance(changes, str) else changes.items()
        given = _read_pairs(pairs)
        method = given.get("method", self.method)
        for key, methods in _ONLY_FOR.items():
            if method not in methods:
                if key in given:
                    raise ModelError(
                        f"The option {key} does not apply to method={method}; remove it, or use "
                        f"method={listing(methods, last='or')}."
                    )
                given[key] = getattr(_DEFAULTS, key)
        return replace(self, **given)

    def applies(self, key: str) -> bool:
        return self.method in _ONLY_FOR.get(key, Method)

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(*(getattr(self, field.name) for field in fields(ReadOptions)))

    def __str__(self) -> str:
        values = vars(self) | {"weights": quote(self.weights), "unpivot": quote(self.unpivot)}
        changed = [key for key in _READERS if values[key] != getattr(_DEFAULTS, key)]
        return "; ".join(f"{key}={_written(values[key])}" for key in changed)


_DEFAULTS = Options()
_PENALISED = [Method.RIDGE, Method.LASSO, Method.ELASTIC]
_ONLY_FOR = {
    "penalty": _PENALISED,
    "standardize": _PENALISED,
    "mix": [Method.ELASTIC],
    "se": [Method.OLS],
} | {key: [m for m in Method if m is not Method.LOGISTIC] for key in ("spend", "margin")}
_OUTSIDE_BRACKETS = r"(?:\[(?:[^\]]|\]\])*\]|{})+"
# A comma ends an option only when another `key=` follows.
_OPTION = re.compile(_OUTSIDE_BRACKETS.format(r"[^;,\n]|,(?!\s*\w+\s*=)"))
_ITEM = re.compile(_OUTSIDE_BRACKETS.format("[^,]"))


def split_options(text: str) -> list[tuple[str, object]]:
    pairs: list[tuple[str, object]] = []
    for part in filter(str.strip, _OPTION.findall(text)):
        key, equals, value = part.partition("=")
        if not equals:
            raise ModelError(
                f'The option "{part.strip()}" has no value; write options like '
                '"method=ridge; penalty=10".'
            )
        pairs.append((key, value))
    return pairs


def options_from(pairs: Iterable[tuple[str, object]], others: Collection[str] = ()) -> Options:
    """From keys with their values, typed or as text. Only lists of rows may be given twice.

    `others` are the caller's own options, which a misspelt key may have meant.
    """
    given: dict[str, object] = {}
    for name, value in pairs:
        if (key := _known_key(name, others)) in given and key in ("exclude", "include"):
            given[key] = f"{_written(given[key])}, {_written(value)}"  # as remedies add them
            continue
        if key in given:
            raise ModelError(f"The option {key} is given twice; keep one.")
        given[key] = value
    return _DEFAULTS.updated(given) if given else _DEFAULTS


def _known_key(name: str, others: Collection[str] = ()) -> str:
    if (key := name.strip().lower()) not in _READERS:
        way_out = suggest(key, [*_READERS, *others])
        raise ModelError(f'There is no option "{name.strip()}"; {way_out}')
    return key


def _read_pairs(pairs: Iterable[tuple[str, object]]) -> dict[str, Any]:
    given = {}
    for name, value in pairs:
        key = _known_key(name)
        text = _written(value).strip()
        try:
            given[key] = _READERS[key](text) if text else getattr(_DEFAULTS, key)
        except ValueError as expected:
            raise ModelError(f'The option {key} cannot be "{text}"; give {expected}.') from None
    return given


def _written(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(quote(item) if isinstance(item, str) else _written(item) for item in value)
    return "" if value is None else str(value)


def one_of(*choices: Any) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        if text.lower() not in choices:
            raise ValueError(listing(choices, last="or"))
        return choices[choices.index(text.lower())]

    return read


def yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "true", "1", "no", "false", "0"):
        raise ValueError("yes or no")
    return text.lower() in ("yes", "true", "1")


def _number(is_allowed: Callable[[float], bool], expected: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        numeral = read_numeral(text)
        if numeral is None or numeral.unit not in ("", "%") or numeral.power:
            raise ValueError(expected)
        if numeral.is_ambiguous and "," in text:
            raise ValueError("the number without a thousands separator, or with a decimal point")
        if not is_allowed(number := numeral.comma if isnan(numeral.point) else numeral.point):
            raise ValueError(expected)
        return number

    return read


def _penalty(text: str) -> float | None:
    read = _number(lambda number: number >= 0, "auto, or a number that is 0 or more")
    return None if text.lower() == "auto" else read(text)


def _standard_errors(text: str) -> StandardErrors:
    if text.lower() in ("classic", "hc3", "hac"):
        return StandardErrors(text.lower())
    if match := re.fullmatch(r"hac\s*\(\s*(\d{1,4})\s*\)", text, re.IGNORECASE):
        return StandardErrors("hac", lags=int(match[1]))
    if match := re.fullmatch(r"cluster\s*\((.*\S.*)\)", text, re.IGNORECASE):
        return StandardErrors("cluster", cluster=unquote(match[1]))
    raise ValueError("classic, hc3, cluster(Header), hac or hac(4)")


def _headers(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(unquote, _ITEM.findall(text)))))


def _grid(text: str) -> tuple[str, ...]:
    if len(headers := _headers(text)) > 2:
        raise ValueError("one or two headers")
    return headers


def _rows(text: str) -> tuple[int, ...]:
    rows: set[int] = set()
    for item in re.findall(r"[^,\s]+", re.sub(r"\s*([-:])\s*", r"\1", text)):
        match = re.fullmatch(r"(\d{1,9})(?:[-:](\d{1,9}))?", item)
        if not (match and 1 <= int(match[1]) <= int(match[2] or match[1]) <= limits.ROWS):
            raise ValueError("sheet row numbers, such as 5, 17, 20-25")
        rows.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(rows))


def _encoding(text: str) -> str:
    try:
        "a".encode(text)
    except LookupError:
        raise ValueError("a name such as utf-8, cp1251 or cp932") from None
    return codecs.lookup(text).name


_READERS: dict[str, Callable[[str], Any]] = {
    "method": one_of(*Method),
    "penalty": _penalty,
    "mix": _number(lambda number: 0 <= number <= 1, "a number from 0 to 1"),
    "standardize": yes_or_no,
    "intercept": yes_or_no,
    "weights": unquote,
    "se": _standard_errors,
    "level": _number(lambda number: 0 < number < 1, "a share such as 0.95 or 95%"),
    "headers": lambda text: "auto" if text.lower() == "auto" else _written(yes_or_no(text)),
    "exclude": _rows,
    "include": _rows,
    "zero": _headers,
    "spend": _headers,
    "margin": _number(lambda number: 0 < number <= 1, "a share such as 0.4 or 40%"),
    "grid": _grid,
    "decimal": one_of("point", "comma"),
    "dates": one_of("dmy", "mdy"),
    "encoding": _encoding,
    "hidden": yes_or_no,
    "stack": yes_or_no,
    "unpivot": unquote,
}
