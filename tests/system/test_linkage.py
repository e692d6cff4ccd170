"""What the collector shows to the program, and what its handlers can reach."""

import re
from pathlib import Path

from harness import BUILD, SOURCE, build, compare, library, prefix, record, run

# None of these allocates, locks or sets errno, and all are bound before the first signal.
SIGNAL_SAFE = {"__errno_location", "__clone", "__stack_chk_fail", "__stack_chk_guard",
               "_GLOBAL_OFFSET_TABLE_", "__getauxval"}

# What the rest of the library may call. The allocator and stdio are not among them.
OTHER_IMPORTS = {"getauxval", "gnu_get_libc_version", "environ", "__environ",
                 "_r_debug", "__libc_stack_end", "on_exit", "__cxa_at_quick_exit", "raise",
                 "dl_iterate_phdr", "pthread_self", "pthread_key_create", "pthread_setspecific",
                 "pthread_attr_init", "pthread_attr_destroy", "pthread_attr_getstacksize",
                 "sigaddset", "sigdelset", "sigemptyset", "sigismember"}

# MPI's calls, one hook of AddressSanitizer, and one entry for `doctor`. No name of libc's is here.
EXPORTS = {"__asan_default_options", "crossprof_check_unwinder", "MPI_Abort", "PMPI_Abort",
           "MPI_Finalize", "PMPI_Finalize", "MPI_Pcontrol", "PMPI_Pcontrol"}


def symbols(*words: object) -> set[str]:
    out = run(["nm", *words], SOURCE).out
    return set(re.findall(r"^[\w ]{16} [^w] ([^@\s]+)", out, re.M))


def collector() -> Path:
    return prefix() / "lib/crossprof/libcrossprof.so"


def needed(file: Path) -> set[str]:
    names = re.findall(r"NEEDED +(\S+?)\.so", run(["objdump", "-p", file], SOURCE).out)
    return {name for name in names if not name.startswith("ld-")}


def test_exports_are_exactly_the_listed_ones() -> None:
    for file in collector(), collector().parent / "waits" / collector().name:
        assert symbols("-D", "--defined-only", file) == EXPORTS
    assert symbols("-D", "--defined-only", collector().with_name("libcrossprof-count.so")) <= \
        {"__gmon_start__", "_Unwind_Find_FDE"}


def wrapped(target: str) -> set[str]:
    table = (BUILD / f"collector/{target}_wrappers.c").read_text()
    return set(re.findall(r'name = "(\w+)"', table))


def test_imports_are_few_and_bound_at_once() -> None:
    imports = symbols("-D", "-u", collector())
    assert "getauxval" in imports and imports - SIGNAL_SAFE - OTHER_IMPORTS == set()
    assert "BIND_NOW" in run(["readelf", "-d", collector()], SOURCE).out
    assert needed(collector()) <= {"libc", "libdl", "libpthread"}
    assert needed(prefix() / "bin/crossprof-exec") == {"libc"}


def test_the_collector_for_waits_adds_only_what_libc_has() -> None:
    timing = collector().parent / "waits" / collector().name
    libc = run(["gcc", "-print-file-name=libc.so.6"], SOURCE).out.strip()
    added = wrapped("collector_waits") - wrapped("collector")
    assert {"read", "fprintf", "pthread_cond_wait"} <= added
    assert all(name.startswith("__isoc23_")
               for name in added - symbols("-D", "--defined-only", libc))
    assert symbols("-D", "-u", timing) - SIGNAL_SAFE - OTHER_IMPORTS == \
        {"clock_gettime", "getcontext"}


def test_handlers_call_only_signal_safe_functions() -> None:
    built = BUILD / "collector/CMakeFiles/collector_sigsafe.dir"
    # A build folder keeps the objects of sources that have since been renamed.
    objects = [path for path in built.rglob("*.o")
               if (SOURCE / "collector" / path.relative_to(built).with_suffix("")).exists()]
    defined = symbols("--defined-only", *objects)
    assert {"on_sample_signal", "on_fatal_signal"} <= defined
    assert symbols("-u", *objects) - defined - SIGNAL_SAFE == set()


def test_handler_reaches_neither_the_allocator_nor_the_loaders_lock(engine: list[str],
                                                                    folder: Path) -> None:
    """libunwind is reached through pointers, so this is watched at run time."""
    record(folder, [build("hostile/locks_held.c"), library("plugin.c")], *engine)
    table = compare(folder, "run")
    table.expect({"plugin_work": 0.8})
    assert table.variant["complete_paths_pct"] > 97
