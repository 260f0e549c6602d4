"""The Compare tab: pinned models side by side."""

from dataclasses import replace
from functools import partial

from gui.pages.page import Page
from gui.pages.section import Items, Tiles
from gui.session import Session
from gui.state.project import model_text
from gui.widgets.basics import button, clear, column, holder, label, row, shorten, tip
from gui.widgets.tiles import Card
from regcore.analysis import Analysis
from regcore.data.addresses import column_letters
from regcore.design.spec import ModelSpec
from regcore.results.comparison import compare
from regcore.results.fields import TERM
from regcore.results.table import Field, Shows, Table

_NAME = Field("model", "Model", Shows.TEXT, "A pinned model, or the one in use.")


class ComparePage(Page):
    def __init__(self, session: Session) -> None:
        self._pinned: tuple[ModelSpec, ...] = ()
        self._list = column()
        self.pin = button("Pin this model", session.pin, "primary")
        advice = (
            "Pin this model, change it, and see which predicts better on rows that it did not see."
        )
        card = Card(
            row(label("Pinned models", "heading"), None, self.pin),
            label(advice, "muted", wraps=True),
            self._list,
        )
        super().__init__(session, card, Tiles(session, self._tables))
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        self.pin.setEnabled(session.spec not in session.project.pinned)
        if session.project.pinned != self._pinned:
            self._pinned = session.project.pinned
            clear(self._list)
            for name, spec in _named(self._pinned).items():
                written = "; ".join(filter(None, [model_text(spec), str(spec.options)]))
                text = label(shorten(written, 200), wraps=True)
                text.setToolTip(tip(written))
                use = button("Use", partial(session.edit, spec, is_complete=True), "link")
                remove = button("Remove", partial(self._unpin, spec), "link")
                use.setAccessibleName(f"Use model {name}")
                remove.setAccessibleName(f"Remove model {name}")
                line = row(label(name, "heading"), text, use, remove)
                line.setStretch(1, 1)
                self._list.addWidget(holder(line))

    def _unpin(self, spec: ModelSpec) -> None:
        kept = tuple(other for other in self._pinned if other != spec)
        self._session.change(replace(self._session.project, pinned=kept))

    def _tables(self, analysis: Analysis) -> Items:
        specs = _named(self._pinned)
        if not specs:
            return []
        if analysis.spec not in specs.values():
            specs["In use"] = analysis.spec
        table = compare(analysis.dataset, list(specs.values()))
        methods = [spec.method.name for spec in specs.values()]
        fields = (_NAME, *(f for f in table.fields if f.key not in ("model", "options")))
        ranking = Table.of(
            table.key,
            table.title,
            fields,
            {**table.columns, "model": list(specs), "method": methods},
            table.notes,
        )
        fitted = {name: Analysis(analysis.dataset, spec) for name, spec in specs.items()}
        return [ranking, _estimates(fitted)]


def _named(pinned: tuple[ModelSpec, ...]) -> dict[str, ModelSpec]:
    return {column_letters(number): spec for number, spec in enumerate(pinned, 1)}


def _estimates(analyses: dict[str, Analysis]) -> Table:
    tables = {name: analysis.table("coefficients") for name, analysis in analyses.items()}
    terms = list(dict.fromkeys(term for table in tables.values() for term in table["term"]))
    fields, columns = [TERM], {TERM.key: terms}
    for name, table in tables.items():
        estimates = dict(zip(table["term"], table["estimate"], strict=True))
        fields.append(Field(name, name, Shows.ESTIMATE, model_text(analyses[name].spec)))
        columns[name] = [estimates.get(term, float("nan")) for term in terms]
    note = "Each model's own estimates, from all the rows that it can use."
    return Table.of("estimates", "Coefficients side by side", fields, columns, [note])
