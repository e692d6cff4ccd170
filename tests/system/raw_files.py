"""Where the chunks of a raw file lie, for tests that count them or damage one."""

from __future__ import annotations

import struct
from pathlib import Path

HEADER = struct.Struct("<IIHHIQ")
RAW_CHUNKS = {"locations": 12, "nodes": 13, "flush": 14}


def raw_chunks(file: Path) -> list[tuple[int, int, int]]:
    """The type, start and end of each whole chunk."""
    data, at, found = file.read_bytes(), 0, []
    while at + HEADER.size <= len(data):
        _, _, _, kind, size, _ = HEADER.unpack_from(data, at)
        found.append((kind, at, at := at + HEADER.size + size))
    return found
