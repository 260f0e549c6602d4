"""The cases that the Forecast tab asks the engine to predict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gui.state.library import Library
from gui.state.project import Place
from regcore.analysis import Analysis
from regcore.data.dataset import Kind
from regcore.design.ahead import future_cases
from regcore.design.cases import Cases, cases_from_inputs
from regcore.stats.model import Model
from regcore.stats.typical import typical_values

Setting = float | str  # a number, a date's serial, or a category's name


@dataclass(frozen=True)
class Dial:
    """The values that one driver can be given."""

    name: str
    typical: Setting
    span: tuple[float, float]
    is_date: bool
    is_whole: bool
    levels: Mapping[str, float]  # empty for a number or a date

    def setting(self, chosen: Mapping[str, Setting]) -> Setting:
        """What the user chose, unless the model has since changed so that it means nothing."""
        value = chosen.get(self.name, self.typical)
        return (
            value
            if (value in self.levels if self.levels else isinstance(value, float))
            else self.typical
        )


def dials(model: Model) -> list[Dial]:
    design, found = model.design, []
    for name, typical in typical_values(design).items():
        column, values = design.columns[name], design.inputs[name]
        is_listed = design.is_listed(name) or column.kind is Kind.FLAG
        levels = {column.label(code): code for code in column.in_order(values)} if is_listed else {}
        span = float(values.min()), float(values.max())
        start = column.label(typical) if levels else typical
        is_whole = bool((values == np.floor(values)).all())
        found.append(Dial(name, start, span, column.kind is Kind.DATE, is_whole, levels))
    return found


def what_if(analysis: Analysis, chosen: Mapping[str, Setting]) -> Cases:
    inputs = {}
    for dial in analysis.model.once(dials):
        value = dial.setting(chosen)
        inputs[dial.name] = np.array([dial.levels[value] if isinstance(value, str) else value])
    return cases_from_inputs(analysis.design, inputs)


def batch(library: Library, place: Place | None, analysis: Analysis) -> Cases:
    """With no place, the data's own rows that have no outcome yet."""
    return (
        analysis.cases(library.cases(place, analysis)) if place else future_cases(analysis.design)
    )
