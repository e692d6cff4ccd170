"""What a sweep takes for a failed run, a run's time, an answer, a metric and a problem."""

import shutil
from pathlib import Path

import pytest

from harness import compare, mpirun, run
from sweeps import OUT, WORK, runs_of, saved, sweep, take, variants_of

TWO = "run-matrix: {V: [a, b]}\nrepeats: 2\n"
NO_PLACE = "b has failed in a run"


def test_a_failure_behind_a_pipe_fails_the_run(project: Path) -> None:
    text = f"run: |\n  {{ ./spin 0.03; [ $V = a ]; }} | tee log\n  yes | head -1\n{TWO}"
    result = sweep(project, text, status=1, ordinary=True)
    assert "repeat 1 of b failed with status 1 in a pipeline" in result.err
    assert runs_of(project) == {"a": 2}


def test_a_failure_lasts_until_the_variant_changes_or_it_is_cleared(project: Path) -> None:
    text = f"run: {WORK}; [ $V$SWEEP_REPEAT != b2 ] || [ -e mended ]\n{TWO}"
    assert f"rm -r {OUT}/b/failed-*" in sweep(project, text, status=1).err
    (project / "mended").touch()
    assert NO_PLACE in sweep(project, None).err
    assert runs_of(project) == {"a": 2, "b": 2}
    shutil.move(project / OUT / "b/failed-2", project / "failure")
    assert NO_PLACE not in sweep(project, None).err
    shutil.move(project / "failure", project / OUT / "b/failed-2")
    assert NO_PLACE not in sweep(project, text.replace("0.03", "0.02")).err
    assert not list(project.glob(f"{OUT}/b/failed-*"))


@pytest.mark.parametrize("ending, is_failure", [("exit 1", True), ("kill -TERM $$", False)])
def test_format_1_tells_a_failure_by_its_status(ending: str, is_failure: bool,
                                                project: Path) -> None:
    text = f"run: {WORK}; [ $V$SWEEP_REPEAT != b2 ] || [ -e mended ] || {ending}\n{TWO}"
    sweep(project, text, status=1)
    (project / OUT / "b/failed-2/repeat.json").unlink()
    (project / "mended").touch()
    assert (NO_PLACE in sweep(project, None).err) == is_failure


def wall_of(folder: Path, script: str) -> tuple[float, float]:
    """The wall time of a recorded script, and how much of it lies outside the timeline."""
    run(["crossprof", "record", "--force", "-o", "r", "--", "sh", "-c", script], folder)
    table = compare(folder, "r", "--view", "functions,timeline")
    steps = table.data["timeline"][0]["cells"][0]
    wall_s = table.variant["wall_s"]
    return wall_s, wall_s - steps["step_s"] * len(steps["time_s"])


def test_time_outside_sampled_programs_counts(project: Path) -> None:
    assert wall_of(project, "sleep 0.3; ./spin 0.05; sleep 0.3")[0] > 0.6


def test_a_wait_in_a_queue_does_not_count(project: Path) -> None:
    (project / "salloc").write_text('#!/bin/sh\nsleep 1\n"$@"\n')
    (project / "salloc").chmod(0o755)
    # The timeline holds the second wait, but neither the first nor the last sleep.
    wall_s, beyond_s = wall_of(project, "./salloc ./spin 0.05; ./salloc ./spin 0.05; sleep 0.3")
    assert wall_s > 0.35 and beyond_s < -0.2


def test_a_rank_that_sleeps_first_counts(project: Path) -> None:
    launch = " ".join(map(str, mpirun("openmpi", 1)))
    assert wall_of(project, f"{launch} sh -c 'sleep 0.6; ./spin 0.05'")[0] > 0.45


def test_each_problem_has_a_baseline_that_runs_beside_a_newcomer(project: Path) -> None:
    text = (f"run: {WORK}\nrun-matrix:\n  V: [a, b]\n  SIZE: {{small: 1, large: 2}}\n"
            "check: echo $SIZE\ncheck-per: [SIZE]\nrepeats: 1\n")
    sweep(project, text + "exclude: b_large\n")
    take(project / "runs")
    sweep(project, text)
    assert take(project / "runs") == ["b_large.1", "a_large.2"]
    assert saved(project, "b_large/variant.json")["problem"] == "SIZE=large"


@pytest.mark.parametrize("first, second, is_refused", [
    ("950 ms", "1.2 s", True), ("950", "1.2 s", True), ("9.5D+02 ms", "-1.2ms", False)])
@pytest.mark.parametrize("differs", ["$V = a", "$SWEEP_REPEAT = 1"])
def test_metrics_in_other_words_are_refused(first: str, second: str, is_refused: bool,
                                            differs: str, project: Path) -> None:
    result = sweep(project, f"run: {WORK}\n{TWO}metric-is-better: lower\nmetric: if [ {differs} ]; "
                            f"then echo {first}; else echo {second}; fi\n", status=int(is_refused))
    later = run(["crossprof", "compare", OUT], project, status=int(is_refused))
    for said in (result.err, later.err):
        assert (f"printed `{first}` for repeat 1 of a, but `{second}`" in said) == is_refused


@pytest.mark.parametrize("writes, check, fault", [
    ("[ $V = b ] || echo 1 >answer", "cat answer", "of b read answer, which this run did not"),
    ("[ $V = b ] || echo 1 >answer", "sh check.sh", "of b read answer, which this run did not"),
    ("true", "cat reference", "of a read reference, which this run did not"),
    ("true", "cmp $RUN_STDOUT $RUN_STDOUT", "of a printed nothing"),
    ("echo 1 >answer", "sh check.sh", None),
    ("cp -p reference answer", "sort answer >sorted; cat sorted reference", None),
    ("true", "cat reference $RUN_STDOUT | grep warning | wc -l", None)])
def test_check_reads_what_this_run_wrote(writes: str, check: str, fault: str | None,
                                         project: Path) -> None:
    (project / "reference").write_text("1\n")
    (project / "check.sh").write_text('cat answer reference "$RUN_STDOUT"\n')
    result = sweep(project, f"run: {WORK}; {writes}\ncheck: {check}\n{TWO}",
                   status=int(bool(fault)))
    assert not fault or fault in result.err
    assert bool(variants_of(project)["b"]["wrong_answer"]) == bool(fault)


@pytest.mark.parametrize("text, cause", [
    ("check:", "`check` is empty"), ("metric: ' '", "`metric` is empty"),
    ("run-matrix: {V: [a, report.html]}", "cannot be called report.html"),
    ("variants: {Sweep.JSON: {V: 1}, b: {V: 2}}", "cannot be called Sweep.JSON")])
def test_a_file_is_refused_at_once(text: str, cause: str, project: Path) -> None:
    assert cause in sweep(project, f"run: {WORK}\n{text}\n", status=2).err
    assert not (project / OUT).exists()


def test_a_failed_run_in_a_plain_folder_costs_the_place(project: Path) -> None:
    for name, status in [("a/1", 0), ("a/2", 0), ("a/3", 130), ("b/1", 0), ("b/2", 1), ("b/3", 0)]:
        (project / name).parent.mkdir(exist_ok=True)
        run(["crossprof", "record", "-o", name, "--", "sh", "-c", f"./spin 0.03; exit {status}"],
            project, status=status)
    variants = compare(project, "a", "b").data["variants"]
    assert [variant["failed_runs"] for variant in variants] == [[], [2]]
    assert variants[1]["place"] is None
