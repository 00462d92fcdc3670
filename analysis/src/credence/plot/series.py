"""The population's series by step."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..errors import NotRecorded
from ..result import SERIES, Result, check_choice
from ..statistics import mean_estimate
from ..sweep import Where
from . import style

MOST_REPLICATES = 5000
MOST_VALUES = 4_000_000  # that the sample of one line may span in the file

Band = Literal["interval", "range", "none"]


def by_step(
    result: Result,
    quantity: str = "error",
    where: Where = None,
    *,
    band: Band = "interval",
    log: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A series by step, averaged over replicates, with a line for each condition.

    The band is the 95% "interval" of that average, or the "range" of the central 90% of replicates.
    """
    check_choice("quantity", quantity, SERIES)
    sweep, chosen = result.sweep, result.sweep.select(where)
    shown = chosen.ravel()[style.evenly(chosen.size, style.MOST_LINES)].tolist()
    lines = [result.data[quantity].sel(sweep.point(condition)) for condition in shown]
    ax = _draw(lines, band, log, ax, chosen.size)
    axes, handles = sweep.varying(chosen), list[Artist](ax.lines[-len(lines) :])
    labels = style.condition_labels(sweep, shown, axes) if axes else ["agents"]
    truths = np.unique(result.data.truth.to_numpy().ravel()[shown])
    if quantity == "mean_belief" and len(truths) == 1:
        handles.append(style.mark_truth(ax, float(truths[0])))
        labels.append("truth")
    style.legend(ax, handles, labels, ", ".join(axes))
    return ax


def groups(
    result: Result,
    quantity: str = "mean_belief",
    where: Where = None,
    *,
    band: Band = "interval",
    log: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A series of one condition by step, with a line for each group. See `by_step`."""
    check_choice("quantity", quantity, SERIES)
    point = result.sweep.point(result.sweep.one(where))
    series = {name: data[quantity].sel(point) for name, data in result.groups.items()}
    names = [name for name, values in series.items() if not np.isnan(values[0, 0])]
    if not names:
        raise NotRecorded("this condition has no groups; add a table [groups.NAME]")
    names.sort(key=lambda name: name != "rest")  # so that colours match those of `trajectories`
    shown = names[: style.MOST_LINES]
    ax = _draw([series[name] for name in shown], band, log, ax, len(names))
    handles = list(ax.lines[-len(shown) :])
    if quantity == "mean_belief":
        truth = style.mark_truth(ax, float(result.data.truth.sel(point)))
        style.legend(ax, [*handles, truth], [*shown, "truth"])
    else:
        style.legend(ax, handles, shown)
    return ax


def _draw(
    lines: Sequence[xr.DataArray], band: Band, log: bool | None, ax: Axes | None, total: int
) -> Axes:
    check_choice("band", band, ("interval", "range", "none"))
    quantity, (replicates, rows) = str(lines[0].name), lines[0].shape
    # Replicates are independent, so the first ones are a random sample.
    count = min(replicates, MOST_REPLICATES, max(20, MOST_VALUES // rows))
    ax = style.prepare_steps(ax, style.QUANTITIES[quantity])
    means = []
    for index, line in enumerate(lines):
        sample = line[:count, style.some_steps(rows)]
        values, look = sample.to_numpy(), style.line_style(index)
        mean, low, high = mean_estimate(values)
        if band == "range":
            low, high = np.quantile(values, [0.05, 0.95], axis=0)
        ax.plot(sample.step, mean, marker="o" if rows < 4 else "", **look)
        if band != "none" and count > 1:
            floor = -np.inf if quantity == "mean_belief" else values.min(axis=0)
            ceiling = 1 if quantity == "share_right" else np.inf
            edges = np.clip([low, high], floor, ceiling)
            ax.fill_between(sample.step, *edges, color=look["color"], alpha=0.2, linewidth=0)
        means.append(mean)
    if log is None:
        log = quantity in ("error", "spread") and style.spans_decades(np.array(means), 10)
    if log:
        style.log_scale(ax, ax.yaxis)
    style.uncover(ax, ax.lines[-len(lines) :])
    style.note_sample(ax, lines=(len(lines), total), replicates=(count, replicates))
    return ax
