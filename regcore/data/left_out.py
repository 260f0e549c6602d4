"""Which of a table's rows are not read as data, and the findings that say so."""

from collections.abc import Sequence

import numpy as np

from regcore.arrays import Ints
from regcore.data.addresses import row_runs
from regcore.data.dataset import Dataset
from regcore.data.options import ReadOptions
from regcore.data.totals import Verdict
from regcore.errors import SourceError
from regcore.findings import Finding, Remedy, Severity
from regcore.wording import count, row_listing

_A_FEW = 5  # summaries; more are worth a warning


def leave_out(
    table: Dataset, verdict: Verdict, hidden_rows: Sequence[int], options: ReadOptions
) -> tuple[Ints, tuple[Finding, ...]]:
    """`table` still has all its rows."""
    if not (len(verdict.summaries) or len(verdict.doubtful) or len(hidden_rows)):
        return verdict.summaries, ()
    summaries, doubtful = (rows[~np.isin(rows, options.include)] for rows in verdict)
    hidden = np.setdiff1d(np.intersect1d(table.row_numbers, hidden_rows), summaries).astype(np.intp)
    findings = []

    def report(code: str, is_warning: bool, rows: Ints, text: str, remedy: Remedy | None) -> None:
        if len(rows):
            message = text.format(row_listing(rows.tolist()), count(len(rows), "row"))
            severity = Severity.WARNING if is_warning else Severity.NOTE
            findings.append(Finding(code, severity, message, table.whole_rows(rows), remedy))

    text = "Totals and other summaries are not data, and are left out ({})."
    remedy = Remedy("Keep as data", options=f"include={row_runs(summaries)}")
    report("totals", len(summaries) > _A_FEW, summaries, text, remedy)
    text = "A total or another summary may be among the data ({}); it is kept, so please check it."
    remedy = Remedy("Leave out", options=f"exclude={row_runs(doubtful)}")
    report("possible_total", True, doubtful, text, remedy)
    if options.hidden is None:
        text = "The table has {1} hidden or filtered out ({0}). Such rows count, as in LINEST."
        remedy = Remedy("Use only visible rows", options="hidden=no")
        report("hidden_rows", True, hidden, text, remedy)
    elif not options.hidden:
        report("hidden_rows", False, hidden, "Hidden rows are left out, as you asked ({}).", None)
        summaries = np.union1d(summaries, hidden)
    if len(summaries) == len(table):
        raise SourceError(
            f"Every row of {table.origin} is hidden or a summary; clear the filter, or choose "
            "other cells."
        )
    return summaries, tuple(findings)
