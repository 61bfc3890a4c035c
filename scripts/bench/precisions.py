#!/usr/bin/env python3
"""The cliff in each precision, the library's remedies, and what the method does to a figure."""

import os
import subprocess
from pathlib import Path

from common import Report, Row, Table, main, number, once, program, read_json, write_json
from runs import CLIFF, FLOAT32, FP8, SUSTAINED, SUSTAINED_SECONDS, SWEEP, TF32, Run, of_backend

DTYPES = [
    SWEEP,
    Run("bfloat16.csv", f"--backend=cublas,wmma,wgmma --dtype=bfloat16 {CLIFF}"),
    TF32,
    FLOAT32,
    FP8,
    Run("more-dtypes.csv", f"--backend=cublas --dtype=float64,int8 {CLIFF}"),
]
REMEDY_SIZES = "663,1116,2233,4097,4466,8933"
REMEDIES = Run("remedies.csv", f"--backend=cublas,cublaslt,cublas-pad --sizes={REMEDY_SIZES}")
METHODS = {"default": SWEEP, f"`--sustained {SUSTAINED_SECONDS}`": SUSTAINED} | {
    f"`--{name} {value}`": Run(
        f"method-{name}.csv", f"--backend=cublas --sizes=1024,8192 --{name}={value}"
    )
    for name, value in map(
        str.split, ("fill zeros", "cache cold", "launch stream", "accumulate float16")
    )
}
MEMORY = "host-memory.json"


def peak_host_mib(size: int) -> float:
    words = [program(), "--backend=cublas", f"--shape={size}x{size}x1024", "-o", os.devnull]
    with subprocess.Popen(words) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words)
    return usage.ru_maxrss / 1024


def host_memory(path: Path) -> None:
    write_json(path, {size: peak_host_mib(size) for size in (4096, 65536)})


def measure(folder: Path) -> None:
    for run in dict.fromkeys([*DTYPES, REMEDIES, *METHODS.values()]):
        run.measure(folder)
    once(folder / MEMORY, host_memory)


def figure(rows: list[Row], backend: str, size: int) -> str:
    for row in rows:
        if (row["backend"], row["size"]) == (backend, size):
            return f"{row['tflops']:.1f}" if row["status"] == "ok" else str(row["status"])
    return ""


def dtype_table(folder: Path) -> Table:
    rows = [row for run in DTYPES for row in run.rows(folder)]
    columns = [(name, size) for name in ("cublas", "wgmma", "wmma") for size in (8192, 8933)]
    lines = []
    for dtype in dict.fromkeys(row["dtype"] for row in rows):
        own = [row for row in rows if row["dtype"] == dtype]
        peak = number(of_backend("cublas", own)[0]["peak_tflops"], ".0f")
        lines.append([dtype, peak, *(figure(own, *column) for column in columns)])
    return Table(["dtype", "Peak", *(f"`{name}` {size}" for name, size in columns)], lines)


def remedy_table(folder: Path) -> Table:
    rows = REMEDIES.rows(folder)
    backends = ("cublas", "cublaslt", "cublas-pad")
    sizes = map(int, REMEDY_SIZES.split(","))
    lines = [[size, *(figure(rows, name, size) for name in backends)] for size in sizes]
    return Table(["Size", *(f"`{name}`" for name in backends)], lines)


def method_table(folder: Path) -> Table:
    lines = []
    for label, run in METHODS.items():
        rows = of_backend("cublas", run.rows(folder))
        large = next(row for row in rows if row["size"] == 8192)
        power = f"{large['power_w']:.0f}" if large["power_w"] else ""
        state = [large["sm_clock_mhz"] or "", power, large["throttle"] or ""]
        lines.append([label, figure(rows, "cublas", 1024), figure(rows, "cublas", 8192), *state])
    return Table(["`cublas`, float16", "1024", "8192", "MHz", "W", "`throttle`"], lines)


def report(folder: Path) -> Report:
    memory = read_json(folder / MEMORY)
    peaks = " and ".join(f"{mib:.0f} MiB for {size}×{size}×1024" for size, mib in memory.items())
    tables = [table(folder) for table in (dtype_table, remedy_table, method_table)]
    return [*tables, f"The host's memory peaks at {peaks}."]


if __name__ == "__main__":
    main(__doc__, measure, report)
