"""What the channels brought, what other spending would bring, and where a budget should go."""

from collections.abc import Iterator
from math import nan

import numpy as np

from regcore.arrays import Floats
from regcore.design.design import Design
from regcore.design.timeline import joined_labels
from regcore.errors import ModelError
from regcore.results.fields import ROW, interval_fields, level_text
from regcore.results.money import doubt_about_units, why_price_is_needed, why_spend_does_not_add_up
from regcore.results.payback import CHANNEL, CHASING, own_reasons, periods_lasted, why_no_payback
from regcore.results.table import Field, Shows, Table, unused_key
from regcore.solvers.allocation import LEAST, MOST, allocate, at
from regcore.solvers.channels import MULTIPLES, Channel
from regcore.stats.effects import summarised
from regcore.stats.marketing_prediction import marketing_of
from regcore.stats.model import Model
from regcore.wording import about, count, listing, percent

BASELINE, TOTAL = "Baseline", "Total"
_MOST_TOLD = 6  # channels with a sentence each


def why_no_channels(design: Design) -> str:
    if design.spec.method.carries_over:
        return ""
    return (
        "This table is for spending that carries over; give the options method=marketing and spend."
    )


def why_no_budget(design: Design) -> str:
    if why_not := why_no_channels(design) or why_spend_does_not_add_up(design):
        return why_not
    budget = design.options.budget
    if design.options.has_groups and budget and not budget.is_share:
        return "Each group has its own budget, so give it as a share, such as budget=110%."
    return _why_out_of_reach(design)


def _spent(design: Design) -> float:
    return sum(max(float(design.inputs[name].sum()), 0.0) for name in design.options.spend)


def _budget(design: Design) -> float:
    budget = design.options.budget
    return budget.out_of(_spent(design)) if budget else _spent(design)


def _why_out_of_reach(design: Design) -> str:
    """With nothing spent, it is the fit that says so."""
    spent = _spent(design)
    if not spent or LEAST <= round(_budget(design) / spent, 9) <= MOST:
        return ""
    return (
        f"A budget is for as long as the data, {_span(design)}, in which {about(spent, 4)} was "
        "spent. Give one from half to double that, or a share of it such as budget=110%."
    )


def _span(design: Design) -> str:
    return count(len(np.unique(design.timing.periods)), design.timing.unit)


def channels_of(model: Model) -> dict[str, Channel]:
    """Those on which anything was spent."""
    return marketing_of(model).channels


def largest_first(model: Model) -> list[tuple[str, Channel]]:
    return sorted(channels_of(model).items(), key=lambda item: -item[1].spending.total)


def _about_priors(model: Model) -> str:
    names = [name for name, channel in channels_of(model).items() if channel.is_mostly_prior]
    if not names:
        return ""
    return f"The data says little of {listing(names)}: those figures are mostly the prior."


def contributions_table(model: Model) -> Table:
    design, channels = model.design, channels_of(model)
    rows = [(n, c.spending.total, *summarised(model, c.brought)) for n, c in channels.items()]
    rest = design.y.sum() - marketing_of(model).brought
    rows.append((unused_key(BASELINE, channels), nan, *summarised(model, rest)))
    name = design.response.name
    fields = (
        CHANNEL,
        Field("spend", "Spent", Shows.ESTIMATE, "In all the fitted rows."),
        Field("contribution", "Brought", Shows.ESTIMATE, f"The {name} that it brought in them."),
        *interval_fields(design.options, "the contribution"),
    )
    notes = [
        f"Over {_span(design)}. The baseline is the {name} that would have come with no spending.",
        _about_priors(model),
    ]
    return Table.of_rows("contributions", f"Where {name} came from", fields, rows, notes)


def split_table(model: Model) -> Table:
    design, timeline = model.design, model.design.fitted_timeline
    assert timeline
    fields = [
        ROW,
        Field("date", "Period", Shows.TEXT, "The row's time."),
        Field("series", "Series", Shows.TEXT, "The row's series, if the data has several."),
        Field("actual", design.response.name, Shows.ESTIMATE, "What happened."),
        Field("baseline", BASELINE, Shows.ESTIMATE, "What would have, with no spending."),
    ]
    brought = np.sum([channel.by_row for channel in channels_of(model).values()], axis=0)
    labels = (
        joined_labels(some, slice(None), model.rows) for some in (timeline.time, timeline.series)
    )
    figures = design.row_numbers, *labels, design.y, design.y - brought
    columns = {field.key: values for field, values in zip(fields, figures, strict=True)}
    for name, channel in channels_of(model).items():
        columns[key := unused_key(name, columns)] = channel.by_row
        fields.append(
            Field(key, name, Shows.ESTIMATE, "What this spending brought, earlier included.")
        )
    return Table.of(
        "split", f"{design.response.name} by source", fields, columns, [_about_priors(model)]
    )


def response_table(model: Model) -> Table:
    design = model.design
    rows = [
        (name, multiple * channel.spending.total, *summarised(model, draws))
        for name, channel in channels_of(model).items()
        for multiple, draws in zip(MULTIPLES[::2], channel.curves.T[::2], strict=True)
    ]
    fields = (
        CHANNEL,
        Field("spend", "Spent", Shows.ESTIMATE, "From nothing to double, in every period alike."),
        Field("outcome", "Would bring", Shows.ESTIMATE, f"In {design.response.name}."),
        *interval_fields(design.options, "what it would bring"),
    )
    notes = [f"Totals over {_span(design)}.", _about_priors(model)]
    return Table.of_rows("response", "Response curves", fields, rows, notes)


