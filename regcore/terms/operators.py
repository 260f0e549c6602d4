"""Arithmetic, comparisons, `and` and `or`. A blank makes a result blank, unless it is settled."""

import re
from collections.abc import Callable
from math import isnan

import numpy as np

from regcore.arrays import Bools, Floats
from regcore.data import dates
from regcore.data.columns.as_categories import NO, YES, level_key
from regcore.data.dataset import Kind, truth_text
from regcore.errors import ModelError, suggest
from regcore.terms.expression import LITERAL, NEGATION_PRECEDENCE
from regcore.terms.function import Argument, Operator, Rule, Shape, Use, always, no_history

_NUMBERS = (Kind.NUMBER, Kind.FLAG)
_TYPED_PRECISION = 4e-15  # so that 0.07 * 100 equals 7, as it does in a cell


def constant(text: str) -> Rule:
    """A number, a date, or a word whose meaning a comparison will settle."""
    if not LITERAL.fullmatch(text):
        return Rule(lambda: np.array(np.nan), "NA()", Shape.STRAIGHT, Kind.TEXT)
    if text[1:].count("-") == 2:
        value, kind = _day(text), Kind.DATE
    else:
        value, kind = float(text[:-1]) / 100 if text[-1] == "%" else float(text), Kind.NUMBER
    if not np.isfinite(value):
        raise ModelError(f"{text} is too large to calculate with; give a smaller number.")
    return Rule(lambda: np.array(value), repr(value), Shape.STRAIGHT, kind)


def _day(text: str) -> float:
    date = dates.read_date(text)
    if date and not date.is_ambiguous and not isnan(serial := float(np.fmin(date.dmy, date.mdy))):
        return serial
    raise ModelError(f'"{text}" is not one clear date; write it like 2025-01-31.')


def _operator(
    key: str, precedence: int, learn: Callable[[Use], Rule], *kinds: Kind, compares: bool = False
) -> Operator:
    return Operator(
        key=key,
        example=f"(Price {key} Cost)",
        takes=(*_NUMBERS, *kinds),
        most_settings=0,
        history=no_history,
        label="",
        menu=None,
        undo=None,
        learn=learn,
        precedence=precedence,
        compares=compares,
    )


def _sum(key: str, evaluate: Callable[..., Floats]) -> Operator:
    def learn(use: Use) -> Rule:
        formula = f"{{0}}{key}{{1}}"
        if sum(argument.rule.kind is Kind.DATE for argument in use.arguments) == 1:
            return Rule(evaluate, formula, Shape.STRAIGHT, Kind.DATE, dates.date_text)
        return Rule(evaluate, formula, Shape.STRAIGHT)

    return _operator(key, 4, learn, Kind.DATE)


def _product(key: str, evaluate: Callable[..., Floats], scalers: slice) -> Operator:
    """It is straight if one of the arguments at `scalers` is a constant."""

    def learn(use: Use) -> Rule:
        scales = any(argument.literal is not None for argument in use.arguments[scalers])
        return Rule(evaluate, f"{{0}}{key}{{1}}", Shape.STRAIGHT if scales else Shape.CURVE)

    return _operator(key, 5, learn)


def _condition(evaluate: Callable[..., Floats], formula: str) -> Rule:
    return Rule(evaluate, f"IF({formula},1,0)", Shape.CONDITION, Kind.FLAG, truth_text)


def _comparison(key: str, holds: Callable[[Floats, int], Bools]) -> Operator:
    def compare(left: Floats, right: Floats) -> Floats:
        gap = left - right
        gap = np.where(np.abs(gap) <= _TYPED_PRECISION * np.abs(right), 0.0, gap)
        return np.where(np.isnan(gap), np.nan, holds(gap, 0))

    def learn(use: Use) -> Rule:
        left, right = use.arguments
        if left.rule.kind is Kind.TEXT and (right.literal is None or key not in ("=", "<>")):
            raise ModelError(
                f'In {use.text}, "{left.label}" is text, which can only be compared with one of '
                "its values, by = or <>."
            )
        if right.literal is not None:
            if left.rule.kind is Kind.DATE:
                return _against_dates(key, holds, *_dates(right.literal, use.text))
            value = _value_of(right, left, use.text)
            return _condition(lambda a, _: compare(a, np.array(value)), f"{{0}}{key}{value!r}")
        _require_alike(left, right, use.text)
        return _condition(compare, f"{{0}}{key}{{1}}")

    return _operator(key, 3, learn, Kind.DATE, Kind.TEXT, compares=True)


