"""What version 0.1.0 stored opens whole and resumes, and a newer format is refused."""

import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from harness import GOLDEN, SOURCE, compare, run
from sweeps import OUT, runs_of, saved, sweep, variants_of

pytestmark = pytest.mark.sanitized

PLAN = (GOLDEN / "v2/sweep.yaml").read_text()
PLAN_THAT_BUILDS = PLAN + "exclude: broken\n"
FILES = ["sweep.json", "long/variant.json", "long/2/repeat.json", ".build-logs/long.json"]


@pytest.fixture
def stored(folder: Path) -> Path:
    """A project whose sweep was run by version 0.1.0."""
    shutil.copytree(GOLDEN / "v2/sweep", folder / OUT)
    shutil.copy(GOLDEN / "v2/sum.c", folder)
    os.utime(folder / "sum.c", (0, 0))  # It is older than its builds.
    return folder


def contents(folder: Path, pattern: str = "*") -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in (folder / OUT).rglob(pattern) if path.is_file()}


def amend(folder: Path, file: str, **keys: object) -> None:
    (folder / OUT / file).write_text(json.dumps({**saved(folder, file), **keys}))


def test_a_sweep_with_rounds_opens_whole(stored: Path) -> None:
    before = contents(stored)
    run(["chmod", "-R", "a+rX,a-w", OUT], stored)
    table = compare(stored, OUT, "--view", "functions,timeline,work", ordinary=True)
    run(["chmod", "-R", "u+w", OUT], stored)
    assert contents(stored) == before

    short, long, wrong = variants = table.data["variants"]
    assert [(variant["name"], variant["run_numbers"], variant["place"]) for variant in variants] \
        == [("short", [1, 2], 1), ("long", [1, 2], 2), ("wrong", [1, 2], None)]
    assert [variant["metric"] for variant in variants] == pytest.approx([50.15, 100.15, 40.15])
    assert long["run_wall_s"] == pytest.approx([0.572917993, 0.536375742])
    assert long["rounds"] == 2 and long["metric_change"]["paired"]
    assert long["metric_change"]["verdict"] == "slower"
    assert (short["wrong_answer"], wrong["wrong_answer"]) \
        == (None, "check gives 3 where short has 2")
    assert table.data["failed_variants"] \
        == [{"name": "broken", "reason": "the build of broken failed with status 3"}]

    # The row has the name that the sweep's `join` gave it. Each term takes two operations.
    work = table.data["work"][0]
    assert (work["name"], [cell["flops"] for cell in work["cells"]]) \
        == ("adding", [100_000_000, 200_000_000, 80_000_000])
    assert short["roofs"]["scalar_gflops"] == pytest.approx(13.76, abs=0.01)
    timelines = [sum(cell["time_s"]) for cell in table.data["timeline"][0]["cells"]]
    assert timelines == pytest.approx([0.092, 0.182, 0.073], abs=0.002)


def test_a_sweep_with_rounds_keeps_all_its_work_on_resuming(stored: Path) -> None:
    profiles, variants = contents(stored, "profile.db"), variants_of(stored)
    result = sweep(stored, PLAN, status=1)
    assert "1 build and 4 runs to do" in result.err
    assert re.findall(r"^\[\d+/\d+\] ([^;\n]*)", result.err, re.M) == ["build broken"]
    assert contents(stored, "profile.db") == profiles and variants_of(stored) == variants
    assert saved(stored, "sweep.json") \
        == {"version": 2, **json.loads((GOLDEN / "v2/sweep/sweep.json").read_text())}


