"""One `record` line reaches every rank on three hosts, whatever else the user's line does."""

import shlex
import shutil
from pathlib import Path

import pytest

from harness import WORKLOADS, Word, compare, lack, library, run, tool
from hosts import NAMES, OPEN_MPIS, Hosts, Mpi, expect_whole, reports, write_script

AGENTS = {"openmpi4": ("OMPI_MCA_", "--mca", "orte_fork_agent", ".openmpi"),
          "openmpi5": ("PRTE_MCA_", "--prtemca", "odls_base_exec_agent", ".prte")}


@pytest.mark.parametrize("by_option", [True, False])
def test_users_variables_and_preload_arrive_too(by_option: bool, hosts: Hosts, mpi: Mpi,
                                                folder: Path) -> None:
    own = library("plugin.c")
    options: list[Word] = ["-x", "OWN=1", "-x", f"LD_PRELOAD={own}"]
    env: dict[str, Word] = {}
    if mpi.is_hydra:
        options = ["-genv", "OWN", 1, *(["-genv", "LD_PRELOAD", own] if by_option else [])]
    elif not by_option:
        options[-1] = "LD_PRELOAD"
    if not by_option:
        env = {"LD_PRELOAD": own}
    ranks = reports(hosts.record(folder, [*mpi.on(), *options, mpi.program()], env=env).out)
    assert [(rank["host"], rank["own"]) for rank in ranks] == [(name, "1") for name in NAMES]
    assert all(rank["preload"].startswith(f"{own}:") for rank in ranks)
    expect_whole(folder, {"work": 0.3})


@pytest.mark.parametrize("name", OPEN_MPIS)
def test_users_list_of_variables(name: str, hosts: Hosts, folder: Path) -> None:
    mpi = Mpi(name)
    result = hosts.record(folder, [*mpi.on(), mpi.program()],
                          env={"OMPI_MCA_mca_base_env_list": "OWN", "OWN": "listed"})
    assert [rank["own"] for rank in reports(result.out)] == ["listed"] * 3
    expect_whole(folder, {"work": 0.3})


# A script's lines before the launcher, and the launcher's options. AGENT sets OWN=agent.
WAYS = {
    "environment": ('export {prefix}{parameter}="$AGENT"', ""),
    "default_of_variable": ('export {prefix}{parameter}="${{{prefix}{parameter}:-$AGENT}}"', ""),
    "option": ("", '{option} {parameter} "$AGENT"'),
    "file": ('echo "{parameter} = $AGENT" >> {home}/mca-params.conf', ""),
}
OWN_WAYS = {
    "openmpi4": {
        "tune": ("""echo "--mca {parameter} \\"$AGENT\\" --mca btl self,tcp" > $HOME/t""",
                 "--tune $HOME/t"),
        "list_of_files": ('echo "{parameter} = $AGENT" > f', "--mca mca_base_param_files $HOME/f"),
    },
    "openmpi5": {
        "runtime_option": ("", '--runtime-options "show-progress=false,exec-agent=$AGENT"'),
        "short_runtime_option": ("", '"--rtos=exec-agent=$AGENT"'),
        "default_runtime_option": ('echo "prte_rtos = exec-agent=$AGENT" > {home}/mca-params.conf',
                                   ""),
        "file_of_pmix": ('rm -r {home}; mkdir .pmix; '
                         'echo "{parameter} = $AGENT" > .pmix/mca-params.conf', ""),
    },
}


@pytest.mark.parametrize("name, way", [(name, way) for name in OPEN_MPIS
                                       for way in {**WAYS, **OWN_WAYS[name]}])
