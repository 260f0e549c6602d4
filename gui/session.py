"""The open project and its results. Panels and pages talk to this, never to each other."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from gui.state import edits
from gui.state.history import History
from gui.state.landmarks import UNCHECKED, Landmarks, Moves, describe, following
from gui.state.library import Library, Result
from gui.state.project import Place, Project
from gui.worker import Worker, explain
from regcore.analysis import Analysis
from regcore.arrays import Ints
from regcore.data.addresses import parse_area
from regcore.data.dataset import Dataset
from regcore.design.spec import ModelSpec
from regcore.errors import LimitError, RegcoreError
from regcore.progress import Cancelled

NO_ROWS: Ints = np.empty(0, np.intp)


class Session(QObject):
    changed = Signal()  # anything that a control shows
    outdated = Signal()  # the results on show are no longer the project's
    evaluated = Signal()  # there is a new result, which may be a failure
    loaded = Signal()  # the data has been read afresh
    opened = Signal()  # and it is another project's
    selection_changed = Signal()
    cells_wanted = Signal(object)  # a list of areas to show on the sheet
    warned = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.library = Library()
        self.history = History(Project(Place("")))
        self.result = Result(self.project)  # the latest, even while a newer one is on its way
        self.is_open = self.is_current = self.is_loading = False
        self.is_mistyped = False  # something was entered that is not part of the project
        self.file: Path | None = None  # of the project
        self.saved: Project | None = self.project
        self.selection = NO_ROWS  # ascending row numbers
        self._gesture: object = None
        self._unchecked = Landmarks()  # kept until there is a table to look for their rows in

    @property
    def project(self) -> Project:
        return self.history.present

    @property
    def spec(self) -> ModelSpec:
        return self.project.spec

    @property
    def dataset(self) -> Dataset | None:
        return self.result.dataset

    @property
    def analysis(self) -> Analysis | None:
        """Only ever that of the project as it stands."""
        return self.result.analysis if self.is_current else None

    @property
    def is_modified(self) -> bool:
        return self.project != self.saved

    @property
    def can_undo(self) -> bool:
        return self.history.can_move(-1) or self.is_mistyped

    def open(
        self,
        project: Project,
        file: Path | None = None,
        landmarks: Landmarks | None = None,
        *,
        is_saved: bool = True,
    ) -> None:
        """What is open stays, unless the new data can be read."""

        def adopt() -> None:
            self.history, self.file, self.is_open = History(project), file, True
            self.saved = project if is_saved and (file or project.data.path) else None

        self._load(project, landmarks or Landmarks(), () if file else None, adopt, self.opened.emit)

    def reload(self) -> None:
        sheet = self.project.data.sheet

        def forget_other_sheets_rows() -> None:
            """Only the rows of the table in view can be followed to their new places."""
            self.history.rewrite(lambda p: p if p.data.sheet == sheet else p.without_row_numbers())

        steps = [step for step in self.history.steps if step.data.sheet == sheet]
        known = self.result.source.sheets if self.result.source else ()
        self._load(
            self.project, self.landmarks(steps), known, forget_other_sheets_rows, lambda: None
        )

    def landmarks(self, projects: list[Project]) -> Landmarks:
        return Landmarks.of(self.dataset, projects) if self.dataset else self._unchecked

    def change(self, project: Project, gesture: object = None) -> None:
        """Changes that share a `gesture`, such as one drag of a slider, are undone together."""
        if project != self.project:
            continues = gesture is not None and gesture is self._gesture
            (self.history.amend if continues else self.history.push)(project)
            self._gesture = gesture
            self.refit()
        elif self.result.problem:
            self.refit()

    def edit(self, spec: ModelSpec, gesture: object = None, *, is_complete: bool = False) -> None:
        """A model that is typed, or comes from a remedy or a pin, is complete."""
        if self.dataset and not is_complete:
            spec = edits.completed(self.spec, spec, self.dataset)
        old, new, project = self.spec.options, spec.options, replace(self.project, spec=spec)
        is_renumbered = (old.stack, old.unpivot) != (new.stack, new.unpivot)
        if is_renumbered and new.exclude and new.exclude == old.exclude:
            project = project.without_row_numbers()
            self.warned.emit("The rows are now numbered anew, so none is left out by its number.")
        self.change(project, gesture)

    def try_edit(self, make: Callable[[], ModelSpec], *, is_complete: bool = False) -> None:
        """For typed input. Until a mistake is mended, it stands in the place of the results."""
        try:
            self.edit(make(), is_complete=is_complete)
        except RegcoreError as error:
            self.worker.drop("fit")
            self.is_mistyped = True
            self._fail(error)

    def set_options(self, **changes: object) -> None:
        self.try_edit(lambda: edits.with_options(self.spec, **changes))

    def read_from(self, place: Place) -> None:
        """Other cells of the same source."""
        project, old, source = (
            replace(self.project, data=place),
            self.project.data,
            self.result.source,
        )
        if (
            source and old.sheet and old.sheet not in (*source.sheets, place.sheet)
        ):  # it has been renamed
            self.history.rewrite(lambda step: step.with_sheet_renamed(old, place.sheet))
            self.reload()
            return
        # A Table's name, or an address with a sheet in it, may lead to another sheet too.
        if place.sheet != self.project.data.sheet or (place.cells and not parse_area(place.cells)):
            project = project.without_row_numbers()
        if place != self.project.data:
            self.change_table(project)

    def change_table(self, project: Project) -> None:
        """The model starts afresh if its columns are not in the new table."""
        if project != self.project:
            self.history.push(project)
            self._evaluate(lambda library: library.evaluate(library.suited(project)))

    def travel(self, steps: int) -> None:
        """Undo is one step back, and redo one step forward."""
        self.history.move(0 if self.is_mistyped and steps < 0 else steps)
        self._gesture = None
        self.refit()

    def refit(self) -> None:
        project = self.project
        self._evaluate(lambda library: library.evaluate(project))

    def show_group(self, label: str) -> None:
        self.library.group = label
        self.refit()

    def select(self, rows: Ints) -> None:
        self.selection = rows
        self.selection_changed.emit()

    def set_selection_left_out(self, left_out: bool) -> None:
        if self.dataset and len(self.selection):
            rows = self.selection[np.isin(self.selection, self.dataset.row_numbers)]
            try:
                self.edit(edits.with_rows(self.spec, rows, left_out=left_out))
            except LimitError as error:
                self.warn(error)

    def pin(self) -> None:
        if self.spec not in self.project.pinned:
            self.change(replace(self.project, pinned=(*self.project.pinned, self.spec)))

    def warn(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.warned.emit(explain(error))

    def _evaluate(self, work: Callable[[Library], Result]) -> None:
        library, self.is_current, self.is_mistyped = self.library, False, False
        self.outdated.emit()
        self.worker.submit("fit", lambda: work(library), self._accept, self._fail)
        self.changed.emit()

    def _accept(self, result: Result) -> None:
        if not self.is_modified:
            self.saved = result.project
        self.history.amend(result.project)
        if result.grid is not self.result.grid:
            self.select(NO_ROWS)
        self._publish(result)

    def _fail(self, error: Exception) -> None:
        self._publish(replace(self.result, whole=None, analysis=None, problem=explain(error)))

    def _publish(self, result: Result) -> None:
        self.result, self.is_current = result, True
        self.outdated.emit()
        self.evaluated.emit()
        self.changed.emit()

    def _load(
        self,
        project: Project,
        landmarks: Landmarks,
        known_sheets: Collection[str] | None,
        before: Callable[[], None],
        after: Callable[[], None],
    ) -> None:
        """With `known_sheets`, a sheet that is gone is looked for under the other names."""
        library, place = Library(), project.data

        def work() -> tuple[Result, str, Moves | None]:
            name = "" if known_sheets is None else library.renamed_sheet(project, known_sheets)
            found = project.with_sheet_renamed(place, name or place.sheet)
            moves = library.moves(found, landmarks)
            result = library.evaluate(following(found, moves or {}))
            # A file with no table may still have one on another sheet, or with other options.
            if not (result.dataset or (result.source and project.data.path)):
                raise RegcoreError(result.problem)
            return result, name, moves

        def done(loaded: tuple[Result, str, Moves | None]) -> None:
            result, name, moves = loaded
            self.worker.drop("fit")
            self.library, self.is_loading, self.is_mistyped = library, False, False
            before()
            self._unchecked = landmarks if moves is None else Landmarks()
            self.history.rewrite(
                lambda step: following(
                    step.with_sheet_renamed(place, name or place.sheet), moves or {}
                )
            )
            self._accept(result)
            self.loaded.emit()
            after()
            news = [f'Sheet "{place.sheet}" is gone, so "{name}" is read instead.'] if name else []
            if moves or (moves is None and result.dataset):
                news.append(describe(moves) if moves else UNCHECKED)
            if news:
                self.warned.emit(" ".join(news))

        def failed(error: Exception) -> None:
            self.is_loading = False
            self.changed.emit()
            self.warn(error)

        self.is_loading = True
        self.worker.submit("load", work, done, failed)
        self.changed.emit()
