"""Runs a peer whose needs clash with ours, in an environment of its own."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np

BUILD = Path(__file__).parents[2] / "build"


def run_peer(packages, script, given):
    """The script reads JSON from its input, and prints its answer as JSON."""
    home = BUILD / packages[0]
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not home.exists():
        venv.create(home, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    text = json.dumps(given, default=np.ndarray.tolist)
    return json.loads(subprocess.check_output([python, "-c", script], input=text, text=True))
