"""PyTorch's side of programs.py: writes the microseconds of each case to the given file."""

import itertools
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from around_torch import burst_us
from common import gather
from programs import GROUPED, SINGLES, Case

Call = Callable[[], object]


def normal(*sizes: int, scale: float = 1) -> Any:
    return torch.randn(sizes, device="cuda", dtype=torch.bfloat16) * scale


def scaled_call(case: Case) -> Call:
    x, weight = (normal(rows, case.k).to(torch.float8_e4m3fn) for rows in (case.n, case.m))

    def factors(*sizes: int) -> Any:
        return torch.rand(sizes, device="cuda") + 0.5

    scales = {
        "tensor": (factors(), factors()),
        "row": (factors(case.n, 1), factors(1, case.m)),
        "block": (factors(case.k // 128, case.n).t(), factors(case.m // 128, case.k // 128).t()),
    }[case.scales]
    return lambda: torch._scaled_mm(
        x, weight.t(), *scales, out_dtype=torch.bfloat16, use_fast_accum=case.fast_accumulate
    )


def call_for(case: Case) -> Call:
    if case.scales != "none":
        return scaled_call(case)
    x = normal(case.n, case.k)
    if case.groups:
        ends = list(itertools.accumulate(map(int, case.groups.split("+"))))
        offsets = torch.tensor(ends, device="cuda", dtype=torch.int32)
        weights = normal(len(ends), case.m, case.k).transpose(1, 2)
        return lambda: torch._grouped_mm(x, weights, offs=offsets)
    weight = normal(case.m, case.k, scale=case.k**-0.5).t()
    if case.beta:
        total = normal(case.n, case.m)
        return lambda: total.addmm_(x, weight, beta=case.beta)
    if case.output:
        return lambda: torch.mm(x, weight, out_dtype=getattr(torch, case.output))
    bias = normal(case.m)
    if case.epilogue == "bias-gelu":
        return lambda: torch._addmm_activation(bias, x, weight, use_gelu=True)
    return lambda: torch.addmm(bias, x, weight)


def case_us(case: Case) -> float:
    return burst_us(call_for(case))


if __name__ == "__main__":
    gather(Path(sys.argv[1]), {case.name: partial(case_us, case) for case in SINGLES + GROUPED})
