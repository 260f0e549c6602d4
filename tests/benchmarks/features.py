"""Times each result, and the growth of time and memory: python -m tests.benchmarks.features"""

import argparse
import time
from functools import partial

import numpy as np

import regcore
from tests.benchmarks.contests import book, table
from tests.benchmarks.speed import best_time, milliseconds, peak_megabytes

KEYS = ("fit", "anova", "residuals", "checks", "findings", "drivers", "explanation", "payback")


def business_table(rows, levels):
    frame, random = table(rows, 10), np.random.default_rng(0)
    frame["shop"] = np.array([f"shop {n}" for n in range(levels)])[random.integers(0, levels, rows)]
    frame["day"] = np.datetime64("2020-01-01") + random.integers(0, 2000, rows).astype("m8[D]")
    return frame


def time_after_fitting(frame, key):
    model = f"y = {' + '.join(frame.columns[:10])} + x0*x1 + shop"
    start = time.perf_counter()
    analysis = regcore.fit(frame, model, "method=ols; spend=x0, x1; margin=40%")
    if key in KEYS:
        start = time.perf_counter()
        analysis.table(key)
    return time.perf_counter() - start


def print_categories(scale):
    """Each result after its fit, on the tables that are timed beside glum and pyfixest."""
    cases = [
        (500_000, 10, 0, "poisson"),
        (500_000, 10, 0, "logistic"),
        (1_000_000, 2, 100_000, "ols"),
        (1_000_000, 2, 100_000, "poisson"),
    ]
    keys = ("fit", "findings", "explanation", "lift")
    print(
        f"\n| Categories | The fit itself | {' | '.join(keys)} |\n|---|{'--:|' * (len(keys) + 1)}"
    )
    for rows, columns, levels, method in cases:
        frame = book(max(int(rows * scale), 2_000), columns, int(levels * scale))
        names = [name for name in frame if name.startswith("c")]
        asked = (
            frame[[method, "Years", *names]],
            f"{method} = {' + '.join(names)}",
            f"method={method}" + "; exposure=Years" * (method == "poisson"),
        )
        times = [best_time(partial(regcore.fit, *asked), 0)]
        for key in keys:
            analysis, start = regcore.fit(*asked), time.perf_counter()
            analysis.table(key)
            times.append(time.perf_counter() - start)
        size = f"{len(frame):,} x {len(names)}, up to {frame[names].nunique().max():,} levels"
        print(f"| {method}, {size} | {' | '.join(map(milliseconds, times))} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows")
    scale = parser.parse_args(arguments).scale
    shapes = [(200, 5), (100_000, 5), (1_000_000, 5), (100_000, 500)]
    frames = [business_table(max(int(rows * scale), 200), levels) for rows, levels in shapes]
    headings = (f"{len(frame):,} rows, {frame.shop.nunique()} levels" for frame in frames)
    print(f"| Result | {' | '.join(headings)} |\n|---|{'--:|' * len(shapes)}")
    for key in ("the fit itself", *KEYS):
        times = (min(time_after_fitting(frame, key) for _ in range(2)) for frame in frames)
        print(f"| {key} | {' | '.join(map(milliseconds, times))} |", flush=True)

    print_categories(scale)

    print("\n| Method | Rows | Time | Peak memory / size of the data |\n|---|--:|--:|--:|")
    for rows in (int(1e6 * scale), int(1e7 * scale)):
        frame = table(rows, 20)
        for method in ("ols", "ridge", "lasso", "robust", "logistic"):
            data = frame.assign(y=frame.y > 0) if method == "logistic" else frame

            def job(data=data, method=method):
                return regcore.fit(data, "y", method=method).table("coefficients")

            share = peak_megabytes(job) / (frame.size * 8 / 1e6)
            print(
                f"| {method} | {rows:,} | {milliseconds(best_time(job, 0))} | {share:.2f}x |",
                flush=True,
            )


if __name__ == "__main__":
    main()
