"""record --messages. tests/cluster/test_messages_on_hosts.py has every MPI and binding."""

import csv
import io
import re
from pathlib import Path

import pytest

from harness import (SOURCE, WORKLOADS, Word, build, compare, library, mpirun, real_program,
                     record, run, tool)
from known_messages import (AWKWARD, AWKWARD_PAIRS, CALLERS, NEWER, PAIRS, Messages,
                            expect_freed_handles, expect_session_beside_world)

pytestmark = pytest.mark.extended


def mpi_program(source: str, *flags: Word, mpi: str = "openmpi") -> Path:
    return build(f"messages/{source}", "-fno-optimize-sibling-calls", *flags,
                 compiler=f"mpicc.{mpi}")


def counted(folder: Path, command: list[Word], *options: Word) -> Messages:
    record(folder, command, "--messages", *options, ordinary=True)
    return Messages(folder)


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_table_of_calls_agrees_with_the_header(mpi: str, folder: Path) -> None:
    (folder / "table.c").write_text(
        '#include <mpi.h>\n#include "messages/calls.h"\n'
        "#define ROW(name, words, shape, flags) @name words shape flags;\nMPI_CALLS(ROW)\n")
    text = run([tool(f"mpicc.{mpi}"), "-E", "-P", f"-I{SOURCE}/collector", "table.c"], folder).out
    declared = dict(re.findall(r"int\s+PMPI_(\w+)\s*\(([^)]*)\)", text))
    rows = [row for row in re.findall(r"@(\w+) (\d+) (\w+) ([^;]*);", text) if row[0] in declared]
    assert len(rows) > 150
    for name, words, shape, flags in rows:
        parameters = declared[name]
        assert int(words) == (0 if parameters == "void" else parameters.count(",") + 1), name
        assert shape == "PLAIN" or ("LARGE" in flags) == ("MPI_Count" in parameters), name


def test_patterns_in_every_format(folder: Path) -> None:
    found = counted(folder, [*mpirun("openmpi", 4), mpi_program("patterns.c")], "--waits")
    assert found.callers == CALLERS and found.pairs == PAIRS
    assert found.cells["MPI_Isend"]["sizes"] == [{"up_to_bytes": 128, "calls": 20},
                                                 {"up_to_bytes": 1024, "calls": 20}]
    assert found.cells["MPI_Bcast"]["sizes"] == [{"up_to_bytes": 0, "calls": 2},
                                                 {"up_to_bytes": 512, "calls": 2}]
    assert found.totals["all"]["same_host_pct"] == 100
    assert found.totals["point-to-point"]["bytes"] == 17808

    def report(*words: str) -> str:
        return run(["crossprof", "report", "run", *words], folder).out

    assert ["3", "to", "0", "point-to-point", "8", "4048", "22.02", "100.00"] in [
        line.split() for line in report("--view", "messages").splitlines()]
    rows = list(csv.DictReader(io.StringIO(report("--view", "messages", "--format", "csv"))))
    assert {(int(row["from"]), int(row["to"]), row["kind"]): (int(row["calls"]), int(row["bytes"]))
            for row in rows if row["view"] == "messages"} == PAIRS
    rows = list(csv.DictReader(io.StringIO(report("--view", "mpi", "--format", "csv"))))
    assert [row["bytes"] for row in rows if row["name"] == "MPI_Isend"] == ["17600"] * 2


def test_without_the_option_nothing_is_counted(folder: Path) -> None:
    record(folder, [*mpirun("openmpi", 4), mpi_program("patterns.c")])
    found = Messages(folder)
    assert found.cells and not found.pairs and not found.totals
    for cell in found.cells.values():
        assert (cell["calls"], cell["bytes"], cell["sizes"]) == (None, None, None)
    assert "record it with --messages" in found.data["notes"]["message_totals"][0]
    header = run(["crossprof", "report", "run", "--view", "mpi", "--format", "csv"], folder).out
    assert header.splitlines()[0].endswith("max_rank,cpu_s")


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_awkward_calls(mpi: str, folder: Path) -> None:
    found = counted(folder, [*mpirun(mpi, 4), mpi_program("awkward.c", mpi=mpi)])
    newer = NEWER if mpi == "mpich" else {}
    assert found.callers == {**AWKWARD, **newer}
    assert {key: counts for key, counts in found.pairs.items() if key in AWKWARD_PAIRS} == \
        AWKWARD_PAIRS
    assert found.cells["MPI_Get"]["fetched_bytes"] == 80
    assert found.cells["MPI_File_read"]["fetched_bytes"] == 400


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_threads(mpi: str, folder: Path) -> None:
    found = counted(folder, [*mpirun(mpi, 2), mpi_program("awkward.c", mpi=mpi), "threads"])
    assert found.callers["in_a_thread", "MPI_Sendrecv"] == (6000, 72000)
    assert found.pairs == {(rank, rank, "point-to-point"): (3000, 36000) for rank in (0, 1)}


@pytest.mark.parametrize("place, flag", [
    *((place, flag) for place in ["before", "after", "linked"] for flag in ["-UEARLY", "-DEARLY"]),
    ("within", "-UEARLY")])
