"""The built setup, under Wine. The tests are one computer's history, and run in order."""

import ast
import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from installer.windows import contents
from installer.windows.icon import icon_bytes
from installer.windows.nsis import ICON, compile_setup
from regcore.samples import SAMPLES
from regcore.version import VERSION
from tests import wine as wine_setup
from tests.benchmarks.nist import PROBLEMS
from tests.excel_addin.tables import column, csv_rows, least_squares, matrix, sales
from tests.excel_addin.windows_engine import windows_engine
from tests.installer.computer import PATIENCE, Computer, wait_until
from tests.oracles import correct_digits
from tests.shared import DATA, needs_shared
from tests.wine import CHECKOUT

SETUP = Path(os.environ.get("REGCORE_SETUP", "")).absolute()
pytestmark = [
    pytest.mark.wine,
    pytest.mark.skipif(
        "REGCORE_SETUP" not in os.environ, reason="needs a built setup; run bash .ci/setup"
    ),
]

FOLDER = r"C:\Zoë Müller\Mes programmes\Regcore"
OLD_FOLDER = r"C:\Old programs\Regcore"
OPTIONS = r"Software\Microsoft\Office\16.0\Excel\Options"
APP = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Regcore"
ENGINE = r"Software\VB and VBA Program Settings\Regcore\Engine"
PREFERENCES = r"Software\Regcore\Regcore"
SOLVER, LATER_ADDIN = r'/R "C:\Office\SOLVER.XLAM"', r'/R "C:\Tools\Later.xlam"'
REFUSED, STILL_RUNNING, EXCEL_UNCHANGED = 2, 3, 4
OMITTED = {"error": 0}
# Those of Windows 10 itself. Wine has others too, which would hide a gap in the bundle.
SYSTEM_DLLS = re.compile(
    r"(api-ms-win-.*|kernel32|ntdll|user32|gdi32|advapi32|shell32|shlwapi|ole32|oleaut32|ws2_32"
    r"|version|bcrypt|bcryptprimitives|crypt32|rpcrt4|propsys|iphlpapi|winmm|msi|cabinet|comctl32"
    r"|comdlg32|imm32|dwmapi|uxtheme|dwrite|d3d9|d3d11|d3d12|dxgi|mpr|userenv|authz|netapi32"
    r"|setupapi|wtsapi32|shcore|uiautomationcore|msvcrt|secur32|odbc32|pdh|wininet|rasapi32"
    r"|mswsock|lz32|powrprof|loadperf|wevtapi|ktmw32|credui|urlmon|winhttp|sfc|msimg32)\.dll"
    r"|(oleacc|d3dcompiler_47|ntdsapi|icuuc|mscms)\.dll|winspool\.drv"
)


