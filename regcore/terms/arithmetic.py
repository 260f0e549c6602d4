"""Parses a call, or arithmetic. A header wins over any operator or function that it holds.

arithmetic = operand {operator operand}
operand    = header | constant | "-" operand | "(" arithmetic ")" | call
call       = function "(" [arithmetic {"," setting}] ")"
"""

import re
from collections.abc import Callable

from regcore import limits
from regcore.data.columns import level_key
from regcore.data.dataset import Dataset
from regcore.terms.catalogue import FUNCTIONS
from regcore.terms.expression import (
    ARITHMETIC,
    BRACKETED,
    LITERAL,
    NEGATION_PRECEDENCE,
    NUMBER,
    QUOTED,
    Call,
    Expression,
    Literal,
    Name,
    unquote,
)
from regcore.terms.operators import NEGATE, OPERATORS
from regcore.terms.scanner import Scanner

_KEYS = "|".join(function.key for function in FUNCTIONS)
_CALL = re.compile(rf"({_KEYS}|log)\s*\(", re.IGNORECASE)
_OPERATOR = re.compile(r"<=|>=|<>|!=|==|[-+*/^=<>]|(?:and|or)\b", re.IGNORECASE)
_OTHER_SPELLINGS = {"!=": "<>", "==": "="}
_END = r"[-+*/^=<>,)]|!=|\s(?:and|or)\b|$"
_BOUNDARY = re.compile(_END, re.IGNORECASE)
_CONSTANT = re.compile(rf"(?!-)({LITERAL.pattern})(?=\s*(?:{_END}))", re.IGNORECASE)
_BRACKETED, _QUOTED = re.compile(BRACKETED), re.compile(QUOTED)
_SETTING = re.compile(rf"{BRACKETED}|(?:[^(),]|\([^()]*\))+")
_LIKE_A_HEADER = re.compile(
    rf"(?!(?:{_KEYS}|log)\()[^=+*^,()\[\]]+(?:\([^=+*^()\[\]]*\)[^=+*^,()\[\]]*)*", re.IGNORECASE
)
_LONGEST_HEADER = 300


def is_calculation(text: str) -> bool:
    """Whether a factor is one, unless it is a header."""
    return text.startswith("(") or bool(_CALL.match(text))


def parse_factor(text: str, dataset: Dataset | None = None, place: int = 1) -> Expression:
    """Without a dataset, whatever looks like a header is taken for one."""
    parser = _Parser(text, dataset, "the model text", place)
    expression = parser.operand()
    if not parser.is_finished():
        raise parser.mistake("put arithmetic inside parentheses, as in (Cost / Units)")
    return expression


def parse_condition(text: str, dataset: Dataset) -> Expression:
    parser = _Parser(text, dataset, "the option where", 1)
    expression = parser.arithmetic()
    if not parser.is_finished():
        raise parser.mistake('join conditions with "and" or "or"')
    return expression


class _Parser(Scanner):
    def __init__(self, text: str, dataset: Dataset | None, what: str, start: int) -> None:
        super().__init__(text, what, start)
        self._dataset, self._operands = dataset, 0

    def arithmetic(self, weakest: int = 1) -> Expression:
        left, has_compared = self.operand(), False
        while match := self.peek(_OPERATOR):
            operator = OPERATORS[_OTHER_SPELLINGS.get(match[0], match[0].lower())]
            if operator.precedence < weakest:
                break
            if operator.compares and has_compared:
                raise self.mistake('join two comparisons with "and", as in Age > 20 and Age < 30')
            self.at, has_compared = match.end(), operator.compares
            right = (operator.compares and self._level_of(left)) or self.arithmetic(
                operator.precedence + 1
            )
            if operator.compares and isinstance(right, Name) and not self._is_header(right.header):
                right = Literal(right.header)
            left = Call(operator, (left, right))
        return left

    def operand(self) -> Expression:
        self._operands += 1
        limits.check(self._operands, limits.OPERANDS, "parts in one calculation", "use fewer")
        if match := self.match(_BRACKETED):
            return Name(unquote(match[0]))
        shortest = len(constant[1]) + 1 if (constant := self.peek(_CONSTANT)) else 1
        if header := self._longest(lambda text: len(text) >= shortest and self._is_header(text)):
            return Name(header)
        if match := self.match(_QUOTED):
            return Literal(match[0][1:-1].replace(2 * match[0][0], match[0][0]))
        if match := self.match(_CONSTANT):
            return Literal(match[1])
        if self.take("-"):
            inner = self.arithmetic(NEGATION_PRECEDENCE)
            is_plain = isinstance(inner, Literal) and NUMBER.fullmatch(f"-{inner.text.rstrip('%')}")
            if isinstance(inner, Literal) and is_plain:
                return Literal(f"-{inner.text}")
            return Call(NEGATE, (inner,))
        if self.take("("):
            inner = self.arithmetic()
            self.expect(")", 'an operator or a ")" is needed')
            return inner
        if self.peek(_CALL):
            return self._call()
        return self._word()

    def _call(self) -> Call:
        match = self.peek(_CALL)
        assert match
        if (key := match[1].lower()) == "log":
            raise self.mistake(
                "log is ambiguous, so write ln(...) for the natural logarithm or log10(...)"
            )
        self.at = match.end()
        is_empty = self.text.startswith(")", self.skip_space())
        named = [function for function in FUNCTIONS if function.key == key]
        function = min(named, key=lambda each: bool(each.takes) == is_empty)
        arguments, settings = (self.arithmetic(),) if function.takes else (), list[str]()
        while len(settings) < function.most_settings and self.take(","):
            if not ((setting := self.match(_SETTING)) and unquote(setting[0])):
                raise self.mistake(f"something is missing; write it like {function.example}")
            settings.append(unquote(setting[0]))
        self.expect(")", f'a ")" is needed; write it like {function.example}')
        function.history(tuple(settings))  # which refuses a wrong number of periods
        return Call(function, arguments, tuple(settings))

    def _word(self) -> Name:
        """No header of the table's, which will be said once its role is known."""
        end = _BOUNDARY.search(self.text, self.skip_space())
        assert end
        word = self.text[self.at : end.start()].strip()
        if not word:
            raise self.mistake("a column's header or a number is needed")
        if "(" in word:
            name = word.partition("(")[0].strip()
            raise self.mistake(f'there is no function "{name}", and no such column')
        self.at = end.start()
        return Name(word)

    def _is_header(self, text: str) -> bool:
        if self._dataset:
            return self._dataset.find(text) is not None
        return bool(_LIKE_A_HEADER.fullmatch(text)) and not ARITHMETIC.search(text)

    def _level_of(self, left: Expression) -> Literal | None:
        """A category needs no quotes either, be it North-East or Trinidad and Tobago."""
        column = (
            self._dataset.find(left.header) if self._dataset and isinstance(left, Name) else None
        )
        levels = set(map(level_key, column.levels)) if column else set()
        level = self._longest(lambda text: level_key(text) in levels) if levels else ""
        return Literal(level) if level else None

    def _longest(self, is_known: Callable[[str], bool]) -> str:
        """Takes the longest known text that ends where an operand can."""
        start = self.skip_space()
        ends = _BOUNDARY.finditer(self.text, start + 1, start + _LONGEST_HEADER)
        for end in reversed([match.start() for match in ends]):
            if (text := self.text[start:end].strip()) and is_known(text):
                self.at = end
                return text
        return ""
