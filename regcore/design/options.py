"""The options. Each is one field, from which its text, its keyword and its control all follow."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Annotated, Any, Literal

from regcore.data.dataset import Column, Kind
from regcore.data.dates import DateOrder
from regcore.data.numerals import DecimalMark
from regcore.data.options import ReadOptions
from regcore.design import option_values as read
from regcore.design.option_values import Budget, StandardErrors
from regcore.errors import ModelError, suggest
from regcore.methods import METHODS, Method
from regcore.methods.dynamic import Dynamic
from regcore.methods.marketing import Marketing
from regcore.terms.expression import BRACKETED, QUOTED, quote, unquote
from regcore.wording import listing

ROW_ORDER = "rows"  # as the value of `time`
BY_DATA = ""  # as the method, where an exposure or spend is given without one

Choices = Callable[[Sequence[Column]], dict[str, str]]  # words, by the value that they stand for


@dataclass(frozen=True)
class Option:
    read: Callable[[str], Any]
    title: str = ""  # in a list of options; none where a front end has a control of its own
    choices: Choices | None = None
    example: str = ""  # of a value that is typed
    is_share: bool = False
    names_columns: bool = False


def _fixed(**words: str) -> Choices:
    return lambda columns: {value.removeprefix("_"): text for value, text in words.items()}


def _columns(none: str, *kinds: Kind, **others: str) -> Choices:
    return lambda columns: (
        {"": none} | {quote(c.name): c.name for c in columns if c.kind in kinds} | others
    )


def _errors(columns: Sequence[Column]) -> dict[str, str]:
    return {
        "classic": "Usual (classic)",
        "hc3": "Allow uneven scatter (HC3)",
        "hac": "Allow runs over time (Newey-West)",
    } | {str(StandardErrors("cluster", c.name)): f"Groups of {c.name} (clustered)" for c in columns}


def _naming(title: str = "", choices: Choices | None = None) -> Option:
    return Option(read.headers, title, choices, names_columns=True)


_ANY = (Kind.TEXT, Kind.NUMBER, Kind.DATE, Kind.FLAG)


# fmt: off
@dataclass(frozen=True)
class Options:
    """An option that some method lists among its own applies to no other method."""

    method: Annotated[str, Option(read.one_of(*METHODS))] = "ols"
    penalty: Annotated[float | None, Option(read.penalty)] = None  # None is automatic
    mix: Annotated[float, Option(
        read.number(lambda value: 0 <= value <= 1, "a number from 0 to 1"),
        "Share of lasso in the penalty (mix)", is_share=True)] = 0.5
    standardize: Annotated[bool, Option(
        read.yes_or_no, "Penalise drivers alike (standardize)")] = True
    intercept: Annotated[bool, Option(read.yes_or_no, "Include a base level (intercept)")] = True
    weights: Annotated[str, Option(
        unquote, "Count some rows more (weights)", _columns("All rows alike", Kind.NUMBER),
        names_columns=True)] = ""
    exposure: Annotated[str, Option(
        unquote, "The outcome is a total over (exposure)", _columns("No exposure", Kind.NUMBER),
        names_columns=True)] = ""
    power: Annotated[float, Option(
        read.number(lambda value: 1 < value < 2, "a number between 1 and 2"),
        "Power of the variance (Tweedie)", example="1.5")] = 1.5
    event: Annotated[str, Option(unquote, "The value that counts (event)", example="Bad")] = ""
    costs: Annotated[tuple[float, ...], Option(
        read.costs, "Cost of a miss, and of a false alarm", example="5, 1")] = ()
    se: Annotated[StandardErrors, Option(
        read.standard_errors, "Uncertainty (standard errors)", _errors)] = StandardErrors()  # noqa: RUF009 - frozen
    level: Annotated[float, Option(
        read.number(lambda value: 0 < value < 1, "a share such as 0.95 or 95%"),
        "Confidence level", is_share=True)] = 0.95
    where: Annotated[str, Option(str, "Only the rows where", example="Year >= 2025")] = ""
    by: Annotated[tuple[str, ...], _naming(
        "A separate fit for each (by)", _columns("One fit for all rows", *_ANY))] = ()
    window: Annotated[int | None, Option(
        read.periods, "A fit for each run of periods (window)", example="60")] = None
    ahead: Annotated[int | None, Option(
        read.periods_ahead, "Periods to forecast (ahead)", example="12")] = None
    gaps: Annotated[Literal["auto", "unknown", "zero"], Option(
        read.one_of("auto", "unknown", "zero"), "A period with no row",
        _fixed(auto="Automatic", unknown="Is unknown", zero="Counts as 0"))] = "auto"
    time: Annotated[tuple[str, ...], _naming(
        "Time is told by", _columns("Automatic", *_ANY[:3], rows="The order of the rows"))] = ()
    series: Annotated[tuple[str, ...], _naming(
        "A series in time for each", _columns("Automatic", *_ANY))] = ()
    blanks: Annotated[Literal["drop", "keep"], Option(
        read.one_of("drop", "keep"), "A blank driver",
        _fixed(drop="Leaves its row out", keep="Is a case of its own"))] = "drop"
    headers: Annotated[Literal["auto", "yes", "no"], Option(
        read.yes_no_or_auto, "Header row",
        _fixed(auto="Automatic", yes="First row has headers", no="No headers"))] = "auto"
    exclude: Annotated[tuple[int, ...], Option(read.rows)] = ()
    include: Annotated[tuple[int, ...], Option(read.rows)] = ()
    zero: Annotated[tuple[str, ...], _naming()] = ()
    spend: Annotated[tuple[str, ...], _naming()] = ()
    margin: Annotated[float | None, Option(
        read.number(lambda value: 0 < value <= 1, "a share such as 0.4 or 40%"))] = None
    price: Annotated[float | None, Option(
        read.number(lambda value: value > 0, "a number above 0"))] = None
    budget: Annotated[Budget | None, Option(read.budget)] = None
    grid: Annotated[tuple[str, ...], Option(read.up_to_three_headers, names_columns=True)] = ()
    decimal: Annotated[DecimalMark | None, Option(
        read.one_of("point", "comma"), "Decimal mark in text",
        _fixed(_="Automatic", point="Point: 1.5", comma="Comma: 1,5"))] = None
    dates: Annotated[DateOrder | None, Option(
        read.one_of("dmy", "mdy"), "Dates in text",
        _fixed(_="Automatic", dmy="Day first", mdy="Month first"))] = None
    encoding: Annotated[str | None, Option(read.encoding)] = None
    hidden: Annotated[bool | None, Option(read.yes_or_no)] = None
    stack: Annotated[bool, Option(read.yes_or_no)] = False
    unpivot: Annotated[str, Option(unquote)] = ""
    # fmt: on

    def updated(self, changes: str | Mapping[str, object]) -> Options:
        """With more options given. Those that a new method has no use for are dropped."""
        pairs = split_options(changes) if isinstance(changes, str) else changes.items()
        given = _read_pairs(pairs)
        if "method" not in given:
            given["method"] = self._implied_method(given)
        method = replace(self, **given)._method_so_far
        for key, methods in _ONLY_FOR.items():
            if method not in methods:
                if key in given:
                    raise ModelError(
                        f"The option {key} does not apply to method={method}; remove it, or use "
                        f"method={listing(methods, len(methods), last='or')}."
                    )
                given[key] = getattr(_DEFAULTS, key)
        return replace(self, **given)

    def _implied_method(self, given: Mapping[str, Any]) -> str:
        """The question decides, unless the user has."""
        if self.method_class.carries_over and not given.get("spend", True):
            return _DEFAULTS.method
        if self.method not in (_DEFAULTS.method, BY_DATA):
            return self.method
        if given.get("exposure"):
            return "tweedie" if "power" in given else BY_DATA
        if given.get("budget"):
            return Marketing.key
        if given.get("spend") and not self.spend:
            return BY_DATA
        return Dynamic.key if given.get("ahead") and not self.ahead else self.method

    @property
    def _method_so_far(self) -> str:
        """Until the data decides, one that takes the options of any that it may choose."""
        if self.method or self.exposure:
            return self.method or "poisson"
        return Dynamic.key if self.ahead else _DEFAULTS.method

    @property
    def may_carry_over(self) -> bool:
        """Whether the method is open, and a marketing fit takes every option."""
        others = _ONLY_FOR.keys() - Marketing.options
        is_plain = all(getattr(self, key) == getattr(_DEFAULTS, key) for key in (*others, "window"))
        return self.method == BY_DATA and bool(self.spend) and is_plain

    @property
    def method_class(self) -> Method:
        return METHODS[self._method_so_far]

    def applies(self, key: str) -> bool:
        return self._method_so_far in _ONLY_FOR.get(key, METHODS)

    @property
    def has_groups(self) -> bool:
        return bool(self.by or self.window)

    @cached_property
    def reading(self) -> ReadOptions:
        return ReadOptions(*(getattr(self, field.name) for field in fields(ReadOptions)))

    def text_of(self, key: str) -> str:
        """An option's value, as it is typed."""
        value = getattr(self, key)
        return quote(value) if OPTIONS[key].read is unquote else _written(value)

    def __str__(self) -> str:
        changed = [key for key in OPTIONS if getattr(self, key) != getattr(_DEFAULTS, key)]
        if (self.ahead or self.spend) and "method" not in changed:  # or they imply another
            changed.insert(0, "method")
        return "; ".join(f"{key}={self.text_of(key)}" for key in changed if self.text_of(key))


