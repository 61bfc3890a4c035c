"""What a hook adds to a call that it passes on, in a process under `accelerate`.

It times a tiny aligned product, in turn through the hook and past it.
"""

import ctypes as ct
import statistics
import time
from collections.abc import Sequence

import torch

ROUNDS, CALLS, SIDE = 300, 100, 64
BFLOAT16, FLOAT32, COMPUTE_32F, DEFAULT_ALGORITHM = 14, 0, 68, -1


def extra_microseconds(library: str, name: str, arguments: Sequence[int]) -> float:
    find = ct.CDLL(None).dlvsym
    find.restype, find.argtypes = ct.c_void_p, [ct.c_void_p, ct.c_char_p, ct.c_char_p]
    hook = find(None, name.encode(), library.encode())
    real = ct.cast(getattr(ct.CDLL(library), name), ct.c_void_p).value or 0
    if hook in (None, real):
        raise RuntimeError("run this under gemmsweep accelerate")
    words = [ct.c_ssize_t(word) for word in arguments]

    def seconds(address: int) -> float:
        function = ct.CFUNCTYPE(ct.c_int, *map(type, words))(address)
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            if status := function(*words):
                raise RuntimeError(f"{name} returned {status}")
        return time.perf_counter() - start

    return statistics.median(seconds(hook) - seconds(real) for _ in range(ROUNDS)) / CALLS * 1e6


def passed_on_us() -> dict[str, float]:
    major = torch.version.cuda.split(".")[0]
    cublas, cublaslt = f"libcublas.so.{major}", f"libcublasLt.so.{major}"
    matrices = torch.zeros(3, SIDE, SIDE, dtype=torch.bfloat16, device="cuda")
    a, b, c = (matrix.data_ptr() for matrix in matrices)
    factors = (ct.c_float * 2)(1, 0)
    alpha, beta = ct.addressof(factors), ct.addressof(factors) + 4
    handle = torch.cuda.current_blas_handle()  # cuBLASLt takes it too
    gemm = [handle, 0, 0, SIDE, SIDE, SIDE, alpha, a, BFLOAT16, SIDE, b, BFLOAT16, SIDE, beta]
    gemm += [c, BFLOAT16, SIDE, COMPUTE_32F, DEFAULT_ALGORITHM]

    made = [ct.c_ssize_t(), ct.c_ssize_t()]
    library = ct.CDLL(cublaslt)
    library.cublasLtMatmulDescCreate(ct.byref(made[0]), COMPUTE_32F, FLOAT32)
    library.cublasLtMatrixLayoutCreate(ct.byref(made[1]), BFLOAT16, *[ct.c_int64(SIDE)] * 3)
    operation, layout = (descriptor.value for descriptor in made)
    matmul = [handle, operation, alpha, a, layout, b, layout, beta, c, layout, c, layout]
    matmul += [0, 0, 0, 0]  # no algorithm and no workspace, on the default stream
    calls = {"cublasGemmEx": (cublas, gemm), "cublasLtMatmul": (cublaslt, matmul)}
    return {name: extra_microseconds(file, name, words) for name, (file, words) in calls.items()}
