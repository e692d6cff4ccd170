"""`crossprof tune` on real builds. Most programs here print a metric that follows from their flags,
so that what the search should find does not depend on the machine's speed."""

import os
import signal
import time
from pathlib import Path
from typing import Any

import pytest

from harness import Json, Result, Word, compare, run, start, until, wait
from tunables import BUSY_RUN, COST, SWEEP, TEMPORARY_BLOCKS, write_project

TUNE = ["crossprof", "tune", "s.yaml", "-o", "out"]


def tune(folder: Path, *options: Word, **how: Any) -> Result:
    return run([*TUNE, *options], folder, **how)


def tuning(folder: Path) -> Json:
    return compare(folder, "out").data["tuning"]


def outcomes(result: Json, flag: str) -> set[str]:
    return {tried["outcome"] for tried in result["tried"] if flag in tried["flags"].split()}


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def logged_runs(folder: Path) -> list[str]:
    return (folder / "log/runs").read_text().splitlines()


@pytest.mark.extended
def test_a_fast_flag_is_kept_from_the_file_that_it_breaks(folder: Path) -> None:
    write_project(folder, {"__FAST_MATH__": 0.5}, fragile=True)
    before = contents(folder)
    printed = tune(folder, ordinary=True).out
    assert contents(folder) == before

    result = tuning(folder)
    assert [result[key] for key in ["best", "compiler", "flags", "file_flags", "env"]] == \
        ["tuned", "gcc", "-ffast-math", {"guard.c": ""}, {}]
    assert result["change"]["verdict"] == "faster" and abs(result["change"]["pct"] + 50) < 1
    assert {"wrong_answer", "kept"} <= outcomes(result, "-ffast-math")
    assert result["runs"] == len(logged_runs(folder)) <= 45
    assert "  Add flags   -ffast-math\n  But for     guard.c: no added flags\n" in printed
    assert "guard.c gives a wrong answer with -ffast-math." in printed
    # The gain rests on runs that came after all those of the race.
    names = [line.split()[0] for line in logged_runs(folder)]
    assert set(names[-8:]) == {"default", "tuned"} and "tuned" not in names[:-8]

    (folder / "elsewhere").mkdir()
    run(["crossprof", "sweep", "../out/best.yaml", "-o", "again"], folder / "elsewhere")
    again = compare(folder, "elsewhere/again").data
    assert [(each["name"], each["wrong_answer"], round(each["metric"]))
            for each in again["variants"]] == [("default", None, 100), ("tuned", None, 50)]
    assert again["tuning"] is None


@pytest.mark.extended
def test_without_a_check_no_result_is_put_at_risk(folder: Path) -> None:
    write_project(folder, {"__FAST_MATH__": 0.5}, sweep=SWEEP.replace("check:", "x-check:"))
    printed = " ".join(tune(folder).out.split())
    result = tuning(folder)
    assert (result["best"], result["change"], result["flags"]) == ("default", None, "")
    assert result["tried"] and not outcomes(result, "-ffast-math")
    assert all("-ffp-contract=off" in tried["flags"]
               for tried in result["tried"] if "native" in tried["flags"])
    assert "Nothing was faster than default." in printed
    assert "-ffast-math" in printed.split("The file has no `check`")[1]
    assert "  tuned:" not in (folder / "out/best.yaml").read_text()


@pytest.mark.extended
def test_candidates_that_fail_or_hang_are_survived(folder: Path) -> None:
    write_project(folder, {"__FAST_MATH__": 0.5}, sweep=SWEEP.replace("build: gcc -O2", """\
time-limit: 5s
build: |
  case $CROSSPROF_FLAGS in *-flto*) exit 1; esac
  gcc -O0""").replace("  ./app", """\
  case $CROSSPROF_FLAGS in *-O3*) exec sleep 600;; *native*) kill -SEGV $$; esac
  ./app"""))
    tune(folder)
    result = tuning(folder)
    assert result["flags"] == "-ffast-math"
    assert outcomes(result, "-O3") == outcomes(result, "-flto") == {"failed"}


