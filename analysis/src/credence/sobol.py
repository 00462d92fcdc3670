"""Sobol indices of a study's expected outcome.

Conditions share their random numbers, so the mean over replicates is a smooth function of the keys
that still has those replicates' luck in it. The usual estimators would credit that luck to the
keys, and a bootstrap over the points would not see it. Here every product in Saltelli's (2010) and
Jansen's (1999) estimators pairs two different replicates, whose luck is independent, and the
intervals come from leaving out points and replicates in turn.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit
from scipy.stats import qmc

from .commands import Settings
from .endings import TIMES, Endings, not_recorded
from .errors import InputError, NotRecorded
from .hdf5 import FilePath
from .result import Result
from .space import Space
from .statistics import Estimate

#: A figure of the summary, or a function that gives a value by condition and replicate.
Quantity = str | Callable[[Result], Any]

USUAL_REPLICATES, FEWEST_REPLICATES = 32, 8
FEWEST_POINTS, MOST_CONDITIONS = 64, 1_000_000
BLOCKS = 16  # of points, and of replicates, for the jackknife


def sensitivity(
    settings: Settings,
    ranges: Mapping[str, Any],
    quantity: Quantity = "error",
    output: FilePath | None = None,
    *,
    points: int = 1024,
    group: str | None = None,
    **options: Any,
) -> "Sensitivity":
    """How much of the variance of a quantity each key explains, as all keys vary at once.

    `ranges` gives each key a pair (low, high), a SciPy distribution or a list of values. The study
    has `points` × (keys + 2) conditions, with `points` rounded up to a power of two. `output` and
    the `options` are those of `credence.run`.
    """
    space = Space(settings, ranges, options)
    keys, count = len(space.keys), 2 ** int(np.ceil(np.log2(max(points, FEWEST_POINTS))))
    if count * (keys + 2) > MOST_CONDITIONS:
        raise InputError(
            f"{count:,} points of {keys} keys make {count * (keys + 2):,} conditions, and the "
            f"limit is {MOST_CONDITIONS:,}; lower `points`"
        )
    space.put("replicates", max(space.get("replicates", USUAL_REPLICATES), FEWEST_REPLICATES))
    space.put("output.trajectories", 0)
    if isinstance(quantity, str):
        space.put("output.every", 0)
    a, b = np.hsplit(qmc.Sobol(2 * keys, seed=space.get("seed", 1)).random(count), 2)
    mixed = [np.where(np.arange(keys) == key, b, a) for key in range(keys)]
    if isinstance(quantity, str):  # a misspelt name should not cost the whole study
        with space.scratch_run(a[:32], quiet=True) as trial:
            _values(trial, quantity, group)
    return Sensitivity(space.run(np.vstack([a, b, *mixed]), output), space.keys, quantity, group)


class Sensitivity:
    """The Sobol indices of a quantity's mean over replicates, with 95% intervals."""

    def __init__(
        self, result: Result, keys: list[str], quantity: Quantity, group: str | None = None
    ) -> None:
        #: The study, whose design has the keys' values.
        self.result = result
        self.keys, self.group = keys, group
        self.quantity = quantity if isinstance(quantity, str) else "outcome"
        values = _values(result, quantity, group)
        if np.ptp(values) <= 1e-12 * np.abs(values).max():
            raise InputError(f"{self.quantity} is {values.flat[0]:g} throughout, so nothing varies")
        self._indices = indices(values.reshape(len(keys) + 2, -1, values.shape[1]))
        #: The share of the variance of single replicates that is their own noise.
        self.noise = self._indices.noise
        self.notes = [] if self._indices.keys_matter else [_swamped(self.quantity)]
        for note in self.notes:
            warnings.warn(note, stacklevel=3)

    def of(self, quantity: Quantity, group: str | None = None) -> "Sensitivity":
        """The indices of another quantity, from the same study."""
        return Sensitivity(self.result, self.keys, quantity, group)

    def summary(self) -> pd.DataFrame:
        """A row for each key. `first` is the share of the variance that the key explains alone,
        and `total` adds what it explains together with others."""
        columns = {
            name + end: figures
            for name in ("first", "total")
            for end, figures in zip(
                ("", "_low", "_high"), getattr(self._indices, name), strict=True
            )
        }
        return pd.DataFrame(columns, pd.Index(self.keys, name="key"))

    def noise_in_words(self) -> str:
        value, low, high = self.noise
        if high < 1e-12:
            return "The replicates of a condition do not differ, so none of the variance is noise."
        return (
            f"The replicates' own noise is {value:.1%} ({low:.1%} to {high:.1%}) of the variance "
            "of a single replicate. The indices divide up the rest."
        )

    def __repr__(self) -> str:
        table = self.summary().to_string(float_format="{:.3f}".format)
        return "\n".join(
            [f"Sobol indices of {self.quantity}", table, self.noise_in_words(), *self.notes]
        )


def _swamped(quantity: str) -> str:
    return (
        f"No effect of the keys on {quantity} stands out from the replicates' noise, so there are "
        "no indices. Widen the ranges, or raise replicates."
    )


