"""What users stored with 0.1.0 still opens, and gives the same numbers."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from gui.state.landmarks import Landmarks
from gui.state.library import Library
from gui.state.storage import encode_project, read_project
from tests.released.formulas import FORMULAS, PLAN, RECORD, TABLE, numbers

ANSWERS = json.loads(RECORD.read_text())
SAVED = Path(__file__).with_name("saved-0.1.0.regcore")  # by that release's own writer


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_gives_the_same_numbers_in_the_same_cells(name, monkeypatch):
    # The table's errors drift, and ranges then widen: the changelog has that.
    monkeypatch.setattr("regcore.validation.widening.errors_drift", lambda model: False)
    now = numbers(name)
    assert ANSWERS[name]
    assert {place: now.get(place) for place in ANSWERS[name]} == pytest.approx(
        ANSWERS[name], rel=1e-7
    )


def logged(rows):
    return rows.assign(Log=np.log(rows.Price))


def test_a_project_opens_whole_and_survives_being_saved_again(tmp_path):
    project, landmarks = read_project(SAVED)
    library = Library()
    analysis = library.evaluate(project).require_analysis()
    names = ["Date", "Region", "Price", "Ads", "Code", "Weight", "Won", "Sales"]
    rows = pd.DataFrame(TABLE[1:], columns=names).drop(index=3).dropna()
    oracle = smf.wls("Sales ~ Region + Log + Ads + Code", logged(rows), weights=rows.Weight).fit()

    assert sorted(analysis.table("coefficients")["estimate"]) == pytest.approx(
        sorted(oracle.params)
    )
    assert (
        str(analysis.spec.options)
        == "method=ols; weights=Weight; level=0.9; exclude=5; spend=Ad-spend; margin=0.4"
    )
    assert library.moves(project, landmarks) == {}
    forecast = analysis.predict(library.cases(project.cases, analysis))
    plan = pd.DataFrame(PLAN[1:], columns=names[:-2])
    assert forecast["prediction"] == pytest.approx(oracle.predict(logged(plan)).to_numpy())
    pinned = [
        library.evaluate(replace(project, spec=spec)).require_analysis() for spec in project.pinned
    ]
    assert [each.design.labels[1:] for each in pinned] == [
        ["quarter(Date): Q2", "quarter(Date): Q3", "quarter(Date): Q4", "Price/Unit"],
        ["Region: North", "Region: South", "Season (code)^2"],
    ]

    (file := tmp_path / "again.regcore").write_bytes(encode_project(project, Landmarks(), file))
    assert read_project(file)[0] == project
