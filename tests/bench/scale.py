"""The analyser's cost on generated runs. See docs/clusters.md."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from harness import Word, build, environment, generate, own_mpirun
from verdicts import judge, show

ROUNDS = 3
RANKS, THREADS, FUNCTIONS = 2048, 64, 300


class Cost(NamedTuple):
    seconds: float
    mib: float


def cost(command: Sequence[Word], folder: Path, env: Mapping[str, Word] | None = None) -> Cost:
    began = time.monotonic()
    process = subprocess.Popen([str(word) for word in command], cwd=folder, env=environment(env),
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return Cost(time.monotonic() - began, usage.ru_maxrss / 1024)


def best(setups: Mapping[str, tuple[Sequence[Word], Mapping[str, Word]]], folder: Path,
         rounds: int) -> dict[str, Cost]:
    """The quickest of each, taken in turn so that noise hits all alike."""
    costs: dict[str, list[Cost]] = {name: [] for name in setups}
    for _ in range(rounds):
        for name, (command, env) in setups.items():
            costs[name].append(cost(command, folder, env))
    quickest = {name: min(each) for name, each in costs.items()}
    for name, each in quickest.items():
        show(name, f"{each.seconds:.3f} s")
    return quickest


def scale(folder: Path) -> None:
    generate(folder / "whole", RANKS, THREADS)
    generate(folder / "tenth", round(RANKS / 10), THREADS)
    os.sync()
    finish: list[Word] = ["finish", "--keep-raw", "whole"]
    costs = best({
        "finish, 1 thread": (["crossprof", *finish], {"OMP_NUM_THREADS": 1}),
        "finish, 2 threads": (["crossprof", *finish], {"OMP_NUM_THREADS": 2}),
        "a tenth, 2 threads": (["crossprof", *finish[:2], "tenth"], {"OMP_NUM_THREADS": 2}),
        "finish, 1 rank": ([*own_mpirun(1), "crossprof-mpi", *finish], {}),
        "finish, 2 ranks": ([*own_mpirun(2), "crossprof-mpi", *finish], {}),
        "compare of four": (["crossprof", "compare", *["whole"] * 4], {"OMP_NUM_THREADS": 2}),
    }, folder, ROUNDS)
    inserts = cost([build("../bench/insert_rows.c", "-lsqlite3"), "rows.db", RANKS * THREADS,
                    FUNCTIONS], folder)
    show("a row for each thread and function", f"{inserts.seconds:.3f} s")
    raw = sum(file.stat().st_size for file in folder.glob("whole/raw/*/*.xpr"))
    show("MB", f"raw {raw / 1e6:.0f}, profile.db "
               f"{(folder / 'whole/profile.db').stat().st_size / 1e6:.0f}")
    shutil.rmtree(folder)

    def ratio(slow: str, fast: str) -> float:
        return costs[slow].seconds / costs[fast].seconds

    judge("finish, MiB", costs["finish, 2 threads"].mib, 1024)
    judge("finish / a tenth of it", ratio("finish, 2 threads", "a tenth, 2 threads"), 11)
    judge("finish on 1 thread / inserting the rows",
          costs["finish, 1 thread"].seconds / inserts.seconds, 1)
    judge("speed-up on 2 threads", ratio("finish, 1 thread", "finish, 2 threads"), 1.6, True)
    judge("speed-up on 2 ranks", ratio("finish, 1 rank", "finish, 2 ranks"), 1.6, True)
    judge("compare of four, MiB", costs["compare of four"].mib, 1024)
    judge("compare of four / finish", ratio("compare of four", "finish, 2 threads"), 0.5)


def variants(folder: Path) -> None:
    names = [f"build{number}" for number in range(50)]
    for number, name in enumerate(names):
        generate(folder / name, 4, 8, number)
        cost(["crossprof", "finish", name], folder)
    costs = best({f"compare of {count}": (["crossprof", "compare", *names[:count]], {})
                  for count in [5, 50]}, folder, 5 * ROUNDS)
    judge("50 variants / 5", costs["compare of 50"].seconds / costs["compare of 5"].seconds, 11)
