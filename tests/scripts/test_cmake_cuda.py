"""What the real CMake makes of mock toolkits and cards."""

import os
import shutil

import pytest
from mock_machine import ROOT

CMAKE = os.environ.get("CMAKE") or shutil.which("cmake")


def evaluate(machine, module, code):
    script = machine.folder / "script.cmake"
    include = f'include("{ROOT}/scripts/cmake/{module}")'
    script.write_text(f"cmake_minimum_required(VERSION 3.22)\n{include}\n{code}")
    result = machine.run(CMAKE, "-DGEMMSWEEP_CUDA=ON", "-P", str(script))
    return result.returncode, " ".join(result.stderr.split())


def architectures(machine, release, purpose="default"):
    machine.toolkit(".", release)
    code = f'gemmsweep_{purpose}_architectures(chosen nvcc)\nmessage("<${{chosen}}>")'
    return evaluate(machine, "Architectures.cmake", code)


@pytest.mark.parametrize(
    ("cards", "release", "expected"),
    [
        ([], "13.0", "80"),
        (["9.0", "9.0"], "13.0", "90"),
        (["7.0", "12.0"], "12.9", "70;120"),
        (["10.0"], "12.4", "90"),
        (["6.1", "8.6"], "13.0", "86"),
    ],
)
def test_the_architectures_follow_the_cards(machine, cards, release, expected):
    if cards:
        machine.gpus(*cards)
    status, said = architectures(machine, release)
    assert status == 0
    assert said.endswith(f"<{expected}>")


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("12.4", "70-real;75-real;80-real;86-real;89-real;90"),
        ("12.9", "70-real;75-real;80-real;86-real;89-real;90-real;100-real;120"),
        ("13.0", "75-real;80-real;86-real;89-real;90-real;100-real;120"),
    ],
)
def test_a_package_has_every_architecture_from_volta_on_and_ptx(machine, release, expected):
    machine.gpus("8.6")
    assert architectures(machine, release, "package") == (0, f"<{expected}>")


def test_volta_with_cuda_13_is_an_error_that_names_the_cure(machine):
    machine.gpus("7.0")
    status, said = architectures(machine, "13.0")
    assert status != 0
    assert "Volta needs CUDA 12" in said


def test_too_old_a_toolkit_gives_the_cpu_backend_and_says_so(machine):
    machine.toolkit("cuda", "12.2")
    status, said = evaluate(machine, "Cuda.cmake", 'message("<${GEMMSWEEP_HAS_CUDA}>")')
    assert status == 0
    assert said.endswith("CUDA 12.2 and 12.4 is needed, so only the CPU backend is built <OFF>")
