"""A sweep's rounds and conclusions. Metrics stand in for times, so that load plays no part."""

import re
import shutil
from pathlib import Path

import pytest

from harness import GOLDEN, build, compare, run
from sweeps import (OUT, STEADY, WORK, ran, runs_of, saved, sweep, take, timed, variants_of,
                    verdicts)


@pytest.mark.extended
def test_order_varies_and_is_the_same_each_time(project: Path) -> None:
    orders = []
    for folder in ["one", "two"]:
        sweep(project, f"run: {WORK}\nrun-matrix: {{V: [a, b, c, d]}}\nrepeats: 5", "-o", folder)
        orders.append("".join(line[0] for line in take(project / "runs")))
    rounds = re.findall("....", orders[0])
    assert orders[0] == orders[1] and all(sorted(each) == list("abcd") for each in rounds)
    assert len(rounds) == 5 and len(set(rounds)) >= 4


@pytest.mark.extended
def test_rounds_are_added_for_the_undecided_alone(project: Path) -> None:
    text = timed(base=STEADY, fast="5.01 4.99", same="10.00 10.02", late="8.1 9.4 8.7",
                 open="8.5 11.5") + "max-repeats: 13\n"
    out = sweep(project, text).out
    assert ran(project) == {"base": 13, "fast": 5, "same": 5, "late": 8, "open": 13}
    assert verdicts(project) == {"fast": "faster", "same": "inconclusive", "late": "faster",
                                 "open": "inconclusive"}
    for name, variant in list(variants_of(project).items())[1:]:
        change = variant["metric_change"]
        assert change["paired"] and change["same"] == (name == "same")
        assert (change["joint_high_pct"] < 0) == (change["verdict"] == "faster")
        assert f"[{change['joint_low_pct']:+.1f}, {change['joint_high_pct']:+.1f}]" in out
    assert "Use fast: it is clearly ahead of late." in out
    assert "is the same as" not in out and "undecided" not in out
    out = " ".join(run(["crossprof", "compare", OUT, "--all"], project).out.split())
    assert "same is the same as base within 2%." in out
    assert re.search(r"open is undecided: at most \d+% faster and at most \d+% slower than base. "
                     r"(About|Over) \d+ more rounds", out)

    sweep(project, None)
    assert not ran(project)
    sweep(project, text.replace("13", "15"))
    assert ran(project) == {"base": 2, "open": 2}
    shares = {saved(project, f"open/{number}/repeat.json")["error_share"]
              for number in range(1, 16)}
    assert len(shares) == 4 and sum(shares) < 1
    sweep(project, text.replace("13", "20") + "precision: 40%")
    assert not ran(project)


@pytest.mark.extended
def test_a_sweep_that_is_stopped_takes_no_extra_look(project: Path) -> None:
    text = timed(base=STEADY, open="8.5 11.5").replace(
        "  echo $TIMES", "  [ $SWEEP_REPEAT -lt 7 ] || [ -e mended ]\n  echo $TIMES")
    sweep(project, text + "max-repeats: 13", status=1)
    (project / "mended").touch()
    for failure in project.glob(f"{OUT}/*/failed-*/repeat.json"):
        shutil.rmtree(failure.parent)
    sweep(project, None)
    assert [saved(project, f"open/{number}/repeat.json")["look"] for number in range(1, 14)] == \
        5 * [5] + 3 * [8] + 5 * [13]


def test_the_baseline_runs_again_beside_a_variant_that_joins(project: Path) -> None:
    sweep(project, timed(base=STEADY, old="9.01 8.99"))
    (project / "speed").write_text("0.5")
    take(project / "runs")
    text = timed(base=STEADY, old="9.01 8.99", new="10.02 9.97")
    assert "and 10 runs to do" in sweep(project, text, "--dry-run").out
    sweep(project, text)
    assert ran(project) == {"base": 5, "new": 5}
    assert verdicts(project) == {"old": "faster", "new": "inconclusive"}
    variants = variants_of(project)
    assert variants["old"]["place"] == 1
    # Each mean stands for all ten rounds.
    assert [each["metric"] for each in variants.values()] == pytest.approx([7.5, 6.75, 7.5], 0.01)

    table = compare(project, OUT, "--baseline", "old")
    assert table.data["variants"][2]["metric_change"]["verdict"] == "untested"
    assert "new ran in no round with old" in table.warnings


def test_a_variant_that_cannot_run_costs_the_others_nothing(project: Path) -> None:
    text = f"run: {WORK}; exit $STATUS\nrepeats: 3\nvariants:\n"
    good, bad = "  a: {STATUS: 0}\n  b: {STATUS: 0}\n", "  crashes: {STATUS: 3}\n"
    sweep(project, text + good)
    take(project / "runs")
    for variants in [bad + good, good + bad]:
        sweep(project, text + variants, status=1)
        assert ran(project) == {"crashes": 2}

    reason = "repeat 2 of crashes failed with status 3"
    assert compare(project, OUT).data["failed_variants"] == [{"name": "crashes", "reason": reason}]
    assert reason in (project / OUT / "report.html").read_text()
    for form in ["text", "markdown"]:
        gate = run(["crossprof", "compare", OUT, "--format", form, "--fail-if-slower", 900],
                   project, status=3)
        assert reason in " ".join(gate.out.split()) and reason in gate.err


