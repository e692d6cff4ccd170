"""The time that sampling takes from a job, early and late in its life. See docs/overhead.md.

The contestants are all alive at once, and each works for a short turn while the others sleep. So
all meet the same noise, and each turn is set against a bare job's in the same round.
"""

from __future__ import annotations

import contextlib
import ctypes.util
import os
import random
import select
import sqlite3
import statistics
import struct
import time
from pathlib import Path
from typing import Iterable, Iterator, Mapping, Sequence

from estimates import batches, mean, median, middle_mean, ratio
from harness import SOURCE, Word, build, compare, lack, mpi_build, mpirun, new_folder, start, wait
from released import COMMIT, released
from verdicts import judge, show

PERF: list[Word] = ["perf", "record", "-q", "-e", "task-clock", "-F", 499, "--no-buildid-cache",
                    "-o", "perf.data"]
DWARF: list[Word] = [*PERF, "--call-graph", "dwarf"]
CROSSPROF: list[Word] = ["crossprof", "record", "--force", "-o", "run"]

TURN_S = 0.04
EARLY_ROUNDS = 150  # They end before the rates first fall.
LATE_ROUNDS = 400
ALLREDUCE_ROUNDS = 150
MINUTE_S = 60
PATIENCE_S = 120


def gaps() -> Path:
    return build("../bench/gaps.c", f"-I{SOURCE}/include")


class Contestant:
    """A job that works only when it is given a turn. turn.h has its side."""

    def __init__(self, command: Sequence[Word], ranks: int, has_own_clock: bool) -> None:
        self.folder = new_folder()
        self.turns: list[dict[str, float]] = []
        pipes = []
        for name in ["out", *range(ranks)]:
            os.mkfifo(self.folder / f"pipe.{name}")
            pipes.append(open(self.folder / f"pipe.{name}", "r+b", buffering=0))
        self.answers, *self.requests = pipes
        settings: dict[str, Word] = {"TURN_PIPES": self.folder / "pipe"}
        # The collector writes at intervals of elapsed time. With the clock of include/turn_clock.h
        # it does so no more often in a second of its work than if it were alone.
        self.clock = open(self.folder / "clock", "wb", buffering=0)
        self.own_ns = time.monotonic_ns()
        self.clock.write(struct.pack("4Q", self.own_ns | 1, 0, 0, 1))
        if has_own_clock:
            settings["CROSSPROF_TURN_CLOCK"] = self.folder / "clock"
        self.process = start(command, self.folder, settings)

    def set_clock(self, state_ns: int) -> None:
        os.pwrite(self.clock.fileno(), struct.pack("Q", state_ns), 0)

    def take_turn(self) -> dict[str, float]:
        behind_ns = (time.monotonic_ns() - self.own_ns) & ~1
        self.set_clock(behind_ns)
        for pipe in self.requests:
            pipe.write(b"t")
        assert select.select([self.answers], [], [], PATIENCE_S)[0], wait(self.process)
        words = self.answers.read(4096).decode().split()
        self.own_ns = time.monotonic_ns() - behind_ns
        self.set_clock(self.own_ns | 1)
        return {name: float(value) for name, value in (word.split("=") for word in words)}

    def work_for_a_minute(self) -> None:
        while self.take_turn()["cpu_s"] < MINUTE_S:
            pass

    def end(self) -> None:
        self.set_clock((time.monotonic_ns() - self.own_ns) & ~1)
        for file in [*self.requests, self.clock]:
            file.close()
        result = wait(self.process)
        self.answers.close()
        assert result.status == 0, result

    def figures(self, name: str) -> list[float]:
        return [turn[name] for turn in self.turns]


@contextlib.contextmanager
def contest(commands: Mapping[str, Sequence[Word]], ranks: int = 1,
            own_clocks: bool = True) -> Iterator[dict[str, Contestant]]:
    with contextlib.ExitStack() as stack:
        contestants = {}
        for name, command in commands.items():
            contestants[name] = Contestant(command, ranks, own_clocks)
            stack.callback(contestants[name].end)
            contestants[name].take_turn()
        yield contestants


def play(contestants: Iterable[Contestant], rounds: int) -> None:
    order, generator = list(contestants), random.Random(1)
    for _ in range(rounds):
        generator.shuffle(order)
        for contestant in order:
            contestant.turns.append(contestant.take_turn())


def play_beside(contestants: dict[str, Contestant], peers: Mapping[str, Sequence[Word]],
                rounds: int, ranks: int = 1) -> None:
    """perf joins only now, since it takes all the locked memory that a user's rings may have. The
    collector's rates cannot fall without a new ring."""
    with contest(peers, ranks) as joined:
        contestants.update(joined)
        play(contestants.values(), rounds)


def spinning(before: Sequence[Word], mode: str = "one") -> list[Word]:
    return [*before, "taskset", "-c", min(os.sched_getaffinity(0)), gaps(), mode, TURN_S]


def cost_pct(own: Contestant, bare: Contestant) -> list[float]:
    """The share of the thread's time, by batch. Interrupts may be anybody's, so outlying turns are
    dropped. Each gap with a signal is the profiler's, so all count, the rare long ones too."""
    interrupts = [mine - other for mine, other in
                  zip(own.figures("interrupts"), bare.figures("interrupts"))]
    signals = batches(own.figures("signals"), statistics.fmean)
    return [100 * (usual + rare) for usual, rare in zip(batches(interrupts, middle_mean), signals)]


