"""Everything that the user has chosen, as one immutable value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from regcore.design.spec import ModelSpec
from regcore.samples import DATA_SHEET, PLAN_SHEET, Sample


@dataclass(frozen=True)
class Place:
    """Where a table is. An empty sheet or range leaves the choice to Regcore."""

    source: Path | str  # a file, or the pasted text itself
    sheet: str = ""
    cells: str = ""
    is_exact: bool = False  # pasted with every digit, and not as the cells were displayed

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Pasted cells"


@dataclass(frozen=True)
class Project:
    data: Place
    spec: ModelSpec = field(default_factory=ModelSpec)
    pinned: tuple[ModelSpec, ...] = ()
    cases: Place | None = None  # the rows to forecast

    @property
    def paths(self) -> list[Path]:
        places = filter(None, [self.data, self.cases])
        return list(dict.fromkeys(place.path for place in places if place.path))

    def with_each_spec(self, change: Callable[[ModelSpec], ModelSpec]) -> Project:
        return replace(self, spec=change(self.spec), pinned=tuple(map(change, self.pinned)))

    def without_row_numbers(self) -> Project:
        """For another table, where the same numbers would name other rows."""
        return self.with_each_spec(
            lambda spec: replace(spec, options=replace(spec.options, exclude=(), include=()))
        )

    def with_sheet_renamed(self, old: Place, name: str) -> Project:
        is_there = (self.data.source, self.data.sheet) == (old.source, old.sheet)
        return replace(self, data=replace(self.data, sheet=name)) if is_there else self

    def relocated(self, old: Path, new: Path) -> Project:
        def moved(place: Place) -> Place:
            return replace(place, source=new) if place.path == old else place

        return replace(self, data=moved(self.data), cases=self.cases and moved(self.cases))


def sample_project(sample: Sample) -> Project:
    spec = ModelSpec.parse(sample.model, sample.options)
    return Project(Place(sample.path, DATA_SHEET), spec, cases=Place(sample.path, PLAN_SHEET))


def model_text(spec: ModelSpec) -> str:
    """`Sales =` has no drivers yet, where `Sales` alone would mean all of them."""
    return spec.model_text + " =" * (spec.terms == ())


def parse_spec(model: str, options: str) -> ModelSpec:
    outcome, equals, drivers = model.rpartition("=")
    if equals and outcome.strip() and not drivers.strip():
        return replace(ModelSpec.parse(outcome, options), terms=())
    return ModelSpec.parse(model, options)
