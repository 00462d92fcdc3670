"""Jobs that run in the background, so that tests can signal, kill and resume them."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

OUT = "out.h5"
RUN = ("run", "study.toml", "-o", OUT)
OFTEN = ("--checkpoint-every", "0.001s")
RESUMABLE = 75

COIN = {"world": {"bias": 0.55}}
QUICK = COIN | {"steps": 5, "network": {"kind": "cycle", "agents": 5}}
# Half a second of work, and one that no test waits for.
ENSEMBLE = COIN | {
    "steps": 20_000,
    "replicates": 160,
    "network": {"kind": "cycle", "agents": 30},
    "belief": {"alpha": {"uniform": [0.5, 4]}},
    "output": {"every": 2000, "trajectories": 2},
}
ENDLESS = COIN | {"steps": 10**9, "replicates": 4, "network": {"kind": "cycle", "agents": 30}}


def works(*command):
    """Whether this machine has a command, and lets us use it so."""
    found = shutil.which(command[0])
    return bool(found) and subprocess.run(command, capture_output=True).returncode == 0


HAS_STRACE = works("strace", "true")
needs_strace = pytest.mark.skipif(not HAS_STRACE, reason="needs strace")


def injecting(fault, call, path=None, nth=1):
    """A command prefix: the nth such system call, on `path` if given, meets the fault."""
    only = ["-P", str(path), "-P", path.name] if path else []
    rule = f"inject={call}:{fault}:when={nth}"
    return ["strace", "-f", "--quiet=all", "-o", os.devnull, *only, "-e", call, "-e", rule]


def script(path, text):
    path.write_text("#!/bin/sh\n" + text)
    path.chmod(0o755)
    return path


def work_files(program):
    return sorted(path.name for path in program.folder.glob(OUT + "*"))


def contents(program):
    return {name: (program.folder / name).read_bytes() for name in work_files(program)}


def the_error(stderr):
    """The one error that a job printed."""
    (line,) = (line for line in stderr.splitlines() if "credence: error:" in line)
    return line


def descendants(pid):
    children = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            children += map(int, task.read_text().split())
    return children + [further for child in children for further in descendants(child)]


def ranks_of(pid):
    """The processes of a job, without its launcher and the proxies of that."""
    return [process for process in descendants(pid) if not descendants(process)]


def holds_anything(pid):
    """Whether some thread of a process has yet to let go of its files and locks."""
    with contextlib.suppress(OSError):
        if len(os.listdir(f"/proc/{pid}/task")) > 1:
            return True
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    return False


def kill(pids):
    """Sends SIGKILL, and waits until the processes are gone. conda's Python has no pidfd_open."""
    pids = list(pids)
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    deadline = time.monotonic() + 60
    while any(map(holds_anything, pids)) and time.monotonic() < deadline:
        time.sleep(0.001)


class Job:
    """`credence run study.toml -o out.h5`. None of its processes outlives the `with` block."""

    def __init__(self, program, *flags, ranks=None, command=None, scratch=None, **options):
        self.folder = program.folder
        # A killed mpirun cannot clear up after itself.
        litter = dict.fromkeys(
            ["OMPI_MCA_orte_tmpdir_base", "OMPI_MCA_btl_vader_backing_directory"],
            str(scratch or self.folder),
        )
        self.process = subprocess.Popen(
            command or program.command(*RUN, *flags, ranks=ranks),
            cwd=self.folder,
            env=os.environ | litter | options.pop("env", {}),
            stdin=subprocess.DEVNULL,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()
        self.process.communicate()

    def is_running(self):
        return self.process.poll() is None

    def kill(self):
        if self.is_running():
            kill([self.process.pid, *descendants(self.process.pid)])

    def version(self, suffix):
        """What tells a work file from its successor; None if there is none. `suffix` may hold *."""
        with contextlib.suppress(FileNotFoundError, StopIteration):
            return next(self.folder.glob(OUT + suffix)).stat().st_mtime_ns

    def await_file(self, suffix, versions=1):
        """Waits until the job has written a work file so many times, or has ended."""
        deadline = time.monotonic() + 120
        for _ in range(versions):
            last = self.version(suffix)
            while self.version(suffix) in (last, None) and self.is_running():
                assert time.monotonic() < deadline
                time.sleep(0.0003)

    def end(self, status):
        """Waits for the job to end with that status, and returns its standard error."""
        stderr = self.process.communicate(timeout=120)[1]
        assert self.process.returncode == status, stderr
        return stderr


def interrupt(program, *flags, ranks=None, checkpoints=3):
    """Leaves unfinished work, with replicates under way."""
    with Job(program, *OFTEN, *flags, ranks=ranks) as job:
        job.await_file(".checkpoint", checkpoints)
        job.process.send_signal(signal.SIGUSR1)
        job.end(RESUMABLE)
