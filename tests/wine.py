"""A Windows Python under Wine, for the tests marked `wine`.

`python -m tests.wine` prepares it once. That needs Debian's wine64, xvfb and binutils, and
micromamba. Every workaround here is for Wine alone, and has no place in the product.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from installer.windows import contents
from installer.windows.runtime import pinned_version

CHECKOUT = Path(__file__).parents[1]
HOME = Path(os.environ.get("REGCORE_WINE_HOME") or Path.home() / ".cache" / "regcore-wine")
PREFIX = HOME / "prefix"
# A user's folder may have spaces and accents in its name.
RUNTIME = HOME / "Zoë Python"
SITE = RUNTIME / "Lib" / "site-packages"
PYTHON_VERSION = contents.PYTHON_SERIES
PACKAGES = [
    f"{name}=={pinned_version(name)}" for name in contents.WHEELS if name not in contents.QT_WHEELS
]
_ICU_VERSION = 78
_ICU = HOME / "icu"
_STAMP = HOME / "prepared"
_RECIPE = " ".join([PYTHON_VERSION, *PACKAGES])
_ASSEMBLY = ".globl start, fail\nstart: movl $1, %eax\n ret\nfail: xorl %eax, %eax\n ret\n"
_COLOUR_FUNCTIONS = [
    "GetColorProfileFromHandle",
    "CloseColorProfile",
    "WcsCreateIccProfile",
    "OpenColorProfileW",
]
_DLL_OVERRIDES = [
    "mscoree,mshtml=",  # no offer to download .NET or a browser
    "winemenubuilder.exe,winedbg.exe=d",  # no desktop entries, and a crash must not wait
    "_wmi.pyd=d",  # calls a function that Wine 8 lacks
    "ucrtbase=n,b",  # likewise Wine's C library, for NumPy
    "mscms=n,b",  # and its colour management, for Qt
]


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/lib/wine")


def why_absent():
    if not (program("wine64") and program("Xvfb")):
        return "Wine (wine64) or Xvfb is not installed"
    if not _STAMP.is_file() or _STAMP.read_text() != _RECIPE:
        return "the Windows Python is not prepared; run python -m tests.wine"
    return None


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, display, prefix):
        self.prefix, self.python_path = prefix, RUNTIME / "python.exe"
        self.environment = os.environ | {
            "DISPLAY": f":{display}",
            "LC_ALL": "C.UTF-8",
            "WINEARCH": "win64",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(_DLL_OVERRIDES),
            "WINEPREFIX": str(prefix),
        }

    def quietly(self, name, *arguments):
        """Without pipes, which Wine's services would inherit and hold open."""
        nothing = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run([program(name), *arguments], env=self.environment, timeout=300, **nothing)

    def start_python(self, *arguments, python=None):
        """With three pipes, because Windows' Python cannot start on a redirected file."""
        python = python or self.python_path
        command = [program("wine64"), str(python), "-I", "-X", "utf8", *arguments]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, env=self.environment, **pipes)

    def python(self, *arguments, **which):
        """The exit status, and everything that was printed."""
        with self.start_python(*arguments, **which) as process:
            try:
                output, errors = process.communicate(timeout=180)
            finally:
                process.kill()
        return process.returncode, (output + errors).decode(errors="replace").replace("\r", "")


