"""The stand-in for the compiler: each build gets its compiler and flags, or has no place."""

from __future__ import annotations

import json
import re
from pathlib import Path

import pytest

from harness import compare, run, tool

MAIN = "void work(void);\nint main(void) { work(); return 0; }\n"
WORK = "void work(void) { for (volatile long i = 0; i < 60000000; i++); }\n"
MAKEFILE = "CC = {}\nCFLAGS = -O1 -g -march=native\napp: main.o work.o\n\t$(CC) $^ -o $@\n"


@pytest.fixture
def project(folder: Path) -> Path:
    tool("clang")
    (folder / "main.c").write_text(MAIN)
    (folder / "work.c").write_text(WORK)
    (folder / "Makefile").write_text(MAKEFILE.format("gcc"))
    return folder


def sweep(folder: Path, build: str, command: str = "./app", status: int = 0,
          **variables: str) -> str:
    """Sweep one variant, `v`, whose variables lack their CROSSPROF_. Returns the messages."""
    variant = {f"CROSSPROF_{name}": value for name, value in variables.items()}
    plan = {"build": build, "run": command, "repeats": 1, "variants": {"v": variant}}
    folder.chmod(0o777)
    (folder / "sweep.yaml").write_text(json.dumps(plan))
    return run(["crossprof", "sweep", "sweep.yaml", "-o", "out"], folder, status=status,
               ordinary=True).err


def producers(folder: Path, program: str = "app") -> dict[str, str]:
    text = run(["readelf", "--debug-dump=info", "--dwarf-depth=1", f"out/.build/v/{program}"],
               folder).out
    units = re.findall(r"DW_AT_producer +:(.*)\n(?:.*\n)+? *<\w+> +DW_AT_name .*?([\w.]+)\n", text)
    return {name: producer for producer, name in units}


def files(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")
            if path.is_file() and not {"out", "sweep.yaml"} & set(path.parts)}


@pytest.mark.parametrize("compiler", ["/usr/bin/gcc", "cc", "mpicc",
                                      pytest.param("ccache gcc", marks=pytest.mark.extended)])
def test_a_built_project_is_compiled_again_and_left_alone(compiler: str, project: Path) -> None:
    if compiler.startswith(("mpi", "ccache")):
        tool(compiler.split()[0])
    (project / "Makefile").write_text(MAKEFILE.format(compiler))
    run(["make"], project)
    before = files(project)
    sweep(project, "make", COMPILER="clang", FLAGS="-O3")
    for name in "main.c", "work.c":
        made_by = producers(project)[name]
        assert "clang" in made_by and "-O3" in made_by
        assert "-O1" not in made_by and "native" not in made_by
    assert "clang" in compare(project, "out", "--view", "summary").data["summary"][0]["compiler"]
    assert files(project) == before


def test_flags_without_a_level_keep_the_projects(project: Path) -> None:
    sweep(project, "make", FLAGS="-funroll-loops")
    assert re.search("GNU.*-O1.*-funroll-loops", producers(project)["work.c"])


@pytest.mark.parametrize("build", ["make", "gcc main.c work.c -o app",
                                   "gcc -c main.c work.c && gcc *.o -o app",
                                   'p=$PWD; cd "$BUILD_DIR"; gcc "$p"/*.c -o "$p/app"'])
def test_one_file_gets_other_flags(build: str, project: Path) -> None:
    sweep(project, build, FLAGS="-O3 -ffast-math", FILE_FLAGS="\n./work.c : -O2\r\n")
    made_by = producers(project)
    assert re.search("-O3 .*-ffast-math", made_by["main.c"])
    assert "-O2" in made_by["work.c"] and "fast-math" not in made_by["work.c"]


def test_flags_of_the_old_compiler_go_unless_they_change_the_meaning(project: Path) -> None:
    build = "gcc -fipa-pta -Werror -Wlogical-op {} main.c work.c -o app"
    assert "clang ran without -fipa-pta" in sweep(project, build.format(""), COMPILER="clang")
    assert "-fshort-nonsense" in sweep(project, build.format("-fshort-nonsense"), status=1,
                                       COMPILER="clang")


@pytest.mark.parametrize("build, variables, message", [
    ("make", {"FLAGS": "-O3 -fnonsense"}, "did not get -fnonsense"),
    ("make", {"COMPILER": "no-such-cc"}, "no C compiler was found"),
    ("make", {"FILE_FLAGS": "src/work.c: -O2"}, "names such as work.c"),
    ("make", {"FILE_FLAGS": "work.c -O2"}, "FILE: FLAGS"),
    ("true", {"FLAGS": ""}, "compiled nothing"),
    ("make -C {}", {"FLAGS": ""}, "not into its own copy"),
])
def test_a_build_that_cannot_get_its_flags_fails(build: str, variables: dict[str, str],
                                                 message: str, project: Path) -> None:
    before = files(project)
    assert message in sweep(project, build.format(project), "./app", 1, **variables)
    assert files(project) == before


@pytest.mark.parametrize("build, command, message", [
    ("make", "{}/app", "which this build did not make"),
    ("gcc main.c libwork.a -o app", "./app", "was compiled before this build"),
])
def test_hot_code_of_another_build_has_no_place(build: str, command: str, message: str,
                                                project: Path) -> None:
    run(["sh", "-c", "make && ar rc libwork.a work.o"], project)
    assert message in sweep(project, build, command.format(project), 1, FLAGS="-O3")


