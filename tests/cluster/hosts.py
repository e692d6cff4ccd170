"""Hosts made of namespaces, and the MPIs that launch across them.

A host lives as long as a process that waits on a pipe from the tests. So it has no name on the
machine, and goes however the tests end. All share a user namespace, in which the kernel grants
perf_event no more than it does to an ordinary user.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
import shlex
import signal
import unittest
import uuid
from pathlib import Path
from typing import Iterator, Mapping, Sequence

import harness
from harness import Result, Word, tool

NAMES = ["head", "plain", "odd"]  # `record` runs on the first; the last has an odd clock and kernel
MPIS = ["openmpi4", "openmpi5", "mpich", "intelmpi"]
OPEN_MPIS = MPIS[:2]
CLOCK_OFFSET_S = 1000000
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
OWN_DISK = "/dev/shm"  # in /tmp, the MPIs' files would clash with those of other runs of the tests


def system_tool(name: str) -> str:
    """An ordinary user's PATH leaves out sbin."""
    return tool(next((path for folder in SYSTEM_PATH.split(":")
                      if os.path.exists(path := f"{folder}/{name}")), name))


class Hosts:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.folder = harness.new_folder()
        self.remote_shell = self.folder / "remote-shell"
        self.pids: dict[str, int] = {}
        self.old_kernel = harness.perf_is_allowed()  # the timer engine would refuse to run on it
        unshare = [tool("unshare"), "--net", "--uts", "--mount"]
        odd = ["--time", f"--monotonic={CLOCK_OFFSET_S}", f"--boottime={CLOCK_OFFSET_S}", "--fork"]
        if harness.run([*unshare, "--map-root-user", *odd, "true"], self.folder,
                       status=None).status:
            if os.environ.get("CI"):
                harness.lack("namespaces")
            raise unittest.SkipTest("this machine allows no private namespaces")

        (self.folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(
            f"{self.address(name)} {name}\n" for name in NAMES))
        self.hold(stack, "head", [*unshare, "--map-root-user"])
        self.hold(stack, "plain", [*self.enter("head"), *unshare])
        self.hold(stack, "odd", [*self.enter("head"), *unshare, *odd])
        self.connect()
        self.write_remote_shell()

    @staticmethod
    def address(name: str) -> str:
        return f"10.0.0.{NAMES.index(name) + 1}"

    def hold(self, stack: contextlib.ExitStack, name: str, unshare: Sequence[Word]) -> None:
        holder = stack.enter_context(harness.start([*unshare, "sh", "-c", "echo $$; exec cat"],
                                                   self.folder))
        assert holder.stdout
        self.pids[name] = int(holder.stdout.readline())
        stack.callback(self.end_processes, name)

    def end_processes(self, name: str) -> None:
        """Whatever a failed test left running on the host."""
        own = os.readlink(f"/proc/{self.pids[name]}/ns/net")
        assert own != os.readlink("/proc/self/ns/net")
        for link in Path("/proc").glob("[0-9]*/ns/net"):
            with contextlib.suppress(OSError):
                if os.readlink(link) == own:
                    os.kill(int(link.parts[2]), signal.SIGKILL)

    def connect(self) -> None:
        self.shell("head", "ip link add name switch type bridge")
        for name in NAMES:
            card = "switch" if name == "head" else "eth0"
            if name != "head":
                self.shell("head", f"ip link add name to-{name} master switch up type veth "
                                   f"peer name eth0 netns {self.pids[name]}")
            (self.folder / name).write_text(f"{uuid.uuid4()}\n")
            self.shell(name, f"""hostname {name}
                ip link set lo up
                ip address add {self.address(name)}/24 dev {card}
                ip link set {card} up
                mount -t sysfs none /sys
                mount -t tmpfs none {OWN_DISK}
                mount --bind "$1" /etc/hosts
                mount --bind "$2" /proc/sys/kernel/random/boot_id""",
                       self.folder / "hosts", self.folder / name)

    def write_remote_shell(self) -> None:
        """As ssh does, it skips options, drops the environment and gives its words to a shell."""
        lines = ["#!/bin/sh", 'while [ "${1#-}" != "$1" ]; do shift; done', "case $1 in"]
        for name in NAMES[1:]:
            enter = shlex.join(map(str, self.enter(name, from_outside=False)))
            lines.append(f"{name}) enter={shlex.quote(enter)} ;;")
        lines += ['*) echo "no such host: $1" >&2; exit 255 ;;', "esac", "shift",
                  f'exec env -i PATH={SYSTEM_PATH} HOME="$HOME" TMPDIR={OWN_DISK} $enter '
                  'sh -c "$*"', ""]
        self.remote_shell.write_text("\n".join(lines))
        self.remote_shell.chmod(0o755)

    def enter(self, name: str, from_outside: bool = True) -> list[Word]:
        words: list[Word] = [tool("nsenter"), "--target", self.pids[name], "--net", "--uts",
                             "--mount", "--wd=."]
        words += ["--user", "--preserve-credentials"] if from_outside else []
        words += ["--time"] if name == "odd" else []
        return words + (["setarch", "--uname-2.6"] if name == "odd" and self.old_kernel else [])

    def shell(self, name: str, script: str, *arguments: Word) -> str:
        system_tool("ip")
        return harness.run([*self.enter(name), "sh", "-ec", script, "sh", *arguments], self.folder,
                           {"PATH": SYSTEM_PATH}).out

    def cover(self, name: str, folder: Path, options: str = "rw") -> None:
        """Put a disk of the host's own, empty, over @folder."""
        self.shell(name, 'mount -t tmpfs -o "$1" none "$2"', options, folder)

    @contextlib.contextmanager
    def without_crossprof(self, name: str) -> Iterator[None]:
        self.cover(name, harness.prefix())
        try:
            yield
        finally:
            self.shell(name, 'umount "$1"', harness.prefix())

    def run(self, command: Sequence[Word], cwd: Path, env: Mapping[str, Word] | None = None,
            status: int | None = 0) -> Result:
        """Run on the head host, as a user who has set the MPIs up for these hosts."""
        settings: dict[str, Word] = {
            "TMPDIR": OWN_DISK,
            "OMPI_MCA_plm_rsh_agent": self.remote_shell,
            "OMPI_MCA_plm_rsh_no_tree_spawn": 1,
            "PRTE_MCA_plm_ssh_agent": self.remote_shell,
            "PRTE_MCA_plm_ssh_no_tree_spawn": 1,
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_mpi_yield_when_idle": 1,
            "HYDRA_LAUNCHER": "ssh",
            "HYDRA_LAUNCHER_EXEC": self.remote_shell,
            "I_MPI_HYDRA_BOOTSTRAP": "rsh",
            "I_MPI_HYDRA_BOOTSTRAP_EXEC": self.remote_shell,
            "I_MPI_OFI_PROVIDER": "tcp",
            "UCX_TLS": "self,tcp",
            "HWLOC_PLUGINS_PATH": "/nonexistent",
        }
        process = harness.start([*self.enter("head"), *command], cwd, {**settings, **(env or {})})
        result = harness.wait(process, timeout_s=60)
        assert status is None or result.status == status, f"{command}: {result}"
        return result

    def record(self, cwd: Path, command: Sequence[Word], *options: Word, name: str = "run",
               env: Mapping[str, Word] | None = None, status: int | None = 0) -> Result:
        return self.run(["crossprof", "record", "-o", name, *options, "--", *command], cwd, env,
                        status)


