"""The page in use: searches, fingers, and sweeps that did not all go well."""

from __future__ import annotations

import functools
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

import harness
from pages import VARIANTS, assert_shows, figures, numbers, page, runs, write_page
from reader import Reader


def test_a_tap_points_at_its_cell(chromium_reader: Reader) -> None:
    chromium_reader.emulate_phone(390)
    chromium_reader.open(page())
    chromium_reader.stroke("#threads figure:nth-child(2) .heat-plot", "touch", (0.6, 0.8))
    assert re.match(r"four, rank 2 on \w+, thread 1:", chromium_reader.text("#threads .readout"))


LONG_NAMES = [f"solver-release-x86_64-openmpi-with-gcc-{end}" for end in ["a", "b", "c", "d"]]


def four_variants() -> Path:
    return write_page(runs(), *(f"{name}={run}" for name, run in zip(LONG_NAMES, VARIANTS * 2)))


def test_four_variants_fit_1400_pixels_and_their_labels_differ(reader: Reader) -> None:
    reader.driver.set_window_size(1400, 800)
    reader.open(four_variants())
    assert reader.overflows("#functions > .scroller") == [False]
    assert {"Coverage (%)", "Time (s)", "Change in Time (%)", "Nb Threads"} <= \
        set(reader.texts("#functions thead th"))
    for selector in "#ranking tbody .variant", "#baseline option":
        assert len(set(reader.texts(selector))) == 4
    assert not any(reader.overflows("table .variant, .stacks .variant"))


def test_an_incomplete_run_is_flagged_beside_the_ranking(reader: Reader, folder: Path) -> None:
    harness.generate(folder / "cut", 4, 1)
    shutil.rmtree(folder / "cut/raw/node0001")
    reader.open(write_page(folder, runs() / "two", "cut"))
    assert reader.find("#ranking #ranking-warnings").is_displayed()
    assert "cut: the run is incomplete" in reader.text("#ranking-warnings")


def test_an_open_row_says_which_figures_are_means(reader: Reader) -> None:
    reader.open(page())
    reader.click("#functions .opener")
    assert {"Spread over threads, as means of the runs",
            "Ranks and threads, in the first run only"} <= set(reader.texts(".details h4"))


@functools.lru_cache(maxsize=None)
def troubled_sweep() -> Path:
    folder = harness.new_folder()
    (folder / "s.yaml").write_text(f"""
        run: test $NAME != broken; {harness.build('spin.c')} 0.05
        variants:
          good: {{NAME: good, RATE: 1234567.891, ANSWER: 1}}
          better: {{NAME: better, RATE: 2345678.912, ANSWER: 1}}
          wrong: {{NAME: wrong, RATE: 9999999, ANSWER: 2}}
          broken: {{NAME: broken, RATE: 1, ANSWER: 1}}
        check: echo $ANSWER
        metric: echo $RATE
        metric-is-better: higher
        record: -e task-clock
        repeats: 2
        """)
    harness.run(["crossprof", "sweep", "s.yaml", "-o", "out"], folder, status=1)
    return folder / "out/report.html"


def test_a_metric_has_a_direction_and_failures_are_shown(reader: Reader) -> None:
    reader.open(troubled_sweep())
    assert "Metric (higher is better)" in reader.texts("#ranking th")
    rows = reader.rows("#ranking")
    assert [row[:2] for row in rows[:2]] == [["better", "2,345,700"], ["good", "1,234,600"]]
    assert "wrong answer" in rows[2] and rows[3][1].startswith("failed: ")
    assert reader.text("#runs h3") == "Metric in each run (higher is better)"
    assert max(figures(tick)[0] for tick in reader.texts("#runs .tick")) > 1e6
    assert "task-clock" in reader.texts("#columns label")


@functools.lru_cache(maxsize=None)
def timeline_runs() -> Path:
    folder = harness.new_folder()
    for kind in "phases", "stalls":
        harness.record(folder, [harness.build("timeline_patterns.c"), kind], "--waits", name=kind)
    return folder


