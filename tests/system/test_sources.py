"""A profile has the text of the file that was compiled, wherever that is, or else no text."""

from __future__ import annotations

import os
import shutil
import time
from pathlib import Path

import pytest

from harness import Word, compare, compile_to, extended, record, run
from sweeps import OUT, sweep

pytestmark = pytest.mark.sanitized

# A sample may land on either line of a loop, so both hold this.
HOT = "x = 1 / (x + 2)"
TEXTS = {
    ".c": f"""volatile double x;
int main(void)
{{
    for (long i = 0; i < 6000000; i++) // {HOT}
        {HOT};
    return 0;
}}
""",
    ".f90": f"""subroutine relax(x)
  real(8) :: x
  do i = 1, 6000000 ! {HOT}
    {HOT}
  end do
end subroutine
real(8) :: x = 1
call relax(x)
end
""",
}


def make(folder: Path, *flags: Word, compiler: str = "gcc") -> Path:
    """Build build/app from src/, and return the source."""
    suffix = ".c" if compiler in ["gcc", "clang"] else ".f90"
    for name in ["src", "build"]:
        (folder / name).mkdir(exist_ok=True)
    source = folder / "src" / f"app{suffix}"
    source.write_text(TEXTS[suffix])
    compile_to(folder / "build/app", compiler, "-O1", "-g", *flags, f"src/{source.name}",
               cwd=folder)
    return source


def texts(folder: Path, name: Word = "run") -> str:
    """The text of all lines with time."""
    lines = compare(folder, name, "--view", "lines", "--all").data["lines"]
    assert lines
    return "\n".join(cell["text"] or "" for line in lines for cell in line["cells"]).strip()


def recorded_texts(folder: Path, *options: Word, program: Word = "build/app") -> str:
    record(folder, [program], "--force", *options, ordinary=True)
    return texts(folder)


def write_older(path: Path, text: str) -> None:
    time.sleep(0.02)  # File times advance in ticks.
    path.write_text(text)
    os.utime(path, (time.time() - 3600,) * 2)


@pytest.mark.parametrize("compiler", ["gcc", "gfortran", extended("clang"),
                                      extended("flang-new-19")])
def test_an_older_file_that_is_put_back_gives_no_text(compiler: str, folder: Path) -> None:
    source = make(folder, compiler=compiler)
    right = source.read_text()
    assert HOT in recorded_texts(folder)
    write_older(source, right.replace("+ 2", "+ 3"))
    assert not recorded_texts(folder)

    # Naming the folder excuses a file's times, but not lines that have moved.
    write_older(source, "\n" + right)
    assert not recorded_texts(folder, "--sources", "src")
    source.write_text(right)
    assert HOT in recorded_texts(folder, "--sources", "src")


def test_a_build_that_was_copied_with_its_times_keeps_its_text(folder: Path) -> None:
    (folder / "made").mkdir()
    make(folder / "made", f"-ffile-prefix-map={folder / 'made'}=.")
    time.sleep(0.02)
    shutil.copytree(folder / "made", folder / "copy")
    if run(["stat", "--format=%W", "copy/build/app"], folder).out.strip() in ["0", "-"]:
        pytest.skip("this file system does not say when a file was created")
    assert HOT in recorded_texts(folder, program="copy/build/app")


def test_an_older_folder_that_is_put_back_gives_no_text(folder: Path) -> None:
    (folder / "old").mkdir()
    (folder / "old/app.c").write_text("// An earlier version.\n\n" + TEXTS[".c"])
    make(folder)
    (folder / "src").rename(folder / "new")
    (folder / "old").rename(folder / "src")
    assert not recorded_texts(folder)
    assert HOT in recorded_texts(folder, "--sources", "src", "--sources", "new")


@pytest.mark.parametrize("compiler, flag", [
    ("gcc", "-ffile-prefix-map={}=."), ("gcc", "-fdebug-prefix-map={}=/build/package-1.0"),
    extended("gcc", "-ffile-prefix-map={}/="), extended("clang", "-ffile-prefix-map={}=."),
    extended("clang", "-fdebug-prefix-map={}=/build/package-1.0"),
    extended("gfortran", "-fdebug-prefix-map={}=.")])
def test_sources_are_found_after_a_prefix_map(compiler: str, flag: str, folder: Path) -> None:
    make(folder, flag.format(folder), compiler=compiler)
    assert HOT in recorded_texts(folder)


def test_the_jobs_folder_is_remembered_and_a_namesake_is_refused(folder: Path) -> None:
    project, elsewhere = folder / "project", folder / "elsewhere"
    for path in [project, elsewhere]:
        path.mkdir()
        path.chmod(0o777)
    (elsewhere / "app.c").write_text("int other;\n" * 20)
    make(project, f"-ffile-prefix-map={project}=/build")
    program = shutil.copy(project / "build/app", elsewhere)
    assert not recorded_texts(elsewhere, program=program)
    assert HOT in recorded_texts(elsewhere, program=project / "build/app")
    assert HOT in recorded_texts(project, "--keep-raw", program=program)
    run(["crossprof", "finish", project / "run"], elsewhere, ordinary=True)
    assert HOT in texts(project)


def test_finish_and_a_sweep_take_folders(folder: Path) -> None:
    make(folder)
    shutil.copytree(folder / "src", folder / "a copy/src", copy_function=shutil.copy)
    shutil.rmtree(folder / "src")
    assert not recorded_texts(folder, "--keep-raw")
    finish = ["crossprof", "finish", "run", "--sources"]
    assert "absent is not a folder" in run([*finish, "absent"], folder, status=2).err
    run([*finish, "build", "--sources", "a copy"], folder)
    assert HOT in texts(folder)
    assert "--sources has no effect" in run([*finish, "build"], folder).err
    sweep(folder, "run: build/app\nrepeats: 1\nrecord: {sources: [build, a copy]}")
    assert HOT in texts(folder, OUT)
