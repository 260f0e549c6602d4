"""Whether an outcome can be set against money spent."""

import re

import numpy as np

from regcore.data.dataset import Column
from regcore.design.controls import IS_BOUGHT, words_of
from regcore.design.design import Design
from regcore.wording import about

_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:usd|eur|gbp|jpy|inr|chf|cad|aud)\b", re.I)
_SIGNS = {"usd": "$", "cad": "$", "aud": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_MONEY = re.compile(
    r"\b(sales|revenues?|turnover|profits?|income|margin|value|amount|premiums?|spend|dollars"
    r"|(tak|earn|bill)ings|receipts|pounds|euros|gross|(thousand|million|billion)s)\b",
    re.I,
)
_UNITS = re.compile(
    r"\b(units?|qty|quantity|volume|count|number|items|cases|pieces|orders|conversions|leads|quotes"
    r"|sign.?ups|visits|customers|traffic|footfall|sold|kg|tonn?e?s|litres|liters)\b",
    re.I,
)
_SCALES = {
    1e3: re.compile(r"\b(1,?)?000s?\b|thousand|[(\[$€£ ]k\b", re.I),
    1e6: re.compile(r"million|[(\[$€£](m|mm|mn)\b", re.I),
    1e9: re.compile(r"billion|\bbn\b", re.I),
}
# The spend over the whole outcome, beyond which they can hardly be in one unit.
_MOST_SPENT, _LEAST_SPENT = 3, 0.002


def _scale(column: Column) -> float:
    return next((scale for scale, says in _SCALES.items() if says.search(words_of(column))), 1.0)


def _currency(column: Column) -> str:
    shown = re.sub(r"\[\$(-\w+])?", "", column.number_format)  # which may only name a language
    found = _CURRENCY.search(f"{words_of(column)} {column.unit} {shown}")
    return _SIGNS.get(found[0].lower(), found[0].lower()) if found else ""


def _is_in_units(column: Column) -> bool:
    """The last word that tells decides. Any other plural is a count, if its values are whole."""
    words = f"{words_of(column)} {column.unit}".strip()
    money, units = (max((m.end() for m in s.finditer(words)), default=0) for s in (_MONEY, _UNITS))
    is_counted = words.endswith("s") and money < len(words) and not np.nansum(column.values % 1)
    return not _currency(column) and (units > money or is_counted)


def _columns(design: Design) -> tuple[Column, list[Column]]:
    column = design.dataset.column
    return column(design.spec.outcome_columns[0]), [*map(column, design.options.spend)]


def is_plainly_money(design: Design) -> bool:
    outcome = _columns(design)[0]
    return bool(_currency(outcome) or _MONEY.search(words_of(outcome)))


def why_spend_does_not_add_up(design: Design) -> str:
    first, *others = _columns(design)[1]
    for other in others:
        if _scale(other) != _scale(first) or len({_currency(first), _currency(other)} - {""}) > 1:
            return (
                f'"{first.name}" and "{other.name}" are headed as in different units; put all the '
                "spend in one, and head it alike."
            )
    return ""


def why_price_is_needed(design: Design) -> str:
    """Where the headers and formats say that the outcome is not in the spend's money."""
    outcome, (spend, *_) = _columns(design)
    if design.options.price:
        return ""
    if _is_in_units(outcome):
        scaled = f', in the unit of "{spend.name}"' if _scale(spend) != 1 else ""
        return (
            f'"{outcome.name}" is counted in units, and spend in money; give the money that one '
            f"unit brings{scaled}, with an option such as price=12, or price=1 if it is "
            "money already."
        )
    names = f'"{outcome.name}" and "{spend.name}"'
    if len({_currency(outcome), _currency(spend)} - {""}) > 1:
        return f"{names} are in different currencies; give the rate with the option price."
    if (ratio := _scale(outcome) / _scale(spend)) != 1:
        return f"{names} are headed as on different scales; give price={ratio:g} if so, or price=1."
    return ""


def doubt_about_units(design: Design, name: str) -> str:
    """Where the signs are not sure enough to refuse on, for one column of spend."""
    options, (outcome, spend) = design.options, _columns(design)
    own, sold = design.dataset.column(name), np.abs(design.actual).sum() * (options.price or 1)
    if IS_BOUGHT.search(words_of(own)) and not (
        _currency(own) or re.search("spend|cost", name, re.I)
    ):
        return f'"{name}" is headed as what was bought; give what it cost instead.'
    spent = sum(design.frame.sources[each].values[design.used].sum() for each in options.spend)
    times = spent / (sold or 1.0)
    if times > _MOST_SPENT and not (options.price or options.weights):
        return (
            f"The spend is {about(times, 2)} times the whole of {outcome.name}, so they seem not "
            "to be in one unit; give the money that one of it brings with the option price."
        )
    if options.price and times < _LEAST_SPENT and (scale := _scale(spend[0])) > _scale(outcome):
        return f"The spend is in {about(scale)}s, and the price seems not to be; divide it by that."
    return ""


def about_units(design: Design) -> str:
    name, options = design.response.name, design.options
    if options.price:
        return f"Each 1 of {name} counts as {about(options.price, 6)} in money."
    before = ", and to be the profit before it" if options.margin == 1 else ""
    return f"{name} is taken to be in the same money as the spend{before}."
