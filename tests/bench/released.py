"""The last released commit, built from git's history, as a peer for the benchmark."""

from __future__ import annotations

import functools
import shutil
import subprocess
from pathlib import Path

from harness import BUILD, SOURCE, lack, scratch

COMMIT = "3301e1e"
FOLDER = BUILD.with_name(f"released-{COMMIT}")


def unpack(source: Path) -> None:
    archive = subprocess.run(["git", "-C", SOURCE, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        lack(f"a clone whose history has commit {COMMIT}")
    partial = source.with_suffix(".part")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", partial], input=archive.stdout, check=True)
    partial.rename(source)


@functools.lru_cache(maxsize=None)
def installation() -> Path:
    """It is built once, beside our own build, and installed where an ordinary user can reach it."""
    source, tree, prefix = FOLDER / "source", FOLDER / "build", scratch() / COMMIT
    if not source.exists():
        unpack(source)
    steps: list[list[str | Path]] = [
        ["-S", source, "-B", tree, "-G", "Ninja", "-DCROSSPROF_TESTS=ON"],
        ["--build", tree, "--target", "launch/all", "collector/all", "generate"],
        ["--install", tree, "--prefix", prefix]]
    for step in steps:
        subprocess.run(["cmake", *step], check=True, stdout=subprocess.DEVNULL, umask=0o022)
    shutil.copy(tree / "tests/generate", prefix / "bin")
    return prefix


def released(program: str = "crossprof") -> Path:
    """One of that commit's programs, or its `generate`. The first call may take a minute or two."""
    return installation() / "bin" / program