@dataclasses.dataclass
class Mpi:
    name: str

    @property
    def is_hydra(self) -> bool:
        return self.name not in OPEN_MPIS

    def conda(self) -> Path:
        return harness.conda_folder(self.name)

    def launcher(self) -> list[Word]:
        if self.name == "mpich":
            return [tool("mpirun.mpich")]
        if self.name == "intelmpi":
            return ["env", f"I_MPI_ROOT={self.conda()}", self.conda() / "bin/mpiexec.hydra",
                    "-ppn", 1]
        return [self.conda() / "bin/mpirun" if self.name == "openmpi5" else tool("mpirun.openmpi"),
                "--bind-to", "none"]

    def on(self, *hosts: str) -> list[Word]:
        """The launcher, with one rank on each of @hosts, or else on every host."""
        return [*self.launcher(), "-hosts" if self.is_hydra else "-host", ",".join(hosts or NAMES),
                "-n", len(hosts or NAMES)]

    def program(self, *flags: Word, source: str = "ranks.c") -> Path:
        if self.name == "intelmpi":  # Its run-time package has no header, but it has MPICH's ABI.
            shown = harness.run([tool("mpicc.mpich"), "-show"], harness.scratch()).out.split()
            return harness.build(source, *flags, *(word for word in shown if word[:2] == "-I"),
                                 self.conda() / "lib/libmpi.so.12",
                                 f"-Wl,-rpath,{self.conda()}/lib")
        if self.name != "openmpi5":
            return harness.build(source, *flags, compiler=f"mpicc.{self.name.rstrip('4')}")
        root = self.conda()
        return harness.build(source, *flags, f"-I{root}/include", f"-L{root}/lib", "-lmpi",
                             f"-Wl,-rpath,{root}/lib")


def reports(text: str) -> list[dict[str, str]]:
    """What each rank of ranks.c printed, in the order of the ranks."""
    lines = [dict(word.split("=", 1) for word in line.split())
             for line in re.findall("^rank=.*", text, re.M)]
    return sorted(lines, key=lambda line: int(line["rank"]))


def write_script(path: Path, *lines: str | Sequence[Word]) -> Path:
    path.write_text("#!/bin/sh\n" + "".join(
        f"{line if isinstance(line, str) else shlex.join(map(str, line))}\n" for line in lines))
    path.chmod(0o755)
    return path


def expect_whole(cwd: Path, seconds: Mapping[str, float], ranks: int = 3, hosts: int = 3,
                 name: str = "run") -> harness.Table:
    table = harness.compare(cwd, name)
    variant = table.variant
    assert (variant["ranks"], variant["hosts"], variant["complete"]) == (ranks, hosts, True), table
    table.expect(seconds)
    # A rank also loads plug-ins such as mca_state_orted.so.
    launchers = "(?!mca_).*(orted|prted|mpirun|hydra|dash|numactl|srun).*"
    assert table.cpu_s(module=launchers) == 0, str(table)
    return table
