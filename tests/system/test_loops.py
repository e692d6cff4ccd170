"""The views `lines` and `loops`, on kernels whose instructions are known."""

import contextlib
import functools
import os
import re
import shutil
import sqlite3
import unittest
from pathlib import Path

import pytest

import harness
from harness import WORKLOADS, Table, Word, build, compare, record, run
from marked_loops import KERNELS, column, loop_findings, marked, position

pytestmark = pytest.mark.sanitized

ONE_THREAD = {"OMP_NUM_THREADS": 1}
ROUNDS = 80000
OFTEN = ("--rate", 5000)
SCALAR = ("-O3", "-fno-tree-vectorize", "-fno-tree-slp-vectorize")
VECTOR = ("-O3",)
X86 = os.uname().machine == "x86_64"
BASIC_WIDTH = "128" if X86 else "NEON"


def need_cpu(feature: str) -> None:
    if not re.search(rf"\b{feature}\b", Path("/proc/cpuinfo").read_text()):
        raise unittest.SkipTest(f"this processor lacks {feature}")


@functools.lru_cache(maxsize=None)
def recorded(flags: tuple[str, ...], compiler: str = "gcc", argument: Word = ROUNDS,
             source: str = KERNELS) -> Path:
    folder = harness.new_folder()
    program = build(source, *flags, "-fopenmp", "-lm", compiler=compiler)
    record(folder, [program, argument], *OFTEN, env=ONE_THREAD)
    return folder / "run"


def views(*runs: Word) -> Table:
    return compare(harness.scratch(), "--all", "--view", "functions,lines,loops", *runs)


def notes(folder: Path, *runs: Word, view: str = "loops") -> str:
    return " ".join(run(["crossprof", "compare", "--view", view, *runs], folder).out.split())


def edited(original: Path, copy: Path, script: str) -> Path:
    shutil.copytree(original, copy)
    with contextlib.closing(sqlite3.connect(copy / "profile.db")) as database:
        database.executescript(script)
    return copy


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("feature, flags, width", [
    ("", (), BASIC_WIDTH),
    ("avx2", ("-mavx2", "-mfma"), "256"),
    ("avx512f", ("-mavx512f", "-mprefer-vector-width=512"), "512")])
def test_one_kernel_with_and_without_vectors(compiler: str, feature: str, flags: tuple[str, ...],
                                             width: str) -> None:
    need_cpu(feature)
    table = views(f"plain={recorded(SCALAR)}", f"wide={recorded(VECTOR + flags, compiler)}")
    loop = marked(table, "polynomial")
    assert [row for row in table.data["loops"] if row["function"] == "polynomial"] == [loop]
    assert f"{Path(loop['file']).name}:{loop['line']}" == loop["name"]
    # The scalar remainder's share of the time depends on the processor, so this build has none.
    whole_vectors = views(recorded(SCALAR),
                          recorded((*VECTOR, *flags, "-DWHOLE_VECTORS"), compiler))
    for row in [marked(whole_vectors, "polynomial"), marked(whole_vectors, "horner", view="lines")]:
        assert column(row, "vector_pct") == [0, pytest.approx(100)]
    for row in [loop, marked(table, "horner", view="lines")]:
        assert column(row, "width") == ["scalar", width]
        assert column(row, "divide_pct") == column(row, "gather_pct") == [0, 0]
        assert (column(row, "fma_pct")[1] > 90) == (width != "128")
    for key in ["time_s", "coverage_pct"]:
        for own, whole in zip(column(loop, key), column(table.row("polynomial"), key)):
            assert 0.75 * whole < own <= whole + 1e-6
    if width in ["256", "512"]:  # at least three times as fast, which no busy machine hides
        [finding] = loop_findings(table)
        assert re.fullmatch(rf"plain loses [\d.]+ s in the loop at {loop['name']}: scalar there, "
                            rf"{width}-bit in wide\.", finding)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_one_vector_instruction_in_four(compiler: str) -> None:
    source = "loops/mixed.c"
    table = views(recorded((*SCALAR, "-ffp-contract=off", "-fno-unroll-loops"), compiler,
                           source=source))
    assert column(marked(table, "mixed", source), "vector_pct") == [pytest.approx(25, abs=0.1)]
    assert column(table.row("mixed"), "vector_pct") == [pytest.approx(25, abs=1)]


