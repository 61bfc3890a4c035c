#!/usr/bin/env python3
"""The time and memory of `gemmsweep health` against the number of GPUs. Needs no GPU."""

import copy
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from common import Report, Table, gemmsweep, main, once, program, read_json, write_json

COUNTS = (1000, 10_000, 20_000)
GPUS_PER_HOST = 8
SICK_EVERY = 1000


def write_fleet(folder: Path, template: Path, first: int, last: int) -> None:
    """A file for each GPU, with the fields and size of a real one and made-up figures."""
    original = json.loads(template.read_text())
    for gpu in range(first, last):
        document = copy.deepcopy(original)
        host, uuid = f"node{gpu // GPUS_PER_HOST}", f"GPU-{gpu:032x}"
        speed = random.Random(gpu).uniform(0.97, 1.03) * (0.5 if gpu % SICK_EVERY == 0 else 1)
        for row in document["results"]:
            row.update(host=host, device_id=uuid)
            row.update(tflops=row["tflops"] * speed, time_us=row["time_us"] / speed)
        (folder / f"{host}-{gpu}.json").write_text(json.dumps(document))


def judge(fleet: Path, answer: Path) -> dict[str, float]:
    start = time.perf_counter()
    process = subprocess.Popen([program(), "health", fleet, "-o", answer])
    usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - start
    # Counted as text: a parsed answer would swell this process, whose size the next child inherits.
    with answer.open() as lines:
        failed = sum(line.startswith("fail,") for line in lines)
    return {
        "seconds": seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "mib": usage.ru_maxrss / 1024,
        "failed": failed,
    }


def judge_fleets(path: Path) -> None:
    results = {}
    with tempfile.TemporaryDirectory() as name:
        template, fleet = Path(name) / "template.json", Path(name) / "fleet"
        fleet.mkdir()
        gemmsweep("--device=cpu", "--dtype=float16,float32", "--sizes=32,64", "-o", template)
        for first, count in zip((0, *COUNTS), COUNTS, strict=False):
            write_fleet(fleet, template, first, count)
            results[count] = judge(fleet, Path(name) / "answer.csv")
    write_json(path, {"cores": len(os.sched_getaffinity(0)), "fleets": results})


def measure(folder: Path) -> None:
    once(folder / "health.json", judge_fleets)


def report(folder: Path) -> Report:
    saved = read_json(folder / "health.json")
    lines = [
        [
            count,
            f"{result['seconds']:.2f}",
            f"{1000 * result['cpu_seconds'] / int(count):.2f}",
            f"{result['mib']:.0f}",
            f"{int(count) // SICK_EVERY}, {result['failed']}",
        ]
        for count, result in saved["fleets"].items()
    ]
    header = ["GPUs (a file of 4 rows each)", f"Seconds on {saved['cores']} cores", "CPU ms a GPU"]
    return [Table([*header, "MiB", "Sick, found"], lines)]


if __name__ == "__main__":
    main(__doc__, measure, report)
