"""Counters, on a PMU that counts instructions exactly and a cycle for each nanosecond."""

from pathlib import Path
from typing import Callable

import pytest

from guest import Guest, Machine
from harness import build, compare

INSTRUCTIONS = {"short_loop": 100e6, "long_loop": 300e6}


def test_known_instruction_counts_and_a_recipe_over_them(boot: Callable[[Machine], Guest],
                                                         folder: Path) -> None:
    table = boot(Machine(shift=0)).profile(
        folder, [build("aarch64_counts.c")], "-e", "instructions:500009", "--flops=instructions*2",
        "--rate", 1999, ordinary=True)
    for name, count in INSTRUCTIONS.items():
        cell = table.row(name)["cells"][0]
        assert cell["events"]["instructions"] == pytest.approx(count, rel=0.05)
        assert cell["gflops"] == pytest.approx(2, rel=0.05)


def test_cycles_and_instructions_give_ipc(guest: Guest, folder: Path) -> None:
    table = guest.profile(folder, [build("aarch64_counts.c")], "-e", "cycles", "-e", "instructions")
    for name, count in INSTRUCTIONS.items():
        cell = table.row(name)["cells"][0]
        assert cell["events"]["instructions"] == pytest.approx(count, rel=0.05)
        assert cell["ipc"] == pytest.approx(1 / 2 ** guest.machine.shift, rel=0.05)
    assert "IPC" in guest.run(["crossprof", "report", "run"], folder).out


def test_processor_without_a_recipe_gets_time_and_the_reason(guest: Guest, folder: Path) -> None:
    result = guest.record(folder, [build("spin.c")], "--flops", ordinary=True)
    table = compare(folder, "run")
    table.expect({"work": 0.2})
    assert table.row("work")["cells"][0]["gflops"] is None
    assert "GFLOP/s" in result.err and "--flops=" in result.err
