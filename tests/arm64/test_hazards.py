"""The awkward programs of hostile.py, on AArch64."""

from pathlib import Path

import pytest

from guest import Guest
from harness import ENGINES, Table, compare
from hostile import CASES, FALLBACK_CASES

# clang has no AArch64 run-time here.
NAMED = {case.name: case for case in [*CASES, *FALLBACK_CASES] if case.name != "asan-clang"}


def check(guest: Guest, name: str, folder: Path, engine: str, before: list[str] = [],
          options: list[str] | None = None) -> Table:
    case = NAMED[name]
    # The shell forks, so that its own slow start is not on the program's clock.
    shell = [] if case.limits == ":" else ["bash", "-c", f'{case.limits} && "$@"; exit', "bash"]
    command = [*shell, *case.command()]
    env = {"REPEAT_SCALE": 0.02}
    bare = guest.run(command, folder, {**env, "WORK_SCALE": 0.02}, True, case.status)
    result = guest.record(folder, [*before, *command], "--engine", engine,
                          *(case.options() if options is None else options), env=env,
                          ordinary=True, status=case.status)
    table = compare(folder, "run")
    case.check(bare, result, table)
    return table


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.function is test_program_is_unharmed:
        names = [case.name for case in CASES if case.name in NAMED]
        both = metafunc.config.getoption("--both-engines")
        metafunc.parametrize("name, engine", [
            (name, engine) for turn, name in enumerate(names)
            for engine in (ENGINES if both else [ENGINES[turn % 2]])])


def test_program_is_unharmed(guest: Guest, name: str, engine: str, folder: Path) -> None:
    # At this machine's speed, walking the deepest stack on every tick takes a sixth of the time.
    check(guest, name, folder, engine, options=["--rate", "100"] if name == "stack-deep" else None)


@pytest.mark.parametrize("name", ["stack-minimum", "stack-alternate", "throwing-plugin"])
def test_on_the_newest_processor(newest: Guest, name: str, folder: Path) -> None:
    check(newest, name, folder, "perf")


@pytest.mark.parametrize("name, reason", [("ulimit-l-0", "locked memory"),
                                          ("own-filter-EPERM", "perf_event_open failed")])
def test_denied_threads_fall_back(guest: Guest, name: str, reason: str, folder: Path) -> None:
    table = check(guest, name, folder, "auto")
    assert table.variant["engine"] == "mixed" and reason in table.warnings


def test_old_kernels_take_the_signal_from_perf(guest: Guest, folder: Path) -> None:
    # Not at the top rate, where this machine needs most of a period to deliver each signal.
    check(guest, "never-retries-and-errno", folder, "perf", ["setarch", "--uname-2.6"],
          ["--path-rate", "1000"])
