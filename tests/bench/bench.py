"""The collector's cost beside perf and gperftools, measured in one run. See docs/overhead.md."""

from __future__ import annotations

import concurrent.futures
import ctypes.util
import math
import mmap
import shutil
import sqlite3
import statistics
import sys
import time
from pathlib import Path
from typing import Callable, Mapping, Sequence

from growth import growth, large_binary
from harness import (SOURCE, WORKLOADS, Result, Word, build, compare, lack, mpi_build, mpirun,
                     new_folder, real_program, record, run, start, tool, wait)
from messages import many_partners, messages
from scale import million, scale
from turns import cold_caches, turn_bias, turns
from verdicts import judge, missed, show

ROUNDS = 7
PERF: list[Word] = ["perf", "record", "-q", "-e", "task-clock", "-F", 499, "--no-buildid-cache",
                    "-o", "perf.data"]
DWARF: list[Word] = [*PERF, "--call-graph", "dwarf"]
CROSSPROF: list[Word] = ["crossprof", "record", "--force", "-o", "run"]


def gaps() -> Path:
    return build("../bench/gaps.c", f"-I{SOURCE}/include")


def time_taken(folder: Path) -> None:
    profiler = ctypes.util.find_library("profiler") or lack("gperftools")
    gperftools: list[Word] = ["env", f"LD_PRELOAD={profiler}", "CPUPROFILE=gperf.out",
                              "CPUPROFILE_FREQUENCY=250"]
    setups: dict[str, tuple[Sequence[Word], str]] = {
        "bare": ([], "one"),
        "floor": ([], "floor"),
        "crossprof": ([*CROSSPROF, "--"], "one"),
        "perf": ([*PERF, "--"], "one"),
        "perf with DWARF stacks": ([*DWARF, "--"], "one"),
        "gperftools at 250 Hz": (gperftools, "one"),
        "crossprof, timer engine": ([*CROSSPROF, "--engine", "timer", "--"], "one"),
        "bare, 10,000 paths": ([], "many"),
        "crossprof, 10,000 paths": ([*CROSSPROF, "--"], "many"),
    }
    results: dict[str, list[Result]] = {name: [] for name in setups}
    for _ in range(3 * ROUNDS):
        for name, (before, mode) in setups.items():
            results[name].append(run([*before, gaps(), mode, 1.2], folder))

    def over_bare(name: str, figure: str, pick: Callable[[list[float]], float]) -> float:
        own, bare = (pick([result.reported(figure) for result in results[each]])
                     for each in [name, "bare, 10,000 paths" if "paths" in name else "bare"])
        return 100 * (own - bare)

    show("% of a thread's time", "quietest  mean      longest handler")
    cost = {name: over_bare(name, "quietest", min) for name in setups if "bare" not in name}
    for name, quietest in cost.items():
        pauses = [result.reported("pause_us") for result in results[name]]
        show(name, f"{quietest:<10.3f}{over_bare(name, 'mean', statistics.median):<10.3f}"
             + (f"{statistics.median(pauses):.0f} us, at worst {max(pauses):.0f}" if any(pauses)
                else ""))
    judge("crossprof / floor", cost["crossprof"] / cost["floor"], 1.15)
    judge("crossprof / perf with DWARF stacks",
          cost["crossprof"] / cost["perf with DWARF stacks"], 1)
    judge("crossprof / gperftools", cost["crossprof"] / cost["gperftools at 250 Hz"], 0.4)
    judge("crossprof with 10,000 paths / floor",
          cost["crossprof, 10,000 paths"] / cost["floor"], 1.5)
    judge("their longest handler in the median run, us", statistics.median(
        result.reported("pause_us") for result in results["crossprof, 10,000 paths"]), 1000)
    table = compare(folder, "run")
    kept_ns, = sqlite3.connect(folder / "run/profile.db").execute(
        "SELECT complete_path_ns FROM run").fetchone()
    judge("their time that is in complete paths, %",
          100 * kept_ns / 1e9 / (table.cpu_s() - table.cpu_s("unsampled")), 99, at_least=True)


def allreduce(folder: Path) -> None:
    job: list[Word] = [*mpirun("openmpi"), mpi_build("../bench/allreduce.c", "openmpi")]
    setups: dict[str, list[Word]] = {"bare": [], "crossprof": [*CROSSPROF, "--"],
                                     "perf": [*PERF, "--"],
                                     "perf with DWARF stacks": [*DWARF, "--"]}
    times: dict[str, list[float]] = {name: [] for name in setups}
    for _ in range(ROUNDS):
        for name, before in setups.items():
            times[name].append(run([*before, *job], folder).reported("stretch"))
    for name, values in times.items():
        ratio = statistics.median(values) / statistics.median(times["bare"])
        show(name, f"{100 * (ratio - 1):+.1f}% against bare")
    judge("points lost beyond perf's", 100 * (statistics.median(times["crossprof"]) -
                                              statistics.median(times["perf"])), 0.5)