def _dates(word: str, text: str) -> tuple[float, float]:
    """The start of the year, quarter, month, week or day that is named, and of the next one."""
    if re.fullmatch(r"\d{5}", word):  # as a formula joins a date into text
        return float(word), float(word) + 1
    is_year = re.fullmatch(r"(?:19|20)\d\d", word)
    if LITERAL.fullmatch(word) and "-" not in word and not is_year:
        raise ModelError(f"{text} compares a date with a number; write a date like 2025-01-31.")
    start = _day(f"{word}-01-01" if is_year else word)
    parts = len(re.findall(r"\d+|[^\W\d]{3,}", word))
    months = 12 if is_year else 3 if re.search(r"q[1-4]", word, re.I) else 1
    if re.search(r"\d[- ]?w\d", word, re.I):
        return start, start + 7
    if parts > 2:
        return start, start + (1 / 86_400 if ":" in word else 1)
    later = (dates.months_since_1970(np.array([start])) + months).astype("M8[M]")
    return start, float(dates.serials_from_datetimes(later)[0])


def _against_dates(
    key: str, holds: Callable[[Floats, int], Bools], start: float, end: float
) -> Rule:
    """Any moment within them equals them, so `Date <= Dec 2025` takes in the whole month."""

    def evaluate(days: Floats, _: Floats) -> Floats:
        return holds(1.0 * (days >= end) - (days < start), 0) + 0 * days

    return _condition(evaluate, f"IF({{0}}<{start!r},-1,IF({{0}}<{end!r},0,1)){key}0")


def _require_alike(left: Argument, right: Argument, text: str) -> None:
    kinds = {left.rule.kind, right.rule.kind}
    if len(kinds) > 1 and Kind.DATE in kinds:
        raise ModelError(
            f"{text} compares a date with something else; write a date like 2025-01-31, or "
            "compare year(...) of it."
        )
    if Kind.TEXT in kinds:
        raise ModelError(f"{text} compares text with a number; put the column of text first.")


def _value_of(literal: Argument, other: Argument, text: str) -> float:
    """A constant, in the codes of what it is compared with."""
    word, rule = literal.literal or "", other.rule
    if rule.kind is not Kind.TEXT and literal.rule.kind is not Kind.TEXT:
        _require_alike(other, literal, text)
        return float(literal.rule.evaluate())
    if rule.kind is Kind.FLAG and level_key(word) in YES | NO:
        return float(level_key(word) in YES)
    names = {rule.name_of(code): float(code) for code in rule.codes}
    if tuple(names) == dates.MONTHS and (month := dates.month_number(word)):
        return names[dates.MONTHS[month - 1]]
    for name, code in names.items():
        if level_key(name) == level_key(word):
            return code
    way_out = suggest(word, names) if names else "give a number, or another column's header."
    raise ModelError(f'In {text}, "{other.label}" is never "{word}"; {way_out}')


def _logic(key: str, precedence: int, decisive: float) -> Operator:
    """One `decisive` side settles the result, even if the other is blank."""

    def evaluate(left: Floats, right: Floats) -> Floats:
        left, right = np.abs(np.sign(left)), np.abs(np.sign(right))
        unsettled = np.where(np.isnan(left + right), np.nan, 1 - decisive)
        return np.where((left == decisive) | (right == decisive), decisive, unsettled)

    return _operator(key, precedence, always(_condition(evaluate, f"{key.upper()}({{0}},{{1}})")))


# Spreadsheets take some odd roots of negative numbers, which the model does not.
_POWER = Rule(
    lambda base, power: np.where(np.isnan(base + power), np.nan, base**power),
    "IF(AND({0}<0,{1}<>INT({1})),NA(),POWER({0},{1}))",
    Shape.CURVE,
)

NEGATE = _operator("-", NEGATION_PRECEDENCE, always(Rule(np.negative, "-{0}", Shape.STRAIGHT)))
DIVIDE = _product("/", np.divide, slice(1, 2))
POWER = _operator("^", NEGATION_PRECEDENCE + 1, always(_POWER))
OPERATORS = {
    operator.key: operator
    for operator in (
        _logic("or", 1, decisive=1.0),
        _logic("and", 2, decisive=0.0),
        _comparison("=", np.equal),
        _comparison("<>", np.not_equal),
        _comparison("<", np.less),
        _comparison("<=", np.less_equal),
        _comparison(">", np.greater),
        _comparison(">=", np.greater_equal),
        _sum("+", np.add),
        _sum("-", np.subtract),
        _product("*", np.multiply, slice(2)),
        DIVIDE,
        POWER,
    )
}
