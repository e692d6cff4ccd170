"""Counts stay with a run that is finished again, and a sweep keeps only those of a right answer."""

from __future__ import annotations

import shutil
from pathlib import Path

import pytest

from harness import Json, compare, compile_to, record, run
from sweeps import OUT, sweep

pytestmark = pytest.mark.sanitized

VIEWS = ["--view", "functions,work,loops", "--inline", "all", "--all"]
COUNT = ["crossprof", "count", "run", "--no-roofs", "--"]
SOURCE = """
volatile double x;
static inline void step(void) { x = 1 / (x + 2); }
static inline void unsampled(void) { x = x * 3; }
void NAME(long n)
{
    unsampled();
    for (long i = 0; i < n; i++)
        step();
}"""


def make(folder: Path) -> None:
    (folder / "part.c").write_text(SOURCE)
    (folder / "app.c").write_text("void early(long), late(long);\n"
                                  "int main(void) { early(6000000); late(8000000); }")
    compile_to(folder / "libearly.so", "gcc", "-O1", "-g", "-shared", "-fPIC", "-DNAME=early",
               "part.c", cwd=folder)
    compile_to(folder / "app", "gcc", "-O1", "-g", "-DNAME=late", "part.c", "app.c",
               "./libearly.so", cwd=folder)


def counts(folder: Path, name: str = "run") -> Json:
    data = compare(folder, name, *VIEWS).data
    return {(view, row["name"], row.get("function"), row.get("module"), key): row["cells"][0][key]
            for view, key in [("work", "instructions"), ("work", "calls"), ("loops", "iterations")]
            for row in data.get(view) or [] if row["cells"][0].get(key)}


def test_finishing_again_keeps_counts_with_their_code(folder: Path) -> None:
    make(folder)
    record(folder, ["./app"], "--keep-raw", ordinary=True)
    run([*COUNT, "./app"], folder, ordinary=True)
    before = counts(folder)
    assert {6000000, 8000000} <= set(before.values())
    finish = ["crossprof", "finish", "run", "--keep-raw"]
    run(finish, folder, ordinary=True)
    assert counts(folder) == before

    # Without the library, the frames get other numbers. Its counts wait for its return.
    files = [path for path in [folder / "libearly.so", *folder.glob("run/raw/kept/*")]
             if path.read_bytes() == (folder / "libearly.so").read_bytes()]
    for number, path in enumerate(files):
        path.rename(folder / f"hidden{number}")
    assert "is gone" in run(finish, folder, ordinary=True).err
    assert 8000000 in counts(folder).values() and 6000000 not in counts(folder).values()
    for number, path in enumerate(files):
        (folder / f"hidden{number}").rename(path)
    run(finish[:-1], folder, ordinary=True)
    assert counts(folder) == before
    assert [path.name for path in (folder / "run").iterdir()] == ["profile.db"]


def test_loops_are_counted_whole_with_sources_that_are_elsewhere(folder: Path) -> None:
    """Only the source shows that the loop's last, scalar pass belongs to it."""
    (folder / "app.c").write_text("""double xs[1003], ys[1003];
        volatile int size = 1003;
        int main(void) {
            int n = size;
        #pragma omp parallel num_threads(1)
            for (int round = 0; round < 100000; round++) {
        #pragma omp for nowait
                for (int i = 0; i < n; i++) {
                    double v = xs[i] * xs[i];
                    ys[i] = v * v + 1;
                }
            }
        }""")
    compile_to(folder / "app", "gcc", "-O3", "-g", "-fopenmp", "app.c", cwd=folder)
    (folder / "moved").mkdir()
    (folder / "app.c").rename(folder / "moved/app.c")
    record(folder, ["./app"], "--sources", "moved")
    run([*COUNT, "./app"], folder)
    loop = compare(folder, "run", "--view", "loops").data["loops"][0]
    assert (loop["name"], loop["cells"][0]["flops"]) == ("app.c:8", 3 * 1003 * 100000)


def test_counts_do_not_cover_a_job_that_is_merged_in(folder: Path) -> None:
    make(folder)
    for name in ["run", "other"]:
        record(folder, ["./app"], "--keep-raw", name=name)
    run([*COUNT, "./app"], folder)
    assert counts(folder)
    shutil.copytree(folder / "other/raw", folder / "run/raw/other")
    assert "counts were dropped" in run(["crossprof", "finish", "run", "--merge"], folder).err
    assert not counts(folder)


@pytest.mark.parametrize("check, complaint", [
    ('cat "$RUN_STDOUT"', "found a wrong answer"), ('grep 42 "$RUN_STDOUT"', "failed with status")])
@pytest.mark.extended
def test_a_sweep_checks_its_counting_run(check: str, complaint: str, folder: Path) -> None:
    make(folder)
    (folder / "counted").write_text("41")
    # `run` does not name that file, or a change to it would redo the timed run too.
    (folder / "answer.sh").write_text(
        "if [ $SWEEP_REPEAT = 0 ]; then cat counted; else echo 42; fi")
    result = sweep(folder, f"""
        run: ./app; sh answer.sh
        check: {check}
        repeats: 1
        count: true""", status=1, ordinary=True)
    assert "`check` on the counting run" in result.err and complaint in result.err
    assert "counts are not kept" in result.err and not counts(folder, OUT)
    (folder / "counted").write_text("42")
    assert "] run " not in sweep(folder, None, ordinary=True).err
    assert 8000000 in counts(folder, OUT).values()
