"""Sets up a clone of Regcore, given nothing but Python.

    python installer/start.py                  opens the window on a sample
    python installer/start.py test [ARGS...]   runs the tests, passing ARGS to pytest

Everything goes into the folder .venv, except the system libraries that Qt needs on Linux.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = Path("installer", "pins.txt")
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 14)
SAMPLE = "coffee"

# What Qt loads from the system, and the Debian package that holds each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}

_START_QT = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"
_PRINT_SAMPLE = f"""
from regcore.cli import main
from regcore.samples import SAMPLES
sample = SAMPLES["{SAMPLE}"]
raise SystemExit(main(["fit", str(sample.path), sample.model, "--options", sample.options]))
"""


def main(arguments: list[str]) -> int:
    if arguments[:1] not in ([], ["test"]):
        print(__doc__)
        return 0 if arguments[0] in ("-h", "--help") else 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Regcore needs Python 3.14 or later; install it, and run this again with it.")
    if arguments:
        install(".[dev]")
        install_system_packages(missing_qt_packages())
        return run(PYTHON, "-m", "pytest", *arguments[1:])
    install(".")
    if reason := prepare_window():
        status = run(PYTHON, "-c", _PRINT_SAMPLE)
        say(f"\nThat is a sample's analysis. The window did not open, because {reason}.")
        say(f"For your own data: {PYTHON.with_name('regcore')} fit FILE")
        return status
    return run(PYTHON, "-m", "gui", "--sample", SAMPLE)


def install(target: str) -> None:
    """Install the project into the environment, unless nothing has changed since last time."""
    if not succeeds(PYTHON, "-c", f"import pip, sys; assert sys.version_info >= {OLDEST_PYTHON}"):
        create_environment()
    recipe = (ROOT / "pyproject.toml").read_bytes() + (ROOT / PINS).read_bytes()
    # The clone's place counts, since the installation points to it.
    name = f"installed-{hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()[:16]}"
    with_tools = ENVIRONMENT / f"{name}-dev"  # which serves the window too
    stamp = ENVIRONMENT / name if target == "." else with_tools
    if stamp.exists() or with_tools.exists():
        return
    say(f"Installing Regcore into {ENVIRONMENT}; the first time takes a few minutes.")
    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if run(PYTHON, *pip, "--constraint", PINS, "--editable", target):
        sys.exit("The installation failed, as pip says above; check the network and try again.")
    for older in ENVIRONMENT.glob("installed-*"):
        older.unlink()
    stamp.touch()


def create_environment() -> None:
    if not succeeds(sys.executable, "-c", "import ensurepip"):  # Debian ships it apart
        install_system_packages([f"python3.{sys.version_info.minor}-venv"])
    if run(sys.executable, "-m", "venv", "--clear", ENVIRONMENT):
        sys.exit(f"{ENVIRONMENT} could not be made; see the message above.")


def prepare_window() -> str:
    """The reason why no window can open, if there is one."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        return "there is no display"
    has_libraries = install_system_packages(missing_qt_packages())
    if succeeds(PYTHON, "-c", _START_QT):
        return ""
    if has_libraries:
        return "Qt could not connect to the display"
    return "Qt lacks the system libraries named above the analysis"


def missing_qt_packages() -> list[str]:
    if sys.platform != "linux":
        return []
    return [package for library, package in QT_LIBRARIES.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(packages: list[str]) -> bool:
    """Install them as root, and otherwise say how. Returns whether they are now there."""
    if not packages:
        return True
    if not shutil.which("apt-get"):
        say(f"Install your system's equivalents of these Debian packages: {' '.join(packages)}")
        return False
    command = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    if sys.platform != "win32" and os.geteuid() == 0:
        say(f"Installing system packages: {' '.join(packages)}")
        run("apt-get", "update", "-qq")
        if run("env", "DEBIAN_FRONTEND=noninteractive", *command, "-qq") == 0:
            return True
    say(f"Some system packages are missing. Install them with:\n  sudo {' '.join(command)}")
    return False


def run(*command: "str | Path") -> int:
    return subprocess.call(command, cwd=ROOT)


def succeeds(*command: "str | Path") -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