@pytest.mark.extended
def test_a_profile_guided_build_is_trained_on_the_run(folder: Path) -> None:
    write_project(folder, {}, sweep=SWEEP + """repeats: 1
env: {CROSSPROF_FLAGS: -fprofile-use -Werror=missing-profile}
""")
    run(["crossprof", "sweep", "s.yaml", "-o", "out"], folder)
    assert logged_runs(folder) == ["default 0", "default 1"]
    assert list((folder / "out").rglob("*.gcda")) and not list(folder.glob("*.gcda"))


@pytest.mark.extended
def test_only_what_did_not_help_was_tried_in_vain(folder: Path) -> None:
    write_project(folder, {"ONE": 0.8, "TWO": 0.5, "RIVAL": 0.7, "OTHER": 2},
                  sweep=SWEEP + """matrix:
  CROSSPROF_COMPILER: [gcc]
  CROSSPROF_FLAGS: {plain: -O2, one: -O2 -DONE, both: -O2 -DONE -DTWO, rival: -O2 -DRIVAL,
                    other: -O2 -DOTHER}
""")
    printed = " ".join(tune(folder).out.split())
    assert tuning(folder)["start"] == "gcc_both"
    assert "with this: the variant gcc_rival. Tried in vain: the variant gcc_other" in printed
    assert "the variant gcc_one" not in printed


def write_variants(folder: Path, rest: str) -> None:
    """Variants without a build, whose metric is COST."""
    (folder / "log").mkdir()
    (folder / "s.yaml").write_text(COST + rest)


def test_the_best_variant_of_the_file_wins(folder: Path) -> None:
    write_variants(folder,
                   "variants: {a: {COST: 100}, b: {COST: 120}, c: {COST: 80, NOTE: it's <b>}}\n")
    printed = tune(folder).out
    result = tuning(folder)
    assert (result["start"], result["compiler"], result["build_env"]) == \
        ("c", None, {"COST": "80", "NOTE": "it's <b>"})
    assert {tried["name"]: tried["outcome"] for tried in result["tried"] if not tried["env"]} == \
        {"b": "dropped", "c": "kept"}
    assert "the variant b" in printed and "No flags were tried" in printed
    swapped = compare(folder, "out", "--baseline", "tuned").data
    assert swapped["tuning"]["change"] == result["change"]
    assert compare(folder, "out", "out/try_b").data["tuning"] is None
    assert "NOTE=" in run(["crossprof", "sweep", "out/best.yaml", "--dry-run"], folder).out


def test_a_gain_that_fresh_runs_do_not_show_is_not_claimed(folder: Path) -> None:
    write_variants(folder, "variants: {a: {COST: 100}, b: {COST: 80}}\n")
    (folder / "s.yaml").write_text((folder / "s.yaml").read_text().replace(
        "run: |", 'run: |\n  if [ $SWEEP_VARIANT = tuned ]; then COST=100; fi'))
    printed = tune(folder).out
    result = tuning(folder)
    assert (result["best"], result["change"], result["start"]) == ("a", None, "a")
    assert "Nothing was shown to be faster than a." in printed
    assert "  tuned:" not in (folder / "out/best.yaml").read_text()


@pytest.mark.extended
def test_more_threads_are_no_gain_and_each_problem_is_checked(folder: Path) -> None:
    write_variants(folder, """check: echo $SIZE $([ $SIZE$COST != large50 ] || echo wrong)
check-per: SIZE
variants: {a: {COST: 100}, b: {COST: 50}, c: {COST: 80}}
run-matrix: {SIZE: [small, large], OMP_NUM_THREADS: [1, 2]}
""")
    tune(folder)
    result = tuning(folder)
    assert result["start"] == "c_small_1" and abs(result["change"]["pct"] + 20) < 1
    assert {tried["name"]: tried["outcome"] for tried in result["tried"] if not tried["env"]} == \
        {"b_small_1": "wrong_answer", "c_small_1": "kept"}
    assert {"try_c_large_1 1", "try_c_large_2 1", "try_c_small_2 1"} <= set(logged_runs(folder))


