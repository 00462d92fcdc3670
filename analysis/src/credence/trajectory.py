"""One recorded replicate: its agents' values, its network, and their beliefs."""

import bisect
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import sparse, stats

from .errors import InputError, NotRecorded

if TYPE_CHECKING:
    from .result import Result

EDGE_VARIABLES = ("source", "target", "weight")


class Trajectory:
    """`data` has the agents' values by step and agent, and `settings` those of the condition."""

    def __init__(self, result: "Result", condition: int, replicate: int) -> None:
        agents = result.agents(condition)
        if not 0 <= replicate < agents.sizes["trajectory"]:
            raise NotRecorded(
                f"replicate {replicate} has no values by agent, which are kept for the first "
                f"{agents.sizes['trajectory']}; raise output.trajectories"
            )
        self.data = agents.isel(trajectory=replicate, drop=True)
        if "edge_trajectory" in agents:
            owners, edges = agents.edge_trajectory.variable, range(agents.sizes["edge"])
            first, last = (
                bisect.bisect_left(edges, r, key=lambda edge: int(owners[edge]))
                for r in (replicate, replicate + 1)
            )
            self.data = self.data.isel(edge=slice(first, last)).drop_vars("edge_trajectory")
        self.settings = result.sweep.settings(condition)
        self.world: str = self.settings.get("world.kind", "coin")
        self.parameter = {"poisson": "rate", "normal": "mean"}.get(self.world, "bias")
        self._truth = float(result.root["truth"][condition])
        self.last_step = int(result.root["last_step"][condition, replicate])
        #: How many recorded steps there are before the state of a stopped replicate only repeats.
        self.rows = int(np.searchsorted(agents.step, self.last_step)) + 1
        self.group_names: list[str] = agents.group.attrs["names"].split("\n")

    def arm(self, arm: int | None = None) -> int:
        """A bandit's arm, by default the one with the highest bias."""
        if self.world != "bandit":
            raise InputError(f"only a bandit has arms, and this world is {self.world}")
        biases = self.settings["world.arms"]
        if arm is not None and not 0 <= arm < len(biases):
            raise InputError(f"arm is {arm}; it must be from 0 to {len(biases) - 1}")
        return int(np.argmax(biases)) if arm is None else arm

    def truth(self, arm: int | None = None) -> float:
        return self._truth if arm is None else float(self.settings["world.arms"][self.arm(arm)])

    def about(self, text: str, arm: int | None = None) -> str:
        """A label, which in a bandit with several arms names the one that is shown."""
        several = self.world == "bandit" and len(self.settings["world.arms"]) > 1
        return f"{text}, arm {self.arm(arm)}" if several else text

    def groups_in_order(self, groups: NDArray[Any]) -> list[int]:
        """Those that occur: `rest`, and then the others by name."""
        return sorted(np.unique(groups).tolist(), key=lambda g: (g > 0, self.group_names[g]))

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
        conjugate = {"poisson": "gamma", "normal": "normal"}
        family = self.settings.get("belief.family", conjugate.get(self.world, "beta"))
        names = {"beta": ["alpha", "beta"], "gamma": ["shape", "rate"], "normal": ["mean", "sd"]}
        needed = names.get(family, ["credence"])
        if any(name not in part for name in needed):
            raise NotRecorded(f"a {family} belief needs {' and '.join(needed)} in output.variables")
        return family, [part[name].to_numpy() for name in needed]

    def network(self, step: int = -1, most: int | None = None) -> "nx.Graph[Any]":
        """The network, with the agents' values at `step` on its nodes. An arrow points at the
        listener. `most` keeps that many agents: the nearest to the one with the most edges."""
        if "source" not in self.data:
            raise NotRecorded("this result has no edges; set output.edges = true")
        names = self._all_names()
        source, target, weight = (self.data[name].to_numpy() for name in EDGE_VARIABLES)
        kept = np.arange(len(names))
        if most is not None and len(names) > most:
            kept = _neighbourhood(source, target, len(names), most)
            inside = np.isin(source, kept) & np.isin(target, kept)
            source, target, weight = source[inside], target[inside], weight[inside]
        graph: nx.Graph[Any] = nx.DiGraph() if self.data.attrs["directed"] else nx.Graph()
        graph.graph["agents"] = len(names)
        graph.add_nodes_from(names[kept].tolist())
        graph.add_weighted_edges_from(
            zip(names[source].tolist(), names[target].tolist(), weight.tolist(), strict=True)
        )
        self._describe_nodes(graph, step)
        return graph

    def _describe_nodes(self, graph: "nx.Graph[Any]", step: int) -> None:
        places = np.flatnonzero(self.data.indexes["agent"].isin(list(graph)))
        now = self.data.drop_dims("edge").isel(step=self.row(step))
        if len(places) < now.sizes["agent"]:
            now = now.isel(agent=places)
        for name, variable in now.items():
            values = variable.to_numpy().tolist()
            if name == "group":
                values = [self.group_names[group] for group in values]
            by_agent = dict(zip(now.agent.to_numpy().tolist(), values, strict=True))
            nx.set_node_attributes(graph, by_agent, str(name))

    def _all_names(self) -> NDArray[Any]:
        """Edges refer to all agents, of which the result may name only a sample."""
        recorded, asked = np.asarray(self.data.agent), self.settings["output.agents"]
        if asked == "all" or (not isinstance(asked, list) and len(recorded) < asked):
            return recorded
        if "network.file" in self.settings:
            raise NotRecorded('the agents of a network file need output.agents = "all"')
        get = self.settings.get
        by_kind = {
            "lattice": get("network.rows", 0) * get("network.columns", 0),
            "blocks": sum(get("network.sizes", [])),
        }
        return np.arange(int(by_kind.get(get("network.kind", "")) or get("network.agents", 0)))


def frozen(family: str, first: Any, second: Any) -> Any:
    """SciPy's distribution for a family's two parameters, which may be arrays."""
    if family == "gamma":
        return stats.gamma(first, scale=1 / second)
    return stats.beta(first, second) if family == "beta" else stats.norm(first, second)


def _neighbourhood(source: NDArray[Any], target: NDArray[Any], size: int, most: int) -> Any:
    links = sparse.csr_array((np.ones(len(source)), (source, target)), shape=(size, size))
    hub = (np.bincount(source, minlength=size) + np.bincount(target, minlength=size)).argmax()
    reached, _ = sparse.csgraph.breadth_first_order(links, hub, directed=False)
    others = np.setdiff1d(np.arange(most), reached[:most])
    return np.sort(np.concatenate([reached[:most], others])[:most])
