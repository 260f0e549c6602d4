"""The order of the rows in time, where the columns give one."""

from collections.abc import Iterator

import numpy as np

from regcore.arrays import Floats, Ints
from regcore.data.columns import as_months
from regcore.data.dataset import Column, Kind
from regcore.data.dates import MONTHS
from regcore.design.build import Design
from regcore.wording import listing

_COUNTERS = ("year", "quarter", "month", "week", "day", "period", "time", "t")  # largest first


def time_order(design: Design) -> tuple[str, Ints] | None:
    """The columns that tell the time, and the used rows in their order.

    Where times repeat, as with several regions a month, each group's series follows the last.
    """
    for name, times in _timelines(design):
        order = np.argsort(times)
        distinct = np.count_nonzero(np.diff(times[order])) + 1
        if distinct == len(times):
            return name, order
        for group in design.known_columns:
            fits = len(times) / distinct <= len(group.levels) <= len(times) / 4
            if fits and (codes := _complete(design, group)) is not None:
                order = np.lexsort((times, codes))
                if ((np.diff(times[order]) != 0) | (np.diff(codes[order]) != 0)).all():
                    return name, order
    return None


def _timelines(design: Design) -> Iterator[tuple[str, Floats]]:
    """Each column of dates; then counters such as Year and Month, taken together."""
    counters = {}
    for column in design.known_columns:
        is_time = column.kind is Kind.DATE or column.name.lower() in _COUNTERS
        if not is_time or column.name == design.outcome.factor.column:
            continue
        if (values := _complete(design, column)) is None:
            continue
        if column.kind is Kind.DATE:
            yield f'"{column.name}"', values
        elif column.kind is not Kind.TEXT:
            counters[column.name] = values
        elif (months := as_months(column)).levels == MONTHS:
            counters[column.name] = months.values[design.used]
    if names := sorted(counters, key=lambda name: _COUNTERS.index(name.lower())):
        ranks = np.zeros(design.matrix.rows)
        for name in names:
            distinct, rank = np.unique(counters[name], return_inverse=True)
            ranks = ranks * len(distinct) + rank
        yield listing([f'"{name}"' for name in names]), ranks


def _complete(design: Design, column: Column) -> Floats | None:
    values = column.values[design.used]
    return None if column.refusal or np.isnan(values).any() else values
