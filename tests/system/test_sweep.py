"""`crossprof sweep`: its file, its failures, and resuming."""

import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import SOURCE, compare, environment, mpirun, run, start, tool, until, wait
from sweeps import OUT, SWEEP, WORK, runs_of, saved, sweep, take


def are_gone(pids: list[str]) -> bool:
    return not any(Path("/proc", pid).exists() for pid in pids)


def test_builds_once_interleaves_and_ranks(project: Path) -> None:
    result = sweep(project, f"""
build: echo "$CC/$FLAGS/${{N-unset}}" >>builds; cp spin "$BUILD_DIR"
run: {WORK}; "$BUILD_DIR/spin" 0; cat
matrix:
  CC: [gcc]
  FLAGS: {{o3: -O3, fast: -Ofast -g}}
run-matrix:
  N: [1, 2]
exclude:
  - {{FLAGS: fast, N: 2}}
warm-up: 1
repeats: 2
record: --rate 1500 --keep-raw
""", ordinary=True, stdin="for the next command")
    names = ["gcc_o3_1", "gcc_o3_2", "gcc_fast_1"]
    assert take(project / "builds") == ["gcc/-O3/unset", "gcc/-Ofast -g/unset"]
    assert take(project / "runs") == \
        [f"{name}.{n}" for n, order in enumerate([names, names, names[::-1]]) for name in order]
    assert list(runs_of(project).items()) == [(name, 2) for name in names]
    assert (project / OUT / "gcc_o3_1/2/stdout.log").read_text() == "done\ndone\n"
    assert (project / OUT / "gcc_o3_1/2/raw").is_dir()
    assert re.search(r"^\[11/11\] run gcc_o3_1, repeat 2; about .* left$", result.err, re.M)
    assert result.out == run(["crossprof", "compare", OUT], project).out
    assert re.search(r"^work +binary", result.out, re.M)


def test_values_arrive_as_typed(project: Path) -> None:
    sweep(project, r"""
x-shared: &shared {A: no, B: 1.10, C: overridden}
env:
  <<: *shared
  C: 0x10
  D: ~
  E: $(touch pasted) `touch pasted` "it's"
  F: ''
  G: |
    two
    lines
matrix:
  H: [../é *]
run: printf '%s|' "$A" "$B" "$C" "$D" "$E" "$F" "$G" "$H"; ./spin 0.03
repeats: 1
""", "-o", "it's $here")
    assert (project / "it's $here/é/1/stdout.log").read_text() == \
        'no|1.10|0x10|~|$(touch pasted) `touch pasted` "it\'s"||two\nlines\n|../é *|done\n'
    assert not (project / "pasted").exists()


def test_setup_has_module_and_is_not_profiled(project: Path) -> None:
    (project / "init").mkdir()
    (project / "init/sh").write_text('module() { LOADED=$2; echo "loading $2"; }')
    (project / "sub").mkdir()
    (project / "sub/s.yaml").write_text("""
setup: module load "$CC"; ../spin 0.3
variants:
  - {name: one, CC: gcc}
run: echo "$LOADED in ${PWD##*/}"; ../spin 0.05
repeats: 1
""")
    run(["crossprof", "sweep", "sub/s.yaml"], project, {"MODULESHOME": project})
    assert (project / OUT / "one/1/stdout.log").read_text() == "gcc in sub\ndone\n"
    compare(project, OUT).expect({"work": 0.05})


def test_broken_build_and_failed_runs_leave_the_rest(project: Path) -> None:
    (project / "broken.c").write_text("int main(void) { return missing; }")
    text = f"""
build: |
  [ $V != broken ] || gcc -c broken.c -o "$BUILD_DIR/o"
  echo $V >>builds
run: {WORK}; if [ $V = crash ] && [ ! -e mended ]; then echo out of cheese >&2; exit 7; fi
matrix:
  V: [broken, good, crash]
repeats: 3
"""
    result = sweep(project, text, status=1)
    assert re.search(r"build of broken failed.*\n(  .*\n)*  \| .*missing.* undeclared", result.err)
    assert re.search(r"repeat 1 of crash failed with status 7\n(  .*\n)*  \| out of cheese",
                     result.err)
    assert "good takes its place" in result.err and "work" in result.out
    assert take(project / "runs") == ["good.1", "crash.1", "crash.2", "good.2", "good.3"]
    assert runs_of(project) == {"good": 3}
    assert "cheese" in (project / OUT / "crash/failed-1/stderr.log").read_text()

    take(project / "builds")
    (project / "broken.c").write_text("int x;")
    (project / "mended").touch()
    sweep(project, None)
    assert take(project / "builds") == ["broken"] and "good.1" not in take(project / "runs")
    assert runs_of(project) == {"broken": 3, "good": 6, "crash": 3}


