"""The program starts without any vendor's library, and a missing one costs only its own rows."""

import csv
import json
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GEMMSWEEP = Path(os.environ.get("GEMMSWEEP", ROOT / "build" / "gemmsweep"))
SCRIPTED = GEMMSWEEP.parent / "tests" / "bin" / "scripted"
RESULTS = ROOT / "tests" / "formats" / "1.0" / "gemm.json"
VENDORS = re.compile(r"\blib(?:openblas|cublas|cudnn|cuda|nvidia-ml|numa)\w*\.so")
ON_CPU = ("--device", "cpu", "--dtype", "float32", "--sizes")


def run(program, *words, limit=None, **variables):
    return subprocess.run(
        [program, *words],
        env=os.environ | variables,
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
        capture_output=True,
        text=True,
        timeout=60,
    )


def rows_of(ended):
    return list(csv.DictReader(ended.stdout.splitlines()))


def sought_by(*words):
    """The vendors' libraries that the loader looks for, and how the command ends."""
    ended = run(GEMMSWEEP, *words, LD_DEBUG="libs")
    return set(VENDORS.findall(ended.stderr)), ended.returncode


@pytest.mark.parametrize(
    "words",
    [
        ["--version"],
        ["--dry-run"],
        ["conv", "--dry-run"],
        ["transfer", "--dry-run"],
        ["explain", "--shape", "9x8x7", "--dry-run"],
        ["show", RESULTS],
        ["compare", RESULTS, RESULTS],
        ["health", RESULTS, "--min-tflops", "1"],
        ["rank", RESULTS],
    ],
    ids=lambda words: words[0],
)
def test_a_command_that_measures_nothing_loads_nothing(words):
    assert sought_by(*words) == (set(), 0)


def test_the_cpu_loads_only_openblas():
    (library,), code = sought_by(*ON_CPU, "8")
    assert library.startswith("libopenblas")
    assert code == 0


def test_without_openblas_its_rows_say_what_to_install(tmp_path):
    for name in ("libopenblas.so.0", "libopenblasp.so.0"):
        (tmp_path / name).touch()
    ended = run(GEMMSWEEP, *ON_CPU, "8", LD_LIBRARY_PATH=str(tmp_path), LD_DEBUG="libs")
    if f"(RPATH from file {GEMMSWEEP})" in ended.stderr:
        pytest.skip("this compiler sets a run path that comes before LD_LIBRARY_PATH")
    (row,) = rows_of(ended)
    assert (ended.returncode, row["status"]) == (3, "unsupported")
    assert "install it (Debian: libopenblas0" in row["reason"]
    info = run(GEMMSWEEP, "info", "--format", "json", LD_LIBRARY_PATH=str(tmp_path))
    assert "needs OpenBLAS" in json.loads(info.stdout)["unavailable"]["blas"]


@pytest.mark.parametrize("kind", [resource.RLIMIT_DATA, resource.RLIMIT_AS], ids=["-d", "-v"])
@pytest.mark.parametrize("mebibytes", [100, 250, 370, 470, 500, 2000])
def test_under_a_memory_limit_a_run_ends_and_says_why(kind, mebibytes):
    limit = (kind, mebibytes << 20)
    assert run(GEMMSWEEP, "show", RESULTS, limit=limit).returncode == 0
    ended = run(GEMMSWEEP, *ON_CPU, "200,20000", limit=limit, OPENBLAS_NUM_THREADS="2")
    if ended.returncode == 0:
        assert [row["status"] for row in rows_of(ended)] == ["ok", "out_of_memory"]
    else:
        assert (ended.returncode, mebibytes < 2000) == (3, True)
        assert "raise ulimit" in ended.stderr or "out_of_memory" in ended.stderr


def test_our_kernels_run_without_cublas():
    ended = run(SCRIPTED, "--sizes", "16", SCRIPT="cublas=absent")
    found = [(row["backend"], row["status"], row["reason"]) for row in rows_of(ended)]
    assert found == [("cublas", "unsupported", "the scripted cuBLAS is absent"), ("wmma", "ok", "")]
    assert (ended.returncode, "cuBLAS is absent" in ended.stderr) == (0, True)


def test_a_gate_does_not_pass_once_the_library_is_gone(tmp_path):
    base = tmp_path / "base.json"
    assert run(SCRIPTED, "--sizes", "16", "-o", base).returncode == 0
    assert run(SCRIPTED, "--baseline", base).returncode == 0
    assert run(SCRIPTED, "--baseline", base, SCRIPT="cublas=absent").returncode in (1, 4)


@pytest.mark.parametrize(
    ("asked", "backends"),
    [
        ([], ["copy"]),
        (["--backend", "relay"], ["relay"]),
        (["--backend", "all"], ["copy", "relay"]),
    ],
)
def test_several_backends_may_serve_transfers(asked, backends):
    words = ["transfer", "--sizes", "16", "--direction", "within", *asked]
    ended = run(SCRIPTED, *words, SCRIPT="relay=1")
    assert [(row["backend"], row["status"]) for row in rows_of(ended)] == [
        (backend, "ok") for backend in backends
    ]
    assert ("within by relay" in ended.stderr) == (len(backends) > 1)


def test_without_ucx_a_listener_says_what_to_install(tmp_path):
    (tmp_path / "libucp.so.0").touch()
    ended = run(SCRIPTED, "transfer", "--listen", "127.0.0.1:0", LD_LIBRARY_PATH=str(tmp_path))
    assert ended.returncode == 3
    assert "conda-forge: ucx" in ended.stderr
    assert "listening" not in ended.stderr
