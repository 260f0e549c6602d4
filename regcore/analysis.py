"""One fitted model, or one for each group of rows, and every result, each computed on first use."""

import os
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from regcore.data.dataset import Column, Dataset
from regcore.data.frames import Frame, read_frame
from regcore.data.options import ReadOptions
from regcore.design.ahead import future_cases
from regcore.design.build import build_design
from regcore.design.cases import Cases, judged
from regcore.design.design import Design
from regcore.design.groups import groups_of
from regcore.design.new_cases import cases_from, expected_columns, held_out_cases
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError, SourceError, suggest
from regcore.findings import Finding
from regcore.results.catalogue import CASE_TABLES, TABLE_KEYS, TABLES
from regcore.results.findings import all_findings
from regcore.results.grouped import grouped_cases_table, grouped_findings, grouped_table
from regcore.results.table import Table
from regcore.stats.group_fits import GroupFits
from regcore.stats.model import Model, fit_model
from regcore.validation.errors import has_outcomes

type Data = "str | os.PathLike[str] | Frame | Dataset"


class Analysis:
    def __init__(self, dataset: Dataset, spec: ModelSpec) -> None:
        design = build_design(dataset, spec)
        fitted = GroupFits(groups_of(design)) if design.options.has_groups else fit_model(design)
        self._begin(dataset, design, fitted, None)

    def _begin(
        self, dataset: Dataset, design: Design, fitted: Model | GroupFits, whole: Analysis | None
    ) -> None:
        self.dataset, self.design, self._fitted, self._whole = dataset, design, fitted, whole
        self._tables: dict[str, Table] = {}

    @property
    def spec(self) -> ModelSpec:
        """The model that was fitted, with nothing left open."""
        return self.design.spec

    @property
    def model(self) -> Model:
        if isinstance(self._fitted, GroupFits):
            raise ModelError(
                "With by or window there is a fit for each group, and this needs just one; "
                "choose its rows with the option where."
            )
        return self._fitted

    @property
    def fits(self) -> GroupFits | None:
        """With `by` or `window`, which leave no one model."""
        return self._fitted if isinstance(self._fitted, GroupFits) else None

    def part(self, group: int) -> Analysis:
        """One group's fit by itself."""
        assert self.fits
        model, part = self.fits.model(group), object.__new__(Analysis)
        part._begin(self.dataset, model.design, model, self)
        return part

    @property
    def whole(self) -> Analysis:
        return self._whole or self

    def own(self, cases: Cases) -> Cases:
        """Those of the whole's cases that belong to this part's group."""
        if self._whole is None:
            return cases
        is_own = np.ones(len(cases), bool)
        for name in self.spec.options.by:
            is_own &= cases.columns[name].values == self.design.inputs[name][0]
        return judged(self.design, cases.take(np.flatnonzero(is_own)))

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The most serious first. With groups, those about the whole table."""
        return grouped_findings(self.fits) if self.fits else self.model.once(all_findings)

    def why_not(self, key: str) -> str:
        """Empty if the table applies to this model."""
        return TABLES[key].why_not(self.design) if key in TABLES else ""

    def table(
        self, key: str, new: Data | Cases | None = None, *, sheet: str | None = None
    ) -> Table:
        """The tables that are about other rows cover the `new` ones, or else the data's own."""
        key = key.strip().lower()
        if key not in TABLE_KEYS:
            raise ModelError(f'There is no table "{key}"; {suggest(key, TABLE_KEYS)}')
        if why_not := self.why_not(key):
            raise ModelError(why_not)
        if new is not None and key in CASE_TABLES:
            return self._of_cases(key, self.cases(new, sheet=sheet))
        if key not in self._tables:
            self._tables[key] = self._own_table(key)
        return self._tables[key]

    def answer_tables(self) -> list[Table]:
        """Those that answer the question that the method and the options ask."""
        return [self.table(key) for key, each in TABLES.items() if each.is_answer(self.design)]

    def _own_table(self, key: str) -> Table:
        if key not in CASE_TABLES:
            make = TABLES[key].make
            return grouped_table(self.fits, make) if self.fits else self.model.once(make)
        if CASE_TABLES[key].needs_outcomes:
            return self._of_cases(key, self._held_out)
        return self._of_cases(key, future_cases(self.design))

    def _of_cases(self, key: str, cases: Cases) -> Table:
        make = CASE_TABLES[key].make
        return grouped_cases_table(self.fits, make, cases) if self.fits else make(self.model, cases)

    def predict(self, new: Data | Cases, *, sheet: str | None = None) -> Table:
        """The forecast table for new rows, whose columns are matched by header."""
        return self.table("forecast", self.cases(new, sheet=sheet))

    def predict_total(self, new: Data | Cases, *, sheet: str | None = None) -> Table:
        return self.table("forecast_total", self.cases(new, sheet=sheet))

    def accuracy(self, new: Data | Cases | None = None) -> Table | None:
        """On the new rows that hold their outcome, or else those that `where` kept back; if any."""
        for cases in (None if new is None else self.cases(new), self._held_out):
            if cases is not None and has_outcomes(self.design, cases):
                return self.table("accuracy", cases)
        return None

    @cached_property
    def _held_out(self) -> Cases:
        return held_out_cases(self.design, self.dataset)

    def cases(self, new: Data | Cases, *, sheet: str | None = None) -> Cases:
        if isinstance(new, Cases):
            return new
        like = self.driver_columns
        wanted = [column.name for column in like]
        dataset = load(new, self.case_options, sheet=sheet, wanted=wanted, like=like)
        return cases_from(self.design, dataset)

    @property
    def driver_columns(self) -> list[Column]:
        """Those that new rows bring, in the order that rows without headers must follow."""
        return expected_columns(self.design)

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
