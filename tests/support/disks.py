"""A data folder whose disk can fill up. None of it needs root."""

import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


class SmallDisk:
    """A tmpfs that only the processes started behind `prefix` see at `folder`."""

    def __init__(self, folder):
        script = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && exec cat'
        command = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", script, folder]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._holder = subprocess.Popen(command, text=True, **pipes)
        self.is_mounted = self._holder.stdout.readline() == "mounted\n"
        entering = ["--user", "--mount", "--preserve-credentials"]
        self.prefix = ["nsenter", f"--target={self._holder.pid}", *entering]
        self.folder = folder
        self.from_outside = Path(f"/proc/{self._holder.pid}/root{folder}")

    @contextmanager
    def full(self, server):
        filler = self.from_outside / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(4096))
        try:
            yield {}
        finally:
            filler.unlink()

    def make_read_only(self):
        subprocess.run([*self.prefix, "mount", "-o", "remount,ro,bind", self.folder], check=True)

    def close(self):
        self._holder.communicate()


class LimitedFiles:
    """Where nothing can be mounted: a limit on file size, under which no file can be written."""

    prefix = ()

    def __init__(self, folder):
        self.folder = self.from_outside = folder

    @contextmanager
    def full(self, server):
        """Gives the options with which a new process finds the disk full too."""
        process = psutil.Process(server.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        none = (0, usual[1])
        process.rlimit(psutil.RLIMIT_FSIZE, none)
        try:
            yield {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, none)}
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, usual)

    def close(self):
        pass


def small_disk(folder):
    if shutil.which("unshare") and shutil.which("nsenter"):
        disk = SmallDisk(folder)
        if disk.is_mounted:
            return disk
        disk.close()
    return LimitedFiles(folder)
