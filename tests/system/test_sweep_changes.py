"""What a sweep redoes after its files change, and which variants and runs are taken for alike."""

import os
from pathlib import Path

import pytest

from harness import compare, extended, run, tool
from sweeps import OUT, runs_of, saved, sweep, take

BUILDS = {
    "line": 'gcc -O1 $FLAGS app.c -o "$BUILD_DIR/app"',
    "unseen": 'env -u LD_PRELOAD gcc $FLAGS app.c -o "$BUILD_DIR/app"',
    "unseen-in-tree": 'env -u LD_PRELOAD gcc -g $FLAGS app.c -o app; cp app "$BUILD_DIR"',
    "copy": 'tar c --exclude=crossprof-s . | tar x -C "$BUILD_DIR"; make -C "$BUILD_DIR"',
    "in-tree": 'make -B; cp app "$BUILD_DIR"',
    "cmake": 'cmake -B "$BUILD_DIR" -DCMAKE_C_FLAGS=$FLAGS; cmake --build "$BUILD_DIR"',
}
RUN = 'date >>runs; "$BUILD_DIR/app" --in=input >output'
NOTHING = "0 builds and 0 runs to do"


def plan(build: str, run_line: str = RUN, more: str = "") -> str:
    return f"build: {build}\nrun: {run_line}\nrepeats: 1\n{more}variants:\n  a: {{FLAGS: -Wall}}\n"


def append(path: Path, text: str) -> None:
    path.write_text(path.read_text() + text)


@pytest.fixture
def app(folder: Path) -> Path:
    for name, text in {
        "app.c": '#include <time.h>\n#include "size.h"\n'
                 "int main(void) { for (volatile int i = N; clock() < 20000; i++); }\n",
        "size.h": "#define N 1000000\n",
        "Makefile": "app: app.o\napp.o: CFLAGS = $(FLAGS)\n",
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.13)\nproject(app C)\n"
                          "add_executable(app app.c)\n",
        "README": "Words.\n", "input": "1\n", "output": "old\n",
    }.items():
        (folder / name).write_text(text)
    (folder / "output").chmod(0o666)
    return folder


@pytest.mark.parametrize("kind, script", [
    ("line", "app.c"), ("unseen", "app.c"), ("unseen-in-tree", "app.c"),
    extended("copy", "Makefile"), extended("in-tree", "Makefile"),
    extended("cmake", "CMakeLists.txt")])
def test_changes_are_named_and_redone(kind: str, script: str, app: Path) -> None:
    tool({"cmake": "cmake", "copy": "make", "in-tree": "make"}.get(kind, "gcc"))
    text = plan(BUILDS[kind]) + "  b: {FLAGS: -Wextra}\n"
    sweep(app, text, ordinary=True)
    for name in ("app.c", "size.h", "input"):
        (app / name).touch()
    for name in ("README", "output"):
        append(app / name, "More.\n")
    assert NOTHING in sweep(app, text + "# A comment.\n", ordinary=True).err

    (app / "input").write_text("2\n")
    said = sweep(app, text, ordinary=True).err
    assert "input changed, which outdates runs of a, b." in said and "0 builds and 2 runs" in said
    append(app / script, "\n")
    assert f"{script} changed" in sweep(app, text, "--dry-run").err
    (app / "size.h").write_text("#define N 2000000\n")
    said = sweep(app, text, ordinary=True).err
    assert "size.h" in said and "2 builds and 2 runs" in said
    assert sorted(os.listdir(app / OUT / "a/.outdated")) == ["1-1", "2-1"]
    assert NOTHING in sweep(app, text, "--dry-run").out


def test_fortran_includes_and_modules(app: Path) -> None:
    (app / "n.inc").write_text("integer, parameter :: n = 1\n")
    (app / "m.f90").write_text("module m\ninteger, parameter :: k = 1\nend module\n")
    (app / "p.f90").write_text("use m\ninclude 'n.inc'\nprint *, n + k\n"
                               "do; call cpu_time(t); if (t > 0.02) exit; end do\nend\n")
    run([tool("gfortran"), "-c", "m.f90"], app)
    text = plan('gfortran p.f90 -o "$BUILD_DIR/app"')
    sweep(app, text)
    for name in ("n.inc", "m.f90"):
        (app / name).write_text((app / name).read_text().replace("1", "2"))
    run(["gfortran", "-c", "m.f90"], app)
    said = sweep(app, text, "--dry-run").err
    assert "n.inc" in said and "m.mod" in said


def test_another_compiler_behind_a_wrapper_and_the_setup(app: Path) -> None:
    for name in ("old", "new"):
        (app / name).mkdir()
        (app / name / "mycc").write_text(f'#!/bin/sh\nexec gcc -D{name} "$@"\n')
        (app / name / "mycc").chmod(0o755)
    text = plan(tool("mpicc") + ' app.c -o "$BUILD_DIR/app"',
                more="setup: PATH=$PWD/$TOOLS:$PATH OMPI_CC=mycc MPICH_CC=mycc\n")
    sweep(app, text, env={"TOOLS": "old"})
    assert NOTHING in sweep(app, text, env={"TOOLS": "old"}).err
    said = sweep(app, text, env={"TOOLS": "new"}).err
    assert "the command mycc changed" in said and "1 build and 1 run" in said


