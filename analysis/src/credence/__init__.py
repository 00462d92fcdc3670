"""Runs Credence, and reads and plots its results."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from .commands import infer, open, open_inference, run
from .errors import CredenceError, InputError, JobError, NotRecorded, ProgramNotFound, Stopped
from .inference import Inference
from .result import Result

if TYPE_CHECKING:
    from . import plot, report

__all__ = [
    "CredenceError",
    "Inference",
    "InputError",
    "JobError",
    "NotRecorded",
    "ProgramNotFound",
    "Result",
    "Stopped",
    "infer",
    "open",
    "open_inference",
    "plot",
    "report",
    "run",
]


def __getattr__(name: str) -> ModuleType:
    # Matplotlib and SciPy take longer to import than a result takes to open.
    if name in ("plot", "report"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
