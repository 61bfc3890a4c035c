#!/usr/bin/env python3
"""Every published figure: `measure` runs the benchmarks, and `report` rewrites the docs.

`measure` goes on with what is unfinished, and past a benchmark that fails. It keeps every file that
is whole: to measure one again, delete it and name its benchmark.

$GEMMSWEEP_SAMPLES names a folder that holds, at any depth, the inputs that are not ours to ship:
gpt2.config.json, Meta-Llama-3.1-8B.config.json, gemm_problems.csv (DeepBench's GEMMs) and one
cuBLASLt *.log.

In README.md and docs/results.md, what stands between `<!-- NAME -->` and `<!-- end -->` is the
report of the benchmark of that name, without its targets. With `<!-- NAME RUN -->`, it comes from a
run of its own, in docs/results/RUN.
"""

import csv
import importlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from accelerated import speed_ups
from common import ROOT, attempt, command_line, exit_on_failure, load, number, render
from runs import SWEEP

# Those that matter most come first, in case time runs out. The last needs no GPU.
BENCHMARKS = (
    "kernel_targets",
    "programs",
    "accelerated",
    "precisions",
    "promises",
    "explain",
    "estimate",
    "repeatability",
    "peers",
    "gate",
    "around",
    "health",
)
FINISHED = "finished.txt"
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")
SECTION = re.compile(r"(<!-- (\w+)(?: (\S+))? -->\n).*?<!-- end -->", re.DOTALL)
HEADLINE_SIZES = (8192, 8933)


def unfinished(folder: Path) -> list[str]:
    path = folder / FINISHED
    finished = path.read_text().split() if path.exists() else []
    return [name for name in BENCHMARKS if name not in finished]


def measure(folder: Path, names: Sequence[str] = ()) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    summary = []
    for name in names or unfinished(folder):
        start = time.perf_counter()
        done = attempt(name, partial(importlib.import_module(name).measure, folder))
        left = {*unfinished(folder), name} - ({name} if done else set())
        (folder / FINISHED).write_text("".join(f"{one}\n" for one in BENCHMARKS if one not in left))
        summary.append(f"{name}: {time.perf_counter() - start:.0f} s{'' if done else ', FAILED'}")
        print(summary[-1], flush=True)
    print("In all:", "; ".join(summary))
    print("Unfinished:", " ".join(unfinished(folder)) or "none", flush=True)


def sample_output(folder: Path) -> str:
    """The sweep's own first columns, at the cliff."""
    context, rows = load(folder / SWEEP.file)
    title = (
        f"On an {context['device']['name']}, where `wmma` and `wgmma` are ours "
        "([all results](docs/results.md)):"
    )
    lines = [
        f"{row['size']},{row['tflops']},{row['backend']},{row['dtype']},..."
        for row in rows
        if row["size"] in HEADLINE_SIZES
    ]
    return "\n".join([title, "", "```", "size,tflops,backend,dtype,...", *lines, "```", ""])


def gain(folder: Path) -> str:
    measured = speed_ups(folder)
    gpt2, odd = (number(measured[f"{model}:bf16"], ".2f") for model in ("gpt2", "llama-odd"))
    return (
        f"Under `accelerate`, a PyTorch training step of GPT-2 runs **{gpt2}×** as fast, and one "
        f"of a Llama with odd\nsizes **{odd}×** ([results](docs/results.md#accelerate)). "
        "Aligned 16-bit products stay with cuBLAS."
    )


def cards_in(folder: Path) -> set[str]:
    names = set()
    for path in folder.glob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            names |= {row["device"] for row in csv.DictReader(file) if row.get("device")}
    return names


def card(folder: Path) -> str:
    context = load(folder / SWEEP.file)[0]
    link = os.path.relpath(folder, PAGES[1].parent)
    device, libraries = context["device"], context["libraries"]
    # A run that went on elsewhere would set one card's kernels against another's cuBLAS.
    if others := cards_in(folder) - {device["name"]}:
        sys.exit(f"{folder} mixes rows of {device['name']} and {', '.join(sorted(others))}")
    return (
        f"Unless its section says otherwise, a figure comes from one run of gemmsweep "
        f"{context['version']} on an\n{device['name']}, with driver {device['driver']}, "
        f"CUDA {libraries['cuda_runtime']} and cuBLAS {libraries['cublas']}. Its raw rows, in\n"
        f"[{link}]({link}), are the reference for that card."
    )


def section_text(name: str, folder: Path) -> str:
    if own := {"sample": sample_output, "gain": gain, "card": card}.get(name):
        return own(folder)
    return render(importlib.import_module(name).report(folder), judged=False)


def rebuilt(page: Path, folder: Path) -> str:
    """The page's text, with each section made anew from the raw results."""

    def rewritten(section: re.Match[str]) -> str:
        opening, name, own_run = section.groups()
        rows = ROOT / "docs" / "results" / own_run if own_run else folder
        return f"{opening}{section_text(name, rows).rstrip()}\n<!-- end -->"

    return SECTION.sub(rewritten, page.read_text(encoding="utf-8"))


def report(folder: Path) -> None:
    if missing := unfinished(folder):
        sys.exit(f"{folder} lacks {', '.join(missing)}: `measure` goes on where it stopped")
    for page, text in [(page, rebuilt(page, folder)) for page in PAGES]:
        page.write_text(text, encoding="utf-8")
    picture = ROOT / "docs" / "sweep.png"
    plot = [sys.executable, ROOT / "scripts" / "plot.py", folder / SWEEP.file, "-o", picture]
    subprocess.run([str(word) for word in plot], check=True)
    print("rewrote", *(path.relative_to(ROOT) for path in (*PAGES, picture)))


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("names", nargs="*", help=f"measure only these of {', '.join(BENCHMARKS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS if arguments.step == "measure" else ()):
        parser.error(f"cannot {arguments.step} {', '.join(sorted(unknown))}")
    if arguments.step == "measure":
        measure(arguments.folder, arguments.names)
    else:
        attempt("report", lambda: report(arguments.folder))
    exit_on_failure()


if __name__ == "__main__":
    main()
