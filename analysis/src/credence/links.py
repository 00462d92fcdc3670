"""The links of one recorded replicate, at any step."""

import bisect
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import sparse

from .agents import EDGE_VARIABLES, count_agents
from .errors import NotRecorded

MOST_IMPLIED_EDGES = 10_000_000


class Edges(NamedTuple):
    source: NDArray[Any]
    target: NDArray[Any]
    weight: NDArray[Any]
    directed: bool

    def where(self, chosen: NDArray[Any]) -> "Edges":
        return Edges(self.source[chosen], self.target[chosen], self.weight[chosen], self.directed)

    def among(self, agents: NDArray[Any]) -> "Edges":
        return self.where(np.isin(self.source, agents) & np.isin(self.target, agents))


def own_edges(data: xr.Dataset, replicate: int) -> xr.Dataset:
    """Narrows the edges to one replicate's, where each has its own."""
    for dimension in ("edge", "last_edge"):
        if (name := f"{dimension}_trajectory") in data:
            owner_of = lambda edge, owners=data[name].variable: int(owners[edge])  # noqa: E731
            edges = range(data.sizes[dimension])
            first = bisect.bisect_left(edges, replicate, key=owner_of)
            last = bisect.bisect_right(edges, replicate, key=owner_of)
            data = data.isel({dimension: slice(first, last)}).drop_vars(name)
    return data


def _rewires(settings: Mapping[str, Any]) -> bool:
    return any(key.endswith("links.drop") for key in settings)


def first_change(settings: Mapping[str, Any]) -> float:
    """The first step whose links may differ from the stored network, or infinity."""
    if "network.time" in settings:
        return 0
    replaced = [
        settings[key.partition(".network.")[0] + ".step"]
        for key in settings
        if key.startswith("events.") and ".network." in key
    ]
    return float(min([*replaced, 1 if _rewires(settings) else np.inf]))


class Links:
    def __init__(self, data: xr.Dataset, settings: Mapping[str, Any], last_step: int) -> None:
        count = count_agents(data, settings)
        self.is_complete = bool(data.attrs.get("complete"))
        if "source" not in data and not self.is_complete:
            raise NotRecorded("this result has no edges; set output.edges = true")
        if count is None:
            raise NotRecorded('the agents of a network file need output.agents = "all"')
        self.data, self.settings, self.last_step = data, settings, last_step
        #: Of all agents, recorded or not.
        self.names = np.asarray(data.agent) if count == data.sizes["agent"] else np.arange(count)

    @property
    def follow_a_record(self) -> bool:
        return "network.time" in self.settings

    def are_first_at(self, step: int) -> bool:
        """Whether nothing can have changed the links up to that step."""
        return step < first_change(self.settings)

    def are_known_at(self, step: int) -> bool:
        """Otherwise `at` gives the first ones."""
        if self._are_rewired:
            return step == 0 or (step >= self.last_step and "last_source" in self.data)
        return "edge_from" in self.data or self.are_first_at(step)

    @property
    def _are_rewired(self) -> bool:
        return _rewires(self.settings)

    def degrees_at(self, step: int) -> NDArray[Any]:
        """Each recorded agent's number of listeners, or NaN if those links are not stored."""
        if self.are_first_at(step):
            return np.asarray(self.data.degree)
        if not self.are_known_at(step):
            return np.full(self.data.sizes["agent"], np.nan)
        edges = self.at(step)
        edges = edges.where(edges.source != edges.target)
        speakers = edges.source if edges.directed else np.concatenate([edges.source, edges.target])
        degrees = np.bincount(speakers, minlength=len(self.names))
        return degrees if len(degrees) == self.data.sizes["agent"] else degrees[self.data.agent]

    def at(self, step: int, most: int | None = None) -> Edges:
        """Of a complete network, `most` keeps the edges among its first agents."""
        if self._are_rewired and step >= self.last_step and "last_source" in self.data:
            last = self._read("last_", directed=True)
            return last.where(last.source >= 0)
        if self.is_complete and most is not None:
            source, target = np.triu_indices(min(most, len(self.names)), 1)
            return Edges(source, target, np.ones(len(source)), False)
        if self.is_complete and self.data.sizes["edge"] > MOST_IMPLIED_EDGES:
            raise NotRecorded(
                f"this complete network has over {MOST_IMPLIED_EDGES:,} edges, too many for "
                "NetworkX; agents() and trajectories() have the values"
            )
        if "edge_from" not in self.data:
            return self._first
        step = self._played_at(step)
        return self._first.where((self._lifetimes[0] <= step) & (step <= self._lifetimes[1]))

    def counts_at(self, steps: NDArray[Any]) -> NDArray[Any]:
        """How many edges a record has at each step."""
        first, last = map(np.sort, self._lifetimes)
        played = [self._played_at(step) for step in steps]
        return np.asarray(np.searchsorted(first, played, "right") - np.searchsorted(last, played))

    def _played_at(self, step: int) -> int:
        step, period = min(step, self.last_step), self.data.attrs.get("period")
        return int((step - 1) % period + 1 if period and step > 0 else step)

    def around(self, steps: list[int], most: int) -> Edges:
        """Those of all the steps together. Of a record they are all contacts, so that its agents
        keep their places in pictures of different steps."""
        if self.follow_a_record:
            return self._first
        shown = steps[:1] if self.are_first_at(steps[-1]) else steps
        source, target, weight, directed = zip(*(self.at(s, most) for s in shown), strict=True)
        return Edges(
            np.concatenate(source), np.concatenate(target), np.concatenate(weight), any(directed)
        )

    @cached_property
    def _first(self) -> Edges:
        return self._read("", bool(self.data.attrs["directed"]))

    @cached_property
    def _lifetimes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.data.edge_from.to_numpy(), self.data.edge_until.to_numpy()

    def _read(self, prefix: str, directed: bool) -> Edges:
        source, target, weight = (self.data[prefix + name].to_numpy() for name in EDGE_VARIABLES)
        return Edges(source, target, weight, directed)

    def near_the_hub(self, edges: Edges, most: int) -> NDArray[Any]:
        """The places of the `most` agents nearest to the one with the most edges."""
        size, ends = len(self.names), (edges.source, edges.target)
        if size <= most:
            return np.arange(size)
        links = sparse.csr_array((np.ones(len(edges.source)), ends), shape=(size, size))
        hub = sum(np.bincount(end, minlength=size) for end in ends)
        reached, _ = sparse.csgraph.breadth_first_order(links, np.argmax(hub), directed=False)
        others = np.setdiff1d(np.arange(most), reached[:most])
        return np.sort(np.concatenate([reached[:most], others])[:most])

    def graph(self, edges: Edges, places: NDArray[Any] | None = None) -> "nx.Graph[Any]":
        """Of all agents, or of those at `places`. An arrow points at the listener."""
        names = self.names
        source, target, weight, directed = edges if places is None else edges.among(places)
        graph: nx.Graph[Any] = nx.DiGraph() if directed else nx.Graph()
        graph.graph["agents"] = len(names)
        graph.add_nodes_from((names if places is None else names[places]).tolist())
        graph.add_weighted_edges_from(
            zip(names[source].tolist(), names[target].tolist(), weight.tolist(), strict=True)
        )
        return graph
