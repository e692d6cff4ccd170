"""Awkward but legal programs. The tests check each once; the soak runs them by the thousand."""

from __future__ import annotations

import dataclasses
import errno
import re
import signal
from pathlib import Path
from typing import Callable, Mapping, Sequence

from harness import Result, Table, Word, build, go_build, library, record, run

TOP_RATE = ["--rate", "10000", "--path-rate", "10000"]


@dataclasses.dataclass
class Case:
    name: str
    command: Callable[[], Sequence[Word]]
    seconds: Mapping[str, float]  # the CPU time that these functions must have
    status: int = 0
    limits: str = ":"  # shell commands to run first
    ordinary: bool = False
    top_rate: bool = False
    complete_paths_pct: tuple[float, float] | None = (0, 100)  # None if it may have no paths
    warning: str = ""  # a pattern
    share: float = 0.05  # of each function's time, which may be the kernel's instead
    extended: bool = False  # It needs g++, or the run-time libraries of clang.

    def shell_command(self) -> list[Word]:
        # A shell's CPU time stays on the program's clock, but is rightly left out of the table.
        if self.limits == ":":
            return list(self.command())
        return ["bash", "-c", f'{self.limits} && exec "$@"', "bash", *self.command()]

    def options(self) -> list[str]:
        return TOP_RATE if self.top_rate else []

    def count(self, folder: Path) -> Result | None:
        """Record and count it, briefly. None if `count` refuses before it starts the program."""
        settings: dict[str, Word] = {"WORK_SCALE": 0.2}
        record(folder, self.shell_command(), "--rate", 4000, env=settings, ordinary=self.ordinary,
               status=None)
        command = ["crossprof", "count", "run", "--no-roofs", "--", *self.shell_command()]
        result = run(command, folder, settings, self.ordinary, status=None)
        return result if "left as it was" in result.err or result.status != 1 else None

    def ended_well(self, counted: Result) -> bool:
        """A program may succeed, and leave `count` with nothing that it can trust."""
        is_uncounted = counted.status == 1 and "the command failed" not in counted.err
        return (0 if is_uncounted else counted.status) == self.status

    def check(self, bare: Result, recorded: Result, table: Table) -> None:
        assert recorded.out == bare.out
        # At the top rate, the kernel's work on each sample is part of the time that is burnt.
        table.expect(self.seconds, share=0.25 if self.top_rate else self.share)
        if "cpu_s=" in recorded.err:
            # The program reads its clock just before it exits.
            cpu_s = recorded.reported("cpu_s")
            assert abs(table.cpu_s() - cpu_s) <= 0.02 * cpu_s, \
                f"{table.cpu_s()} s in all, not {cpu_s}:\n{table}"
        if self.complete_paths_pct:
            low, high = self.complete_paths_pct
            complete_pct = table.variant["complete_paths_pct"]
            assert low <= complete_pct <= high, f"{complete_pct}% of paths are complete"
        assert re.search(self.warning, table.warnings), table.warnings
        assert table.variant["complete"] == (self.status < 128)


def program(source: str, *arguments: Word, flags: Sequence[str] = (),
            compiler: str = "") -> Callable[[], Sequence[Word]]:
    return lambda: [build(f"hostile/{source}", *flags, compiler=compiler), *arguments]


def loader_storm() -> list[Word]:
    return [build("hostile/loader_storm.cpp"), library("plugin.c", "-DNAME=plugin_a"),
            library("plugin.c", "-DNAME=plugin_b")]


def early_library() -> list[Word]:
    return [build("hostile/early.c", library("hostile/early_library.c"))]


def throwing_plugin() -> list[Word]:
    return [build("plugin_host.c"), 1, 0.3, library("hostile/throwing_plugin.cpp")]


def fork_handlers() -> list[Word]:
    return [build("hostile/pool.c", library("hostile/pool_library.c"))]


