"""Posteriors and predictions from `credence infer`."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..errors import NotRecorded
from ..inference import Inference
from . import style

PRIOR: dict[str, Any] = {"color": "#777777", "linestyle": ":"}


def posteriors(
    inference: Inference, data_set: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """A data set's prior, and its posterior by each method that applies: exact, grid and MCMC."""
    name = inference.one(data_set)
    if "credences" in inference.groups:
        curves = inference.groups["credences"].sel(data_set=name).sortby("parameter")
        return _credences(curves, style.prepare(ax, inference.parameter, "credence"))
    curves = inference.groups["densities"].sel(data_set=name)
    x, draws = curves.parameter, inference.groups["posterior"][inference.parameter]
    ax = style.prepare(ax, inference.parameter, "density")
    samples = draws.sel(data_set=name).to_numpy().ravel()
    handles: dict[str, Artist] = {"prior": ax.plot(x, curves.prior, **PRIOR)[0]}
    if "exact" in curves:
        handles["exact"] = ax.plot(x, curves.exact, color=style.COLOURS[0], linewidth=2.6)[0]
    handles["grid"] = ax.plot(x, curves.grid, color=style.COLOURS[4], linestyle="--")[0]
    counts, edges = np.histogram(samples, np.linspace(float(x[0]), float(x[-1]), 51))
    if np.all(np.diff(edges) > 0):
        density = counts / len(samples) / np.diff(edges)
        handles["MCMC"] = ax.stairs(density, edges, fill=True, color=style.COLOURS[5], alpha=0.35)
    ax.margins(x=0)
    ax.set_ylim(bottom=0)
    style.legend(ax, list(handles.values()), list(handles))
    return ax


def _credences(curves: xr.Dataset, ax: Axes) -> Axes:
    x, handles = curves.parameter.to_numpy(), list[Artist]()
    if len(x) > 12:
        handles += ax.plot(x, curves.prior, **PRIOR) + ax.plot(x, curves.grid, style.COLOURS[0])
    else:
        places = np.arange(len(x))
        handles.append(ax.bar(places - 0.19, curves.prior, 0.36, color="#cccccc")[0])
        handles.append(ax.bar(places + 0.19, curves.grid, 0.36, color=style.COLOURS[0])[0])
        ax.set_xticks(places, [style.label(value) for value in x])
    ax.set_ylim(bottom=0)
    style.legend(ax, handles, ["prior", "posterior"])
    return ax


def intervals(inference: Inference, *, ax: Axes | None = None) -> Axes:
    """Each data set's posterior mean and central 95%, side by side."""
    table = inference.summary().xs("grid", level="part")
    shown = table.head(style.MOST_ROWS)
    ax, rows = style.prepare(ax, inference.parameter), np.arange(len(shown))
    ax.hlines(rows, shown["low"], shown["high"], color=style.COLOURS[0], linewidth=1.2)
    ax.plot(shown["mean"], rows, "o", color=style.COLOURS[0])
    style.label_rows(ax, shown.index.tolist())
    style.note_sample(ax, **{"data sets": (len(shown), len(table))})
    return ax


def history(inference: Inference, data_set: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The credences in listed hypotheses after each observation, for those that end likeliest."""
    grid = inference.report["data"][inference.one(data_set)]["grid"]
    if not grid.get("history"):
        raise NotRecorded("a history needs observations, and a list of belief.hypotheses")
    rows = np.array([inference.groups["credences"].prior, *grid["history"]])
    shown = np.sort(np.argsort(-rows[-1], kind="stable")[: style.MOST_LINES])
    seen = np.arange(len(rows))[style.some_steps(len(rows))]
    ax = style.prepare_steps(ax, "credence", "observations")
    lines = [ax.plot(seen, rows[seen, h], **style.line_style(i))[0] for i, h in enumerate(shown)]
    style.uncover(ax, lines)
    style.legend(ax, lines, [grid["hypotheses"][h] for h in shown], inference.parameter)
    style.note_sample(ax, hypotheses=(len(shown), rows.shape[1]))
    return ax


def size_in_words(inference: Inference, size: float) -> str:
    if inference.size_name == "exposure":
        return f"an exposure of {size:,.6g}"
    return f"{size:,.0f} {inference.size_name[:-1] if size == 1 else inference.size_name}"


def next_observation(inference: Inference) -> str:
    """What is predicted. Its size is that of `[world]`, which the data's need not be."""
    what = {"bias": "heads in", "rate": "events in", "mean": "mean of"}[inference.parameter]
    return f"{what} {size_in_words(inference, inference.settings['world'][inference.size_name])}"


def predictive(inference: Inference, *data_sets: str, ax: Axes | None = None) -> Axes:
    """The CDF of the next observation under the prior, and under each data set's posterior."""
    names = [inference.one(name) for name in data_sets or inference.data_sets]
    shown, curves = names[: style.MOST_LINES], inference.groups["predictive_cdfs"]
    ax = style.prepare(ax, f"next: {next_observation(inference)}", "chance of at most that")
    counts = inference.parameter != "mean"
    if counts:
        ax.locator_params("x", integer=True)
    drawstyle = "steps-post" if counts else "default"
    handles = ax.plot(curves.prior_observed, curves.prior_cdf, drawstyle=drawstyle, **PRIOR)
    for index, name in enumerate(shown):
        own = curves.sel(data_set=name)
        handles += ax.plot(own.observed, own.cdf, drawstyle=drawstyle, **style.line_style(index))
    # A vague prior would squeeze the posteriors into a sliver.
    ends = curves.observed.sel(data_set=shown)
    low, high, (left, right) = float(ends.min()), float(ends.max()), ax.get_xlim()
    reach = high - low or 1
    ax.set(xlim=(max(left, low - reach), min(right, high + reach)), ylim=(0, 1.02))
    style.legend(ax, handles, ["prior", *shown])
    style.note_sample(ax, **{"data sets": (len(shown), len(names))})
    return ax
