"""Opens, saves and exports, asking first wherever work could be lost."""

from itertools import count
from pathlib import Path

from PySide6.QtCore import QLocale, QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QWidget

from gui import dialogs
from gui.clipboard import paste_cells
from gui.preferences import Preferences
from gui.reporting import write_report
from gui.session import Session
from gui.state.formula import excel_formula
from gui.state.library import stamp
from gui.state.project import Place, Project, sample_project
from gui.state.storage import SUFFIX, encode_project, read_project
from regcore.errors import RegcoreError, SourceError
from regcore.files import save
from regcore.samples import SAMPLES, Sample


class Documents(QObject):
    told = Signal(str, str, object)  # a sentence, and perhaps an offer with its action

    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, session, preferences
        self.temporary: Path | None = None  # a copy of cells from Excel, gone once we close
        session.opened.connect(self._remember)

    @property
    def name(self) -> str:
        session = self._session
        return session.file.name if session.file else session.project.data.name

    def choose_and_open(self) -> None:
        if path := dialogs.choose_to_open(self._window, self._near):
            self.open(path)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX:
            self._open_saved(path.absolute())
        else:
            self._open_place(Place(path.absolute()))

    def open_sample(self, sample: Sample) -> None:
        if self.may_discard():
            self._session.open(sample_project(sample))

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if content and (files := [url for url in content.urls() if url.isLocalFile()]):
            self.open(Path(files[0].toLocalFile()))
        else:
            paste_cells(self._session, self._open_place, "some cells")

    def _open_place(self, place: Place) -> None:
        if self.may_discard():
            self._session.open(Project(place))

    def may_close(self) -> bool:
        if any(isinstance(purpose, Path) for purpose in self._session.worker.purposes):
            self._session.warned.emit("A report is still being written; wait for it, or cancel it.")
            return False
        return self.may_discard()

    def may_discard(self) -> bool:
        if not self._session.is_modified:
            return True
        answer = dialogs.ask_about_unsaved(self._window, self.name)
        return self.save() if answer == dialogs.Answer.Save else answer == dialogs.Answer.Discard

    def save(self) -> bool:
        return self._save_to(self._session.file) if self._session.file else self.save_as()

    def save_as(self) -> bool:
        file = dialogs.name_project(self._window, self._near, Path(self.name).stem)
        return file is not None and self._save_to(file)

    def export(self) -> None:
        session = self._session
        project, library = session.project, session.library
        if file := dialogs.name_report(self._window, self._near, Path(self.name).stem):
            url = QUrl.fromLocalFile(file)
            session.worker.submit(
                file,
                lambda: write_report(library, project, file),
                lambda _: self.told.emit(
                    f"Saved {file}.", "Open it", lambda: QDesktopServices.openUrl(url)
                ),
                self._session.warn,
            )

    def copy_formula(self) -> None:
        project, library = self._session.project, self._session.library
        separator = ";" if QLocale().decimalPoint() == "," else ","

        def work() -> str:
            result = library.evaluate(project)
            analysis = result.require_analysis()
            assert result.grid
            return excel_formula(analysis, result.grid, separator)

        def done(formula: str) -> None:
            QApplication.clipboard().setText(formula)
            if project.data.path is None:
                where = "a sheet that has the pasted cells starting at A1"
            else:
                where = "the workbook" if project.data.path == self.temporary else project.data.name
            self.told.emit(f"Copied. Paste the formula into an empty cell of {where}.", "", None)

        self._session.worker.submit("formula", work, done, self._session.warn)

    @property
    def _near(self) -> Path | None:
        """A file in the folder that the user is likely to want."""
        return next(iter(self._preferences.recent), None)

    def _open_saved(self, file: Path) -> None:
        if not self.may_discard():
            return
        try:
            saved, landmarks = read_project(file)
        except RegcoreError as error:
            self._session.warn(error)
            return
        project = saved
        for path in saved.paths:
            if stamp(path) is None:
                if found := dialogs.find_moved(self._window, path, file):
                    project = project.relocated(path, found)
                elif path == saved.data.path:
                    return
        self._session.open(project, file, landmarks, is_saved=project == saved)

    def _save_to(self, file: Path) -> bool:
        session = self._session
        try:
            if file.suffix.lower() != SUFFIX:
                raise SourceError(
                    f'A project cannot be saved as "{file.name}"; end its name with {SUFFIX}.'
                )
            if self.temporary and self.temporary in session.project.paths:
                self._keep_beside(self.temporary, file)
            project = session.project
            save(encode_project(project, session.landmarks([project]), file), file)
        except (RegcoreError, OSError) as error:
            self._session.warn(error)
            return False
        session.file, session.saved = file, project
        self._remember()
        session.changed.emit()
        return True

    def _keep_beside(self, data: Path, file: Path) -> None:
        names = (f"{file.stem} data{f' {n}' * (n > 1)}{data.suffix}" for n in count(1))
        copy = next(path for path in map(file.with_name, names) if not path.exists())
        save(data.read_bytes, copy)
        self._session.history.rewrite(lambda project: project.relocated(data, copy))
        self._session.refit()
        self.told.emit(
            f"The cells from Excel are kept beside the project, in {copy.name}.", "", None
        )

    def _remember(self) -> None:
        path = self._session.file or self._session.project.data.path
        if path and path not in [self.temporary, *(sample.path for sample in SAMPLES.values())]:
            self._preferences.recent = [path, *self._preferences.recent]