OPTIONS: dict[str, Option] = {
    key: hint.__metadata__[0] for key, hint in Options.__annotations__.items()
}

_DEFAULTS = Options()
_ONLY_FOR = {
    key: methods
    for key in OPTIONS
    if (methods := [name for name, method in METHODS.items() if key in method.options])
}
# A comma ends an option only when another `key=` follows.
_OPTION = re.compile(rf"(?:{BRACKETED}|[=<>]\s*{QUOTED}|[^;,\n]|,(?!\s*\w+\s*=))+")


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
        if (key := _known_key(name, others)) not in given:
            given[key] = value
        elif OPTIONS[key].read is read.rows:  # as remedies add them
            given[key] = f"{_written(given[key])}, {_written(value)}"
        else:
            raise ModelError(f"The option {key} is given twice; keep one.")
    return _DEFAULTS.updated(given) if given else _DEFAULTS


def _known_key(name: str, others: Collection[str] = ()) -> str:
    if (key := name.strip().lower()) not in OPTIONS:
        way_out = suggest(key, [*OPTIONS, *others])
        raise ModelError(f'There is no option "{name.strip()}"; {way_out}')
    return key


def _read_pairs(pairs: Iterable[tuple[str, object]]) -> dict[str, Any]:
    given = {}
    for name, value in pairs:
        key = _known_key(name)
        text = _written(value).strip()
        try:
            given[key] = OPTIONS[key].read(text) if text else getattr(_DEFAULTS, key)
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
