"""Finishing large runs: with threads, with MPI ranks, and the same profile from each."""

import os
import pty
import re
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from harness import (build, compare, environment, generate, mpi_build, mpirun, own_mpirun, record,
                     run, start, tool, wait)
from raw_files import RAW_CHUNKS, raw_chunks, seal

pytestmark = pytest.mark.sanitized

FINISH = ["finish", "--keep-raw", "run"]


def contents(folder: Path) -> list[str]:
    with sqlite3.connect(folder / "run/profile.db") as database:
        return list(database.iterdump())


def assert_every_crew_agrees(folder: Path) -> None:
    run(["crossprof", *FINISH], folder, {"OMP_NUM_THREADS": 1})
    serial = contents(folder)
    for command in [["crossprof"], [*own_mpirun(1), "crossprof-mpi"],
                    [*own_mpirun(3), "crossprof-mpi"]]:
        (folder / "run/profile.db").unlink()
        assert "finished run" in run([*command, *FINISH], folder, {"OMP_NUM_THREADS": 5}).err
        assert contents(folder) == serial


def test_generated_run_has_its_known_totals_whoever_finishes_it(folder: Path) -> None:
    known = generate(folder / "run", 70, 16)
    assert_every_crew_agrees(folder)
    table = compare(folder, "run")
    shape = [table.variant[key] for key in ["hosts", "ranks", "threads", "width", "complete"]]
    assert shape == [35, 70, 1120, 1120, True] and len(table.rows) == 300
    assert table.cpu_s() == pytest.approx(known.reported("total_s"), rel=1e-9)
    assert table.cpu_s("function_100") == pytest.approx(known.reported("first_s"), rel=1e-9)
    database = sqlite3.connect(folder / "run/profile.db")
    path_ns, = database.execute("SELECT sum(self_ns) FROM path").fetchone()
    assert path_ns / 1e9 == pytest.approx(table.cpu_s(), rel=1e-6)
    assert not database.execute("SELECT * FROM path WHERE parent >= id").fetchall()


@pytest.mark.extended
def test_real_run_with_damage_and_other_programs_is_the_same_whoever_finishes_it(
        folder: Path) -> None:
    job = ["sh", "-c", f'{build("spin.c")}; "$@"', "sh", *mpirun("mpich"),
           mpi_build("known_mpi.c", "mpich")]
    record(folder, job, "--keep-raw", env={"WORK_SCALE": 0.2, "OMP_WAIT_POLICY": "passive"})
    with sorted(folder.glob("run/raw/*/*.xpr"))[-1].open("ab") as file:
        file.write(b"XPRF and no more")
    assert_every_crew_agrees(folder)
    compare(folder, "run").expect({"uneven": 0.4, "work": 0})


@pytest.mark.extended
@pytest.mark.parametrize("is_real", [False, True])
def test_samples_are_read_once(is_real: bool, folder: Path) -> None:
    if is_real:
        # Waits and counts spell out their own locations, which the summary must vouch for too.
        run(["crossprof-exec", "-o", "run", "--waits", "-e", "page-faults", "--",
             build("hostile/many_threads.c")], folder, {"WORK_SCALE": 0.1})
    else:
        generate(folder / "run", 1, 64)
    file, = folder.glob("run/raw/*/*.xpr")
    run([tool("strace"), "-o", "reads", "-P", file, "-e", "trace=read,pread64", "crossprof",
         *FINISH], folder)
    read = sum(map(int, re.findall(r"= (\d+)$", (folder / "reads").read_text(), re.M)))
    assert 1 <= read / file.stat().st_size < 1.2


@pytest.mark.extended
@pytest.mark.parametrize("kind, lost_threads", [("locations", 0), ("nodes", 0), ("flush", 1)])
def test_damage_that_a_summary_hides_is_found_and_costs_one_chunk(kind: str, lost_threads: int,
                                                                  folder: Path) -> None:
    known = generate(folder / "run", 8, 16)
    file = folder / "run/raw/node0002/node0002.5.xpr"
    data = bytearray(file.read_bytes())
    data[next(end for own, _, end in raw_chunks(file) if own == RAW_CHUNKS[kind]) - 1] ^= 1
    file.write_bytes(data)
    assert_every_crew_agrees(folder)
    table = compare(folder, "run")
    assert "node0002.5.xpr is damaged" in table.warnings and not table.variant["complete"]
    assert table.cpu_s() == pytest.approx(known.reported("total_s"), rel=1e-9)
    # A thread of the 128 flushes twice.
    assert table.cpu_s("unsampled") == pytest.approx(lost_threads * table.cpu_s() / 256, rel=0.2)
    assert table.variant["complete_paths_pct"] == 100


