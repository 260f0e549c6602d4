"""The menu bar, and the shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from gui.help import show_about, show_help
from gui.theme.appearance import THEMES
from gui.widgets.basics import caption
from gui.workspace import TABS
from regcore.design.spec import ModelSpec
from regcore.samples import SAMPLES

if TYPE_CHECKING:
    from gui.window import MainWindow

_Key = QKeySequence.StandardKey
Condition = Callable[[], object]


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._session = window, window.session
        self._conditions: dict[QAction, Condition] = {}
        bar = window.menuBar()
        self._add_file(bar.addMenu("&File"))
        self._add_edit(bar.addMenu("&Edit"))
        self._add_model(bar.addMenu("&Model"))
        self._add_view(bar.addMenu("&View"))
        self._add_help(bar.addMenu("&Help"))
        self._session.changed.connect(self._refresh)
        self._session.selection_changed.connect(self._refresh)
        self._refresh()

    def _add_file(self, menu: QMenu) -> None:
        documents, is_open = self._window.documents, self._is_open
        self._add(menu, "&Open…", documents.choose_and_open, _Key.Open)
        self._recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._list_recent)
        samples = menu.addMenu("Open a sa&mple")
        for sample in SAMPLES.values():
            self._add(samples, caption(sample.title), partial(documents.open_sample, sample))
        self._add(menu, "Re&load the data", self._session.reload, "Ctrl+R", is_open)
        menu.addSeparator()
        self._add(menu, "&Save project", documents.save, _Key.Save, is_open)
        self._add(menu, "Save project &as…", documents.save_as, "Ctrl+Shift+S", is_open)
        self.export = self._add(
            menu, "&Export report…", documents.export, "Ctrl+E", self._has_result
        )
        menu.addSeparator()
        self._add(menu, "E&xit", self._window.close, "Ctrl+Q")

    def _add_edit(self, menu: QMenu) -> None:
        window, session = self._window, self._session
        self.undo = self._add(
            menu,
            "&Undo",
            partial(session.travel, -1),
            _Key.Undo,
            lambda: self._is_open() and session.can_undo,
        )
        self.redo = self._add(
            menu,
            "&Redo",
            partial(session.travel, 1),
            "Ctrl+Y; Ctrl+Shift+Z",
            lambda: self._is_open() and session.history.can_move(1),
        )
        menu.addSeparator()
        self._add(menu, "&Copy", window.copy, _Key.Copy, self._is_open)
        self.formula = self._add(
            menu,
            "Copy as E&xcel formula",
            window.documents.copy_formula,
            "Ctrl+Shift+C",
            self._has_result,
        )
        self._add(menu, "&Paste cells", window.paste, _Key.Paste)
        menu.addSeparator()
        self._add(
            menu, "&Find a column", lambda: window.workspace.find_column(), _Key.Find, self._is_open
        )
        self._add(
            menu,
            "Edit the &model text",
            lambda: window.workspace.source.model.setFocus(),
            "Ctrl+L",
            self._is_open,
        )

    def _add_model(self, menu: QMenu) -> None:
        session = self._session

        def has_selection() -> object:
            return self._is_open() and len(session.selection)

        self._add(
            menu,
            "&Leave out the selected rows",
            partial(session.set_selection_left_out, True),
            "Del",
            has_selection,
        )
        self._add(
            menu,
            "Put the selected rows &back",
            partial(session.set_selection_left_out, False),
            "Ins",
            has_selection,
        )
        menu.addSeparator()
        self._add(menu, "&Pin for comparison", session.pin, "Ctrl+D", self._has_result)
        self._add(
            menu,
            "&Start again from the first model",
            lambda: session.edit(ModelSpec()),
            "",
            self._is_open,
        )
        menu.addSeparator()
        self._add(menu, "&Fit again", session.refit, "F5", self._is_open)
        self._add(menu, "&Cancel the work in progress", session.worker.cancel, "Esc")

    def _add_view(self, menu: QMenu) -> None:
        window = self._window
        for index, title in enumerate(TABS):
            self._add(
                menu, title, partial(window.show_tab, index), f"Ctrl+{index + 1}", self._is_open
            )
        self._add(
            menu,
            "F&indings",
            lambda: window.workspace.findings.enter(),
            f"Ctrl+{len(TABS) + 1}",
            self._is_open,
        )
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme, title in THEMES.items():
            action = group.addAction(self._add(themes, title, partial(window.set_theme, theme)))
            action.setCheckable(True)
            action.setChecked(theme == window.preferences.theme)

    def _add_help(self, menu: QMenu) -> None:
        self._add(menu, "&Model text and keys", partial(show_help, self._window), "F1")
        self._add(menu, "&About Regcore", partial(show_about, self._window))

    def _add(
        self,
        menu: QMenu,
        title: str,
        act: Callable[[], object],
        keys: _Key | str = "",
        condition: Condition | None = None,
    ) -> QAction:
        def run() -> None:
            self._window.finish_typing()
            act()

        action = menu.addAction(title)
        action.setShortcuts(
            QKeySequence.listFromString(keys)
            if isinstance(keys, str)
            else QKeySequence.keyBindings(keys)
        )
        action.triggered.connect(run)
        if condition:
            self._conditions[action] = condition
        return action

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            self._add(
                self._recent, caption(str(path), 80), partial(self._window.documents.open, path)
            )
        self._recent.setEnabled(not self._recent.isEmpty())

    def _is_open(self) -> bool:
        return self._session.is_open and not self._session.is_loading

    def _has_result(self) -> bool:
        return self._is_open() and not self._session.result.problem

    def _refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
