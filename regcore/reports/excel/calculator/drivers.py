"""Formulas that read the calculator's entries as `design.encoding` reads a row."""

from collections.abc import Mapping
from typing import NamedTuple

from regcore.data.dataset import Kind
from regcore.design.design import Design
from regcore.design.encoding import Part
from regcore.design.frame import blank_flag
from regcore.reports.excel.calculator.steps import Steps
from regcore.stats.tariff import Rating
from regcore.terms.expression import Input
from regcore.terms.variables import Variable


class Choices(NamedTuple):
    """The values of an entry that takes no others."""

    values: list[float]
    cells: str


class Drivers:
    """The cells that stand for a case. An entry that is empty or wrong gives #N/A, never 0."""

    def __init__(
        self,
        steps: Steps,
        design: Design,
        entries: Mapping[Input, str],
        centres: Mapping[Variable, float],
    ) -> None:
        """`entries` are the addresses of the cells that are typed in."""
        self._steps, self._design = steps, design
        self.choices: dict[str, Choices] = {}
        self.values: dict[str, str] = {}  # by a variable's key; for text, its code
        for each, entry in entries.items():
            self._read(each, entry)
        # A number less its centre, or a level's place in a list.
        self._ready = {v: self._less_centre(v, centre) for v, centre in centres.items()}
        self._ready |= {v: self._place(v, codes) for v, codes in design.encoding.levels.items()}

    def part(self, part: Part) -> str:
        variable, power, code = part
        cell = self._ready[variable]
        if code is not None:
            return f"({cell}={self._design.encoding.levels[variable].index(code) + 1})"
        return cell if power == 1 else f"{cell}^{power}"

    def place(self, variable: Variable) -> str:
        """Among the encoding's levels, from 1."""
        return self._ready[variable]

    def line(self, rating: Rating) -> str:
        """Which of the rating's applies, from 1."""
        line = "0"
        for variable, codes in rating.levels.items():
            listed = self._steps.listing(f"{variable.label}: rated", codes)
            line = f"({line})*{len(codes)}+MATCH({self._value(variable)},{listed},0)-1"
        return self._steps.formula(f"{rating.name}: which line", f"{line}+1")

    def multiple(self, rating: Rating) -> str:
        counts = (f"({self._ready[c.variable]}/{c.step!r})^{c.power}" for c in rating.counts)
        return "*".join(counts)

    def status(self, name: str) -> str:
        """A formula that says what is wrong with an entry, if anything."""
        value, said = self.values[name], '""'
        if self._design.is_measured(name) and name not in self.choices:
            fitted = self._design.inputs[name]
            span = self._steps.listing(f"{name}, lowest and highest", [fitted.min(), fitted.max()])
            said = f'IF(OR({value}<MIN({span}),{value}>MAX({span})),"outside the data","")'
        for variable, cell in self._ready.items():
            if name in variable.input_names and not variable.is_input:
                inputs = "+".join(self.values[other] for other in variable.input_names)
                said = f'IF(AND(ISNUMBER({inputs}),ISERROR({cell})),"cannot be used",{said})'
                said = self._steps.formula(f"{name}: what is wrong", said)
        wrong = "not in the list" if name in self.choices else "cannot be used"
        return f'IF(ISERROR({value}),"{wrong}",{said})'

    def _read(self, each: Input, entry: str) -> None:
        steps, design, name = self._steps, self._design, each.name
        column, value = design.columns[name], f"IF(ISNUMBER({entry}),{entry},NA())"
        if column.kind is Kind.FLAG or design.is_listed(name):
            choices = column.in_order(design.inputs[name])
            is_number = column.kind is Kind.NUMBER
            listed = steps.listing(name, choices if is_number else [*map(column.label, choices)])
            self.choices[name] = Choices(choices, listed)
            # MATCH would take * and ? in a category's name for wildcards.
            matches = f'EXACT(LOWER({listed}),LOWER(TRIM({entry}&"")))'
            found = f"SUMPRODUCT(MAX({matches}*(ROW({listed})-1)))"
            place = steps.formula(f"{name}: place in its list", f"IF({found}>0,{found},NA())")
            value = f"INDEX({listed if is_number else steps.listing(name, choices)},{place})"
        if (stand_in := design.frame.stand_ins.get(each.header)) is not None:
            flag = steps.formula(blank_flag(name), f'IF(TRIM({entry}&"")="",1,0)')
            self.values[blank_flag(name)] = flag
            value = f"IF({flag}=1,{steps.number(f'{name}, if blank', stand_in)},{value})"
        self.values[name] = steps.formula(name, value)

    def _value(self, variable: Variable) -> str:
        if variable.key not in self.values:
            formula = variable.rule.formula.format(*map(self._value, variable.arguments))
            self.values[variable.key] = self._steps.formula(variable.label, formula)
        return self.values[variable.key]

    def _less_centre(self, variable: Variable, centre: float) -> str:
        value, middle = (
            self._value(variable),
            self._steps.number(f"{variable.label}: centre", centre),
        )
        return self._steps.formula(f"{variable.label}, less its centre", f"{value}-{middle}")

    def _place(self, variable: Variable, codes: tuple[float, ...]) -> str:
        value, listed = (
            self._value(variable),
            self._steps.listing(f"{variable.label}: codes", codes),
        )
        return self._steps.formula(f"{variable.label}: which level", f"MATCH({value},{listed},0)")
