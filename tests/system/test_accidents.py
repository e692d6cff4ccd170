"""Killed jobs, full disks, damaged files and odd paths: the job runs, and what exists is kept."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import unittest
from pathlib import Path

import pytest

from harness import (SOURCE, build, compare, mpi_build, mpirun, prefix, record, run, start, until,
                     wait)
from raw_files import RAW_CHUNKS, raw_chunks

pytestmark = pytest.mark.sanitized


def flushes(folder: Path) -> list[int]:
    return [sum(kind == RAW_CHUNKS["flush"] for kind, _, _ in raw_chunks(file))
            for file in sorted(folder.glob("run/raw/*/*.xpr"))]


def descendants(pid: int) -> list[int]:
    children = [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children")
                for child in file.read_text().split()]
    return [pid] + [each for child in children for each in descendants(child)]


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def kill_all(pids: list[int], signo: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signo)


def test_killed_job_keeps_all_but_its_last_interval(engine: list[str], folder: Path) -> None:
    job = start(["crossprof", "record", "-o", "run", *engine, "--", build("spin.c"), 100], folder)
    until(lambda: flushes(folder) >= [2])
    pids = descendants(job.pid)
    spin, = (pid for pid in pids if Path(f"/proc/{pid}/comm").read_text() == "spin\n")
    used_s = cpu_s(spin)
    kill_all(pids, signal.SIGKILL)
    wait(job)
    table = compare(folder, "run")
    assert used_s - 1.1 < table.cpu_s("work") < used_s + 0.1 and table.cpu_s("work") > 0
    assert not table.variant["complete"] and f"process {spin} cut short" in table.warnings


def test_term_then_kill_to_every_process(mpi: str, engine: list[str], folder: Path) -> None:
    job = start(["crossprof", "record", "-o", "run", *engine, "--", *mpirun(mpi),
                 mpi_build("known_mpi.c", mpi), "forever"], folder, {"OMP_WAIT_POLICY": "passive"})
    until(lambda: len(flushes(folder)) == 2 and max(flushes(folder)) > 3)
    pids = descendants(job.pid)
    # Flushes follow the wall clock, which says little of the work done on a busy machine.
    until(lambda: sum(map(cpu_s, pids)) > 2.5)
    kill_all(pids, signal.SIGTERM)
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.wait(1)
    kill_all(pids if job.poll() is None else [], signal.SIGKILL)
    wait(job)
    table = compare(folder, "run")
    assert not table.variant["complete"] and "rank" in table.warnings
    assert "cut short" in table.warnings and table.cpu_s("uneven") > 0.5


def test_mpi_abort(mpi: str, engine: list[str], folder: Path) -> None:
    command = [*mpirun(mpi), mpi_build("known_mpi.c", mpi), "abort"]
    env = {"OMP_WAIT_POLICY": "passive", "WORK_SCALE": 0.25}
    record(folder, command, *engine, env=env, status=7)
    table = compare(folder, "run")
    assert not table.variant["complete"]
    assert "rank 0 cut short by MPI_Abort" in table.warnings
    assert table.cpu_s("serial") > 0.065


@pytest.mark.extended
def test_missing_rank_is_named(folder: Path) -> None:
    script = '[ "$PMI_RANK" = 1 ] && unset LD_PRELOAD; exec "$0" 0.05'
    result = record(folder, [*mpirun("mpich", 3), "sh", "-c", script, build("spin.c")])
    assert "rank 1 of 3 missing" in result.err
    assert not compare(folder, "run").variant["complete"]


def test_finishing_a_live_run_twice_at_once_loses_nothing(folder: Path) -> None:
    job = start(["crossprof", "record", "-o", "run", "--", "sh", "-c", '"$0" 1.5; cat; "$0" 0.3',
                 build("spin.c")], folder)
    until(lambda: flushes(folder))
    assert not compare(folder, "run").variant["complete"]
    assert job.stdout.readline() == b"done\n"
    both = [start(["crossprof", "finish", "run"], folder) for _ in range(2)]
    assert [wait(finish).status for finish in both] == [0, 0]
    assert wait(job).status == 0
    table = compare(folder, "run")
    table.expect({"work": 1.8})
    assert table.variant["complete"] and os.listdir(folder / "run") == ["profile.db"]


@pytest.mark.parametrize("locks", [True, False])
def test_many_finishes_at_once(locks: bool, folder: Path) -> None:
    shutil.copy(build("spin.c"), folder)
    run(["crossprof-exec", "-o", "run", "--", "./spin"], folder)
    (folder / "spin").unlink()
    before = [] if locks else [build("deny.c"), "flock", 38]
    finishes = [start([*before, "crossprof", "finish", "run"], folder) for _ in range(8)]
    assert [wait(finish).status for finish in finishes] == [0] * 8
    compare(folder, "run").expect({"work": 0.2})
    assert os.listdir(folder / "run") == ["profile.db"]


@pytest.mark.parametrize("accident, reason", [
    ("ulimit -f 0", "file-size limit"), ("rm -r run", "no such file"),
    ("chmod 500 run/raw", "permission denied")])
def test_unwritable_run_costs_one_warning(accident: str, reason: str, engine: list[str],
                                          folder: Path) -> None:
    result = record(folder, ["sh", "-c", f'{accident}; exec "$0" 1.2 5', build("spin.c")], *engine,
                    ordinary=True, status=5)
    assert result.out == "done\n" and result.err.count("warning") == 1 and reason in result.err


def test_finishing_past_a_file_size_limit_keeps_the_raw_files(folder: Path) -> None:
    result = run(["sh", "-c", 'ulimit -f 16; exec crossprof record -o run -- "$0"',
                  build("spin.c")], folder, status=1)
    assert result.out == "done\n" and "The raw files are intact" in result.err
    assert os.listdir(folder / "run") == ["raw"]
    compare(folder, "run").expect({"work": 0.2})


def test_full_disk_costs_one_warning(engine: list[str], folder: Path) -> None:
    unshare = ["unshare", "--map-root-user", "--mount"]
    if run([*unshare, "true"], folder, status=None).status:
        raise unittest.SkipTest("this machine allows no private mount")
    job = 'cat /dev/zero >disk/filler 2>/dev/null; exec "$0" 1.2 5'
    script = 'mkdir disk && mount -t tmpfs -o size=256k none disk && exec "$@"'
    result = run([*unshare, "sh", "-c", script, "sh", "crossprof", "record", "-o", "disk/run",
                  *engine, "--", "sh", "-c", job, build("spin.c")], folder, status=5)
    assert result.out == "done\n" and result.err.count("the disk is full") == 1


def on_small_disk(folder: Path, script: str) -> str:
    """The stderr of a script that has a disk of its own, and `fill` to fill it."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if run([*unshare, "true"], folder, status=None).status:
        raise unittest.SkipTest("this machine allows no private mount")
    (folder / "fill").write_text("while printf %4096s .; do :; done >disk/filler 2>/dev/null")
    mount = "mkdir disk && mount -t tmpfs -o size=4m none disk"
    return run([*unshare, "sh", "-c", f"{mount} && {script}", build("spin.c")], folder,
               status=1).err


