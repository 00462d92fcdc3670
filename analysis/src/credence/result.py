"""The result of `credence run`."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .errors import InputError, NotRecorded
from .hdf5 import File, FilePath, attributes, read
from .program import output_of
from .sweep import Sweep, Where

if TYPE_CHECKING:
    import networkx as nx

    from .trajectory import Trajectory

SERIES = ("mean_belief", "error", "spread", "share_right")
OUTCOMES = ("undecided", "correct", "wrong", "polarized")  # in the order of their codes


class Result(File):
    """A finished study. `where` picks conditions: by number, or by values of the sweep's axes."""

    format = "credence"

    def __init__(self, path: FilePath) -> None:
        super().__init__(path)
        axes = self.attrs["axes"].split("\n") if self.attrs["axes"] else []
        self.sweep = Sweep(self.settings, {axis: read(self.root[axis]) for axis in axes})
        #: The series and outcomes, with the sweep's axes, `replicate` and `step` as dimensions.
        self.data = self._dataset("/", self.sweep)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {size}" for name, size in self.data.error.sizes.items())
        return f"<credence.Result {self.path.name} ({sizes})>"

    @cached_property
    def groups(self) -> dict[str, xr.Dataset]:
        """The series of each group. They are NaN in conditions that lack the group."""
        return {name: self._beside_data(f"groups/{name}") for name in self.root.get("groups", ())}

    @cached_property
    def metrics(self) -> xr.Dataset:
        """The measures of each replicate's network."""
        if "metrics" not in self.root:
            raise NotRecorded("this result has no network measures; set output.metrics = true")
        return self._beside_data("metrics")

    def _beside_data(self, name: str) -> xr.Dataset:
        data = self._dataset(name, self.sweep)
        return data.assign_coords({dimension: self.data[dimension] for dimension in data.dims})

    def agents(self, where: Where = None) -> xr.Dataset:
        """One condition's values by trajectory, step and agent, and its edges."""
        if "agents" not in self.root:
            raise NotRecorded("this result has no values by agent; set output.trajectories = 1")
        name = f"agents/{self.sweep.one(where)}"
        return self._dataset(name).assign_attrs(attributes(self.root[name]))

    def trajectory(self, where: Where = None, replicate: int = 0) -> "Trajectory":
        """One recorded replicate of one condition."""
        from .trajectory import Trajectory  # brings in NetworkX and SciPy, which are slow to load

        return Trajectory(self, self.sweep.one(where), replicate)

    def network(self, where: Where = None, replicate: int = 0, step: int = -1) -> "nx.Graph[Any]":
        """A recorded replicate's network, with the agents' values at `step` on its nodes."""
        return self.trajectory(where, replicate).network(step)

    def belief(
        self,
        agent: int | str,
        where: Where = None,
        replicate: int = 0,
        step: int = -1,
        arm: int | None = None,
    ) -> Any:
        """An agent's belief as a frozen SciPy distribution; in a bandit, about the best arm."""
        return self.trajectory(where, replicate).belief(agent, step, arm)

    def summary(self) -> pd.DataFrame:
        """What `credence summary` prints, with a row for each condition."""
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = json.loads(output_of("summary", "--json", self.root.filename))
        figures = pd.DataFrame(rows).drop(columns=[*self.sweep.axes, "partial"]).astype(float)
        return self.sweep.table.join(figures.astype({"replicates": int}))

    def finals(self, quantity: str, condition: int, most: int | None = None) -> NDArray[Any]:
        """One value for each replicate of a condition, or for the first `most`: whether it had
        an outcome, its `last_step`, or the last value of a series."""
        check_choice("quantity", quantity, (*OUTCOMES, "last_step", *SERIES))
        key = (condition, slice(most))
        if quantity in OUTCOMES:
            return np.asarray(self.root["outcome"][key] == OUTCOMES.index(quantity))
        return np.asarray(self.root[quantity][(*key, -1) if quantity in SERIES else key])

    def outcomes(self, where: Where = None) -> pd.DataFrame:
        """A row for each replicate: its outcome, the series' last values, and any measures."""
        conditions = self.sweep.select(where).ravel()
        data = self.data[["outcome", "last_step", *SERIES]].isel(step=-1, drop=True)
        if "metrics" in self.root:
            data = data.assign(self.metrics.drop_vars("estimated").data_vars)
        data = data.isel(self._indexers(where))
        table = self.sweep.table.iloc[conditions.repeat(data.sizes["replicate"])].reset_index()
        table["replicate"] = np.tile(data.replicate, conditions.size)
        for name, values in data.items():
            table[name] = values.to_numpy().ravel()
        table["outcome"] = pd.Categorical.from_codes(
            table["outcome"].to_numpy(), pd.Index(OUTCOMES)
        )
        return table

    def _indexers(self, where: Where) -> dict[str, list[int]]:
        if where is None or isinstance(where, Mapping):
            return {axis: self.sweep.places(axis, value) for axis, value in (where or {}).items()}
        return self._indexers(self.sweep.point(where))

    def differences(self, quantity: str, baseline: int | Mapping[str, Any]) -> pd.DataFrame:
        """Each condition minus its baseline, replicate by replicate, with a 95% interval.

        A baseline that names only some axes agrees with each condition on the others. Conditions
        share their random numbers, so this is sharper than comparing two rows of the summary.
        """
        from .statistics import paired_estimate

        chosen, numbers = self.sweep.select(baseline), self.sweep.numbers
        if isinstance(baseline, Mapping) and set(baseline) & set(self.sweep.varying(chosen)):
            raise InputError("a baseline has one value for each axis that it names")
        pairs = [(c, base) for c, base in np.broadcast(numbers, chosen) if c != base]
        rows = [
            (base, *paired_estimate(self.finals(quantity, c), self.finals(quantity, base)))
            for c, base in pairs
        ]
        table = self.sweep.table.iloc[[c for c, _ in pairs]]
        figures = pd.DataFrame(rows, table.index, ["baseline", "difference", "low", "high"])
        return pd.concat([table, figures], axis="columns")


def check_choice(argument: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{argument} is {value!r}; it must be one of {', '.join(choices)}")
