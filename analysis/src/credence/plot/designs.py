"""A design's outcomes against each of its keys, and their Sobol indices."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..errors import NotRecorded, check_choice
from ..result import Result
from ..sweep import Where
from . import style
from .finals import Finals, scale_to_fit

if TYPE_CHECKING:
    from ..sobol import Sensitivity

MOST_POINTS, FEW_POINTS = 2000, 40
MOST_BINS, LEAST_IN_A_BIN = 20, 20


def against_key(
    result: Result,
    key: str,
    quantity: str | None = None,
    where: Where = None,
    *,
    group: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A final figure against a key or an axis, while all else varies too: a point for each
    condition, and their mean along the key."""
    check_choice("key", key, tuple(result.sweep.table.columns))
    finals, chosen = Finals(result, quantity, group), result.sweep.select(where).ravel()
    column = result.sweep.table[key].iloc[chosen]
    remarks = finals.remarks(chosen)
    if unused := int((~_is_used(column)).sum()):
        remarks.append(f"{unused:,} of {len(column):,} conditions do not use this key")
    column = column[_is_used(column)]
    if column.empty:
        raise NotRecorded(f"none of these conditions uses {key}")
    value, low, high = finals.estimates(column.index.to_numpy())
    numeric = column.dtype.kind in "if"
    codes, labels = pd.factorize(column)
    places = column.to_numpy() if numeric else codes
    rng = np.random.default_rng(1)
    shown = rng.permutation(np.flatnonzero(numeric | (places < style.MOST_ROWS)))[:MOST_POINTS]
    is_crowded = len(shown) > FEW_POINTS
    x = places[shown] + (not numeric) * rng.uniform(-0.3, 0.3, len(shown)) * (0.5 + is_crowded / 2)

    ax = style.prepare(ax, *((key, finals.name) if numeric else (finals.name, key)))
    turn = 1 if numeric else -1  # labels go down the side, where they have room
    look: dict[str, Any] = {"color": style.COLOURS[0], "linewidths": 0, "rasterized": is_crowded}
    size, alpha = (7, 0.35) if is_crowded else (24, 1)
    across, up = (x, value[shown])[::turn]
    dots = ax.scatter(across, up, size, alpha=alpha, **look)
    if is_crowded:
        means = _binned(places, value, numeric)
        marks = "-o" if numeric else "D"
        line = ax.plot(*means[::turn], marks, color=style.COLOURS[1], markersize=4 + 3 * (turn < 0))
        style.legend(ax, [dots, *line], ["a condition", "their mean"])
    else:
        (ax.vlines if numeric else ax.hlines)(x, low[shown], high[shown], style.COLOURS[0], lw=1)
    if numeric:
        scale_to_fit(ax, ax.xaxis, places)
    else:
        style.label_rows(ax, list(labels[: style.MOST_ROWS]))
    if finals.need_log_scale(value):
        style.log_scale(ax, ax.yaxis if numeric else ax.xaxis)
    style.note_sample(ax, *remarks, conditions=(len(shown), len(column)))
    return ax


def _is_used(column: "pd.Series[Any]") -> "pd.Series[bool]":
    return column.notna() & (column != "")


def _binned(places: NDArray[Any], values: NDArray[Any], numeric: bool) -> list[NDArray[Any]]:
    """The mean place and value at each place, or in bins of equal count if the places are many."""
    table = pd.DataFrame({"place": places, "value": values})
    bins = int(np.clip(len(table) // LEAST_IN_A_BIN, 2, MOST_BINS))
    few = not numeric or table.place.nunique() <= bins
    keys = table.place if few else pd.qcut(table.place, bins, labels=False, duplicates="drop")
    return list(table.groupby(keys.to_numpy()).mean().to_numpy().T)


def sobol_indices(sensitivity: "Sensitivity", *, ax: Axes | None = None) -> Axes:
    """Each key's first-order and total index with their 95% intervals, the largest on top."""
    whole = sensitivity.summary().sort_values("total", ascending=False)
    if whole.total.isna().all():
        raise NotRecorded(sensitivity.notes[0])
    table = whole.head(style.MOST_ROWS)
    name = style.name_of(sensitivity.quantity, sensitivity.group).partition(", |")[0]
    ax = style.prepare(ax, f"share of the variance in the expected {name}")
    bars = []
    for index, column in enumerate(("first", "total")):
        rows = np.arange(len(table)) + 0.38 * (index - 0.5)
        bars.append(ax.barh(rows, table[column], 0.36, color=style.COLOURS[5 - index], lw=0)[0])
        ax.hlines(rows, table[f"{column}_low"], table[f"{column}_high"], "black", linewidth=1)
    style.label_rows(ax, list(table.index))
    ax.set_xlim(0, min(1, 1.05 * table[["first_high", "total_high"]].to_numpy().max()))
    ax.tick_params(axis="y", length=0)
    style.legend(ax, bars, ["alone (first-order)", "with others (total)"])
    noise = f"noise is {sensitivity.noise.value:.0%} of one replicate's variance"
    style.note_sample(ax, noise, keys=(len(table), len(whole)))
    return ax
