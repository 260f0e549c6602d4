"""One fitted model, and every result of it, each computed on first use."""

import os
from collections.abc import Collection, Sequence
from typing import TypeAlias

from regcore.data.dataset import Column, Dataset
from regcore.data.frames import Frame, read_frame
from regcore.data.options import ReadOptions
from regcore.design.build import Design, build_design
from regcore.design.cases import Cases, cases_from, future_cases
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError, SourceError, suggest
from regcore.findings import Finding
from regcore.results.catalogue import FORECAST_TABLES, TABLE_KEYS, TABLES
from regcore.results.findings import all_findings
from regcore.results.table import Table
from regcore.stats.model import Model, fit_model

Data: TypeAlias = "str | os.PathLike[str] | Frame | Dataset"


class Analysis:
    def __init__(self, dataset: Dataset, spec: ModelSpec) -> None:
        self.dataset = dataset
        self.design: Design = build_design(dataset, spec)
        self.model: Model = fit_model(self.design)
        self._tables: dict[str, Table] = {}

    @property
    def spec(self) -> ModelSpec:
        """The model that was fitted, with nothing left open."""
        return self.design.spec

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The most serious first."""
        return self.model.once(all_findings)

    def table(self, key: str) -> Table:
        """The forecast tables cover the data's own rows that have no outcome yet."""
        key = key.strip().lower()
        if key not in self._tables:
            if key in FORECAST_TABLES:
                self._tables[key] = FORECAST_TABLES[key](self.model, future_cases(self.design))
            elif key in TABLES:
                self._tables[key] = TABLES[key](self.model)
            else:
                raise ModelError(f'There is no table "{key}"; {suggest(key, TABLE_KEYS)}')
        return self._tables[key]

    def predict(self, new: "Data | Cases", *, sheet: str | None = None) -> Table:
        """The forecast table for new rows, whose columns are matched by header."""
        return FORECAST_TABLES["forecast"](self.model, self.cases(new, sheet=sheet))

    def predict_total(self, new: "Data | Cases", *, sheet: str | None = None) -> Table:
        return FORECAST_TABLES["forecast_total"](self.model, self.cases(new, sheet=sheet))

    def cases(self, new: "Data | Cases", *, sheet: str | None = None) -> Cases:
        if isinstance(new, Cases):
            return new
        options, wanted = self.case_options, self.spec.drivers
        dataset = load(new, options, sheet=sheet, wanted=wanted, like=self.driver_columns)
        return cases_from(self.design, dataset)

    @property
    def driver_columns(self) -> list[Column]:
        """In the data's order, which new data without headers must follow."""
        columns = (self.design.columns[name] for name in self.spec.drivers)
        return sorted(columns, key=lambda column: column.number)

    @property
    def case_options(self) -> ReadOptions:
        """Those reading options that hold for new data too."""
        options = self.spec.options
        return ReadOptions(
            decimal=options.decimal,
            dates=options.dates,
            encoding=options.encoding,
            hidden=options.hidden,
        )


def fit(
    source: Data,
    model: str = "",
    options: str = "",
    *,
    sheet: str | None = None,
    cells: str | None = None,
    **keywords: object,
) -> Analysis:
    """Fit a model to a file, a DataFrame or a dict of columns.

    Options may be text, such as `"method=ridge; penalty=10"`, or keywords. `cells` is an address
    or the name of an Excel Table.
    """
    _require_text(model=model, options=options)
    spec = ModelSpec.parse(model, options, **keywords)
    dataset = load(source, spec.options.reading, sheet=sheet, cells=cells, wanted=spec.columns)
    return Analysis(dataset, spec)


def load(
    source: Data,
    options: ReadOptions,
    *,
    sheet: str | None = None,
    cells: str | None = None,
    wanted: Collection[str] = (),
    like: Sequence[Column] = (),
) -> Dataset:
    _require_text(sheet="" if sheet is None else sheet, cells="" if cells is None else cells)
    if isinstance(source, str | os.PathLike):
        # Worksheet functions never read files, and start sooner without the readers.
        from regcore.data.reading import read_source
        from regcore.data.sources import open_source

        file = open_source(source)
        return read_source(file, options, sheet=sheet, cells=cells, wanted=wanted, like=like)
    if sheet or cells:
        raise SourceError("Only a file has sheets and ranges; leave out sheet and cells.")
    if isinstance(source, Dataset):
        return source
    if not hasattr(source, "keys") or getattr(source, "ndim", 2) != 2:
        raise SourceError(
            f"A {type(source).__name__} cannot be read; give a file's path, a DataFrame or a dict "
            "of columns."
        )
    return read_frame(source, options, like)


def _require_text(**arguments: object) -> None:
    examples = {
        "model": "Sales = TV",
        "options": "method=ridge",
        "sheet": "Data",
        "cells": "A1:F99",
    }
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise ModelError(f'{name} must be text, such as "{examples[name]}", not {value!r:.40}.')
