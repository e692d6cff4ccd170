"""The default rates fall in a long job, and no number is the worse for it."""

from __future__ import annotations

import sqlite3
from pathlib import Path

import pytest

from harness import Json, Result, Table, Word, build, compare, engine_options, expect_near, record

pytestmark = pytest.mark.extended

UNITS = {"first": 1, "second": 1, "third": 2, "bulk": 15, "brief": 1, "last": 4}

# At the lowest rates, a tick comes within 120 ms and one of the kernel's.
LONGEST_TICK_S = 0.125

OLD_KERNEL = ("setarch", "--uname-2.6")
either_kernel = pytest.mark.parametrize("before", [(), OLD_KERNEL], ids=["new", "old"])


def record_job(folder: Path, mode: str, unit_s: float, *options: Word,
               before: tuple[Word, ...] = (), ordinary: bool = True, status: int = 0) -> Result:
    """The rates first fall after `unit_s`, and not after 8 s."""
    return record(folder, [*before, build("long_job.c", "-ldl"), mode, unit_s], *options,
                  env={"CROSSPROF_TEST_RATES_FALL_MS": round(1000 * unit_s)}, ordinary=ordinary,
                  status=status)


def query(folder: Path, sql: str) -> Json:
    return sqlite3.connect(folder / "run/profile.db").execute(sql).fetchone()


def periods_ms(folder: Path, kind: str) -> list[float]:
    return [period_ns and period_ns / 1e6 for period_ns in
            query(folder, f"SELECT mean_{kind}_ns, longest_{kind}_ns FROM run")]


def cell(view: Json, name: str) -> Json:
    return next(row["cells"][0] for row in view if row["name"] == name)


def paths_s(table: Table, name: str) -> float:
    return cell(table.data["call_tree"], name)["coverage_pct"] / 100 * table.cpu_s()


def expect_phases(table: Table, job: Result, unit_s: float) -> None:
    """Each phase has its share within a point, and its place in the timeline within a tick."""
    # On a busy machine, context switches take a point or two from all phases, at any rate.
    planted_s, begin_s = table.cpu_s("|".join(UNITS)), 0.0
    table.expect({"|".join(UNITS): unit_s * sum(UNITS.values())})
    for name, units in UNITS.items():
        expect_near(100 * table.cpu_s(name) / planted_s, 100 * units / sum(UNITS.values()), 1,
                    f"the share of {name}", table)
        expect_near(paths_s(table, name), units * unit_s,
                    2 * LONGEST_TICK_S, f"the paths' time in {name}")
        line, end_s = cell(table.data["timeline"], name), job.reported(f"{name}_end_s")
        step_s = line["step_s"]
        astray_s = sum(time_s for step, time_s in enumerate(line["time_s"])
                       if not begin_s - 2 * step_s <= step * step_s <= end_s + step_s)
        assert astray_s <= min(LONGEST_TICK_S, units * unit_s / 4), (name, begin_s, end_s, line)
        begin_s = end_s


@pytest.mark.resample
@pytest.mark.parametrize("kind", ["perf", "timer", "perf on an old kernel"])
def test_early_and_late_phases_keep_their_shares_and_places(kind: str, folder: Path) -> None:
    unit_s = 0.3
    job = record_job(folder, "phases", unit_s, *engine_options(kind.split()[0]),
                     before=OLD_KERNEL if "old" in kind else ())
    table = compare(folder, "run", "--view", "timeline,callers")
    expect_phases(table, job, unit_s)
    assert "contradict" not in table.warnings and "withheld" not in table.warnings

    # Of 24 units, 20 are at an eighth of the rate. Throughout at 499 Hz there would be 3,600.
    samples, = query(folder, "SELECT samples FROM run")
    assert 450 < samples < 800
    mean_ms, longest_ms = periods_ms(folder, "period")
    assert longest_ms == pytest.approx(16, rel=0.04)
    assert mean_ms == pytest.approx((2 + 4 + 2 * 8 + 20 * 16) / 24, rel=0.07)
    assert periods_ms(folder, "path_period")[1] == pytest.approx(16 if kind == "timer" else 80,
                                                                 rel=0.01)


