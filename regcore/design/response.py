"""Turns the outcome into the numbers that are fitted, and predictions back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from regcore.arrays import Floats, distinct, is_switch
from regcore.data.columns.as_categories import NO, YES, level_key
from regcore.data.dataset import Column, Kind
from regcore.design.options import Options
from regcore.errors import FitError, ModelError, suggest
from regcore.families.family import Family
from regcore.families.links import Link
from regcore.families.transforms import Transform
from regcore.terms.expression import Call, Name
from regcore.terms.factors import Factor
from regcore.terms.variables import Binder, Variable
from regcore.wording import listing

_MOST_VALUES = 20  # of an outcome that has an event


def is_yes_no(column: Column) -> bool:
    if column.kind is not Kind.TEXT:
        return column.kind is Kind.FLAG
    keys = set(map(level_key, column.levels[:9]))
    return keys <= YES | NO and bool(keys & YES and keys & NO)


@dataclass(frozen=True)
class Response:
    name: str  # of what is predicted: Sales, for `ln(Sales)`
    label: str  # of what is fitted
    family: Family
    transform: Transform | None
    event: str = ""  # for an outcome with two values, the one that counts as 1
    codes: tuple[tuple[float, ...], ...] = ()  # the column's values that count as 0, and as 1
    exposure: str = ""
    is_rate: bool = False  # over an exposure, or over weights that a total counts it by

    @property
    def per(self) -> str:
        """Follows its name, for the prediction at an exposure of 1."""
        return self.exposure and f" for each 1 of {self.exposure}"

    @property
    def named_event(self) -> str:
        """Empty where the outcome's own name says it, as Default does for yes."""
        return "" if level_key(self.event) in ("1", "true", "yes", "y") else self.event

    @property
    def title(self) -> str:
        """`Sales`, or `Status "Bad"`."""
        return f'{self.name} "{self.named_event}"' if self.named_event else self.name

    @property
    def link(self) -> Link:
        """From the linear predictor to the outcome's own units."""
        return self.transform.link if self.transform else self.family.link

    def to_units(self, linear: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.link.inverse(linear)

    def actual(self, values: Floats) -> Floats:
        """The column's values in the units that are predicted."""
        if not self.codes:
            return values
        return np.select([np.isin(values, some) for some in self.codes], [0.0, 1.0], np.nan)


def outcome_variable(factor: Factor, columns: Mapping[str, Column]) -> Variable:
    """What is predicted."""
    expression = factor.expression
    if isinstance(expression, Call) and expression.function.undo:
        [expression] = expression.arguments
    if isinstance(expression, Name):
        return Variable.of(columns[expression.header])
    values = {name: column.values for name, column in columns.items()}
    variable = Binder(columns, values).bind(expression)
    has_column = any(each.header for each in factor.inputs)
    if variable.rule.shape.has_levels or variable.rule.unit or not has_column:
        raise ModelError(
            f"{factor} cannot be explained: the outcome must be a column of numbers, or be "
            "calculated from such columns."
        )
    return variable


def check_outcome(factor: Factor, column: Column, options: Options) -> Response:
    family = options.method_class.family
    function, name = factor.function, f'The outcome "{column.name}"'
    transform = function.undo if function else None
    if function and transform and (family.link.is_curved or column.kind is not Kind.NUMBER):
        raise ModelError(f"{name} cannot be put through {function.key} here; use it as it is.")
    if column.kind is Kind.DATE:
        raise ModelError(f"{name} holds dates; choose a column of numbers as the outcome.")
    if (
        column.kind is Kind.TEXT
        and not family.has_event
        and (options.method_class.drifts or not is_yes_no(column))
    ):
        other_way = ", or use method=logistic" if len(column.levels) == 2 else ""
        raise ModelError(
            f"{name} is text ({listing(column.levels, 3)}); choose a column of numbers{other_way}."
        )
    is_rate = bool(options.exposure or (options.weights and family.weights_add_up))
    return Response(
        column.name, factor.label, family, transform, exposure=options.exposure, is_rate=is_rate
    )


def with_event(response: Response, column: Column, values: Floats, asked: str) -> Response:
    """`values` are those of the rows that are used, and `asked` is the option event."""
    if values[0] == values[-1] and values.min() == values.max():
        raise FitError(
            f'The outcome "{column.name}" is {column.label(values[0])} in every usable row, so '
            "there is nothing to explain; choose another outcome or add rows."
        )
    if asked:
        return _with_asked_event(response, column, values, asked)
    if is_yes_no(column) and column.kind is Kind.TEXT:
        keys = list(map(level_key, column.levels))
        no, yes = (tuple(at for at, key in enumerate(keys) if key in some) for some in (NO, YES))
        return replace(response, event=column.levels[yes[0]], codes=(no, yes))
    if response.family.has_event:
        if len(codes := distinct(values).tolist()) > 2:
            raise ModelError(
                f'Logistic regression needs an outcome with two values, and "{column.name}" has '
                f"{listing([column.label(value) for value in codes[:50]], 4)}; choose a yes/no "
                "column, name the value that counts with the option event, or use another method."
            )
        return replace(response, event=column.label(codes[1]), codes=tuple(zip(codes)))
    is_binary = response.family.is_normal and not response.transform and is_switch(values)
    return replace(response, event=column.label(1.0)) if is_binary else response


def _with_asked_event(response: Response, column: Column, values: Floats, asked: str) -> Response:
    """Every other value counts as its not happening."""
    codes = distinct(values).tolist()
    if len(codes) > _MOST_VALUES:
        raise ModelError(
            f'"{column.name}" has {len(codes):,} different values, which is too many for an event; '
            f"make the outcome a condition, such as ({column.name} > 0)."
        )
    key = level_key(asked)
    alike = next((some for some in (YES, NO) if key in some and is_yes_no(column)), {key})
    labels = {code: column.label(code) for code in codes}
    if not (events := [code for code, label in labels.items() if level_key(label) in alike]):
        raise ModelError(
            f'No row that is used has "{asked}" in "{column.name}", so it cannot be the event; '
            f"{suggest(asked, labels.values())}"
        )
    others = tuple(code for code in codes if code not in events)
    return replace(response, event=labels[events[0]], codes=(others, tuple(events)))
