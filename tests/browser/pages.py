"""The runs and pages that the browser tests share."""

from __future__ import annotations

import functools
import re
from pathlib import Path

import harness
from harness import Json

# WebDriver's codes.
BACKSPACE, TAB, ENTER, ESCAPE, END = "\ue003", "\ue004", "\ue007", "\ue00c", "\ue010"
HOME, LEFT, UP, RIGHT, DOWN = "\ue011", "\ue012", "\ue013", "\ue014", "\ue015"

VARIANTS = ["two", "four", "wide"]
ROWS = 40


def write_page(folder: Path, *words: harness.Word) -> Path:
    page = harness.new_folder() / "report.html"
    harness.run(["crossprof", "compare", *words, "-o", page], folder, ordinary=True)
    return page


@functools.lru_cache(maxsize=None)
def runs() -> Path:
    """Two variants with repeats, and one with more ranks than a heat map has room for."""
    folder = harness.new_folder()
    shapes = {"two/1": (2, 2), "two/2": (2, 2), "four/1": (4, 2), "four/2": (4, 2),
              "wide": (260, 1)}
    for seed, (name, (ranks, threads)) in enumerate(shapes.items()):
        (folder / name).parent.mkdir(exist_ok=True)
        harness.generate(folder / name, ranks, threads, seed)
        harness.run(["crossprof", "finish", name], folder)
    return folder


@functools.lru_cache(maxsize=None)
def page() -> Path:
    return write_page(runs(), *VARIANTS, "--top", ROWS)


@functools.lru_cache(maxsize=None)
def numbers(baseline: str = "two") -> Json:
    return harness.compare(runs(), *VARIANTS, "--baseline", baseline, "--top", ROWS,
                           "--view", "functions,categories,threads,callers,lines,scaling").data


@functools.lru_cache(maxsize=None)
def counted_sweep() -> Path:
    """Three builds with 1 and 2 threads, ranked by a metric. The best metric has a wrong answer."""
    folder = harness.new_folder()
    (folder / "s.yaml").write_text(f"""
        build: gcc -g -fopenmp $FLAGS {harness.WORKLOADS}/three_loops.c -o "$BUILD_DIR/app" -lm
        run: OMP_WAIT_POLICY=passive OMP_NUM_THREADS=$THREADS "$BUILD_DIR/app"
        variants:
          gcc_scalar: {{FLAGS: -O2 -fno-tree-vectorize, RATE: 1234567}}
          gcc_vector: {{FLAGS: -O3, RATE: 9345678}}
          gcc_hasty: {{FLAGS: -O3 -DSCALE=2, RATE: 99999999}}
        run-matrix:
          THREADS: [1, 2]
        check: cat "$RUN_STDOUT"
        metric: echo $((RATE * THREADS + SWEEP_REPEAT * 1000))
        metric-is-better: higher
        record: --rate 4000
        repeats: 2
        count: true
        """)
    harness.run(["crossprof", "sweep", "s.yaml", "-o", "out"], folder, status=None)
    return folder / "out"


def figures(text: str) -> list[float]:
    return [float(figure) for figure in re.findall(
        r"-?\d+(?:\.\d+)?(?:e\+\d+)?", re.sub(r"(?<=\d),(?=\d)", "", text).replace("−", "-"))]


def assert_shows(text: str, *values: float | None) -> None:
    """@text has these values, each rounded to the digits that it shows."""
    known = [value for value in values if value is not None]
    decimals = [len(digits) for digits in re.findall(r"\d[\d,]*\.?(\d*)", text)]
    assert len(figures(text)) == len(known), (text, values)
    for shown, places, value in zip(figures(text), decimals, known):
        assert abs(shown - value) <= 0.5001 * 10 ** -places + 1e-5 * abs(value), (text, values)