def _values(result: Result, quantity: Quantity, group: str | None) -> NDArray[Any]:
    """By condition and replicate."""
    shape = (result.sweep.numbers.size, result.replicates)
    if callable(quantity):
        values = np.asarray(quantity(result), float)
        if values.shape != shape:
            raise InputError(
                f"the quantity has the shape {values.shape}; it needs a value for each condition "
                f"and replicate, {shape}"
            )
    else:
        endings = Endings(result, np.arange(shape[0]), group)
        values = endings.values(quantity)
        if np.isnan(values).all():
            raise not_recorded(result, quantity, group)
        if quantity == "median_steps":
            raise InputError("median_steps is no mean over replicates; use steps_to_stop")
        if quantity in (*TIMES, "last_step"):
            values = np.where(endings.cut_off(quantity), np.nan, values)
    if missing := int(np.sum(~np.isfinite(values))):
        raise NotRecorded(
            f"{missing:,} of {values.size:,} replicates have no value of the quantity, as when "
            "they fail or reach the step limit. Indices need all: narrow the ranges, raise steps, "
            "or use a share such as stopped"
        )
    return values


class Indices(NamedTuple):
    first: Estimate
    total: Estimate
    noise: Estimate
    keys_matter: bool


def indices(values: NDArray[Any]) -> Indices:
    """`values` are by matrix, point and replicate. The matrices are A, B, and for each key A with
    that key from B."""
    replicates = np.array_split(np.arange(values.shape[2]), min(BLOCKS, values.shape[2]))
    sizes = np.array([len(block) for block in replicates])
    centred = values - values[:2].mean()
    sums = np.add.reduceat(centred, [block[0] for block in replicates], axis=2)
    squares = np.add.reduceat(centred[:2] ** 2, [block[0] for block in replicates], axis=2)
    moments = _Moments(sums, squares, sizes)

    all_points, all_replicates = np.ones(BLOCKS, bool), np.ones(len(sizes), bool)
    value = moments.figures(all_points, all_replicates)
    by_points = [moments.figures(kept, all_replicates) for kept in ~np.eye(BLOCKS, dtype=bool)]
    by_replicates = [moments.figures(all_points, kept) for kept in ~np.eye(len(sizes), dtype=bool)]
    half = np.hypot(_jackknife(by_points), _jackknife(by_replicates))

    keys_matter = bool(value[0] > half[0])
    shares = np.clip([value, value - half, value + half], 0, 1)
    first, total = np.hsplit(shares[:, 2:] if keys_matter else shares[:, 2:] * np.nan, 2)
    return Indices(
        Estimate(*first), Estimate(*total), Estimate(*shares[:, 1].tolist()), keys_matter
    )


def _jackknife(left_out: list[NDArray[Any]]) -> NDArray[Any]:
    """Half the width of the 95% interval."""
    freedom = len(left_out) - 1
    return np.asarray(stdtrit(freedom, 0.975) * np.sqrt(freedom * np.var(left_out, axis=0)))


class _Moments:
    """Means over each block of points, by block of replicates, or by pair of those."""

    def __init__(self, sums: NDArray[Any], squares: NDArray[Any], sizes: NDArray[Any]) -> None:
        blocked = sums.reshape(len(sums), BLOCKS, -1, len(sizes))
        a, b, changes = blocked[0], blocked[1], blocked[2:] - blocked[0]
        self.sizes = sizes
        self.level = (a + b).mean(axis=1) / 2
        self.square = squares.reshape(2, BLOCKS, -1, len(sizes)).mean(axis=(0, 2))
        self.change = changes.mean(axis=2)
        self.level_by_level = (self._products(a, a) + self._products(b, b)) / 2
        self.level_by_change = self._products(b, changes)
        self.change_by_change = self._products(changes, changes)

    @staticmethod
    def _products(x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(x.swapaxes(-1, -2) @ y / x.shape[-2])

    def figures(self, points: NDArray[Any], replicates: NDArray[Any]) -> NDArray[Any]:
        """From these blocks: the variance of the expected outcome, the share of noise, the first
        indices and the total ones."""
        pairs = np.outer(replicates, replicates) & ~np.eye(len(replicates), dtype=bool)
        pairs = pairs / (self.sizes @ pairs @ self.sizes)

        def across_replicates(products: NDArray[Any]) -> Any:
            return (products[..., points, :, :].mean(axis=-3) * pairs).sum(axis=(-1, -2))

        level, change = self.level[points].mean(axis=0), self.change[:, points].mean(axis=1)
        square = self.square[points].mean(axis=0) @ replicates / (self.sizes @ replicates)
        square_of_expected = across_replicates(self.level_by_level)
        variance = square_of_expected - level @ pairs @ level
        noise = square - square_of_expected
        first = across_replicates(self.level_by_change) - change @ pairs @ level
        total = across_replicates(self.change_by_change) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            share_of_noise = noise / (noise + max(variance, 0))
            return np.array([variance, share_of_noise, *(first / variance), *(total / variance)])
