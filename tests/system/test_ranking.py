"""Who may have a place, what the gate lets through, and that all figures agree with each other."""

import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from harness import GOLDEN, Result, build, compare, record, run
from sweeps import OUT, STEADY, WORK, ran, sweep, timed, variants_of, verdicts


def gate(project: Path, *variants: str, status: int | None, limit_pct: int = 10) -> Result:
    return run(["crossprof", "compare", *(variants or [OUT]), "--fail-if-slower", limit_pct],
               project, status=status)


def words_of(text: str) -> str:
    return " ".join(text.split())


def calm(project: Path) -> None:
    """A run that waited for a CPU would be excused."""
    for path in (project / OUT).glob("*/*/profile.db"):
        with sqlite3.connect(path) as database:
            database.execute("UPDATE run SET waited_ns = 0")


@pytest.mark.extended
def test_a_build_that_is_slow_now_and_then_is_erratic_and_fails_the_gate(project: Path) -> None:
    sweep(project, timed(base=STEADY, odd="9.5 9.49 30 9.51 9.5") + "repeats: 10")
    calm(project)
    odd = variants_of(project)["odd"]
    assert odd["erratic"] and odd["place"] == 2 and odd["metric_change"]["pct"] > 35
    assert odd["metric_change"]["verdict"] != "faster" and not odd["metric_change"]["same"]
    result = gate(project, status=3)
    assert "odd is erratic: 2 of its 10 runs (3, 8)" in words_of(result.out)
    assert "odd is erratic, and on average 36.0% worse" in result.err


@pytest.mark.extended
def test_slow_rounds_make_nobody_erratic(project: Path) -> None:
    sweep(project, timed(base="10 10.01 30 9.99 10", fast="9 9.01 27 9 8.99") + "repeats: 10")
    assert not any(each["erratic"] for each in variants_of(project).values())
    assert verdicts(project) == {"fast": "faster"}


@pytest.mark.parametrize("better, times, fails", [("lower", "20 20.1", True),
                                                  ("higher", "5 5.01", True),
                                                  ("higher", "20 20.1", False),
                                                  ("higher", "9.5 9.51", False)])
def test_the_gate_heeds_the_metric(better: str, times: str, fails: bool, project: Path) -> None:
    text = timed(base=STEADY, new=times).replace("lower", better)
    err = sweep(project, text, "--fail-if-slower", 10, status=None).err
    assert ("worse than base in its metric" in err) == fails


def test_the_gate_fails_a_wrong_answer(project: Path) -> None:
    sweep(project, f"run: {WORK}\nrun-matrix: {{V: [1, 2]}}\ncheck: echo $V\nrepeats: 1")
    assert "2 gives a wrong answer" in gate(project, status=3, limit_pct=900).err


def test_the_gate_tells_a_renamed_function_from_a_new_one(folder: Path) -> None:
    for name, body in [("old", "work(3);"), ("renamed", "other(3);"),
                       ("added", "work(3); other(3);")]:
        (folder / "p.c").write_text("""
            #include <time.h>
            #define BURN(name, step) __attribute__((noinline)) void name(int n) { \\
                for (clock_t end = clock() + 20000 * n; clock() < end;) \\
                    for (volatile int i = 0; i < 100000; i += step); }
            BURN(work, 1) BURN(other, 2) int main(void) { """ + body + " }")
        run(["gcc", "-O1", "-g", "p.c", "-o", "p"], folder)
        for repeat in range(4):
            record(folder, ["./p"], "--rate", 4000, name=f"{name}/{repeat}")
    assert "lacks" not in gate(folder, "old", "renamed", status=None, limit_pct=900).err
    assert "in other, which old lacks" in gate(folder, "old", "added", status=3, limit_pct=900).err


