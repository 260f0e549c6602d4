"""The columns that several tables have."""

from regcore.design.options import Options
from regcore.results.table import Field, Shows
from regcore.wording import as_typed

# fmt: off
TERM = Field("term", "Term", Shows.TEXT, "A driver, or one category compared with its baseline.")
LEVEL = Field("level", "Level", Shows.TEXT, "A category, or a step in a number.")
NOTE = Field("note", "Note", Shows.TEXT, "Why a figure is missing, or how to read it.")
ROW = Field("row", "Row", Shows.ROW, "The row's number on its sheet.")
P_VALUE = Field("p_value", "p-value", Shows.P_VALUE,
                "How often chance alone would give a result this strong. Below 0.05 is the usual "
                "bar.")
CV_RMSE = Field("cv_rmse", "Error on new rows", Shows.ESTIMATE,
                "The typical error for rows that the fit did not see (cross-validated RMSE).")
R_SQUARED = Field("r_squared", "R²", Shows.SHARE,
                  "The share of the outcome's variation that is explained.")
AUC = Field("auc", "AUC", Shows.SHARE,
            "How often a yes is ranked above a no: 0.5 is guessing, 1 is perfect.")
MAE = Field("mae", "Average error", Shows.ESTIMATE, "The average size of the errors.")
MAPE = Field("mape", "Relative error", Shows.PERCENT,
             "The average size of the errors, as a share of the outcome (MAPE).")
ROWS_USED = Field("rows_used", "Rows used", Shows.COUNT, "The rows that the fit is based on.")
METHOD = Field("method", "Method", Shows.TEXT, "How the model was fitted.")
MODEL = Field("model", "Model", Shows.TEXT, "The model text that was fitted.")
OPTIONS = Field("options", "Options", Shows.TEXT, "The options, with any that Regcore settled.")
# fmt: on


def level_text(options: Options) -> str:
    return f"{as_typed(round(100 * options.level, 6))}%"


def interval_fields(options: Options, what: str) -> tuple[Field, Field]:
    level = level_text(options)
    return (
        Field("low", f"Low {level}", Shows.ESTIMATE, f"The lower bound for {what}."),
        Field("high", f"High {level}", Shows.ESTIMATE, f"The upper bound for {what}."),
    )
