"""The page of an inference."""

from collections.abc import Iterator

import pandas as pd

from .. import plot
from ..inference import Inference
from ..plot.inference import next_observation, size_in_words
from .page import Cell, Interval, counted, figure, grid, page, paragraph, table

MOST_DATA_SETS = 8
HEADINGS = {"low": "2.5%", "high": "97.5%", "r_hat": "R-hat", "ess": "effective draws"}
DIGITS = {"mean": ".5g", "sd": ".5g", "low": ".5g", "high": ".5g", "r_hat": ".4f", "ess": ",.0f"}
PROBABILITY = ".6f"


def inference_page(inference: Inference) -> str:
    fits = inference.report["data"].values()
    observations = counted(sum(fit["observations"] for fit in fits), "observation")
    sets = counted(len(fits), "data set")
    failures = inference.report["failures"]
    return page(
        inference,
        f"The {inference.parameter} behind {sets}, from {observations}.",
        {
            "Failed checks": "".join(paragraph(failure, "warning") for failure in failures),
            "Posteriors and predictions": _figures(inference),
            "Summary": _summary(inference),
            "Pairs": _pairs(inference),
        },
    )


def _figures(inference: Inference) -> str:
    total = len(inference.data_sets)
    note = paragraph(f"The first {MOST_DATA_SETS} of {total:,} data sets.")
    caption = "What to expect next, before and after the data."
    predictive = figure("Predictions", caption, plot.predictive, inference)
    figures = [*_posteriors(inference), predictive]
    if total > 1:
        caption = "Posterior means, and the central 95%."
        figures.insert(-1, figure("Side by side", caption, plot.intervals, inference))
    return note * (total > MOST_DATA_SETS) + grid(figures)


def _posteriors(inference: Inference) -> Iterator[str]:
    observations = inference.observations()
    for name in inference.data_sets[:MOST_DATA_SETS]:
        sizes = observations[inference.size_name][observations.data_set == name]
        total = f", with {size_in_words(inference, sizes.sum())} in all" * (len(sizes) > 0)
        caption = f"The {inference.parameter}, after {counted(len(sizes), 'observation')}{total}."
        yield figure(name, caption, plot.posteriors, inference, name)
        yield figure(name, "Credences as the data comes in.", plot.history, inference, name)


def _summary(inference: Inference) -> str:
    summary, of = inference.summary(), inference.parameter
    parts = {
        "prior_predictive": "prior predictive",
        "exact": f"{of}, exact",
        "grid": f"{of}, grid",
        "mcmc": f"{of}, MCMC",
        "predictive": "next observation",
    }
    labels = {
        "data set": [name for name, _ in summary.index],
        "quantity": [parts[part] for _, part in summary.index],
    }
    figures = {HEADINGS.get(name, name): _column(summary, name) for name in summary.columns}
    note = f"Predictions are for the {next_observation(inference)}."
    return paragraph(note) + table(labels, figures)


def _column(frame: pd.DataFrame, name: str) -> list[Cell]:
    return [Interval(value, digits=DIGITS.get(name, PROBABILITY)) for value in frame[name]]


def _pairs(inference: Inference) -> str:
    pairs = inference.pairs()
    if pairs.empty:
        return ""
    note = (
        f"Probabilities for a against b. Superior: a has the higher {inference.parameter}. "
        "Win, tie and lose compare their next observations."
    )
    figures = {name.replace("_", " "): _column(pairs, name) for name in pairs.columns[2:]}
    return paragraph(note) + table({"a": pairs.a.tolist(), "b": pairs.b.tolist()}, figures)
