"""The burst method of src/measure: verify, then visit each backend in turn between rests."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from framework_bench import sampling
from framework_bench.plan import Problem, swept_sizes
from framework_bench.rows import Row

Call = Callable[[], object]
Replay = Callable[[int], list[float]]  # runs so many times, and gives the seconds of each


class Operands(Protocol):
    def candidates(self, backend: str) -> dict[str, Call]:
        """Ways to compute the product, by kernel name. Raises NotImplementedError for none."""

    def poison(self) -> None: ...

    def inspect(self) -> tuple[str, float]:
        """What is wrong with the output, if anything, and its relative error."""


class Device(Protocol):
    name: str
    id: str

    def allocate(self, problem: Problem) -> Operands: ...

    def record(self, call: Call, calls: int) -> Replay: ...

    def is_out_of_memory(self, error: Exception) -> bool: ...

    def check_alive(self) -> None:
        """Raises RuntimeError after a fault that leaves the device unusable."""


class Pacer:
    def __init__(self) -> None:
        self._rested_at = 0.0

    @contextmanager
    def load(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        end = time.perf_counter()
        owed = max(self._rested_at - start, 0) + sampling.REST_FACTOR * (end - start)
        self._rested_at = end + min(owed, sampling.LONGEST_REST_SECONDS)

    def rest(self) -> None:
        time.sleep(max(self._rested_at - time.perf_counter(), 0))


class Timer:
    """One way to compute one problem."""

    def __init__(self, device: Device, pacer: Pacer, call: Call) -> None:
        self._pacer = pacer
        self.replay = device.record(call, 1)
        with pacer.load():
            seconds = self.replay(1)[0]
        if sampling.calls_per_sample(seconds) > 16:
            several = device.record(call, 16)
            with pacer.load():
                seconds = several(1)[0] / 16
        self._calls = sampling.calls_per_sample(seconds)
        self._samples = sampling.samples_per_visit(seconds * self._calls)
        if self._calls > 1:
            self.replay = device.record(call, self._calls)

    def burst(self) -> list[float]:
        self._pacer.rest()
        with self._pacer.load():
            seconds = self.replay(self._samples)
        return [sample / self._calls for sample in seconds[1:] or seconds]

    def load_of(self, visits: Sequence[float]) -> float:
        """The seconds that visits with these times for one call have run."""
        return sum(visits) * self._calls * self._samples


def set_up(device: Device, pacer: Pacer, operands: Operands, row: Row) -> Timer:
    candidates = operands.candidates(row.backend)
    timers = {name: Timer(device, pacer, call) for name, call in candidates.items()}
    row.kernel = min(
        timers, key=lambda name: statistics.median(timers[name].burst()) if len(timers) > 1 else 0
    )
    timer = timers[row.kernel]
    with pacer.load():
        operands.poison()
        timer.replay(1)
        row.reason, error = operands.inspect()
    row.rel_error = error if math.isfinite(error) else None
    if row.reason:
        row.status = "incorrect"
    return timer


@contextmanager
def failing(device: Device, rows: Sequence[Row]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the frameworks have no common type for their errors
        status = "unsupported" if isinstance(error, NotImplementedError) else "failed"
        for row in rows:
            row.status = "out_of_memory" if device.is_out_of_memory(error) else status
            row.reason = str(error)
        device.check_alive()


def measure(device: Device, pacer: Pacer, rows: Sequence[Row]) -> None:
    operands = device.allocate(rows[0].problem)
    trials: list[tuple[Row, Timer, list[float]]] = []
    for row in rows:
        with failing(device, [row]):
            trials.append((row, set_up(device, pacer, operands, row), []))
    while trials := [one for one in trials if one[0].status == "ok" and one[0].noise_pct is None]:
        for row, timer, visits in trials:
            with failing(device, [row]):
                samples = timer.burst()
                row.call_seconds += samples
                visits.append(statistics.median(samples))
                if not sampling.wants_visit(visits, timer.load_of(visits)):
                    row.noise_pct = sampling.noise_pct(visits)


def sweep(device: Device, problems: list[Problem], backends: Sequence[str]) -> Iterator[Row]:
    pacer = Pacer()
    for problem, size in zip(problems, swept_sizes(problems), strict=True):
        rows = [Row(problem, size, backend, device.name, device.id) for backend in backends]
        try:
            with failing(device, rows):
                measure(device, pacer, rows)
        except RuntimeError:
            yield from rows  # so that the file shows where the device failed
            raise
        yield from rows
