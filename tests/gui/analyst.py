"""Drives the window as a person does, by mouse and keyboard, and counts the actions."""

import csv
import io
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QLineEdit,
    QMessageBox,
    QScrollArea,
)

from gui.charts.view import ChartView
from gui.preferences import Preferences
from gui.widgets.tiles import TableTile
from gui.window import MainWindow
from gui.workspace import TABS

LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
NO_KEYS = Qt.KeyboardModifier.NoModifier


def wait_until(is_done, seconds=60):
    """Unlike QTest's own waiting, this lets the worker thread run."""
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.0005)
        QApplication.processEvents()


class Analyst:
    def __init__(self, folder):
        """Starts the program, with its preferences in `folder`."""
        settings = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)
        self.window = window = MainWindow(Preferences(settings))
        self.session, self.space = window.session, window.workspace
        self.actions = 0
        self.questions = []  # the text of each message box that was answered
        window.resize(1366, 700)
        window.show()
        self.settle()

    def leave(self):
        self.session.worker.cancel()
        self.session.saved = self.session.project
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        for _ in range(2):  # showing a result may ask for more
            QApplication.processEvents()
            wait_until(lambda: not self.session.worker.is_busy)
        QApplication.processEvents()

    def click(self, widget, at=None, keys=NO_KEYS):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.scroll_to(widget)
        self.actions += 1
        QTest.mouseClick(widget, LEFT, keys, widget.rect().center() if at is None else at)
        self.settle()

    def point_at(self, widget, at):
        no_button = Qt.MouseButton.NoButton
        move = QMouseEvent(
            QEvent.Type.MouseMove, at, widget.mapToGlobal(at), no_button, no_button, NO_KEYS
        )
        QApplication.sendEvent(widget, move)

    def scroll_to(self, widget):
        for area in self.window.findChildren(QScrollArea):
            if area.widget().isAncestorOf(widget):
                area.ensureWidgetVisible(widget)
        QApplication.processEvents()

    def press(self, text):
        buttons = self.window.findChildren(QAbstractButton)
        self.click(
            next(b for b in buttons if b.isVisible() and b.text().replace("\n", " ") == text)
        )

    def key(self, key, keys=NO_KEYS):
        self.actions += 1
        if not QApplication.activePopupWidget():
            self.window.activateWindow()
            wait_until(self.window.isActiveWindow)
        target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
        QTest.keyClick(target, key, keys)
        self.settle()

    def type_into(self, entry, text):
        self.click(entry)
        entry.selectAll()
        QTest.keyClick(entry, Qt.Key.Key_Backspace)
        entry.insert(text)
        self.key(Qt.Key.Key_Return)

    def choose(self, choice, text):
        self.click(choice)
        view = choice.view()
        index = choice.model().index(choice.findText(text, Qt.MatchFlag.MatchContains), 0)
        assert index.isValid(), text
        view.scrollTo(index)
        at = view.visualRect(index).center()
        # The pointer must travel, or Qt takes the click for part of the one that opened the list.
        for way in (at + QPoint(30, 0), at):
            self.point_at(view.viewport(), way)
        self.click(view.viewport(), at)
        assert not view.isVisible()

    def tab(self, title):
        bar = self.space.results.tabBar()
        self.click(bar, bar.tabRect(TABS.index(title)).center())

    def tick(self, name, term=None):
        tree, item = self.space.columns.tree, self.space.columns.items[name]
        if term:
            item = next(c for c in map(item.child, range(item.childCount())) if c.text(0) == term)
        tree.scrollToItem(item)
        box = tree.visualRect(tree.indexFromItem(item))
        self.click(tree.viewport(), QPoint(box.left() + 9, box.center().y()))

    def column_menu(self, name, *path):
        tree = self.space.columns.tree
        index = tree.indexFromItem(self.space.columns.items[name], 1)
        tree.scrollTo(index)
        self.click(tree.viewport(), tree.visualRect(index).center())
        self.pick_from_menu(*path)

    def menu(self, title, *path):
        bar = self.window.menuBar()
        self.click(bar, bar.actionGeometry(_action(bar, title)).center())
        self.pick_from_menu(*path)

    def pick_from_menu(self, *path):
        menu = QApplication.activePopupWidget()
        for text in path:
            action = _action(menu, text)
            wait_until(menu.isVisible)
            self.click(menu, menu.actionGeometry(action).center())
            menu = action.menu() if text != path[-1] else None

    @contextmanager
    def answering(self, *answers):
        """In the dialogs that open: a path is typed, and anything else is a button to press."""
        waiting = list(answers)
        self.actions += len(waiting)

        def answer(dialog):
            if not waiting:
                dialog.reject()
                raise AssertionError(f"Nobody expected {dialog}")
            if isinstance(dialog, QMessageBox):
                self.questions.append(dialog.text())
                QTest.mouseClick(dialog.button(waiting.pop(0)), LEFT)
            else:
                name = dialog.findChild(QLineEdit, "fileNameEdit")
                name.setText(str(waiting.pop(0)))
                QTest.keyClick(name, Qt.Key.Key_Return)
                if dialog.isVisible():
                    dialog.reject()

        def look():
            dialog = QApplication.activeModalWidget()
            if dialog and not dialog.property("answered"):
                dialog.setProperty("answered", True)
                # From another timer, as this one must go on to see any dialog within the dialog.
                QTimer.singleShot(0, lambda: answer(dialog))

        timer = QTimer(interval=5)
        timer.timeout.connect(look)
        timer.start()
        try:
            yield
        finally:
            timer.stop()
        assert not waiting

    def open(self, path):
        with self.answering(path):
            self.key(Qt.Key.Key_O, CTRL)

    def texts(self):
        return [label.text() for label in self.window.findChildren(QLabel) if label.isVisible()]

    def sees(self, words):
        return any(words in text for text in self.texts())

    def tile(self, title):
        tiles = self.window.findChildren(TableTile)
        return next(t for t in tiles if t.isVisible() and t.view.accessibleName() == title)

    def copied(self, title):
        """A table, through its Copy button: a dict for each row, by heading."""
        self.click(self.tile(title).copy_button)
        self.actions -= 1  # reading a result is no step towards it
        rows = csv.DictReader(io.StringIO(QApplication.clipboard().text()), dialect="excel-tab")
        return [{heading: _number(text) for heading, text in row.items()} for row in rows]

    def estimates(self):
        self.tab("Coefficients")
        return {row["Term"]: row["Estimate"] for row in self.copied("Coefficients")}

    def charts(self):
        views = self.window.findChildren(ChartView)
        return {view.chart.title: view for view in views if view.isVisible()}

    @property
    def model(self):
        return self.space.source.model.text()

    @property
    def options(self):
        return self.space.source.options.text()

    @property
    def status(self):
        return self.window.status.rows.text()


def _action(menu, text):
    titles = {action.text().replace("&", ""): action for action in menu.actions()}
    return titles.get(text) or next(action for title, action in titles.items() if text in title)


def _number(text):
    try:
        return float(text)
    except ValueError:
        return text
