"""`crossprof count` on generated programs: it harms none, and what it calls exact is."""

from pathlib import Path

import pytest

import callgrind
from generated_programs import Recipe, check, recipe_of
from harness import compile_to
from program_generator import generate

BOTH_WAYS = [False, True]  # with the tables of jumps and exceptions read, and ignored


@pytest.mark.parametrize("recipe", [Recipe(0, False, "gcc", ("-O2",)),
                                    Recipe(2, False, "clang", ("-Os", "-no-pie", "-fno-pie"))],
                         ids=str)
def test_counting_changes_no_output(recipe: Recipe, folder: Path) -> None:
    assert not check(recipe, folder, BOTH_WAYS, scale=500).faults


@pytest.mark.extended
@pytest.mark.parametrize("recipe", map(recipe_of, range(16)), ids=str)
def test_exact_counts_are_callgrinds(recipe: Recipe, folder: Path) -> None:
    outcome = check(recipe, folder, BOTH_WAYS, with_callgrind=True, scale=400)
    assert not outcome.faults
    assert outcome.compared_functions


@pytest.mark.extended
def test_the_reference_counts_each_instruction_once(folder: Path) -> None:
    """The loop's calls and its PLT entry must add nothing to it."""
    (folder / "known.c").write_text("""
        #include <unistd.h>
        __attribute__((noinline)) void straight(void) { __asm__ volatile(".rept 40; nop; .endr"); }
        __attribute__((noinline)) void calling(void) { straight(); getpid(); __asm__(""); }
        int main(void) { for (int i = 0; i < 1000; i++) calling(); }""")
    program = compile_to(folder / "known", "gcc", "-O2", "-fno-pie", "-no-pie", "known.c",
                         cwd=folder)
    callgrind.run_program(program, [])
    counts = callgrind.instructions_by_function(program)
    # A compiler may start each function with a landing pad, and a frame takes a few instructions.
    assert counts["straight"]["straight"] in (41_000, 42_000)
    assert counts["calling"]["calling"] in range(5000, 10_000, 1000)


def test_a_seed_decides_the_program() -> None:
    assert generate(5, True) == generate(5, True) != generate(6, True)
