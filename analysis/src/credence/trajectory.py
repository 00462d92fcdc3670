"""One recorded replicate: its agents' values, its network, and their beliefs."""

import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy import stats

from .errors import InputError, NotRecorded
from .hdf5 import attributes
from .links import Links, own_edges

if TYPE_CHECKING:
    from .result import Result


def check_recorded(agents: xr.Dataset, replicate: int) -> None:
    if not 0 <= replicate < agents.sizes["trajectory"]:
        raise NotRecorded(
            f"replicate {replicate} has no values by agent, which are kept for the first "
            f"{agents.sizes['trajectory']}; raise output.trajectories"
        )


def truths_by_step(result: "Result", condition: int, replicate: int) -> NDArray[Any]:
    """At each recorded step. In a bandit it is the payoff of the arm that is best then."""
    if result.has("truth_by_step"):
        return np.asarray(result.root["truth_by_step"][condition, replicate])
    return np.full(result.data.sizes["step"], result.root["truth"][condition])


def by_agent(data: xr.Dataset) -> dict[str, xr.Variable]:
    """The variables that describe agents, with groups by name and views as flags."""
    variables = {str(name): part.variable for name, part in data.items() if "agent" in part.dims}
    for name, variable in variables.items():
        if "names" in variable.attrs:
            names = np.array(variable.attrs["names"].split("\n"), object)
            variables[name] = xr.Variable(variable.dims, names[variable.to_numpy()])
        elif variable.dtype == np.int8:
            variables[name] = variable.astype(bool)
    return variables


class Groups(NamedTuple):
    places: NDArray[Any]  # in `names`, by recorded agent
    names: list[str]  # the first is for those in no group

    def in_order(self, places: NDArray[Any]) -> list[int]:
        """Those that occur: the first, and then the others by name."""
        return sorted(np.unique(places).tolist(), key=lambda g: (g > 0, self.names[g]))


