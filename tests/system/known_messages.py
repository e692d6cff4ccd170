"""The counts of workloads/messages/patterns.*, and how to read counts from a report."""

from pathlib import Path
from typing import Any

import harness

RANKS = 4

# Each is the calls and the bytes of all ranks, by caller and call.
CALLERS = {
    ("halo", "MPI_Irecv"): (40, 0),
    ("halo", "MPI_Isend"): (40, 4 * 5 * (800 + 80)),
    ("halo", "MPI_Waitall"): (20, 0),
    ("transpose", "MPI_Alltoallv"): (4, 8 * (4 * 6 + 8 * 6)),
    ("halves", "MPI_Comm_split"): (4, 0),
    ("halves", "MPI_Send"): (2, 2 * 56),
    ("halves", "MPI_Recv"): (2, 0),
    ("halves", "MPI_Allreduce"): (4, 4 * 24),
    ("halves", "MPI_Bcast"): (4, 2 * 400),
    ("halves", "MPI_Comm_free"): (4, 0),
    ("farm", "MPI_Send"): (6, 6 * 16),
    ("farm", "MPI_Recv"): (6, 0),
}

Counts = dict[Any, tuple[int, int]]


def added(parts: list[tuple[Any, tuple[int, int]]]) -> Counts:
    sums: Counts = {}
    for key, (calls, size) in parts:
        before = sums.get(key, (0, 0))
        sums[key] = (before[0] + calls, before[1] + size)
    return sums


CALLS = added([(call, counts) for (_, call), counts in CALLERS.items()])
PAIRS = added([
    *(((rank, (rank + 1) % RANKS, "point-to-point"), (5, 4000)) for rank in range(RANKS)),
    *(((rank, (rank - 1) % RANKS, "point-to-point"), (5, 400)) for rank in range(RANKS)),
    *(((rank, rank - 2, "point-to-point"), (1, 56)) for rank in (2, 3)),
    *(((rank, 0, "point-to-point"), (rank, 16 * rank)) for rank in (1, 2, 3)),
    *(((rank, other, "collective"), (1, 8 * (rank + 2 * other)))
      for rank in range(RANKS) for other in range(RANKS) if rank or other),
])

# These are the counts of awkward.c.
AWKWARD = {(caller, f"MPI_{call}"): counts for caller, calls in {
    "in_place": {"Allgather": (4, 32), "Allgatherv": (4, 40), "Alltoall": (4, 192),
                 "Alltoallv": (4, 128), "Reduce_scatter": (4, 160),
                 "Reduce_scatter_block": (4, 128), "Scan": (4, 96)},
    "only_at_root": {"Gather": (4, 80), "Gatherv": (4, 40), "Scatter": (4, 48),
                     "Scatterv": (4, 40), "Ireduce": (4, 144), "Wait": (4, 0)},
    "reused_handles": {"Comm_split": (12, 0), "Comm_free": (12, 0), "Ssend": (3, 480),
                       "Recv": (3, 0)},
    "nobody": {"Send": (4, 0), "Sendrecv": (4, 0), "Sendrecv_replace": (4, 96),
               "Alltoallw": (4, 60)},
    "two_groups": {"Comm_split": (4, 0), "Comm_free": (8, 0), "Bcast": (4, 44), "Reduce": (4, 52),
                   "Scatter": (4, 24), "Alltoall": (4, 24), "Send": (1, 68), "Recv": (1, 0)},
    "persistent": {"Recv_init": (4, 0), "Send_init": (4, 0), "Startall": (12, 288),
                   "Waitall": (12, 0), "Request_free": (12, 0), "Bsend_init": (4, 0),
                   "Start": (8, 1280000), "Wait": (8, 0), "Recv": (8, 0)},
    "neighbours": {"Cart_create": (4, 0), "Neighbor_alltoall": (4, 120),
                   "Neighbor_alltoallv": (4, 112), "Neighbor_allgather": (4, 32)},
    "one_sided": {"Comm_split": (4, 0), "Win_allocate": (4, 0), "Win_fence": (8, 0),
                  "Win_free": (4, 0), "Put": (1, 40), "Get": (1, 0), "Accumulate": (1, 12),
                  "Get_accumulate": (1, 0), "Fetch_and_op": (1, 4)},
    "files": {"File_open": (4, 0), "File_write_at_all": (4, 1600), "File_read": (4, 0),
              "File_close": (4, 0)},
    "failures": {"Barrier": (4, 0)},
    "after_a_jump": {"Barrier": (4, 0)},
    "at_the_end": {"Allreduce": (4, 16)},
}.items() for call, counts in calls.items()}
NEWER = {("newer_calls", f"MPI_{call}"): counts for call, counts in {
    "Scatterv_c": (4, 40), "Allreduce_init": (4, 0), "Start": (8, 160), "Wait": (8, 0),
    "Request_free": (4, 0), "Bcast_c": (4, 20 << 30)}.items()}