@pytest.mark.parametrize("text, message", [
    ("setup: nosuchcommand\nrun: ./spin", "nosuchcommand: not found"),
    ("run: ./nosuchprogram", "nosuchprogram: not found"),
    ("run: exit 0", "nothing was recorded"),
    ("run: ./spin 0.03\ncheck: grep energy $RUN_STDOUT", "`check` on repeat 1 of default failed"),
    ("run: ./spin 0.03\nmetric: echo 1 2\nmetric-is-better: lower", "2 numbers instead of one"),
    ("build: sleep 600\nbuild-time-limit: 0.1\nrun: ./spin", "time limit of 0.1 s"),
])
def test_failure_is_explained(text: str, message: str, project: Path) -> None:
    assert message in sweep(project, text + "\nrepeats: 1", status=1).err


def test_wrong_answer_cannot_win(project: Path) -> None:
    text = f"""
run: {WORK}; echo "energy $E"; echo "rate $RATE"
variants:
  base: {{E: 1.5, RATE: 10}}
  close: {{E: 0.15000001D+01, RATE: 20}}
  wrong: {{E: 1.6, RATE: 90}}
  nan: {{E: NaN, RATE: 99}}
check: grep energy "$RUN_STDOUT"
metric: grep rate "$RUN_STDOUT"
metric-is-better: higher
repeats: 1
"""
    out = sweep(project, text).out
    assert saved(project, "close/variant.json") == \
        {"version": 2, "wrong_answer": None, "metric_is_better": "higher", "metrics": {"1": 20}}
    assert "1.6 where base has 1.5" in saved(project, "wrong/variant.json")["wrong_answer"]
    assert saved(project, "nan/variant.json")["wrong_answer"] == "check gives NaN"
    assert re.findall(r"^ *\S+ +(base|close|wrong|nan) ", out, re.M)[:2] == ["close", "base"]

    take(project / "runs")
    sweep(project, text + "tolerance: 10%")
    assert saved(project, "wrong/variant.json")["wrong_answer"] is None
    sweep(project, text + "check-per: E")
    assert saved(project, "wrong/variant.json")["wrong_answer"] is None
    assert saved(project, "nan/variant.json")["wrong_answer"]
    sweep(project, text, "--baseline", "wrong")
    assert "where wrong has 1.6" in saved(project, "base/variant.json")["wrong_answer"]
    sweep(project, text.replace("grep energy", "grep done"))
    assert saved(project, "nan/variant.json")["wrong_answer"] is None
    assert not take(project / "runs")


@pytest.mark.extended
def test_hang_is_ended_with_its_ranks(project: Path) -> None:
    (project / "hang").write_text("trap '' TERM; setsid sleep 600 & echo $! >>pids\n"
                                  "echo $$ >>pids; echo stuck; exec sleep 600")
    launcher = " ".join(map(str, mpirun("openmpi")))
    with subprocess.Popen(["sleep", "600"]) as bystander:
        try:
            result = sweep(project, f"""
variants:
  hung: {{run: {launcher} sh hang}}
  good: {{run: ./spin 0.03}}
time-limit: 5s
repeats: 2
""", status=1)
            assert bystander.poll() is None
        finally:
            bystander.kill()
    pids = take(project / "pids")
    assert len(pids) == 4 and are_gone(pids)
    assert len(re.findall("error: .* ended at the time limit of 5 s", result.err)) == 1
    assert "| stuck" in result.err
    assert runs_of(project) == {"good": 2}


