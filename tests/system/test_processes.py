"""Every process of a job is in the table under its own rank, or the user is told why not."""

import random
import shutil
import socket
import sqlite3
from pathlib import Path

import pytest

from harness import (build, compare, compile_to, expect_near, lack, library, mpi_build, mpirun,
                     profile, record, run, tool, two_cpus, until)


@pytest.mark.parametrize("name, flags", [("flux", []), ("time", ["-fopenmp"])])
def test_solver_with_a_launchers_name(name: str, flags: list[str], folder: Path) -> None:
    shutil.copy(build("phases.c", *flags) if flags else build("spin.c"), folder / name)
    table = profile(folder, ["env", f"./{name}"], env={"WORK_SCALE": 0.2} if flags else {})
    table.expect({"serial" if flags else "work": 0.2})


def test_shell_that_does_much_work_is_named(folder: Path) -> None:
    loop = "until read -r -a stat </proc/$$/stat && ((stat[13] + stat[14] > 40)); do :; done"
    table = profile(folder, ["bash", "-c", f'"$0"; {loop}', build("spin.c")])
    assert "bash was taken for a launcher or a shell" in table.warnings


def test_daemon_and_its_parent(folder: Path) -> None:
    result = record(folder, [build("daemon.c")])
    assert "daemon was still running when the command ended" in result.err
    compare(folder, "run").expect({"before": 0.2})
    (folder / "go").touch()
    until(lambda: "still running" not in compare(folder, "run").warnings)
    table = compare(folder, "run")
    table.expect({"before": 0.2, "after": 0.3})
    assert table.variant["complete"]


WAIT = "until [ -e go ]; do :; done"


@pytest.mark.parametrize("background", [f'({WAIT}; exec "$0" 0.2)', f'({WAIT}; "$0" 0.2; :)',
                                        f"""setsid sh -c '{WAIT}; "$0" 0.2; :' "$0" """])
def test_program_started_last_in_the_background(background: str, folder: Path) -> None:
    try:
        result = record(folder, ["sh", "-c", f'"$0" 0.1; {background} >/dev/null 2>&1 &',
                                 build("spin.c")], ordinary=True)
    finally:
        (folder / "go").touch()
    assert "was still running" in result.err and (folder / "run/raw").exists()
    until(lambda: "still running" not in compare(folder, "run", ordinary=True).warnings)
    table = compare(folder, "run")
    table.expect({"work": 0.3})
    assert table.variant["complete"]


def test_monitor_that_is_left_running_costs_only_a_warning_while_it_runs(folder: Path) -> None:
    try:
        record(folder, ["sh", "-c", f'({WAIT}) >/dev/null 2>&1 & "$0" 0.1', build("spin.c")])
        table = compare(folder, "run")
    finally:
        (folder / "go").touch()
    assert table.variant["complete"] and "still running" in table.warnings
    until(lambda: "still running" not in compare(folder, "run").warnings)


def test_own_program_that_has_yet_to_write_makes_the_run_incomplete(folder: Path) -> None:
    (folder / "late.c").write_text("""#include <unistd.h>
        int main(void) { while (access("go", F_OK)) usleep(1000); }""")
    compile_to(folder / "late", "gcc", folder / "late.c")
    try:
        record(folder, ["sh", "-c", './late >/dev/null 2>&1 & "$0" 0.1', build("spin.c")])
        assert not compare(folder, "run").variant["complete"]
    finally:
        (folder / "go").touch()
    until(lambda: compare(folder, "run").variant["complete"])


@pytest.mark.parametrize("helper", ["gzip -c data >/dev/null", "./helper 1 0.15 $1"])
def test_helper_that_outworks_the_solver(helper: str, folder: Path) -> None:
    (folder / "data").write_bytes(random.Random(1).randbytes(4_000_000))
    shutil.copy(build("plugin_host.c"), folder / "helper")
    for name, seconds in [("slow", 0.4), ("fast", 0.03)]:
        solver = shutil.copy(build("spin.c"), folder / f"solver.{name}")
        record(folder, ["sh", "-c", f'"$0" {seconds}; {helper}', solver, library("plugin.c")],
               name=name)
    for order in [["slow", "fast"], ["fast", "slow"]]:
        assert all(compare(folder, *order).row("work")["cells"])
    assert compare(folder, "slow", "fast").row("work")["module"] == "binary"


def test_file_tool_is_the_binary_only_when_alone(folder: Path) -> None:
    (folder / "data").write_bytes(random.Random(1).randbytes(4_000_000))
    packing = "gzip -c data >/dev/null"
    assert profile(folder, ["sh", "-c", packing]).rows[0]["module"] == "binary"
    record(folder, ["sh", "-c", f'"$0" 0.02; {packing}', build("spin.c")], name="both")
    assert compare(folder, "both").row("work")["module"] == "binary"


@pytest.mark.extended
@pytest.mark.parametrize("work, width", [("while time.thread_time() < 0.8: pass", 1),
                                         ("a = numpy.ones((1500, 1500)); a @ a; a @ a", 2)])
