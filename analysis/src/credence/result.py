"""The result of `credence run`."""

import io
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from .agents import agents_dataset
from .conditions import Conditions
from .endings import Endings, not_recorded, quantities_of
from .errors import NotRecorded, check_choice
from .hdf5 import File, FilePath, read
from .program import output_of
from .sweep import Sweep, Where

if TYPE_CHECKING:
    import networkx as nx

    from .trajectory import Trajectory

SERIES = ("mean_belief", "error", "spread", "share_right")
# Before 3.1, pandas reads a number's last digits only on request.
EVERY_DIGIT: dict[str, Any] = (
    {"float_precision": "round_trip"} if [*map(int, pd.__version__.split(".")[:2])] < [3, 1] else {}
)


class Result(File):
    """A finished study. `where` picks conditions: by number, or by values of the sweep's axes.
    `group` narrows a table to the agents of one group."""

    format = "credence"

    def __init__(self, path: FilePath) -> None:
        super().__init__(path)
        if Path(f"{self.path.resolve()}.partial").exists():
            message = f"{path} is the older result; the run that is to replace it is unfinished"
            warnings.warn(message, stacklevel=3)
        columns = self._lines("columns") or self._lines("axes")  # format 1 has only the axes
        self.sweep = Sweep(self.settings, {name: read(self.root[name]) for name in columns})
        #: The series and outcomes, with the sweep's axes, `replicate` and `step` as dimensions.
        self.data = self._dataset("/", self.sweep)
        self.replicates, self.steps = self.data.sizes["replicate"], int(self.data.step[-1])
        #: What the run said about its inputs.
        self.notes = self._lines("notes")
        #: The names of the run file's own `[measures]`.
        self.measures = self._lines("measures")
        self._summaries: dict[str | None, pd.DataFrame] = {}

    def _lines(self, attribute: str) -> list[str]:
        return [line for line in self.attrs.get(attribute, "").split("\n") if line]

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {size}" for name, size in self.data.error.sizes.items())
        return f"<credence.Result {self.path.name} ({sizes})>"

    def has(self, variable: str) -> bool:
        """Whether the file has it by condition and replicate. An older axis may have its name."""
        return variable in self.root and variable not in self.sweep.axes

    def home(self, group: str | None) -> str:
        """Where in the file a group's variables are, or the population's."""
        if group is None:
            return ""
        if "groups" not in self.root:
            raise NotRecorded("this result has no groups; add a table [groups.NAME]")
        check_choice("group", group, tuple(self.root["groups"]))
        return f"groups/{group}/"

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self.root)

    @cached_property
    def groups(self) -> dict[str, xr.Dataset]:
        """The series and outcomes of each group. They are NaN and -1 where it has no members."""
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
        condition = self.sweep.one(where)
        name, settings = f"agents/{condition}", self.sweep.settings(condition)
        return agents_dataset(self._dataset(name), self.root[name], self._lazy, settings)

    def trajectory(self, where: Where = None, replicate: int = 0) -> "Trajectory":
        """One recorded replicate of one condition."""
        from .trajectory import Trajectory  # brings in NetworkX and SciPy, which are slow to load

        return Trajectory(self, self.sweep.one(where), replicate)

    def trajectories(
        self, where: Where = None, replicate: int | Sequence[int] | None = None
    ) -> pd.DataFrame:
        """A row for each recorded step and agent, with the agent's own values beside it."""
        from .tidy import trajectories

        return trajectories(self, where, replicate)

    def network(self, where: Where = None, replicate: int = 0, step: int = -1) -> "nx.Graph[Any]":
        """A recorded replicate's network at `step`, with the agents' values on its nodes."""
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

    def summary(self, group: str | None = None) -> pd.DataFrame:
        """What `credence summary` prints, with a row for each condition."""
        return self.sweep.table.join(self._figures(group))

    def _figures(self, group: str | None) -> pd.DataFrame:
        if group not in self._summaries:
            flags = [f"--group={group}"] if self.home(group) else []
            text = output_of("summary", "--csv", *flags, self.root.filename)
            table = pd.read_csv(io.StringIO(text), low_memory=False, **EVERY_DIGIT)
            self._summaries[group] = table.iloc[:, self.sweep.table.shape[1] :].drop(
                columns="partial"
            )
        return self._summaries[group]

    def estimates(self, quantity: str, group: str | None = None) -> NDArray[Any]:
        """A figure of the summary by condition, in three rows: its value, low end and high end."""
        check_choice("quantity", quantity, quantities_of(self))
        names = [quantity, f"{quantity}_low", f"{quantity}_high"]
        names = [f"{name}_measured" if name in self.sweep.table else name for name in names]
        return np.asarray(self._figures(group)[names].to_numpy(float).T)

    def finals(
        self, quantity: str, condition: int, most: int | None = None, *, group: str | None = None
    ) -> NDArray[Any]:
        """What a figure of the summary is made from: a value for each replicate of a condition, or
        for the first `most`. It is 1 or 0 for a share, and NaN where a replicate has none."""
        values: NDArray[Any] = Endings(self, [condition], group, most).values(quantity)[0]
        if np.isnan(values).all():
            raise not_recorded(self, quantity, group)
        return values

    def outcomes(self, where: Where = None, group: str | None = None) -> pd.DataFrame:
        """A row for each replicate: its outcome, its last figures, and its network's measures."""
        return Endings(self, self.sweep.select(where).ravel(), group).table()

    def differences(
        self, quantity: str, baseline: int | Mapping[str, Any], group: str | None = None
    ) -> pd.DataFrame:
        """Each condition minus its baseline, replicate by replicate, with a 95% interval.

        A baseline that names only some axes agrees with each condition on the others. Conditions
        share their random numbers, so this is sharper than comparing two rows of the summary.
        """
        from .differences import differences  # brings in SciPy

        return differences(self, quantity, baseline, group)
