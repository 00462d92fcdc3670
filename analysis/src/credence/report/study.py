"""Picks the figures that suit a study."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import plot
from ..plot import style
from ..result import OUTCOMES, Result
from ..sweep import Sweep
from .page import Cell, Interval, cards, counted, figure, grid, page, paragraph, table

TITLES = {
    "correct": "How often all end up right",
    "polarized": "How often they polarize",
    "steps_to_correct": "How long it takes",
    "error": "How far from the truth they end",
    "spread": "How much they still disagree",
}
MEASURES = ("effective_agents", "density", "mean_distance", "clustering")
MOST_PANELS = 4


def study_page(result: Result) -> str:
    sweep, sizes = result.sweep, result.data.sizes
    steps = "up to " * bool(result.data.stop.any()) + counted(int(result.data.step[-1]), "step")
    conditions = [counted(sweep.numbers.size, "condition")] * bool(sweep.axes)
    lede = " × ".join([*conditions, counted(sizes["replicate"], "replicate"), steps])
    keys = ("network.kind", "network.file", "network.agents", "world.kind", "social.rule")
    shared = sweep.shared_settings()
    return page(
        result,
        f"{lede}. {_describe({key: shared[key] for key in keys if key in shared})}",
        {
            "Outcomes": grid(_outcomes(result)),
            "Summary": _summary(result),
            "Learning": grid(_learning(result)),
            "One replicate": grid(_replicates(result)),
        },
    )


def _describe(values: dict[str, Any]) -> str:
    text = ", ".join(f"{key} = {style.text_of(value)}" for key, value in values.items())
    return text and f"With {text}."


def _summary(result: Result) -> str:
    summary = result.summary()
    figures: dict[str, list[Cell]] = {}

    def add(name: str, digits: str) -> None:
        rows = summary[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        figures[name.replace("_", " ")] = [Interval(v, lo, hi, digits) for v, lo, hi in rows]

    if result.data.sizes["replicate"] == 1:
        note = "The outcome, and the figures at the last step."
        figures["outcome"] = [OUTCOMES[code] for code in result.data.outcome.to_numpy().flat]
    else:
        note = "Shares of replicates by outcome, and means at the last step, with 95% intervals."
        for name in (*OUTCOMES[1:], OUTCOMES[0]):
            if name == "correct" or summary[name].any():
                add(name, ".3f")
    for name in ("error", "spread", "steps_to_correct"):
        if summary[name].notna().any():
            add(name, ".3g")
    if (result.data.stop.to_numpy().ravel() & summary.steps_to_correct.isna()).any():
        note += " There are no steps to correct where none is correct, or over 1% are undecided."
    if not result.sweep.axes:
        return paragraph(note) + cards({name: column[0] for name, column in figures.items()})
    labels = {axis: summary[axis].tolist() for axis in result.sweep.axes}
    return paragraph(note) + table(labels, figures)


def _ranked_axes(sweep: Sweep) -> list[str]:
    """Those that vary, the best for a horizontal axis first."""
    return sorted(
        sweep.varying(sweep.numbers),
        key=lambda a: (sweep.is_numeric(a) and len(sweep.axes[a]) > 2, len(sweep.axes[a])),
        reverse=True,
    )


def _held(sweep: Sweep, *free: str) -> dict[str, Any]:
    """The first value of each other axis."""
    return {axis: sweep.axes[axis][0] for axis in _ranked_axes(sweep) if axis not in free}


def _outcomes(result: Result) -> Iterator[str]:
    sweep, summary, axes = result.sweep, result.summary(), _ranked_axes(result.sweep)
    # One replicate's outcome is a yes or a no, which says less than its error.
    telling = list(TITLES) if result.data.sizes["replicate"] > 1 else ["error", "spread"]
    quantities = [name for name in telling if summary[name].nunique() > 1][:3]
    if axes and _pools_once(result, axes[0]):
        held = _held(sweep, *axes[:2])
        caption = f"The mean belief after one exchange. {_describe(held)}"
        yield figure("Pooling curves", caption, plot.pooling, result, axes[0], held)
        return
    for quantity in quantities:
        yield _against(result, quantity, axes[:2])
    for axis in axes[2 : 2 + MOST_PANELS] if quantities else []:
        yield _against(result, quantities[0], [axis, axes[1]])
    mixed = sum(summary[name].any() for name in OUTCOMES)
    if 1 < len(summary) <= 24 and mixed > 1 and "correct" in telling:
        yield figure("How replicates end", "Judged at their last step.", plot.shares, result)
    if "metrics" in result.root:
        # A share that is only ever 0 or 1 shows no trend.
        graded = [name for name in quantities if summary[name].nunique() > 2]
        yield from _against_measures(result, (graded or quantities or ["error"])[0])


def _pools_once(result: Result, axis: str) -> bool:
    values = result.sweep.values(axis)
    is_probability = result.sweep.is_numeric(axis) and 0 <= values.min() <= values.max() <= 1
    in_coin_world = result.sweep.settings(0).get("world.kind") == "coin"
    return (
        result.settings["steps"] == 1 and "belief.mean" in axis and is_probability and in_coin_world
    )


def _against(result: Result, quantity: str, axes: list[str]) -> str:
    held = _held(result.sweep, *axes)
    if len(axes) == 2 and len(result.sweep.axes[axes[1]]) > 6:
        return figure(
            TITLES[quantity], _describe(held), plot.heatmap, result, *axes, quantity, held
        )
    intervals = "95% intervals. " * (result.data.sizes["replicate"] > 1)
    caption = intervals + _describe(held)
    return figure(TITLES[quantity], caption, plot.outcome, result, axes[0], quantity, held)


def _against_measures(result: Result, quantity: str) -> Iterator[str]:
    sweep, axes = result.sweep, _ranked_axes(result.sweep)
    by = next((axis for axis in reversed(axes) if len(sweep.axes[axis]) <= style.MOST_LINES), None)
    caption = f"A point for each {'condition' if axes else 'replicate'}."
    samples = {name: result.root["metrics"][name][:, : 1 if axes else 100] for name in MEASURES}
    ranges = {name: np.ptp(v) / v.max() for name, v in samples.items() if v.max() > v.min()}
    for name in sorted(ranges, key=lambda name: -ranges[name])[:2]:
        title = f"By the network's {name.replace('_', ' ')}"
        yield figure(title, caption, plot.against_measure, result, name, quantity, by=by)


def _learning(result: Result) -> Iterator[str]:
    sweep, axes = result.sweep, _ranked_axes(result.sweep)
    if result.data.sizes["step"] < 3:
        return
    notes = ["Mean and 95% interval over replicates."] * (result.data.sizes["replicate"] > 1)
    notes += ["Replicates that stopped keep their last state."] * bool(result.data.stop.any())
    titles = {"error": "Error", "share_right": "Agents who are right", "spread": "Disagreement"}
    if sweep.numbers.size <= 6:
        panels: list[tuple[str, dict[str, Any]]] = [(name, {}) for name in titles]
        panels += [("mean_belief", {})] * (not result.groups)
    else:
        panels = [("error", _held(sweep, axis)) for axis in axes[:MOST_PANELS]]
        panels += [(name, _held(sweep, axes[0])) for name in ("share_right", "spread")]
    for name, held in panels:
        caption = " ".join([*notes, _describe(held)])
        yield figure(titles.get(name, "Mean belief"), caption, plot.by_step, result, name, held)
    for condition in _examples(sweep):
        caption = " ".join([*notes, _describe(sweep.point(condition))])
        yield figure("Groups", caption, plot.groups, result, "mean_belief", condition)


def _examples(sweep: Sweep) -> list[int]:
    return sorted({0, sweep.numbers.size - 1})


def _replicates(result: Result) -> Iterator[str]:
    for condition in _examples(result.sweep):
        given, which = (result, condition), _describe(result.sweep.point(condition))
        if result.data.sizes["step"] > 2:
            # A bandit's arms are often so close that the priors would hide all that follows.
            skip = int(result.sweep.settings(condition).get("world.kind") == "bandit")
            caption = f"Each line is an agent of replicate 0{', after its prior' * skip}. {which}"
            yield figure("Trajectories", caption, plot.trajectories, *given, first_step=skip)
        caption = f"Coloured by belief. {which}"
        if not result.sweep.axes:
            yield figure("The network at the start", caption, plot.network, *given, step=0)
        yield figure("The network at the end", caption, plot.network, *given)
        yield figure("Beliefs", f"Averaged over the agents. {which}", plot.densities, *given)
        yield figure("Choices", f"What the agents try. {which}", plot.choices, *given)
