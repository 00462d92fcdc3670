"""The agents of one recorded replicate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ..errors import NotRecorded
from ..result import Result
from ..sweep import Where
from ..trajectory import Trajectory, frozen
from . import style

MOST_AGENTS = 200
MOST_CHOOSERS = 10_000
HATCHES = ("", "//", "..", "\\\\", "xx")  # five, against seven colours: 35 arms look different


def trajectories(
    result: Result,
    where: Where = None,
    replicate: int = 0,
    *,
    variable: str = "mean",
    first_step: int = 0,
    arm: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A line for each agent, coloured by group, up to the step at which the replicate stopped."""
    run = result.trajectory(where, replicate)
    values, truths = run.variable(variable, arm), run.truths(arm)
    if "step" not in values.dims:
        raise NotRecorded(f"{variable} does not change by step; see Result.trajectories()")
    names = {"mean": "belief mean", "sd": "belief sd"}
    if "hypothesis" in values.dims:
        values = values.sel(hypothesis=min(values.hypothesis, key=lambda h: abs(h - truths[0])))
        is_true = np.allclose(truths, values.hypothesis, rtol=1e-12, atol=0)
        names["credence"] = f"credence in {'the truth' if is_true else f'{values.hypothesis:g}'}"
    groups = run.groups.places
    agents = _some_of_each(groups)
    values = values.isel(step=style.some_steps(run.rows), agent=agents)
    values = values.sel(step=slice(min(first_step, run.last_step), None))
    name = names.get(variable, variable)
    ax = style.prepare_steps(ax, run.about(name, arm) if "arm" in run.data[variable].dims else name)
    lines = np.stack(np.broadcast_arrays(values.step.to_numpy(), values.to_numpy().T), axis=-1)
    handles, labels = [], []
    for index, group in enumerate(run.groups.in_order(groups)):
        members, look = lines[groups[agents] == group], style.line_style(index)
        alpha = float(np.clip(3 / np.sqrt(len(members)), 0.25, 0.9))
        ax.add_collection(LineCollection(list(members), **look, alpha=alpha, linewidths=0.8))
        handles.append(Line2D([], [], **look))
        labels.append(run.groups.names[group])
    if variable == "mean" and not np.isnan(truths).all():
        steps = values.step.to_numpy()
        handles.append(style.draw_truth(ax, steps, truths[np.searchsorted(run.data.step, steps)]))
        labels.append("truth")
    style.legend(ax, handles, labels)
    ax.autoscale_view()
    style.mark_events(ax, [run.events])
    style.note_sample(ax, agents=(len(agents), len(groups)))
    return ax