@pytest.fixture(scope="module")
def computer(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine") / "prefix"
    with wine_setup.running(prefix) as wine:
        wine_setup.configure(wine)
        computer = Computer(wine)
        computer.set_value(OPTIONS, "OPEN", SOLVER)
        computer.files_at_first = computer.files()
        wine.python_path = computer.local(FOLDER) / "runtime" / "python.exe"
        yield computer
    shutil.rmtree(prefix)


@pytest.fixture(scope="module")
def program(computer):
    assert computer.install(SETUP, FOLDER) == 0
    return computer.local(FOLDER)


@pytest.fixture
def desktop(computer, program):
    """Under Wine 8, Qt crashes as it reads the desktop's settings."""
    line = "import PySide6.QtGui as q; q.QGuiApplication.setDesktopSettingsAware(False)"
    hook = program / "runtime" / "Lib" / "site-packages" / "wine.pth"
    hook.write_text(line)
    yield computer
    hook.unlink()


@pytest.fixture(scope="class")
def engine(computer, program):
    with windows_engine(computer.wine, computer.registry()[ENGINE]) as engine:
        yield engine
        engine.end(engine.command)
    wait_until_closed(computer)


@pytest.fixture(scope="module")
def older_setup(tmp_path_factory):
    """The same script around other files, and no Python."""
    folder = tmp_path_factory.mktemp("older")
    program, setup = folder / "program", folder / "older.exe"
    (program / "runtime").mkdir(parents=True)
    (program / "runtime" / "dropped since.py").touch()
    (program / ICON).write_bytes(icon_bytes(CHECKOUT / "gui" / "theme" / "regcore.svg"))
    compile_setup(program, "0.0.1", setup, is_quick=True)
    return setup


def uninstall(computer):
    """As Installed apps does. The uninstaller returns at once, and a copy of it does the work."""
    program, switch = computer.registry()[APP]["QuietUninstallString"].rsplit(" ", 1)
    assert computer.run(program.strip('"'), switch) == 0
    wait_until(lambda: APP not in computer.registry(), "Regcore is no longer listed")


def wait_until_closed(computer):
    wait_until(lambda: not computer.is_running("python"), "Python has ended")


def window_titled(computer, pattern):
    def find():
        windows = computer.ask("windows")
        return next((windows[title] for title in windows if re.fullmatch(pattern, title)), None)

    return wait_until(find, f"a window is titled {pattern}")


@contextmanager
def holding(computer, helper):
    with computer.start(helper) as process:
        try:
            assert process.stdout.readline().strip() == b"ready"
            assert computer.is_running("python")
            yield
            process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    wait_until_closed(computer)


def our_keys(computer):
    keys = computer.registry()
    return {key: values for key, values in keys.items() if "regcore" in f"{key}{values}".lower()}


def addins(computer):
    values = computer.registry()[OPTIONS]
    return {name: "ours" if "Regcore.xlam" in entry else entry for name, entry in values.items()}


class TestWhatIsInstalled:
    def test_the_setup_is_small_and_asks_for_no_administrator(self):
        assert SETUP.stat().st_size <= 90e6
        assert b'level="asInvoker"' in SETUP.read_bytes()

    def test_it_is_listed_and_registered_for_this_user_alone(self, computer, program):
        app = computer.registry()[APP]
        assert (app["DisplayName"], app["DisplayVersion"]) == ("Regcore", VERSION)
        assert computer.local(app["DisplayIcon"]).is_file()
        assert addins(computer) == {"OPEN": SOLVER, "OPEN1": "ours"}
        assert "regcore" not in str(computer.registry(r"HKLM\Software")).lower()
        outside = {file for file in computer.files() if file.parts[0] != "Zoë Müller"}
        names = sorted(file.name for file in outside - computer.files_at_first)
        assert names == ["Regcore.lnk", "Regcore.xlam"]

    def test_it_has_both_dlls_and_no_xlwings_pro(self, program):
        runtime = program / "runtime"
        assert sorted(file.name[:9] for file in runtime.glob("xlwings*.dll")) == [
            "xlwings32",
            "xlwings64",
        ]
        xlwings = [path.name for path in runtime.glob("Lib/site-packages/xlwings/*")]
        assert "com_server.py" in xlwings
        assert not [name for name in xlwings if name == "pro" or name.startswith("xlwingslib")]

    def test_each_package_has_its_licence(self, program):
        texts = [file for file in program.glob("licences/*/**/*") if file.is_file()]
        covered = {file.relative_to(program).parts[1].rpartition("-")[0] for file in texts}
        assert covered == {*contents.CONDA, *contents.WHEELS}
        (qt,) = program.glob("licences/pyside6*/LGPL-3.txt")
        assert "GNU LESSER GENERAL PUBLIC LICENSE" in qt.read_text()

    def test_each_module_has_bytecode_that_cannot_go_stale(self, program):
        sources = list(program.rglob("*.py"))
        tag = contents.PYTHON_SERIES.replace(".", "")
        caches = (
            file.parent / "__pycache__" / f"{file.stem}.cpython-{tag}.pyc" for file in sources
        )
        assert len(sources) > 1000
        assert {cache.read_bytes()[4] for cache in caches} == {1}  # PEP 552: by hash, unchecked

    def test_whatever_our_code_imports_survived_the_trimming(self, computer, program):
        modules = set()
        for package in ("regcore", "excel_addin", "gui"):
            for file in program.glob(f"runtime/Lib/site-packages/{package}/**/*.py"):
                if "calc" in file.relative_to(program).parts:  # for LibreOffice's own Python
                    continue
                for node in ast.walk(ast.parse(file.read_bytes())):
                    if isinstance(node, ast.Import):
                        modules |= {alias.name for alias in node.names}
                    elif isinstance(node, ast.ImportFrom):
                        modules.add(node.module)
        assert {"scipy.special", "pandas", "PySide6.QtWidgets"} <= modules
        assert computer.ask("failed_imports", sorted(modules)) == []

    def test_each_dll_that_is_needed_is_bundled_or_part_of_windows(self, program):
        binaries = [f for f in program.rglob("*") if f.suffix in (".dll", ".pyd", ".exe")]
        headers = subprocess.check_output(["objdump", "-p", *binaries], text=True, errors="replace")
        needed = set(re.findall(r"dll name: (\S+)", headers.lower()))
        missing = needed - {file.name.lower() for file in binaries}
        assert "kernel32.dll" in missing
        assert not [name for name in missing if not SYSTEM_DLLS.fullmatch(name)]

    def test_the_command_reads_a_large_csv_file(self, computer, program):
        data = sales(30_000)
        pd.DataFrame(data[1:], columns=data[0]).to_csv(
            computer.drive / "windows/big.csv", index=False
        )
        command = r".\regcore.cmd", "fit", r"C:\windows\big.csv", "Sales", "--json"
        fit = json.loads(computer.output("cmd", "/c", *command, cwd=program))
        estimates = [row["estimate"] for row in fit["coefficients"]]
        assert estimates == pytest.approx(least_squares(data[1:]))


class TestFormulas:
    def test_they_use_the_installed_python_and_dll(self, engine):
        assert engine.command.startswith(rf'"{FOLDER}\runtime\pythonw.exe" -I ')
        assert engine.library.startswith(FOLDER)

    def test_linreg_coef(self, engine):
        rows = engine.udf("LINREG_COEF", sales(), OMITTED, "labels=no")
        assert column(rows) == pytest.approx(least_squares(sales()[1:]), rel=1e-10)

    def test_ridge_predict(self, engine):
        body, new = sales()[1:], [[20.0, 30.0, "South"], [70.0, 15.0, "North"]]
        ridge = Ridge(alpha=5).fit(matrix(body)[:, 1:], column(body, 3))
        rows = engine.udf("RIDGE_PREDICT", new, sales(), OMITTED, 5.0, "standardize=no")
        np.testing.assert_allclose(column(rows), ridge.predict(matrix(new)[:, 1:]), rtol=1e-10)

    @needs_shared
    @pytest.mark.parametrize("name", PROBLEMS)
    def test_nist_problems_have_13_digits(self, engine, name):
        problem = PROBLEMS[name]
        model = "y" if name == "Longley" else f"y = poly(x, {problem['degree']})"
        options = "labels=no" if problem["intercept"] else "labels=no; intercept=no"
        rows = engine.udf("LINREG_TABLE", csv_rows(DATA / "nist" / f"{name}.csv"), model, options)
        assert correct_digits(column(rows, 0), problem["coef"]) >= 13
        assert correct_digits(column(rows, 1), problem["se"]) >= 13


class TestWindow:
    def test_the_start_menu_opens_it_with_no_console(self, desktop):
        (shortcut,) = desktop.home.rglob("Start Menu/Programs/Regcore.lnk")
        assert rf"{FOLDER}\{ICON}".encode("utf-16-le") in shortcut.read_bytes()
        assert desktop.run("start", "/unix", shortcut) == 0
        window = window_titled(desktop, "Regcore")
        assert list(filter(None, desktop.ask("windows"))) == ["Regcore"]
        desktop.ask("close", window)
        wait_until_closed(desktop)

    def test_a_double_click_opens_a_project(self, desktop, program):
        project = {"format": "regcore", "version": 1, "data": {"path": "Café.xlsx"}}
        project["model"] = {"text": SAMPLES["coffee"].model}
        shutil.copy(SAMPLES["coffee"].path, program / "Café.xlsx")
        (program / "Mon café.regcore").write_text(json.dumps(project))
        for key in (".regcore", "Regcore.Project"):  # Wine 8 overlooks a user's own file types
            places = (rf"{root}\Software\Classes\{key}" for root in ("HKCU", "HKLM"))
            assert desktop.run("reg", "copy", *places, "/s", "/f") == 0
        assert desktop.run("start", "/unix", program / "Mon café.regcore") == 0
        desktop.ask("close", window_titled(desktop, r"Mon café\.regcore - Regcore"))
        wait_until_closed(desktop)

    def test_it_exports_a_report_of_a_sample(self, desktop, program):
        report = rf"{FOLDER}\runtime\Café report.pdf"
        title, _ = desktop.ask("export_sample", "coffee", report)
        assert title.startswith("coffee.xlsx")
        text = subprocess.check_output(["pdftotext", desktop.local(report), "-"], text=True)
        assert {"Units", "Temperature", "Intercept"} <= set(text.split())

    def test_a_fault_is_logged_and_a_dialog_says_where(self, desktop):
        _, dialog = desktop.ask("meet_a_fault")
        (log,) = desktop.home.rglob("errors.log")
        assert "ZeroDivisionError" in log.read_text("utf-8")
        assert "\\".join(log.relative_to(desktop.drive).parts) in dialog


@pytest.mark.usefixtures("program")
class TestRefusals:
    @pytest.fixture(autouse=True)
    def _nothing_changes(self, computer, program):
        before = computer.files(), our_keys(computer)
        yield
        assert (computer.files(), our_keys(computer)) == before

    def test_while_regcore_is_open(self, computer):
        with holding(computer, "stay"):
            assert computer.install(SETUP) == STILL_RUNNING
            assert computer.uninstall_in_place(FOLDER) == STILL_RUNNING

    def test_while_excel_is_open_the_wizard_asks_for_it_to_be_closed(self, computer):
        with holding(computer, "play_excel"):
            assert computer.run("start", "/unix", SETUP) == 0
            wizard = window_titled(computer, "Regcore Setup *")
            assert computer.ask("install_and_cancel", wizard).startswith("Excel is open.")
            assert computer.install(SETUP) == STILL_RUNNING

    def test_a_folder_that_cannot_be_used(self, computer):
        too_deep = "C:\\" + "deep" * 45
        for folder in (too_deep, r"C:\windows\win.ini\Regcore", r"Q:\Regcore", "Regcore"):
            assert computer.install(SETUP, folder) == REFUSED, folder

    def test_another_programs_folder(self, computer):
        other = computer.drive / "windows" / "Other" / "uninstall.exe"
        other.parent.mkdir()
        other.write_text("theirs")
        assert computer.install(SETUP, r"C:\windows\Other") == REFUSED
        assert [file.read_text() for file in other.parent.iterdir()] == ["theirs"]


class TestAgainAndAway:
    def test_installing_again_leaves_one_copy_and_keeps_the_preferences(self, computer, program):
        computer.set_value(OPTIONS, "OPEN2", LATER_ADDIN)
        computer.set_value(PREFERENCES, "theme", "dark")
        files = computer.files()
        (program / "runtime" / "pythonw.exe").unlink()  # as an antivirus program might
        assert computer.install(SETUP) == 0
        assert computer.files() == files
        assert addins(computer) == {"OPEN": SOLVER, "OPEN1": LATER_ADDIN, "OPEN2": "ours"}
        assert computer.registry()[PREFERENCES]["theme"] == "dark"

    def test_uninstalling_leaves_only_what_is_the_users(self, computer, program):
        own = [program / "Notes.txt", program / "runtime" / "Lib" / "Sales.xlsx"]
        for file in own:
            file.write_text("mine")
        uninstall(computer)
        assert our_keys(computer) == {}
        assert addins(computer) == {"OPEN": SOLVER, "OPEN1": LATER_ADDIN}
        left = {computer.drive / file for file in computer.files() - computer.files_at_first}
        assert left == {*own, *program.rglob("*Café*"), *program.glob("*.regcore")}
        assert all(any(path.iterdir()) for path in program.rglob("*") if path.is_dir())

    def test_a_newer_version_replaces_an_older_one_elsewhere(self, computer, older_setup):
        assert computer.run(older_setup, "/S", f"/D={OLD_FOLDER}") == EXCEL_UNCHANGED  # in quotes
        assert computer.local(OLD_FOLDER).exists()
        assert computer.registry()[APP]["DisplayVersion"] == "0.0.1"

        assert computer.install(SETUP, r"C:\分析\Regcore") == 0
        assert not computer.local(OLD_FOLDER).exists()
        assert computer.registry()[APP]["DisplayVersion"] == VERSION
        assert list(addins(computer).values()).count("ours") == 1

        uninstall(computer)
        assert not computer.local(r"C:\分析\Regcore").exists()
        assert our_keys(computer) == {}

    def test_an_add_in_from_pip_outlives_the_uninstaller(self, computer, older_setup):
        assert computer.install(older_setup) == EXCEL_UNCHANGED
        folder = computer.registry()[APP]["InstallLocation"]
        assert computer.local(folder) == computer.home / "AppData/Local/Programs/Regcore"
        computer.set_value(ENGINE, "Libraries", r"C:\windows")
        # With no Python, any attempt on the add-in would end in EXCEL_UNCHANGED.
        assert computer.uninstall_in_place(folder) == 0
        assert computer.registry()[ENGINE] == {"Libraries": r"C:\windows"}
