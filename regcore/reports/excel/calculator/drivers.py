"""Formulas that read the calculator's entries as `design.encoding` reads a row."""

from dataclasses import dataclass

import numpy as np

from regcore.data.dataset import Column, Kind
from regcore.data.dates import DAYS_PER_YEAR, MONTHS
from regcore.design.build import Design
from regcore.design.encoding import Part
from regcore.design.variables import Variable
from regcore.reports.excel.calculator.steps import Steps
from regcore.stats.typical import is_category
from regcore.wording import as_typed

_FUNCTIONS = {"ln": "LN({})", "log10": "LOG10({})", "sqrt": "SQRT({})"}
_CALENDAR_CODES = {
    "month": "MONTH({})-1",
    "quarter": "INT((MONTH({})-1)/3)",
    "weekday": "MOD(INT({})-2,7)",
}


@dataclass(frozen=True, eq=False)
class Driver:
    """The cells that stand for one column. An entry that is empty or wrong gives #N/A, never 0."""

    value: str  # unless the column is text
    variables: dict[Variable, str]  # a number less its centre, or a level's place in a list
    choices: list[float]  # the column's values, if it takes no others
    choice_list: str
    status: str  # a formula that says what is wrong with the entry, if anything

    def part(self, part: Part, power: int) -> str:
        variable, cell = part.variable, self.variables[part.variable]
        if part.level is None:
            return cell if power == 1 else f"{cell}^{power}"
        if variable.factor.function in _CALENDAR_CODES:
            return f"({cell}={part.level + 1})"
        return f"({cell}={self.choices.index(variable.codes[part.level]) + 1})"


def read_driver(
    steps: Steps, design: Design, column: Column, entry: str, centres: dict[Variable, float]
) -> Driver:
    """`entry` is the address of the cell that is typed in."""
    name, fitted = column.name, design.inputs[column.name]
    choices: list[float] = []
    choice_list = place = value = ""
    if column.kind is Kind.FLAG or is_category(design, name):
        choices = np.unique(fitted).tolist()
        is_number = column.kind is Kind.NUMBER
        choice_list = steps.listing(name, choices if is_number else [*map(column.label, choices)])
        # MATCH would take * and ? in a category's name for wildcards.
        matches = f'EXACT(LOWER({choice_list}),LOWER(TRIM({entry}&"")))'
        found = f"SUMPRODUCT(MAX({matches}*(ROW({choice_list})-1)))"
        place = steps.formula(f"{name}: place in its list", f"IF({found}>0,{found},NA())")
        if column.kind is not Kind.TEXT:
            numbers = choice_list if is_number else steps.listing(name, choices)
            value = steps.formula(name, f"INDEX({numbers},{place})")
        elif column.levels == MONTHS:  # a day in that month, for the calendar's functions
            months = steps.listing(f"{name}, counted from 0", choices)
            value = steps.formula(name, f"DATE(2001,1+INDEX({months},{place}),1)")
    else:
        value = steps.formula(name, f"IF(ISNUMBER({entry}),{entry},NA())")

    variables = {
        variable: _less_centre(steps, variable, value, centre)
        for variable, centre in centres.items()
        if variable.column.name == name
    }
    warning = '""'
    if variables and not choices:
        span = steps.listing(f"{name}, lowest and highest", [fitted.min(), fitted.max()])
        warning = f'IF(OR({value}<MIN({span}),{value}>MAX({span})),"outside the data","")'
    for variable in design.encoding.variables.values():
        if variable.levels and variable.column.name == name:
            is_dated = variable.factor.function in _CALENDAR_CODES
            variables[variable] = _calendar_place(steps, variable, value) if is_dated else place
    wrong = "not in the list" if choices else "cannot be used"
    status = f'IF(ISERROR({"+".join(variables.values())}),"{wrong}",{warning})'
    return Driver(value, variables, choices, choice_list, status)


def _less_centre(steps: Steps, variable: Variable, value: str, centre: float) -> str:
    factor = variable.factor
    value = _FUNCTIONS.get(factor.function, "{}").format(value)
    if factor.function == "trend":
        start = steps.number(f"{factor.column}: first date", variable.start)
        value = f"({value}-{start})/{DAYS_PER_YEAR}"
    if factor.power != 1:
        # Spreadsheets take some odd roots of negative numbers, which the model does not.
        base = f"IF({value}<0,NA(),{value})" if factor.power % 1 else value
        value = f"POWER({base},{as_typed(factor.power)})"
    middle = steps.number(f"{factor.label}: centre", centre)
    return steps.formula(f"{factor.label}, less its centre", f"{value}-{middle}")


def _calendar_place(steps: Steps, variable: Variable, date: str) -> str:
    label, code = variable.factor.label, _CALENDAR_CODES[variable.factor.function].format(date)
    codes = steps.listing(f"{label}, counted from 0", variable.codes)
    return steps.formula(f"{label}: place in its list", f"MATCH({code},{codes},0)")
