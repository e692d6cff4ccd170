"""Each planted cause gets its reason and a remedy, and is gone once that is applied."""

import json
import platform
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from harness import (WORKLOADS, Json, Table, compare, compile_to, extended, record, run,
                     run_side_by_side)

RECORDS = "-fsave-optimization-record"
NATIVE = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
FLANG = "flang-new-19"


def make(folder: Path, compiler: str, *flags: str, name: str = "program") -> Path:
    """The planted kernels, built in a copy of their folder."""
    if not (folder / "helper.c").exists():
        shutil.copytree(WORKLOADS / "causes", folder, dirs_exist_ok=True)
    is_fortran = compiler in ["gfortran", FLANG]
    sources = ["kernels.F90"] if is_fortran else ["kernels.c", "helper.c", "-lm"]
    return compile_to(folder / name, compiler, "-g", *sources, *flags, cwd=folder)


def profile(folder: Path, program: Path, kernel: str, *options: str, name: str = "run") -> Table:
    record(folder, [program, kernel], "--force", "--path-rate", 500, *options, name=name)
    return compare(folder, name, "--view", "functions,loops")


def line_of(kernel: str, source: str) -> str:
    lines = (WORKLOADS / "causes" / source).read_text().splitlines()
    line, = (number for number, text in enumerate(lines, 1) if text.endswith(f" of {kernel}"))
    return f"{source}:{line}"


def speed_up(slow: Path, fast: Path, kernel: str) -> float:
    """Each program tells how much of the kernel's work it has done in a fixed CPU time."""
    before, after = (int(result.out.split()[-1]) for result in
                     run_side_by_side([[slow, kernel], [fast, kernel]], slow.parent))
    return after / before


def advice(table: Table) -> dict[str, Json]:
    return {finding["cause"]: finding for finding in table.data["findings"] if finding["remedy"]}


def flags_of(finding: Json) -> list[str]:
    return finding["remedy"].removeprefix("Try ").split(". ")[0].split()


def hottest_loop(table: Table) -> Json:
    return table.data["loops"][0]["cells"][0]


def cases(compilers: str, kernel: str, cause: str, *remedies: str) -> list:
    return [(extended if index or compiler not in ["gcc", "gfortran"] else pytest.param)(
        compiler, kernel, cause, remedy)
        for compiler in compilers.split() for index, remedy in enumerate(remedies)]


C = "gcc clang clang-19"
FORTRAN = f"gfortran {FLANG}"


# A remedy is either flags to take from the finding's own words, or a change to the source.
@pytest.mark.parametrize("compiler, kernel, cause, remedy", [
    *cases(C, "roots", "errno", "flags"),
    *cases(C, "sum", "reduction", "-DSIMD -fopenmp-simd", "flags"),
    *cases(C, "overlap", "overlap", "-DRESTRICT"),
    *cases("gcc clang-19", "calls", "not_inlined", "flags"),
    *cases(C, "waves", "scalar_maths", "flags"),
    *cases("gcc", "largest", "min_max", "-DSIMD -fopenmp-simd", "flags"),
    *cases("clang clang-19", "largest", "min_max", "flags"),
    *cases("gcc", "steps", "induction", "flags"),
    *cases("gcc", "clip", "min_max_call", "flags"),
    *cases(C, "cube", "simple_power", "-DMENDED"),
    *cases("gcc", "angles", "scalar_maths", "-DMENDED -ffast-math"),
    *cases("gcc clang-19", "quotients", "complex_call", "flags"),
    *cases("gfortran", "grid", "collapse", "-DMENDED"),
    *cases(FORTRAN, "total", "reduction", "flags"),
    *cases(FLANG, "waves", "scalar_maths", "flags"),
    *cases(FORTRAN, "shifts", "array_temporary", "-DMENDED"),
    *cases(FORTRAN, "slices", "array_temporary", "-DMENDED")])
