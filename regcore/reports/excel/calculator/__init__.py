"""A sheet where a manager types drivers and gets a prediction, from plain formulas."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Literal

import numpy as np
from openpyxl import Workbook
from openpyxl.worksheet.datavalidation import DataValidation

from regcore.data.dataset import Kind
from regcore.design.cases import cases_from_inputs
from regcore.design.design import Design
from regcore.reports.excel import cells
from regcore.reports.excel.calculator.drivers import Drivers
from regcore.reports.excel.calculator.prediction import Prediction, write_prediction
from regcore.reports.excel.calculator.rating import write_rating
from regcore.reports.excel.calculator.steps import WORKINGS, Steps
from regcore.reports.excel.cells import Formula, Value, format_like, reference
from regcore.reports.excel.page import Entry, Page
from regcore.results.fields import level_text
from regcore.results.forecast import forecast_notes
from regcore.results.pricing import is_rated
from regcore.results.scale import scale_of
from regcore.stats.model import Model
from regcore.stats.pieces import pieces_of
from regcore.stats.runs import errors_drift
from regcore.stats.typical import typical_values
from regcore.terms.expression import Input
from regcore.wording import listing, rounded, text_width

_RESULTS_ROW, _ENTRIES_ROW = 4, 8


def write_calculators(book: Workbook, models: Mapping[str, Model]) -> None:
    """A sheet for each model, by the words that tell it from the others."""
    steps = Steps(book)
    for number, (group, model) in enumerate(models.items(), 1):
        _write_calculator(book, steps, f"Calculator {number}".removesuffix(" 1"), group, model)


def _write_calculator(book: Workbook, steps: Steps, sheet: str, group: str, model: Model) -> None:
    design, typical = model.design, typical_values(model.design)
    inputs = sorted(
        design.spec.inputs, key=lambda each: (design.columns[each.name].number, each.back)
    )
    longest = max(text_width(each.name) for each in inputs)
    page = Page(book, sheet, [min(max(longest + 3, 24), 40), 22, 38, 20])
    page.paragraph(f"{design.response.title} calculator{group and f' for {group}'}", cells.TITLE)
    page.paragraph(
        "Change the yellow cells; no add-in or macro is needed. If there is no result, choose "
        "Enable Editing.",
        cells.NOTE,
    )

    # The results stand on top, to stay in view, but are written last as they refer to the rest.
    page.row = _ENTRIES_ROW
    page.line(
        ("Driver", cells.TEXT_HEAD),
        ("Value", cells.NUMBER_HEAD),
        ("In the data", cells.TEXT_HEAD),
        stretch=True,
    )
    steps.heading(f"Entries of {sheet}")
    entries = {each: reference(page.sheet, row, 2) for row, each in enumerate(inputs, page.row)}
    pieces = model.once(pieces_of)
    drivers = Drivers(steps, design, entries, pieces.centres)
    for each in inputs:
        _write_entry(page, design, each, drivers, typical[each.name])
    weight = _weight(page, model, drivers)
    exposure = _exposure(page, design)
    rated = partial(write_rating, page, model, drivers, exposure) if is_rated(design) else None
    prediction = write_prediction(steps, model, pieces, drivers, weight, rated)
    page.gap()
    for note in filter(None, _notes(model, prediction)):
        page.paragraph(note, cells.NOTE)
    page.row = _RESULTS_ROW
    _write_results(page, model, prediction)
    page.sheet.freeze_panes = f"A{_ENTRIES_ROW + 1}"


def _write_entry(page: Page, design: Design, each: Input, drivers: Drivers, typical: float) -> None:
    value: Value = typical
    column = design.columns[each.name]
    number_format = "yyyy-mm-dd" if column.kind is Kind.DATE else "General"
    if choices := drivers.choices.get(each.name):
        _restrict(page, "list", choices.cells, "Choose a value from the list.")
        hint = listing([column.label(choice) for choice in choices.values], 4, last="or")
        if column.kind is not Kind.NUMBER:
            # In a text cell, a choice such as 01 or TRUE stays as it is picked.
            value, number_format = column.label(typical), "@"
    else:
        _restrict(page, "custom", f"ISNUMBER(B{page.row})", f"Type a {column.kind}.")
        fitted = design.inputs[column.name]
        hint = f"{column.label(fitted.min())} to {column.label(fitted.max())}"
    page.line(
        (column.name, cells.TEXT),
        (value, cells.ENTRY, number_format),
        (f"{hint}; may be empty" if each.header in design.frame.stand_ins else hint, cells.DETAIL),
        (Formula(drivers.status(each.name)), cells.STATUS),
    )


def _weight(page: Page, model: Model, drivers: Drivers) -> str:
    """The address of the case's weight, which gets an entry unless it is a driver too."""
    name = model.design.options.weights
    if not name or not model.fit.family.is_normal:
        return ""
    if name in drivers.values:
        return drivers.values[name]
    _restrict(page, "custom", f"N(B{page.row})>0", "Type a number above 0.")
    hint = "the case's weight; empty for the average"
    page.line((name, cells.TEXT), (None, cells.ENTRY), (hint, cells.DETAIL), (None, cells.STATUS))
    return reference(page.sheet, page.row - 1, 2)


