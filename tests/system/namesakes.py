"""The programs in workloads/namesakes, for both processors."""

from pathlib import Path

from harness import build, compare, library

OWN_ANSWER = "11 11 1 0 3 1.5 1 11.25 101 0\n"
ROUTES = {"by_name", "by_pointer", "by_lookup", "by_handle", "deeply_bound"}


def own_names(binding: str) -> list[Path]:
    """The command that prints OWN_ANSWER."""
    flags = ["-fno-builtin", f"-Wl,-z,{binding}"]
    return [build("namesakes/main.c", *flags, "-Wl,--no-as-needed",
                  library("namesakes/library.c", *flags),
                  library("namesakes/underlinked.c", *flags), "-ldl"),
            library("namesakes/plugin.c", *flags, "-Wl,--default-symver")]


def routes(*flags: str) -> list[Path]:
    """The command that sleeps in each function of ROUTES."""
    unversioned = ["-nostdlib", "-Wl,-z,now,-z,relro"]
    return [build("namesakes/routes.c", *flags, library("namesakes/sleeper.c", *unversioned),
                  "-ldl"),
            library("namesakes/sleeper.c", "-Dby_name=deeply_bound")]


def sleepers(folder: Path) -> set[str]:
    rows = compare(folder, "run", "--view", "waits").data["waits"]
    return {row["name"] for row in rows if "usleep" in row["cells"][0]["calls"]}