def test_cause_and_remedy(compiler: str, kernel: str, cause: str, remedy: str,
                          folder: Path) -> None:
    if cause == "scalar_maths" and platform.machine() != "x86_64":
        pytest.skip("this glibc has a vector maths library only for x86-64")
    if cause in ["min_max_call", "min_max"] and platform.machine() != "x86_64":
        pytest.skip("AArch64 has other instructions for a minimum and a maximum")
    flags = ["-O3", NATIVE, RECORDS, *["-fopenmp"] * (cause == "collapse")]
    program = make(folder, compiler, *flags)
    table = profile(folder, program, kernel)
    finding = advice(table)[cause]
    place = line_of(kernel, "kernels.c" if compiler in C.split() else "kernels.F90")
    if cause == "not_inlined":
        place = re.sub(r"\d+$", lambda line: str(int(line[0]) + 1), place)
    assert list(advice(table)) == [cause] and finding["places"][0]["name"] == place, finding
    assert place in finding["text"] and finding["stake_s"] > 0.1
    assert 0 < finding["gain_s"] < finding["stake_s"] and finding["tried"] is None
    directive = re.search(r"reduction\((.*):", finding["text"])
    assert (directive and directive[1]) == {"sum": "+", "total": "+", "largest": "max" * (
        compiler == "gcc") or None}.get(kernel)
    if finding["kind"] == "not_vectorised":
        loop, = (row["cells"][0] for row in table.data["loops"] if row["name"] == place)
        assert loop["cause"] == cause and (loop["remarks"] or cause == "collapse"), loop

    if remedy == "flags":
        words = flags_of(finding)
        words += ["-fuse-ld=lld-19"] * (compiler == "clang-19" and "-flto" in words)
    else:
        words = remedy.split()
    slow = shutil.copy(program, folder / "slow")
    program = make(folder, compiler, *flags, *words)
    mended = profile(folder, program, kernel)
    assert advice(mended) == {}
    if cause != "array_temporary":
        assert hottest_loop(mended)["vectorised"] == "yes", hottest_loop(mended)
    assert speed_up(slow, program, kernel) > 1.1


@pytest.mark.parametrize("compiler", ["gcc", extended("clang-19")])
def test_look_alikes_get_no_advice(compiler: str, folder: Path) -> None:
    program = make(folder, compiler, "-O3", NATIVE, RECORDS)
    for kernel in ["clamp", "decay", "histogram", "guarded_once"]:
        assert advice(profile(folder, program, kernel)) == {}, kernel


@pytest.mark.parametrize("compiler, kernel, flags, cause, named", [
    ("gcc", "guarded", "", "checks", "assert()"),
    ("gfortran", "bounds", "-fcheck=bounds", "checks", "-fcheck"),
    extended("gcc", "plain", "-fsanitize=undefined", "checks", "-fsanitize"),
    ("gcc", "floors", "", "rounding_call", "nearbyint")])
def test_a_flag_gains(compiler: str, kernel: str, flags: str, cause: str,
                      named: str, folder: Path) -> None:
    if cause == "rounding_call" and platform.machine() != "x86_64":
        pytest.skip("AArch64 has always had instructions that round")
    slow = make(folder, compiler, "-O3", *flags.split(), name="slow")
    finding = advice(profile(folder, slow, kernel))[cause]
    assert named in finding["text"]
    fast = make(folder, compiler, "-O3", *flags.split(), *flags_of(finding), name="fast")
    assert cause not in advice(profile(folder, fast, kernel))
    assert speed_up(slow, fast, kernel) > 1.1


@pytest.mark.parametrize("define, cause", [("-DOPEN", "plt_call"), ("-DLOCAL", "thread_local"),
                                           ("-DHIDDEN", None)])
