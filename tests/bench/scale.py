"""The analyser's cost on generated runs. See docs/overhead.md."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

from estimates import Estimate, median
from harness import BUILD, Word, environment, generate, own_mpirun, run, start, tool, wait
from released import COMMIT, released
from verdicts import judge, show

ROUNDS = 7
RANKS, THREADS = 2048, 64
EVERY_VIEW = ["--view", "functions,summary,categories,timeline,waits,mpi,efficiency,threads,"
              "callers,scaling,work,lines,loops"]

Setup = tuple[Sequence[Word], Mapping[str, Word]]  # a command and its variables


class Cost(NamedTuple):
    seconds: float
    mib: float


def cost(command: Sequence[Word], folder: Path, env: Mapping[str, Word] | None = None) -> Cost:
    # A child of this process would start with its peak memory, so GNU time stands between them.
    peak = folder / "peak_kib"
    words = [tool("time"), "-f", "%M", "-o", peak, *command]
    began = time.monotonic()
    subprocess.run([str(word) for word in words], cwd=folder, env=environment(env), check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return Cost(time.monotonic() - began, int(peak.read_text()) / 1024)


def best(setups: Mapping[str, Setup], folder: Path, rounds: int) -> dict[str, Cost]:
    """The quickest of each, taken in turn so that noise hits all alike."""
    costs: dict[str, list[Cost]] = {name: [] for name in setups}
    for _ in range(rounds):
        for name, (command, env) in setups.items():
            costs[name].append(cost(command, folder, env))
    quickest = {name: min(each) for name, each in costs.items()}
    for name, each in quickest.items():
        show(name, f"{each.seconds:.3f} s, {each.mib:.0f} MiB")
    return quickest


def finishing(name: str, threads: int, program: Word = "crossprof") -> Setup:
    return [program, "finish", "--keep-raw", name], {"OMP_NUM_THREADS": threads}


def raw_bytes(recorded: Path) -> int:
    return sum(file.stat().st_size for file in recorded.glob("raw/*/*.xpr"))


def show_sizes(recorded: Path) -> None:
    show("MB", f"raw {raw_bytes(recorded) / 1e6:.0f}, "
               f"profile.db {(recorded / 'profile.db').stat().st_size / 1e6:.0f}")


def finish_in_rounds(setups: Mapping[str, Setup], folder: Path) -> dict[str, list[Cost]]:
    costs: dict[str, list[Cost]] = {name: [] for name in setups}
    for number in range(ROUNDS):
        for name in list(setups)[::1 if number % 2 else -1]:
            for profile in folder.glob("*/profile.db"):
                profile.unlink()
            command, env = setups[name]
            costs[name].append(cost(command, folder, env))
    for name, each in costs.items():
        show(name, f"{median([own.seconds for own in each])} s, "
                   f"{max(own.mib for own in each):.0f} MiB")
    return costs


def scale(folder: Path) -> None:
    """Each version finishes the same job, in the files that its own collector would write."""
    generate(folder / "whole", RANKS, THREADS)
    run([released("generate"), "old", RANKS, THREADS], folder)
    os.sync()
    finish: list[Word] = ["crossprof-mpi", "finish", "--keep-raw", "whole"]
    before = f"finish of {COMMIT}, 1 thread"
    costs = finish_in_rounds({
        "finish, 2 threads": finishing("whole", 2),
        "finish, 1 thread": finishing("whole", 1),
        before: finishing("old", 1, released()),
        "finish, 1 rank": ([*own_mpirun(1), *finish], {}),
        "finish, 2 ranks": ([*own_mpirun(2), *finish], {}),
    }, folder)
    show_sizes(folder / "whole")

    def speed_up(slow: str, fast: str) -> Estimate:
        return median([one.seconds / other.seconds for one, other in zip(costs[slow], costs[fast])])

    judge(f"speed-up against {COMMIT}", speed_up(before, "finish, 1 thread"), 2, True)
    judge(f"memory / {COMMIT}'s", median(
        [own.mib / old.mib for own, old in zip(costs["finish, 1 thread"], costs[before])]), 1)
    judge(f"raw files / {COMMIT}'s", raw_bytes(folder / "whole") / raw_bytes(folder / "old"), 0.5)
    judge("speed-up on 2 threads", speed_up("finish, 1 thread", "finish, 2 threads"), 1.8, True)
    judge("speed-up on 2 ranks", speed_up("finish, 1 rank", "finish, 2 ranks"), 1.8, True)
    shutil.rmtree(folder)


def million(folder: Path) -> None:
    """This needs 8 GB of disk."""
    generate(folder / "eighth", RANKS, THREADS)
    wait(start([BUILD / "tests/generate", "whole", 8 * RANKS, THREADS], folder), timeout_s=3600)
    os.sync()
    four: list[Word] = ["crossprof", "compare", *["whole"] * 4]
    costs = best({
        "finish of an eighth": finishing("eighth", 2),
        "finish": finishing("whole", 2),
        "compare of four, every view": ([*four, *EVERY_VIEW], {"OMP_NUM_THREADS": 2}),
        "their page": ([*four, "-o", "page.html"], {"OMP_NUM_THREADS": 2}),
    }, folder, 2)
    show_sizes(folder / "whole")
    judge("finish / that of an eighth",
          costs["finish"].seconds / costs["finish of an eighth"].seconds, 9)
    judge("finish, MiB", costs["finish"].mib, 256)
    for name in "compare of four, every view", "their page":
        judge(f"{name} / finish", costs[name].seconds / costs["finish"].seconds, 1)
        judge(f"{name}, MiB", costs[name].mib, 1024)
    judge("the page, MB", (folder / "page.html").stat().st_size / 1e6, 15)
    shutil.rmtree(folder)
