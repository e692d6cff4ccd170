"""The default text: one screen, folded runtimes, and warnings that are said once."""

from __future__ import annotations

import functools
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import GOLDEN, build, compare, generate, mpi_build, mpirun, new_folder, record, run


def text(folder: Path, *words: object, columns: int = 120) -> str:
    result = run(["crossprof", "compare", *words], folder, {"COLUMNS": columns})
    return result.out + result.err


def screen_lines(output: str) -> int:
    return sum(max(1, -(-len(line) // 120)) for line in output.splitlines())


@functools.lru_cache(maxsize=None)
def many_functions() -> Path:
    folder = new_folder()
    for variant in range(10):
        (folder / f"build{variant}").mkdir()
        for repeat in range(3):
            generate(folder / f"build{variant}/{repeat + 1}", 2 + variant % 2, 1, repeat)
    return folder


@pytest.mark.parametrize("count", [1, 2, 4, 10])
def test_the_answer_fits_one_screen(count: int) -> None:
    output = text(many_functions(), *(f"build{variant}" for variant in range(count)))
    assert screen_lines(output) <= 45 + 3 * max(count - 2, 0)
    assert len(re.findall(r"^function_\d+ .*\d\.\d\d", output, re.M)) >= 10
    assert ("more variants" in output) == (count == 10)
    command = re.search("^Next: (.*)", output, re.M)
    assert command and run(shlex.split(command[1]), many_functions()).out


V1 = ["gcc=v1/gcc.db", "clang=v1/clang.db"]
HOT = ["CalcHourglassControlForElems(Domain&, double*, double) [omp lulesh.cc:1009]",
       "advec_cell_kernel_module::advec_cell_kernel [omp advec_cell_kernel.f90:81]",
       "LAMMPS_NS::NPairHalfBinAtomonlyNewton::build(LAMMPS_NS::NeighList*)"]


def write_table(folder: Path, variants: list[str], rows: dict[str, float]) -> None:
    """Each variant has a thread more than the one before, and takes as many times as long."""
    metrics = ["Coverage (%)", "Time (s)", "Nb Threads", "GFLOP/s"]
    lines = [["Name", "Module", *metrics], variants * len(metrics)]
    numbers = range(1, len(variants) + 1)
    for name, pct in rows.items():
        lines.append([name, "exec", *(pct for _ in numbers), *(pct * n for n in numbers),
                      *numbers, *(12.34 for _ in numbers)])
    (folder / "table.md").write_text("".join("|".join(map(str, line)) + "\n" for line in lines))


@pytest.mark.parametrize("columns", [80, 100, 120])
@pytest.mark.parametrize("count", [2, 6])
def test_shown_variants_have_their_numbers_beside_whole_hot_names(count: int, columns: int,
                                                                  folder: Path) -> None:
    write_table(folder, [f"build{n}" for n in range(count)], dict(zip(HOT, [50, 30, 20])))
    lines = text(folder, "table.md", columns=columns).split("\n\n")[1].splitlines()
    assert max(map(len, lines)) <= columns
    table = "\n".join(lines)
    shown = len(set(re.findall(r"build\d", table)))
    assert shown == count if columns > 80 else shown >= 2
    assert (f"adds {count - shown} more variants" in table) == (shown < count)
    for n in range(1, shown + 1):
        change = rf" +\+{n - 1}00%" if n > 1 else ""
        assert re.search(rf" 50.00 +{50 * n}.00 +{n}{change} +12.34", table), table
    for name in r"CalcHourglassControlForElems.*:1009\]", r"advec_cell_kernel \[omp .*:81\]", \
            "NPairHalfBinAtomonlyNewton::build":
        assert re.search(name, table), table


def test_small_rows_and_changes_of_few_samples_stay_off() -> None:
    def row(name: str, *options: object) -> str:
        found = re.search(rf"^{name} .*", text(GOLDEN, *V1, *options), re.M)
        return found[0] if found else ""

    assert "-19.1%" in row("diffuse")
    # The runtime has about 20 samples in gcc, and over 1% only in clang.
    runtime = r"\(OpenMP runtime\)"
    assert row(runtime) and "%" not in row(runtime) and "+117%" in row(runtime, "--top", 20)
    assert not row("sin") and row("sin", "--top", 20) and row("sin", "--min-coverage", 0.5)


def test_a_flat_profile_still_has_rows(folder: Path) -> None:
    write_table(folder, ["only"], {f"small_{n}": 0.5 for n in range(200)})
    assert len(re.findall("^small_", text(folder, "table.md"), re.M)) >= 10


def test_the_collector_has_one_row() -> None:
    ours = [row for row in compare(GOLDEN, *V1).rows if row["module"].startswith("libcrossprof")]
    folded = compare(GOLDEN, *V1, "--fold", "auto")
    assert len(ours) > 1 and [row["name"] for row in folded.rows
                              if row["module"].startswith("libcrossprof")] == ["(crossprof)"]
    assert folded.cpu_s(r"\(crossprof\)") == \
        pytest.approx(sum(row["cells"][0]["cpu_s"] for row in ours if row["cells"][0]))


@pytest.mark.parametrize("columns", [80, 100, 120])
def test_the_ranking_has_a_line_for_each_variant(columns: int, folder: Path) -> None:
    """The stored sweep has a metric, a wrong answer and a failed build."""
    sweep = shutil.copytree(GOLDEN / "v2/sweep", folder / "sweep")
    for repeat in "1", "2":
        shutil.copy(GOLDEN / "v1/gcc.db", sweep / "long" / repeat / "profile.db")
    output = text(folder, "sweep", columns=columns)
    lines = output.splitlines()
    for line, pattern in zip(lines, [r"1\. short +metric 50.15 +baseline .* 1 thread",
                                     r"2\. long +metric 100.15 +\+99.7% .*slower .* 4 threads",
                                     " +wrong .*WRONG ANSWER", " +broken +FAILED", "Each: 2 runs",
                                     "Use short"]):
        assert re.match(pattern, line) and len(line) <= columns, output
    for noise in "+999", "Seconds in each run", "Time is CPU", "second run":
        assert noise not in output


def test_ranked_variants_come_before_wrong_ones(folder: Path) -> None:
    file = shutil.copytree(GOLDEN / "v2/sweep", folder / "sweep") / "sweep.json"
    stored = json.loads(file.read_text())
    stored["variants"].sort(key=["short", "wrong", "long", "broken"].index)
    file.write_text(json.dumps(stored))
    for columns in 80, 160:
        table = text(folder, "sweep", columns=columns).split("\n\n")[1]
        assert re.findall("short|long|wrong", table)[:3] == ["short", "long", "wrong"]


def test_unsampled_time_that_changes_nothing_is_not_warned_of() -> None:
    assert "is unsampled" not in text(GOLDEN, "v2/sweep")
    assert "is unsampled" in text(GOLDEN, "v2/sweep", "--all")


def test_annotated_lines_add_up_to_their_function() -> None:
    command = ["crossprof", "annotate", "react [omp", *V1]
    lines = json.loads(run([*command, "--format", "json"], GOLDEN).out)["lines"]
    for variant, cell in enumerate(compare(GOLDEN, *V1).row(r"react \[omp.*")["cells"]):
        assert sum(line["time_s"][variant] for line in lines) == pytest.approx(cell["time_s"])
    rest = lines[-1]
    assert rest["line"] == 0 and rest["time_s"][0] == 0 and rest["time_s"][1] > 0.1
    assert re.search(rf"\n +{rest['time_s'][1]:.3f} +\(no line\)\n", run(command, GOLDEN).out)
    assert "no line" not in run(command[:-1], GOLDEN).out


def test_asking_for_rows_brings_every_column_back() -> None:
    assert "Dev%" not in text(many_functions(), "build0", "build1")
    for option in ["--all"], ["--top", 3]:
        assert "Dev%" in text(many_functions(), "build0", "build1", *option)


def test_runtimes_fold_for_people_and_line_up(folder: Path) -> None:
    for compiler in "gcc", "clang":
        record(folder, [build("waits_team.c", "-fopenmp", compiler=compiler)], name=compiler,
               env={"OMP_WAIT_POLICY": "active", "KMP_USE_YIELD": 0})
    whole = compare(folder, "gcc", "clang")
    folded = compare(folder, "gcc", "clang", "--fold", "auto")
    assert not whole.named(r"\(.*")
    for variant, module in enumerate(["libgomp.*", "libomp.*"]):
        assert folded.cpu_s(r"\(OpenMP runtime\)", variant) == \
            pytest.approx(whole.cpu_s(".*", variant, module))
        assert folded.cpu_s(".*", variant) == pytest.approx(whole.cpu_s(".*", variant))
    assert all(row["name"] == "(kernel)" or
               max(cell["coverage_pct"] for cell in row["cells"] if cell) >= 1.99
               for row in folded.rows if row["module"] == "kernel")
    assert "(OpenMP runtime)" in text(folder, "gcc", "clang")
    for option in ["--all"], ["--fold", "none"], ["--format", "csv"], ["--format", "markdown"]:
        assert "(OpenMP runtime)" not in text(folder, "gcc", "clang", *option)


@pytest.mark.alone
def test_mpi_folds_into_one_row(folder: Path) -> None:
    record(folder, [*mpirun("openmpi"), mpi_build("uneven.c", "openmpi"), "ranks", 0.6],
           "--rate", 2000)
    folded = compare(folder, "run", "--fold", "auto")
    assert folded.cpu_s(r"\(MPI library\)") >= \
        compare(folder, "run").cpu_s(module="libmpi.*|libopen-pal.*") - 1e-9 > 0
    assert folded.cpu_s(module="libmpi.*|libopen-pal.*") in {0, folded.cpu_s(r"\(MPI library\)")}


def test_a_warning_is_said_once_for_all_variants(folder: Path) -> None:
    for name in "a", "b":
        record(folder, ["sh", "-c", f"{build('spin.c')} 0.1; exit 3"], name=name, status=3)
    said = re.findall(".*exited with status 3.*", text(folder, "a", "b"))
    assert len(said) == 1 and "a, b: " in said[0]


def test_the_module_without_debug_data_is_named(folder: Path) -> None:
    for name, flag in ("full", "-g"), ("bare", "-g0"):
        record(folder, [build("names/regions.c", "-fopenmp", flag)], name=name)
    assert "no debug data in bare, for regions." in text(folder, "full", "bare")


def test_summary_gives_flags_as_typed_and_only_where_they_differ(folder: Path) -> None:
    for name, flag in ("plain", "-fno-math-errno"), ("native", "-march=native"):
        record(folder, [build("spin.c", "-funroll-loops", flag), 0.1], name=name)
    summary = compare(folder, "plain", "native", "--view", "summary").data["summary"]
    assert summary[1]["own_flags"] == "-march=native" and "-funroll-loops" in summary[1]["flags"]
    shown = text(folder, "plain", "native", "--view", "summary")
    assert "-march=native" in shown and "-funroll-loops" not in shown
