"""Picks the figures that suit a study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from .. import plot
from ..conditions import VERDICTS
from ..errors import NotRecorded
from ..plot import style
from ..plot.measures import axes_beside_networks, rank_measures
from ..plot.networks import least_reach
from ..result import Result
from ..sweep import Sweep
from ..trajectory import Trajectory
from . import tables
from .designs import against_keys, has_large_design
from .findings import finding, leading_quantities, telling_quantities
from .model import model_section, truth_wanders
from .page import counted, figure, grid, page, paragraph, subheading

TITLES = {
    "correct": "How often all end up right",
    "ever_correct": "How often all are right at some step",
    "polarized": "How often they polarize",
    "clusters": "How many camps they end in",
    "stopped": "How often they stop before the limit",
    "steps_to_correct": "How long it takes to be right",
    "steps_to_stop": "How long it takes to stop",
    "median_steps": "How long it takes to stop",
    "error": "How far from the truth they end",
    "crowd_error": "How far from the truth their average ends",
    "spread": "How much they still disagree",
    "share_right": "How many end up right",
    "share_best": "How often they choose the best",
}
SERIES_TITLES = {
    "error": "Error",
    "share_right": "Agents who are right",
    "spread": "Disagreement",
    "mean_belief": "Mean belief",
}
MOST_PANELS = 4
MOST_GROUPS = 8


def study_page(result: Result) -> str:
    sweep = result.sweep
    steps = "up to " * bool(result.conditions.stops.any()) + counted(result.steps, "step")
    conditions = [counted(sweep.numbers.size, "condition")] * bool(sweep.axes)
    lede = " × ".join([*conditions, counted(result.replicates, "replicate"), steps])
    keys = ("network.kind", "network.file", "network.agents", "world.kind", "social.rule")
    shared = sweep.shared_settings()
    return page(
        result,
        f"{lede}. {_describe({key: shared[key] for key in keys if key in shared})}",
        {
            "Failed replicates": _failures(result),
            "The model": model_section(result),
            "Outcomes": _answer(result) if sweep.numbers.size > 1 else "",
            "Against each key": against_keys(result, telling_quantities(result)[:2]),
            "Summary": tables.explanation(result)
            + tables.summary_table(result)
            + tables.criteria(result)
            + (grid(_outcomes(result)) if sweep.numbers.size == 1 else ""),
            "Notes on the inputs": tables.notes(result),
            "Learning": grid(_learning(result)),
            "Groups": _groups(result),
            "One replicate": grid(_replicates(result)),
        },
    )


def _describe(values: dict[str, Any]) -> str:
    text = ", ".join(f"{key} = {style.text_of(value)}" for key, value in values.items())
    return text and f"With {text}."


def _failures(result: Result) -> str:
    if not (failed := int(result.summary().failed.sum())):
        return ""
    total = counted(result.sweep.numbers.size * result.replicates, "replicate")
    text = f"{failed:,} of {total} failed. They are in no figure, which may be biased by that."
    return paragraph(text, "warning")


def _answer(result: Result) -> str:
    axes = _ranked_axes(result.sweep)
    if _pools_once(result, axes[0]):
        held = _held(result.sweep, *axes[:2])
        caption = f"The mean belief after one exchange. {_describe(held)}"
        return grid([figure("Pooling curves", caption, plot.pooling, result, axes[0], held)])
    findings = (finding(result, name, axes[:3]) for name in telling_quantities(result)[:2])
    return "".join(findings) + grid(_outcomes(result))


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
    sweep, axes, quantities = result.sweep, _ranked_axes(result.sweep), telling_quantities(result)
    for quantity in quantities[:1]:
        yield _against(result, quantity, axes[:2])
    if "metrics" in result.root:
        # A share that is only ever 0 or 1 shows no trend.
        graded = [name for name in quantities if len(np.unique(result.estimates(name)[0])) > 2]
        for quantity in (graded or quantities or leading_quantities(result))[:1]:
            yield _against_the_best_measure(result, quantity)
    for quantity in quantities[1:]:
        yield _against(result, quantity, axes[:2])
    for axis in axes[2 : 2 + MOST_PANELS] if quantities else []:
        yield _against(result, quantities[0], [axis, axes[1]])
    if result.replicates > 1:
        held = _held(sweep, *axes[:1]) if sweep.numbers.size > style.MOST_LINES else {}
        caption = f"A line that ends below 1 has replicates at the step limit. {_describe(held)}"
        yield figure("When they stop", caption, plot.stopping, result, held)
        seen = sum(np.any(result.estimates(name)[0] > 0) for name in VERDICTS)
        if 1 < sweep.numbers.size <= style.MOST_ROWS and seen > 1:
            yield figure("How replicates end", "Judged at their last step.", plot.shares, result)


def _pools_once(result: Result, axis: str) -> bool:
    values = result.sweep.values(axis)
    is_probability = result.sweep.is_numeric(axis) and 0 <= values.min() <= values.max() <= 1
    in_coin_world = result.sweep.settings(0).get("world.kind") == "coin"
    return (
        result.settings["steps"] == 1 and "belief.mean" in axis and is_probability and in_coin_world
    )


def _against(result: Result, quantity: str, axes: list[str], group: str | None = None) -> str:
    if has_large_design(result.sweep):  # whose rows are shown against their keys
        return ""
    held, title = _held(result.sweep, *axes), TITLES.get(quantity, f"Final {quantity}")
    if len(axes) == 2 and len(result.sweep.axes[axes[1]]) > 6:
        given = (result, *axes, quantity, held)
        return figure(title, _describe(held), plot.heatmap, *given, group=group)
    caption = "95% intervals. " * (result.replicates > 1) + _describe(held)
    return figure(title, caption, plot.outcome, result, axes[0], quantity, held, group=group)


def _against_the_best_measure(result: Result, quantity: str) -> str:
    ranking, sweep = rank_measures(result, quantity), result.sweep
    if ranking.empty or ranking.points.iloc[0] < 3:
        return ""
    strength = ranking.correlation.abs()
    best, *rivals = (
        name.replace("_", " ") for name in ranking.index[strength > strength.iloc[0] - 0.05]
    )
    unit = "condition" if sweep.numbers.size > 1 else "replicate"
    caption = (
        f"Of the {counted(len(ranking), 'measure')} in which the networks differ, this one follows "
        f"the outcome most closely: rank correlation {ranking.correlation.iloc[0]:.2f} over "
        f"{counted(ranking.points.iloc[0], unit)}. "
    )
    tail = 0.025 / len(ranking)  # since the best of them all was picked
    if strength.iloc[0] * np.sqrt(ranking.points.iloc[0] - 1) < -ndtri(tail):
        caption += "Chance alone could give that much. "
    if rivals:
        caption += f"About as close, so that none is shown to be the cause: {', '.join(rivals)}."
    axes = [*axes_beside_networks(result), *reversed(_ranked_axes(sweep))]
    by = next((axis for axis in axes if len(sweep.axes[axis]) <= style.MOST_LINES), None)
    given = (result, ranking.index[0], quantity)
    return figure(f"By the network's {best}", caption, plot.against_measure, *given, by=by)


def _series_notes(result: Result, held: dict[str, Any]) -> str:
    notes = ["Mean and 95% interval over replicates."] * (result.replicates > 1)
    notes += ["Replicates that stopped keep their last state."] * bool(
        result.conditions.stops.any()
    )
    return " ".join([*notes, _describe(held)])


def _series_to_draw(result: Result) -> list[str]:
    """A stop on the way to the truth ends the curves too early to show much."""
    conditions = result.conditions
    if result.data.sizes["step"] < 3 or conditions.ends_unevenly.all():
        return []
    if (conditions.stop_at == "final").all():
        return ["share_right"]
    names = [*result.measures[:MOST_PANELS], "error", "share_right", "spread"]
    return names if truth_wanders(result) and result.replicates > 1 else [*names, "mean_belief"]


def _learning(result: Result) -> Iterator[str]:
    sweep, axes, names = result.sweep, _ranked_axes(result.sweep), _series_to_draw(result)
    if result.groups or sweep.numbers.size > 6:
        names = [name for name in names if name != "mean_belief"]
    if sweep.numbers.size <= 6:
        panels: list[tuple[str, dict[str, Any]]] = [(name, {}) for name in names]
    else:
        panels = [(name, _held(sweep, axis)) for name in names[:1] for axis in axes[:MOST_PANELS]]
        panels += [(name, _held(sweep, axes[0])) for name in names[1:]]
    for name, held in panels:
        title = SERIES_TITLES.get(name, name)
        yield figure(title, _series_notes(result, held), plot.by_step, result, name, held)


def _groups(result: Result) -> str:
    sweep, names, series = result.sweep, list(result.groups), _series_to_draw(result)
    if not names or result.conditions.ends_unevenly.all() or result.steps == 1:
        return ""
    beliefs = next((name for name in ("mean_belief", "error") if name in series), "share_right")
    curves = [
        figure(
            f"Groups: {style.name_of(name)}",
            _series_notes(result, sweep.point(c)),
            plot.groups,
            result,
            name,
            c,
        )
        for name in [beliefs, *result.measures[:1]] * bool(series)
        for c in _examples(sweep)
    ]
    parts, axes = [grid(curves)], _ranked_axes(sweep)
    for name in names[:MOST_GROUPS]:
        is_view = result.root["groups"][name].attrs.get("view")
        parts.append(subheading(name + " (a view, which may overlap other groups)" * bool(is_view)))
        parts.append(tables.summary_table(result, name))
        parts.append(
            grid(_against(result, q, axes[:2], name) for q in telling_quantities(result, name)[:2])
        )
    if len(names) > MOST_GROUPS:
        parts.append(paragraph(f"The first {MOST_GROUPS} of {len(names)} groups."))
    return "".join(parts)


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
        yield from _networks(result, condition, which)
        yield figure("Beliefs", f"Averaged over the agents. {which}", plot.densities, *given)
        yield figure("Choices", f"What the agents try. {which}", plot.choices, *given)


def _networks(result: Result, condition: int, which: str) -> Iterator[str]:
    try:
        run = result.trajectory(condition)
        last, telling = _rows_to_draw(run)
        changes = not run.links.are_first_at(run.last_step)
    except NotRecorded:
        return
    steps, caption = run.data.step.to_numpy(), f"Coloured by belief. {which}"
    panels = {0: ("at the start", caption)} if changes or not result.sweep.axes else {}
    if run.links.follow_a_record:  # whose step 0 has no links
        busiest = int(run.links.counts_at(steps).argmax())
        why = "Of the recorded steps, this one has the most contacts. "
        panels = {busiest: (f"at step {steps[busiest]:,}", why + caption)}
    if changes or telling is None or telling == last:
        panels[last] = ("at the end", caption)
    else:
        why = "The last recorded step at which beliefs differ enough to show. "
        panels[telling] = (
            f"at step {steps[telling]:,}" if telling else "at the start",
            why + caption,
        )
    for row, (when, text) in panels.items():
        yield figure(f"The network {when}", text, plot.network, result, condition, step=steps[row])


def _rows_to_draw(run: Trajectory) -> tuple[int, int | None]:
    """The last recorded step, and the last at which the nodes would not all have one colour."""
    rows = np.arange(run.rows)[style.some_steps(run.rows)]
    agents = style.evenly(run.data.sizes["agent"], 40)
    means = run.variable("mean").isel(step=rows, agent=agents).to_numpy()
    truths = run.truths()[rows]
    reach = np.fmax(np.abs(means - truths[:, None]).max(axis=1), least_reach(run, truths[0]))
    telling = rows[np.ptp(means, axis=1) > 0.25 * reach]
    return int(rows[-1]), int(telling[-1]) if len(telling) else None
