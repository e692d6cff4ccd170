# gcc and clang, each at -O3 and -Ofast: crossprof sweep demo.yaml
# Set CLANG if clang has another name, such as clang-19, and STEPS for longer or shorter runs.
build: |
  if [ "$COMPILER" = clang ]; then COMPILER=${CLANG:-clang}; fi
  sources=$PWD
  cd "$BUILD_DIR" # clang writes its optimisation record into the present folder.
  OMPI_CC=$COMPILER MPICH_CC=$COMPILER mpicc $FLAGS -g -fsave-optimization-record -fopenmp \
    "$sources/solver.c" -o solver -lm
run: mpirun -n "${RANKS:-2}" "$BUILD_DIR/solver" "${STEPS:-300}"
matrix:
  COMPILER: [gcc, clang]
  FLAGS: {o3: -O3, ofast: -Ofast}
check: grep 'final entropy' "$RUN_STDOUT"
tolerance: 1e-5
record: --rate 2000 # for runs as short as these
repeats: 5
max-repeats: 12
turns: true # so that all four meet the same noise
precision: 3%
count: true
time-limit: 5m
