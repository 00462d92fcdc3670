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
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ..errors import NotRecorded
from ..result import Result
from ..sweep import Where
from ..trajectory import Trajectory
from . import style
from .layout import layout

MOST_AGENTS = 400
MOST_DRAWN_EDGES = 3000
MOST_ARROWS = 150
MOST_READ_EDGES = 10_000_000
MOST_FRAMES = 120
# Lightest at the truth, but not white, which would look like a node without a value.
BELIEFS = LinearSegmentedColormap.from_list(
    "beliefs", ["#7f3b08", "#f1a340", "#a8ddb5", "#8f86c9", "#2d004b"], 255
)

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
    """The agents' belief means at a step: green at the truth, orange below it and purple above.

    `reach` is the distance from the truth that has the darkest colour: by default the largest
    that occurs, unless even that counts as right. `positions` maps agents' names to (x, y).
    """
    run = result.trajectory(where, replicate)
    drawing = Drawing(run, [run.row(step)], arm, positions, ax)
    drawing.set_scale(reach, colour_bar)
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
    rows = style.evenly(run.rows, MOST_FRAMES).tolist()
    drawing = Drawing(run, rows, arm, positions, ax)
    drawing.set_scale(reach, True)

    def show(row: int) -> list[PathCollection]:
        drawing.ax.set_title(f"step {int(run.data.step[row])}", loc="right", fontsize="medium")
        return drawing.show(row)

    show(0)
    figure = drawing.ax.get_figure(root=True)
    assert figure is not None
    return FuncAnimation(figure, show, rows, interval=100)


