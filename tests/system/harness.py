"""Building workloads and running crossprof on them, for the tests, the soak and the benchmark."""

from __future__ import annotations

import atexit
import dataclasses
import functools
import hashlib
import json
import math
import os
import platform
import re
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, Mapping, NoReturn, Sequence, Union

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CROSSPROF_BUILD", SOURCE / "build/release"))
WORKLOADS = SOURCE / "tests/workloads"
GOLDEN = SOURCE / "tests/golden"
NOBODY = 65534
ENGINES = ["perf", "timer"]
PASSIVE = {"OMP_WAIT_POLICY": "passive"}

# The programs of the packages that a plain ./dev test installs, as far as tool() is asked for them.
BASIC_TOOLS = {"gcc", "gfortran", "clang", "mpicc", "mpicc.openmpi", "mpifort.openmpi",
               "mpirun.openmpi"}

# tests/system/conftest.py sets these from the marks of each test.
basic_tools_only = False
sanitized = False

Word = Union[str, int, float, Path]
Json = Any


def lack(what: str) -> NoReturn:
    """Skip for want of something that ./dev installs. CI must have it."""
    if os.environ.get("CI"):
        raise AssertionError(f"CI lacks {what}")
    raise unittest.SkipTest(f"{what} is not installed")


def tool(name: str) -> str:
    assert name in BASIC_TOOLS or not basic_tools_only, \
        f"a plain ./dev test does not install {name}, so mark this test `extended`"
    return shutil.which(name) or lack(name)


def extended(*values: object) -> Any:
    """One set of a test's parameters that a plain ./dev test leaves out."""
    import pytest  # The soak and the benchmark run without it.
    return pytest.param(*values, marks=pytest.mark.extended)


@functools.lru_cache(maxsize=None)
def scratch() -> Path:
    """A folder that an ordinary user can reach, as the source tree may not be."""
    folder = Path(tempfile.mkdtemp(prefix="crossprof-test-")).resolve()
    folder.chmod(0o755)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def new_folder() -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch()))
    folder.chmod(0o777)
    return folder


@functools.lru_cache(maxsize=None)
def install(with_sanitizers: bool) -> Path:
    folder = scratch() / ("sanitized" if with_sanitizers else "prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True,
                   stdout=subprocess.DEVNULL, umask=0o022)
    if with_sanitizers:
        shutil.copyfile(BUILD.with_name("sanitize") / "bin/crossprof", folder / "bin/crossprof")
    return folder


def prefix() -> Path:
    """The installation that the present test uses."""
    return install(sanitized)


def environment(extra: Mapping[str, Word] | None = None) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items()
            if not re.match("OMP|KMP_|GOMP_|COLUMNS|NO_COLOR|DEBUGINFOD|PMI|SLURM|TMPDIR", name)}
    if sanitized:
        # A sanitiser's own exit status is 1, which many tests expect. The leak check cannot run
        # under strace.
        kept.update(ASAN_OPTIONS="abort_on_error=1:detect_leaks=0",
                    UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1")
    return {
        **kept,
        "PATH": f"{prefix()}/bin:{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        **{name: str(value) for name, value in (extra or {}).items()},
    }


@dataclasses.dataclass
class Result:
    status: int  # as a shell gives it
    out: str
    err: str

    def reported(self, name: str) -> float:
        """What a workload printed on stderr as NAME=VALUE."""
        found = re.search(rf"^{name}=(\S+)", self.err, re.M)
        assert found, self.err
        return float(found[1])


def start(command: Sequence[Word], cwd: Path, env: Mapping[str, Word] | None = None,
          ordinary: bool = False) -> subprocess.Popen[bytes]:
    """Start a command in a process group of its own, as an ordinary user if asked."""
    drop = ordinary and os.geteuid() == 0
    return subprocess.Popen(
        [str(word) for word in command], cwd=cwd, start_new_session=True,
        env=environment({"HOME": cwd, "PWD": cwd, **(env or {})}),
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        user=NOBODY if drop else None, group=NOBODY if drop else None,
        extra_groups=[] if drop else None)


def wait(process: subprocess.Popen[bytes], stdin: str = "", timeout_s: float = 180) -> Result:
    """The output is decoded here, since a pipe in text mode would hide each carriage return."""
    try:
        out, err = (stream.decode(errors="replace")
                    for stream in process.communicate(stdin.encode(), timeout=timeout_s))
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise
    assert not (sanitized and re.search("AddressSanitizer|: runtime error: ", err)), err
    return Result(process.returncode if process.returncode >= 0 else 128 - process.returncode,
                  out, err)


def run(command: Sequence[Word], cwd: Path, env: Mapping[str, Word] | None = None,
        ordinary: bool = False, status: int | None = 0, stdin: str = "") -> Result:
    result = wait(start(command, cwd, env, ordinary), stdin)
    assert status is None or result.status == status, f"{command}: {result}"
    return result


def run_side_by_side(commands: Sequence[Sequence[Word]], cwd: Path) -> list[Result]:
    """Commands that share one CPU meet the same noise, so their CPU times can be compared."""
    cpu = min(os.sched_getaffinity(0))
    processes = [start(["taskset", "-c", cpu, *command], cwd) for command in commands]
    results = [wait(process) for process in processes]
    assert not any(result.status for result in results), results
    return results


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def two_cpus() -> list[int]:
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        raise unittest.SkipTest("this needs two CPUs")
    return cpus[:2]


@functools.lru_cache(maxsize=None)
def openmp_folder() -> Path:
    """Any clang or flang can use the one libomp that is installed, given its folder."""
    for library in sorted(Path("/usr/lib").glob("llvm-*/lib/libomp.so")):
        return library.parent
    lack("libomp-dev")


def compile_to(output: Path, compiler: str, *words: Word, cwd: Path = WORKLOADS) -> Path:
    extra = ["-D_GNU_SOURCE"] if "fortran" not in compiler and "flang" not in compiler else []
    if "lang" in compiler and "-fopenmp" in words:
        headers = [path.parent for path in openmp_folder().glob("clang/*/include/omp.h")]
        extra += [f"-L{openmp_folder()}"] + [f"-idirafter{path}" for path in headers[:1] if extra]
    if "-fuse-ld=lld" in words:
        tool("ld.lld")
    run([tool(compiler), *words, *extra, "-o", output], cwd)
    return output


@functools.lru_cache(maxsize=None)
def build(source: str, *flags: Word, compiler: str = "") -> Path:
    """A workload, built once with -O2 -g and these flags. CROSS_COMPILE prefixes GCC's names."""
    gnu = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}
    compiler = compiler or os.environ.get("CROSS_COMPILE", "") + gnu[Path(source).suffix]
    folder = scratch() / hashlib.sha1(repr((source, flags, compiler)).encode()).hexdigest()[:10]
    folder.mkdir(exist_ok=True)
    name = Path(source).stem + (".so" if "-shared" in flags else "")
    threads = [] if "flang" in compiler else ["-pthread"]
    return compile_to(folder / name, compiler, "-O2", "-g", WORKLOADS / source, *flags, *threads,
                      cwd=folder)