def test_a_function_in_a_finding_leads_to_its_row(reader: Reader) -> None:
    reader.open(write_page(timeline_runs(), "phases"))
    reader.type("#filter", "nothing")
    reader.click("#findings a", "set_up")
    assert reader.texts(".whole-name code") == ["set_up"]
    assert reader.each(":focus code", "node.title") == ["set_up"]


def test_the_filter_finds_a_symbol(reader: Reader) -> None:
    reader.open(write_page(runs(), "two/1", "--join", "joined=function_10[12]"))
    reader.type("#filter", "function_102")
    assert [row[0] for row in reader.rows("#functions")] == ["joined"]


def test_changes_sort_by_the_seconds_at_stake(reader: Reader, folder: Path) -> None:
    shutil.copytree(runs() / "four/1", folder / "renamed")
    with sqlite3.connect(folder / "renamed/profile.db") as database:
        database.execute("UPDATE function SET name = 'tiny_new', signature = NULL, line = NULL "
                         "WHERE name = 'function_399'")
    reader.open(write_page(folder, runs() / "two/1", "renamed"))
    reader.click("#sort-2-1")
    rows = harness.compare(folder, runs() / "two/1", "renamed").rows
    stakes = {row["name"]: abs(row["cells"][1]["change"]["delta_s"]) for row in rows
              if row["cells"][1]}
    shown = [row[0] for row in reader.rows("#functions")]
    assert "tiny_new" in stakes and shown[0] == max(stakes, key=stakes.get) != "tiny_new"


def test_a_search_of_the_flame_graph_gives_its_share(reader: Reader) -> None:
    reader.open(page())
    top = next(row for row in numbers()["call_tree"] if row["cells"][0])
    reader.type("#flame-search", "function_")
    assert reader.text("#flame .toolbar [role=status]").startswith("100.0% of the time")
    reader.type("#flame-search", top["name"].removeprefix("function_"))
    share = figures(reader.text("#flame .toolbar [role=status]"))[0]
    assert top["cells"][0]["coverage_pct"] - 0.1 <= share <= 100


def test_the_heat_map_is_searched_and_names_the_thread_with_most(reader: Reader) -> None:
    reader.open(write_page(runs(), "four/1"))
    spread = harness.compare(runs(), "four/1", "--view", "threads").data["threads"][20]
    assert len(reader.texts("#heat-offers button")) < 10
    reader.type("#heat-function", spread["name"])
    assert reader.text("#heat-offers [aria-pressed=true]") == spread["name"]
    named = reader.text("#threads figcaption").split("most in ")[1].replace(",", "")
    assert sorted(named.split()) == sorted(spread["cells"][0]["slowest"].split())


@pytest.mark.parametrize("pointer", ["mouse", "touch"])
def test_dragging_over_a_stretch_lists_its_functions(reader: Reader, pointer: str) -> None:
    reader.open(write_page(timeline_runs(), "phases", "stalls"))
    assert len(reader.texts("#timeline .areas")) == 2
    reader.stroke(".time-sheet", pointer, (0.35, 0.3), (0.5, 0.3), (0.7, 0.3))
    cut = re.search(r"--from \S+ --to \S+", reader.text("#stretch .note"))[0].split()
    assert [float(cut[1]), float(cut[3])] == pytest.approx([0.7, 1.4], abs=0.1)
    wanted = harness.compare(timeline_runs(), "phases", "stalls", *cut).rows[0]
    name, *times = reader.rows("#stretch")[0]
    assert name == wanted["name"] == "solve"
    assert [figures(time)[0] for time in times] == \
        pytest.approx([cell["time_s"] for cell in wanted["cells"]], abs=0.002)


def test_waits_and_ranks_against_time_are_shown(reader: Reader) -> None:
    reader.open(write_page(timeline_runs(), "stalls"))
    wanted = harness.compare(timeline_runs(), "stalls", "--view", "waits").data["waits"][0]
    name, blocked, _, call, _ = reader.rows("#waits")[0]
    assert (name, call) == (wanted["name"], "clock_nanosleep")
    assert_shows(blocked, wanted["cells"][0]["blocked_s"])
    reader.open(page())
    assert reader.each("#rank-maps canvas", "node.height") == [2, 4, 87]
