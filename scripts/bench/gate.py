#!/usr/bin/env python3
"""How often the gate raises a false alarm, and how often it catches a loss."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from common import (
    Report,
    Row,
    Table,
    gemmsweep,
    load,
    main,
    once,
    program,
    read_json,
    verdict,
    write_json,
)

SIZES = "256,512,663,1024,1448,2048,2233,2896,4096,5792"
PLAN = ("--backend", "cublas,wmma", "--dtype", "float16,tf32", "--sizes", SIZES)
BASELINES = 3
RUNS = 5
ROW_GAIN = 1.06
SWEEP_GAIN = 1.02
CODES = "gate-exit-codes.json"


def baselines_in(folder: Path) -> list[Path]:
    return [folder / f"gate-base-{number}.json" for number in range(BASELINES)]


def as_options(baselines: Sequence[Path]) -> list[str]:
    return [f"--baseline={path}" for path in baselines]


def faster(folder: Path, scratch: str, gain: float, only: int | None = None) -> list[Path]:
    """Copies of the baselines in which one row, or every row, is faster."""
    copies = baselines_in(Path(scratch))
    for source, copy in zip(baselines_in(folder), copies, strict=True):
        context, rows = load(source)
        for row in rows if only is None else [rows[only]]:
            if row["status"] == "ok":
                row["tflops"] *= gain
                row["time_us"] /= gain
        copy.write_text(json.dumps({"context": context, "results": rows}))
    return copies


def measured_rows(folder: Path) -> list[int]:
    rows = load(baselines_in(folder)[0])[1]
    return [index for index, row in enumerate(rows) if row["status"] == "ok"]


def gate(output: Path, env: dict[str, str] | None = None) -> None:
    """Any exit code is a result."""
    codes = output.with_name(CODES)
    code = gemmsweep(*as_options(baselines_in(output.parent)), "-o", output, env=env, check=False)
    write_json(codes, (read_json(codes) if codes.exists() else {}) | {output.stem: code})


def gate_on_a_shared_gpu(output: Path) -> None:
    load_options = ["--backend=cublas", "--sizes=8192", "--sustained=60"]
    with subprocess.Popen([program(), *load_options], stdout=subprocess.DEVNULL) as neighbour:
        try:
            time.sleep(1.5)
            gate(output)
        finally:
            neighbour.terminate()


def runs_in(folder: Path) -> list[Path]:
    return [folder / f"gate-run-{number}.csv" for number in range(RUNS)]


def measure(folder: Path) -> None:
    for path in baselines_in(folder):
        once(path, partial(gemmsweep, *PLAN, "-o"))
    for path in runs_in(folder):
        once(path, gate)
    once(folder / "gate-no-tf32.csv", partial(gate, env={"NVIDIA_TF32_OVERRIDE": "0"}))
    once(folder / "gate-shared.csv", gate_on_a_shared_gpu)


def compare(baselines: Sequence[Path], run: Path) -> Row:
    words = [program(), "compare", *as_options(baselines), str(run), "--format=json"]
    answer: Row = json.loads(subprocess.run(words, capture_output=True, check=False).stdout)
    return answer


def caught(folder: Path, runs: Sequence[Path], gain: float, only: int | None) -> list[bool]:
    """For each run, whether it fails against the faster baselines."""
    with tempfile.TemporaryDirectory() as scratch:
        baselines = faster(folder, scratch, gain, only)
        return [compare(baselines, run)["exit_code"] == 1 for run in runs]


def report(folder: Path) -> Report:
    codes = read_json(folder / CODES)
    runs = runs_in(folder)
    rows = [row for run in runs for row in compare(baselines_in(folder), run)["rows"]]
    unclear = sum(row["verdict"] == "inconclusive" for row in rows)
    passed = sum(codes[run.stem] == 0 for run in runs)
    by_row = [caught(folder, runs, ROW_GAIN, row) for row in measured_rows(folder)]
    cases = [hit for hits in by_row for hit in hits]
    dependable = sum(map(all, by_row))
    throughout = sum(caught(folder, runs, SWEEP_GAIN, None))

    def live(name: str, what: str, target: str, meets: Callable[[int], bool]) -> list[str]:
        code = codes.get(f"gate-{name}")
        met = code is not None and meets(code)
        return [what, "not run" if code is None else f"exit {code}", target, verdict(met)]

    table = [
        ["Unchanged: exit 0", f"{passed} of {len(runs)} runs", "all", verdict(passed == len(runs))],
        [
            "Unchanged: inconclusive rows",
            f"{unclear} of {len(rows)} ({unclear / len(rows):.1%})",
            "at most 5%",
            verdict(unclear <= 0.05 * len(rows)),
        ],
        [
            "One baseline row 6% faster: caught (each row in turn, saved runs)",
            f"{sum(cases)} of {len(cases)} ({sum(cases) / len(cases):.1%}); "
            f"{dependable} of {len(by_row)} rows in every run",
            "9 in 10",
            verdict(sum(cases) >= 0.9 * len(cases)),
        ],
        [
            "Baseline 2% faster throughout: caught (saved runs)",
            f"{throughout} of {len(runs)} runs",
            "9 in 10",
            verdict(throughout >= 0.9 * len(runs)),
        ],
        live("no-tf32", "`NVIDIA_TF32_OVERRIDE=0`", "not 0", lambda code: code != 0),
        live("shared", "A second process loads the GPU", "exit 4", lambda code: code == 4),
    ]
    first = load(baselines_in(folder)[0])[1]
    return [
        f"{len(runs)} runs against {BASELINES} baselines, each {len(first)} rows from\n"
        f"`gemmsweep {' '.join(PLAN)}`:",
        Table(["Case", "Result"], table, ["Target", ""]),
    ]


if __name__ == "__main__":
    main(__doc__, measure, report)
