"""How a study ends, against a measure of its networks."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy import stats

from ..endings import SHARES, Endings
from ..errors import check_choice
from ..hdf5 import read_rows
from ..result import Result
from ..statistics import mean_of
from ..sweep import Where
from . import style
from .finals import Finals, crowd_at_the_low_end, scale_to_fit
from .series import MOST_REPLICATES

MOST_POINTS = 1000
BINS = 8


def against_measure(
    result: Result,
    measure: str,
    quantity: str | None = None,
    where: Where = None,
    *,
    by: str | None = None,
    group: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A final figure against a network measure: a point for each condition, at the mean of its
    networks and coloured `by` an axis, or for a single condition a point for each replicate."""
    check_choice("measure", measure, measures_of(result))
    finals, chosen = Finals(result, quantity, group), result.sweep.select(where).ravel()
    if len(chosen) == 1:
        return _by_replicate(finals, measure, int(chosen[0]), ax)
    sweep, shown = result.sweep, _some(chosen)
    x, figures = _mean_measure(result, measure, shown), finals.estimates(shown)
    ax = style.prepare(ax, measure.replace("_", " "), finals.name)
    kinds = sweep.values(by)[: style.MOST_LINES] if by else [None]
    handles = []
    for index, kind in enumerate(kinds):
        members = sweep.table[by].to_numpy()[shown] == kind if by else slice(None)
        (value, low, high), colour = figures[:, members], style.COLOURS[index]
        ax.vlines(x[members], low, high, color=colour, linewidth=1, alpha=0.4)
        handles += ax.plot(x[members], value, style.MARKERS[index], color=colour, markersize=4.5)
    scale_to_fit(ax, ax.xaxis, x)
    if finals.need_log_scale(figures[0]):
        style.log_scale(ax, ax.yaxis)
    style.uncover(ax, handles)
    if by:
        style.legend(ax, handles, list(kinds), by)
    style.note_sample(
        ax,
        *finals.remarks(shown),
        conditions=(len(shown), len(chosen)),
        colours=(len(kinds), len(sweep.values(by)) if by else 1),
    )
    return ax


def _by_replicate(finals: Finals, measure: str, condition: int, ax: Axes | None) -> Axes:
    result, quantity = finals.result, finals.quantity
    is_share = quantity in SHARES
    most = None if is_share else MOST_POINTS
    endings = Endings(result, [condition], finals.group, most)
    x, cut_off = endings.read(f"metrics/{measure}")[0], endings.cut_off(quantity)[0]
    y = result.finals(quantity, condition, most, group=finals.group)
    name = finals.name.removeprefix("mean ").removeprefix("median ")
    ax = style.prepare(ax, measure.replace("_", " "), name)
    if is_share:
        _draw_bins(ax, x, y)
    else:
        dots = ax.scatter(x, y, 12, style.COLOURS[0], alpha=0.5, linewidths=0)
        if cut_off.any():
            late = ax.scatter(
                x[cut_off], endings.times[0, cut_off], 14, style.COLOURS[1], marker="^"
            )
            style.legend(ax, [dots, late], ["stopped", "reached the step limit"])
    scale_to_fit(ax, ax.xaxis, x)
    if finals.need_log_scale(y):
        style.log_scale(ax, ax.yaxis)
    remark = "replicates are pooled in bins of about equal size" * is_share
    style.note_sample(ax, remark, replicates=(len(x), result.replicates))
    return ax


def _draw_bins(ax: Axes, x: NDArray[Any], y: NDArray[Any]) -> None:
    """Points that are all at 0 or 1 would show no trend."""
    x, y = np.array([x, y])[:, ~np.isnan(x + y)]
    bins = np.searchsorted(np.quantile(x, np.arange(1, BINS) / BINS), x) if len(x) else x
    members = [bins == one for one in np.unique(bins)]
    centres = [x[some].mean() for some in members]
    tests = [stats.binomtest(int(y[some].sum()), int(some.sum())) for some in members]
    low, high = np.reshape([test.proportion_ci(method="wilson") for test in tests], (-1, 2)).T
    ax.vlines(centres, low, high, color=style.COLOURS[0], linewidth=1)
    ax.plot(
        centres, [test.statistic for test in tests], "o", color=style.COLOURS[0], markersize=4.5
    )


