"""`crossprof count` changes nothing that a program can notice, and leaves nothing behind."""

import os
import re
import signal
from pathlib import Path

import pytest

from counting import VIEWS, count, counted, known
from generated_programs import IGNORE_TABLES
from harness import PASSIVE, build, compare, compile_to, record, run, start, until, wait
from known_work import work_of

MACHINE = "aarch64" if os.uname().machine == "aarch64" else "i386:x86-64"


def instructions_of(program: Path) -> list[range]:
    listing = run(["objdump", "-d", "--insn-width=16", program], program.parent).out
    return [range(int(address, 16), int(address, 16) + len(code.replace(" ", "")) // 2)
            for address, code in re.findall(r"^ *([0-9a-f]+):\t([0-9a-f ]+)", listing, re.M)]


@pytest.mark.parametrize("flags", ["-O2", "-Os"])
def test_each_changed_instruction_starts_with_its_own_patch(flags: str, folder: Path) -> None:
    """A patch that ran over into the next instruction would leave no jump at that one's start."""
    program = build("counted/own_text.c", flags)
    record(folder, [program, "text"], "--rate", 4000)
    before = (folder / "text").read_bytes()
    count(folder, [program, "text"])
    after = (folder / "text").read_bytes()
    changed = [each for each in instructions_of(program)
               if before[each.start:each.stop] != after[each.start:each.stop]]
    assert len(changed) > 5
    assert sum(one != other for one, other in zip(before, after)) <= sum(map(len, changed))
    for instruction in changed:
        (folder / "patch").write_bytes(after[instruction.start:instruction.start + 16])
        first = run(["objdump", "-D", "-b", "binary", "-m", MACHINE, "patch"], folder).out
        assert re.search(r"^ +0:\t[^\t]*\t(\S+ +)*(jmp|call|b|bl)\s", first, re.M), first


@pytest.mark.skipif(MACHINE == "aarch64", reason="only x86-64 has puns")
def test_a_pun_whose_stub_page_is_taken_is_left_out(folder: Path) -> None:
    command = [build("counted/crowded.c", "-fPIE", "-pie")]
    record(folder, command, "--rate", 4000)
    assert count(folder, command, env={"CROWDED": 1}).out == "100000000 unpatched\n"
    assert work_of(compare(folder, "run", *VIEWS), "tiny")["bound"] != "exact"
    assert count(folder, command).out == "100000000 patched\n"
    work = work_of(compare(folder, "run", *VIEWS), "tiny")
    assert (work["bound"], work["instructions"]) == ("exact", 200000000)


@pytest.mark.parametrize("mends", [False, True])
def test_a_crash_handler_sees_the_functions_address(mends: bool, folder: Path) -> None:
    command = [build("counted/crash.c", "-rdynamic", "-ldl"), *["mend"] * mends]
    assert run(command, folder).out == "add_up 1\n"
    work = work_of(counted(folder, command), "add_up")
    # The pass that the handler jumped out of has been counted whole.
    assert work["bound"] == ("exact" if mends else "approximate")
    assert not mends or work["flops"] == 100001 * 512


@pytest.mark.parametrize("flags", ["MCL_CURRENT", "MCL_CURRENT | MCL_FUTURE"])
def test_memory_can_be_locked_within_the_users_limit(flags: str, folder: Path) -> None:
    (folder / "locks.c").write_text(f"""
        #include <stdio.h>
        #include <sys/mman.h>
        char large[SIZE];
        int main(void) {{
            for (volatile long i = 0; i < 50000000; i++);
            printf("%d\\n", mlockall({flags}));
        }}""")
    for size, printed in [(1, "0\n"), (64 << 20, "-1\n")]:
        compile_to(folder / "locks", "gcc", "-O1", f"-DSIZE={size}", "locks.c", cwd=folder)
        command = ["sh", "-c", "ulimit -l 8192 && exec ./locks"]
        if run(command, folder, ordinary=True, status=None).out != printed:
            pytest.skip("users of this machine may not lock 8 MiB")
        record(folder, command, "--force", ordinary=True)
        assert count(folder, command, ordinary=True).out == printed


@pytest.mark.parametrize("env", [{}, {IGNORE_TABLES: "1"}])
def test_an_entry_that_nothing_shows_costs_only_the_claim_to_be_exact(env: dict,
                                                                      folder: Path) -> None:
    command = [build("counted/side_entry.c")]
    record(folder, command, "--rate", 4000)
    assert count(folder, command, env=env).out == "100000000\n"
    work = work_of(compare(folder, "run", *VIEWS), "looping")
    assert work["bound"] != "exact" or work["flops"] == 100000000
    assert work["reason"] or work["bound"] == "exact"


def test_a_read_only_run_is_refused_before_the_job_starts(folder: Path) -> None:
    command = ["sh", "-c", f"touch ran; {known('-O1')} 300"]
    for name, options in [("finished", []), ("raw", ["--keep-raw"])]:
        record(folder, command, *options, name=name, env=PASSIVE)
        if options:
            (folder / name / "profile.db").unlink()
        (folder / "ran").unlink()
        run(["chmod", "-R", "a+rX,a-w", name], folder)
        assert "can write to" in count(folder, command, name=name, status=1, ordinary=True).err
        assert not (folder / "ran").exists()


@pytest.mark.parametrize("successor", ["count", "record"])
def test_what_a_killed_count_leaves_is_cleared(successor: str, folder: Path) -> None:
    command = ["sh", "-c", f"touch began; {known('-O1')} 300; while [ -e hold ]; do sleep 1; done"]
    record(folder, command, env=PASSIVE)
    (folder / "began").unlink()
    (folder / "hold").touch()
    process = start(["crossprof", "count", "run", "--no-roofs", "--", *command], folder, PASSIVE)
    until((folder / "began").exists)
    os.killpg(process.pid, signal.SIGKILL)
    wait(process)
    assert list((folder / "run").glob(".count.*"))
    (folder / "hold").unlink()
    if successor == "count":
        count(folder, command)
    else:
        record(folder, command, "--force", env=PASSIVE)
    assert [path.name for path in (folder / "run").iterdir()] == ["profile.db"]