@pytest.mark.parametrize("signo", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_kill_then_resume(signo: int, project: Path) -> None:
    (project / "s.yaml").write_text(f"""
build: echo $V >>builds
run: |
  {WORK}
  if [ $V$SWEEP_REPEAT = b2 ] && [ ! -e resumed ]; then sleep 600 & echo $! >pid; wait; fi
matrix:
  V: [a, b]
repeats: 2
""")
    pid = project / "pid"
    process = start(["env", "--default-signal", *SWEEP], project)
    try:
        until(lambda: pid.exists() and pid.read_text())
        assert "another sweep is running" in sweep(project, None, status=1).err
    finally:
        os.killpg(process.pid, signo)
    result = wait(process)
    assert result.status == 128 + signo and not result.out
    assert signo == signal.SIGKILL or "same command resumes" in result.err
    assert runs_of(project) == {"a": 1, "b": 1}

    take(project / "runs")
    (project / "resumed").touch()
    sweep(project, None)
    assert are_gone(take(pid))
    assert take(project / "runs") == ["b.2", "a.2"] and take(project / "builds") == ["a", "b"]
    assert runs_of(project) == {"a": 2, "b": 2}
    assert (project / OUT / "b/failed-2/stdout.log").read_text() == "done\n"


def test_only_what_changed_is_redone(project: Path) -> None:
    def redone(text: str, *options: str) -> str:
        sweep(project, text, *options)
        return " ".join(take(project / "builds") + take(project / "runs"))

    text = f"build: echo $V >>builds\nrun: {WORK}\nmatrix:\n  V: {{a: 1, b: 2}}\nrepeats: 1\n"
    assert redone(text) == "1 2 a.1 b.1"
    assert redone(f"# a comment\n{text}time-limit: 1h") == ""
    assert redone(text.replace("repeats: 1", "repeats: 2")) == "b.2 a.2"
    text = text.replace("b: 2", "b: 3")
    assert redone(text) == "3 b.1 a.3"
    assert runs_of(project) == {"a": 3, "b": 1}
    assert len(list(project.glob(f"{OUT}/b/.outdated/*/stdout.log"))) == 2
    shutil.rmtree(project / OUT / ".build/a")
    assert redone(text) == "1 a.1 b.2"
    assert runs_of(project) == {"a": 1, "b": 2}
    text += "record: {rate: 999}\n"
    assert redone(text) == "a.1 b.1"
    text += "check: tail -1 runs | wc -l\n"  # later runs may have overwritten such a file
    assert redone(text) == "a.1 b.1"
    assert redone(text, "--rebuild") == "1 3 a.1 b.1"
    assert redone(text.replace("a: 1, ", "")) == ""
    assert runs_of(project) == {"b": 1}


def test_other_folders_are_left_alone(project: Path) -> None:
    (project / "mine/default/1").mkdir(parents=True)
    before = sorted(project.rglob("*"))
    for folder in ["mine", ".", "spin"]:
        assert "not a sweep's" in sweep(project, "run: ./spin", "-o", folder, status=1).err
    assert sorted(project.rglob("*")) == sorted([*before, project / "s.yaml"])


def test_terminal_gets_one_changing_line(project: Path) -> None:
    (project / "s.yaml").write_text("run: ./spin 0.03\nrepeats: 2")
    ours, theirs = pty.openpty()
    subprocess.run(SWEEP, cwd=project, env=environment({"TERM": "xterm"}), check=True,
                   stdout=subprocess.DEVNULL, stderr=theirs)
    os.close(theirs)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    assert re.search(r"\r\033\[K\[1/2\] run default[^\n]*\[2/2\] [^\n]* left", shown)


PLAIN = "build: make\nrun: |\n  a\n  b\nmatrix:\n  CC: [gcc, é]\n  F: [-O2, fast: -O3 -g]\n"


@pytest.mark.parametrize("content", [
    PLAIN.encode("utf-8-sig"), PLAIN.encode("utf-16"), PLAIN.replace("\n", "\r\n").encode(),
    f"---\n# note\n{PLAIN}setup:\n...\n".encode(), PLAIN.replace("\n", " \n", 1).strip().encode(),
], ids=["bom", "utf-16", "crlf", "markers", "spaces"])
def test_dry_run_of_files_as_people_save_them(content: bytes, folder: Path) -> None:
    plan = sweep(folder, PLAIN, "--dry-run").out
    assert "run é_fast (5 of 5 to do): CC=" in plan and "4 builds and 20 runs to do" in plan
    (folder / "s.yaml").write_bytes(content)
    assert sweep(folder, None, "--dry-run").out == plan
    assert os.listdir(folder) == ["s.yaml"]


@pytest.mark.parametrize("text, line, message", [
    ("", 1, "is empty"),
    ("build: make", 1, "`run` is missing"),
    ("run: a\nrepeets: 3", 2, "Did you mean `repeats`"),
    ("run: a\nrun_matrix: {}", 2, "Did you mean `run-matrix`"),
    ("run: a\n\nrun: b", 3, "already given on line 1"),
    ("run: a\nmatrix:\n\tCC: [gcc]", 3, "Indent with spaces"),
    ("run: a\nmatrix:\n  CC: [gcc, clang\nrepeats: 2", 3, "not YAML"),
    ('repeats: 2\nrun: "$BUILD_DIR/a" input', 2, "run: |"),
    ("run: a\nrepeats:\xa03\ncheck: b", 2, "no-break space"),
    ("run: a\nmatrix:\n\xa0\xa0CC: [gcc]", 3, "no-break space"),
    ("```yaml\nrun: a\n```", 1, "Markdown"),
    ("run: ! grep x", 1, "in quotes"),
    ("run: [./a, input]", 1, "must be a shell command"),
    ("run: sbatch job.sh", 1, "sbatch would return"),
    ("run: a\n# caf\udce9\n", 2, "UTF-8"),
    ("run: a\n---\nrun: b", 3, "second document"),
    ("run: a\nrepeats: 0", 2, "from 1 to 1000"),
    ("run: a\nrepeats: 5\nmax-repeats: 4", 3, "less than `repeats`"),
    ("run: a\nprecision: 0.02", 2, "as 2% or 0.5%"),
    ("run: a\ntime-limit: 1:30", 2, "01:30:00"),
    ("run: a\ntolerance: -1", 2, "from 0 up"),
    ("run: a\nmetric: b", 2, "metric-is-better"),
    ("run: a\nrecord: --rte 5", 2, "Did you mean --rate"),
    ("run: a\nrecord: [--rate, 0]", 2, "from 1 to 10000"),
    ("run: a\nrecord: -o x", 2, "no place in a sweep"),
    ("run: a\nbaseline: defalt", 2, "Did you mean `default`"),
    ("run: a\nmatrix:\n  F: [-O3, O3]", 3, "both be called O3"),
    ("run: a\nmatrix:\n  F: {o3:-O3}", 3, "has no value"),
    ("run: a\nmatrix:\n  F: []", 3, "has no values"),
    ("run: a\nmatrix:\n  F: [raw]", 3, "cannot be called raw"),
    ("run: a\nmatrix:\n  BUILD_DIR: [x]", 3, "sets BUILD_DIR itself"),
    ("run: a\nmatrix:\n  A=B: [x]", 3, "cannot name a variable"),
    ("run: a\nmatrix: {A: [x]}\nrun-matrix: {A: [y]}", 3, "also set"),
    ("run: a\nmatrix: {FLAGS: [x, y]}\nexclude: [{FLAG: x}]", 3, "Did you mean `FLAGS`"),
    ("run: a\nmatrix: {A: [x, y]}\nexclude: [{A: z}]", 3, "matches no variant"),
    ("run: a\nmatrix: {A: [x, y]}\nexclude: ['*']", 3, "leaves no variant"),
    pytest.param("run: " + "[" * 500000, 1, "limit of 16", id="deep"),
    pytest.param("run: " + "a" * 40000, 1, "limit of 32 KiB", id="long"),
    pytest.param(f"run: a\nmatrix: {{A: {[*range(40)]}, B: {[*range(40)]}}}", 2,
                 "limit of 1000 variants", id="many"),
    pytest.param("run: a\nmatrix: {" + ", ".join(f"V{n}: [a, b]" for n in range(70)) + "}", 2,
                 "limit of 10000 combinations", id="vast"),
])
def test_bad_file_names_its_line(text: str, line: int, message: str, folder: Path) -> None:
    (folder / "s.yaml").write_text(text, errors="surrogateescape")
    result = sweep(folder, None, status=2)
    assert f"s.yaml, line {line}: " in result.err and message in result.err and not result.out
    assert os.listdir(folder) == ["s.yaml"]


@pytest.mark.parametrize("options", ["--format yaml", "--baseline nobody", "--fail-if-slower 5"])
def test_bad_options_are_refused_before_any_work(options: str, folder: Path) -> None:
    sweep(folder, "run: a\nmatrix: {A: [x, y]}\nrepeats: 1", *options.split(), status=2)
    assert os.listdir(folder) == ["s.yaml"]


@pytest.mark.parametrize("name, variants", [("make", ["o2", "o3", "native"]),
                                            ("cmake", ["plain", "tuned"])])
@pytest.mark.extended
def test_example_runs(name: str, variants: list[str], folder: Path) -> None:
    tool("mpicc")
    shutil.copytree(SOURCE / "examples", folder, dirs_exist_ok=True)
    text = (folder / f"{name}.yaml").read_text().replace("repeats: 3", "repeats: 1")
    env = {"STEPS": 20, "OMPI_MCA_mpi_yield_when_idle": 1}
    assert "react" in sweep(folder, text, env=env).out
    assert list(runs_of(folder)) == variants
    assert not any(saved(folder, f"{name}/variant.json")["wrong_answer"] for name in variants)


def test_slurm_example_and_the_manual_have_valid_plans(folder: Path) -> None:
    out = run(["crossprof", "sweep", SOURCE / "examples/slurm.yaml", "--dry-run"], folder).out
    assert "8 variants" in out and "4 builds and 40 runs" in out
    files = re.findall(r"```yaml\n(.*?)```", (SOURCE / "docs/sweep.md").read_text(), re.S)
    assert files
    for text in files:
        assert not sweep(folder, text, "--dry-run").err