def test_calls_in_a_shared_library(define: str, cause: str | None, folder: Path) -> None:
    if cause == "thread_local" and platform.machine() != "x86_64":
        pytest.skip("AArch64 finds thread-local variables through descriptors")

    def build(name: str, *flags: str) -> Path:
        library = compile_to(folder / f"lib{name}.so", "gcc", "-g", "-O3", "-fPIC", "-shared",
                             define, WORKLOADS / "causes/library.c", *flags)
        return compile_to(folder / name, "gcc", "-g", "-O3", WORKLOADS / "causes/kernels.c",
                          library, "-lm")

    program = build("slow")
    found = advice(profile(folder, program, "calls"))
    assert list(found) == [cause] * bool(cause)
    if cause:
        assert speed_up(program, build("fast", *flags_of(found[cause])), "calls") > 1.1


@pytest.mark.parametrize("is_own", [True, False])
def test_a_callee_that_no_sample_saw(is_own: bool, folder: Path) -> None:
    """Only a library's call of its own function is blamed on the PLT."""
    shared = ["gcc", "-g", "-O3", "-fPIC", "-shared"]
    other = [] if is_own else ["-DELSEWHERE", compile_to(
        folder / "libpart.so", *shared, "-Dhelper=part", WORKLOADS / "causes/helper.c")]
    library = compile_to(folder / "libhelper.so", *shared, WORKLOADS / "causes/library.c", *other)
    program = compile_to(folder / "program", "gcc", "-g", "-O3", WORKLOADS / "causes/kernels.c",
                         library, "-lm")
    profile(folder, program, "calls")
    database = sqlite3.connect(folder / "run/profile.db", isolation_level=None)
    database.execute("DELETE FROM call WHERE callee != 'part'")
    database.execute("UPDATE function SET name = 'part@plt' WHERE name = 'part'")
    assert database.execute("UPDATE call SET path_ns = 20000000").rowcount
    database.close()
    found = advice(compare(folder, "run"))
    assert list(found) == ["plt_call"] * is_own
    assert not is_own or "calls part through the PLT" in found["plt_call"]["text"]


@pytest.mark.extended
def test_overlap_behind_a_call_that_has_a_vector_version(folder: Path) -> None:
    if platform.machine() != "x86_64":
        pytest.skip("this glibc has a vector maths library only for x86-64")
    flags = ["-O3", NATIVE, RECORDS]
    table = profile(folder, make(folder, "gcc", *flags), "powers")
    assert list(advice(table)) == ["scalar_maths"]
    slow = make(folder, "gcc", *flags, "-ffast-math", name="slow")
    found = advice(profile(folder, slow, "powers"))
    assert list(found) == ["overlap"] and found["overlap"]["stake_s"] > 0.15
    fast = make(folder, "gcc", *flags, "-ffast-math", "-DRESTRICT", name="fast")
    assert advice(profile(folder, fast, "powers")) == {}
    assert speed_up(slow, fast, "powers") > 1.1


def test_small_loops_that_may_overlap_do_not_add_up(folder: Path) -> None:
    profile(folder, make(folder, "gcc", "-O3", NATIVE, RECORDS), "two_overlaps")
    for wall_s, wanted in [(1, True), (2.5, False)]:
        database = sqlite3.connect(folder / "run/profile.db", isolation_level=None)
        database.execute("UPDATE loop SET self_ns = min(self_ns, 100000000)")
        database.execute("UPDATE run SET wall_ns = ?, waited_ns = 0", [int(wall_s * 1e9)])
        database.close()
        assert ("overlap" in advice(compare(folder, "run"))) == wanted


def scale_times(folder: Path, name: str, share: float) -> None:
    """Make a run of the kernels, whose CPU time is fixed, seem to take that share of it."""
    database = sqlite3.connect(folder / name / "profile.db", isolation_level=None)
    for table in ["code", "loop"]:
        database.execute(f"UPDATE {table} SET self_ns = min(self_ns, ?)", [int(share * 2e8)])
    database.execute("UPDATE run SET wall_ns = ?", [int(share * 1e9)])
    database.close()


