# Compilers from modules, and ranks against threads, inside one allocation: sbatch slurm.sh
# Put your site's modules here.
setup: |
  module purge
  module load $MODULES
build: mpicc $FLAGS -g -fopenmp solver.c -o "$BUILD_DIR/solver" -lm
run: >
  srun --ntasks-per-node=$((SLURM_CPUS_ON_NODE / OMP_NUM_THREADS))
  --cpus-per-task="$OMP_NUM_THREADS" "$BUILD_DIR/solver" "${STEPS:-100000}"
matrix:
  MODULES: {gcc: gcc openmpi, llvm: llvm openmpi}
  FLAGS: {o3: -O3, native: -O3 -march=native}
run-matrix:
  OMP_NUM_THREADS: [1, 2, 4]
exclude:
  - {FLAGS: o3, OMP_NUM_THREADS: [2, 4]}
env:
  OMP_PLACES: cores
check: grep 'final entropy' "$RUN_STDOUT"
tolerance: 1e-5
warm-up: 1
repeats: 5
time-limit: 5m
