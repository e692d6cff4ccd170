"""Hosts that differ, share no disk, or lack crossprof."""

import re
import sqlite3
import time
import unittest
import uuid
from pathlib import Path

import pytest

from harness import build, compare, expect_borders, lack, library, prefix, record, run
from hosts import NAMES, OPEN_MPIS, Hosts, Mpi, expect_whole, reports, write_script


def test_clocks_kernels_and_libraries_differ(hosts: Hosts, folder: Path) -> None:
    # glibc leaves this one empty, so nothing else on the hosts misses it.
    system = next(Path("/usr/lib").glob("*/libanl.so.1"), None) or lack("libanl")
    builds = {name: library("plugin.c", f"-DNAME=built_for_{name}", level)
              for name, level in zip(NAMES, ["-O2", "-O1", "-Os"])}
    for name, own in builds.items():
        hosts.shell(name, 'mount --bind "$1" "$2"', own, system)
    uptimes = [float(hosts.shell(name, "cat /proc/uptime").split()[0]) for name in NAMES]
    assert uptimes[2] - uptimes[0] > 1e5

    started = time.monotonic()
    hosts.record(folder, [*Mpi("mpich").on(), build("plugin_host.c"), 1, 0.1, system])
    elapsed_s = time.monotonic() - started
    table = expect_whole(folder, {"first_hidden": 0.15, "unknown_function": 0,
                                  **{f"built_for_{name}": 0.1 for name in NAMES}})
    assert 0.17 < table.variant["wall_s"] < elapsed_s
    assert table.row("built_for_odd")["cells"][0]["time_s"] == pytest.approx(
        table.cpu_s("built_for_odd") / table.variant["width"])
    assert not (folder / "run/raw").exists()
    kernels = dict(sqlite3.connect(folder / "run/profile.db").execute(
        "SELECT name, kernel FROM host"))
    assert sorted(kernels) == sorted(NAMES)
    assert kernels["odd"].startswith("2.6") == hosts.old_kernel


def test_phases_line_up_across_hosts(hosts: Hosts, folder: Path) -> None:
    """The hosts' monotonic clocks differ by days. Each rank's phases follow its own start."""
    result = hosts.record(
        folder, [*Mpi("mpich").on(*NAMES[1:]), build("timeline_patterns.c"), "phases"])
    starts_s = [float(word) for word in result.out.split()]
    late_s = max(starts_s) - min(starts_s)
    data = compare(folder, "run", "--view", "timeline").data
    cell = next(row["cells"][0] for row in data["timeline"] if row["name"] == "solve")
    expect_borders(cell, 0.6, 1.6, late_s)
    assert "aligned to within" in data["notes"]["timeline"][0]


def test_another_hosts_kernel_is_named(folder: Path) -> None:
    """The hosts of the other tests have no right to sample the kernel."""
    if not re.search("kernel samples +by function", run(["crossprof", "doctor"], folder).out) \
            or run(["unshare", "--uts", "--mount", "true"], folder, status=None).status:
        raise unittest.SkipTest("this takes root, and perf_event")
    (folder / "boot").write_text(f"{uuid.uuid4()}\n")
    away = 'hostname away; mount --bind boot /proc/sys/kernel/random/boot_id; exec "$0"'
    record(folder, ["unshare", "--uts", "--mount", "sh", "-ec", away, build("in_kernel.c")])
    table = compare(folder, "run")
    assert table.cpu_s(module="kernel") > 0.5 and table.cpu_s("unknown_kernel_region") < 0.1


@pytest.mark.parametrize("name, used", [("openmpi4", NAMES), ("mpich", NAMES),
                                        ("openmpi5", NAMES[1:])])
def test_node_local_disks_are_gathered(name: str, used: list[str], hosts: Hosts,
                                       folder: Path) -> None:
    mpi = Mpi(name)
    (folder / "local").mkdir()
    for host in NAMES[1:]:
        hosts.cover(host, folder / "local")
    result = hosts.record(folder, [*mpi.on(*used), mpi.program()], name="local/run",
                          status=0 if "head" in used else 1)
    assert len(reports(result.out)) == len(used)
    assert "not shared" in result.err and "crossprof finish" in result.err
    assert ("ranks 1-2 of 3 missing.\n  Only head wrote" in result.err) == ("head" in used)

    for host in NAMES[1:]:
        hosts.shell(host, 'cd "$1"; cp -R local/run/raw "from-$2"', folder, host)
        hosts.shell("head", 'cd "$1"; cp -R "from-$2/." local/run/raw', folder, host)
    hosts.run(["crossprof", "finish", "local/run"], folder)
    expect_whole(folder, {"work": 0.1 * len(used)}, len(used), len(used), name="local/run")


