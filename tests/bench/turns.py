"""What `turns` gains on a noisy machine, and what it costs on a quiet one. See docs/turns.md."""

from __future__ import annotations

import contextlib
import math
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from harness import (SOURCE, WORKLOADS, Word, build, compare, compile_to, mpirun, new_folder, run,
                     tool)
from verdicts import judge, show

ROUNDS = int(os.environ.get("BENCH_ROUNDS", 8))

NEIGHBOUR = """
import random, sys, time
random.seed(sys.argv[1])
while True:
    until = time.monotonic() + random.expovariate(1)
    while time.monotonic() < until:
        pass
    time.sleep(random.expovariate(1))
"""


@contextlib.contextmanager
def neighbour() -> Iterator[None]:
    """On each CPU, a process that is busy and idle in spells of about a second."""
    processes = [subprocess.Popen(["taskset", "-c", str(cpu), sys.executable, "-c", NEIGHBOUR,
                                   str(cpu)]) for cpu in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def sweep(jobs: Mapping[str, Sequence[Word]], in_turns: bool, rounds: int,
          threads: int = 1) -> tuple[list[list[float]], float]:
    """Each job's wall times by round, and the time that the sweep took."""
    folder = new_folder()
    (folder / "s.yaml").write_text(
        f"turns: {in_turns}\nrepeats: {rounds}\nvariants:\n" + "".join(
            f"  {name}:\n    run: {shlex.join(map(str, job))}\n" for name, job in jobs.items()))
    began = time.monotonic()
    run(["crossprof", "sweep", "s.yaml", "-o", "out"], folder, {"OMP_NUM_THREADS": threads})
    took_s = time.monotonic() - began
    variants = {each["name"]: each for each in compare(folder, "out").data["variants"]}
    return [variants[name]["run_wall_s"] for name in jobs], took_s


def log_ratios(walls: Sequence[Sequence[float]]) -> list[float]:
    return [math.log(own / base) for base, own in zip(*walls)]


def lammps(folder: Path, ranks: int, steps: int) -> list[Word]:
    file = folder / f"melt-{steps}"
    file.write_text((WORKLOADS / "melt.lammps").read_text().replace("run 600", f"run {steps}"))
    return [*mpirun("openmpi", ranks), tool("lmp"), "-in", file, "-screen", "none", "-log", "none"]


def stream(size: float, total: float) -> list[Word]:
    return [build("../bench/stream.c", "-O3"), size, total]


def turns(folder: Path) -> None:
    """The time to a given width of interval is a round's time, times the variance of its ratio."""
    solver = compile_to(folder / "solver", "mpicc.openmpi", "-O3", "-fopenmp",
                        SOURCE / "examples/solver.c", "-lm")
    unbound: list[Word] = [*mpirun("openmpi", 1), "--bind-to", "none"]
    jobs: dict[str, tuple[list[Word], int]] = {
        "lammps, 1 thread": (lammps(folder, 1, 100), 1),
        "lammps, 2 ranks": (lammps(folder, 2, 200), 1),
        "stream, 1 thread": (stream(1e6, 3e10), 1),
        "solver, 2 threads": ([*unbound, solver, 150], 2),
        "solver, 2 ranks": ([*mpirun("openmpi"), solver, 150], 1)}
    show("spread of a round's ratio", "in a row  in turns  time to the same interval")
    shares = []
    with neighbour():
        for name, (job, threads) in jobs.items():
            spreads, costs = [], []
            for in_turns in [False, True]:
                walls, took_s = sweep({"a": job, "b": job}, in_turns, ROUNDS, threads)
                spreads.append(math.sqrt(statistics.fmean(x * x for x in log_ratios(walls))))
                costs.append(took_s * spreads[-1] ** 2)
            shares.append(costs[1] / costs[0])
            show(name, f"{spreads[0]:<10.1%}{spreads[1]:<10.1%}{shares[-1]:.3f}")
    judge("time in turns / in a row, geometric mean", statistics.geometric_mean(shares), 0.2)


def last_cache_bytes() -> int:
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return 1024 * max((int(file.read_text().strip("K\n")) for file in sizes), default=32768)


def cold_caches(folder: Path) -> None:
    """The runs are short, so their turns are the shortest that are ever chosen."""
    cache = last_cache_bytes()
    for name, size, total in [("as large as the last cache", 0.75 * cache, 2e10),
                              ("a stream", min(8 * cache, 5e8), 1e10)]:
        job = shlex.join(map(str, [build("../bench/cold_start.c", "-O3"), size, total]))
        (folder / "s.yaml").write_text(f"turns: true\nrun: {job}\nrun-matrix: {{V: [a, b]}}")
        run(["crossprof", "sweep", "s.yaml", "-o", int(size)], folder)
        shares = [float(log.read_text()) for log in folder.glob(f"{int(size)}/*/*/stdout.log")]
        judge(f"percent lost to cold caches, {name}", 100 * statistics.median(shares), 2)


def turn_bias(folder: Path) -> None:
    """Short sweeps of the two ways alternate, so that a drift falls on both."""
    cache = last_cache_bytes()
    pairs: dict[str, list[list[Word]]] = {
        "as large as the last cache": [stream(0.75 * cache, total) for total in [2e10, 2.2e10]],
        "a stream": [stream(min(8 * cache, 5e8), total) for total in [1e10, 1.1e10]],
        "lammps, 2 ranks": [lammps(folder, 2, steps) for steps in [200, 220]]}
    for name, (less, more) in pairs.items():
        walls: dict[bool, list[list[float]]] = {False: [[], []], True: [[], []]}
        for number in range(max(ROUNDS // 2, 2)):
            in_turns = number % 4 in (1, 2)
            for own, new in zip(walls[in_turns], sweep({"a": less, "b": more}, in_turns, 3)[0]):
                own.extend(new)
        show(name, "")
        changes = [100 * math.expm1(statistics.median(log_ratios(walls[way])))
                   for way in [False, True]]
        show("  10% more work, in a row and in turns", f"{changes[0]:+.1f}%  {changes[1]:+.1f}%")
        judge("  points between them", abs(changes[1] - changes[0]), 2)
