import pytest
from PySide6.QtCore import QLocale, QSettings, Qt

from gui.app import create_application
from tests.gui.analyst import Analyst
from tests.gui.shops import shop_rows, write_workbook


@pytest.fixture(scope="session")
def app(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QLocale.setDefault(QLocale.c())
    return create_application()


@pytest.fixture
def new_analyst(app, qtbot, tmp_path, caplog):
    """Each call starts the program afresh, with the same preferences."""
    # Qt's own file dialog keeps its history in the user's settings.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path))
    analysts = []

    def start():
        analysts.append(Analyst(tmp_path))
        return analysts[-1]

    yield start
    for analyst in analysts:
        analyst.leave()
    assert not [record for record in caplog.get_records("call") if record.name.startswith("gui.")]


@pytest.fixture
def analyst(new_analyst):
    return new_analyst()


@pytest.fixture
def shop_file(tmp_path):
    rows = shop_rows()
    plan = [row[:-1] for row in rows[:4]]
    return write_workbook(tmp_path / "shop.xlsx", Shop=[["Weekly sales"], [], *rows], Plan=plan)


@pytest.fixture
def shop(analyst, shop_file):
    """An analyst with the shop's workbook open."""
    analyst.open(shop_file)
    return analyst
