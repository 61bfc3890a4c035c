"""A GPU in the host's memory: the driver, cuBLAS and our kernels, behind the mock libraries."""

import ctypes as ct
import os
import threading
import traceback

import numpy as np
from paths import MOCKS

FLOAT16, BFLOAT16, TF32, FLOAT32 = range(4)
STREAM, RELAXED, WORDS = 0x5000, 2, 23


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class Gemm(ct.Structure):
    _fields_ = (
        ("struct_size", ct.c_size_t),
        *fields(ct.c_int, "input accumulator output"),
        *fields(ct.c_bool, "trans_a trans_b"),
        *fields(ct.c_int64, "m n k batch lda ldb ldc stride_a stride_b stride_c"),
        *fields(ct.c_int32, "alignment_a alignment_b alignment_c"),
        *fields(ct.c_bool, "has_alpha has_addend has_bias"),
        *fields(ct.c_int, "activation scales groups"),
    )


class Operands(ct.Structure):
    _fields_ = (
        *fields(ct.c_size_t, "struct_size a b c workspace workspace_bytes"),
        *fields(ct.c_float, "alpha beta"),
        *fields(ct.c_size_t, "addend bias scales_a scales_b group_ends"),
    )


def aligned(size, offset=0):
    memory = np.zeros(size + offset + 256, np.uint8)
    return memory[-memory.ctypes.data % 256 + offset :][:size]


def matrices(address, dtype, shape, ld, stride):
    """Column-major ones, as an array of (batch, rows, columns)."""
    size = np.dtype(dtype).itemsize
    steps = (stride * size, size, ld * size)
    span = size + sum((length - 1) * step for length, step in zip(shape, steps, strict=True))
    return np.ndarray(shape, dtype, (ct.c_char * span).from_address(address), strides=steps)


def put(kind, address, value):
    kind.from_address(address).value = value


