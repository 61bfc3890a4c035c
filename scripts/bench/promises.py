#!/usr/bin/env python3
"""What `explain` promises for padding a training job, against what its padded twin gains.

It reads the jobs' traces and times from accelerated.py's plain run.
"""

from functools import partial
from pathlib import Path

from accelerated import PLAIN, TWINS, job_file, measure_plain
from common import Report, Table, gemmsweep, main, number, once, ratio, read_json, verdict

# The shapes with an odd size are the costliest, and alternatives to the rest would only take time.
ODD_SHAPES = {"gpt2:bf16": 3, "bert:bf16": 3, "llama-odd:bf16": 9}


def explain(job: str, advice: Path) -> None:
    gemms, rows = (job_file(advice.parent, job, ending) for ending in ("gemms.csv", "rows.csv"))
    gemmsweep(
        "explain", "--shapes", gemms, "--top", ODD_SHAPES[job], "-o", rows, "--report", advice
    )


def measure(folder: Path) -> None:
    measure_plain(folder)
    for job in TWINS:
        once(job_file(folder, job, "advice.json"), partial(explain, job))


def report(folder: Path) -> Report:
    step_ms = read_json(folder / PLAIN)
    lines = []
    for job, twin in TWINS.items():
        advice = read_json(job_file(folder, job, "advice.json"))["advice"]
        pads = [one for one in advice if one["recommended"] and one["remedy"] == "pad"]
        changes = [f"{new['from']} → {new['to']}" for one in pads for new in one["changes"]]
        promised = sum(one["saved_us"] for one in pads) / 1e3
        gained = step_ms[job] - step_ms[twin]
        share = ratio(promised, gained)
        figures = [f"{promised:.1f}", f"{gained:.1f}", number(share, ".2f")]
        met = share is not None and abs(share - 1) <= 0.2
        lines.append([f"`{job}`", ", ".join(dict.fromkeys(changes)), *figures, verdict(met)])
    header = ["Training step", "Advice", "Promised, ms", "The padded twin gains", "Ratio"]
    return [Table(header, lines, ["Within 20%"])]


if __name__ == "__main__":
    main(__doc__, measure, report)
