"""The collector's cost beside perf and gperftools, measured in one run. See docs/overhead.md."""

from __future__ import annotations

import concurrent.futures
import math
import mmap
import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Mapping, Sequence

from estimates import median
from growth import growth, large_binary
from harness import (SOURCE, WORKLOADS, Word, build, compare, new_folder, real_program, record, run,
                     start, tool, wait)
from messages import many_partners, messages
from overhead import (CROSSPROF, DWARF, against_release, allreduce, first_seconds, gaps,
                      second_minute)
from scale import million, scale
from short_job import time_to_table
from turns import cold_caches, turn_bias, turns
from verdicts import judge, missed, show

ROUNDS = 7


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
        change = median([own - first for own, first in zip(logs[name], logs[base])])
        low, changes[name], high = (100 * math.expm1(value)
                                    for value in [change.low, change.value, change.high])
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


PARTS = {"time": first_seconds, "release": against_release, "long": second_minute,
         "allreduce": allreduce, "table": time_to_table, "memory": memory,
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
