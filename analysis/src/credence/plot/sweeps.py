"""How a study ends, against the axes of its sweep or a measure of its networks."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..errors import InputError, NotRecorded
from ..result import Result, check_choice
from ..statistics import mean_estimate
from ..sweep import Sweep, Where
from . import style
from .series import MOST_REPLICATES

MOST_POINTS = 1000
MOST_MARKERS = 25


def outcome(
    result: Result,
    x: str,
    quantity: str = "correct",
    where: Where = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A final figure and its 95% interval against an axis, with a line for each value of others."""
    sweep = result.sweep
    lines, others = _along(sweep, where, x)
    numeric, (line_count, point_count) = sweep.is_numeric(x), lines.shape
    most = MOST_POINTS if numeric else style.MOST_ROWS
    lines = lines[style.evenly(line_count, style.MOST_LINES)][:, style.evenly(point_count, most)]
    values, name = sweep.table[x].to_numpy()[lines[0]], _name_of(quantity)
    figures = [_estimates(result, quantity, line) for line in lines]
    ax = style.prepare(ax, x, name) if numeric else style.prepare(ax, name, x)
    handles = []
    for index, (value, low, high) in enumerate(figures):
        look = style.line_style(index) | {"marker": style.MARKERS[index]}
        if numeric:
            handles.append(_curve(ax, values, value, low, high, look))
        else:
            rows = np.arange(len(values)) + 0.6 * ((index + 0.5) / len(lines) - 0.5)
            ax.hlines(rows, low, high, color=look["color"], linewidth=1.2)
            handles += ax.plot(value, rows, look["marker"], color=look["color"], markersize=5.5)
    if numeric:
        _scale(ax, ax.xaxis, values)
    else:
        style.label_rows(ax, values)
        ax.set_yticks(np.arange(len(values) - 1) + 0.5, minor=True)
        ax.locator_params("x", nbins=5)
        ax.tick_params(axis="y", which="both", length=0)
        ax.grid(axis="y", which="minor", color="#e4e4e4")
    if _is_size(quantity) and style.spans_decades(np.array(figures)[:, 0]):
        style.log_scale(ax, ax.yaxis if numeric else ax.xaxis)
    if numeric:
        style.uncover(ax, handles)
    if others:
        labels = style.condition_labels(sweep, lines[:, 0].tolist(), others)
        style.legend(ax, handles, labels, ", ".join(others))
    sampled = _replicates_used(result, quantity)
    style.note_sample(
        ax, lines=(len(lines), line_count), values=(len(values), point_count), replicates=sampled
    )
    return ax


def pooling(result: Result, x: str, where: Where = None, *, ax: Axes | None = None) -> Axes:
    """The pooled probability against an axis that sets one agent's, with a line for each rule."""
    ax = outcome(result, x, "mean_belief", where, ax=ax)
    ax.set(xscale="linear", xlim=(0, 1), ylim=(0, 1), ylabel="pooled probability")
    ax.grid(color="#eeeeee")
    return ax


def heatmap(
    result: Result,
    x: str,
    y: str,
    quantity: str = "correct",
    where: Where = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """A final figure against two axes. `where` must give one value for each of the others."""
    sweep = result.sweep
    cells, others = _along(sweep, where, y, x)
    if others:
        raise InputError(f"a heatmap has two axes; give `where` one value for each of {others}")
    grid = cells[0]
    for dimension, name, along in ((0, y, grid[:, 0]), (1, x, grid[0])):
        if sweep.is_numeric(name):
            grid = grid.take(np.argsort(sweep.table[name].to_numpy()[along]), dimension)
    values = _estimates(result, quantity, grid.ravel())[0].reshape(grid.shape)
    ax = style.prepare(ax, x, y)
    norm = LogNorm() if _is_size(quantity) and style.spans_decades(values) else None
    image = ax.imshow(
        values, "viridis", norm, origin="lower", aspect="auto", interpolation="nearest"
    )
    style.colour_bar(ax, image, _name_of(quantity))
    ax.spines[:].set_visible(False)
    _label_cells(ax.xaxis, sweep.table[x].to_numpy()[grid[0]], across=True)
    _label_cells(ax.yaxis, sweep.table[y].to_numpy()[grid[:, 0]], across=False)
    if grid.shape[0] <= 10 and grid.shape[1] <= 6:
        dark = np.ma.filled(image.norm(np.ma.masked_invalid(values)), 1) < 0.55
        for row, column in np.ndindex(grid.shape):
            value = float(values[row, column])
            colour = "white" if dark[row, column] else "black"
            text = (
                "–"
                if np.isnan(value)
                else f"{value:.0f}"
                if value >= 100
                else f"{value:#.2g}".rstrip(".")
            )
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize="small")
    style.note_sample(ax, replicates=_replicates_used(result, quantity))
    return ax


