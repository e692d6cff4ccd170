"""Just what would have reached libc reaches a wrapper, on AArch64."""

from pathlib import Path

from guest import Guest
from namesakes import OWN_ANSWER, ROUTES, own_names, routes, sleepers


def test_the_programs_own_names_stay_its_own(guest: Guest, folder: Path) -> None:
    assert guest.record(folder, own_names("now"), "--waits", ordinary=True).out == OWN_ANSWER


def test_every_route_to_libc_is_wrapped(guest: Guest, folder: Path) -> None:
    guest.record(folder, routes(), "--waits", ordinary=True)
    assert sleepers(folder) == ROUTES


def test_wrapping_works_without_the_memory_file(guest: Guest, folder: Path) -> None:
    program, plugin = routes()
    script = 'cp "$0" unreadable && chmod 111 unreadable && exec ./unreadable "$1"'
    guest.record(folder, ["sh", "-c", script, program, plugin], "--waits", ordinary=True)
    assert {"by_name", "by_pointer", "deeply_bound"} <= sleepers(folder)
