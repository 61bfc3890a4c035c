#!/usr/bin/env python3
"""PyTorch under `gemmsweep accelerate`: training steps, the loss, and the cost of a call passed on.

Needs transformers, which would take a file named accelerate.py for the package of that name.
"""

import statistics
from pathlib import Path

from common import (
    BOUNDS,
    Judgement,
    Report,
    Row,
    Table,
    against,
    main,
    number,
    once,
    program,
    python,
    ratio,
    read_json,
    verdict,
)

PLAIN, ACCELERATED = "training-plain.json", "training-accelerated.json"
# The speed-up that each must reach, and aims at.
JOBS = {
    "gpt2:bf16": (1.38, 1.48),
    "bert:bf16": (1.15, 1.20),
    "llama-odd:bf16": (2.45, 2.7),
    "gpt2:float32": (1.6, 2.1),
    "llama-padded:bf16": (0.99, 1.01),
}
# The same models, padded by hand.
TWINS = {
    "gpt2:bf16": "gpt2-padded:bf16",
    "bert:bf16": "bert-padded:bf16",
    "llama-odd:bf16": "llama-padded:bf16",
}


def job_file(folder: Path, job: str, ending: str) -> Path:
    return folder / f"job-{job.split(':')[0]}-{ending}"


def measure_plain(folder: Path) -> None:
    """Also lists the GEMMs of each job that has a twin, from a trace."""
    once(folder / PLAIN, lambda path: python("accelerate_torch.py", "plain", path))


def measure(folder: Path) -> None:
    measure_plain(folder)
    under = [program(), "accelerate", "--float32", "--"]
    once(
        folder / ACCELERATED,
        lambda path: python("accelerate_torch.py", "accelerated", path, under=under),
    )


def speed_ups(folder: Path) -> dict[str, float | None]:
    plain, ours = read_json(folder / PLAIN), read_json(folder / ACCELERATED)
    return {job: ratio(plain.get(job), ours.get(job)) for job in JOBS}


def loss_table(plain: Row, ours: Row) -> Table:
    usual = plain["losses"]
    runs = {"cuBLAS, with other kernels": plain["padded_losses"], "accelerated": ours["losses"]}
    lines = [["cuBLAS", f"{usual[0]:.4f}", f"{usual[-1]:.4f}", "", ""]]
    for name, run in runs.items():
        gaps = [abs(one - other) for one, other in zip(run, usual, strict=True)]
        spread = [f"{statistics.mean(gaps):.1e}", f"{max(gaps):.1e}"]
        lines.append([name, f"{run[0]:.4f}", f"{run[-1]:.4f}", *spread])
    return Table([f"{len(usual)} steps", "First loss", "Last", "Mean gap", "Largest"], lines)


def report(folder: Path) -> Report:
    plain, ours = read_json(folder / PLAIN), read_json(folder / ACCELERATED)
    steps = []
    for job, gain in speed_ups(folder).items():
        times = [number(ms, ".1f") for ms in (plain.get(job), ours.get(job))]
        by_hand = ratio(plain.get(job), plain.get(TWINS.get(job)))
        gains = [number(gain, ".2f"), number(by_hand, ".2f")]
        steps.append([f"`{job}`", *times, *gains, *against(gain, *JOBS[job])])
    header = ["Training step", "ms", "Accelerated", "Speed-up", "That of padding by hand"]
    same = ours["losses"] == ours["losses_again"]
    parts: Report = [
        Table(header, steps, BOUNDS),
        loss_table(plain, ours),
        f"Training again in the accelerated process gave {'the same' if same else 'other'} bits.",
    ]
    if costs := ours.get("passed_on_us"):
        added = " and ".join(f"{us:.2f} µs to `{name}`" for name, us in costs.items())
        parts[-1] = f"{parts[-1]}\nPassing a call on adds {added}."
        parts.append(Judgement(f"Under 1 µs: {verdict(max(costs.values()) < 1)}."))
    return parts


if __name__ == "__main__":
    main(__doc__, measure, report)