def own_liblzma() -> list[Word]:
    """A plugin that brings its own copy of a library which libunwind needs too."""
    own = library("plugin.c", "-Wl,-soname,liblzma.so.5")
    if not own.with_name("liblzma.so.5").exists():
        own.with_name("liblzma.so.5").symlink_to(own)
    plugin = library("hostile/pool_library.c", "-Wl,--no-as-needed", own,
                     f"-Wl,-rpath,{own.parent}")
    return [build("plugin_host.c"), 1, 0.2, plugin]


def other_tool(order: str) -> Callable[[], Sequence[Word]]:
    return lambda: ["sh", "-c", f'LD_PRELOAD="{order}" exec "$1" return',
                    library("hostile/other_tool.c"), build("hostile/leave.c")]


def strangers(mode: str) -> Callable[[], Sequence[Word]]:
    return lambda: [build("hostile/strangers.c"), mode, library("hostile/strangers.c")]


def moved_text(layout: str, *flags: str) -> Callable[[], Sequence[Word]]:
    option = f"-Wl,-z,{layout}"
    return lambda: [build("hostile/moved.c", option, "-Wl,--no-as-needed",
                          library("plugin.c", option), library("hostile/move_text.c", *flags))]


def corners(mode: str) -> Callable[[], Sequence[Word]]:
    return lambda: [build("hostile/corners.c", library("hostile/corners_library.c", "-Wl,-z,now")),
                    mode]


def go_library() -> list[Word]:
    return [build("plugin_host.c"), 1, 0.2, go_build("hostile/preempt.go", "-buildmode=c-shared")]


WHOLE = (97, 100)
BROKEN = (0, 5)
BOTH_THREADS = {"work": 0.2, "thread_work": 0.2}
MOVED = {"work": 0.2, "plugin_work": 0.2}
DEBUG_FRAME_ONLY = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
SEGV = 128 + signal.SIGSEGV