def test_users_agent_still_runs(name: str, way: str, hosts: Hosts, folder: Path) -> None:
    mpi = Mpi(name)
    names = dict(zip(["prefix", "option", "parameter", "home"], AGENTS[name]))
    (folder / names["home"]).mkdir()
    (folder / names["home"] / "mca-params.conf").write_text(
        f"{names['parameter']} = env OWN=weaker\n")
    before, options = (text.format(**names) for text in {**WAYS, **OWN_WAYS[name]}[way])
    job = write_script(folder / "job", before,
                       f"{shlex.join(map(str, mpi.on()))} {options} {mpi.program()}")
    result = hosts.record(folder, [job], env={"AGENT": "/usr/bin/env OWN=agent"})
    assert [rank["own"] for rank in reports(result.out)] == ["agent"] * 3
    expect_whole(folder, {"work": 0.3})


@pytest.mark.parametrize("name", ["mpich", "intelmpi"])
@pytest.mark.parametrize("options", ["-genvnone", "-envnone", "-genvlist HOME",
                                     "-genv LD_PRELOAD {own}"])
def test_script_that_limits_what_hydra_forwards(name: str, options: str, hosts: Hosts,
                                                folder: Path) -> None:
    mpi = Mpi(name)
    options = options.format(own=library("plugin.c"))
    job = write_script(folder / "job", [*mpi.on(), *options.split(), "env", "UCX_TLS=self,tcp",
                                        "I_MPI_OFI_PROVIDER=tcp", mpi.program()])
    ranks = reports(hosts.record(folder, [job], env={"OWN": "local"}).out)
    assert (ranks[1]["own"] == "local") == ("LD_PRELOAD" in options)
    expect_whole(folder, {"work": 0.3})


def test_script_with_wrappers_mpmd_and_two_launches(hosts: Hosts, mpi: Mpi, folder: Path) -> None:
    ocean = shutil.copy(mpi.program("-DNAME=ocean"), folder / "ocean")
    wrapper = write_script(folder / "wrapper", "hostname >/dev/null", '"$@"', "true")
    numactl = [tool("numactl"), "--all", "--physcpubind=all"]
    if run([*numactl, "true"], folder, status=None).status:  # a kernel without NUMA
        numactl = [tool("numactl"), "--"]
    first: list[Word] = ["-n", 1, *numactl, ocean, 0.2]
    second: list[Word] = ["-n", 2, wrapper, mpi.program()]
    mpmd = [*mpi.launcher(), "-hosts", "head,plain,odd", *first, ":", *second] \
        if mpi.is_hydra else \
        [*mpi.launcher(), "-host", "plain", *first, ":", "-host", "head,odd", *second]
    job = write_script(folder / "job", "set -e", mpmd, [*mpi.on("odd", "plain"), mpi.program()])
    assert len(reports(hosts.record(folder, [job]).out)) == 5
    table = expect_whole(folder, {"ocean": 0.2, "work": 0.4})
    assert (table.row("work")["module"], table.row("ocean")["module"]) == ("binary", "ocean")


def test_mpi4py(hosts: Hosts, folder: Path) -> None:
    python = "/usr/bin/python3"
    if run([tool(python), "-c", "import mpi4py"], folder, status=None).status:
        lack("python3-mpi4py")
    script = shutil.copy(WORKLOADS / "ranks.py", folder)
    result = hosts.record(folder, [*Mpi("openmpi4").on(), python, script, library("plugin.c")])
    assert result.out == "head plain odd\n"
    assert expect_whole(folder, {"plugin_work": 0.3}).cpu_s(module="binary") > 0


def test_count_reaches_every_host(hosts: Hosts, mpi: Mpi, folder: Path) -> None:
    command = [*mpi.on(), mpi.program()]
    hosts.record(folder, command)
    result = hosts.run(["crossprof", "count", "run", "--no-roofs", "--", *command], folder)
    assert len(reports(result.out)) == 3, result
    # The program works for a fixed time, which `count` may notice.
    assert all("fixed time" in line for line in result.err.splitlines() if "warning" in line)
    work, = (row for row in compare(folder, "run", "--view", "work").data["work"]
             if row["name"] == "work")
    assert work["cells"][0]["calls"] == 3