class Gpu:
    def __init__(self):
        self.name, self.capability, self.context = "Mock GPU", (9, 0), 1
        self.total = self.free = 64 << 20
        self.stream, self.capture = STREAM, 0
        self.math_mode = self.pointer_mode = self.multiprocessors = 0
        self.workspace, self.refusing, self.launch_error = 512, set(), 0
        self.spoil = lambda _: None
        self.cublas = lambda _: 0  # computes nothing, unless a test says how
        self.ways, self.plans, self.launches = [], [], []
        self.loans, self.kept, self.modes = {}, [], {}
        self.queued = {}  # by stream, the bytes of the pool that its unfinished calls hold
        self.last_words = None
        self.callbacks = []

    def load(self, file, label=""):
        def answer(name, words):
            try:
                return self.answer(name.decode(), words[:WORDS], label) or 0
            except BaseException:  # ctypes would only print it
                traceback.print_exc()
                os._exit(99)

        library = ct.CDLL(MOCKS / file)
        callback = ct.CFUNCTYPE(ct.c_ssize_t, ct.c_char_p, ct.POINTER(ct.c_ssize_t))(answer)
        self.callbacks.append(callback)
        ct.c_void_p.in_dll(library, "mock_answer").value = ct.cast(callback, ct.c_void_p).value
        return library

    def answer(self, name, words, label):
        if hasattr(self, name):
            return getattr(self, name)(*words)
        self.ways.append(label)
        self.last_words = name, words
        return self.cublas(words)

    def cublasGetStream_v2(self, handle, stream, *_):
        put(ct.c_size_t, stream, self.stream)
        return int(handle == 0)

    def cublasGetPointerMode_v2(self, _handle, mode, *_):
        put(ct.c_int, mode, self.pointer_mode)

    def cublasGetMathMode(self, _handle, mode, *_):
        put(ct.c_int, mode, self.math_mode)

    def cublasGetSmCountTarget(self, _handle, count, *_):
        put(ct.c_int, count, self.multiprocessors)

    def cuCtxGetId(self, _context, number, *_):
        put(ct.c_uint64, number, self.context)
        return int(self.context == 0)

    def cuCtxGetDevice(self, device, *_):
        put(ct.c_int, device, 0)

    def cuDeviceGetName(self, text, *_):
        ct.memmove(text, self.name.encode(), len(self.name))

    def cuDeviceGetAttribute(self, value, attribute, *_):
        put(ct.c_int, value, self.capability[ct.c_int(attribute).value - 75])

    def cuDeviceTotalMem_v2(self, total, *_):
        put(ct.c_size_t, total, self.total)

    def cuMemGetInfo_v2(self, free, *_):
        put(ct.c_size_t, free, self.free - sum(self.queued.values()))

    def cuThreadExchangeStreamCaptureMode(self, mode, *_):
        earlier = self.modes.get(threading.get_ident(), 0)
        self.modes[threading.get_ident()] = ct.c_int.from_address(mode).value
        put(ct.c_int, mode, earlier)

    def cuStreamGetCaptureInfo_v2(self, stream, status, number, *_):
        assert stream == self.stream
        put(ct.c_int, status, int(self.capture > 0))
        put(ct.c_uint64, number, self.capture)

    def allocate(self, address, size):
        assert self.modes[threading.get_ident()] == RELAXED, "this would end any capture"
        memory = aligned(size)
        put(ct.c_size_t, address, memory.ctypes.data)
        return memory

    def cuMemAlloc_v2(self, address, size, *_):
        self.kept.append(self.allocate(address, size))

    def cuMemPoolCreate(self, pool, *_):
        put(ct.c_size_t, pool, 1)

    def cuMemPoolSetAttribute(self, *_):
        return 0

    def cuMemPoolGetAttribute(self, _pool, _attribute, value, *_):
        put(ct.c_uint64, value, sum(self.queued.values()))

    def cuMemAllocFromPoolAsync(self, address, size, _pool, stream, *_):
        assert (stream, self.capture) == (self.stream, 0)
        self.queued[stream] = max(size, self.queued.get(stream, 0))
        memory = self.allocate(address, size)
        self.loans[memory.ctypes.data] = memory

    def cuMemFreeAsync(self, address, stream, *_):
        assert stream == self.stream
        del self.loans[address]

    def cuMemsetD8Async(self, address, value, size, *_):
        ct.memset(address, value & 0xFF, size)

    def cuMemcpyDtoDAsync_v2(self, target, source, size, *_):
        ct.memmove(target, source, size)

    cuMemcpyDtoHAsync_v2 = cuMemcpyDtoDAsync_v2

    def cuStreamSynchronize(self, *_):
        assert not self.capture

    def refuses(self, family, *_):
        return int(ct.string_at(family).decode() in self.refusing)

    def plan(self, family, *_):
        assert self.modes[threading.get_ident()] == RELAXED, "this would end any capture"
        self.plans.append(ct.string_at(family).decode())
        return self.workspace

    def launch(self, family, shape, stream, a, b, c, workspace, alpha, beta, addend, bias, *_):
        assert stream == self.stream
        if self.launch_error:
            return self.launch_error
        gemm = Gemm.from_buffer_copy(Gemm.from_address(shape))
        self.ways.append(ct.string_at(family).decode())
        self.launches.append((gemm, workspace))
        if gemm.m * gemm.n * gemm.k > 10**6:  # only its way is of interest, and it has no memory
            return 0
        alpha, beta = (ct.c_float.from_address(factor).value for factor in (alpha, beta))
        self.spoil(multiply(gemm, a, b, c, alpha, beta, addend, bias))
        return 0


def multiply(gemm, a, b, c, alpha, beta, addend, bias):
    """As gemm.h has it. Returns the output."""
    dtype = np.float16 if gemm.input == FLOAT16 else np.float32

    def operand(address, rows, columns, ld, stride, transposed=False):
        stored = (columns, rows) if transposed else (rows, columns)
        array = matrices(address, dtype, (gemm.batch, *stored), ld, stride)
        return array.swapaxes(1, 2) if transposed else array

    left = operand(a, gemm.m, gemm.k, gemm.lda, gemm.stride_a, gemm.trans_a)
    right = operand(b, gemm.k, gemm.n, gemm.ldb, gemm.stride_b, gemm.trans_b)
    sums = left.astype(float) @ right * (alpha if gemm.has_alpha else 1)
    if gemm.has_addend:
        sums += beta * operand(addend, gemm.m, gemm.n, gemm.ldc, gemm.stride_c)
    if gemm.has_bias:
        sums += operand(bias, gemm.m, 1, 1, 0)
    output = operand(c, gemm.m, gemm.n, gemm.ldc, gemm.stride_c)
    output[...] = np.maximum(sums, 0) if gemm.activation == 1 else sums
    return output


gpu = Gpu()
# Whoever asks for a library of one of these names now gets the mock.
gpu.load("libcuda.so.1")
library = gpu.load("libgemmsweep.so.1")
for _major in (12, 13):
    gpu.load(f"libcublas_mock_{_major}.so", f"cublas {_major}")
