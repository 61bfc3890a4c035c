"""Every file in tests/formats/RELEASE/ opens whole. Python's own parsers say what it holds."""

import csv
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from plotting import GEMMSWEEP, ROOT, TEST_PROGRAMS, plot, traces

FILES = sorted((ROOT / "tests" / "formats").glob("*/*"))
TEXTS = ("reason", "device", "device_id", "host", "name", "kernel", "throttle")
# What makes two rows measurements of the same thing on one GPU.
KEY = (
    *("device_id", "backend", "kind", "dtype", "accumulator", "m", "n", "k", "batch", "layout"),
    *("lda", "ldb", "ldc", "mode", "sustained_s", "agg", "cache", "fill", "launch"),
    *("in_channels", "out_channels", "image_height", "image_width", "filter_size"),
    *("filter_stride", "image_padding", "tensor_format"),
    *("copy_direction", "host_memory", "host_node", "peer_gpu"),
)
# The part of the key that files before 1.1 lack.
EXTRAS = {
    "beta": 0,
    "epilogue": "none",
    "scales": "none",
    "fast_accumulate": False,
    "groups": None,
}
SHOWN_BY_COMPARE = ("backend", "kind", "dtype", "m", "n", "k", "batch", "layout")


@dataclass
class Kept:
    path: Path
    rows: list
    context: dict

    @property
    def ok(self):
        return [row for row in self.rows if row["status"] == "ok"]


def csv_value(column, cell):
    if column in TEXTS:
        text = re.sub(r"^'(?=[' ]*[=+@-])", "", cell).encode()
        return re.sub(rb"\\x([0-9a-f]{2})", lambda byte: bytes([int(byte[1], 16)]), text).decode()
    try:
        return json.loads(cell)
    except ValueError:
        return cell or None


@pytest.fixture(params=FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def kept(request):
    path = request.param
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".csv":
        lines = csv.DictReader(text.split("\n"))
        rows = [{column: csv_value(column, cell) for column, cell in row.items()} for row in lines]
        return Kept(path, rows, {})
    if path.suffix == ".journal":
        opening, *rows = map(json.loads, text.splitlines())
        return Kept(path, rows, opening["context"])
    document = json.loads(text)
    return Kept(path, document["results"], document["context"])


def run(*command, codes, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode in codes, done.stderr
    return done


def as_far_as(expected, found):
    """`found` without the fields that later releases have added."""
    if isinstance(expected, dict):
        return {name: as_far_as(value, found[name]) for name, value in expected.items()}
    return found


def values(row, fields):
    return tuple(row[field] for field in fields)


def key(row):
    extras = (row.get(name) or usual for name, usual in EXTRAS.items())
    size = row["size"] if row["kind"] == "transfer" else None
    return (*values(row, (*KEY, "output")), *extras, size)


def assert_reports_each_baseline_row(report, kept):
    assert len(report["rows"]) == len({key(row) for row in kept.rows})
    timed = [row for row in report["rows"] if row["base_us"]]
    assert len(timed) == len({key(row) for row in kept.ok})
    held = {values(row, (*SHOWN_BY_COMPARE, "time_us", "tflops")) for row in kept.ok}
    assert {values(row, (*SHOWN_BY_COMPARE, "base_us", "base_tflops")) for row in timed} <= held


def test_the_first_release_has_each_format_kind_and_status():
    first = [path for path in FILES if path.parent.name == "0.1"]
    assert {path.suffix for path in first} == {".csv", ".json", ".journal"}
    text = "".join(path.read_text(encoding="utf-8") for path in first)
    statuses = ("ok", "unsupported", "out_of_memory", "incorrect", "failed")
    for word in ("gemm", "conv", "transfer", *statuses):
        assert f",{word}," in text and f': "{word}"' in text


def test_show_gives_back_every_field_and_the_context(kept):
    done = run(GEMMSWEEP, "show", kept.path, "--format=json", codes=[0])
    assert [line for line in done.stderr.splitlines() if "did not finish" not in line] == []
    shown = json.loads(done.stdout)
    assert [as_far_as(*pair) for pair in zip(kept.rows, shown["results"], strict=True)] == kept.rows
    assert as_far_as(kept.context, shown.get("context")) == kept.context


def test_compare_matches_each_row_with_its_slower_twin(kept, tmp_path):
    factors = {"time_us": 4, "tflops": 0.25, "gbps": 0.25}
    slower = [
        row | {field: row[field] and row[field] * factor for field, factor in factors.items()}
        for row in kept.rows
    ]
    twin = tmp_path / "slower.json"
    twin.write_text(json.dumps(slower))
    # A shared GPU allows no verdict.
    codes = [1, 4] if any(row["shared"] for row in kept.rows) else [1]
    done = run(GEMMSWEEP, "compare", kept.path, twin, "--format=json", codes=codes)
    report = json.loads(done.stdout)
    assert_reports_each_baseline_row(report, kept)
    assert {row["change_pct"] for row in report["rows"] if row["base_us"]} == {300}


def test_health_knows_each_gpu_its_readings_and_its_faults(kept):
    done = run(GEMMSWEEP, "health", kept.path, "--min-pct-peak=0", "--format=json", codes=[0, 1, 4])
    names = ("host", "device_id", "device")
    readings = ("tflops", "pct_peak", "sm_clock_mhz", "power_limit_w", "temperature_c", "throttle")
    gpus = json.loads(done.stdout)["gpus"]
    assert sorted(values(gpu, names) for gpu in gpus) == sorted(
        {values(row, names) for row in kept.rows}
    )
    for gpu in gpus:
        own = [row for row in kept.rows if values(row, names) == values(gpu, names)]
        assert values(gpu, readings) in {values(row, readings) for row in own}
        faults = sum(row["status"] in ("incorrect", "failed") for row in own)
        assert (f"wrong or failed rows: {faults} " in gpu["reason"]) == (faults > 0)
        unfinished = kept.context.get("complete") is False
        assert faults or ("did not finish" in gpu["reason"]) == unfinished


def test_a_baseline_run_repeats_each_problem_and_the_method(kept, tmp_path):
    results, report = tmp_path / "results.json", tmp_path / "report.json"
    gpus = len({row["device_id"] for row in kept.rows})
    # A GPU without memory fails each row at once, however large it is.
    script = f"memory=1 gpus={gpus} name={kept.rows[0]['device'].replace(' ', '_')}"
    options = ("--baseline", kept.path, "-o", results, "--report", report)
    run(TEST_PROGRAMS / "scripted", *options, codes=[1, 4], SCRIPT=script)
    assert_reports_each_baseline_row(json.loads(report.read_text()), kept)
    repeated = json.loads(results.read_text())["results"]
    offered = ("cublas", "cublaslt", "wmma", "cudnn", "copy")
    wanted = [row for row in kept.rows if row["backend"] in offered]
    assert {key(row)[1:] for row in repeated} == {key(row)[1:] for row in wanted}


def test_the_plot_holds_each_figure(kept, tmp_path):
    page = tmp_path / "plot.html"
    done = plot(kept.path, "-o", page)
    assert done.returncode == 0, done.stderr
    lines = [line for trace in traces(page) for line in trace.get("z") or [trace["y"]]]
    drawn = [figure for line in lines for figure in line if figure]
    assert sorted(drawn) == sorted(row["tflops"] or row["gbps"] for row in kept.ok)
    assert kept.rows[0]["device"] in page.read_text(encoding="utf-8")
