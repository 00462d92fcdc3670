"""The ways to a result: open a file, or have the program make one."""

import atexit
import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from .designs import with_design_files
from .errors import CredenceError, InputError, JobError
from .hdf5 import FilePath
from .inference import Inference
from .inputs import Inputs
from .mistakes import reworded
from .program import follow
from .result import Result
from .settings import inline, to_toml

Settings = Mapping[str, Any] | FilePath

#: The program's flags, as its messages spell them and as they are spelt here.
ARGUMENTS = {
    r"--(resume|overwrite|quiet)": r"\1=True",
    r"--(split|partition)[ =](auto|replicates|network|block|metis)": r'\1="\2"',
    r"--ranks[ =](\d+|N)": r"ranks=\1",
    r"--(split|partition|ranks|output)": r"`\1`",
    r"--(time|checkpoint)-(limit|every)": r"`\1_\2`",
    r"credence --help": "help(credence.run)",
    r"--from": "`start_from`",
    r"--set": "`set`",
    r"-o": "`output`",
}


def open(path: FilePath) -> Result:
    """Opens the result of `credence run`. Its data is read only when it is used."""
    return Result(path)


def open_inference(path: FilePath) -> Inference:
    """Opens the file of `credence infer -o`."""
    return Inference(path)


def run(
    settings: Settings,
    output: FilePath | None = None,
    *,
    ranks: int | None = None,
    set: Mapping[str, Any] | None = None,
    start_from: Result | FilePath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    time_limit: str | float | None = None,
    checkpoint_every: str | float | None = None,
    split: Literal["auto", "replicates", "network"] | None = None,
    partition: Literal["auto", "block", "metis"] | None = None,
    quiet: bool = False,
    launcher: Sequence[str] = (),
) -> Result:
    """Runs a study, given as a dict or a run file, and opens its result.

    The keywords are the flags of `credence run`. Without `output`, a run file writes to its
    stem + ".h5", and a dict to a temporary file that lasts until Python exits. In a dict,
    `network` may be a NetworkX graph or a matrix, and `agents` a DataFrame. `start_from` is
    `--from`: an earlier result, whose work is reused.
    """
    if ranks is not None and ranks < 1:
        raise InputError(f"ranks is {ranks}; it must be at least 1")
    if output is None and isinstance(settings, Mapping) and (resume or time_limit is not None):
        raise InputError("resume and time_limit need an output, for the work to be found again")
    flags = _flags(
        resume=resume,
        overwrite=overwrite,
        time_limit=time_limit,
        checkpoint_every=checkpoint_every,
        split=split,
        partition=partition,
        ranks=None if launcher else ranks,
    )
    if start_from is not None:
        flags.append(f"--from={start_from.path if isinstance(start_from, Result) else start_from}")
    prefix = [*launcher, "-n", str(ranks)] if launcher and ranks else []
    path, messages = _execute("run", settings, output, set, flags, prefix, quiet)
    # Open MPI 5 can exit with 0 after losing a host, and an older result may still be in place.
    if Path(f"{path.resolve()}.partial").exists():
        raise JobError(f"{path} is unfinished; continue with resume=True")
    result = Result(path)
    _report_failures(result, messages)
    return result


def _report_failures(result: Result, messages: str) -> None:
    if not result.has("failed") or not (failed := result.root["failed"][()]).any():
        return
    causes = re.findall(r"credence: (?:error: )?(.* at step \d+ of replicate \d+.*)", messages)
    cause = f": {causes[0]}" if causes else ""
    if failed.all():
        raise JobError(f"every replicate failed{cause}")
    message = f"{failed.sum():,} of {failed.size:,} replicates failed, and are in no figure{cause}"
    warnings.warn(message, stacklevel=3)


def infer(
    settings: Settings,
    output: FilePath | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Inference:
    """Runs `credence infer` on a dict or a file, and opens what it wrote. See `run`."""
    flags = _flags(overwrite=overwrite)
    return Inference(_execute("infer", settings, output, set, flags, [], quiet)[0])


def _flags(**options: str | float | None) -> list[str]:
    return [
        "--" + name.replace("_", "-") + ("" if value is True else f"={value}")
        for name, value in options.items()
        if value is not None and value is not False
    ]


def _execute(
    command: str,
    settings: Settings,
    output: FilePath | None,
    overrides: Mapping[str, Any] | None,
    flags: Sequence[str],
    launcher: Sequence[str],
    quiet: bool,
) -> tuple[Path, str]:
    """Returns the output, and the last of what the program said."""
    path = Path(output or _default_output(settings)).absolute()
    inputs = Inputs(path)
    try:
        changes = inputs.replace(overrides or {})
        assignments = [f"--set={key}={inline(value, key)}" for key, value in changes.items()]
        arguments = [command, f"--output={path}", *flags, *assignments, "--"]
        if not isinstance(settings, Mapping):
            return path, follow([*arguments, os.fspath(settings)], launcher, quiet=quiet)
        # The program looks for a run file's inputs beside it, so it goes in the working directory.
        with tempfile.NamedTemporaryFile(dir=".", prefix=".credence-", suffix=".toml") as file:
            file.write(to_toml(inputs.replace(with_design_files(settings, inputs))).encode())
            file.flush()
            return path, follow([*arguments, Path(file.name).name], launcher, quiet=quiet)
    except CredenceError as error:
        if isinstance(error, InputError):
            inputs.discard()
        message = _in_pythons_words(inputs.unname(str(error)))
        raise type(error)(reworded(message, settings)) from None


def _in_pythons_words(message: str) -> str:
    message = re.sub(r"\.credence-\w+\.toml(:\d+)*", "settings", message)
    for flag, argument in ARGUMENTS.items():
        message = re.sub(rf"(?<![^\s(`]){flag}(?![\w-])", argument, message)
    return message.replace("``", "`")


def _default_output(settings: Settings) -> Path:
    if not isinstance(settings, Mapping):
        return Path(Path(settings).stem + ".h5")
    return temporary_output("result.h5")


def temporary_output(name: str) -> Path:
    """A path that lasts until Python exits."""
    folder = tempfile.mkdtemp(prefix="credence-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, name)
