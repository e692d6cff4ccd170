"""`crossprof count`: exact operations, bytes and loop counts, the roofs, and what it refuses."""

import csv
import io
import json
import platform
import shutil
import sqlite3
from pathlib import Path

import pytest

from counting import VIEWS, count, counted, known
from harness import (GOLDEN, PASSIVE, WORKLOADS, Table, build, compare, compile_to, extended,
                     library, record, run, tool)
from known_work import LENGTH, expect_known_work, loop_of, work_of

REPEATS = 1500


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O1"), ("gcc", "-Ofast -march=native -DREAL=float"), ("clang", "-O2 -no-pie -fno-pie"),
    extended("gcc", "-O0"), extended("gcc", "-Os -fcf-protection -no-pie -fno-pie"),
    extended("gcc", "-O3 -march=native"), extended("clang", "-O1 -DREAL=float"),
    extended("clang", "-Ofast -march=native"), extended("clang-19", "-O3 -march=native")])
def test_known_kernels(compiler: str, flags: str, folder: Path) -> None:
    words = [word for word in flags.split() if platform.machine() == "x86_64" or "-fcf" not in word]
    repeats = REPEATS // 4 if "-O0" in flags else REPEATS
    table = counted(folder, [known(*words, compiler=compiler), repeats], ordinary=True)
    expect_known_work(table, repeats, 0 if "-O0" in flags else 4 if "float" in flags else 8)
    if compiler == "gcc" and flags in ["-O0", "-O1"]:
        assert loop_of(table, "dot")["iterations"] == 4 * LENGTH * repeats


@pytest.mark.parametrize("compiler, flags", [
    ("gfortran", "-O1"), extended("gfortran", "-Ofast -march=native"),
    extended("flang-new-19", "-O1"), extended("flang-new-19", "-Ofast -march=native")])
def test_known_fortran(compiler: str, flags: str, folder: Path) -> None:
    table = counted(folder, [build("known_work.f90", "-fopenmp", *flags.split(),
                                   compiler=compiler)])
    flops = sum(row["cells"][0]["flops"] or 0 for row in table.data["work"]
                if row["module"] == "binary")
    assert flops == pytest.approx(2 * 2 * 65536 * 3000, rel=0.01)
    assert work_of(table, r".* \[omp.*")["flops"] == pytest.approx(2 * 65536 * 3000, rel=0.01)


@pytest.mark.alone
def test_two_ranks_add_up_and_one_is_refused(folder: Path) -> None:
    program = known("-O2", "-DWITH_MPI", compiler="mpicc.openmpi")
    launch = [tool("mpirun.openmpi"), "--bind-to", "none", "-n"]
    expect_known_work(counted(folder, [*launch, 2, program, 500]), 2 * 500)
    before = (folder / "run/profile.db").read_bytes()
    assert "1 rank was counted, but 2 recorded" in count(folder, [*launch, 1, program, 5],
                                                         status=1).err
    assert (folder / "run/profile.db").read_bytes() == before


def test_stripped_code_and_a_library_that_is_loaded_again(folder: Path) -> None:
    (folder / "plugin.c").write_text("""
        volatile double x = 1;
        static __attribute__((noinline)) void hidden(void)
        { for (int i = 0; i < 10000000; i++) x = x * 0.5 + 3; }
        void run(double seconds) { hidden(); __asm__ volatile(""); }""")
    compile_to(folder / "plugin.so", "gcc", "-O2", "-s", "-shared", "-fPIC", "plugin.c", cwd=folder)
    table = counted(folder, [build("plugin_host.c"), 3, 0.01, "./plugin.so", library("plugin.c")])
    work = work_of(table, r"plugin.so\+0x.*")
    assert (work["flops"], work["calls"]) == (3 * 2 * 10000000, 3)


