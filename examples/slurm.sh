#!/bin/bash -l
#SBATCH --nodes=2 --exclusive --time=01:00:00
# Runs the sweep in slurm.yaml. If the time runs out, submit it again: it goes on where it stopped.
exec crossprof sweep slurm.yaml
