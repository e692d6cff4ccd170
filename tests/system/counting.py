"""Running `crossprof count` in tests."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping, Sequence

from harness import PASSIVE, Result, Table, Word, build, compare, record, run

VIEWS = ["--view", "work,loops"]


def count(folder: Path, command: Sequence[Word], *options: str, name: str = "run", status: int = 0,
          env: Mapping[str, Word] | None = None, roofs: bool = False,
          ordinary: bool = False) -> Result:
    return run(["crossprof", "count", name, *options, *([] if roofs else ["--no-roofs"]), "--",
                *command], folder, {**PASSIVE, **(env or {})}, ordinary, status)


def counted(folder: Path, command: Sequence[Word], *options: str, roofs: bool = False,
            ordinary: bool = False) -> Table:
    first = record(folder, command, "--rate", 4000, *options, env=PASSIVE, ordinary=ordinary)
    second = count(folder, command, roofs=roofs, ordinary=ordinary)
    assert second.out == first.out and "warning" not in second.err, second
    return compare(folder, "run", *VIEWS)


def known(*flags: str, compiler: str = "gcc") -> Path:
    return build("known_work.c", "-fopenmp", *flags, compiler=compiler)
