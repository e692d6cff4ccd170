"""Fixed profiles give exact output, in every later version too. See tests/golden/README.md."""

import csv
import fcntl
import io
import json
import os
import pty
import re
import shutil
import sqlite3
import struct
import subprocess
import termios
from pathlib import Path

import pytest

from harness import GOLDEN, compare, environment, run

pytestmark = pytest.mark.sanitized

BOTH = ["gcc=v1/gcc.db", "clang=v1/clang.db"]
VIEWS = "summary,categories,mpi,efficiency,threads,callers,scaling,lines,loops"


def output(*words: object, columns: int = 160) -> str:
    return run(["crossprof", "compare", *words], GOLDEN, {"COLUMNS": columns}).out


@pytest.mark.parametrize("name, columns, options", [
    ("wide.txt", 140, "--top 8"), ("narrow.txt", 80, "--top 4 --symbols"),
    ("table.oneview", 80, "--format oneview --top 8 --match symbol"),
    ("table.md", 80, "--format markdown --top 4"), ("table.csv", 80, "--format csv --top 4"),
    ("table.json", 80, "--format json --top 2 --baseline clang"),
    ("views.txt", 120, f"--top 3 --view {VIEWS}"),
    ("views.md", 80, f"--format markdown --top 3 --view {VIEWS}")])
def test_version_1_profiles(name: str, columns: int, options: str, folder: Path) -> None:
    text = output(*BOTH, *options.split(), columns=columns)
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / "v1" / name).write_text(text)
    assert text == (GOLDEN / "v1" / name).read_text()
    output(*BOTH, *re.sub(r"--format \w+", "", options).split(), "-o", folder / name,
           columns=columns)
    assert (folder / name).read_text() == text


