"""Code that several functions share: identical ones that were folded, and Fortran's ENTRY."""

from __future__ import annotations

import re
from pathlib import Path

import pytest

from harness import (WORKLOADS, Table, build, compare, compile_to, extended, new_folder, record,
                     run)

GOLD = "-ffunction-sections -fuse-ld=gold -Wl,--icf=all"
LLD = "-ffunction-sections -fuse-ld=lld -Wl,--icf=all"
PAIRS = ["density or pressure", "cold or heat"]

runs: dict[Path, Path] = {}


def recorded(program: Path) -> Path:
    if program not in runs:
        runs[program] = new_folder() / "run"
        record(runs[program].parent, [program])
    return runs[program]


def run_of(source: str, flags: str, compiler: str = "") -> Path:
    return recorded(build(f"names/{source}", *flags.split(), compiler=compiler))


def expect_rows(table: Table, *names: str) -> None:
    """These are the program's rows with time, and each has time in every variant."""
    rows = [row for row in table.rows if row["module"] == "binary"
            and any(cell and cell["coverage_pct"] > 3 for cell in row["cells"])]
    assert sorted(row["name"] for row in rows) == sorted(names), table
    assert all(cell and cell["coverage_pct"] > 3 for row in rows for cell in row["cells"]), table


def unfolded() -> Path:
    return run_of("twins.c", "-DLINKAGE=static -DNEEDS_DEBUG_DATA -fno-ipa-icf")


def test_functions_that_were_not_folded_keep_their_names(folder: Path) -> None:
    expect_rows(compare(folder, unfolded()), "pressure", "heat", "aliased")


@pytest.mark.sanitized
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-DLINKAGE=static -DNEEDS_DEBUG_DATA"),
    ("gcc", "-DLINKAGE=static -g0"),
    ("gcc", "-DLINKAGE=static -DCLONES"),
    ("gcc", "-DLINKAGE= -DJUMPS -DNEEDS_DEBUG_DATA"),
    ("gcc", f"-DLINKAGE=static -DNEEDS_DEBUG_DATA -fno-ipa-icf {GOLD}"),
    extended("gcc", "-DLINKAGE= -DJUMPS -g0 -fcf-protection"),
    extended("gcc", "-DLINKAGE= -flto"),
    extended("gcc", "-DLINKAGE=static -gsplit-dwarf"),
    extended("gcc", f"-DLINKAGE= -DNEEDS_DEBUG_DATA -fno-ipa-icf {GOLD}"),
    extended("gcc", f"-DLINKAGE= -g0 -fno-ipa-icf {GOLD}"),
    extended("clang", f"-DLINKAGE=static -DNEEDS_DEBUG_DATA {LLD}"),
    extended("clang", f"-DLINKAGE=static -gline-tables-only {LLD}"),
    extended("clang", f"-DLINKAGE= -g0 {LLD}"),
])
def test_folded_functions_are_all_named(compiler: str, flags: str, folder: Path) -> None:
    folded = run_of("twins.c", flags, compiler)
    for others in [[], [unfolded()]]:
        expect_rows(compare(folder, folded, *others), *PAIRS, "aliased")


def test_folded_rows_by_symbol_in_callers_and_in_a_table(folder: Path) -> None:
    folded = run_of("twins.c", "-DLINKAGE=static -DNEEDS_DEBUG_DATA")
    expect_rows(compare(folder, unfolded(), folded, "--match", "symbol"), *PAIRS, "aliased")
    text = run(["crossprof", "report", folded, "--view", "functions,callers,loops", "--symbols"],
               folder).out
    assert "identical code was folded" in text and text.count(PAIRS[0]) >= 3, text
    run(["crossprof", "report", folded, "--format", "json", "-o", "table.json"], folder)
    expect_rows(compare(folder, folded, "table.json"), *PAIRS, "aliased")


@pytest.mark.extended
@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("compiler, flags", [("g++", "-flto"), ("g++", GOLD), ("clang++", LLD)])
def test_folded_instances_and_a_constructor(compiler: str, flags: str, debug: str,
                                            folder: Path) -> None:
    folded = run_of("twins.cpp", f"{flags} {debug}", compiler)
    for others in [[], [run_of("twins.cpp", "", "clang++")]]:
        expect_rows(compare(folder, folded, *others), "busy(long) or idle(long)",
                    "void advance<char>(long) or void advance<float>(long)", "Mesh::Mesh(long)")


@pytest.mark.extended
@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("flags", ["-flto -fno-ipa-cp -fno-ipa-sra", GOLD])
def test_folded_procedures(flags: str, debug: str, folder: Path) -> None:
    expect_rows(compare(folder, run_of("twins.f90", f"-fno-inline {flags} {debug}"),
                        run_of("twins.f90", "-O0")), "fields::density or fields::pressure")


@pytest.mark.extended
@pytest.mark.parametrize("compiler, flags", [("gcc", GOLD), ("gcc", LLD), ("clang", LLD)])
def test_folded_regions(compiler: str, flags: str, folder: Path) -> None:
    table = compare(folder, run_of("twin_regions.c", f"-fopenmp {flags}", compiler),
                    run_of("twin_regions.c", "-fopenmp"))
    assert re.fullmatch(r"busy \[omp.*\] or idle \[omp.*\]", table.rows[0]["name"]), table
    assert all(table.rows[0]["cells"]), table


def test_a_shortened_row_still_shows_both_twins(folder: Path) -> None:
    (folder / "table.md").write_text(
        "Name|Module|Coverage (%)\nonly\n"
        f"{'grid::' * 20}pack(int) or {'grid::' * 20}unpack(int)|exec|100\n")
    text = run(["crossprof", "report", "table.md"], folder, {"COLUMNS": 70}).out
    assert re.search(r"pack\S* or \S*unpack", text), text


def entry_run(compiler: str, flags: str) -> Path:
    folder = new_folder()
    sources = [WORKLOADS / "names" / name for name in ["entry_points.f90", "entry_calls.F90"]]
    return recorded(compile_to(folder / "app", compiler, *flags.split(), *sources, cwd=folder))


@pytest.mark.extended
@pytest.mark.parametrize("gnu, flang", [
    ("-O2 -g -fno-inline", "-O1 -g"), ("-O2 -g", "-O2 -g"), ("-O0 -g", "-O0"), ("-O0", "-O0"),
    ("-O0", "-O0 -g")])
def test_entry_points_of_flang_line_up_with_gfortran(gnu: str, flang: str, folder: Path) -> None:
    both = [entry_run("gfortran", gnu), entry_run("flang-new-19", flang)]
    for chosen in [both, both[::-1], both[:1], *([both[1:]] if "-g" in flang else [])]:
        table = compare(folder, *chosen, "--inline", "all")
        assert not table.named("(tides::)?fall|carry_on"), table
        assert all(table.row("start")["cells"]) and all(table.row("tides::rise")["cells"]), table
        assert all(table.row(f"by_{name}_?")["cells"][0] for name in ["four", "five"]), table
