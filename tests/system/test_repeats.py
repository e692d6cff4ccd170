"""Folders of repeats: means, verdicts, the gate, and scaling."""

import csv
import io
import json
import re
import shutil
import sqlite3
import statistics
from pathlib import Path

import pytest

from harness import GOLDEN, build, compare, new_folder, record, run, two_cpus

TIMES = {"base": [0.06, 0.06], "slow": [0.06, 0.12], "new": [0.06, 0.06, 0.05]}


@pytest.fixture(scope="module")
def recorded() -> Path:
    folder = new_folder()
    for repeat in range(5):
        for name, times in TIMES.items():
            record(folder, [build("planted.c"), *times], "--rate", 2000, name=f"{name}/{repeat}")
    return folder


@pytest.fixture
def repeats(recorded: Path, folder: Path) -> Path:
    """A copy, with wall times that the machine's load has no part in."""
    shutil.copytree(recorded, folder, dirs_exist_ok=True)
    for name, times in TIMES.items():
        for repeat in range(5):
            edit(folder / name / str(repeat), f"wall_ns = {sum(times) * 1e9 + repeat * 1e6:.0f}")
    return folder


def edit(run_folder: Path, change: str) -> None:
    with sqlite3.connect(run_folder / "profile.db") as database:
        database.execute(f"UPDATE run SET {change}")


def test_a_planted_slowdown_is_named_and_trips_the_gate(repeats: Path) -> None:
    table = compare(repeats, "base", "slow")
    assert [variant["runs"] for variant in table.data["variants"]] == [5, 5]
    change = table.row("suspect")["cells"][1]["change"]
    assert change["verdict"] == "slower" and change["pct"] == pytest.approx(100, abs=25)
    assert change["low_pct"] < change["pct"] < change["high_pct"]
    assert abs(table.row("steady")["cells"][1]["change"]["pct"]) < 15

    result = run(["crossprof", "compare", "slow", "base", "--baseline", "base", "--top", 1,
                  "--fail-if-slower", 40], repeats, status=3)
    assert re.match(r"1. base +0.12 s +baseline.*\n2. slow +0.18 s +\+49.2% \[.*\] slower",
                    result.out)
    assert re.search(r"slow takes 0.06 s more than base: \+0.0\d s in suspect", result.out)
    assert "than base in suspect" in result.err and "in wall time" in result.err
    run(["crossprof", "compare", "base", "slow", "--fail-if-slower", 150], repeats)
    run(["crossprof", "compare", "slow", "base", "--fail-if-slower", 20], repeats)
    line, = (line for line in csv.DictReader(io.StringIO(run(
        ["crossprof", "compare", "base", "slow", "--format", "csv"], repeats).out))
        if (line["name"], line["variant"]) == ("suspect", "slow"))
    assert (float(line["low_pct"]), line["verdict"]) == (change["low_pct"], "slower")


def test_runs_that_do_not_interleave_keep_their_verdict_with_a_warning(repeats: Path) -> None:
    for paired in [True, False]:
        table = compare(repeats, "base", "slow")
        change = table.data["variants"][1]["change"]
        assert (change["verdict"], change["paired"]) == ("slower", paired)
        assert ("not interleaved" in table.warnings) != paired
        for repeat in range(5):
            edit(repeats / "slow" / str(repeat), "date_ns = date_ns + 3600e9")


def test_an_imported_table_without_time_is_not_ranked(repeats: Path) -> None:
    (repeats / "table.md").write_text(
        "| Name | Module | Coverage (%) |\n| | | old |\n| steady | binary | 100 |\n")
    assert not any(each["place"] for each in compare(repeats, "base", "table.md").data["variants"])
    assert re.search(r"^old +NA +no times",
                     run(["crossprof", "compare", "base", "table.md"], repeats).out, re.M)


def test_a_new_hot_function_trips_the_gate(repeats: Path) -> None:
    change = compare(repeats, "base", "new").row("added")["cells"][1]["change"]
    assert (change["pct"], change["low_pct"], change["verdict"]) == (None, None, "slower")
    assert "in added, which base lacks" in run(
        ["crossprof", "compare", "base", "new", "--fail-if-slower", 500], repeats, status=3).err


@pytest.mark.parametrize("words", ["base/0 slow", "base slow/0", "base"])
def test_the_gate_never_passes_without_repeats(words: str, repeats: Path) -> None:
    result = run(["crossprof", "compare", *words.split(), "--fail-if-slower", 5], repeats, status=2)
    assert "--fail-if-slower needs" in result.err and not result.out


def test_single_runs_are_untested_and_say_how_to_get_a_verdict(repeats: Path) -> None:
    out = run(["crossprof", "compare", "base/0", "slow"], repeats).out
    assert "untested" in out and "For a verdict" in out and "slower" not in out


