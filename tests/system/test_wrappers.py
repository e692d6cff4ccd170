"""Just what would have reached libc reaches a wrapper, and the wrapper adds nothing to the call."""

import shutil
from pathlib import Path

import pytest

from harness import build, library, record, run
from namesakes import OWN_ANSWER, ROUTES, own_names, routes, sleepers


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_the_programs_own_names_stay_its_own(binding: str, folder: Path) -> None:
    command = own_names(binding)
    assert run(command, folder).out == OWN_ANSWER
    assert record(folder, command, "--waits", name="waits", ordinary=True).out == OWN_ANSWER
    assert record(folder, command, ordinary=True).out == OWN_ANSWER
    assert OWN_ANSWER in run(["crossprof", "count", "run", "--", *command], folder,
                             ordinary=True).out


@pytest.mark.parametrize("flags", [(), ("-DOWN_R_DEBUG",), ("-no-pie", "-fno-pie")])
def test_every_route_to_libc_is_wrapped(flags: tuple[str], folder: Path) -> None:
    record(folder, routes(*flags), "--waits", ordinary=True)
    assert sleepers(folder) == ROUTES


def test_wrapping_works_without_the_memory_file(folder: Path) -> None:
    """A process may not open its /proc/self/mem if it may not read its program."""
    program, plugin = routes()
    unreadable = Path(shutil.copy(program, folder))
    unreadable.chmod(0o111)
    record(folder, [unreadable, plugin], "--waits", ordinary=True)
    assert {"by_name", "by_pointer", "deeply_bound"} <= sleepers(folder)


def test_a_timed_lock_fails_as_it_does_alone(folder: Path) -> None:
    bare = run([build("mutexes.c")], folder).out
    assert bare.startswith("130 131 131 131")
    assert record(folder, [build("mutexes.c")], "--waits").out == bare


def test_timed_calls_leave_errno_and_floating_point_flags(folder: Path) -> None:
    assert record(folder, [build("quiet_calls.c", "-lm")], "--waits").out == "77 0\n"


@pytest.mark.parametrize("scope, wanted", [("local", "1 2"), ("global", "1 1")])
def test_each_plugin_keeps_its_own_mpi(scope: str, wanted: str, folder: Path) -> None:
    command = [build("namesakes/mpi_host.c", "-ldl"), scope,
               *[library("namesakes/mpi_stand_in.c", f"-DANSWER={n}") for n in (1, 2)]]
    assert run(command, folder).out.strip() == wanted
    assert record(folder, command).out.strip() == wanted