def show_costs(contestants: Mapping[str, Contestant]) -> dict[str, list[float]]:
    costs = {name: cost_pct(own, contestants["bare"]) for name, own in contestants.items()
             if name != "bare"}
    show("% of a thread's time", f"{'':<26}longest handler")
    for name, cost in costs.items():
        longest_us = max(contestants[name].figures("longest_us"))
        show(f"  {name}", f"{mean(cost)!s:<26}" + (f"{longest_us:.0f} us" if longest_us else ""))
    return costs


def first_seconds(folder: Path) -> None:
    profiler = ctypes.util.find_library("profiler") or lack("gperftools")
    gperftools: list[Word] = ["env", f"LD_PRELOAD={profiler}", "CPUPROFILE=gperf.out",
                              "CPUPROFILE_FREQUENCY=250"]
    with contest({"bare": spinning([]),
                  "floor": spinning([], "floor"),
                  "crossprof": spinning([*CROSSPROF, "--"]),
                  "crossprof, 10,000 paths": spinning([*CROSSPROF, "--"], "many"),
                  "crossprof, timer engine": spinning([*CROSSPROF, "--engine", "timer", "--"]),
                  "perf": spinning([*PERF, "--"]),
                  "perf with DWARF stacks": spinning([*DWARF, "--"]),
                  "gperftools at 250 Hz": spinning(gperftools)}) as contestants:
        play(contestants.values(), EARLY_ROUNDS)
    cost = show_costs(contestants)
    for own, peer, most in [("crossprof", "floor", 1.15),
                            ("crossprof", "perf with DWARF stacks", 1),
                            ("crossprof", "gperftools at 250 Hz", 0.4),
                            ("crossprof, 10,000 paths", "floor", 1.5)]:
        judge(f"{own} / {peer}", ratio(cost[own], cost[peer]), most)
    many = contestants["crossprof, 10,000 paths"]
    judge("their longest handler in a second, us",
          median(batches(many.figures("longest_us"), max)), 1000)
    table = compare(many.folder, "run")
    kept_ns, = sqlite3.connect(many.folder / "run/profile.db").execute(
        "SELECT complete_path_ns FROM run").fetchone()
    judge("their time that is in complete paths, %",
          100 * kept_ns / 1e9 / (table.cpu_s() - table.cpu_s("unsampled")), 99, at_least=True)


def against_release(folder: Path) -> None:
    """That commit has no own clock, so neither gets one. Both write thrice as often as usual."""
    commands = {"bare": spinning([]), "crossprof": spinning([*CROSSPROF, "--"]),
                COMMIT: spinning([released(), *CROSSPROF[1:], "--"])}
    # Each process draws its own period, up to 3% off, so each value comes from fresh processes.
    cost: dict[str, list[float]] = {"crossprof": [], COMMIT: []}
    longest_us: dict[str, list[float]] = {name: [] for name in cost}
    for _ in range(20):
        with contest(commands, own_clocks=False) as contestants:
            play(contestants.values(), EARLY_ROUNDS // 3)
        for name in cost:
            cost[name].append(statistics.fmean(cost_pct(contestants[name], contestants["bare"])))
            longest_us[name].append(max(contestants[name].figures("longest_us")))
    for name in cost:
        show(f"{name}, % and longest handler in us",
             f"{mean(cost[name])!s:<26}{median(longest_us[name])}")
    judge(f"crossprof / {COMMIT}, in the first seconds", ratio(cost["crossprof"], cost[COMMIT]), 1)


def second_minute(folder: Path) -> None:
    """Only crossprof's cost depends on a job's age, so only its jobs need the first minute."""
    with contest({"bare": spinning([]),
                  "crossprof": spinning([*CROSSPROF, "--"]),
                  "crossprof, timer engine": spinning([*CROSSPROF, "--engine", "timer", "--"])
                  }) as contestants:
        for name, contestant in contestants.items():
            if "crossprof" in name:
                contestant.work_for_a_minute()
        play_beside(contestants, {"perf": spinning([*PERF, "--"])}, LATE_ROUNDS)
    cost = show_costs(contestants)
    judge("crossprof in the second minute, %", mean(cost["crossprof"]), 0.12)
    judge("crossprof / perf without stacks", ratio(cost["crossprof"], cost["perf"]), 1)


def allreduce(folder: Path) -> None:
    job: list[Word] = [*mpirun("openmpi"), mpi_build("../bench/allreduce.c", "openmpi")]
    with contest({"bare": job,
                  "crossprof in the second minute": [*CROSSPROF, "--", *job],
                  "crossprof at its first rates": [*CROSSPROF, "--rate", 499, "--path-rate", 100,
                                                   "--", *job]}, ranks=2) as contestants:
        contestants["crossprof in the second minute"].work_for_a_minute()
        peers = {"perf": [*PERF, "--", *job], "perf with DWARF stacks": [*DWARF, "--", *job]}
        play_beside(contestants, peers, ALLREDUCE_ROUNDS, ranks=2)

    def points(name: str, base: str) -> list[float]:
        pairs = zip(contestants[name].figures("stretch"), contestants[base].figures("stretch"))
        return batches([100 * (own - other) for own, other in pairs], middle_mean)

    for name in list(contestants)[1:]:
        show(f"% lost to {name}", str(mean(points(name, "bare"))))
    judge("points beyond perf's, in the second minute",
          mean(points("crossprof in the second minute", "perf")), 0.5)
