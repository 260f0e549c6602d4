"""Makes the pictures in docs/images from the real window: `python -m tests.gui.pictures`."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from gui.app import create_application
from tests.gui.analyst import Analyst

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def take_pictures(analyst, folder):
    window, space = analyst.window, analyst.space

    def picture(name, widget):
        analyst.settle()
        if focused := QApplication.focusWidget():
            focused.clearFocus()
        assert widget.grab().save(str(folder / f"{name}.png"), quality=0)

    middle = space.results.parentWidget()
    window.resize(1366, 860)
    analyst.click(window.start.samples["campaigns"])
    picture("window", window)

    window.resize(1366, 700)
    analyst.tab("Residuals")
    next(iter(analyst.charts().values())).setFocus()
    analyst.key(Qt.Key.Key_N)
    picture("window-residuals", middle)
    analyst.press("Leave out")
    analyst.press("Show in Data")
    picture("window-data", middle)
    analyst.press("Put back")
    analyst.press("Clear")

    analyst.tab("Forecast")
    picture("window-forecast", middle)
    window.set_theme("dark")
    analyst.tab("Compare")
    analyst.press("Pin this model")
    analyst.tick("Newspaper")
    picture("window-compare", middle)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    create_application().setFont(QFont(["Segoe UI", "Open Sans"], 9))
    with tempfile.TemporaryDirectory() as scratch:
        analyst = Analyst(Path(scratch))
        analyst.window.set_theme("light")
        take_pictures(analyst, IMAGES)
        analyst.leave()
