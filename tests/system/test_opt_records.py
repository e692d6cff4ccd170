"""Which optimisation records are believed, and what is read of odd compilers and disassemblers."""

import os
import platform
import re
import sqlite3
from pathlib import Path

import pytest

from harness import compare, compile_to, extended, record, run

RECORDS = "-fsave-optimization-record"
IS_X86 = platform.machine() == "x86_64"
SOURCE = """
    #ifdef TLS
    __thread double a, b, c, d;
    #endif
    double x[2000];
    __attribute__((noinline)) double sum(const double *x, int n) {
        double s = 0;
        for (int i = 0; i < n; i++)
            s += x[i];
    #ifdef TLS
        a += s, b += s, c += s, d += s;
    #endif
        return s;
    }
    int main(int argc, char **argv) {
        double s = 0;
        for (int k = 0; k < 60000; k++)
            x[k % 2000] = argc - 1, s += sum(x, 1999 + argc);
        return s != 0;
    }"""


def make_object(folder: Path, compiler: str, *flags: str) -> Path:
    (folder / "sum.c").write_text(SOURCE)
    return compile_to(folder / "sum.o", compiler, "-g", "-O3", "-c", "sum.c", *flags, cwd=folder)


def remarks_and_note(folder: Path, compiler: str, *flags: str) -> tuple[str, str]:
    program = compile_to(folder / "program", compiler, "sum.o", *flags, cwd=folder)
    record(folder, [program], "--force", "--rate", 4000)
    table = compare(folder, "run", "--view", "loops")
    return (" ".join(remark["text"] for remark in table.data["loops"][0]["cells"][0]["remarks"]),
            " ".join(table.data["notes"]["loops"]))


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", f"{RECORDS} -Wa,--compress-debug-sections"),
    ("gcc", f"{RECORDS} -Wa,--compress-debug-sections=zlib-gnu"),
    ("gcc", f"{RECORDS} " + ("-march=native" if IS_X86 else "-mcpu=native")),
    ("clang", f"{RECORDS} -fPIC -DTLS"),
    ("clang", f"{RECORDS} -fno-integrated-as -gdwarf-4"),
    ("clang", "-foptimization-record-file=why.yaml"),
    ("clang", "-foptimization-record-file=remarks.txt")])
def test_a_builds_own_record_is_read(compiler: str, flags: str, folder: Path) -> None:
    make_object(folder, compiler, *flags.split())
    remarks, note = remarks_and_note(folder, compiler)
    assert re.search("in-order|reorder", remarks) and "left out" not in note, note


@pytest.mark.parametrize("compiler, cached, latest", [
    ("gcc", "-O3", "-Ofast"), ("gcc", "-Ofast", "-O3"), ("clang", "-O3", "-Ofast"),
    ("clang", "-O3", "-O2"), extended("clang-19", "-O3", "-O2")])
def test_an_object_from_a_cache_has_no_record(compiler: str, cached: str, latest: str,
                                              folder: Path) -> None:
    """A compiler cache writes the object anew, and leaves the last compilation's record."""
    if compiler == "gcc" and cached == "-O3" and not IS_X86:
        pytest.skip("gcc's verdicts are checked against x86-64 code only")
    kept = make_object(folder, compiler, RECORDS, cached).read_bytes()
    path = make_object(folder, compiler, RECORDS, latest)
    path.write_bytes(kept)
    os.utime(path, ns=(path.stat().st_mtime_ns + 10**7,) * 2)
    remarks, note = remarks_and_note(folder, compiler)
    assert remarks == "" and "is left out" in note


def test_a_record_from_seconds_before_its_object_is_left_out(folder: Path) -> None:
    make_object(folder, "gcc", RECORDS)
    path, = folder.glob("*.gz")
    os.utime(path, ns=(path.stat().st_mtime_ns - 5 * 10**9,) * 2)
    remarks, note = remarks_and_note(folder, "gcc")
    assert remarks == "" and "of another build" in note


@pytest.mark.extended
def test_the_linkers_record_under_its_newer_name(folder: Path) -> None:
    make_object(folder, "clang-19", "-flto")
    flags = ["-O3", "-flto", "-fuse-ld=lld-19"]
    program = compile_to(folder / "program", "clang-19", "sum.o", RECORDS, *flags, cwd=folder)
    (folder / "program.opt.ld.yaml").rename(folder / "program-opt.ld.yaml")
    program.touch()
    record(folder, [program], "--rate", 4000)
    assert compare(folder, "run", "--view", "loops").data["loops"][0]["cells"][0]["remarks"]


def test_classic_flangs_version_is_no_flag(folder: Path) -> None:
    (folder / "sum.c").write_text(SOURCE)
    text = run(["gcc", "-O1", "-g", "-S", "-o", "-", "sum.c"], folder).out
    (folder / "sum.s").write_text(re.sub('"GNU C[^"]*"', '" F90 Flang - 1.5 2017-05-01"', text))
    record(folder, [compile_to(folder / "program", "gcc", "sum.s", cwd=folder)])
    assert '"F90 Flang - 1.5 2017-05-01"' in run(
        ["crossprof", "report", "run", "--view", "summary", "--format", "json"], folder).out


def test_intels_flags_are_read_and_no_record_is_asked_for(folder: Path) -> None:
    """gcc's assembly is given icx's producer, and icx's attribute in place of the folder's."""
    (folder / "sum.c").write_text(SOURCE)
    text = run(["gcc", "-O1", "-gdwarf-4", "-dA", "-S", "-o", "-", "sum.c"], folder).out
    name = "clang based Intel(R) oneAPI DPC++/C++ Compiler 2023.0.0"
    text = re.sub(r'\.string\s+"GNU C[^"]*"', f'.string "{name}"', text)
    text = re.sub(r"0x1b(\s+\S+ \(DW_AT_comp_dir\))", r"0x3b01\1", text)
    text = text.replace(f'"{folder.resolve()}"', '" --intel -O2 -x Host sum.c"')
    (folder / "sum.s").write_text(text)
    compile_to(folder / "sum.o", "gcc", "-c", "sum.s", cwd=folder)
    _, note = remarks_and_note(folder, "gcc")
    assert "-qopt-report" in note and RECORDS not in note
    with sqlite3.connect(folder / "run/profile.db") as database:
        assert (f"{name} -O2 -xHost sum.c",) in database.execute("SELECT producer FROM unit")


def test_an_objdump_that_does_not_know_an_instruction_gives_no_loops(folder: Path) -> None:
    old = folder / "old-objdump"
    old.write_text('#!/bin/sh\nobjdump "$@" | sed -E "s/\\t(addsd|fadd).*/\\t(bad)/"\n')
    old.chmod(0o755)
    make_object(folder, "gcc", "-O1")
    program = compile_to(folder / "program", "gcc", "sum.o", cwd=folder)
    record(folder, [program], "--rate", 4000, env={"CROSSPROF_OBJDUMP": old})
    table = compare(folder, "run", "--view", "functions,loops")
    # A sample may also fall in a library's loop, which has no such instruction.
    assert "sum" not in [loop["function"] for loop in table.data["loops"]]
    assert table.row("sum")["cells"][0].get("vector_pct") is None  # No row may have the column.
    assert "too old" in " ".join(table.data["notes"]["loops"])
