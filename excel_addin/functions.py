"""The worksheet functions. Each docstring is the help that Excel shows.

From Python they take rows of cells as `Range.Value2` gives them, and return a list of rows.
"""

from excel_addin import layout
from excel_addin.arguments import one_text
from excel_addin.cells import Block, Rows
from excel_addin.new_data import read_new_data
from excel_addin.registry import Registry
from excel_addin.request import OMITTED, Request, request
from excel_addin.statistic import statistic

FUNCTIONS = Registry()


@FUNCTIONS.declare("Shop", "Model")
def LINREG_COEF(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Fits a regression, and returns each term with its coefficient."""
    return layout.coefficients(request(data, model, options))


@FUNCTIONS.declare("Shop", "Model", '"level=90%"')
def LINREG_TABLE(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Returns the coefficients with their standard errors, p-values and confidence intervals."""
    asked = request(data, model, options)
    return layout.whole(asked, asked.analysis.table("coefficients"))


@FUNCTIONS.declare("Shop", "Model")
def LINREG_SUMMARY(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Returns the quality of the fit, the ANOVA and the coefficients in one block, for reading."""
    return layout.summary(request(data, model, options))


@FUNCTIONS.declare("Shop", "Model")
def LINREG_RESID(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Returns the fitted value, residual and influence of each row, to stand beside the data.
    A row that was left out is #N/A."""
    return layout.residuals(request(data, model, options))


@FUNCTIONS.declare("Shop", "Model", failure=layout.failure_as_finding)
def LINREG_CHECK(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Lists what to know about the data and the fit, with the cells concerned and a remedy.
    Answers in words even when the fit fails."""
    return layout.findings(request(data, model, options))


@FUNCTIONS.declare("Shop", "Model")
def LINREG_EXPLAIN(data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Explains the result in plain sentences, one to a row."""
    asked = request(data, model, options)
    return layout.whole(asked, asked.analysis.table("explanation"))


@FUNCTIONS.declare('"drivers"', "Shop", "Model")
def LINREG_SHOW(
    table: Block, data: Block, model: Block = OMITTED, options: Block = OMITTED
) -> Rows:
    """Returns any of Regcore's result tables, by its key."""
    key = one_text(table, "table", "anova").strip().lower()
    asked = request(data, model, options)
    if key == "findings":
        return layout.findings(asked)
    return layout.with_notes(asked, asked.analysis.table(key))


@FUNCTIONS.declare('"p_value(Ad spend)"', "Shop", "Model", failure=lambda error, reason: [[error]])
def LINREG_STAT(stat: Block, data: Block, model: Block = OMITTED, options: Block = OMITTED) -> Rows:
    """Returns one value of the fit, such as R-squared or the p-value of a term. With by or
    window, returns each group beside its value."""
    name = one_text(stat, "stat", "r_squared")
    return statistic(request(data, model, options).analysis, name)


@FUNCTIONS.declare("Plan", "Shop", "Model", '"interval=prediction"')
def LINREG_PREDICT(
    new_data: Block, data: Block, model: Block = OMITTED, options: Block = OMITTED
) -> Rows:
    """Predicts the outcome for each row of new_data. The option interval=prediction or
    interval=mean adds a low and a high. A row that cannot be predicted is #N/A."""
    return _predict(new_data, request(data, model, options, predicts=True))


@FUNCTIONS.declare("Shop", "7", '"Units"')
def LINREG_FORECAST(
    data: Block, periods: Block, model: Block = OMITTED, options: Block = OMITTED
) -> Rows:
    """Forecasts the next periods of each series, and returns their dates, forecasts and ranges."""
    return layout.forecast(request(data, model, options, periods=periods))


@FUNCTIONS.declare("Shop", "Model", "10")
def RIDGE_COEF(
    data: Block, model: Block = OMITTED, penalty: Block = OMITTED, options: Block = OMITTED
) -> Rows:
    """Fits a ridge regression, which steadies the coefficients of drivers that move together,
    and returns each term with its coefficient."""
    return layout.coefficients(request(data, model, options, method="ridge", penalty=penalty))


@FUNCTIONS.declare("Plan", "Shop", "Model")
def RIDGE_PREDICT(
    new_data: Block,
    data: Block,
    model: Block = OMITTED,
    penalty: Block = OMITTED,
    options: Block = OMITTED,
) -> Rows:
    """Predicts the outcome for each row of new_data from a ridge regression."""
    asked = request(data, model, options, method="ridge", penalty=penalty, predicts=True)
    return _predict(new_data, asked)


@FUNCTIONS.declare("Shop", "Model")
def LASSO_COEF(
    data: Block, model: Block = OMITTED, penalty: Block = OMITTED, options: Block = OMITTED
) -> Rows:
    """Fits a lasso regression, which sets the coefficients of weak drivers to zero, and returns
    each term with its coefficient."""
    return layout.coefficients(request(data, model, options, method="lasso", penalty=penalty))


@FUNCTIONS.declare("Plan", "Shop", "Model", "0.5")
def LASSO_PREDICT(
    new_data: Block,
    data: Block,
    model: Block = OMITTED,
    penalty: Block = OMITTED,
    options: Block = OMITTED,
) -> Rows:
    """Predicts the outcome for each row of new_data from a lasso regression."""
    asked = request(data, model, options, method="lasso", penalty=penalty, predicts=True)
    return _predict(new_data, asked)


def _predict(new_data: Block, asked: Request) -> Rows:
    cases = read_new_data(new_data, asked.analysis)
    forecast = asked.analysis.predict(cases)
    return layout.predictions(asked, forecast, rows_above=new_data.height - len(cases))
