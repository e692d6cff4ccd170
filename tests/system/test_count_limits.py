"""The traffic that counting estimates, and the limits under the roofs that it measures."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from counting import VIEWS, count, counted
from harness import Table, build, compare, extended, new_folder
from known_traffic import expect_known_traffic
from known_work import work_of

LENGTH = 1 << 25
REPEATS = 5
STREAMS = ["fill", "total", "update", "one_field"]


def command() -> list:
    return [build("traffic.c", "-Ofast", "-march=native", "-lm"), LENGTH, REPEATS]


@pytest.fixture(scope="module")
def measured() -> Path:
    folder = new_folder()
    counted(folder, command(), roofs=True, ordinary=True)
    return folder


def skip_if_cached(folder: Path) -> None:
    with sqlite3.connect(folder / "run/profile.db") as database:
        (cached,), = database.execute("SELECT total(l2_bytes) + total(l3_bytes) FROM counting")
    if not 0 < cached < 4 * LENGTH:
        pytest.skip("this machine's caches are of unknown size, or hold much of the array")


@pytest.mark.alone
def test_traffic_is_that_of_the_lines_touched(measured: Path) -> None:
    expect_known_traffic(measured / "run/profile.db", LENGTH, REPEATS)


@pytest.mark.parametrize("compiler, flags", [
    extended("gcc", "-O1"), extended("gcc", "-O3 -funroll-loops"),
    extended("clang", "-Ofast -march=native"), extended("clang", "-O2")])
def test_traffic_of_other_code(compiler: str, flags: str, folder: Path) -> None:
    counted(folder, [build("traffic.c", *flags.split(), "-lm", compiler=compiler), LENGTH, 2])
    expect_known_traffic(folder / "run/profile.db", LENGTH, 2)


def limits(table: Table, *names: str) -> list:
    return [work_of(table, name)["limit"] for name in names]


@pytest.mark.alone
def test_limits_under_measured_roofs(measured: Path) -> None:
    skip_if_cached(measured)
    table = compare(measured, "run", *VIEWS)
    shares = {row["name"]: row["cells"][0]["roof_pct"] for row in table.data["work"]}
    assert limits(table, *STREAMS, "divide") == ["memory"] * 4 + ["compute"], shares
    assert "memory" not in limits(table, "filter", "small"), shares
    assert all(0 <= share <= 100 for share in shares.values() if share is not None), shares


@pytest.mark.alone
def test_variants_of_one_host_and_width_share_the_best_roofs(measured: Path, folder: Path) -> None:
    for name in ["run", "again", "elsewhere"]:
        shutil.copytree(measured / "run", folder / name)
    count(folder, [*command()[:2], REPEATS], name="again", roofs=True)
    with sqlite3.connect(folder / "elsewhere/profile.db") as database:
        database.execute("UPDATE counting SET roof_host = 'another'")
    first, second = (compare(folder, name).variant["roofs"] for name in ["run", "again"])
    best = {key: first[key] and second[key] and max(first[key], second[key]) for key in first}
    assert first != second
    table = compare(folder, "run", "again", "elsewhere")
    shared = [each["roofs"] for each in table.data["variants"]]
    assert all(roofs[key] == rate for roofs in shared[:2] for key, rate in best.items() if rate)
    assert shared[2] == first