def measures_of(result: Result) -> tuple[str, ...]:
    names = (str(name).removesuffix("_measured") for name in result.metrics)
    return tuple(name for name in names if not name.endswith("estimated"))


def _of_first_networks(result: Result) -> list[str]:
    """The measures that depend on nothing else."""
    return [name for name in measures_of(result) if not name.startswith(("last_", "belief_"))]


def _some(conditions: NDArray[Any]) -> NDArray[Any]:
    return np.sort(np.random.default_rng(1).permutation(conditions)[:MOST_POINTS])


def _mean_measure(result: Result, measure: str, conditions: NDArray[Any]) -> NDArray[Any]:
    values = read_rows(result.root["metrics"][measure], conditions, (slice(MOST_REPLICATES),))
    return np.asarray(mean_of(values.T))


def rank_measures(result: Result, quantity: str) -> pd.DataFrame:
    """The measures that vary, the one that follows a final figure most closely first.

    `correlation` is Spearman's over `points` conditions, each set only against those that differ
    from it in their networks alone. Without a sweep it is over replicates. The measures of a last
    network are left out, since they are outcomes themselves.
    """
    names = _of_first_networks(result)
    if result.sweep.numbers.size == 1:
        endings = Endings(result, [0], most=MOST_REPLICATES)
        outcome = np.where(endings.cut_off(quantity), endings.times, endings.values(quantity))[0]
        measured = {name: endings.read(f"metrics/{name}")[0] for name in names}
        alike: NDArray[Any] = np.zeros(len(outcome))
    else:
        conditions = _some(result.sweep.numbers.ravel())
        outcome = result.estimates(quantity)[0, conditions]
        measured = {name: _mean_measure(result, name, conditions) for name in names}
        others = result.sweep.table[axes_beside_networks(result)].iloc[conditions]
        alike = pd.factorize(pd.Series(list(map(tuple, others.to_numpy()))))[0]
    rows = {name: _correlations(x, outcome, alike) for name, x in measured.items()}
    table = pd.DataFrame.from_dict(
        rows, "index", columns=["correlation", "linear", "points"]
    ).dropna()
    # Among few conditions many measures have the same order, and then the straightest line wins.
    order = table.abs().round(9).sort_values(["points", "correlation", "linear"], ascending=False)
    return table.loc[order.index, ["correlation", "points"]]


def axes_beside_networks(result: Result) -> list[str]:
    """Those that vary without changing the network."""
    sweep = result.sweep
    names = _of_first_networks(result)
    first = np.array([result.root["metrics"][name][:, :4] for name in names])
    first = np.nan_to_num(first).reshape(len(names), *sweep.shape, -1)
    return [
        axis
        for place, axis in enumerate(sweep.axes, start=1)
        if first.shape[place] > 1 and not np.ptp(first, axis=place).any()
    ]


def _correlations(
    x: NDArray[Any], y: NDArray[Any], alike: NDArray[Any]
) -> tuple[float, float, int]:
    """Of ranks, and of the values as they would be drawn, within sets of points that are alike."""
    drawn = {"x": np.log(x) if crowd_at_the_low_end(x) else x, "y": y}
    points = pd.DataFrame(drawn | {"set": alike}).dropna().round({"x": 12})
    sets = points.groupby("set")

    def correlation(values: pd.DataFrame) -> float:
        centred = values - values.groupby(points["set"]).transform("mean")
        scale = np.sqrt((centred.x**2).sum() * (centred.y**2).sum())
        return float((centred.x * centred.y).sum() / scale) if scale > 0 else np.nan

    return correlation(sets.rank()), correlation(points[["x", "y"]]), len(points)
