"""One row for each source function, whichever compiler built it."""

import functools
import re
import shutil
from pathlib import Path

import pytest

from harness import (WORKLOADS, Table, compare, compile_to, expect_near, extended, library,
                     new_folder, record, run)

pytestmark = pytest.mark.resample

COMPILERS = {
    "regions.c": ["gcc", "clang", "clang-19"],
    "classes.cpp": ["g++", "clang++", "clang++-19"],
    "modules.F90": ["gfortran", "flang-new-19"],
}
LEVELS = ["-O2", "-O3", "-Ofast", "-O2 -flto"]
NO_DEBUG = "-O2 -g0 -DEQUAL_INLINING"


@functools.lru_cache(maxsize=None)
def recorded(source: str, compiler: str, flags: str, edit: str = "") -> Path:
    """A run of a copy of the source, built in a folder of its own. An edit is OLD=>NEW."""
    folder = new_folder()
    (folder / "names").mkdir()
    shutil.copy(WORKLOADS / "work.h", folder)
    text = (WORKLOADS / "names" / source).read_text()
    for old, new in (change.split("=>") for change in edit.split("||") if change):
        assert old in text
        text = text.replace(old, new, 1)
    (folder / "names" / source).write_text(text)

    words: list = ["-g", "-fopenmp", *flags.split(), f"names/{source}"]
    if "lang" in compiler and "-flto" in flags:
        words.append("-fuse-ld=lld")
    if source.endswith(".F90"):
        words += [library("names/clock.c")]
        words += ["-ffree-line-length-none"] if compiler == "gfortran" else []
        if flags.startswith(NO_DEBUG):
            words += ["-fno-inline"] if compiler == "gfortran" else ["-O0"]
    compile_to(folder / "a.out", compiler, *words, cwd=folder)
    record(folder, ["./a.out"], env={"OMP_WAIT_POLICY": "passive"})
    return folder / "run"


def marked_rows(source: str, folded: bool) -> dict[str, float]:
    """The rows and times that the source's comments promise."""
    rows: dict[str, float] = {}
    for number, line in enumerate((WORKLOADS / "names" / source).read_text().splitlines(), 1):
        if mark := re.search(r"(?://|!) = (\S+)( omp)? ([\d.]+)$", line):
            place = r" \[omp\]" if folded else rf" \[omp {source}:{number}\]"
            name = mark[1] + (place if mark[2] else "")
            rows[name] = rows.get(name, 0) + float(mark[3])
    assert len(rows) > 4
    return rows


def expect_everywhere(table: Table, rows: dict[str, float]) -> None:
    for pattern in rows:
        table.row(pattern)
    for variant in range(len(table.data["variants"])):
        table.expect(rows, variant)


def expect_lambdas_apart(table: Table) -> None:
    for pattern, seconds in [(r"(?!.*for_all).*::operator\(\)\(double\) const", [0.2, 0.05]),
                             (r"staged<\d>\(\)::.*", [0.15, 0.05]),
                             (r".*for_all<.*\[omp.*", [0.25, 0.1])]:
        rows = table.named(pattern)
        assert len(rows) == 2, str(table)
        for row, wanted in zip(rows, seconds):
            for cell in row["cells"]:
                expect_near(cell["cpu_s"], wanted, 0.03, row["name"], table)


@pytest.mark.extended
@pytest.mark.parametrize("source", ["regions.c", "classes.cpp"])
def test_every_compiler_and_level_shares_its_rows(source: str, folder: Path) -> None:
    def levels(compiler: str) -> list[str]:
        if compiler.endswith("-19"):
            return ["-O3", "-O2 -flto"]
        return LEVELS + ["-O0"] * (source == "regions.c")

    table = compare(folder, *[recorded(source, compiler, level)
                              for compiler in COMPILERS[source]
                              for level in levels(compiler)])
    expect_everywhere(table, marked_rows(source, folded=False))
    assert table.data["matched_pct"] >= 99
    assert "with -g" not in table.warnings
    if source == "classes.cpp":
        expect_lambdas_apart(table)


@pytest.mark.extended
def test_fortran_shares_its_rows_and_folds_regions_for_flang(folder: Path) -> None:
    source = "modules.F90"
    runs = [recorded(source, compiler, level) for compiler in COMPILERS[source]
            for level in LEVELS]
    table = compare(folder, "--inline", "all", *runs)
    expect_everywhere(table, marked_rows(source, folded=True))
    assert compare(folder, *runs).data["matched_pct"] >= 99
    gfortran_only = compare(folder, "--inline", "all", *runs[:len(LEVELS)])
    expect_everywhere(gfortran_only, marked_rows(source, folded=False))


