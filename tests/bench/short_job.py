"""The time from a short job's start to its table, beyond the job's own. See docs/overhead.md."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Sequence

from estimates import median
from harness import Word, new_folder, run
from overhead import DWARF, gaps
from released import COMMIT, released
from verdicts import judge, show

ROUNDS = 11


def seconds(commands: Sequence[Sequence[Word]], ordinary: bool) -> float:
    folder = new_folder()
    began = time.monotonic()
    for command in commands:
        run(command, folder, ordinary=ordinary)
    return time.monotonic() - began


def compare_added(ordinary: bool) -> None:
    job: list[Word] = [gaps(), "one", 2]

    def through(program: Word) -> list[list[Word]]:
        return [[program, "record", "-o", "run", "--", *job], [program, "report", "run"]]

    # The bare job has a second command too, since starting one takes the harness some time.
    setups: dict[str, list[list[Word]]] = {
        "crossprof": through("crossprof"), "bare": [job, ["true"]], COMMIT: through(released())}
    if not ordinary:
        setups["perf with DWARF stacks"] = [[*DWARF, "--", *job],
                                            ["perf", "report", "-i", "perf.data", "--stdio"]]
    times: dict[str, list[float]] = {name: [] for name in setups}
    for number in range(ROUNDS):
        for name in list(setups)[::1 if number % 2 else -1]:
            times[name].append(seconds(setups[name], ordinary))
    bare = median(times.pop("bare")).value
    added = {name: [each - bare for each in own] for name, own in times.items()}
    for name, own in added.items():
        show(f"  {name}", f"{median(own)} s")
    for name, most in [(COMMIT, 0.6), ("perf with DWARF stacks", 0.5)]:
        if name in added:
            judge(f"  crossprof / {name}", median(
                [own / other for own, other in zip(added["crossprof"], added[name])]), most)


def time_to_table(folder: Path) -> None:
    """Root's samples reach into the kernel, whose symbols then take most of the time."""
    show("added to a 2 s job", "")
    compare_added(ordinary=False)
    if os.geteuid() == 0:
        show("the same for an ordinary user", "")
        compare_added(ordinary=True)