def test_what_differs_between_two_builds_comes_first(folder: Path) -> None:
    shutil.copytree(WORKLOADS / "causes", folder, dirs_exist_ok=True)
    for name, flags in [("apart", []), ("linked", ["-flto"]), ("again", [])]:
        program = make(folder, "gcc", "-O3", "-DROUNDS=100000", *flags, name=f"{name}.out")
        profile(folder, program, "calls", name=name)
    for name in ["apart", "linked", "again"]:
        database = sqlite3.connect(folder / name / "profile.db", isolation_level=None)
        database.execute("UPDATE run SET wall_ns = (SELECT sum(self_ns) FROM frame)")
        database.close()
    table = compare(folder, "apart", "linked")
    first = table.data["findings"][0]
    assert first["kind"] == "build_difference" and first["variant"] == "apart"
    assert "It lacks -flto, and calls helper, which linked inlines." in first["text"]
    assert advice(table)["not_inlined"]["tried"]["pct"] < -30
    kinds = {finding["kind"] for finding in compare(folder, "apart", "again").data["findings"]}
    assert "build_difference" not in kinds and "not_inlined" in kinds


def test_a_caller_that_no_sample_saw(folder: Path) -> None:
    """At this rate the loop itself is seldom sampled, but the paths show its call."""
    table = profile(folder, make(folder, "gcc", "-O3"), "calls", "--rate", "100")
    assert "not_inlined" in advice(table)


def test_what_differs_is_told_as_flags(folder: Path) -> None:
    shutil.copytree(WORKLOADS / "causes", folder, dirs_exist_ok=True)
    (folder / "s.yaml").write_text("""
        variants:
          plain: {NAME: one, CROSSPROF_FLAGS: -O3}
          roots: {NAME: two, CROSSPROF_FLAGS: -O3,
                  CROSSPROF_FILE_FLAGS: "kernels.c: -O3 -fno-math-errno"}
        build: gcc -DROUNDS=100000 kernels.c helper.c -lm -o $BUILD_DIR/$NAME
        run: $BUILD_DIR/$NAME roots
        repeats: 1""")
    run(["crossprof", "sweep", "s.yaml", "-o", "out"], folder)
    for name, wall_s in [("plain", 2), ("roots", 1)]:
        database = sqlite3.connect(folder / "out" / name / "1/profile.db", isolation_level=None)
        database.execute("UPDATE run SET wall_ns = ?", [wall_s * 10**9])
        database.close()
    first = compare(folder, "out").data["findings"][0]
    assert first["text"].endswith(" It lacks -O3 -fno-math-errno for kernels.c."), first


def test_the_same_instructions_at_another_speed(folder: Path) -> None:
    for name, flags in [("little", ["-DROUNDS=100000"]), ("much", ["-DROUNDS=600000"]),
                        ("unrolled", ["-DROUNDS=600000", "-funroll-loops"])]:
        profile(folder, make(folder, "gcc", "-O3", *flags), "plain", name=name)
    for name, wanted in [("much", ["much"]), ("unrolled", [])]:
        assert [finding["variant"] for finding in compare(folder, "little", name).data["findings"]
                if finding["kind"] == "same_instructions"] == wanted


@pytest.mark.sanitized
@pytest.mark.parametrize("compiler",
                         ["gcc", "gfortran", *map(extended, ["clang", "clang-19", FLANG])])
def test_dependence_and_optimisation(compiler: str, folder: Path) -> None:
    table = profile(folder, make(folder, compiler, "-O3", RECORDS), "chain")
    assert advice(table) == {} and hottest_loop(table)["cause"] == "dependence"

    table = profile(folder, make(folder, compiler, "-O0"), "chain")
    assert list(advice(table)) == ["not_optimised"] and "-O2" in table.data["findings"][0]["text"]