def test_a_hot_library_from_elsewhere_is_no_fault(project: Path) -> None:
    run(["sh", "-c", "make && ar rc libwork.a work.o && mkdir own && mv main.c own"], project)
    sweep(project / "own", f"gcc main.c {project}/libwork.a -o app", COMPILER="clang")


def test_a_variant_that_only_relinks_fails_the_gate_without_the_stand_in_too(project: Path) -> None:
    run(["make"], project)
    (project / "sweep.yaml").write_text(
        "build: $CC main.o work.o -o $BUILD_DIR/app\nrun: $BUILD_DIR/app\nrepeats: 1\n"
        "matrix: {CC: [gcc, clang]}\n")
    errors = run(["crossprof", "sweep", "sweep.yaml", "-o", "out"], project, status=1).err
    assert re.search("clang is not what its name says: .*work.c was compiled by GNU", errors)
    assert "gcc is not" not in errors
    gate = run(["crossprof", "compare", "out", "--fail-if-slower", "5"], project, status=3)
    assert "clang has no usable run" in gate.err


def test_edits_to_the_project_reach_its_copy(project: Path) -> None:
    (project / "input").write_text("first")
    sweep(project, "make", "./app; cat input", FLAGS="-O2")
    made_ns = (project / "out/.build/v/app").stat().st_mtime_ns
    (project / "input").write_text("second")
    sweep(project, "make", "./app; cat input", FLAGS="-O2")
    assert [path.read_text() for path in project.glob("out/v/*/stdout*")] == ["second"]
    assert (project / "out/.build/v/app").stat().st_mtime_ns == made_ns
    (project / "work.c").write_text(WORK + "\n")
    sweep(project, "make", "./app; cat input", FLAGS="-O2")
    assert (project / "out/.build/v/app").stat().st_mtime_ns > made_ns


def test_folders_beside_the_project_are_private_too(project: Path) -> None:
    for name in "src", "bin":
        (project / name).mkdir()
    (project / "src/Makefile").write_text("../bin/app: ../main.c ../work.c\n\tgcc $^ -o $@\n")
    run(["make"], project / "src")
    before = files(project)
    sweep(project / "src", "make", "../bin/app", FLAGS="-O3")
    assert "-O3" in producers(project / "src")["work.c"] and files(project) == before


@pytest.mark.extended
def test_a_configured_cmake_folder_is_built_in_the_copy(project: Path) -> None:
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_executable(app main.c work.c)\n")
    run(["sh", "-c", "cmake -B made && cmake --build made"], project)
    before = files(project)
    sweep(project, "cmake --build made", "made/app", COMPILER="clang", FLAGS="-O2")
    assert "clang" in producers(project)["work.c"] and files(project) == before


def test_what_a_run_wrote_in_its_copy_is_not_replaced(project: Path) -> None:
    (project / "answer").write_text("old")
    (project / "answer").chmod(0o666)
    plan = {"build": "make", "run": f"./app; echo own >answer; echo other >{project}/answer",
            "check": "grep own answer", "repeats": 1, "variants": {"v": {"CROSSPROF_FLAGS": ""}}}
    (project / "sweep.yaml").write_text(json.dumps(plan))
    run(["crossprof", "sweep", "sweep.yaml", "-o", "out"], project)
    assert not compare(project, "out").data["variants"][0]["wrong_answer"]


@pytest.mark.parametrize("text", ["run: a\nmatrix: {CROSSPROF_FLAGS: [-O2, -O3]}",
                                  "run: a\nbuild: b\nrun-matrix: {CROSSPROF_FLAGS: [-O2, -O3]}"])
def test_flags_that_no_build_would_get_are_refused(text: str, folder: Path) -> None:
    (folder / "sweep.yaml").write_text(text)
    errors = run(["crossprof", "sweep", "sweep.yaml", "--dry-run"], folder, status=2).err
    assert "CROSSPROF_FLAGS" in errors and "no build" in errors


@pytest.mark.extended
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_one_command_with_fortran_modules_and_c(compiler: str, project: Path) -> None:
    tool("flang-new-19")
    (project / "m.f90").write_text(
        "module m\ninterface\nsubroutine work() bind(c)\nend\nend interface\nend\n")
    (project / "p.f90").write_text("use m\ncall work\nend\n")
    errors = sweep(project, "gfortran -ffree-line-length-none m.f90 p.f90 work.c -o app",
                   COMPILER=compiler, FLAGS="-O2 -fno-math-errno",
                   FILE_FLAGS="work.c: -O1 -fno-math-errno")
    made_by = producers(project)
    assert "-O1" in made_by["work.c"] and ("clang" in made_by["work.c"]) == (compiler != "gcc")
    assert ("flang" in made_by["p.f90"]) == ("ran without" in errors) == (compiler != "gcc")


def test_objects_outside_the_project_are_not_merely_relinked(project: Path) -> None:
    run(["sh", "-c", "mkdir own lib; mv *.c Makefile lib; ln -s ../lib own/lib; make -C lib; "
         "touch -d '1 hour ago' lib/*"], project)
    before = files(project / "lib")
    sweep(project / "own", "make -C lib", "lib/app", COMPILER="clang")
    assert "clang" in producers(project / "own")["work.c"] and files(project / "lib") == before
    build = f"gcc lib/main.c {project}/lib/work.o -o app"
    assert "work.o is from an earlier build" in sweep(project / "own", build, status=1, FLAGS="")
