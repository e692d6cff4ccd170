"""The sources keep to the layout that docs/internals.md outlines."""

import graphlib
import re
import sqlite3
from pathlib import Path

import pytest

from harness import GOLDEN, SOURCE

# Each folder may use those listed, and what they use.
USES = {
    "include": [],
    "collector": ["include"],
    "analyzer/base": [],
    "analyzer/names": ["analyzer/base"],
    "analyzer/profile": ["analyzer/base"],
    "analyzer/stored_sweep": ["analyzer/profile"],
    "analyzer/raw": ["analyzer/base", "include"],
    "analyzer/symbols": ["analyzer/names", "analyzer/profile"],
    "analyzer/code": ["analyzer/symbols", "include"],
    "analyzer/count": ["analyzer/code"],
    "analyzer/finish": ["analyzer/raw", "analyzer/code"],
    "analyzer/compare": ["analyzer/stored_sweep", "analyzer/names"],
    "analyzer/measures": ["analyzer/compare"],
    "analyzer/findings": ["analyzer/measures"],
    "analyzer/views": ["analyzer/findings"],
    "analyzer/render": ["analyzer/views"],
    "launch/job": ["analyzer/finish", "analyzer/count", "analyzer/render"],
    "launch/compiler": ["launch/job"],
    "launch/sweep": ["launch/compiler"],
    "launch/init": ["launch/compiler"],
    "launch/tune": ["launch/sweep"],
    "launch/cli": ["launch/tune", "launch/init"],
    "launch/mpi": ["launch/cli"],
}
PARTS = ["include", "collector", "analyzer", "launch"]


def sources():
    return {path.relative_to(SOURCE).as_posix(): path.read_text() for part in PARTS
            for path in (SOURCE / part).rglob("*.[ch]") if "node_modules" not in path.parts}


def folder_of(path):
    folders = [folder for folder in USES if path.startswith(folder + "/")]
    assert folders, f"{path} is in no folder of the layout"
    return folders[0]


def reach(folder):
    return {folder}.union(*map(reach, USES[folder]))


def included(path, text):
    """The headers of ours that a file includes."""
    # The compiler looks beside the file, then in its own part, then in the shared ones.
    roots = [Path(path).parent, path.split("/")[0], "analyzer", "include", "collector", "launch"]
    for bracket, name in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', text, re.M):
        candidates = [(SOURCE / root / name).resolve() for root in roots]
        ours = [header for header in candidates if header.exists()]
        assert ours or bracket == "<", f"{path} includes {name}, which is nowhere"
        if ours:
            yield ours[0].relative_to(SOURCE).as_posix()


def forbidden_includes(files):
    return [f"{path} includes {header}" for path, text in files.items()
            for header in included(path, text) if folder_of(header) not in reach(folder_of(path))]


def include_cycle(files):
    """Modules that include each other in a circle, or None. x.c and x.h are one module."""
    sorter = graphlib.TopologicalSorter()
    for path, text in files.items():
        sorter.add(path[:-2], *{header[:-2] for header in included(path, text)} - {path[:-2]})
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_includes_follow_the_layout():
    files = sources()
    assert {folder_of(path) for path in files} == set(USES)
    assert forbidden_includes(files) == []


@pytest.mark.parametrize("path, line", [
    ("analyzer/views/new.c", '#include "render/render.h"'),
    ("analyzer/findings/new.c", '#include "views/view.h"'),
    ("analyzer/measures/new.c", '#include "findings/finding.h"'),
    ("analyzer/compare/new.c", '#include "measures/limit.h"'),
    ("analyzer/compare/new.c", '#include "../finish/finish.h"'),
    ("analyzer/profile/new.c", "#include <raw_format.h>"),
    ("include/new.h", '#include "sigsafe/sys.h"'),
    ("launch/sweep/new.c", '#include "cli/options.h"')])
def test_a_forbidden_include_is_noticed(path, line):
    assert len(forbidden_includes({path: line})) == 1


def test_no_modules_include_each_other():
    assert include_cycle(sources()) is None


@pytest.mark.parametrize("header, is_cycle", [
    ("compare/notes.h", True), ("compare/table_build.h", True), ("compare/table.h", False)])
def test_a_cycle_through_a_source_file_is_noticed(header, is_cycle):
    files = sources()
    files["analyzer/compare/table.c"] += f'#include "{header}"\n'
    assert ("analyzer/compare/table" in (include_cycle(files) or [])) == is_cycle


def test_each_view_has_a_file_of_its_own():
    folder = SOURCE / "analyzer/views"
    names = set(re.findall(r"\bX\((\w+)\)", (folder / "views.h").read_text()))
    shared = {"view", "views", "report", "annotation", "hotspot_columns", "work_columns"}
    assert {path.stem for path in folder.glob("*.c")} - shared == names
    for name in names:
        assert f"*{name}_add(struct report *report)" in (folder / f"{name}.c").read_text()