def test_a_disturbed_run_is_named_and_counts(project: Path) -> None:
    out = sweep(project, timed(base=STEADY, fast="8.01 7.99 19.0 8.02 7.98 8.0") + "repeats: 6").out
    fast = variants_of(project)["fast"]
    assert 3 in fast["disturbed_runs"] and not fast["erratic"]
    assert fast["metric_change"]["pct"] == pytest.approx(-1.67, abs=0.05)
    assert verdicts(project) == {"fast": "inconclusive"}
    assert re.search(r"Disturbed: .*3[, \d]* of fast", out)
    assert "Nothing is clearly faster than base." in out
    out = run(["crossprof", "compare", OUT, "--all"], project).out
    assert re.search(r"Disturbed \(\*\): .*3[, \d]* of fast", " ".join(out.split()))
    assert re.search(r"fast +(\S+ +){2}\S+\* ", out)


@pytest.mark.parametrize("product, is_shared", [("app", True), ("$BUILD_DIR/app", False),
                                                ("app$FLAGS", False)])
def test_builds_that_overwrite_each_other(product: str, is_shared: bool, project: Path) -> None:
    for flags in ["-O1", "-O3"]:
        shutil.copy(build("spin.c", flags), project / f"built{flags}")
    err = sweep(project, f"build: cp built$FLAGS {product}\nrun: PATH=. {product} 0.03\n"
                "matrix: {FLAGS: [-O1, -O3]}\nrepeats: 2").err
    other = variants_of(project)["O3"]
    assert ("BUILD_DIR" in err, other["place"] is None, other["change"]["verdict"] == "untested") \
        == 3 * (is_shared,)


def test_one_build_may_serve_variants_that_differ_at_run_time(project: Path) -> None:
    assert "BUILD_DIR" not in sweep(project, "build: cp spin app\nrun: ./app $T\nrepeats: 1\n"
                                    "matrix: {T: [0.03, 0.04], OMP_NUM_THREADS: [1, 2]}").err


def test_a_missing_metric_costs_no_place(project: Path) -> None:
    text = timed(poor=STEADY, good="5.01 4.99").replace(
        "metric: ", 'metric: test $SWEEP_VARIANT$SWEEP_REPEAT != good2 && ')
    assert "only 4 of its 5 runs gave a metric" in sweep(project, text, status=1).err
    assert variants_of(project)["good"]["place"] == 1 and verdicts(project) == {"good": "faster"}


def test_a_wrong_answer_never_wins_even_if_its_record_is_lost(project: Path) -> None:
    text = timed(base=STEADY, cheat="1.01 0.99") + "check: echo sum 1234567${#TIMES}\n"
    sweep(project, text)
    for _ in range(2):
        cheat = variants_of(project)["cheat"]
        assert cheat["wrong_answer"] and cheat["place"] is None
        assert set(verdicts(project).values()) <= {"untested"} == {cheat["change"]["verdict"]}
        assert not [each for each in compare(project, OUT).data["findings"] if "cheat" in str(each)]
        for form, flag in [("text", "cheat (WRONG)"), ("markdown", "cheat (WRONG)"),
                           ("csv", "wrong_answer")]:
            assert flag in run(["crossprof", "compare", OUT, "--format", form], project).out
        (project / OUT / "cheat/variant.json").unlink(missing_ok=True)


@pytest.mark.parametrize("kept_bytes", [0, 5000])
def test_a_damaged_profile_is_redone(kept_bytes: int, project: Path) -> None:
    sweep(project, f"run: {WORK}\nrun-matrix: {{V: [a, b]}}\nrepeats: 3")
    with (project / OUT / "a/2/profile.db").open("r+b") as file:
        file.truncate(kept_bytes)
    take(project / "runs")
    sweep(project, None)
    assert take(project / "runs") == ["a.2"] and variants_of(project)["b"]["rounds"] == 3


def test_scaling_sets_each_problem_against_its_own_kind(project: Path) -> None:
    shutil.copy(build("phases.c", "-fopenmp"), project)
    sweep(project, "run: ./phases\nenv: {OMP_WAIT_POLICY: passive}\nrepeats: 1\n"
          "run-matrix: {WORK_SCALE: {small: 0.03, large: 0.06}, OMP_NUM_THREADS: [1, 2]}")
    cells = compare(project, OUT, "--view", "scaling").data["scaling"][0]["cells"]
    assert [cell["against"] for cell in cells] == ["small_1", "small_1", "large_1", "large_1"]


def test_a_sweep_of_format_1_resumes(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/sweep", folder / OUT)
    text = (GOLDEN / "v1/sweep.yaml").read_text()
    assert "0 builds and 0 runs to do" in sweep(folder, text).err
    extended = sweep(folder, text.replace("repeats: 2", "repeats: 3"))
    assert "0 builds and 2 runs to do" in extended.err
    assert runs_of(folder) == {"short": 3, "long": 3}
    assert variants_of(folder)["long"]["rounds"] == 3
