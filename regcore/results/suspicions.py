"""Findings about data that was read as it stands, but may not mean what the model takes it to."""

import re
from collections.abc import Iterator

import numpy as np

from regcore.arrays import deviation
from regcore.data.addresses import column_letters
from regcore.data.dataset import Column, Kind, Trouble
from regcore.data.dates import month_number
from regcore.data.numerals import read_numeral
from regcore.design.design import Design
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import about, listing, percent, row_listing

_AMOUNT = re.compile(r"\W{0,2}\d[\d., ]*[^\W\d]{1,4}")
_BOUND = re.compile(r"[<>≤≥]=? ?[\d.,]+%?")
_DAY = re.compile(r"\d\d?\.?[- ]([^\W\d]+)\.?|([^\W\d]+)\.?[- ]\d\d?")
_FEWEST_AMOUNTS = 10


def suspicions(design: Design) -> Iterator[Finding]:
    yield from _outcome_with_no_exposure(design)
    yield from _telling_blanks(design)
    yield from _repeated_headers(design)
    for variable, codes in design.encoding.levels.items():
        if variable.is_input and (why := _why_not_categories(column := design.column_of(variable))):
            message = f'"{column.name}" is fitted as {len(codes):,} categories, {why}.'
            cells = design.dataset.whole_column(column)
            yield Finding("amounts_as_categories", Severity.WARNING, message, cells)
    yield from _merged_codes(design)
    yield from _closing_zeros(design)
    yield from _times_among_hours(design)


def _outcome_with_no_exposure(design: Design) -> Iterator[Finding]:
    if not (exposure := design.columns.get(design.options.exposure)):
        return
    name, outcome = design.response.name, design.columns[design.response.name].values
    is_lost = ~(exposure.values > 0) & (outcome > 0)
    is_lost &= ~np.isin(design.dataset.row_numbers, design.options.exclude)
    if lost := float(outcome[is_lost].sum()):
        rows = row_listing(design.dataset.row_numbers[is_lost].tolist())
        message = (
            f"{about(lost)} of {name}, or {percent(lost / np.nansum(outcome))} of it, has no "
            f'"{exposure.name}" ({rows}) and is left out, so the rates may be too low. Fill it in.'
        )
        cells = design.dataset.cells(exposure, np.flatnonzero(is_lost))
        yield Finding("no_exposure", Severity.WARNING, message, cells)


def _telling_blanks(design: Design) -> Iterator[Finding]:
    """Applicants who give no income are seldom like the others."""
    frame, response, options = design.frame, design.response, design.options
    columns = [c for name in design.spec.drivers if (c := frame.sources[name]).missing]
    if options.blanks == "keep" or not columns:
        return
    sizes, actual = np.ones(len(design.used)), response.actual(frame.columns[response.name].values)
    for name in filter(None, [options.weights, options.exposure]):
        sizes *= frame.columns[name].values
    is_lost = np.any([np.isnan(column.values) for column in columns], axis=0) & (sizes > 0)
    is_lost &= ~np.isnan(actual) & ~np.isin(design.dataset.row_numbers, options.exclude)
    if np.count_nonzero(is_lost) < 5:
        return
    rows, exposure = is_lost | design.used, frame.columns.get(options.exposure)
    rates, sizes, is_lost = (
        actual[rows] / (exposure.values[rows] if exposure else 1),
        sizes[rows],
        is_lost[rows],
    )
    lost, kept = (np.average(rates[some], weights=sizes[some]) for some in (is_lost, ~is_lost))
    # The gap, against those that shuffling the rows would give.
    scores = sizes * (rates - np.average(rates, weights=sizes))
    chance = deviation(scores) * np.sqrt(is_lost.sum() * (1 - is_lost.mean()))
    if abs(scores[is_lost].sum()) > 3 * chance:
        worst, shown = (
            max(columns, key=lambda column: column.missing),
            percent if response.event else about,
        )
        message = (
            f"The {int(is_lost.sum()):,} rows that are left out for blanks, most of them in "
            f'"{worst.name}", differ from the rest: {response.title} averages {shown(lost)} there, '
            f"against {shown(kept)}. The fit does not speak for such rows, and cannot predict them."
        )
        cells = design.dataset.cells(worst, np.flatnonzero(np.isnan(worst.values)))
        remedy = Remedy("Keep the rows with blanks", options="blanks=keep")
        yield Finding("blanks_differ", Severity.WARNING, message, cells, remedy)


