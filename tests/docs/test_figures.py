"""The published figures are those that the raw results give, and how those are measured."""

import importlib
import re
import shutil
import sys
import types

import pytest
from program import ROOT, SCRIPTED

RAW = ROOT / "docs" / "results" / "run"
RESULTS = ROOT / "docs" / "results.md"


@pytest.fixture
def common(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "bench")
    module = importlib.import_module("common")
    module.failures.clear()
    return module


@pytest.fixture
def figures(common):
    return importlib.import_module("figures")


def test_the_pages_hold_the_figures_of_the_raw_results(figures, tmp_path):
    assert not figures.unfinished(RAW)
    advice = "scripts/bench/figures.py report docs/results/run rewrites the page"
    for page in figures.PAGES:
        published = page.read_text(encoding="utf-8")
        assert figures.SECTION.search(published)
        assert figures.rebuilt(page, RAW).splitlines() == published.splitlines(), advice

    other = shutil.copytree(RAW, tmp_path / "other")
    sweep = other / figures.SWEEP.file
    sweep.write_text(sweep.read_text().replace('"cublas"', '"other"'))
    assert ",other,float16," in figures.rebuilt(ROOT / "README.md", other)


def test_no_table_of_results_is_written_by_hand(figures):
    text = RESULTS.read_text(encoding="utf-8")
    assert set(figures.BENCHMARKS) <= {name for _, name, _ in figures.SECTION.findall(text)}
    assert "| --- |" not in figures.SECTION.sub("", text)


def test_the_results_judge_nothing():
    words = r"\b(?:must|aims?|met|missed|targets?|verdicts?)\b"
    assert not re.findall(words, RESULTS.read_text(encoding="utf-8"), re.IGNORECASE)


def test_only_a_benchmarks_own_report_has_its_targets(common):
    table = common.Table(["Work", "Ratio"], [["a", 2, *common.against(2, 1, 3)]], common.BOUNDS)
    report = [table, common.Judgement("All met."), "On a card."]
    plain = "| Work | Ratio |\n| --- | --- |\n| a | 2 |\n\nOn a card.\n"
    assert common.render(report, judged=False) == plain
    assert "| a | 2 | 1.00 | 3.00 | met |\n\nAll met.\n" in common.render(report, judged=True)


@pytest.fixture
def measure(common, figures, monkeypatch, tmp_path, capfd):
    """Runs three small benchmarks on the scripted GPU: the sizes that it measured, and its exit."""
    run = importlib.import_module("runs").Run
    shared, own = run("shared.csv", "--sizes=8"), run("own.csv", "--sizes=16")
    benchmarks = {
        "first": lambda folder: [own.measure(folder), shared.measure(folder)],
        "second": shared.measure,
        "third": run("third.csv", "--sizes=24").measure,
    }
    for name, action in benchmarks.items():
        monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(measure=action))
    monkeypatch.setattr(figures, "BENCHMARKS", tuple(benchmarks))
    monkeypatch.setenv("GEMMSWEEP", str(SCRIPTED))

    def call(*names, script=""):
        common.failures.clear()
        monkeypatch.setenv("SCRIPT", script)
        monkeypatch.setattr(sys, "argv", ["figures.py", "measure", str(tmp_path), *names])
        try:
            figures.main()
            code = 0
        except SystemExit as ended:
            code = ended.code
        return re.findall(r"^\+ gemmsweep --sizes=(\d+)", capfd.readouterr().err, re.M), code

    return call


def test_a_shared_file_is_measured_once(measure):
    assert measure() == (["16", "8", "24"], 0)
    assert measure() == ([], 0)


def test_a_failure_costs_only_its_own_file(measure, figures, tmp_path):
    assert measure(script="wrong=16") == (["16", "8", "24"], "failed: own.csv")
    assert figures.unfinished(tmp_path) == ["first"]
    assert measure() == (["16"], 0)
    assert not figures.unfinished(tmp_path)


def test_a_shared_failure_is_not_tried_again_in_the_same_run(measure, figures, tmp_path):
    assert measure(script="fail=8") == (["16", "8", "24"], "failed: shared.csv")
    assert figures.unfinished(tmp_path) == ["first", "second"]


def test_benchmarks_can_be_named(measure, figures, tmp_path):
    assert measure("third", "fourth") == ([], 2)
    assert measure("third", "second") == (["24", "8"], 0)
    assert figures.unfinished(tmp_path) == ["first"]
    (tmp_path / "third.csv").unlink()
    assert measure("third") == (["24"], 0)


def test_rows_of_two_cards_are_not_one_run(measure, figures, tmp_path):
    measure("second", script="name=One")
    measure("third", script="name=Another")
    assert figures.cards_in(tmp_path) == {"One", "Another"}
