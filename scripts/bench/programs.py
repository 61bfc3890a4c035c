#!/usr/bin/env python3
"""GEMMs with epilogues, scales and groups: `cublas`, PyTorch and `wgmma`. Needs a Hopper GPU.

$GEMMSWEEP_BEFORE may name an older gemmsweep, to see whether plain GEMMs have slowed since.
"""

import csv
import itertools
import os
import random
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from common import (
    BOUNDS,
    Judgement,
    Report,
    Row,
    Table,
    against,
    gemmsweep,
    load,
    main,
    number,
    once,
    python,
    ratio,
    read_json,
)
from runs import BFLOAT16_TN

TORCH = "programs-torch.json"
BEFORE = "programs-before.csv"


@dataclass(frozen=True)
class Case:
    """A row of a table of shapes: a Linear(k, m) on n tokens."""

    name: str
    m: int = 8192
    n: int = 8192
    k: int = 8192
    layout: str = "TN"
    dtype: str = "bfloat16"
    output: str = ""
    epilogue: str = "none"
    beta: int = 0
    scales: str = "none"
    fast_accumulate: bool = False
    groups: str = ""


def experts(count: int, tokens: int, outputs: int, inputs: int) -> Case:
    """The busiest expert gets about three times the tokens of the idlest."""
    generator = random.Random(count)
    shares = list(itertools.accumulate(generator.uniform(0.5, 1.5) for _ in range(count)))
    ends = [0, *(round(tokens * share / shares[-1]) for share in shares)]
    groups = "+".join(str(end - start) for start, end in itertools.pairwise(ends))
    name = f"{count} experts of {outputs}x{inputs}, {tokens} tokens"
    return Case(name, outputs, tokens, inputs, groups=groups)


GELU = Case("768:3072, bias-gelu", m=3072, k=768, epilogue="bias-gelu")
ODD_GELU = Case("768:3071, bias-gelu", m=3071, k=768, epilogue="bias-gelu")
BETA = Case("8192, beta 1", beta=1)
BLOCKS = Case("8192, fp8, block scales", dtype="fp8", scales="block")
SINGLES = [
    Case("768:3072, bias", m=3072, k=768, epilogue="bias"),
    GELU,
    ODD_GELU,
    BETA,
    Case("8192, float32 output", output="float32"),
    Case("8192, fp8, tensor scales", dtype="fp8", scales="tensor"),
    Case("8192, fp8, tensor scales, fast", dtype="fp8", scales="tensor", fast_accumulate=True),
    Case("8192, fp8, row scales", dtype="fp8", scales="row"),
    BLOCKS,
]
GROUPED = [
    experts(8, 8192, 14336, 4096),
    experts(32, 16384, 4096, 7168),
    experts(128, 32768, 1536, 2048),
    experts(128, 1024, 1536, 2048),
]
RUNS = {
    "programs-singles.csv": (SINGLES, ["--backend=cublas,wgmma"]),
    "programs-groups.csv": (GROUPED, ["--backend=cublas,wgmma"]),
    # cuBLAS's grouped call may not fit a graph.
    "programs-groups-stream.csv": (GROUPED, ["--backend=cublas", "--launch=stream"]),
}

# What wgmma must reach and aims at, as a ratio to the best rival.
TARGETS = {
    GELU: (0.93, 1.1),
    ODD_GELU: (10, 18),
    BETA: (0.97, 1.03),
    BLOCKS: (0.88, 1.05),
    **dict.fromkeys(GROUPED, (0.95, 1.1)),
}


def run_cases(cases: list[Case], options: list[str], output: Path) -> None:
    with tempfile.NamedTemporaryFile("w", newline="") as file:
        table = csv.DictWriter(file, list(asdict(cases[0])))
        table.writeheader()
        table.writerows(map(asdict, cases))
        file.flush()
        gemmsweep("--shapes", file.name, *options, "-o", output)


def measure(folder: Path) -> None:
    for name, (cases, options) in RUNS.items():
        once(folder / name, partial(run_cases, cases, options))
    once(folder / TORCH, partial(python, "programs_torch.py"))
    if older := os.environ.get("GEMMSWEEP_BEFORE"):
        BFLOAT16_TN.measure(folder)
        command = [older, *BFLOAT16_TN.words(), "-o"]
        once(folder / BEFORE, lambda path: subprocess.run([*command, str(path)], check=True))


def times(folder: Path) -> dict[tuple[str, str], float]:
    """The least microseconds, by case and by backend or "torch"."""
    least = {(name, "torch"): us for name, us in read_json(folder / TORCH).items()}
    for name in RUNS:
        for row in load(folder / name)[1]:
            if row["status"] == "ok":
                key = (row["name"], row["backend"])
                least[key] = min(row["time_us"], least.get(key, row["time_us"]))
    return least


def case_line(case: Case, time: dict[tuple[str, str], float]) -> list[str]:
    cublas, torch, ours = (time.get((case.name, name)) for name in ("cublas", "torch", "wgmma"))
    rival = min(cublas or 0, torch or 0) if case.groups else cublas
    speed_up = ratio(rival, ours)
    figures = [*(number(us, ".1f") for us in (cublas, torch, ours)), number(speed_up)]
    return [
        case.name,
        *figures,
        *(against(speed_up, *TARGETS[case]) if case in TARGETS else [""] * 3),
    ]


def likeness_table(time: dict[tuple[str, str], float]) -> Table:
    lines = []
    for case in SINGLES:
        figure = ratio(time.get((case.name, "cublas")), time.get((case.name, "torch")))
        gap = None if figure is None else abs(figure - 1)
        lines.append([case.name, number(figure), *against(gap, 0.05, 0.02, at_most=True)])
    return Table(["Work", "`cublas` ÷ PyTorch's time"], lines, ["Must be within", "Aim", ""])


def before_table(folder: Path) -> Table:
    def leads(rows: list[Row]) -> dict[int, float | None]:
        tflops = {(row["m"], row["backend"]): row["tflops"] for row in rows}
        return {m: ratio(tflops[m, "wgmma"], tflops[m, "cublas"]) for m, _ in tflops}

    before = leads(load(folder / BEFORE)[1])
    changes = {m: ratio(now, before[m]) for m, now in leads(BFLOAT16_TN.rows(folder)).items()}
    lines = [[m, number(change), *against(change, 0.99, 1.0)] for m, change in changes.items()]
    return Table(["Plain", "`wgmma`'s ratio to `cublas`, against before"], lines, BOUNDS)


def report(folder: Path) -> Report:
    time = times(folder)
    header = ["Work", "`cublas`, µs", "PyTorch", "`wgmma`", "Speed-up"]
    return [
        Table(header, [case_line(case, time) for case in SINGLES + GROUPED], BOUNDS),
        "bfloat16 TN unless stated, and layers on 8192 tokens. The speed-up is `wgmma`'s over "
        "`cublas`, and for\nexperts over the faster of that and PyTorch.",
        Judgement(likeness_table(time)),
        *([Judgement(before_table(folder))] if (folder / BEFORE).exists() else []),
    ]


if __name__ == "__main__":
    main(__doc__, measure, report)
