"""The findings on messages, each with its look-alikes. The runs are generated, and their counts and
times are then planted, so that no scheduler has a say."""

import functools
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from harness import Json, compare, generate, new_folder, run

RANKS = 8


@functools.lru_cache(maxsize=None)
def generated() -> Path:
    folder = new_folder()
    generate(folder / "run", RANKS, 1, messages=True)
    run(["crossprof", "finish", "run"], folder)
    return folder / "run"


def leb128(*numbers: int) -> bytes:
    packed = bytearray()
    for number in numbers:
        for shift in range(0, max(number.bit_length(), 1), 7):
            packed.append(number >> shift & 0x7f | (0x80 if number >> shift + 7 else 0))
    return bytes(packed)


def planted(folder: Path, name: str, *sites: Json) -> sqlite3.Connection:
    """A site has each rank's `calls` by size, its `seconds`, and the share that is `waiting`."""
    shutil.copytree(generated(), folder / name)
    database = sqlite3.connect(folder / name / "profile.db", isolation_level=None)
    frame, = database.execute("SELECT frame FROM message_site").fetchone()
    database.execute("DELETE FROM message_site")
    for line, site in enumerate(sites, 10):
        calls = {size: RANKS * count for size, count in site["calls"].items()}
        time_ns = int(RANKS * site.get("seconds", 0) * 1e9)
        timing = (time_ns, int(time_ns * site["waiting"])) if "waiting" in site else (None, None)
        database.execute(
            "INSERT INTO message_site VALUES (?, ?, 'src/solver.c', ?, ?, ?, ?, ?, 0, ?, ?, ?, ?)",
            (site["call"], frame, line, RANKS, "send" in site["call"].lower(), sum(calls.values()),
             sum(size * count for size, count in calls.items()),
             leb128(*(calls.get(1 << power >> 1, 0) for power in range(30))), time_ns, *timing))
    return database


def told(folder: Path, kind: str, *names: str) -> list[Json]:
    return [finding for finding in compare(folder, *names).data["findings"]
            if finding["kind"] == kind]


def test_generated_counts_add_up() -> None:
    data = compare(generated().parent, "run", "--view", "mpi,messages").data
    cells = {row["name"]: row["cells"][0] for row in data["mpi_calls"]}
    assert cells["MPI_Allreduce"]["waiting_pct"] == pytest.approx(50)
    assert cells["MPI_Isend"]["bytes"] == data["message_totals"][0]["cells"][0]["bytes"] == \
        RANKS * 100 * (6 * 8000 + 12 * 800 + 8 * 8)


MILLION = {8: 10 ** 6}
TINY = {
    "reductions": ([dict(call="MPI_Allreduce", calls=MILLION, seconds=10, waiting=0.2)], 8),
    "to a root": ([dict(call="MPI_Reduce", calls=MILLION, seconds=5)], 5),
    "sends": ([dict(call="MPI_Isend", calls=MILLION, seconds=1),
               dict(call="MPI_Waitall", calls={0: 1000}, seconds=4)], 5),
    "a late rank": ([dict(call="MPI_Allreduce", calls=MILLION, seconds=10, waiting=0.95)], None),
    "a late root": ([dict(call="MPI_Reduce", calls={8: 5000}, seconds=10)], None),
    "a late sender": ([dict(call="MPI_Isend", calls={8: 5000}, seconds=0.01),
                       dict(call="MPI_Waitall", calls={0: 5000}, seconds=10)], None),
    "beside large sends": ([dict(call="MPI_Isend", calls=MILLION, seconds=0.2),
                            dict(call="MPI_Isend", calls={65536: 10 ** 5}, seconds=1),
                            dict(call="MPI_Waitall", calls={0: 1000}, seconds=10)], None),
    "cheap": ([dict(call="MPI_Allreduce", calls=MILLION, seconds=0.5, waiting=0)], None),
    "large": ([dict(call="MPI_Allreduce", calls={8192: 10 ** 6}, seconds=10, waiting=0)], None),
    "mixed": ([dict(call="MPI_Send", calls={**MILLION, 1 << 20: 10 ** 5}, seconds=10)], None),
    "few": ([dict(call="MPI_Allreduce", calls={8: 50}, seconds=10, waiting=0)], None),
    "polling": ([dict(call="MPI_Test", calls={0: 10 ** 8}, seconds=10)], None),
}


@pytest.mark.parametrize("name", TINY)
def test_tiny_messages(name: str, folder: Path) -> None:
    sites, stake_s = TINY[name]
    planted(folder, "run", *sites)
    findings = told(folder, "tiny_messages", "run")
    assert [finding["stake_s"] for finding in findings] == pytest.approx([stake_s] * bool(stake_s))
    for finding in findings:
        assert re.match(rf"solver.c:10 \(function_100\) calls {sites[0]['call']} 1 million times a "
                        "rank with at most 8 bytes", finding["text"])


