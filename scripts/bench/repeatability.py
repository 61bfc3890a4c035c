#!/usr/bin/env python3
"""How well the default sweep repeats in the other direction, and what a row costs."""

import statistics
from pathlib import Path

from common import (
    Report,
    Row,
    Table,
    gemmsweep,
    load,
    main,
    once,
    read_json,
    timed,
    verdict,
    write_json,
)
from runs import SWEEP

DOWNWARD = "sweep-down.csv"
SECONDS = "sweep-down-seconds.json"


def sweep_downward(path: Path) -> None:
    seconds = timed(lambda: gemmsweep(*SWEEP.words(), "--order=down", "-o", path))
    write_json(path.with_name(SECONDS), seconds)


def measure(folder: Path) -> None:
    SWEEP.measure(folder)
    once(folder / DOWNWARD, sweep_downward)


def by_key(path: Path) -> dict[tuple[int, str], Row]:
    return {(row["size"], row["backend"]): row for row in load(path)[1]}


def report(folder: Path) -> Report:
    up, down = by_key(folder / SWEEP.file), by_key(folder / DOWNWARD)
    gaps = [100 * abs(down[key]["time_us"] / row["time_us"] - 1) for key, row in up.items()]
    predicted = statistics.fmean(
        gap <= 2 * row["noise_pct"] for gap, row in zip(gaps, up.values(), strict=True)
    )
    middle, high = statistics.median(gaps), statistics.quantiles(gaps, n=20)[-1]
    cost = read_json(folder / SECONDS) / len(down)
    met = middle <= 0.7 and high <= 3 and predicted >= 0.9 and cost <= 0.25
    figures = [*(f"{gap:.2f}%" for gap in (middle, high, max(gaps))), f"{predicted:.1%}"]
    line = [len(up), *figures, f"{cost:.3f} s", "0.7%; 3%; any; 90%; 0.25 s", verdict(met)]
    header = ["Rows", "Median", "95th percentile", "Worst", "Within twice `noise_pct`"]
    return [Table([*header, "Time a row"], [line], ["Targets", ""])]


if __name__ == "__main__":
    main(__doc__, measure, report)
