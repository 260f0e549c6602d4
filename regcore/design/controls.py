"""Columns that cannot be controls for spending, as they follow from it or from the outcome."""

import re

import numpy as np

from regcore.arrays import Floats
from regcore.data.dataset import Column, Dataset, Kind
from regcore.design.spec import ModelSpec
from regcore.design.timeline import group_codes

IS_BOUGHT = re.compile(r"impression|click|\b(imps?|[gt]rps?|reach|views)\b", re.I)
_ADDS_UP = re.compile(r"adstock|\b(total|all) (\w+ )?(spend|cost|budget)|^total$", re.I)
_IS_SOLD = re.compile(
    r"\b(units|qty|quantity|orders|transactions|revenue|sales|profit|cogs)\b", re.I
)
_IS_ON_THE_WAY = re.compile(
    r"\b(sessions|visit\w*|traffic|footfall|leads|customers|conversions)\b", re.I
)
_IS_OTHERS = re.compile(r"competit|rival|market\b|category|industry|organic|price|last year", re.I)
_FEWEST_VALUES = 10  # below which a column is a switch, such as a promotion


def words_of(column: Column) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", column.name)


def is_a_result(column: Column, spec: ModelSpec, dataset: Dataset, *, is_named: bool) -> bool:
    """By its header and its values; or, unless the user chose it, by telling values alone."""
    words, values = words_of(column), column.values[~np.isnan(column.values)]
    is_amount = column.kind is Kind.NUMBER and len(np.unique(values)) >= _FEWEST_VALUES
    if not is_amount or _IS_OTHERS.search(words):
        return False
    spend, outcomes, series = (
        [*map(dataset.column, some)]
        for some in (spec.options.spend, spec.outcome_columns, spec.options.series)
    )
    codes = group_codes(series, len(dataset))
    if IS_BOUGHT.search(words) or _ADDS_UP.search(words):
        return _explained(column, spend, codes) > 0.5
    if _IS_SOLD.search(words) or (_IS_ON_THE_WAY.search(words) and not is_named):
        return _explained(column, spend + outcomes, codes) > 0.5
    is_made = _explained(column, spend + outcomes, codes) > 0.999
    return not is_named and (is_made or any(_is_proportional(column, each) for each in spend))


def _is_proportional(column: Column, spend: Column) -> bool:
    """As what is bought is to its cost: rising with it, and from 0."""
    pairs = np.array([spend.values, column.values])
    x, y = pairs[:, ~np.isnan(pairs).any(axis=0)]
    return bool(x.any()) and np.mean((y - x * (x @ y) / (x @ x)) ** 2) < 0.2 * y.var()


def _explained(column: Column, others: list[Column], codes: Floats) -> float:
    """R², within each series."""
    values = np.array([codes, *(each.values for each in (*others, column))])
    codes, *columns = values[:, ~np.isnan(values).any(axis=0)]
    if len(codes) < 4 * len(columns):
        return 0.0
    series = np.unique(codes, return_inverse=True)[1]
    means = (np.bincount(series, each) / np.bincount(series) for each in columns)
    values = np.array([each - mean[series] for each, mean in zip(columns, means, strict=True)])
    values /= np.abs(columns).max(axis=1, keepdims=True, initial=1e-300)
    x, y = values[:-1].T, values[-1]
    return float(y @ x @ np.linalg.lstsq(x, y)[0] / max(y @ y, 1e-20))