class Drawing:
    """A network at any of some recorded steps. Agents that are not recorded are grey dots."""

    def __init__(
        self,
        run: Trajectory,
        rows: list[int],
        arm: int | None,
        positions: Positions,
        ax: Axes | None,
    ) -> None:
        means, self.run, self.rows = run.variable("mean", arm), run, rows
        graph = self._choose_agents()
        places = run.data.indexes["agent"].get_indexer(pd.Index(list(graph)))
        recorded = places >= 0
        if not recorded.any():
            raise NotRecorded("no agent in the part that is drawn is recorded; see output.agents")
        self.means, self.truths = means.isel(agent=places[recorded]), run.truths(arm)
        self.label, self.norm = run.about("belief mean", arm), CenteredNorm(0, 1)
        self.ax = style.prepare(ax)
        self.ax.set_aspect("equal", adjustable="datalim")
        self.ax.set_axis_off()
        self.ax.margins(0.08)
        kind = run.settings.get("network.kind") if run.links.are_first_at(self._step(-1)) else None
        self.positions = positions or layout(graph, kind)
        xy = np.array([self.positions[name] for name in graph])
        area = self.ax.bbox.height**2 / self.ax.figure.dpi**2
        self.size = size = float(np.clip(350 * area / len(graph), 14, 130))
        self.edges: list[Artist] = []
        self._show_edges(self._step(0))
        others = self.ax.scatter(xy[~recorded, 0], xy[~recorded, 1], size / 5, "#999999", lw=0)
        key = self._draw_nodes(run.groups.places[places[recorded]], xy[recorded], size)
        if not recorded.all():
            key.append((others, "not recorded"))
        style.legend(self.ax, [handle for handle, _ in key], [name for _, name in key])
        known = all(run.links.are_known_at(self._step(place)) for place in range(len(rows)))
        style.note_sample(
            self.ax,
            "links as at the start, since those between are not stored" * (not known),
            agents=(len(graph), len(run.links.names)),
            edges=(min(self.edge_count, MOST_DRAWN_EDGES), self.edge_count),
        )

    def _step(self, place: int) -> int:
        return int(self.run.data.step[self.rows[place]])

    def _choose_agents(self) -> "nx.Graph[Any]":
        """Those that are drawn, with every edge that they have at one of the steps."""
        links = self.run.links
        if not links.is_complete and self.run.data.sizes["edge"] > MOST_READ_EDGES:
            raise NotRecorded(f"a network of over {MOST_READ_EDGES:,} edges is too large to draw")
        ever = links.around([self._step(place) for place in range(len(self.rows))], MOST_AGENTS)
        self.agents = links.near_the_hub(ever, MOST_AGENTS)
        return links.graph(ever, self.agents)

    def _show_edges(self, step: int) -> None:
        for artist in self.edges:
            artist.remove()
        graph = self.run.links.graph(self.run.links.at(step, MOST_AGENTS), self.agents)
        self.edges = _draw_edges(self.ax, graph, self.positions, self.size)
        self.edge_count, self.edge_step = graph.number_of_edges(), step

    def _draw_nodes(
        self, groups: NDArray[Any], xy: NDArray[Any], size: float
    ) -> list[tuple[Artist, str]]:
        """Returns the entries of the legend."""
        run = self.run
        look: dict[str, Any] = {"edgecolors": style.INK, "linewidths": 0.6, "zorder": 3}
        self.nodes: list[tuple[PathCollection, NDArray[Any]]] = []
        key: list[tuple[Artist, str]] = []
        for index, group in enumerate(run.groups.in_order(groups)):
            members, marker = groups == group, style.MARKERS[index % len(style.MARKERS)]
            x, y = xy[members].T
            # The shape of a small dot cannot be made out, so a few among many are enlarged.
            area = max(size, 60) if group > 0 and members.mean() <= 0.1 else size
            dots = self.ax.scatter(x, y, area, marker=marker, clip_on=False, **look)
            dots.set(cmap=BELIEFS, norm=self.norm)
            self.nodes.append((dots, members))
            handle = Line2D([], [], marker=marker, ls="", color=style.INK, fillstyle="none")
            key.append((handle, run.groups.names[group]))
        return key

    def set_scale(self, reach: float | None, bar: bool) -> None:
        """Colours go by the distance from the truth of the moment, if that is known."""
        means, truths = np.array([self.means[row] for row in self.rows]), self.truths[self.rows]
        self.shifts = np.zeros(len(self.truths))
        if np.isnan(truths).any():
            centre, label = np.nanmean(means), f"{self.label} (line: their mean)"
        elif np.ptp(truths) == 0:
            centre, label = truths[0], f"{self.label} (line: truth)"
        else:
            centre, label, self.shifts = 0, f"{self.label} − truth", self.truths
        offsets = np.nan_to_num(means - self.shifts[self.rows, None] - centre)
        reach = reach or max(np.abs(offsets).max(), least_reach(self.run, self.truths[0])) or 1
        self.norm.vcenter, self.norm.halfrange = centre, reach
        if not bar:
            return
        scale = style.colour_bar(self.ax, self.nodes[0][0], label)
        scale.ax.axhline(centre, color="black", linewidth=1)
        # The bar leaves out the side of the truth on which there is nobody.
        below, above = (
            reach if side.any() else 0.05 * reach for side in (offsets < 0, offsets > 0)
        )
        if np.abs(offsets).max() >= reach:
            below, above = np.clip([-offsets.min(), offsets.max()], 0.05 * reach, reach)
        scale.ax.set_ylim(centre - below, centre + above)
        scale.ax.ticklabel_format(axis="y", useOffset=False)

    def show(self, row: int) -> list[PathCollection]:
        means, step = self.means[row].to_numpy() - self.shifts[row], int(self.run.data.step[row])
        if step != self.edge_step and not self.run.links.are_first_at(self._step(-1)):
            self._show_edges(step)
        for dots, members in self.nodes:
            dots.set_array(means[members])
        return [dots for dots, _ in self.nodes]


def least_reach(run: Trajectory, truth: float) -> float:
    """An error that matters, lest agents who are all right be painted in the darkest colours."""
    hypotheses = run.settings.get("belief.hypotheses")
    if isinstance(hypotheses, list) and not np.isnan(truth):
        return float(np.sort(np.abs(np.array(hypotheses) - truth))[:2].max())
    return 0 if run.world == "bandit" else float(run.settings.get("outcome.tolerance", 0))


def _draw_edges(
    ax: Axes, graph: "nx.Graph[Any]", positions: Mapping[Any, Any], size: float
) -> list[Artist]:
    edges = list(graph.edges)
    if graph.is_directed() and 0 < len(edges) <= MOST_ARROWS:
        arrows: Any = nx.draw_networkx_edges(
            graph, positions, ax=ax, edge_color="#888888", width=0.7, node_size=int(size)
        )
        return list(arrows)
    shown = np.random.default_rng(1).permutation(len(edges))[:MOST_DRAWN_EDGES]
    lines = [[positions[end] for end in edges[e]] for e in shown]
    alpha = float(np.clip(8 / np.sqrt(len(lines) + 1), 0.15, 0.8))
    if len(lines) > 10 * len(graph):  # or a dense network would be a solid disc
        alpha /= 3
    drawn = LineCollection(lines, colors="#777777", linewidths=0.6, alpha=alpha, zorder=1)
    return [ax.add_collection(drawn)]