def channel_effects(model: Model) -> Iterator[tuple[object, ...]]:
    """As rows of the effects table."""
    for name, channel in channels_of(model).items():
        gains = at(channel.curves[None], MULTIPLES, np.array([1.1]))[0] - channel.brought
        yield name, "+10% in every period", *summarised(model, gains / model.rows)


def budget_table(model: Model) -> Table:
    design, channels = model.design, channels_of(model)
    if why_not := why_no_budget(design):
        raise ModelError(why_not)
    spends = np.array([channel.spending.total for channel in channels.values()])
    curves = np.array([channel.curves for channel in channels.values()])
    is_known = np.array([not channel.is_mostly_prior for channel in channels.values()])
    multiples = np.full(len(spends), even := _budget(design) / spends.sum())
    if is_known.any():  # no money moves on the prior's word
        own = spends[is_known]
        multiples[is_known] = allocate(curves[is_known], MULTIPLES, own, even * own.sum())
    gains = at(curves, MULTIPLES, multiples) - at(curves, MULTIPLES, np.ones(len(spends)))
    figures: list[tuple[str, float, float, Floats]] = [
        *zip(channels, spends, spends * multiples, gains, strict=True)
    ]
    figures.append((unused_key(TOTAL, channels), spends.sum(), _budget(design), gains.sum(axis=0)))
    rows = [(*each[:3], *summarised(model, each[3])) for each in figures]
    fields = (
        CHANNEL,
        Field("current", "Spent", Shows.ESTIMATE, "In all the fitted rows."),
        Field("proposed", "Proposed", Shows.ESTIMATE, "For as many periods, timed alike."),
        Field("gain", "Gain", Shows.ESTIMATE, f"The extra {design.response.name} to expect."),
        *interval_fields(design.options, "the gain"),
    )
    held = [name for name, known in zip(channels, is_known, strict=True) if not known]
    notes = [
        f"For {_span(design)}, as in the data. Each channel stays between half and double.",
        f"The data says too little of {listing(held)} to change their share." if held else "",
    ]
    return Table.of_rows("budget", "Proposed budget", fields, rows, notes)


def share_brought(model: Model) -> Floats:
    """Draws of the share of the outcome that all the spending brought."""
    shares: Floats = marketing_of(model).brought / (np.abs(model.design.y).sum() or 1.0)
    return shares


def about_the_channels(model: Model) -> Iterator[str]:
    design = model.design
    share, low, high = map(percent, summarised(model, share_brought(model)))
    yield from _about_returns(model)
    yield (
        f"In all, the spending brought about {share} of {design.response.name} "
        f"({level_text(design.options)} range {low} to {high})."
    )
    if priors := _about_priors(model):
        yield priors
    yield why_no_budget(design) or _about_the_budget(model)
    yield CHASING


def _about_returns(model: Model) -> Iterator[str]:
    def ranged(draws: Floats) -> str:
        figures = summarised(model, draws * (design.options.price or 1))
        return "{} ({} to {})".format(*(about(round(each, 4), 2) for each in figures))

    design = model.design
    reasons = {} if why_no_payback(design) else own_reasons(model)
    what = f" {design.response.name}" if why_price_is_needed(design) else ""
    known = [(name, each) for name, each in largest_first(model) if not each.is_mostly_prior]
    for name, channel in known[:_MOST_TOLD]:
        unit, lasts = design.timing.unit, int(np.nan_to_num(periods_lasted(model, channel)))
        within = f", mostly within {count(lasts, unit) if lasts > 1 else f'the {unit}'}"
        yield (
            f"Each 1 spent on {name} has brought {ranged(channel.total_returns)}{what}"
            f"{within if lasts else ''}, and 1 more would bring {ranged(channel.returns)}. "
            f"{reasons.get(name, '')}"
        ).strip()


def _about_the_budget(model: Model) -> str:
    design, (*rows, total) = model.design, model.once(budget_table).records()
    change = round(total["proposed"] / total["current"], 9)
    moves = {row["term"]: row["proposed"] / row["current"] / change - 1 for row in rows}
    more, less = ([name for name, move in moves.items() if side * move > 0.02] for side in (1, -1))
    if not (more and less) and change == 1:
        return "No other split of the same budget is clearly better."
    opening = (
        "With the same budget" if change == 1 else f"With a budget of {about(total['proposed'])}"
    )
    shift = (
        f" and a larger share for {listing(more)} at the cost of {listing(less)}"
        if more and less
        else ""
    )
    ends = f"{about(total['low'])} to {about(total['high'])}"
    said = (
        f"{opening}{shift}, {design.response.name} should be about {about(abs(total['gain']))} "
        f"{'higher' if total['gain'] >= 0 else 'lower'} over {_span(design)} (a change of {ends})."
    )
    options = design.options
    if (
        change == 1
        or not options.margin
        or why_price_is_needed(design)
        or any(doubt_about_units(design, name) for name in options.spend)
    ):
        return said
    profit = (
        total["gain"] * (options.price or 1) * options.margin - total["proposed"] + total["current"]
    )
    way = "rise" if profit >= 0 else "fall"
    return f"{said} After the spend, profit should {way} by about {about(abs(profit))}."
