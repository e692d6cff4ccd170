"""The views that explain, on workloads with planted faults."""

import csv
import functools
import io
import re
from pathlib import Path

import pytest

from harness import (GOLDEN, WORKLOADS, Json, Result, Table, build, compare, compile_to,
                     expect_near, extended, generate, mpirun, record, run, tool, two_cpus)

pytestmark = pytest.mark.sanitized

VIEWS = "summary,categories,mpi,efficiency,threads,callers"
SECONDS = 0.8


def cells(table: Table, key: str, variant: int = 0) -> dict[str, Json]:
    return {row["name"]: row["cells"][variant] for row in reversed(table.data[key])}


def findings(table: Table) -> str:
    return "\n".join(finding["text"] for finding in table.data["findings"])


@functools.lru_cache(maxsize=None)
def uneven(mpi: str, compiler: str, *flags: str) -> Path:
    shown = run([tool(f"mpicc.{mpi}"), "-show"], WORKLOADS).out.split()[1:]
    return build("uneven.c", "-fopenmp", *flags, *shown, compiler=compiler)


def planted(folder: Path, mpi: str, program: Path, mode: str,
            policy: str = "passive") -> tuple[Result, Table]:
    two_cpus()
    job = [*mpirun(mpi, 2 if mode == "ranks" else 1), "--bind-to", "none", program, mode, SECONDS]
    result = record(folder, job, "--path-rate", 250, env={"OMP_WAIT_POLICY": policy})
    return result, compare(folder, "run", "--view", VIEWS)


def assert_efficiency(result: Result, table: Table, useful_s: list[float]) -> Json:
    """The elapsed time is the workload's own, whatever else the machine was doing."""
    elapsed_s, mean_s = result.reported("elapsed_s"), sum(useful_s) / 2
    efficiency = table.data["efficiency"][0]
    assert efficiency["threads"] == 2
    expect_near(efficiency["load_balance"], mean_s / max(useful_s), 0.03)
    expect_near(efficiency["communication"] * efficiency["cpu_availability"],
                max(useful_s) / elapsed_s, 0.03)
    expect_near(efficiency["parallel"], mean_s / elapsed_s, 0.03)
    return efficiency


def assert_category(table: Table, name: str, cpu_s: float) -> None:
    categories = cells(table, "categories")
    assert sum(cell["cpu_s"] for cell in categories.values()) == pytest.approx(table.cpu_s())
    expect_near(categories[name]["coverage_pct"], 100 * cpu_s / table.cpu_s(), 3)


@pytest.mark.resample
@pytest.mark.alone
def test_uneven_ranks(mpi: str, folder: Path) -> None:
    result, table = planted(folder, mpi, uneven(mpi, "gcc"), "ranks")
    efficiency = assert_efficiency(result, table, [SECONDS, SECONDS / 3])
    assert efficiency["mpi_parallel"] == efficiency["parallel"]
    assert efficiency["openmp_parallel"] is None
    assert_category(table, "Application", SECONDS * 4 / 3 + 0.4)

    calls = cells(table, "mpi_calls")
    waits = [result.reported(f"mpi_{rank}_s") for rank in range(2)]
    expect_near(calls["MPI_Allreduce"]["max_s"], max(waits), 0.02)
    expect_near(calls["MPI_Allreduce"]["min_s"], min(waits), 0.02)
    assert calls["MPI_Allreduce"]["max_rank"] == waits.index(max(waits))
    assert_category(table, "MPI", sum(cell["cpu_s"] for cell in calls.values()))
    assert ("MPI_Allreduce", "exchange") in [(row["name"], row["caller"])
                                             for row in table.data["mpi_callers"]]
    spread = cells(table, "threads")["compute"]
    assert spread["slowest"] == "rank 0" and spread["rank_imbalance"] == pytest.approx(1.5, abs=0.1)


@pytest.mark.resample
@pytest.mark.alone
@pytest.mark.parametrize("mode", ["threads", "serial"])
@pytest.mark.parametrize("mpi, compiler, policy", [
    ("openmpi", "gcc", "active"), extended("mpich", "gcc", "passive"),
    extended("mpich", "clang", "active"), ("openmpi", "clang", "passive")])
