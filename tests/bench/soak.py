"""Run the hostile workloads again and again at the top rate, several at once, with a watchdog.

Then count twice as many generated programs, and a few more on an emulated AArch64 machine.
"""

from __future__ import annotations

import collections
import concurrent.futures
import os
import shutil
import subprocess
import sys
from pathlib import Path

from generated_programs import Outcome, Recipe, check, check_all, recipe_of
from guest import BUILD as ARM64_BUILD, Guest, Machine
from harness import new_folder, prefix, start, wait
from hostile import CASES, FALLBACK_CASES, GO_CASES, STRANGER_CASES, TOP_RATE, Case

WATCHDOG_S = 60
ALL_CASES = CASES + FALLBACK_CASES + STRANGER_CASES + GO_CASES

# Callgrind and the emulator are slow, so each takes one generated program in so many. Neither
# number has a factor in common with the cycles of languages, compilers and levels.
CALLGRIND_ONE_IN = 5
EMULATED_ONE_IN = 25

# Each pass over the cases takes the next of these.
MODES: list[tuple[list[str], str]] = [([], "auto"), ([], "timer"),
                                      (["setarch", "--uname-2.6"], "auto"), ([], "count"),
                                      ([], "waits"), ([], "falling")]


def attempt_count(case: Case, folder: Path) -> str:
    try:
        result = case.count(folder)
    except subprocess.TimeoutExpired:
        print(f"hang: {case.name}, counted", flush=True)
        return "hangs"
    shutil.rmtree(folder, ignore_errors=True)
    if result is None or case.ended_well(result):
        return "clean"
    print(f"status {result.status}: {case.name}, counted\n{result.err}", flush=True)
    return "crashes"


def attempt(number: int) -> str:
    case = ALL_CASES[number % len(ALL_CASES)]
    before, engine = MODES[number // len(ALL_CASES) % len(MODES)]
    folder = new_folder()
    if engine == "count":
        return attempt_count(case, folder)
    options = [*TOP_RATE, "--waits"] if engine == "waits" else [*TOP_RATE, "--engine", engine]
    if engine == "falling":
        options = []
    # The default rates fall at once, so that rings are replaced in the midst of each case.
    settings = {"WORK_SCALE": 0.4, "CROSSPROF_TEST_RATES_FALL_MS": 10}
    process = start(["crossprof", "record", "-o", "run", *options, "--", *before,
                     *case.shell_command()], folder, settings, case.ordinary)
    try:
        result = wait(process, timeout_s=WATCHDOG_S)
    except subprocess.TimeoutExpired:
        print(f"hang: {case.name}, {engine} {before}", flush=True)
        return "hangs"
    shutil.rmtree(folder, ignore_errors=True)
    # As on an old kernel without perf, the program may succeed and leave `record` nothing to show.
    unsampled = result.status == 1 and "has no samples" in result.err
    if (0 if unsampled else result.status) == case.status:
        return "clean"
    print(f"status {result.status}: {case.name}, {engine} {before}\n{result.err}", flush=True)
    return "crashes"


def soak_hostile(runs: int) -> bool:
    prefix()
    for case in ALL_CASES:
        case.command()
    # More jobs than CPUs, so that threads are preempted inside the collector.
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        outcomes = collections.Counter(pool.map(attempt, range(runs)))
    print(f"{runs} runs of {len(ALL_CASES)} workloads: {outcomes['hangs']} hangs, "
          f"{outcomes['crashes']} crashes or wrong statuses")
    return outcomes["clean"] == runs


def soak_generated(programs: int) -> bool:
    def attempt_here(recipe: Recipe, folder: Path) -> Outcome:
        return check(recipe, folder, [False, True], recipe.seed % CALLGRIND_ONE_IN == 0)

    return not check_all(map(recipe_of, range(programs)), attempt_here,
                         len(os.sched_getaffinity(0)), keep=True).faults


def soak_emulated(programs: int) -> bool:
    if not (ARM64_BUILD / "bin/crossprof").exists():
        print("AArch64 is left out, as tests/arm64/build.sh has not built it")
        return True
    print("On AArch64:", flush=True)
    guest = Guest(Machine())

    def attempt_there(recipe: Recipe, folder: Path) -> Outcome:
        return check(recipe, folder, [False, True], runner=guest.run_generated, scale=40)

    try:
        return not check_all((recipe_of(seed, cross=True) for seed in range(programs)),
                             attempt_there, keep=True).faults
    finally:
        guest.stop()


def main(runs: int) -> int:
    programs = 2 * runs
    return 0 if all([soak_hostile(runs), soak_generated(programs),
                     soak_emulated(programs // EMULATED_ONE_IN + 1)]) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