@pytest.mark.sanitized
@pytest.mark.parametrize("compiler", ["gcc", *map(extended, ["clang", "clang-19"])])
def test_old_target(compiler: str, folder: Path) -> None:
    if " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor lacks AVX2")
    table = profile(folder, make(folder, compiler, "-O3"), "plain")
    assert list(advice(table)) == ["old_target"] and NATIVE in advice(table)["old_target"]["text"]

    # A vector loop's last iterations call the scalar function, which is no part of the cause.
    database = sqlite3.connect(folder / "run/profile.db", isolation_level=None)
    for callee in ["_ZGVbN2vv_pow", "pow"]:
        database.execute("""
            INSERT INTO call (frame, loop, in_loop, file, line, callee, path_ns, is_through_plt,
                              has_simple_power)
            SELECT frame, address, 1, file, line, ?, 0, 0, 0 FROM loop
            ORDER BY self_ns DESC LIMIT 1""", [callee])
    database.close()
    assert "which has AVX" in advice(compare(folder, "run"))["old_target"]["text"]

    # The other kernels are there, but cold.
    table = profile(folder, make(folder, compiler, "-O3", NATIVE, RECORDS), "plain")
    assert advice(table) == {} and hottest_loop(table)["vectorised"] == "yes"
    assert table.row("plain")["cells"][0]["vector_pct"] > 90


@pytest.mark.parametrize("native_share, advised", [(0.5, True), (0.99, False)])
def test_a_target_that_was_tried_in_vain_is_not_advised(native_share: float, advised: bool,
                                                        folder: Path) -> None:
    if " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor lacks avx2")
    for name, flags, share in [("old", [], 1.0), ("native", [NATIVE], native_share)]:
        profile(folder, make(folder, "gcc", "-O3", *flags), "plain", name=name)
        scale_times(folder, name, share)
    assert ("old_target" in advice(compare(folder, "old", "native"))) == advised


@pytest.mark.parametrize("flags, cause", [("-O2", "level"), ("-O1", "level"),
                                          ("-O3 -fno-tree-vectorize", "switched_off")])
def test_vectoriser_that_is_held_back(flags: str, cause: str, folder: Path) -> None:
    program = make(folder, "gcc", *flags.split(), NATIVE, RECORDS)
    assert list(advice(profile(folder, program, "plain"))) == [cause]


def remarks_and_note(folder: Path, program: Path, *options: str) -> tuple[list[str], str]:
    table = profile(folder, program, "sum", *options)
    return ([remark["text"] for remark in hottest_loop(table)["remarks"]],
            " ".join(table.data["notes"]["loops"]))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.extended
def test_a_record_goes_only_to_its_own_build(compiler: str, folder: Path) -> None:
    def build(name: str, *flags: str) -> Path:
        make(folder, compiler, "-O0")
        compile_to(folder / "kernels.o", compiler, "-g", "-O3", "-c", "kernels.c", *flags,
                   cwd=folder)
        return compile_to(folder / name, compiler, "kernels.o", "helper.c", "-lm", cwd=folder)

    first = build("first", RECORDS)
    own, _ = remarks_and_note(folder, first)
    assert re.search("in-order|reorder", " ".join(own))

    # The record is now older than the binary, and then newer.
    remarks, note = remarks_and_note(folder, build("unrecorded", "-ffast-math"))
    assert remarks == [] and (RECORDS in note or "is left out" in note)
    second = build("second", RECORDS, "-ffast-math")
    remarks, note = remarks_and_note(folder, first)
    assert remarks == [] and "newer than the binary" in note
    first.touch()
    assert remarks_and_note(folder, first)[0] == []
    remarks, _ = remarks_and_note(folder, second)
    assert remarks and not re.search("in-order|reorder", " ".join(remarks))


