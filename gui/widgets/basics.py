"""Builders for ordinary widgets. Qt reads some text as markup; through these, text stays text."""

import re
from collections.abc import Callable, Iterable
from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None  # None takes up the spare room

_LONGEST_CAPTION = 60


def tip(text: str) -> str:
    """For a tool tip, which cannot be told to take plain text."""
    return text and f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>"


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-longest // 2 :]}"


def caption(text: str, longest: int = _LONGEST_CAPTION) -> str:
    """For a button or a menu, where an ampersand would mark a shortcut."""
    return shorten(text, longest).replace("&", "&&")


def breakable(text: str) -> str:
    """So that a very long word wraps in a narrow place, rather than being cut off."""
    return re.sub(r"\S{24}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)


def label(text: str = "", look: str = "", *, wraps: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setProperty("look", look)
    widget.setAlignment(widget.alignment() | Qt.AlignmentFlag.AlignAbsolute)  # even in Arabic
    if wraps:
        widget.setMinimumWidth(1)  # or one long word would widen the window
    return widget


def button(text: str, act: Callable[[], object], look: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("look", look)
    widget.setAutoDefault(True)  # so that Enter presses it, like Space
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: act())
    return widget


def frame(look: str, layout: QLayout) -> QFrame:
    widget = QFrame()
    widget.setProperty("look", look)
    widget.setLayout(layout)
    return widget


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scroller(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content = holder(layout)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    area.setWidget(content)
    return area


def row(*parts: Part, margin: int = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _filled[Box: QBoxLayout](box: Box, parts: Iterable[Part], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


class Choice(QComboBox):
    """A drop-down list that reports only what the user chooses."""

    def __init__(self, name: str, chosen: Callable[[str], object]) -> None:
        super().__init__(maxVisibleItems=18, minimumContentsLength=6)
        self.setAccessibleName(name)
        self._offered: dict[str, str] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: chosen(self.itemData(index)))

    def offer(self, texts: dict[str, str], current: str) -> None:
        """`texts` holds what to show for each value."""
        if list(texts.items()) != list(self._offered.items()):
            self._offered = texts
            self.clear()
            for value, text in texts.items():
                self.addItem(text, str(value))
        self.setCurrentIndex(self.findData(str(current)))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(520, self.view().sizeHintForColumn(0) + 30))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page past it must not change the model


class Slider(QSlider):
    def __init__(self, name: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setRange(0, steps)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_value(self, value: int) -> None:
        """Without reporting it as the user's."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Entry(QLineEdit):
    """A line of text that reports only what the user changes."""

    def __init__(self, name: str, entered: Callable[[str], object], hint: str = "") -> None:
        super().__init__(placeholderText=hint, maxLength=10**7)
        self.setAccessibleName(name)
        self._entered = entered
        self.editingFinished.connect(self.finish)

    def show_text(self, text: str) -> None:
        """Unless the user is typing in it."""
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)
            self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        """Once the text is entered, Undo and Redo are the window's again."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            if not self.isModified() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False
        return super().event(event)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._entered(self.text().strip())
