"""Infers a model's keys from data.

`observed` reads the data, and `simulator` gives the model's values in their place. If those are the
same in every replicate, `likelihood` weighs points by their exact likelihood. If not,
`approximate` keeps the simulations that resemble the data. `checks` asks what the data identify,
and whether the model can produce them. `stored` writes and reads the outcome.
"""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..commands import Settings, temporary_output
from ..errors import InputError
from ..hdf5 import FilePath
from ..inputs import Inputs
from ..space import Space
from . import approximate, likelihood
from .checks import Checks
from .observed import Noise, Observed
from .simulator import Simulator
from .stored import Fit, write

__all__ = ["Fit", "fit", "open_fit"]


def fit(
    settings: Settings,
    priors: Mapping[str, Any],
    observed: Any,
    output: FilePath | None = None,
    *,
    noise: float | Mapping[str, float] | None = None,
    effort: int = 1,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Fit:
    """Infers the keys in `priors`, which maps them to SciPy distributions.

    `observed` is a table, or a CSV file, of `step`, `agent` and `mean`, or of `step` and series of
    the population. `noise` is the standard deviation of its errors, if that is known. `effort`
    multiplies the number of simulations. `options` are for `credence.run`, such as `ranks`.
    """
    path = Path(output or temporary_output("fit.h5")).resolve()
    _check_output(path, overwrite)
    if not isinstance(effort, int) or effort < 1:
        raise InputError(f"effort is {effort!r}; it must be a whole number of at least 1")
    space, data = Space(settings, priors, options), Observed(observed)
    for key, values in space.values(np.full((1, len(space.keys)), 0.5)).items():
        if values.dtype.kind not in "if":
            raise InputError(f"the prior of {key} must be over numbers")
    rng = np.random.default_rng(space.get("seed", 1))
    errors, inputs = Noise(data, noise, rng), Inputs(path)
    try:
        space.save_objects(inputs)
        with Simulator(space, data, quiet) as simulator:
            method = likelihood if simulator.is_deterministic(rng) else approximate
            posterior = method.posterior(simulator, errors, effort, rng)
    except InputError as error:
        inputs.discard()
        raise InputError(inputs.unname(str(error))) from None
    checks = Checks(space.keys, posterior, data, errors)
    write(path, simulator, errors, posterior, checks, rng)
    for note in checks.notes:
        warnings.warn(note, stacklevel=2)
    return Fit(path)


def _check_output(path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} for the output")
    if not path.exists():
        return
    try:
        Fit(path).close()
    except InputError:
        raise InputError(f"{path} exists and is not a fit; name another output") from None
    if not overwrite:
        raise InputError(f"{path} exists; replace it with overwrite=True, or name another output")


def open_fit(path: FilePath) -> Fit:
    """Opens the file that `fit` wrote."""
    return Fit(path)
