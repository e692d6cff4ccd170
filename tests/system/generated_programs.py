"""Build, record and count generated programs, and check that counting is harmless and exact.

    CROSSPROF_BUILD=build/release python3 tests/system/generated_programs.py 0-49 --callgrind

A seed decides the program, its language, its compiler and the flags.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import dataclasses
import platform
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterable, Sequence

import callgrind
from harness import (Json, Result, Word, compare, compile_to, new_folder, prefix, run, start, tool,
                     wait)
from program_generator import generate

LEVELS = ["-O2", "-O3", "-Os", "-O1", "-Ofast", "-O2", "-O0"]
RATE = 10000
WATCHDOG_S = 60
IGNORE_TABLES = "CROSSPROF_TEST_IGNORE_TABLES"

# A function that is too short to be patched may go uncounted, but never most of a program's time.
LEAST_COUNTED_SHARE = 0.5

# Runs a command in a folder, with these further variables, whatever its status.
Runner = Callable[[Sequence[Word], Path, dict[str, str]], Result]


@dataclasses.dataclass(frozen=True)
class Recipe:
    seed: int
    is_cpp: bool
    compiler: str  # gcc or clang
    flags: tuple[str, ...]
    pgo: bool = False
    cross: bool = False  # for AArch64, on another machine

    def __str__(self) -> str:
        return " ".join([f"seed {self.seed}:", "C++" if self.is_cpp else "C", self.compiler,
                         *self.flags, *["PGO"] * self.pgo, *["AArch64"] * self.cross])


@dataclasses.dataclass
class Outcome:
    """The faults of one program or of many, and sums over the program's own functions."""
    harms: list[str] = dataclasses.field(default_factory=list)
    miscounts: list[str] = dataclasses.field(default_factory=list)
    time_s: float = 0
    counted_s: float = 0
    exact_s: float = 0
    instructions: int = 0  # by callgrind if it ran, and otherwise as counted
    exact_instructions: int = 0
    compared_functions: int = 0

    @property
    def faults(self) -> list[str]:
        return self.harms + self.miscounts

    def add(self, other: Outcome) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)

    def shares(self) -> str:
        return (f"{self.counted_s / (self.time_s or 1):.1%} of the time counted, "
                f"{self.exact_s / (self.time_s or 1):.1%} exact; "
                f"{self.exact_instructions / (self.instructions or 1):.1%} of instructions exact")