CASES = [
    Case("loader-storm", loader_storm, {"work": 0.3}, top_rate=True, extended=True),
    Case("own-allocator-and-early-thread", early_library, {"early_work": 0.3, "work": 0.3}),
    Case("throwing-plugin", throwing_plugin, {"work": 0.3}, complete_paths_pct=(90, 100),
         extended=True),
    # On one CPU, the thread that wakes every 20 µs makes the other spend its time in switching.
    Case("closes-descriptors", program("descriptors.c"), {"work": 1.2}, share=0.25),
    Case("never-retries-and-errno", program("system_calls.c"), {"work": 0.3}, top_rate=True),
    *[Case(f"signals-{mode}", program("signals.c", mode), {"work": 0.6}, complete_paths_pct=WHOLE)
      for mode in ["block", "reset", "sigprof", "sigurg", "handlers", "exec"]],
    Case("gprof", program("signals.c", "sigurg", flags=["-pg"]), {"work": 0.6}),
    *[Case(f"stack-{mode}", program("stacks.c", mode, flags=["-Wl,-z,now"]), {"work": 0.4},
           complete_paths_pct=paths)
      for mode, paths in [("minimum", WHOLE), ("alternate", WHOLE), ("abandoned", WHOLE),
                          ("tiny-alternate", (85, 100)), ("coroutine", BROKEN), ("deep", BROKEN)]],
    Case("stack-100-mb-frame", program("big_frame.f90"), {"work": 0.3},
         limits="ulimit -s 200000", complete_paths_pct=WHOLE),
    Case("bad-unwind-data", program("bad_unwind.c"),
         {"without_data": 0.2, "far_frame": 0.2, "wild_frame": 0.2, "unknown_function": 0.2},
         complete_paths_pct=BROKEN),
    Case("slow-handler", program("bad_unwind.c", "slow"), {}, top_rate=True,
         warning="rate was lowered"),
    Case("fork", program("spawn.c", "fork"), {"work": 0.3, "child_work": 0.3}),
    Case("fork-handlers", fork_handlers, {"work": 0.3}),
    Case("own-liblzma", own_liblzma, {"plugin_work": 0.2}),
    Case("reopens-stdin", program("two_threads.c"), {"work": 2.2}),
    Case("tsan", program("two_threads.c", flags=["-fsanitize=thread"]), {"work": 2.2}),
    Case("vfork-spawn-system", program("spawn.c", "others"), {"work": 0.3, "child_work": 0.3}),
    Case("exec-chain", program("spawn.c", "exec"), {"work": 0.3}, warning="before sampling began"),
    *[Case(f"leave-{mode}", program("leave.c", mode), BOTH_THREADS, status, "ulimit -s 8192 -c 0")
      for mode, status in [("return", 0), ("_exit", 3), ("quick_exit", 4), ("pthread_exit", 0),
                           ("abort", 128 + signal.SIGABRT), ("term", 128 + signal.SIGTERM),
                           ("crash", SEGV), ("handled", SEGV), ("overflow", SEGV)]],
    # On a shared CPU, the timer's samples of all its threads are withheld.
    Case("short-threads", program("many_threads.c"), {}, complete_paths_pct=None,
         warning="shorter than a sampling period|short threads or bursts on a shared CPU"),
    *[Case(f"asan-{name}", program("leave.c", "return", flags=["-fsanitize=address"],
                                   compiler=compiler), BOTH_THREADS, extended=name == "clang")
      for name, compiler in [("gcc", ""), ("clang", "clang")]],
    *[Case(f"own-runtime-{mode}", program("own_runtime.c", mode), {"work": 0.4}, share=0.25,
           warning="without libc's exit" if mode == "exit" else "")
      for mode in ["libc", "syscall", "bare", "exit"]],
    *[Case(f"corner-{mode}", corners(mode), {"work": 0.3})
      for mode in ["jump", "vfork", "syscall", "lock", "thread"]],
    Case("deep-binding", strangers("deep"), {"thread_work": 0.5}, complete_paths_pct=WHOLE),
    Case("moved-text", moved_text("separate-code"), MOVED, complete_paths_pct=WHOLE),
    Case("moved-text-and-header", moved_text("noseparate-code"), MOVED, complete_paths_pct=WHOLE),
    Case("moved-to-a-file", moved_text("separate-code", "-DBY_FILE"), MOVED),
    Case("moved-to-a-file-with-header", moved_text("noseparate-code", "-DBY_FILE"), MOVED),
    Case("debug-frame-only", program("leave.c", "return", flags=DEBUG_FRAME_ONLY), BOTH_THREADS,
         complete_paths_pct=WHOLE),
    Case("other-tool-first", other_tool("$0:$LD_PRELOAD"), BOTH_THREADS),
    Case("other-tool-last", other_tool("$LD_PRELOAD:$0"), BOTH_THREADS),
]

# With --engine perf, threads that cannot have it go unsampled, so these run under `auto`.
FALLBACK_CASES = [
    *[Case(f"ulimit-l-{kib}", program("limits.c"), {"work": 0.3}, ordinary=True,
           limits=f"ulimit -n 64 -l {kib}") for kib in [0, 512]],
    *[Case(f"own-filter-{errno.errorcode[error]}", program("own_filter.c", error), {"work": 0.3},
           ordinary=True) for error in [errno.EACCES, errno.EPERM, errno.ENOSYS]],
]

# Only the perf engine samples a thread that it did not see start, and it finds that a little late.
STRANGER_CASES = [Case(f"stranger-{mode}", strangers(mode), {"thread_work": 0.45}, share=0.1,
                       ordinary=True) for mode in ["namespace", "timer", "clone"]]

# Go's runtime runs for a given wall time, so no function has a known CPU time.
GO_CASES = [
    Case("go-library", go_library, {}, extended=True),
    Case("go-program", lambda: [go_build("hostile/preempt.go")], {}, warning="without libc's exit",
         extended=True),
]
