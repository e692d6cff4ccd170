"""Installed from a package or from a fresh clone, moved, and with the sources gone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, compare, mpi_build, mpirun, run, tool


def does_the_main_job(installed: Path, folder: Path) -> None:
    moved = installed.rename(folder / "moved")
    for name, mpi in [("a", "openmpi"), ("b", "mpich")]:
        run([moved / "bin/crossprof", "record", "-o", name, "--", *mpirun(mpi),
             mpi_build("known_mpi.c", mpi)], folder,
            {"WORK_SCALE": 0.25, "OMP_WAIT_POLICY": "passive"}, ordinary=True)
    # A stray sample in a function with a long name would crowd out the lesser columns.
    out = run([moved / "bin/crossprof", "compare", "a", "b", "--filter", "even$"], folder,
              ordinary=True).out
    assert re.search(r"^uneven +binary( +[\d.]+){12}", out, re.M)
    compare(folder, "b").expect({"uneven": 0.5})
    assert str(moved) in run([moved / "bin/crossprof", "doctor"], folder).out
    for file in ["man/man1/crossprof.1", "bash-completion/completions/crossprof",
                 "doc/crossprof/CHANGELOG.md"]:
        assert (moved / "share" / file).is_file()


@pytest.mark.extended
def test_tarball_and_deb(folder: Path) -> None:
    tool("dpkg-shlibdeps")
    run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], folder)
    run(["tar", "xf", next(folder.glob("*.tar.gz"))], folder)
    does_the_main_job(next(path for path in folder.glob("crossprof-*") if path.is_dir()), folder)

    package = next(folder.glob("*.deb"))
    depends = run(["dpkg-deb", "--field", package, "Depends"], folder).out
    assert all(name in depends for name in ["libdw1", "libsqlite3", "libjansson", "libunwind8"])
    assert "./usr/lib/crossprof/libcrossprof.so" in run(["dpkg-deb", "-c", package], folder).out


@pytest.mark.extended
def test_clone_built_as_the_readme_says(folder: Path) -> None:
    # A repository of the working tree, so that changes not yet committed are tested too.
    origin = folder / "origin"
    listed = subprocess.check_output([tool("git"), "ls-files", "-co", "--exclude-standard"],
                                     cwd=SOURCE, text=True)
    for name in listed.splitlines():
        if (SOURCE / name).exists():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, origin / name)
    run(["sh", "-ec", "git init -q; git add .; git -c user.name=test -c user.email=test@localhost"
         " commit -qm test"], origin)
    run(["git", "clone", "-q", f"file://{origin}", "clone"], folder)

    lines = re.findall(r"^ *(cmake .*)$", (SOURCE / "README.md").read_text(), re.M)
    assert len(lines) == 3
    run(["sh", "-ec", "\n".join(lines)], folder / "clone",
        {"HOME": folder, "CMAKE_BUILD_TYPE": "None"})  # which is quick to compile
    shutil.rmtree(folder / "clone")
    shutil.rmtree(origin)
    does_the_main_job(folder / ".local", folder)


@pytest.mark.alone
@pytest.mark.extended
def test_demo_prints_the_table(folder: Path) -> None:
    # Two rounds, since no verdict is checked.
    file = shutil.copytree(SOURCE / "examples", folder / "examples") / "demo.yaml"
    file.write_text(re.sub(r"(?m)^((max-)?repeats): \d+", r"\1: 2", file.read_text()))
    sources = sorted(file.parent.iterdir())
    result = run([file.with_name("demo.sh"), "demo", "--min-coverage", 0.5], folder,
                 {"STEPS": 60})
    assert sorted(file.parent.iterdir()) == sources
    for kernel in ["react", "diffuse", "advance"]:
        assert re.search(rf"^{kernel} \[omp solver.c:\d+\]", result.out, re.M)
    table = compare(folder, "demo")
    assert [variant["name"] for variant in table.data["variants"]] == \
        ["gcc_o3", "gcc_ofast", "clang_o3", "clang_ofast"]
    # Each build has its own record, so only the builds at -O3 have a reason to stay scalar.
    loops = compare(folder, "demo", "--view", "loops").data["loops"]
    react = next(row for row in loops if row["function"].startswith("react"))
    assert [cell["cause"] for cell in react["cells"]] == ["errno", "vectorised"] * 2
    assert react["cells"][2]["remarks"]
    threads = table.row(r"react \[omp.*")["cells"][0]["threads"]
    assert f" {threads:.0f} thread" in result.out and threads <= len(os.sched_getaffinity(0))
    assert "more threads than cores" not in result.out + result.err
    assert not any(variant["wrong_answer"] for variant in table.data["variants"])
    assert table.data["matched_pct"] >= 99
    assert all(variant["complete_paths_pct"] >= 99 for variant in table.data["variants"])
