"""What the benchmark scripts share: running programs, reading their results, printing tables."""

import argparse
import json
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = ROOT / "docs" / "results" / "run"
PYTHON_PATIENCE_S = 150

Row = dict[str, Any]

# The steps of this process that went wrong. None stops the others, as time on a GPU is dear.
failures: list[str] = []


def program() -> str:
    return os.environ.get("GEMMSWEEP", str(ROOT / "build" / "gemmsweep"))


def gemmsweep(*arguments: object, env: Mapping[str, str] | None = None, check: bool = True) -> int:
    """Runs the program with its output passed through, and returns the exit code."""
    words = [str(argument) for argument in arguments]
    print("+ gemmsweep", *words, file=sys.stderr, flush=True)
    environment = {**os.environ, **(env or {})}
    return subprocess.run([program(), *words], env=environment, check=check).returncode


def python(script: str, *arguments: object, under: Sequence[str] = ()) -> None:
    """PyTorch gets a process of its own, or it would share the GPU with every later benchmark."""
    words = [*under, sys.executable, str(Path(__file__).parent / script), *map(str, arguments)]
    print("+", *words, file=sys.stderr, flush=True)
    with subprocess.Popen(words) as process:
        try:
            code = process.wait(PYTHON_PATIENCE_S)
        finally:
            process.terminate()  # which `accelerate` passes on, unlike a kill
    if code != 0:
        raise subprocess.CalledProcessError(code, words)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def attempt(name: str, action: Callable[[], object]) -> bool:
    """Whether the action went well, with every step in it."""
    earlier = len(failures)
    try:
        action()
    except (OSError, subprocess.SubprocessError) as error:
        print(f"{name} failed: {error}", file=sys.stderr, flush=True)
        failures.append(name)
    except Exception:
        print(f"{name} failed: {traceback.format_exc()}", file=sys.stderr, flush=True)
        failures.append(name)
    return len(failures) == earlier


def exit_on_failure() -> None:
    if failures:
        sys.exit(f"failed: {', '.join(dict.fromkeys(failures))}")


def once(path: Path, write: Callable[[Path], object]) -> None:
    """Writes the file unless it is whole. What a failed step leaves stays, beside a marker."""
    marker = path.with_name(f"{path.name}.unfinished")
    if path.name in failures:
        failures.append(path.name)  # whoever shares the file is unfinished too
    elif path.exists() and not marker.exists():
        print(f"keeping {path}", file=sys.stderr, flush=True)
    else:
        marker.touch()
        if attempt(path.name, lambda: write(path)):
            marker.unlink()


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text())


def gather(path: Path, parts: Mapping[str, Callable[[], object]]) -> None:
    """Saves each part's answer under its name as it comes, so that a failure costs only its own."""
    answers: Row = {}

    def save(name: str) -> None:
        answers[name] = parts[name]()
        write_json(path, answers)

    for name in parts:
        attempt(name, partial(save, name))
    exit_on_failure()


def load(path: Path) -> tuple[Row, list[Row]]:
    """The context and the rows of a result file in any format."""
    if path.suffix == ".json":
        document = read_json(path)
        return document["context"], document["results"]
    shown = subprocess.run(
        [program(), "show", str(path), "--format", "json"], capture_output=True, check=True
    )
    return {}, json.loads(shown.stdout)["results"]


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    judging: Sequence[str] = ()  # the headings of the rows' last cells: targets and verdicts


@dataclass(frozen=True)
class Judgement:
    """A paragraph or a table that is nothing but targets and verdicts."""

    part: str | Table


Report = list[str | Table | Judgement]


def render(report: Report, judged: bool) -> str:
    """A benchmark's own report is judged. The manual gives the measurements alone."""

    def text(part: str | Table | Judgement) -> str:
        if isinstance(part, Judgement):
            return text(part.part) if judged else ""
        if isinstance(part, Table):
            header = [*part.header, *(part.judging if judged else ())]
            return markdown(header, (row[: len(header)] for row in part.rows))
        return f"{part}\n"

    return "\n".join(filter(None, map(text, report)))


def number(figure: float | None, form: str = ".3f") -> str:
    return "" if figure is None else format(figure, form)


def ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top and bottom else None


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


BOUNDS = ("Must reach", "Aim", "")


def against(
    figure: float | None, must: float, aim: float | None, at_most: bool = False
) -> list[str]:
    """The cells under BOUNDS."""

    def reaches(bound: float | None) -> bool:
        if figure is None or bound is None:
            return False
        return figure <= bound if at_most else figure >= bound

    outcome = verdict(reaches(must)) + (", and the aim" if reaches(aim) else "")
    return [number(must, ".2f"), number(aim, ".2f"), "no figure" if figure is None else outcome]


def command_line(description: str | None) -> argparse.ArgumentParser:
    """`measure FOLDER` needs a GPU and saves raw results; `report FOLDER` makes their tables."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["measure", "report"])
    parser.add_argument("folder", type=Path)
    return parser


def main(
    description: str | None, measure: Callable[[Path], None], report: Callable[[Path], Report]
) -> None:
    arguments = command_line(description).parse_args()

    def step() -> None:
        if arguments.step == "measure":
            arguments.folder.mkdir(parents=True, exist_ok=True)
            measure(arguments.folder)
        else:
            print(render(report(arguments.folder), judged=True), end="")

    attempt(arguments.step, step)
    exit_on_failure()