@pytest.mark.extended
def test_times_changes_and_places_agree_on_a_machine_that_slows(project: Path) -> None:
    text = ("run: ./spin $(awk \"BEGIN { print $S * $(cat slowness) }\")\nrepeats: 3\n"
            "variants:\n  a: {S: 0.1}\n  b: {S: 0.07}\n")
    for slowness, more in [("1", ""), ("2", "  c: {S: 0.04}\n")]:
        (project / "slowness").write_text(slowness)
        out = sweep(project, text + more).out
    table = compare(project, OUT)
    ranked = sorted(table.data["variants"], key=lambda each: each["place"])
    assert [each["wall_s"] for each in ranked] == sorted(each["wall_s"] for each in ranked)
    hot = table.rows[0]["cells"]
    for index in [1, 2]:
        own, base = table.data["variants"][index], table.variant
        assert own["change"]["pct"] == pytest.approx(100 * (own["wall_s"] / base["wall_s"] - 1))
        assert hot[index]["change"]["pct"] == pytest.approx(
            100 * (hot[index]["time_s"] / hot[0]["time_s"] - 1))
    assert "may differ from" not in words_of(out)


@pytest.mark.extended
def test_rounds_go_on_until_first_place_is_decided(project: Path) -> None:
    text = timed(base=STEADY, last="20 20.01", good="5.3 5.4 5.5 5.6", best="5.3 4.8 5.1 4.9")
    out = sweep(project, text + "max-repeats: 20").out
    runs = ran(project)
    assert runs["last"] == 5 and runs["good"] == runs["best"] == runs["base"] > 5
    assert "Use best: it is clearly ahead of good." in words_of(out)


def test_first_place_is_clear_only_of_every_rival(project: Path) -> None:
    out = sweep(project, timed(base=STEADY, best="5 5.01", second="6 6.01", wild="3 12 4 9 5")).out
    lead = compare(project, OUT).data["lead"]
    assert (lead["first"], lead["second"], lead["clear"]) == ("best", "second", False)
    assert "Use best, though its lead over wild is not clear." in words_of(out)
    out = run(["crossprof", "compare", OUT, "--all"], project).out
    assert re.search("First place is not clear: best is .* than wild", words_of(out))


def test_two_rounds_give_no_absurd_bound(project: Path) -> None:
    assert "+999" not in sweep(project, timed(base="10 12", a="13 9", b="5 9") + "repeats: 2").out
    out = words_of(run(["crossprof", "compare", OUT, "--all"], project).out)
    assert "set no bound" in out and not re.search(r"\d{5}%", out)


def test_a_negative_metric_has_a_change(project: Path) -> None:
    out = sweep(project, timed(base='"-10 -10.01"', low='"-20 -20.01"')).out
    assert re.search(r"1\. low +metric -20\S* +-\d+.*faster", out)


def test_a_run_beside_an_imported_table_has_no_place(project: Path) -> None:
    (project / "table.csv").write_text(
        run(["crossprof", "report", GOLDEN / "v1/gcc.db", "--format", "csv"], project).out)
    variants = compare(project, GOLDEN / "v1/gcc.db", "table.csv").data["variants"]
    assert [each["place"] for each in variants] == [None, None]


@pytest.mark.alone
@pytest.mark.extended
def test_from_gives_no_verdict_where_the_start_ups_differ(folder: Path) -> None:
    shutil.copy(build("spin.c"), folder)
    for name, start_s, work_s in [("a", 0.1, 0.5), ("slow_start", 0.35, 0.5), ("slow", 0.1, 1)]:
        for repeat in [1, 2]:
            record(folder, ["sh", "-c", f"./spin 0.02; sleep {start_s}; ./spin {work_s}"],
                   name=f"{name}/{repeat}")
    table = compare(folder, "a", "slow_start", "--from", 0.4)
    assert [each["place"] for each in table.data["variants"]] == [None, None]
    assert table.data["variants"][1]["change"]["verdict"] == "untested"
    assert "what --from leaves out" in table.warnings
    assert compare(folder, "a", "slow", "--from", 0.1).data["variants"][1]["place"] == 2
