#!/usr/bin/env python3
# /// script
# requires-python = ">=3.10"
# dependencies = ["numpy", "scipy"]
# ///
"""Refits the constants of `gemmsweep rank` to measured times, and reports the model's errors.

MEASUREMENTS is a CSV file with the columns card, dtype, m, n, k, layout and time_us, of packed
products; `card` is a name that `rank` knows, and only float32 may be misaligned. `fit` rewrites the
constants in the source. After a rebuild, `check` prints the errors, and fails where the program's
model is not the one below.
"""

import argparse
import csv
import functools
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from common import PUBLISHED, ROOT, Row, load, markdown, program
from runs import DEEPBENCH, SWEEP, TF32
from scipy.optimize import least_squares

Array = npt.NDArray[Any]

SOURCE = ROOT / "src" / "analysis" / "rank" / "calibration.hpp"
FITTED = re.compile(r"(?<=// clang-format off\n).*(?=// clang-format on)", re.DOTALL)
VOLTA_CARD = "V100 SXM2"
BYTES = {"float16": 2, "bfloat16": 2, "tf32": 4, "float32": 4}
TILE, FALLBACK_TILE = 64, 128
LATENCY, TENSOR, FLOAT32, BANDWIDTH = range(4)
FIRST_GUESS, FIRST_DEPTH = [3, 0.8, 0.8, 0.8], 0.04
LEAST_VOLTA_SIZE = 4096  # that sweep's smaller sizes mostly time its framework


@functools.cache
def ranking(*options: str, shapes: str = "") -> list[Row]:
    words = [program(), "rank", "--format=json", *options]
    answer = subprocess.run(words, input=shapes, capture_output=True, text=True, check=False)
    if answer.returncode != 0:
        sys.exit(answer.stderr.strip())
    return list(json.loads(answer.stdout)["ranking"])


@functools.cache
def roofs(card: str, dtype: str) -> tuple[float, float]:
    """The card's peak in TFLOPS and its bandwidth in TB/s, from the ceilings of the program."""
    options = f"--gpus={card}", f"--dtype={dtype}"
    peak = ranking(*options)[0]["ceiling_tflops"]
    streaming = ranking(*options, "--shape=10000000x1x10000000")[0]["ceiling_tflops"]
    return peak, streaming * BYTES[dtype] / 2


class Times:
    """Measured rows, a column an array."""

    def __init__(self, rows: Sequence[Row], cards: Sequence[str]) -> None:
        self.m, self.n, self.k, self.us = (
            np.array([float(row[name]) for row in rows]) for name in ("m", "n", "k", "time_us")
        )
        self.card = np.array([cards.index(row["card"]) for row in rows])
        self.float32 = np.array([row["dtype"] == "float32" for row in rows])
        self.peak, bandwidth = np.array([roofs(row["card"], row["dtype"]) for row in rows]).T
        elements = self.m * self.n + self.m * self.k + self.n * self.k
        self.traffic_us = elements * [BYTES[row["dtype"]] for row in rows] / bandwidth / 1e6
        shapes = [tuple(row[name] for name in ("m", "n", "k")) for row in rows]
        places = {shape: place for place, shape in enumerate(dict.fromkeys(shapes))}
        # Every card and layout of a shape is in the same half.
        halves = np.random.default_rng(0).permutation(len(places)) % 2
        self.half = halves[[places[shape] for shape in shapes]]

    def products(self, tile: int) -> Array:
        return np.asarray(np.ceil(self.m / tile) * np.ceil(self.n / tile) * tile**2 * self.k)

    def estimate(self, cards: Array, depth: float, loads_us: Array | float = 0) -> Array:
        """As estimate_us in src/analysis/rank/estimate.cpp."""
        own = cards[self.card].T
        share = np.where(self.float32, own[FLOAT32], own[TENSOR])
        arithmetic_us = 2 * self.products(TILE) / self.peak / share / 1e6
        busy_us = np.hypot(np.maximum(arithmetic_us, loads_us), self.traffic_us / own[BANDWIDTH])
        return np.asarray(own[LATENCY] + depth * np.sqrt(self.k) + busy_us)


def solve(ratios: Callable[[Array], Array], guess: Sequence[float]) -> Array:
    """The positive constants that bring the ratios nearest to 1. Stray rows count for little."""
    fit = least_squares(
        lambda x: np.log(ratios(np.exp(x))), np.log(guess), loss="soft_l1", f_scale=0.05
    )
    return np.asarray(np.exp(fit.x))


def fit_cards(times: Times, chosen: Array) -> tuple[Array, float]:
    """A row of constants for each card, then one for any other; and the depth, which all share."""
    count = times.card.max() + 1

    def ratios(constants: Array) -> Array:
        return np.asarray(times.estimate(constants[1:].reshape(-1, 4), constants[0]) / times.us)[
            chosen
        ]

    fitted = solve(ratios, [FIRST_DEPTH, *FIRST_GUESS * count])
    cards = np.vstack([fitted[1:].reshape(-1, 4), FIRST_GUESS])
    known = np.isin(range(count + 1), times.card[chosen])
    cards[~known] = np.exp(np.log(cards[known]).mean(axis=0))
    # A card that was measured in one kind of type takes that share for the other too.
    for column, other, informs in (
        (FLOAT32, TENSOR, times.float32),
        (TENSOR, FLOAT32, ~times.float32),
    ):
        lacking = ~np.isin(range(count + 1), times.card[chosen & informs])
        cards[lacking, column] = cards[lacking, other]
    return cards, fitted[0]


