"""Runs that take turns under Slurm, and their refusal on other hosts."""

import shlex
from pathlib import Path

from harness import build, prefix
from hosts import Hosts, Mpi, write_script
from slurm import Slurm
from sweeps import OUT, expect_turns, variants_of

TWO = "run-matrix: {V: [a, b]}\nturns: true\nrepeats: 1\n"


def test_ranks_that_slurm_starts_take_turns(slurm: Slurm, folder: Path) -> None:
    # Each step asks for all of the job's CPUs.
    (folder / "s.yaml").write_text(f"run: srun -n 2 {build('taker.c')} 0.4\n{TWO}")
    job = write_script(folder / "job", [prefix() / "bin/crossprof", "sweep", "s.yaml"])
    slurm.wait(slurm.submit(job, "-N", 1, "-n", 2))
    assert (folder / OUT / "b/1").exists(), (folder / "log").read_text()
    expect_turns(folder)
    assert (folder / OUT / "a/1/stderr.log").read_text() == ""
    assert variants_of(folder)["a"]["ranks"] == 2


def test_a_job_on_several_hosts_is_refused(hosts: Hosts, folder: Path) -> None:
    command = shlex.join(map(str, [*Mpi("mpich").on(), build("spin.c"), 0.05]))
    (folder / "s.yaml").write_text(f"run: {command}\n{TWO}")
    result = hosts.run(["crossprof", "sweep", "s.yaml"], folder, status=1)
    assert "runs can take turns only on the sweep's own host" in result.err
    assert not list(folder.glob(f"{OUT}/*/1"))
