"""Just what would have reached libc reaches a wrapper, and the wrapper adds nothing to the call."""

import shutil
from pathlib import Path

import pytest

from harness import build, compare, library, record, run

LINKED = "-Wl,--no-as-needed"


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_the_programs_own_names_stay_its_own(binding: str, folder: Path) -> None:
    flags = ["-fno-builtin", f"-Wl,-z,{binding}"]
    program = build("namesakes/main.c", *flags, LINKED, library("namesakes/library.c", *flags),
                    library("namesakes/underlinked.c", *flags), "-ldl")
    plugin = library("namesakes/plugin.c", *flags, "-Wl,--default-symver")
    wanted = "11 11 1 0 3 1.5 1 11.25 101 0\n"
    assert run([program, plugin], folder).out == wanted
    assert record(folder, [program, plugin], "--waits", name="waits", ordinary=True).out == wanted
    assert record(folder, [program, plugin], ordinary=True).out == wanted
    assert wanted in run(["crossprof", "count", "run", "--", program, plugin], folder,
                         ordinary=True).out


def routes(*flags: str) -> list[Path]:
    unversioned = ["-nostdlib", "-Wl,-z,now,-z,relro"]
    return [build("namesakes/routes.c", *flags, library("namesakes/sleeper.c", *unversioned),
                  "-ldl"),
            library("namesakes/sleeper.c", "-Dby_name=deeply_bound")]


def sleepers(folder: Path) -> set[str]:
    rows = compare(folder, "run", "--view", "waits").data["waits"]
    return {row["name"] for row in rows if "usleep" in row["cells"][0]["calls"]}


ROUTES = {"by_name", "by_pointer", "by_lookup", "by_handle", "deeply_bound"}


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
