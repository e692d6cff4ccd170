"""Projects for `crossprof tune` whose metric follows from how they were built."""

from pathlib import Path

METRIC = """metric: grep cost "$RUN_STDOUT"
metric-is-better: lower
"""

BUSY_RUN = "run: awk 'BEGIN { for (i = 0; i < 600000; i++) sum += i }'\n"

# The metric is the variable COST, give or take a little in each repeat.
COST = """run: |
  echo $SWEEP_VARIANT $SWEEP_REPEAT >>log/runs
  awk -v cost=$COST -v n=$SWEEP_REPEAT \\
    'BEGIN { for (i = 0; i < 600000; i++) sum += i; print "cost", cost + n % 3 / 100 }'
""" + METRIC

SWEEP = """build: gcc -O2 main.c guard.c -o app
run: |
  echo $SWEEP_VARIANT $SWEEP_REPEAT >>FOLDER/log/runs
  ./app
check: grep missing "$RUN_STDOUT"
""" + METRIC

MAIN = """#include <stdio.h>
#include <stdlib.h>
int is_missing(double value);
int main(void)
{
    volatile double sum = 1;
    for (int i = 0; i < 15000000; i++)
        sum = sum * 0.5 + i;
    double cost = 100;
%s
    printf("cost %%g\\nmissing %%d\\n", cost + atoi(getenv("SWEEP_REPEAT")) %% 3 * 0.01,
           is_missing(atof("%s")));
}
"""

# Most of its time is in page faults, unless malloc keeps what is freed.
TEMPORARY_BLOCKS = """#include <stdlib.h>
#include <string.h>
int main(void)
{
    for (int step = 0; step < 12; step++) {
        char *block = malloc(40 << 20);
        memset(block, step, 40 << 20);
        __asm__ volatile("" :: "r"(block) : "memory");
        free(block);
    }
}
"""


def write_project(folder: Path, factors: dict[str, float], fragile: bool = False,
                  sweep: str = SWEEP) -> None:
    """The cost is multiplied by the factor of each macro that the compiler defines in main.c. If
    the project is fragile, fast maths in guard.c changes its answer."""
    scaling = "".join(f"#ifdef {macro}\n    cost *= {factor};\n#endif\n"
                      for macro, factor in factors.items())
    (folder / "main.c").write_text(MAIN % (scaling, "nan" if fragile else "1"))
    (folder / "guard.c").write_text("int is_missing(double value) { return value != value; }\n")
    (folder / "log").mkdir(mode=0o777)
    (folder / "log").chmod(0o777)
    (folder / "s.yaml").write_text(sweep.replace("FOLDER", str(folder)))
