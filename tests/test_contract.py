"""Every registered method and function gives every table, chart and report, or says why not.

The cases come from the registries, so one that is added is tested without being named here.
"""

import ast
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import regcore
from regcore.data.dataset import Kind
from regcore.design.options import OPTIONS
from regcore.methods import METHODS
from regcore.reports.excel import workbook_bytes
from regcore.reports.excel.calculator import write_calculators
from regcore.reports.outline import forecasting_models, outline_of
from regcore.results.catalogue import TABLE_KEYS
from regcore.results.charts import catalogue
from regcore.terms.catalogue import FUNCTIONS
from regcore.terms.operators import OPERATORS
from tests.panels import data, panel
from tests.reports.programs import needs_libreoffice, recalculated
from tests.reports.test_calculator import shown, typed_in

ROOT = Path(regcore.__file__).parents[1]
FULL = data(panel(stores=4, periods=157, freq="W", shuffled=True))
FULL["Size"] = np.resize([1.0, 2, 5], len(FULL))
FULL["Won"] = np.where(
    FULL.Sales + np.random.default_rng(0).logistic(0, 60, len(FULL)) > 310, "y", "n"
)
IS_PLAN = FULL.Date.ge("2023-12-10")
ROWS = FULL.assign(Sales=FULL.Sales.mask(IS_PLAN), Won=FULL.Won.mask(IS_PLAN))


def term_of(function):
    if function in OPERATORS.values():
        joins_conditions = function.key.isalpha()
        return (
            f"(Size > 1 {function.key} Price > 4)"
            if joins_conditions
            else f"(Size {function.key} 2)"
        )
    argument = "" if not function.takes else "Size" if Kind.NUMBER in function.takes else "Date"
    return f"{function.key}({argument})"


def fitted(key, terms="Price", outcome="{}", options=""):
    method = METHODS[key]
    name = outcome.format("Won" if method.family.has_event else "Sales")
    payback = "spend=TV; margin=50%" if "spend" in method.options else ""
    text = f"method={key}; grid=TV; {payback}; {options}"
    if method.takes_one_series and "by=" not in options:  # it would give a fit for each store
        text += "; where=Store = S01"
    return regcore.fit(ROWS, f"{name} = TV + {terms}", text)


TERMS = [term_of(function) for function in (*FUNCTIONS, *OPERATORS.values())]
CASES = {
    **{f"{key}: {term}": (key, term) for key in METHODS for term in map(term_of, FUNCTIONS)},
    **{term: ("ols", term) for term in TERMS},
    **{
        f"{key}: {function.key} of the outcome": (key, "Price", f"{function.key}({{}})")
        for key, method in METHODS.items()
        for function in FUNCTIONS
        if function.undo and not (method.family.link.is_curved or method.carries_over)
    },
}


FOR_SOME_QUESTIONS = {"payback", "path", "relativities", "cutoffs", "confusion", "scorecard"}
FOR_SOME_QUESTIONS |= {"contributions", "budget", "response", "split"}


def assert_every_table(analysis):
    for key in TABLE_KEYS:
        if why_not := analysis.why_not(key):
            with pytest.raises(regcore.ModelError, match=why_not[:20]):
                analysis.table(key)
            assert key in FOR_SOME_QUESTIONS or (
                key == "backtest" if analysis.design.response.event else analysis.spec.method.drifts
            )
            continue
        table = analysis.table(key, FULL[IS_PLAN] if key == "accuracy" else None)
        numbers = [table[field.key] for field in table.fields if field.is_numeric]
        assert len(table), key
        assert not numbers or any(np.isfinite(column).any() for column in numbers), key


@pytest.mark.parametrize("name", CASES)
def test_every_table_and_chart(name):
    analysis = fitted(*CASES[name])
    assert_every_table(analysis)
    assert np.isfinite(analysis.table("forecast")["prediction"]).sum() >= 2
    model = analysis.model
    charts = [catalogue.check_chart(model, key) for key in catalogue.check_keys(model)]
    for chart in [*charts, *catalogue.answer_charts(model).values()]:
        assert np.isfinite(chart.extent).all(), chart.title


@pytest.mark.parametrize(
    "options", ["by=Store", "window=150", "by=Store; window=150", "blanks=keep"]
)
@pytest.mark.parametrize("key", METHODS)
def test_every_table_and_the_report_with_groups(key, options):
    analysis = fitted(key, "lag(Price)", options=options)
    assert_every_table(analysis)
    assert workbook_bytes(outline_of(analysis)).startswith(b"PK")


@pytest.mark.calc
@needs_libreoffice
def test_every_calculator_gives_the_fitted_value_of_a_row(tmp_path):
    books, expected = {}, {}
    for name, case in CASES.items():
        analysis, books[name] = fitted(*case), openpyxl.Workbook()
        design = analysis.design
        if not forecasting_models(analysis):  # which the report says
            assert books.pop(name)
            assert analysis.spec.method.drifts
            continue
        write_calculators(books[name], {"": analysis.model})
        typed_in(books[name], {dial: float(design.inputs[dial][7]) for dial in design.dials})
        expected[name] = design.response.to_units(analysis.model.fit.linear_predictor[7])
    found = {name: shown(book)[0] for name, book in recalculated(books, tmp_path).items()}
    assert found == pytest.approx(expected, rel=1e-9)


def test_the_manual_names_every_declaration():
    manual = "".join(
        (ROOT / "docs" / name).read_text("utf-8") for name in ("models.md", "results.md")
    )
    names = [f"`{key}`" for key in (*METHODS, *OPTIONS, *TABLE_KEYS)]
    assert [n for n in [*names, *(f"`{each.key}(" for each in FUNCTIONS)] if n not in manual] == []


def test_no_other_code_asks_which_method_or_function_it_has():
    keys = {*METHODS, *(function.key for function in FUNCTIONS)} - {
        "year",
        "quarter",
        "month",
        "week",
    }
    names = {method.__name__ for method in METHODS.values()} | {key.upper() for key in keys}
    names |= {"GAUSSIAN", "BINOMIAL", "LOGIT", "COUNTER", "YEAR", "QUARTER", "MONTH", "WEEK"}
    tests = []
    for file in (
        f for top in ("regcore", "gui", "excel_addin") for f in (ROOT / top).rglob("*.py")
    ):
        if {"methods", "families", "terms", "data"}.isdisjoint(file.relative_to(ROOT).parts):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                is_instance = (
                    isinstance(node, ast.Call) and getattr(node.func, "id", "") == "isinstance"
                )
                if isinstance(node, ast.Compare | ast.MatchValue) or is_instance:
                    said = {getattr(n, "id", None) for n in ast.walk(node)} & names
                    said |= {n.value for n in ast.walk(node) if isinstance(n, ast.Constant)} & keys
                    tests += [f"{file.name}:{node.lineno}"] if said else []
    assert tests == []
