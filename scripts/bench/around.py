#!/usr/bin/env python3
"""Convolutions and transfers against PyTorch, the one-channel case, and memory by dtype."""

import subprocess
from pathlib import Path

from common import (
    Judgement,
    Report,
    Row,
    Table,
    failures,
    load,
    main,
    once,
    program,
    python,
    read_json,
    verdict,
)
from runs import Run

LEAST_RATIO = 0.95  # of PyTorch's speed
MIB = 2**20
MESSAGE_SIZES = "1:256M:x16"
CONVOLUTIONS = [
    Run("conv-channels.json", "conv --channels 1,32,64,128,256,279,512,663,1024"),
    Run("conv-dtypes.json", "conv --channels 256 --dtype bfloat16,tf32,float32,float64 --no-gemm"),
    Run(
        "conv-filter.json",
        "conv --channels 128 --filter 3 --image 56 --batch 32 --layout NHWC,NCHW "
        "--dtype float16,float32 --no-gemm",
    ),
]
TRANSFER, SUMMARY, TORCH = "transfer.json", "transfer.txt", "around-torch.json"


def measured_rows(folder: Path) -> list[Row]:
    return [row for run in CONVOLUTIONS for row in run.rows(folder)] + load(folder / TRANSFER)[1]


def transfer(path: Path) -> None:
    with path.with_name(SUMMARY).open("w") as summary:
        command = [program(), "transfer", "--sizes", MESSAGE_SIZES, "-o", str(path)]
        subprocess.run(command, stderr=summary, check=True)


def measure(folder: Path) -> None:
    earlier = len(failures)
    for run in CONVOLUTIONS:
        run.measure(folder)
    once(folder / TRANSFER, transfer)
    if len(failures) == earlier:  # PyTorch's times go with these rows by position
        once(folder / TORCH, lambda path: python("around_torch.py", path))


def figure(row: Row, field: str) -> str:
    return f"{row[field]:.4g}" if row["status"] == "ok" else str(row["status"])


def ratio_text(row: Row) -> str:
    return f"{row['torch_us'] / row['time_us']:.3f}" if row["torch_us"] else ""


def judged(rows: list[Row]) -> Judgement:
    ratios = [row["torch_us"] / row["time_us"] for row in rows if row["torch_us"]]
    met = 0 < len(ratios) == len(rows) and min(ratios) >= LEAST_RATIO
    return Judgement(
        f"At least {LEAST_RATIO} of PyTorch's speed: {verdict(met)} "
        f"(the lowest of {len(ratios)} is {min(ratios, default=0):.3f})."
    )


def conv_tables(rows: list[Row]) -> Report:
    gemms = {(row["m"], row["n"], row["dtype"]): row for row in rows if row["kind"] == "gemm"}
    convolutions = [row for row in rows if row["kind"] == "conv"]
    lines = []
    for row in convolutions:
        gemm = gemms.get((row["m"], row["n"], row["dtype"]))
        lines.append(
            [
                row["in_channels"],
                f"{row['batch']}×{row['image_height']}×{row['image_width']} {row['tensor_format']}",
                f"{row['filter_size']}×{row['filter_size']}",
                row["dtype"],
                figure(row, "tflops"),
                figure(gemm, "tflops") if gemm else "",
                ratio_text(row),
                round((row["memory_bytes"] or 0) / MIB),
                round((row["scratch_bytes"] or 0) / MIB),
            ]
        )
    header = ["Channels", "Images", "Filter", "dtype", "TFLOPS", "GEMM TFLOPS", "Speed / PyTorch's"]
    single = [row["status"] for row in rows if row["size"] == 1]
    clean = bool(single) and set(single) <= {"ok", "unsupported"}
    return [
        Table([*header, "MiB", "of it workspace"], lines),
        judged([row for row in convolutions if row["size"] != 1 or row["status"] == "ok"]),
        Judgement(f"One channel works or is a clean `unsupported` row: {verdict(clean)}."),
    ]


def pinned_tables(rows: list[Row]) -> Report:
    pinned = [row for row in rows if row["host_memory"] == "pinned"]
    copies = {(row["size"], row["copy_direction"]): row for row in pinned}
    lines = []
    for size in (1, 2**12, 2**20, 2**24, 2**28):
        both = [copies[size, direction] for direction in ("to_device", "to_host")]
        lines.append(
            [size, *(cell for row in both for cell in (figure(row, "gbps"), ratio_text(row)))]
        )
    header = ["To the GPU, GB/s", "Speed / PyTorch's", "To the host, GB/s", "Speed / PyTorch's"]
    return [Table(["Pinned bytes", *header], lines), judged(pinned)]


def report(folder: Path) -> Report:
    context = load(folder / CONVOLUTIONS[0].file)[0]
    torch = read_json(folder / TORCH)
    rows = measured_rows(folder)
    for row, time_us in zip(rows, torch["time_us"], strict=True):
        row["torch_us"] = time_us
    return [
        f"With cuDNN {context['libraries']['cudnn']}, and PyTorch {torch['version']} with its "
        f"cuDNN {torch['cudnn']} and `cudnn.benchmark`:",
        *conv_tables([row for row in rows if row["kind"] != "transfer"]),
        *pinned_tables(rows),
        f"```\n{(folder / SUMMARY).read_text().strip()}\n```",
    ]


if __name__ == "__main__":
    main(__doc__, measure, report)
