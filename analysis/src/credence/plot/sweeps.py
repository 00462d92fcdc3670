"""How a study ends, against the axes of its sweep."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ..conditions import VERDICTS
from ..endings import not_recorded
from ..errors import InputError
from ..result import Result
from ..sweep import Sweep, Where
from . import style
from .finals import Finals, scale_to_fit

MOST_POINTS = 1000
MOST_MARKERS = 25


def outcome(
    result: Result,
    x: str,
    quantity: str | None = None,
    where: Where = None,
    *,
    group: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A final figure and its 95% interval against an axis, with a line for each value of others."""
    sweep, finals = result.sweep, Finals(result, quantity, group)
    lines, others = _along(sweep, where, x)
    numeric, (line_count, point_count) = sweep.is_numeric(x), lines.shape
    most = MOST_POINTS if numeric else style.MOST_ROWS
    lines = lines[style.evenly(line_count, style.MOST_LINES)][:, style.evenly(point_count, most)]
    values, name = sweep.table[x].to_numpy()[lines[0]], finals.name
    figures = finals.estimates(lines).swapaxes(0, 1)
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
        scale_to_fit(ax, ax.xaxis, values)
    else:
        style.label_rows(ax, values)
        ax.set_yticks(np.arange(len(values) - 1) + 0.5, minor=True)
        ax.locator_params("x", nbins=5)
        ax.tick_params(axis="y", which="both", length=0)
        ax.grid(axis="y", which="minor", color="#e4e4e4")
    if finals.need_log_scale(figures[:, 0]):
        style.log_scale(ax, ax.yaxis if numeric else ax.xaxis)
    if numeric:
        style.uncover(ax, handles)
    if others:
        labels = style.condition_labels(sweep, lines[:, 0].tolist(), others)
        style.legend(ax, handles, labels, ", ".join(others))
    gaps = finals.remarks(lines)
    style.note_sample(ax, *gaps, lines=(len(lines), line_count), values=(len(values), point_count))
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
    quantity: str | None = None,
    where: Where = None,
    *,
    group: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A final figure against two axes. `where` must give one value for each of the others."""
    sweep, finals = result.sweep, Finals(result, quantity, group)
    cells, others = _along(sweep, where, y, x)
    if others:
        raise InputError(f"a heatmap has two axes; give `where` one value for each of {others}")
    grid = cells[0]
    for dimension, name, along in ((0, y, grid[:, 0]), (1, x, grid[0])):
        if sweep.is_numeric(name):
            grid = grid.take(np.argsort(sweep.table[name].to_numpy()[along]), dimension)
    values = finals.estimates(grid)[0]
    ax = style.prepare(ax, x, y)
    norm = LogNorm() if finals.need_log_scale(values) else None
    image = ax.imshow(
        values, "viridis", norm, origin="lower", aspect="auto", interpolation="nearest"
    )
    style.colour_bar(ax, image, finals.name)
    ax.spines[:].set_visible(False)
    _label_cells(ax.xaxis, sweep.table[x].to_numpy()[grid[0]], across=True)
    _label_cells(ax.yaxis, sweep.table[y].to_numpy()[grid[:, 0]], across=False)
    if grid.shape[0] <= 10 and grid.shape[1] <= 6:
        dark = np.ma.filled(image.norm(np.ma.masked_invalid(values)), 1) < 0.55
        spread = np.nanmax(values) - np.nanmin(values)
        for (row, column), value in np.ndenumerate(values):
            look = {"color": "white" if dark[row, column] else "black", "fontsize": "small"}
            ax.text(column, row, _cell_text(value, spread), look, ha="center", va="center")
    style.note_sample(ax, *finals.remarks(grid))
    return ax


def _cell_text(value: float, spread: float) -> str:
    """Two digits, or more where cells of different colours would show the same number."""
    if np.isnan(value):
        return "–"
    closeness = abs(value) / spread if spread > 1e-6 * abs(value) else 1
    digits = 2 + int(np.log10(max(1, 3 * closeness)))
    return f"{value:.0f}" if abs(value) >= 10**digits else f"{value:#.{digits}g}".rstrip(".")


def shares(
    result: Result, where: Where = None, *, group: str | None = None, ax: Axes | None = None
) -> Axes:
    """A bar for each condition, divided among the verdicts that it can give."""
    sweep, chosen = result.sweep, result.sweep.select(where)
    shown, axes = chosen.ravel()[style.evenly(chosen.size, style.MOST_ROWS)], sweep.varying(chosen)
    given = {name: result.estimates(name, group)[0, shown] for name in VERDICTS}
    unjudged = np.isnan([*given.values()]).all(axis=0)
    if unjudged.all():
        raise not_recorded(result, "correct", group)
    widths = {name: np.nan_to_num(values) for name, values in given.items()}
    widths["no verdict"] = np.round(1 - sum(widths.values()), 12) * ~unjudged
    looks = {
        "correct": (style.COLOURS[0], ""),
        "wrong": (style.COLOURS[1], "///"),
        "polarized": (style.COLOURS[4], "..."),
        "undecided": ("#bbbbbb", ""),
        "no verdict": ("#e8e8e8", ""),
    }
    ax = style.prepare(ax, style.name_of("share of replicates", group), ", ".join(axes))
    left, bars = np.zeros(len(shown)), {}
    for name, (colour, hatch) in looks.items():
        if widths[name].any():
            look: dict[str, Any] = {"color": colour, "hatch": hatch, "ec": "white", "lw": 0}
            bars[name] = ax.barh(range(len(shown)), widths[name], 0.72, left, **look)[0]
            left = left + widths[name]
    style.label_rows(ax, style.condition_labels(sweep, shown.tolist(), axes))
    ax.set_xlim(0, 1)
    ax.tick_params(axis="y", length=0)
    style.legend(ax, list(bars.values()), list(bars), "outcome")
    remark = "no bar where a condition gives no verdict" * bool(unjudged.any())
    style.note_sample(ax, remark, conditions=(len(shown), chosen.size))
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


def _label_cells(axis: Axis, values: NDArray[Any], *, across: bool) -> None:
    """Numbers are thinned to fit side by side. Names, which cannot be guessed, are slanted."""
    texts = [style.label(style.text_of(value, 3), 14) for value in values]
    room = max(2, 30 // (max(map(len, texts)) + 1)) if across else 12
    slanted = across and values.dtype.kind not in "if" and len(texts) > room
    stride = -(-len(texts) // (12 if slanted else room))
    look: dict[str, Any] = {"rotation": 40, "ha": "right"} if slanted else {}
    axis.set_ticks(range(0, len(texts), stride), texts[::stride], **look)
