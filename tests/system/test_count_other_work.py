"""A counting run that did other work than the recorded one gives no rates, and one that is not
exact says so in every format."""

import csv
import io
import re
import sqlite3
from pathlib import Path

import pytest

from counting import VIEWS, count, counted, known
from harness import Json, build, compare, record, run
from known_work import work_of

FLOPS = 100 * 2000000


def job(name: str) -> list:
    return [build("counted/second_run.c", "-O1"), name]


def cell_of(folder: Path, name: str) -> Json:
    return compare(folder, "run").row(name)["cells"][0]


@pytest.mark.parametrize("name, env, words", [("restart", {}, "it read state.txt"),
                                              ("variable", {"SHORT": 1}, "of CPU time")])
def test_a_second_run_that_does_less_gives_no_rate(name: str, env: dict, words: str,
                                                   folder: Path) -> None:
    record(folder, job(name))
    assert words in count(folder, job(name), env=env).err
    table = compare(folder, "run", *VIEWS)
    work = work_of(table, "step")
    assert (work["bound"], work["gflops"], work["gb_per_s"]) == ("other_run", None, None)
    assert cell_of(folder, "step")["gflops"] is None and "other work" in table.warnings


@pytest.mark.parametrize("name", ["log", "scratch"])
def test_a_job_that_only_writes_its_files_again_keeps_its_rate(name: str, folder: Path) -> None:
    """The command names the file, as it would an output, and so has crossprof look into it."""
    work = work_of(counted(folder, [*job(name), "./state.txt"]), "step")
    assert (work["flops"], work["bound"]) == (FLOPS, "exact") and work["gflops"]


def test_a_fork_that_starts_another_program_is_no_change_of_threads(folder: Path) -> None:
    record(folder, job("forks"))
    assert "thread" not in count(folder, job("forks")).err


def test_a_job_that_runs_for_a_fixed_time_is_not_called_exact(folder: Path) -> None:
    record(folder, job("deadline"))
    count(folder, job("deadline"))
    work = work_of(compare(folder, "run", *VIEWS), "many_calls")
    assert work["bound"] in ("other_run", "lower"), work


def test_a_job_that_only_times_itself_is_exact(folder: Path) -> None:
    record(folder, job("timed"))
    # On a busy machine, chance could make the wall times agree. So the waits are taken out.
    with sqlite3.connect(folder / "run/profile.db") as database:
        database.execute("UPDATE process SET end_ns = start_ns + "
                         "(SELECT sum(self_ns) FROM frame)")
    count(folder, job("timed"))
    work = work_of(compare(folder, "run", *VIEWS), "many_calls")
    assert (work["calls"], work["bound"]) == (1000, "exact")


def test_good_counts_are_not_replaced_by_those_of_other_work(folder: Path) -> None:
    counted(folder, job("variable"))
    assert "is left as it was" in count(folder, job("variable"), env={"SHORT": 1}, status=1).err
    cell = cell_of(folder, "step")
    assert cell["gflops"] * cell["time_s"] * 1e9 == pytest.approx(FLOPS)


def test_a_rate_that_is_not_exact_is_marked_in_every_format(folder: Path) -> None:
    counted(folder, [known("-O1"), 300])
    for masked, may_lack, bound, mark in [(0, 0, "exact", ""), (1, 0, "upper", "<"),
                                          (0, 1, "lower", ">"), (1, 1, "approximate", "~")]:
        with sqlite3.connect(folder / "run/profile.db") as database:
            database.execute("UPDATE work SET is_masked = ?, may_lack_flops = ?",
                             [masked, may_lack])
        cell = cell_of(folder, "dot")
        assert cell["gflops_bound"] == bound
        shown = {name: run(["crossprof", "report", "run", "--format", name], folder).out
                 for name in ["text", "markdown", "csv", "oneview"]}
        rate = f"{cell['gflops']:.2f}"
        for name in ["text", "markdown"]:
            line, = re.findall(r"^\W*dot .*", shown[name], re.M)
            assert re.search(rf"[ |]\\?{mark.replace('<', '(<|&lt;)')}{rate}\b", line), line
        row, = (row for row in csv.DictReader(io.StringIO(shown["csv"])) if row["name"] == "dot")
        assert row["gflops_bound"] == bound
        line, = re.findall(r"^\W*dot\b.*", shown["oneview"], re.M)
        assert ("NA" in line) == (bound != "exact"), line
