"""The counting library shares a process with libc, the loader and the program's own names."""

import shutil
from pathlib import Path

import pytest

from counting import VIEWS, count, counted
from harness import WORKLOADS, build, compare, compile_to, record, run
from known_work import work_of

WORK = """
    __attribute__((noinline)) void work(int passes)
    { volatile double sum = 0; for (int i = 0; i < passes; i++) sum = sum + 1; }
"""


def plugin(folder: Path, name: str, text: str, *flags: str) -> Path:
    (folder / name).write_text(text)
    return compile_to((folder / name).with_suffix(".so"), "gcc", "-O2", "-shared", "-fPIC",
                      "-pthread", name, *flags, cwd=folder)


def plugins(*steps: str) -> list:
    return [build("counted/plugins.c", "-ldl"), *steps]


@pytest.mark.parametrize("mode", ["sigset", "quick_exit", "thrd_create"])
def test_the_rarer_forms_of_signal_exit_and_pthread_create(mode: str, folder: Path) -> None:
    work = work_of(counted(folder, [build("counted/libc_corners.c"), mode]), "work")
    assert (work["bound"], work["flops"]) == ("exact", 2e7 if mode == "thrd_create" else 1e7)


@pytest.mark.parametrize("flags", [["-DOWN_NAMES"], ["-fsanitize=thread"]], ids=str)
def test_our_calls_reach_libc_past_the_programs_definitions(flags: list, folder: Path) -> None:
    (folder / "own.c").write_text(WORK + """
        #include <pthread.h>
        int puts(const char *);
        #ifdef OWN_NAMES
        void on_exit(void) { puts("on_exit"); }
        double stat[4], rename[4];
        #endif
        void *thread(void *unused) { work(5000000); return 0; }
        int main(void) {
            pthread_t id[3];
            for (int i = 0; i < 3; i++)
                pthread_create(&id[i], 0, thread, 0);
            for (int i = 0; i < 3; i++)
                pthread_join(id[i], 0);
        }""")
    program = compile_to(folder / "own", "gcc", "-O1", "-pthread", "-rdynamic", *flags, "own.c",
                         cwd=folder)
    if run([program], folder, status=None).status:
        pytest.skip("this sanitizer does not work with this kernel's layout of memory")
    assert work_of(counted(folder, [program]), "work")["flops"] == 3 * 5e6


def test_a_constructor_may_wait_for_a_thread_that_unwinds(folder: Path) -> None:
    plugin(folder, "waits.c", """
        #include <pthread.h>
        #include <stdio.h>
        #include <unwind.h>
        static int frames;
        static _Unwind_Reason_Code step(struct _Unwind_Context *c, void *p) { return !++frames; }
        static void *unwind(void *unused) { _Unwind_Backtrace(step, 0); return 0; }
        __attribute__((constructor)) static void early(void)
        { pthread_t id; pthread_create(&id, 0, unwind, 0); pthread_join(id, 0); }
        void run(void) { printf("%d", frames > 1); }""", "-shared-libgcc")
    command = ["timeout", 20, *plugins("o./waits.so")]
    record(folder, command, "--rate", 4000)
    assert count(folder, command).out == "1"


def test_constructors_that_ran_before_counting_began_leave_no_exact_count(folder: Path) -> None:
    library = plugin(folder, "early.c", WORK + """
        __attribute__((constructor)) static void early(void) { work(1000); }""")
    (folder / "main.c").write_text("""
        void work(int);
        int main(void) { work(10000000); for (volatile int i = 0; i < 10000000; i++); }""")
    for flags, wanted in [([], 10001000), (["-pg"], None)]:
        command = [compile_to(folder / "main", "gcc", "-O1", *flags, "main.c", library, cwd=folder)]
        record(folder, command, "--force", "--rate", 4000)
        count(folder, command)
        table = compare(folder, "run", *VIEWS)
        assert work_of(table, "work")["flops"] == wanted
        assert work_of(table, "main")["instructions"] > 10000000


def test_copies_of_a_library_keep_their_own_counts(folder: Path) -> None:
    shutil.copy(plugin(folder, "a.c", WORK + "void run(void) { work(10000000); }"), folder / "b.so")
    table = counted(folder, plugins("o./a.so", "c./a.so", "o./b.so", "o./b.so"))
    assert {row["module"]: row["cells"][0]["flops"] for row in table.data["work"]
            if row["name"] == "work"} == {"a.so": 1e7, "b.so": 2e7}


def test_a_library_that_was_left_unpatched_is_not_patched_while_it_may_run(folder: Path) -> None:
    plugin(folder, "a.c", WORK + "void run(void) { work(10000000); }")
    plugin(folder, "other.c", "void run(void) {}")
    shutil.copy(folder / "a.so", folder / "b.so")
    record(folder, plugins("o./a.so"), "--rate", 4000)
    first, second, later = count(folder, plugins(
        "o./a.so", "o./b.so", "t./a.so", "t./b.so", "c./a.so", "o./other.so",
        "t./b.so")).out.split()
    assert first != second == later


def make_plugin_with_relays(folder: Path) -> None:
    text = (WORKLOADS / "counted/own_text.c").read_text()
    cases = text[text.index("static __attribute__((noinline))"):text.index("int main")]
    plugin(folder, "a.c", "static volatile unsigned sink;" + cases + """
        void run(void) { for (unsigned i = 0; i < 20000000; i++) sink = cases(i); }""")


def test_samples_in_a_library_that_was_unloaded_do_no_harm(folder: Path) -> None:
    make_plugin_with_relays(folder)
    table = counted(folder, plugins(*["o./a.so"] * 8, *["c./a.so"] * 8))
    assert work_of(table, "run")["calls"] == 8


def test_a_library_that_takes_an_unloaded_ones_place_unwinds_as_itself(folder: Path) -> None:
    make_plugin_with_relays(folder)
    plugin(folder, "b.c", 'void run(void) { __asm__(".rept 500; nop; .endr"); }')
    command = plugins("o./a.so", "c./a.so", "o./b.so", "u./b.so")
    bare = run(command, folder).out
    record(folder, command, "--rate", 4000)
    assert count(folder, command).out == bare
