"""Each stage at a usual size and at ten times that, in each thing that can grow."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import Callable, Sequence

from harness import Word, compile_to, generate, lack, new_folder, run
from scale import EVERY_VIEW, Cost, cost
from verdicts import judge, show

ROUNDS = 3
MOST_GROWTH = 12
SINK = "volatile double sink;\n"
SPIN = "for (long i = 0; i < {}; i++) sink += {}.5;"

# It makes the input in a folder, and gives the variants to compare and the run to finish, if any.
Maker = Callable[[Path, int], tuple[Sequence[Word], str]]


def sample(folder: Path, source: str, *flags: Word, options: Sequence[Word] = ()) \
        -> tuple[Sequence[Word], str]:
    (folder / "a.c").write_text(source)
    compile_to(folder / "a", "gcc", "-g", "a.c", *flags, cwd=folder)
    run(["crossprof-exec", "-o", "run", "--rate", 5000, *options, "--", "./a"], folder)
    return ["run", "run"], "run"


def callers(count: int, attributes: str) -> str:
    return SINK + "".join(f"{attributes} void f{i}(void) {{ {SPIN.format(150000, i)} }}\n"
                          for i in range(count)) + calls(count)


def calls(count: int) -> str:
    return "int main(void) {\n" + "".join(f"f{i}();\n" for i in range(count)) + "}\n"


def functions(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    return sample(folder, callers(500 * size, ""))


def inlined_calls(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    return sample(folder, callers(500 * size, "static inline __attribute__((always_inline))"))


def inline_depth(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    depth, chains = 6 * size, 30
    source = SINK
    for chain in range(chains):
        for level in reversed(range(depth)):
            name = f"g{chain}_{level}" if level else f"f{chain}"
            inner = f"g{chain}_{level + 1}();" if level + 1 < depth else ""
            source += ("static inline __attribute__((always_inline)) "
                       f"void {name}(void) {{ {SPIN.format(300000, level)} {inner} }}\n")
    return sample(folder, source + calls(chains))


def modules(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    count = 20 * size
    for i in range(count):
        (folder / f"m{i}.c").write_text(f"{SINK}void f{i}(void) {{ {SPIN.format(4000000, i)} }}")
        compile_to(folder / f"m{i}.so", "gcc", "-g", "-shared", "-fPIC", f"m{i}.c", cwd=folder)
    declared = "".join(f"void f{i}(void);\n" for i in range(count))
    return sample(folder, declared + calls(count), *(f"./m{i}.so" for i in range(count)))


def paths(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    body = ("(int depth) {{ if (!depth) {{ {} return; }} "
            "((seed = seed * 1664525 + 1013904223) >> 31 ? left : right)(depth - 1); sink++; }}\n")
    source = (f"{SINK}unsigned seed; void left(int), right(int);\n"
              f"void left{body.format(SPIN.format(100000, 1))}"
              f"void right{body.format(SPIN.format(100000, 2))}"
              f"int main(void) {{ for (int i = 0; i < {2000 * size}; i++) left(60); }}\n")
    return sample(folder, source, options=["--path-rate", 2000])


def loops(folder: Path, size: int, *flags: Word) -> tuple[Sequence[Word], str]:
    body = "".join(f"for (int i = 0; i < n; i++)\nx[i] = sqrt(y[i] + {loop});\n"
                   for loop in range(100 * size))
    return sample(folder, "#include <math.h>\ndouble a[9999], b[9999];\n"
                  f"__attribute__((noipa)) void work(double *x, double *y, int n) {{\n{body}}}\n"
                  "int main(void) { for (int i = 0; i < 100; i++) work(a, b, 9999); }\n",
                  "-O2", *flags, "-lm")


def remarks(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    return loops(folder, size, "-O3", "-fsave-optimization-record")


def steps(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    source = callers(200, "").replace("int main(void)", "void all(void)").replace("150000", "2000")
    return sample(folder, f"#include <time.h>\n{source}int main(void) "
                  f"{{ while (clock() < {0.48 * size} * CLOCKS_PER_SEC) all(); }}\n")


def generated(folder: Path, names: Sequence[str]) -> None:
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(exist_ok=True)
        generate(folder / name, 4, 8, seed)
        cost(["crossprof", "finish", name], folder)


def variants(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    names = [f"build{number}" for number in range(5 * size)]
    generated(folder, names)
    return names, ""


def repeats(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    generated(folder, [f"{name}/{number + 1}" for number in range(5 * size) for name in "ab"])
    return ["a", "b"], ""


def long_names(folder: Path, size: int) -> tuple[Sequence[Word], str]:
    arguments = ", ".join(f"std::vector<type{number}>" for number in range(100))
    heads = " | ".join([f"v{variant}" for variant in range(8)] * 2)
    lines = ["| Name | Module | Coverage (%) | Time (s) |", "|---|", f"| {heads} |", "|---|"]
    lines += [f"| void f{row}<{arguments}>() | binary | {' | '.join(['0.01'] * 16)} |"
              for row in range(600 * size)]
    (folder / "table.md").write_text("\n".join(lines))
    return ["table.md"], ""


MAKERS: dict[str, Maker] = {
    "functions: 500": functions, "modules: 20": modules, "inlined calls: 500": inlined_calls,
    "inline depth: 6": inline_depth, "paths of 60 frames: 1,000 or so": paths,
    "loops in a function: 100": loops, "loops with remarks: 100": remarks, "steps: 25": steps,
    "variants: 5": variants, "repeats: 5": repeats, "names of 2 kB, in 8 variants: 600": long_names,
}


def least_cost(command: Sequence[Word], folder: Path) -> Cost:
    return min(cost(command, folder, {"OMP_NUM_THREADS": 1}) for _ in range(ROUNDS))


def stage_costs(maker: Maker, size: int) -> dict[str, Cost]:
    folder = new_folder()
    words, unfinished = maker(folder, size)
    stages: dict[str, list[Word]] = {"finish": ["finish", "--keep-raw", unfinished]}
    stages = {**(stages if unfinished else {}), "table": ["compare", *words],
              "every view": ["compare", *words, *EVERY_VIEW],
              "page": ["compare", *words, "-o", "page.html"]}
    costs = {stage: least_cost(["crossprof", *rest], folder) for stage, rest in stages.items()}
    shutil.rmtree(folder)
    return costs


def many_variants(folder: Path) -> None:
    generated(folder, ["build0", "build1"])
    names = [f"build{number}" for number in range(1000)]
    for number, name in enumerate(names[2:]):
        shutil.copytree(folder / names[number % 2], folder / name, copy_function=os.link)
    few, many = (least_cost(["crossprof", "compare", *names[:count]], folder)
                 for count in [100, 1000])
    judge(f"text for 100 variants and 1,000: {few.seconds:.2f}, {many.seconds:.2f} s",
          many.seconds / few.seconds, MOST_GROWTH)


def growth(folder: Path) -> None:
    for name, maker in MAKERS.items():
        small, large = stage_costs(maker, 1), stage_costs(maker, 10)
        show(name, "and ten times that")
        for stage, usual in small.items():
            more = large[stage]
            judge(f"  {stage}: {usual.seconds:.2f}, {more.seconds:.2f} s; "
                  f"{usual.mib:.0f}, {more.mib:.0f} MiB",
                  max(more.seconds / usual.seconds, more.mib / usual.mib), MOST_GROWTH)
    many_variants(folder)


def large_binary(folder: Path) -> None:
    """Debian's Python with its debug data, compiling its own library."""
    python = shutil.which("python3-dbg") or lack("python3-dbg")
    job: list[Word] = [python, "-c", "import ast, glob, os\n"
                       "for name in glob.glob(os.path.dirname(os.__file__) + '/*.py'):\n"
                       "    compile(ast.unparse(ast.parse(open(name).read())), name, 'exec')"]
    run(["crossprof-exec", "-o", "run", "--", *job], folder)
    run(["perf", "record", "-q", "-e", "task-clock", "-F", 499, "--no-buildid-cache",
         "--call-graph", "dwarf", "-o", "perf.data", "--", *job], folder)
    show("MB in the binary", f"{Path(python).resolve().stat().st_size / 1e6:.0f}")
    commands: dict[str, list[Word]] = {
        "crossprof finish": ["crossprof", "finish", "--keep-raw", "run"],
        "crossprof report": ["crossprof", "report", "run", "--view", "functions,callers"],
        "perf report": ["perf", "report", "-i", "perf.data", "--stdio"]}
    for name, command in commands.items():
        least = least_cost(command, folder)
        show(name, f"{least.seconds:.2f} s, {least.mib:.0f} MiB")
