"""`crossprof sweep` and `tune` inside a batch job, on a real Slurm of two nodes."""

from pathlib import Path

from harness import build, compare, prefix
from hosts import write_script
from slurm import Slurm, wait_until


def test_hang_then_cancel_then_resubmit(slurm: Slurm, folder: Path) -> None:
    write_script(folder / "hang", "echo $$ >>pids", "exec sleep 600")
    (folder / "s.yaml").write_text(f"""
variants:
  good:
    run: |
      srun -N 2 -n 2 {build("spin.c")} 0.05
      echo $SWEEP_REPEAT >>runs
      if [ $SWEEP_REPEAT = 2 ] && [ ! -e waiting ]; then touch waiting; sleep 600; fi
  hung:
    run: if [ -e waiting ]; then srun -N 2 -n 2 {build("spin.c")} 0.05; else srun -N 2 ./hang; fi
time-limit: 8s
repeats: 2
""")
    job = write_script(folder / "job", [prefix() / "bin/crossprof", "sweep", "s.yaml", "-o", "out"])
    number = slurm.submit(job, "-n", 2)
    wait_until((folder / "waiting").exists, "the second round begins")
    pids = (folder / "pids").read_text().split()
    assert len(pids) == 2 and not any(Path("/proc", pid).exists() for pid in pids)
    slurm.run(["scancel", number], folder)
    slurm.wait(number)
    assert "repeat 1 of hung was ended at the time limit" in (folder / "log").read_text()

    slurm.wait(slurm.submit(job, "-n", 2))
    assert (folder / "runs").read_text().split() == ["1", "2", "2"]
    assert [(variant["name"], variant["runs"], variant["ranks"])
            for variant in compare(folder, "out").data["variants"]] == \
        [("good", 2, 2), ("hung", 2, 2)]


def test_a_search_is_cancelled_and_resubmitted(slurm: Slurm, folder: Path) -> None:
    (folder / "s.yaml").write_text(f"""
run: |
  if [ $COST = 80 ] && mkdir waiting; then sleep 600; fi
  srun -N 2 -n 2 {build("spin.c")} 0.05
  echo $SWEEP_VARIANT.$SWEEP_REPEAT >>runs
  echo cost $COST.0$((SWEEP_REPEAT % 2))
metric: grep ^cost "$RUN_STDOUT"
metric-is-better: lower
variants: {{a: {{COST: 100}}, b: {{COST: 80}}}}
""")
    job = write_script(folder / "job", [prefix() / "bin/crossprof", "tune", "s.yaml", "-o", "out"])
    number = slurm.submit(job, "-n", 2)
    wait_until((folder / "waiting").exists, "the candidate runs")
    slurm.run(["scancel", number], folder)
    slurm.wait(number)

    slurm.wait(slurm.submit(job, "-n", 2))
    runs = (folder / "runs").read_text().split()
    result = compare(folder, "out").data
    assert len(runs) == len(set(runs)) == result["tuning"]["runs"]
    assert result["tuning"]["start"] == "b"
    assert [variant["ranks"] for variant in result["variants"]] == [2, 2]
