#!/usr/bin/env python3
"""The hand-written kernels against cuBLAS and their targets, on squares and on real shapes.

See figures.py for the inputs that are not ours to ship.
"""

import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import BOUNDS, Report, Row, Table, against, main, number, ratio
from runs import BFLOAT16_TN, DEEPBENCH, FLOAT32, FP8, SWEEP, TF32, Run, of_backend

TOKENS = "1:512:x2"
SAMPLE = "663,1024,2233,4096,8192,8933"  # of the sweep, for sustained load
WGMMA = "--backend=cublas,wgmma"

SUSTAINED = Run("sustained.csv", f"--backend=cublas,wmma,wgmma --sizes={SAMPLE} --sustained=0.6")
PADDED = Run("padded.csv", "--backend=cublas-pad --sweep=misaligned --min-size=1024", SWEEP)
VOCABULARY = Run("vocabulary.csv", f"{WGMMA} --layout=TN --shape=50257x4096x768")
HEAD_NN = Run("head-nn.csv", f"{WGMMA} --dtype=bfloat16 --shape=768x24576x50257")
HEAD_NT = Run("head-nt.csv", f"{WGMMA} --dtype=bfloat16 --layout=NT --shape=768x50257x24576")
DECODE = Run(
    "decode.csv",
    f"{WGMMA} --model @Meta-Llama-3.1-8B.config.json --tokens={TOKENS} --dtype=bfloat16 "
    "--cache=cold",
)
THIN = Run("thin.csv", f"{WGMMA} --shape=16x16x1000000 --shape=1x4096x4096 --shape=1000000x16x16")
MMA = Run("mma.csv", "--backend=cublas,mma --sizes=8192")
MMA_ODD = Run("mma-odd.csv", "--backend=mma --sweep=misaligned --min-size=2048", SWEEP)
MMA_THIN = Run("mma-thin.csv", "--backend=cublas,wmma,mma --shape=64x64x262144 --shape=4096x1x4096")

Choice = Callable[[Row], bool]


def sizes(low: int, high: int = sys.maxsize) -> Choice:
    return lambda row: bool(low <= row["m"] <= high)


def size(side: int) -> Choice:
    return sizes(side, side)


def aligned(low: int, high: int = sys.maxsize) -> Choice:
    return lambda row: row["m"] % 8 == 0 and sizes(low, high)(row)


def misaligned(low: int, high: int = sys.maxsize) -> Choice:
    return lambda row: row["m"] % 8 != 0 and sizes(low, high)(row)


def alone_in_96_kb(row: Row) -> bool:
    """Several blocks of a smaller tile would share a multiprocessor, and so take more."""
    return "Tile256x128" in (row["kernel"] or "")


EVERY_ROW = sizes(1)


@dataclass(frozen=True)
class Target:
    label: str
    run: Run
    must: float
    aim: float | None
    wants: Choice = EVERY_ROW
    summary: Callable[[list[float]], float] = statistics.geometric_mean
    column: str = "tflops"
    baseline: str = "cublas"
    baseline_size: int | None = None


