"""The cost of --messages beside EZTrace, and of finishing a large run. See docs/overhead.md."""

from __future__ import annotations

import shutil
from pathlib import Path

from harness import Word, build, compare, generate, mpirun, real_program, record, run, tool
from scale import best
from verdicts import judge, show

ROUNDS = 5
RANKS = 16384
RECORD: list[Word] = ["crossprof", "record", "--force", "-o", "run"]
ONE_THREAD = {"OMP_NUM_THREADS": 1}


def eztrace() -> list[Word]:
    return [tool("eztrace"), "-t", "openmpi", "-o", "trace"]


def cost_of_a_call(folder: Path) -> None:
    programs = {build("../bench/call_cost.c", compiler="mpicc.openmpi"):
                ["exchange", "sendrecv", "allreduce"],
                build("../bench/call_cost.f90", compiler="mpifort.openmpi"): ["fortran"]}
    launcher = mpirun("openmpi", 1)
    setups: dict[str, list[Word]] = {"bare": launcher,
                                     "--messages": [*RECORD, "--messages", "--", *launcher],
                                     "EZTrace": [*launcher, *eztrace()]}
    for program, loops in programs.items():
        if loops == ["fortran"]:
            del setups["EZTrace"]  # It does not see this binding's calls.
        results = [(name, run([*before, program], folder))
                   for _ in range(ROUNDS) for name, before in setups.items()]
        for loop in loops:
            bare, ours, *peers = (min(result.reported(loop) for name, result in results
                                      if name == setup) for setup in setups)
            judge(f"ns added to a call of {bare:.0f} ns, {loop}", ours - bare, 50)
            for theirs in peers:
                judge(f"  / EZTrace's {theirs - bare:.0f} ns", (ours - bare) / (theirs - bare), 1)


def cost_in_lammps(folder: Path) -> None:
    """A change of 1% in wall time is lost in noise, so each tool's share of samples is used."""
    job = real_program("lammps", folder)
    launcher, program = job[:3], job[3:]
    setups: dict[str, tuple[list[Word], list[Word]]] = {
        "plain": ([], job), "messages": (["--messages"], job),
        "eztrace": ([], [*launcher, *eztrace(), *program])}
    shares = {}
    for name, (options, command) in setups.items():
        record(folder, command, "--rate", 10000, *options, name=name, env=ONE_THREAD)
        table = compare(folder, name)
        tools = r"libcrossprof.so|\[vdso\]|libeztrace.*|libotf2.*|libopen-trace.*"
        shares[name] = 100 * table.cpu_s(module=tools) / table.cpu_s()
    show("% of lammps that EZTrace adds", f"{shares['eztrace'] - shares['plain']:.3f}")
    judge("% of lammps that --messages adds", shares["messages"] - shares["plain"], 1)


def messages(folder: Path) -> None:
    cost_of_a_call(folder)
    cost_in_lammps(folder)


def many_partners(folder: Path) -> None:
    """Each rank has 26 partners."""
    setups: dict[str, tuple[list[Word], dict[str, Word]]] = {}
    for name, ranks in [("eighth", RANKS // 8), ("whole", RANKS)]:
        generate(folder / name, ranks, 1, messages=True)
        setups[f"finish, {name}"] = (["crossprof", "finish", "--keep-raw", name], {})
        setups[f"view, {name}"] = (["crossprof", "report", name, "--view", "messages"], {})
        setups[f"page, {name}"] = (["crossprof", "report", name, "-o", "page.html"], {})
    costs = best(setups, folder, 2)
    for step in ["finish", "view", "page"]:
        whole, eighth = costs[f"{step}, whole"], costs[f"{step}, eighth"]
        judge(f"{step} / that of an eighth", whole.seconds / eighth.seconds, 10)
        judge(f"{step} / that of an eighth, in memory", whole.mib / eighth.mib, 9)
    judge("the page, MB", (folder / "page.html").stat().st_size / 1e6, 10)
    shutil.rmtree(folder)