def test_a_sweep_with_rounds_is_extended(stored: Path) -> None:
    if platform.machine() != "x86_64":
        pytest.skip("the stored builds are for x86-64")
    profiles = contents(stored, "profile.db")
    result = sweep(stored, PLAN_THAT_BUILDS.replace("repeats: 2", "repeats: 3"))
    assert "0 builds and 3 runs to do" in result.err
    assert profiles.items() < contents(stored, "profile.db").items()
    assert runs_of(stored) == {"short": 3, "long": 3, "wrong": 3}
    long = variants_of(stored)["long"]
    assert long["rounds"] == 3 and long["metric"] == pytest.approx(100.2)

    # The new repeat goes on from the part of the error rate that the old ones spent.
    old, new = (saved(stored, f"long/{number}/repeat.json") for number in (2, 3))
    assert new["version"] == 2 and new["definition"] == old["definition"]
    assert "times_whole_command" not in new and "leave out time in shells" in result.err
    assert new["error_spent"] == pytest.approx(old["error_spent"] + new["error_share"])


@pytest.mark.parametrize("name", ["unfinished", "sum.db"])
def test_a_run_with_a_timeline_opens_whole(name: str, folder: Path) -> None:
    (shutil.copytree if name == "unfinished" else shutil.copy)(GOLDEN / "v2" / name, folder / name)
    table = compare(folder, name, "--view", "functions,timeline,callers")
    row = table.row("add_up")
    assert (row["file"], row["cells"][0]["cpu_s"]) == ("sum.c", pytest.approx(0.541905772))
    assert table.variant["complete"] and table.variant["wall_s"] == pytest.approx(1.05, abs=0.001)
    assert table.variant["preempted_s"] == pytest.approx(0.473, abs=0.001)
    assert [caller["name"] for caller in table.data["callers"]] == ["add_up", "start"]
    steps = table.data["timeline"][0]["cells"][0]
    assert steps["step_s"] == 0.02 and len(steps["time_s"]) == 53
    assert sum(steps["time_s"]) == pytest.approx(0.545, abs=0.001)
    assert steps["time_s"][2:4] == pytest.approx([0, 0.0129], abs=0.0001)


@pytest.mark.parametrize("file, commands", [
    ("sweep.json", [f"compare {OUT}", "sweep s.yaml", "sweep s.yaml --rebuild",
                    "sweep s.yaml --dry-run"]),
    ("long/variant.json", [f"compare {OUT}", f"compare {OUT}/long"]),
    ("long/2/repeat.json", [f"compare {OUT}", f"compare {OUT}/long", "sweep s.yaml"]),
    (".build-logs/long.json", ["sweep s.yaml"])])
def test_a_newer_format_is_refused_and_left_alone(file: str, commands: list[str],
                                                  stored: Path) -> None:
    (stored / "s.yaml").write_text(PLAN_THAT_BUILDS)
    amend(stored, file, version=99)
    before = contents(stored)
    for command in commands:
        result = run(["crossprof", *command.split()], stored, status=1)
        assert f"{OUT}/{file} is from a newer version of crossprof (format 99;" in result.err
        assert "Upgrade crossprof" in result.err and not result.out
        assert contents(stored) == before


def test_a_stated_version_1_and_unknown_keys_change_nothing(stored: Path) -> None:
    before = variants_of(stored)
    for file in FILES:
        amend(stored, file, version=1, unknown=[2])
    assert variants_of(stored) == before
    assert "0 builds and 0 runs to do" in sweep(stored, PLAN_THAT_BUILDS).err


@pytest.mark.parametrize("file, to_do", zip(FILES, [
    "0 builds and 0 runs", "0 builds and 0 runs", "0 builds and 1 run", "1 build and 4 runs"]))
def test_a_damaged_file_costs_only_its_own_work(file: str, to_do: str, stored: Path) -> None:
    (stored / OUT / file).write_text('{"version": 99, ')
    assert f": {to_do} to do" in sweep(stored, PLAN_THAT_BUILDS, "--dry-run").out


def test_the_manual_has_every_key() -> None:
    manual = (SOURCE / "docs/formats.md").read_text()
    writer = (SOURCE / "analyzer/stored_sweep/writer.c").read_text()
    words = set(re.findall(r'"(\w+)"', writer))
    assert {"version", "error_share", "precision_pct"} < words
    assert [word for word in words if f"`{word}`" not in manual] == []
