"""The built programs, and what their --help says."""

import functools
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GEMMSWEEP = Path(os.environ.get("GEMMSWEEP", ROOT / "build" / "gemmsweep"))
SCRIPTED = GEMMSWEEP.parent / "tests" / "bin" / "scripted"
PLOT = ROOT / "scripts" / "plot.py"


@functools.cache
def help_of(*command):
    return subprocess.check_output([SCRIPTED, *command, "--help"], text=True)


def section(text, title):
    return text.split(f"\n{title}:\n")[1].split("\n\n")[0]


def commands():
    return re.findall(r"^  (\w+)", section(help_of(), "Commands"), re.MULTILINE)


def options_of(command):
    """Each flag, with the name of its value and its explanation."""
    entry = re.compile(r"^  (-\S+)(?: (\S+))?((?:\s{2,}.*)(?:\n {6,}.*)*)", re.MULTILINE)
    return {
        flag: (value, " ".join(text.split()))
        for flags, value, text in entry.findall(help_of(command))
        for flag in flags.split(",")
    }