def recipe_of(seed: int, cross: bool = False) -> Recipe:
    """Any 28 seeds in a row have each language with each compiler at each level."""
    choose = random.Random(f"flags {seed}")
    compiler = ["gcc", "clang"][seed // 2 % 2]
    is_x86 = not cross and platform.machine() == "x86_64"
    flags = [LEVELS[seed % len(LEVELS)]]
    for share, words in [
            (0.7, "-g"), (0.25, "-flto"), (0.35, "-no-pie -fno-pie"), (0.15, "-fno-plt"),
            (0.15, "-fno-omit-frame-pointer"), (0.15, "-fstack-protector-all"),
            (0.25, "-fcf-protection" if is_x86 else "-mbranch-protection=standard"),
            (0.25, "-mavx2 -mfma -mbmi2" if is_x86 and has_avx2() else "")]:
        flags += words.split() if choose.random() < share else []
    # Debian has clang's profiling library only for the machine that it runs on.
    pgo = choose.random() < 0.25 and not (cross and compiler == "clang")
    return Recipe(seed, seed % 2 == 1, compiler, tuple(flags), pgo, cross)


def has_avx2() -> bool:
    return {"avx2", "fma", "bmi2"} <= set(Path("/proc/cpuinfo").read_text().split())


def run_here(command: Sequence[Word], folder: Path, settings: dict[str, str]) -> Result:
    return wait(start(command, folder, settings, ordinary=True), timeout_s=WATCHDOG_S)


def build_program(recipe: Recipe, folder: Path, runner: Runner) -> int:
    """Leave `program` and its sources in the folder. Returns the status that it ends with."""
    program = generate(recipe.seed, recipe.is_cpp)
    source = "program.cpp" if recipe.is_cpp else "program.c"
    (folder / source).write_text(program.source)
    (folder / "hand.S").write_text(program.assembly)
    compiler = {"gcc": "g++", "clang": "clang++"}[recipe.compiler] if recipe.is_cpp \
        else recipe.compiler
    words = ["-w", *recipe.flags, source, "hand.S"]
    if recipe.compiler == "clang":
        words += ["--target=aarch64-linux-gnu"] * recipe.cross
        words += ["-fuse-ld=lld"] * ("-flto" in words)
    elif recipe.cross:
        compiler = "aarch64-linux-gnu-" + compiler
    if recipe.pgo:
        # The training is short, so that some of the code that it finds cold does run later.
        compile_to(folder / "program", compiler, *words, "-fprofile-generate", cwd=folder)
        training = runner(["./program", 1], folder, {"LLVM_PROFILE_FILE": "training.profraw"})
        assert training.status == program.status, training
        if recipe.compiler == "clang":
            run([tool("llvm-profdata"), "merge", "-o", "default.profdata", "training.profraw"],
                folder)
        words.append("-fprofile-use")
    compile_to(folder / "program", compiler, *words, cwd=folder)
    return program.status


def own_work(folder: Path) -> list[tuple[str, float, Json]]:
    """The name, time and work of each of the program's own functions."""
    table = compare(folder, "run", "--view", "work", "--inline", "none")
    return [(callgrind.plain_name(row["name"]), row["cells"][0]["time_s"] or 0, row["cells"][0])
            for row in table.data.get("work", [])
            if row["module"] == "binary" and row["cells"][0]]


def judge_counts(folder: Path, reference: dict[str, dict[str, int]] | None) -> Outcome:
    outcome = Outcome()
    rows = own_work(folder)
    for name, time_s, work in rows:
        outcome.time_s += time_s
        outcome.counted_s += time_s if work["instructions"] else 0
        outcome.exact_s += time_s if work["bound"] == "exact" else 0
        outcome.instructions += work["instructions"] or 0
        outcome.exact_instructions += work["instructions"] if work["bound"] == "exact" else 0
    if not outcome.counted_s > LEAST_COUNTED_SHARE * outcome.time_s:
        reasons = {work["reason"] for _, _, work in rows if work["reason"]}
        outcome.miscounts.append(f"too little was counted: {outcome.shares()}; {sorted(reasons)}")
    if reference is None:
        return outcome

    outcome.instructions = sum(sum(parts.values()) for parts in reference.values())
    for name in sorted({name for name, _, _ in rows} & set(reference)):
        works = [work for other, _, work in rows if other == name]
        found = sum(work["instructions"] or 0 for work in works)
        wanted = sum(reference[name].values())
        # A lower bound must not be too high either.
        is_exact = all(work["bound"] == "exact" for work in works)
        outcome.compared_functions += is_exact
        may_be_high = any(work["bound"] in ("upper", "approximate") for work in works)
        if (found > wanted and not may_be_high) or (is_exact and found < wanted):
            outcome.miscounts.append(
                f"{name} has {found} instructions ({works[0]['bound']}), but callgrind finds "
                f"{wanted}, in {dict(reference[name])}")
    return outcome


def check(recipe: Recipe, folder: Path, ignore_tables: Sequence[bool] = (False,),
          with_callgrind: bool = False, runner: Runner = run_here, scale: int = 1000) -> Outcome:
    """Count one program once for each of `ignore_tables`. Its work is in proportion to `scale`."""
    status = build_program(recipe, folder, runner)
    command: list[Word] = ["./program", scale // 3 if "-O0" in recipe.flags else scale]
    bare = runner(command, folder, {})
    assert bare.status == status and bare.out, f"{recipe} fails by itself: {bare}"
    recorded = runner(["crossprof", "record", "-o", "run", "--rate", RATE, "--", *command],
                      folder, {})
    if (recorded.status, recorded.out) != (status, bare.out):
        return Outcome(harms=[f"{recipe}: bare {bare}, but recorded {recorded}"])
    reference = None
    if with_callgrind:
        emulated = callgrind.run_program(folder / "program", command[1:])
        # The last word is the floating-point sum, which may be rounded otherwise.
        assert emulated.out.split()[:-1] == bare.out.split()[:-1], f"{recipe}: {emulated}"
        reference = callgrind.instructions_by_function(folder / "program")

    total, uncounted = Outcome(), (folder / "run/profile.db").read_bytes()
    for ignores in ignore_tables:
        # Counts that an earlier round stored must not pass for this one's.
        (folder / "run/profile.db").write_bytes(uncounted)
        try:
            counted = runner(["crossprof", "count", "run", "--no-roofs", "--", *command], folder,
                             {IGNORE_TABLES: "1"} if ignores else {})
        except subprocess.TimeoutExpired:
            outcome = Outcome(harms=["it hangs when counted"])
        else:
            outcome = judge_counts(folder, reference) \
                if (counted.status, counted.out) == (status, bare.out) \
                else Outcome(harms=[f"bare {bare}, but counted {counted}"])
        for faults in [outcome.harms, outcome.miscounts]:
            faults[:] = [f"{recipe}{', tables ignored' * ignores}: {fault}" for fault in faults]
        total.add(outcome)
    return total


def check_all(recipes: Iterable[Recipe], attempt: Callable[[Recipe, Path], Outcome], jobs: int = 1,
              keep: bool = False, verbose: bool = False) -> Outcome:
    """Print each fault as it is found, and then a summary."""
    def one(recipe: Recipe) -> Outcome:
        folder = new_folder()
        outcome = attempt(recipe, folder)
        lines = [f"{recipe}: {outcome.shares()}"] * verbose + outcome.faults
        if keep and outcome.faults:
            kept = tempfile.mkdtemp(prefix=f"generated-{recipe.seed}-")
            lines.append(f"kept in {shutil.copytree(folder, kept, dirs_exist_ok=True)}")
        shutil.rmtree(folder)
        print("".join(f"{line}\n" for line in lines), end="", flush=True)
        return outcome

    prefix()
    with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(one, recipes))
    total = Outcome()
    for outcome in outcomes:
        total.add(outcome)
    print(f"{len(outcomes)} generated programs: {sum(bool(each.harms) for each in outcomes)} "
          f"harmed, {sum(bool(each.miscounts) for each in outcomes)} miscounted; {total.shares()}; "
          f"{total.compared_functions} exact counts compared with callgrind's")
    return total


def seeds_of(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", nargs="+", type=seeds_of, help="such as 7 or 0-99")
    parser.add_argument("--compiler", choices=["gcc", "clang"], help="instead of the seed's")
    parser.add_argument("--flags", help="instead of the seed's, as in --flags='-O2 -g'")
    parser.add_argument("--pgo", action="store_true", help="always train and build again")
    parser.add_argument("--tables", choices=["read", "ignore", "both"], default="read",
                        help="what the planner does with jump and exception tables")
    parser.add_argument("--callgrind", action="store_true", help="check the exact counts")
    parser.add_argument("--scale", type=int, default=1000, help="the work; 1000 takes about 0.1 s")
    parser.add_argument("--keep", action="store_true", help="keep the folder of each failure")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for each seed")
    options = parser.parse_args()

    recipes = [recipe_of(seed) for seeds in options.seeds for seed in seeds]
    if options.flags is not None:
        recipes = [dataclasses.replace(recipe, flags=tuple(options.flags.split()), pgo=False)
                   for recipe in recipes]
    recipes = [dataclasses.replace(recipe, compiler=options.compiler or recipe.compiler,
                                   pgo=options.pgo or recipe.pgo) for recipe in recipes]
    ignore_tables = {"read": [False], "ignore": [True], "both": [False, True]}[options.tables]
    total = check_all(recipes, lambda recipe, folder: check(
        recipe, folder, ignore_tables, options.callgrind, scale=options.scale),
        options.jobs, options.keep, options.verbose)
    return 1 if total.faults else 0


if __name__ == "__main__":
    sys.exit(main())