def test_pool_of_openblas_counts_only_if_it_works(work: str, width: int, engine: list[str],
                                                  folder: Path) -> None:
    two_cpus()
    command = [tool("/usr/bin/python3"), "-c", f"import numpy, time\n{work}"]
    if "openblas" not in run([*command[:2], "import numpy; print(open('/proc/self/maps').read())"],
                             folder, status=None).out:
        lack("python3-numpy with libopenblas0-pthread")
    table = profile(folder, command, *engine, env={"OPENBLAS_NUM_THREADS": 2}, ordinary=True)
    assert (table.variant["width"], table.variant["workers"]) == (width, width), table
    roles = sqlite3.connect(folder / "run/profile.db").execute("SELECT role FROM thread").fetchall()
    assert (("idle",) in roles) == (width == 1)


@pytest.mark.alone
@pytest.mark.resample
def test_spawned_rank_has_a_number_of_its_own(folder: Path) -> None:
    record(folder, [*mpirun("openmpi", 1), "--bind-to", "none",
                    mpi_build("spawn_rank.c", "openmpi")])
    table = compare(folder, "run", "--view", "efficiency")
    assert (table.variant["ranks"], table.variant["complete"]) == (2, True)
    expect_near(table.data["efficiency"][0]["mpi_load_balance"], 0.75, 0.06)


def test_launches_side_by_side_are_apart_and_in_turn_are_not(mpi: str, folder: Path) -> None:
    job = [*mpirun(mpi, 1), "--bind-to", "none", mpi_build("ranks.c", mpi), 0.5]
    # Two of Open MPI's launchers that start at once race to make the same folder.
    for name, joint, ranks in [("together", "&", 2), ("after", ";", 1)]:
        record(folder, ["sh", "-c", f'TMPDIR=$PWD "$@" {joint} "$@"; wait', "sh", *job], name=name)
        assert compare(folder, name).variant["ranks"] == ranks


@pytest.mark.parametrize("start, why", [
    ("{static}", "is linked statically"), ("PATH={static.parent} spin", "is linked statically"),
    ("timeout 100 {static_pie}", "is linked statically"),
    ("env -i {plain}", "was started without the collector's variables"),
    ("LD_PRELOAD= {plain}", "was started without the collector's variables")])
def test_program_that_is_not_sampled_is_named(start: str, why: str, folder: Path) -> None:
    plain = build("spin.c")
    line = start.format(plain=plain, static=build("spin.c", "-static"),
                        static_pie=build("spin.c", "-static-pie"))
    table = profile(folder, ["sh", "-c", f"{plain}; {line}"], ordinary=True)
    assert f"/spin {why}, so its time is not in the table" in table.warnings
    table.expect({"work": 0.2})
    alone = record(folder, ["sh", "-c", line], name="alone", status=1).err
    assert why in alone and ("static" in alone) == ("static" in why)


def test_script_that_sets_its_own_preload(folder: Path) -> None:
    own = library("plugin.c")
    script = f'export LD_PRELOAD={own}; "$0"; printenv LD_PRELOAD'
    result = record(folder, ["sh", "-c", script, build("spin.c")])
    assert f"\n{own}:" in result.out
    compare(folder, "run").expect({"work": 0.2})


def test_time_is_counted_once_across_a_static_wrapper(folder: Path) -> None:
    (folder / "next.c").write_text("""#include <unistd.h>
        int main(int count, char **words) { execv(words[1], words + 1); }""")
    wrapper = compile_to(folder / "next", "gcc", "-static", folder / "next.c")
    loop = "until read -r -a stat </proc/$$/stat && ((stat[13] + stat[14] > 20)); do :; done"
    table = profile(folder, ["bash", "-c", f'{loop}; exec "$0" "$1"', wrapper, build("spin.c")])
    assert table.cpu_s() < 0.25


def test_library_among_the_words_is_not_called_static(folder: Path) -> None:
    result = record(folder, ["sh", "-c", ":", library("plugin.c")], status=1)
    assert "nothing was recorded" in result.err and "static" not in result.err


def test_time_that_is_all_in_the_kernel(folder: Path) -> None:
    reading = ["dd", "status=none", "if=/dev/urandom", "of=/dev/null", "bs=32M", "count=3"]
    table = profile(folder, reading, "--rate", 20, ordinary=True)
    assert table.variant["threads"] == 1
    assert table.cpu_s("unsampled") < table.cpu_s() / 2, table


def test_newline_in_the_programs_path(folder: Path) -> None:
    for number, name in enumerate(["two\nlines", "not\\012that"]):
        shutil.copy(build("spin.c"), folder / name)
        record(folder, [f"./{name}"], name=f"run{number}")
        compare(folder, f"run{number}").expect({"work": 0.2})


@pytest.mark.extended  # libdwfl asks no server unless libdebuginfod is installed.
def test_debuginfod_that_never_answers(folder: Path) -> None:
    plugins = [library("plugin.c", "-s", f"-DNAME=work_{name}") for name in "abc"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = record(folder, [build("plugin_host.c"), 1, 0.1, *plugins], env={
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
            "DEBUGINFOD_CACHE_PATH": folder / "cache", "no_proxy": "127.0.0.1"})
        server.setblocking(False)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):  # The first request used up the time of all.
            server.accept()
    assert "did not answer within 3 s" in result.err
    compare(folder, "run").expect({"work_c": 0.1})
