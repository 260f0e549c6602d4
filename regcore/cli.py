"""The `regcore` command."""

import argparse
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from regcore.analysis import Analysis, fit
from regcore.design.ahead import future_cases
from regcore.design.cases import Cases
from regcore.errors import RegcoreError
from regcore.reports.text import table_text
from regcore.reports.views import group_quality
from regcore.results.catalogue import TABLE_KEYS
from regcore.results.findings import tabulate
from regcore.results.table import Table
from regcore.version import VERSION

_MOST_FITS_SHOWN = 2_000  # unasked, since the fit table takes each group in turn
_EXAMPLES = """examples:
  regcore fit sales.xlsx
  regcore fit sales.xlsx "Sales = TV + Radio + TV*Radio + Region + month(Date)"
  regcore fit sales.xlsx Sales --options "method=ridge" --predict-sheet Plan
  regcore fit sales.xlsx --options "spend=TV, Radio; margin=40%" --show payback"""


def run() -> int:
    """As a process of its own, which ends too soon to gain from collecting garbage."""
    gc.disable()
    status = main()
    gc.freeze()  # or exiting would collect it after all
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # any header, in any locale
    asked = _parse(sys.argv[1:] if arguments is None else arguments)
    try:
        print(_run_fit(asked), flush=True)
    except RegcoreError as error:
        print(error, file=sys.stderr)
        return 2
    except MemoryError:
        print("There is not enough memory; use fewer rows or columns.", file=sys.stderr)
        return 2
    except OSError as error:
        # Without this, exiting would try to write the rest, and fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as under `| head`
            print(f"The result cannot be written ({error.strerror}).", file=sys.stderr)
            return 2
    return 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="regcore", description="Regression on workbooks.")
    parser.add_argument("--version", action="version", version=f"Regcore {VERSION}")
    command = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "fit",
        help="fit a model to a workbook or a CSV file",
        description="Fit a model to a workbook or a CSV file.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = command.add_argument
    add("file", metavar="FILE", help="xlsx, xlsm, xlsb, xls, ods or delimited text")
    add(
        "model",
        metavar="MODEL",
        nargs="?",
        default="",
        help='such as "Sales = TV + Radio"; without it, the last column of numbers is the outcome',
    )
    add("--sheet", metavar="NAME", help="without it, the sheet with the best table")
    add("--range", metavar="CELLS", help="an address such as A1:F99, or an Excel Table's name")
    add("--options", metavar="TEXT", default="", help='such as "method=ridge; penalty=10"')
    add("--predict", metavar="FILE", help="new rows to forecast")
    add("--predict-sheet", metavar="NAME", help="their sheet; alone, a sheet of the fitted file")
    add(
        "--show",
        metavar="KEY",
        action="append",
        default=[],
        help=f"one more table, and may be repeated: {', '.join(TABLE_KEYS)}",
    )
    add("--json", action="store_true", help="print the tables unrounded, as JSON")
    add("--report", metavar="OUT.xlsx", help="also write an Excel report")
    if list(arguments[:1]) == ["fit"]:  # so that the model may follow an option
        return command.parse_intermixed_args(arguments[1:])
    return parser.parse_args(arguments)


def _run_fit(asked: argparse.Namespace) -> str:
    analysis = fit(asked.file, asked.model, asked.options, sheet=asked.sheet, cells=asked.range)
    if asked.predict or asked.predict_sheet:
        cases = analysis.cases(asked.predict or asked.file, sheet=asked.predict_sheet)
    else:
        cases = future_cases(analysis.design)
    shown = [key.strip().lower() for key in asked.show]
    tables = _usual_tables(analysis, cases, shown, is_read=not asked.json)
    if asked.report:
        _write_report(analysis, cases, asked)
    if asked.json:
        return json.dumps({key: table.records() for key, table in tables.items()}, allow_nan=False)
    return "\n\n".join(map(table_text, tables.values()))


def _usual_tables(
    analysis: Analysis, cases: Cases, shown: list[str], *, is_read: bool
) -> dict[str, Table]:
    """With those to be `shown`. Of a thousand groups, only what a reader can take in is usual."""
    keys = ["explanation"] if is_read and not analysis.fits else []
    keys += ["fit"] if not analysis.fits or len(analysis.fits.groups) <= _MOST_FITS_SHOWN else []
    keys += ["coefficients", *(("forecast", "forecast_total") if len(cases) else ())]
    tables = {key: analysis.table(key, cases) for key in keys}
    if analysis.fits and is_read and "fit" in tables and "fit" not in shown:
        tables["fit"] = group_quality(tables["fit"])
    if scored := analysis.accuracy(cases):
        tables["accuracy"] = scored
    tables |= {key: analysis.table(key, cases) for key in shown if key not in tables}
    tables.setdefault("findings", tabulate(analysis.findings))
    return tables


def _write_report(analysis: Analysis, cases: Cases, asked: argparse.Namespace) -> None:
    from regcore.reports.excel import write_excel_report

    sources = [Path(file) for file in (asked.file, asked.predict) if file]
    write_excel_report(analysis, Path(asked.report), source=sources, cases=cases)