@pytest.mark.extended
@pytest.mark.parametrize("has_summary", [False, True])
def test_a_bad_flush_with_a_right_checksum_costs_only_itself(has_summary: bool,
                                                             folder: Path) -> None:
    known = generate(folder / "run", 8, 16)
    file = folder / "run/raw/node0002/node0002.5.xpr"
    data, chunks = bytearray(file.read_bytes()), raw_chunks(file)
    _, begin, end = next(chunk for chunk in chunks if chunk[0] == RAW_CHUNKS["flush"])
    seal(data, begin, end)
    assert data == file.read_bytes()
    data[end - 1] |= 0x80  # The last number now has no end.
    seal(data, begin, end)
    file.write_bytes(data if has_summary else data[:chunks[-1][1]])
    assert_every_crew_agrees(folder)
    table = compare(folder, "run")
    assert "node0002.5.xpr is damaged" in table.warnings and not table.variant["complete"]
    assert table.cpu_s("unsampled") == pytest.approx(known.reported("total_s") / 256, rel=0.2)


@pytest.mark.extended
def test_a_workers_error_reaches_the_user(folder: Path) -> None:
    generate(folder / "run", 8, 1)
    (folder / "run/raw/node0000/a.xpr").mkdir()
    result = run([*own_mpirun(2), "crossprof-mpi", "finish", "run"], folder, status=1)
    assert result.err.count("a.xpr: cannot open it") == 1
    assert len(list(folder.glob("run/raw/*/node*.xpr"))) == 8
    assert "not of the MPI" in run([*mpirun("mpich" if "openrte" in run(
        [own_mpirun(1)[0], "--version"], folder).out.lower() else "openmpi"), "crossprof-mpi",
        "finish", "run"], folder, status=None).err


@pytest.mark.extended
def test_a_rank_that_dies_leaves_the_raw_files(folder: Path) -> None:
    generate(folder / "run", 8, 4)
    before = {file: file.read_bytes() for file in folder.glob("run/raw/*/*")}
    # In the second pass, when the profile is half written.
    doomed = [tool("strace"), "-o", os.devnull, "-P", "run/raw/node0000/node0000.0.xpr", "-e",
              "trace=openat", "-e", f"inject=openat:signal={signal.SIGKILL.value}:when=2"]
    command = ["crossprof-mpi", "finish", "run"]
    result = wait(start([*own_mpirun(1), *command, ":", "-n", 1, *doomed, *command], folder))
    assert result.status and not (folder / "run/profile.db").exists()
    assert {file: file.read_bytes() for file in folder.glob("run/raw/*/*")} == before
    assert list(folder.glob("run/*.part"))
    run(["crossprof", "finish", "run"], folder)
    assert os.listdir(folder / "run") == ["profile.db"]
    assert compare(folder, "run").variant["threads"] == 32


@pytest.mark.extended
def test_progress_shows_on_a_terminal_only(folder: Path) -> None:
    generate(folder / "run", 8, 1)
    slowly = [tool("strace"), "-o", os.devnull, "-P", "run/raw/node0002/node0002.4.xpr", "-e",
              "inject=openat:delay_exit=600000", "crossprof"]
    reader, terminal = pty.openpty()
    subprocess.run([*slowly, *FINISH], cwd=folder, env=environment({"OMP_NUM_THREADS": 1}),
                   stderr=terminal, check=True)
    assert re.search(r"\rcrossprof: adding up, \d+%.*\r +\rcrossprof: finished",
                     os.read(reader, 65536).decode())
    piped = run([*slowly, *FINISH], folder, {"OMP_NUM_THREADS": 1}).err
    assert "finished" in piped and "\r" not in piped and "adding up" not in piped


def test_the_jobs_openmp_settings_are_not_ours(folder: Path) -> None:
    env = {"OMP_PROC_BIND": "true", "OMP_DISPLAY_ENV": "true", "GOMP_SPINCOUNT": "soon"}
    show = ["sh", "-c", f'{build("spin.c")} 0.05; grep Cpus_allowed /proc/self/status; '
                        "env | grep OMP_ | sort"]
    recorded = record(folder, show, env=env)
    assert recorded.out == run(show, folder, env).out
    assert "OPENMP" not in recorded.err and "libgomp" not in recorded.err


def test_finish_makes_do_with_the_threads_that_it_may_start(folder: Path) -> None:
    generate(folder / "run", 16, 1)
    run(["chmod", "-R", "a+rwX", "run"], folder)
    run(["prlimit", "--nproc=1", "crossprof", *FINISH], folder, {"OMP_NUM_THREADS": 4},
        ordinary=True)
    assert compare(folder, "run").variant["ranks"] == 16
