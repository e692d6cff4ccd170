"""Where the chunks of a raw file lie, for tests that count them or damage one."""

from __future__ import annotations

import itertools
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


def seal(data: bytearray, start: int, end: int) -> None:
    """Give the chunk between these offsets the checksum that raw_checksum() would."""
    sums = list(itertools.accumulate(data[start + 8:end], initial=1))[1:]
    mixed = (sum(sums) * 0x9e3779b97f4a7c15 + sums[-1]) * 0xbf58476d1ce4e5b9 % 2**64
    struct.pack_into("<I", data, start + 4, mixed >> 32)
