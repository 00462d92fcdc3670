"""The page of a fit."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from .. import plot
from ..plot.fits import OF_REPORTS
from .page import Cell, Interval, counted, figure, grid, page, paragraph, table

if TYPE_CHECKING:
    from ..fitting import Fit

MOST_PAIRS = 6
NEAR_THE_END = 0.1  # of an interval's width


def fit_page(fit: "Fit") -> str:
    cells, summary = fit.predictions(), fit.summary()
    source = counted(cells.agent.nunique(), "agent") if "agent" in cells else "the population"
    lede = (
        f"{counted(len(fit.keys), 'key')} fitted to {counted(len(cells), 'value')} of {source} at "
        f"{counted(cells.step.nunique(), 'step')}, by {fit.attrs['method']}."
    )
    prior = fit.draws("prior").quantile([0.025, 0.975]).T.to_numpy()
    figures: dict[str, list[Cell]] = {
        "posterior mean and 95%": _intervals(summary),
        "prior 95%": [f"{low:.3g} to {high:.3g}" for low, high in prior],
        "identified": ["yes" if identified else "no" for identified in summary.identified],
    }
    noise = fit.noise()
    verdict = "No check sets the data apart from the fitted runs. Other models may do as well."
    return page(
        fit,
        lede,
        {
            "Estimates": "".join(paragraph(note, "warning") for note in fit.notes)
            + table({"key": fit.keys}, figures)
            + "".join(map(paragraph, _bounds(fit))),
            "Posterior": grid(_posteriors(fit)),
            "The data against the model": paragraph(verdict) * fit.plausible
            + grid(_predictions(fit, cells))
            + paragraph("The fitted runs include errors of measurement, of this size:")
            + table({"noise in": list(noise.index)}, {"standard deviation": _intervals(noise)}),
        },
    )


def _bounds(fit: "Fit") -> Iterator[str]:
    """A central interval leaves out the end of a prior, such as 0, however well that end fits."""
    prior, summary = fit.draws("prior"), fit.summary()
    for key, row in summary[summary.identified].iterrows():
        near = NEAR_THE_END * (row.high - row.low)
        at_low, at_high = row.low - prior[key].min() < near, prior[key].max() - row.high < near
        if at_low != at_high:
            end, bound = ("low", "an upper") if at_low else ("high", "a lower")
            yield (
                f"The draws of {key} reach the {end} end of its prior. The interval does not rule "
                f"that end out, so read it as {bound} bound."
            )


def _intervals(summary: pd.DataFrame) -> list[Cell]:
    rows = summary[["mean", "low", "high"]].to_numpy()
    return [Interval(mean, low, high, None) for mean, low, high in rows]


def _posteriors(fit: "Fit") -> Iterator[str]:
    for key in fit.keys:
        yield figure(key, "", plot.fit_posterior, fit, key)
    strength = fit.draws().corr("spearman").abs().fillna(0)
    pairs = sorted(itertools.combinations(fit.keys, 2), key=lambda xy: -strength[xy[0]][xy[1]])
    for x, y in pairs[:1] + [(x, y) for x, y in pairs[1:MOST_PAIRS] if strength[x][y] > 0.3]:
        caption = "Draws from the posterior. Along a ridge, one key makes up for the other."
        yield figure("Two keys together", caption, plot.fit_joint, fit, x, y)


def _predictions(fit: "Fit", cells: pd.DataFrame) -> Iterator[str]:
    if "agent" not in cells:
        for series in cells.series.unique():
            yield figure(series, "", plot.fit_series, fit, series)
        return
    yield figure("Each report", "A point for each agent and step.", plot.fit_values, fit)
    for series, (_, name) in OF_REPORTS.items():
        if cells.groupby("step").size().min() > 1:
            yield figure(f"The {name}", "", plot.fit_series, fit, series)
