"""A control for each option that declares a title, in plain words."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from gui.session import Session
from gui.state import edits
from gui.widgets.basics import Choice, Entry, column, holder, label, scroller
from regcore.design.options import OPTIONS, Option, Options
from regcore.wording import as_typed


class OptionsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choices: dict[str, Choice] = {}
        self.ticks: dict[str, QCheckBox] = {}
        self.entries: dict[str, Entry] = {}
        self._rows = {
            key: holder(column(*self._control(key, option), spacing=3))
            for key, option in OPTIONS.items()
            if option.title
        }
        form = column(*self._rows.values(), None, spacing=10)
        form.setContentsMargins(0, 10, 2, 0)
        self.setLayout(column(scroller(form)))
        session.changed.connect(self._refresh)

    def _control(self, key: str, option: Option) -> list[QWidget]:
        title, choose = option.title, partial(self._set, key)
        if isinstance(getattr(Options, key), bool):
            self.ticks[key] = tick = QCheckBox(title)
            tick.clicked.connect(lambda: choose(tick.isChecked()))
            return [tick]
        if option.choices:
            self.choices[key] = Choice(title, choose)
            return [label(title), self.choices[key]]
        read = edits.as_share if option.is_share else str
        hint = option.example and f"such as {option.example}"
        self.entries[key] = Entry(title, lambda text: choose(read(text)), hint)
        return [label(title), self.entries[key]]

    def _set(self, key: str, value: object) -> None:
        session = self._session
        if key == "headers":  # which renames the columns
            session.change_table(
                replace(session.project, spec=edits.with_options(session.spec, headers=value))
            )
        else:
            session.try_edit(lambda: edits.with_option(session.spec, key, value))

    def _refresh(self) -> None:
        options, dataset = self._session.spec.options, self._session.dataset
        for key, widget in self._rows.items():
            widget.setVisible(options.applies(key))
        for key, tick in self.ticks.items():
            tick.setChecked(getattr(options, key))
        for key, entry in self.entries.items():
            is_share = OPTIONS[key].is_share
            entry.show_text(
                f"{as_typed(100 * getattr(options, key))}%" if is_share else options.text_of(key)
            )
        for key, choice in self.choices.items():
            choices, current = OPTIONS[key].choices, options.text_of(key)
            texts = choices(dataset.columns if dataset else ()) if choices else {}
            texts.setdefault(current, current)
            choice.offer(texts, current)