def test_another_tool(place: str, flag: str, folder: Path) -> None:
    other = mpi_program("tool.c", "-shared", "-fPIC", "-D_GNU_SOURCE", flag)
    order = {"before": '"$0 $LD_PRELOAD"', "after": '"$LD_PRELOAD $0"'}.get(place)
    extra = {"linked": [other], "within": ["messages/tool.c"]}.get(place, [])
    program = mpi_program("patterns.c", *(WORKLOADS / name for name in extra))
    start = ["sh", "-c", f'LD_PRELOAD={order} exec "$1"', other] if order else []
    result = record(folder, [*mpirun("openmpi", 4), *start, program], "--messages")
    assert result.err.count("the tool saw 10\n") == 4
    assert Messages(folder).callers == CALLERS


def test_chosen_ranks_under_crossprof_exec(folder: Path) -> None:
    run([*mpirun("openmpi", 4), "crossprof-exec", "-o", "run", "--messages", "--ranks", "1,2",
         "--path-rate", 0, "--", mpi_program("patterns.c")], folder)
    found = Messages(folder)
    assert found.pairs == {key: counts for key, counts in PAIRS.items() if key[0] in (1, 2)}
    assert found.callers["farm", "MPI_Send"] == (3, 48)
    # Nobody saw the hosts of the other ranks, their part in a reduction, or any path.
    assert found.totals["all"]["same_host_pct"] is None
    assert found.cells["MPI_Allreduce"]["waiting_pct"] is None
    assert found.cells["MPI_Send"]["time_s"] is None
    assert "ranks that were measured" in " ".join(found.data["notes"]["mpi_calls"])


def scene(folder: Path, name: str, ranks: int = 2, mpi: str = "openmpi") -> Messages:
    return counted(folder, [*mpirun(mpi, ranks), mpi_program("scenes.c", mpi=mpi), name])


def test_pauses(folder: Path) -> None:
    assert scene(folder, "paused").calls == {
        "MPI_Sendrecv": (4, 2 * 808), "MPI_Start": (2, 48), "MPI_Recv": (2, 0), "MPI_Wait": (2, 0)}


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_handles_freed_during_another_threads_call(mpi: str, folder: Path) -> None:
    expect_freed_handles(scene(folder, "frees", 1, mpi))


def test_duration_ends_the_counts_of_a_sleeping_rank(folder: Path) -> None:
    command = [*mpirun("mpich", 1), mpi_program("scenes.c", mpi="mpich"), "sleeps"]
    # On a busy machine the first call too may come after the end.
    assert counted(folder, command, "--duration", 0.5).calls in ({"MPI_Sendrecv": (1, 8)}, {})


def test_forked_child(folder: Path) -> None:
    assert scene(folder, "forks").calls == {"MPI_Sendrecv": (2, 16)}


def test_spawned_ranks_are_outside_the_world(folder: Path) -> None:
    assert scene(folder, "spawns", 1).pairs == {(0, None, "point-to-point"): (1, 40),
                                                (1, 2, "point-to-point"): (1, 16),
                                                (2, 1, "point-to-point"): (1, 16)}


def test_session_without_a_world(folder: Path) -> None:
    found = scene(folder, "session", mpi="mpich")
    assert found.callers["swap_in_session", "MPI_Sendrecv_replace"] == (2, 64)
    assert found.pairs == {(None, None, "point-to-point"): (2, 64)}


def test_session_that_outlasts_the_world(folder: Path) -> None:
    expect_session_beside_world(scene(folder, "session and world", mpi="mpich"))


def test_waiting_for_the_last_rank(folder: Path) -> None:
    found = scene(folder, "waiting")
    cells = {row["caller"]: row["cells"][0] for row in found.data["mpi_callers"]
             if row["name"] == "MPI_Allreduce"}
    assert cells["late_rank"]["waiting_pct"] > 55 and cells["slow_operation"]["waiting_pct"] < 45
    # The wrappers lie on every path, and hide neither the call nor its caller.
    slow = cells["slow_operation"]
    assert slow["calls"] == 4 and slow["sizes"] == [{"up_to_bytes": 1024, "calls": 4}]
    assert not [row for row in found.data["mpi_callers"] if "crossprof" in row["caller"]
                or row["caller"].startswith(("messages_", "MPI_"))]
    assert slow["cpu_s"] > 0.1


def expect_uncounted(folder: Path, reason: str) -> None:
    found = Messages(folder)
    assert not found.calls and not found.pairs and not found.totals
    assert reason in found.table.warnings and reason in found.data["notes"]["message_totals"][0]


def test_unknown_mpi_is_left_alone(folder: Path) -> None:
    program = build("messages/stand_in.c", library("messages/stand_in.c", "-DLIBRARY"))
    assert record(folder, [program], "--messages").out == "7 absent\n"
    expect_uncounted(folder, "not one that crossprof recognises")


@pytest.mark.parametrize("scope, reason", [("own", "no process was seen to start MPI"),
                                           ("global", "some calls of MPI_Allreduce went past")])
