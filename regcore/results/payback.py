"""Whether each column of spending returns more than it costs."""

from math import nan
from typing import NamedTuple

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.design import Design
from regcore.results.fields import NOTE, interval_fields, level_text
from regcore.results.money import (
    about_units,
    doubt_about_units,
    why_price_is_needed,
    why_spend_does_not_add_up,
)
from regcore.results.reasons import doubts
from regcore.results.table import Field, Shows, Table
from regcore.solvers.channels import MOST_BROUGHT, Channel
from regcore.stats.effects import Effect, summarised
from regcore.stats.marketing_prediction import marketing_of
from regcore.stats.model import Model
from regcore.stats.returns import Spend, carrying_over, keeps_its_units
from regcore.stats.runs import vanishing_terms
from regcore.terms.expression import quote
from regcore.wording import about, listing, percent

PAYS, FAILS, UNKNOWN = "pays", "does not pay", "cannot tell"
CHASING = (
    "If more was spent when demand was rising for reasons that are not in the data, the returns "
    "are too high; only an experiment can show that."
)
CHANNEL = Field("term", "Spend", Shows.TEXT, "A column of money spent.")
_ARRIVED = 0.9  # of an effect, by the time that it is said to have lasted
_TOGETHER, _DISAGREES = 0.85, 0.25
_INCLUDES = "Its range includes break-even."


class Return(NamedTuple):
    """Of one column of spend, in the outcome's units."""

    on_more: Effect = Effect()
    on_all: Effect = Effect()
    lasts: float = nan
    doubt: str = ""  # which withholds the verdict
    why_wide: str = ""  # if its interval leaves the verdict open


