"""What can be checked of the Windows setup without building it."""

import os
import subprocess
import sys

import pytest
from packaging.requirements import Requirement

from installer.windows.contents import WHEELS
from installer.windows.runtime import CHECKOUT, PROJECT, pinned_version


def test_the_bundle_has_each_dependency_in_a_version_that_the_project_allows():
    bundled = {name: pinned_version(name) for name in WHEELS}
    for needed in map(Requirement, PROJECT["dependencies"]):
        assert bundled[needed.name.lower()] in needed.specifier


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("pyproject.toml", "a name like Regcore-setup.exe"),
        ("setup.exe", "a name like Regcore-setup.exe"),
        ("Regcore-setup.exe", "needs micromamba"),
    ],
)
def test_a_build_that_cannot_succeed_is_refused_at_once(name, reason, tmp_path):
    command = [sys.executable, CHECKOUT / "installer" / "build_windows.py", "--output", name]
    no_programs = os.environ | {"PATH": ""}
    run = subprocess.run(command, cwd=tmp_path, env=no_programs, capture_output=True, text=True)
    assert run.returncode != 0
    assert reason in run.stderr
    assert not list(tmp_path.iterdir())
