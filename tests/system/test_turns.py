"""Sweeps whose runs take turns."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Iterator

import pytest

from harness import build, compare, extended, mpi_build, mpirun, run, start, until, wait
from sweeps import OUT, SWEEP, expect_turns, runs_of, saved, spells, sweep, take, variants_of

TWO = "run-matrix: {V: [a, b]}\nturns: true\n"
ONCE = TWO + "repeats: 1\n"


@pytest.fixture
def taker(folder: Path) -> Path:
    shutil.copy(build("taker.c"), folder)
    return folder


def test_times_are_a_runs_own(taker: Path) -> None:
    sweep(taker, f"run: ./taker 0.5\n{ONCE}", ordinary=True)
    expect_turns(taker)
    for name in "ab":
        worked = spells(taker, name)
        others_s = sum(end - begin for begin, end in spells(taker, "ab".replace(name, "")))
        table = compare(taker, f"{OUT}/{name}/1", "--view", "functions,timeline")
        wall_s = table.variant["wall_s"]
        assert 0.95 * table.cpu_s() < wall_s < worked[-1][1] - worked[0][0] - 0.3 * others_s
        steps = table.data["timeline"][0]["cells"][0]
        assert steps["step_s"] * len(steps["time_s"]) == pytest.approx(wall_s, rel=0.1)
        assert saved(taker, f"{name}/1/repeat.json")["turns"]["count"] >= 3


@pytest.mark.parametrize("script", [
    "setsid ./taker 0.4",
    "(setsid sh -c 'env -i ./taker 0.4; touch $RUN_DIR/end' &); ./taker 0.4\n"
    "  until [ -e $RUN_DIR/end ]; do sleep 0.01; done",
    "for i in $(seq 40); do ./taker 0.01; done"], ids=["session", "daemon", "short"])
def test_every_process_is_stopped(script: str, taker: Path) -> None:
    sweep(taker, f"run: |\n  {script}\n{ONCE}", ordinary=True)
    expect_turns(taker)


@pytest.mark.parametrize("mpi", ["openmpi", extended("mpich")])
def test_ranks_take_turns(mpi: str, taker: Path) -> None:
    launcher = " ".join(map(str, mpirun(mpi)))
    text = f"run: {launcher} {mpi_build('taker.c', mpi, '-DWITH_MPI')} 0.4\n{ONCE}"
    sweep(taker, text, ordinary=True)
    expect_turns(taker)
    assert (taker / OUT / "a/1/stderr.log").read_text() == ""
    assert variants_of(taker)["a"]["ranks"] == 2


def test_a_sleep_counts_in_full(taker: Path) -> None:
    sweep(taker, f"run: ./taker 0.3 0.3\n{ONCE}")
    for name in "ab":
        assert saved(taker, f"{name}/1/repeat.json")["turns"]["blocked_s"] == 0
        table = compare(taker, f"{OUT}/{name}/1")
        assert table.variant["wall_s"] >= 0.6


def test_a_stop_is_no_part_of_a_wait(folder: Path) -> None:
    program = build("taker.c", "-DIN_THREAD", "-pthread")
    sweep(folder, f"run: {program} 0.4\nrecord: --waits\n{ONCE}")
    table = compare(folder, f"{OUT}/a/1", "--view", "waits")
    main = next(row for row in table.data["waits"] if row["name"] == "main")
    # The main thread is one of two, and waits for the whole run.
    assert 0.2 < main["cells"][0]["blocked_s"] / table.variant["wall_s"] < 0.52


def test_no_verdict_where_lost_sleep_could_decide(taker: Path) -> None:
    sweep(taker, "run: ./taker 0.$V\nrun-matrix: {V: ['05', '15']}\nturns: true\nrepeats: 3\n")
    assert "stopped while" not in run(["crossprof", "compare", OUT], taker).out
    for file in taker.glob(f"{OUT}/05/*/repeat.json"):
        file.write_text(file.read_text().replace('"blocked_s": 0.0', '"blocked_s": 60'))
    table = compare(taker, OUT)
    assert table.data["variants"][1]["change"]["verdict"] == "untested"
    assert "were stopped while they slept" in table.warnings


@pytest.mark.extended
def test_a_long_sleep_beside_a_busy_process_is_measured(taker: Path) -> None:
    sweep(taker, f"run: ./taker 3.5 & ./taker 0.2 4; wait\n{ONCE}")
    assert sum(saved(taker, f"{name}/1/repeat.json")["turns"]["blocked_s"] for name in "ab") > 0


def test_rounds_with_and_without_turns_are_not_mixed(project: Path) -> None:
    text = 'run: echo $V >>runs$V; ./spin 0.03\nrun-matrix: {V: [a, b]}\nrepeats: 2\n'
    sweep(project, text)
    shutil.copytree(project / OUT / "a", project / "alone")
    take(project / "runsa")
    assert "Moved 4 outdated repeats" in sweep(project, text + "turns: 20ms\n").err
    sweep(project, text + "turns: true\n")
    assert take(project / "runsa") == ["a", "a"]
    table = compare(project, "alone", f"{OUT}/b")
    assert table.data["variants"][1]["change"]["verdict"] == "untested"
    assert "runs that took turns are set against" in table.warnings


@pytest.mark.parametrize("lines, message", [
    ("turns: 50", "`turns` must be true, false or a time"),
    ("turns: 1ms", "`turns` must be true, false or a time"),
    ("turns: [true]", "`turns` must be true, false or a time"),
    ("turns: true\nmetric: cat t\nmetric-is-better: lower", "own clock runs on")])
def test_a_bad_key_is_refused(lines: str, message: str, folder: Path) -> None:
    assert message in sweep(folder, f"run: 'true'\n{lines}\n", status=2).err


@pytest.mark.parametrize("script", ["./taker 0.2 >out", "./taker 0.1; echo 1 >results/out",
                                    "./taker 0.1; echo 1 >$V; mv $V out"])
def test_two_runs_may_not_write_one_file(script: str, taker: Path) -> None:
    (taker / "results").mkdir()
    result = sweep(taker, f"run: {script}\n{ONCE}", status=1)
    assert "both write" in result.err and "/out" in result.err and "RUN_DIR" in result.err
    assert not list(taker.glob(f"{OUT}/*/1"))


def test_other_writing_is_allowed(taker: Path) -> None:
    (taker / "input").touch()
    stranger = subprocess.Popen(["sh", "-c", "while sleep 0.02; do echo >>log; done"], cwd=taker)
    try:
        sweep(taker, "setup: date >stamp\n"
                     f"run: ./taker 0.3 3<>input >$V.out 2>/dev/null; date >$RUN_DIR/x\n{ONCE}")
    finally:
        stranger.kill()
        stranger.wait()


@pytest.mark.extended
def test_runs_that_do_not_fit_together_go_in_groups(taker: Path) -> None:
    (taker / "s.yaml").write_text("run: ./taker 0.2 0 100\nrun-matrix: {V: [a, b, c]}\n"
                                  "turns: true\nrepeats: 2\n")
    result = run(["bash", "-c", 'ulimit -m 200000; exec "$@"', "-", *SWEEP], taker, status=1)
    assert "a and b cannot take turns" in result.err
    run(["bash", "-c", 'ulimit -m 350000; exec "$@"', "-", *SWEEP], taker)
    assert runs_of(taker) == {"a": 4, "b": 2, "c": 2}
    assert all(variants_of(taker)[name]["change"]["paired"] for name in "bc")


def test_a_failure_and_a_time_limit_spare_the_others(taker: Path) -> None:
    text = ("variants:\n  a: {run: ./taker 0.2}\n  b: {run: ./taker 0.1; false}\n"
            "  c: {run: ./taker 99}\nturns: true\nrepeats: 1\ntime-limit: 3s\n")
    result = sweep(taker, text, status=1)
    assert "repeat 1 of b failed" in result.err and "c was ended at the time limit" in result.err
    assert runs_of(taker) == {"a": 1}
    assert saved(taker, "c/failed-1/repeat.json")["elapsed_s"] == pytest.approx(3, abs=0.9)


@pytest.mark.extended
def test_an_undecided_sweep_suggests_turns(taker: Path) -> None:
    # Each variant is the slower one in one round.
    text = ("run: case $V$SWEEP_REPEAT in a1|b2) ./taker 0.5;; *) ./taker 0.25;; esac\n"
            "run-matrix: {V: [a, b]}\nrepeats: 2\n")
    assert "`turns: true`" in sweep(taker, text).err
    asleep = text.replace("./taker 0.5", "./taker 0.02 1.2").replace("0.25", "0.02 0.6")
    assert "turns" not in sweep(taker, asleep).err


def state_of(pid: int) -> str:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except OSError:
        return "X"


def pids_in(folder: Path) -> list[int]:
    return [int(word) for file in folder.glob("pid.*") for word in file.read_text().split()]


@pytest.fixture
def endless(taker: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """A sweep in the middle of a round, with a process stopped."""
    (taker / "s.yaml").write_text(
        "run: |\n  [ -e short ] && exec ./taker 0.05\n"
        f"  setsid sh -c 'echo $$ >pid.$V; exec ./taker 60'\n{ONCE}")
    # A process group with no parent in its session ignores Ctrl-Z.
    parent = ("import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], preexec_fn="
              "os.setpgrp); print(child.pid, file=open('sweep', 'w'), flush=True); child.wait()")
    process = start(["env", "--default-signal", "/usr/bin/python3", "-c", parent, *SWEEP], taker,
                    ordinary=True)
    until(lambda: len(pids_in(taker)) == 2 and "T" in map(state_of, pids_in(taker)))
    yield process
    for pid in pids_in(taker):
        if state_of(pid) != "X":
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("signo", [signal.SIGTERM, signal.SIGKILL, signal.SIGTSTP])
def test_nothing_is_left_stopped(signo: int, endless: "subprocess.Popen[bytes]",
                                 taker: Path) -> None:
    pid = int((taker / "sweep").read_text())
    os.kill(pid, signo)
    until(lambda: set(map(state_of, pids_in(taker))) <= {"X", "Z"})
    (taker / "short").touch()
    if signo == signal.SIGTSTP:
        until(lambda: state_of(pid) == "T")
        os.kill(pid, signal.SIGCONT)
    wait(endless)
    if signo != signal.SIGTSTP:
        sweep(taker, None, ordinary=True)
    assert runs_of(taker) == {"a": 1, "b": 1}


def test_the_watchdog_continues_runs_whose_supervisors_are_killed_too(
        endless: "subprocess.Popen[bytes]", taker: Path) -> None:
    pid = int((taker / "sweep").read_text())
    os.kill(pid, signal.SIGSTOP)
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        if Path(f"/proc/{child}/comm").read_text() == "crossprof\n":
            os.kill(int(child), signal.SIGKILL)
    os.kill(pid, signal.SIGKILL)
    until(lambda: "T" not in map(state_of, pids_in(taker)))
    wait(endless)