def misaligned_rows(card: str) -> list[Row]:
    rows = (row for run in (SWEEP, TF32, DEEPBENCH) for row in run.rows(PUBLISHED))
    return [
        {**row, "card": card}
        for row in rows
        if row["backend"] == "cublas" and row["alignment"] * BYTES[row["dtype"]] < 16
    ]


def fit_fallback(names: Sequence[str], cards: Array, depth: float) -> Array:
    """The rates of the kernels that load single elements or pairs, and their own depth."""
    device = load(PUBLISHED / SWEEP.file)[0]["device"]
    known_as = ranking(f"--gpus={device['name']}")[0]["gpu"]
    cards_of_ours = [name for name in names if ranking(f"--gpus={name}")[0]["gpu"] == known_as]
    if not cards_of_ours:
        raise ValueError(f"the measurements lack {known_as}, whose rows give the cliff")
    rows = misaligned_rows(cards_of_ours[0])
    times = Times(rows, names)
    pairs = np.array([row["alignment"] > 1 and BYTES[row["dtype"]] == 2 for row in rows])
    products = times.products(FALLBACK_TILE) / device["processors"] / device["clock_mhz"]
    return solve(
        lambda x: times.estimate(cards, x[2], products / np.where(pairs, x[1], x[0])) / times.us,
        [250, 500, depth],
    )


def volta_share(sweep: Path) -> float:
    rows = load(sweep)[1]
    rates = [row["tflops"] for row in rows if row["m"] >= LEAST_VOLTA_SIZE and not row["aligned"]]
    return float(np.median(rates)) / roofs(VOLTA_CARD, "float32")[0]


def fit(rows: list[Row], names: list[str], sweep: Path) -> None:
    times = Times(rows, names)
    cards, depth = fit_cards(times, times.us > 0)
    singles, pairs, fallback_depth = fit_fallback(names, cards, depth)
    lines = [
        f'{{"{name}", {", ".join(f"{value:.3f}" for value in constants)}}}'
        for name, constants in zip([*names, ""], cards, strict=True)
    ]
    constants = {
        "depth_us": f"{depth:.4f}",
        "fallback_depth_us": f"{fallback_depth:.4f}",
        "single_load_rate": f"{singles:.1f}",
        "pair_load_rate": f"{pairs:.1f}",
        "volta_fallback_share": f"{volta_share(sweep):.3f}",
    }
    text = "inline constexpr auto calibrated_cards = std::to_array<Calibration>({\n"
    text += "".join(f"    {line},\n" for line in lines[:-1]) + "});\n"
    text += f"inline constexpr Calibration any_other_card{lines[-1]};\n"
    text += "".join(f"inline constexpr double {name} = {x};\n" for name, x in constants.items())
    SOURCE.write_text(FITTED.sub(text, SOURCE.read_text()))
    print(text, end="")


def program_us(rows: Sequence[Row]) -> Array:
    columns = ("m", "n", "k", "layout", "dtype")

    def time_us(row: Row) -> float:
        table = "\n".join([",".join(columns), ",".join(str(row[name]) for name in columns), ""])
        name = ranking(f"--gpus={row['card']}")[0]["gpu"]
        standing = next(one for one in ranking("--shapes=-", shapes=table) if one["gpu"] == name)
        return 1e3 * float(standing["time_ms"])

    return np.array([time_us(row) for row in rows])


def spread(ratios: Array) -> str:
    return "{:.1%} ({:.0%})".format(*np.quantile(abs(ratios - 1), [0.5, 0.9]))


def between_cards(rows: Sequence[Row], ratios: Array) -> Array:
    """Estimated over measured, for the ratio of any two cards' times on one problem."""
    problems: dict[tuple[str, ...], list[float]] = {}
    for row, ratio in zip(rows, ratios, strict=True):
        key = tuple(row[name] for name in ("dtype", "m", "n", "k", "layout"))
        problems.setdefault(key, []).append(ratio)
    return np.array([a / b for one in problems.values() for a, b in itertools.permutations(one, 2)])


def check(rows: list[Row], names: list[str]) -> None:
    times = Times(rows, names)
    of_program = program_us(rows)
    gap = abs(of_program / times.estimate(*fit_cards(times, times.us > 0)) - 1).max()
    if gap > 0.005:
        sys.exit(
            f"the program's estimates are up to {gap:.1%} off this fit: run `fit`, and rebuild"
        )
    other_shapes, other_cards = np.zeros((2, len(rows)))
    for estimates, groups in ((other_shapes, times.half), (other_cards, times.card)):
        for group in np.unique(groups):
            held_out = groups == group
            estimates[held_out] = times.estimate(*fit_cards(times, ~held_out))[held_out]
    columns = [one / times.us for one in (of_program, other_shapes, other_cards)]
    card = times.card
    table = [
        [names[i], sum(card == i), *(spread(ratios[card == i]) for ratios in columns)]
        for i in np.unique(card)
    ]
    table.append(["all", len(rows), *map(spread, columns)])
    table.append(["ratio of two cards", "", *(spread(between_cards(rows, x)) for x in columns)])
    print(
        markdown(["Card", "Rows", "As shipped", "Shapes held out", "Card held out"], table), end=""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    fitting = steps.add_parser("fit")
    for step in (fitting, steps.add_parser("check")):
        step.add_argument("measurements", type=Path)
    fitting.add_argument("volta_sweep", type=Path, help="float16 squares on a V100 SXM2")
    options = parser.parse_args()
    try:
        with options.measurements.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        names = list(dict.fromkeys(row["card"] for row in rows))
        if options.step == "fit":
            fit(rows, names, options.volta_sweep)
        else:
            check(rows, names)
    except KeyError as name:
        sys.exit(f"{parser.prog}: {options.measurements}: missing column or unknown dtype {name}")
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
