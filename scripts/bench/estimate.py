#!/usr/bin/env python3
"""How far the estimate of `rank` is from a measured run of the DeepBench shapes."""

import json
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from common import Report, Row, Table, main, program
from runs import DEEPBENCH, of_backend

LARGE_OPERATIONS = 1e10

measure = DEEPBENCH.measure


def estimated_us(rows: Sequence[Row]) -> float:
    columns = ("m", "n", "k", "layout")
    table = [columns, *([row[name] for name in columns] for row in rows)]
    ranked = subprocess.run(
        [program(), "rank", "--shapes=-", f"--gpus={rows[0]['device']}", "--format=json"],
        input="".join(",".join(map(str, line)) + "\n" for line in table),
        capture_output=True,
        text=True,
        check=True,
    )
    return 1e3 * float(json.loads(ranked.stdout)["ranking"][0]["time_ms"])


def report(folder: Path) -> Report:
    rows = of_backend("cublas", DEEPBENCH.rows(folder))
    ratios = [row["time_us"] / estimated_us([row]) for row in rows]
    large = [2 * row["m"] * row["n"] * row["k"] >= LARGE_OPERATIONS for row in rows]
    lines = []
    for label, kinds in [("all", {True, False}), ("from 10 GFLOP", {True}), ("smaller", {False})]:
        chosen = [index for index, kind in enumerate(large) if kind in kinds]
        measured = sum(rows[index]["time_us"] for index in chosen)
        estimated = estimated_us([rows[index] for index in chosen])
        deciles = statistics.quantiles([ratios[index] for index in chosen], n=10)
        times = [f"{time / 1e3:.2f} ms" for time in (estimated, measured)]
        spread = f"{deciles[4]:.2f} ({deciles[0]:.2f} to {deciles[8]:.2f})"
        lines.append([label, len(chosen), *times, f"{estimated / measured - 1:+.0%}", spread])
    header = ["Shapes", "Count", "Estimated", "Measured", "Error"]
    return [Table([*header, "Measured ÷ estimated: median (10th to 90th percentile)"], lines)]


if __name__ == "__main__":
    main(__doc__, measure, report)