def against_measure(
    result: Result,
    measure: str,
    quantity: str = "correct",
    where: Where = None,
    *,
    by: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A final figure against a network measure: a point for each condition, at the mean of its
    networks and coloured `by` an axis, or for a single condition a point for each replicate."""
    measures = [str(name).removesuffix("_measured") for name in result.metrics]
    check_choice("measure", measure, tuple(name for name in measures if name != "estimated"))
    sweep, chosen = result.sweep, result.sweep.select(where).ravel()
    measured, total = result.root["metrics"][measure], result.data.sizes["replicate"]
    ax = style.prepare(ax, measure.replace("_", " "), _name_of(quantity))
    if len(chosen) == 1:
        x = measured[chosen[0], :MOST_POINTS]
        y = result.finals(quantity, int(chosen[0]), MOST_POINTS)
        ax.scatter(x, y, 12, style.COLOURS[0], alpha=0.5, linewidths=0)
        style.note_sample(ax, replicates=(len(x), total))
        return ax
    shown = np.random.default_rng(1).permutation(chosen)[:MOST_POINTS]
    x = np.array([measured[condition, :MOST_REPLICATES].mean() for condition in shown])
    figures = _estimates(result, quantity, shown)
    kinds = sweep.values(by)[: style.MOST_LINES] if by else [None]
    handles = []
    for index, kind in enumerate(kinds):
        members = sweep.table[by].to_numpy()[shown] == kind if by else slice(None)
        (value, low, high), colour = figures[:, members], style.COLOURS[index]
        ax.vlines(x[members], low, high, color=colour, linewidth=1, alpha=0.4)
        handles += ax.plot(x[members], value, style.MARKERS[index], color=colour, markersize=4.5)
    _scale(ax, ax.xaxis, x)
    if _is_size(quantity) and style.spans_decades(figures[0]):
        style.log_scale(ax, ax.yaxis)
    style.uncover(ax, handles)
    if by:
        style.legend(ax, handles, list(kinds), by)
    style.note_sample(
        ax,
        conditions=(len(shown), len(chosen)),
        colours=(len(kinds), len(sweep.values(by)) if by else 1),
        replicates=_replicates_used(result, quantity),
    )
    return ax


def shares(result: Result, where: Where = None, *, ax: Axes | None = None) -> Axes:
    """A bar for each condition, divided among the four outcomes."""
    sweep, chosen = result.sweep, result.sweep.select(where)
    shown = chosen.ravel()[style.evenly(chosen.size, style.MOST_ROWS)].tolist()
    table, axes = result.summary().iloc[shown], sweep.varying(chosen)
    looks = {
        "correct": (style.COLOURS[0], ""),
        "wrong": (style.COLOURS[1], "///"),
        "polarized": (style.COLOURS[4], "..."),
        "undecided": ("#cccccc", ""),
    }
    ax = style.prepare(ax, "share of replicates", ", ".join(axes))
    left, bars = np.zeros(len(shown)), {}
    for name, (colour, hatch) in looks.items():
        if table[name].any():
            look: dict[str, Any] = {"color": colour, "hatch": hatch, "ec": "white", "lw": 0}
            bars[name] = ax.barh(range(len(shown)), table[name], 0.72, left, **look)[0]
            left = left + table[name].to_numpy()
    style.label_rows(ax, style.condition_labels(sweep, shown, axes))
    ax.set_xlim(0, 1)
    ax.tick_params(axis="y", length=0)
    style.legend(ax, list(bars.values()), list(bars), "outcome")
    style.note_sample(ax, conditions=(len(shown), chosen.size))
    return ax


def _along(sweep: Sweep, where: Where, *axes: str) -> tuple[NDArray[np.int64], list[str]]:
    """The chosen conditions, by whichever others vary and then by `axes`; and those others."""
    for axis in axes:
        sweep.values(axis)
    if len(set(axes)) < len(axes):
        raise InputError("x and y must be different axes")
    chosen, places = sweep.select(where), [list(sweep.axes).index(axis) for axis in axes]
    others = [axis for axis in sweep.varying(chosen) if axis not in axes]
    moved = np.moveaxis(chosen, places, range(-len(axes), 0))
    return moved.reshape(-1, *moved.shape[-len(axes) :]), others


def _name_of(quantity: str) -> str:
    check_choice("quantity", quantity, tuple(style.QUANTITIES))
    final = quantity in ("mean_belief", "error", "spread", "share_right")
    return "final " * final + style.QUANTITIES[quantity]


def _is_size(quantity: str) -> bool:
    return quantity in ("error", "spread", "steps_to_correct")


def _is_summarised(quantity: str) -> bool:
    return quantity not in ("mean_belief", "share_right")


def _replicates_used(result: Result, quantity: str) -> tuple[int, int]:
    total = result.data.sizes["replicate"]
    return total if _is_summarised(quantity) else min(total, MOST_REPLICATES), total


def _estimates(result: Result, quantity: str, conditions: NDArray[np.int64]) -> NDArray[Any]:
    """Three rows: the conditions' values, and the low and high ends of their intervals."""
    if not _is_summarised(quantity):
        finals = (result.finals(quantity, int(c), MOST_REPLICATES) for c in conditions)
        return np.array([mean_estimate(values) for values in finals]).T
    table = result.summary()[[quantity, f"{quantity}_low", f"{quantity}_high"]]
    if table[quantity].isna().all():
        raise NotRecorded(f"{quantity} needs outcome.stop = true, and enough steps for a decision")
    return np.asarray(table.to_numpy()[conditions].T)


def _curve(
    ax: Axes,
    x: NDArray[Any],
    value: NDArray[Any],
    low: NDArray[Any],
    high: NDArray[Any],
    look: dict[str, Any],
) -> Line2D:
    x, value, low, high = np.array([x, value, low, high])[:, np.argsort(x)]
    if len(x) > MOST_MARKERS:
        ax.fill_between(x, low, high, color=look["color"], alpha=0.2, linewidth=0)
    else:
        ax.vlines(x, low, high, color=look["color"], linewidth=1)
    return ax.plot(x, value, **look, markersize=4.5 * (len(x) <= MOST_MARKERS))[0]


def _scale(ax: Axes, axis: Axis, values: NDArray[Any]) -> None:
    """Logarithmic for values that would otherwise crowd at the low end."""
    if style.spans_decades(values, 15) and np.nanmedian(values) < 0.35 * np.nanmax(values):
        style.log_scale(ax, axis)
    elif values.dtype.kind == "i":
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def _label_cells(axis: Axis, values: NDArray[Any], *, across: bool) -> None:
    """Numbers are thinned to fit side by side. Names, which cannot be guessed, are slanted."""
    texts = [style.label(style.text_of(value, 3), 14) for value in values]
    room = max(2, 30 // (max(map(len, texts)) + 1)) if across else 12
    slanted = across and values.dtype.kind not in "if" and len(texts) > room
    stride = -(-len(texts) // (12 if slanted else room))
    look: dict[str, Any] = {"rotation": 40, "ha": "right"} if slanted else {}
    axis.set_ticks(range(0, len(texts), stride), texts[::stride], **look)
