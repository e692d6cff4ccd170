"""A real Slurm of two nodes on loopback, with its own munge, ports and configuration."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import time
import unittest
from pathlib import Path
from typing import Callable, Mapping, Sequence

import harness
from harness import Result, Word, tool
from hosts import SYSTEM_PATH, system_tool

NODES = ["n1", "n2"]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                   for _ in range(count)]
        ports = [each.getsockname()[1] for each in sockets]
    return ports


def is_listening(port: int) -> bool:
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()


class Slurm:
    """The daemons are root's, and the jobs an ordinary user's."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        munged, slurmctld, slurmd = map(system_tool, ["munged", "slurmctld", "slurmd"])
        tool("srun")
        if os.geteuid() != 0:
            raise unittest.SkipTest("only root can start slurmd")
        self.folder = folder = harness.new_folder()
        folder.chmod(0o755)
        self.env = {"SLURM_CONF": str(folder / "slurm.conf")}
        self.port, *ports = free_ports(1 + len(NODES))
        self.configure(ports)

        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))
        self.start(stack, "munged", [munged, "--foreground", f"--socket={folder}/munge",
                                     f"--key-file={folder}/key", f"--pid-file={folder}/munged.pid",
                                     f"--seed-file={folder}/seed"])
        wait_until((folder / "munge").exists, "munged listens")
        (folder / "hosts").write_text(f"127.0.0.1 localhost control {' '.join(NODES)}\n")
        (folder / "tmp").mkdir()
        as_host = [tool("unshare"), "--uts", "--mount", "sh", "-ec",
                   'hostname "$0"; mount --bind hosts /etc/hosts; mount -t tmpfs none tmp; '
                   'exec "$@"']
        self.start(stack, "control", [*as_host, "control", slurmctld, "-D", "-c"])
        wait_until(lambda: is_listening(self.port), "slurmctld listens")
        for node in NODES:
            (folder / node).mkdir()
            self.start(stack, node, [*as_host, node, slurmd, "-D", "-N", node])
        wait_until(lambda: self.ask("sinfo", "-h", "-N", "-o", "%T").split() == ["idle"] * 2,
                   "the nodes are idle")
        stack.callback(self.cancel_all)

    def configure(self, ports: Sequence[int]) -> None:
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": "control(127.0.0.1)",
            "SlurmctldPort": self.port,
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "AuthInfo": f"socket={self.folder}/munge",
            "StateSaveLocation": self.folder / "state",
            "SlurmctldPidFile": self.folder / "slurmctld.pid",
            "SlurmdPidFile": self.folder / "%n.pid",
            "SlurmdSpoolDir": self.folder / "%n",
            "TmpFS": self.folder / "tmp",
            "SlurmdParameters": "config_overrides",
            "ProctrackType": "proctrack/linuxproc",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
            "MailProg": "/bin/true",
        }
        lines = [f"{name}={value}" for name, value in settings.items()]
        lines += [f"NodeName={node} NodeAddr=127.0.0.1 Port={port} CPUs=16"
                  for node, port in zip(NODES, ports)]
        lines += ["PartitionName=all Nodes=ALL Default=YES", ""]
        (self.folder / "slurm.conf").write_text("\n".join(lines))
        (self.folder / "slurm.conf").chmod(0o644)

    def start(self, stack: contextlib.ExitStack, name: str, command: Sequence[str]) -> None:
        with open(self.folder / f"{name}.log", "w") as log:
            # The parent-death signal stops it even if the tests are killed.
            daemon = subprocess.Popen([tool("setpriv"), "--pdeathsig", "KILL", *command],
                                      stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                      cwd=self.folder, env={**self.env, "PATH": SYSTEM_PATH})
        # pytest shows this beside a failure.
        stack.callback(lambda: print((self.folder / f"{name}.log").read_text()[-2000:]))
        stack.callback(daemon.wait)
        stack.callback(daemon.kill)

    def ask(self, *command: Word) -> str:
        return harness.run(command, self.folder, self.env, status=None).out

    def cancel_all(self) -> None:
        self.ask("scancel", "--partition=all")
        wait_until(lambda: not self.ask("squeue", "-h"), "the queue is empty")

    def run(self, command: Sequence[Word], cwd: Path, env: Mapping[str, Word] | None = None,
            status: int | None = 0) -> Result:
        return harness.run(command, cwd, {**self.env, **(env or {})}, ordinary=True, status=status)

    def submit(self, script: Path, *options: Word, env: Mapping[str, Word] | None = None) -> str:
        return self.run(["sbatch", "--parsable", "-N", 2, "-o", "log", *options, script],
                        script.parent, env).out.strip()

    def wait(self, job: str) -> None:
        """`sbatch --wait` looks too seldom."""
        wait_until(lambda: job not in self.ask("squeue", "-h", "-o", "%i").split(), "the job ends")