def _exposure(page: Page, design: Design) -> str:
    if not (name := design.options.exposure):
        return ""
    _restrict(page, "custom", f"N(B{page.row})>0", "Type a number above 0.")
    hint = "the exposure; 1 gives the rate"
    page.line((name, cells.TEXT), (1.0, cells.ENTRY), (hint, cells.DETAIL), (None, cells.STATUS))
    return reference(page.sheet, page.row - 1, 2)


def _restrict(page: Page, kind: Literal["list", "custom"], formula: str, message: str) -> None:
    """Limits what can be typed in the entry that is written next."""
    rule = DataValidation(kind, formula, showErrorMessage=True, error=message, allow_blank=True)
    rule.add(f"B{page.row}")
    page.sheet.add_data_validation(rule)


def _write_results(page: Page, model: Model, prediction: Prediction) -> None:
    response, level = model.design.response, level_text(model.design.options)
    scale, spread = scale_of(response), float(model.design.actual.std())
    what, number_format = "the prediction", format_like(rounded(spread), thousands=True)
    if is_rated(model.design):
        typical = float(np.median(response.to_units(model.fit.linear_predictor)))
        number_format = format_like(rounded(typical, 5), thousands=True)
    if response.event:
        what, number_format = scale.predicted, "0.0%"
    meaning = f"{level} of such cases fall from low to high"
    if not response.family.is_normal:
        meaning = f"low to high is the {level} interval of {what}"
    if prediction.why_no_interval:
        meaning = "there is no interval; see below"
    kind = "" if response.family.is_normal else "mean_"
    for key, label, style, detail in (
        ("prediction", response.title, cells.FIGURE, what),
        (f"{kind}low", "Low", cells.BOUND, meaning),
        (f"{kind}high", "High", cells.BOUND, ""),
    ):
        cell = prediction.cells.get(key)
        result: Entry = (Formula(f'IFERROR({cell},"")') if cell else None, style, number_format)
        page.line((label, cells.FIGURE_LABEL), result, (detail, cells.FIGURE_DETAIL), stretch=True)
    page.paragraph(Formula(prediction.message), cells.STATUS)


def _notes(model: Model, prediction: Prediction) -> Iterator[str]:
    design = model.design
    yield prediction.why_no_interval
    if model.once(errors_drift):
        yield "The errors drift, so later periods need the wider ranges of Regcore's own forecast."
    one_row = {name: design.inputs[name][:1] for name in design.dials}
    yield from forecast_notes(model, cases_from_inputs(design, one_row))
    yield f"The formulas are on the hidden sheet {WORKINGS}; right-click a tab to unhide it."