@pytest.mark.extended
def test_dgemm_of_openblas(folder: Path) -> None:
    blas, = Path("/usr/lib").glob("*/openblas-pthread/libopenblas.so.0")
    program = compile_to(folder / "dgemm", "gcc", "-O2", WORKLOADS / "dgemm.c", blas)
    table = counted(folder, ["env", "OPENBLAS_NUM_THREADS=1", program, 1000, 12], roofs=True)
    rows = [row["cells"][0] for row in table.data["work"] if "openblas" in row["module"]]
    assert sum(cell["flops"] or 0 for cell in rows) == pytest.approx(12 * 2e9, rel=0.03)
    assert rows[0]["intensity"] > 0.5
    assert rows[0]["limit"] != "memory" and 0 < rows[0]["roof_pct"] <= 100


def test_one_count_serves_all_repeats_and_is_marked_in_every_format(folder: Path) -> None:
    command = [known("-O1"), 300]
    for repeat in [1, 2]:
        record(folder, command, "--rate", 4000, name=f"run/{repeat}", env=PASSIVE)
    for _ in range(2):  # The second replaces the first.
        count(folder, command)
    table = compare(folder, "run", *VIEWS)
    assert table.variant["runs"] == 2 and table.variant["roofs"] is None
    expect_known_work(table, 300)
    assert sorted(path.name for path in (folder / "run/1").iterdir()) == ["profile.db"]
    for name in ["text", "markdown", "oneview", "html"]:
        result = run(["crossprof", "report", "run", "--all", "--format", name], folder)
        assert "GFLOP/s is counted" in result.out + result.err
    lines = list(csv.DictReader(io.StringIO(
        run(["crossprof", "report", "run", "--format", "csv"], folder).out)))
    assert lines[0]["gflops_source"] == "counted" and float(lines[0]["gflops"]) > 0

    beside = compare(folder, "run", GOLDEN / "v1/gcc.db", *VIEWS)
    assert beside.data["variants"][1]["gflops_source"] is None
    assert "has no counts" in " ".join(beside.data["notes"]["work"])


def test_counters_keep_the_column_and_doctor_gives_the_difference(folder: Path) -> None:
    flops = work_of(counted(folder, [known("-O1"), 300]), "dot")["flops"]
    with sqlite3.connect(folder / "run/profile.db") as database:
        database.execute("INSERT INTO event VALUES (0, '(flops)', 1, 1, 1)")
        database.execute("INSERT INTO event_count SELECT 0, frame, flops * 11 / 10 FROM work")
    table = compare(folder, "run")
    cell = table.row("dot")["cells"][0]
    assert table.variant["gflops_source"] == "counters"
    assert cell["gflops"] * cell["time_s"] * 1e9 == pytest.approx(1.1 * flops)
    assert "+10.0%  dot" in run(["crossprof", "doctor", "run"], folder).out


def test_more_instructions_for_the_same_operations(folder: Path) -> None:
    for name, flags in [("plain", ["-O0"]), ("tuned", ["-O3"])]:
        record(folder, [known(*flags), 300], "--rate", 4000, name=name, env=PASSIVE)
        count(folder, [known(*flags), 300], name=name)
        with sqlite3.connect(folder / name / "profile.db") as database:
            database.execute("UPDATE run SET wall_ns = 1e8")
    texts = [each["text"] for each in compare(folder, "plain", "tuned").data["findings"]
             if each["kind"] == "more_instructions"]
    assert texts and all(text.startswith("plain runs ") for text in texts)


