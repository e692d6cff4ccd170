"""Awkward programs run as they do alone, and their time is all there under the right names."""

import os
import platform
import re
import shutil
import unittest
from pathlib import Path

import pytest

from harness import (Result, Table, build, compare, compile_to, engine_options, extended, library,
                     record, run)
from hostile import CASES, FALLBACK_CASES, GO_CASES, STRANGER_CASES, Case

# With a limit on locked memory, the program takes all the rings that its user may have, and so
# would leave none for a test beside it.
FALLBACKS = [pytest.param(case, marks=[pytest.mark.alone] if case.name.startswith("ulimit") else [])
             for case in FALLBACK_CASES]


def check(case: Case, folder: Path, options: list[str], before: list[str] = []) -> Table:
    command = [*before, *case.shell_command()]
    expected = bare_run(case, folder)
    result = record(folder, command, *options, *case.options(), ordinary=case.ordinary,
                    status=case.status)
    table = compare(folder, "run")
    case.check(expected, result, table)
    return table


BARE_RUNS: dict[str, Result] = {}


def bare_run(case: Case, folder: Path) -> Result:
    if case.name not in BARE_RUNS:
        BARE_RUNS[case.name] = run(case.shell_command(), folder, {"WORK_SCALE": 0.05},
                                   case.ordinary, case.status)
    return BARE_RUNS[case.name]


def case_named(name: str) -> Case:
    return next(case for case in CASES if case.name == name)


@pytest.mark.parametrize("case", [extended(case) if case.extended else case for case in CASES],
                         ids=lambda case: case.name)
def test_program_is_unharmed(case: Case, engine: list[str], folder: Path) -> None:
    # Each program meets both engines, and --waits under one of them.
    times_waits = CASES.index(case) % 2 == ("perf" in engine)
    check(case, folder, engine + ["--waits"] * times_waits)


def test_a_tick_that_comes_with_a_signal_stays_with_the_program(folder: Path) -> None:
    case, = (case for case in CASES if case.name == "own-runtime-libc")
    pinned = ["taskset", "-c", min(os.sched_getaffinity(0))]
    record(folder, [*pinned, *case.command()], "--engine", "timer")
    table = compare(folder, "run")
    assert table.cpu_s(module="libcrossprof.so") < 0.05 * table.cpu_s("work"), table


@pytest.mark.extended
@pytest.mark.parametrize("case", CASES + FALLBACKS + STRANGER_CASES + GO_CASES,
                         ids=lambda case: case.name)
def test_program_is_unharmed_by_counting(case: Case, folder: Path) -> None:
    result = case.count(folder)
    # The recording of these is cut short, so `count` does not start them.
    if case.name in {"leave-abort", "leave-term", "leave-crash", "leave-handled", "leave-overflow"}:
        assert result is None, result
    else:
        assert result and case.ended_well(result), result
        assert result.out == bare_run(case, folder).out


@pytest.mark.alone
@pytest.mark.parametrize("case", STRANGER_CASES, ids=lambda case: case.name)
def test_threads_that_start_unseen_are_found(case: Case, folder: Path) -> None:
    check(case, folder, engine_options("perf"))


@pytest.mark.extended
@pytest.mark.parametrize("case", GO_CASES, ids=lambda case: case.name)
def test_go_gets_its_signals(case: Case, engine: list[str], folder: Path) -> None:
    table = check(case, folder, engine + ["--waits"] * ("timer" in engine))
    # A tick that is pending when Go preempts the loop finds the call that Go has put in its place.
    assert table.cpu_s(r"main\.run\.func1|runtime\.asyncPreempt.*") > table.cpu_s() / 5, str(table)


@pytest.mark.parametrize("case", FALLBACKS, ids=lambda case: case.name)
@pytest.mark.parametrize("asked", ["auto", "timer"])
def test_denied_threads_fall_back_with_the_reason(case: Case, asked: str, folder: Path) -> None:
    engine_options("perf")
    table = check(case, folder, ["--engine", asked])
    allowance_kib = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text())
    if asked == "auto" and ("filter" in case.name or allowance_kib * os.cpu_count() < 1600):
        assert table.variant["engine"] == "mixed"
        reason = "perf_event_open failed" if "filter" in case.name else "locked memory"
        assert reason in table.warnings


@pytest.mark.parametrize("name", ["never-retries-and-errno", "signals-block", "fork",
                                  "slow-handler", "own-runtime-libc"])
def test_old_kernels_take_the_signal_from_perf(name: str, folder: Path) -> None:
    check(case_named(name), folder, engine_options("perf"), ["setarch", "--uname-2.6"])


def test_old_kernels_get_the_timer_only_by_name(folder: Path) -> None:
    before = ["setarch", "--uname-2.6", build("deny.c"), "perf_event_open", 13]
    result = run([*before, "crossprof", "record", "-o", "a", "--", build("spin.c")], folder,
                 status=1)
    assert result.out == "done\n" and "--engine timer" in result.err
    run([*before, "crossprof", "record", "-o", "b", "--engine", "timer", "--", build("spin.c")],
        folder)
    compare(folder, "b").expect({"work": 0.2})


def test_paths_need_no_process_vm_readv(folder: Path) -> None:
    record(folder, [build("deny.c"), "process_vm_readv", 1, build("plugin_host.c"), 1, 0.2,
                    library("plugin.c")])
    table = compare(folder, "run")
    table.expect({"plugin_work": 0.2})
    assert table.variant["complete_paths_pct"] > 95


@pytest.mark.extended
def test_short_threads_take_one_file_and_little_memory(engine: list[str], folder: Path) -> None:
    command = case_named("short-threads").command()
    bare_kib = run(command, folder, {"WORK_SCALE": 0.1}).reported("peak_kib")
    result = record(folder, command, "--keep-raw", *engine, ordinary=True)
    assert result.reported("peak_kib") - bare_kib < 2048 + 5 * 256
    assert len(list(folder.glob("run/raw/*/*.xpr"))) == 1


def unenterable(kind: str, folder: Path) -> Path:
    if kind == "static":
        return build("spin.c", "-static")
    if kind == "32-bit":
        if platform.machine() != "x86_64":
            raise unittest.SkipTest("32-bit programs are tested on x86-64")
        return compile_to(folder / "i386", "gcc", "-m32", "-nostdlib", "hostile/i386.c", "-lc")
    if os.geteuid() != 0:
        raise unittest.SkipTest("only root can make a program that is setuid to another user")
    program = Path(shutil.copy(build("spin.c"), folder))
    program.chmod(0o4755)
    return program


@pytest.mark.parametrize("kind", ["static", extended("32-bit"), "setuid"])
def test_program_that_cannot_be_entered_runs_and_we_say_why(kind: str, folder: Path) -> None:
    program = unenterable(kind, folder)
    result = record(folder, [program], ordinary=True, status=1)
    assert result.out == "done\n"
    assert re.search(f"nothing was recorded: .* is .*{kind}", result.err)
    assert "ld.so" not in result.err
    inside = run(["crossprof-exec", "-o", "inside", "--", program], folder, ordinary=True)
    assert inside.out == "done\n" and kind in inside.err
