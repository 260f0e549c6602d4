"""Turns a `Project` into results, reading each file and table only once."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gui.state.landmarks import Landmarks, Moves
from gui.state.project import Place, Project
from regcore.analysis import Analysis
from regcore.data.dataset import Dataset, Kind
from regcore.data.grid import Grid
from regcore.data.options import ReadOptions
from regcore.data.reading import read_source
from regcore.data.sources import Source, TextSource, open_source
from regcore.design.choices import with_choices
from regcore.design.options import Options
from regcore.design.resolve import resolve
from regcore.design.spec import ModelSpec
from regcore.errors import ModelError, RegcoreError
from regcore.wording import name_key

Stamp = tuple[int, int] | None


@dataclass(eq=False)
class Result:
    """As far as a project got: a failed fit still has its sheet to show."""

    project: Project  # with whatever it left open filled in
    source: Source | None = None
    grid: Grid | None = None
    dataset: Dataset | None = None
    whole: Analysis | None = None
    group: str = ""  # on show, where there is a fit for each
    analysis: Analysis | None = None  # that group's, or else the whole
    problem: str = ""

    @property
    def shown(self) -> Grid | None:
        """The sheet, or the table as it was turned or joined."""
        return (self.dataset and self.dataset.origin.rearranged) or self.grid

    def require_analysis(self) -> Analysis:
        if self.whole is None:
            raise ModelError(self.problem)
        return self.whole


@dataclass(eq=False)
class Library:
    """Only the worker may call its methods. A new library reads the files afresh."""

    stamps: dict[Path, Stamp] = field(default_factory=dict)  # of each file, when it was read
    group: str = ""  # that the user chose to see
    _sources: dict[Path | str, Source] = field(default_factory=dict)
    _datasets: dict[tuple[Place, ReadOptions], Dataset] = field(default_factory=dict)
    _latest: Analysis | None = None

    def evaluate(self, project: Project) -> Result:
        result = Result(project)
        try:
            self._fill(result)
        except RegcoreError as error:
            result.problem = str(error)
            if result.source and not result.grid:
                with suppress(RegcoreError):  # the cells may show why there is no table
                    sheets = result.source.sheets
                    if sheet := [project.data.sheet] if project.data.sheet in sheets else sheets:
                        result.grid = result.source.grid(sheet[0], project.spec.options.reading)
        return result

    def moves(self, project: Project, earlier: Landmarks) -> Moves | None:
        """Where the rows that were left out are now; None if there is no table to look in."""
        try:
            return earlier.moves(self.dataset(project.data, project.spec)) if earlier.rows else {}
        except RegcoreError:
            return None

    def renamed_sheet(self, project: Project, other_sheets: Collection[str] = ()) -> str:
        """If the project's sheet is gone: the only new one that has the model's columns."""
        place, spec = project.data, project.spec
        with suppress(RegcoreError):
            sheets = self.source(place).sheets
            if not place.sheet or name_key(place.sheet) in map(name_key, sheets):
                return ""
            found = [
                sheet
                for sheet in sheets
                if sheet not in other_sheets and self._has_model(replace(place, sheet=sheet), spec)
            ]
            return found[0] if len(found) == 1 else ""
        return ""

    def _has_model(self, place: Place, spec: ModelSpec) -> bool:
        try:
            columns = list(map(self.dataset(place, spec).find, spec.columns))
        except RegcoreError:
            return False
        return all(column and column.kind is not Kind.EMPTY for column in columns)

    def suited(self, project: Project) -> Project:
        """With a fresh model, if the table lacks a column that the present one needs."""
        reading = replace(project.spec.options.reading, unpivot="")
        fresh = ModelSpec(options=Options(**vars(reading)))
        if self._has_model(project.data, project.spec) or not self._has_model(project.data, fresh):
            return project
        return replace(project, spec=fresh)

    def dataset(self, place: Place, spec: ModelSpec) -> Dataset:
        reading = spec.options.reading
        dataset = self._datasets.get((place, reading))
        # A model that names other columns may be meant for another table on the sheet.
        if dataset is None or not all(map(dataset.find, spec.columns)):
            dataset = self._read(place, reading, spec.columns)
            settled = replace(reading, unpivot=dataset.origin.unpivot)
            self._datasets = {(replace(place, sheet=dataset.origin.sheet), settled): dataset}
            self._datasets[place, reading] = dataset
        return dataset

    def cases(self, place: Place, analysis: Analysis) -> Dataset:
        """The rows to forecast."""
        return read_source(
            self.source(place),
            analysis.case_options,
            sheet=place.sheet or None,
            cells=place.cells,
            wanted=[column.name for column in analysis.driver_columns],
            like=analysis.driver_columns,
        )

    def source(self, place: Place) -> Source:
        if place.source not in self._sources:
            if isinstance(place.source, str):
                self._sources[place.source] = TextSource(
                    place.source, "the pasted cells", is_as_displayed=not place.is_exact
                )
            else:
                self.stamps = self.stamps | {place.source: stamp(place.source)}
                self._sources[place.source] = open_source(place.source)
        return self._sources[place.source]

    def _read(self, place: Place, reading: ReadOptions, wanted: Collection[str]) -> Dataset:
        source, sheet = self.source(place), place.sheet or None
        return read_source(source, reading, sheet=sheet, cells=place.cells, wanted=wanted)

    def _fill(self, result: Result) -> None:
        place, spec = result.project.data, result.project.spec
        result.source = self.source(place)
        result.dataset = dataset = self.dataset(place, spec)
        result.grid = result.source.grid(dataset.origin.sheet, spec.options.reading)
        result.project = replace(result.project, data=replace(place, sheet=dataset.origin.sheet))
        if spec.terms == () and not spec.method.drifts:
            raise ModelError("The model has no drivers yet; tick at least one column on the left.")
        resolved = resolve(dataset, spec)[0]
        if spec.terms is None and not spec.method.drifts:
            spec = resolved = with_choices(resolved, dataset)
        result.project = replace(result.project, spec=resolved)
        if not (self._latest and self._latest.dataset is dataset and self._latest.spec == spec):
            self._latest = Analysis(dataset, spec)
        result.whole = whole = self._latest
        result.project = replace(result.project, spec=whole.spec)
        if whole.fits:
            groups = whole.fits.groups
            is_chosen = groups.labels == self.group
            group = int(is_chosen.argmax()) if is_chosen.any() else whole.fits.first_fitted
            result.group = groups.labels[group]
            result.analysis = whole.part(group)
        else:
            result.analysis = whole


def stamp(path: Path) -> Stamp:
    """What changes when a file is saved."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_mtime_ns, status.st_size
