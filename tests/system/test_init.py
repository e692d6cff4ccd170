"""crossprof init: a sweep file that works once its `run` line is edited."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

import pytest

from harness import SOURCE, compare, run, tool

# It builds in place, into a folder beside itself, with flags and a compiler of its own.
MAKEFILE = """CC = mpicc
CFLAGS = -O1 -fopenmp
../bin/solver: solver.o
\tmkdir -p ../bin
\t$(CC) $(CFLAGS) $^ -o $@ -lm
"""


def make_project(kind: str, folder: Path) -> None:
    sources = folder / "src" if kind == "make" else folder
    sources.mkdir(exist_ok=True)
    shutil.copy(SOURCE / "examples/solver.c", sources)
    if kind == "make":
        (sources / "Makefile.linux").write_text(MAKEFILE)
        (sources / "solver.o").write_text("stale")
    if kind == "cmake":
        shutil.copy(SOURCE / "examples/CMakeLists.txt", folder)


@pytest.mark.extended
@pytest.mark.parametrize("kind", ["make", "cmake"])  # The tutorial has a bare source file.
def test_one_edit_gives_a_ranking_with_rates_and_remarks(kind: str, folder: Path) -> None:
    tool("mpicc")
    make_project(kind, folder)
    before = set(folder.rglob("*"))
    assert "sweep sweep.yaml" in run(["crossprof", "init"], folder, ordinary=True).err
    file = folder / "sweep.yaml"
    text = re.sub("(?m)^(run: .*)", r"\1 40", file.read_text())
    file.write_text(re.sub(r"(?m)^((max-)?repeats): \d+", r"\1: 1", text))
    run(["crossprof", "sweep", file], folder, {"OMP_NUM_THREADS": 1}, ordinary=True)
    table = compare(folder, "crossprof-sweep", "--view", "functions,loops,summary")
    assert [variant["name"] for variant in table.data["variants"][:4]] == \
        ["gcc_o3", "gcc_native", "clang_o3", "clang_native"]
    assert all(cell["gflops"] > 0 for cell in table.row("react.*omp.*")["cells"])
    assert all(cell["remarks"] for cell in table.data["loops"][0]["cells"])
    for summary, compiler in zip(table.data["summary"], ["GNU", "GNU", "clang", "clang"]):
        assert compiler in summary["compiler"] and "-O3" in summary["flags"]
    made = {path for path in set(folder.rglob("*")) - before if "crossprof-sweep" not in path.parts}
    assert made == {file}


def test_it_never_overwrites(folder: Path) -> None:
    (folder / "mine.yaml").write_text("mine")
    (folder / "link.yaml").symlink_to("elsewhere")
    for name in "mine.yaml", "link.yaml":
        assert "exists already" in run(["crossprof", "init", name], folder, status=1).err
    assert (folder / "mine.yaml").read_text() == "mine" and not (folder / "elsewhere").exists()


def test_an_empty_folder_gets_a_valid_file_and_a_warning(folder: Path) -> None:
    (folder / "my sweeps").mkdir()
    assert "no C, C++ or Fortran" in run(["crossprof", "init", "my sweeps/a.yaml"], folder).err
    assert "gcc_native" in run(["crossprof", "sweep", "my sweeps/a.yaml", "--dry-run"], folder).out


@pytest.mark.parametrize("name, is_built", [("a.ftn", True), ("a.FOR", True), ("a.cu", False)])
def test_sources_are_known_by_their_extensions(name: str, is_built: bool, folder: Path) -> None:
    (folder / name).write_text("      end\n")
    run(["crossprof", "init"], folder)
    assert (f" {name} " in (folder / "sweep.yaml").read_text()) == is_built


@pytest.mark.parametrize("files, line", [
    ("compat/Makefile src/Makefile src/a.c", "cd src\n"),
    ("src-mpi/Makefile src-openmp/Makefile src-openmp/a.c", "cd src-openmp\n"),
    ("c/CMakeLists.txt c/a.c docs/Makefile", "cmake -S c "),
    ("a.c vendor/Makefile", "gcc a.c -o "),
    ("configure.ac Makefile.am a.c", "autoreconf --install\n  ./configure\n  make\n"),
    ("configure Makefile.in a.c", "|\n  ./configure\n  make\n"),
    ("configure config.status Makefile.in Makefile a.c", "./config.status --recheck"),
    ("configure Makefile a.c", "|\n  make\n"),
])
def test_the_build_is_the_projects_own(files: str, line: str, folder: Path) -> None:
    for name in files.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    run(["crossprof", "init"], folder)
    assert line in (folder / "sweep.yaml").read_text()


def test_a_compiler_is_left_out_with_its_error(folder: Path) -> None:
    (folder / "a.c").touch()
    (folder / "icx").write_text("#!/bin/sh\necho 'icx: error: no licence' >&2; exit 1\n")
    (folder / "icx").chmod(0o755)
    errors = run(["sh", "-c", "PATH=$PWD:$PATH crossprof init"], folder).err
    for text in errors, (folder / "sweep.yaml").read_text():
        assert "icx is left out: icx: error: no licence" in text


@pytest.mark.extended
def test_a_cmake_project_that_expects_a_wrapper_and_sets_its_flags(folder: Path) -> None:
    tool("mpif90")
    (folder / "p.f90").write_text("use mpi\ninteger e\ncall mpi_init(e)\ncall mpi_finalize(e)\nend")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.10)\nproject(p Fortran)\n"
        'set(CMAKE_Fortran_FLAGS_RELEASE "-O1")\nadd_executable(p p.f90)\n')
    run(["crossprof", "init"], folder)
    file = folder / "sweep.yaml"
    text = re.sub(r"(?m)^((max-)?repeats|count|    native):.*", "", file.read_text())
    file.write_text(text + "repeats: 1\n")
    run(["crossprof", "sweep", file], folder, ordinary=True)
    units = run(["readelf", "--debug-dump=info", "crossprof-sweep/.build/gcc_o3/program"], folder)
    assert "-O3" in units.out and "-O1" not in units.out