@pytest.mark.parametrize("signo", [
    signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.extended)])
def test_a_killed_search_resumes_without_repeating_a_run(folder: Path, signo: int) -> None:
    write_variants(folder, "variants: {a: {COST: 100}, b: {COST: 80}, c: {COST: 90}}\n")
    (folder / "s.yaml").write_text((folder / "s.yaml").read_text().replace(
        "run: |", "run: |\n  if [ $COST = 90 ] && mkdir log/waiting; then exec sleep 600; fi"))
    search = start(TUNE, folder)
    until((folder / "log/waiting").exists)
    os.kill(search.pid, signo)
    assert wait(search).status == 128 + signo
    tune(folder)
    runs = logged_runs(folder)
    assert len(runs) == len(set(runs)) == tuning(folder)["runs"] and tuning(folder)["start"] == "b"
    tune(folder)
    assert logged_runs(folder) == runs and tuning(folder)["start"] == "b"


@pytest.mark.extended
def test_a_step_that_would_pass_the_budget_is_ended(folder: Path) -> None:
    write_variants(folder, "variants: {a: {COST: 100}, b: {COST: 80, build: sleep 600}}\n")
    tune(folder, "--budget", "4s", status=None)
    began = time.monotonic()
    printed = tune(folder, "--budget", "4s").out
    assert time.monotonic() - began < 60
    assert "The budget ended the search early." in printed and tuning(folder)["best"] == "a"


@pytest.mark.parametrize("text, options, status, words", [
    ("run: 'true'\n", ["--budget", "1:30"], 2, "--budget must be a time"),
    ("run: sleep 600\n", ["--budget", "1s"], 1, "the budget ended before the baseline"),
    ("build: echo broken; false\nrun: 'true'\n", [], 1, "default, is of no use: its build failed"),
    ("run: 'false'\n", [], 1, "the baseline, default, is of no use: a run failed"),
    (BUSY_RUN + "check: date +%N\nvariants: {a: {}, b: {}}\n", [], 1, "the same in every run")])
def test_what_cannot_be_tuned_is_explained(folder: Path, text: str, options: list[str], status: int,
                                           words: str) -> None:
    (folder / "s.yaml").write_text(text)
    assert words in tune(folder, *options, status=status).err


@pytest.mark.extended
def test_a_remedy_that_needs_no_flag_is_found_and_told(folder: Path) -> None:
    (folder / "temporary.c").write_text(TEMPORARY_BLOCKS)
    run(["gcc", "-O2", "-g", "temporary.c", "-o", "app"], folder)
    # The metric is the number of page faults, which a busy machine does not change.
    (folder / "s.yaml").write_text("""run: ./app; cut -d' ' -f11 /proc/$$/stat
metric: cat "$RUN_STDOUT"
metric-is-better: lower
""")
    tune(folder)
    result = tuning(folder)
    assert result["env"] and result["change"]["pct"] < -80
    assert any("MALLOC_MMAP_MAX_" in tried["env"] for tried in result["tried"])


@pytest.mark.extended
def test_candidates_that_differ_only_in_variables_do_not_share_files_in_turns(folder: Path) -> None:
    (folder / "temporary.c").write_text(TEMPORARY_BLOCKS)
    (folder / "s.yaml").write_text("""build: gcc -O2 -g temporary.c -o app
run: echo began >progress; ./app; echo ended >>progress
turns: true
""")
    tune(folder)
    tried = [each for each in tuning(folder)["tried"] if "MALLOC_MMAP_MAX_" in each["env"]]
    assert tried and {each["outcome"] for each in tried} <= {"kept", "dropped", "same_code"}
