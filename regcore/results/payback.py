"""Whether each column of spending returns more than it costs."""

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.design import Design
from regcore.results.fields import NOTE, interval_fields
from regcore.results.reasons import doubts
from regcore.results.table import Field, Shows, Table
from regcore.stats.effects import Effect
from regcore.stats.model import Model
from regcore.stats.returns import Spend, keeps_its_units
from regcore.stats.runs import vanishing_terms
from regcore.wording import about, listing


def why_no_payback(design: Design) -> str:
    options = design.options
    if not options.applies("spend"):
        return "Payback needs an outcome in money; choose one, with another method."
    if not options.spend or options.margin is None:
        return (
            "Payback needs the columns of money spent and the profit margin; give options such as "
            '"spend=TV, Radio; margin=40%", with margin=100% if the outcome is profit.'
        )
    if design.response.is_rate and options.weights:
        return "Payback needs the outcome as a total, not a rate; use exposure in place of weights."
    if not keeps_its_units(design):
        return (
            f"Payback compares money with money, which {design.response.name} is not; make the "
            "outcome a column of money, or a difference of such columns."
        )
    for header in options.spend:
        names = [each.name for each in design.spec.inputs if each.header == header]
        is_amount = any(
            design.columns[n].kind is Kind.NUMBER and design.is_measured(n) for n in names
        )
        if not is_amount or any(map(design.is_listed, names)):
            return (
                f'"{header}" is named as spend, but is not in the model as a number; add it to the '
                "drivers, or remove it from the option spend."
            )
    return ""


def payback_table(model: Model) -> Table:
    design, options = model.design, model.design.options
    break_even = 1 / (options.margin or 1.0)
    effects, verdicts, torn, drifting = [], [], [], []
    for name in options.spend:
        spend = Spend(model, name)
        effects.append(spend.even_return())
        verdicts.append(_verdict(effects[-1], break_even))
        if any(name in term.columns for term in model.once(vanishing_terms)):
            verdicts[-1] = "cannot tell"
            drifting.append(name)
        # Under a logarithm, a few rows with tiny spend can carry the average.
        other = _verdict(spend.proportional_return(), break_even) if spend.is_curved else ""
        if {verdicts[-1], other} == {"pays", "does not pay"}:
            verdicts[-1] = "cannot tell"
            torn.append(name)

    notes = [model.fit.remarks.no_verdict]
    if not notes[0] and np.isnan([effect.estimate for effect in effects]).any():
        notes.append(
            "A return is missing where other drivers determine the spend exactly, or where the "
            "outcome follows its own past so closely that a gain may never die away."
        )
    if drifting:
        notes.append(f"The effect of {listing(drifting)} vanishes once the level may drift.")
    if torn:
        notes.append(
            f"For {listing(torn)} it depends where the money goes: the same amount more in every "
            "row gives one verdict, and the same percentage more gives the other."
        )
    earlier = {each.header for each in design.spec.inputs if each.back}
    if earlier.intersection([*options.spend, *design.spec.outcome_columns]):
        notes.append("A return includes what the spend brings in later periods.")
    notes = list(filter(None, [*notes, *doubts(model)]))
    extra = f"The extra {design.response.name} for one more unit spent."
    fields = (
        Field("term", "Spend", Shows.TEXT, "A column of money spent."),
        Field("return", "Return", Shows.ESTIMATE, extra),
        *interval_fields(options, "the return"),
        Field("break_even", "Break-even", Shows.ESTIMATE, "The return that pays: 1 / margin."),
        Field("verdict", "Verdict", Shows.TEXT, "Whether the whole interval is above or below it."),
        NOTE,
    )
    rows = [
        (name, *effect, break_even, verdict, " ".join(notes))
        for name, effect, verdict in zip(options.spend, effects, verdicts, strict=True)
    ]
    basis = (
        f"At a margin of {about(100 / break_even, 6)}%, for the next unit spent in an average row."
    )
    return Table.of_rows("payback", "Payback", fields, rows, [basis, *notes])


def _verdict(effect: Effect, break_even: float) -> str:
    if effect.low > break_even:
        return "pays"
    return "does not pay" if effect.high < break_even else "cannot tell"
