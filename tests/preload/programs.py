"""What the tests run under `record` and `accelerate`: programs.py NAME. Each checks itself."""

import contextlib
import ctypes as ct
import itertools
import os
import signal
import sys
import threading

import calls as cublas
import numpy as np
from calls import Product, way
from mock_gpu import FLOAT16, FLOAT32, TF32, Gemm, gpu, multiply

LARGE = (1001, 600, 520)


@contextlib.contextmanager
def changed(**values):
    earlier = {name: getattr(gpu, name) for name in values}
    vars(gpu).update(values)
    yield
    vars(gpu).update(earlier)


def untouched(product, status):
    """Whether cuBLAS got the call, with the arguments that it was made with."""
    words = zip(gpu.last_words[1], product.words, strict=False)
    return way(status) == "cublas" and all((one - other) % 2**32 == 0 for one, other in words)


def every_hook():
    typed = [f"{x}gemm{form}" for x in "HSD" for form in ("StridedBatched", "Batched")]
    names = ["Hgemm", *(f"{x}gemm_v2" for x in "SDCZ"), *typed, "SgemmEx", "GemmEx"]
    names += ["GemmStridedBatchedEx", "GemmBatchedEx"]
    product = Product(5, 3, 7, "TN", batch=2)
    product.lds = [11, 12, 13]
    for name, width, major in itertools.product(names, ("", "_64"), (12, 13)):
        status = product.run(f"cublas{name}{width}", major=major)
        assert (gpu.last_words[0], gpu.ways) == (f"cublas{name}{width}", [f"cublas {major}"])
        assert untouched(product, status)
    assert untouched(product, product.matmul())
    assert not hasattr(ct.CDLL(None), "cublasGemmEx"), "a program would think that cuBLAS is loaded"


def default_rule():
    ways = {
        "wgmma": [
            Product(*LARGE),
            Product(1000, 600, 521, "TN"),
            Product(1000, 601, 520, "NT"),
            Product(1000, 600, 520, gap=4),
            Product(1000, 600, 520, offset=8),
        ],
        "cublas": [
            Product(1000, 600, 520),
            Product(1000, 601, 520, "TN"),
            Product(1000, 600, 521, "NT"),
            Product(1000, 600, 520, offset=16),
            Product(511, 511, 511),
            Product(50257, 255, 768),
            Product(*LARGE, dtype=np.float32),
        ],
    }
    for expected, products in ways.items():
        for product in products:
            assert way(product.run()) == way(product.matmul()) == expected, product.sizes
    with changed(context=2, capability=(8, 0)):
        assert way(Product(*LARGE).run()) == "cublas"


def precisions():
    """With --float32."""
    product = Product(*LARGE, dtype=np.float32)

    def taken_as(status):
        return gpu.launches[-1][0].input if way(status) == "wgmma" else None

    reduced = FLOAT32 if os.environ.get("NVIDIA_TF32_OVERRIDE") == "0" else TF32
    assert taken_as(product.run("cublasSgemm_v2")) == taken_as(product.run()) == FLOAT32
    assert taken_as(product.run(compute=cublas.FAST_TF32)) == reduced
    assert taken_as(product.matmul(compute=cublas.FAST_TF32)) == reduced
    assert taken_as(product.run(compute=cublas.FAST_16F)) is None
    assert taken_as(product.run(compute=cublas.PEDANTIC)) is None
    assert taken_as(product.matmul(compute=cublas.PEDANTIC)) is None
    for mode, expected in {1: None, 2: None, 2 | 16: None, 3: reduced, 16: FLOAT32}.items():
        with changed(math_mode=mode):
            assert taken_as(product.run("cublasSgemm_v2")) == expected, mode
    with changed(math_mode=3):
        assert taken_as(product.run()) is None
        assert taken_as(Product(*LARGE).run()) == FLOAT16


