"""One condition's agents as a dataset, with what the file keeps apart or only implies."""

from collections.abc import Callable, Mapping
from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from .hdf5 import attributes

EDGE_VARIABLES = ("source", "target", "weight")


def agents_dataset(
    data: xr.Dataset,
    group: h5py.Group,
    lazy: Callable[[h5py.Dataset, list[str]], xr.Variable],
    settings: Mapping[str, Any],
) -> xr.Dataset:
    """Adds to a group's own variables its views, the agents' attributes and any implied edges."""
    data = data.assign_attrs(attributes(group))
    for name, members in group.get("views", {}).items():
        data[f"in_{name}"] = lazy(members, ["trajectory", "agent"])
    for key, column in group.get("attributes", {}).items():
        name = attributes(column).get("long_name", key)
        if name == "group" and data.group.attrs["names"] == "rest":
            data = data.drop_vars("group")  # it says nothing, and the user's own does
        is_taken = name in (*data.variables, *data.dims, "edge", *EDGE_VARIABLES)
        data[f"{name}_given" if is_taken else name] = lazy(column, ["agent"])
    if data.attrs.get("complete") and (count := count_agents(data, settings)) is not None:
        for name in EDGE_VARIABLES:
            data[name] = xr.Variable("edge", indexing.LazilyIndexedArray(AllPairs(count, name)))
    return data


def count_agents(data: xr.Dataset, settings: Mapping[str, Any]) -> int | None:
    """Edges refer to all agents, of which the result may name only a sample. None if those of a
    network file are not all named."""
    recorded, asked = data.sizes["agent"], settings["output.agents"]
    if asked == "all" or (not isinstance(asked, list) and recorded < asked):
        return recorded
    if "network.file" in settings:
        return None
    get = settings.get
    by_kind = {
        "lattice": get("network.rows", 0) * get("network.columns", 0),
        "blocks": sum(get("network.sizes", [])),
    }
    return int(by_kind.get(get("network.kind", "")) or get("network.agents", 0))


class AllPairs(BackendArray):
    """One of the edge variables of a complete network, worked out when it is indexed."""

    def __init__(self, agents: int, variable: str) -> None:
        self.agents, self.variable = agents, variable
        self.shape = (agents * (agents - 1) // 2,)
        self.dtype = np.dtype(float if variable == "weight" else np.int32)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._work_out)

    def _work_out(self, key: tuple[Any, ...]) -> NDArray[Any]:
        (part,) = key
        edges = np.arange(*part.indices(self.shape[0])) if isinstance(part, slice) else part
        if self.variable == "weight":
            return np.ones(np.shape(edges))
        # Agent i is the source of an edge to each agent after it.
        starts = np.concatenate([[0], np.cumsum(np.arange(self.agents - 1, 0, -1))])
        source = np.searchsorted(starts, edges, "right") - 1
        ends = source if self.variable == "source" else source + 1 + edges - starts[source]
        return np.asarray(ends, self.dtype)
