"""Causes outside a program's loops: each is named, its remedy gains, look-alikes get nothing."""

import platform
import re
import resource
import sqlite3
from pathlib import Path

import pytest

from harness import (ENGINES, GOLDEN, PASSIVE, WORKLOADS, Json, Table, Word, build, compare,
                     engine_options, extended, lack, record, run,
                     run_side_by_side)

KINDS = {"page_faults", "allocator", "dynamic_schedule", "locks", "atomics", "small_regions",
         "subnormals", "reference_blas", "array_temporary", "costly_library"}
FLANG = "flang-new-19"
LIBRARIES = Path(f"/usr/lib/{platform.machine()}-linux-gnu")
SETUPS = [("gcc", "perf"), extended("gcc", "timer"), extended("clang", "perf"),
          extended("clang", "timer")]


def program(compiler: str = "gcc", *flags: str) -> Path:
    is_fortran = compiler in ["gfortran", FLANG]
    return build("overheads.f90" if is_fortran else "overheads.c", "-fopenmp", *flags,
                 compiler=compiler)


def profile(folder: Path, command: list[Word], engine: str = "perf", name: str = "run",
            **variables: Word) -> tuple[Table, str]:
    result = record(folder, command, "--force", "--path-rate", 500, *engine_options(engine),
                    name=name, env={"OMP_NUM_THREADS": 2, **PASSIVE, **variables}, ordinary=True)
    return compare(folder, name, "--view", "functions,categories"), result.err


def found(table: Table) -> dict[str, Json]:
    return {one["kind"]: one for one in table.data["findings"] if one["kind"] in KINDS}


def expect_line(finding: Json, kernel: str, source: str = "overheads.c") -> None:
    """Compilers give a directive's call its line, or that of a statement beside it."""
    lines = (WORKLOADS / source).read_text().splitlines()
    line, = (number for number, text in enumerate(lines, 1) if text.endswith(f" of {kernel}"))
    slack = 3 if "$omp" in lines[line - 1] or "pragma" in lines[line - 1] else 0
    assert any(f"{source}:{line + more}" in finding["text"] for more in range(-slack, slack + 1))


def steps_per_second(table: Table, err: str) -> float:
    return float(err.split("steps=")[1].split()[0]) / table.cpu_s()


@pytest.mark.parametrize("compiler, engine", SETUPS)
@pytest.mark.parametrize("kernel, kind, cure", [
    ("allocate", "allocator", "reuse"), ("dynamic", "dynamic_schedule", "fixed"),
    ("critical", "locks", "reduce"), ("atomic", "atomics", "reduce")])
def test_cause_with_its_line(kernel: str, kind: str, cure: str, compiler: str, engine: str,
                             folder: Path) -> None:
    before = profile(folder, [program(compiler), kernel], engine)
    if "samples are withheld" in before[0].warnings:
        assert set(found(before[0])) <= {kind}
        assert "uneven_regions" not in [one["kind"] for one in before[0].data["findings"]]
        pytest.skip("the timer engine cannot sample threads that sleep often on a shared CPU")
    assert set(found(before[0])) == {kind}, before[0]
    expect_line(found(before[0])[kind], kernel)
    after = profile(folder, [program(compiler), cure], engine)
    assert not found(after[0]) and steps_per_second(*after) > 1.4 * steps_per_second(*before)


@pytest.mark.parametrize("compiler, engine", SETUPS)
@pytest.mark.parametrize("kernel", ["touch_once", "system_calls", "copy", "coarse", "uneven",
                                    "sticky"])
def test_look_alike(kernel: str, compiler: str, engine: str, folder: Path) -> None:
    table, _ = profile(folder, [program(compiler), kernel], engine)
    assert not found(table)


@pytest.mark.parametrize("compiler", ["gcc", extended("clang")])
def test_spinning_at_a_barrier_is_only_waiting(compiler: str, folder: Path) -> None:
    table, _ = profile(folder, [program(compiler), "uneven"], OMP_WAIT_POLICY="active")
    assert not found(table)


@pytest.mark.parametrize("compiler, engine", SETUPS)
def test_small_regions(compiler: str, engine: str, folder: Path) -> None:
    before = profile(folder, [program(compiler), "small"], engine)
    assert set(found(before[0])) == {"small_regions"}, before[0]
    expect_line(found(before[0])["small_regions"], "small")
    after = profile(folder, [program(compiler), "hoisted"], engine)
    assert not found(after[0]) and steps_per_second(*after) > 2 * steps_per_second(*before)


def test_the_runtimes_memory_is_not_the_programs(folder: Path) -> None:
    assert "allocator" not in found(profile(folder, [program(), "lone_regions"])[0])


def test_a_short_run_needs_a_large_share_and_some_samples(folder: Path) -> None:
    profile(folder, [program(), "allocate"])
    for path_s, wall_s, wanted in [(0.04, 0.04, True), (0.04, 0.4, False), (0.008, 0.008, False)]:
        database = sqlite3.connect(folder / "run/profile.db", isolation_level=None)
        total_ns, = database.execute("SELECT sum(self_ns) FROM path").fetchone()
        database.execute("UPDATE path SET self_ns = CAST(self_ns * ? AS INTEGER)",
                         [path_s * 1e9 / total_ns])
        database.execute("UPDATE run SET wall_ns = ?, waited_ns = 0", [int(wall_s * 1e9)])
        database.close()
        assert ("allocator" in found(compare(folder, "run"))) == wanted


