"""The tables that turn chances into decisions: cut-offs, their confusion table, and a scorecard."""

from math import log

import numpy as np

from regcore.arrays import Floats
from regcore.design.design import Design
from regcore.results.fields import LEVEL, TERM
from regcore.results.table import Field, Shows, Table
from regcore.stats.model import Model
from regcore.stats.tariff import tariff_of
from regcore.validation.unseen import unseen, unseen_ranking
from regcore.wording import about, percent

_THRESHOLDS = np.r_[0.001, 0.002, 0.005, 0.01, 0.02, 0.03, np.arange(1, 21) / 20]
_POINTS, _ODDS, _TO_DOUBLE = 600, 50, 20
_PER_LOG_ODDS = -_TO_DOUBLE / log(2)


def why_no_decisions(design: Design) -> str:
    if design.response.family.has_event:
        return ""
    return "This table is for a yes/no outcome; use method=logistic."


def points(log_odds: Floats) -> Floats:
    return _POINTS + _PER_LOG_ODDS * (log_odds + log(_ODDS))


def cutoffs_table(model: Model) -> Table:
    ranking, title = model.once(unseen_ranking), model.design.response.title
    of_miss, of_alarm = model.design.options.costs or (1.0, 1.0)
    even = of_alarm / (of_miss + of_alarm)
    thresholds = np.unique(np.r_[_THRESHOLDS, round(even, 6)])
    places = np.searchsorted(-ranking.predictions, -thresholds, side="right")
    places[-1] = 0  # flags none, even where separation has made a chance 1
    caught, alarms = ranking.actual[places], ranking.others[places]
    missed = ranking.actual[-1] - caught
    costs = of_miss * missed + of_alarm * alarms
    best = int(np.lexsort([np.abs(thresholds - even), np.round(costs, 6)])[0])
    # fmt: off
    fields = (
        Field("threshold", "Cut-off", Shows.PERCENT, "Flag a case whose chance is this or more."),
        Field("flagged", "Flagged", Shows.COUNT, "The cases at or above the cut-off."),
        Field("caught", "Caught", Shows.COUNT, f"The cases of {title} that are flagged."),
        Field("missed", "Missed", Shows.COUNT, f"The cases of {title} that are not."),
        Field("false_alarms", "False alarms", Shows.COUNT, "The other cases that are flagged."),
        Field("cost", "Cost", Shows.ESTIMATE, "Of all the misses and false alarms."),
        Field("best", "Best", Shows.TEXT, "The cut-off that costs least."),
    )
    # fmt: on
    marks = ["yes" * (at == best) for at in range(len(thresholds))]
    values = thresholds, caught + alarms, caught, missed, alarms, costs, marks
    notes = [
        f"A miss costs {about(of_miss, 6)} and a false alarm {about(of_alarm, 6)} (the option "
        f"costs), so flagging breaks even at a chance of {percent(even)}.",
        model.once(unseen).source,
    ]
    rows = list(zip(*values, strict=True))
    table = Table.of_rows("cutoffs", f"Cut-offs for {title}", fields, rows, notes)
    # Of cut-offs that flag the same cases, one says it all.
    is_shown = (np.diff(places, append=-1) != 0) & (places != places[best])
    is_shown[best] = True
    return table.take(np.flatnonzero(is_shown))


def best_cutoff(model: Model) -> dict[str, float]:
    table = model.once(cutoffs_table)
    return next(row for row in table.records() if row["best"])


def confusion_table(model: Model) -> Table:
    best, title = best_cutoff(model), model.design.response.title
    passed = model.once(unseen_ranking).others[-1] - best["false_alarms"]
    fields = (
        Field("decision", "Decision", Shows.TEXT, "What the best cut-off does with a case."),
        Field("event", title, Shows.COUNT, f"The cases that turned out to be {title}."),
        Field("other", "Others", Shows.COUNT, "The cases that did not."),
    )
    rows = [
        ("Flagged", best["caught"], best["false_alarms"]),
        ("Not flagged", best["missed"], passed),
    ]
    heading = f"At the best cut-off, {percent(best['threshold'])}"
    return Table.of_rows("confusion", heading, fields, rows, model.once(cutoffs_table).notes)


def scorecard_table(model: Model) -> Table:
    (base, ratings), title = model.once(tariff_of), model.design.response.title
    columns = {
        "term": ["Base points", *(rating.name for rating in ratings for _ in rating.effects)],
        "level": ["", *(label for rating in ratings for label in rating.labels)],
        "points": np.concatenate(
            [points(base.effects), *(_PER_LOG_ODDS * r.effects + 0.0 for r in ratings)]
        ),
    }
    notes = [
        f"A case's score is the base points plus those of one level from each term. At {_POINTS}, "
        f"the odds against {title} are {_ODDS} to 1, and every {_TO_DOUBLE} more double them."
    ]
    if any(rating.counts for rating in ratings):
        notes.append(
            "A number adds its points for each step above, and takes them off for each below."
        )
    if model.solution.unbounded:
        notes.append(
            "A level whose rows all have one outcome has no points; merge it with another."
        )
    fields = (
        TERM,
        LEVEL,
        Field("points", "Points", Shows.STATISTIC, f"More points make {title} less likely."),
    )
    return Table.of("scorecard", f"Scorecard for {title}", fields, columns, notes)