def _some_of_each(groups: NDArray[Any]) -> NDArray[np.int64]:
    """A sample of agents that misses no group, however small."""
    kinds = np.unique(groups)
    members = [np.flatnonzero(groups == kind) for kind in kinds]
    share = max(1, MOST_AGENTS // len(kinds)) if len(groups) > MOST_AGENTS else len(groups)
    return np.sort(np.concatenate([some[style.evenly(len(some), share)] for some in members]))


def densities(
    result: Result,
    where: Where = None,
    replicate: int = 0,
    *,
    agent: int | str | None = None,
    steps: Sequence[int] | None = None,
    arm: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An agent's belief at a few steps, or without `agent` the average of all their beliefs."""
    run = result.trajectory(where, replicate)
    early = np.geomspace(1, max(1, run.rows - 1), 4).round().astype(int).clip(max=run.rows - 1)
    rows = np.unique([0, *early] if steps is None else [run.row(step) for step in steps])
    total = run.data.sizes["agent"] if agent is None else 1
    agents = style.evenly(total, MOST_AGENTS) if agent is None else [run.place(agent)]
    part = run.on_arm(arm).isel(step=rows, agent=agents)
    if "credence" in part:
        part = part.sortby("hypothesis")
        x, curves = part.hypothesis.to_numpy(), part.credence.mean("agent").to_numpy()
    else:
        part = _without_points(run, part)
        x, curves = _mean_densities(run, part)
    height = "credence" if "credence" in part else "density"
    ax = style.prepare(ax, run.about(run.parameter, arm), height)
    handles = []
    for curve, colour in zip(curves, style.ordered_colours(len(curves)), strict=True):
        handles += ax.plot(x, curve, color=colour, marker="o" if len(x) <= 30 else "")
        if len(x) > 30:
            ax.fill_between(x, curve, color=colour, alpha=0.12, linewidth=0)
    labels = [f"step {step}" for step in part.step.to_numpy()]
    truths = run.truths(arm)[np.searchsorted(run.data.step, part.step)]
    if np.ptp(truths) == 0:
        truth = style.mark_truth(ax, truths[0], upright=True)
        style.legend(ax, [*handles, truth], [*labels, "truth"])
    elif np.isnan(truths).all():
        style.legend(ax, handles, labels)
    else:
        for value, curve in zip(truths, handles, strict=True):
            style.mark_truth(ax, value, upright=True).set_color(curve.get_color())
        style.legend(ax, [*handles, style.truth_handle()], [*labels, "truth then"])
    if "credence" not in part:
        _leave_out_the_flanks(run, part, truths[~np.isnan(truths)], ax)
    elif len(x) <= 5:
        ax.set_xticks(x, [style.label(value) for value in x])
    # A prior can be infinite at an end, which must not flatten the other curves.
    inner = curves[:, 5:-5].max() if "credence" not in part else 0
    ax.set_ylim(0, min(1.05 * curves.max(), 2 * inner or np.inf) or None)
    style.note_sample(ax, agents=(len(agents), total))
    return ax


def _leave_out_the_flanks(
    run: Trajectory, part: xr.Dataset, truths: NDArray[Any], ax: Axes
) -> None:
    """Where a vague first belief would squeeze all the later ones into a needle."""
    if part.sizes["step"] < 2:
        return
    family, (first, second) = run.parameters(part.isel(step=slice(1, None)))
    lows, highs = frozen(family, first, second).interval(0.999)
    low, high = min([lows.min(), *truths]), max([highs.max(), *truths])
    left, right = ax.get_xlim()
    if 0 < high - low < (right - left) / 5:
        ax.set_xlim(low - (high - low) / 10, high + (high - low) / 10)


def _without_points(run: Trajectory, part: xr.Dataset) -> xr.Dataset:
    """Leaves out the steps at which some belief has become too sharp to have a curve."""
    family, (first, second) = run.parameters(part)
    sharp = second < 1e-12 * np.abs(first) if family == "normal" else ~(first + second < 1e20)
    sharp = (sharp | (second == 0)).any(axis=1)
    if sharp.all():
        raise NotRecorded("the beliefs have become single points; choose earlier `steps`")
    return part.isel(step=~sharp)


def _mean_densities(run: Trajectory, part: xr.Dataset) -> tuple[NDArray[Any], NDArray[Any]]:
    """Means over cells, which are finer where beliefs are sharp, so that no peak is missed."""
    family, (first, second) = run.parameters(part)
    beliefs = frozen(family, first, second)
    mean, reach, (least, most) = beliefs.mean(), 4 * beliefs.std(), beliefs.support()
    lows = np.maximum(mean - reach, least).min(axis=1)
    highs = np.minimum(mean + reach, most).max(axis=1)
    edges = np.unique(np.linspace(lows, highs, 150))
    edges = edges[np.diff(edges, prepend=-np.inf) > 1e-4 * np.min(highs - lows)]
    below = beliefs.cdf(edges[:, None, None]).mean(axis=2).T
    return (edges[1:] + edges[:-1]) / 2, np.diff(below) / np.diff(edges)


def choices(
    result: Result, where: Where = None, replicate: int = 0, *, ax: Axes | None = None
) -> Axes:
    """The share of a bandit's agents who choose each option, by step."""
    run = result.trajectory(where, replicate)
    chosen, total = run.variable("choice"), run.data.sizes["agent"]
    chosen = chosen.isel(
        step=style.some_steps(run.rows), agent=slice(0, None, -(-total // MOST_CHOOSERS))
    )
    # Nobody chooses at step 0, or after a stop.
    chosen = chosen.sel(step=slice(1, run.last_step)).load()
    if chosen.sizes["step"] < 2:
        raise NotRecorded("too few steps are recorded to show choices; lower output.every")
    payoffs = {arm: run.truths(arm) for arm in range(run.arms)}
    names = {arm: f"arm {arm}" + f" ({p[0]:g})" * int(np.ptp(p) == 0) for arm, p in payoffs.items()}
    names[-1] = "known option" if "world.known" in run.settings else "none"
    options = [option for option in names if (chosen == option).any() or 0 <= option < 4]
    ax = style.prepare_steps(ax, "share of agents")
    *for_arms, grey = style.COLOURS
    colours = [grey if option < 0 else for_arms[option % len(for_arms)] for option in options]
    shares = [(chosen == option).mean("agent") for option in options]
    areas = ax.stackplot(chosen.step, shares, colors=colours, edgecolor="white", linewidth=0.4)
    for option, area in zip(options, areas, strict=True):
        area.set_hatch(HATCHES[max(option, 0) % len(HATCHES)])
    ax.set_ylim(0, 1)
    style.mark_events(ax, [run.events])
    style.legend(ax, areas, [names[option] for option in options], "choice")
    style.note_sample(ax, agents=(chosen.sizes["agent"], total))
    return ax
