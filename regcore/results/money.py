"""Whether an outcome can be set against money spent."""

import re

from regcore.data.dataset import Column
from regcore.design.design import Design
from regcore.wording import about

_CURRENCY = re.compile(r"[$€£¥₹]|(?<![a-z])(usd|eur|gbp|jpy|inr|chf|cad|aud)(?![a-z])", re.I)
_MONEY = re.compile(r"revenue|turnover|profit|income|margin|value|amount|takings|premium", re.I)
_UNITS = re.compile(
    r"(?<![a-z])(units?|qty|quantity|volume|count|number|items?|cases|pieces|orders?|conversions?"
    r"|leads?|quotes?|sign.?ups?|installs?|downloads?|visits?|visitors?|sessions?|clicks?|calls?"
    r"|customers?|users?|subscri\w+|bookings?|transactions?|tickets?|applications?|registrations?"
    r"|accounts?|footfall|sold|kg|tonn?e?s|litres|liters)(?![a-z])",
    re.I,
)
_SCALES = {
    1e3: re.compile(r"(?<![\d,])000|thousand|[(\[$€£ ]k\b", re.I),
    1e6: re.compile(r"million|[(\[$€£](m|mm|mn)\b", re.I),
}
_MOST_SPENT = 3  # times the whole outcome, beyond which they can hardly be in one unit


def _words(column: Column) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column.name)


def _scale(column: Column) -> float:
    return next((scale for scale, says in _SCALES.items() if says.search(_words(column))), 1.0)


def _is_in_units(column: Column) -> bool:
    shown = re.sub(r"\[\$-\w+]", "", column.number_format)  # which only names a language
    is_money = _MONEY.search(column.name) or _CURRENCY.search(
        f"{_words(column)} {column.unit} {shown}"
    )
    return not is_money and bool(_UNITS.search(f"{_words(column)} {column.unit}"))


def why_price_is_needed(design: Design) -> str:
    """Where the headers and formats say that the outcome is not in the spend's money."""
    if design.options.price:
        return ""
    outcome = design.dataset.column(design.spec.outcome_columns[0])
    if _is_in_units(outcome):
        return (
            f'"{outcome.name}" is counted in units, and spend in money; give the money that one '
            "unit brings, with an option such as price=12, or price=1 if it is money already."
        )
    for spend in map(design.dataset.column, design.options.spend):
        if (ratio := _scale(outcome) / _scale(spend)) != 1:
            return (
                f'The headers of "{outcome.name}" and "{spend.name}" are on different scales; give '
                f"price={ratio:g} if that is so, or price=1 if not."
            )
    return ""


def doubt_about_units(design: Design) -> str:
    """Where only the amounts say so."""
    spent = sum(
        design.frame.sources[name].values[design.used].sum() for name in design.options.spend
    )
    times = spent / (abs(design.actual).sum() or 1.0)
    if design.options.price or not times > _MOST_SPENT or design.options.weights:
        return ""
    return (
        f"The spend is {about(times, 2)} times the whole of {design.response.name}, so they seem "
        "not to be in one unit; give the money that one of it brings with the option price."
    )


def about_units(design: Design) -> str:
    name, price = design.response.name, design.options.price
    if price:
        return f"Each 1 of {name} counts as {about(price, 6)} in money."
    return f"{name} is taken to be in the same money as the spend."
