# A CMake project, with its variants listed one by one: crossprof sweep cmake.yaml
# CMake takes CC and CFLAGS from the environment, since each build starts in an empty folder.
build: |
  cmake -S . -B "$BUILD_DIR" -DCMAKE_BUILD_TYPE="$TYPE"
  cmake --build "$BUILD_DIR" --parallel
run: mpirun -n 2 "$BUILD_DIR/solver" "${STEPS:-800}"
env:
  CC: gcc
  OMP_NUM_THREADS: 1
variants:
  plain: {TYPE: RelWithDebInfo}
  tuned: {TYPE: Release, CFLAGS: -g -march=native -fno-math-errno}
check: grep 'final entropy' "$RUN_STDOUT"
tolerance: 1e-5
repeats: 3
