"""A replicate's network, coloured by belief."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import CenteredNorm
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from ..errors import NotRecorded
from ..result import Result
from ..sweep import Where
from ..trajectory import Trajectory
from . import style

MOST_AGENTS = 400
MOST_DRAWN_EDGES = 3000
MOST_ARROWS = 150
MOST_READ_EDGES = 10_000_000
MOST_FRAMES = 120

Positions = Mapping[Any, Any] | None


def network(
    result: Result,
    where: Where = None,
    replicate: int = 0,
    *,
    step: int = -1,
    arm: int | None = None,
    positions: Positions = None,
    reach: float | None = None,
    colour_bar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The agents' belief means at a step: white at the truth, orange below it and purple above.

    `reach` is the distance from the truth that has the darkest colour: by default the largest
    that occurs, unless even that counts as right. `positions` maps agents' names to (x, y).
    """
    run = result.trajectory(where, replicate)
    drawing = Drawing(run, arm, positions, ax)
    drawing.set_scale([run.row(step)], reach, colour_bar)
    drawing.show(run.row(step))
    return drawing.ax


def animate(
    result: Result,
    where: Where = None,
    replicate: int = 0,
    *,
    arm: int | None = None,
    positions: Positions = None,
    reach: float | None = None,
    ax: Axes | None = None,
) -> FuncAnimation:
    """`network` through the steps. Use the animation's `save("x.gif")` or `to_jshtml()`."""
    run = result.trajectory(where, replicate)
    drawing, rows = Drawing(run, arm, positions, ax), style.evenly(run.rows, MOST_FRAMES).tolist()
    drawing.set_scale(rows, reach, True)

    def show(row: int) -> list[PathCollection]:
        drawing.ax.set_title(f"step {int(run.data.step[row])}", loc="right", fontsize="medium")
        return drawing.show(row)

    show(0)
    figure = drawing.ax.get_figure(root=True)
    assert figure is not None
    return FuncAnimation(figure, show, rows, interval=100)


