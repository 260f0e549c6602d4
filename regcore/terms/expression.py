"""A column, a constant, or a function of those. Each prints as model text that parses back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from regcore.terms.function import Function, Operator
from regcore.wording import count

NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")
LITERAL = re.compile(rf"\d{{4}}-\d\d?-\d\d?|{NUMBER.pattern}(?:[eE][-+]?\d+|%)?")
BRACKETED = r"\[(?:[^\]]|\]\])*\]"
QUOTED = r"""(?:'(?:[^']|'')*'|"(?:[^"]|"")*")"""
# What makes text between parentheses arithmetic, were it not for a header that is spelled so.
ARITHMETIC = re.compile(r"[<>]|^[-'\"]|\s[-/]|[-/]\s|\s(?:and|or)\s", re.IGNORECASE)
NEGATION_PRECEDENCE = 6

_SPECIAL = re.compile(r"[=~+*^(),;\[\]]")


def quote(name: str) -> str:
    """A header as model text or an option needs it."""
    return _bracketed(name) if _SPECIAL.search(name) or NUMBER.fullmatch(name) else name


def _bracketed(name: str) -> str:
    return f"[{name.replace(']', ']]')}]"


def unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace("]]", "]").strip() if text[:1] + text[-1:] == "[]" else text


@dataclass(frozen=True)
class Name:
    header: str


@dataclass(frozen=True)
class Literal:
    text: str  # whether a number, a date or a category depends on what it is compared with


@dataclass(frozen=True)
class Call:
    function: Function
    arguments: tuple[Expression, ...] = ()
    settings: tuple[str, ...] = ()


type Expression = Name | Literal | Call


class Input(NamedTuple):
    """One value that a row must bring: a column's, perhaps from some periods earlier."""

    header: str  # empty for the number of the row's period
    back: int = 0

    @property
    def name(self) -> str:
        return earlier(self.header or "Period number", self.back)

    @property
    def needs_time(self) -> bool:
        return bool(self.back or not self.header)


def earlier(name: str, back: int) -> str:
    return f"{name} ({count(back, 'period')} earlier)" if back else name


def inputs_of(expression: Expression, back: int = 0) -> Iterator[Input]:
    if isinstance(expression, Name):
        yield Input(expression.header, back)
    elif isinstance(expression, Call):
        if not expression.arguments:
            yield Input("", back)
        for argument in expression.arguments:
            for further in expression.function.history(expression.settings):
                yield from inputs_of(argument, back + further)


def calls_in(expression: Expression) -> Iterator[Call]:
    if isinstance(expression, Call):
        yield expression
        for argument in expression.arguments:
            yield from calls_in(argument)


def renamed(expression: Expression, spell: Callable[[str], str]) -> Expression:
    if isinstance(expression, Call):
        return replace(expression, arguments=tuple(renamed(a, spell) for a in expression.arguments))
    return Name(spell(expression.header)) if isinstance(expression, Name) else expression


def written(expression: Expression) -> str:
    """As a factor of model text."""
    return quote(expression.header) if isinstance(expression, Name) else _text(expression, 99, True)


def label(expression: Expression) -> str:
    """As results show it: without brackets, and a category by its column's name alone."""
    return _text(expression, 99, False)


def _text(expression: Expression, precedence: int, is_exact: bool) -> str:
    """In parentheses, if it binds less tightly than `precedence`."""
    if isinstance(expression, Name):
        header = expression.header
        is_unclear = ARITHMETIC.search(header) or LITERAL.fullmatch(header)
        return (_bracketed(header) if is_unclear else quote(header)) if is_exact else header
    if isinstance(expression, Literal):
        text = expression.text
        if not LITERAL.fullmatch(text):
            return "'{}'".format(text.replace("'", "''"))
        return f"({text})" if text.startswith("-") and precedence > NEGATION_PRECEDENCE else text
    function = expression.function
    if isinstance(function, Operator):
        *first, last = expression.arguments
        left = [_text(each, function.precedence + function.compares, is_exact) for each in first]
        right = _text(last, function.precedence + 1, is_exact)
        text = f"{left[0]} {function.key} {right}" if left else f"{function.key}{right}"
        return f"({text})" if function.precedence < precedence else text
    if function.label and not is_exact:
        inner = _text(expression.arguments[0], 99 if function.label == "{}" else 0, is_exact)
        return function.label.format(inner)
    arguments = [_text(argument, 0, is_exact) for argument in expression.arguments]
    settings = [each if NUMBER.fullmatch(each) else quote(each) for each in expression.settings]
    return f"{function.key}({', '.join([*arguments, *settings])})"
