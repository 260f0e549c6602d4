"""Times Regcore beside its peers: python -m tests.benchmarks.speed [--scale 0.1] [WORD]"""

import argparse
import sys
import tempfile
import time
import tracemalloc
import warnings
from math import nan
from pathlib import Path

from tests.benchmarks.contests import CONTESTS, Process


def best_time(job, seconds):
    """The quickest of at least two runs, which is the one least disturbed by anything else."""
    times = []
    while len(times) < 2 or (sum(times) < seconds and len(times) < 1000):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(job):
    if isinstance(job, Process):
        return job.peak_megabytes() if sys.platform == "linux" else nan
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def milliseconds(seconds):
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f} ms"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the jobs whose name has this")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows")
    asked = parser.parse_args(arguments)
    seconds = 8 * min(1.0, asked.scale)
    print("| Work | Size | Regcore | Peers | Ratio to the fastest peer | Peak memory |")
    print("|---|---|--:|---|--:|--:|")
    for name, contest, rows, columns, details in CONTESTS:
        if asked.word.lower() not in name.lower():
            continue
        rows = max(int(rows * asked.scale), 20 * columns, 10 * details.get("levels", 0))
        # Peers complain at length when they do not converge.
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            ours, peers = contest(Path(folder), rows, columns, **details)
            own = best_time(ours, seconds)
            times = {peer: best_time(job, seconds) for peer, job in peers.items()}
            memory = f"{peak_megabytes(ours):,.1f} MB"
        fastest = min(taken for peer, taken in times.items() if not peer.startswith("("))
        listed = ", ".join(f"{peer} {milliseconds(taken)}" for peer, taken in times.items())
        cells = [
            name,
            f"{rows:,} x {columns}",
            milliseconds(own),
            listed,
            f"{fastest / own:.1f}x",
            memory,
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
