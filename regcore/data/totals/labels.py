"""The words that people put beside a total."""

import re
from collections.abc import Container
from enum import IntEnum


class Figure(IntEnum):
    NONE = 0
    HINT = 1  # "Total Fitness" or "All", which may well be a name
    SUM = 2
    AVERAGE = 3
    STATISTIC = 4


_WORDS = {
    Figure.SUM: (
        "total totals subtotal subtotals sum summe gesamt gesamtsumme gesamtergebnis insgesamt "
        "ergebnis zwischensumme somme suma soma somma summa totale totales totaux totaal subtotaal "
        "subtotale eindtotaal totalt delsumma yhteensä välisumma razem ogółem összesen jumlah "
        "carried brought übertrag ytd qtd mtd celkem toplam итог итого всего σύνολο "
        "合計 合计 小計 小计 総計 总计 總計 합계 소계"
    ),
    Figure.AVERAGE: (
        "average averages avg mean mittelwert durchschnitt moyenne promedio media média "
        "gemiddelde medel keskiarvo średnia среднее 平均 평균"
    ),
    Figure.STATISTIC: (
        "min minimum mínimo max maximum máximo median mediana count sd std stdev stddev dev "
        "deviation var variance mode range skew skewness kurtosis correlation slope intercept "
        "percentile quartile standardabweichung varianz cagr yoy change growth"
    ),
    Figure.HINT: "all overall n",
}
_FIGURE_BY_WORD = {word: figure for figure, words in _WORDS.items() for word in words.split()}
_QUALIFIER = re.compile(
    r"grand|sub|sous|general|général|geral|standard|st|lower|upper|forward|\d+(?:st|nd|rd|th)"
)
_INTRODUCES_A_GROUP = re.compile(r"\W*\w+(?::| - | (?:for|of|für|de|du|del|q\d|\d{4})\b)")
_GRAND_TOTAL = re.compile(
    r"grand total|gesamtergebnis|total g[eé]n?[eé]?ral|eindtotaal", re.IGNORECASE
)
_WORD = re.compile(r"\w+")


def is_grand_total(text: str) -> bool:
    """What a pivot table calls its last row, and no shop is called."""
    return bool(_GRAND_TOTAL.match(text))


def read_label(text: str, neighbours: Container[str]) -> Figure:
    """`neighbours` are the column's other texts: "Total North" is a label among Norths."""
    words = _WORD.findall(text.lower()) if len(text) < 80 else ["long"]
    if not words:  # such as the stars of a ledger's subtotals
        return Figure.HINT
    if _FIGURE_BY_WORD.keys().isdisjoint(words):
        return Figure.NONE
    figure = max(_FIGURE_BY_WORD.get(word, Figure.NONE) for word in words)
    if all(word in _FIGURE_BY_WORD or _QUALIFIER.fullmatch(word) for word in words):
        return figure
    if figure not in (Figure.SUM, Figure.AVERAGE):
        return Figure.NONE
    first, last = text.rsplit(maxsplit=1)[0], text.split(maxsplit=1)[-1]
    is_label = (
        _FIGURE_BY_WORD.get(words[-1]) is Figure.SUM
        or (first != last and (first in neighbours or last in neighbours))
        or (words[0] in _FIGURE_BY_WORD and _INTRODUCES_A_GROUP.match(text.lower()))
    )
    return figure if is_label else Figure.HINT
