"""Times gemmsweep's convolutions and pinned copies through PyTorch, by the same methods."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import torch
from around import measured_rows
from common import Row, write_json

VISITS = 5


def event_us(call: Callable[[], object]) -> float:
    """A call that is not timed goes first, so that the GPU never waits for the host."""
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()
    start.record()
    call()
    stop.record()
    stop.synchronize()
    return 1e3 * float(start.elapsed_time(stop))


def burst_us(call: Callable[[], object]) -> float:
    """Graph replays of about a millisecond, each after a rest."""
    call_us = event_us(call)
    calls = max(1, round(1e3 / call_us))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            call()
    time.sleep(0.1)
    samples = []
    for _ in range(VISITS):
        time.sleep(6e-6 * call_us * calls)
        samples.append(event_us(graph.replay) / calls)
    return statistics.median(samples)


def convolution_us(row: Row) -> float:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = row["dtype"] == "tf32"
    dtype = getattr(torch, "float32" if row["dtype"] == "tf32" else row["dtype"])
    order = torch.channels_last if row["tensor_format"] == "NHWC" else torch.contiguous_format

    def tensor(*shape: int) -> Any:
        return torch.empty(shape, dtype=dtype, device="cuda", memory_format=order).normal_()

    image = tensor(row["batch"], row["in_channels"], row["image_height"], row["image_width"])
    side = row["filter_size"]
    filters = tensor(row["out_channels"], row["in_channels"], side, side)
    return burst_us(
        lambda: torch.conv2d(image, filters, None, row["filter_stride"], row["image_padding"])
    )


@cache
def pinned_buffer(size: int) -> Any:
    return torch.empty(size, dtype=torch.uint8, pin_memory=True)


def copy_us(row: Row) -> float:
    """From each call to its completion, by the host's clock."""
    ends = [pinned_buffer(row["size"]), torch.empty(row["size"], dtype=torch.uint8, device="cuda")]
    source, destination = ends if row["copy_direction"] == "to_device" else ends[::-1]
    stream = torch.cuda.current_stream()
    samples = []
    for _ in range(1 + max(3, min(200, round(2e4 / row["time_us"])))):
        start = time.perf_counter()
        destination.copy_(source, non_blocking=True)
        stream.synchronize()
        samples.append(1e6 * (time.perf_counter() - start))
    return statistics.median(samples[1:])


def time_row(row: Row) -> float | None:
    if row["status"] != "ok":
        return None
    try:
        if row["kind"] == "conv":
            return convolution_us(row)
        return copy_us(row) if row["host_memory"] == "pinned" else None
    except RuntimeError as error:
        print(f"PyTorch failed on the {row['kind']} of {row['size']}: {error}", file=sys.stderr)
        return None


def time_rows(rows: list[Row]) -> Row:
    """Has a time for each row, or None where there is nothing to compare or PyTorch fails."""
    return {
        "version": str(torch.__version__),
        "cudnn": torch.backends.cudnn.version(),
        "time_us": [time_row(row) for row in rows],
    }


if __name__ == "__main__":
    output = Path(sys.argv[1])
    write_json(output, time_rows(measured_rows(output.parent)))