def test_functions_that_are_looked_up_by_name(scope: str, reason: str, folder: Path) -> None:
    tool("mpirun.mpich")
    command: list[Word] = [build("messages/by_name.c"), "libmpich.so.12", scope]
    record(folder, command, "--messages")
    expect_uncounted(folder, reason)
    record(folder, command, "--messages", "--force", env={"LD_PRELOAD": "libmpich.so.12"})
    calls, size = Messages(folder).callers["main", "MPI_Allreduce"]
    assert calls and size == 8000000 * calls


def test_names_like_those_of_a_static_mpi(folder: Path) -> None:
    """The first of the two is a process without counts."""
    serial = build("messages/stand_in.c", library("messages/stand_in.c", "-DLIBRARY"))
    found = counted(folder, [*mpirun("openmpi", 1), "sh", "-c", '"$0" && "$1" names', serial,
                             mpi_program("scenes.c")])
    assert found.calls == {"MPI_Sendrecv": (1, 8)}


def test_static_mpi(folder: Path) -> None:
    words = run([tool("mpicc.mpich"), "-show"], folder).out.split()
    program = build("messages/patterns.c", *(word for word in words if word[:2] == "-I"),
                    "-l:libmpich.a", "-lm",
                    *(f"-l:lib{name}" for name in ["hwloc.so.15", "ucp.so.0", "ucs.so.0"]))
    assert record(folder, [*mpirun("mpich", 4), program], "--messages").out == "4\n"
    expect_uncounted(folder, "linked statically")


@pytest.mark.sanitized
@pytest.mark.parametrize("accident", ["lost", "cut", "no rank"])
def test_a_total_never_lacks_a_rank(accident: str, folder: Path) -> None:
    run([*mpirun("openmpi", 4), "crossprof-exec", "-o", "run", "--messages", "--",
         mpi_program("patterns.c")], folder)
    victim = min((folder / "run/raw").glob("*/*.messages"))
    if accident == "cut":
        victim.write_bytes(victim.read_bytes()[:-3])
    else:
        victim.unlink()
    if accident == "no rank":
        victim.with_suffix("").unlink()
    expect_uncounted(folder, "only 3 of 4" if accident == "no rank" else "missing or damaged")


def test_callers_line_up_across_compilers(folder: Path) -> None:
    for name in ["gcc", "clang"]:
        run([tool("mpicc.openmpi"), "-O2", "-g", WORKLOADS / "messages/patterns.c", "-o", name],
            folder, {"OMPI_CC": tool(name)})
        record(folder, [*mpirun("openmpi", 4), f"./{name}"], "--messages", name=f"{name}.run")
    data = compare(folder, "gcc.run", "clang.run", "--view", "mpi").data
    rows = {(row["caller"], row["name"]): [cell and cell["calls"] for cell in row["cells"]]
            for row in data["mpi_callers"]}
    assert {key: rows[key] for key in CALLERS} == {
        key: [calls, calls] for key, (calls, _) in CALLERS.items()}


def monitored_pairs(folder: Path) -> dict[tuple[int, int], tuple[int, int]]:
    """What Open MPI's own monitoring saw of the program's point-to-point messages."""
    pairs = {}
    for line in "".join(path.read_text() for path in folder.glob("monitor.*.prof")).splitlines():
        if line.startswith("E\t"):
            _, sender, receiver, size, calls = line.split("\t")[:5]
            pairs[int(sender), int(receiver)] = (int(calls.split()[0]), int(size.split()[0]))
    return pairs


@pytest.mark.alone
@pytest.mark.parametrize("name", ["hpcc", "lammps"])
def test_real_programs_agree_with_open_mpi(name: str, folder: Path) -> None:
    monitoring = {"OMPI_MCA_pml_monitoring_enable": 2, "OMPI_MCA_pml_monitoring_enable_output": 3,
                  "OMPI_MCA_pml_monitoring_filename": folder / "monitor"}
    command = real_program(name, folder)
    command[1:1] = ["--bind-to", "none", "--mca", "mpi_yield_when_idle", 1]
    if name == "hpcc":
        text = (folder / "hpccinf.txt").read_text()
        (folder / "hpccinf.txt").write_text(text.replace("2000     size", "256      size"))
    else:
        text = (folder / "melt.lammps").read_text()
        (folder / "melt.lammps").write_text(text.rpartition("run ")[0] + "run 50\n")

    def results() -> list[str]:
        if name == "hpcc":
            lines = (folder / "hpccoutf.txt").read_text().splitlines()
            return [line for line in lines if line.startswith(("Success=", "HPL_RnormI="))]
        lines = (folder / "log.lammps").read_text().splitlines()
        return [line for line in lines if len(line.split()) == 6 and line.split()[0].isdigit()]

    record(folder, command, "--messages", env=monitoring)
    pairs = {key[:2]: counts for key, counts in Messages(folder).pairs.items()
             if key[2] == "point-to-point"}
    assert pairs and pairs == monitored_pairs(folder)
    with_counts = results()
    (folder / "hpccoutf.txt").unlink(missing_ok=True)
    run(command, folder)
    assert with_counts and with_counts == results()
