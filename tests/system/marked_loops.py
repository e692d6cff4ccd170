"""The loops of tests/workloads/loops, by the names in their comments."""

import re
from pathlib import Path

from harness import WORKLOADS, Json, Table

KERNELS = "loops/kernels.c"


def position(mark: str, source: str = KERNELS) -> str:
    lines = (WORKLOADS / source).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1)
                if re.search(rf"(//|!) = {mark}$", line)]
    return f"{Path(source).name}:{number}"


def marked(table: Table, mark: str, source: str = KERNELS, view: str = "loops") -> Json:
    rows = [row for row in table.data[view] if row["name"] == position(mark, source)]
    assert len(rows) == 1 and all(rows[0]["cells"]), f"{mark}: {table.data[view]}"
    return rows[0]


def column(row: Json, key: str) -> list[Json]:
    return [cell[key] for cell in row["cells"]]


def loop_findings(table: Table) -> list[str]:
    return [finding["text"] for finding in table.data["findings"]
            if "in the loop at" in finding["text"]]
