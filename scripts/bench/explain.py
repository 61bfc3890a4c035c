#!/usr/bin/env python3
"""Checks `explain` and the replay of shape files on real inputs, and times the log reader.

See figures.py for the inputs that are not ours to ship.
"""

import json
import subprocess
import time
from functools import partial
from pathlib import Path

from common import (
    Report,
    Row,
    Table,
    gemmsweep,
    main,
    once,
    program,
    read_json,
    verdict,
    write_json,
)
from runs import DEEPBENCH, Run, of_backend, sample

TOKENS = 4096
ODD_TOKENS = 4095
DEEPBENCH_ROWS = 248
LEAST_VOCABULARY_GAIN = 4
LOG_BYTES = (10**7, 10**9)
MODELS = {
    "gpt2": ("gpt2.config.json", TOKENS),
    "llama": ("Meta-Llama-3.1-8B.config.json", TOKENS),
    "llama-odd-tokens": ("Meta-Llama-3.1-8B.config.json", ODD_TOKENS),
}
LOG = Run("log.csv", "--backend=cublas --shapes @*.log")
STREAMS = "log-streams.json"


def peak_mebibytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def stream_log(log: Path, size: int) -> Row:
    """Pipes the log in again and again, so that no gigabyte has to be stored."""
    block = log.read_bytes() * 100
    repeats = -(-size // len(block))
    command = [program(), "--dry-run", "--shapes", "-", "--format", "json"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as reader:
        assert reader.stdin is not None
        for _ in range(repeats):
            reader.stdin.write(block)
        mebibytes = peak_mebibytes(reader.pid)
        plan = json.loads(reader.communicate()[0])
    return {
        "bytes": repeats * len(block),
        "seconds": time.perf_counter() - start,
        "peak_mib": mebibytes,
        "calls": sum(row["calls"] for row in plan),
    }


def stream_logs(path: Path) -> None:
    write_json(path, [stream_log(sample("*.log"), size) for size in LOG_BYTES])


def explain_model(config: str, tokens: int, advice: Path) -> None:
    files = ("-o", advice.with_suffix(".csv"), "--report", advice)
    gemmsweep("explain", "--model", sample(config), "--tokens", tokens, *files)


def measure(folder: Path) -> None:
    for name, (config, tokens) in MODELS.items():
        once(folder / f"explain-{name}.json", partial(explain_model, config, tokens))
    LOG.measure(folder)
    DEEPBENCH.measure(folder)
    once(folder / STREAMS, stream_logs)


def vocabulary_row(answer: Row) -> list[str]:
    fixes = [
        advice
        for advice in answer["advice"]
        if advice["alignment_fault"]
        and advice["recommended"]
        and [change["name"] for change in advice["changes"]] == ["vocab_size"]
    ]
    return [
        f"GPT-2, {TOKENS} tokens",
        fixes[0]["text"] if fixes else "the vocabulary is not found",
        f"the vocabulary, at least {LEAST_VOCABULARY_GAIN}x",
        verdict(bool(fixes) and fixes[0]["speedup"] >= LEAST_VOCABULARY_GAIN),
    ]


def sound_model_row(answer: Row, tokens: int) -> list[str]:
    faults = sum(advice["alignment_fault"] for advice in answer["advice"])
    measured = all(gemm["status"] == "ok" for gemm in answer["gemms"])
    share = 100 * answer["saved_us"] / answer["total_us"]
    return [
        f"Llama-3.1-8B, {tokens} tokens",
        f"{faults} alignment faults; all advice saves {share:.1f}%",
        "no alignment fault",
        verdict(measured and faults == 0),
    ]


def replay_row(title: str, rows: list[Row], expected: int | None = None) -> list[str]:
    ok = sum(row["status"] == "ok" for row in rows)
    met = ok == len(rows) == (expected or ok) and ok > 0
    return [
        title,
        f"{ok} of {len(rows)} rows ok",
        f"all {expected or len(rows)}",
        verdict(met),
    ]


def report(folder: Path) -> Report:
    gpt2, llama, odd = (read_json(folder / f"explain-{name}.json") for name in MODELS)
    checks = [
        vocabulary_row(gpt2),
        sound_model_row(llama, TOKENS),
        sound_model_row(odd, ODD_TOKENS),
        replay_row("DeepBench", of_backend("cublas", DEEPBENCH.rows(folder)), DEEPBENCH_ROWS),
        replay_row("cuBLASLt log", LOG.rows(folder)),
    ]
    logs = [
        [
            f"A log of {one['bytes'] / 1e6:.0f} MB",
            f"{one['calls']} calls read in {one['seconds']:.2f} s and {one['peak_mib']:.0f} MiB",
            "",
            "",
        ]
        for one in read_json(folder / STREAMS)
    ]
    return [Table(["Input", "Measured"], checks + logs, ["Target", ""])]


if __name__ == "__main__":
    main(__doc__, measure, report)