class Trajectory:
    """`data` has the agents' values by step and agent, and `settings` those of the condition."""

    def __init__(self, result: "Result", condition: int, replicate: int) -> None:
        agents = result.agents(condition)
        check_recorded(agents, replicate)
        self.data = own_edges(agents.isel(trajectory=replicate, drop=True), replicate)
        self.settings = result.sweep.settings(condition)
        self.events = result.conditions.events_of(condition)
        self.world: str = self.settings.get("world.kind", "coin")
        self.arms: int = agents.sizes.get("arm", 0)
        self.parameter = {"poisson": "rate", "normal": "mean"}.get(self.world, "bias")
        if "world.sd" in self.settings:  # a bandit's arms may be normal too
            self.parameter = "mean"
        self._truths = truths_by_step(result, condition, replicate)
        self._states = np.full(len(self._truths), np.nan)
        if result.has("world_state"):
            self._states = result.root["world_state"][condition, replicate]
        self.last_step = int(result.root["last_step"][condition, replicate])
        #: How many recorded steps there are before the state of a stopped replicate only repeats.
        self.rows = int(np.searchsorted(agents.step, self.last_step)) + 1
        if result.has("failed") and result.root["failed"][condition, replicate]:
            self.rows = max(1, self.rows - 1)
        self._stored, self._replicate = result.root[f"agents/{condition}"], replicate

    @cached_property
    def groups(self) -> Groups:
        """What tells agents apart in a plot: their groups, and their views unless those overlap."""
        stored, replicate = self._stored, self._replicate
        names = attributes(stored["group"])["names"].split("\n")
        places = stored["group"][replicate].astype(int)
        views = {name: flags[replicate] != 0 for name, flags in stored.get("views", {}).items()}
        if views and np.max(sum(views.values())) <= 1:
            for place, members in enumerate(views.values(), start=len(names)):
                places[members & (places == 0)] = place
            names = ["others", *names[1:], *views]
        return Groups(places, names if len(names) > 1 else ["agents"])

    @cached_property
    def links(self) -> Links:
        return Links(self.data, self.settings, self.last_step)

    def payoffs(self) -> list[float]:
        """Those of a bandit's arms at the start, if the settings have them."""
        return list(self.settings.get("world.arms") or self.settings.get("world.states", [[]])[0])

    def arm(self, arm: int | None = None) -> int:
        """A bandit's arm, by default the one that is best at the start."""
        if self.world != "bandit":
            raise InputError(f"only a bandit has arms, and this world is {self.world}")
        if arm is not None and not 0 <= arm < self.arms:
            raise InputError(f"arm is {arm}; it must be from 0 to {self.arms - 1}")
        return int(np.argmax(self.payoffs() or [0])) if arm is None else arm

    def truths(self, arm: int | None = None) -> NDArray[Any]:
        """At each recorded step. In a bandit it is what that one arm pays."""
        if (arm is None and self.world != "bandit") or (self.arm(arm) == 0 and self.arms == 1):
            return self._truths
        truths = np.full(len(self._truths), float(self.payoffs()[self.arm(arm)]))
        events = sorted(self.events.items(), key=lambda event: event[1])
        listed: list[list[float]] = []
        for prefix, step in [("", 0), *((f"events.{name}.", step) for name, step in events)]:
            later = self.data.step.to_numpy() >= step
            if payoffs := self.settings.get(f"{prefix}world.arms"):
                truths[later] = payoffs[self.arm(arm)]
            listed = self.settings.get(f"{prefix}world.states", listed)
            for state, payoffs in enumerate(listed):
                truths[later & (self._states == state)] = payoffs[self.arm(arm)]
        return truths

    def about(self, text: str, arm: int | None = None) -> str:
        """A label, which in a bandit with several arms names the one that is shown."""
        return f"{text}, arm {self.arm(arm)}" if self.arms > 1 else text

    def place(self, agent: int | str) -> int:
        """Where an agent is among the recorded ones."""
        names = self.data.indexes["agent"]
        if agent not in names:
            raise NotRecorded(f"agent {agent!r} is not among those recorded, such as {names[0]}")
        return int(np.argmax(names == agent))

    def on_arm(self, arm: int | None = None) -> xr.Dataset:
        """The data, which in a bandit is narrowed to one arm."""
        return (
            self.data.isel(arm=self.arm(arm), drop=True) if "arm" in self.data.dims else self.data
        )

    def row(self, step: int) -> int:
        """Where a step is among the recorded ones, -1 being the last."""
        steps = self.data.indexes["step"]
        if step != -1 and step not in steps:
            nearest = steps[np.abs(steps - step).argmin()]
            raise NotRecorded(f"step {step} is not recorded, but {nearest} is; see output.every")
        return len(steps) - 1 if step == -1 else int(np.searchsorted(steps, step))

    def variable(self, name: str, arm: int | None = None) -> xr.DataArray:
        if name not in self.data:
            raise NotRecorded(f"{name} is not recorded; add it to output.variables")
        return self.on_arm(arm)[name]

    def belief(self, agent: int | str, step: int = -1, arm: int | None = None) -> Any:
        """A frozen SciPy distribution. It is discrete for a grid, and for a belief whose
        parameters have overflowed, which has all its mass at its mean."""
        here = self.on_arm(arm).isel(agent=self.place(agent), step=self.row(step))
        if "credence" in here:
            return stats.rv_discrete(values=(here.hypothesis.values, here.credence.values))()
        family, parameters = self.parameters(here)
        if np.all(np.isfinite(parameters)) and parameters[1] > 0:
            return frozen(family, *map(float, parameters))
        if "mean" not in here:
            raise NotRecorded("this belief is a single point; add mean to output.variables")
        return stats.rv_discrete(values=([float(here["mean"])], [1]))()

    def parameters(self, part: xr.Dataset) -> tuple[str, list[NDArray[Any]]]:
        """The belief family, and the values of its two parameters in a part of the data."""
        conjugate = {"bias": "beta", "rate": "gamma", "mean": "normal"}
        family = self.settings.get("belief.family", conjugate[self.parameter])
        names = {"beta": ["alpha", "beta"], "gamma": ["shape", "rate"], "normal": ["mean", "sd"]}
        needed = names.get(family, ["credence"])
        if any(name not in part for name in needed):
            raise NotRecorded(f"a {family} belief needs {' and '.join(needed)} in output.variables")
        return family, [part[name].to_numpy() for name in needed]

    def network(self, step: int = -1) -> "nx.Graph[Any]":
        """The network at `step`, with the agents' values on its nodes. An arrow points at the
        listener."""
        now = self.data.isel(step=self.row(step))
        graph = self.links.graph(self.links.at(int(now.step)))
        if self.links.are_known_at(int(now.step)):
            now["degree"] = ("agent", self.links.degrees_at(int(now.step)))
        else:
            message = f"the links of step {int(now.step)} are not stored; these are the first ones"
            warnings.warn(message, stacklevel=3)
        for name, variable in by_agent(now).items():
            values, agents = variable.to_numpy(), now.agent.to_numpy()
            if variable.ndim == 1:  # an agent whose cell was empty has no such attribute
                given = pd.notna(values) & (values != "")
                values, agents = values[given], agents[given]
            pairs = zip(agents.tolist(), values.tolist(), strict=True)
            nx.set_node_attributes(graph, dict(pairs), name)
        return graph


def frozen(family: str, first: Any, second: Any) -> Any:
    """SciPy's distribution for a family's two parameters, which may be arrays."""
    if family == "gamma":
        return stats.gamma(first, scale=1 / second)
    return stats.beta(first, second) if family == "beta" else stats.norm(first, second)
