"""record --messages in every MPI and binding, with two ranks on each of two hosts."""

import sys
from pathlib import Path

import pytest

from harness import WORKLOADS, Word, build, run, tool
from hosts import NAMES, Hosts, Mpi
from known_messages import (AWKWARD, CALLERS, CALLS, PAIRS, Messages, expect_freed_handles,
                            expect_session_beside_world)

BINDINGS = {"mpif.h": "-DHEADER", "mpi": "-DMODULE", "mpi_f08": "-DF08"}

# Intel's run-time package has no modules, and only the older bindings share MPICH's interface.
# Debian's mpi4py is built for Open MPI.
CASES = [(mpi, binding) for mpi in ["openmpi4", "openmpi5", "mpich", "intelmpi"]
         for binding in ["c", *BINDINGS, "mpi4py"]
         if (mpi, binding) not in [("intelmpi", "mpi_f08"), ("intelmpi", "mpi4py"),
                                   ("mpich", "mpi4py")]]


def fortran_program(mpi: Mpi, binding: str) -> Path:
    source = "messages/patterns.F90"
    flags: list[Word] = [BINDINGS[binding], "-fallow-argument-mismatch", "-fno-inline"]
    if mpi.name in ("openmpi4", "mpich"):
        return build(source, *flags, compiler=f"mpifort.{mpi.name.rstrip('4')}")
    root = mpi.conda()
    flags += [f"-L{root}/lib", f"-Wl,-rpath,{root}/lib"]
    if mpi.name == "openmpi5":
        flags += [f"-I{root}/include", "-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh"]
    else:
        words = run([tool("mpifort.mpich"), "-show"], root).out.split()
        flags += [*(word for word in words if word[:2] == "-I"), "-lmpifort"]
    return build(source, *flags, "-lmpi", compiler="gfortran")


def command(mpi: Mpi, binding: str) -> list[Word]:
    if binding == "c":
        return [mpi.program(source="messages/patterns.c")]
    if binding != "mpi4py":
        return [fortran_program(mpi, binding)]
    preload = [f"LD_LIBRARY_PATH={mpi.conda()}/lib"] if mpi.name == "openmpi5" else []
    return ["env", *preload, sys.executable, WORKLOADS / "messages/patterns.py"]


def host_names(mpi: Mpi) -> list[str]:
    """The host of each rank. Over TCP, Debian's MPICH often hangs in MPI_Finalize by itself."""
    return NAMES[:1] * 4 if mpi.name == "mpich" else NAMES[:2] * 2


def launch(hosts: Hosts, folder: Path, mpi: Mpi, names: list[str], program: list[Word]) -> str:
    order = [] if mpi.is_hydra else ["--map-by", "node"]
    return hosts.record(folder, [*mpi.on(*names), *order, *program], "--messages",
                        env={"UCX_TLS": "self,sm"} if mpi.name == "mpich" else {}).out


@pytest.mark.parametrize("name, binding", CASES)
def test_patterns_are_exact(name: str, binding: str, hosts: Hosts, folder: Path) -> None:
    mpi = Mpi(name)
    names = host_names(mpi)
    assert launch(hosts, folder, mpi, names, command(mpi, binding)) == "4\n"
    found = Messages(folder)
    assert found.calls == CALLS and found.pairs == PAIRS
    assert binding == "mpi4py" or found.callers == CALLERS
    within = sum(size for (sender, receiver, _), (_, size) in PAIRS.items()
                 if names[sender] == names[receiver])
    assert found.totals["all"]["same_host_pct"] == pytest.approx(
        100 * within / sum(size for _, size in PAIRS.values()))


@pytest.mark.parametrize("name", ["openmpi5", "intelmpi"])
def test_awkward_calls(name: str, hosts: Hosts, folder: Path) -> None:
    mpi = Mpi(name)
    program = mpi.program("-fno-optimize-sibling-calls", source="messages/awkward.c")
    launch(hosts, folder, mpi, NAMES[:1] * 4, [program])
    assert {key: counts for key, counts in Messages(folder).callers.items()
            if key[0] != "newer_calls"} == AWKWARD


@pytest.mark.parametrize("name", ["openmpi5", "intelmpi"])
def test_handles_that_can_no_longer_be_asked_about(name: str, hosts: Hosts, folder: Path) -> None:
    mpi = Mpi(name)
    program = mpi.program(source="messages/scenes.c")
    hosts.record(folder, [*mpi.on(NAMES[0]), program, "frees"], "--messages", name="frees")
    expect_freed_handles(Messages(folder, "frees"))
    launch(hosts, folder, mpi, NAMES[:1] * 2, [program, "session and world"])
    expect_session_beside_world(Messages(folder))