OTHERS = [rank for rank in range(RANKS) if rank != 2]
STAR = [(rank, 2, 100) for rank in OTHERS] + [(2, rank, 100) for rank in OTHERS]
RING = [(rank, (rank + 1) % RANKS, 1000) for rank in range(RANKS)]
FLOOD = [(rank, 2, 10 ** 6) for rank in OTHERS]
BUSY = "it spends 9.00 s in point-to-point calls. Use a collective"
AWAITED = "each spends 9.00 s in point-to-point calls. They wait while that rank works outside MPI"

# Each has the pairs, the calls in which the hub and the others spend 9 s, and the finding.
HUBS: dict[str, tuple[list[tuple[int, int, int]], str, str, str]] = {
    "a slow master": (STAR, "", "MPI_Recv", AWAITED),
    "a flood": (FLOOD, "MPI_Recv", "MPI_Send", BUSY),
    "a buffered flood": (FLOOD, "MPI_Recv", "MPI_Barrier", BUSY),
    "a flood at the end": (FLOOD, "MPI_Recv", "asleep", BUSY),
    "an idle master": (STAR, "MPI_Recv", "", ""),
    "an idle master of short tasks": (FLOOD, "MPI_Recv", "", ""),
    "all wait for a collective": (STAR, "MPI_Wait", "MPI_Wait", ""),
    "a halo beside reports": (STAR + RING, "", "MPI_Recv", ""),
    "not all send": (STAR[1:], "", "MPI_Recv", ""),
}


@pytest.mark.parametrize("name", HUBS)
def test_hub_rank(name: str, folder: Path) -> None:
    pairs, own_call, others_call, text = HUBS[name]
    database = planted(folder, "run")
    database.execute("DELETE FROM message_pair")
    database.executemany("INSERT INTO message_pair VALUES (?, ?, 'point-to-point', ?, 8, 1)", pairs)
    for function, call, ranks in [("function_398", own_call, [2]),
                                  ("function_399", others_call, OTHERS)]:
        if not call.startswith("MPI_"):
            continue
        address, = database.execute(
            "SELECT address.id FROM address JOIN frame ON frame.id = address.frame JOIN function "
            "ON function.id = frame.function WHERE name = ?", [function]).fetchone()
        database.execute("UPDATE function SET name = ? WHERE name = ?", [call, function])
        database.executemany("UPDATE process SET mpi_calls = ? WHERE rank = ?",
                             [(leb128(address, 0, 9 * 10 ** 9), rank) for rank in ranks])
    if others_call == "asleep":
        database.execute("UPDATE process SET mpi_finalize_start_ns = end_ns - (rank != 2) * ?",
                         [9 * 10 ** 9])
    findings = told(folder, "hub_rank", "run")
    assert [finding["stake_s"] for finding in findings] == pytest.approx([9] * bool(text))
    for finding in findings:
        assert finding["text"].startswith(
            f"Every other rank sends to rank 2: it gets 100% of their messages, and {text}")


def sending(call: str, size: int, count: int) -> list[Json]:
    return [dict(call=call, calls={size: count}), dict(call="MPI_Allreduce", calls={8: 10})]


@pytest.mark.parametrize("others, text", [
    ([sending("MPI_Send", 4096, 1000)],
     "other moves 32.8 MB in 8080 MPI calls with data, against 8.19 MB in 8080 for base; "
     "MPI_Send differs most."),
    ([sending("MPI_Send", 8192, 125)],
     "base moves 8.19 MB in 8080 MPI calls with data, against 8.19 MB in 1080 for other; "
     "MPI_Send differs most."),
    ([sending("MPI_Isend", 1024, 1000) + [dict(call="MPI_Test", calls={0: 10 ** 6})]], None),
    ([sending("MPI_Send", 1024, 1030)], None),
    ([sending("MPI_Send", 1024, 900), sending("MPI_Send", 1024, 2000)], None),
])
def test_traffic_difference(others: list[list[Json]], text: str | None, folder: Path) -> None:
    planted(folder, "base", *sending("MPI_Send", 1024, 1000))
    for number, sites in enumerate(others, 1):
        planted(folder, f"other/{number}", *sites).execute("UPDATE run SET date_ns = ?", [number])
    assert [finding["text"] for finding in told(folder, "traffic_difference", "base", "other")] == \
        [text] * bool(text)


@pytest.mark.parametrize("ending", ["complete = 0", "status = 143"])
def test_a_run_that_was_cut_short_does_not_send_less(ending: str, folder: Path) -> None:
    planted(folder, "base", *sending("MPI_Send", 1024, 1000))
    planted(folder, "other", *sending("MPI_Send", 1024, 100)).execute(f"UPDATE run SET {ending}")
    assert not told(folder, "traffic_difference", "base", "other")
