"""A call of gemmsweep and its file, and the calls that several benchmarks read."""

import os
from dataclasses import dataclass
from pathlib import Path

from common import Row, gemmsweep, load, once


def sample(pattern: str) -> Path:
    """An input that is not ours to ship."""
    folder = os.environ.get("GEMMSWEEP_SAMPLES")
    found = sorted(Path(folder).rglob(pattern)) if folder else []
    if not found:
        raise FileNotFoundError(f"set GEMMSWEEP_SAMPLES to a folder that holds {pattern}")
    return found[0]


@dataclass(frozen=True)
class Run:
    file: str
    options: str  # a word @PATTERN stands for that sample
    beside: "Run | None" = None  # whose rows belong with these, and are not measured again

    def words(self) -> list[str]:
        return [str(sample(word[1:])) if word[0] == "@" else word for word in self.options.split()]

    def measure(self, folder: Path) -> None:
        if self.beside:
            self.beside.measure(folder)
        once(folder / self.file, lambda path: gemmsweep(*self.words(), "-o", path))

    def rows(self, folder: Path) -> list[Row]:
        return load(folder / self.file)[1] + (self.beside.rows(folder) if self.beside else [])


CLIFF = "--sizes=8192,8933"
SUSTAINED_SECONDS = 2

SWEEP = Run("sweep.json", "--dtype=float16")
BFLOAT16_TN = Run(
    "bfloat16-tn.csv", "--backend=cublas,wgmma --dtype=bfloat16 --layout=TN --sizes=4096,8192"
)
TF32 = Run("tf32.csv", f"--backend=cublas,wmma,mma,wgmma --dtype=tf32 {CLIFF}")
FLOAT32 = Run(
    "float32-others.csv",
    f"--backend=wmma,mma --dtype=float32 {CLIFF}",
    Run("float32.csv", "--backend=cublas,wgmma --dtype=float32 --min-size=512"),
)
FP8 = Run("fp8.csv", f"--backend=cublas,wgmma --dtype=fp8 {CLIFF}")
DEEPBENCH = Run("deepbench.csv", "--backend=cublas,wgmma --shapes @gemm_problems.csv")
SUSTAINED = Run(
    "method-sustained.csv", f"--backend=cublas --sizes=1024,8192 --sustained={SUSTAINED_SECONDS}"
)


def of_backend(name: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["backend"] == name]