# Names that the raw files or the output formats happen to share with a column, by who may use them.
NAMESAKES = {
    "collector/": "start_ns date_ns rate_hz path_rate_hz",
    "analyzer/raw/": "start_ns",
    "analyzer/finish/": "start_ns date_ns rate_hz path_rate_hz",
    "analyzer/views/mpi.c": "mpi_calls",
    "analyzer/render/json.c": "kernel_time page_faults peak_memory_bytes",
    "analyzer/views/summary.c": "page_faults peak_memory_bytes",
    "analyzer/findings/kinds.c": "page_faults",
    "analyzer/findings/parallel.c": "page_faults",
}


def database_names():
    """The tables, and those columns whose names are no ordinary words."""
    latest = max(GOLDEN.glob("v*/spin.db"), key=lambda path: int(path.parent.name[1:]))
    database = sqlite3.connect(f"file:{latest}?immutable=1", uri=True)
    tables = {name for name, in database.execute("SELECT name FROM sqlite_master")}
    columns = {row[1] for table in tables
               for row in database.execute(f"PRAGMA table_info({table})")}
    return tables, {name for name in tables | columns if "_" in name}


def database_mentions(files):
    tables, names = database_names()
    sql = rf"\b(FROM|INTO|TABLE|JOIN|UPDATE) +({'|'.join(tables)}|%s)\b|\bSELECT\b"
    found = []
    for path, text in files.items():
        if path.startswith("analyzer/profile/"):
            continue
        shared = {name for start, words in NAMESAKES.items() if path.startswith(start)
                  for name in words.split()}
        code = re.findall(r"""//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\])+'|("(?:\\.|[^"\\\n])*")""", text)
        found += [f"{path}: {literal}" for literal in code
                  if re.search(sql, literal) or set(re.findall(r"\w+", literal)) & names - shared]
        found += [f"{path}: {word}"
                  for word in re.findall(r"sqlite3\w*|profile/(?:schema|scan)\.h", text)]
    return found


def test_only_profile_knows_the_database():
    assert database_mentions(sources()) == []


@pytest.mark.parametrize("line", [
    'visit("frame, self_ns", "line");', 'insert(writer, "objdump_failure");',
    'query("x FROM thread");', "#include <sqlite3.h>", '#include "profile/schema.h"'])
def test_a_name_from_the_database_is_noticed(line):
    assert database_mentions({"analyzer/views/new.c": line})


# The glossary in docs/internals.md has the words that stand in place of these.
RETIRED_WORDS = re.compile(
    r"_(spots?|courses?|looks?(?!_up_)|contests?|squeezes?|blends?|ways?|doubt[a-z]*|bearings?|"
    r"crowd[a-z]*|hops?|chances?|(?<!degrees_of_)freedom|strangers?|plumbing|raw_waits)_")


def retired_words(files):
    """The identifiers and file names that have one. Comments and strings are free to."""
    found = set()
    for path, text in files.items():
        names = re.findall(r"""//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\\n])+'|"(?:\\.|[^"\\\n])*"|"""
                           r"`[^`]*`|(\w+)", text)
        for name in {*names, *re.findall(r"\w+", path)}:
            words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
            if RETIRED_WORDS.search(f"_{words}_"):
                found.add(f"{path}: {name}")
    return sorted(found)


def test_names_avoid_the_retired_words():
    scripts = {path.name: path.read_text()
               for path in (SOURCE / "analyzer/render/html/page").glob("*.js")}
    assert scripts
    assert retired_words(sources() | scripts) == []


@pytest.mark.parametrize("path, line, expected", [
    ("new.c", "struct spot *loop;", 1), ("new.c", "#define RANKED_CHANCE 1", 1),
    ("new.js", "const firstLook = 1;", 1), ("loops_spots.h", "", 1),
    ("new.c", "double freedom;", 1),
    ("hotspots.c", 'always(look_up("look"), degrees_of_freedom); // by chance', 0)])
def test_a_retired_word_is_noticed(path, line, expected):
    assert len(retired_words({path: line})) == expected


def sweep_folder_mentions(files):
    """The uses of a name from a sweep's folder, or of JSON by those who read and write one."""
    names = r"(sweep|variant|repeat)\.json|(check|metric)\.(out|log)|(stdout|stderr|record)\.log" \
        r"|(?<!\w)\.(build|count(?!\.)|outdated|running|sweep-lock)\b|\berror_(share|spent)\b"
    found = []
    for path, text in files.items():
        if path.startswith("analyzer/stored_sweep/"):
            continue
        code = re.findall(r"""//.*|/\*[\s\S]*?\*/|'(?:\\.|[^'\\])+'|("(?:\\.|[^"\\\n])*")""", text)
        found += [f"{path}: {literal}" for literal in code if re.search(names, literal)]
        if path.startswith(("launch/sweep/", "analyzer/compare/variants/")) and "jansson" in text:
            found.append(f"{path}: jansson")
    return found


def test_only_stored_sweep_knows_a_sweeps_files():
    assert sweep_folder_mentions(sources()) == []


@pytest.mark.parametrize("line", [
    'xformat("%s/repeat.json", folder);', 'xformat("%s/.build/%s", root, name);',
    "#include <jansson.h>"])
def test_a_name_from_a_sweeps_folder_is_noticed(line):
    assert sweep_folder_mentions({"launch/sweep/new.c": line})