def test_uneven_threads_and_serial_code(mpi: str, compiler: str, policy: str, mode: str,
                                        folder: Path) -> None:
    result, table = planted(folder, mpi, uneven(mpi, compiler), mode, policy)
    useful_s = [SECONDS, SECONDS / (3 if mode == "threads" else 2)]
    efficiency = assert_efficiency(result, table, useful_s)
    assert efficiency["mpi_parallel"] > 0.97
    assert efficiency["mpi_parallel"] * efficiency["openmp_parallel"] == \
        pytest.approx(efficiency["parallel"])
    serial_s = SECONDS / 2 if mode == "serial" else 0
    assert efficiency["serial_share"] == \
        pytest.approx(serial_s / result.reported("elapsed_s"), abs=0.03)
    expect_near(efficiency["openmp_load_balance"], 1 if serial_s else 2 / 3, 0.03)

    assert_category(table, "Application", sum(useful_s) + 0.2)
    in_mpi_s = sum(cell["cpu_s"] for cell in cells(table, "mpi_calls").values())
    assert_category(table, "OpenMP", table.cpu_s() - sum(useful_s) - 0.2 - in_mpi_s)
    assert policy == "active" or cells(table, "categories")["OpenMP"]["cpu_s"] < 0.05
    assert not serial_s or "Parallel regions" not in findings(table)
    is_told = "rebuild_cells runs on one thread for 0." in findings(table)
    if serial_s and not is_told and table.variant["wall_s"] >= 3:
        pytest.skip("on this busy machine, the serial code is too small a part of the wall time")
    assert is_told == bool(serial_s)


@pytest.mark.extended
@pytest.mark.resample
@pytest.mark.alone
def test_runtimes_that_are_linked_statically(folder: Path) -> None:
    archives = ["-l:libmpich.a", "-l:libgomp.a", "-l:libucp.so.0", "-l:libucs.so.0",
                "-l:libhwloc.so.15", "-lm"]
    headers = [word for word in run([tool("mpicc.mpich"), "-show"], folder).out.split()
               if word.startswith("-I")]
    compile_to(folder / "uneven.o", "gcc", "-O2", "-c", "-fopenmp", "uneven.c", *headers)
    program = compile_to(folder / "uneven", "gcc", folder / "uneven.o", *archives)
    _, table = planted(folder, "mpich", program, "threads", "active")
    assert_category(table, "Application", SECONDS * 4 / 3 + 0.2)
    assert_category(table, "OpenMP", table.cpu_s("(GOMP|gomp)_.*|do_spin|do_wait|cpu_relax"))
    assert cells(table, "mpi_calls")["MPI_Init_thread"]["cpu_s"] > 0


@pytest.mark.resample
@pytest.mark.extended  # Only libc6-dbg names the variants of memcpy.
def test_libraries_count_by_who_called_them(folder: Path) -> None:
    record(folder, [build("kinds.c", "-lm")], "--path-rate", 250)
    table = compare(folder, "run", "--view", "categories")
    for name in ["Application", "Math", "Memory", "I/O"]:
        expect_near(cells(table, "categories")[name]["coverage_pct"], 25, 8, name)


def test_call_trees_line_up_across_compilers_and_add_up(folder: Path) -> None:
    for compiler in ["gcc", "clang"]:
        program = build("phases.c", "-fopenmp", "-fno-optimize-sibling-calls", compiler=compiler)
        record(folder, [program], name=compiler,
               env={"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive", "WORK_SCALE": 0.2})
    table = compare(folder, "gcc", "clang", "--view", "callers,summary")

    def paths(key: str) -> dict[str, list[float]]:
        found, stack = {}, []
        for row in table.data[key]:
            stack[row["depth"]:] = [re.sub(r" \[omp.*", "[omp]", row["name"])]
            found[" ".join(stack)] = [cell["coverage_pct"] if cell else 0 for cell in row["cells"]]
        return found

    top, bottom = paths("call_tree"), paths("callers")
    for path, thirds in [("main serial", 1), ("main main[omp] kernel", 2), ("main", 3)]:
        assert top[path] == pytest.approx([100 * thirds / 3] * 2, abs=7), top
    assert bottom["kernel main[omp] main"] == pytest.approx([200 / 3] * 2, abs=7)

    gcc, clang = table.data["summary"]
    assert "GNU C" in gcc["compiler"] and "-O2" in gcc["flags"] and "clang" in clang["compiler"]
    text = run(["crossprof", "compare", "gcc", "clang", "--view", "summary"], folder).out
    assert re.search(r"^Compiler \*", text, re.M) and re.search(r"^Ranks +1", text, re.M)


