"""What the package raises."""


class CredenceError(Exception):
    """The base of all the others."""


class InputError(CredenceError, ValueError):
    """The settings, a file or an argument are wrong: the program's exit status 2."""


class NotRecorded(InputError):
    """The result lacks what was asked for. The message names the setting that records it."""


class Stopped(CredenceError):
    """The run stopped at a checkpoint, and `resume=True` continues it: exit status 75."""


class JobError(CredenceError):
    """The program failed for any other reason: exit status 1, or a signal."""


class ProgramNotFound(CredenceError):
    """The `credence` program, or the MPI launcher, is not where it was looked for."""


def check_choice(argument: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{argument} is {value!r}; it must be one of {', '.join(choices)}")
