"""The tutorial's commands, and the examples of every --help, are run as they are written. The
manual's links lead somewhere, and it has every kind of finding."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

import pytest

from harness import SOURCE, compare, compile_to, run, tool

ONE_THREAD = {"OMP_NUM_THREADS": 1}


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page: Path) -> set[str]:
    """The anchors that GitHub gives to the page's headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page))}


def test_every_link_leads_to_a_file_and_a_heading() -> None:
    broken = []
    for page in [*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose_of(page)):
            target = page.parent / name if name else page
            if not target.exists() or anchor and anchor not in anchors_of(target):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []
    readme = (SOURCE / "README.md").read_text()
    assert [page for page in SOURCE.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_kind_of_finding_has_an_example() -> None:
    table = (SOURCE / "analyzer/findings/kinds.c").read_text()
    kinds = set(re.findall(r'(?:\.key = |ADVICE\()"(\w+)"', table))
    assert {"serial", "hot_call"} < kinds
    assert set(re.findall(r"(?m)^- `(\w+)`", (SOURCE / "docs/findings.md").read_text())) == kinds


@pytest.mark.extended
@pytest.mark.alone
def test_the_tutorial_leads_from_the_reason_to_the_gain(folder: Path) -> None:
    blocks = re.findall(r"```sh\n(.*?)```", (SOURCE / "docs/tutorial.md").read_text(), re.S)
    shutil.copy(SOURCE / "examples/solver.c", folder)
    shown = ""
    for block in blocks:
        script = block.replace("--budget 3m", "--budget 25s")
        shown += run(["sh", "-ec", script], folder, ONE_THREAD, ordinary=True).out
        # Fewer and shorter runs, since this test judges by CPU time and instructions.
        file = folder / "sweep.yaml"
        text = re.sub(r"(?m)^(max-repeats|count):.*", "", file.read_text())
        file.write_text(text.replace("repeats: 5", "repeats: 1").replace('" 200', '" 60'))
    assert "since sqrt may set errno. Try -fno-math-errno" in " ".join(shown.split())
    assert "The search took" in shown
    table = compare(folder, "crossprof-sweep")
    names = [variant["name"] for variant in table.data["variants"]]
    cells = dict(zip(names, table.row("react.*omp.*")["cells"]))
    assert cells["gcc_o3"]["vector_pct"] == 0 and cells["gcc_noerrno"]["vector_pct"] > 90
    assert cells["gcc_noerrno"]["cpu_s"] < cells["gcc_o3"]["cpu_s"]


def help_of(command: str, folder: Path) -> str:
    return run([*command.split(), "--help"], folder).out


def examples_of(command: str, folder: Path) -> list[str]:
    """With two ranks for 64, and the example program's few steps for its input."""
    text = re.search(r"Example:\n(.*?)\n\n", help_of(command, folder), re.S)[1]
    text = re.sub(r"\./solver(\.\w+)?( +input)?", r"./solver\1 40", text.replace("-n 64", "-n 2"))
    text = text.replace("tune sweep.yaml --budget 30m", "tune compilers.yaml --budget 20s")
    return [line.strip() for line in text.splitlines()]


@pytest.mark.extended
@pytest.mark.alone
def test_every_example_of_the_help_works(folder: Path) -> None:
    shutil.copy(SOURCE / "examples/solver.c", folder)
    for name in "solver", "solver.gcc", "solver.clang":
        compile_to(folder / name, "mpicc", "-O2", "-g", "-fopenmp", "solver.c", "-lm", cwd=folder)
    # These two are other projects' programs, which have no part in what is tested.
    (folder / "bin").mkdir()
    for name, script in [("flamegraph.pl", "grep react"), ("srun", 'shift 2; exec "$@"')]:
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    sweep = re.search(r"YAML:\n\n(.*?)\n\n", help_of("crossprof sweep", folder), re.S)[1]
    (folder / "compilers.yaml").write_text(sweep.replace("repeats: 5", "repeats: 1")
                                           .replace('/solver"\n', '/solver" 20\n') + "\n")
    tool("clang")

    names = re.findall(r"(?m)^  (\w+)  ", help_of("crossprof", folder).split("Commands:")[1])
    assert len(names) >= 10
    commands = ["crossprof", "crossprof-exec", *(f"crossprof {name}" for name in names)]
    for line in (line for command in commands for line in examples_of(command, folder)):
        recorded = re.search(r"(?:record|exec) -o (\w+)", line)
        if recorded:
            shutil.rmtree(folder / recorded[1], ignore_errors=True)
        for version in re.findall(r"runs/v\d", line):
            shutil.copytree(folder / "gcc", folder / version)
        result = run(["sh", "-ec", f'PATH=$PWD/bin:$PATH; {line}'], folder,
                     {**ONE_THREAD, "OMP_WAIT_POLICY": "passive"})
        assert "WRONG" not in result.out and "error" not in result.err, (line, result)