RAW = 'crossprof-exec -o disk/run -- "$0" 0.05'
FINISHED = 'crossprof record -o disk/run -- "$0" 0.05'


@pytest.mark.parametrize("script", [
    f"{RAW}; sh fill; crossprof finish disk/run",
    f"{RAW}; sh fill; crossprof compare disk/run",
    """crossprof record -o disk/run -- sh -c 'sh fill; "$0" 0.05' "$0" """,
    f"{FINISHED}; sh fill; crossprof compare disk/run -o disk/a.csv",
    f"{FINISHED}; sh fill; crossprof export disk/run -o disk/a.folded",
    """echo "run: $0" >s.yaml; sh fill; crossprof sweep s.yaml -o disk/sweep"""])
def test_full_disk_is_named_as_the_cause(script: str, folder: Path) -> None:
    error = on_small_disk(folder, script).split("error: ")[-1]
    assert "No space left on device" in error and "Make room" in error, error


def test_disk_that_fills_as_the_job_ends_keeps_the_commands_status(folder: Path) -> None:
    said = on_small_disk(folder, """crossprof record -o disk/run -- sh -c '"$0"; sh fill' "$0"
                                    rm disk/filler; crossprof finish disk/run; false""")
    assert "finished disk/run" in said and "incomplete" not in said, said


@pytest.mark.parametrize("accident, command, cause", [
    ("chmod 500 run", "finish run", "Permission denied"),
    ("chmod 0 run/raw", "finish run", "Permission denied"),
    ("chmod 0 run/raw", "compare run", "Permission denied"),
    ("chmod 0 run/raw", "record --force -o run -- true", "Permission denied"),
    ("ulimit -f 1", "finish run", "File too large"),
    ("touch file", "record -o file/run -- true", "that is a file's name")])
def test_error_names_its_cause(accident: str, command: str, cause: str, folder: Path) -> None:
    script = f'crossprof-exec -o run -- "$0" 0.05; {accident}; exec crossprof {command}'
    result = run(["sh", "-c", script, build("spin.c")], folder, ordinary=True, status=1)
    run(["chmod", "-R", "u+rwx", "run"], folder)
    assert cause in result.err and "Make room" not in result.err


def test_two_hosts_with_the_same_pid(engine: list[str], folder: Path) -> None:
    unshare = "unshare --map-root-user --uts --pid --fork --mount-proc"
    if run([*unshare.split(), "true"], folder, status=None).status:
        raise unittest.SkipTest("this machine allows no private namespaces")
    host = f"""{unshare} sh -c 'hostname "$1" && exec "$0"' "$0" """
    record(folder, ["sh", "-c", f"{host} a & {host} b & {host} b; wait", build("spin.c")], *engine)
    table = compare(folder, "run")
    table.expect({"work": 0.6})
    assert table.variant["hosts"] == 2
    assert sqlite3.connect(folder / "run/profile.db").execute(
        "SELECT pid FROM process").fetchall() == [(1,)] * 3


