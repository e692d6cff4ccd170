"""--waits: blocked time under its call and its caller."""

from __future__ import annotations

import os
import time
import unittest
from pathlib import Path

import pytest

from harness import (PASSIVE, Json, build, compare, expect_near, extended, record, run, start,
                     two_cpus, until, wait)

CALLS = {"read_pipe": "read", "take_naps": "usleep", "take_lock": "pthread_mutex_lock",
         "print_to_slow_reader": "fprintf", "wait_for_child": "waitpid"}


def waits_of(folder: Path) -> tuple[dict[str, Json], Json]:
    data = compare(folder, "run", "--view", "waits").data
    return {row["name"]: row["cells"][0] for row in data["waits"]}, data


def printed(out: str) -> dict[str, float]:
    return {name: float(value) for name, value in (line.split("=") for line in out.split())}


@pytest.mark.alone
@pytest.mark.parametrize("flags", [(), ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")])
def test_each_wait_is_under_its_caller(flags: tuple[str], engine: list[str], folder: Path) -> None:
    result = record(folder, [build("waits.c", *flags)], "--waits", *engine, ordinary=True)
    cells, data = waits_of(folder)
    variant = data["variants"][0]
    for name, seconds in printed(result.out).items():
        expect_near(cells[name]["blocked_s"] * variant["width"], seconds, 0.05 * seconds, name)
        assert next(iter(cells[name]["calls"])) == CALLS[name]
        assert cells[name]["path"].startswith(name) and cells[name]["path"].endswith("main")
    assert sum(cell["blocked_s"] for cell in cells.values()) == pytest.approx(variant["blocked_s"])
    assert not {"feed", "drain", "hold"} & set(cells)
    assert any(finding["kind"] == "wait" and "take_lock is blocked" in finding["text"]
               for finding in data["findings"])


@pytest.mark.alone
@pytest.mark.parametrize("compiler", ["gfortran", extended("flang-new-19")])
def test_fortran_input_is_charged_to_its_subroutine(compiler: str, folder: Path) -> None:
    program = build("waits.f90", "-O0", compiler=compiler)
    process = start(["crossprof", "record", "-o", "run", "--waits", "--", program], folder,
                    ordinary=True)
    until(lambda: (folder / "run").exists())
    time.sleep(1.2)
    seconds = printed(wait(process, "7\n").out)["read_input"]
    cells, _ = waits_of(folder)
    expect_near(cells["read_input"]["blocked_s"], seconds, 0.05 * seconds)


@pytest.mark.alone
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_sleep_in_a_barrier_is_called_that(compiler: str, folder: Path) -> None:
    record(folder, [build("waits_team.c", "-fopenmp", compiler=compiler)], "--waits", env=PASSIVE)
    cells, data = waits_of(folder)
    barrier_s = sum(cell["calls"].get("OpenMP barrier", 0) for cell in cells.values())
    assert barrier_s > 0.8 * data["variants"][0]["blocked_s"] > 0.1


def test_without_the_option_a_finding_asks_for_it(folder: Path) -> None:
    record(folder, [build("waits.c")])
    cells, data = waits_of(folder)
    assert not cells and "record it with --waits" in data["notes"]["waits"][0]
    assert [finding["remedy"] for finding in data["findings"] if finding["kind"] == "blocked"] == \
        ["Record with --waits to see where."]


def test_a_comparison_names_the_wait_that_differs(folder: Path) -> None:
    for name, naps in [("quick", 0.01), ("slow", 0.6)]:
        record(folder, [build("waits.c"), naps, "naps"], "--waits", name=name)
    out = " ".join(run(["crossprof", "compare", "quick", "slow"], folder).out.split())
    assert "take_naps is blocked in usleep for" in out and "s in slow, against" in out


NAP_S = 0.3  # of sleepers.c


def sleepers(folder: Path, *words: object, waits: bool = True) -> tuple[dict[str, Json], Json]:
    cpus = ",".join(map(str, two_cpus()))
    record(folder, ["taskset", "-c", cpus, build("sleepers.c", "-fopenmp"), *map(str, words)],
           *["--waits"] * waits, env=PASSIVE, ordinary=True)
    return waits_of(folder)


def expect_naps(seconds: float, count: float, variant: Json) -> None:
    """A busy machine may lengthen a wait, but by no more than it keeps threads from a CPU."""
    assert 0.8 * count * NAP_S < seconds < 1.15 * count * NAP_S + variant["preempted_s"]


@pytest.mark.parametrize("job", ["pool 2", "pool 32", "later 32", "team 2", "reader 2", "all 2"])
def test_a_sleep_that_holds_up_the_process_counts_in_full(job: str, folder: Path) -> None:
    cells, data = sleepers(folder, *job.split())
    variant = data["variants"][0]
    assert variant["width"] == 2
    expect_naps(cells["read_input"]["blocked_s"], 1, variant)
    assert sum(cell["blocked_s"] for cell in cells.values()) == pytest.approx(variant["blocked_s"])


def test_a_sleep_beside_work_counts_for_its_own_thread(folder: Path) -> None:
    cells, data = sleepers(folder, "beside", 1)
    # Whatever keeps the worker from its CPU leaves the process standing still.
    expect_naps(cells["read_input"]["blocked_s"], 0.5, data["variants"][0])


def test_threads_that_queue_behind_each_other_do_not_hide_a_sleep(folder: Path) -> None:
    _, data = sleepers(folder, "pool", 32, waits=False)
    assert data["variants"][0]["blocked_s"] > 0.8 * NAP_S


@pytest.mark.parametrize("job", ["stream", "handler"])
def test_a_call_within_another_counts_once(job: str, folder: Path) -> None:
    cells, data = sleepers(folder, job, 0)
    for name in "read_input", "write_output":
        expect_naps(cells[name]["blocked_s"], 1, data["variants"][0])
    assert cells.get("call_around", {"blocked_s": 0})["blocked_s"] < 0.2 * NAP_S


@pytest.mark.parametrize("flags", [(), ("-D_FILE_OFFSET_BITS=64",)])
def test_a_file_lock_is_timed(flags: tuple[str], folder: Path) -> None:
    record(folder, [build("sleepers.c", "-fopenmp", *flags), "file", 0], "--waits")
    cells, _ = waits_of(folder)
    assert cells["lock_file"]["calls"]["fcntl"] > 0.5 * NAP_S


@pytest.mark.parametrize("system", [False, True])
def test_a_program_without_samples_has_its_waits(system: bool, engine: list[str],
                                                 folder: Path) -> None:
    command = ["sleep", NAP_S] if system else [build("sleepers.c", "-fopenmp"), "idle", 0]
    record(folder, command, "--waits", "--rate", 10, *engine, ordinary=True)
    cells, data = waits_of(folder)
    expect_naps(sum(sum(cell["calls"].values()) for cell in cells.values()), 1, data["variants"][0])


@pytest.mark.parametrize("stolen", [False, True])
def test_time_that_the_hypervisor_takes_is_not_blocked(stolen: bool, folder: Path) -> None:
    """The program works, then sleeps. Its own /proc/stat may say that the sleep was stolen."""
    (folder / "stat").write_text("cpu  1000 0 0 1000 0 0 0 1000 0 0\n")
    mount = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c",
             'mount --bind stat /proc/stat && exec "$@"', "sh"]
    if run([*mount, "true"], folder, status=None).status:
        raise unittest.SkipTest("this machine allows no mount namespace")
    later = f"cpu  1030 0 0 1500 0 0 0 {1000 + 30 * stolen} 0 0"
    run([*mount, "crossprof", "record", "-o", "run", "--", build("sleepers.c", "-fopenmp"), "steal",
         0, later], folder)
    blocked_s = compare(folder, "run").variant["blocked_s"]
    assert blocked_s < 0.4 * NAP_S if stolen else blocked_s > 0.8 * NAP_S
