"""Sampling does not fall into step with the program; where it must, the user is not misled."""

import os
import sqlite3
import time
from pathlib import Path

import pytest

from harness import (Table, build, compare, engine_options, expect_near, extended, profile, record,
                     start)

pytestmark = pytest.mark.alone

CLOCK_MONOTONIC_COARSE = 6
TICK_HZ = round(1 / time.clock_getres(CLOCK_MONOTONIC_COARSE))


@pytest.mark.resample
def test_threads_that_live_for_one_period(engine: list[str], folder: Path) -> None:
    table = profile(folder, [build("rhythm.c", "-lm"), "threads"], *engine)
    table.expect({"steady": 0.5}, share=0.1)
    if "samples are withheld" in table.warnings:
        # That is right only where the threads waited for a CPU for 5% of the short ones' 1.47 s.
        database = sqlite3.connect(folder / "run/profile.db")
        waited_ns, = database.execute("SELECT sum(waited_ns) FROM thread").fetchone()
        assert table.variant["engine"] == "timer" and waited_ns > 0.05e9
        assert table.cpu_s("first|last") == 0
        return
    expect_near(table.cpu_s("first") / table.cpu_s("first|last"), 0.8, 0.08, context=table)
    # Under the timer engine, half of the threads have no sample of their own.
    expect_near(table.cpu_s("first|last"), 1.47, 0.25, context=table)


@pytest.mark.parametrize("job", [extended('"$0" threads'),
                                 'for i in $(seq 30); do "$0" brief; done; "$1" 0.5'])
def test_timer_engine_withholds_short_work_on_a_shared_cpu(job: str, folder: Path) -> None:
    table = profile_beside_a_neighbour(job, folder)
    # Each process is judged by its own waiting, so one that got its CPU at once keeps its sample.
    assert table.cpu_s("first|last") < table.cpu_s("unsampled") / 5
    # The warning names only the chief reasons, and processes that did not wait have another.
    reason = "samples are withheld" if job.endswith("threads") else "of the CPU time is unsampled"
    assert reason in table.warnings
    table.expect({"steady|work": 0.5}, share=0.1)


@pytest.mark.extended
@pytest.mark.resample
def test_timer_engine_withholds_bursts_that_dodge_the_tick(folder: Path) -> None:
    table = profile_beside_a_neighbour('"$0" bursts', folder)
    if "samples are withheld" in table.warnings:
        assert table.cpu_s("first|last") == 0
    else:  # Some schedulers let a thread that wakes run at once.
        expect_near(table.cpu_s("first") / table.cpu_s("first|last"), 0.8, 0.15, context=table)


def profile_beside_a_neighbour(job: str, folder: Path) -> Table:
    pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]
    neighbour = start([*pinned, build("spin.c"), 100], folder)
    try:
        return profile(folder, [*pinned, "sh", "-c", job, build("rhythm.c", "-lm"),
                                build("spin.c")], "--engine", "timer")
    finally:
        neighbour.kill()
        neighbour.communicate()


@pytest.mark.resample
@pytest.mark.parametrize("pace_hz", [500, TICK_HZ])
def test_work_that_is_paced_by_the_clock(pace_hz: int, folder: Path) -> None:
    first_pct = record(folder, [build("rhythm.c", "-lm"), "clock", pace_hz],
                       *engine_options("perf")).reported("first_pct")
    table = compare(folder, "run", "--view", "categories,callers")
    shares = {key: {row["name"]: row["cells"][0]["coverage_pct"] for row in table.data[key]}
              for key in ["categories", "call_tree"]}
    # Each half spends about two points in reading the clock.
    expect_near(100 * table.cpu_s("first") / table.cpu_s(), first_pct - 2, 10, context=table)
    expect_near(shares["categories"]["Math"], 98 - first_pct, 10)
    path_pct = shares["call_tree"].get("first", 0)
    if path_pct < first_pct - 40 or (path_pct == 100 and first_pct < 55):
        assert "the call paths contradict the function table" in table.warnings


def test_timer_engine_warns_of_a_program_that_watches_the_clock(folder: Path) -> None:
    table = profile(folder, [build("rhythm.c", "-lm"), "clock", 97], "--engine", "timer")
    assert "paced by the clock" in table.warnings
    record(folder, [build("spin.c")], "--engine", "timer", name="steady")
    assert "biased" not in compare(folder, "steady").warnings