def paired_changes(folder: Path, job: Sequence[Word], setups: Mapping[str, Sequence[Word]],
                   rounds: int) -> dict[str, float]:
    """Show each setup's change in the job's wall time against the first's, round by round. The job
    is timed from inside, so that what a tool does after it does not count."""
    timed: list[Word] = ["bash", "-c", 'TIMEFORMAT="wall=%R"; time "$@"', "bash", *job]
    logs: dict[str, list[float]] = {name: [] for name in setups}
    for number in range(rounds):
        for name in list(setups)[::1 if number % 2 else -1]:
            result = run([*setups[name], *timed], folder, {"OMP_NUM_THREADS": 1})
            logs[name].append(math.log(result.reported("wall")))
    base, *others = logs
    changes = {}
    for name in others:
        differences = sorted(own - first for own, first in zip(logs[name], logs[base]))
        # These order statistics hold the median with 95% confidence, whatever the noise.
        outer = max(0, math.floor((rounds - 1.96 * math.sqrt(rounds)) / 2) - 1)
        low, changes[name], high = (100 * math.expm1(value) for value in [
            differences[outer], statistics.median(differences), differences[-1 - outer]])
        show(f"  {name}", f"{changes[name]:+.1f}% [{low:+.1f}, {high:+.1f}] against {base}")
    return changes


def wall_time(folder: Path) -> None:
    setups: dict[str, list[Word]] = {
        "bare": [], "crossprof": [*CROSSPROF, "--"],
        "crossprof --waits": [*CROSSPROF, "--waits", "--"],
        "perf with DWARF stacks": [*DWARF, "--"]}
    for name in ["lammps", "hpcc"]:
        show(name, f"{3 * ROUNDS} rounds")
        paired_changes(folder, real_program(name, folder), setups, 3 * ROUNDS)


def waits(folder: Path) -> None:
    """A change of 1% in wall time is lost in noise, so the collector's share of samples is used."""
    shares = {}
    setups: dict[str, list[Word]] = {"without": [], "with": ["--waits"]}
    for name, options in setups.items():
        record(folder, real_program("lammps", folder), "--rate", 5000, *options, name=name,
               env={"OMP_NUM_THREADS": 1})
        table = compare(folder, name)
        shares[name] = 100 * table.cpu_s(module=r"libcrossprof.so|\[vdso\]") / table.cpu_s()
    judge("% of lammps that --waits adds", shares["with"] - shares["without"], 1)
    job: list[Word] = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=2000000", "status=none"]
    show("two million reads and writes of a byte", "")
    paired_changes(folder, job, {"crossprof": [*CROSSPROF, "--"],
                                 "--waits": [*CROSSPROF, "--waits", "--"]}, 3 * ROUNDS)


def time_to_table(folder: Path) -> None:
    job: list[Word] = [gaps(), "one", 2]
    setups: dict[str, list[list[Word]]] = {
        "bare": [job],
        "crossprof": [[*CROSSPROF, "--", *job], ["crossprof", "report", "run"]],
        "perf": [[*DWARF, "--", *job], ["perf", "report", "-i", "perf.data", "--stdio"]],
    }
    seconds: dict[str, list[float]] = {name: [] for name in setups}
    for _ in range(ROUNDS):
        for name, commands in setups.items():
            began = time.monotonic()
            for command in commands:
                run(command, folder)
            seconds[name].append(time.monotonic() - began)
    added = {name: statistics.median(seconds[name]) - statistics.median(seconds["bare"])
             for name in ["crossprof", "perf"]}
    show("added to a 2 s job", f"crossprof {added['crossprof']:.3f} s, perf {added['perf']:.3f} s")
    judge("crossprof / perf with DWARF stacks", added["crossprof"] / added["perf"], 0.5)


