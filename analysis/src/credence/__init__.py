"""Runs Credence, and reads and plots its results."""

import importlib
from typing import TYPE_CHECKING, Any

from .commands import infer, open, open_inference, run
from .errors import CredenceError, InputError, JobError, NotRecorded, ProgramNotFound, Stopped
from .inference import Inference
from .result import Result

if TYPE_CHECKING:
    from . import plot, report
    from .fitting import Fit, fit, open_fit
    from .sobol import Sensitivity, sensitivity

__all__ = [
    "CredenceError",
    "Fit",
    "Inference",
    "InputError",
    "JobError",
    "NotRecorded",
    "ProgramNotFound",
    "Result",
    "Sensitivity",
    "Stopped",
    "fit",
    "infer",
    "open",
    "open_fit",
    "open_inference",
    "plot",
    "report",
    "run",
    "sensitivity",
]


def __getattr__(name: str) -> Any:
    # Matplotlib and SciPy take longer to import than a result takes to open.
    if name in ("plot", "report"):
        return importlib.import_module(f".{name}", __name__)
    if name in ("Fit", "fit", "open_fit"):
        return getattr(importlib.import_module(".fitting", __name__), name)
    if name in ("Sensitivity", "sensitivity"):
        return getattr(importlib.import_module(".sobol", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