def test_version_1_raw_files(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/unfinished", folder / "run")
    table = compare(folder, "run")
    table.expect({"work": 1.5})
    assert table.variant["complete"] and table.variant["complete_paths_pct"] == 100
    assert table.row("work")["file"] == "spin.c"
    assert table.row("work")["cells"][0]["events"]["task-clock"] == pytest.approx(1.5e9, rel=0.05)


def test_version_2_raw_files(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v3/unfinished", folder / "run")
    table = compare(folder, "run", "--view", "functions,timeline,callers")
    assert table.cpu_s("add_up") == pytest.approx(244 * 2060880e-9)  # samples, and their period
    assert table.variant["complete"] and table.variant["wall_s"] == pytest.approx(1.29, abs=0.001)
    assert [caller["name"] for caller in table.data["callers"]] == ["add_up", "start"]
    steps = table.data["timeline"][0]["cells"][0]["time_s"]
    assert len(steps) == 65 and steps[2:4] == pytest.approx([0, 0.0105], abs=0.0001)


@pytest.mark.parametrize("version", [2, 3])
def test_later_profiles(version: int, folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/unfinished", folder / "run")
    stored, fresh = compare(GOLDEN, f"v{version}/spin.db"), compare(folder, "run")
    # Only the program was kept. The names in libc and the vDSO depend on what this machine has.
    assert stored.rows[0] == fresh.rows[0] == stored.row("work")
    modules = {row["module"] for row in stored.rows}
    assert modules == {row["module"] for row in fresh.rows}
    for module in map(re.escape, modules):
        assert stored.cpu_s(module=module) == pytest.approx(fresh.cpu_s(module=module))


def test_an_old_profile_opens_unchanged_in_a_read_only_folder(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/sweep", folder / "sweep")
    files = {path: path.read_bytes() for path in (folder / "sweep").rglob("*") if path.is_file()}
    run(["chmod", "-R", "a+rX,a-w", "sweep"], folder)
    table = compare(folder, "sweep", "--view", VIEWS, ordinary=True)
    assert [(variant["name"], variant["runs"]) for variant in table.data["variants"]] \
        == [("short", 2), ("long", 2)]
    assert files == {path: path.read_bytes() for path in (folder / "sweep").rglob("*")
                     if path.is_file()}
    run(["chmod", "-R", "u+w", "sweep"], folder)


def test_an_unfinished_run_in_a_read_only_folder_is_shown(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/unfinished", folder / "run")
    run(["chmod", "-R", "a+rX,a-w", "run"], folder)
    text = run(["crossprof", "report", "run"], folder, {"TMPDIR": folder}, ordinary=True).out
    assert re.search(r"^work +binary", text, re.M)
    assert [path.name for path in folder.iterdir()] == ["run"]
    run(["chmod", "-R", "u+w", "run"], folder)


@pytest.mark.parametrize("name", ["sweep.json", "long/variant.json", "long/1/repeat.json"])
def test_output_does_not_replace_a_file_of_the_sweep(name: str, folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/sweep", folder / "sweep")
    result = run(["crossprof", "compare", "sweep", "-o", f"sweep/{name}"], folder, status=1)
    assert "would destroy" in result.err
    assert (folder / "sweep" / name).read_bytes() == (GOLDEN / "v1/sweep" / name).read_bytes()


def test_output_keeps_the_mode_of_the_file_that_it_replaces(folder: Path) -> None:
    (folder / "private.csv").touch(0o600)
    output(*BOTH, "-o", folder / "private.csv")
    status = (folder / "private.csv").stat()
    assert status.st_size and status.st_mode & 0o777 == 0o600


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("variants", [["zero"], ["zero", "gcc"], ["gcc", "zero"], ["zero", "zero"],
                                      ["zeros", "gccs"], ["gccs", "zeros"]])
def test_wall_time_of_zero_prints_no_nan(form: str, variants: list[str], folder: Path) -> None:
    for name in ["zero", "gcc", "zeros/1", "zeros/2", "gccs/1", "gccs/2"]:
        (folder / name).mkdir(parents=True)
        shutil.copyfile(GOLDEN / "v1/gcc.db", folder / name / "profile.db")
        with sqlite3.connect(folder / name / "profile.db") as database:
            database.execute("UPDATE run SET wall_ns = wall_ns * ?", ["gcc" in name])
    result = run(["crossprof", "compare", *variants, "--format", form, "--view",
                  f"functions,{VIEWS}"], folder)
    assert not re.findall(r".*\b(?:nan|inf)\b.*", result.out + result.err)


def test_repeats_of_format_1_say_each_warning_once(folder: Path) -> None:
    gone = "/opt/a/long/folder/that/they/share/lib{}.so is gone, damaged, or no longer the file " \
        "that ran, so {}% of the time is unknown_function. Put that file back."
    for name, library, share in [("1", "a", 3), ("2", "a", 14), ("3", "b", 3)]:
        (folder / "runs" / name).mkdir(parents=True)
        shutil.copyfile(GOLDEN / "v1/gcc.db", folder / "runs" / name / "profile.db")
        with sqlite3.connect(folder / "runs" / name / "profile.db") as database:
            database.execute("INSERT INTO warning VALUES (?)", [gone.format(library, share)])
    said = [text for text in compare(folder, "runs").data["warnings"] if "is gone" in text]
    assert said == [gone.format("a", 3), gone.format("b", 3)]
    assert "unknown_function.\n  Put that" in run(["crossprof", "compare", "runs"], folder).err


def test_a_full_stop_in_a_path_does_not_end_a_warning(folder: Path) -> None:
    shutil.copytree(GOLDEN / "v1/unfinished", folder / "run")
    (folder / "run/raw/node01/no. 2.xpr").touch()
    assert "no. 2.xpr is truncated: 0 of its 0 bytes are unreadable.\n  Its intact" \
        in run(["crossprof", "report", "run"], folder).err


def test_markdown_has_a_sweeps_metric_and_the_change_of_single_runs() -> None:
    assert re.search(r"Variant long: metric 300\.5, \+\d+% ",
                     output("v1/sweep", "--format", "markdown"))
    header, _, first = output(*BOTH, "--format", "markdown").splitlines()[:3]
    change = compare(GOLDEN, *BOTH).rows[0]["cells"][1]["change"]["pct"]
    assert header.endswith("| Change: clang |") and first.endswith(f"| {change:+.1f}% |")


def test_csv_and_json_agree_and_hide_nothing() -> None:
    table = compare(GOLDEN, *BOTH)
    lines = list(csv.DictReader(io.StringIO(output(*BOTH, "--format", "csv"))))
    cells = [(row, cell) for row in table.rows for cell in row["cells"]]
    assert len(lines) == len(cells) > 100
    for line, (row, cell) in zip(lines, cells):
        assert line["name"] == row["name"]
        for key in ["coverage_pct", "time_s", "max_time_s", "threads", "dev_time_s", "cpu_s"]:
            assert line[key] == "NA" if cell is None else float(line[key]) == cell[key]
    sums = [sum(cell["coverage_pct"] for cell in row["cells"] if cell) for row in table.rows]
    assert sums == pytest.approx(sorted(sums, reverse=True)) and sum(sums) == pytest.approx(200)


def test_change_is_against_the_baseline() -> None:
    table = compare(GOLDEN, *BOTH)
    walls = [variant["wall_s"] for variant in table.data["variants"]]
    assert table.data["variants"][1]["change"]["delta_s"] == walls[1] - walls[0]
    for base, other in (row["cells"] for row in table.rows):
        assert not base or base["change"] is None
        if other:
            base_s = base["time_s"] if base else 0
            assert other["change"] == {
                "delta_s": other["time_s"] - base_s, "low_pct": None, "high_pct": None,
                "pct": pytest.approx(100 * (other["time_s"] / base_s - 1)) if base else None,
                "verdict": "untested", "paired": False, "same": False, "joint_low_pct": None,
                "joint_high_pct": None}


def test_footer_accounts_for_hidden_rows() -> None:
    table = compare(GOLDEN, *BOTH)
    shown = [row for row in table.rows if "omp solver" in row["name"]
             and max(cell["coverage_pct"] for cell in row["cells"] if cell) >= 1]
    hidden_pct = 100 - sum(row["cells"][0]["coverage_pct"] for row in shown)
    assert f"{len(table.rows) - len(shown)} rows hidden, with coverage {hidden_pct:.2f}% in gcc" \
        in output(*BOTH, "--filter", r"omp solver\.c", "--min-coverage", 1)
    assert "hidden" not in output(*BOTH, "--all")
    assert f"{len(table.rows) - 20} rows hidden" in \
        output(*BOTH, "--view", "functions,summary", "--fold", "none")


@pytest.mark.parametrize("columns", [60, 80, 100, 132, 400])
@pytest.mark.parametrize("variants", [BOTH[:1], BOTH, BOTH * 4 + ["report.md"]])
def test_text_fits_the_terminal(columns: int, variants: list[str]) -> None:
    text = output(*variants, "--all", "--symbols", columns=columns)
    assert max(map(len, text.splitlines())) <= columns and "\033" not in text


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_only_on_a_willing_terminal(no_color: str) -> None:
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 72, 0, 0))
    subprocess.run(["crossprof", "compare", *BOTH, "--top", "2"], cwd=GOLDEN, stdout=terminal,
                   env=environment({"TERM": "xterm", "NO_COLOR": no_color}), check=True)
    text = os.read(reader, 65536).decode()
    assert ("\033[" in text) == (not no_color)
    assert max(map(len, re.sub("\033.*?m", "", text).splitlines())) <= 72


def test_foreign_names_stay_text(folder: Path) -> None:
    name = '=cmd|"a",<b>*\033[2J\n'
    shutil.copyfile(GOLDEN / "v1/gcc.db", folder / "a=b.db")
    with sqlite3.connect(folder / "a=b.db") as database:
        database.execute("UPDATE function SET name = ? WHERE name LIKE 'react._omp%'", [name])
    words = [folder / "a=b.db", f"@<i>\033={folder}/a=b.db", "--match", "symbol", "--filter", "cmd"]
    data = json.loads(output(*words, "--format", "json"))
    assert data["functions"][0]["name"] == name and data["variants"][0]["name"].endswith("a=b.db")
    assert "\033" not in output(*words)
    line = list(csv.reader(io.StringIO(output(*words, "--format", "csv"))))[2]
    assert (line[0], line[4]) == ("'=cmd|\"a\",<b>*\\x1b[2J\\x0a", "'@<i>\\x1b")
    markdown = output(*words, "--format", "markdown")
    assert not re.search(r"(?<!\\)[<*]", markdown)
    assert len({len(re.split(r"(?<!\\)\|", row)) for row in markdown.splitlines()[:3]}) == 1


def numbers(text: str) -> list[list[object]]:
    rows = [re.split(r" (?<!\\)\| ", line.strip("| ")) for line in text.splitlines()[4:]]
    return [[cell if cell == "NA" else float(cell) for cell in row[2:]] for row in rows]


def test_imported_table_is_matched_by_name() -> None:
    table = compare(GOLDEN, "report.md")
    assert [variant["name"] for variant in table.data["variants"]] == ["gnu", "llvm"]
    gnu, llvm = table.row(r"flow::step \[omp\]")["cells"]
    assert (gnu["coverage_pct"], gnu["time_s"], gnu["gflops"]) == (50, 5, 36)
    assert (gnu["threads"], gnu["max_time_s"], gnu["dev_time_s"]) == (None, None, None)
    assert (llvm["threads"], llvm["max_time_s"], llvm["change"]["pct"]) == (8, 6.5, 20)
    for name in [r"react \[omp\]", "memcpy", "setup", r"Set<int>::operator\|\(Set<int> const&\)"]:
        assert all(table.row(name)["cells"])
    assert len(table.named(r"\.omp_outlined.*")) == 2
    assert table.data["matched_pct"] == pytest.approx(100 * 172 / 187)

    mixed = compare(GOLDEN, "v1/gcc.db", "old=report.md")
    assert [variant["name"] for variant in mixed.data["variants"]][1:] == ["old/gnu", "old/llvm"]
    assert all(mixed.row(r"react \[omp\]")["cells"])


def test_oneview_reads_back_with_every_number(folder: Path) -> None:
    lines = (GOLDEN / "report.md").read_text().splitlines()
    (folder / "given.md").write_text("\n".join(line for line in lines if "setup" not in line))
    written = output(folder / "given.md", "--match", "symbol", "--all", "--format", "oneview")
    assert sorted(numbers(written), key=str) == sorted(numbers((folder / "given.md").read_text()),
                                                       key=str)


@pytest.mark.parametrize("mode", ["source", "symbol"])
def test_own_oneview_lines_up_with_the_run_it_came_from(mode: str, folder: Path) -> None:
    output(BOTH[0], "--all", "--match", mode, "-o", folder / "own.oneview")
    table = compare(GOLDEN, *BOTH, folder / "own.oneview")
    assert table.data["matched_pct"] > 99
    cells = table.row(r"react \[omp.*")["cells"]
    assert cells[2]["time_s"] == round(cells[0]["time_s"], 2)
