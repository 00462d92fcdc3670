"""Where the agents of a drawn network go."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

MOST_EDGES = 3000  # for which distances make a better picture than springs


def layout(graph: "nx.Graph[Any]", kind: str | None) -> Mapping[Any, Any]:
    small, plain = len(graph) <= 100, graph.to_undirected(as_view=True)
    if small and kind in ("star", "wheel"):
        hub, *rim = graph
        return {hub: (0, 0), **nx.circular_layout(nx.empty_graph(rim))}
    if len(graph) < 3 or (small and kind in ("empty", "complete", "cycle", "path")):
        return dict(nx.circular_layout(graph))
    if nx.is_connected(plain) and plain.number_of_edges() <= MOST_EDGES:
        positions = dict(zip(plain, _least_stress(plain), strict=True))
    else:
        positions = nx.spring_layout(plain, weight=None, seed=1)
    # Turned so that its long side lies along the figure's.
    xy = np.array(list(positions.values()))
    directions = np.linalg.svd(xy - xy.mean(axis=0), full_matrices=False)[2]
    return dict(zip(positions, xy @ directions.T, strict=True))


def _least_stress(graph: "nx.Graph[Any]") -> NDArray[Any]:
    """Kamada and Kawai's layout, found by majorization: NetworkX takes seconds for 400 agents."""
    distances = shortest_path(nx.to_numpy_array(graph, weight=None), unweighted=True)
    squares, size = distances**2, len(graph)
    # The start is classical scaling, shaken to part the agents that it puts in one place.
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means + means[:, None] - squares - means.mean()) / 2)
    xy = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]))
    xy += np.random.default_rng(1).normal(0, 0.1, xy.shape)
    weights = np.divide(1, squares, out=np.zeros_like(squares), where=squares > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / size)
    for _ in range(200):
        pushes = weights * distances / np.maximum(cdist(xy, xy), 1e-9)
        xy = inverse @ (pushes.sum(axis=1)[:, None] * xy - pushes @ xy)
    return np.asarray(xy / np.abs(xy).max())
