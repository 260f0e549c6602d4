"""Logarithms and the square root, of a driver or of the outcome."""

import numpy as np

from regcore.data.dataset import Kind
from regcore.families import links
from regcore.families.transforms import Logarithm, Root, Transform
from regcore.terms.function import Function, Menu, Rule, Shape, always, no_history


def _transform(key: str, rule: Rule, undo: Transform, menu: str) -> Function:
    return Function(
        key=key,
        example=f"{key}(Price)",
        takes=(Kind.NUMBER,),
        most_settings=0,
        history=no_history,
        label="",
        menu=Menu(menu, (Kind.NUMBER,), replaces=True) if menu else None,
        undo=undo,
        learn=always(rule),
    )


LN = _transform(
    "ln", Rule(np.log, "LN({0})", Shape.LOGARITHM), Logarithm(links.LOG), "Use its logarithm (ln)"
)
LOG10 = _transform(
    "log10", Rule(np.log10, "LOG10({0})", Shape.LOGARITHM), Logarithm(links.LOG10), menu=""
)
SQRT = _transform(
    "sqrt", Rule(np.sqrt, "SQRT({0})", Shape.CURVE), Root(links.ROOT), "Use its square root"
)