def test_identical_builds_get_no_blame() -> None:
    # Another build id and four times the work: only the equal widths keep it quiet.
    twin = recorded(VECTOR + ("-Wl,--build-id=0x0123456789abcdef",), argument=ROUNDS // 4)
    table = views(recorded(VECTOR), twin)
    assert column(marked(table, "polynomial"), "width") == [BASIC_WIDTH] * 2
    assert all("with the same instructions" in str(each) for each in loop_findings(table))


def timed(folder: Path, name: str, flags: tuple[str, ...], seconds: list[float],
          samples: int = 10000) -> Path:
    """Repeats of a real run, with all its time in the loop and scaled to these lengths."""
    for number, length in enumerate(seconds, 1):
        ns = int(length * 1e9)
        weight = bytes(ns >> shift & 0x7f | 0x80 for shift in range(0, 56, 7)) + b"\0"
        hot = "(SELECT frame FROM loop ORDER BY self_ns DESC)"
        edited(recorded(flags), folder / name / str(number), f"""
            DELETE FROM loop WHERE frame != {hot};
            DELETE FROM line;
            UPDATE loop SET self_ns = {ns};
            UPDATE code SET self_ns = min(self_ns, {ns});
            UPDATE frame SET self_ns = {ns} * (id = {hot});
            UPDATE thread SET weights = CAST(char({hot}) || x'{weight.hex()}' AS BLOB);
            UPDATE run SET wall_ns = {ns}, samples = {samples};""")
    return folder / name


@pytest.mark.parametrize("plain_s, samples, found", [
    ([4.0, 4.1, 4.2, 4.1, 4.1], 10000, True),
    ([4.1], 10000, True),
    ([4.1], 10, False),
    ([1.05], 10 ** 6, False),
    ([0.04, 9.0, 0.5, 3.0, 0.6], 10000, False)])
def test_finding_must_be_clear_of_noise(plain_s: list[float], samples: int, found: bool,
                                        folder: Path) -> None:
    wide_s = [1.0, 0.99, 1.01, 1.0, 1.0][:len(plain_s)]
    table = views(f"wide={timed(folder, 'wide', VECTOR, wide_s, samples)}",
                  f"plain={timed(folder, 'plain', SCALAR, plain_s, samples)}")
    loop = marked(table, "polynomial")
    assert column(loop, "time_s") == pytest.approx([1, sum(plain_s) / len(plain_s)])
    sentence = (f"plain loses 3.1 s in the loop at {loop['name']}: scalar there, "
                f"{'128-bit' if X86 else 'NEON'} in wide.")
    assert loop_findings(table) == [sentence] * found


def test_compilers_agree_on_c_loops() -> None:
    table = views(recorded(VECTOR, "gcc", "all"), recorded(VECTOR, "clang", "all"),
                  recorded(("-O0",), "gcc", "all"))
    for mark, function, width, uses in [
            ("inlined", "nest", BASIC_WIDTH, "div"), ("integers", "integers", None, "none"),
            ("branchy", "branchy", "scalar", "div"),
            ("simd", r"shared \[omp.*", BASIC_WIDTH, "div"),
            ("shared", r"shared \[omp.*", BASIC_WIDTH, "none" if X86 else "FMA")]:
        loop = marked(table, mark)
        assert loop["function"] == table.row(function)["name"]
        assert column(loop, "width") == [width, width, width and "scalar"]
        assert column(loop, "uses")[:2] == [uses] * 2
    # The unlikely branch is laid out after the function's return.
    assert column(marked(table, "branchy"), "time_s") == pytest.approx(
        column(table.row("branchy"), "time_s"), rel=0.15)


@pytest.mark.extended
@pytest.mark.parametrize("source, compilers, marks", [
    ("loops/nests.f90", ["gfortran", "flang-new-19"], ["stencil", "section", "shared"]),
    ("loops/templates.cpp", ["g++", "clang++-19"], ["own", "transform", "accumulate", "range"])])
def test_compilers_agree_on_other_languages(source: str, compilers: list[str],
                                            marks: list[str]) -> None:
    table = views(*(recorded(VECTOR, compiler, 0, source) for compiler in compilers))
    for mark in marks:
        width = "scalar" if mark == "accumulate" else BASIC_WIDTH
        assert column(marked(table, mark, source), "width") == [width] * 2


def own_copy(folder: Path, *flags: str, name: str = "kernels.c") -> Path:
    source = folder / name
    text = (WORKLOADS / KERNELS).read_text().replace("../work.h", str(WORKLOADS / "work.h"))
    source.write_text(text.replace("// = horner", "// \x1b[2J<b>"))
    return harness.compile_to(folder / "odd -name", "gcc", "-O3", "-xc", source, *flags, "-lm")


def test_text_outlives_the_source(folder: Path) -> None:
    program = own_copy(folder, "-g")
    record(folder, [program, ROUNDS], ordinary=True)
    program.unlink()
    (folder / "kernels.c").unlink()
    [text] = column(marked(views(folder / "run"), "horner", view="lines"), "text")
    assert text.startswith("y[i] = ((((v * 0.1 + 0.2)") and text.endswith("\x1b[2J<b>")
    shown = run(["crossprof", "report", "run", "--view", "lines"], folder, {"COLUMNS": 160}).out
    assert "y[i] = " in shown and "\x1b" not in shown


@pytest.mark.parametrize("case", ["newer", "pipe", "link", "no source's name"])
def test_doubtful_source_is_not_shown(case: str, folder: Path) -> None:
    source = folder / ("kernels.txt" if case == "no source's name" else "kernels.c")
    program = own_copy(folder, "-g", name=source.name)
    if case == "newer":
        os.utime(source, (0, program.stat().st_mtime + 5))
    elif case != "no source's name":
        private = source.rename(folder / "private")
        if case == "pipe":
            os.mkfifo(source)
            os.utime(source, (1, 1))
        else:
            source.symlink_to(private)
    record(folder, [program, ROUNDS // 2])
    lines = views(folder / "run").data["lines"]
    assert {row["cells"][0]["text"] for row in lines if row["file"] == str(source)} == {None}
    assert "Source files were missing, or newer" in notes(folder, "run", view="lines")


def test_without_debug_data(folder: Path) -> None:
    record(folder, [own_copy(folder, "-s"), ROUNDS])
    table = views(folder / "run", folder / "run", recorded(VECTOR))
    [loop] = [row for row in table.data["loops"]
              if row["cells"][0] and row["cells"][0]["coverage_pct"] > 50]
    assert re.fullmatch(r"odd -name\+0x[0-9a-f]+", loop["name"])
    assert [cell and cell["width"] for cell in loop["cells"]] == [BASIC_WIDTH] * 2 + [None]
    for view in ["lines", "loops"]:
        assert "Some code in run has no debug data" in notes(folder, "run", view=view)


@pytest.mark.parametrize("script, reason", [
    (None, "No such file"), ("exit 1", "failed"), ("echo nonsense", "did not list"),
    ('objdump "$@" | head -20', "did not list"), ("sleep 100", "did not finish")])
@pytest.mark.extended
def test_broken_objdump_costs_only_its_columns(script: str | None, reason: str,
                                               folder: Path) -> None:
    objdump = folder / "stand-in"
    if script:
        objdump.write_text(f"#!/bin/sh\n{script}\n")
        objdump.chmod(0o755)
    record(folder, [build(KERNELS, *VECTOR, "-fopenmp", "-lm", compiler="gcc"), ROUNDS // 2],
           env={"CROSSPROF_OBJDUMP": objdump})
    table = views(folder / "run")
    [cell] = marked(table, "horner", view="lines")["cells"]
    assert cell["time_s"] > 0 and cell["text"]
    assert cell["width"] is cell["vector_pct"] is cell["uses"] is None
    assert table.data["loops"] == [] and "objdump" not in table.warnings
    assert reason in notes(folder, "run")


def test_huge_function_is_read_around_its_hottest_loop(folder: Path) -> None:
    filler = '__asm__ volatile(".rept 100000; nop; nop; nop; .endr");'
    (folder / "huge.c").write_text(f"""int main(void) {{ volatile double x = 1; {filler}
        for (long i = 0; i < 10000000; i++)
            x = 3 / x;
        {filler} }}""")
    record(folder, [harness.compile_to(folder / "huge", "gcc", "-O2", "-g", folder / "huge.c")])
    loop = views(folder / "run").data["loops"][0]
    assert (loop["name"], column(loop, "uses")) == ("huge.c:2", ["div"])


def test_another_text_is_another_loop(folder: Path) -> None:
    other = edited(recorded(VECTOR), folder / "other", "UPDATE loop SET text = 'while (1)'")
    rows = views(recorded(SCALAR), other).data["loops"]
    assert [row["name"] for row in rows].count(position("polynomial")) == 2


def test_imported_table_has_none(folder: Path) -> None:
    imported = harness.SOURCE / "tests/golden/v1/table.oneview"
    assert "Imported tables have no loops: gcc, clang." in notes(folder, imported)


@pytest.mark.parametrize("script", [
    "DROP TABLE {}", "UPDATE {} SET frame = 99999", "UPDATE {} SET frame = NULL",
    "UPDATE {} SET self_ns = 1e18", "UPDATE {} SET line = -1", "UPDATE {} SET file = NULL",
    "UPDATE {} SET v256_ns = -1", "UPDATE {} SET gather_ns = 1e18"])
def test_damage_gives_a_message(script: str, folder: Path) -> None:
    for name in ["line", "loop"]:
        copy = edited(recorded(VECTOR), folder / name, script.format(name))
        result = run(["crossprof", "report", copy, "--view", f"{name}s"], folder, status=1)
        assert "is damaged" in result.err