def obstacles():
    product = Product(*LARGE)
    for state in ({"math_mode": 2}, {"multiprocessors": 100}, {"context": 0}, {"free": 1000}):
        with changed(**state):
            assert untouched(product, product.run()), state
    with changed(launch_error=9):
        assert untouched(product, product.run())
    with changed(refusing={"wgmma"}):
        assert way(Product(*LARGE, "TT").run()) == "cublas"
    with changed(workspace=gpu.total // 8 + 1):
        assert way(Product(*LARGE, "TN").run()) == "cublas"
    with changed(pointer_mode=1):  # and reading them would crash
        words = [8 if i in (6, 13) else word for i, word in enumerate(product.words)]
        assert way(cublas.call("cublasGemmEx", *words)) == "cublas"
    for options in ({"alpha": 0}, {"algorithm": 5}, {"type": cublas.C_32F}, {"handle": 0}):
        assert untouched(product, product.run(**options)), options
    assert untouched(product, product.run(compute=cublas.COMPUTE_16F))
    assert untouched(product, product.run("cublasGemmBatchedEx"))
    bias = {"epilogue": cublas.BIAS, "bias": cublas.NOWHERE}
    for attributes in (
        {"pointer_mode": 1},
        {"fill_mode": 0},
        {"multiprocessors": 100},
        {"scale_d": cublas.NOWHERE},
        {"epilogue": cublas.GELU | cublas.AUX},
        {"epilogue": 256},
        {"epilogue": cublas.BIAS},
        bias | {"bias_type": cublas.R_32F},
    ):
        assert untouched(product, product.matmul(**attributes)), attributes
    layouts = [*map(product.layout, (0, 1)), product.layout(2, ld=2000), product.layout(2)]
    assert untouched(product, product.matmul(beta=1, layouts=layouts))
    assert way(product.matmul(layouts=layouts, **bias)) == way(product.run()) == "wgmma"
    assert way(Product(1001, 0, 520).run()) == "cublas"
    product.lds[0] = 1000
    with changed(cublas=lambda _: 7):
        assert product.run() == 7


def answers():
    """Each call's own result, if ours computes it. It is the same for `record` to see them."""

    def check(product, expected, status):
        if way(status) != sys.argv[2]:
            raise AssertionError(product.words)
        assert sys.argv[2] == "cublas" or (product.arrays[2] == expected).all()

    for layout in ("NN", "TN", "NT", "TT"):
        product = Product(layout=layout, gap=2, offset=2)
        product.arrays[2][...] = np.nan
        check(product, product.expected(), product.run())
        check(product, product.expected(2, -3), product.run("cublasSgemmEx_64", 2, -3))
        product = Product(layout=layout, batch=3, gap=1)
        check(product, product.expected(2), product.run("cublasGemmStridedBatchedEx", 2, major=12))
        check(product, product.expected(1, 2), product.matmul(1, 2))

        other, bias = Product(layout=layout, batch=3, gap=1), np.arange(13, dtype=np.float16)
        expected = np.maximum(product.expected(3) + 2 * other.arrays[2] + bias[:, None], 0)
        epilogue = {"epilogue": cublas.RELU | cublas.BIAS, "bias": bias.ctypes.data}
        check(product, expected, product.matmul(3, 2, addend=other.addresses[2], **epilogue))

        trans_a, trans_b = product.transposes
        layouts = [product.layout(0, order=1), *map(product.layout, (1, 2, 2))]
        check(product, product.expected(), product.matmul(layouts=layouts, trans_a=1 - trans_a))
        expected, layouts = product.expected(), [product.layout(i, order=1) for i in (1, 0, 2, 2)]
        product.arrays[2][...] = np.nan
        product.addresses[:2] = product.addresses[1::-1]
        check(product, expected, product.matmul(layouts=layouts, trans_a=trans_b, trans_b=trans_a))
    product = Product(dtype=np.float32, batch=2)
    check(product, product.expected(2, 1), product.run("cublasSgemmStridedBatched", 2, 1))


def one_small_call():
    print(way(Product().run()))


def checked():
    """With --check, and results that give the three products to us."""

    def cublas_computes(words):
        trans_a, trans_b, m, n, k = (ct.c_int(word).value for word in words[1:6])
        lda, ldb, ldc = (ct.c_int(words[i]).value for i in (9, 12, 16))
        alpha, beta = (ct.c_float.from_address(words[i]).value for i in (6, 13))
        gemm = Gemm(0, FLOAT16, FLOAT32, FLOAT16, trans_a, trans_b, m, n, k, 1, lda, ldb, ldc)
        gemm.has_alpha, gemm.has_addend = True, beta != 0
        multiply(gemm, words[7], words[10], words[14], alpha, beta, words[14], 0)

    def ways(product):
        expected = product.expected(1, 2)
        assert product.run(beta=2) == 0
        assert (product.arrays[2] == expected).all()
        found, gpu.ways = [name.split()[0] for name in gpu.ways], []
        return found

    gpu.cublas, gpu.workspace, product = cublas_computes, 256, Product()
    for state in ({"capture": 1}, {"free": 600}):
        with changed(**state):
            assert ways(product) == ["cublas"]
    assert ways(product) == ["wgmma", "cublas", "wgmma"]
    assert ways(product) == ["wgmma"]
    for layout, fault in (("TN", 1), ("NT", np.nan)):
        gpu.spoil = lambda output, fault=fault: np.add.at(output, (0, 12, 5), fault)
        assert ways(Product(layout=layout)) == ["wgmma", "cublas", "cublas"]
        assert ways(Product(layout=layout)) == ["cublas"]


def graphs():
    """With --max-scratch 8, so that graphs have one MiB."""
    gpu.workspace, product = 400 << 10, Product(*LARGE)
    workspaces = []
    for gpu.capture in (1, 1, 2):
        assert way(product.run()) == "wgmma"
        workspaces.append(gpu.launches[-1][1])
    first, second = (memory.ctypes.data for memory in gpu.kept)
    assert workspaces == [first, first, second]
    for gpu.capture, expected in ((3, "cublas"), (0, "wgmma")):
        assert way(product.run()) == expected


def busy_streams():
    gpu.workspace, gpu.free, product = 1 << 20, 7 << 20, Product(*LARGE)

    def ways(streams):
        found = []
        for gpu.stream in streams:
            found += [way(product.run())]
        return found

    for _ in range(2):
        assert ways(range(1, 6)) == ["wgmma"] * 3 + ["cublas"] * 2
    with changed(free=3 << 20):  # these need no more than the pool has for them
        assert ways([1, 2, 3]) == ["wgmma"] * 3
    gpu.queued.clear()  # the driver has given it to the program
    gpu.free = 3 << 20
    assert ways([3, 2, 1]) == ["wgmma", "cublas", "cublas"]


def cublas_calls_cublaslt():
    inner, outer = Product(*LARGE), Product(1000, 600, 520)
    gpu.cublas = lambda _: inner.matmul() if len(gpu.ways) == 1 else 0
    assert outer.run() == 0
    assert [name.split()[0] for name in gpu.ways] == ["cublas", "cublas"]


def threads_and_children():
    """Makes 1 + 2 × 4 × 25 calls."""
    Product(*LARGE).run()
    child = os.fork()
    threads = [
        threading.Thread(target=lambda: [Product(*LARGE).run() for _ in range(25)])
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert gpu.ways == ["wgmma"] * 101
    if child == 0:
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


def many_kinds():
    """Then it kills whom the argument names."""
    for _ in range(12):
        Product(*LARGE, "TN", gap=3, offset=4).run(beta=0.5)
    Product(*LARGE, batch=5, dtype=np.float32).run("cublasSgemmBatched")
    Product(*LARGE).matmul(epilogue=cublas.GELU | cublas.BIAS, bias=cublas.NOWHERE)
    Product().run("cublasCgemm_v2")
    product = Product(1024, 512, 256, "TN")
    kinds = (cublas.R_E4M3, cublas.R_E4M3, cublas.R_16F, cublas.R_16F)
    layouts = [product.layout(i, kind=kind) for i, kind in zip((0, 1, 2, 2), kinds, strict=True)]
    product.matmul(layouts=layouts, scale_a=cublas.NOWHERE, fast_accumulate=1)
    product.matmul(layouts=[*layouts[:2], *[product.layout(2, kind=cublas.R_E4M3)] * 2])

    lists = np.array([[0, 0], [64, 64], [5, 7], [32, 32], [2, 1]], np.int32)
    plain, m, n, k, sizes = (row.ctypes.data for row in lists)
    factors = product.factors.ctypes.data
    words = [cublas.HANDLE, plain, plain, m, n, k, factors, 8, 14, m, 8, 14, k, factors + 4, 8, 14]
    product.words = [*words, m, 2, sizes, cublas.COMPUTE_32F]
    gpu.ways.clear()
    assert untouched(product, cublas.call("cublasGemmGroupedBatchedEx", *product.words))
    if sys.argv[2] == "both":
        os.kill(os.getppid(), signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
