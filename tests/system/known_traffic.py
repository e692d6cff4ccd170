"""What the loops of workloads/traffic.c move to and from memory."""

from __future__ import annotations

import sqlite3
from pathlib import Path

# The bytes that each fetches and dirties, for each byte of the array.
TRAFFIC = {"fill": (1, 1), "total": (1, 0), "update": (1, 1), "one_field": (1, 1),
           "stencil": (1, 0.5), "filter": (0.5, 0.25), "small": (0, 0), "divide": (0, 0)}


def expect_known_traffic(profile: Path, length: int, repeats: int) -> None:
    with sqlite3.connect(profile) as database:
        found = {name.split(".")[0]: (fetched / (8 * length * repeats),
                                      dirtied / (8 * length * repeats))
                 for name, fetched, dirtied in database.execute(
                     "SELECT function.name, total(fetched_bytes), total(dirtied_bytes) FROM work"
                     " JOIN frame ON frame.id = work.frame"
                     " JOIN function ON function.id = frame.function GROUP BY 1")}
    for name, expected in TRAFFIC.items():
        assert all(abs(one - other) < 0.1 for one, other in zip(found[name], expected)), (
            name, found)