def memory(folder: Path) -> None:
    added: dict[tuple[int, str], float] = {}
    for threads in [1, 2]:
        # At the top rate and with a CPU each, so that every thread fills its tree of paths.
        recorded = run([*CROSSPROF, "--path-rate", 10000, "--", gaps(), "memory", 20, threads],
                       folder)
        bare = run([gaps(), "memory", 1, threads], folder)
        for figure in ["halfway_own_kib", "end_own_kib", "end_rss_kib"]:
            added[threads, figure] = recorded.reported(figure) - bare.reported(figure)
    # Which pages of the libraries are resident varies by 100 KiB from run to run, so differences
    # are taken over anonymous memory. A thread's ring is not part of that.
    ring_kib = 3 * mmap.PAGESIZE / 1024
    per_thread = added[2, "end_own_kib"] - added[1, "end_own_kib"] + ring_kib
    judge("KiB a thread", per_thread, 256)
    judge("KiB a process", added[1, "end_rss_kib"] - per_thread, 2048)
    judge("KiB more after 20 s than after 10",
          added[1, "end_own_kib"] - added[1, "halfway_own_kib"], 32)


def paths(folder: Path) -> None:
    run([SOURCE / "examples/demo.sh", "demo"], folder)
    for name in ["hpcc", "lammps"]:
        record(folder, real_program(name, folder), name=name, env={"OMP_NUM_THREADS": 1})
    for name in ["demo/gcc_o3/1", "demo/clang_o3/1", "hpcc", "lammps"]:
        table = compare(folder, name)
        # OpenBLAS's kernels for most processors have no unwind data.
        blas_pct = 100 * table.cpu_s(module="libopenblas.*") / table.cpu_s()
        judge(f"complete paths in {name}, % ({blas_pct:.0f}% is OpenBLAS)",
              table.variant["complete_paths_pct"], 99 - 1.5 * blas_pct, at_least=True)


def bytes_written(before: Sequence[Word], seconds: int) -> dict[str, int]:
    folder = new_folder()
    steps = (WORKLOADS / "melt.lammps").read_text().rpartition("run ")[0]
    (folder / "input").write_text(f"{steps}timer timeout {seconds}\nrun 100000000\n")
    result = wait(start([*before, "--", tool("lmp"), "-in", "input", "-screen", "none"], folder,
                        {"OMP_NUM_THREADS": 1}), timeout_s=2 * seconds)
    assert result.status == 0, result
    sizes = {pattern: sum(file.stat().st_size for file in folder.rglob(pattern))
             for pattern in ["*.xpr", "profile.db", "perf.data"]}
    shutil.rmtree(folder)
    return sizes


def size(folder: Path) -> None:
    ours = [*CROSSPROF, "--keep-raw"]
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        long, short, perf = pool.map(bytes_written, [ours, ours, DWARF], [600, 60, 60])
    for name, sizes in [("lammps for 60 s", short), ("for 600 s", long)]:
        show(name, f"raw {sizes['*.xpr']} bytes, profile.db {sizes['profile.db']}")
    show("perf with DWARF stacks for 60 s", f"{perf['perf.data']} bytes")
    judge("perf / (raw + profile.db)", perf["perf.data"] / sum(short.values()), 200, at_least=True)
    judge("profile.db, 600 s / 60 s", long["profile.db"] / short["profile.db"], 2)
    judge("raw, 600 s / 60 s", long["*.xpr"] / short["*.xpr"], 7)


def counting(folder: Path) -> None:
    """Without the roofs, which take the same second or two whatever the job."""
    def seconds(command: Sequence[Word]) -> float:
        began = time.monotonic()
        run(command, folder, {"OMP_NUM_THREADS": 1})
        return time.monotonic() - began

    jobs: dict[str, tuple[list[Word], float]] = {
        "lammps": (real_program("lammps", folder), 1.5),
        "hpcc": (real_program("hpcc", folder), 1.5),
        "the tightest kernel": ([build("triad.c", "-O3", "-march=native"), 768, 3000000], 3)}
    for name, (job, most) in jobs.items():
        record(folder, job, "--force", env={"OMP_NUM_THREADS": 1})
        counted: list[Word] = ["crossprof", "count", "run", "--no-roofs", "--", *job]
        ratios = [seconds(counted) / seconds(job) for _ in range(ROUNDS)]
        judge(f"counted / bare, {name}", statistics.median(ratios), most)


PARTS = {"time": time_taken, "allreduce": allreduce, "table": time_to_table, "memory": memory,
         "paths": paths, "size": size, "count": counting, "wall": wall_time, "waits": waits,
         "scale": scale, "million": million, "growth": growth, "binary": large_binary,
         "messages": messages, "partners": many_partners,
         "turns": turns, "turn-bias": turn_bias, "cold-caches": cold_caches}


def main(names: list[str]) -> int:
    if set(names) - set(PARTS):
        print(f"bench: the parts are {', '.join(PARTS)}", file=sys.stderr)
        return 2
    for name in names or PARTS:
        print(name, flush=True)
        PARTS[name](new_folder())
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