def why_no_payback(design: Design) -> str:
    options = design.options
    if not options.applies("spend"):
        return "Payback needs an outcome in money; choose one, with another method."
    if not options.spend or options.margin is None:
        return (
            "Payback needs the columns of money spent and the profit margin; give options such as "
            '"spend=TV, Radio; margin=40%", with margin=100% for profit before the spend.'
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
    return why_spend_does_not_add_up(design) or why_price_is_needed(design)


def payback_table(model: Model) -> Table:
    design, options = model.design, model.design.options
    price, break_even = options.price or 1.0, 1 / (options.margin or 1.0)
    if model.fit.carries_over:
        find, more, remarks = _carried, "1% more in every period", [CHASING]
    else:
        find, more = _direct, "the next unit spent in an average row"
        remarks = [model.fit.remarks.no_verdict, about_the_period(model), *doubts(model)]
    remark = " ".join(filter(None, remarks))
    rows = []
    for name in options.spend:
        found = find(model, name, break_even / price)
        verdict, reason = _verdict(found.on_more, break_even / price), ""
        if doubt := doubt_about_units(design, name) or found.doubt:
            verdict, reason = UNKNOWN, doubt
        elif verdict == UNKNOWN:
            reason = found.why_wide
        on_more, on_all = (price * np.array(each) for each in found[:2])
        note = f"{reason} {remark}".strip()
        rows.append((name, *on_more, break_even, verdict, note, *on_all, found.lasts))
    basis = f"At a margin of {about(100 / break_even, 6)}%, for {more}. {about_units(design)}"
    return Table.of_rows("payback", "Payback", _fields(design), rows, [basis, *remarks], remark)


def _fields(design: Design) -> tuple[Field, ...]:
    money = "money" if design.options.price else design.response.name
    unit = design.timing.unit if design.spec.method.carries_over else "period"
    level = level_text(design.options)
    return (
        CHANNEL,
        Field("return", "Return", Shows.ESTIMATE, f"The extra {money} for one more unit spent."),
        *interval_fields(design.options, "the return"),
        Field("break_even", "Break-even", Shows.ESTIMATE, "The return that pays: 1 / margin."),
        Field("verdict", "Verdict", Shows.TEXT, "Whether the whole interval is above or below it."),
        NOTE,
        Field(
            "total_return", "So far", Shows.ESTIMATE, f"The {money} that each unit spent brought."
        ),
        Field("total_low", "From", Shows.ESTIMATE, f"The lower end of its {level} interval."),
        Field("total_high", "To", Shows.ESTIMATE, f"The upper end of its {level} interval."),
        Field(
            "lasts",
            f"Lasts, {unit}s",
            Shows.COUNT,
            f"Until {percent(_ARRIVED)} of the effect is in.",
        ),
    )


def _verdict(effect: Effect, break_even: float) -> str:
    if effect.low > break_even:
        return PAYS
    return FAILS if effect.high < break_even else UNKNOWN


def _carried(model: Model, name: str, break_even: float) -> Return:
    fit, design = marketing_of(model), model.design
    if not (channel := fit.channels.get(name)):
        return Return(doubt="Nothing was spent on it.")
    on_more, on_all = (summarised(model, each) for each in (channel.returns, channel.total_returns))
    names = list(fit.channels)
    overlaps = fit.mix.overlaps[names.index(name)]
    alike = [n for n, each in zip(names, overlaps, strict=True) if n != name and each > _TOGETHER]
    if channel.is_mostly_prior:
        why = (
            f"moves with {listing(alike)}"
            if alike
            else "is too small, too steady or too like the drivers"
        )
        doubt = f"Its spend {why}, so these figures are mostly the prior, and not the data."
        return Return(on_more, on_all, doubt=doubt)
    why = f"Its spend moves with {listing(alike)}" if alike else "Its range includes break-even"
    chance = np.clip(round(20 * np.mean(channel.returns > break_even)) / 20, 0.05, 0.95)
    why_wide = f"{why}; the chance that more pays is about {percent(chance)}."
    doubt = _about_the_fit(model, channel)
    doubt = doubt or ("" if on_more.low > break_even else _about_copies(design, channel))
    return Return(on_more, on_all, periods_lasted(model, channel), doubt, why_wide)


def periods_lasted(model: Model, channel: Channel) -> float:
    """NaN unless it clearly has an effect."""
    if not summarised(model, channel.brought).low > 0:
        return nan
    return float(np.quantile(channel.periods_until(_ARRIVED), 0.5, method="lower"))


def _about_the_fit(model: Model, channel: Channel) -> str:
    fit, series = marketing_of(model), model.design.options.series
    if fit.y.min() >= 0 and fit.brought.mean() > MOST_BROUGHT * fit.y.sum():
        return "The spending seems to bring more than all there is, so some driver must be missing."
    if abs(fit.panel.disagreement(fit.rest, channel.if_open)) > _DISAGREES:
        by = ", ".join(map(quote, series))
        return f"It returns unlike amounts by {listing(series)}; fit each by itself, with by={by}."
    return ""


def _about_copies(design: Design, channel: Channel) -> str:
    """A national amount is often repeated in the row of every region."""
    panel, amounts = channel.spending.panel, channel.spending.by_row
    of_period = np.zeros(panel.places.max() + 1)
    of_period[panel.places] = amounts
    if np.bincount(panel.places).max() == 1 or (amounts != of_period[panel.places]).any():
        return ""
    return (
        f"Its spend is the same for every {listing(design.options.series)}; if that is the whole "
        "amount and not each one's share, divide it up, as these returns are then too low."
    )


def _direct(model: Model, name: str, break_even: float) -> Return:
    spend = Spend(model, name)
    found = Return(spend.even_return(), spend.total_return())
    if model.fit.remarks.no_verdict:
        return found
    verdict = _verdict(found.on_more, break_even)
    # Under a logarithm, a few rows with tiny spend can carry the average.
    other = _verdict(spend.proportional_return(), break_even) if spend.is_curved else ""
    doubt = ""
    if np.isnan(found.on_more.estimate):
        doubt = (
            "A return is missing where other drivers determine the spend exactly, or where the "
            "outcome follows its own past so closely that a gain may never die away."
        )
    elif any(name in term.columns for term in model.once(vanishing_terms)):
        doubt = f"The effect of {name} vanishes once the level may drift."
    elif {verdict, other} == {PAYS, FAILS}:
        doubt = (
            f"For {name} it depends where the money goes: the same amount more in every row gives "
            "one verdict, and the same percentage more gives the other."
        )
    elif name in model.once(carrying_over):
        doubt = f"Earlier {name} visibly matters too, and this leaves it out; see method=marketing."
    return found._replace(doubt=doubt, why_wide=_INCLUDES)


def own_reasons(model: Model) -> dict[str, str]:
    """For each column of spend, why it has no verdict; or nothing."""
    table = model.once(payback_table)
    return {row["term"]: row["note"].removesuffix(table.remark).strip() for row in table.records()}


def withheld(model: Model) -> list[str]:
    """The distinct reasons for verdicts that the intervals alone would not leave open."""
    reasons = dict.fromkeys(own_reasons(model).values())
    return [each for each in reasons if each not in ("", _INCLUDES)]


def about_the_period(model: Model) -> str:
    spec = model.design.spec
    earlier = {each.header for each in spec.inputs if each.back}
    if earlier.intersection([*spec.options.spend, *spec.outcome_columns]):
        return "A return includes what the spend brings in later periods."
    return "A return counts the same period only."
