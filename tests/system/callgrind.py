"""How many instructions each function of a program runs, by Valgrind's callgrind.

Only the count at each address is taken from callgrind. Its idea of a function follows calls and
jumps, whereas crossprof's follows the symbols, if it is given `--inline none`.
"""

from __future__ import annotations

import bisect
import collections
import re
from pathlib import Path
from typing import Sequence

from harness import Result, Word, run, tool


def plain_name(name: str) -> str:
    """A function's name without its parameters, or the suffix of a part or clone."""
    return re.split(r"[(.]| \[", name)[0]


def run_program(program: Path, arguments: Sequence[Word]) -> Result:
    """Leaves the counts beside the program, for instructions_by_function()."""
    # Valgrind 3.19 gives up on clang's DWARF 5.
    copy, output = program.with_suffix(".nodebug"), program.with_suffix(".callgrind")
    run([tool("objcopy"), "--strip-debug", program, copy], program.parent)
    return run([tool("valgrind"), "--tool=callgrind", "--dump-instr=yes", "--dump-line=no",
                "--skip-plt=no", "--compress-pos=no", "--compress-strings=no",
                f"--callgrind-out-file={output}", copy, *arguments], program.parent, status=None)


def runs_by_address(program: Path) -> dict[int, int]:
    runs: dict[int, int] = collections.Counter()
    is_own, previous = False, ""
    for line in program.with_suffix(".callgrind").read_text().splitlines():
        if line.startswith("ob="):
            is_own = line.endswith(".nodebug")
        # The line after a call has the cost of the callee.
        elif is_own and line.startswith("0x") and not previous.startswith("calls="):
            address, count = line.split()
            runs[int(address, 16)] += int(count)
        previous = line
    return runs


def instructions_by_function(program: Path) -> dict[str, dict[str, int]]:
    """For each function, the instructions of each of its symbols, such as f and f.cold."""
    runs = runs_by_address(program)
    listing = run([tool("nm"), "-SC", "--defined-only", program], program.parent).out
    symbols = sorted((int(start, 16), int(size, 16), name) for start, size, name
                     in re.findall(r"^(\w{16}) (\w{16}) [tTwW] (.*)", listing, re.M))
    starts = [start for start, _, _ in symbols]
    functions: dict[str, dict[str, int]] = collections.defaultdict(collections.Counter)
    for address, count in runs.items():
        start, size, symbol = symbols[bisect.bisect(starts, address) - 1]
        if start <= address < start + size:
            functions[plain_name(symbol)][symbol] += count
    return functions