def edit_from_outside(name: str, text: str) -> str:
    """A command whose edit the sweep cannot tell from a user's."""
    edit = f"env -u LD_PRELOAD sh -c 'echo \"{text}\" >{name}'"
    return f"[ -e edited ] || {{ touch edited; {edit}; }}"


@pytest.mark.parametrize("when", ["-Wall", "-Wextra"])
def test_a_source_that_is_edited_between_builds(when: str, app: Path) -> None:
    edit = edit_from_outside("size.h", "#define N 5")
    build = f'|\n  echo $FLAGS >>builds; {BUILDS["line"]}\n  [ $FLAGS != {when} ] || {edit}'
    assert "size.h changed" in sweep(app, plan(build) + "  b: {FLAGS: -Wextra}\n").err
    assert len(take(app / "builds")) == (3 if when == "-Wall" else 4)
    assert saved(app, "a/1/repeat.json")["code_key"] == saved(app, "b/1/repeat.json")["code_key"]


def test_an_input_that_is_edited_between_runs(project: Path) -> None:
    (project / "input").write_text("1\n")
    edit = edit_from_outside("input", "2")
    sweep(project, f"run: |\n  cat input; ./spin 0.01\n  [ $X = a ] || {edit}\n"
                   "run-matrix: {X: [a, b]}\nrepeats: 2\n")
    assert [log.read_text()[0] for log in (project / OUT).glob("*/[12]/stdout.log")] == ["2"] * 4


def test_a_source_that_each_build_patches(app: Path) -> None:
    text = plan(f'sed -i "s/N .*/N ${{#FLAGS}}/" size.h; {BUILDS["line"]}') \
        + "  b: {FLAGS: -Wextra}\n"
    assert "changed" not in sweep(app, text).err
    assert NOTHING in sweep(app, text, "--dry-run").out
    append(app / "size.h", "int added;\n")
    assert "2 builds" in sweep(app, text, "--dry-run").out


def test_a_build_may_run_a_sanitized_program(app: Path) -> None:
    said = sweep(app, plan(f'gcc -fsanitize=address app.c -o probe; ./probe; {BUILDS["line"]}')).err
    assert "Trying again" not in said and runs_of(app) == {"a": 1}


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_build_without_notes_is_compared_before_it_gets_a_rival(is_edited: bool,
                                                                  app: Path) -> None:
    text = plan(BUILDS["line"])
    sweep(app, text)
    for notes in (".build-logs/a.sources", "a/1/.inputs"):
        (app / OUT / notes).unlink()
    assert "building it again" not in sweep(app, text).err
    if is_edited:
        (app / "size.h").write_text("#define N 5\n")
        os.utime(app / "size.h", (0, 0))
    assert "building it again" in sweep(app, text + "  b: {FLAGS: -Wextra}\n").err
    assert (app / OUT / "a/.outdated").exists() == is_edited
    assert saved(app, "a/1/repeat.json")["code_key"] == saved(app, "b/1/repeat.json")["code_key"]


def test_which_variants_have_the_same_code_and_run(app: Path) -> None:
    sweep(app, """
build: gcc -O1 $FLAGS app.c -o "$BUILD_DIR/app"; echo $DATA >"$BUILD_DIR/data"
run: exec "$BUILD_DIR/app" $WORD
repeats: 1
env: {FLAGS: -Wall -g, WORD: 1, DATA: 1}
variants:
  first: {}
  same: {FLAGS: -Wextra -g3}
  code: {FLAGS: -O0}
  word: {WORD: 2}
  data: {DATA: 2}
  threads: {OMP_NUM_THREADS: 1}
  unseen: {READ_BY_THE_PROGRAM: 1}
""")
    keys = {name: saved(app, f"{name}/1/repeat.json")["code_key"] for name in runs_of(app)}
    assert keys["first"] == keys["same"] and len(set(keys.values())) == 6


def test_unlike_runs_in_a_folder_are_kept_apart(project: Path) -> None:
    (project / "all").mkdir()
    for number, seconds, threads in [(1, 0.02, 1), (2, 0.04, 1), (3, 0.02, 1), (4, 0.02, 2)]:
        run(["crossprof", "record", "-o", f"all/{number}", "--", "sh", "-c",
             f"SEED={number} ./spin {seconds} >log.{number}"], project,
            env={"OMP_NUM_THREADS": threads})
    variants = compare(project, "all").data["variants"]
    assert [(variant["name"], variant["run_numbers"]) for variant in variants] \
        == [("all/1", [1, 3]), ("all/2", [2]), ("all/4", [4])]
