"""What the tests of the charts share, and where the programs are."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GEMMSWEEP = os.environ.get("GEMMSWEEP", str(ROOT / "build" / "gemmsweep"))
TEST_PROGRAMS = Path(GEMMSWEEP).parent / "tests" / "bin"

SWEEP = """\
size,tflops,backend,dtype,device,mode,agg,peak_tflops,kernel,sm_clock_mhz
1024,400,cublas,float16,Test Card,burst,median,990,wide_kernel,1980
4096,740,cublas,float16,Test Card,burst,median,990,wide_kernel,1980
8192,750,cublas,float16,Test Card,burst,median,990,wide_kernel,1980
8933,150,cublas,float16,Test Card,burst,median,990,narrow_align1,1755
"""


def plot(*arguments: object, stdin: str = "", **environment: str) -> subprocess.CompletedProcess:
    return subprocess.run(
        [sys.executable, ROOT / "scripts" / "plot.py", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, "GEMMSWEEP": GEMMSWEEP, **environment},
    )


def plotted(output: Path, results: str, *arguments: object) -> Path:
    finished = plot("-o", output, *arguments, stdin=results)
    assert finished.returncode == 0, finished.stderr
    return output


def traces(page: Path) -> list[dict]:
    call = page.read_text(encoding="utf-8").rpartition("Plotly.newPlot(")[2]
    return json.JSONDecoder().raw_decode(call[call.index("[") :])[0]
