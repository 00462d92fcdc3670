"""Finds the `credence` program, calls it, and turns its exit status into exceptions."""

import codecs
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import InputError, JobError, ProgramNotFound, Stopped

ERROR_MARK = "credence: error: "
BUNDLED = Path(__file__).parent / "bin" / "credence"  # in the wheel


def find_program() -> str:
    """The one that CREDENCE names, or else the wheel's own, or else the one on PATH."""
    named = os.environ.get("CREDENCE")
    if found := shutil.which(named or (str(BUNDLED) if BUNDLED.exists() else "credence")):
        return found
    if named:
        raise ProgramNotFound(f"CREDENCE is set to {named}, which is not a program that can be run")
    raise ProgramNotFound(
        "the program `credence` is not on PATH, and this package was installed without it. Install "
        "the wheel, add the program's folder to PATH, or set the variable CREDENCE to its path"
    )


def output_of(*arguments: str) -> str:
    """What a short command prints."""
    done = subprocess.run(
        [find_program(), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    _check(done.returncode, done.stderr)
    return done.stdout


def follow(arguments: Sequence[str], launcher: Sequence[str] = (), *, quiet: bool) -> str:
    """Runs a job while passing on its notes and progress, and returns the last of them.
    An interrupt makes it checkpoint."""
    if launcher and not shutil.which(launcher[0]):
        raise ProgramNotFound(f"the launcher `{launcher[0]}` is not on PATH; leave out `launcher`")
    # In a session of its own, since mpirun would answer Ctrl-C by killing the ranks.
    with subprocess.Popen(
        [*launcher, *_unbuffered(launcher), find_program(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={"CREDENCE_PROGRESS": "bar", **os.environ},
        start_new_session=True,
    ) as job:
        assert job.stderr is not None
        try:
            messages = _relay(job.stderr.fileno(), quiet)
        except KeyboardInterrupt:
            job.send_signal(signal.SIGUSR1)
            _relay(job.stderr.fileno(), quiet)
            job.wait()
            raise
        finally:
            if sys.exception():
                job.terminate()
    _check(job.returncode, messages)
    return messages


def _unbuffered(launcher: Sequence[str]) -> list[str]:
    """Open MPI 5 holds output back until a line ends, which a progress bar never does."""
    if not launcher or os.path.basename(launcher[0]) != "mpirun" or "--output" in launcher:
        return []
    version = subprocess.run([launcher[0], "--version"], capture_output=True).stdout
    major = re.search(rb"\(Open MPI\) (\d+)", version)
    return ["--output", ":raw"] if major and int(major[1]) >= 5 else []


def _relay(pipe: int, quiet: bool) -> str:
    """Copies a pipe to `sys.stderr`, which a notebook shows, up to any error. Returns its end."""
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    latest = ""
    while chunk := os.read(pipe, 1 << 16):
        text = decoder.decode(chunk)
        if not quiet and ERROR_MARK not in latest:
            print(text.partition(ERROR_MARK)[0], end="", file=sys.stderr, flush=True)
        latest = latest[-(1 << 16) :] + text
    return latest


def _check(status: int, messages: str) -> None:
    if status in (0, 3):  # with 3 the result is whole, though some replicates failed
        return
    if status == 75:
        raise Stopped("stopped at a checkpoint; run again with resume=True and the same output")
    # mpirun adds its own account of the exit, under a line of dashes.
    if error := messages.partition(ERROR_MARK)[2].partition("\n" + "-" * 20)[0].strip():
        raise InputError(error) if status == 2 else JobError(error)
    last_words = messages.rpartition("\r")[2].strip()
    raise JobError(f"credence ended with status {status}\n{last_words}".strip())
