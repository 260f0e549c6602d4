"""`regcore-excel` against Wine's registry."""

import json
import shutil

import pytest

from tests.wine import PREFIX, RUNTIME, SITE, windows_path

pytestmark = pytest.mark.wine

EXCEL = r"Software\Microsoft\Office\16.0\Excel"
OPTIONS, SECURITY, UNTICKED = (rf"{EXCEL}\{n}" for n in ("Options", "Security", "Add-in Manager"))
SETTINGS = r"Software\VB and VBA Program Settings\Regcore\Engine"
SOLVER, OTHER = r'/R "C:\Office\SOLVER.XLAM"', r'"C:\Tools\MyRegcore.xlam"'

_REGISTRY = """
import json, sys, winreg
root, key, new = getattr(winreg, sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
key = winreg.CreateKey(root, key)
old = dict(winreg.EnumValue(key, n)[:2] for n in range(winreg.QueryInfoKey(key)[1]))
for name in old if new is not None else ():
    winreg.DeleteValue(key, name)
for name, value in (new or {}).items():
    kind = winreg.REG_SZ if type(value) is str else winreg.REG_DWORD
    winreg.SetValueEx(key, name, 0, kind, value)
print(json.dumps(old))
"""


class Computer:
    def __init__(self, wine):
        self.wine = wine

    def registry(self, key, new=None, root="HKEY_CURRENT_USER"):
        """A key's values, which `new` replaces."""
        status, output = self.wine.python("-c", _REGISTRY, root, key, json.dumps(new))
        assert status == 0, output
        return json.loads(output)

    def run(self, action):
        return self.wine.python("-m", "excel_addin", action)

    def broken_links(self):
        status, output = self.run("doctor")
        print(output)  # shown if the test fails
        broken = [line[8:].split(":")[0] for line in output.splitlines() if line[:2] != "ok"]
        assert status == bool(broken), output
        return broken

    @property
    def addins(self):
        return list(PREFIX.glob("drive_c/users/*/AppData/Roaming/Microsoft/AddIns/*"))


@pytest.fixture
def computer(wine):
    computer = Computer(wine)
    for key in (OPTIONS, SECURITY, UNTICKED, SETTINGS):
        computer.registry(key, {})
    computer.registry(
        r"Excel.Application\CurVer", {"": "Excel.Application.16"}, "HKEY_CLASSES_ROOT"
    )
    for file in computer.addins:
        file.unlink()
    return computer


def test_install_twice_and_uninstall_beside_other_add_ins(computer, addin):
    computer.registry(OPTIONS, {"OPEN": SOLVER, "OPEN1": '"regcore.xlam"', "OPEN2": OTHER, "N": 7})
    computer.registry(UNTICKED, {r"C:\Old\Regcore.xlam": "", r"C:\Tools\Other.xlam": ""})
    assert [computer.run("install")[0] for _ in range(2)] == [0, 0]
    options = computer.registry(OPTIONS)
    assert options.pop("OPEN2").endswith(r'\Microsoft\AddIns\Regcore.xlam"')
    assert options == {"OPEN": SOLVER, "OPEN1": OTHER, "N": 7}
    assert computer.registry(SETTINGS)["Python"] == windows_path(RUNTIME / "pythonw.exe")
    assert [file.name for file in computer.addins] == ["Regcore.xlam"]
    assert computer.broken_links() == []

    assert [computer.run("uninstall")[0] for _ in range(2)] == [0, 0]
    assert computer.registry(OPTIONS) == options
    assert computer.registry(UNTICKED) == {r"C:\Tools\Other.xlam": ""}
    assert computer.registry(SETTINGS) == {}
    assert computer.addins == []
    assert len(computer.broken_links()) == 3


def test_doctor_names_each_broken_link(computer):
    assert computer.run("install")[0] == 0
    computer.addins[0].write_bytes(b"older")
    computer.registry(r"Excel.Application\CurVer", {}, "HKEY_CLASSES_ROOT")
    computer.registry(SECURITY, {"RequireAddinSig": 1})
    computer.registry(OPTIONS, {"OPEN": OTHER})
    computer.registry(SETTINGS, {"Python": r"C:\Gone\pythonw.exe", "Libraries": r"C:\Gone"})
    assert computer.broken_links() == [
        "Excel 2016 or later",
        "Excel's security settings",
        "The add-in's file",
        "Excel loads the add-in",
        "Python loads Regcore",
        "xlwings' DLLs",
    ]


def test_a_virtual_environment_in_a_folder_of_another_script(computer):
    folder = PREFIX / "drive_c" / "分析"
    python = folder / "Scripts" / "python.exe"
    shutil.rmtree(folder, ignore_errors=True)
    # Wine 8 lacks that function, and Python then copies files itself.
    script = r"import _winapi, venv; del _winapi.CopyFile2; venv.create(r'C:\分析')"
    assert computer.wine.python("-c", script) == (0, "")
    # As after pip's --user: this command finds Regcore, and Excel's isolated Python would not.
    script = f"import site; site.addsitedir(r'{windows_path(SITE)}'); import excel_addin.__main__"
    status, output = computer.wine.python("-c", script, "install", python=python)
    assert (status, "--user" in output, computer.addins) == (2, True, []), output

    linking = f"import site; site.addsitedir({windows_path(SITE)!a})"
    (folder / "Lib" / "site-packages" / "packages.pth").write_text(linking)
    for library in RUNTIME.glob("xlwings*.dll"):
        shutil.copy(library, folder)
    status, output = computer.wine.python("-m", "excel_addin", "install", python=python)
    assert status == 0, output
    assert computer.registry(SETTINGS)["Python"].isascii()
    assert computer.broken_links() == []


def test_the_stores_python_is_refused(computer):
    script = (
        "import sys, excel_addin.xlam.doctor;"
        r"sys.base_prefix = r'C:\Program Files\WindowsApps\Python'; import excel_addin.__main__"
    )
    status, output = computer.wine.python("-c", script, "install")
    assert (status, "Microsoft Store" in output, computer.addins) == (2, True, [])


def test_nothing_changes_while_excel_is_running(computer):
    script = """
import win32gui
from excel_addin.cli import main
window = win32gui.WNDCLASS()
window.lpszClassName, window.lpfnWndProc = "XLMAIN", {}
win32gui.CreateWindow(win32gui.RegisterClass(window), "Excel", 0, 0, 0, 9, 9, 0, 0, 0, None)
raise SystemExit(main(["install"]))
"""
    status, output = computer.wine.python("-c", script)
    assert (status, output) == (2, "Excel is running; close it, and try again.\n")
    assert computer.addins == []