class Drawing:
    """Edges, and nodes whose colours can be set. Agents that are not recorded are grey dots."""

    def __init__(
        self, run: Trajectory, arm: int | None, positions: Positions, ax: Axes | None
    ) -> None:
        means = run.variable("mean", arm)
        if run.data.sizes.get("edge", 0) > MOST_READ_EDGES:
            raise NotRecorded(f"a network of over {MOST_READ_EDGES:,} edges is too large to draw")
        graph = run.network(most=MOST_AGENTS)
        places = run.data.indexes["agent"].get_indexer(pd.Index(list(graph)))
        recorded = places >= 0
        if not recorded.any():
            raise NotRecorded("no agent in the part that is drawn is recorded; see output.agents")
        self.means, self.truth = means.isel(agent=places[recorded]), run.truth(arm)
        self.label = run.about("belief mean", arm)
        self.norm, self.least_reach = CenteredNorm(self.truth, 1), _least_reach(run, self.truth)
        self.ax = style.prepare(ax)
        self.ax.set_aspect("equal", adjustable="datalim")
        self.ax.set_axis_off()
        self.ax.margins(0.08)
        positions = positions or _layout(graph, run.settings.get("network.kind"))
        xy = np.array([positions[name] for name in graph])
        area = self.ax.bbox.height**2 / self.ax.figure.dpi**2
        size = float(np.clip(350 * area / len(graph), 14, 130))
        drawn = _draw_edges(self.ax, graph, positions, size)
        others = self.ax.scatter(xy[~recorded, 0], xy[~recorded, 1], size / 5, "#999999", lw=0)
        key = self._draw_nodes(run, xy[recorded], size)
        if not recorded.all():
            key.append((others, "not recorded"))
        style.legend(self.ax, [handle for handle, _ in key], [name for _, name in key])
        agents, edges = (len(graph), graph.graph["agents"]), (drawn, graph.number_of_edges())
        style.note_sample(self.ax, agents=agents, edges=edges)

    def _draw_nodes(
        self, run: Trajectory, xy: NDArray[Any], size: float
    ) -> list[tuple[Artist, str]]:
        """Returns the entries of the legend."""
        groups = run.data.group.sel(agent=self.means.agent).to_numpy()
        look: dict[str, Any] = {"edgecolors": style.INK, "linewidths": 0.6, "zorder": 3}
        self.nodes: list[tuple[PathCollection, NDArray[Any]]] = []
        key: list[tuple[Artist, str]] = []
        for index, group in enumerate(run.groups_in_order(groups)):
            members, marker = groups == group, style.MARKERS[index % len(style.MARKERS)]
            x, y = xy[members].T
            # The shape of a small dot cannot be made out, so a few among many are enlarged.
            area = max(size, 60) if group > 0 and members.mean() <= 0.1 else size
            dots = self.ax.scatter(x, y, area, marker=marker, clip_on=False, **look)
            dots.set(cmap="PuOr", norm=self.norm)
            self.nodes.append((dots, members))
            handle = Line2D([], [], marker=marker, ls="", color=style.INK, fillstyle="none")
            key.append((handle, run.group_names[group] if len(run.group_names) > 1 else "agents"))
        return key

    def set_scale(self, rows: list[int], reach: float | None, bar: bool) -> None:
        offsets = np.array([self.means[row].to_numpy() for row in rows]) - self.truth
        self.norm.halfrange = reach = reach or max(np.abs(offsets).max(), self.least_reach) or 1
        if not bar:
            return
        scale = style.colour_bar(self.ax, self.nodes[0][0], f"{self.label} (line: truth)")
        scale.ax.axhline(self.truth, color="black", linewidth=1)
        # The bar leaves out the side of the truth on which there is nobody.
        below, above = (
            reach if side.any() else 0.05 * reach for side in (offsets < 0, offsets > 0)
        )
        if np.abs(offsets).max() >= reach:
            below, above = np.clip([-offsets.min(), offsets.max()], 0.05 * reach, reach)
        scale.ax.set_ylim(self.truth - below, self.truth + above)
        scale.ax.ticklabel_format(axis="y", useOffset=False)

    def show(self, row: int) -> list[PathCollection]:
        means = self.means[row].to_numpy()
        for dots, members in self.nodes:
            dots.set_array(means[members])
        return [dots for dots, _ in self.nodes]


def _least_reach(run: Trajectory, truth: float) -> float:
    """An error that matters, lest agents who are all right be painted in the darkest colours."""
    hypotheses = run.settings.get("belief.hypotheses")
    if isinstance(hypotheses, list):
        return float(np.sort(np.abs(np.array(hypotheses) - truth))[:2].max())
    return 0 if run.world == "bandit" else float(run.settings.get("outcome.tolerance", 0))


def _layout(graph: "nx.Graph[Any]", kind: str | None) -> Mapping[Any, Any]:
    small, plain = len(graph) <= 100, graph.to_undirected(as_view=True)
    if small and kind in ("star", "wheel"):
        hub, *rim = graph
        return {hub: (0, 0), **nx.circular_layout(nx.empty_graph(rim))}
    if len(graph) < 3 or (small and kind in ("empty", "complete", "cycle", "path")):
        return dict(nx.circular_layout(graph))
    if nx.is_connected(plain) and plain.number_of_edges() <= MOST_DRAWN_EDGES:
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


def _draw_edges(ax: Axes, graph: "nx.Graph[Any]", positions: Mapping[Any, Any], size: float) -> int:
    edges = list(graph.edges)
    if graph.is_directed() and len(edges) <= MOST_ARROWS:
        nx.draw_networkx_edges(
            graph, positions, ax=ax, edge_color="#888888", width=0.7, node_size=int(size)
        )
        return len(edges)
    shown = np.random.default_rng(1).permutation(len(edges))[:MOST_DRAWN_EDGES]
    lines = [[positions[end] for end in edges[e]] for e in shown]
    alpha = float(np.clip(8 / np.sqrt(len(lines) + 1), 0.15, 0.8))
    ax.add_collection(
        LineCollection(lines, colors="#777777", linewidths=0.6, alpha=alpha, zorder=1)
    )
    return len(lines)
