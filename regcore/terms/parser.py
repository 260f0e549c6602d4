"""Splits model text into its factors. Nothing in it is ever evaluated.

model   = factor ["=" product {"+" product}]
product = power {"*" power}
power   = factor ["^" number] | "poly(" factor "," number ")"
factor  = header | call | "(" arithmetic ")"
"""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import product

from regcore import limits
from regcore.errors import ModelError
from regcore.terms.arithmetic import is_calculation, parse_factor
from regcore.terms.expression import BRACKETED, NUMBER, QUOTED, Expression, Name, unquote
from regcore.terms.factors import Factor, Term
from regcore.terms.scanner import Scanner

HIGHEST_POWER = 20

_TOKEN = re.compile(rf"{BRACKETED}|(?<=[=<>])\s*{QUOTED}|[^=<>~+*^(),\[\]]+|.", re.DOTALL)
_POLY = re.compile(r"poly\s*\(", re.IGNORECASE)
_POWER = re.compile(rf"({NUMBER.pattern})|\(\s*({NUMBER.pattern})\s*\)")


def parse_model(text: str) -> tuple[Factor | None, tuple[Term, ...] | None]:
    """The outcome and the terms, each None where the text leaves it to Regcore."""
    return _Parser(text).model() if text.strip() else (None, None)


class _Parser(Scanner):
    def model(self) -> tuple[Factor, tuple[Term, ...] | None]:
        outcome = self.factor()
        if self.is_finished():
            return outcome, None
        if not self.take("=~"):
            raise self.mistake('write the outcome, then "=", then the drivers: Sales = TV + Radio')
        terms = self.product()
        while self.take("+"):
            terms += self.product()
            _check_size(len(terms))
        if not self.is_finished():
            raise self.mistake('join drivers with "+", and put a header with symbols in [brackets]')
        return outcome, tuple(terms)

    def product(self) -> list[Term]:
        parts = [self.powers()]
        size = len(parts[0])
        while self.take("*"):
            parts.append(self.powers())
            _check_size(size := size * len(parts[-1]))
        terms = [Term.of(*factors) for factors in product(*parts)]
        if not all(0 < abs(f.power) <= HIGHEST_POWER for term in terms for f in term.factors):
            raise self.mistake(f"a power must be other than 0, and at most {HIGHEST_POWER}")
        return terms

    def powers(self) -> list[Factor]:
        if not self.match(_POLY):
            factor = self.factor()
            return [replace(factor, power=self.number()) if self.take("^") else factor]
        factor = self.factor()
        self.expect(",", "poly needs a degree, as in poly(Age, 3)")
        degree = self.number()
        if degree not in range(1, HIGHEST_POWER + 1):
            raise self.mistake(f"the degree must be a whole number from 1 to {HIGHEST_POWER}")
        self.expect(")", 'a ")" is missing')
        return [replace(factor, power=power) for power in range(1, int(degree) + 1)]

    def factor(self) -> Factor:
        start = self.skip_space()
        end = self._end_of_factor()
        text = self.text[start:end].strip()
        if not unquote(text):
            raise self.mistake("a column's header is needed")
        if NUMBER.fullmatch(text):
            raise self.mistake(
                f"a header that is a number needs brackets, as in [{text}]; "
                "to drop the intercept, use the option intercept=no"
            )
        self.at = end
        if not is_calculation(text):
            return Factor(Name(unquote(text)), place=start + 1)
        # A header such as `Growth (%)` only looks like a call, which the table will tell.
        expression: Expression = Name(text)
        with suppress(ModelError):
            expression = parse_factor(text)
        return Factor(expression, source=text, place=start + 1)

    def _end_of_factor(self) -> int:
        """At the first symbol of model text that is outside brackets and parentheses."""
        depth = 0
        for token in _TOKEN.finditer(self.text, self.at):
            if token[0] == "[":
                self.at = token.start()
                raise self.mistake('a "]" is missing')
            if not depth and token[0] in "=~+*^,)":
                return token.start()
            depth += (token[0] == "(") - (token[0] == ")")
        if depth:
            self.at = len(self.text)
            raise self.mistake('a ")" is missing')
        return len(self.text)

    def number(self) -> float:
        if match := self.match(_POWER):
            return float(match[1] or match[2])
        raise self.mistake("a number is needed")


def _check_size(terms: int) -> None:
    limits.check(terms, limits.MODEL_COLUMNS, "terms", "use fewer")
