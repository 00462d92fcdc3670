"""A fit's posterior, and its predictions beside the data."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..errors import check_choice
from . import style
from .finals import crowd_at_the_low_end

if TYPE_CHECKING:
    from ..fitting import Fit

BINS, MOST_POINTS, EXAMPLES = 24, 1000, 5
#: What the agents' reports at a step give in the place of the population's series.
OF_REPORTS = {
    "mean_belief": ("mean", "mean of the reports"),
    "spread": ("std", "sd of the reports"),
}


def fit_posterior(fit: "Fit", key: str | None = None, *, ax: Axes | None = None) -> Axes:
    """One key's posterior, by default the first's, with its prior and its 95% interval."""
    key = key or fit.keys[0]
    check_choice("key", key, tuple(fit.keys))
    draws, prior = fit.draws()[key].to_numpy(), fit.draws("prior")[key].to_numpy()
    low, high = (float(fit.summary()[end][key]) for end in ("low", "high"))
    is_whole = bool(np.all(prior % 1 == 0))
    ax = style.prepare(ax, key, "probability" if is_whole else "density")
    look: dict[str, Any] = {"color": style.COLOURS[0], "fill": True, "alpha": 0.75}
    after = ax.stairs(*_density(draws, is_whole), **look)
    before = ax.stairs(*_density(prior, is_whole), color=style.INK, linestyle="--")
    band = ax.axvspan(low - is_whole / 2, high + is_whole / 2, color="#e8eef4", zorder=0)
    # A narrow posterior would be a line on the prior's scale.
    reach = 4 * (high - low) + is_whole
    left, right = ax.get_xlim()
    ax.set_xlim(max(left, low - reach), min(right, high + reach))
    ax.locator_params("x", nbins=6)
    style.legend(ax, [after, before, band], ["posterior", "prior", "95% interval"])
    if ax.get_xlim() != (left, right):
        ends = np.quantile(prior, [0.025, 0.975])
        style.note_sample(ax, "the prior's 95% runs from {:.3g} to {:.3g}".format(*ends))
    return ax


def _density(draws: NDArray[Any], is_whole: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    low, high = np.quantile(draws, [0.001, 0.999], method="inverted_cdf")
    if is_whole:
        width = np.ceil((high - low + 1) / (2 * BINS))
        edges = np.arange(low - 0.5, high + width, width)
    else:
        edges = np.histogram_bin_edges(draws, BINS, (low, high))
    return np.histogram(draws, edges)[0] / len(draws) / np.diff(edges), edges


def fit_joint(fit: "Fit", x: str, y: str, *, ax: Axes | None = None) -> Axes:
    """The posterior draws of two keys. A ridge means that the data fix only a combination."""
    for name, key in (("x", x), ("y", y)):
        check_choice(name, key, tuple(fit.keys))
    draws, ax = fit.draws(), style.prepare(ax, x, y)
    ax.scatter(draws[x], draws[y], 9, style.COLOURS[0], alpha=0.15, linewidths=0, rasterized=True)
    for key, axis in ((x, ax.xaxis), (y, ax.yaxis)):
        if all(crowd_at_the_low_end(some[key].to_numpy()) for some in (draws, fit.draws("prior"))):
            style.log_scale(ax, axis)
    return ax


def fit_series(fit: "Fit", series: str | None = None, *, ax: Axes | None = None) -> Axes:
    """An observed series, by default the first, against the fitted model's runs. Of agents'
    reports it takes their "mean_belief" or their "spread" at each step."""
    cells = fit.predictions()
    values = np.vstack([cells.observed, fit.groups["posterior_predictive"]["value"][0]])
    by_step = pd.DataFrame(values.T, pd.Index(cells.step))
    names = tuple(OF_REPORTS if "agent" in cells else cells.series.unique())
    check_choice("series", series := series or names[0], names)
    if "agent" in cells:
        statistic, name = OF_REPORTS[series]
        by_step = by_step.groupby("step").agg(statistic)
    else:
        by_step, name = by_step[(cells.series == series).to_numpy()], style.name_of(series)
    steps, (observed, *runs) = by_step.index.to_numpy(), by_step.to_numpy().T
    low, high = np.quantile(runs, [0.025, 0.975], axis=0)

    ax, blue = style.prepare_steps(ax, name), style.COLOURS[0]
    if len(steps) > 5:
        band: Any = ax.fill_between(steps, low, high, color=blue, alpha=0.2, linewidth=0)
    else:
        band = ax.vlines(steps, low, high, blue, linewidth=10, alpha=0.25)
    examples = ax.plot(steps, np.transpose(runs[:EXAMPLES]), color=blue, linewidth=0.6, alpha=0.6)
    data = ax.plot(steps, observed, "o-", color="black", lw=0.8, markersize=3.5 * (len(steps) < 80))
    ax.margins(x=0.04)
    if style.is_size(series) and style.spans_decades(np.r_[observed, low]):
        style.log_scale(ax, ax.yaxis)
    style.legend(ax, [*data, examples[0], band], ["observed", "a fitted run", "95% of them"])
    return ax


def fit_values(fit: "Fit", *, ax: Axes | None = None) -> Axes:
    """Each observed value against the fitted model's mean prediction of it, with 95% of those."""
    whole = fit.predictions()
    cells = whole.iloc[np.random.default_rng(1).permutation(len(whole))[:MOST_POINTS]]
    ax = style.prepare(ax, "predicted by the fitted model", "observed")
    bars = ax.vlines(cells["mean"], cells.low, cells.high, "#dddddd", linewidth=2, zorder=1)
    ax.axline((cells["mean"].iloc[0],) * 2, slope=1, color=style.INK, linewidth=0.8)
    steps = np.unique(cells.step)
    if len(steps) <= 4:
        dots = [
            ax.scatter(
                some["mean"], some.observed, 12, style.COLOURS[n], marker=style.MARKERS[n], lw=0
            )
            for n, (_, some) in enumerate(cells.groupby("step"))
        ]
        style.legend(ax, [*dots, bars], [*(f"step {step}" for step in steps), "95% predicted"])
    else:
        coloured = ax.scatter(cells["mean"], cells.observed, 12, cells.step, linewidths=0)
        style.colour_bar(ax, coloured, "step")
    style.note_sample(ax, values=(len(cells), len(whole)))
    return ax
