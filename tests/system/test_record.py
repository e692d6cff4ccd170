"""The main job: real launchers, and workloads whose answers are known."""

import os
import re
import shutil
import sqlite3
import statistics
from pathlib import Path

import pytest

from harness import (ENGINES, PASSIVE, build, compare, engine_options, expect_near, mpi_build,
                     mpirun, profile, record, run, two_cpus)

# By rank and thread, as known_mpi.c spends it.
KNOWN = {"uneven": [0.2, 0.4, 0.6, 0.8], "even": [0.3] * 4, "serial": [0.4, 0, 0, 0]}
KNOWN_SUMS = {name: sum(times) for name, times in KNOWN.items()}


def on_two_cpus() -> list[str]:
    return ["taskset", "-c", ",".join(map(str, two_cpus()))]


@pytest.mark.resample
@pytest.mark.alone
@pytest.mark.parametrize("ordinary", [False, True], ids=["self", "ordinary"])
@pytest.mark.parametrize("engine_name", ENGINES)
def test_every_column_is_right(engine_name: str, mpi: str, ordinary: bool, folder: Path) -> None:
    wrapper = 'i=0; while [ $i -lt 40000 ]; do i=$((i + 1)); done; hostname >/dev/null; exec "$0"'
    command = [*on_two_cpus(), *mpirun(mpi), "--bind-to", "none", "sh", "-c", wrapper,
               mpi_build("known_mpi.c", mpi)]
    table = profile(folder, command, *engine_options(engine_name), env=PASSIVE, ordinary=ordinary)

    variant = table.variant
    assert (variant["ranks"], variant["hosts"], variant["width"]) == (2, 1, 2)
    assert (variant["engine"], variant["complete"]) == (engine_name, True)
    assert variant["omp_settings"] == ["OMP_WAIT_POLICY=passive"]
    assert variant["wall_s"] >= sum(KNOWN_SUMS.values()) / 2
    assert variant["idle_s"] == pytest.approx(variant["wall_s"] - table.cpu_s() / 2)
    assert sum(row["cells"][0]["coverage_pct"] for row in table.rows) == pytest.approx(100)
    assert table.cpu_s(module=".*(orte|mpirun|mpiexec|hydra|dash|bash|hostname).*") == 0
    assert table.cpu_s("unsampled") < 0.15, table

    # MPI's start-up adds to each main thread's total.
    database = sqlite3.connect(folder / "run/profile.db")
    totals = [cpu_ns / 1e9 for cpu_ns, in database.execute(
        "SELECT cpu_ns FROM thread JOIN process ON process.id = process"
        " WHERE role IN ('main', 'openmp') ORDER BY rank, role")]
    for total, *parts in zip(totals, *KNOWN.values(), strict=True):
        assert sum(parts) <= total < sum(parts) + 0.3
    for name, all_times in KNOWN.items():
        times = [time for time in all_times if time]
        shares = [100 * time / total for time, total in zip(all_times, totals) if time]
        cell = table.row(name)["cells"][0]
        assert cell["threads"] == len(times)
        expect_near(cell["cpu_s"], sum(times), max(0.04 * sum(times), 0.03))
        expect_near(cell["time_s"], sum(times) / 2, max(0.02 * sum(times), 0.015))
        expect_near(cell["coverage_pct"], 100 * sum(times) / table.cpu_s(), 2)
        expect_near(cell["max_time_s"], max(times), 0.04)
        spread = statistics.stdev if len(times) > 1 else lambda _: 0
        expect_near(cell["dev_time_s"], spread(times), 0.02)
        expect_near(cell["dev_coverage_pct"], spread(shares), 2.5)
        assert cell["gflops"] is None


@pytest.mark.resample
@pytest.mark.alone
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("policy, threads", [("active", 2), ("passive", 2), ("passive", 6),
                                             ("active", 3)])
def test_time_does_not_depend_on_how_threads_wait(compiler: str, policy: str, threads: int,
                                                  folder: Path) -> None:
    table = profile(folder, [*on_two_cpus(), build("phases.c", "-fopenmp", compiler=compiler)],
                    env={"OMP_WAIT_POLICY": policy, "OMP_NUM_THREADS": threads})
    kernel = table.row("kernel")["cells"][0]
    assert table.variant["width"] == 2 and kernel["threads"] == threads
    expect_near(kernel["time_s"], 1, 0.03)
    expect_near(table.row("serial")["cells"][0]["max_time_s"], 1, 0.03)