@contextmanager
def _sole_use(prefix):
    """Two test runs at once would share a registry, and end each other's Wine."""
    import fcntl  # not on Windows, where this module is imported only to skip

    with (prefix.parent / "lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def running(prefix=PREFIX):
    """Wine on a display of its own, and this checkout on the prepared Python's path."""
    prefix.mkdir(parents=True, exist_ok=True)
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with (
        _sole_use(prefix),
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen,
    ):
        if prefix == PREFIX:
            line = f"import sys; sys.path.append({windows_path(CHECKOUT)!a})"
            (SITE / "regcore.pth").write_text(line)
        wine = Wine(int(screen.stdout.readline()), prefix)
        try:
            wine.quietly("wineserver", "--persistent")
            wine.quietly("wine64", "wineboot")
            yield wine
        finally:
            wine.quietly("wineserver", "--kill")  # of this prefix only
            wine.quietly("wineserver", "--wait")
            screen.terminate()


def _install_python():
    create = ["micromamba", "create", "--yes", "--quiet", "--platform", "win-64"]
    staging = HOME / "staging"  # micromamba takes no spaces
    subprocess.run(
        [*create, "--prefix", staging, "--channel", "conda-forge", f"python={PYTHON_VERSION}"],
        check=True,
    )
    icu = ["--no-deps", "--prefix", _ICU, "--channel", "conda-forge", f"icu={_ICU_VERSION}"]
    subprocess.run([*create, *icu], check=True)
    staging.rename(RUNTIME)
    for folder in ("lib", "bin"):  # laid out for Linux; Windows takes "lib" for "Lib"
        shutil.rmtree(RUNTIME / folder, ignore_errors=True)
    for_windows = ["--platform", "win_amd64", "--python-version", PYTHON_VERSION]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    pip += ["--no-compile", "--no-warn-conflicts"]
    subprocess.run([*pip, *for_windows, "--target", SITE, *PACKAGES], check=True)
    for library in SITE.glob("xlwings*.dll"):  # to where pip puts them on Windows
        library.rename(RUNTIME / library.name)


def _add_forwarding_library(library, targets):
    """A DLL that only passes each name on: to a function of another, or to `fail`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "start.s").write_text(_ASSEMBLY)
        lines = (f"{name}={target}\n" for name, target in targets.items())
        Path(folder, "names.def").write_text("".join(["EXPORTS\n", *lines]))
        for step in (
            ["as", "start.s", "-o", "start.o"],
            ["objcopy", "--output-target=pe-x86-64", "--only-section=.text", "start.o"],
            ["ld", "-mi386pep", "--dll", "--entry=start", "start.o", "names.def", "-o", library],
        ):
            subprocess.run(step, cwd=folder, check=True)


def _add_unicode_library(system):
    """Qt imports Windows' own ICU, whose names are those of any other build without its version."""
    for part in ("dt", "uc"):
        shutil.copy(_ICU / "Library" / "bin" / f"icu{part}{_ICU_VERSION}.dll", system)
    module = f"icuuc{_ICU_VERSION}"
    listing = subprocess.check_output(["objdump", "-p", system / f"{module}.dll"], text=True)
    names = re.findall(rf"\s(u\w+)_{_ICU_VERSION}$", listing, re.MULTILINE)
    targets = {name: f"{module}.{name}_{_ICU_VERSION}" for name in names}
    _add_forwarding_library(system / "icuuc.dll", targets)


def configure(wine):
    """Makes a new prefix fit to run Python, with stand-ins for what Wine 8 lacks of Windows."""
    wine.quietly("wine64", "winecfg", "-v", "win10")
    system = wine.prefix / "drive_c" / "windows" / "system32"
    if not (random := system / "bcryptprimitives.dll").exists():  # which Rust's libraries import
        _add_forwarding_library(random, {"ProcessPrng": "advapi32.SystemFunction036"})
    _add_unicode_library(system)
    _add_forwarding_library(system / "mscms.dll", dict.fromkeys(_COLOUR_FUNCTIONS, "fail"))


def prepare():
    if why_absent() is None:
        return
    needed = ["wine64", "Xvfb", "micromamba", "ld"]
    if missing := [name for name in needed if not program(name)]:
        sys.exit(f"Install {', '.join(missing)} first.")
    for folder in (RUNTIME, PREFIX, _ICU, HOME / "staging"):
        shutil.rmtree(folder, ignore_errors=True)
    HOME.mkdir(parents=True, exist_ok=True)
    _install_python()
    with running() as wine:
        configure(wine)
        status, output = wine.python("-c", "import scipy.linalg, python_calamine, xlwings")
    if status:
        sys.exit(f"The Windows Python does not work:\n{output}")
    _STAMP.write_text(_RECIPE)


if __name__ == "__main__":
    prepare()
