"""Running `crossprof sweep` on a file s.yaml, and reading what it leaves."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from harness import Json, Result, Word, compare, run

SWEEP = ["crossprof", "sweep", "s.yaml"]
OUT = "crossprof-s"

# Leaves a trace of each run, and then works for long enough to be sampled.
WORK = 'echo "$SWEEP_VARIANT.$SWEEP_REPEAT" >>runs; ./spin 0.03'


def sweep(folder: Path, text: str | None, *options: Word, **how: Any) -> Result:
    if text is not None:
        (folder / "s.yaml").write_text(text)
    return run([*SWEEP, *options], folder, **how)


def take(file: Path) -> list[str]:
    """The lines that were added since the last call."""
    lines = file.read_text().splitlines() if file.exists() else []
    file.unlink(missing_ok=True)
    return lines


def saved(folder: Path, file: str) -> Json:
    return json.loads((folder / OUT / file).read_text())


def variants_of(folder: Path) -> dict[str, Json]:
    return {variant["name"]: variant for variant in compare(folder, OUT).data["variants"]}


def runs_of(folder: Path) -> dict[str, int]:
    return {name: variant["runs"] for name, variant in variants_of(folder).items()}


# The metric is word number SWEEP_REPEAT of TIMES, which starts again at its end, times `speed`.
TIMED = f"""
run: |
  {WORK}
  echo $TIMES | awk -v n=$SWEEP_REPEAT -v speed=$(cat speed || echo 1) \\
    '{{ print "time", speed * $((n - 1) % NF + 1) }}'
metric: grep time "$RUN_STDOUT"
metric-is-better: lower
"""
STEADY = "10.01 9.99 10.02 9.98"


def timed(**times: str) -> str:
    return TIMED + "variants:\n" + "".join(f"  {name}: {{TIMES: {text}}}\n"
                                           for name, text in times.items())


def ran(project: Path) -> dict[str, int]:
    """The number of runs of each variant since the last call."""
    return dict(Counter(line.split(".")[0] for line in take(project / "runs")))


def verdicts(project: Path) -> dict[str, str]:
    return {name: variant["metric_change"]["verdict"]
            for name, variant in variants_of(project).items() if variant["metric_change"]}


def spells(folder: Path, variant: str) -> list[tuple[float, float]]:
    """When the processes of a variant's first run worked, as `taker` printed it."""
    words = (folder / OUT / variant / "1/stdout.log").read_text().split()
    times = [float(word) for word in words]
    return list(zip(times[::2], times[1::2]))


def expect_turns(folder: Path) -> None:
    """The variants a and b alternated, and hardly ever worked at once."""
    a, b = spells(folder, "a"), spells(folder, "b")
    order = [name for _, name in sorted([(s, "a") for s, _ in a] + [(s, "b") for s, _ in b])]
    assert sum(one != other for one, other in zip(order, order[1:])) >= 4
    overlap = sum(max(0, min(a_end, b_end) - max(a_start, b_start))
                  for a_start, a_end in a for b_start, b_end in b)
    assert overlap < 0.02 * sum(end - begin for begin, end in a)
