"""A dataset's columns as expressions read them, and the rows that the option `where` selects."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regcore.arrays import Bools
from regcore.data.audit import MEANS_ZERO, require_readable
from regcore.data.columns import as_dates, as_months
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.options import Options
from regcore.errors import FitError, ModelError
from regcore.terms.arithmetic import parse_condition
from regcore.terms.expression import Expression, calls_in, inputs_of, renamed
from regcore.terms.variables import Binder


def with_zeros(column: Column, options: Options) -> Column:
    """The column with its blanks as 0, if the options ask for that."""
    if column.name not in options.zero:
        return column
    values = column.values.copy()
    for problem in column.problems:
        if problem.trouble in MEANS_ZERO:
            values[problem.positions] = 0.0
    kind = Kind.NUMBER if column.kind is Kind.EMPTY else column.kind
    return replace(column, kind=kind, values=values)


def read_columns(
    dataset: Dataset, names: Iterable[str], expressions: Iterable[Expression], options: Options
) -> dict[str, Column]:
    """Digits and months' names count as dates, in a column that a function of dates is given."""
    dated = {
        each.header
        for expression in expressions
        for call in calls_in(expression)
        if call.function.takes and Kind.NUMBER not in call.function.takes
        for each in inputs_of(call)
    }
    columns = {}
    for name in names:
        column = with_zeros(dataset.column(name), options)
        require_readable(dataset, column)
        if column.missing == len(dataset):
            raise FitError(f'"{name}" has no values; fill it in, or leave it out of the model.')
        columns[name] = as_months(as_dates(column)) if name in dated else column
    return columns


def selected_rows(dataset: Dataset, options: Options) -> Bools:
    """A row for which the condition is unknown, because of a blank, is not one of them."""
    if not options.where:
        return np.ones(len(dataset), bool)
    condition = renamed(parse_condition(options.where, dataset), lambda n: dataset.column(n).name)
    inputs = list(inputs_of(condition))
    if not inputs or any(each.needs_time for each in inputs):
        raise ModelError(
            "The option where must test a row's own columns, as in where=Year >= 2025; it cannot "
            "look at other periods."
        )
    columns = read_columns(dataset, [each.header for each in inputs], [condition], options)
    values = {name: column.values for name, column in columns.items()}
    variable = Binder(columns, values).bind(condition)
    if variable.rule.kind is not Kind.FLAG:
        raise ModelError(
            f"where={options.where} is not a condition; write one such as Region = North."
        )
    if not (selected := variable.evaluate(values) > 0).any():
        raise FitError(f"No row has {options.where}; change the option where.")
    return selected
