"""Findings about the cells of the columns that a model uses, one for each column and trouble."""

from collections.abc import Collection, Iterator

import numpy as np

from regcore.data.addresses import row_runs
from regcore.data.dataset import Column, Dataset, Kind, Problem, Trouble, tidy
from regcore.errors import SourceError
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import count, listing

MEANS_ZERO = (Trouble.BLANK, Trouble.DASH)  # in a column that the `zero` option names

_LEFT_OUT = "so {rows} {fate}"
_MESSAGES = {
    Trouble.BLANK: f'"{{name}}" is blank in {{cells}}, {_LEFT_OUT}.',
    Trouble.DASH: f'"{{name}}" has a dash in {{cells}}, {_LEFT_OUT}.',
    Trouble.MARKER: f'"{{name}}" has no value in {{cells}} ({{examples}}), {_LEFT_OUT}.',
    Trouble.MISSING_CODE: (
        '"{name}" has {examples} in {cells}, far from its other values. That is taken as a code '
        f"for no value, {_LEFT_OUT}."
    ),
    Trouble.UNREADABLE: (
        f'"{{name}}" has something other than a {{kind}} in {{cells}} ({{examples}}), {_LEFT_OUT}.'
    ),
    Trouble.STORED_AS_TEXT: (
        '"{name}" has a {kind} stored as text in {cells} ({examples}); {first} is read as {value}.'
    ),
    Trouble.RESPELLED: (
        '"{name}" has another spelling of a category in {cells} ({examples}); '
        '{first} counts as "{value}".'
    ),
}


def require_readable(dataset: Dataset, column: Column) -> None:
    """Refuse a column whose values are not known, rather than fit without them."""
    if column.refusal:
        raise SourceError(column.refusal)
    for problem in column.problems:
        if problem.trouble is Trouble.UNCALCULATED:
            first = dataset.address(column, problem.positions[0])
            raise SourceError(
                f'"{column.name}" has formulas that were never calculated, starting at {first}; '
                "open the workbook in Excel, save it, and try again."
            )


def audit(
    dataset: Dataset, column: Column, zero: Collection[str], kept: Collection[str]
) -> Iterator[Finding]:
    """`zero` and `kept` name the columns whose blanks are 0, and a case of their own."""
    if column.may_be_stale:
        message = (
            f'"{column.name}" has formulas, and the workbook was saved with calculation set to '
            "manual, so they may be out of date. Press F9 in Excel, and save it again."
        )
        yield Finding("manual_calculation", Severity.WARNING, message, dataset.whole_column(column))
    if column.periods != 12:
        each = "13 evenly spaced periods" if column.periods == 13 else "weeks"
        message = f'"{column.name}" is read as years of {each}, each shown as its first day.'
        yield Finding("periods", Severity.NOTE, message, dataset.whole_column(column))
    yield from audit_cells(dataset, column, zero, kept)


def audit_cells(
    dataset: Dataset, column: Column, zero: Collection[str], kept: Collection[str]
) -> Iterator[Finding]:
    """One finding for each of the column's problems."""
    fate = "kept as a case of its own" if column.name in kept else "left out"
    for problem in column.problems:
        cells = dataset.cells(column, problem.positions)
        if column.name in zero and problem.trouble in MEANS_ZERO:
            message = f'"{column.name}" is read as 0 in {count(len(problem.positions), "cell")}.'
            yield Finding("read_as_zero", Severity.NOTE, message, cells)
        elif problem.trouble is Trouble.BLANK and _is_labelled_once_a_group(column):
            advice = "If each label stands for the rows under it, fill the labels down."
            message = f"{_describe(column, problem, fate)} {advice}"
            yield Finding(problem.trouble.value, Severity.WARNING, message, cells)
        elif problem.trouble is Trouble.MISSING_CODE:
            rows = row_runs(dataset.row_numbers[problem.positions])
            remedy = Remedy("Keep as numbers", options=f"include={rows}")
            message = _describe(column, problem, fate)
            yield Finding(problem.trouble.value, Severity.WARNING, message, cells, remedy)
        else:
            # A typing slip may be worth mending; a blank or an "n/a" is usually meant.
            severity = Severity.WARNING if problem.trouble is Trouble.UNREADABLE else Severity.NOTE
            yield Finding(problem.trouble.value, severity, _describe(column, problem, fate), cells)


def _is_labelled_once_a_group(column: Column) -> bool:
    """As in a pivot table: a label, blanks, another label, blanks."""
    if column.kind not in (Kind.TEXT, Kind.DATE) or 2 * column.missing < len(column.values):
        return False
    blank = np.isnan(column.values)
    return not blank[0] and bool(np.diff(column.values[~blank]).all())


def _describe(column: Column, problem: Problem, fate: str) -> str:
    examples = [f'"{text if text.isprintable() else tidy(text)}"' for text in problem.examples]
    is_read = problem.trouble in (Trouble.STORED_AS_TEXT, Trouble.RESPELLED)
    return _MESSAGES[problem.trouble].format(
        name=column.name,
        kind=f"{column.kind} value" if "/" in column.kind else column.kind,
        cells=count(len(problem.positions), "cell"),
        rows="that row is" if len(problem.positions) == 1 else "those rows are",
        fate=fate,
        examples=listing(examples),
        first=examples[0] if len(examples) > 1 else "it",
        value=column.label(column.values[problem.positions[0]]) if is_read else "",
    )
