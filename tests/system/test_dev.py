"""./dev runs every suite that was asked for, whichever of them fail."""

import shutil
from pathlib import Path

import pytest

from harness import SOURCE, run

TEST = """
@pytest.mark.{first}
@pytest.mark.{second}
def test_{name}():
    assert os.system("step {name}") == 0
"""
MARKS = {"parallel": ("sanitized", "sanitized"), "alone": ("alone", "alone"),
         "slow": ("extended", "extended"), "slow_alone": ("extended", "alone")}
BASIC = ["unit", "parallel", "alone"]
EXTENDED = ["cluster", "browser", "arm64", "slow", "slow_alone"]


def write_tree(folder: Path) -> None:
    """A checkout with nothing to install or build. Each test notes its name, and fails if asked."""
    scripts = {"bin/step": f'echo "$1" >>{folder}/steps; ! echo "$FAILING" | grep -qw "$1"',
               "bin/dpkg-query": "echo installed", "bin/micromamba": 'mkdir -p "$5"',
               "bin/cmake": '[ "$FAILING" != build ]', "bin/ctest": "step unit",
               "tests/arm64/run.sh": "step arm64"}
    files = {name: f"#!/bin/sh\n{script}\n" for name, script in scripts.items()}
    for suite, names in [("system", list(MARKS)), ("cluster", ["cluster"]),
                         ("browser", ["browser"])]:
        files[f"tests/{suite}/test_it.py"] = "import os, pytest\n" + "".join(
            TEST.format(name=name, first=first, second=second)
            for name in names for first, second in [MARKS.get(name, MARKS["parallel"])])
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    for name in "dev", "tests/pytest.ini":
        shutil.copy(SOURCE / name, folder / name)


@pytest.mark.parametrize("part, failing, steps", [
    ("basic", "", BASIC), ("basic", "parallel", BASIC), ("basic", "build", []),
    ("all", "unit cluster arm64 slow", BASIC + EXTENDED)])
def test_a_failure_is_told_at_the_end(part: str, failing: str, steps: list[str],
                                      folder: Path) -> None:
    write_tree(folder)
    (folder / "steps").touch()
    result = run(["sh", "-c", f"PATH=$PWD/bin:$PATH ./dev test {part}"], folder,
                 {"FAILING": failing, "CI": "", "SANITIZE": ""}, status=1 if failing else 0)
    assert (folder / "steps").read_text().split() == steps
    assert result.err.count("dev: failed: ") == len(set(failing.split()) & set(steps))
