build: >
  gcc -O2 -g -fdebug-prefix-map="$PWD"=. -nostartfiles -Wl,-e,start,-z,noseparate-code
  -DLENGTH="$LENGTH" -DANSWER="$ANSWER" sum.c -o "$BUILD_DIR/sum"
run: exec "$BUILD_DIR/sum"
env: {ANSWER: 2}
variants:
  short: {LENGTH: 50}
  long: {LENGTH: 100}
  wrong: {LENGTH: 40, ANSWER: 3}
  broken: {LENGTH: 50, build: exit 3}
check: cat "$RUN_STDOUT"
metric: echo "$LENGTH.$SWEEP_REPEAT"
metric-is-better: lower
repeats: 2
precision: 5%
join: [adding=^add_up$]
count: true
record: --engine timer --rate 200
