"""Saves the TFLOPS that torch.mm keeps up on a float16 square. Arguments: SIZE SECONDS FILE."""

import sys
import time
from pathlib import Path

import torch
from common import write_json

CALLS_PER_WAIT = 32


def sustained_tflops(size: int, seconds: float) -> float:
    """Over the second half of the load."""
    a, b, c = torch.randn(3, size, size, dtype=torch.float16, device="cuda")

    def calls_per_second(duration: float) -> float:
        calls, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < duration:
            for _ in range(CALLS_PER_WAIT):
                torch.mm(a, b, out=c)
            torch.cuda.synchronize()
            calls += CALLS_PER_WAIT
        return calls / elapsed

    torch.mm(a, b, out=c)  # loads the library
    calls_per_second(seconds / 2)
    return 2e-12 * size**3 * calls_per_second(seconds / 2)


if __name__ == "__main__":
    size, seconds, file = sys.argv[1:]
    write_json(Path(file), {"tflops": sustained_tflops(int(size), float(seconds))})