@functools.lru_cache(maxsize=None)
def go_build(source: str, *flags: str) -> Path:
    output = new_folder() / Path(source).stem
    run([tool("go"), "build", *flags, "-o", output, WORKLOADS / source], output.parent,
        {"GOCACHE": scratch() / "go-cache", "GOPROXY": "off"})
    return output


def conda_folder(name: str) -> Path:
    """Where ./dev has installed a package from conda-forge."""
    folder = SOURCE / "build" / name
    if name not in {"openmpi5", "geckodriver"} and platform.machine() != "x86_64":
        raise unittest.SkipTest(f"{name} is tested on x86-64")
    if not (folder / "installed").exists():
        lack(f"{name}, which ./dev gets with micromamba,")
    return folder


def library(source: str, *flags: Word) -> Path:
    return build(source, "-shared", "-fPIC", *flags)


@functools.lru_cache(maxsize=None)
def perf_is_allowed() -> bool:
    return bool(re.search(r"engine +perf", run(["crossprof", "doctor"], scratch(), ordinary=True,
                                               status=None).out))


def engine_options(engine: str) -> list[str]:
    if engine == "perf" and not perf_is_allowed():
        raise unittest.SkipTest("this machine denies perf_event to ordinary users")
    return ["--engine", engine]


class NearMiss(AssertionError):
    """A sampled figure is outside its tolerance, but within twice that. See resample.py."""


def expect_near(found: float, wanted: float, error: float, what: str = "the figure",
                context: object = "") -> None:
    if not abs(found - wanted) <= error:
        # Sampling error explains neither time that is absent nor time where there should be none.
        near = found and wanted and abs(found - wanted) <= 2 * error
        raise (NearMiss if near else AssertionError)(
            f"{what} is {found:.3f}, not {wanted:.3f} ± {error:.3f}\n{context}")


def expect_borders(line: Json, first_s: float, last_s: float, late_s: float = 0) -> None:
    """A line of the timeline begins and ends within two steps. A rank may be `late_s` behind."""
    step_s, times = line["step_s"], line["time_s"]
    usual_s = statistics.median(time_s for time_s in times if time_s)
    # The slice that holds a border is spread evenly, so slivers of a phase reach further.
    for least_s, steps in [(usual_s / 3, 2.01), (0, 4.01)]:
        busy = [step for step, time_s in enumerate(times) if time_s > least_s]
        for step, wanted_s in [(busy[0], first_s), (busy[-1] + 1, last_s)]:
            expect_near(step * step_s, wanted_s + late_s / 2, steps * step_s + late_s / 2,
                        "a border", times)


