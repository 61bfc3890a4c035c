"""Which calls our kernels take, and that each gets its right result."""

import csv
import io
import re
import shutil

import pytest
from paths import GEMMSWEEP, MOCKS, PRELOAD, PROGRAM, PYTHON

HEADER = "m,n,k,dtype,device,device_id,backend,tflops,noise_pct,status\n"


def counts(summary):
    lines = re.findall(r"^ +(\d+) +[\d.]+%  (.*)", summary, re.MULTILINE)
    return {label: int(calls) for calls, label in lines}


def results_for(shapes):
    """Rows for the GEMMs of a table, in which wgmma is twice as fast as cuBLAS."""
    rows = list(csv.DictReader(io.StringIO(shapes)))
    text = io.StringIO()
    table = csv.DictWriter(text, [*rows[0], "device", "backend", "tflops"])
    table.writeheader()
    for row in rows:
        for backend, tflops in (("cublas", 1), ("wgmma", 2)):
            table.writerow(row | {"device": "Mock GPU", "backend": backend, "tflops": tflops})
    return text.getvalue()


def test_every_hook_passes_its_call_to_the_cublas_that_the_caller_meant(run):
    assert "took 0 of 61 calls" in run("accelerate", "--", *PROGRAM, "every_hook").stderr


def test_a_module_that_links_the_real_cublas_meets_the_hooks(run):
    code = f"import ctypes; m = ctypes.CDLL('{MOCKS}/libcublas_user.so')\n"
    code += "print(m.call_cublas(), m.call_cublaslt())"
    hooked = run("accelerate", "--", *PYTHON, "-c", code)
    assert hooked.stdout == run("-c", code, program=PYTHON[0]).stdout != "0 0\n"
    assert counts(hooked.stderr) == {"cuBLAS: it returned an error": 2}


def test_the_default_rule_takes_large_misaligned_products_on_hopper(run, tmp_path):
    summary = run("accelerate", "-o", "ways.csv", "--", *PROGRAM, "default_rule").stderr
    assert "took 10 of 25 calls" in summary
    assert counts(summary) == {
        "wgmma: 1001x600x520 NN float16": 2,
        "wgmma: 1000x600x521 TN float16": 2,
        "wgmma: 1000x601x520 NT float16": 2,
        "wgmma: 1000x600x520 NN float16": 4,
        "cuBLAS: aligned and so about as fast as ours": 8,
        "cuBLAS: too small or too thin for a sure gain": 4,
        "cuBLAS: float32 is only taken with --float32": 2,
        "cuBLAS: we have no rule for this card: give --results": 1,
    }
    assert "\n2,wgmma,1001,600,520,1,NN,float16," in (tmp_path / "ways.csv").read_text()


@pytest.mark.parametrize("variables", [{}, {"NVIDIA_TF32_OVERRIDE": "0"}])
def test_no_precision_is_lowered(run, variables):
    run("accelerate", "--float32", "--", *PROGRAM, "precisions", **variables)


def test_what_we_cannot_do_exactly_is_passed_on_with_its_reason(run):
    summary = run("accelerate", "--", *PROGRAM, "obstacles").stderr
    assert "took 2 of" in summary
    for reason in ("pedantic", "memory was short", "8 MiB of scratch", "on the device", "empty"):
        assert reason in summary
    assert counts(summary)["cuBLAS: an attribute that our kernels lack"] == 3


def test_recorded_calls_are_taken_on_their_results_and_come_out_right(run, tmp_path):
    run("record", "-o", "shapes.csv", "--", *PROGRAM, "answers", "cublas")
    (tmp_path / "rows.csv").write_text(results_for((tmp_path / "shapes.csv").read_text()))
    words = ["--float32", "--results", "rows.csv", "--", *PROGRAM, "answers", "wgmma"]
    summary = run("accelerate", *words).stderr
    assert "took 29 of 29 calls" in summary
    assert sum(counts(summary).values()) == 29