AWKWARD_PAIRS = {
    (0, 1, "point-to-point"): (1 + 2 + 3, 240 + 32 + 72),
    (0, 2, "point-to-point"): (1, 160),
    (0, 3, "point-to-point"): (1 + 1 + 2, 80 + 68 + 320000),
    (1, 3, "one-sided"): (3, 40 + 12 + 4),
    (3, 1, "one-sided"): (3, 80 + 16 + 4),
    (0, 1, "collective"): (7, 12 + 8 + 2 + 4 + 20 + 28 + 8),
    (3, 0, "collective"): (6, 12 + 8 + 1 + 4 + 28 + 8),
}


class Messages:
    """The views `mpi` and `messages` of one run. MPI's start and end are left out."""

    def __init__(self, folder: Path, name: str = "run") -> None:
        self.table = harness.compare(folder, name, "--view", "functions,mpi,messages")
        data = self.data = self.table.data
        self.cells = {row["name"]: row["cells"][0] for row in data["mpi_calls"]}
        self.calls = self.counts("mpi_calls", lambda row: row["name"])
        self.callers = self.counts("mpi_callers",
                                   lambda row: (row["caller"].split("::")[-1], row["name"]))
        self.pairs = self.counts(
            "messages", lambda row: (row["cells"][0]["from"], row["cells"][0]["to"], row["kind"]))
        self.totals = {row["name"]: row["cells"][0] for row in data["message_totals"]}

    def counts(self, view: str, key: Any) -> Counts:
        return {key(row): (row["cells"][0]["calls"], row["cells"][0]["bytes"])
                for row in self.data[view] if row["cells"][0]["calls"] is not None
                and not row["name"].startswith(("MPI_Init", "MPI_Finalize"))}


def expect_freed_handles(found: Messages) -> None:
    """The scene `frees`. What only a freed handle could have told is NA."""
    assert {name: (found.cells[name]["calls"], found.cells[name]["bytes"])
            for name in ["MPI_Ssend", "MPI_Send", "MPI_Sendrecv_replace"]} == {
        "MPI_Ssend": (1, None), "MPI_Send": (1, 1 << 22), "MPI_Sendrecv_replace": (1, 16)}
    # Intel MPI may end the large send before its communicator is freed.
    assert {key[:2]: calls for key, (calls, _) in found.pairs.items()} in (
        {(0, 0): 2, (0, None): 1}, {(0, 0): 3})
    assert {size for _, size in found.pairs.values()} == {found.totals["all"]["bytes"]} == {None}
    assert "could not be found" in " ".join(found.data["notes"]["message_totals"])


def expect_session_beside_world(found: Messages) -> None:
    """The scene `session and world`. After MPI_Finalize, MPI_COMM_WORLD cannot be asked about."""
    assert found.pairs == {
        **{(rank, 1 - rank, "point-to-point"): (1, 8) for rank in (0, 1)},
        **{(rank, None, "point-to-point"): (1, 32) for rank in (0, 1)}}
