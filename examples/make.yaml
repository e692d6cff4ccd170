# A Make project: crossprof sweep make.yaml
# The Makefile takes CFLAGS and BUILD_DIR from the environment. For one that builds in place, use:
#   build: make clean && make && cp solver "$BUILD_DIR"
build: make
run: mpirun -n 2 "$BUILD_DIR/solver" "${STEPS:-800}"
matrix:
  CFLAGS: {o2: -O2, o3: -O3, native: -O3 -march=native}
env:
  OMP_NUM_THREADS: 1
check: grep 'final entropy' "$RUN_STDOUT"
tolerance: 1e-5
repeats: 3