@pytest.mark.parametrize(
    ("card", "rows", "way"),
    [
        ("Mock GPU", "1,cublas,1,,ok 1,wmma,2,,ok 1,mma,3,,ok", "mma"),
        ("Mock GPU", "1,cublas,1,,ok 1,wmma,2,,ok 1,mma,3,,ok 2,mma,,,incorrect", "wmma"),
        ("Mock GPU", "1,cublas,1,,ok 1,mma,1.05,,ok", "cublas"),
        ("Mock GPU", "1,cublas,1,10,ok 1,mma,1.3,,ok", "cublas"),
        ("Mock GPU", "1,cublas,1,,ok 1,mma,2,,ok 2,cublas,2,,ok 2,mma,2,,ok", "cublas"),
        ("Mock GPU", "1,cublas,1,,ok 1,mma,2,,ok 1,cublaslt,3,,ok", "cublas"),
        ("Mock GPU 2", "1,cublas,1,,ok 1,mma,2,,ok", "cublas"),
    ],
)
def test_results_must_show_a_clear_lead_on_this_card(run, tmp_path, card, rows, way):
    lines = [f"13,6,9,float16,{card},{row}\n" for row in rows.split()]
    (tmp_path / "rows.csv").write_text(HEADER + "".join(lines))
    ended = run("accelerate", "--results", "rows.csv", "--", *PROGRAM, "one_small_call")
    assert ended.stdout == way + "\n"


def test_results_that_decide_nothing_are_refused_before_the_program_runs(run, tmp_path):
    (tmp_path / "rows.csv").write_text(HEADER + "13,6,9,float16,Mock GPU,1,cublas,1,,ok\n")
    ended = run("accelerate", "--results", "rows.csv", "--", "echo", "ran", code=2)
    assert "rows.csv has no GEMM that both" in ended.stderr
    assert not ended.stdout


def test_check_leaves_a_shape_with_one_wrong_element_to_cublas(run, tmp_path):
    shapes = "m,n,k,dtype,beta,layout\n13,6,9,float16,0.5,"
    shapes += "\n13,6,9,float16,2,".join(("NN", "TN", "NT"))
    (tmp_path / "rows.csv").write_text(results_for(shapes))
    summary = run("accelerate", "--check", "--results=rows.csv", "--", *PROGRAM, "checked").stderr
    assert "wgmma disagrees with cuBLAS, which keeps 13x6x9 NT float16: C[12, 5] is " in summary
    assert counts(summary)["cuBLAS: ours disagreed with it under --check"] == 4


def test_each_graph_keeps_scratch_of_its_own_within_their_share(run):
    summary = run("accelerate", "--max-scratch", "8", "--", *PROGRAM, "graphs").stderr
    assert counts(summary)["cuBLAS: graphs have used up their share of the scratch"] == 1


def test_all_streams_together_leave_the_program_half_of_its_memory(run):
    run("accelerate", "--", *PROGRAM, "busy_streams")


def test_what_cublas_gives_cublaslt_is_neither_taken_nor_counted(run):
    assert "took 0 of 1 calls" in run("accelerate", "--", *PROGRAM, "cublas_calls_cublaslt").stderr


def test_threads_and_forked_children_are_all_counted_once(run):
    assert "took 201 of 201" in run("accelerate", "--", *PROGRAM, "threads_and_children").stderr


def test_a_plain_preload_prints_its_own_summary(run):
    variables = {"LD_PRELOAD": str(PRELOAD), "GEMMSWEEP_CHECK": "yes"}
    summary = run(*PROGRAM[1:], "default_rule", program=PROGRAM[0], **variables).stderr
    assert "GEMMSWEEP_CHECK=yes is ignored" in summary
    assert "took 10 of 25 calls" in summary
    assert run(program="true", **variables).stderr == ""


def test_an_installation_may_have_a_space_in_its_path(run, tmp_path):
    prefix = tmp_path / "my tools"
    for folder, files in (
        ("bin", [GEMMSWEEP]),
        ("lib", GEMMSWEEP.parent.glob("libgemmsweep*.so*")),
    ):
        (prefix / folder).mkdir(parents=True)
        for file in files:
            shutil.copy(file, prefix / folder, follow_symlinks=False)
    words = ["accelerate", "--", *PROGRAM, "one_small_call"]
    variables = {"program": prefix / "bin/gemmsweep", "LD_LIBRARY_PATH": str(prefix / "lib")}
    assert "took 0 of 1 calls" in run(*words, **variables).stderr
    (prefix / "lib" / PRELOAD.name).unlink()
    assert f"found no {PRELOAD.name}" in run(*words, code=3, **variables).stderr
