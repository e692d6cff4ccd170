"""The timeline, cutting a run to a stretch, and the findings from its patterns."""

from __future__ import annotations

import csv
import functools
import re
from pathlib import Path

import pytest

from harness import (GOLDEN, Json, build, compare, engine_options, expect_borders, new_folder,
                     record, run)

# Their parts are timed by the clock, so they need their CPU.
pytestmark = pytest.mark.alone

BORDERS_S = {"set_up": (0, 0.6), "solve": (0.6, 1.6), "write_out": (1.6, 2)}


@functools.lru_cache(maxsize=None)
def recorded(kind: str, engine: str = "timer") -> Path:
    folder = new_folder()
    record(folder, [build("timeline_patterns.c"), kind], *engine_options(engine), ordinary=True)
    return folder


def text(folder: Path, *words: object, locale: str = "C.UTF-8", status: int = 0) -> str:
    result = run(["crossprof", "report", *words], folder, {"LC_ALL": locale, "COLUMNS": 100},
                 status=status)
    return result.out + result.err


def cell(view: Json, name: str) -> Json:
    return next(row["cells"][0] for row in view if row["name"] == name)


@pytest.mark.parametrize("engine", ["perf", "timer"])
def test_borders_are_within_two_steps_and_steps_add_up(engine: str) -> None:
    data = compare(recorded("phases", engine), "run", "--view", "timeline,categories").data
    for name, (first_s, last_s) in BORDERS_S.items():
        line = cell(data["timeline"], name)
        assert line["step_s"] <= 0.05
        expect_borders(line, first_s, last_s)
        assert sum(line["time_s"]) == pytest.approx(cell(data["functions"], name)["time_s"])
    assert sum(cell(data["timeline"], "Application")["time_s"]) == \
        pytest.approx(cell(data["categories"], "Application")["time_s"], rel=0.01)


def test_a_cut_gives_its_phase_and_nothing_of_the_whole_run() -> None:
    folder = recorded("phases")
    cut = ["--from", "0.651", "--to", "1.55s"]
    table = compare(folder, "run", *cut, "--view",
                    "functions,categories,timeline,threads,callers,loops,lines,efficiency,mpi")
    solve = table.row("solve")["cells"][0]
    assert solve["coverage_pct"] > 95 and solve["max_time_s"] is solve["threads"] is None
    assert table.data["stretch"] == {"from_s": 0.66, "to_s": 1.56}
    assert table.variant["wall_s"] == pytest.approx(0.9)
    assert sum(row["cells"][0]["cpu_s"] for row in table.data["categories"]) == \
        pytest.approx(table.cpu_s())
    assert sum(cell(table.data["timeline"], "solve")["time_s"]) == pytest.approx(solve["time_s"])
    for view in "threads", "call_tree", "loops", "lines", "mpi_calls":
        assert table.data[view] == [] and "NA with --from" in table.data["notes"][view][0]
    assert set(table.data["efficiency"][0].values()) == {None}
    assert "from 0.66 s to 1.56 s" in " ".join(text(folder, "run", *cut).split())
    text(folder, "run", *cut, "-o", "cut.html")


def test_stretches_of_one_length_get_no_verdict() -> None:
    runs = [recorded("phases") / "run", recorded("steady") / "run"]
    table = compare(new_folder(), *runs, "--to", 1)
    assert table.variant["place"] is None and "fixed length" in table.warnings
    assert compare(new_folder(), runs[0], runs[0], "--from", 1).variant["place"]


def test_a_stretch_that_cannot_be_had_is_an_error() -> None:
    folder = recorded("phases")
    assert re.search(r"outside run, which is 2\.\d\d s long",
                     text(folder, "run", "--from", 9, status=1))
    assert "is empty" in text(folder, "run", "--from", 1, "--to", 0.5, status=2)
    assert "number of seconds" in text(folder, "run", "--to", "1,5", status=2)
    assert "has no timeline" in text(GOLDEN, "v1/gcc.db", "--from", 0.1, status=1)
    assert "has no timeline" in text(GOLDEN, "v1/gcc.db", "--view", "timeline")


def test_bars_suit_the_locale_and_csv_has_a_line_for_each_step() -> None:
    folder = recorded("phases")
    blocks, plain = (text(folder, "run", "--view", "timeline", locale=locale)
                     for locale in ["C.UTF-8", "C"])
    assert "█" in blocks and "@" in plain and plain.isascii()
    assert max(len(line) for line in blocks.splitlines() if "█" in line) <= 100
    ends = {line.split()[0]: len(line) for line in blocks.splitlines() if line}
    assert ends["set_up"] < ends["solve"] < ends["write_out"]
    result = run(["crossprof", "report", "run", "--view", "timeline", "--format", "csv"], folder)
    steps = [row for row in csv.DictReader(result.out.splitlines()) if row["name"] == "solve"]
    assert [row["start_s"] for row in steps[:3]] == ["0", "0.02", "0.04"]


@pytest.mark.parametrize("kind, wanted, words", [
    ("phases", ["start_up"], r"before solve begins, with most in set_up.*--from 0\.(58|6|62) "),
    ("slows", ["slowdown"], r"search grows from \d\d?% of the time to [67]\d%"),
    ("pauses", ["stall"], r"every 0\.(39|40|41) s: solve stops 5 times.* chiefly in search"),
    ("stalls", [], ""),  # Idle time names no cause.
    ("steady", [], ""),
])
@pytest.mark.extended
def test_findings_tell_the_patterns(kind: str, wanted: list[str], words: str) -> None:
    table = compare(recorded(kind), "run")
    found = [finding for finding in table.data["findings"]
             if finding["kind"] in {"start_up", "slowdown", "stall"}]
    if kind == "pauses" and not found and table.variant["preempted_s"] > 0.2:
        pytest.skip("other programs took the CPU, and may have caused the stalls")
    assert [finding["kind"] for finding in found] == wanted
    assert all(re.search(words, finding["text"]) for finding in found), found