@pytest.mark.parametrize("options, flat_ms, path_ms", [
    (["--rate", 499], 2, 80),
    (["--path-rate", 100], 16, 10),
    (["--rate", 499, "--path-rate", 100], None, None),
    (["--engine", "timer", "--path-rate", 100], 10, 10),
    (["--engine", "timer", "--rate", 50], 20, 20),
])
def test_a_given_rate_stays(options: list[Word], flat_ms: float | None, path_ms: float | None,
                            folder: Path) -> None:
    record_job(folder, "steady", 0.1, *([] if "timer" in options else engine_options("perf")),
               *options)
    for kind, wanted_ms in [("period", flat_ms), ("path_period", path_ms)]:
        assert periods_ms(folder, kind)[1] == (wanted_ms and pytest.approx(wanted_ms, rel=0.04))
    if options[:2] == ["--rate", 499]:
        assert query(folder, "SELECT samples FROM run")[0] > 0.8 * 499 * 0.8


@pytest.mark.parametrize("mode", ["thread", "child", "pause", "sleep"])
def test_work_that_begins_late_begins_at_the_full_rate(mode: str, folder: Path) -> None:
    unit_s = 0.25
    record_job(folder, mode, unit_s, *engine_options("perf"))
    table = compare(folder, "run", "--view", "callers")
    table.expect({"brief": 0.9 * unit_s})
    expect_near(paths_s(table, "brief"), 0.9 * unit_s, 0.05, "its paths")
    samples, = query(folder, "SELECT samples FROM run")
    # The bulk has 1 + 1/2 + 2/4 + 4/8 units' worth. The brief phase would add 0.11 at the low rate.
    bulk_units = 0 if mode == "sleep" else 2.5
    assert samples > 499 * unit_s * (bulk_units + 0.55)


def test_a_pause_restores_the_path_rate_though_a_new_ring_was_refused(folder: Path) -> None:
    record_job(folder, "filter_and_pause", 0.15, *engine_options("perf"))
    # The period is 10 ms for 0.15 s, 20 ms until the next attempt a second later, and 80 ms for
    # 0.05 s at most. The mean is up to 20 ms with the brief phase at 10 ms, and 27 ms at 80 ms.
    assert periods_ms(folder, "path_period")[0] < 22


def test_a_delay_does_not_use_up_the_full_rate(folder: Path) -> None:
    # However busy the machine, the job is measured for at least its last 1.5 s.
    record_job(folder, "steady", 0.25, *engine_options("perf"), "--delay", 0.5)
    assert query(folder, "SELECT samples FROM run")[0] > 499 * 0.25 * 2


def test_samples_that_wait_in_the_ring_keep_their_weight(engine: list[str], folder: Path) -> None:
    job = record_job(folder, "call", 0.1, *engine, ordinary=False)
    table = compare(folder, "run")
    table.expect({"first": 0.09, "bulk": 0.8})
    table.expect_cpu_s(table.cpu_s() - table.cpu_s("first|bulk"), job.reported("call_s"),
                       "the call", share=0.2)


@either_kernel
@pytest.mark.parametrize("mode", ["filter", "filter_in_thread"])
def test_a_program_that_forbids_perf_events_keeps_its_ring_and_its_life(
        mode: str, before: tuple[Word, ...], folder: Path) -> None:
    record_job(folder, mode, 0.1, *engine_options("perf"), before=before)
    compare(folder, "run").expect({"bulk": 0.8})
    if mode == "filter":
        assert periods_ms(folder, "period")[1] == pytest.approx(2, rel=0.04)


@either_kernel
def test_a_new_ring_takes_no_address_that_the_program_has_found_free(before: tuple[Word, ...],
                                                                     folder: Path) -> None:
    record_job(folder, "holes", 0.1, *engine_options("perf"), before=before)
    compare(folder, "run").expect({"bulk": 0.8})
    assert periods_ms(folder, "period")[1] == pytest.approx(16, rel=0.04)


def test_paths_keep_the_time_of_ticks_that_an_old_kernel_skips(folder: Path) -> None:
    record_job(folder, "kernel", 0.05, *engine_options("perf"), before=OLD_KERNEL)
    path_ns, = query(folder, "SELECT path_ns FROM run")
    assert path_ns / 1e9 > 84 * 0.05 - LONGEST_TICK_S


def test_a_killed_job_keeps_what_was_written_at_the_low_rates(engine: list[str],
                                                              folder: Path) -> None:
    record_job(folder, "killed", 0.1, *engine, status=137)
    # Up to a second is not yet due to be written, and each of two steps waits for a tick.
    assert compare(folder, "run").cpu_s("bulk") > 2.4 - 1 - 3 * LONGEST_TICK_S
    assert periods_ms(folder, "period")[1] == pytest.approx(16, rel=0.04)
