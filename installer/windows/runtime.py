"""Assembles the private Windows Python that the setup installs."""

import re
import shutil
import subprocess
import tomllib
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from installer.windows import contents

CHECKOUT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
_SOURCES = ("regcore", "excel_addin", "gui", "pyproject.toml", "README.md")
_PATIENCE = 900  # seconds, for any one program


class Runtime:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.folder, self.site = folder, folder / "Lib" / "site-packages"
        self._scratch = scratch
        # Bytecode is specific to a version of Python, so a Linux twin of that version writes it.
        self._twin = scratch / "twin" / "bin" / "python"

    @property
    def regcore_version(self) -> str:
        (installed,) = distributions(name=PROJECT["name"], path=[str(self.site)])
        return installed.version

    def install(self) -> None:
        create = "micromamba", "create", "--yes", "--quiet", "--override-channels", "-cconda-forge"
        run(*create, "-p", self._twin.parents[1], f"python={contents.PYTHON_SERIES}", "pip")
        for_windows = "--platform=win-64", "--no-deps", "-p", self.folder
        run(*create, *for_windows, *(f"{name}={v}" for name, v in contents.CONDA.items()))

        pip = self._twin, "-I", "-m", "pip", "install", "--quiet", "--root-user-action=ignore"
        wheels_only = "--no-deps", "--no-compile", "--platform=win_amd64", "--only-binary=:all:"
        sources = copy_sources(self._scratch / "sources")
        pins = [f"{name}=={pinned_version(name)}" for name in contents.WHEELS]
        run(*pip, *wheels_only, "--target", self.site, *pins, sources)

        # Each DLL goes where Windows finds it with no help from PATH.
        for library in self.site.glob("xlwings*.dll"):
            library.rename(self.folder / library.name)
        for library in self.folder.glob("Library/bin/*.dll"):
            if not (self.folder / library.name).exists():
                library.rename(self.folder / "DLLs" / library.name)

    def trim(self) -> None:
        _remove(path for pattern in contents.UNUSED for path in list(self.folder.glob(pattern)))
        _remove(
            path for pattern in contents.UNUSED_PACKAGES for path in list(self.site.glob(pattern))
        )
        for pattern, kept in contents.ONLY.items():
            _remove([path for path in self.site.glob(pattern) if path.stem not in kept])

    def precompile(self) -> None:
        """Unchecked, because bytecode that went by file times would be stale once unpacked."""
        options = "-q", "-j0", "--invalidation-mode=unchecked-hash", "-s", self.folder
        run(self._twin, "-I", "-Wignore", "-m", "compileall", *options, self.folder / "Lib")


def pinned_version(name: str) -> str:
    """The one that the tests run on."""
    pins = (CHECKOUT / "installer" / "pins.txt").read_text("utf-8")
    versions: dict[str, str] = dict(re.findall(r"^([\w-]+)==(\S+)", pins, re.MULTILINE))
    return versions[name]


def copy_sources(folder: Path) -> Path:
    """setuptools would pack whatever an earlier build had left in the checkout."""
    folder.mkdir()
    for name in _SOURCES:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, folder / name)
        else:
            shutil.copy(CHECKOUT / name, folder)
    return folder


def run(*command: str | Path) -> None:
    subprocess.run(list(map(str, command)), check=True, timeout=_PATIENCE)


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
