"""What Regcore writes out when it chooses for the user: the event, and each baseline.

A model that names neither gets the later value and the first level, as in R.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cache

import numpy as np

from regcore.arrays import Floats, distinct, places_among
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.spec import ModelSpec
from regcore.terms.categories import CATEGORY, baseline_of, is_whole_category
from regcore.terms.factors import Factor


def with_choices(spec: ModelSpec, dataset: Dataset) -> ModelSpec:
    return with_baselines(with_rarer_event(spec, dataset), dataset, spec.drivers)


def with_rarer_event(spec: ModelSpec, dataset: Dataset) -> ModelSpec:
    outcome = spec.outcome and not spec.outcome.function and dataset.find(spec.outcome.header)
    if not (outcome and spec.options.applies("event")) or spec.options.event:
        return spec
    codes, totals = _totals(outcome, _sizes(spec, dataset))
    if len(codes) != 2:
        return spec
    event = outcome.label(codes[0] if totals[0] < totals[1] else codes[1])
    return replace(spec, options=replace(spec.options, event=event))


def with_baselines(spec: ModelSpec, dataset: Dataset, names: Collection[str]) -> ModelSpec:
    """The commonest level of each of these columns, unless it has a baseline already."""
    # Some of the rows may lack the level that is commonest in all of them.
    if spec.options.where or spec.options.has_groups:
        return spec
    sizes = cache(lambda: _sizes(spec, dataset))

    def chosen(factor: Factor) -> Factor:
        column = dataset.find(factor.header) if factor.header in names else None
        if not (column and is_whole_category(factor, column.kind is Kind.TEXT)) or baseline_of(
            factor
        ):
            return factor
        codes, totals = _totals(column, sizes())
        if not (len(codes) and totals.argmax()):
            return factor
        return Factor.of(column.name, CATEGORY, column.label(codes[totals.argmax()]))

    return spec.with_factors(chosen)


def _sizes(spec: ModelSpec, dataset: Dataset) -> Floats:
    """How much each row counts; 0 if it cannot be used."""
    sizes = 1.0 - np.isin(dataset.row_numbers, spec.options.exclude)
    for column in filter(None, map(dataset.find, spec.columns)):
        if column.name in (spec.options.weights, spec.options.exposure):
            sizes *= column.values
        if column.missing and column.name not in spec.kept_blank:
            sizes[np.isnan(column.values)] = 0.0
    return sizes


def _totals(column: Column, sizes: Floats) -> tuple[Floats, Floats]:
    rows = ~np.isnan(column.values) & (sizes > 0)
    if not len(codes := distinct(column.values[rows])):
        return codes, codes
    return codes, np.bincount(places_among(column.values[rows], codes), sizes[rows])