def test_kernel_time_is_named_totalled_or_given_to_callers(folder: Path) -> None:
    program = build("in_kernel.c")
    record(folder, [program], "--engine", "timer", name="timer")
    compare(folder, "timer").expect({"read": 0.6})

    for ordinary in [False, True]:
        doctor = run(["crossprof", "doctor"], folder, ordinary=ordinary).out
        record(folder, [program], *engine_options("perf"), name=str(ordinary), ordinary=ordinary)
        table = compare(folder, str(ordinary))
        assert table.cpu_s(module="kernel") > 0.45
        named = re.search("kernel samples +by function", doctor)
        assert (table.cpu_s("unknown_kernel_region") < 0.3) == bool(named)
    assert "saw kernel time differently" in compare(folder, "timer", "True").warnings


def test_timer_is_chosen_where_perf_is_denied(folder: Path) -> None:
    deny = [build("deny.c"), "perf_event_open", 1]
    result = run([*deny, "crossprof", "record", "-o", "run", "--", build("spin.c")], folder)
    assert result.err.count("so the timer engine ran instead") == 1
    table = compare(folder, "run")
    assert table.variant["engine"] == "timer"
    table.expect({"work": 0.2})

    refused = run([*deny, "crossprof", "record", "-o", "other", "--engine", "perf", "--",
                   build("spin.c")], folder, status=1)
    assert refused.out == "" and not (folder / "other").exists()
    doctor = run([*deny, "crossprof", "doctor"], folder).out
    assert re.search(r"limit +engine +timer.*\n +Ask", doctor)


def test_rates_are_as_asked(folder: Path) -> None:
    table = profile(folder, [build("spin.c"), 0.5], "--rate", "4000", "--path-rate", "0",
                    *engine_options("perf"))
    table.expect({"work": 0.5})
    assert 1800 < table.variant["samples"] < 2600
    assert table.variant["complete_paths_pct"] is None


def test_job_script_with_other_work_and_two_launches(mpi: str, folder: Path) -> None:
    launch = " ".join(map(str, [*mpirun(mpi), mpi_build("known_mpi.c", mpi)]))
    (folder / "job").write_text(f"{build('spin.c')} 1.5\n{launch}\n{launch}\n")
    (folder / "job").chmod(0o755)
    table = profile(folder, ["./job"], env={**PASSIVE, "WORK_SCALE": 0.25})
    table.expect({"work": 0, **{name: total / 2 for name, total in KNOWN_SUMS.items()}})
    assert table.variant["ranks"] == 2 and table.variant["complete"]
    assert "other programs, such as spin" in table.warnings


def test_exec_inside_the_launcher_and_separate_jobs(mpi: str, folder: Path) -> None:
    command = [*mpirun(mpi), "crossprof-exec", "-o", "run", "--", mpi_build("known_mpi.c", mpi)]
    env = {**PASSIVE, "WORK_SCALE": 0.25}
    run(command, folder, env)
    table = compare(folder, "run")
    table.expect({"uneven": 0.5})
    assert table.variant["ranks"] == 2 and table.variant["complete"]

    run(command, folder, env)
    assert "--merge" in run(["crossprof", "finish", "run"], folder, status=1).err
    assert "separate jobs" in run(["crossprof", "report", "run"], folder, status=1).err
    run(["crossprof", "finish", "run", "--merge"], folder)
    compare(folder, "run").expect({"uneven": 1})
    assert "already holds a finished run" in run(command, folder, env, status=None).err


def test_record_refuses_to_be_a_rank(mpi: str, folder: Path) -> None:
    result = run([*mpirun(mpi), "crossprof", "record", "-o", "run", "--", build("spin.c")], folder,
                 status=None)
    assert result.status and "done" not in result.out and not (folder / "run").exists()
    assert "crossprof record -o RUN -- mpirun" in result.err
    assert "mpirun -n 64 crossprof-exec -o RUN" in result.err


