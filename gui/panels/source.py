"""The bar that says which cells were read and what is fitted to them, both open to change."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from gui.session import Session
from gui.state.project import model_text, parse_spec
from gui.widgets.basics import Choice, Entry, label, row, tip


class SourceBar(QFrame):
    def __init__(self, session: Session, *buttons: QWidget) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "bar")
        self._name = label("", "heading")
        self._sheet_label = label("Sheet", "muted")
        self.sheet = Choice("Sheet", self._choose_sheet)
        self.sheet.setFixedWidth(150)
        self.cells = Entry("Cells", self._choose_cells, "Automatic")
        self.cells.setFixedWidth(120)
        self.cells.setToolTip(
            tip("A range such as A4:K149, or a Table's name. Clear it to have the table found.")
        )
        self.model = Entry("Model text", self._enter_text, "Sales = TV + Radio + TV*Radio")
        self.options = Entry("Options text", self._enter_text, "None")
        place = row(
            self._name,
            self._sheet_label,
            self.sheet,
            label("Cells", "muted"),
            self.cells,
            None,
            *buttons,
        )
        place.insertSpacing(1, 10)
        texts = row(self.model, label("Options", "muted"), self.options)
        texts.setStretch(0, 7)
        texts.setStretch(2, 3)
        grid = QGridLayout(self)
        grid.setContentsMargins(12, 4, 12, 9)
        for line, (title, content) in enumerate([("Data", place), ("Model", texts)]):
            grid.addWidget(label(title, "muted"), line, 0)
            grid.addLayout(content, line, 1)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        place, source, dataset = session.project.data, session.result.source, session.dataset
        self._name.setText(
            self._name.fontMetrics().elidedText(place.name, Qt.TextElideMode.ElideMiddle, 220)
        )
        self._name.setToolTip(tip(str(place.path or "")))
        sheets = (
            {name: name + " (hidden)" * (name in source.hidden) for name in source.sheets if name}
            if source
            else {}
        )
        self.sheet.offer(sheets, place.sheet)
        self.sheet.setVisible(bool(sheets))
        self._sheet_label.setVisible(bool(sheets))
        self.cells.show_text(place.cells or (str(dataset.origin.area) if dataset else ""))
        if not session.is_mistyped:  # a mistake stays, to be mended
            self.model.show_text(model_text(session.spec))
            self.options.show_text(str(session.spec.options))

    def _choose_sheet(self, sheet: str) -> None:
        if sheet != self._session.project.data.sheet:
            self._session.read_from(replace(self._session.project.data, sheet=sheet, cells=""))

    def _choose_cells(self, cells: str) -> None:
        self._session.read_from(replace(self._session.project.data, cells=cells))
        self._refresh()

    def _enter_text(self, _: str) -> None:
        self._session.try_edit(
            lambda: parse_spec(self.model.text(), self.options.text()), is_complete=True
        )