class Table:
    """What --format json prints."""

    def __init__(self, data: Json, stolen_s: float = 0) -> None:
        self.data = data
        self.stolen_s = stolen_s  # by the hypervisor, while the runs were recorded
        self.rows: list[Json] = data["functions"]
        self.variant: Json = data["variants"][0]
        self.warnings = "\n".join(data["warnings"])

    def named(self, pattern: str) -> list[Json]:
        return [row for row in self.rows if re.fullmatch(pattern, row["name"])]

    def row(self, pattern: str) -> Json:
        rows = self.named(pattern)
        assert len(rows) == 1, f"{len(rows)} rows are {pattern}:\n{self}"
        return rows[0]

    def cpu_s(self, pattern: str = ".*", variant: int = 0, module: str = ".*") -> float:
        return math.fsum(row["cells"][variant]["cpu_s"] for row in self.named(pattern)
                         if row["cells"][variant] and re.fullmatch(module, row["module"]))

    def expect(self, seconds: Mapping[str, float], variant: int = 0, share: float = 0.05) -> None:
        for pattern, wanted in seconds.items():
            self.expect_cpu_s(self.cpu_s(pattern, variant), wanted, pattern, variant, share)

    def expect_cpu_s(self, found: float, wanted: float, name: str, variant: int = 0,
                     share: float = 0.05) -> None:
        """A function has its CPU time, within a few ticks at either end and a share of it."""
        # The kernel handles other processes' network and disk interrupts on the clock of
        # whichever thread is running, so the workload counts them as its own work.
        interrupts_s = self.cpu_s(r"handle_softirqs|__do_softirq", variant, "kernel")
        # A busy hypervisor can also stall a thread without stopping its clock, and no sample sees
        # that time. It is excused only up to the time that was stolen meanwhile.
        stalls_s = min(self.stolen_s, self.cpu_s("unsampled", variant))
        expect_near(min(found + interrupts_s + stalls_s, max(found, wanted)), wanted,
                    0.03 + share * wanted,
                    f"the CPU time of {name} in variant {variant}", self)

    def __str__(self) -> str:
        lines = [f"{[cell and round(cell['cpu_s'], 3) for cell in row['cells']]} {row['name']} "
                 f"({row['module']})" for row in self.rows[:30]]
        return "\n".join(lines + [self.warnings])


def stolen_so_far_s() -> float:
    """The steal time of all CPUs since the machine started."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


stolen_s_by_folder: dict[Path, float] = {}


def compare(cwd: Path, *words: Word, ordinary: bool = False) -> Table:
    result = run(["crossprof", "compare", "--format", "json", *words], cwd, ordinary=ordinary)
    return Table(json.loads(result.out), stolen_s_by_folder.get(cwd, 0))


def record(cwd: Path, command: Sequence[Word], *options: Word, name: str = "run",
           env: Mapping[str, Word] | None = None, ordinary: bool = False,
           status: int | None = 0) -> Result:
    before_s = stolen_so_far_s()
    result = run(["crossprof", "record", "-o", name, *options, "--", *command], cwd, env, ordinary,
                 status)
    stolen_s_by_folder[cwd] = stolen_s_by_folder.get(cwd, 0) + stolen_so_far_s() - before_s
    return result


def profile(cwd: Path, command: Sequence[Word], *options: Word,
            env: Mapping[str, Word] | None = None, ordinary: bool = False) -> Table:
    record(cwd, command, *options, env=env, ordinary=ordinary)
    return compare(cwd, "run")


def mpirun(mpi: str, ranks: int = 2) -> list[Word]:
    return [tool(f"mpirun.{mpi}"), "-n", ranks]


def mpi_build(source: str, mpi: str, *flags: Word) -> Path:
    return build(source, "-fopenmp", *flags, compiler=f"mpicc.{mpi}")


def real_program(name: str, folder: Path) -> list[Word]:
    """The command for one of Debian's MPI programs, with an input of a few seconds."""
    if name == "hpcc":
        shutil.copy(WORKLOADS / "hpccinf.txt", folder)
        return [*mpirun("openmpi"), tool("hpcc")]
    shutil.copy(WORKLOADS / "melt.lammps", folder)
    return [*mpirun("openmpi"), tool("lmp"), "-in", "melt.lammps", "-screen", "none"]


def own_mpirun(ranks: int) -> list[Word]:
    """The launcher of the MPI that crossprof-mpi was built with."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    found = re.search(r"^MPIEXEC_EXECUTABLE:\w+=(/.*)", cache, re.M)
    if not found or not (prefix() / "bin/crossprof-mpi").exists():
        lack("crossprof-mpi")
    return [found[1], "-n", ranks]


def generate(folder: Path, ranks: int, threads: int, seed: int = 0,
             messages: bool = False) -> Result:
    """A made-up run; see tests/bench/generate.c."""
    return run([BUILD / "tests/generate", folder, ranks, threads, seed, *["messages"] * messages],
               folder.parent)
