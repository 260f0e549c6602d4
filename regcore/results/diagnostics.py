"""The residuals, checks and path tables."""

from regcore.design.design import Design
from regcore.results.fields import CV_RMSE, P_VALUE, ROW
from regcore.results.table import Field, Shows, Table, unused_key
from regcore.stats.checks import CHECKS, Verdict
from regcore.stats.model import Model
from regcore.wording import rounded

# fmt: off
_RESIDUALS = (
    ROW,
    Field("actual", "Actual", Shows.ESTIMATE, "The outcome in this row."),
    Field("fitted", "Fitted", Shows.ESTIMATE, "What the model gives for this row."),
    Field("residual", "Residual", Shows.ESTIMATE, "Actual less fitted."),
    Field("standardized", "Standardized", Shows.STATISTIC,
          "The residual in standard deviations; beyond 3 is rare."),
    Field("studentized", "Studentized", Shows.STATISTIC,
          "The standardized residual, judged by a fit that leaves this row out."),
    Field("leverage", "Leverage", Shows.SHARE, "How unusual the row's drivers are, from 0 to 1."),
    Field("cooks_distance", "Cook's distance", Shows.SHARE,
          "How far the estimates move when the row is left out; above 1 is a lot."),
)
_CHECKS = (
    Field("check", "Check", Shows.TEXT, "The assumption, and the test that is used."),
    Field("statistic", "Statistic", Shows.STATISTIC, "The test's statistic."),
    P_VALUE,
    Field("verdict", "Verdict", Shows.TEXT,
          "A problem needs both strong evidence and a size that matters."),
)
# fmt: on


def residuals_table(model: Model) -> Table:
    design = model.design
    columns = {
        "row": design.row_numbers,
        "actual": design.y,
        "fitted": model.fit.fitted,
        "residual": model.fit.residuals,
        "leverage": model.fit.leverage,
        **model.fit.influence._asdict(),
    }
    notes = []
    if design.response.transform:
        notes.append(f"Values are those of {design.response.label}.")
    notes.append(model.fit.remarks.residuals)
    if model.solution.is_perfect:
        notes.append("The fit is exact, so residuals cannot be standardized.")
    elif model.fit.fits_itself.any():
        notes.append("A row with leverage 1 fits itself, so its residual cannot be standardized.")
    return Table.of("residuals", "Residuals", _RESIDUALS, columns, notes)


def checks_table(model: Model) -> Table:
    rows = [
        (check.title.format(found.subject or "group"), *found[:2], _in_words(found))
        for check, found in zip(CHECKS, map(model.once, CHECKS), strict=True)
    ]
    return Table.of_rows("checks", "Checks", _CHECKS, rows)


def _in_words(verdict: Verdict) -> str:
    if verdict.why_not:
        return f"not checked: {verdict.why_not}"
    return "problem" if verdict.fails else "ok"


def why_no_path(design: Design) -> str:
    if design.options.applies("penalty"):
        return ""
    return "Only a penalised fit has a path; use method=ridge, lasso or elastic."


def path_table(model: Model) -> Table:
    path = model.fit.path
    assert path
    fields = [Field("penalty", "Penalty", Shows.ESTIMATE, "Larger penalties shrink more."), CV_RMSE]
    columns = {"penalty": path.penalties, "cv_rmse": path.cv_rmse}
    for label, values in zip(model.design.labels, path.coefficients, strict=True):
        key = unused_key(label, columns)
        fields.append(Field(key, label, Shows.ESTIMATE, "The coefficient at each penalty."))
        columns[key] = values
    note = f"The model uses a penalty of {rounded(model.fit.figures['penalty'], 4)}."
    return Table.of("path", "Penalty path", fields, columns, [note])
