"""The `regcore-gui` command."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from gui.faults import FaultReporter, log_file
from gui.preferences import Preferences
from gui.reporting import write_report
from gui.state.landmarks import Landmarks, describe, following
from gui.state.library import Library
from gui.state.project import Place, Project, model_text, parse_spec, sample_project
from gui.state.storage import SUFFIX, read_project
from gui.window import MainWindow
from regcore.errors import RegcoreError, SourceError
from regcore.samples import SAMPLES

BAD_INPUT = 2


def main(arguments: Sequence[str] | None = None) -> int:
    asked = _parser().parse_args(arguments)
    try:
        return _export(asked) if asked.export else _run_window(asked)
    except RegcoreError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    finally:
        if asked.temporary and asked.file:
            _delete_temporary(asked.file)


def create_application(*qt_arguments: str) -> QApplication:
    app = QApplication.instance() or QApplication(["regcore", *qt_arguments])
    assert isinstance(app, QApplication)
    app.setOrganizationName("Regcore")
    app.setApplicationName("Regcore")
    app.setStyle("Fusion")  # the one style that looks the same, in both themes, everywhere
    # Painting calls Python many times, and each call would wait 5 ms behind the worker.
    sys.setswitchinterval(0.0002)
    return app


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("regcore-gui", description="Open Regcore's window.")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help=f"a workbook, a CSV file or a {SUFFIX} project",
    )
    source.add_argument("--sample", choices=SAMPLES, help="open a synthetic sample")
    parser.add_argument("--model", metavar="TEXT", help='such as "Sales = TV + Radio"')
    parser.add_argument("--options", metavar="TEXT", help='such as "method=ridge; penalty=10"')
    parser.add_argument("--sheet", metavar="NAME", help="the sheet to read")
    parser.add_argument("--range", metavar="CELLS", help="such as A1:F99, or a Table's name")
    parser.add_argument(
        "--export",
        type=Path,
        metavar="OUT",
        help="save a .pdf, .html or .xlsx report, and open no window",
    )
    # For Excel's ribbon: FILE is a copy of the selected cells, to be deleted on closing.
    parser.add_argument("--temporary", action="store_true", help=argparse.SUPPRESS)
    return parser


def _requested(asked: argparse.Namespace) -> tuple[Project, Landmarks]:
    landmarks = Landmarks()
    if asked.sample:
        project = sample_project(SAMPLES[asked.sample])
    elif asked.file is None:
        raise SourceError("There is no file to read; give one, as in: regcore-gui sales.xlsx")
    elif asked.file.suffix.lower() == SUFFIX:
        project, landmarks = read_project(asked.file.absolute())
    else:
        project = Project(Place(asked.file.absolute()))
    place, spec = project.data, project.spec
    model = model_text(spec) if asked.model is None else asked.model
    options = str(spec.options) if asked.options is None else asked.options
    place = replace(place, sheet=asked.sheet or place.sheet, cells=asked.range or place.cells)
    project = replace(project, data=place, spec=parse_spec(model, options))
    return project, landmarks if asked.options is None else Landmarks()


def _export(asked: argparse.Namespace) -> int:
    project, landmarks = _requested(asked)
    # Qt's offscreen platform has no fonts on Windows, where no display is needed anyway.
    create_application(*(["-platform", "offscreen"] if sys.platform == "linux" else []))
    library = Library()
    moves = library.moves(project, landmarks) or {}
    if moves:
        print(describe(moves), file=sys.stderr)
    write_report(library, following(project, moves), asked.export)
    return 0


def _run_window(asked: argparse.Namespace) -> int:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise SourceError("There is no display to open a window on; use --export or `regcore fit`.")
    app = create_application()
    FaultReporter(app, log_file()).install()
    try:
        window = MainWindow(Preferences(QSettings()))
    except Exception:
        logging.getLogger(__name__).exception("The window could not start")
        app.processEvents()  # which shows the dialog
        return 1
    window.show()
    if asked.temporary and asked.file:
        window.documents.temporary = asked.file.absolute()
    try:
        if any(
            value is not None
            for value in (asked.sample, asked.model, asked.options, asked.sheet, asked.range)
        ):
            project, landmarks = _requested(asked)
            window.session.open(project, landmarks=landmarks)
        elif asked.file:
            window.documents.open(asked.file)
    except RegcoreError as error:
        window.warning.say(str(error))
    return app.exec()


def _delete_temporary(file: Path) -> None:
    if file.resolve().is_relative_to(Path(gettempdir()).resolve()):
        with suppress(OSError):
            file.unlink()