TARGETS = {
    "wgmma": [
        Target("4096", SWEEP, 0.98, 1.05, size(4096)),
        Target("8192", SWEEP, 0.98, 1.05, size(8192)),
        Target("multiples of 8, from 2048", SWEEP, 1.0, 1.05, aligned(2048)),
        Target("multiples of 8, 512 to 2047", SWEEP, 0.85, 1.0, aligned(512, 2047)),
        Target("misaligned, from 1024", SWEEP, 4.2, 4.6, misaligned(1024)),
        Target(
            "the same, against `cublas-pad`",
            PADDED,
            1.05,
            None,
            misaligned(1024),
            baseline="cublas-pad",
        ),
        Target("misaligned, 256 to 1023", SWEEP, 2.3, 2.7, misaligned(256, 1023)),
        Target("8933, against cuBLAS at 8192", SWEEP, 0.85, 0.95, size(8933), baseline_size=8192),
        Target("bfloat16 TN, 4096", BFLOAT16_TN, 0.98, 1.05, size(4096)),
        Target("bfloat16 TN, 8192", BFLOAT16_TN, 0.98, 1.05, size(8192)),
        Target("TF32, 8192", TF32, 0.85, 1.0, size(8192)),
        Target("TF32, 8933", TF32, 2.4, 3.0, size(8933)),
        Target("float32, 8192", FLOAT32, 3.3, 4.3, size(8192)),
        Target("float32, 8933", FLOAT32, 3.3, 4.3, size(8933)),
        Target("float32, from 2048", FLOAT32, 2.8, 3.8, sizes(2048)),
        Target("float32, 512 to 2047", FLOAT32, 1.3, 2.2, sizes(512, 2047)),
        Target(
            "float32 `rel_error`, the worst from 1024",
            FLOAT32,
            1,
            0.3,
            sizes(1024),
            max,
            "rel_error",
        ),
        Target("fp8 TN, 8192", FP8, 0.92, 1.02, size(8192)),
        Target("fp8 TN, 8933 against 8192", FP8, 0.75, 0.9, size(8933), baseline_size=8192),
        Target("DeepBench, the worst", DEEPBENCH, 0.88, 0.97, summary=min),
        Target("Llama-3.1-8B decoding, the worst", DECODE, 0.88, 1.0, summary=min),
        Target("the same, the mean", DECODE, 1.03, 1.12),
        Target("16x16x1000000, 1x4096x4096, 1000000x16x16, the worst", THIN, 0.75, 1, summary=min),
        Target("50257x4096x768 TN", VOCABULARY, 4.0, 5.5),
        Target("768x24576x50257 NN, bfloat16", HEAD_NN, 4.1, 4.8),
        Target("768x50257x24576 NT, bfloat16", HEAD_NT, 4.1, 4.8),
    ],
    "mma": [
        Target("8192", MMA, 0.66, 0.76),
        Target("the same, within sm_86's 99 KB of shared memory", MMA, 0.6, 0.7, alone_in_96_kb),
        Target("misaligned, from 2048", MMA_ODD, 2.7, 3.1),
        Target("TF32, 8192", TF32, 0.5, 0.65, size(8192)),
        Target("float32, 8192", FLOAT32, 2.0, 2.9, size(8192)),
        Target("64x64x262144, 4096x1x4096, the worse", MMA_THIN, 0.6, 0.9, summary=min),
    ],
    "wmma": [
        Target("8192", SWEEP, 0.58, 0.65, size(8192)),
        Target("misaligned, from 2048", SWEEP, 1.9, 2.7, misaligned(2048)),
        Target("float32, 8192", FLOAT32, 1.6, 2.3, size(8192)),
        Target("64x64x262144, 4096x1x4096, the worse", MMA_THIN, 0.6, 0.9, summary=min),
    ],
}
RUNS = [*dict.fromkeys(target.run for own in TARGETS.values() for target in own), SUSTAINED]


def measure(folder: Path) -> None:
    for run in RUNS:
        run.measure(folder)


def figure_of(kernel: str, target: Target, rows: list[Row]) -> float | None:
    """One row that is not ok leaves no figure."""

    def problem(row: Row, side: int | None = None) -> tuple[object, ...]:
        return (*(side or row[name] for name in "mnk"), row["layout"], row["dtype"])

    def value(row: Row) -> float | None:
        return float(row[target.column]) if row["status"] == "ok" else None

    baseline = {problem(row): value(row) for row in of_backend(target.baseline, rows)}
    ratios = [
        ratio(value(row), baseline.get(problem(row, target.baseline_size)))
        for row in of_backend(kernel, rows)
        if target.wants(row)
    ]
    known = [one for one in ratios if one]
    return target.summary(known) if 0 < len(known) == len(ratios) else None


def report(folder: Path) -> Report:
    rows = {run: run.rows(folder) for run in RUNS}
    lines = []
    for kernel, targets in TARGETS.items():
        for target in targets:
            burst = figure_of(kernel, target, rows[target.run])
            sustained = figure_of(kernel, target, rows[SUSTAINED] if target.run == SWEEP else [])
            outcome = against(burst, target.must, target.aim, target.column == "rel_error")
            lines.append([f"`{kernel}`", target.label, number(burst), number(sustained), *outcome])
    return [
        Table(["Kernel", "Work", "Burst", "Sustained"], lines, BOUNDS),
        f"Ratios to cuBLAS on an {rows[SWEEP][0]['device']}; float16 NN unless stated. A range is "
        f"the geometric mean over\nthe default sweep, and for Sustained over {SAMPLE}. Decoding is "
        f"bfloat16 with a\ncold cache, on {TOKENS} tokens.",
    ]


if __name__ == "__main__":
    main(__doc__, measure, report)