@pytest.mark.extended
@pytest.mark.parametrize("source", COMPILERS)
def test_without_debug_data_regions_fold_and_we_say_so(source: str, folder: Path) -> None:
    runs = [recorded(source, compiler, NO_DEBUG) for compiler in COMPILERS[source]]
    table = compare(folder, *runs)
    expect_everywhere(table, marked_rows(source, folded=True))
    assert table.data["matched_pct"] >= 95
    assert "Build with -g" in table.warnings
    if source == "classes.cpp":
        expect_lambdas_apart(table)

    with_debug = recorded(source, COMPILERS[source][-1], NO_DEBUG + " -g")
    expect_everywhere(compare(folder, with_debug, *runs), marked_rows(source, folded=True))


def test_anonymous_region_that_no_instruction_names_gets_its_parent_from_paths(
        folder: Path) -> None:
    table = compare(folder, recorded("regions.c", "clang", NO_DEBUG + " -mcmodel=large -O1"))
    table.expect({r"force \[omp\]": 0.4})


@pytest.mark.parametrize("source", ["regions.c", extended("classes.cpp")])
def test_edits_that_shift_lines_still_match(source: str, folder: Path) -> None:
    gcc, clang, _ = COMPILERS[source]
    # In regions.c, the first region lands on the line where the second was.
    edit = "#include=>" + "\n" * 5 + "#include||// Edits go here.=>\n\n"
    table = compare(folder, recorded(source, gcc, "-O2"), recorded(source, clang, "-O2", edit))
    expect_everywhere(table, marked_rows(source, folded=False))
    if source == "classes.cpp":
        expect_lambdas_apart(table)


def test_region_added_by_an_edit_folds_rather_than_guesses(folder: Path) -> None:
    edit = "// Edits go here.=>\n\n#pragma omp parallel num_threads(1)\nBURN(0.1);"
    table = compare(folder, recorded("regions.c", "gcc", "-O2"),
                    recorded("regions.c", "gcc", "-O2", edit))
    table.expect({r"force \[omp\]": 0.4}, 0)
    table.expect({r"force \[omp\]": 0.5}, 1)


@pytest.mark.parametrize("mode, alone, beside", [
    ("auto", {"exchange": 0.3, "pack": 0}, {"exchange": 0.2, "pack": 0.1, "small_helper": 0}),
    ("none", {"exchange": 0.3, "pack": 0}, {"exchange": 0.3, "pack": 0}),
    ("all", {"exchange": 0.1, "pack": 0.1}, {"exchange": 0.1, "pack": 0.1, "small_helper": 0.1}),
])
def test_inline_modes(mode: str, alone: dict, beside: dict, folder: Path) -> None:
    gcc, clang = recorded("regions.c", "gcc", "-O2"), recorded("regions.c", "clang", "-O2")
    compare(folder, "--inline", mode, gcc).expect(alone)
    compare(folder, "--inline", mode, gcc, clang).expect(beside)


def test_merges_are_shown_with_their_reasons(folder: Path) -> None:
    runs = [f"{name}={recorded('regions.c', name, '-O3')}" for name in ["gcc", "clang"]]
    cells = compare(folder, *runs).named(r"force \[omp .*")[0]["cells"]
    assert cells[0]["symbols"] == ["force._omp_fn.1"]
    assert "omp_outlined" in cells[1]["symbols"][0]
    text = run(["crossprof", "compare", "--symbols", *runs], folder).out
    assert re.search(r"gcc: force._omp_fn.1 \([\d.]+%, OpenMP region\)", text)
    assert re.search(r"gcc: exchange\S* \([\d.]+%, inlined into it\)", text)
    assert re.search(r"gcc: cloned.constprop\S* \([\d.]+%, clone\)", text)


@pytest.mark.extended
def test_own_table_lines_up_with_its_run(folder: Path) -> None:
    own = recorded("classes.cpp", "g++", "-O2")
    run(["crossprof", "report", own, "--all", "-o", "own.oneview"], folder)
    assert compare(folder, own, "own.oneview").data["matched_pct"] == 100


def test_by_symbol_the_compilers_names_stay_apart(folder: Path) -> None:
    table = compare(folder, "--match", "symbol", recorded("regions.c", "gcc", "-O2"),
                    recorded("regions.c", "clang", "-O2"))
    assert table.row(r"force\._omp_fn\.1")["cells"][1] is None
    assert all(table.row("ends_in_")["cells"])
    assert table.data["matched_pct"] < 60