def test_rank_that_cannot_write_still_runs(hosts: Hosts, mpi: Mpi, folder: Path) -> None:
    (folder / "disk").mkdir()
    hosts.cover("plain", folder / "disk", "ro")
    result = hosts.record(folder, [*mpi.on(), mpi.program()], name="disk/run")
    assert len(reports(result.out)) == 3
    assert result.err.count("rank 1: cannot write to") == 1
    assert "rank 1 of 3 missing.\n  Several hosts wrote" in result.err
    compare(folder, "disk/run").expect({"work": 0.2})


def test_mpich_runs_where_the_collector_is_not_installed(hosts: Hosts, folder: Path) -> None:
    mpi = Mpi("mpich")
    with hosts.without_crossprof("plain"):
        result = hosts.record(folder, [*mpi.on(), mpi.program()])
    assert len(reports(result.out)) == 3
    assert "rank 1 of 3 missing" in result.err and "not installed there" in result.err
    assert not compare(folder, "run").variant["complete"]


@pytest.mark.parametrize("name", OPEN_MPIS)
def test_missing_agent_is_noticed_and_no_agent_saves_the_job(name: str, hosts: Hosts,
                                                             folder: Path) -> None:
    mpi = Mpi(name)
    with hosts.without_crossprof("plain"):
        for label, used in [("some", ["head", "plain"]), ("all", ["plain"])]:
            lost = hosts.record(folder, [*mpi.on(*used), mpi.program()], name=label, status=None)
            assert not reports(lost.out) and "add --no-agent" in lost.err, lost
        saved = hosts.record(folder, [*mpi.on(), mpi.program()], "--no-agent")
    assert len(reports(saved.out)) == 3
    assert "ranks 1-2 of 3 missing" in saved.err and "is not forwarded" in saved.err


def test_launches_of_one_size_do_not_hide_each_others_gaps(hosts: Hosts, folder: Path) -> None:
    mpi = Mpi("mpich")
    drop = write_script(folder / "drop", '[ "$PMI_RANK" = "$1" ] && unset LD_PRELOAD', "shift",
                        '"$@"', "true")
    launch = [*mpi.launcher(), "-host", "plain:4,odd:1", "-n", 5, drop]
    job = write_script(folder / "job", *([*launch, rank, build("spin.c"), 0.03]
                                         for rank in [1, "none", 4]))
    hosts.record(folder, [job])
    table = compare(folder, "run")
    missing = sorted(line for line in table.data["warnings"] if "missing from" in line)
    assert len(missing) == 2 and not table.variant["complete"]
    assert "rank 1 of 5 missing from a launch of spin" in missing[0]
    assert "environment was likely not forwarded" in missing[0]
    assert "rank 4 of 5 missing from a launch of spin" in missing[1]


def test_ranks_that_were_not_chosen_are_not_missing(hosts: Hosts, folder: Path) -> None:
    command = [*Mpi("mpich").on(), build("spin.c"), 0.1]
    hosts.record(folder, command, "--ranks", "2-9,0")
    expect_whole(folder, {"work": 0.2}, ranks=2, hosts=2)
    with hosts.without_crossprof("odd"):
        result = hosts.record(folder, command, "--ranks", "2-9,0", name="lacking")
    assert "rank 2 of 3 missing" in result.err


def test_exec_reaches_ranks_that_get_no_environment(hosts: Hosts, folder: Path) -> None:
    hosts.run([*Mpi("mpich").on(), "-envnone", prefix() / "bin/crossprof-exec", "-o", "run", "--",
               build("spin.c"), 0.1], folder)
    expect_whole(folder, {"work": 0.3})


def test_doctor_notices_a_node_local_disk(hosts: Hosts, folder: Path) -> None:
    hosts.cover("plain", folder)
    doctor = 'cd "$1"; "$2" doctor || true'
    warning = "the current folder is on this host's own disk"
    assert warning in hosts.shell("plain", doctor, folder, prefix() / "bin/crossprof")
    assert warning not in hosts.shell("plain", doctor, "/proc", prefix() / "bin/crossprof")