def test_binding_is_shown_and_sharing_warned_of(folder: Path) -> None:
    cpus = two_cpus()
    for name, places in [("apart", cpus), ("together", cpus[:1])]:
        record(folder, [build("phases.c", "-fopenmp")], name=name, env={
            "OMP_NUM_THREADS": 2, "OMP_PLACES": ",".join(f"{{{cpu}}}" for cpu in places),
            "OMP_WAIT_POLICY": "passive", "WORK_SCALE": 0.1})
    table = compare(folder, "apart", "together", "--view", "summary,efficiency")
    apart, together = table.data["summary"]
    assert (apart["binding"], together["binding"]) == \
        ("each thread to 1 CPU", "all threads to the same 1 CPU")
    assert together["shared_cores"] == "2 busy threads on 1 CPU" != apart["shared_cores"]
    assert "together has more threads than cores" in table.warnings
    assert "on 1 CPU in together" in compare(folder, "apart", "together").warnings
    alike = compare(folder, "together", "together", "--view", "efficiency").warnings
    assert "on 1 CPU in every variant" in alike and "(2 on 1), as has 1 more" in alike


def test_a_large_run_names_its_slowest_and_an_even_one_has_no_finding(folder: Path) -> None:
    generate(folder / "large", 40, 8)
    table = compare(folder, "large", "--view", "threads,efficiency")
    spread = cells(table, "threads")["function_100"]
    assert spread["slowest_rank"] >= 35 and spread["slowest_host"] >= "node0017"
    assert re.fullmatch(r"rank 3\d thread \d on node001\d", spread["slowest"])
    expect_near(spread["host_imbalance"], 1.29 / 1.146, 0.03)
    assert re.search(r"Ranks are unevenly loaded: rank 3\d on node", findings(table))
    for name in ["a", "b"]:
        record(folder, [build("spin.c")], name=name)
    assert compare(folder, "a", "b").data["findings"] == []


def test_a_costly_library_is_found(folder: Path) -> None:
    record(folder, [build("kinds.c", "-lm"), 0.02], name="quick")
    record(folder, [build("kinds.c", "-lm"), 1.5], name="slow")
    text = run(["crossprof", "compare", "quick", "slow"], folder).out
    assert re.search(r"\n- slow spends 1\.\d\d s in maths libraries, against 0\.0", text)


def test_views_say_what_is_missing(folder: Path) -> None:
    record(folder, [build("spin.c", "-g0")], "--path-rate", 0)
    table = compare(folder, "run", GOLDEN / "report.md", "--view", VIEWS)
    for key in ["categories", "mpi_calls", "efficiency", "call_tree"]:
        assert "run has no paths" in " ".join(table.data["notes"][key])
    assert cells(table, "categories")["Application"]["coverage_pct"] > 80
    assert cells(table, "categories", 1)["Application"]["time_s"] > 5
    assert table.data["efficiency"][1]["parallel"] is None and table.data["call_tree"] == []
    assert "GCC" in table.data["summary"][0]["compiler"] and not table.data["summary"][0]["flags"]


@pytest.mark.parametrize("view", VIEWS.split(","))
def test_each_view_in_each_format(view: str) -> None:
    def output(*words: object, columns: int = 160, status: int = 0) -> str:
        variants = ["v1/gcc.db", "v1/clang.db", "report.md"]
        return run(["crossprof", "compare", *variants, "--view", view, *words], GOLDEN,
                   {"COLUMNS": columns}, status=status).out

    for columns in [50, 80, 300]:
        assert max(map(len, output(columns=columns).splitlines())) <= columns
    lines = list(csv.reader(io.StringIO(output("--format", "csv"))))
    assert len(lines) > 4 and len({len(line) for line in lines}) == 1
    blocks = output("--format", "markdown").split("###")[1:]
    assert blocks
    for block in blocks:
        rows = [line for line in block.splitlines() if line.startswith("|")]
        assert len(rows) > 2 and len({len(re.split(r"(?<!\\)\|", row)) for row in rows}) == 1
    output("--format", "oneview", status=2)
