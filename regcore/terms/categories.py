"""Categories that are made on request: from each value of a column, or from bands of values."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from regcore.arrays import Floats
from regcore.data.dataset import Kind
from regcore.errors import ModelError
from regcore.steps import multiple_of, step_near
from regcore.terms.expression import NUMBER, Call, Name
from regcore.terms.factors import Factor
from regcore.terms.function import Function, Menu, Rule, Shape, Use, no_history
from regcore.terms.operators import constant
from regcore.wording import as_typed, name_key


def _category(use: Use) -> Rule:
    return replace(
        use.arguments[0].rule,
        evaluate=lambda values: values,
        formula="{0}",
        shape=Shape.CATEGORIES,
        baseline="".join(use.settings),
        is_listed=True,
        columns={},
    )


def _bands(use: Use) -> Rule:
    edges = [
        float(constant(t).evaluate()) for t in use.settings if NUMBER.fullmatch(t.removesuffix("%"))
    ]
    if len(edges) < len(use.settings) or any(low >= high for low, high in pairwise(edges)):
        raise ModelError(
            f"{use.text} needs its limits as rising numbers with no thousands separators, as in "
            f"{BANDS.example}."
        )
    edges = edges or _round_quartiles(use.arguments[0].values())
    texts = list(map(as_typed, edges))
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    names = [f"under {texts[0]}", *between, f"{texts[-1]} and over"]
    return Rule(
        lambda values: np.searchsorted(edges, values, side="right") + 0 * values,
        "0" + "".join(f"+({{0}}>={text})" for text in texts),
        Shape.CATEGORIES,
        Kind.TEXT,
        lambda code: names[int(code)],
        range(len(names)),
    )


def _round_quartiles(values: Floats) -> list[float]:
    """Each is rounded by a step that suits its own neighbours, so that skewed amounts part too."""
    marks = np.unique(np.quantile(values, [0, 0.25, 0.5, 0.75, 1], method="nearest"))
    if len(marks) < 3:  # most rows share one value, which gets a band to itself
        distinct = np.unique(values)
        at = int(np.searchsorted(distinct, np.median(values)))
        return [float(distinct[min(at + 1, len(distinct) - 1)])]
    steps = map(step_near, (np.minimum(np.diff(marks)[:-1], np.diff(marks)[1:]) / 2).tolist())
    rounded = (multiple_of(s, round(mark / s)) for mark, s in zip(marks[1:-1], steps, strict=True))
    edges = (round(edge) if not (values % 1).any() else edge for edge in rounded)
    return sorted(set(edges))


CATEGORY = Function(
    key="category",
    example="category(Region, North)",
    takes=(Kind.NUMBER, Kind.FLAG, Kind.TEXT, Kind.DATE),
    most_settings=1,
    history=no_history,
    label="{}",
    menu=Menu("Treat as categories", (Kind.NUMBER,), replaces=True),
    undo=None,
    learn=_category,
)
BANDS = Function(
    key="bands",
    example="bands(Age, 25, 40)",
    takes=(Kind.NUMBER,),
    most_settings=100,
    history=no_history,
    label="bands({})",
    menu=Menu("Split into bands", (Kind.NUMBER,), replaces=True),
    undo=None,
    learn=_bands,
)


def with_one_identity(
    factors: Iterable[Factor], is_text: Callable[[str], bool]
) -> Callable[[Factor], Factor]:
    """Writes a column's categories alike in all its terms, so that their coefficients agree."""
    baselines: dict[str, str] = {}
    for factor in filter(baseline_of, factors):
        baseline = baseline_of(factor)
        if name_key(baselines.setdefault(factor.header, baseline)) != name_key(baseline):
            raise ModelError(f'"{factor.header}" is given two baselines; keep one of them.')

    def rewritten(factor: Factor) -> Factor:
        header = factor.header
        if not (header and is_whole_category(factor, is_text(header))):
            return factor
        if header in baselines:
            return replace(Factor.of(header, CATEGORY, baselines[header]), power=factor.power)
        return Factor(Name(header), factor.power) if is_text(header) else factor

    return rewritten


def is_whole_category(factor: Factor, is_text: bool) -> bool:
    """Whether each value of the factor's column is a level, which could be named as baseline."""
    return factor.function is CATEGORY or (is_text and factor.function is None)


def baseline_of(factor: Factor) -> str:
    call = factor.expression
    if isinstance(call, Call) and call.function is CATEGORY and factor.header:
        return "".join(call.settings)
    return ""