def _why_not_categories(column: Column) -> str:
    """The end of a sentence, if its texts seem to be amounts or days."""
    levels = column.levels[:200]
    days = [day for day in map(_DAY.fullmatch, levels) if day and month_number(day[1] or day[2])]
    if len(days) == len(levels) > _FEWEST_AMOUNTS:
        return f"because its days have no year ({listing(levels, 3)}). Add one, of four digits"
    # Codes such as S01 have no decimal marks.
    amounts = list(filter(_AMOUNT.fullmatch, levels))
    has_marks = any(re.search(r"\d[.,]\d", amount) for amount in amounts)
    if not (has_marks and len(amounts) >= max(_FEWEST_AMOUNTS, 0.8 * len(levels))):
        amounts = list(filter(_BOUND.fullmatch, levels))
        if len(amounts) >= sum(read_numeral(level) is not None for level in levels):
            return ""
    return (
        f"because not all its values are plain numbers ({listing(amounts, 3)}). If they are "
        "amounts, write each as a number, in one unit"
        if amounts
        else ""
    )


def _merged_codes(design: Design) -> Iterator[Finding]:
    """Spellings of one category have the same outcome. The ratings AAA and Aaa need not."""
    for name in design.dials:
        column = design.columns[name]
        for problem in column.problems:
            if problem.trouble is not Trouble.RESPELLED:
                continue
            # Each level's usual spelling is one group, and its other spellings the next.
            groups = 2 * design.inputs[name].astype(np.intp)
            groups += np.isin(design.positions, problem.positions)
            counts, sums, squares = (
                np.bincount(groups, weights, 2 * len(column.levels)).reshape(-1, 2)
                for weights in (None, design.y - design.y.mean(), (design.y - design.y.mean()) ** 2)
            )
            means = sums / np.maximum(counts, 1)
            variances = (squares - sums * means).sum(axis=1) / np.maximum(counts.sum(axis=1) - 2, 1)
            errors = np.sqrt(np.abs(variances) * (1 / np.maximum(counts, 1)).sum(axis=1))
            differs = (counts.min(axis=1) >= 5) & (np.ptp(means, axis=1) > 4 * errors)
            if levels := [f'"{column.levels[at]}"' for at in np.flatnonzero(differs)]:
                message = (
                    f'In "{name}", the rows with another spelling or letter case of '
                    f"{listing(levels)} count as the same category, yet their outcome clearly "
                    "differs. If they are different codes, give them different letters."
                )
                cells = design.dataset.cells(column, problem.positions)
                yield Finding("merged_codes", Severity.WARNING, message, cells)


def _repeated_headers(design: Design) -> Iterator[Finding]:
    for name, column in design.frame.sources.items():
        if (twin := design.dataset.find(f"{name} (2)")) and not (
            twin.name in design.frame.sources or twin.is_hidden
        ):
            ours, theirs = (column_letters(each.number) for each in (column, twin))
            message = (
                f'Columns {ours} and {theirs} are both headed "{name}", and {ours} is used. The '
                f'other goes by "{twin.name}".'
            )
            cells = design.dataset.whole_column(column)
            yield Finding("repeated_header", Severity.WARNING, message, cells)


def _closing_zeros(design: Design) -> Iterator[Finding]:
    """Formulas give 0 for the months that are still to come."""
    name = design.response.name
    values = design.inputs[name]
    if (
        values[-1]
        or design.response.event
        or design.options.by
        or not design.frame.outcome.is_input
    ):
        return
    first = int(np.argmin(values != 0))
    is_sorted = (np.diff(values) <= 0).all()
    if not (values[first:].any() or is_sorted) and values[:first].min() > 0.05 * values.max():
        rows = design.row_numbers[first:]
        message = (
            f'"{name}" is 0 only at the end of the table ({row_listing(rows.tolist())}). If those '
            "figures are still to come, clear the zeros, and the rows are forecast instead."
        )
        remedy = Remedy("Leave out", options=f"exclude={rows[0]}-{rows[-1]}")
        cells = design.dataset.cells(design.columns[name], design.positions[first:])
        yield Finding("closing_zeros", Severity.WARNING, message, cells, remedy)


def _times_among_hours(design: Design) -> Iterator[Finding]:
    """Excel stores a typed 8:30 as 0.354166..., which no one types among 5.5 and 7."""
    for name in filter(design.inputs.__contains__, design.frame.sources):
        values = design.inputs[name]
        column, sample = design.columns[name], values[:50]
        is_typed = (sample >= 1) & (np.abs(sample - sample.round(2)) < 1e-9)
        if column.kind is not Kind.NUMBER or is_typed.mean() < 0.6:
            continue
        small = np.flatnonzero((values > 0) & (values < 1))
        minutes = values[small] * 1440
        is_time = np.abs(minutes - minutes.round()) < 1e-6
        if len(times := small[is_time & (np.abs(values[small] - values[small].round(3)) > 1e-9)]):
            hours, rest = divmod(round(values[times[0]] * 1440), 60)
            message = (
                f'"{name}" seems to hold a time among its numbers: {hours}:{rest:02} counts as '
                f"{values[times[0]]:.3f}, a share of a day. Type it as {hours + rest / 60:.4g}."
            )
            cells = design.dataset.cells(column, design.positions[times])
            yield Finding("times_among_numbers", Severity.WARNING, message, cells)
