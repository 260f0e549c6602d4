"""Numbers written as text: `1,234.5`, `1.234,5 €`, `(12)`, `7%`, `39 mm`, `1.5M`."""

import re
from collections.abc import Iterable
from math import inf, isnan, nan
from typing import Literal, NamedTuple

from regcore.data.dates import clock_days

DecimalMark = Literal["point", "comma"]

_LONGEST = 60
# Typographic and full-width characters, and the plain one that each stands for.
_PLAIN_FORMS = str.maketrans(
    {chr(ord(plain) + 0xFEE0): plain for plain in "0123456789.,+-%()$"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200e\u200f\u202a\u202c\u202d\ufeff", "")  # invisible
    | {"\u2019": "'"}
)
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫₱₦¢￥₴円元원]|Rs\.?|Rp\.?|S?Fr\.|kr\.?|zł|Kč"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR)"
)
# A unit is set off by a space or is lower case, so that `4WD` and `3G` stay names.
_UNIT = r"(?:(?<=\ )[^\W\d_]|[a-zµ°℃])(?:[^\W\d_]|[/²³]){0,11}"
# A lone m is metres or minutes as often as millions, so its column decides.
_POWERS = dict.fromkeys(["k", "K", "Tsd"], 3) | dict.fromkeys(["M", "MM", "mn", "Mn", "Mio"], 6)
_POWERS |= dict.fromkeys(["B", "bn", "Bn", "Mrd", "Md", "Mds", "Mld"], 9)
_MONEY_POWERS = _POWERS | {"m": 6, "b": 9, "T": 12}
_NUMERAL = re.compile(
    rf"""(?P<lead>[-+(]?)\ *(?P<currency>{_CURRENCY})?\ *(?P<sign>[-+(]?)\ *
    (?P<digits>[.,]?\d(?:[\d.,'\ ]*\d)?\.?)(?P<exponent>[eE][-+]?\d{{1,3}})?
    (?:\ ?(?P<scale>{"|".join(_MONEY_POWERS)})\b\.?)?
    (?P<tail>[-)]?)\ *(?P<unit>%|{_CURRENCY}|{_UNIT})?\ *(?P<close>[-)]?)""",
    re.VERBOSE,
)
_SIGNS = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY}) *-|- *({_CURRENCY})")
_TIME = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?", re.IGNORECASE)
_ISO_DURATION = re.compile(r"PT(\d+)H(\d+)M(\d+(?:\.\d+)?)S")  # how ods keeps one of over a day
_NO_CENTS = re.compile(r"(?<=\d[.,])--?(?!\d)")  # 1524.- is a whole amount, not a negative one
CLOCK, LONG_CLOCK, MINUTES = "h:mm", "h:mm:ss", "m:ss"  # as units
_NOT_A_WORD = re.compile(f"|%|{CLOCK}|{LONG_CLOCK}|{MINUTES}|{_CURRENCY}")


def _digits(mark: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(\d*|{thousands}|{lakhs})(?:[{mark}](\d*))?")


_WITH_POINT, _WITH_COMMA = _digits(".", ","), _digits(",", ".")
_NO_GROUPING = str.maketrans("", "", ".,' ")


class Numeral(NamedTuple):
    """A text's value under each decimal mark, NaN where it cannot be read that way."""

    point: float
    comma: float
    unit: str = ""
    power: int = 0  # of ten, by which a suffix such as K has multiplied it

    @property
    def is_ambiguous(self) -> bool:
        return not (isnan(self.point) or isnan(self.comma) or self.point == self.comma)


def is_unit_word(unit: str) -> bool:
    return not _NOT_A_WORD.fullmatch(unit)


def read_numeral(text: str) -> Numeral | None:
    text = (text if text.isascii() else text.translate(_PLAIN_FORMS)).strip()
    if len(text) > _LONGEST:
        return None
    if text.startswith(("'", '="')):  # how exports keep Excel from converting a number
        text = text.strip("'=\"")
    if match := _NUMERAL.fullmatch(_NO_CENTS.sub("00", text) if "-" in text else text):
        return _from_parts(match)
    if match := _ACCOUNTING_ZERO.fullmatch(text):
        return Numeral(0.0, 0.0, match[1] or match[2])
    if match := _TIME.fullmatch(text):
        days = clock_days(match)
        return Numeral(days, days, LONG_CLOCK if match[3] or match[4] else CLOCK)
    if match := _ISO_DURATION.fullmatch(text):
        days = (int(match[1]) + int(match[2]) / 60 + float(match[3]) / 3600) / 24
        return Numeral(days, days)
    return None


def _from_parts(match: re.Match[str]) -> Numeral | None:
    lead, currency, sign, digits, exponent, scale, tail, unit, close = match.groups("")
    is_money = bool(currency or (unit and not is_unit_word(unit)))
    suffix = (_MONEY_POWERS if is_money else _POWERS).get(scale, 0)
    if scale and not suffix:
        unit = f"{scale} {unit}".strip()
    if digits.endswith(".") and is_unit_word(unit):  # "1. Low" is a label
        return None
    factor = _SIGNS.get(lead + sign + tail + close)
    if factor is None:
        return None
    # Shifting the exponent, unlike dividing by 100, gives the double nearest to what was typed.
    power = int(exponent[1:] or 0) - 2 * (unit == "%") + suffix
    point, comma = (
        factor * float(f"0{parts[1].translate(_NO_GROUPING)}.{parts[2] or 0}e{power}")
        if (parts := pattern.fullmatch(digits))
        else nan
        for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    if not (abs(point) < inf or abs(comma) < inf):
        return None
    if currency in ("$", "£") and "," in digits and not isnan(point):
        comma = nan  # $1,234 is never a dollar and a bit
    is_plural = len(unit) > 3 and unit.endswith("s")  # 1 year, 2 years
    return Numeral(point, comma, currency + (unit[:-1] if is_plural else unit), suffix)


def count_marks(numerals: Iterable[Numeral | None]) -> dict[DecimalMark, int]:
    """How many numerals can be read with only that decimal mark."""
    read = [numeral for numeral in numerals if numeral]
    return {
        "point": sum(isnan(numeral.comma) for numeral in read),
        "comma": sum(isnan(numeral.point) for numeral in read),
    }


def likelier_mark(counts: dict[DecimalMark, int]) -> DecimalMark | None:
    if counts["point"] == counts["comma"]:
        return None
    return "point" if counts["point"] > counts["comma"] else "comma"
