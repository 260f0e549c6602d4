"""Gathers the licence of everything that the setup installs."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from installer.windows import contents
from installer.windows.runtime import Runtime, pinned_version

_LICENCE_NAME = re.compile(r"LICEN[CS]E|COPYING|NOTICE", re.IGNORECASE)
# Qt's wheels hold only its commercial terms, and Regcore uses it under the LGPL.
_QT_TEXTS = {
    f"{name}.txt": Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")
}

Texts = dict[str, Path]


def collect_licences(runtime: Runtime, folder: Path) -> None:
    """One folder for each package, and a page that lists them."""
    packages = dict(sorted([*_conda_texts(runtime.folder), *_wheel_texts(runtime.site)]))
    for package, texts in packages.items():
        if not texts:
            raise FileNotFoundError(f"{package} has no licence file.")
        for name, text in texts.items():
            (folder / package / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / package / name)
    page = Path(__file__).with_name("bundled.txt").read_text("utf-8")
    page = page.format(packages="\n".join(packages), qt=pinned_version(contents.QT_WHEELS[0]))
    (folder / "bundled.txt").write_text(page, "utf-8", newline="\r\n")


def _conda_texts(python: Path) -> Iterator[tuple[str, Texts]]:
    for file in python.glob("conda-meta/*.json"):
        record = json.loads(file.read_bytes())
        if record["name"] in contents.CONDA:
            texts = Path(record["extracted_package_dir"], "info", "licenses").iterdir()
            yield f"{record['name']}-{record['version']}", {text.name: text for text in texts}


def _wheel_texts(site: Path) -> Iterator[tuple[str, Texts]]:
    for name in contents.WHEELS:
        (wheel,) = distributions(name=name, path=[str(site)])
        texts = {
            "/".join(file.parts[1:]).removeprefix("licenses/"): Path(file.locate())
            for file in wheel.files or ()
            if file.parts[0].endswith(".dist-info") and _LICENCE_NAME.search(file.name)
        }
        yield f"{name}-{wheel.version}", _QT_TEXTS if name in contents.QT_WHEELS else texts