def test_odd_characters_in_paths(mpi: str, engine: list[str], folder: Path) -> None:
    odd = "a b:c'd\"é$(touch x);%41=\\"
    (folder / odd).mkdir()
    program = shutil.copy(build("spin.c"), folder / odd / "mon: « programme »")
    result = record(folder, [*mpirun(mpi), program], *engine, name=f"{odd}/run {odd}")
    compare(folder, f"{odd}/run {odd}").expect({"work": 0.4})
    next_command = result.err.split("Next: ")[1].split(", or ")[0]
    assert "work" in run(["sh", "-c", next_command], folder).out
    assert not list(folder.rglob("x"))


@pytest.mark.parametrize("name", ["with space", "with:colon"])
def test_installation_that_cannot_be_preloaded_is_refused(name: str, folder: Path) -> None:
    shutil.copytree(prefix(), folder / name)
    result = run([folder / name / "bin/crossprof", "record", "-o", "run", "--", build("spin.c")],
                 folder, status=1)
    assert result.out == "" and "cannot be preloaded" in result.err
    assert not (folder / "run").exists()


def test_missing_agent_names_the_remedy(folder: Path) -> None:
    shutil.copytree(prefix(), folder / "copy")
    command = [folder / "copy/bin/crossprof", "record", "-o", "run", "--", "sh", "-c",
               'rm copy/bin/crossprof-exec; "$@"', "sh", *mpirun("openmpi"), build("spin.c")]
    assert run(command, folder).out == "done\n" * 2  # It vanished after the start.
    compare(folder, "run").expect({"work": 0.4})
    assert "--no-agent" in run(command, folder, status=1).err


@pytest.mark.parametrize("damage", ["truncated", "flipped", "header", "emptied"])
def test_damaged_raw_file_gives_its_intact_chunks(damage: str, folder: Path) -> None:
    run(["crossprof-exec", "-o", "run", "--", build("spin.c"), 2.3], folder)
    file, = folder.glob("run/raw/*/*.xpr")
    data = bytearray(file.read_bytes())
    threads = [(begin, end) for kind, begin, end in raw_chunks(file)
               if kind == RAW_CHUNKS["flush"]]
    if damage == "truncated":
        del data[threads[-1][1] - 5:]
    elif damage == "emptied":
        (file.parent / "other.1.2.xpr").touch()
    else:
        data[threads[0][1] - 5 if damage == "flipped" else 30] ^= 0x10
    file.write_bytes(data)

    table = compare(folder, "run")
    assert "Its intact chunks were used" in table.warnings and not table.variant["complete"]
    if damage in ["header", "emptied"]:
        table.expect({"work": 2.3})
    else:
        assert 1.2 < table.cpu_s("work") < 2.3
    if damage == "flipped":
        table.expect({"work|unsampled": 2.3})


def mutated(data: bytes, generator: random.Random, start_at: int) -> bytes:
    copy = bytearray(data)
    for _ in range(generator.choice([1, 5, 50])):
        copy[generator.randrange(start_at, len(copy))] = generator.choice([0, 1, 127, 255, 32])
    return bytes(copy[:generator.randrange(len(copy))] if generator.random() < 0.1 else copy)


@pytest.mark.extended
def test_damaged_profile_gives_a_message_not_a_crash(folder: Path) -> None:
    original = (SOURCE / "tests/golden/v1/gcc.db").read_bytes()
    generator, statuses = random.Random(1), set()
    for _ in range(150):
        (folder / "profile.db").write_bytes(mutated(original, generator, 0))
        result = run(["crossprof", "compare", "profile.db", "profile.db", "--all", "--symbols"],
                     folder, status=None)
        assert result.status == 0 or (result.status == 1 and "error: " in result.err), result
        statuses.add(result.status)
    assert statuses == {0, 1}


@pytest.mark.extended
def test_damaged_elf_file_never_crashes_finish(folder: Path) -> None:
    program = build("names/classes.cpp", "-fopenmp")
    shutil.copy(program, folder)
    record(folder, ["./classes"], "--keep-raw", env={"WORK_SCALE": 0.3})
    shutil.rmtree(folder / "run/raw/kept")
    generator, warnings = random.Random(2), 0
    for round_number in range(20):
        original = program.read_bytes()
        start_at = 0 if round_number % 2 else len(original) - 8000  # symbols and section headers
        (folder / "classes").write_bytes(mutated(original, generator, start_at))
        warnings += "damaged" in run(["crossprof", "finish", "--keep-raw", "run"], folder).err
    assert warnings
