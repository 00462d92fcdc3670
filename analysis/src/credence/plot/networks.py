"""A replicate's network, coloured by belief."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import CenteredNorm
from matplotlib.lines import Line2D
from numpy.typing import NDArray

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
    colour_bar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The agents' belief means at a step: white at the truth, orange below it and purple above.

    All steps of a replicate share one scale. `positions` maps agents' names to (x, y).
    """
    drawing = Drawing(result.trajectory(where, replicate), arm, positions, colour_bar, ax)
    drawing.show(drawing.run.row(step))
    return drawing.ax


def animate(
    result: Result,
    where: Where = None,
    replicate: int = 0,
    *,
    arm: int | None = None,
    positions: Positions = None,
    ax: Axes | None = None,
) -> FuncAnimation:
    """`network` through the steps. Use the animation's `save("x.gif")` or `to_jshtml()`."""
    drawing = Drawing(result.trajectory(where, replicate), arm, positions, True, ax)
    steps = drawing.run.data.step.to_numpy()

    def show(row: int) -> list[PathCollection]:
        drawing.ax.set_title(f"step {steps[row]}", loc="right", fontsize="medium")
        return drawing.show(row)

    figure = drawing.ax.get_figure(root=True)
    assert figure is not None
    return FuncAnimation(figure, show, style.evenly(drawing.run.rows, MOST_FRAMES), interval=100)


class Drawing:
    """Edges and nodes, whose colours `show` sets."""

    def __init__(
        self, run: Trajectory, arm: int | None, positions: Positions, bar: bool, ax: Axes | None
    ) -> None:
        means = run.variable("mean", arm)
        if run.data.sizes.get("edge", 0) > MOST_READ_EDGES:
            raise NotRecorded(f"a network of over {MOST_READ_EDGES:,} edges is too large to draw")
        graph = run.network(most=MOST_AGENTS)
        places = run.data.indexes["agent"].get_indexer(list(graph))
        self.run, self.recorded = run, places >= 0
        if not self.recorded.any():
            raise NotRecorded("no agent in the part that is drawn is recorded; see output.agents")
        self.means = means.isel(agent=places[self.recorded])
        self.ax = style.prepare(ax)
        self.ax.set_aspect("equal", adjustable="datalim")
        self.ax.set_axis_off()
        positions = positions or _layout(graph, run.settings.get("network.kind"))
        size = float(np.clip(3000 / len(graph), 14, 130))
        drawn = _draw_edges(self.ax, graph, positions, size)
        self._draw_nodes(graph, np.array([positions[name] for name in graph]), size, run.truth(arm))
        if bar:
            scale = style.colour_bar(self.ax, self.nodes[0][0], "belief mean (line: truth)")
            scale.ax.axhline(run.truth(arm), color="black", linewidth=1)
            scale.ax.set_ylim(self.limits)
        agents, edges = (len(graph), graph.graph["agents"]), (drawn, graph.number_of_edges())
        style.note_sample(self.ax, agents=agents, edges=edges)

    def _draw_nodes(
        self, graph: "nx.Graph[Any]", xy: NDArray[Any], size: float, truth: float
    ) -> None:
        seen = self.means.isel(step=style.evenly(self.run.rows, 20)).to_numpy()
        norm = CenteredNorm(truth, np.abs(seen - truth).max() or 1)
        margin = 0.05 * (norm.halfrange or 1)
        self.limits = (
            max(min(seen.min(), truth - margin), norm.vmin),
            min(max(seen.max(), truth + margin), norm.vmax),
        )
        self.ax.scatter(*xy[~self.recorded].T, s=size / 5, color="#999999", linewidths=0, zorder=2)
        groups = self.run.data.group.sel(agent=self.means.agent).to_numpy()
        self.nodes, handles, labels = [], [], []
        for index, group in enumerate(self.run.groups_in_order(groups)):
            members, marker = groups == group, style.MARKERS[index % len(style.MARKERS)]
            x, y = xy[self.recorded][members].T
            look: dict[str, Any] = {"edgecolors": style.INK, "linewidths": 0.6, "zorder": 3}
            dots = self.ax.scatter(
                x, y, size, seen[0, members], marker=marker, cmap="PuOr", norm=norm, **look
            )
            self.nodes.append((dots, members))
            handles.append(Line2D([], [], marker=marker, ls="", color=style.INK, fillstyle="none"))
            labels.append(self.run.group_names[group])
        style.legend(self.ax, handles, labels)

    def show(self, row: int) -> list[PathCollection]:
        means = self.means.isel(step=row).to_numpy()
        for dots, members in self.nodes:
            dots.set_array(means[members])
        return [dots for dots, _ in self.nodes]


def _layout(graph: "nx.Graph[Any]", kind: str | None) -> Mapping[Any, Any]:
    small, plain = len(graph) <= 100, nx.Graph(graph)
    if small and kind in ("star", "wheel"):
        hub, *rim = graph
        return {hub: (0, 0), **nx.circular_layout(nx.empty_graph(rim))}
    if small and kind in ("empty", "complete", "cycle", "ring", "watts-strogatz"):
        return dict(nx.circular_layout(graph))
    if nx.is_connected(plain) and plain.number_of_edges() <= MOST_DRAWN_EDGES:
        return dict(nx.kamada_kawai_layout(plain, weight="unweighted"))
    return dict(nx.spring_layout(plain, weight=None, seed=1))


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
