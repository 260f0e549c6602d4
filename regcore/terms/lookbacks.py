"""Functions that need the timeline. An earlier value reaches them as one more input."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regcore.data.dataset import Kind
from regcore.errors import ModelError
from regcore.terms.function import Function, Menu, Rule, Shape, Use, always, no_history


def _periods(settings: tuple[str, ...]) -> int:
    text = "".join(settings) or "1"
    if not (text.isdecimal() and len(text) <= 6 and int(text)):
        raise ModelError(
            f'"{text}" is not a number of periods to look back; give a whole number from 1, as in '
            f"{LAG.example}."
        )
    return int(text)


def _lag(use: Use) -> Rule:
    return replace(use.arguments[0].rule, evaluate=lambda values: values, formula="{0}")


def _lookback(
    key: str, menu: str, learn: Callable[[Use], Rule], *kinds: Kind, reads_now: bool
) -> Function:
    return Function(
        key=key,
        example=f"{key}(Sales, 12)",
        takes=(Kind.NUMBER, *kinds),
        most_settings=1,
        history=lambda settings: (0, _periods(settings)) if reads_now else (_periods(settings),),
        label="",
        menu=Menu(menu, (Kind.NUMBER,), replaces=False),
        undo=None,
        learn=learn,
    )


LAG = _lookback(
    "lag", "Add its value a period earlier", _lag, Kind.FLAG, Kind.TEXT, Kind.DATE, reads_now=False
)
CHANGE = _lookback(
    "change",
    "Add its change on the period before",
    always(Rule(np.subtract, "{0}-{1}", Shape.STRAIGHT)),
    Kind.FLAG,
    reads_now=True,
)
GROWTH = _lookback(
    "growth",
    "Add its growth on the period before",
    always(Rule(lambda now, before: (now - before) / before, "({0}-{1})/{1}", Shape.CURVE)),
    reads_now=True,
)
COUNTER = Function(
    key="trend",
    example="trend()",
    takes=(),
    most_settings=0,
    history=no_history,
    label="",
    menu=Menu("Add a trend over the periods", (Kind.NUMBER,), replaces=False),
    undo=None,
    learn=always(Rule(lambda periods: periods, "{0}", Shape.STRAIGHT, unit="period")),
)