def test_what_is_refused_leaves_the_profile_as_it_was(folder: Path) -> None:
    shutil.copy(known("-O1"), folder / "solver")
    record(folder, ["./solver", 300], env=PASSIVE)
    record(folder, ["./solver", 600], "--delay", 0.05, name="part", env=PASSIVE)
    before = (folder / "run/profile.db").read_bytes()
    (folder / "other").mkdir()
    shutil.copy(known("-O3", "-march=native"), folder / "other/solver")
    for command, status, words in [
            (["other/solver", 1], 1, "not the build that was recorded"),
            (["sh", "-c", "other/solver 1"], 1, "not the build that was recorded"),
            ([known("-O0"), 1], 1, "no process ran the recorded build"),
            (["sh", "-c", "./solver 1; exit 7"], 7, "failed with status 7"),
            (["sh", "-c", "timeout -s KILL 1 ./solver 9999999; true"], 1, "without reporting")]:
        assert words in count(folder, command, status=status).err
        assert (folder / "run/profile.db").read_bytes() == before
        assert [path.name for path in (folder / "run").iterdir()] == ["profile.db"]
    assert "only a part" in count(folder, ["./solver", 600], name="part", status=1).err
    assert "not a run" in count(folder, ["./solver"], name=str(GOLDEN / "report.md"), status=1).err

    (folder / "solver").rename(folder / "moved")
    assert "another command" in count(folder, ["./moved", 5]).err
    assert "started 1 thread," in count(folder, ["./moved", 5], env={"OMP_THREAD_LIMIT": 1}).err
    assert "another command" in compare(folder, "run").warnings


def test_code_that_cannot_be_made_writable_runs_uncounted(folder: Path) -> None:
    command = [known("-O1"), 300]
    first = record(folder, command, env=PASSIVE)
    result = count(folder, [build("no_writable_code.c"), *command], status=1)
    assert result.out == first.out and "ran uncounted" in result.err and "writable" in result.err


@pytest.mark.extended
def test_a_sweep_counts_each_variant_once(folder: Path) -> None:
    shutil.copy(known("-O1"), folder / "solver")
    text = "run: OMP_NUM_THREADS=1 ./solver $N\nrun-matrix: {N: [200, 400]}\nrepeats: 1\n"
    command = ["crossprof", "sweep", "s.yaml", "-o", "out", "--format", "json", *VIEWS]
    for key, counts in [("", 0), ("count: true", 2), ("count: true", 0)]:
        (folder / "s.yaml").write_text(text + key)
        result = run(command, folder, PASSIVE)
        assert result.err.count("] count ") == counts, result.err
    table = Table(json.loads(result.out))
    assert [work_of(table, "dot", variant)["calls"] for variant in range(2)] == [800, 1600]
    assert "warning: 200: the counts" not in result.err


@pytest.mark.extended
def test_stacks_unwind_out_of_counted_code(folder: Path) -> None:
    command = [build("hostile/unwound_in_loop.cpp")]
    record(folder, command, "--rate", 4000, "--path-rate", 0)
    assert count(folder, command).out == "100 caught, 200 whole, 1 destroyed\n"
    assert work_of(compare(folder, "run", *VIEWS), "work")["calls"] >= 101


def test_code_may_take_the_address_that_it_is_at(folder: Path) -> None:
    here = "lea 0(%%rip), %0" if platform.machine() == "x86_64" else "adr %0, ."
    (folder / "here.c").write_text(f"""
        #include <stdio.h>
        volatile double x;
        int main(void) {{
            char *here = 0;
            for (int i = 0; i < 20000000; i++) {{ x = x + 1; asm volatile("{here}" : "=r"(here)); }}
            printf("%td\\n", here - (char *)main);
        }}""")
    table = counted(folder, [compile_to(folder / "here", "gcc", "-O1", "here.c", cwd=folder)])
    assert work_of(table, "main")["flops"] == 20000000


def test_work_before_an_exec_and_a_status_that_was_recorded_too(folder: Path) -> None:
    (folder / "again.c").write_text("""
        #include <unistd.h>
        volatile double x;
        int main(int argc, char **argv) {
            for (int i = 0; i < 20000000; i++) x = x + 1;
            return argc > 1 ? 5 : execl(argv[0], argv[0], "again", NULL);
        }""")
    command = [compile_to(folder / "again", "gcc", "-O1", "again.c", cwd=folder)]
    record(folder, command, status=5)
    count(folder, command, status=5)
    assert work_of(compare(folder, "run", *VIEWS), "main")["flops"] == 2 * 20000000
