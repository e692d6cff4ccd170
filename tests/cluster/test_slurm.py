"""srun and sbatch, on a real Slurm of two nodes."""

import re
import shutil
from pathlib import Path

import pytest

from harness import SOURCE, Word, build, compare, library, prefix, tool
from hosts import Mpi, expect_whole, reports, write_script
from slurm import NODES, Slurm, wait_until

SRUN: list[Word] = ["srun", "-N", 2, "-n", 2]
ON_LOOPBACK = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "UCX_TLS": "self,tcp",
               "OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo",
               "UCX_NET_DEVICES": "lo", "HYDRA_IFACE": "lo"}


def recorded(*command: Word) -> list[Word]:
    return [prefix() / "bin/crossprof", "record", "-o", "run", "--", *command]


def test_srun_starts_an_mpi_program(slurm: Slurm, folder: Path) -> None:
    result = slurm.run(recorded(*SRUN, "--mpi=pmix", Mpi("openmpi4").program()), folder,
                       ON_LOOPBACK)
    assert [rank["host"] for rank in reports(result.out)] == NODES
    expect_whole(folder, {"work": 0.2}, 2, 2)


@pytest.mark.parametrize("name", ["openmpi4", "mpich"])
def test_mpirun_inside_sbatch(name: str, slurm: Slurm, folder: Path) -> None:
    mpi = Mpi(name)
    job = write_script(folder / "job", recorded(*mpi.launcher(), "-n", 2, mpi.program()))
    slurm.wait(slurm.submit(job, "-n", 2, env=ON_LOOPBACK))
    log = (folder / "log").read_text()
    assert [rank["host"] for rank in reports(log)] == NODES, log
    expect_whole(folder, {"work": 0.2}, 2, 2)


def test_each_step_is_checked_against_its_size(slurm: Slurm, folder: Path) -> None:
    drop = write_script(folder / "drop", '[ "$SLURM_PROCID" = 1 ] && unset LD_PRELOAD', 'exec "$@"')
    spin: list[Word] = [build("spin.c"), 0.05]
    job = write_script(folder / "job", [*SRUN, *spin], *(
        [*SRUN, f"--mpi={kind}", drop, *spin] for kind in ["none", "pmi2", "pmix"]))
    result = slurm.run(["salloc", "-N", 2, *recorded(job)], folder)
    assert result.out == "done\n" * 8
    assert result.err.count("rank 1 of 2 missing from a launch of spin") == 3, result.err
    assert result.err.count("environment is not forwarded") == 3 and "shared" not in result.err


def test_restricted_exports_gain_only_the_collector(slurm: Slurm, folder: Path) -> None:
    own = library("plugin.c")
    collector = prefix() / "lib/crossprof/libcrossprof.so"
    show = write_script(folder / "show", 'echo "$1 $OWN $SECRET $LD_PRELOAD $2"',
                        f"exec {build('spin.c')} 0.05 >/dev/null")
    job = write_script(
        folder / "job",
        [*SRUN, "--export=NONE", "-l", show, "none", "--export=NONE"],
        [tool("srun"), *SRUN[1:], "--export", f"OWN,LD_PRELOAD={own}", show, "list"],
        "export SLURM_EXPORT_ENV=OWN", [*SRUN, show, "variable"])
    result = slurm.run(["salloc", "-N", 2, *recorded(job)], folder, {"OWN": "own", "SECRET": "s"})
    assert [line.split() for line in re.sub(r"(?m)^\d: ", "", result.out).splitlines()[::2]] == [
        ["none", str(collector), "--export=NONE"],
        ["list", "own", f"{own}:{collector}"],
        ["variable", "own", str(collector)]]
    expect_whole(folder, {"work": 0.3}, 2, 2)


@pytest.mark.parametrize("by_path", [False, True])
def test_srun_export_none(by_path: bool, slurm: Slurm, folder: Path) -> None:
    slurm.run(recorded(tool("srun") if by_path else "srun", *SRUN[1:], "--export=NONE",
                       build("spin.c"), 0.1), folder)
    expect_whole(folder, {"work": 0.2}, 2, 2)


@pytest.mark.parametrize("export", ["ALL", "NONE"])
def test_record_inside_sbatch(export: str, slurm: Slurm, folder: Path) -> None:
    job = write_script(folder / "job", recorded(*SRUN, build("spin.c"), 0.1))
    slurm.wait(slurm.submit(job, f"--export={export}"))
    assert "crossprof: recorded run" in (folder / "log").read_text()
    expect_whole(folder, {"work": 0.2}, 2, 2)


def manual_script(folder: Path, containing: str) -> Path:
    """A script of docs/clusters.md, with the builds that it starts."""
    for name in ["solver", "solver.gcc", "solver.clang"]:
        shutil.copy(build("spin.c"), folder / name)
    blocks = re.findall("```sh\n(.*?)```", (SOURCE / "docs/clusters.md").read_text(), re.S)
    block, = (block for block in blocks if containing in block)
    return write_script(folder / "job", block.replace(" input", " 0.1").replace(
        "run=/tmp/", "run=$NODE_DISK/"))


def test_manuals_job_script(slurm: Slurm, folder: Path) -> None:
    job = slurm.submit(manual_script(folder, "#SBATCH"), "--ntasks-per-node=1")
    slurm.wait(job)
    assert re.search(r"^work +binary", (folder / "log").read_text(), re.M)
    expect_whole(folder, {"work": 0.2}, 2, 2, name=f"clang-{job}")


def test_manuals_script_for_node_local_disks(slurm: Slurm, folder: Path) -> None:
    slurm.wait(slurm.submit(manual_script(folder, "--keep-raw"),
                            env={"NODE_DISK": slurm.folder / "tmp"}))
    log = (folder / "log").read_text()
    assert "rank 1 of 2 missing" in log and "crossprof: finished gcc" in log, log
    expect_whole(folder, {"work": 0.4}, 2, 2, name="gcc")


def test_record_in_front_of_sbatch_says_what_to_do(slurm: Slurm, folder: Path) -> None:
    job = write_script(folder / "job", [*SRUN, build("spin.c"), 0.1])
    refused = slurm.run(recorded("sbatch", "-N", 2, job), folder, status=1)
    assert refused.out == "" and not (folder / "run").exists()
    assert "inside the job script" in refused.err and "--wait" in refused.err
    slurm.run(recorded("sbatch", "--wait", "-N", 2, job), folder)
    expect_whole(folder, {"work": 0.2}, 2, 2)


def test_cancelled_job_keeps_its_samples(slurm: Slurm, folder: Path) -> None:
    job = slurm.submit(write_script(folder / "job", recorded(*SRUN, build("spin.c"), 100)))
    wait_until(lambda: len(list(folder.glob("run/raw/**/*.xpr"))) == 2, "both ranks have written")
    slurm.run(["scancel", job], folder)
    slurm.wait(job)
    table = compare(folder, "run")
    assert (table.variant["ranks"], table.variant["complete"]) == (2, False)
    assert "cut short" in table.warnings
    assert table.row("work")["cells"][0]["threads"] == 2
    assert table.cpu_s("work") > 0.8 * table.cpu_s()