def test_agent_reaches_ranks_without_the_environment_and_chains_the_users(folder: Path) -> None:
    shutil.copy(build("spin.c"), folder / "in-working-folder")
    command = ["env", "-u", "LD_PRELOAD", "-u", "CROSSPROF_SETTINGS", *mpirun("openmpi"), "-x",
               "OWN=1", "in-working-folder"]
    result = record(folder, command, env={"OMPI_MCA_orte_fork_agent": "env WORK_SCALE=2 PATH=."})
    assert result.out == "done\n" * 2
    compare(folder, "run").expect({"work": 0.8})
    record(folder, command, name="plain")
    compare(folder, "plain").expect({"work": 0.4})
    assert "nothing was recorded" in record(folder, command, "--no-agent", name="b", status=1).err


def test_agent_in_a_file_that_only_a_script_names(folder: Path) -> None:
    (folder / "tuned").write_text('--mca orte_fork_agent "env OWN=agent" --mca btl self\n')
    script = 'spin=$1; shift; "$@" --tune tuned sh -c "$spin 0.05; printenv OWN"'
    result = record(folder, ["sh", "-c", script, "sh", build("spin.c"), *mpirun("openmpi", 1)])
    assert result.out == "done\nagent\n"


def test_programs_own_arguments_are_not_the_launchers(folder: Path) -> None:
    (folder / "tuned").write_text("orte_fork_agent = env OWN=agent\n")
    words = ["--tune", "tuned", "--rtos", "exec-agent=a", "-x", "LD_PRELOAD=b"]
    script = '"$0" 0.05; echo "$OWN$*"; cat /proc/$PPID/comm'
    result = record(folder, [*mpirun("openmpi", 1), "sh", "-c", script, build("spin.c"), *words])
    assert result.out == f"done\n{' '.join(words)}\nmpirun.openmpi\n"


def test_agent_that_the_site_has_fixed_is_left_alone(folder: Path) -> None:
    (folder / "openmpi-mca-params-override.conf").write_text("orte_fork_agent = env OWN=site\n")
    result = record(folder, [*mpirun("openmpi", 1), "sh", "-c", '"$0" 0.05; printenv OWN',
                             build("spin.c")], env={"OPAL_SYSCONFDIR": folder})
    assert result.out == "done\nsite\n" and "override file fixes" in result.err
    assert "was ignored" not in result.err


def test_run_notes_its_facts_but_not_the_environment(folder: Path) -> None:
    env = {"OMP_PROC_BIND": "false", "ACCESS_TOKEN": "not-for-the-profile"}
    record(folder, [build("spin.c"), "0.1", "0", "two words"], "--keep-raw", env=env)
    variant = compare(folder, "run").variant
    assert variant["command"] == f"{build('spin.c')} 0.1 0 'two words'"
    assert variant["omp_settings"] == ["OMP_PROC_BIND=false"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", variant["date"]) and variant["cpu"]
    hosts = sqlite3.connect(folder / "run/profile.db").execute("SELECT name FROM host").fetchall()
    assert hosts == [(os.uname().nodename,)]
    for file in (folder / "run").rglob("*.*"):
        assert b"not-for-the-profile" not in file.read_bytes()


def test_profile_needs_neither_the_binary_nor_its_folder(folder: Path) -> None:
    shutil.copy(build("spin.c"), folder)
    record(folder, ["./spin"])
    before = run(["crossprof", "report", "x=run", "--format", "json"], folder).out
    (folder / "spin").unlink()
    os.renames(folder / "run/profile.db", folder / "else where?/100%.db")
    (folder / "else where?").chmod(0o555)
    after = run(["crossprof", "report", "x=else where?/100%.db", "--format", "json"], folder,
                ordinary=True).out
    assert after == before and '"work"' in after


def test_binary_is_the_executable_with_most_time(folder: Path) -> None:
    shutil.copy(build("spin.c", "-O1"), folder / "minor")
    table = profile(folder, [*mpirun("openmpi", 1), "./minor", 0.1, ":", "-n", 1, build("spin.c"),
                             0.3])
    assert [row["module"] for row in table.named("work")] == ["binary", "minor"]
