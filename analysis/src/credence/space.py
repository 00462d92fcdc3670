"""A model with some keys left open, as `sensitivity` and `fit` explore it.

Both work with each key's quantile in its distribution, so that all points lie in a unit cube.
"""

import contextlib
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import commands
from .errors import InputError
from .hdf5 import FilePath
from .inputs import Inputs
from .result import Result
from .settings import dotted, to_toml

Quantiles = Callable[[NDArray[Any]], NDArray[Any]]
EDGE = 1e-9  # quantiles stay this far from 0 and 1, where a distribution may be infinite


class Space:
    """`ranges` maps keys to distributions. `options` are for `credence.run`."""

    def __init__(
        self, settings: commands.Settings, ranges: Mapping[str, Any], options: Mapping[str, Any]
    ) -> None:
        if not isinstance(ranges, Mapping) or not ranges:
            raise InputError('name at least one key to vary, as in {"world.bias": (0.4, 0.6)}')
        self._quantiles = {key: _quantiles(key, given) for key, given in dotted(ranges).items()}
        self.keys = list(self._quantiles)
        self._options = dict(options)
        self._overrides = dotted(self._options.pop("set", None) or {})
        for key in self._overrides.keys() & self._quantiles.keys():
            raise InputError(f"{key} is both varied and in `set`; keep one")
        #: The fixed settings, by dotted key.
        self.settings = dotted(_loaded(settings))
        self._run_file = None if isinstance(settings, Mapping) else Path(settings).resolve()
        self._drop_sweep()
        for key in self.keys:
            self.unset(key)

    def _drop_sweep(self) -> None:
        for swept in [key for key in self.settings if key.startswith("sweep.")]:
            axis = swept.removeprefix("sweep.")
            if not any(_is_within(axis, key) for key in (*self.keys, *self._overrides)):
                raise InputError(
                    f"the settings sweep {axis}, and one model is needed; remove that axis, or "
                    "give its key one value with `set`"
                )
            del self.settings[swept]

    def get(self, key: str, default: Any = None) -> Any:
        return self._overrides.get(key, self.settings.get(key, default))

    def unset(self, outer: str) -> None:
        """Removes a key or a whole section."""
        for table in (self.settings, self._overrides):
            for key in [key for key in table if _is_within(key, outer)]:
                del table[key]

    def put(self, key: str, value: Any) -> None:
        self.unset(key)
        self.settings |= dotted({key: value})

    def values(self, quantiles: NDArray[Any]) -> pd.DataFrame:
        """The keys' values, for a row of quantiles each."""
        columns = zip(self._quantiles.items(), quantiles.clip(EDGE, 1 - EDGE).T, strict=True)
        return pd.DataFrame({key: value_at(column) for (key, value_at), column in columns})

    def run(self, quantiles: NDArray[Any], output: FilePath | None, **options: Any) -> Result:
        """A study with a condition for each row of quantiles."""
        if output and Path(output).resolve() == self._run_file:
            raise InputError(f"the output would replace the run file {output}; name another")
        # One key may decide whether another is used, as social.rule does for social.confidence.
        design = {"file": self.values(quantiles), "allow_unused": True}
        settings = _nested(self.settings) | {"sweep": {"design": design}}
        try:
            return commands.run(settings, output, set=self._overrides, **self._options | options)
        except InputError as error:
            raise self._blaming_the_range(error) from None

    @contextlib.contextmanager
    def scratch_run(self, quantiles: NDArray[Any], **options: Any) -> Iterator[Result]:
        """The same, deleted after use."""
        options |= {"resume": False, "time_limit": None}
        with (
            scratch_folder() as folder,
            self.run(quantiles, Path(folder, "sweep.h5"), **options) as result,
        ):
            yield result

    def save_objects(self, inputs: Inputs) -> None:
        """Saves graphs and tables once, where each run would save them again."""
        self.settings = dotted(inputs.replace(_nested(self.settings)))
        self._overrides = dotted(inputs.replace(self._overrides))

    def as_toml(self) -> str:
        return to_toml(_nested(self.settings | self._overrides))

    def _blaming_the_range(self, error: InputError) -> InputError:
        place, _, problem = str(error).partition(": ")
        if place != "design":
            return error
        problem = problem.partition(" (in condition")[0]
        if "must be a whole number" in problem:
            return InputError(f"{problem}; vary it by scipy.stats.randint, within those limits")
        if "must be a number" in problem:
            return InputError(
                f"{problem}; vary it by a distribution that stays within those limits"
            )
        return InputError(problem)


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """In the working directory, which ranks on other hosts can see."""
    return tempfile.TemporaryDirectory(dir=".", prefix=".credence-")


def _is_within(key: str, outer: str) -> bool:
    return key == outer or key.startswith(outer + ".")


def _loaded(settings: commands.Settings) -> Mapping[str, Any]:
    """A run file's paths start from its folder, and a dict's from the working directory."""
    if isinstance(settings, Mapping):
        return settings
    path = Path(settings)
    try:
        keys = dotted(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    files = [key for key in keys if key.endswith((".file", "_file"))]
    return keys | {key: path.parent / str(keys[key]) for key in files}


def _nested(keys: Mapping[str, Any]) -> dict[str, Any]:
    tables: dict[str, Any] = {}
    for key, value in keys.items():
        *sections, name = key.split(".")
        table = tables
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    return tables


def _quantiles(key: str, given: Any) -> Quantiles:
    """The inverse of the distribution function."""
    if inverse := getattr(given, "ppf", None) or getattr(given, "icdf", None):
        return _of_distribution(key, inverse)
    if not isinstance(given, Sequence | np.ndarray) or isinstance(given, str) or len(given) < 2:
        raise InputError(
            f"{key} is given {given!r}; it needs a SciPy distribution, a pair (low, high), or a "
            "list of values"
        )
    is_number = [isinstance(end, Real) and not isinstance(end, bool) for end in given]
    if len(given) != 2 or not all(is_number) or isinstance(given, range):
        choices = pd.Series(list(given)).to_numpy()
        return lambda quantiles: choices[(quantiles * len(choices)).astype(int)]
    low, high = given
    if not -np.inf < low < high < np.inf:
        raise InputError(f"{key} is given {given!r}; (low, high) must be finite and in that order")
    return lambda quantiles: low + (high - low) * quantiles


def _of_distribution(key: str, inverse: Quantiles) -> Quantiles:
    try:
        ends = np.asarray(inverse(np.array([EDGE, 1 - EDGE])), float)
    except TypeError:
        ends = np.full(2, np.nan)
    if ends.shape != (2,) or not -np.inf < ends[0] < ends[1] < np.inf:
        raise InputError(
            f"the distribution of {key} has missing or illegal parameters, or only one value; "
            "scipy.stats.uniform(0.2, 0.5), for one, runs from 0.2 to 0.7"
        )
    return inverse