@pytest.mark.extended
def test_two_builds_in_one_folder_and_records_elsewhere(folder: Path) -> None:
    programs = [make(folder, "gcc", "-O3", RECORDS, *flags, name=name)
                for name, flags in [("strict", []), ("fast", ["-ffast-math"]),
                                    ("linked", ["-flto"])]]
    assert ["in-order" in " ".join(remarks_and_note(folder, program)[0])
            for program in programs] == [True, False, True]
    (folder / ".hidden").mkdir()
    for path in folder.glob("strict-*.gz"):
        path.rename(folder / ".hidden" / path.name)
    assert remarks_and_note(folder, programs[0])[0] == []
    assert remarks_and_note(folder, programs[0], "--remarks", ".hidden")[0]
    assert "not a folder" in record(folder, ["true"], "--remarks", "absent", status=2).err


@pytest.mark.parametrize("compiler, pattern", [("gcc", "*kernels*.gz"), ("clang", "kernels*.yaml")])
@pytest.mark.sanitized
def test_a_damaged_record_costs_a_note(compiler: str, pattern: str, folder: Path) -> None:
    program = make(folder, compiler, "-O3", RECORDS)
    path, = folder.glob(pattern)
    whole = path.read_bytes()
    for content in [whole[:len(whole) // 2 + 1], b"[" * 100000, b"--- !Missed\n" + b"x" * 3000000]:
        path.write_bytes(content)
        program.touch()
        remarks, note = remarks_and_note(folder, program)
        assert remarks == [] and f"{path.name} is left out" in note


@pytest.mark.extended
def test_a_sweep_in_one_source_tree_keeps_each_builds_record(folder: Path) -> None:
    shutil.copytree(WORKLOADS / "causes", folder, dirs_exist_ok=True)
    (folder / "s.yaml").write_text(f"""
        matrix: {{CC: [gcc, clang], FLAGS: [-O3, -Ofast]}}
        build: $CC $FLAGS -g {RECORDS} -c kernels.c && $CC kernels.o helper.c -lm -o $BUILD_DIR/k
        run: $BUILD_DIR/k sum
        repeats: 1""")
    result = run(["crossprof", "sweep", "s.yaml", "--format", "json", "--view", "loops"], folder)
    cells = json.loads(result.out)["loops"][0]["cells"]
    assert [cell["cause"] for cell in cells] == ["reduction", "vectorised"] * 2
    assert all(cell["remarks"] for cell in cells)


@pytest.mark.sanitized
def test_annotate_needs_only_the_profiles(folder: Path) -> None:
    for name, flags in [("strict", []), ("fast", ["-fno-math-errno"])]:
        profile(folder, make(folder, "gcc", "-O3", RECORDS, *flags), "roots", name=name)
    for path in [*folder.glob("*.c"), *folder.glob("program*")]:
        path.unlink()
    text = run(["crossprof", "annotate", "ROOT", "strict", "fast"], folder).out
    assert re.search(r"^[ .\d]+ 0\.\d+ +\d+ +y\[i\] = sqrt\(x\[i\]\);$", text, re.M), text
    assert "void roots(int n" in text and "the loop of sum" not in text
    strict, fast = text.split("\nstrict: the loop at ")[1].split("\nfast: the loop at ")
    assert "sqrt may set errno" in strict and "control flow in loop" in strict
    assert re.search("may set errno\n +Try -fno-math-errno", strict) and "Try " not in fast
    assert "sqrt" in strict and "Vectorised? yes" in fast and "loop vectorized" in fast
    data = json.loads(run(["crossprof", "annotate", "roots", "strict", "--format", "json"],
                          folder).out)
    assert sum(pct for loop in data["loops"] for _, _, pct, _ in loop["instructions"]) > 95

    several = run(["crossprof", "annotate", "", "strict"], folder, status=1)
    assert "roots in binary" in several.err and several.out == ""
    assert "no row has" in run(["crossprof", "annotate", "absent!", "strict"], folder, status=1).err
    swapped = run(["crossprof", "annotate", "strict", "roots"], folder, status=1)
    assert "Name the function first" in swapped.err
