import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from regcore.cli import main
from tests.oracles import FORMULA, MODEL, sales
from tests.shared import DATA, needs_shared, shared_json


@pytest.fixture
def book(tmp_path):
    with pd.ExcelWriter(tmp_path / "sales.xlsx") as writer:
        sales().to_excel(writer, sheet_name="Data", index=False)
        sales()[["a", "b", "region"]][:3].to_excel(writer, sheet_name="Plan", index=False)
    return tmp_path / "sales.xlsx"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["fit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@needs_shared
def test_advertising_as_xlsx_gives_rs_figures_with_no_model_text(run, tmp_path):
    pd.read_csv(DATA / "datasets" / "advertising.csv").to_excel(tmp_path / "ads.xlsx", index=False)
    tables, right = (
        json.loads(run(tmp_path / "ads.xlsx", "--json")[1]),
        shared_json("datasets/r_fits.json")[1],
    )
    for ours, theirs in (("estimate", "coef"), ("std_error", "se")):
        values = {row["term"]: row[ours] for row in tables["coefficients"]}
        assert values == pytest.approx(right[theirs], rel=1e-10)
    for key in ("r_squared", "residual_sd", "f"):
        assert tables["fit"][0][key] == pytest.approx(right[key], rel=1e-10)


def test_json_has_the_usual_tables_and_those_asked_for(run, book):
    assert list(json.loads(run(book, MODEL, "--json")[1])) == ["fit", "coefficients", "findings"]
    tables = json.loads(run(book, MODEL, "--json", "--predict-sheet", "plan", "--show", "anova")[1])
    assert set(tables) == {"fit", "coefficients", "forecast", "forecast_total", "anova", "findings"}
    expected = smf.ols(FORMULA, sales()).fit().predict(sales()[:3])
    assert [row["prediction"] for row in tables["forecast"]] == pytest.approx(list(expected))
    assert tables["fit"][0]["penalty"] is None
    assert ["A5", "A42"] in [finding["cells"] for finding in tables["findings"]]


def test_text_is_rounded_and_aligned(run, book):
    status, text, _ = run(book, MODEL, "--range", "A1:G101", "--sheet", "Data")
    lines = text.split("Coefficients\n")[1].splitlines()
    estimate = f"{smf.ols(FORMULA, sales()[:100]).fit().params['a']:.3f}"
    assert status == 0
    assert lines[2].index(estimate) + len(estimate) == lines[0].index("Estimate") + len("Estimate")
    assert "97 of 100 rows used" in text


def test_a_report_is_written_but_never_over_the_data(run, book):
    assert run(book, MODEL, "--report", book.with_name("report.xlsx"))[0] == 0
    assert len(openpyxl.load_workbook(book.with_name("report.xlsx")).sheetnames) > 1
    before = book.read_bytes()
    assert run(book, MODEL, "--report", book)[0] == 2
    assert book.read_bytes() == before


@pytest.mark.parametrize(
    ("file", "arguments", "words"),
    [
        ("absent.xlsx", [], "There is no file"),
        ("damaged.xlsx", [], "damaged"),
        ("sales.xlsx", ["y = prise"], 'no column "prise"'),
        ("sales.xlsx", ["region = a"], "is text"),
        ("sales.xlsx", [MODEL, "--range", "A1:G4"], "Too few rows"),
        ("sales.xlsx", ["--sheet", "Dta"], 'did you mean "Data"'),
        ("sales.xlsx", ["--show", "everything"], "no table"),
    ],
)
def test_bad_input_gets_one_plain_line_and_status_2(run, book, file, arguments, words):
    book.with_name("damaged.xlsx").write_bytes(book.read_bytes()[:900])
    status, output, message = run(book.with_name(file), *arguments)
    assert (status, output, message.count("\n")) == (2, "", 1)
    assert words in message


def test_help_and_any_header_print_in_an_ascii_locale(tmp_path):
    (tmp_path / "a.csv").write_text("価格\x1b[31m,y\n1,2\n2,5\n3,6\n4,9\n", "utf-8")
    ascii_locale = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "regcore", "fit"]
    assert b"--predict" in subprocess.check_output([*command, "--help"], env=ascii_locale)
    output = subprocess.check_output([*command, tmp_path / "a.csv"], env=ascii_locale)
    assert b"2.200" in output
    assert b"\x1b" not in output


def test_the_model_may_follow_an_option(run, book):
    status, printed, _ = run(book, "--json", "--sheet", "Data", "y = a")
    assert (status, json.loads(printed)["fit"][0]["model"]) == (0, "y = a")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_output_gets_one_plain_line(book):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "regcore", "fit", book]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_report_that_runs_out_of_disk_gets_one_plain_line(book):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-m", "regcore", "fit", book, "--report", book.with_name("out.xlsx")],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, 4_000)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "out.xlsx cannot be written" in done.stderr


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_a_driver_of_any_size_is_explained_and_reported(run, tmp_path, size):
    frame, report = sales().dropna()[["a", "y"]], tmp_path / "out.xlsx"
    frame.assign(a=frame.a * size).to_csv(path := tmp_path / "a.csv", index=False)
    assert run(path, "--report", report)[0] == 0
    row, expected = (
        json.loads(run(path, "--json")[1])["coefficients"][1],
        smf.ols("y ~ a", frame).fit(),
    )
    assert row["estimate"] * size == pytest.approx(expected.params["a"])
    assert row["std_error"] * size == pytest.approx(expected.bse["a"])
