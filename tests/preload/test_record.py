"""What `record` writes, and that a program does not notice either command around it."""

import csv
import io
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from paths import GEMMSWEEP, PRELOAD, PROGRAM, PYTHON

PLAIN = {"batch": "1", "layout": "NN", "dtype": "float16", "m": "1001", "n": "600", "k": "520"}
FP8 = {"m": "1024", "dtype": "fp8", "output": "float16", "scales": "tensor"}
MANY_KINDS = [
    PLAIN | {"calls": "12", "layout": "TN", "lda": "523", "beta": "1", "address_alignment": "4"},
    PLAIN | {"calls": "1", "batch": "5", "dtype": "float32", "beta": "0"},
    PLAIN | {"calls": "1", "epilogue": "bias-gelu", "address_alignment": "256"},
    FP8 | {"calls": "1", "fast_accumulate": "true"},
    {"m": "64", "n": "17", "k": "32", "dtype": "bfloat16", "groups": "5*2+7"},
]


def planned(run, file):
    return list(csv.DictReader(io.StringIO(run("--shapes", file, "--dry-run").stdout)))


def test_a_killed_program_leaves_every_kind_of_call_for_shapes(run, tmp_path):
    words = ["record", "-o", "shapes.csv", "--", *PROGRAM, "many_kinds", "itself"]
    ended = run(*words, code=-signal.SIGKILL)
    assert "1 of the calls cannot be replayed: types that gemmsweep does not have" in ended.stderr
    assert "1 of the calls cannot be replayed: 1024x512x256 TN fp8 with e4m3" in ended.stderr
    for row, expected in zip(planned(run, "shapes.csv"), MANY_KINDS, strict=True):
        assert {name: row[name] for name in expected} == expected
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["shapes.csv", "temporary"]


def test_the_calls_outlast_a_kill_of_record_itself(run, tmp_path):
    words = ["record", "-o", "shapes.csv", "--", *PROGRAM, "many_kinds", "both"]
    run(*words, code=-signal.SIGKILL)
    assert "\n000000000012,,1001,600,520,1,TN," in (tmp_path / "shapes.csv").read_text()
    (tmp_path / "shapes.csv").unlink()
    (tmp_path / "shapes.csv").write_text("earlier")
    run(*words, code=-signal.SIGKILL)
    assert (tmp_path / "shapes.csv").read_text() == "earlier"
    assert ["000000000012" in file.read_text() for file in tmp_path.glob("*.partial")] == [True] * 2


def test_the_calls_of_several_processes_are_added_up(run):
    twice = ["sh", "-c", 'cd / && { "$@" & "$@"; wait; }', "sh", *PROGRAM, "one_small_call"]
    run("record", "-o", "shapes.csv", "--", *twice)
    assert [(row["m"], row["calls"]) for row in planned(run, "shapes.csv")] == [("13", "2")]


def test_a_plain_preload_records_too(run):
    variables = {"LD_PRELOAD": str(PRELOAD), "GEMMSWEEP_RECORD": "shapes.csv"}
    run(*PROGRAM[1:], "answers", "cublas", program=PROGRAM[0], **variables)
    assert sum(int(row["calls"]) for row in planned(run, "shapes.csv")) == 29


# Names as many signals as it expects, and then each that follows within half a second.
LISTENER = """
import os, signal, sys
heard = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
if sys.argv[1] == "apart":
    os.setsid()
print("ready", flush=True)
expected = int(sys.argv[2])
while sent := signal.sigtimedwait(heard, 10 if expected > 0 else 0.5):
    print(signal.Signals(sent.si_signo).name, flush=True)
    expected -= 1
"""
LISTENING = [GEMMSWEEP, "accelerate", "--", *PYTHON, "-c", LISTENER]


def family(pid):
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def to_the_group(pid):
    os.killpg(pid, signal.SIGTERM)


def as_timeout_does(pid):
    os.kill(pid, signal.SIGTERM)
    time.sleep(0.01)
    to_the_group(pid)


def to_each_process(pid):
    for member in family(pid):
        os.kill(member, signal.SIGTERM)
        time.sleep(0.01)


def to_those_named(name, file="cmdline"):
    """As pkill does."""

    def send(pid):
        for member in family(pid):
            if name in Path(f"/proc/{member}/{file}").read_text():
                os.kill(member, signal.SIGTERM)

    return send


def to_the_group_and_later_to_one(pid):
    to_the_group(pid)
    time.sleep(0.6)
    os.kill(pid, signal.SIGTERM)


@pytest.mark.parametrize(
    ("send", "group", "times"),
    [
        (to_the_group, "ours", 1),
        (to_the_group, "apart", 1),
        (as_timeout_does, "ours", 1),
        (to_each_process, "ours", 1),
        (to_those_named("gemmsweep", "comm"), "ours", 1),
        (to_those_named("accelerate"), "ours", 1),
        (to_those_named("sigtimedwait"), "ours", 1),
        (to_the_group_and_later_to_one, "ours", 2),
    ],
)
def test_a_signal_arrives_as_often_as_it_was_sent(send, group, times):
    words = [*LISTENING, group, str(times)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, start_new_session=True) as job:
        assert job.stdout.readline() == "ready\n"
        send(job.pid)
        assert job.stdout.read().split() == ["SIGTERM"] * times
    assert job.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(job.pid, 0)


@pytest.mark.parametrize("group", ["ours", "apart"])
def test_a_terminals_signals_arrive_once(group):
    keyboard, terminal = os.openpty()
    words = ["setsid", "--ctty", *LISTENING, group, "2"]
    with subprocess.Popen(words, stdin=terminal, stdout=subprocess.PIPE, text=True) as job:
        os.close(terminal)
        assert job.stdout.readline() == "ready\n"
        os.write(keyboard, b"\x03")
        assert job.stdout.readline() == "SIGINT\n"
        os.close(keyboard)
        assert job.stdout.read() == "SIGHUP\n"


@pytest.mark.parametrize("command", [["record", "-o", "shapes.csv"], ["accelerate"]])
class TestAround:
    def test_words_streams_and_the_exit_code_are_the_programs(self, run, tmp_path, command):
        script = 'cat; printf "<%s>" "$@"; echo own >&2; exit 42'
        words = ["sh", "-c", script, "sh", "--help", "", "--", "[a,b]", "-o"]
        ended = run(*command, "--", *words, stdin="in", code=42)
        assert ended.stdout == "in<--help><><--><[a,b]><-o>"
        assert ended.stderr.startswith("own\n")
        assert "saw no call" in ended.stderr
        assert os.listdir(tmp_path) == ["temporary"]  # noqa: PTH208

    @pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1])
    def test_a_signal_reaches_the_program(self, tmp_path, command, number):
        script = f'trap "exit 7" {number:d}; echo ready; while :; do sleep 0.02; done'
        words = [GEMMSWEEP, *command, "--", "sh", "-c", script]
        with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"ready\n"
            process.send_signal(number)
            assert process.wait(60) == 7

    def test_a_mistake_is_named_and_loses_no_file(self, run, tmp_path, command):
        (tmp_path / "shapes.csv").write_text("earlier")
        assert "needs -- and then a program" in run(*command, "true", code=2).stderr
        assert "needs -- and then a program" in run(*command, "--", code=2).stderr
        assert "cannot run ./gone: No such file" in run(*command, "--", "./gone", code=2).stderr
        assert not run(command[0], "-o", "no/folder.csv", "--", "echo", "ran", code=3).stdout
        run(*command, "--", "true")
        assert [file.read_text() for file in tmp_path.glob("shapes*")] == ["earlier"]
