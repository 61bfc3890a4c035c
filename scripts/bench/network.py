#!/usr/bin/env python3
"""Large messages of `gemmsweep transfer` against ucx_perftest, between two processes of one host.

Needs ucx_perftest on PATH, and its libraries on LD_LIBRARY_PATH. Its server listens on every
address, so this is best run in a network namespace of its own.
"""

import json
import os
import re
import socket
import statistics
import subprocess
import time
from pathlib import Path

from common import Report, Row, Table, main, program, verdict

ROUNDS = int(os.environ.get("ROUNDS", "3"))
TARGET = 0.9
# UCX_TLS, our direction, ucx_perftest's memory, the MiB that it sends in one run, and sizes in MiB.
CASES = {
    "shared memory": ("sm,self", "net_host", "host", 2048, (16, 256)),
    "loopback TCP": ("tcp,self", "net_host", "host", 512, (16, 64)),
    "one GPU": ("cuda_ipc,cuda_copy,sm,self", "net_gpu", "cuda", 65536, (256, 2048)),
}
PATIENCE_S = 60


def ours(direction: str, size: int, env: dict[str, str]) -> Row:
    command = [program(), "transfer", "--device", "cuda" if direction == "net_gpu" else "cpu"]
    with subprocess.Popen(
        [*command, "--listen", "127.0.0.1:0", "--timeout", "10"],
        env=env,
        stderr=subprocess.PIPE,
        text=True,
    ) as listener:
        said = listener.stderr.readline() if listener.stderr else ""
        address = re.search(r"127\.0\.0\.1:\d+", said)
        if not address:
            raise OSError(said)
        command += ["--connect", address[0], "--direction", direction, "--sizes", str(size)]
        done = subprocess.run(
            [*command, "--stream", "--format=json"], env=env, capture_output=True, check=True
        )
    row: Row = json.loads(done.stdout)["results"][0]
    return row


def perftest_gbps(memory: str, size: int, total: int, env: dict[str, str]) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = ["ucx_perftest", "-p", str(free.getsockname()[1])]
    test = (
        f"127.0.0.1 -t tag_bw -m {memory} -s {size} -n {max((total << 20) // size, 4)} -w 2 -f -v"
    )
    with subprocess.Popen([*command, "-m", memory], env=env, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                time.sleep(0.1)
                client = subprocess.run(
                    command + test.split(),
                    env=env,
                    capture_output=True,
                    text=True,
                    timeout=PATIENCE_S,
                    check=False,
                )
                if client.returncode == 0:
                    # The overall bandwidth, in MiB/s.
                    return float(client.stdout.splitlines()[-1].split(",")[5]) * 2**20 / 1e9
                if "refused" not in client.stdout + client.stderr:
                    raise OSError(client.stdout + client.stderr)
        finally:
            server.kill()
    raise OSError("the server of ucx_perftest ended early")


def measure(folder: Path) -> None:
    results = []
    for case, (transports, direction, memory, total, sizes) in CASES.items():
        if memory == "cuda" and not Path("/dev/nvidiactl").exists():
            continue
        env = {**os.environ, "UCX_TLS": transports, "GEMMSWEEP_TOKEN": os.urandom(16).hex()}
        if "tcp" in transports:
            env["UCX_NET_DEVICES"] = "lo"
        for size in (mebibytes << 20 for mebibytes in sizes):
            result: Row = {"case": case, "size": size, "gemmsweep": [], "ucx_perftest": []}
            for _ in range(ROUNDS):
                row = ours(direction, size, env)
                result["transport"] = row["kernel"]
                result["gemmsweep"].append(row["gbps"])
                result["ucx_perftest"].append(round(perftest_gbps(memory, size, total, env), 4))
            results.append(result)
            (folder / "network.json").write_text(json.dumps(results) + "\n")


def report(folder: Path) -> Report:
    lines = []
    for result in json.loads((folder / "network.json").read_text()):
        own, other = (statistics.median(result[name]) for name in ("gemmsweep", "ucx_perftest"))
        figures = [f"{own:.2f}", f"{other:.2f}", f"{own / other:.2f}"]
        where = [result["case"], result["transport"].split()[-1], result["size"] >> 20]
        lines.append([*where, *figures, verdict(own >= TARGET * other)])
    header = ["Between", "Transport", "MiB", "gemmsweep, GB/s", "ucx_perftest", "Ratio"]
    return [Table(header, lines, [f"{TARGET} or more"])]


if __name__ == "__main__":
    main(__doc__, measure, report)
