"""`crossprof count` on NEON and SVE."""

from pathlib import Path

import pytest

from generated_programs import check, recipe_of
from guest import Guest
from harness import PASSIVE, Table, Word, build, compare
from hostile import CASES
from known_traffic import expect_known_traffic
from known_work import expect_known_work, work_of

SETTINGS = {**PASSIVE, "CROSSPROF_OBJDUMP": "aarch64-linux-gnu-objdump"}
REPEATS = 40


def counted(guest: Guest, folder: Path, command: list[Word], *options: str,
            status: int = 0) -> Table:
    first = guest.record(folder, command, "--rate", 5000, env=SETTINGS, ordinary=True,
                         status=status)
    second = guest.run(["crossprof", "count", "run", *options, "--", *command], folder, SETTINGS,
                       ordinary=True, status=status)
    assert second.out == first.out
    return compare(folder, "run", "--view", "work,loops")


@pytest.mark.parametrize("flags", ["-O1 -no-pie -fno-pie", "-Ofast -DREAL=float"])
def test_neon(guest: Guest, flags: str, folder: Path) -> None:
    program = build("known_work.c", "-fopenmp", *flags.split())
    table = counted(guest, folder, [program, REPEATS], "--no-roofs")
    expect_known_work(table, REPEATS, 4 if "float" in flags else 8)


def test_sve_with_landing_pads(newest: Guest, folder: Path) -> None:
    program = build("known_work.c", "-fopenmp", "-Ofast", "-march=armv8-a+sve",
                    "-mbranch-protection=standard")
    table = counted(newest, folder, [program, REPEATS], "--no-roofs")
    expect_known_work(table, REPEATS)
    assert work_of(table, "dot")["bound"] == "upper"


def test_stacks_unwind_out_of_counted_code(guest: Guest, folder: Path) -> None:
    table = counted(guest, folder, [build("hostile/unwound_in_loop.cpp")], "--no-roofs")
    assert work_of(table, "work")["calls"] >= 101


def test_traffic(guest: Guest, folder: Path) -> None:
    length = 1 << 23
    counted(guest, folder, [build("traffic.c", "-Ofast", "-lm"), length, 1], "--no-roofs")
    expect_known_traffic(folder / "run/profile.db", length, 1)


def test_roofs(newest: Guest, folder: Path) -> None:
    table = counted(newest, folder, [build("known_work.c", "-fopenmp"), 5])
    assert table.variant["roofs"]["vector_gflops"] > table.variant["roofs"]["scalar_gflops"] > 0


@pytest.mark.parametrize("name", ["throwing-plugin", "signals-handlers", "fork"])
def test_awkward_programs(guest: Guest, name: str, folder: Path) -> None:
    case, = (case for case in CASES if case.name == name)
    table = counted(guest, folder, case.shell_command(), "--no-roofs")
    assert work_of(table, "work")["instructions"] > 0


@pytest.mark.parametrize("seed", [0, 1, 2, 3])
def test_generated_programs(guest: Guest, seed: int, folder: Path) -> None:
    assert not check(recipe_of(seed, cross=True), folder, [False, True],
                     runner=guest.run_generated, scale=40).faults
