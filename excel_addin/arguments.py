"""Reads the small arguments: text, header cells and options."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

from excel_addin.cells import Block
from regcore.data.dataset import tidy
from regcore.data.grid import CellError
from regcore.design.option_values import one_of, yes_or_no
from regcore.design.options import Options, options_from, split_options
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError
from regcore.terms.factors import Factor, Term
from regcore.terms.parser import parse_model

Pairs = list[tuple[str, object]]

_DISPLAY_READERS = {
    "labels": yes_or_no,
    "interval": one_of("none", "prediction", "mean"),
    "notes": yes_or_no,
}
_FOR_PREDICTIONS = ("interval", "notes")
_parse_model = lru_cache(maxsize=64)(parse_model)


@dataclass(frozen=True)
class Display:
    """The options that change how a result is laid out, and not the fit."""

    labels: bool = True
    interval: str = "none"
    notes: bool = False


def without_errors(block: Block, name: str) -> list[list[Any]]:
    rows = [list(row) for row in block.values()]
    for cell in chain.from_iterable(rows):
        if isinstance(cell, CellError):
            raise ModelError(f"The {name} argument holds {cell.value}; correct that cell first.")
    return rows


def one_value(block: Block, name: str) -> Any:
    if not block.is_single:
        raise ModelError(f"The {name} argument takes one value; check the order of the arguments.")
    return without_errors(block, name)[0][0]


def one_text(block: Block, name: str, example: str) -> str:
    if not isinstance(text := one_value(block, name), str) or not text.strip():
        raise ModelError(f'The {name} argument needs text in quotes, such as "{example}".')
    return text


def read_model(model: Block, data: Block, options: Options) -> ModelSpec:
    if model.is_blank:
        return ModelSpec(options=options)
    if model.is_single and not _is_header_cell(model, data):
        return ModelSpec(*_parse_model(one_text(model, "model", "Sales = TV + Radio")), options)
    if min(model.height, model.width) > 1:
        raise ModelError(
            "The model argument is a block of cells; give model text or one row of headers, or "
            "make the data argument the outcome's column alone."
        )
    without_errors(model, "model")
    grid = model.grid()
    cells = ((column, row) for column in range(model.width) for row in range(model.height))
    names = [name for cell in cells if (name := tidy(grid.text(*cell)))]
    return spec_from_headers(names, options) if names else ModelSpec(options=options)


def spec_from_headers(names: Iterable[str], options: Options) -> ModelSpec:
    outcome, *drivers = map(Factor.of, names)
    return ModelSpec(outcome, tuple(Term((driver,)) for driver in drivers) or None, options)


def _is_header_cell(cell: Block, data: Block) -> bool:
    """One of the data's own cells, or of its Table's, names a column whatever symbols it holds."""
    is_within = 0 <= cell.left - data.left < data.width and 0 <= cell.top - data.top < data.height
    is_within &= "=" not in str(cell.rows[0][0])  # model text, typed above whole columns
    return bool(cell.sheet) and cell.sheet == data.sheet and (is_within or cell.has_headers)


def read_options(options: Block, fixed: Pairs, *, predicts: bool) -> tuple[Options, Display]:
    """`fixed` are those that the function's name or another of its arguments gives."""
    for_fit, for_display = list(fixed), {}
    for name, value in _option_pairs(options):
        key = name.strip().lower()
        if key in _DISPLAY_READERS:
            if key in _FOR_PREDICTIONS and not predicts:
                raise ModelError(f"The option {key} is for the PREDICT functions only; remove it.")
            if key in for_display:
                raise ModelError(f"The option {key} is given twice; keep one.")
            for_display[key] = _display_value(key, value)
        elif key == "method" and (method := dict(fixed).get(key)):
            if str(value).strip().lower() != method:
                raise ModelError(
                    f"This function always fits {method}; remove the option method, or use the "
                    "LINREG function of the same name."
                )
        else:
            for_fit.append((name, value))
    return options_from(for_fit, others=_DISPLAY_READERS), Display(**for_display)


def _display_value(key: str, value: object) -> Any:
    text = "" if value is None else str(value).strip().removesuffix(".0")
    try:
        return _DISPLAY_READERS[key](text) if text else getattr(Display, key)
    except ValueError as expected:
        raise ModelError(f'The option {key} cannot be "{text}"; give {expected}.') from None


def _option_pairs(options: Block) -> Pairs:
    if options.is_blank:
        return []
    pairs: Pairs = []
    for first, *rest in without_errors(options, "options"):
        has_value = any(cell not in (None, "") for cell in rest)
        if first in (None, "") and not has_value:
            continue
        if not isinstance(first, str) or len(rest) > 1:
            raise ModelError(
                'The options argument needs text such as "intercept=no; level=90%", or two '
                "columns of keys and values."
            )
        pairs += [(first, rest[0])] if rest and "=" not in first else split_options(first)
        if has_value and "=" in first:
            pairs += split_options(str(rest[0]))
    return pairs
