"""An emulated AArch64 machine that runs commands much as harness.py does on this one.

A command's folder, and any workload that the guest lacks, are copied in under the same paths, and
the folder is copied back afterwards. The guest's clock counts its instructions, so its CPU times
do not depend on how fast or busy the host is. It has one processor: with more, that clock would
run on for each while the emulator serves another.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import io
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path
from typing import Iterator, Mapping, Sequence

from harness import (NOBODY, SOURCE, Result, Table, Word, build, compare, new_folder, scratch,
                     tool)

BUILD = SOURCE / "build/arm64"
SYSROOT = BUILD / "debian/sysroot"
KERNEL = BUILD / "debian/kernel"
LIBRARIES = SYSROOT / "usr/lib/aarch64-linux-gnu"
TIMEOUT_S = 300

# Programs at fixed addresses are translated once, not at each start. The rest only slows it down.
KERNEL_OPTIONS = ("quiet panic=-1 norandmaps nokaslr mitigations=off init_on_alloc=0 apparmor=0 "
                  "cryptomgr.notests")

ENVIRONMENT = {
    "PATH": "/opt/bin:/usr/bin:/busybox",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_plm": "isolated",  # the guest has no ssh
    "OMPI_MCA_btl": "self,vader",
    # On AArch64 the leak check walks a map of the whole address space, which is slow.
    "ASAN_OPTIONS": "detect_leaks=0",
}

# Unpacking is slow when emulated, and so is each component that Open MPI opens only to reject.
WANTED = re.compile(r"bin$|sbin$|lib$|etc/openmpi/|usr/share/(openmpi|pmix)/|usr/lib/ld-|"
                    r"usr/bin/aarch64-linux-gnu-objdump$|usr/lib/locale/|"
                    r"usr/bin/(bash|dash|sh|busybox|setpriv|setarch|orterun|mpirun.openmpi)$|"
                    r"usr/lib/aarch64-linux-gnu/(.*\.so[.\d]*$|pmix2/share/|gconv/gconv-)")
UNWANTED = re.compile(r"/gconv/(?!gconv-|UTF-16)|"
                      r"ucx|ofi|openib|verbs|uct|shmem\.|mpi_(java|mpif|use|cxx)|"
                      r"monitoring|mca_(io|fcoll|fbtl|fs|sharedfp|osc|topo|spml|sshmem|scoll)_")


@dataclasses.dataclass(frozen=True)
class Machine:
    cpu: str = "neoverse-n1"
    shift: int = 2  # an instruction takes 2 ** shift nanoseconds


# With pointer authentication, BTI, SVE and SME. It is several times slower to emulate.
NEWEST = Machine("max,pauth-impdef=on")


@functools.lru_cache(maxsize=None)
def initramfs() -> Path:
    root = new_folder()
    for path in SYSROOT.rglob("*"):
        name = str(path.relative_to(SYSROOT))
        is_folder = path.is_dir() and not path.is_symlink()
        if WANTED.match(name) and not UNWANTED.search(name) and not is_folder:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, root / name, follow_symlinks=False)
    for path in KERNEL.glob("*.ko"):
        shutil.copy(path, root)
    shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", root / "opt"], check=True,
                   stdout=subprocess.DEVNULL)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)

    archive = scratch() / "initramfs"
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    subprocess.run([tool("cpio"), "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O", archive],
                   input=names, text=True, cwd=root, check=True)
    shutil.rmtree(root)
    return archive


def mpi_build(source: str, *flags: Word) -> Path:
    return build(source, "-fopenmp", f"--sysroot={SYSROOT}", f"-I{LIBRARIES}/openmpi/include",
                 LIBRARIES / "libmpi.so.40", *flags)


def open_to_all(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode |= 0o777
    return member


class Guest:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.console = new_folder() / "console"
        self.copied: set[Path] = set()
        self.qemu = subprocess.Popen([
            tool("qemu-system-aarch64"), "-M", "virt", "-nic", "none", "-nodefaults", "-no-reboot",
            "-display", "none", "-m", "2G", "-cpu", machine.cpu,
            "-icount", f"shift={machine.shift}", "-kernel", KERNEL / "vmlinuz",
            "-initrd", initramfs(), "-append", KERNEL_OPTIONS,
            "-serial", f"file:{self.console}", "-device", "virtio-serial-device",
            "-chardev", "stdio,id=host,signal=off", "-device", "virtserialport,chardev=host"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.qemu.stdin and self.qemu.stdout
        self.requests, self.answers = self.qemu.stdin, self.qemu.stdout
        with self.watchdog():
            self.read_line()

    def stop(self) -> None:
        self.qemu.kill()
        self.qemu.wait()

    @contextlib.contextmanager
    def watchdog(self) -> Iterator[None]:
        timer = threading.Timer(TIMEOUT_S, self.qemu.kill)
        timer.start()
        try:
            yield
        except BaseException:
            self.stop()
            raise
        finally:
            timer.cancel()

    def read_line(self) -> bytes:
        line = self.answers.readline()
        assert line, f"the guest stopped or hung:\n{self.console.read_text(errors='replace')}"
        return line

    def exchange(self, script: str, paths: Sequence[Path]) -> tarfile.TarFile:
        """Copy the paths in, run the script, and get the archive that it leaves; see init.sh."""
        request = io.BytesIO()
        with tarfile.open(fileobj=request, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for path in paths:
                archive.add(path, filter=open_to_all)
            member = tarfile.TarInfo("job/script")
            member.size = len(script.encode())
            archive.addfile(member, io.BytesIO(script.encode()))
        with self.watchdog():
            self.requests.write(b"%d\n%s" % (request.tell(), request.getvalue()))
            self.requests.flush()
            return tarfile.open(fileobj=io.BytesIO(self.answers.read(int(self.read_line()))))

    def run(self, command: Sequence[Word], cwd: Path, env: Mapping[str, Word] | None = None,
            ordinary: bool = False, status: int | None = 0, paranoid: int = 2,
            files: Sequence[Path] = ()) -> Result:
        """As harness.run, at this perf_event_paranoid, and with these files copied in too."""
        # harness.build gives each workload a folder named by a hash.
        new = {*scratch().glob("[0-9a-f]" * 10), *files} - self.copied
        self.copied |= new
        settings: dict[str, Word] = {**ENVIRONMENT, "HOME": cwd, "PWD": cwd, **(env or {})}
        user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        words = [*(user if ordinary else []), "env", "-i",
                 *(f"{name}={value}" for name, value in settings.items()), *command]
        script = f"""
            echo {paranoid} >/proc/sys/kernel/perf_event_paranoid
            cd {shlex.quote(str(cwd))}
            (exec {shlex.join(map(str, words))} </dev/null >.out 2>.err)
            echo $? >.status
            tar -cf /job/answer .
            rm -rf "$PWD"
        """
        with self.exchange(script, [*new, cwd]) as answer:
            shutil.rmtree(cwd)
            answer.extractall(cwd)
        code, out, err = [(cwd / name).read_text(errors="replace")
                          for name in [".status", ".out", ".err"]]
        for name in [".status", ".out", ".err"]:
            os.remove(cwd / name)
        result = Result(int(code), out, err)
        assert status is None or result.status == status, f"{command}: {result}"
        return result

    def run_generated(self, command: Sequence[Word], cwd: Path, env: dict[str, str]) -> Result:
        """A runner for generated_programs.check()."""
        return self.run(command, cwd, {"CROSSPROF_OBJDUMP": "aarch64-linux-gnu-objdump", **env},
                        ordinary=True, status=None)

    def record(self, cwd: Path, command: Sequence[Word], *options: Word, name: str = "run",
               env: Mapping[str, Word] | None = None, ordinary: bool = False,
               status: int | None = 0, paranoid: int = 2) -> Result:
        return self.run(["crossprof", "record", "-o", name, *options, "--", *command], cwd, env,
                        ordinary, status, paranoid)

    def profile(self, cwd: Path, command: Sequence[Word], *options: Word,
                env: Mapping[str, Word] | None = None, ordinary: bool = False) -> Table:
        """Record and finish there; make the table here, which is quicker."""
        self.record(cwd, command, *options, env=env, ordinary=ordinary)
        return compare(cwd, "run")