@pytest.mark.parametrize("engine", ENGINES)
def test_memory_that_is_mapped_anew(engine: str, folder: Path) -> None:
    before, _ = profile(folder, [program(), "remap"], engine, "before")
    assert set(found(before)) == {"page_faults"}, before
    finding = found(before)["page_faults"]
    expect_line(finding, "remap")
    application, = (row for row in before.data["categories"] if row["name"] == "Application")
    assert application["cells"][0]["coverage_pct"] < 50

    variables = dict(re.findall(r"(\w+)=(\d+)", finding["remedy"]))
    after, _ = profile(folder, [program(), "remap"], engine, "after", **variables)
    assert not found(after) and after.cpu_s() < before.cpu_s() / 2
    assert after.variant["page_faults"] < before.variant["page_faults"] / 10
    for order in [("before", "after"), ("after", "before")]:
        both = found(compare(folder, *order))
        assert set(both) == {"page_faults"}
        assert "s in before, against 0.00 s in after" in both["page_faults"]["text"]


def test_malloc_is_not_blamed_for_the_programs_own_mapping(folder: Path) -> None:
    finding = found(profile(folder, [program(), "own_map"])[0])["page_faults"]
    expect_line(finding, "own_map")
    assert "MALLOC" not in finding["text"]


@pytest.mark.parametrize("compiler, engine", SETUPS)
def test_subnormal_numbers(compiler: str, engine: str, folder: Path) -> None:
    before = profile(folder, [program(compiler), "subnormal"], engine)
    assert "-ffast-math" in found(before[0])["subnormals"]["remedy"]
    assert found(before[0])["subnormals"]["places"][0]["function"] == "damp"
    after = profile(folder, [program(compiler, "-ffast-math"), "subnormal"], engine)
    assert not found(after[0])
    normal, slow, fast = (result.reported("steps") for result in run_side_by_side(
        [[program(compiler), "sticky"], [program(compiler), "subnormal"],
         [program(compiler, "-ffast-math"), "subnormal"]], folder))
    # Many Arm and AMD cores take little longer over such numbers.
    assert fast > 1.1 * slow or normal < 1.5 * slow


@pytest.mark.parametrize("compiler", ["gfortran", extended(FLANG)])
def test_fortran(compiler: str, folder: Path) -> None:
    before, _ = profile(folder, [program(compiler), "temporary"])
    assert set(found(before)) == {"array_temporary"}, before
    finding = found(before)["array_temporary"]
    expect_line(finding, "temporary", "overheads.f90")
    assert "-fstack-arrays" in finding["remedy"]
    after, _ = profile(folder, [program(compiler, "-fstack-arrays"), "temporary"])
    # flang still copies the array through its library.
    assert set(found(after)) <= ({"array_temporary"} if compiler == FLANG else set())
    # So its gain is smaller than the noise between two runs, and is judged within each run.
    shares = [table.cpu_s("malloc|c?free") / table.cpu_s() for table in [before, after]]
    assert shares[0] > 0.05 and shares[1] < shares[0] / 4
    table, _ = profile(folder, [program(compiler), "dynamic"])
    finding = found(table)["dynamic_schedule"]
    assert "kernels::dynamic" in finding["places"][0]["function"]
    if compiler != FLANG:  # flang gives the runtime's calls no line.
        expect_line(finding, "dynamic", "overheads.f90")


@pytest.mark.extended
def test_reference_blas(folder: Path) -> None:
    reference, tuned = LIBRARIES / "blas", LIBRARIES / "openblas-pthread"
    for library in [reference, tuned]:
        if not (library / "libblas.so.3").exists():
            lack(f"the BLAS in {library}")
    matrices = build("matrices.c", reference / "libblas.so.3")

    def multiply(library: Path, size: int, times: int) -> Table:
        return profile(folder, [matrices, size, times], LD_LIBRARY_PATH=library,
                       OPENBLAS_NUM_THREADS=1)[0]
    before, after = multiply(reference, 400, 30), multiply(tuned, 400, 30)
    assert set(found(before)) == {"reference_blas"}
    assert not found(after) and after.cpu_s() < 0.7 * before.cpu_s()
    # With tiny matrices, a tuned library too has much of its time in dgemm_ itself.
    assert not found(multiply(tuned, 1, 6000000))


def expect_one_touch(table: Table) -> None:
    size = 400 << 20
    assert size <= table.variant["peak_memory_bytes"] < size + (32 << 20)
    assert table.variant["page_faults"] == pytest.approx(size / resource.getpagesize(), rel=0.1)


@pytest.mark.parametrize("engine", ENGINES)
def test_usage(engine: str, folder: Path) -> None:
    expect_one_touch(profile(folder, [program(), "touch_once"], engine)[0])
    summary = run(["crossprof", "compare", "run", "--view", "summary"], folder).out
    assert "Peak memory" in summary and "Page faults" in summary


def test_killed_job_keeps_its_usage(folder: Path) -> None:
    record(folder, [program(), "killed"], status=137)
    expect_one_touch(compare(folder, "run"))


def test_older_runs_have_no_usage() -> None:
    variant = compare(GOLDEN, "v2/sum.db").variant
    assert variant["page_faults"] is None and variant["peak_memory_bytes"] is None