def test_means_count_an_absent_function_as_zero_and_leave_flawed_runs_out(repeats: Path) -> None:
    for name in ["base/0", "new/1", "new/2", "new/3"]:
        shutil.copytree(repeats / name, repeats / "mixed" / name[-1])
    for name in "01":  # They stand for repeats of one command that took different paths.
        edit(repeats / "mixed" / name, "command = 'planted'")
    edit(repeats / "mixed/2", "complete = 0")
    edit(repeats / "mixed/3", "status = 9")
    (repeats / "mixed/logs").mkdir()
    mean, singles = compare(repeats, "mixed"), compare(repeats, "mixed/0", "mixed/1")
    assert mean.variant["runs"] == 2
    assert re.search("mixed/2 is left out.*incomplete.*\n.*mixed/3.*status 9", mean.warnings)
    assert mean.variant["wall_s"] == pytest.approx(
        statistics.mean(variant["wall_s"] for variant in singles.data["variants"]))
    for name in ["added", "steady"]:
        for key in ["time_s", "coverage_pct", "max_time_s", "cpu_s"]:
            assert mean.row(name)["cells"][0][key] == pytest.approx(
                sum(cell[key] for cell in singles.row(name)["cells"] if cell) / 2)

    shutil.rmtree(repeats / "mixed/0")
    shutil.rmtree(repeats / "mixed/1")
    assert "no complete run" in run(["crossprof", "report", "mixed"], repeats, status=1).err


def test_different_builds_in_one_folder_and_different_engines_get_warnings(repeats: Path) -> None:
    record(repeats, [build("spin.c"), 0.05], name="base/other")
    command = compare(repeats, "base/0").variant["command"]
    edit(repeats / "base/other", f"command = '{command}'")
    table = compare(repeats, "base")
    assert "are of different builds" in table.warnings
    assert [variant["runs"] for variant in table.data["variants"]] == [5, 1]
    edit(repeats / "slow/0", "engine = 'other'")
    assert "the other engine" in compare(repeats, "new", "slow").warnings


def test_a_metric_ranks_and_a_wrong_answer_cannot_win(repeats: Path) -> None:
    for name, level, wrong in [("base", 10, None), ("slow", 20, None), ("new", 30, "1 is not 2")]:
        (repeats / name / "variant.json").write_text(json.dumps({
            "metric_is_better": "higher", "wrong_answer": wrong,
            "metrics": {str(repeat): level + repeat / 10 for repeat in range(5)}}))
    (repeats / "sweep.json").write_text(json.dumps({"variants": list(TIMES)}))
    table = compare(repeats, ".")
    assert [(variant["name"], variant["place"]) for variant in table.data["variants"]] == \
        [("base", 2), ("slow", 1), ("new", None)]
    slow = table.data["variants"][1]
    assert (slow["metric_change"]["verdict"], slow["change"]["verdict"]) == ("faster", "slower")
    assert "1 is not 2" in table.warnings
    assert re.search("\n +new .*WRONG ANSWER", run(["crossprof", "compare", "."], repeats).out)


def test_scaling_tells_serial_code_from_parallel(folder: Path) -> None:
    two_cpus()
    for threads in [1, 2]:
        record(folder, [build("phases.c", "-fopenmp")], name=f"t{threads}",
               env={"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive", "WORK_SCALE": 0.25})
    data = compare(folder, "t1", "t2", "--view", "scaling").data
    cells = {row["name"]: row["cells"][1] for row in data["scaling"]}
    walls = [variant["wall_s"] for variant in data["variants"]]
    assert cells["(whole run)"]["speedup"] == pytest.approx(walls[0] / walls[1])
    assert cells["(whole run)"]["efficiency"] == pytest.approx(walls[0] / walls[1] / 2)
    assert cells["serial"]["speedup"] == pytest.approx(1, abs=0.15)
    assert cells["kernel"]["efficiency"] == pytest.approx(1, abs=0.1)
    for form in ["text", "markdown", "csv"]:
        assert "(whole run)" in run(["crossprof", "compare", "t1", "t2", "--view", "scaling",
                                     "--format", form], folder).out
    assert "same number of workers" in run(["crossprof", "compare", "t1", "t1", "--view",
                                            "scaling"], folder).out


def test_unsampled_time_of_one_repeat_is_judged_by_the_mean(folder: Path) -> None:
    for repeat in "12":
        (folder / "both" / repeat).mkdir(parents=True)
        shutil.copyfile(GOLDEN / "v2/sum.db", folder / "both" / repeat / "profile.db")
    with sqlite3.connect(folder / "both/2/profile.db") as database:
        database.execute("INSERT INTO warning (kind, text, cause) VALUES ('unsampled', ?1, ?1)",
                         ["much is lost."])
    assert "much is lost" in compare(folder, "both/2").warnings
    assert "much is lost" not in compare(folder, "both").warnings
